"""The one table of samples that every layout ends in, and from there to a TimeSeries."""

from __future__ import annotations

import json
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_positive
from grnopt._base.errors import GrnoptError, listed
from grnopt.data import time_grid
from grnopt.data.conditions import Clamps, check_clamps
from grnopt.data.series import TimeSeries
from grnopt.io.tables.names import twins
from grnopt.io.tables.numbers import Notation
from grnopt.io.tables.table import Table

DOSE = "dose of "

Roles = dict[str, list[int]]  # the columns that play each role
About = dict[str, list[tuple[str, list[str]]]]  # their labels and cells


@dataclass(frozen=True, eq=False)
class Sheet:
    """A row for each sample, indexed by its place in the source.

    Once understood, `cells` has the columns series and time (NaN for a steady state), and any of
    sample, condition, batch, clamps (as JSON) and `DOSE` + the name of an input.
    """

    source: str
    cells: pd.DataFrame
    notation: Notation = field(default_factory=Notation)
    time_label: str = ""  # the heading of the times, which may give their unit
    unit: str = ""
    left_out: tuple[str, ...] = ()

    @classmethod
    def of(cls, table: Table, about: About, places: pd.Index[Any]) -> Sheet:
        """With a column for each role. Labels are joined, and filled down as merged cells are."""
        label = (about.get("time") or about.get("sample") or [("", [])])[0][0]
        sheet = cls(table.source, pd.DataFrame(index=places), table.notation, label)
        for role, columns in about.items():
            parts = [list(cells) for _, cells in columns if any(cells)]
            for cells in parts if role == "series" else ():
                merged = cells[0] and not any(a and a == b for a, b in pairwise(cells))
                sheet.refuse([not (c or merged) for c in cells], "the series has no label. Add it.")
                sheet.check_spelling(cells)
                for i in range(1, len(cells)):
                    cells[i] = cells[i] or cells[i - 1]
            if parts:
                joined = map("_".join, zip(*parts[: 1 if role == "sample" else None], strict=True))
                sheet = sheet.assign(**{role: list(joined)})
        return sheet

    def place(self, i: int) -> str:
        return f"{self.cells.index.name or 'row'} {self.cells.index[i]}"

    def where(self, i: int) -> str:
        return f"{self.source}, {self.place(i)}"

    def refuse(self, wrong: Any, fault: str) -> None:
        """Raise at the first sample that is wrong. `fault` may name its cells, as `{series}`."""
        for i in np.flatnonzero(wrong)[:1].tolist():
            raise GrnoptError(f"{self.where(i)}: {fault.format_map(self.cells.iloc[i].to_dict())}")

    def check_spelling(self, labels: list[str]) -> None:
        """Refuse labels such as `wt` and `WT`, which would cut a series in two."""
        for one, other in twins(labels):
            raise GrnoptError(
                f"{self.where(labels.index(other))}: {other!r} may be the same as {one!r}. "
                "Spell them alike, or tell them apart more plainly."
            )

    def assign(self, **columns: Any) -> Sheet:
        return replace(self, cells=self.cells.assign(**columns))

    def without(self, kind: str, names: Sequence[object]) -> Sheet:
        """With a note for the summary that these were left out."""
        note = f"{kind}: {listed(names, 12)}"
        return replace(self, left_out=(*self.left_out, note)) if len(names) else self


@dataclass(frozen=True, eq=False)
class Samples:
    """What a source holds: `values` has a row for each row of the sheet, a column for each gene."""

    genes: Sequence[str]
    values: Floats
    sheet: Sheet

    def take(self, rows: Any) -> Samples:
        sheet = replace(self.sheet, cells=self.sheet.cells.iloc[rows])
        return Samples(self.genes, self.values[rows], sheet)


def to_series(
    samples: Samples,
    step: float | None = None,
    stimulus: tuple[float, float] | None = None,
    clamps: Clamps | None = None,
    rounds: bool = True,
) -> TimeSeries:
    """The series in the order in which they first come, each in time order."""
    sheet, rounds = samples.sheet, rounds and step is not None
    if not len(sheet.cells):
        raise GrnoptError(f"{sheet.source} holds no time points. Add a sample for each time.")
    codes, labels = pd.factorize(sheet.cells["series"])
    order = np.lexsort((sheet.cells["time"], codes))
    cells, bounds = sheet.cells.iloc[order], np.append(0, np.bincount(codes).cumsum())
    times, names = cells["time"].to_numpy(float, copy=True), tuple(labels.tolist())

    def of_rows(column: str) -> tuple[str, ...]:
        texts = cells[column].fillna("").tolist() if column in cells else []
        return tuple(texts) if any(texts) else ()

    def of_series(column: str) -> dict[Hashable, str]:
        texts = of_rows(column) or [""] * len(times)
        return {name: texts[row] for name, row in zip(names, bounds, strict=False) if texts[row]}

    held = {name: json.loads(text) for name, text in of_series("clamps").items()}
    for name, more in check_clamps(clamps or {}, names, samples.genes).items():
        held[name] = {**held.get(name, {}), **more}
    doses = cells.filter(regex=f"^{DOSE}").fillna(0).astype(float)
    data = TimeSeries(
        tuple(samples.genes),
        np.ascontiguousarray(samples.values[order]),
        times,
        bounds,
        names,
        check_positive(time_grid.smallest_spacing(times, bounds) if step is None else step, "step"),
        rounds,
        stimulus,
        held,
        doses={name.removeprefix(DOSE): doses[name].to_numpy(copy=True) for name in doses.columns},
        conditions=of_series("condition"),
        samples=tuple(distinct(of_rows("sample"))),
        batches=of_rows("batch"),
        unit=sheet.unit,
        left_out=sheet.left_out,
    )
    if data.on_grid:
        time_grid.check_size(data.lengths.sum(), data.step)
        _check_rounding(data)
    return data


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with `(2)` after one that comes again."""
    seen: dict[str, int] = {}
    for name in names:
        free = name
        while free in seen:
            seen[name] += 1
            free = f"{name} ({seen[name]})"
        seen[free] = 1
    return list(seen)


def whole_numbers(labels: list[str]) -> list[Any]:
    """The labels, as numbers if they are 1, 2, 3."""
    whole = all(text.isdecimal() and len(text) < 19 and text == str(int(text)) for text in labels)
    return list(map(int, labels)) if whole else labels


def _check_rounding(data: TimeSeries) -> None:
    rows = np.flatnonzero(data.measured)
    same = (np.diff(data.positions[rows]) == 0) & (np.diff(data.series[rows]) == 0)
    if (same := same & (np.diff(data.times[rows]) > 0)).any():
        first, second = rows[same.argmax() :][:2]
        raise GrnoptError(
            f"step={data.step:g} rounds the times {data.times[first]:g} and "
            f"{data.times[second]:g} of series {data.names[data.series[first]]} to the same "
            "point. Give a smaller step=, or drop one of the two samples."
        )

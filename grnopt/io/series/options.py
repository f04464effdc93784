"""What the user has said about a table, where the table itself leaves it open."""

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError, listed
from grnopt._base.files import FilePath, unguard
from grnopt.io.tables.numbers import Notation, is_missing
from grnopt.io.tables.table import read_table

from .arrange import DOSE
from .times import Times, is_time, parse_times

GivenTimes = Iterable[Any] | Mapping[Any, Any] | FilePath


@dataclass(frozen=True)
class Options:
    """The arguments of `read_series` that bear on one table's layout."""

    times: GivenTimes | None = None
    layout: str | None = None
    time: str | None = None
    series: str | Sequence[str] | Literal[False] | None = None
    columns: Mapping[str, Sequence[str]] = field(default_factory=dict)
    inputs: Sequence[str] = ()

    def find(self, labels: Sequence[str], source: str) -> dict[str, list[int]]:
        """The columns of the inputs."""
        if unknown := [name for name in self.inputs if name not in labels]:
            raise GrnoptError(f"{source} has no column {unknown[0]!r} for inputs=.")
        return {DOSE + name: [labels.index(name)] for name in self.inputs}

    def __post_init__(self) -> None:
        check_choice(self.layout, "layout", None, "time-in-rows", "genes-in-rows", "long")

    @property
    def series_columns(self) -> Sequence[str]:
        """The columns that were named as labels of series."""
        named = self.series or []
        return named if isinstance(named, list | tuple) else [str(named)]

    def times_of(self, samples: Sequence[str], source: str) -> Times:
        """The given times of these samples: matched by name if they have names, else in order."""
        given: Any = self.times
        if isinstance(given, str | os.PathLike):
            given = _read_times(given)
        if isinstance(given, pd.Series) and not given.index.equals(pd.RangeIndex(len(given))):
            given = given.to_dict()
        if isinstance(given, Mapping):
            by_name = {str(name): time for name, time in given.items()}
            if unknown := [name for name in samples if name not in by_name]:
                raise GrnoptError(
                    f"times= has no time for these samples of {source}: {listed(unknown)}. "
                    "Add them, or give a list with a time for each sample in order."
                )
            given = [by_name[name] for name in samples]
        if not isinstance(given, Iterable):
            raise GrnoptError(f"times= must be a list, a mapping or a file, not {given!r}.")
        cells = list(map(str, given))
        if len(cells) != len(samples):
            raise GrnoptError(
                f"times= has {len(cells)} times, but {source} has {len(samples)} samples. "
                "Give one for each."
            )
        times = parse_times(cells, "", lambda i: f"times=, item {i + 1}", Notation.stating("."))
        if np.isinf(times.values).any():
            raise GrnoptError("times= holds an infinite time. Give finite ones.")
        return times


def _read_times(path: FilePath) -> dict[str, str]:
    """A file of two columns, sample and time, with or without a header."""
    table = read_table(path)
    rows = [table.cells(i) for i in range(len(table))]
    if any(len(cells) > 2 for cells in rows):
        raise GrnoptError(
            f"{path} must have two columns, sample and time. For cells on several branches of "
            "pseudotime use TimeSeries.from_anndata."
        )
    pairs = [
        cells for cells in rows if len(cells) == 2 and (is_time(cells[1]) or is_missing(cells[1]))
    ]
    times = {unguard(name): time for name, time in pairs}
    if len(times) < len(pairs):
        raise GrnoptError(f"{path} lists a sample twice. Keep one row for each.")
    return times

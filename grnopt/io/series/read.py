"""`read_series`."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.data.conditions import Clamps
from grnopt.data.series import TimeSeries
from grnopt.io.tables.names import warn_of_dates
from grnopt.io.tables.numbers import is_missing
from grnopt.io.tables.table import read_table

from .merge import merged
from .options import TABLE_ROLES, Labels, Options, named_columns
from .samples import to_series
from .sheet import described, open_sheet
from .single_cells import read_h5ad
from .times import is_time
from .written import read_written

GivenTimes = Iterable[Any] | Mapping[Any, Any] | FilePath


def read_series(
    path: FilePath | Iterable[FilePath],
    step: float | None = None,
    stimulus: tuple[float, float] | None = None,
    times: GivenTimes | None = None,
    clamps: Clamps | None = None,
    *,
    samples: FilePath | pd.DataFrame | None = None,
    inputs: Labels | None = None,
    columns: Mapping[str, Labels] | None = None,
    layout: str | None = None,
    time: str | None = None,
    series: Labels | Literal[False] | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> TimeSeries:
    """An experiment from a CSV, TSV, text, xlsx or h5ad file, or several aligned by gene name.

    A table may have a row per sample, a row per gene, or a row per value. The options after
    `inputs` are needed only where a message asks for them.

    Args:
        step: the time that one update takes; times are rounded to it. None: the smallest spacing.
        stimulus: (start, stop) of a window in which each series gets an unknown stimulus.
        times: the samples' times: a list in the table's order, {sample name: time}, or a file of
            those two columns. For several files, one of these for all or a list with one for each.
        clamps: {series: {gene: 0 or 1}}, the genes knocked out or over-expressed.
        samples: the sample sheet, with a row for each sample and the columns sample, time (empty
            for a steady state) and any of series, condition, batch, knockout and overexpressed.
        inputs: the columns that hold the doses of treatments.
        columns: {role: label or labels}, for those roles and for gene, value and ignore.
        layout: "time-in-rows", "genes-in-rows" or "long".
        time, series: short for those roles in `columns`. `series=False` says that there is none.
        decimal: "." or ",".
        separator: a tab, ";", ",", "|", or " " for runs of spaces.
        sheet: the sheet of a workbook. If the workbook is `samples` too, that is its other sheet.
        encoding: that of the text, if it is not UTF-8, UTF-16 or Windows-1252.
    """
    check_choice(layout, "layout", None, "time-in-rows", "genes-in-rows", "long")
    single = isinstance(path, str | bytes | pd.DataFrame | io.IOBase)
    paths: list[Any] = [path] if single or not isinstance(path, Iterable) else list(path)
    if not paths:
        raise GrnoptError("The list of files is empty. Check the pattern that made it.")
    named, given = named_columns(columns, inputs, time=time, series=series), None
    of_sheet = {role: named[role] for role in named if role not in TABLE_ROLES}
    if samples is not None:
        if times is not None:
            raise GrnoptError("Give the times either with times= or in the sheet, not both.")
        besides = sheet if str(samples) in map(str, paths) else None
        given = open_sheet(
            samples, of_sheet.get("time", ()), decimal=decimal, encoding=encoding, besides=besides
        )
        named = {role: named[role] for role in named if role in TABLE_ROLES}
    parts, saved = [], dict[str, Any]()
    for file, own_times in zip(paths, _for_each(times, len(paths)), strict=True):
        options = Options(named, layout, _as_text(own_times), given)
        if isinstance(file, str | os.PathLike) and str(file).lower().endswith(".h5ad"):
            parts.append(read_h5ad(file, options))
            continue
        table = read_table(
            file, separator=separator, decimal=decimal, sheet=sheet, encoding=encoding
        )
        part, saved = read_written(table, options)
        if saved and len(paths) > 1:
            raise GrnoptError(
                f"{file} carries its own step, stimulus or clamps. Read it alone, or delete its "
                "first line and give them as arguments."
            )
        warn_of_dates(part.genes, table.source)
        parts.append(part)
    found = merged(parts) if parts[1:] else parts[0]
    if given:
        found = described(found, given, Options(of_sheet))
    arguments = {"step": step, "stimulus": stimulus, "clamps": clamps, "rounds": step and True}
    saved |= {name: value for name, value in arguments.items() if value is not None}
    return to_series(found, **saved)


def _for_each(times: GivenTimes | None, n_files: int) -> list[GivenTimes | None]:
    if times is None or isinstance(times, str | Mapping) or not isinstance(times, Iterable):
        return [times] * n_files
    items = list(times)
    nested = any(isinstance(t, Iterable | os.PathLike) and not isinstance(t, str) for t in items)
    if nested and len(items) != n_files:
        raise GrnoptError(f"times= has {len(items)} lists for {n_files} files. Give one for each.")
    return items if nested else [times if hasattr(times, "__len__") else items] * n_files


def _as_text(times: Any) -> Sequence[str] | Mapping[str, str] | None:
    if isinstance(times, str | os.PathLike):
        rows = read_table(times).rows()
        pairs = [row for row in rows if row[1:] and (is_time(row[1]) or is_missing(row[1]))]
        if any(row[2:] for row in rows) or len({row[0] for row in pairs}) < len(pairs):
            raise GrnoptError(
                f"{times} must have two columns, sample and time, and each sample once. Give a "
                "fuller sheet with samples=, and branches of pseudotime to TimeSeries.from_anndata."
            )
        return dict(pairs)
    if isinstance(times, pd.Series) and not times.index.equals(pd.RangeIndex(len(times))):
        times = times.to_dict()
    if isinstance(times, Mapping):
        return {str(name): str(time) for name, time in times.items()}
    if times is not None and not isinstance(times, Iterable):
        raise GrnoptError(f"times= must be a list, a mapping or a file, not {times!r}.")
    return None if times is None else list(map(str, times))

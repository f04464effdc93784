"""`read_series`."""

import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.data.conditions import Clamps
from grnopt.data.series import TimeSeries
from grnopt.io.tables.table import read_table

from . import arrange
from .layouts import read_samples
from .matrix import read_matrix, with_sheet
from .options import GivenTimes, Options
from .samples import Samples, to_series
from .settings_line import split_settings


def read_series(
    path: FilePath | Iterable[FilePath],
    step: float | None = None,
    stimulus: tuple[float, float] | None = None,
    times: GivenTimes | None = None,
    clamps: Clamps | None = None,
    *,
    samples: FilePath | pd.DataFrame | None = None,
    inputs: Sequence[str] | None = None,
    layout: str | None = None,
    time: str | None = None,
    series: str | Sequence[str] | Literal[False] | None = None,
    decimal: str | None = None,
    separator: str | None = None,
    sheet: str | None = None,
) -> TimeSeries:
    """Time series from a CSV, TSV, text or xlsx file, or from several aligned by gene name.

    A table may have a row per time point, a row per gene, or a row per value. The options after
    `clamps` are needed only where a message asks for them.

    Args:
        step: the time that one update takes; times are rounded to it. None: the smallest spacing.
        stimulus: (start, stop) of a window in which each series gets an unknown stimulus.
        times: the samples' times: a list in the table's order, {sample name: time}, or a file of
            those two columns. For several files, one of these for all or a list with one for each.
        clamps: {series: {gene: 0 or 1}}, the genes knocked out or over-expressed.
        layout: "time-in-rows", "genes-in-rows" or "long".
        time: the label of the column, or row, that holds the times.
        series: the label or labels of those that tell series apart; False if there is none.
        decimal: "." or ",".
        separator: a tab, ";", ",", "|", or " " for runs of spaces.
        sheet: the sheet of a workbook.
    """
    paths = _paths(path)
    if not paths:
        raise GrnoptError("The list of files is empty. Check the pattern that made it.")
    if samples is not None:
        found = with_sheet(read_matrix(paths[0]), samples, inputs)
        return arrange.to_series(found, step, stimulus, clamps)
    tables: list[Samples] = []
    saved: dict[str, Any] = {}
    for file, own_times in zip(paths, _for_each(times, len(paths)), strict=True):
        table = read_table(file, separator=separator, decimal=decimal, sheet=sheet)
        table, saved = split_settings(table)
        if saved and len(paths) > 1:
            raise GrnoptError(
                f"{file} carries its own step, stimulus or clamps. Read it alone, or delete its "
                "first line and give them as arguments."
            )
        tables += read_samples(table, Options(own_times, layout, time, series))
    given = {"step": step, "stimulus": stimulus, "clamps": clamps}
    saved |= {name: value for name, value in given.items() if value is not None}
    if step is not None:
        saved["rounds"] = True
    return to_series(tables, **saved)


def _paths(path: Any) -> list[FilePath]:
    single = isinstance(path, str | bytes | pd.DataFrame | io.IOBase)
    return [path] if single or not isinstance(path, Iterable) else list(path)


def _for_each(times: GivenTimes | None, n_files: int) -> list[GivenTimes | None]:
    if times is None or isinstance(times, str | Mapping) or not isinstance(times, Iterable):
        return [times] * n_files
    items = list(times)
    nested = any(isinstance(t, Iterable | os.PathLike) and not isinstance(t, str) for t in items)
    if nested and len(items) != n_files:
        raise GrnoptError(f"times= has {len(items)} lists for {n_files} files. Give one for each.")
    return items if nested else [times if hasattr(times, "__len__") else items] * n_files

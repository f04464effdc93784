"""A DataFrame with a row per time point."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, suggest
from grnopt.io.tables.names import check_genes, heading
from grnopt.io.tables.numbers import Notation, check_finite, numbers

from .labels import SERIES, is_measured
from .samples import Samples
from .times import Times, parse_times

SOURCE = "The frame"


def frame_samples(frame: pd.DataFrame, time: Hashable, series: Hashable) -> Samples:
    """Its samples. If a label comes twice, the second column is a gene of that name."""
    if not isinstance(frame, pd.DataFrame):
        raise GrnoptError(
            f"from_frame takes a DataFrame, not {type(frame).__name__}. Use read_series for a file."
        )
    in_index = [n for n in frame.index.names if n in (time, series) and n and n not in frame]
    if in_index:
        frame = frame.reset_index(in_index, drop=False)
    labels: list[Hashable] = list(frame.columns)
    required = {"time": time} | ({} if series in ("series", None, False) else {"series": series})
    for option, label in required.items():
        if label not in labels:
            raise GrnoptError(
                f"There is no column {label!r}. Name the {option} column with {option}=. "
                f"{suggest(label, map(str, labels))}"
            )
    if series == "series" and series not in labels:
        for label in labels:
            if heading(label) in SERIES and not is_measured(
                as_text(frame.iloc[:, labels.index(label)])
            ):
                raise GrnoptError(
                    f"The column {label!r} may label the series or be a gene. "
                    f"Say which: series={label!r}, or series=None for a gene."
                )
    time_at = labels.index(time)
    series_at = labels.index(series) if series is not False and series in labels else None
    kept = [j for j in range(len(labels)) if j not in (time_at, series_at)]
    genes = [str(labels[j]) for j in kept]
    check_genes(genes, SOURCE, lambda k: f"column {kept[k] + 1}")

    def place(i: int) -> str:
        return f"row {frame.index[i]}"

    def where(i: int, k: int) -> str:
        return f"{SOURCE}, {place(i)}, gene {genes[k]}"

    names = None if series_at is None else frame.iloc[:, series_at]
    if names is not None and names.dtype.kind == "f" and is_measured(as_text(names)):
        raise GrnoptError(
            f"The column {series!r} holds measurements, not labels. If it is a gene, "
            "pass series=None."
        )
    values = check_finite(_values(frame.iloc[:, kept], where), where)
    times = column_times(frame.iloc[:, time_at], lambda i: f"{SOURCE}, {place(i)}")
    return Samples(SOURCE, genes, values, times, place, None if names is None else names.tolist())


def as_text(column: pd.Series[Any]) -> list[str]:
    """The cells as a file would hold them."""
    cells = zip(column.tolist(), column.isna().tolist(), strict=True)
    return ["" if missing else str(cell) for cell, missing in cells]


def column_times(
    column: pd.Series[Any], where: Callable[[int], str], notation: Notation | None = None
) -> Times:
    """The times in a column of numbers, text, dates or durations; the last two in hours."""
    if column.dtype.kind in "iuf":
        # Through text, so that 0.1 in single precision stays 0.1.
        single = getattr(column.dtype, "itemsize", 8) < 8 and column.dtype.kind == "f"
        values = column.to_numpy(np.float32 if single else float, na_value=np.nan)
        return Times(values.astype(str).astype(float) if single else values)
    if column.dtype.kind in "mM":
        elapsed = column if column.dtype.kind == "m" else column - column.min()
        return Times(elapsed.dt.total_seconds().to_numpy(float) / 3600, 3600)
    return parse_times(as_text(column), str(column.name), where, notation or Notation())


def _values(table: pd.DataFrame, where: Callable[[int, int], str]) -> Floats:
    numeric = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    if numeric.all():
        return table.to_numpy(float, na_value=np.nan)
    values = np.empty(table.shape)
    values[:, numeric] = table.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    text = np.flatnonzero(~numeric).tolist()
    cells = [cell for k in text for cell in as_text(table.iloc[:, k])]
    parsed = numbers(cells, lambda i: where(i % len(table), text[i // len(table)]), Notation())
    values[:, text] = parsed.reshape(len(text), len(table)).T
    return values

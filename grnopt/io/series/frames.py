"""A DataFrame with a row per sample."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt._base.errors import GrnoptError, suggest
from grnopt.io.tables.names import check_genes, heading
from grnopt.io.tables.numbers import as_text, check_finite, numbers

from .identify import in_series
from .labels import SERIES, is_measured
from .samples import Samples, Sheet
from .times import with_times


def frame_samples(frame: pd.DataFrame, time: Hashable, series: Hashable) -> Samples:
    """With a column of times. If a label comes twice, the second column is a gene of that name."""
    _check(frame)
    in_index = [n for n in frame.index.names if n in (time, series) and n and n not in frame]
    frame = frame.reset_index(in_index) if in_index else frame
    labels: list[Hashable] = list(frame.columns)
    required = {"time": time} | ({} if series in ("series", None, False) else {"series": series})
    for option, label in required.items():
        if label not in labels:
            raise GrnoptError(
                f"There is no column {label!r}. Name the {option} column with {option}=. "
                f"{suggest(label, map(str, labels))}"
            )
    for j, label in enumerate(labels if series == "series" and series not in labels else ()):
        if heading(label) in SERIES and not is_measured(as_text(frame.iloc[:, j])):
            raise GrnoptError(
                f"The column {label!r} may label the series or be a gene. "
                f"Say which: series={label!r}, or series=None for a gene."
            )
    places = [
        labels.index(label) for label in (time, series) if label is not False and label in labels
    ]
    samples = _measured(frame, places)
    sheet = with_times(samples.sheet, frame.iloc[:, places[0]])
    for _, names in frame.iloc[:, places[1:]].items():
        if names.dtype.kind == "f" and is_measured(as_text(names)):
            raise GrnoptError(
                f"The column {series!r} holds measurements, not labels. If it is a gene, "
                "pass series=None."
            )
        sheet = sheet.assign(series=names.to_numpy(object))
    return in_series(replace(samples, sheet=sheet))


def named_samples(frame: pd.DataFrame) -> Samples:
    """Indexed by the samples' names. The first two columns of `to_frame` are no genes."""
    _check(frame)
    samples = _measured(frame, [0, 1] if list(frame.columns[:2]) == ["series", "time"] else [])
    return replace(samples, sheet=samples.sheet.assign(sample=as_text(frame.index.to_series())))


def _check(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        raise GrnoptError(
            f"Expected a DataFrame, not {type(frame).__name__}. Use read_series for a file."
        )


def _measured(frame: pd.DataFrame, others: list[int]) -> Samples:
    """The genes, which are all columns but those others."""
    kept = [j for j in range(frame.shape[1]) if j not in others]
    table, genes = frame.iloc[:, kept], [str(frame.columns[j]) for j in kept]
    sheet = Sheet("The frame", pd.DataFrame(index=frame.index.to_flat_index().rename(None)))
    check_genes(genes, sheet.source, lambda k: f"column {kept[k] + 1}")

    def where(i: int, k: int) -> str:
        return f"{sheet.where(i)}, gene {genes[k]}"

    numeric = np.array([dtype.kind in "biuf" for dtype in table.dtypes])
    values, text = np.empty(table.shape), np.flatnonzero(~numeric).tolist()
    values[:, numeric] = table.iloc[:, numeric].to_numpy(float, na_value=np.nan)
    cells = [cell for k in text for cell in as_text(table.iloc[:, k])]
    parsed = numbers(cells, lambda i: where(i % len(table), text[i // len(table)]), sheet.notation)
    values[:, text] = parsed.reshape(len(text), len(table)).T
    return Samples(genes, check_finite(values, where), sheet)

"""Simulated arrays as series."""

from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt.data.series import TimeSeries


def names(n_genes: int) -> list[str]:
    """G1, G2, ..."""
    return [f"G{i + 1}" for i in range(n_genes)]


def as_series(
    values: Floats,
    times: Sequence[float] | Floats | None = None,
    genes: Sequence[str] | None = None,
    knockouts: Iterable[str] = (),
) -> TimeSeries:
    """From an array of (series, times, genes). The series are numbered from 0."""
    n_series, length, n_genes = values.shape
    frame = pd.DataFrame(values.reshape(-1, n_genes), columns=list(genes or names(n_genes)))
    frame = frame.assign(
        time=np.tile(np.arange(length) if times is None else times, n_series),
        series=np.repeat(np.arange(n_series), length),
    )
    held = dict.fromkeys(knockouts, 0)
    return TimeSeries.from_frame(
        frame, clamps=dict.fromkeys(range(n_series), held) if held else None
    )

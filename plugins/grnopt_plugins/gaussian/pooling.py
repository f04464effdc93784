"""Averaging samples that lie much closer together than anything changes, as single cells do.

From one such sample to the next there is only error of measurement, which would use up the
scorer's `trust` and hide the regulators' courses.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from grnopt import TimeSeries

from .tuning import TUNING


def pool(data: TimeSeries) -> TimeSeries:
    """The data, with neighbouring samples averaged for as long as they are oversampled."""
    while (
        not data.steady.any()
        and not data.doses
        and data.measured.sum() >= 2 * TUNING.fewest_pooled * len(data.names)
        and _oversampled(data)
    ):
        data = _halve(data)
    return data


def _oversampled(data: TimeSeries) -> bool:
    """Whether most genes have a slow course, yet change hardly more in two steps than in one."""
    panel = slice(None, None, len(data.genes) // TUNING.pooling_panel + 1)
    frame = pd.DataFrame(data.values[data.measured, panel])
    series = (frame / frame.abs().max()).groupby(data.series[data.measured])
    one, two = ((series.diff(steps) ** 2).mean() for steps in (1, 2))
    apart = 2 * series.var().mean()
    return bool(
        ((two < TUNING.flat * one) & (one < TUNING.slow * apart)).sum() > (one > 0).sum() / 2
    )


def _halve(data: TimeSeries) -> TimeSeries:
    frame = pd.DataFrame(np.column_stack([data.times, data.values])[data.measured])
    series = data.series[data.measured]
    means = frame.groupby([series, frame.groupby(series).cumcount().to_numpy() // 2]).mean()
    return replace(
        data,
        values=means.to_numpy()[:, 1:],
        samples=(),
        batches=(),
        times=means.to_numpy()[:, 0],
        bounds=np.searchsorted(means.index.get_level_values(0), np.arange(len(data.names) + 1)),
    )

"""Samples of one series at one time."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Floats, Ints

if TYPE_CHECKING:
    from .series import TimeSeries


def averaged(data: TimeSeries) -> TimeSeries:
    if data.points[-1] == len(data.points) - 1:
        return data
    firsts = np.flatnonzero(np.diff(data.points, prepend=-1))
    ordered = data.values[tie_order(data)]
    values = _means(ordered, firsts)
    if data.levels is not None:  # a tie says nothing
        side = np.sign(values - np.mean(data.levels))
        majority = np.select([side < 0, side > 0], data.levels, np.nan)
        values = np.where(data.is_input, values, majority)
    return replace(
        data.take(firsts),
        values=values,
        doses={name: _means(doses, firsts) for name, doses in data.doses.items()},
        samples=(),
        batches=(),
    )


def _means(values: Floats, firsts: Ints) -> Floats:
    counts = np.add.reduceat(~np.isnan(values), firsts, dtype=float)
    return np.add.reduceat(np.nan_to_num(values), firsts) / np.where(counts, counts, np.nan)


def tie_order(data: TimeSeries) -> Ints | slice:
    """The rows with replicates sorted by their values, so that their order cannot matter."""
    if data.points[-1] == len(data.points) - 1:
        return slice(None)
    rows = np.where(np.isnan(data.values), np.inf, data.values + 0.0)[:, np.argsort(data.genes)]
    return np.array(sorted(range(len(rows)), key=lambda r: (data.points[r], rows[r].tobytes())))

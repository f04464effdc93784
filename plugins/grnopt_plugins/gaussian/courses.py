"""Which series are the same course, measured again: one piece of evidence, not several."""

from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from grnopt import Bools, Floats, TimeSeries

from .levels import mean, stabilised, standardise
from .tuning import TUNING


def merge_replicates(data: TimeSeries) -> TimeSeries:
    """The data with series that differ only by error made replicates of one."""
    treatment = np.unique(_treatments(data), axis=0, return_inverse=True)[1].ravel()
    same = _repeats(data) & (treatment[:, None] == treatment)
    course = connected_components(same)[1]
    firsts = np.unique(course, return_index=True)[1]
    if len(firsts) == len(data.names):
        return data
    rows = np.lexsort((data.times, course[data.series]))
    names = tuple(data.names[s] for s in firsts)
    return replace(
        data,
        values=data.values[rows],
        times=data.times[rows],
        bounds=np.append(0, np.bincount(course[data.series]).cumsum()),
        names=names,
        clamps={name: held for name, held in data.clamps.items() if name in names},
        doses={name: doses[rows] for name, doses in data.doses.items()},
        conditions={},
        samples=(),
        batches=(),
    )


def _treatments(data: TimeSeries) -> Floats:
    """For each series, its clamps and its highest doses."""
    highest = [np.maximum.reduceat(doses, data.bounds[:-1]) for doses in data.doses.values()]
    return np.column_stack([data.clamped, *highest])


def _repeats(data: TimeSeries) -> Bools:
    """For each pair of series, at the times that both have: whether the genes take the same
    course beyond chance, and what differs is error, with no memory from time to time."""
    timed = data.measured & ~data.steady
    repeats = np.zeros((len(data.names), len(data.names)), bool)
    genes = np.flatnonzero(~data.is_input)[:: len(data.genes) // TUNING.pooling_panel + 1]
    times, column = np.unique(data.times[timed], return_inverse=True)
    series, row = np.unique(data.series[timed], return_inverse=True)
    if len(series) < 2 or len(series) ** 2 * len(times) * len(genes) > TUNING.most_compared:
        return repeats
    values = standardise(stabilised(data.values[timed][:, genes].T)).T
    table = np.full((len(series), len(times), len(genes)), np.nan)
    table[row, column] = values
    sizes = np.bincount(row)
    for a in range(len(series) - 1):
        own = table[a:, np.unique(column[row == a])]
        pairs = np.where(np.isnan(own[0] + own[1:]), np.nan, np.broadcast_arrays(own[0], own[1:]))
        first, second = pairs - mean(pairs.swapaxes(2, 3)).swapaxes(2, 3)
        apart = pairs[0] - pairs[1]
        likeness = 2 * _mean(first * second) / (_mean(first**2 + second**2) + 1e-12)
        roughness = _mean(np.diff(apart, axis=1) ** 2) / (2 * _mean(apart**2) + 1e-12)
        shared = (~np.isnan(apart)).any(axis=2).sum(axis=1)
        # A smooth course has few independent values.
        chance = TUNING.likeness_margin / np.sqrt(len(genes) * np.clip(shared / 4, 1, None))
        enough = 2 * shared >= np.minimum(sizes[a], sizes[a + 1 :])
        alike = enough & (likeness > np.maximum(chance, TUNING.alike))
        repeats[series[a], series[a + 1 :]] = alike & (
            (roughness > TUNING.rough) | (likeness > 0.999)
        )
    return repeats


def _mean(tables: Floats) -> Floats:
    return mean(tables.reshape(len(tables), -1))[:, 0]

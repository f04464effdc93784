"""Which series are the same course, measured again: one piece of evidence, not several."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse.csgraph import connected_components

from grnopt import Bools, Floats, Ints, TimeSeries

from .levels import mean, stabilised, standardise, unit
from .tuning import TUNING


def merge_replicates(data: TimeSeries) -> TimeSeries:
    """The data with series that differ only by error made replicates of one."""
    treatment = np.unique(_treatments(data), axis=0, return_inverse=True)[1].ravel()
    course = connected_components(_repeats(data, treatment))[1]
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


def _repeats(data: TimeSeries, treatment: Ints) -> Bools:
    """For pairs of series, at the times that both have: whether the genes take the same
    course beyond chance, and what differs is error, with no memory from time to time."""
    timed = data.measured & ~data.steady
    repeats = np.zeros((len(data.names), len(data.names)), bool)
    times, column = np.unique(data.times[timed], return_inverse=True)
    series, row = np.unique(data.series[timed], return_inverse=True)
    if len(series) < 2:
        return repeats
    most = np.clip(TUNING.most_compared // (len(series) * len(times)), 1, TUNING.pooling_panel)
    genes = np.flatnonzero(~data.is_input)[:: len(data.genes) // most + 1]
    values = standardise(stabilised(data.values[timed][:, genes].T)).T
    table = np.full((len(series), len(times), len(genes)), np.nan)
    table[row, column] = values
    sizes = np.bincount(row)
    for a, others in _nearest(table, treatment[series]):
        own = table[np.ix_([a, *others], np.unique(column[row == a]))]
        pairs = np.where(np.isnan(own[0] + own[1:]), np.nan, np.broadcast_arrays(own[0], own[1:]))
        first, second = pairs - mean(pairs.swapaxes(2, 3)).swapaxes(2, 3)
        apart = pairs[0] - pairs[1]
        likeness = 2 * _mean(first * second) / (_mean(first**2 + second**2) + 1e-12)
        roughness = _mean(np.diff(apart, axis=1) ** 2) / (2 * _mean(apart**2) + 1e-12)
        shared = (~np.isnan(apart)).any(axis=2).sum(axis=1)
        # A smooth course has few independent values.
        chance = TUNING.likeness_margin / np.sqrt(len(genes) * np.clip(shared / 4, 1, None))
        enough = 2 * shared >= np.minimum(sizes[a], sizes[others])
        alike = enough & (likeness > np.maximum(chance, TUNING.alike))
        repeats[series[a], series[others]] = alike & (
            (roughness > TUNING.rough) | (likeness > 0.999)
        )
    return repeats


def _nearest(table: Floats, treatment: Ints) -> Iterator[tuple[int, Ints]]:
    """Each series of (series, times, genes) with the later ones that it is worth comparing to: they
    were treated alike, and one of the two is among the other's few most similar."""
    moved = np.nan_to_num(table - mean(table.swapaxes(1, 2)).swapaxes(1, 2)).reshape(len(table), -1)
    allowed = (treatment[:, None] == treatment) & ~np.eye(len(table), dtype=bool)
    similar = np.where(allowed, moved @ unit(moved).T, -np.inf)
    near = np.zeros_like(allowed)
    np.put_along_axis(near, np.argsort(-similar)[:, : TUNING.neighbours], True, axis=1)
    for a, row in enumerate(np.triu(allowed & (near | near.T))):
        if row.any():
            yield a, np.flatnonzero(row)


def _mean(tables: Floats) -> Floats:
    return mean(tables.reshape(len(tables), -1))[:, 0]

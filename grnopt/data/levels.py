"""Whether the values are just two levels."""

import numpy as np

from grnopt._base.arrays import Floats, Ints

_SAMPLED = 100_000  # values that are enough to find the usual two
_STRAY = 0.01  # the largest share of the values that may be mistakes


def two_levels(values: Floats) -> tuple[float, float] | None:
    """The values for off and on, if there are no others: 0 and 1, -1 and 1, or the like."""
    low, high = (
        np.fmin.reduce(values, None, initial=np.inf),
        np.fmax.reduce(values, None, initial=-np.inf),
    )
    if not low < high:  # one value, or none
        return (0.0, 1.0) if low in (0, 1, np.inf) else None
    return None if ((low < values) & (values < high)).any() else (float(low), float(high))


def strays(values: Floats) -> Ints:
    """The (row, gene) of each of the few values that keep the data from having two levels."""
    sample = values.ravel()[:: values.size // _SAMPLED + 1]
    kinds, counts = np.unique(sample[~np.isnan(sample)], return_counts=True)
    usual = np.argsort(-counts)[:2]
    n_odd = counts.sum() - counts[usual].sum()
    if len(usual) == 2 and n_odd <= max(counts.sum() * _STRAY, 1) and counts[usual[1]] > 10 * n_odd:
        return np.argwhere(~np.isin(values, kinds[usual]) & ~np.isnan(values))
    return np.empty((0, 2), np.int64)

"""Cuts between expression levels."""

from dataclasses import dataclass

import numpy as np

import grnopt
from grnopt import Floats, Ints, kernel


@dataclass(frozen=True)
class Mean(grnopt.Discretizer):
    """Two levels: above the gene's mean or not. Three: a third of the way to each extreme.

    The quantisation of Lopes et al. (2011): on z-scores, the cuts are at 0, or at a third of the
    smallest and a third of the largest.
    """

    name = "mean"

    def thresholds(self, values: Floats, levels: int) -> Floats:
        grnopt.check_choice(levels, "levels, for the discretizer mean,", 2, 3)
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        mean = np.nanmean(values, axis=0).clip(low, high)  # rounding must not split a constant
        if levels == 2:
            return np.asarray(mean[:, None])
        return np.column_stack([mean + (low - mean) / 3, mean + (high - mean) / 3])


@dataclass(frozen=True)
class KMeans(grnopt.Discretizer):
    """Cuts midway between the centres of each gene's best k-means clustering.

    In one dimension clusters are runs of the sorted values, so dynamic programming finds the
    least within-cluster sum of squares exactly, with no random start.
    """

    name = "kmeans"

    def thresholds(self, values: Floats, levels: int) -> Floats:
        ordered = np.sort(np.array(values.T, float, order="C"), axis=1)  # NaN sorts last
        counts = np.count_nonzero(~np.isnan(ordered), axis=1).astype(np.int64)
        cuts = np.empty((len(ordered), levels - 1))
        _cluster(ordered, counts, cuts)
        return cuts


@kernel
def _cluster(ordered: Floats, counts: Ints, cuts: Floats) -> None:
    levels, most = cuts.shape[1] + 1, ordered.shape[1] + 1
    # Equal values are merged, so that no cut parts them: prefix sums over the distinct ones.
    sizes, sums = np.zeros(most), np.zeros(most)
    merit, starts = np.zeros((levels, most)), np.zeros((levels, most), np.int64)
    for gene in range(len(ordered)):
        row, n = ordered[gene], 0
        origin = row[counts[gene] // 2]
        for i in range(counts[gene]):
            if i == 0 or row[i] != row[i - 1]:
                n += 1
                sums[n] = sums[n - 1]
            sizes[n] = i + 1
            sums[n] += row[i] - origin
        k = min(levels, n)
        for end in range(1, n + 1):
            merit[0, end] = sums[end] ** 2 / sizes[end]
        for level in range(1, k):
            _extend(sizes, sums, merit, starts, level, n if level == k - 1 else level + 1, n)
        for level in range(levels - 1):
            cuts[gene, level] = row[0]
        end, above = n, 0.0
        for level in range(k - 1, -1, -1):
            start = starts[level, end]
            centre = (sums[end] - sums[start]) / (sizes[end] - sizes[start])
            if level < k - 1:
                cuts[gene, level] = origin + (centre + above) / 2
            end, above = start, centre
        for level in range(max(k - 1, 1), levels - 1):  # too few values: the largest is on top
            cuts[gene, level] = cuts[gene, level - 1]


@kernel
def _extend(
    sizes: Floats, sums: Floats, merit: Floats, starts: Ints, level: int, first: int, last: int
) -> None:
    """Add a cluster to the best clusterings of the first `first` to `last` values.

    The least sum of squares is the largest sum over clusters of total^2 / size. The last cluster's
    start never moves left as its end moves right, so ends are solved coarse to fine, each between
    its two solved neighbours: n log n in all.
    """
    stride = 1
    while 2 * stride <= last - first + 1:
        stride *= 2
    while stride:
        for end in range(first + stride - 1, last + 1, 2 * stride):
            low = starts[level, end - stride] if end - stride >= first else level
            high = starts[level, end + stride] if end + stride <= last else end - 1
            merit[level, end] = -1.0
            for start in range(low, min(high, end - 1) + 1):
                own = (sums[end] - sums[start]) ** 2 / (sizes[end] - sizes[start])
                if merit[level - 1, start] + own > merit[level, end]:
                    merit[level, end], starts[level, end] = merit[level - 1, start] + own, start
        stride //= 2


@grnopt.hookimpl
def register_discretizers(register: grnopt.Register) -> None:
    register(Mean)
    register(KMeans)

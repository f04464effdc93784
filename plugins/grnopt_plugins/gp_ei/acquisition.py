"""Finding the candidate of greatest expected improvement.

A candidate here is a *pick*: one wiring from each gene's menu, by its row in the offer.
"""

import math
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grnopt import Floats, Ints, kernel

_LEAST_VARIANCE = 1e-12


class Forecast(NamedTuple):
    """A Gaussian process's posterior, in tables whose last axis runs over the offer's rows.

    A pick's prior mean and variance are the sums of its rows' `means` and `variances`. The
    features that genes have in common add the squares of its summed `shared` to the variance. Its
    covariance with the n trials is the sum of its `terms` plus the product of its `factors`.
    Scores are measured from the best so far.

    Attributes:
        upper: (n, n), U of the trials' covariance K = U'U.
        weights: K^-1 (the trials' scores - their prior means).
    """

    means: Floats
    variances: Floats
    shared: Floats
    terms: Floats
    factors: Floats
    upper: Floats
    weights: Floats


class Allowed(NamedTuple):
    """What may be picked: gene g's rows are `starts[g]:starts[g + 1]`, and a pick whose `keys`
    add up to one of the sorted `taken` has been scored already."""

    starts: Ints
    keys: Ints
    taken: Ints


@kernel
def log_improvement(mean: float, variance: float) -> float:
    """log E[max(Y, 0)] for a normal Y. It stays finite where the expectation itself underflows."""
    deviation = math.sqrt(max(variance, _LEAST_VARIANCE))
    z = mean / deviation
    log_density = -0.5 * z * z - 0.5 * math.log(2 * math.pi)
    if z < -25:  # the asymptotic series of Mills' ratio
        r = 1 / (z * z)
        return log_density + math.log(deviation * r * (1 - 3 * r + 15 * r * r))
    return math.log(deviation * (math.exp(log_density) + 0.5 * z * math.erfc(-z / math.sqrt(2))))


@kernel
def _moments(
    forecast: Forecast, pick: Ints, gene: int, first: int, size: int
) -> tuple[Floats, Floats]:
    """For each of the gene's rows beside the rest of the pick: its posterior mean and its prior
    variance, and its covariance with each trial."""
    means, variances, shared, terms, factors, _, weights = forecast
    moments, covariances = np.zeros((2, size)), np.empty((len(weights), size))
    mean = variance = 0.0
    for other in range(len(pick)):
        if other != gene:
            mean += means[pick[other]]
            variance += variances[pick[other]]
    for j in range(size):
        moments[0, j], moments[1, j] = mean + means[first + j], variance + variances[first + j]
    for feature in range(len(shared)):
        rest = 0.0
        for other in range(len(pick)):
            if other != gene:
                rest += shared[feature, pick[other]]
        for j in range(size):
            moments[1, j] += (rest + shared[feature, first + j]) ** 2
    for i in range(len(weights)):
        term, factor, weight = 0.0, 1.0, weights[i]
        for other in range(len(pick)):
            if other != gene:
                term += terms[i, pick[other]]
                factor *= factors[i, pick[other]]
        for j in range(size):
            row = np.uint64(first + j)  # unsigned, so that the loop vectorises
            covariance = term + terms[i, row] + factor * factors[i, row]
            covariances[i, j] = covariance
            moments[0, j] += weight * covariance
    return moments, covariances


@kernel
def _best_row(
    forecast: Forecast, allowed: Allowed, pick: Ints, gene: int, floor: float
) -> tuple[int, float]:
    """The gene's row that does best beside the rest of the pick, if any beats `floor`; else -1.

    The rows go through the forward substitution side by side. Each trial only lowers a variance,
    and with it the improvement, so a row drops out once that is below the floor. Most soon do.
    """
    first, upper = allowed.starts[gene], forecast.upper
    size = allowed.starts[gene + 1] - first
    moments, solved = _moments(forecast, pick, gene, first, size)
    rows, rest_key = np.empty(size, np.int64), 0
    for j in range(size):
        rows[j] = j
    for i in range(len(upper)):
        for j in range(size):
            solved[i, j] = solved[i, rows[j]]
        for k in range(i):
            factor = upper[k, i]
            for j in range(size):
                solved[i, j] -= factor * solved[k, j]
        scale = 1 / upper[i, i]
        for j in range(size):
            solved[i, j] *= scale
            moments[1, j] -= solved[i, j] ** 2
        if i == 3 or i == 7 or i % 16 == 15:
            kept = 0
            for j in range(size):
                if log_improvement(moments[0, j], moments[1, j]) > floor:
                    rows[kept] = rows[j]
                    moments[0, kept], moments[1, kept] = moments[0, j], moments[1, j]
                    for k in range(i + 1 if kept < j else 0):
                        solved[k, kept] = solved[k, j]
                    kept += 1
            size = kept
            if size == 0:
                break

    winner = -1
    for other in range(len(pick)):
        if other != gene:
            rest_key += allowed.keys[pick[other]]
    for j in range(size):
        row, value = first + rows[j], log_improvement(moments[0, j], moments[1, j])
        if value > floor and not _contains(allowed.taken, rest_key + allowed.keys[row]):
            winner, floor = row, value
    return winner, floor


@kernel
def _contains(ascending: Ints, key: int) -> bool:
    low, high = 0, len(ascending)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if ascending[middle] <= key else (low, middle)
    return bool(ascending[low] == key)


@kernel
def ascend(forecast: Forecast, allowed: Allowed, pick: Ints) -> float:
    """Improve the pick in place, always by the best change of one gene, until none helps.

    Returns its log expected improvement, or -inf if it and all its neighbours are taken.
    """
    value, last = -np.inf, -1
    while True:
        best_gene, best_row = -1, -1
        for gene in range(len(pick)):
            if gene != last and allowed.starts[gene + 1] - allowed.starts[gene] > 1:
                row, found = _best_row(forecast, allowed, pick, gene, value + 1e-9)
                if row >= 0:
                    best_gene, best_row, value = gene, row, found
        if best_gene < 0:
            return value
        pick[best_gene], last = best_row, best_gene


def exhaust(forecast: Forecast, allowed: Allowed, pick: Ints, value: float) -> tuple[Ints, float]:
    """The best of all picks and its log expected improvement, given some pick and its own.

    The genes are merged into two, whose rows are all the picks of their halves.
    """
    rows = [np.arange(first, end) for first, end in pairwise(allowed.starts)]
    sizes = np.cumprod([len(own) for own in rows])
    cut = np.count_nonzero(sizes * sizes <= sizes[-1])
    halves = [np.array(list(product(*half)), int) for half in (rows[:cut], rows[cut:])]

    def merged(table: NDArray[Any], how: np.ufunc = np.add) -> NDArray[Any]:
        return np.hstack([how.reduce(table[..., half], axis=-1) for half in halves]).copy()

    means, variances, shared, terms = map(merged, forecast[:4])
    forecast = Forecast(
        means, variances, shared, terms, merged(forecast.factors, np.multiply), *forecast[5:]
    )
    n_left = len(halves[0])
    allowed = Allowed(np.array([0, n_left, len(means)]), merged(allowed.keys), allowed.taken)
    for left in range(n_left):
        row, value = _best_row(forecast, allowed, np.array([left, 0]), 1, value)
        if row >= 0:
            pick = np.append(halves[0][left], halves[1][row - n_left])
    return pick, value

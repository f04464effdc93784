"""Finding the candidate of greatest expected improvement.

A candidate here is a *pick*: one wiring from each gene's menu, by its row in a `Forecast`.
"""

import math
from typing import NamedTuple

import numpy as np

from grnopt import Floats, Ints, kernel

_LEAST_VARIANCE = 1e-12


class Forecast(NamedTuple):
    """A Gaussian process's posterior, in tables with a row for each wiring on the menus.

    A pick's prior mean and variance are the sums of its rows' `means` and `variances`; the
    features that genes have in common add the squares of its summed `shared` to the variance. Its
    covariance with the n scored candidates is the sum of its `terms` plus the product of its
    `factors`. Scores are measured from the best so far.

    Attributes:
        upper: (n, n), U of the scored candidates' covariance K = U'U.
        weights: K^-1 (scores - prior means).
    """

    means: Floats
    variances: Floats
    shared: Floats
    terms: Floats
    factors: Floats
    upper: Floats
    weights: Floats


class Choice(NamedTuple):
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
def _best_row(
    forecast: Forecast, choice: Choice, pick: Ints, gene: int, floor: float, scratch: Floats
) -> tuple[int, float]:
    """The gene's row that does best beside the rest of the pick, if any beats `floor`; else -1."""
    means, variances, shared, terms, factors, upper, weights = forecast
    n, total, product, covariance = len(weights), scratch[0], scratch[1], scratch[2]
    rest_mean, rest_variance, rest_key, winner = 0.0, 0.0, 0, -1
    for i in range(n):
        total[i], product[i] = 0.0, 1.0
    for other in range(len(pick)):
        if other != gene:
            row = pick[other]
            rest_mean += means[row]
            rest_variance += variances[row]
            rest_key += choice.keys[row]
            for i in range(n):
                total[i] += terms[row, i]
                product[i] *= factors[row, i]

    for row in range(choice.starts[gene], choice.starts[gene + 1]):
        mean, variance = rest_mean + means[row], rest_variance + variances[row]
        for feature in range(shared.shape[1]):
            loading = shared[row, feature]
            for other in range(len(pick)):
                loading += shared[pick[other], feature] * (other != gene)
            variance += loading * loading
        for i in range(n):
            covariance[i] = total[i] + terms[row, i] + product[i] * factors[row, i]
        for i in range(n):
            mean += covariance[i] * weights[i]
        # Each scored candidate only lowers the variance, and with it the improvement, so most
        # rows are out of the race after a few steps of the forward substitution.
        for i in range(n):
            solved = covariance[i] / upper[i, i]
            variance -= solved * solved
            if i == n - 1 or i & (i + 1) == 0:
                value = log_improvement(mean, variance)
                if value <= floor:
                    break
            later, column = covariance[i + 1 :], upper[i, i + 1 :]
            for j in range(len(later)):
                later[j] -= solved * column[j]
        else:
            if not _contains(choice.taken, rest_key + choice.keys[row]):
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
def ascend(forecast: Forecast, choice: Choice, pick: Ints) -> float:
    """Improve the pick in place, always by the best change of one gene, until none helps.

    Returns its log expected improvement, or -inf if it and all its neighbours are taken.
    """
    scratch, value, last = np.empty((3, len(forecast.weights))), -np.inf, -1
    while True:
        best_gene, best_row = -1, -1
        for gene in range(len(pick)):
            if gene != last and choice.starts[gene + 1] - choice.starts[gene] > 1:
                row, value = _best_row(forecast, choice, pick, gene, value + 1e-9, scratch)
                if row >= 0:
                    best_gene, best_row = gene, row
        if best_gene < 0:
            return value
        pick[best_gene], last = best_row, best_gene


@kernel
def exhaust(forecast: Forecast, choice: Choice, pick: Ints, value: float) -> float:
    """Replace the pick, whose log expected improvement is `value`, by the best of all picks."""
    starts, scratch = choice.starts, np.empty((3, len(forecast.weights)))
    trial, widest = np.empty_like(pick), 0
    for gene in range(len(pick)):
        trial[gene] = starts[gene]
        if starts[gene + 1] - starts[gene] > starts[widest + 1] - starts[widest]:
            widest = gene
    while True:
        row, value = _best_row(forecast, choice, trial, widest, value, scratch)
        if row >= 0:
            for gene in range(len(pick)):
                pick[gene] = row if gene == widest else trial[gene]
        for gene in range(len(pick)):
            if gene != widest:
                trial[gene] += 1
                if trial[gene] < starts[gene + 1]:
                    break
                trial[gene] = starts[gene]
        else:
            return value

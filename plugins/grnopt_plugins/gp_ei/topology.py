"""The surrogate of Alali and Imani (2022), Eqs. 10 to 17."""

import math
from typing import NamedTuple

import numpy as np

from grnopt import Floats

from .acquisition import Forecast
from .algebra import cholesky, solve
from .menus import Offer
from .trials import Trials
from .tuning import TUNING


class Fit(NamedTuple):
    """`weights` is R^-1 (y - mean), where R = U'U is the correlation at this length scale."""

    log_likelihood: float
    log_length: float
    mean: float
    variance: float
    upper: Floats
    weights: Floats


def fit_at(distances: Floats, scores: Floats, log_length: float) -> Fit:
    """The most likely mean and s^2 at one length scale, which have closed forms."""
    n = len(scores)
    upper = cholesky(np.exp(-distances / math.exp(log_length)) + TUNING.jitter * np.eye(n))
    of_scores, of_ones = solve(upper, np.column_stack([scores, np.ones(n)])).T
    mean = of_scores.sum() / of_ones.sum()
    weights = of_scores - mean * of_ones
    variance = max(((scores - mean) * weights).sum() / n, 0.0) or 1.0  # equal scores have no scale
    log_likelihood = -0.5 * n * math.log(variance) - np.log(upper.diagonal()).sum()
    return Fit(log_likelihood, log_length, mean, variance, upper, weights)


def fit(distances: Floats, scores: Floats) -> Fit:
    """Maximise the marginal likelihood: over a grid of length scales, then by halving."""
    fits = [fit_at(distances, scores, log_length) for log_length in TUNING.log_lengths]
    for step in (0.5, 0.25, 0.125):
        centre = max(fits, key=lambda each: each.log_likelihood).log_length
        fits += [fit_at(distances, scores, centre + sign * step) for sign in (-1, 1)]
    return max(fits, key=lambda each: each.log_likelihood)


def _spread(distances: Floats) -> list[int]:
    """The trials, each the farthest from those before it.

    In this order the variance falls soonest everywhere, which is what prunes the search.
    """
    order, nearest = [0], distances[0]
    while len(order) < len(distances):
        order.append(int(nearest.argmax()))
        nearest = np.minimum(nearest, distances[order[-1]])
    return order


class Topology:
    """A constant mean and the kernel s^2 exp(-||C - C'||^2 / l), fitted anew at every step."""

    #: In a space up to this size, the expected improvement is maximised over every candidate.
    exhausts = TUNING.exhausted_by_topology

    def forecast(self, trials: Trials, offer: Offer) -> Forecast:
        order, residuals = _spread(trials.distances), trials.shortfalls - trials.hints
        found = fit(trials.distances[np.ix_(order, order)], residuals[order] + trials.hints[0])
        distances = trials.distances_to(offer)[order]
        factors = np.exp(-distances / math.exp(found.log_length))
        deviation, share = math.sqrt(found.variance), 1 / len(offer.best)
        return Forecast(
            means=(offer.hints + found.mean * share) / deviation,
            variances=np.full(len(offer.keys), share),
            shared=np.zeros((0, len(offer.keys))),
            terms=np.zeros_like(factors),
            factors=factors,
            upper=found.upper,
            weights=found.weights / deviation,
        )

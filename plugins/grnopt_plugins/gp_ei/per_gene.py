"""The default surrogate, which knows that a score is nearly a sum over target genes.

    score = slope x hint + the weighted `Features` + a smooth term for each gene + one for all

Each weight has a variance of its own, learnt from the trials, since a few edges matter far more
than the rest. The constants were set on simulated data; none is critical.
"""

import math

import numpy as np

import grnopt
from grnopt import Floats

from .acquisition import Forecast
from .algebra import cholesky, product, solve
from .features import Features
from .menus import Offer
from .trials import GENE_LENGTH, Trials

# Prior variances, relative to that of a choice's weight.
_TREND, _EDGES, _HINT, _GENE, _NETWORK, _LEVEL = 0.25, 0.05, 0.09, 0.06, 0.03, 100.0
_FIRMNESS = 1.0  # how many observations each of those priors is worth
_NETWORK_LENGTH = 6.0
_SLOPE = 1.6  # above 1: the data that a hint leaves out tend to agree with the rest
_BLUR = 0.05  # a trial's noise as a share of its shortfall: far from the best, sums fit badly
_WIDEST = 1.0


class PerGene:
    """Carries what it has learnt from one step to the next.

    Attributes:
        unit: a difference of scores typical of one choice: by the hint, or else the first seen.
        variances: those of the features' weights, of the genes' terms and of the network's term.
    """

    #: In a space up to this size, the expected improvement is maximised over every candidate.
    exhausts = 2_000

    def __init__(self, space: grnopt.Space, offer: Offer) -> None:
        drops = abs(offer.hints[offer.hints != 0])
        self._hinted = len(drops) > 0
        self.unit = 0.7 * float(np.quantile(drops, 0.25)) if self._hinted else 0.0
        self._priors = np.repeat(
            [1.0, _TREND, _EDGES, _HINT, _GENE, _NETWORK],
            [space.n_choices, space.n_variables, 1, 1, 1, 1],
        )
        self.variances, self._scale, self._steps = self._priors.copy(), 1.0, 0

    def forecast(self, trials: Trials, offer: Offer) -> Forecast:
        self._steps += 1
        self.unit = self.unit or -trials.shortfalls.min()
        unit, n = self.unit or 1.0, len(trials)
        features, shortfalls = Features(trials, trials.hints / unit), trials.shortfalls / unit
        smooth = np.array([trials.kinships, np.exp(-trials.distances / _NETWORK_LENGTH)])
        upper, weights = self._fit(features, smooth, shortfalls)
        if self._steps % (1 + n // 32) == 0:  # among many trials, one more changes little
            self._learn(features, smooth, solve(upper, np.eye(n)), weights)
            upper, weights = self._fit(features, smooth, shortfalls)

        hints, (gene, network) = offer.hints / unit, self.variances[-2:]
        variances, shared, terms = features.on_offer(offer, hints, self.variances[:-2])
        apart, share = trials.distances_to(offer), 1 / len(offer.best)
        sizes = gene * trials.sizes[offer.genes]
        # The optimum is mostly close to the hint's maximum, so the first steps explore less.
        width = min(0.6 + 0.035 * self._steps, _WIDEST) if self._hinted else _WIDEST
        return Forecast(
            means=_SLOPE * hints / (self._scale * width),
            variances=variances + sizes + (_LEVEL + network) * share,
            shared=shared,
            terms=terms + sizes * np.exp(-apart / GENE_LENGTH) + _LEVEL * share,
            factors=np.exp(-apart / _NETWORK_LENGTH) * network**share,
            upper=upper,
            weights=weights / width,
        )

    def _fit(self, features: Features, smooth: Floats, shortfalls: Floats) -> tuple[Floats, Floats]:
        """Estimate the scale. Returns U of K = U'U, and K^-1 times the scaled residuals."""
        n, (gene, network) = len(shortfalls), self.variances[-2:]
        covariance = features.covariance(self.variances) + _LEVEL
        covariance += gene * smooth[0] + network * smooth[1]
        covariance.flat[:: n + 1] += 1e-6 + (_BLUR * shortfalls / self._scale) ** 2
        upper, residuals = cholesky(covariance), shortfalls - _SLOPE * features.values[-1]
        weights = solve(upper, residuals[:, None]).ravel()
        trust = 1.0 if self._hinted else 1e-3  # how many observations the unit is worth
        self._scale = math.sqrt((trust + (weights * residuals).sum()) / (trust + n - 1))
        return upper, weights / self._scale

    def _learn(self, features: Features, smooth: Floats, inverse: Floats, weights: Floats) -> None:
        """One of MacKay's fixed-point steps towards the most probable variances."""
        values, which = features.values, np.append(features.numbers, [-2, -1])
        fits = np.append(
            (values * weights).sum(axis=1) ** 2,
            (smooth * np.outer(weights, weights)).sum(axis=(1, 2)),
        )
        traces = np.append(
            (product(values, inverse) * values).sum(axis=1), (smooth * inverse).sum(axis=(1, 2))
        )
        old, priors = self.variances[which], self._priors[which]
        self.variances[which] = (_FIRMNESS * priors + old * old * fits) / (_FIRMNESS + old * traces)

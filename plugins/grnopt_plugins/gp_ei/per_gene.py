"""The default surrogate, which knows that a score is nearly a sum over target genes.

    score = slope x hint + the weighted `Features` + a smooth term for each gene + one for all

Each weight has a variance of its own, learnt from the trials, since a few edges matter far more
than the rest.
"""

import math

import numpy as np

import grnopt
from grnopt import Floats

from .acquisition import Forecast
from .algebra import cholesky, solve
from .features import Features
from .menus import Offer
from .trials import Trials
from .tuning import TUNING


class PerGene:
    """Carries what it has learnt from one step to the next.

    Attributes:
        unit: a difference of scores typical of one choice: by the hint, or else the first seen.
        variances: those of the features' weights, of the genes' terms and of the network's term.
    """

    #: In a space up to this size, the expected improvement is maximised over every candidate.
    exhausts = TUNING.exhausted

    def __init__(self, space: grnopt.Space, offer: Offer) -> None:
        drops = abs(offer.hints[offer.hints != 0])
        self._hinted = len(drops) > 0
        self.unit = TUNING.unit_share * float(np.quantile(drops, 0.25)) if self._hinted else 0.0
        self._priors = np.repeat(
            [
                1.0,
                TUNING.trend_variance,
                TUNING.edges_variance,
                TUNING.hint_variance,
                TUNING.gene_variance,
                TUNING.network_variance,
            ],
            [space.n_choices, space.n_variables, 1, 1, 1, 1],
        )
        self.variances, self._scale, self._steps = self._priors.copy(), 1.0, 0

    def forecast(self, trials: Trials, offer: Offer) -> Forecast:
        self._steps += 1
        self.unit = self.unit or -trials.shortfalls.min()
        unit, n = self.unit or 1.0, len(trials)
        features, shortfalls = Features(trials, trials.hints / unit), trials.shortfalls / unit
        smooth = np.array([trials.gene_kernel, np.exp(-trials.distances / TUNING.network_length)])
        upper, weights = self._fit(features, smooth, shortfalls)
        if self._steps % (1 + n // 32) == 0:  # among many trials, one more changes little
            self._learn(features, smooth, solve(upper, np.eye(n)), weights)
            upper, weights = self._fit(features, smooth, shortfalls)

        hints, (gene, network) = offer.hints / unit, self.variances[-2:]
        variances, shared, terms = features.on_offer(offer, hints, self.variances[:-2])
        apart, share = trials.distances_to(offer), 1 / len(offer.best)
        sizes = gene * trials.sizes[offer.genes]
        width = min(TUNING.first_width + TUNING.widening * self._steps, 1) if self._hinted else 1
        return Forecast(
            means=TUNING.slope * hints / (self._scale * width),
            variances=variances + sizes + (TUNING.level_variance + network) * share,
            shared=shared,
            terms=terms
            + sizes * np.exp(-apart / TUNING.gene_length)
            + TUNING.level_variance * share,
            factors=np.exp(-apart / TUNING.network_length) * network**share,
            upper=upper,
            weights=weights / width,
        )

    def _fit(self, features: Features, smooth: Floats, shortfalls: Floats) -> tuple[Floats, Floats]:
        """Estimate the scale. Returns U of K = U'U, and K^-1 times the scaled residuals."""
        n, (gene, network) = len(shortfalls), self.variances[-2:]
        covariance = features.covariance(self.variances) + TUNING.level_variance
        covariance += gene * smooth[0] + network * smooth[1]
        covariance.flat[:: n + 1] += 1e-6 + (TUNING.blur * shortfalls / self._scale) ** 2
        upper, residuals = cholesky(covariance), shortfalls - TUNING.slope * features.values[-1]
        weights = solve(upper, residuals)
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
            (values @ inverse * values).sum(axis=1), (smooth * inverse).sum(axis=(1, 2))
        )
        old, priors = self.variances[which], self._priors[which]
        self.variances[which] = (TUNING.firmness * priors + old * old * fits) / (
            TUNING.firmness + old * traces
        )

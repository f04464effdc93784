"""The default surrogate, which knows that a score is nearly a sum over target genes."""

import math

import numpy as np

import grnopt
from grnopt import Floats, Ints

from .acquisition import Forecast
from .algebra import cholesky, product, solve
from .menus import Offer
from .trials import GENE_LENGTH, Trials


class K:
    choice, trend, edges, hint, gene, network = 1.0, 0.3, 0.05, 0.09, 0.06, 0.03
    slope, length, nu, blur, q, unit, e0, eg, em, n0, pen = (
        1.6,
        6.0,
        2.0,
        0.03,
        0.25,
        0.7,
        0.6,
        0.06,
        1.1,
        1.0,
        0.0,
    )


_LEVEL = 100.0


class PerGene:
    exhausts = 2_000

    def __init__(self, space: grnopt.Space) -> None:
        self._space = space
        self._priors = np.concatenate(
            [
                np.full(space.n_choices, K.choice),
                np.full(space.n_variables, K.trend),
                [K.edges, K.hint, K.gene, K.network],
            ]
        )
        self._variances = self._priors.copy()
        self._unit, self._trust, self._steps = 0.0, 0.0, 0

    def forecast(self, trials: Trials, offer: Offer, hints: Floats, best: Ints) -> Forecast:
        space, n = self._space, len(trials)
        shortfalls = trials.shortfalls
        if not self._unit and hints.any():
            self._unit, self._trust = K.unit * np.quantile(abs(hints[hints != 0]), K.q), K.n0
        elif not self._unit:
            self._unit, self._trust = -shortfalls.min(), 1e-3
        unit = self._unit or 1.0
        shortfalls, hints = shortfalls / unit, hints / unit
        ids, features = self._features(trials, unit)
        residuals = (shortfalls - K.slope * features[:, -1])[:, None]
        curves = np.array([trials.kinships, np.exp(-trials.distances / K.length)])

        def factorise() -> tuple[Floats, Floats, float]:
            gram = product(features * self._variances[ids], features.T.copy()) + _LEVEL
            gram += self._variances[-2] * curves[0] + self._variances[-1] * curves[1]
            gram.flat[:: n + 1] += 1e-6 + (K.blur * shortfalls) ** 2 / self._scale
            upper = cholesky(gram)
            weights = solve(upper, residuals).ravel()
            self._scale = (self._trust + (weights * residuals[:, 0]).sum()) / (self._trust + n - 1)
            return upper, weights, self._scale

        if not self._steps:
            self._scale = 1.0
        upper, weights, scale = factorise()
        self._steps += 1
        if n > 1 and self._steps % (1 + n // 32) == 0:
            inverse, loads = solve(upper, np.eye(n)), features.T.copy()
            fits = (
                np.append(
                    (loads * weights).sum(1) ** 2, (curves * np.outer(weights, weights)).sum((1, 2))
                )
                / scale
            )
            traces = np.append(
                (product(loads, inverse) * loads).sum(1), (curves * inverse).sum((1, 2))
            )
            which = np.append(ids, [-2, -1])
            old = self._variances[which]
            self._variances[which] = (K.nu * self._priors[which] + old * old * fits) / (
                K.nu + old * traces
            )
            upper, weights, scale = factorise()

        variances = self._variances
        loads = np.vstack([(features * variances[ids]).T, np.zeros(n)])
        places = np.full(len(variances), -1)
        places[ids] = np.arange(len(ids))
        used = offer.used
        variables = space.choice_variables[used]
        trends = space.n_choices + variables
        empty, home = space.empty[variables], trials.candidates[0, variables]
        direction, at_home = np.sign(space.choice_values[used] - empty), np.sign(home - empty)
        own = variances[used] * np.where(home == space.choice_values[used], -1, 1)
        own += variances[trends] * direction * (direction - 2 * at_home)
        table = np.column_stack(
            [
                own,
                space.choice_adds[used],
                loads[places[used]] + direction[:, None] * loads[places[trends]],
            ]
        )
        totals = offer.total(table)
        totals -= totals[best[offer.genes]]
        shared = np.column_stack([totals[:, 1], hints])
        apart, share = trials.distances_to(offer), 1 / len(best)
        sizes = variances[-2] * trials.sizes[offer.genes]
        terms = totals[:, 2:] + product(shared, loads[-3:-1]) + _LEVEL * share
        terms += sizes[:, None] * np.exp(-apart / GENE_LENGTH)
        deviation = math.sqrt(scale) * min(K.e0 * (1 + K.eg * self._steps), K.em)
        return Forecast(
            means=K.slope * hints / deviation,
            variances=totals[:, 0] + sizes + (_LEVEL + variances[-1]) * share,
            shared=shared * np.sqrt(variances[-4:-2]),
            terms=terms,
            factors=np.exp(-apart / K.length) * variances[-1] ** share,
            upper=upper,
            weights=weights / deviation,
        )

    def _features(self, trials: Trials, unit: float) -> tuple[Ints, Floats]:
        space, candidates = self._space, trials.candidates
        varies = (candidates != candidates[0]).any(axis=0)
        variables, choices = np.flatnonzero(varies), np.flatnonzero(varies[space.choice_variables])
        made = candidates[:, space.choice_variables[choices]] == space.choice_values[choices]
        trends = np.sign(candidates[:, variables] - space.empty[variables])
        n_edges = made[:, space.choice_adds[choices]].sum(axis=1)
        features = np.column_stack([made, trends, n_edges, trials.hints / unit])
        last = space.n_choices + space.n_variables
        ids = np.concatenate([choices, space.n_choices + variables, [last, last + 1]])
        return ids, np.ascontiguousarray(features - features[0])

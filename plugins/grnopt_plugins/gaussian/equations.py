"""The equations that predictions are made with, fitted to each drawn network.

The score's own curves are built on the range that a regulator was seen in, and lean on the target's
last measurements. A prediction has to reach a regulator's absence, and to run without measurements.
So the same filter fits the drawn edges again, on a scale that starts at no expression.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from grnopt import Bools, Clock, Equations, Floats, Ints, Scale, TimeSeries

from .dynamics import Dynamics, Kinetics
from .kalman import Filter
from .levels import Lag, activities, mean
from .tuning import TUNING

_DOSED = Lag(0.5, 0)  # a treatment waits for no protein, and may begin at either end of an interval


class _Solved(NamedTuple):
    """A target's regression on several sets of columns, padded to one width. With coefficients of
    prior variance 1, `factors` are the Cholesky factors of their posterior precisions."""

    factors: Floats
    overlaps: Floats
    noise: float
    evidence: Floats


@dataclass(frozen=True, eq=False)
class Fitter:
    """`data` are the samples that `dynamics` were made from."""

    data: TimeSeries
    dynamics: Dynamics
    kinetics: Sequence[Kinetics]
    clock: Clock

    def equations(self, edges: Ints, n_draws: int, rng: np.random.Generator) -> Equations | None:
        """For rows of draw, target and regulator, in the order of the targets. A lone draw gets
        the mean coefficients. None if the time runs out."""
        if self.clock.overdue():
            return None
        data, timeline, n_genes = self.data, self.dynamics.timeline, len(self.kinetics)
        scale, clamps = Scale.of(data.values, data.is_input), data.clamped[timeline.series].T
        states = np.where(clamps < 0, scale.states(timeline.values(data)).T, clamps)
        lags = np.where(data.is_input[:, None], _DOSED, self.dynamics.lag)
        acting = activities(states, timeline, self.dynamics.lag, causal=False)
        acting[data.is_input] = activities(states[data.is_input], timeline, _DOSED, causal=False)
        responses = np.where((clamps < 0) & ~data.is_input[:, None], states, np.nan)
        basals = np.tile(mean(responses).T, (n_draws, 1))
        weights, (rates, noises) = np.zeros((len(edges), 4)), np.ones((2, n_genes))
        bounds = edges[:, 1].searchsorted(np.arange(n_genes + 1))
        varies = np.nansum((responses - basals[:1].T) ** 2, axis=1) > 1e-18
        for target in np.flatnonzero(varies).tolist():
            if self.clock.overdue():
                return None
            own = slice(*bounds[target : target + 2])
            regulators, which = np.unique(edges[own, 2], return_inverse=True)
            curves = self._curves(target, regulators, states, acting[regulators])
            members = np.zeros((n_draws, len(regulators)), bool)
            members[edges[own, 0], which] = True
            centres = curves.mean(axis=2)
            rates[target], noises[target], shifts, fitted = self._fit(
                target,
                responses[target] - basals[0, target],
                regulators,
                curves - centres[:, :, None],
                members,
                rng,
            )
            basals[:, target] += shifts - (fitted * centres).sum(axis=(1, 2))
            weights[own] = fitted[edges[own, 0], which]
        errors = expit([kinetics.logit_error for kinetics in self.kinetics])
        interval = timeline.unit if timeline.steps.any() else np.nan
        return Equations(
            genes=data.genes,
            scale=scale,
            interval=interval,
            rates=rates,
            aheads=lags[:, 0].copy(),
            lifetimes=lags[:, 1].copy(),
            noises=noises,
            gains=_gains(rates, errors),
            basals=basals,
            edges=edges,
            weights=weights,
        )

    def _curves(self, target: int, regulators: Ints, states: Floats, acting: Floats) -> Floats:
        """(regulators, curves, points). A gene's effect on itself must not see what it predicts."""
        timeline = self.dynamics.timeline
        for row in np.flatnonzero(regulators == target):
            acting[row] = activities(states[[target]], timeline, self.dynamics.lag, causal=True)
            acting[row, timeline.steady] = acting[row].mean()
        return Equations.curves(acting).swapaxes(1, 2)

    def _fit(
        self,
        target: int,
        response: Floats,
        regulators: Ints,
        curves: Floats,
        members: Bools,
        rng: np.random.Generator,
    ) -> tuple[float, float, Floats, Floats]:
        """The rate, the noise, and for each draw the constant and (regulators, curves) weights."""
        dynamics, kinetics = self.dynamics, self.kinetics[target]
        usual = members.mean(axis=0) >= 0.5
        pushes = TUNING.push * dynamics.stimuli(target, kinetics, regulators[usual])
        n_fixed, none = 1 + len(pushes), np.zeros((1, len(response)))
        weighed = TUNING.weight * curves.reshape(-1, len(response))
        columns = np.vstack([none + TUNING.basal, pushes, weighed, none])
        error, steady = expit(kinetics.logit_error), np.exp(kinetics.log_steady)

        def solve(log_rate: float, rows: Floats, places: Ints) -> _Solved:
            gene = Filter.of(response, dynamics.timeline, np.exp(log_rate), error, steady)
            return _solve(gene, rows, places, dynamics)

        likely = columns[np.flatnonzero(np.append(np.ones(n_fixed), usual.repeat(4)))]

        def merit(log_rate: float) -> float:
            evidence = solve(log_rate, likely, np.arange(len(likely))[None]).evidence[0]
            return float(evidence - ((log_rate - kinetics.log_rate) / TUNING.rate_sd) ** 2 / 2)

        # The score's rate left part of the decay to the gene's history.
        best = first = kinetics.log_rate + TUNING.rate_step
        top = merit(best)
        for step in (TUNING.rate_step, -TUNING.rate_step):
            while best + step < TUNING.fastest and (value := merit(best + step)) > top:
                best, top = best + step, value
            if best != first:
                break
        numbers: dict[bytes, int] = {}
        which = [numbers.setdefault(row.tobytes(), len(numbers)) for row in members]
        sets = np.ones((len(numbers), len(columns) - 1), bool)
        sets[which, n_fixed:] = members.repeat(4, axis=1)
        # A set's own columns come first, and the last column, which holds nothing, pads it.
        order = np.argsort(~sets, axis=1, kind="stable")[:, : sets.sum(axis=1).max()]
        places = np.where(np.sort(~sets, axis=1)[:, : order.shape[1]], len(columns) - 1, order)
        solved = solve(best, columns, places)
        luck = rng.normal(size=(len(members), places.shape[1])) * (len(members) > 1)
        drawn = (solved.overlaps[which] + luck)[:, None] @ np.linalg.inv(solved.factors)[which]
        found = np.zeros((len(members), len(columns)))
        found[np.arange(len(members))[:, None], places[which]] = drawn[:, 0]
        weights = TUNING.weight * found[:, n_fixed:-1].reshape(len(members), -1, 4)
        return np.exp(best), solved.noise, TUNING.basal * found[:, 0], weights


def _solve(gene: Filter, columns: Floats, places: Ints, dynamics: Dynamics) -> _Solved:
    """The noise is taken from a first fit, and the likelihood has the score's power."""
    rows = dynamics.factors.remove(np.vstack([gene.whiten(columns.copy(), 1.0), gene.innovations]))
    products, count, power = rows @ rows.T, max(gene.count, 1), dynamics.power(gene.count)
    variance = products[-1, -1] / count / 2 + TUNING.least_noise**2
    # With y as a last column, the factor's last row holds the fit, and its corner what is left.
    places = np.hstack([places, np.full((len(places), 1), len(columns))])
    products, prior = products[places[:, :, None], places[:, None]], np.eye(places.shape[1])
    prior[-1, -1] = 1e-9
    for _ in range(2):
        factors = np.linalg.cholesky(products * (power / variance) + prior)
        left = factors[:, -1, -1] ** 2 * variance / power
        variance = left.sum() / len(left) / count + TUNING.least_noise**2
    sizes = np.log(factors.diagonal(axis1=1, axis2=2)[:, :-1]).sum(axis=1)
    evidence = -sizes - power * (count * np.log(left) + gene.log_det) / 2
    return _Solved(factors[:, :-1, :-1], factors[:, -1, :-1], variance**0.5, evidence)


def _gains(rates: Floats, errors: Floats) -> Floats:
    """The Kalman gain after some evenly spaced measurements."""
    gains = np.ones(len(rates))
    for _ in range(10):
        variance = np.exp(-2 * rates) * gains * errors + 1 - errors
        gains = variance / (variance + errors)
    return gains

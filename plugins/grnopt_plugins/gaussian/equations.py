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
        data, timeline, n_genes = self.data, self.dynamics.timeline, len(self.kinetics)
        scale, clamps = Scale.of(data.values, data.is_input), data.clamped[timeline.series].T
        states = np.where(clamps < 0, scale.states(timeline.values(data)).T, clamps)
        # A treatment waits for no protein, and may have begun at either end of an interval.
        lags = np.where(data.is_input[:, None], (0.5, 0), self.dynamics.lag)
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
            curves = self._curves(target, regulators, states, lags)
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

    def _curves(self, target: int, regulators: Ints, states: Floats, lags: Floats) -> Floats:
        """(regulators, curves, points). A gene's effect on itself must not see what it predicts."""
        timeline, acting = self.dynamics.timeline, np.empty((len(regulators), states.shape[1]))
        for row, gene in zip(acting, regulators.tolist(), strict=True):
            row[:] = activities(states[[gene]], timeline, Lag(*lags[gene]), causal=gene == target)
            if gene == target:
                row[timeline.steady] = row.mean()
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
        fixed = np.vstack(
            [
                np.full(len(response), TUNING.basal),
                TUNING.push * dynamics.stimuli(target, kinetics, regulators[usual]),
            ]
        )
        columns = np.vstack([fixed, TUNING.weight * curves.reshape(-1, len(response))])
        sets = np.pad(members.repeat(4, axis=1), ((0, 0), (len(fixed), 0)), constant_values=True)

        def solve(log_rate: float, rows: Floats, places: Ints) -> _Solved:
            error, steady = expit(kinetics.logit_error), np.exp(kinetics.log_steady)
            gene = Filter.of(response, dynamics.timeline, np.exp(log_rate), error, steady)
            return _solve(gene, rows, places, dynamics)

        def merit(log_rate: float) -> float:
            rows = columns[sets.mean(axis=0) >= 0.5]
            evidence = solve(log_rate, rows, np.arange(len(rows))[None]).evidence[0]
            return float(evidence - ((log_rate - kinetics.log_rate) / TUNING.rate_sd) ** 2 / 2)

        # The score's rate left part of the decay to the gene's history.
        best, top = kinetics.log_rate, merit(kinetics.log_rate)
        for step in (0.5, -0.5):
            while (value := merit(best + step)) > top:
                best, top = best + step, value
            if best != kinetics.log_rate:
                break
        # A set's own columns come first, and the last place, which holds nothing, pads it.
        order = np.argsort(~sets, axis=1, kind="stable")[:, : sets.sum(axis=1).max()]
        places = np.where(np.take_along_axis(sets, order, axis=1), order, len(columns))
        solved = solve(best, np.pad(columns, ((0, 1), (0, 0))), places)
        drawn = solved.overlaps + rng.normal(size=places.shape) * (len(places) > 1)
        found = np.zeros((len(places), len(columns) + 1))
        coefficients = np.linalg.solve(solved.factors.mT, drawn[:, :, None])[:, :, 0]
        np.put_along_axis(found, places, coefficients, axis=1)
        weights = TUNING.weight * found[:, len(fixed) : -1].reshape(len(places), -1, 4)
        return np.exp(best), solved.noise, TUNING.basal * found[:, 0], weights


def _solve(gene: Filter, columns: Floats, places: Ints, dynamics: Dynamics) -> _Solved:
    """The noise is taken from a first fit, and the likelihood has the score's power."""
    rows = dynamics.factors.remove(np.vstack([gene.whiten(columns.copy(), 1.0), gene.innovations]))
    products, count, power = rows @ rows.T, max(gene.count, 1), dynamics.power(gene.count)
    # With y as a last column, the factor's last row holds the fit, and its corner what is left.
    places = np.pad(places, ((0, 0), (0, 1)), constant_values=len(columns))
    products, prior = products[places[:, :, None], places[:, None]], np.eye(places.shape[1])
    prior[-1, -1], variance = 1e-9, (rows[-1] @ rows[-1]) / count / 2 + TUNING.least_noise**2
    for _ in range(2):
        factors = np.linalg.cholesky(products * (power / variance) + prior)
        left = factors[:, -1, -1] ** 2 * variance / power
        variance = left.mean() / count + TUNING.least_noise**2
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

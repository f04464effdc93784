"""The equations that predictions are made with, fitted to each drawn network.

The score's own curves are built on the range that a regulator was seen in, and lean on the target's
last measurements. A prediction has to reach a regulator's absence, and to run without measurements.
So the same filter fits the drawn edges again, on a scale that starts at no expression.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from grnopt import Bools, Equations, Floats, Ints, Problem, Scale, TimeSeries, kernel

from .design import designs, whitened_pulses
from .dynamics import Dynamics
from .kalman import Filter
from .kinetics import ERROR, RATE, climb
from .levels import Lag, activities, mean
from .regression import cross
from .tuning import TUNING

_DOSED = Lag(0.5, 0)  # a treatment waits for no protein, and may begin at either end of an interval


class _Target(NamedTuple):
    """What one target is regressed on.

    Attributes:
        curves: (regulators, 4, points), of every regulator that some draw has.
        members: (draws, regulators), which draw has which.
        edges: the same as indices, in the order of the target's edges.
    """

    curves: Floats
    members: Bools
    edges: tuple[Ints, Ints]

    def columns(self, regulators: Bools | slice) -> Floats:
        """As rows: the constant, then these regulators' curves about their means."""
        curves = self.curves[regulators].reshape(-1, self.curves.shape[2])
        centred = TUNING.weight * (curves - curves.mean(axis=1, keepdims=True))
        return np.vstack([np.full(curves.shape[1], TUNING.basal), centred])


class _Solved(NamedTuple):
    """Regressions of each gene on several sets of columns, with coefficients of prior variance 1.

    `factors` are the Cholesky factors of their posterior precisions. With y as a last column, a
    factor's last row holds the fit, and its corner what is left.
    """

    factors: Floats
    noises: Floats
    evidence: Floats


@dataclass(frozen=True, eq=False)
class Fitter:
    """`data` are the samples that `dynamics` were made from."""

    data: TimeSeries
    dynamics: Dynamics
    kinetics: Floats
    problem: Problem

    def equations(self, edges: Ints, n_draws: int, rng: np.random.Generator) -> Equations | None:
        """For rows of draw, target and regulator, in the order of the targets. A lone draw gets
        the mean coefficients. None if the time runs out."""
        if self.problem.clock.overdue():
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
        responses -= basals[:1].T
        targets = np.flatnonzero(varies).tolist()
        drawn = [
            np.unique(edges[bounds[t] : bounds[t + 1], 2], return_counts=True) for t in targets
        ]
        usual = [regulators[2 * counts >= n_draws] for regulators, counts in drawn]
        blocks, unit = designs(self.dynamics, targets, usual), "equations fitted"
        for design in self.problem.progress.blocks(
            blocks, lambda design: len(design.targets), len(targets), unit
        ):
            kinetics, block = self.kinetics[design.targets], []
            for target in design.targets.tolist():
                own = edges[bounds[target] : bounds[target + 1]]
                regulators, which = np.unique(own[:, 2], return_inverse=True)
                members = np.zeros((n_draws, len(regulators)), bool)
                members[own[:, 0], which] = True
                curves = self._curves(target, regulators, states, acting[regulators])
                block.append(_Target(curves, members, (own[:, 0], which)))
            pushes = design.pushes(kinetics)
            kinetics = self._refitted(block, responses[design.targets], pushes, kinetics)
            rates[design.targets] = np.exp(kinetics[:, RATE])
            for row, target in enumerate(design.targets.tolist()):
                if self.problem.clock.overdue():
                    return None
                own_rows = responses[[target]], pushes[[row]], kinetics[[row]]
                noises[target], shifts, fitted = self._draw(block[row], *own_rows, rng)
                basals[:, target] += shifts
                weights[bounds[target] : bounds[target + 1]] = fitted
        errors = expit(self.kinetics[:, ERROR])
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

    def _refitted(
        self, block: Sequence[_Target], responses: Floats, pushes: Floats, kinetics: Floats
    ) -> Floats:
        """The kinetics with each rate fitted to the regulators that most draws have."""
        likely = [own.columns(own.members.mean(axis=0) >= 0.5) for own in block]
        inputs = np.zeros((*responses.shape, max(map(len, likely)) + 1))
        for row, columns in enumerate(likely):
            inputs[row, :, : len(columns)] = columns.T

        def merit(rows: Ints, trial: Floats) -> Floats:
            genes, products = self._products(responses[rows], pushes[rows], trial, inputs[rows])
            moved = (trial[:, RATE] - kinetics[rows, RATE]) / TUNING.rate_sd
            return np.asarray(self._solve(genes, products[:, None]).evidence[:, 0] - moved**2 / 2)

        # The score's rate left part of the decay to the gene's history.
        start = kinetics.copy()
        start[:, RATE] += TUNING.rate_step
        return climb(merit, start, {RATE: TUNING.rate_step}, (-np.inf, TUNING.fastest))[0]

    def _draw(
        self,
        own: _Target,
        response: Floats,
        pushes: Floats,
        kinetics: Floats,
        rng: np.random.Generator,
    ) -> tuple[float, Floats, Floats]:
        """The noise, each draw's constant, and the weights of each of the target's edges."""
        columns, members = own.columns(slice(None)), own.members
        width = len(columns)
        inputs = np.zeros((*response.shape, width + 2))
        inputs[0, :, :width] = columns.T
        genes, (products,) = self._products(response, pushes, kinetics, inputs)
        numbers: dict[bytes, int] = {}
        which = [numbers.setdefault(row.tobytes(), len(numbers)) for row in members]
        sets = np.ones((len(numbers), width), bool)
        sets[which, 1:] = members.repeat(4, axis=1)
        # A set's own columns come first, then an empty one pads it, and last is y.
        size = sets.sum(axis=1).max()
        places = np.full((len(sets), size + 1), width + 1)
        places[:, :-1] = np.sort(np.where(sets, np.arange(width), width), axis=1)[:, :size]
        solved = self._solve(genes, products[places[:, :, None], places[:, None]][None])
        luck = rng.normal(size=(len(members), size)) * (len(members) > 1)
        found = np.zeros((len(members), width + 1))
        _substitute(solved.factors[0], places, np.array(which), luck, found)
        weights = TUNING.weight * found[:, 1:-1].reshape(len(members), -1, 4)
        shifts = TUNING.basal * found[:, 0] - (weights * own.curves.mean(axis=2)).sum(axis=(1, 2))
        return float(solved.noises[0]), shifts, weights[own.edges]

    def _products(
        self, responses: Floats, pushes: Floats, kinetics: Floats, inputs: Floats
    ) -> tuple[Filter, Floats]:
        """Each gene's filter, and the products of its whitened inputs, whose last becomes y. The
        size of each series' push is integrated out, under the score's prior."""
        dynamics, genes = self.dynamics, Filter.of(responses, self.dynamics.timeline, kinetics)
        genes.whiten(inputs, np.ones(len(inputs)))[:, :, -1] = genes.innovations
        dynamics.factors.remove_from_columns(inputs)
        products = inputs.mT @ inputs
        if pushes.any():
            pulses = whitened_pulses(genes, pushes, kinetics)
            crossed, stimuli = cross(genes.innovations, inputs, pulses, dynamics.timeline.bounds)
            products -= crossed.mT / stimuli[:, :1] @ crossed
            genes.log_dets[:] += np.log(stimuli[:, 0]).sum(axis=1) / dynamics.power(genes.counts)
        return genes, products

    def _solve(self, genes: Filter, products: Floats) -> _Solved:
        """For (genes, sets, columns, columns) products. The noise is taken from a first fit, and
        the likelihood has the score's power."""
        counts, powers = genes.counts.clip(1)[:, None], self.dynamics.power(genes.counts)[:, None]
        variances = products[:, :1, -1, -1] / counts / 2 + TUNING.least_noise**2
        prior = np.eye(products.shape[2])
        prior[-1, -1] = 1e-9
        for _ in range(2):
            factors = np.linalg.cholesky(products * (powers / variances)[:, :, None, None] + prior)
            left = factors[:, :, -1, -1] ** 2 * variances / powers
            variances = left.mean(axis=1, keepdims=True) / counts + TUNING.least_noise**2
        sizes = np.log(factors.diagonal(axis1=2, axis2=3)[:, :, :-1]).sum(axis=2)
        evidence = -sizes - powers * (counts * np.log(left) + genes.log_dets[:, None]) / 2
        return _Solved(factors, np.sqrt(variances[:, 0]), evidence)


@kernel
def _substitute(factors: Floats, places: Ints, which: Ints, luck: Floats, found: Floats) -> None:
    """Each draw's coefficients, from its set's factor and standard normal `luck`, in its places."""
    size = luck.shape[1]
    for draw in range(len(which)):
        own = which[draw]
        for c in range(size - 1, -1, -1):
            value = (luck[draw, c] + factors[own, size, c]) / factors[own, c, c]
            found[draw, places[own, c]] = value
            for d in range(c):
                luck[draw, d] -= value * factors[own, c, d]


def _gains(rates: Floats, errors: Floats) -> Floats:
    """The Kalman gain after some evenly spaced measurements."""
    gains = np.ones(len(rates))
    for _ in range(10):
        variance = np.exp(-2 * rates) * gains * errors + 1 - errors
        gains = variance / (variance + errors)
    return gains

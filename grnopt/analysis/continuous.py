"""Answers from fitted equations."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice, pairwise

import numpy as np

from grnopt._base.arrays import Bools, Floats
from grnopt.data.series import TimeSeries
from grnopt.networks.equations import Equations

from .ensemble import Ensemble, Setup

_HURRIED = 0.3  # the share of the way that the median gene then goes in a step
_HEED, _LASTING = 0.7, 0.8  # the share of a surprise that is put down to a push; what stays of one
_MOST_PIECES = 50  # of a long gap, by whose end the start is forgotten


class ContinuousEnsemble(Ensemble):
    resolution = 0.003

    def __init__(self, equations: Equations) -> None:
        self._equations, self.genes, self.edges = equations, equations.genes, equations.edges
        self.n_draws, self.step = len(equations.basals), equations.interval

    @cached_property
    def _differ(self) -> Bools:
        """(draws, draws, genes): whether two draws give the gene different regulators."""
        # A draw's regulators of a gene, as one number.
        marks = np.random.default_rng(0).integers(1 << 40, size=len(self.genes))
        sets = np.zeros(self._equations.basals.shape, np.int64)
        np.add.at(sets, (self.edges[:, 0], self.edges[:, 1]), marks[self.edges[:, 2]])
        return np.asarray(sets[:, None] != sets)

    def states(self, values: Floats) -> Floats:
        return self._equations.scale.states(values)

    def values(self, states: Floats) -> Floats:
        return self._equations.scale.values(states)

    def _steps(self, setup: Setup, time: float = 1.0) -> Iterator[tuple[Floats, Floats]]:
        states = activity = np.tile(setup.start, (self.n_draws, 1))
        while True:
            yield states, activity
            states, activity = self._equations.advance(states, activity, setup.held, time)

    def run(self, setup: Setup, *, hurried: bool = False) -> Iterator[Floats]:
        time = max(_HURRIED / np.median(self._equations.rates), 1) if hurried else 1.0
        return (states for states, _ in self._steps(setup, time))

    def disagreements(self, setup: Setup, length: int) -> Floats:
        """Draws with the same regulators count as agreeing: their curves are not the network."""
        equations = self._equations
        # The courses are smooth, so every second step stands for two.
        activity = [acting for _, acting in islice(self._steps(setup), 1, length + 1, 2)]
        weights = (np.expm1(-equations.rates) / equations.noises) ** 2 * ~setup.held
        return np.asarray(equations.distances(np.stack(activity, 1)) * weights * self._differ)

    def foretell(self, data: TimeSeries) -> Floats:
        """An unseen series may be under a stimulus that nobody declared. So a gene that keeps
        missing its prediction is taken to be pushed, as the scorer too allows."""
        equations, clamps = self._equations, data.clamped[data.series]
        seen = np.where(clamps < 0, self.states(data.values), clamps)
        gains, lost = np.where(data.is_input, 1, equations.gains), -np.expm1(-equations.rates)
        usual = equations.levels(np.full(equations.basals.shape, 0.5))  # for a gene not yet seen
        foretold = np.full(seen.shape, np.nan)
        for first, stop in pairwise(data.bounds):
            states = activity = np.where(np.isnan(seen[first]), usual, seen[first])
            held, push = (clamps[first] >= 0) | data.is_input, np.zeros(usual.shape)
            for row in range(first + 1, stop):
                time = (data.times[row] - data.times[row - 1]) / self.step
                pieces = min(max(round(time), 1), _MOST_PIECES)
                # The experimenter knows the dose beforehand.
                dosed = data.is_input & ~np.isnan(seen[row])
                states = np.where(dosed, (states + seen[row]) / 2, states)
                for _ in range(pieces):
                    states, activity = equations.advance(states, activity, held, time / pieces)
                    states = (states + push * min(time / pieces, 1)).clip(0)
                foretold[row], surprise = states.mean(axis=0), np.nan_to_num(seen[row] - states)
                push = _LASTING * push + _HEED * lost * ~held * surprise
                states = states + gains * surprise
        return foretold

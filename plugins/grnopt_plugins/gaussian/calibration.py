"""Estimates what the score takes as given, in turn with a rough network. Nothing is random."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from grnopt import Floats, Ints, Problem, TimeSeries

from .dynamics import Dynamics, Kinetics, Regulators
from .levels import Lag, Levels
from .pooling import pool
from .regression import Regression
from .sparsity import Sparsity
from .stimulus import Window, find_window
from .timeline import Timeline

_STRIDES = (0.4, 0.4, 0.4, 0.2)  # of the log decay rate, in each round
_PANEL = 100  # genes that have a say in the lag and the window
_USUAL = Lag(0.25, 0.7)
_QUICK = (Lag(0.0, 0.0), Lag(0.5, 0.0))  # discrete time; continuous time with no delay
_SLOW = tuple(Lag(0.25, lifetime) for lifetime in (2.0, 6.0, 18.0, 54.0))
_INERTIA = 0.1  # the gain in log posterior, for each gene, that a change of lag must bring
_RATE_SD, _ERROR_SD = 1.0, 1.5  # of the normal priors on log_rate and logit_error
_LIMIT = 10.0  # on both
_SCALES = (1.0, 100.0)
_MOVES = 2  # for each gene in each round


@dataclass(eq=False)
class Calibration:
    """The state of the estimation.

    Attributes:
        data: the problem's, pooled if they are oversampled.
        regulators: each gene's, in the rough network.
        window: the stimulus window, if it was found from the data.
        typical_rate: the median log_rate, on which each gene's prior is centred.
    """

    problem: Problem
    data: TimeSeries
    dynamics: Dynamics
    kinetics: list[Kinetics]
    sparsity: Sparsity
    regulators: list[tuple[int, ...]]
    window: Window | None = None
    typical_rate: float = 0.0

    def regression(self, target: int, regulators: Regulators) -> Regression:
        return self.dynamics.regression(target, self.kinetics[target], regulators)

    def tune(self, target: int, dynamics: Dynamics, stride: float) -> tuple[Kinetics, float]:
        """Climb in the decay rate, then in the share of error. Gives the log posterior too."""

        def merit(kinetics: Kinetics) -> float:
            fit = dynamics.regression(target, kinetics, self.regulators[target])
            rate = (kinetics.log_rate - self.typical_rate) / _RATE_SD
            return fit.full_evidence() - (rate**2 + (kinetics.logit_error / _ERROR_SD) ** 2) / 2

        best = self.kinetics[target]
        top = merit(best)
        for rate, error in ((stride, 0.0), (0.0, 2 * stride)):
            start = best
            for sign in (1, -1):
                while True:
                    moved = best.log_rate + sign * rate, best.logit_error + sign * error
                    trial = Kinetics(*moved, best.scale)
                    if max(map(abs, moved)) > _LIMIT or not (value := merit(trial)) > top:
                        break
                    best, top = trial, value
                if best is not start:
                    break
        return best, top

    def refit(self, target: int, stride: float) -> None:
        """Update the kinetics. A regulator's effect is taken to be about as large as the gene's
        own spread, which is 1, however small the noise."""
        self.kinetics[target] = tuned = self.tune(target, self.dynamics, stride)[0]
        noise = self.regression(target, self.regulators[target]).fit()[1]
        self.kinetics[target] = tuned._replace(scale=float(np.clip(noise**-0.5, *_SCALES)))

    def rewire(self, target: int) -> None:
        """Improve the gene's regulators by a few additions, removals or swaps."""
        candidates = self.problem.candidates(target)
        regression = self.regression(target, candidates.regulators)
        log_odds = np.append(self.sparsity.log_odds(target), 0)
        members = np.union1d(
            np.searchsorted(candidates.regulators, self.regulators[target]),
            np.flatnonzero(candidates.required),
        )
        for _ in range(_MOVES):
            optional = members[~candidates.required[members]]
            bases = [members, *(members[members != dropped] for dropped in optional)]
            scores = np.array([_additions(regression, log_odds, base) for base in bases])
            if len(members) >= candidates.cap:
                scores[0, :-1] = -np.inf
            base, added = np.unravel_index(scores.round(7).argmax(), scores.shape)
            if scores[base, added] <= scores[0, -1] + 1e-6:
                break
            members = bases[base] if added == len(log_odds) - 1 else np.append(bases[base], added)
        self.regulators[target] = tuple(candidates.regulators[members].tolist())
        # Each base leaves one place open; an edge's probability is about its share of those.
        shares = np.exp(scores - scores.max(axis=1, keepdims=True))
        shares /= shares.sum(axis=1, keepdims=True)
        self.sparsity.count(target, np.minimum(shares[:, :-1].sum(axis=0) + candidates.required, 1))

    def choose_lag(self, panel: list[int]) -> None:
        """Try the quick lags, and slower ones for as long as the panel's posterior improves."""

        def merit(dynamics: Dynamics) -> float:
            return sum(self.tune(target, dynamics, _STRIDES[0])[1] for target in panel)

        start = self.dynamics
        top = merit(start) + _INERTIA * len(panel)
        for lag in (*_QUICK, *_SLOW):
            if self.problem.clock.expired(0.5):
                break
            if (value := merit(trial := start.lagged(lag))) > top:
                self.dynamics, top = trial, value
            elif lag in _SLOW:
                break

    def choose_window(self, panel: list[int]) -> None:
        genes = [(target, self.kinetics[target], self.regulators[target]) for target in panel]
        self.window = find_window(self.dynamics, genes, self.problem.clock, self.window)
        timeline = self.dynamics.timeline
        pulse = timeline.pulse(timeline.elapsed, *(self.window or (0, 0)))
        self.dynamics = self.dynamics.stimulated(pulse)


def _additions(regression: Regression, log_odds: Floats, base: Ints) -> Floats:
    """The log posterior of the base with each candidate added, and last of the base alone."""
    sets = np.empty((len(log_odds), len(base) + 1), np.int32)
    sets[:, :-1], sets[:, -1] = base, np.arange(len(log_odds))
    sets[-1, -1] = sets[base, -1] = -1
    scores = regression.evidence(sets) + log_odds + log_odds[base].sum()
    scores[base] = -np.inf
    return np.asarray(scores)


def calibrate(problem: Problem, trust: float, in_degree: float, find_stimulus: bool) -> Calibration:
    """A few rounds of: the shared parameters, then each gene's regulators and kinetics."""
    data, n_genes = pool(problem.data), len(problem.genes)
    timeline = Timeline.of(data)
    levels = Levels.of(data, timeline)
    pulse = timeline.pulse(timeline.times, *(data.stimulus or (0, 0)))
    allowed = problem.prior.regulators
    sources = np.flatnonzero(
        np.isin(problem.genes, list(problem.genes if allowed is None else allowed))
    )
    state = Calibration(
        problem,
        data,
        Dynamics.of(timeline, levels, sources, _USUAL, pulse, trust),
        [Kinetics()] * n_genes,
        Sparsity(problem, levels.twins, in_degree),
        [()] * n_genes,
    )
    targets = np.flatnonzero(~np.isnan(levels.responses).all(axis=1)).tolist()
    panel = targets[:: (len(targets) - 1) // _PANEL + 1 or 1]
    for turn, stride in enumerate(_STRIDES if targets else ()):
        if turn in (0, 2) and find_stimulus and data.stimulus is None:
            state.choose_window(panel)
        if turn == 1:
            state.choose_lag(panel)
        for target in targets:
            if problem.clock.expired(0.5):
                return state
            state.rewire(target)
            state.refit(target, stride)
        state.sparsity.update_density()
        state.typical_rate = float(np.median([state.kinetics[t].log_rate for t in targets]))
    return state

"""Estimates what the score takes as given, in turn with a rough network. Nothing is random."""

from dataclasses import dataclass

import numpy as np

from grnopt import Problem, TimeSeries, survey

from .dynamics import Dynamics, Kinetics
from .levels import Lag, Levels
from .objective import GaussianObjective
from .pooling import pool
from .sparsity import Sparsity
from .stimulus import Window, find_window
from .timeline import Timeline
from .tuning import TUNING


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

    def objective(self) -> GaussianObjective:
        """The score under the present estimates. It follows later changes of a gene's kinetics."""
        return GaussianObjective(
            self.data, self.dynamics, self.kinetics, self.sparsity, self.window
        )

    def tune(self, target: int, dynamics: Dynamics, stride: float) -> tuple[Kinetics, float]:
        """Climb in the decay rate, then in the share of error. Gives the log posterior too."""

        def merit(kinetics: Kinetics) -> float:
            fit = dynamics.regression(target, kinetics, self.regulators[target])
            rate = (kinetics.log_rate - self.typical_rate) / TUNING.rate_sd
            return (
                fit.full_evidence() - (rate**2 + (kinetics.logit_error / TUNING.error_sd) ** 2) / 2
            )

        best = self.kinetics[target]
        top = merit(best)
        for rate, error in ((stride, 0.0), (0.0, 2 * stride)):
            start = best
            for sign in (1, -1):
                while True:
                    moved = best.log_rate + sign * rate, best.logit_error + sign * error
                    trial = Kinetics(*moved, best.scale)
                    if max(map(abs, moved)) > TUNING.limit or not (value := merit(trial)) > top:
                        break
                    best, top = trial, value
                if best is not start:
                    break
        return best, top

    def refit(self, target: int, stride: float) -> None:
        """Update the kinetics. A regulator's effect is taken to be about as large as the gene's
        own spread, which is 1, however small the noise."""
        self.kinetics[target] = tuned = self.tune(target, self.dynamics, stride)[0]
        noise = self.dynamics.regression(target, tuned, self.regulators[target]).fit()[1]
        self.kinetics[target] = tuned._replace(scale=float(np.clip(noise**-0.5, *TUNING.scales)))

    def choose_lag(self, panel: list[int]) -> None:
        """Try the quick lags, and slower ones for as long as the panel's posterior improves."""

        def merit(dynamics: Dynamics) -> float:
            return sum(self.tune(target, dynamics, TUNING.strides[0])[1] for target in panel)

        start = self.dynamics
        top = merit(start) + TUNING.inertia * len(panel)
        for lag in (*TUNING.quick_lags, *TUNING.slow_lags):
            if self.problem.clock.expired(0.5):
                break
            if (value := merit(trial := start.lagged(Lag(*lag), self.problem.clock))) > top:
                self.dynamics, top = trial, value
            elif lag in TUNING.slow_lags:
                break

    def choose_window(self, panel: list[int]) -> None:
        genes = [(target, self.kinetics[target], self.regulators[target]) for target in panel]
        self.window = find_window(self.dynamics, genes, self.problem.clock, self.window)
        timeline = self.dynamics.timeline
        pulse = timeline.pulse(timeline.elapsed, *(self.window or (0, 0)))
        self.dynamics = self.dynamics.stimulated(pulse)


def calibrate(
    problem: Problem, trust: float, in_degree: float, find_stimulus: bool
) -> GaussianObjective:
    """A few rounds of: the shared parameters, then each gene's regulators and kinetics."""
    data, n_genes = pool(problem.data), len(problem.genes)
    timeline = Timeline.of(data)
    levels = Levels.of(data, timeline, problem.clock)
    pulse = timeline.pulse(timeline.times, *(data.stimulus or (0, 0)))
    allowed = set(problem.genes if problem.prior.regulators is None else problem.prior.regulators)
    sources = np.flatnonzero([gene in allowed for gene in problem.genes])
    state = Calibration(
        problem,
        data,
        Dynamics.of(timeline, levels, sources, Lag(*TUNING.usual_lag), pulse, trust, problem.clock),
        [Kinetics()] * n_genes,
        Sparsity(problem, levels.twins, in_degree),
        [()] * n_genes,
    )
    targets = np.flatnonzero(~np.isnan(levels.responses).all(axis=1)).tolist()
    panel = targets[:: (len(targets) - 1) // TUNING.panel + 1 or 1]
    for turn, stride in enumerate(TUNING.strides if targets else ()):
        if problem.clock.expired(0.5):
            break
        if turn in (0, 2) and find_stimulus and data.stimulus is None:
            state.choose_window(panel)
        if turn == 1:
            state.choose_lag(panel)
        starts = {target: [state.regulators[target]] for target in targets}
        for found in survey(state.objective(), starts, steps=TUNING.moves, in_turn=True):
            state.regulators[found.gene] = found.sets.rows(slice(1)).wirings(0)[0].regulators
            state.sparsity.count(found)
            state.refit(found.gene, stride)
        state.sparsity.update_density()
        state.typical_rate = float(np.median([state.kinetics[t].log_rate for t in targets]))
    return state.objective()

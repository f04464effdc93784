"""Estimates what the score takes as given, in turn with a rough network. Nothing is random."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from operator import attrgetter

import numpy as np

from grnopt import Bools, Floats, GeneObjective, Ints, Problem, TimeSeries, survey

from .coexpression import Coexpression
from .courses import merge_replicates
from .design import Design, designs
from .dynamics import Dynamics
from .equations import Fitter
from .factors import Factors, is_misfit
from .foretelling import Parts, trials
from .interventions import Interventions
from .kinetics import ERROR, RATE, SCALE, STEADY, USUAL, climb
from .levels import Lag, Levels
from .objective import GaussianObjective
from .pooling import pool
from .sparsity import Sparsity
from .stimulus import Window, find_window
from .timeline import Timeline
from .tuning import TUNING
from .worth import Worth, count_courses, inflation


@dataclass(eq=False)
class Calibration:
    """The state of the estimation.

    Attributes:
        data: the samples that the dynamics are made from.
        targets: the genes that vary and are no input.
        regulators: each gene's, in the rough network.
        surveyed: the targets that have had their rounds.
        window: the stimulus window, if it was found from the data.
        typical_rate: the median log rate, on which each gene's prior is centred.
        confounded: whether the dynamics were given up after the panel.
    """

    problem: Problem
    data: TimeSeries
    dynamics: Dynamics
    kinetics: Floats
    sparsity: Sparsity
    targets: list[int]
    regulators: list[tuple[int, ...]]
    surveyed: set[int] = field(default_factory=set)
    window: Window | None = None
    typical_rate: float = 0.0
    confounded: bool = False

    @classmethod
    def of(cls, problem: Problem, trust: float, in_degree: float) -> Calibration:
        """The state before anything is estimated."""
        samples, n_genes = merge_replicates(problem.experiment), len(problem.genes)
        data, replicates = samples.averaged(), np.bincount(samples.points, samples.measured).clip(1)
        if (pooled := pool(data)) is not data:
            data, replicates = pooled, np.ones(len(pooled.times))
        timeline = Timeline.of(data, replicates)
        sources, lag = sources_of(problem), Lag(*TUNING.usual_lag)
        levels = Levels.of(data, timeline, sources, problem.clock)
        pulse = timeline.pulse(timeline.times, *(data.stimulus or (0, 0)))
        dynamics = Dynamics.of(timeline, levels, sources, lag, pulse, trust, problem.clock)
        sparsity = Sparsity(problem, dynamics, Interventions(data, timeline, levels), in_degree)
        targets = np.flatnonzero(~np.isnan(levels.responses).all(axis=1) & ~data.is_input).tolist()
        kinetics = np.tile(USUAL, (n_genes, 1))
        return cls(problem, data, dynamics, kinetics, sparsity, targets, [()] * n_genes)

    @property
    def panel(self) -> list[int]:
        """The genes that the shared parameters are estimated from."""
        return _spread(self.targets, TUNING.factor_panel)

    def is_confounded(self) -> bool:
        """Whether the genes share so many unmeasured causes that dynamics cannot be read."""
        dynamics, residuals = self.dynamics, self.residuals()
        if not len(dynamics.sources) or is_misfit(residuals):
            return False
        if residuals.any(axis=0).sum() < TUNING.short and len(residuals) >= TUNING.crowd:
            return inflation(residuals, dynamics.factors, dynamics.trust) > TUNING.swamped
        return len(dynamics.factors.shares) >= TUNING.many_factors

    def estimate(self, find_stimulus: bool) -> None:
        """A few rounds of: the shared parameters, then the panel's regulators and kinetics."""
        panel, clock, data = self.panel, self.problem.clock, self.problem.experiment
        voters = _spread(panel, TUNING.panel)
        for turn, stride in enumerate(TUNING.strides if panel else ()):
            if clock.expired(0.5):
                break
            if turn in (0, 2) and find_stimulus and data.stimulus is None and not data.inputs:
                self.choose_window(voters)
            if turn == 1:
                self.choose_lag(voters)
            if turn:
                self.dynamics = replace(self.dynamics, factors=Factors.of(self.residuals()))
            # The first screening is rough, and is done again once the lag and the window are known.
            self.search(panel, stride, screens=turn in (0, 2), in_turn=True)
        self.surveyed.update(panel)
        self.confounded = self.is_confounded()
        if self.confounded:
            self.problem.shortlists.clear()

    def extend(self, genes: Iterable[int]) -> None:
        """Two rounds for these genes, under the shared parameters that the panel gave.

        They are screened in waves that double, so that each profits from the hubs found so far.
        """
        if self.confounded or not (new := sorted({*genes} & {*self.targets} - self.surveyed)):
            return
        waiting = new
        while waiting:
            wave, waiting = waiting[: len(self.surveyed)], waiting[len(self.surveyed) :]
            self.search(wave, TUNING.strides[0], screens=True, in_turn=False)
            self.surveyed.update(wave)
        self.search(new, TUNING.strides[-1], screens=False, in_turn=False)

    def search(self, targets: list[int], stride: float, *, screens: bool, in_turn: bool) -> None:
        """If it `screens`, later searches of a gene with many candidates keep to the likeliest.

        `in_turn`, each gene's edges count in the prior of the next. Otherwise all genes have the
        same prior, and so can go to workers.
        """
        if self.problem.clock.expired(0.5):
            return
        self.dynamics.twins.find(targets)
        for target in targets if screens else ():
            self.problem.shortlists.pop(target, None)
        objective = GaussianObjective(
            self.dynamics, self.kinetics, self.sparsity, self.hits(targets)
        )
        starts, reached = {target: [self.regulators[target]] for target in targets}, []
        findings = survey(objective, starts, steps=TUNING.moves, in_turn=in_turn)
        for found in findings if in_turn else sorted(findings, key=attrgetter("gene")):
            self.regulators[found.gene] = found.best.regulators
            every = self.problem.candidates(found.gene).regulators
            if screens and len(every) > TUNING.most_unscreened:
                met = {*found.sets.regulators.ravel().tolist(), *found.regulators.tolist()}
                self.problem.shortlists[found.gene] = tuple(sorted(met - {-1}))
            self.sparsity.count(found)
            reached.append(found.gene)
        for design in self.designs(reached):
            if self.problem.clock.expired(0.6):
                break
            self.refit(design, stride)
        self.sparsity.update_density()
        self.typical_rate = float(np.median(self.kinetics[self.panel, RATE]))

    def designs(self, targets: Sequence[int]) -> Iterator[Design]:
        """These targets with their regulators in the rough network."""
        return designs(self.dynamics, targets, [self.regulators[target] for target in targets])

    def hits(self, targets: Sequence[int]) -> Bools:
        """(genes, series): which stimuli act on these targets, given the rough network."""
        dynamics = self.dynamics
        n_series = len(dynamics.timeline.bounds) - 1 if dynamics.pulse.any() else 0
        hits = np.zeros((len(self.kinetics), n_series), bool)
        for design in self.designs(targets if n_series else ()):
            if self.problem.clock.expired(0.6):
                break
            hits[design.targets] = design.hits(self.kinetics[design.targets])
        return hits

    def residuals(self) -> Floats:
        """(genes, points) of the panel, with one gene for each set of twins."""
        twins = self.dynamics.twins
        targets = [t for t in self.panel if min(twins.of(t), default=t) >= t]
        rows = [design.residuals(self.kinetics[design.targets]) for design in self.designs(targets)]
        return np.vstack([np.empty((0, len(self.dynamics.pulse))), *rows])

    def worth(self) -> Worth:
        dynamics = self.dynamics
        others = {t: own for t in self.panel if (own := [r for r in self.regulators[t] if r != t])}
        effects = [
            effect
            for design in designs(dynamics, list(others), list(others.values()))
            for effect in design.effects(self.kinetics[design.targets])
        ]
        return Worth(
            inflation(self.residuals(), dynamics.factors, dynamics.trust),
            count_courses(effects, dynamics.timeline),
            np.array(list(self.trials())),
            directed=not self.confounded,
        )

    def trials(self) -> Iterator[float]:
        if self.confounded:
            return
        dynamics = self.dynamics
        parts = Parts(dynamics.levels.responses[self.panel], dynamics.timeline)
        for target in _spread(self.panel, TUNING.panel):
            if self.problem.clock.expired(0.6):
                break
            rivals = np.setdiff1d(self.problem.candidates(target).regulators, target)
            (design,), kinetics = self.designs([target]), self.kinetics[[target]]
            genes, columns = Design.of(dynamics, design.targets, [rivals]).whitened(kinetics)
            y = dynamics.factors.remove(genes.innovations - design.fit(kinetics).stimulated)
            (columns,) = dynamics.factors.remove_from_columns(columns)
            power, odds = (
                dynamics.power(np.count_nonzero(y, axis=1)),
                self.sparsity.log_odds(target),
            )
            yield from trials(y[0], columns, odds[rivals], parts, power)

    def objective(self) -> GeneObjective:
        """The score under the final estimates."""
        dynamics, worth = self.dynamics, self.worth()
        fitter = Fitter(self.data, dynamics, self.kinetics, self.problem)
        objective: Coexpression | GaussianObjective
        if self.confounded:
            objective = Coexpression(self.problem, dynamics.sources, worth)
            objective.screen()
            objective.equations = fitter.equations
            return objective
        hits = self.hits(self.targets)
        objective = GaussianObjective(dynamics, self.kinetics, self.sparsity, hits, worth)
        objective.equations = fitter.equations
        objective.estimates = {
            "evidence": "dynamics",
            "interval": dynamics.timeline.unit,
            "lag": dynamics.lag._asdict(),
            "stimulus": self.window,
            "factors": len(dynamics.factors.shares),
            **worth.estimates,
        }
        return objective

    def tune(self, design: Design, stride: float) -> tuple[Floats, Floats]:
        """Climb in the decay rate, then in the share of error. Gives the log posteriors too."""
        centre = np.array([self.typical_rate, 0, 0])
        spreads = np.array([TUNING.rate_sd, TUNING.error_sd, TUNING.steady_sd])

        def merit(rows: Ints, kinetics: Floats) -> Floats:
            odd = (((kinetics[:, [RATE, ERROR, STEADY]] - centre) / spreads) ** 2).sum(axis=1)
            return np.asarray(design.rows(rows).regression(kinetics).full_evidence() - odd / 2)

        steps = {RATE: stride, ERROR: 2 * stride}
        steps |= {STEADY: 2 * stride} if self.problem.experiment.steady.any() else {}
        return climb(merit, self.kinetics[design.targets], steps, (-TUNING.limit, TUNING.limit))

    def refit(self, design: Design, stride: float) -> None:
        """Update the kinetics. A regulator's effect is taken to be about as large as the gene's
        own spread, which is 1, however small the noise."""
        tuned = self.tune(design, stride)[0]
        tuned[:, SCALE] = np.clip(design.fit(tuned).noises ** -0.5, *TUNING.scales)
        self.kinetics[design.targets] = tuned

    def choose_lag(self, panel: list[int]) -> None:
        """Try the quick lags, and slower ones for as long as the panel's posterior improves."""

        def merits(dynamics: Dynamics) -> Floats:
            lagged = (design._replace(dynamics=dynamics) for design in self.designs(panel))
            return np.concatenate([self.tune(design, TUNING.strides[0])[1] for design in lagged])

        start = self.dynamics
        top, needed = merits(start), TUNING.inertia
        for lag in (*TUNING.quick_lags, *TUNING.slow_lags):
            if self.problem.clock.expired(0.5):
                break
            values = merits(trial := start.lagged(Lag(*lag), self.problem.clock))
            if (values - top).clip(-TUNING.say, TUNING.say).mean() > needed:
                self.dynamics, top, needed = trial, values, 0.0
            elif lag in TUNING.slow_lags:
                break

    def choose_window(self, panel: list[int]) -> None:
        voters = list(self.designs(panel))
        self.window = find_window(voters, self.kinetics, self.problem.clock, self.window)
        timeline = self.dynamics.timeline
        pulse = timeline.pulse(timeline.elapsed, *(self.window or (0, 0)))
        self.dynamics = replace(self.dynamics, pulse=pulse)


def calibrate(
    problem: Problem, trust: float, in_degree: float, find_stimulus: bool = True
) -> GeneObjective:
    calibration = Calibration.of(problem, trust, in_degree)
    calibration.estimate(find_stimulus)
    calibration.extend(calibration.targets)
    return calibration.objective()


def sources_of(problem: Problem) -> Ints:
    """The genes that may regulate."""
    listed = problem.prior.regulators
    named = listed is None or np.isin(problem.genes, list(listed))
    return np.flatnonzero(problem.experiment.is_input | named)


def _spread(genes: Sequence[int], most: int) -> list[int]:
    return list(genes[:: (len(genes) - 1) // most + 1 or 1])

"""The model of the dynamics, apart from who regulates whom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grnopt import Clock, Floats, Ints

from .factors import Factors
from .kalman import Filter
from .levels import Lag, Levels, predictors
from .regression import FIXED, Fit, Regression
from .timeline import Timeline
from .tuning import TUNING
from .twins import Twins

Regulators = Ints | tuple[int, ...]


class Kinetics(NamedTuple):
    """One gene's own parameters.

    Attributes:
        log_rate: of its decay, per median interval.
        logit_error: of the share of its noise that is error of measurement.
        log_steady: of the variance of its steady states, against that of a series at rest.
        scale: the prior size of a regulator's effect, in standard deviations of the noise.
    """

    log_rate: float = 0.0
    logit_error: float = 0.0
    log_steady: float = 0.0
    scale: float = 2.0


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The data, and the parameters that all genes share.

    Attributes:
        sources: the genes that may regulate, ascending.
        others: each source's predictors.
        own: the same for a gene's effect on itself, which must not see what it predicts.
        factors: the noise that genes share.
        pulse: how much of the interval before each point is under the stimulus.
    """

    timeline: Timeline
    levels: Levels
    sources: Ints
    twins: Twins
    lag: Lag
    others: Floats
    own: Floats
    pulse: Floats
    trust: float
    factors: Factors

    @classmethod
    def of(
        cls,
        timeline: Timeline,
        levels: Levels,
        sources: Ints,
        lag: Lag,
        pulse: Floats,
        trust: float,
        clock: Clock,
    ) -> Dynamics:
        curves = _curves(levels, sources, timeline, lag, clock)
        twins, factors = Twins(levels, sources), Factors.none(len(pulse))
        return cls(timeline, levels, sources, twins, lag, *curves, pulse, trust, factors)

    def lagged(self, lag: Lag, clock: Clock) -> Dynamics:
        others, own = _curves(self.levels, self.sources, self.timeline, lag, clock)
        return replace(self, lag=lag, others=others, own=own)

    def regression(self, target: int, kinetics: Kinetics, regulators: Regulators) -> Regression:
        """The target on these regulators, with its hidden course integrated out."""
        return next(self.regressions(target, kinetics, regulators, [self.pulse]))

    def regressions(
        self, target: int, kinetics: Kinetics, regulators: Regulators, pulses: Sequence[Floats]
    ) -> Iterator[Regression]:
        """The same under each of these pulses.

        The gene's own history is always a predictor. Its last level lets each regulator set move
        the decay rate from its estimate, which would otherwise favour the set that it was made
        with. Its last changes keep a course that is merely smooth from being credited to others.
        """
        gene = self._filter(target, kinetics)
        columns = self._columns(target, kinetics, regulators, gene)
        for pulse in gene.whiten(np.array(pulses), TUNING.stimulus * kinetics.scale):
            yield self._regress(gene, columns, pulse)

    def _filter(self, target: int, kinetics: Kinetics) -> Filter:
        rate, error = np.exp(kinetics.log_rate), 1 / (1 + np.exp(-kinetics.logit_error))
        response = self.levels.responses[target]
        return Filter.of(response, self.timeline, rate, error, np.exp(kinetics.log_steady))

    def _columns(
        self, target: int, kinetics: Kinetics, regulators: Regulators, gene: Filter
    ) -> Floats:
        """The parts in the gene's innovations of the fixed pairs, then of each regulator's."""
        levels, n_points = self.levels, len(self.pulse)
        pairs = np.empty((FIXED + len(regulators), 2, n_points))
        fixed, varying = pairs[:FIXED].reshape(-1, n_points), pairs[FIXED:]
        # Dividing by the share lost in a step keeps this vague prior from favouring slow decay.
        fixed[0], fixed[1:] = (
            TUNING.basal / -np.expm1(-np.exp(kinetics.log_rate)),
            np.array(TUNING.history)[:, None] * levels.history[target],
        )
        sources = self.sources.searchsorted(regulators)
        self.others.take(sources, axis=0, out=varying, mode="clip")
        for twin in self.twins.of(target).tolist():
            varying[np.equal(regulators, twin)] = self.own[self.sources.searchsorted(twin)]
        return gene.whiten(pairs.reshape(-1, n_points), kinetics.scale)

    def power(self, count: int) -> float:
        """That to which the likelihood of so many measurements is raised."""
        return self.trust / (self.trust + count)

    def _regress(self, gene: Filter, columns: Floats, pulse: Floats) -> Regression:
        power = self.power(gene.count)
        weight, offset = power * gene.count / 2, -power * gene.log_det / 2
        y, columns = self.factors.remove(gene.innovations), self.factors.remove(columns)
        return Regression(y, columns, pulse, self.timeline.bounds, weight, offset)

    def _fitted(
        self, target: int, kinetics: Kinetics, regulators: Regulators
    ) -> tuple[Filter, Floats, Fit]:
        gene = self._filter(target, kinetics)
        columns = self._columns(target, kinetics, regulators, gene)
        (pulse,) = gene.whiten(np.array([self.pulse]), TUNING.stimulus * kinetics.scale)
        return gene, columns, self._regress(gene, columns, pulse).fit()

    def residuals(self, target: int, kinetics: Kinetics, regulators: Regulators) -> Floats:
        """The innovations that these regulators leave unexplained, the factors' part included."""
        gene, columns, fit = self._fitted(target, kinetics, regulators)
        return gene.innovations - fit.coefficients @ columns - fit.stimulated

    def unstimulated(
        self, target: int, kinetics: Kinetics, regulators: Regulators, rivals: Ints
    ) -> Floats:
        """The innovations without the stimuli that go with these regulators, and under them the
        columns of a regression on the rivals."""
        gene, _, fit = self._fitted(target, kinetics, regulators)
        columns = self._columns(target, kinetics, rivals, gene)
        return self.factors.remove(np.vstack([gene.innovations - fit.stimulated, columns]))

    def stimuli(self, target: int, kinetics: Kinetics, regulators: Regulators) -> Floats:
        """A row for each series whose stimulus acted on the target: the pulse, in that series."""
        if not self.pulse.any():
            return np.empty((0, len(self.pulse)))
        series = self.timeline.series
        hit = np.unique(series[self._fitted(target, kinetics, regulators)[2].stimulated != 0])
        return np.asarray(self.pulse * (series == hit[:, None]))

    def effect(self, target: int, kinetics: Kinetics, regulators: Regulators) -> Floats:
        """The level that these regulators set the target at each point, up to a constant."""
        curves = self.others[self.sources.searchsorted(regulators)].reshape(-1, len(self.pulse))
        return (
            self.regression(target, kinetics, regulators).fit().coefficients[2 * FIXED :] @ curves
        )


def _curves(
    levels: Levels, sources: Ints, timeline: Timeline, lag: Lag, clock: Clock
) -> tuple[Floats, Floats]:
    scaled = levels.scaled[sources]
    others, own = (predictors(scaled, timeline, lag, clock, causal=c) for c in (False, True))
    # A treatment waits for no protein, and may have begun at either end of an interval.
    for row in np.flatnonzero(levels.is_input[sources]):
        start, middle, end = (
            predictors(scaled[[row]], timeline, Lag(ahead, 0), clock, causal=False)[0]
            for ahead in (0, 0.5, 1)
        )
        others[row] = middle
        if np.isin(scaled[row][~np.isnan(scaled[row])], (0, 1)).all():  # no dose curve to fit
            others[row, 1] = (end[0] - start[0]) / 2
    return others, own

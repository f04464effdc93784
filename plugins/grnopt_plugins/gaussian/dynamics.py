"""The model of the dynamics, apart from who regulates whom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grnopt import Clock, Floats, Ints

from .kalman import Filter
from .levels import Lag, Levels, predictors
from .regression import FIXED, Regression
from .timeline import Timeline
from .tuning import TUNING

Regulators = Ints | tuple[int, ...]


class Kinetics(NamedTuple):
    """One gene's own parameters.

    Attributes:
        log_rate: of its decay, per median interval.
        logit_error: of the share of its noise that is error of measurement.
        scale: the prior size of a regulator's effect, in standard deviations of the noise.
    """

    log_rate: float = 0.0
    logit_error: float = 0.0
    scale: float = 2.0


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The data, and the parameters that all genes share.

    Attributes:
        sources: the genes that may regulate, ascending.
        others: each source's predictors.
        own: the same for a gene's effect on itself, which must not see what it predicts.
        pulse: how much of the interval before each point is under the stimulus.
    """

    timeline: Timeline
    levels: Levels
    sources: Ints
    lag: Lag
    others: Floats
    own: Floats
    pulse: Floats
    trust: float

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
        scaled = levels.scaled[sources]
        others, own = (predictors(scaled, timeline, lag, clock, causal=c) for c in (False, True))
        return cls(timeline, levels, sources, lag, others, own, pulse, trust)

    def lagged(self, lag: Lag, clock: Clock) -> Dynamics:
        return self.of(self.timeline, self.levels, self.sources, lag, self.pulse, self.trust, clock)

    def stimulated(self, pulse: Floats) -> Dynamics:
        return replace(self, pulse=pulse)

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
        levels, n_points = self.levels, len(self.pulse)
        rate, error = np.exp(kinetics.log_rate), 1 / (1 + np.exp(-kinetics.logit_error))
        gene = Filter.of(levels.responses[target], self.timeline, rate, error)
        pairs = np.empty((FIXED + len(regulators), 2, n_points))
        fixed, varying = pairs[:FIXED].reshape(-1, n_points), pairs[FIXED:]
        # Dividing by the share lost in a step keeps this vague prior from favouring slow decay.
        fixed[0], fixed[1:] = (
            TUNING.basal / -np.expm1(-rate),
            np.array(TUNING.history)[:, None] * levels.history[target],
        )
        sources = self.sources.searchsorted(regulators)
        self.others.take(sources, axis=0, out=varying, mode="clip")
        itself = levels.twins[self.sources[sources]] == levels.twins[target]
        varying[itself] = self.own[sources[itself]]
        columns = gene.whiten(pairs.reshape(-1, n_points), kinetics.scale)
        power = self.trust / (self.trust + gene.count)
        weight, offset = power * gene.count / 2, -power * gene.log_det / 2
        for pulse in gene.whiten(np.array(pulses), TUNING.stimulus * kinetics.scale):
            yield Regression(gene.innovations, columns, pulse, self.timeline.bounds, weight, offset)

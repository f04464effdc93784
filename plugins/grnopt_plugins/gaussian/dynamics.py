"""The model of the dynamics, apart from who regulates whom."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grnopt import Floats, Ints

from .kalman import Filter
from .levels import Levels, predictors
from .regression import Regression
from .timeline import Timeline

# Prior standard deviations, against 1 for a regulator's effect.
_BASAL = 30.0
_PERSISTENCE = 1.5
_STIMULUS = 2.0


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
        delay: of a regulator's activity behind its expression, in median intervals.
        others: each gene's predictors.
        own: the same for a gene's effect on itself, which must not see what it predicts.
        pulse: how much of the interval before each point is under the stimulus.
    """

    timeline: Timeline
    levels: Levels
    delay: float
    others: Floats
    own: Floats
    pulse: Floats
    trust: float

    @classmethod
    def of(
        cls, timeline: Timeline, levels: Levels, delay: float, pulse: Floats, trust: float
    ) -> Dynamics:
        others, own = (predictors(levels.scaled, timeline, delay, causal=c) for c in (False, True))
        return cls(timeline, levels, delay, others, own, pulse, trust)

    def delayed(self, delay: float) -> Dynamics:
        return self.of(self.timeline, self.levels, delay, self.pulse, self.trust)

    def stimulated(self, pulse: Floats) -> Dynamics:
        return replace(self, pulse=pulse)

    def regression(self, target: int, kinetics: Kinetics, regulators: Ints) -> Regression:
        """The target on these regulators, with its hidden course integrated out."""
        return next(self.regressions(target, kinetics, regulators, [self.pulse]))

    def regressions(
        self, target: int, kinetics: Kinetics, regulators: Ints, pulses: Sequence[Floats]
    ) -> Iterator[Regression]:
        """The same under each of these pulses.

        The gene's own last level is always a predictor. That lets each regulator set move the
        decay rate from its estimate, which would otherwise favour the set that it was made with.
        """
        levels, n_points = self.levels, len(self.pulse)
        rate, error = np.exp(kinetics.log_rate), 1 / (1 + np.exp(-kinetics.logit_error))
        gene = Filter.of(levels.responses[target], self.timeline, rate, error)
        pairs = np.empty((1 + len(regulators), 2, n_points))
        pairs[0, 0], pairs[0, 1] = _BASAL, _PERSISTENCE * levels.previous[target]
        self.others.take(regulators, axis=0, out=pairs[1:], mode="clip")
        pairs[1:][levels.twins[regulators] == levels.twins[target]] = self.own[target]
        columns = gene.whiten(pairs.reshape(-1, n_points), kinetics.scale)
        power = self.trust / (self.trust + gene.count)
        weight, offset = power * gene.count / 2, -power * gene.log_det / 2
        for pulse in gene.whiten(np.array(pulses), _STIMULUS * kinetics.scale):
            yield Regression(gene.innovations, columns, pulse, self.timeline.bounds, weight, offset)

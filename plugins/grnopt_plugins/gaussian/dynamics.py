"""The model of the dynamics, apart from who regulates whom and from each gene's kinetics."""

from dataclasses import dataclass, replace

import numpy as np

from grnopt import Clock, Floats, Ints

from .factors import Factors
from .levels import Lag, Levels, predictors
from .timeline import Timeline
from .twins import Twins


@dataclass(frozen=True, eq=False)
class Dynamics:
    """The data, and the parameters that all genes share.

    Attributes:
        sources: the genes that may regulate, ascending.
        curves: (points, pairs, 2), each source's predictors. Then the same for each source's effect
            on itself, which must not see what it predicts, and last a pair of zeros.
        factors: the noise that genes share.
        pulse: how much of the interval before each point is under the stimulus.
    """

    timeline: Timeline
    levels: Levels
    sources: Ints
    twins: Twins
    lag: Lag
    curves: Floats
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
        twins, factors = Twins(levels, sources, timeline), Factors.none(len(pulse))
        return cls(timeline, levels, sources, twins, lag, curves, pulse, trust, factors)

    def lagged(self, lag: Lag, clock: Clock) -> Dynamics:
        curves = _curves(self.levels, self.sources, self.timeline, lag, clock)
        return replace(self, lag=lag, curves=curves)

    def places(self, targets: Ints, regulators: Ints) -> Ints:
        """Which pair of `curves` acts, for a row of regulators of each target, padded with -1."""
        n = len(self.sources)
        own = self.twins.among(targets, regulators)
        return np.where(regulators < 0, 2 * n, self.sources.searchsorted(regulators) + n * own)

    def power(self, counts: Floats) -> Floats:
        """That to which the likelihood of so many measurements is raised."""
        return self.trust / (self.trust + counts)


def _curves(levels: Levels, sources: Ints, timeline: Timeline, lag: Lag, clock: Clock) -> Floats:
    scaled = levels.scaled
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
    pairs = np.concatenate([others, own, np.zeros((1, *own.shape[1:]))])
    return np.ascontiguousarray(pairs.transpose(2, 0, 1))

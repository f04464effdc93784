"""The data as both filters read them: a 2 x 2 weight for each gene at each step.

``weights[kind, y, x]`` is the probability that a gene whose rule gave y is in state x and is
recorded as it was. Gaps, measurement noise, clamps and the start of a series are all just kinds.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grnopt import MISSING, Beliefs, Bits, Bools, Floats, Ints, States

# A kind is one of these three plus the recorded value: 0, 1 or UNSEEN.
STEP, START, HELD = 0, 3, 6
UNSEEN = 2


@dataclass(frozen=True, eq=False)
class Evidence:
    """All series stacked, less the empty rows that have no bearing on the likelihood.

    Attributes:
        kinds: (rows, genes).
        first: the rows that start a series. Their weights do not depend on y.
        known: the rows whose state is certain. Each resets the filter.
        measurement_noise: the chance that a value was recorded wrongly.
    """

    kinds: Bits
    first: Bools
    known: Bools
    measurement_noise: float

    @classmethod
    def of(cls, states: States, start: str, measurement_noise: float) -> Evidence:
        kinds = [np.empty((0, states.values.shape[1]), np.uint8)]
        first = [np.empty(0, bool)]
        for values, clamps in zip(
            np.split(states.values, states.bounds[1:-1]), states.clamps, strict=True
        ):
            if start == "uniform":
                values = np.vstack([clamps, values])
            seen = np.flatnonzero((values[:, clamps == MISSING] != MISSING).any(axis=1))
            if not len(seen):
                continue
            values = values[seen[0] if start == "observed" else 0 : seen[-1] + 1]
            first.append(np.arange(len(values)) == 0)
            base = np.where(clamps != MISSING, HELD, np.where(first[-1], START, STEP)[:, None])
            kinds.append((base + np.where(values == MISSING, UNSEEN, values)).astype(np.uint8))
        stacked = np.concatenate(kinds)
        certain = stacked >= HELD if measurement_noise else stacked % 3 != UNSEEN
        known = np.asarray(certain.all(axis=1))
        return cls(stacked, np.concatenate(first), known, measurement_noise)

    def weights(self, noise: float) -> Floats:
        """(kinds, y, x) at this flip rate."""
        flip, misread = (
            np.array([[1 - p, p], [p, 1 - p]]) for p in (noise, self.measurement_noise)
        )
        table = np.empty((HELD + 2, 2, 2))
        table[STEP : STEP + 2], table[STEP + UNSEEN] = flip * misread[:, None], flip
        table[START : START + 2], table[START + UNSEEN] = misread[:, None], 0.5
        table[HELD:] = np.eye(2)[:, None]
        return table

    def beliefs(self, n_edges: int) -> Beliefs:
        trust = 1 - 2 * self.measurement_noise
        means = np.array([-trust, trust, 0] * 2 + [-1, 1])
        return Beliefs.of(means[self.kinds], self.kinds < START, n_edges, self.known)

    @cached_property
    def values(self) -> Bits:
        """(rows, genes) the recorded 0 or 1, or UNSEEN."""
        return (self.kinds % 3).astype(np.uint8)

    @cached_property
    def segments(self) -> tuple[Ints, Ints]:
        """The first and last rows of the stretches whose likelihoods multiply.

        A stretch runs from just after a known state, or from an uncertain start, to the next
        known state or the end of the series. All but its last row must be summed over.
        """
        follows_known = np.roll(self.known, 1) & ~self.first
        begins = np.flatnonzero(self.first | follows_known)
        ends = np.append(begins, len(self.first))[1:] - 1
        # A first row by itself is what the likelihood is conditioned on.
        keep = ~self.first[ends]
        return begins[keep], ends[keep]

    @cached_property
    def n_hidden(self) -> int:
        """How many states must be summed over."""
        begins, ends = self.segments
        return int((ends - begins).sum())

"""What was seen of each gene after each pattern: in transitions, and at steady states."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from grnopt import MISSING, Floats, Ints, Problem, Sets, States, Transitions, Values

_CELLS_AT_ONCE = 1 << 16


@dataclass(frozen=True, eq=False)
class Observations:
    """A tally has six kinds: the target went from 0 to 0, 0 to 1, 1 to 0 or 1 to 1, or it rested
    at 0 or 1.

    Attributes:
        resting: (2, steady states, genes): their values, then the same without clamped genes.
        steady: those as transitions, with one more gene that is never seen. A resting gene
            regulates itself as that one, since it cannot vouch for itself.
    """

    transitions: Transitions
    resting: Values
    steady: Transitions | None

    @classmethod
    def of(cls, problem: Problem, states: States) -> Observations:
        data, steady = problem.experiment, None
        resting = np.empty((2, 0, len(data.genes)), np.int8)
        if data.steady.any():
            at_rest = States.of(data.take(data.steady).averaged(), problem.thresholds())
            free = at_rest.clamps[at_rest.series] == MISSING
            resting = np.stack([at_rest.values, np.where(free, at_rest.values, np.int8(MISSING))])
            steady = Transitions(
                *np.pad(resting, ((0, 0), (0, 0), (0, 1)), constant_values=MISSING)
            )
        return cls(Transitions.of(states), resting, steady)

    def tallies(self, target: int, sets: Sets) -> Iterator[tuple[Ints, Ints, Floats]]:
        """Block by block: (sets, patterns, 6) tallies, the sets' sizes, and (sets, 6) what is in
        no pattern because a regulator is missing."""
        n, width = sets.regulators.shape
        totals = self.tally(target, ())[0]
        stride = max(_CELLS_AT_ONCE >> width, 1)
        for first in range(0, max(n, 1), stride):
            part = Sets._make(column[first : first + stride] for column in sets)
            tallies = self._count(target, part)
            yield tallies, part.sizes, totals - np.einsum("spk->sk", tallies)

    def tally(self, target: int, regulators: tuple[int, ...]) -> Floats:
        """(patterns, 6) for one set."""
        tally = np.zeros((1 << len(regulators), 6))
        tally[:, :4] = self.transitions.table(target, (target, *regulators)).reshape(-1, 4)
        if self.steady:
            others = [self.resting.shape[2] if gene == target else gene for gene in regulators]
            tally[:, 4:] = self.steady.table(target, tuple(others))
        return tally

    def _count(self, target: int, sets: Sets) -> Ints:
        n, width = sets.regulators.shape
        with_own = np.column_stack([np.full(n, target, np.int32), sets.regulators])
        moves = self.transitions.count(
            target, sets._replace(regulators=with_own, sizes=sets.sizes + 1)
        )
        tallies = np.zeros((n, 1 << width, 6), np.int32)
        tallies[:, :, :4] = moves.table.reshape(n, -1, 4)
        if self.steady:
            others = np.where(
                sets.regulators == target, np.int32(self.resting.shape[2]), sets.regulators
            )
            tallies[:, :, 4:] = self.steady.count(target, sets._replace(regulators=others)).table
        return tallies

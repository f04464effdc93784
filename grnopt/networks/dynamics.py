"""A network's rules as arrays, and the kernel that runs them."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Bits, Ints
from grnopt._base.kernels import kernel

from .rule import Rule

KEEP = 2  # in place of a flip: the gene is not updated in this step


class Dynamics(NamedTuple):
    """All rules in flat arrays: gene g reads ``regulators[starts[g]:starts[g + 1]]``, and its
    table begins at ``tables[offsets[g]]``."""

    regulators: Ints
    starts: Ints
    tables: Bits
    offsets: Ints

    @classmethod
    def of(cls, rules: Mapping[str, Rule]) -> Dynamics:
        index = {gene: i for i, gene in enumerate(rules)}
        # Unsigned indices spare the kernels Numba's test for negative ones.
        return cls(
            np.array([index[r] for rule in rules.values() for r in rule.regulators], np.uint64),
            np.cumsum([0] + [len(rule.regulators) for rule in rules.values()], dtype=np.uint64),
            np.concatenate([rule.table for rule in rules.values()]),
            np.cumsum([0] + [len(rule.table) for rule in rules.values()], dtype=np.uint64),
        )

    @property
    def targets(self) -> Ints:
        """The gene that reads each entry of `regulators`."""
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts).astype(int))

    @property
    def weights(self) -> Ints:
        """What each entry of `regulators` adds to its target's pattern when it is on."""
        bits = np.arange(len(self.regulators)) - self.starts.astype(int)[self.targets]
        return np.asarray(1 << bits)

    def holding(self, held: Mapping[int, int]) -> Dynamics:
        """The same, with the genes at these indices following constant rules."""
        tables = self.tables.copy() if held else self.tables
        for gene, value in held.items():
            tables[self.offsets[gene] : self.offsets[gene + 1]] = value
        return self._replace(tables=tables)

    def step(self, states: Bits) -> Bits:
        """The next state of each row."""
        following = np.zeros_like(states)
        _advance(*self, states, following, np.arange(len(states)), 0)
        return following

    def run(self, states: Bits, bounds: Ints) -> None:
        """Fill in each series ``states[bounds[s]:bounds[s + 1]]`` from its first row.

        The other rows come in as the flips to apply after each step, or as KEEP.
        """
        has_next = np.ones(len(states), bool)
        has_next[bounds[1:] - 1] = False
        _advance(*self, states, states, np.flatnonzero(has_next), 1)


@kernel
def _advance(
    regulators: Ints,
    starts: Ints,
    tables: Bits,
    offsets: Ints,
    states: Bits,
    flips: Bits,
    rows: Ints,
    shift: int,
) -> None:
    """For each row in turn: ``flips[row + shift] ^= f(states[row])``, but for KEEP."""
    for row in rows:
        state, following = states[row], flips[row + shift]
        for gene in range(len(state)):
            pattern, weight = offsets[gene], np.uint64(1)
            for i in range(starts[gene], starts[gene + 1]):
                pattern += weight * state[regulators[i]]
                weight += weight
            flip, own = following[gene], state[gene]
            updated = flip ^ tables[pattern]
            following[gene] = own if flip == KEEP else updated

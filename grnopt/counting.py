"""Contingency tables of regulator patterns against a target's next value, by AND and popcount."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Values
from .jit import kernel, popcount
from .states import MISSING, States
from .wiring import Sets

Words = NDArray[np.uint64]

_CELLS_AT_ONCE = 1 << 15  # so that a block of tables stays in the processor's cache


class Counts(NamedTuple):
    """The tables of many regulator sets for one target.

    Attributes:
        table: int32 (sets, patterns, levels): how often each pattern led to each value. The first
            regulator is the lowest digit; a set of size k fills the first levels^k patterns.
        total: int32 (levels,): the target's values over all of its transitions.
        sizes: int32 (sets,): the number of regulators in each set.
        unmatched: int32 (sets, levels): the transitions in which some regulator is missing.
            Score these as under the empty set, or the emptiest genes will look the best.
    """

    table: Ints
    total: Ints
    sizes: Ints
    unmatched: Ints


class Transitions:
    """Pairs of states one step apart, with each level of each gene packed into bits.

    Args:
        before, after: (transitions, genes) levels, -1 where missing. A target's transitions are
            those where it is present in `after`.
    """

    def __init__(self, before: Values, after: Values, levels: int = 2) -> None:
        self.n = len(before)
        self.levels = levels
        self._before, self._after = _pack(before, levels), _pack(after, levels)
        self._totals = np.bitwise_count(self._after).sum(axis=2, dtype=np.int32)

    @classmethod
    def of(cls, states: States) -> Transitions:
        """The adjacent observations. A clamped gene's own transitions are left out."""
        rows = states.adjacent
        free = states.clamps[states.series[rows]] == MISSING
        after = np.where(free, states.values[rows + 1], np.int8(MISSING))
        return cls(states.values[rows], after, states.levels)

    def count(self, target: int, sets: Sets) -> Counts:
        n, width = sets.regulators.shape
        table = np.empty((n, self.levels**width, self.levels), np.int32)
        unmatched = np.empty((n, self.levels), np.int32)

        _count(self._before, self._after[target], sets.regulators, sets.sizes, table, unmatched)
        return Counts(table, self._totals[target], sets.sizes, unmatched)

    def score(self, target: int, sets: Sets, scorer: Callable[[Counts, Sets], Floats]) -> Floats:
        """``scorer(counts, sets)`` over all the sets, in blocks that bound the memory."""
        n, width = sets.regulators.shape
        block = max(_CELLS_AT_ONCE // self.levels**width, 1)
        if n <= block:
            return scorer(self.count(target, sets), sets)
        parts = (Sets(*(a[i : i + block] for a in sets)) for i in range(0, n, block))
        return np.concatenate([scorer(self.count(target, part), part) for part in parts])

    def table(self, target: int, regulators: tuple[int, ...]) -> Floats:
        """(patterns, levels) counts for one set."""
        size = len(regulators)
        one = np.array([regulators], np.int32), np.zeros((1, size), np.int8)
        sets = Sets(*one, np.zeros(1, np.int8), np.array([size], np.int32))
        return self.count(target, sets).table[0].astype(float)


def _pack(values: Values, levels: int) -> Words:
    """(genes, levels, words): bit t says that the gene is at that level in transition t."""
    n, genes = values.shape
    flags = np.zeros((genes, levels, -(-n // 64) * 64), bool)
    flags[:, :, :n] = values.T[:, None, :] == np.arange(levels, dtype=np.int8)[:, None]
    return np.packbits(flags, axis=2, bitorder="little").view(np.uint64)


@kernel
def _run(regulators: Ints, sizes: Ints, first: int) -> int:
    """The end of the run of rows that share all but the last regulator with row `first`."""
    size = sizes[first]
    for row in range(first + 1, len(sizes)):
        if sizes[row] != size:
            return row
        for i in range(size - 1):
            if regulators[row, i] != regulators[first, i]:
                return row
    return len(sizes)


@kernel
def _split(before: Words, after: Words, shared: Ints, size: int, masks: Words) -> int:
    """Fill masks[pattern * levels + value] with the transitions of that cell; count the masks."""
    levels, words = after.shape
    for value in range(levels):
        for w in range(words):
            masks[value, w] = after[value, w]
    filled = levels
    for i in range(size):
        for level in range(levels - 1, -1, -1):
            for cell in range(filled):
                for w in range(words):
                    masks[level * filled + cell, w] = masks[cell, w] & before[shared[i], level, w]
        filled *= levels
    return filled


@kernel
def _count(
    before: Words, after: Words, regulators: Ints, sizes: Ints, table: Ints, unmatched: Ints
) -> None:
    levels, words = after.shape
    flat = table.reshape(len(table), table.shape[1] * levels)
    masks = np.empty((max(table.shape[1], levels), words), np.uint64)
    total = np.zeros(levels, np.int32)
    for value in range(levels):
        for w in range(words):
            total[value] += popcount(after[value, w])
    first = 0
    while first < len(sizes):
        end, last = _run(regulators, sizes, first), sizes[first] - 1
        filled = _split(before, after, regulators[first], last, masks)
        for row in range(first, end):
            for cell in range(flat.shape[1]):
                flat[row, cell] = 0
            for value in range(levels):
                left = total[value]
                if last < 0:
                    flat[row, value], left = left, 0
                for level in range(levels if last >= 0 else 0):
                    gene = regulators[row, last]
                    for cell in range(value, filled, levels):
                        n = 0
                        for w in range(words):
                            n += popcount(masks[cell, w] & before[gene, level, w])
                        flat[row, level * filled + cell] = n
                        left -= n
                unmatched[row, value] = left
        first = end

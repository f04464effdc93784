"""Contingency tables of regulator patterns against a target's next value, by AND and popcount."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grnopt._base.arrays import Bools, Floats, Ints, Values
from grnopt._base.kernels import kernel, popcount
from grnopt.data.states import MISSING, States
from grnopt.topology.wiring import Sets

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
        self._complete = np.asarray((before != MISSING).all(axis=0))

    @classmethod
    def of(cls, states: States) -> Transitions:
        """The adjacent observations. A clamped gene's own transitions are left out."""
        rows = states.adjacent
        free = states.clamps[states.series[rows]] == MISSING
        after = np.where(free, states.values[rows + 1], np.int8(MISSING))
        return cls(states.values[rows], after, states.levels)

    def count(self, target: int, sets: Sets) -> Counts:
        table, unmatched = _count(
            self._before,
            self._complete,
            self._after[target],
            sets.regulators,
            sets.sizes,
            self.levels ** sets.regulators.shape[1],
        )
        return Counts(table, self._totals[target], sets.sizes, unmatched)

    def score(self, target: int, sets: Sets, scorer: Callable[[Counts, Sets], Floats]) -> Floats:
        """``scorer(counts, sets)`` over all the sets, in blocks that bound the memory."""
        n, width = sets.regulators.shape
        block = max(_CELLS_AT_ONCE // self.levels**width, 1)
        if n <= block:
            return scorer(self.count(target, sets), sets)
        parts = (Sets._make(a[i : i + block] for a in sets) for i in range(0, n, block))
        return np.concatenate([scorer(self.count(target, part), part) for part in parts])

    def table(self, target: int, regulators: tuple[int, ...]) -> Floats:
        """(patterns, levels) counts for one set."""
        if not (size := len(regulators)):
            return np.array(self._totals[target : target + 1], float)
        one = np.array([regulators], np.int32), np.zeros((1, size), np.int8)
        sets = Sets(*one, np.zeros(1, np.int8), np.array([size], np.int32))
        return np.array(self.count(target, sets).table[0], float)


def _pack(values: Values, levels: int) -> Words:
    """(genes, levels, words): bit t says that the gene is at that level in transition t."""
    n, genes = values.shape
    flags = np.zeros((genes, levels, -(-n // 64) * 64), bool)
    flags[:, :, :n] = values.T[:, None, :] == np.arange(levels, dtype=np.int8)[:, None]
    return np.packbits(flags, axis=2, bitorder="little").view(np.uint64)


@kernel
def _count(
    before: Words, complete: Bools, after: Words, regulators: Ints, sizes: Ints, n_patterns: int
) -> tuple[Ints, Ints]:
    """The transitions are split once by the regulators that a run of rows shares, into a mask for
    each (pattern, value). A row then costs a popcount of each mask with its last regulator."""
    n, (levels, words) = len(sizes), after.shape
    n_cells = n_patterns * levels
    cells, unmatched = np.empty((n, n_cells), np.int32), np.empty((n, levels), np.int32)
    masks = np.empty((max(n_patterns, levels), words), np.uint64)
    held, lost = np.empty(len(masks), np.int32), np.empty(levels, np.int32)
    filled = 0
    for row in range(n):
        last = sizes[row] - 1
        shared = row > 0 and sizes[row - 1] == sizes[row]
        for i in range(last):
            shared &= regulators[row, i] == regulators[row - 1, i]
        if not shared:
            filled = _split(before, after, regulators[row, : max(last, 0)], masks, held, lost)
        for value in range(levels):
            unmatched[row, value] = lost[value]
        gene = np.uint32(regulators[row, last] if last >= 0 else 0)
        if levels == 2 and last >= 0 and complete[gene]:
            for pair in range(filled // 2):
                at, off, on = np.uint32(2 * pair), 0, 0
                for w in range(words):
                    off += popcount(masks[at, w] & before[gene, 1, w])
                    on += popcount(masks[at + 1, w] & before[gene, 1, w])
                cells[row, at], cells[row, at + 1] = held[at] - off, held[at + 1] - on
                cells[row, filled + at], cells[row, filled + at + 1] = off, on
        else:
            for cell in range(filled):
                left = held[cell]
                for level in range(levels if last >= 0 else 0):
                    found = 0
                    for w in range(words):
                        found += popcount(masks[cell, w] & before[gene, level, w])
                    cells[row, level * filled + cell] = found
                    left -= found
                if last < 0:
                    cells[row, cell] = left
                elif left:
                    unmatched[row, cell % levels] += left
        for cell in range(filled * levels if last >= 0 else filled, n_cells):
            cells[row, cell] = 0
    return cells.reshape(n, n_patterns, levels), unmatched


@kernel
def _split(before: Words, after: Words, shared: Ints, masks: Words, held: Ints, lost: Ints) -> int:
    """Fill masks[pattern * levels + value], the count in each, and for each value the count of
    transitions that are in none. Returns the number of masks."""
    levels, words = after.shape
    for value in range(levels):
        lost[value] = 0
        for w in range(words):
            masks[value, w] = after[value, w]
            lost[value] += popcount(after[value, w])
    filled: int = levels
    for gene in shared:
        for level in range(levels - 1, -1, -1):
            for cell in range(filled):
                for w in range(words):
                    masks[level * filled + cell, w] = masks[cell, w] & before[gene, level, w]
        filled *= levels
    for cell in range(filled):
        held[cell] = 0
        for w in range(words):
            held[cell] += popcount(masks[cell, w])
        lost[cell % levels] -= held[cell]
    return filled

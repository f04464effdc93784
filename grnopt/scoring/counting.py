"""Contingency tables of regulator patterns against a target's next value, by AND and popcount."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grnopt._base.arrays import Bools, Floats, Ints, Values
from grnopt._base.kernels import kernel, popcount
from grnopt.data.states import MISSING, States
from grnopt.topology.wiring import Sets

Words = NDArray[np.uint64]

_CELLS_AT_ONCE = 1 << 17  # so that a block of tables stays in the processor's cache
_SIDE_BY_SIDE = 256  # sets, likewise for their last regulators' bits


class Counts(NamedTuple):
    """The tables of many regulator sets for one target.

    Attributes:
        table: int32 (sets, patterns, levels): how often each pattern led to each value. The first
            regulator is the lowest digit; a set of size k fills the first levels^k patterns. In
            memory the sets come last, so a kernel is quickest with them in its innermost loop.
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
        self._before = _pack(before, levels).transpose(1, 2, 0).copy()  # genes side by side
        self._after = _pack(after, levels)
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
        (n, width), (levels, words, _) = sets.regulators.shape, self._before.shape
        table = np.empty((levels**width, levels, n), np.int32)
        unmatched = np.empty((levels, n), np.int32)
        masks = np.empty((max(len(table), levels), words), np.uint64)
        bits = np.empty((words, min(n, _SIDE_BY_SIDE) + 8), np.uint64)  # 2 kB apart would collide
        _count(
            self._before, self._complete, self._after[target], sets.regulators, sets.sizes,
            table.reshape(len(table) * levels, n), unmatched, masks, bits, np.empty(n, np.uint32),
        )  # fmt: skip
        return Counts(table.transpose(2, 0, 1), self._totals[target], sets.sizes, unmatched.T)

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
    before: Words, complete: Bools, after: Words, regulators: Ints, sizes: Ints,
    cells: Ints, unmatched: Ints, masks: Words, bits: Words, genes: Ints,
) -> None:  # fmt: skip
    """Fill in (patterns x levels, sets) counts, and (levels, sets) what is in no pattern.

    The transitions are split once by the regulators that a run of rows shares, into a mask for
    each (pattern, value). A row then costs a popcount of each mask with its last regulator, and
    the rows of a run go side by side in vector instructions. The last three arrays are room for
    that: a kernel that allocates nothing compiles much sooner.
    """
    n, (levels, words), first = len(sizes), after.shape, 0
    while first < n:
        last, end = sizes[first] - 1, first + 1
        while end < min(n, first + _SIDE_BY_SIDE) and sizes[end] == sizes[first]:
            shared = True
            for i in range(last):
                shared &= regulators[np.uint64(end), i] == regulators[np.uint64(first), i]
            if not shared:
                break
            end += 1
        for value in range(levels):
            for w in range(words):
                masks[value, w] = after[value, w]
        filled = levels
        for i in range(last):
            for level in range(levels - 1, -1, -1):
                for w in range(words):
                    word = before[level, w, regulators[first, i]]
                    for cell in range(filled):
                        masks[level * filled + cell, w] = masks[cell, w] & word
            filled *= levels
        at, run, gaps = np.uint64(first), np.uint64(end - first), False
        for j in range(run if last >= 0 else np.uint64(0)):
            genes[j] = regulators[at + j, last]
            gaps |= not complete[genes[j]]
        # Without gaps, level 0 has what the other levels leave; with gaps, that is unmatched.
        for value in range(levels):
            lost = 0
            for w in range(words):
                lost += popcount(after[value, w])
            for cell in range(value, len(cells), levels):
                held = 0
                for w in range(words if cell < filled and not gaps else 0):
                    held += popcount(masks[cell, w])
                lost -= held
                for j in range(run):
                    cells[cell, at + j] = held
            for j in range(run):
                unmatched[value, at + j] = lost
        for level in range(1 - gaps, levels if last >= 0 else 0):
            for w in range(words):
                for j in range(run):
                    bits[w, j] = before[level, w, genes[j]]
            for cell in range(filled):
                own = level * filled + cell
                for w in range(words):
                    mask = masks[cell, w]
                    for j in range(run if mask else np.uint64(0)):
                        cells[own, at + j] += popcount(mask & bits[w, j])
                for j in range(run):
                    if gaps:
                        unmatched[cell % levels, at + j] -= cells[own, at + j]
                    else:
                        cells[cell, at + j] -= cells[own, at + j]
        first = end

"""Finding the cycles of a synchronous network and counting the states that lead to each."""

from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Bits, Ints
from grnopt._base.kernels import kernel

from .dynamics import Dynamics

MAX_CYCLES = 1 << 20
_MOST_VISITS = 1 << 22  # states that sampling remembers
_MOST_UPDATES = 1 << 29  # genes x states that sampling computes


class Cycles(NamedTuple):
    """For each cycle: one of its states, its length, and how many starts led to it."""

    states: Bits
    lengths: Ints
    basins: Ints


def _subset_sums(weights: Ints) -> Ints:
    """For each row and each code, the sum of the columns whose bits the code has."""
    sums = np.zeros((len(weights), 1 << weights.shape[1]), np.int64)
    for bit, column in enumerate(weights.T):
        np.add(sums[:, : 1 << bit], column[:, None], out=sums[:, 1 << bit : 2 << bit])
    return sums


def from_all_states(dynamics: Dynamics, base: Bits, free: Ints) -> Cycles | None:
    """Start from every value of the free genes, the others as in `base`. None if the cycles are
    more than MAX_CYCLES."""
    n_free, weights = len(free), np.zeros((len(free), len(base)), np.int64)
    rows, regulators = np.full(len(base), -1), dynamics.regulators.astype(int)
    # A state's code has a bit for each free gene. The highest bits cost most for each gene that
    # they regulate, so they go to the genes with the fewest targets.
    free = free[np.argsort(-np.bincount(regulators, minlength=len(base))[free], kind="stable")]
    rows[free] = np.arange(n_free)
    readers = rows[dynamics.targets]
    own = readers >= 0
    weights[readers[own], regulators[own]] = dynamics.weights[own]
    # A pattern is a sum over regulators, so it splits into one term for each half of the code.
    half, reads = min(n_free, 12), weights[:, free]
    low, high = _subset_sums(reads[:, :half]), _subset_sums(reads[:, half:])
    high += (weights @ base + dynamics.offsets[free].astype(int))[:, None]
    successors = np.empty(1 << n_free, np.uint32)
    _successors(low.astype(np.uint32), high, reads[:, half:].copy(), dynamics.tables, successors)
    found = np.zeros((min(len(successors), MAX_CYCLES), 3), np.int64)
    n_cycles = _label(successors, np.zeros(len(successors), np.int32), found)
    if n_cycles < 0:
        return None
    codes, lengths, basins = found[:n_cycles].T
    states = np.tile(base, (n_cycles, 1))
    states[:, free] = codes[:, None] >> np.arange(n_free) & 1
    return Cycles(states, lengths, basins)


@kernel
def _successors(low: Ints, high: Ints, reads: Ints, tables: Bits, successors: Ints) -> None:
    """Each block of codes copies the one that lacks its top bit, and redoes that bit's targets."""
    size, top = low.shape[1], -1
    for block in range(high.shape[1]):
        if block == 1 << (top + 1):
            top += 1
        out = successors[block * size : (block + 1) * size]
        if block:
            like = successors[(block - (1 << top)) * size :]
            for i in range(size):
                out[i] = like[i]
        else:
            for i in range(size):
                out[i] = 0
        for gene in range(len(low)):
            if block == 0 or reads[gene, top]:
                table, patterns = tables[high[gene, block] :], low[gene]
                for i in range(size):
                    out[i] = np.int64(out[i]) & ~(1 << gene) | np.int64(table[patterns[i]]) << gene


@kernel
def _label(successors: Ints, labels: Ints, found: Ints) -> int:
    """Fill `found` with a code, length and basin for each cycle; return how many, or -1 if full.

    Only states that are some state's successor get a label, and those are usually few.
    """
    n_cycles = 0
    for first in successors:
        if labels[first] == 0:
            state = first
            while labels[state] == 0:
                labels[state] = -1
                state = successors[state]
            label = labels[state]
            if label < 0:  # the path has met itself
                if n_cycles == len(found):
                    return -1
                length, other = 1, successors[state]
                while other != state:
                    length, other = length + 1, successors[other]
                found[n_cycles, 0], found[n_cycles, 1] = state, length
                n_cycles += 1
                label = n_cycles
            state = first
            while labels[state] < 0:
                labels[state] = label
                state = successors[state]
        found[labels[first] - 1, 2] += 1
    return n_cycles


def from_starts(dynamics: Dynamics, starts: Bits, rng: np.random.Generator) -> Cycles:
    """Follow the starts in turn, until all have settled or the allowance of steps is spent."""
    n_genes = starts.shape[1]
    order = np.argsort(dynamics.regulators, kind="stable")
    bounds = np.searchsorted(dynamics.regulators[order], np.arange(n_genes + 1, dtype=np.uint64))
    # A state is known by the xor of a random word for each gene that is on (Zobrist hashing). With
    # at most 2^22 states, two share their 64 bits in fewer than one run in a million.
    words = rng.integers(-(1 << 63), 1 << 63, n_genes + 1)
    allowance = min(_MOST_VISITS, _MOST_UPDATES // n_genes)
    found = np.zeros((len(starts), 2), np.int64)
    states = starts.copy()
    n_cycles = _follow(
        bounds.astype(np.uint64),
        dynamics.targets[order].astype(np.uint64),
        dynamics.weights[order],
        dynamics.tables,
        dynamics.offsets.astype(np.int64),
        words,
        allowance,
        states,
        found,
    )
    return Cycles(states[:n_cycles], *found[:n_cycles].T)


@kernel
def _follow(
    bounds: Ints,
    targets: Ints,
    weights: Ints,
    tables: Bits,
    offsets: Ints,
    words: Ints,
    allowance: int,
    states: Bits,
    found: Ints,
) -> int:
    """Overwrite `states` with one state of each cycle, and fill `found` with lengths and basins.

    A start stops at any state seen before, and only genes that change touch their targets.
    """
    n_genes = states.shape[1]
    state, patterns = np.zeros(n_genes, np.uint8), offsets[:n_genes].copy()
    following, changed = np.empty(n_genes, np.uint8), np.empty(n_genes, np.int64)
    keys, labels = np.empty(allowance, np.int64), np.empty(allowance, np.int32)
    slots = np.zeros(1 << 16, np.int32)  # open addressing: 1 + the index into keys
    key, n_seen, n_cycles = int(words[n_genes]), 0, 0
    for start in states:
        first = n_seen
        for gene in range(n_genes):
            following[gene] = start[gene]
        while True:
            n_changed = 0
            for gene in range(n_genes):
                changed[n_changed] = gene
                n_changed += following[gene] != state[gene]
            for gene in changed[:n_changed]:
                state[gene] ^= 1
                key ^= int(words[gene])
                sign = 2 * np.int64(state[gene]) - 1
                for edge in range(bounds[gene], bounds[gene + 1]):
                    patterns[targets[edge]] += sign * weights[edge]
            slot = _slot(slots, keys, key)
            if slots[slot]:
                break
            if n_seen == allowance:
                return n_cycles
            keys[n_seen], slots[slot] = key, n_seen + 1
            n_seen += 1
            if 2 * n_seen > len(slots):
                slots = np.zeros(4 * len(slots), np.int32)
                for seen in range(n_seen):
                    slots[_slot(slots, keys, int(keys[seen]))] = seen + 1
            for gene in range(n_genes):
                following[gene] = tables[np.uint64(patterns[gene])]
        met = slots[slot] - 1
        if met >= first:
            labels[met], found[n_cycles, 0] = n_cycles, n_seen - met
            for gene in range(n_genes):
                states[n_cycles, gene] = state[gene]
            n_cycles += 1
        for seen in range(first, n_seen):
            labels[seen] = labels[met]
        found[labels[met], 1] += 1
    return n_cycles


@kernel
def _slot(slots: Ints, keys: Ints, key: int) -> int:
    """Where the key is, or else the empty slot where it belongs."""
    slot = key & (len(slots) - 1)
    while slots[slot] and keys[slots[slot] - 1] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return slot

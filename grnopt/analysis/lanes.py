"""Many runs of several Boolean networks at once: a bit for each run, 64 in a word."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from grnopt._base.arrays import Bits, Bools, Floats, Ints
from grnopt._base.kernels import kernel, popcount
from grnopt.data.prior import MAX_REGULATORS
from grnopt.networks.network import Network

Words = NDArray[np.uint64]
_NONE, _ALL = np.uint64(0), ~np.uint64(0)
_DEEPEST = MAX_REGULATORS + 1


class Lanes(NamedTuple):
    """The networks' distinct rules in flat arrays, as in `Dynamics`.

    Attributes:
        rules: (networks, genes), which of them each gene follows.
        rates, noises: (networks, genes). A gene that is an input has the rate 0.
    """

    regulators: Ints
    starts: Ints
    tables: Bits
    offsets: Ints
    rules: Ints
    rates: Floats
    noises: Floats

    @classmethod
    def of(cls, networks: Sequence[Network], genes: Sequence[str]) -> Lanes:
        index, distinct = {g: i for i, g in enumerate(genes)}, dict[tuple[object, bytes], int]()
        every = [network.rules[gene] for network in networks for gene in genes]
        numbers = [
            distinct.setdefault((rule.regulators, rule.table.tobytes()), len(distinct))
            for rule in every
        ]
        kept = [every[i] for i in np.unique(numbers, return_index=True)[1]]
        is_input = np.reshape([rule.is_input for rule in every], (len(networks), -1))
        order = networks[0].rates.index.get_indexer(pd.Index(genes))
        return cls(
            np.array([index[name] for rule in kept for name in rule.regulators], np.int64),
            np.cumsum([0, *(len(rule.regulators) for rule in kept)]),
            np.concatenate([rule.table for rule in kept]),
            np.cumsum([0, *(len(rule.table) for rule in kept)]),
            np.reshape(numbers, is_input.shape),
            np.array([network.rates.to_numpy()[order] for network in networks]) * ~is_input,
            np.array([[network.noise] * len(genes) for network in networks]),
        )

    def first(self, on: Floats, n_words: int, rng: np.random.Generator) -> Words:
        """(networks, genes, words) in which each gene is on with its probability."""
        bits = rng.random((len(self.rules), len(on), 64 * n_words), np.float32) < on[:, None]
        return np.packbits(bits, axis=2).view(np.uint64)

    def step(self, states: Words, held: Bools, rng: np.random.Generator) -> Words:
        """The next states. Holding a gene changes no other gene's luck."""
        return _step(*self, states, held, rng.integers(1 << 63, dtype=np.uint64))

    def disagreements(self, states: Words) -> Ints:
        """(networks, networks, genes): in how many of the first's states their rules differ."""
        by_gene = np.ascontiguousarray(states.swapaxes(0, 1)).reshape(states.shape[1], -1)
        return _disagreements(*self[:5], by_gene).transpose(1, 2, 0)


@kernel
def _apply(regulators: Ints, table: Bits, states: Words, work: Words) -> None:
    """Leave in `work[0]` what the rule says of these (genes, words).

    Two answers for patterns that differ in one regulator are merged as soon as both are there.
    """
    top = 0
    for pattern in range(len(table)):
        says = _ALL if table[pattern] else _NONE
        for word in range(states.shape[1]):
            work[top, word] = says
        level = 0
        while pattern >> level & 1:
            regulator, level, top = regulators[level], level + 1, top - 1
            for word in range(states.shape[1]):
                on = states[regulator, word]
                work[top, word] = (work[top, word] & ~on) | (work[top + 1, word] & on)
        top += 1


@kernel
def _chance(p: float, seed: np.uint64) -> tuple[np.uint64, np.uint64]:
    """A word whose bits are set with probability p, and the next seed.

    Each bit is a uniform number's comparison with p, digit by binary digit until it is decided.
    The digits are from SplitMix64.
    """
    below, undecided = (_ALL if p >= 1 else _NONE), (_ALL if 0 < p < 1 else _NONE)
    coming = np.int64(p * 2.0**62) << 2  # p's digits, of which the next is the sign
    while undecided:
        seed += np.uint64(0x9E3779B97F4A7C15)
        digits = (seed ^ (seed >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        digits = (digits ^ (digits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        digits ^= digits >> np.uint64(31)
        own, coming = np.uint64(coming >> 63), coming << 1
        below |= undecided & own & ~digits
        undecided &= ~(own ^ digits)
    return below, seed


@kernel
def _step(
    regulators: Ints,
    starts: Ints,
    tables: Bits,
    offsets: Ints,
    rules: Ints,
    rates: Floats,
    noises: Floats,
    states: Words,
    held: Bools,
    seed: np.uint64,
) -> Words:
    following, work = states.copy(), np.empty((_DEEPEST, states.shape[2]), np.uint64)
    for network in range(len(states)):
        now = states[network]
        for gene in range(len(now)):
            rule = rules[network, gene]
            own = regulators[starts[rule] : starts[rule + 1]]
            _apply(own, tables[offsets[rule] : offsets[rule + 1]], now, work)
            for word in range(now.shape[1]):
                updated, seed = _chance(rates[network, gene], seed)
                flipped, seed = _chance(noises[network, gene], seed)
                if not held[gene]:
                    new = work[0, word] ^ flipped
                    following[network, gene, word] ^= updated & (new ^ now[gene, word])
    return following


@kernel
def _disagreements(
    regulators: Ints, starts: Ints, tables: Bits, offsets: Ints, rules: Ints, states: Words
) -> Ints:
    """(genes, networks, networks), from each gene's words in one network after another."""
    (n_networks, n_genes), n_words = rules.shape, states.shape[1] // len(rules)
    counts = np.zeros((n_genes, n_networks, n_networks), np.int64)
    # A rule's answer lands in the row of the first network that has it, and uses those after it.
    says = np.empty((n_networks + _DEEPEST, n_networks, n_words), np.uint64)
    work, rows = says.reshape(len(says), -1), np.empty(len(starts), np.int64)
    for gene in range(n_genes):
        for network in range(n_networks):
            rows[rules[network, gene]] = -1
        for network in range(n_networks):
            rule = rules[network, gene]
            if rows[rule] < 0:
                own, rows[rule] = regulators[starts[rule] : starts[rule + 1]], network
                _apply(own, tables[offsets[rule] : offsets[rule + 1]], states, work[network:])
        for truth in range(n_networks):
            for rival in range(n_networks):
                first, second, count = rows[rules[truth, gene]], rows[rules[rival, gene]], 0
                for word in range(n_words if first != second else 0):
                    count += popcount(says[first, truth, word] ^ says[second, truth, word])
                counts[gene, truth, rival] = count
    return counts

"""Beliefs about hidden and misread Boolean values, by belief propagation through the rules.

One forward pass is the factored filter (Boyen and Koller 1998): it carries each gene's marginal as
if the genes were independent, and each value updates its regulators before the next is scored.
Further passes, back and forth, smooth. The cost is linear in the number of genes.

Beliefs are kept as odds. A *mean* is that of a value coded as -1 and +1.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.kernels import kernel
from grnopt.topology.space import Space

_SUREST = 1e150  # odds; the messages of a hub's targets could leave the range of a float


class SoftRules(NamedTuple):
    """Rules that give a mean for each pattern. A rule may be the sum of several tables.

    Attributes:
        inputs, n_inputs: (rules, width) each rule's regulators, and how many they are.
        firsts: rule r has the tables firsts[r]:firsts[r + 1].
        slots, sizes: (tables, width) which of its rule's inputs a table reads, and how many.
        starts: where each table begins in `means`.
    """

    inputs: Ints
    n_inputs: Ints
    firsts: Ints
    slots: Ints
    sizes: Ints
    starts: Ints
    means: Floats

    @classmethod
    def of(cls, rules: Sequence[Sequence[tuple[Sequence[int], Floats]]]) -> Self:
        """From the regulators and the means of each table of each rule."""
        genes = [sorted({gene for own, _ in rule for gene in own}) for rule in rules]
        pairs = zip(genes, rules, strict=True)
        places = [map(every.index, own) for every, rule in pairs for own, _ in rule]
        inputs, slots = Space.rows(genes), Space.rows(places)
        n_inputs, sizes = ((rows >= 0).sum(axis=1, dtype=np.int32) for rows in (inputs, slots))
        tables = [means for rule in rules for _, means in rule]
        firsts, starts = np.cumsum([0, *map(len, rules)]), np.cumsum([0, *map(len, tables)])
        return cls(inputs, n_inputs, firsts, slots, sizes, starts, np.concatenate(tables))


class Beliefs(NamedTuple):
    """What speaks for each value's being on. All but `known` and `messages` are (rows, genes).

    Attributes:
        seen: its observation: 0 or infinity if that is certain, and 1 if there is none.
        free: whether it follows its rule from the row before.
        known: the rows that are certain throughout, and need no messages.
        ahead, onward: its own rule, and the product of its targets' messages.
        messages: (rows, edges) to each input of each gene in turn, from the row after.
    """

    seen: Floats
    free: Bools
    known: Bools
    ahead: Floats
    onward: Floats
    messages: Floats

    @classmethod
    def of(cls, seen: Floats, free: Bools, n_edges: int, known: Bools | None = None) -> Self:
        """Before any rule has spoken, from the observations' means.

        Smoothing needs room for the messages of all `n_edges`. With 0, each pass starts afresh.
        """
        with np.errstate(divide="ignore"):
            odds = np.ascontiguousarray((1 + seen) / (1 - seen))
        known = np.zeros(len(seen), bool) if known is None else known
        ahead, onward = np.ones((2, *seen.shape))
        return cls(
            odds, np.array(free, order="C"), known, ahead, onward, np.ones((len(seen), n_edges))
        )

    def propagate(
        self, rules: SoftRules, rows: Ints, noise: float = 0.0, *, index: Ints | None = None,
        tallies: Floats | None = None,
    ) -> Floats:  # fmt: skip
        """Update each of these rows in turn, and the one before it. If the pass is forward and
        afresh, it returns the factored filter's log likelihood of those rows, for each network.

        Args:
            noise: the chance that a rule is not followed, beyond what its means say.
            index: in network i, gene g follows rule ``index[i, g]``. By default it follows rule g.
            tallies: (2, entries of `rules.means`). The first row gains the chance that an entry's
                pattern occurred, and the second is multiplied by the odds for the entry's being on.
        """
        index = np.arange(len(rules.inputs))[None] if index is None else index
        tallies = np.empty((2, 0)) if tallies is None else tallies
        return _propagate(self, rules, index, rows, 1 - 2 * noise, tallies)

    @staticmethod
    def means(odds: Floats) -> Floats:
        return 1 - 2 / (1 + odds)


@kernel
def _propagate(
    beliefs: Beliefs, rules: SoftRules, index: Ints, rows: Ints, obeyed: float, tallies: Floats
) -> Floats:
    """For each network, the log of the chance that each observation had when its turn came."""
    seen, free, known, ahead, onward, messages = beliefs
    inputs, n_inputs, firsts, slots, sizes, starts, means = rules
    on, slopes = np.empty(inputs.shape[1]), np.empty(inputs.shape[1])
    folded, weights = np.empty(2 << slots.shape[1]), np.empty(1 << slots.shape[1])
    totals, kept, tallied = np.zeros(len(index)), messages.size > 0, tallies.size > 0
    for network in range(len(index)):
        for turn in rows[: 0 if kept else len(rows)]:
            for gene in range(index.shape[1]):
                onward[turn - 1, gene] = onward[turn, gene] = 1
        product = 1.0
        for turn in rows:
            row, before, certain, edge = np.uint64(turn), np.uint64(turn - 1), known[turn - 1], 0
            for gene in range(index.shape[1]):
                rule = np.uint32(index[network, gene])
                first, edge, n = (
                    np.uint64(edge),
                    edge + n_inputs[rule],
                    0 if certain else n_inputs[rule],
                )
                if not free[row, gene]:
                    continue
                for i in range(np.uint64(n)):  # all that is known of it, less this gene's message
                    r, own = (
                        np.uint32(inputs[rule, i]),
                        messages[before, first + i] if kept else 1.0,
                    )
                    on[i] = 1 - own / (own + seen[before, r] * ahead[before, r] * onward[before, r])
                    slopes[i] = 0
                mean, after = 0.0, 1 - 2 / (1 + seen[row, gene] * onward[row, gene])
                for table in range(np.uint64(firsts[rule]), np.uint64(firsts[rule + np.uint32(1)])):
                    size, start = 0 if certain else sizes[table], starts[table]
                    for j in range(sizes[table] - size):
                        r = np.uint32(inputs[rule, np.uint32(slots[table, j])])
                        start += int(seen[before, r] > 0) << j
                    # Average out one regulator after another, from the last; level i of the result
                    # is folded[2^i:2^(i + 1)]. Going back up gives the slope in each regulator.
                    for i in range(np.uint64(1 << size)):
                        folded[i + np.uint64(1 << size)] = obeyed * means[i + np.uint64(start)]
                    for level in range(size - 1, -1, -1):
                        half, p = np.uint64(1 << level), on[np.uint32(slots[table, level])]
                        for at in range(half, half + half):
                            low = folded[at + half]
                            folded[at] = low + p * (folded[at + half + half] - low)
                    mean, weights[0] = mean + folded[1], 1
                    for level in range(size if after or tallied else 0):
                        half, slot = np.uint64(1 << level), np.uint32(slots[table, level])
                        p, slope = on[slot], 0.0
                        for at in range(half):
                            lower, weight = at + half + half, weights[at]
                            slope += weight * (folded[lower + half] - folded[lower])
                            weights[at], weights[at + half] = weight - weight * p, weight * p
                        slopes[slot] += slope
                    for k in range(1 << size if tallied else 0):
                        entry, weight, lift = start + k, weights[k], after * obeyed
                        tallies[0, entry] += weight * (1 + lift * means[entry]) / (1 + after * mean)
                        rest = 1 + after * mean - weight * lift * means[entry]
                        odds = tallies[1, entry] * (rest + weight * lift) / (rest - weight * lift)
                        tallies[1, entry] = min(max(odds, 1 / _SUREST), _SUREST)
                ahead[row, gene] = (1 + mean) / (1 - mean)
                product *= (1 + after * mean) / 2 if after else 1
                if not product > 1e-100:  # after an impossible value, it is NaN
                    totals[network] += np.log(product) if product > 0 else -np.inf
                    product = 1.0
                for i in range(np.uint64(n if after or kept else 0)):
                    r, if_off = np.uint32(inputs[rule, i]), 1 + after * (mean - on[i] * slopes[i])
                    change = message = (if_off + after * slopes[i]) / if_off
                    if kept:
                        change /= messages[before, first + i]
                        messages[before, first + i] = message
                    onward[before, r] = min(max(onward[before, r] * change, 1 / _SUREST), _SUREST)
        totals[network] += np.log(product)
    return totals

"""The factored filter's kernels: each gene's marginal is carried through a gap as if the genes
were independent (Boyen and Koller 1998; Murphy and Weiss 2001), at a cost linear in their number.
The values of one time point are taken in turn, each updating the marginals of its regulators.
"""

import numpy as np

from grnopt import Bits, Floats, Ints, kernel

from .evidence import HELD, STEP, UNSEEN, Data


@kernel
def _pattern(words: Ints, rule: int, values: Bits, row: int) -> int:
    pattern = 0
    for j in range(words[rule]):
        pattern |= int(values[row, np.uint32(words[np.uint64(rule + 1 + j)])]) << j
    return pattern


@kernel
def add_adjacent(
    words: Ints,
    starts: Ints,
    index: Ints,
    log_weights: Floats,
    kinds: Bits,
    values: Bits,
    rows: Ints,
    out: Floats,
) -> None:
    """Add the closed form for rows that follow a known state, worked out once for each rule."""
    terms = np.empty(len(starts), np.float64)
    terms[:] = np.nan
    for network in range(len(index)):
        for gene in range(index.shape[1]):
            used = index[network, gene]
            if np.isnan(terms[used]):
                rule, total = starts[used], 0.0
                for row in rows:
                    y = words[rule + 1 + words[rule] + _pattern(words, rule, values, row - 1)]
                    total += log_weights[kinds[row, gene], y]
                terms[used] = total
            out[network] += terms[used]


@kernel
def _forward(
    words: Ints,
    tables: Floats,
    rules: Ints,
    data: Data,
    rows: Ints,
    marginals: Floats,
    tree: Floats,
) -> float:
    """Fill in P(gene on | the data so far) at these rows, and return their log-likelihood.

    `tables` lies parallel to `words`, and holds the chance that each entry is 1.
    """
    weights, kinds, values, first, known = data
    total, product = 0.0, 1.0
    before = np.empty(len(rules), np.float64)
    for row in rows:
        for gene in range(len(rules)):
            before[gene] = marginals[row - 1, gene]
        for gene in range(len(rules)):
            rule, kind = rules[gene], kinds[row, gene]
            size = 0 if first[row] or known[row - 1] else words[rule]
            table = rule + 1 + words[rule]
            if not first[row] and known[row - 1]:
                table += _pattern(words, rule, values, row - 1)
            # Average out one regulator at a time, the last first: tree[n : 2n] is the table on
            # the log2(n) that are left. A regulator that does not act changes no bit.
            for i in range(1 << size):
                tree[np.uint64(i + (1 << size))] = tables[np.uint64(table + i)]
            for j in range(size - 1, -1, -1):
                on, n = before[np.uint32(words[rule + 1 + j])], np.uint64(1 << j)
                for at in range(n, n + n):
                    tree[at] = tree[at + n] + on * (tree[at + n + n] - tree[at + n])
            y = tree[1]
            off = (1 - y) * weights[kind, 0, 0] + y * weights[kind, 1, 0]
            on = (1 - y) * weights[kind, 0, 1] + y * weights[kind, 1, 1]
            chance = off + on
            if chance <= 0:
                return -np.inf
            marginals[row, gene] = on / chance
            product *= chance
            if product < 1e-100:
                total, product = total + np.log(product), 1.0
            if kind >= STEP + UNSEEN:
                continue
            # What was recorded also tells of the regulators, and so of their other targets.
            # A marginal m moves by m (1 - m) d(log chance)/dm; the tree is retraced to get that.
            tree[1] = (weights[kind, 1, 1] + weights[kind, 1, 0]) / chance
            tree[1] -= (weights[kind, 0, 1] + weights[kind, 0, 0]) / chance
            for j in range(size):
                regulator, n = np.uint32(words[rule + 1 + j]), np.uint64(1 << j)
                on, slope = before[regulator], 0.0
                for at in range(n, n + n):
                    slope += tree[at] * (tree[at + n + n] - tree[at + n])
                    tree[at + n], tree[at + n + n] = tree[at] * (1 - on), tree[at] * on
                before[regulator] = min(max(on + on * (1 - on) * slope, 0.0), 1.0)
    return float(total + np.log(product))


@kernel
def add_hidden(
    words: Ints,
    starts: Ints,
    index: Ints,
    data: Data,
    rows: Ints,
    out: Floats,
) -> None:
    """Add each network's approximate log-likelihood of these rows."""
    tables, scratch = np.empty(len(words), np.float64), np.empty(2 * len(words), np.float64)
    for i in range(len(words)):
        tables[i] = words[i]
    marginals, rules = np.empty(data[1].shape, np.float64), np.empty(index.shape[1], np.int64)
    for network in range(len(index)):
        for gene in range(len(rules)):
            rules[gene] = starts[index[network, gene]]
        out[network] += _forward(words, tables, rules, data, rows, marginals, scratch)


@kernel
def _backward(
    words: Ints,
    tables: Floats,
    rules: Ints,
    data: Data,
    rows: Ints,
    marginals: Floats,
    scratch: Floats,
    visits: Floats,
    odds: Floats,
) -> None:
    """Carry what the later data say back through these rows, none of which starts a series.

    For each table entry, add up the chance that its pattern occurred in `visits`, and multiply
    `odds` by how much likelier the data are if the entry is 1 than if it is 0.
    """
    weights, kinds, values, _, known = data
    later = np.empty(kinds.shape, np.float64)  # P(the later data | gene on), normalised against off
    later[:] = 0.5
    for row in rows[::-1]:
        for gene in range(len(rules)):
            rule, kind, on = rules[gene], kinds[row, gene], later[row, gene]
            if kind >= HELD:
                continue
            size = words[rule]
            table = rule + 1 + size
            if_off = weights[kind, 0, 0] * (1 - on) + weights[kind, 0, 1] * on
            if_on = weights[kind, 1, 0] * (1 - on) + weights[kind, 1, 1] * on
            if known[row - 1]:
                entry = table + _pattern(words, rule, values, row - 1)
                visits[entry] += 1
                odds[entry] = min(max(odds[entry] * if_on / if_off, 1e-100), 1e100)
                continue
            scratch[0], lift, total = 1.0, if_on - if_off, if_off
            for j in range(size):
                on = marginals[row - 1, words[rule + 1 + j]]
                for i in range(1 << j):
                    scratch[np.uint64(i + (1 << j))] = scratch[i] * on
                    scratch[i] *= 1 - on
            for i in range(1 << size):
                total += scratch[i] * tables[np.uint64(table + i)] * lift
            for i in range(1 << size):
                at, chance = np.uint64(table + i), scratch[i]
                without = total - chance * tables[at] * lift
                odds[at] = min(max(odds[at] * (1 + chance * lift / without), 1e-100), 1e100)
                scratch[i] = chance * (if_off + tables[at] * lift)
                visits[at] += scratch[i] / total
            for j in range(size - 1, -1, -1):
                share = 0.0
                for i in range(1 << j):
                    share += scratch[np.uint64(i + (1 << j))]
                    scratch[i] += scratch[np.uint64(i + (1 << j))]
                regulator = words[rule + 1 + j]
                prior, old = marginals[row - 1, regulator], later[row - 1, regulator]
                if 1e-9 < prior < 1 - 1e-9:
                    up, down = old * share * (1 - prior), (1 - old) * (total - share) * prior
                    later[row - 1, regulator] = up / (up + down)


@kernel
def refine(
    words: Ints,
    rules: Ints,
    data: Data,
    rows: Ints,
    steps: Ints,
    rounds: int,
    stride: float,
    tables: Floats,
    visits: Floats,
) -> None:
    """Improve the soft `tables` in place by rounds of EM; see `Learner`."""
    marginals, odds = np.empty(data[1].shape, np.float64), np.empty(len(words), np.float64)
    scratch = np.empty(2 * len(words), np.float64)
    for _ in range(rounds):
        _forward(words, tables, rules, data, rows, marginals, scratch)
        for i in range(len(words)):
            visits[i], odds[i] = 0.0, 1.0
        _backward(words, tables, rules, data, steps, marginals, scratch, visits, odds)
        for i in range(len(words)):
            tables[i] += stride * (odds[i] / (1 + odds[i]) - tables[i])

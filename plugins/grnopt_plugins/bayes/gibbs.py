"""Sampling whole networks together with the hidden courses of genes that keep their own time.

For each gene in turn: its observations and its targets' courses are folded into a weight for each
step and value; its regulators, table, rate and noise get Metropolis moves with its own course
summed out; and its course is drawn anew. A slow gene ties each of its values to the next, so
beliefs passed along the rules would come back to confirm themselves. Draws do not.
"""

from typing import NamedTuple

import numpy as np

from grnopt import Bits, Bools, Floats, Ints, Values, kernel

WIDEST = 6  # regulators; a table is then one 64-bit word
_GLIMPSE = 5  # a move is first judged on one part in this many of the steps
_PLAIN = 1.5  # the nats there that are put down to chance
_CONSTANT = 0.8  # the share of proposed halves of a table that are all off or all on


class Data(NamedTuple):
    """Arrays are (genes, steps).

    Attributes:
        seen: 0, 1, or -1 where a value is hidden.
        free: whether the gene follows its rule into this step: not at a start, nor if it is held.
        held: whether it is clamped or an input.
        resting: as in `Observations`.
    """

    seen: Values
    free: Bools
    held: Bools
    resting: Values


class Priors(NamedTuple):
    """Arrays are (targets, regulators) or (targets, choices).

    Attributes:
        odds: what a regulator adds to the log prior; -inf if it is ruled out, +inf if required.
        ordinary: whether it counts towards the size of the set.
        proposals: the running sum of the chances that it is proposed.
        subsets: the log of the number of sets of each size.
        caps: the most regulators of each gene.
        shares: (3, choices) what the shares of sizes, rates and noises are before any gene counts.
    """

    odds: Floats
    ordinary: Bools
    signs: Values
    proposals: Floats
    subsets: Floats
    caps: Ints
    rates: Floats
    noises: Floats
    shares: Floats


class Chain(NamedTuple):
    """One network and its courses.

    Attributes:
        rules: for each gene its size, its choices of rate and noise, then its regulators.
        tables: (genes, 64).
        courses: (genes, steps).
        patterns: (genes, steps), of each gene's regulators.
    """

    rules: Ints
    tables: Bits
    courses: Bits
    patterns: Bits


SIZE, RATE, NOISE, FIRST = range(4)


@kernel
def sweep(
    chain: Chain, data: Data, priors: Priors, misread: float, heed: float, moves: int,
    rng: np.random.Generator,
) -> None:  # fmt: skip
    """Update every gene once. `heed` is the power at which its targets' courses count."""
    n_genes, n_steps = chain.courses.shape
    weights, forward = np.empty((n_steps, 2)), np.empty((n_steps, 2))
    patterns, few = np.empty(n_steps, np.uint8), np.empty(n_steps // _GLIMPSE + 1, np.uint8)
    for gene in range(n_genes):
        rule, table = chain.rules[gene], chain.tables[gene]
        _fold(gene, chain, data, priors, misread, heed, weights)
        shares = priors.shares.copy()
        for other in range(n_genes):
            shares[0, _count(other, chain.rules[other], priors)] += other != gene
            shares[1, chain.rules[other, RATE]] += other != gene
            shares[2, chain.rules[other, NOISE]] += other != gene
        score, glimpse, trial, trial_table = -np.inf, 0.0, rule.copy(), table.copy()
        for move in range(moves + 1):
            for i in range(len(rule)):
                trial[i] = rule[i]
            for i in range(1 << rule[SIZE]):
                trial_table[i] = table[i]
            back = _propose(gene, trial, trial_table, priors, rng) if move else 0.0
            if back == -np.inf:
                continue
            prior = _log_prior(gene, trial, trial_table, priors, shares)
            if prior == -np.inf:
                continue
            # Most moves are plainly bad on a part of the steps. Judging in two stages keeps the
            # posterior, since the second takes back what the first counted (delayed acceptance).
            _patterns(gene, trial, chain.courses, few)
            glimpsed = _forward(gene, trial, trial_table, few, data, priors, weights, forward)
            first = _beyond_chance(glimpsed, glimpse)
            if move and np.log(rng.random()) > first:
                continue
            _patterns(gene, trial, chain.courses, patterns)
            fit = _forward(gene, trial, trial_table, patterns, data, priors, weights, forward)
            if not move or np.log(rng.random()) < prior + fit - score + back - first:
                rule[:], table[:], score, glimpse = trial, trial_table, prior + fit, glimpsed
        _patterns(gene, rule, chain.courses, patterns)
        _forward(gene, rule, table, patterns, data, priors, weights, forward)
        _draw(gene, chain, patterns, data, priors, forward, rng)


@kernel
def _beyond_chance(new: float, old: float) -> float:
    return max(new - old - _PLAIN, 0.0) + min(new - old + _PLAIN, 0.0)


@kernel
def _chances(gene: int, rule: Ints, table: Bits, priors: Priors) -> Floats:
    """(patterns, value now, value next), a self-loop's bit following the value now."""
    rate, noise, own = priors.rates[gene, rule[RATE]], priors.noises[rule[NOISE]], 0
    for i in range(rule[SIZE]):
        own |= (rule[FIRST + i] == gene) << i
    chances = np.empty((1 << rule[SIZE], 2, 2))
    for pattern in range(len(chances)):
        for now in range(2):
            on = (
                rate * (1 - noise if table[pattern & ~own | own * now] else noise)
                + (1 - rate) * now
            )
            chances[pattern, now, 0], chances[pattern, now, 1] = 1 - on, on
    return chances


@kernel
def _fold(
    gene: int,
    chain: Chain,
    data: Data,
    priors: Priors,
    misread: float,
    heed: float,
    weights: Floats,
) -> None:
    for t in range(len(weights)):
        seen, wrong = data.seen[gene, t], 0.0 if data.held[gene, t] else misread
        weights[t, 0], weights[t, 1] = (
            (wrong if seen == 1 else 1 - wrong),
            (wrong if seen == 0 else 1 - wrong),
        )
    for target in range(len(chain.rules)):
        rule, course = chain.rules[target], chain.courses[target]
        for i in range(rule[SIZE] if target != gene else 0):
            if rule[FIRST + i] == gene:
                chances = _chances(target, rule, chain.tables[target], priors) ** heed
                for t in range(len(weights) - 1):
                    if data.free[target, t + 1]:
                        off = np.int64(chain.patterns[target, t]) & ~(1 << i)
                        weights[t, 0] *= chances[off, course[t], course[t + 1]]
                        weights[t, 1] *= chances[off | 1 << i, course[t], course[t + 1]]
    for t in range(len(weights)):
        total = weights[t, 0] + weights[t, 1] + 1e-300
        weights[t, 0], weights[t, 1] = weights[t, 0] / total, weights[t, 1] / total


@kernel
def _patterns(gene: int, rule: Ints, courses: Bits, patterns: Bits) -> None:
    patterns[:] = 0
    for i in range(rule[SIZE]):
        course, shift = courses[rule[FIRST + i]], np.uint8(i)
        for t in range(len(patterns)):
            patterns[t] |= course[t] << shift


@kernel
def _forward(
    gene: int, rule: Ints, table: Bits, patterns: Bits, data: Data, priors: Priors,
    weights: Floats, forward: Floats,
) -> float:  # fmt: skip
    """The log likelihood of the weights with the gene's course summed out, and of its steady
    states. `forward` gets the chances of its values given the steps so far, up to a factor."""
    chances, free = _chances(gene, rule, table, priors), data.free[gene]
    off, on, total, pattern = 1.0, 0.0, 0.0, np.uint8(0)
    for t in range(len(patterns)):
        if free[t]:
            off, on = (
                off * chances[pattern, 0, 0] + on * chances[pattern, 1, 0],
                off * chances[pattern, 0, 1] + on * chances[pattern, 1, 1],
            )
        else:
            off = on = off + on
        off, on, pattern = off * weights[t, 0], on * weights[t, 1], patterns[t]
        forward[t, 0], forward[t, 1] = off, on
        if off + on < 1e-200:
            off, on, total = off * 1e200, on * 1e200, total - np.log(1e200)
    noise = priors.noises[rule[NOISE]]
    for row in range(data.resting.shape[1]):
        at, known = 0, True
        for i in range(rule[SIZE]):
            value = data.resting[0, row, rule[FIRST + i]]
            at, known = at | (value == 1) << i, known and value >= 0 and rule[FIRST + i] != gene
        if data.resting[1, row, gene] >= 0:
            total += np.log(
                0.5
                if not known
                else 1 - noise
                if table[at] == data.resting[1, row, gene]
                else noise
            )
    return float(total + np.log(off + on))


@kernel
def _draw(
    gene: int, chain: Chain, patterns: Bits, data: Data, priors: Priors, forward: Floats,
    rng: np.random.Generator,
) -> None:  # fmt: skip
    """A course from the end backwards, and the patterns that follow from it."""
    chances, course = (
        _chances(gene, chain.rules[gene], chain.tables[gene], priors),
        chain.courses[gene],
    )
    for t in range(len(course) - 1, -1, -1):
        off, on = forward[t, 0], forward[t, 1]
        if t + 1 < len(course) and data.free[gene, t + 1]:
            off *= chances[patterns[t], 0, course[t + 1]]
            on *= chances[patterns[t], 1, course[t + 1]]
        course[t] = rng.random() * (off + on) < on
    for target in range(len(chain.rules)):
        reads = target == gene
        for i in range(chain.rules[target, SIZE]):
            reads |= chain.rules[target, FIRST + i] == gene
        if reads:
            _patterns(target, chain.rules[target], chain.courses, chain.patterns[target])


@kernel
def _count(gene: int, rule: Ints, priors: Priors) -> int:
    count = 0
    for i in range(rule[SIZE]):
        count += priors.ordinary[gene, rule[FIRST + i]]
    return count


@kernel
def _log_prior(gene: int, rule: Ints, table: Bits, priors: Priors, shares: Floats) -> float:
    size, count = rule[SIZE], _count(gene, rule, priors)
    total = np.log(shares[0, count] * shares[1, rule[RATE]] * shares[2, rule[NOISE]])
    total -= priors.subsets[gene, count] + (1 << size) * np.log(2)
    for i in range(size):
        odds, sign = priors.odds[gene, rule[FIRST + i]], priors.signs[gene, rule[FIRST + i]]
        total += (odds if odds < np.inf else 0) + abs(sign) * (1 << size - 1) * np.log(4 / 3)
        for pattern in range(1 << size if sign else 0):
            if sign * (np.int64(table[pattern | 1 << i]) - np.int64(table[pattern])) < 0:
                return -np.inf
    return float(total)


@kernel
def _propose(gene: int, rule: Ints, table: Bits, priors: Priors, rng: np.random.Generator) -> float:
    """Change the rule in place. Returns the log of the chance of the way back against that of the
    way there, or -inf if there is no such move."""
    kind, size, side = rng.random(), rule[SIZE], int(rng.random() * 2)
    n, slot, running = 1 << size, int(rng.random() * size), priors.proposals[gene]
    if kind < 0.08:
        which, most = (RATE, priors.rates.shape[1]) if kind < 0.04 else (NOISE, len(priors.noises))
        rule[which] += 2 * side - 1
        return 0.0 if 0 <= rule[which] < most else -np.inf
    if kind < 0.2:
        table[int(rng.random() * n)] ^= 1
        return 0.0
    new, old = int(np.searchsorted(running, rng.random(), "right")), rule[FIRST + slot]
    possible = new < len(running)
    for i in range(size):
        possible &= rule[FIRST + i] != new
    if kind < 0.5:  # add: on one side of the new regulator the table stays as it is
        if not possible or size >= priors.caps[gene]:
            return -np.inf
        fill = rng.random() / _CONSTANT
        for i in range(n):
            table[n + i] = table[i]
            table[side * n + i] = fill < 0.5 if fill < 1 else rng.random() < 0.5
        rule[FIRST + size], rule[SIZE] = new, size + 1
        there = _share(running, new) * _half(table[side * n : side * n + n])
        return -float(np.log((size + 1) * there))
    if not size or priors.odds[gene, old] == np.inf:
        return -np.inf
    if kind < 0.8:  # remove, keeping one side
        dropped = np.empty(n // 2, np.uint8)
        for i in range(n // 2):
            at = (i >> slot << slot + 1) | i & (1 << slot) - 1
            dropped[i], table[i] = table[at | side << slot], table[at | (1 - side) << slot]
        for i in range(slot, size - 1):
            rule[FIRST + i] = rule[FIRST + i + 1]
        rule[SIZE] = size - 1
        return float(np.log(size * _share(running, old) * _half(dropped)))
    if not possible:
        return -np.inf
    rule[FIRST + slot] = new  # swap, perhaps negated
    for i in range(n * side):
        if i >> slot & 1:
            table[i], table[i ^ 1 << slot] = table[i ^ 1 << slot], table[i]
    return float(np.log(_share(running, old) / _share(running, new)))


@kernel
def _share(running: Floats, i: int) -> float:
    return float(running[i] - (running[i - 1] if i else 0.0))


@kernel
def _half(half: Bits) -> float:
    """The chance that this half of a table is proposed."""
    return float(_CONSTANT / 2 * (half.min() == half.max()) + (1 - _CONSTANT) / 2.0 ** len(half))

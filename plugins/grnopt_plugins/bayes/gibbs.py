"""Sampling whole networks together with the hidden courses of their genes.

For each gene in turn: its observations and its targets' courses are folded into a weight for each
step and value; its regulators, table, rate and noise get Metropolis moves with its own course
summed out; and its course is drawn anew. `anneal` is a burn-in with the same moves and prior, for
data on which such sweeps would get stuck.

A table is one word, with a bit for each pattern. A course is cut into LANES stretches that lie side
by side, so that the value a step later is LANES places further on: see `in_lanes`.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from grnopt import Bits, Bools, Floats, Ints, Values, kernel, popcount

WIDEST = 6  # regulators, whose table fills the word
LANES = 32
#: The columns of a rule. Its rate, noise and regulators are places in the arrays of `Priors`.
SIZE, RATE, NOISE, TABLE, FIRST = range(5)

_ON = np.array([sum(1 << p for p in range(64) if p >> i & 1) for i in range(WIDEST)], np.uint64)
_ON = _ON.view(np.int64)  # for each regulator, the patterns in which it is on
_LISTED, _CONSTANT, _RANDOM = 0.7, 0.15, 0.15  # how a new half of a table is proposed
_RESCALED = 16  # steps after which a product might leave the range of single precision
_SHIFTS = np.arange(-3, 4)  # what one hidden flip can do to the number of a gap's wrong values

Words = NDArray[np.uint64]
Singles = NDArray[np.float32]


class Data(NamedTuple):
    """Arrays are (genes, steps in lanes).

    Attributes:
        seen: 0, 1, or -1 where a value is hidden.
        free: whether the gene follows its rule out of this step: not at an end, nor if it is held.
        held: whether it is clamped or an input.
        resting: as in `Observations`.
    """

    seen: Values
    free: Bools
    held: Bools
    resting: Values


class Priors(NamedTuple):
    """The first five arrays are (targets, candidates).

    Attributes:
        genes: the candidates.
        odds: what one adds to the log prior; +inf if it is required.
        ordinary: whether it counts towards the size of the set.
        proposals: the running sum of the chances that it is proposed.
        subsets: (targets, sizes) the log of the number of sets.
        caps: the most regulators of each gene.
        rates: (targets, choices).
        shares: (4, choices) how many genes are taken to have each size, rate and noise, and an
            unlisted or listed table, before any is counted.
        listed, bounds: as in `Family`.
    """

    genes: Ints
    odds: Floats
    ordinary: Bools
    signs: Values
    proposals: Floats
    subsets: Floats
    caps: Ints
    rates: Floats
    noises: Floats
    shares: Floats
    listed: Ints
    bounds: Ints


class Gaps(NamedTuple):
    """Short gaps side by side in bits. Arrays are (genes, words).

    Attributes:
        checked: (steps, genes, words), the values that a gap shows that many steps after its start.
    """

    start: Words
    end: Words
    held: Words
    checked: Words


def in_lanes(values: NDArray[Any], fill: int) -> NDArray[Any]:
    """(steps, genes) as (genes, places). Each lane ends with the first step of the next."""
    length = -(-len(values) // LANES)
    padded = np.full((length * LANES + 1, values.shape[1]), fill, values.dtype)
    padded[: len(values)] = values
    return padded[np.add.outer(np.arange(length + 1), length * np.arange(LANES)).ravel()].T.copy()


def in_order(courses: Bits, n_steps: int) -> Bits:
    """The inverse of `in_lanes`."""
    return (
        courses[:, :-LANES].reshape(len(courses), -1, LANES).T.reshape(-1, len(courses))[:n_steps]
    )


@kernel
def sweep(
    rules: Ints, courses: Bits, data: Data, priors: Priors, misread: float, heed: float, moves: int,
    rng: np.random.Generator,
) -> None:  # fmt: skip
    """Update every gene once. `heed` is the power at which its targets' courses count."""
    n = courses.shape[1] - LANES
    weights, chances = np.empty((2, n), np.float32), np.empty((2, n), np.float32)
    patterns, scratch = np.empty(n, np.uint8), np.empty(4 * LANES, np.float32)
    trial, shares = rules[0].copy(), priors.shares.copy()
    for gene in range(len(rules)):
        _count(gene, rules[gene], priors, shares, 1)
    for gene in range(len(rules)):
        rule, score, free = rules[gene], -np.inf, data.free[gene]
        _count(gene, rule, priors, shares, -1)
        _fold(gene, rules, courses, data, priors, misread, heed, patterns, weights)
        for move in range(moves + 1):  # the first only scores the rule as it is
            for i in range(len(rule)):
                trial[i] = rule[i]
            back = _propose(gene, trial, priors, rng) if move else 0.0
            new = _log_prior(gene, trial, priors, shares) if back > -np.inf else back
            if new == -np.inf:
                continue
            _chances(gene, trial, courses, priors, free, patterns, chances)
            new += _likelihood(chances, weights, scratch)
            if data.resting.shape[1]:
                new += _at_rest(gene, trial, priors, data.resting)
            if not move or np.log(rng.random()) < new - score + back:
                score = new
                for i in range(len(rule)):
                    rule[i] = trial[i]
        _count(gene, rule, priors, shares, 1)
        _chances(gene, rule, courses, priors, free, patterns, chances)
        _draw(chances, weights, courses[gene], rng)


@kernel
def _patterns(gene: int, rule: Ints, genes: Ints, courses: Bits, patterns: Bits) -> int:
    """Fill in the regulators' pattern at each step. Returns the bit of a self-loop, or 0."""
    own = 0
    for t in range(len(patterns)):
        patterns[t] = 0
    for i in range(rule[SIZE]):
        regulator, bit = genes[gene, rule[FIRST + i]], np.uint8(1 << i)
        own |= int(regulator == gene) << i
        for t in range(len(patterns)):
            patterns[t] |= bit if courses[regulator, t] else np.uint8(0)
    return own


@kernel
def _chances(
    gene: int, rule: Ints, courses: Bits, priors: Priors, free: Bools, patterns: Bits,
    chances: Singles,
) -> None:  # fmt: skip
    """Fill in the chance that the gene is on after each step, if it was off and if it was on."""
    table, own = rule[TABLE], _patterns(gene, rule, priors.genes, courses, patterns)
    rate, noise = priors.rates[gene, rule[RATE]], priors.noises[rule[NOISE]]
    rise, slip = np.float32(rate * (1 - noise)), np.float32(rate * noise)
    keep, even = np.float32(1 - rate), np.float32(0.5)
    for t in range(len(patterns)):
        pattern = np.int64(patterns[t])
        if_off = rise if table >> (pattern & ~own) & 1 else slip
        if_on = keep + (rise if table >> (pattern | own) & 1 else slip)
        chances[0, t], chances[1, t] = if_off if free[t] else even, if_on if free[t] else even


@kernel
def _fold(
    gene: int, rules: Ints, courses: Bits, data: Data, priors: Priors, misread: float, heed: float,
    patterns: Bits, weights: Singles,
) -> None:  # fmt: skip
    """Fill in how well each value at each step explains what was seen, and what the targets did."""
    odds = np.ones(len(patterns))
    ratios = np.ones(16)  # by a target's next value, its value now, and its rule's if on and if off
    for target in range(len(rules)):
        for i in range(rules[target, SIZE] if target != gene else 0):
            if priors.genes[target, rules[target, FIRST + i]] != gene:
                continue
            rule, course, free = rules[target], courses[target], data.free[target]
            rate, noise = priors.rates[target, rule[RATE]], priors.noises[rule[NOISE]]
            for move in range(4):
                low = (1 - rate) * (move & 1) + rate * noise
                high = low + rate * (1 - 2 * noise)
                ratio = (high / low if move & 2 else (1 - high) / (1 - low)) ** heed
                ratios[4 * move + 2], ratios[4 * move + 1] = ratio, 1 / ratio
            _patterns(target, rule, priors.genes, courses, patterns)
            table, following = rule[TABLE], course[LANES:]
            for t in range(len(odds)):
                off = np.int64(patterns[t]) & ~(1 << i)
                says = (table >> off & 1) + 2 * (table >> (off | 1 << i) & 1)
                kind = np.uint8((8 * following[t] + 4 * course[t] + says) * free[t])
                odds[t] = min(max(odds[t] * ratios[kind], 1e-12), 1e12)
    for t in range(len(odds)):
        seen, wrong = data.seen[gene, t], 0.0 if data.held[gene, t] else misread
        if_off = wrong if seen == 1 else 1 - wrong
        if_on = (wrong if seen == 0 else 1 - wrong) * odds[t]
        weights[0, t], weights[1, t] = if_off / max(if_off, if_on), if_on / max(if_off, if_on)


@kernel
def _likelihood(chances: Singles, weights: Singles, scratch: Singles) -> float:
    """The log likelihood of the weights, with the gene's course summed out.

    Each lane multiplies up a 2 x 2 matrix, from its first value to its last, in `scratch`.
    """
    for i in range(4 * LANES):
        scratch[i] = i < LANES or i >= 3 * LANES
    one, total, scale = np.float32(1), 0.0, 1.0
    for step in range(chances.shape[1] // LANES):
        for j in range(LANES):
            t = np.uint64(step * LANES + j)
            if_off, if_on, off, on = chances[0, t], chances[1, t], weights[0, t], weights[1, t]
            a, b = scratch[j] * off, scratch[LANES + j] * on
            c, d = scratch[2 * LANES + j] * off, scratch[3 * LANES + j] * on
            scratch[j] = a * (one - if_off) + b * (one - if_on)
            scratch[LANES + j] = a * if_off + b * if_on
            scratch[2 * LANES + j] = c * (one - if_off) + d * (one - if_on)
            scratch[3 * LANES + j] = c * if_off + d * if_on
        for j in range(LANES if step % _RESCALED == _RESCALED - 1 else 0):
            size = np.float32(1e-36)
            for i in range(4):
                size += scratch[i * LANES + j]
            for i in range(4):
                scratch[i * LANES + j] *= one / size
            scale *= np.float64(size)
            if scale < 1e-200:
                total, scale = total + np.log(scale), 1.0
    low = high = np.float64(scale)
    for j in range(LANES):
        low, high = (
            low * scratch[j] + high * scratch[2 * LANES + j],
            low * scratch[LANES + j] + high * scratch[3 * LANES + j],
        )
        if low + high < 1e-200:
            low, high, total = low * 1e200, high * 1e200, total - np.log(1e200)
    return float(total + np.log(low + high))


@kernel
def _at_rest(gene: int, rule: Ints, priors: Priors, resting: Values) -> float:
    """The log likelihood of the gene's steady states."""
    right = wrong = unknown = 0
    noise = priors.noises[rule[NOISE]]
    for row in range(resting.shape[1]):
        pattern, known = 0, True
        for i in range(rule[SIZE]):
            regulator = priors.genes[gene, rule[FIRST + i]]
            pattern |= int(resting[0, row, regulator] == 1) << i
            known &= resting[0, row, regulator] >= 0 and regulator != gene
        value = resting[1, row, gene]
        if value >= 0:
            unknown += not known
            right += known and rule[TABLE] >> pattern & 1 == value
            wrong += known and rule[TABLE] >> pattern & 1 != value
    return float(right * np.log1p(-noise) + wrong * np.log(noise) - unknown * np.log(2))


@kernel
def _draw(chances: Singles, weights: Singles, course: Bits, rng: np.random.Generator) -> None:
    """Filter forwards, then draw the course from its end backwards."""
    n, off, on = chances.shape[1], 1.0, 1.0
    was_on = np.empty((n, 2))  # given the weights so far, and each next value
    for j in range(LANES):
        for step in range(n // LANES):
            t = np.uint64(step * LANES + j)
            if_off, if_on = np.float64(chances[0, t]), np.float64(chances[1, t])
            falls, stays = on * (weights[1, t] * (1 - if_on)), on * (weights[1, t] * if_on)
            off, on = (
                off * (weights[0, t] * (1 - if_off)) + falls,
                off * (weights[0, t] * if_off) + stays,
            )
            was_on[t, 0], was_on[t, 1] = falls / off, stays / on
            if off + on < 1e-200:
                off, on = off * 1e200, on * 1e200
    value = np.uint8(0)
    for j in range(LANES - 1, -1, -1):
        course[n + j] = value
        for step in range(n // LANES - 1, -1, -1):
            t = np.uint64(step * LANES + j)
            course[t] = value = np.uint8(rng.random() < was_on[t, value])


@kernel
def anneal(
    rules: Ints, gaps: Gaps, priors: Priors, noise: float, heat: float, moves: int,
    rng: np.random.Generator,
) -> tuple[float, float, float]:  # fmt: skip
    """Move synchronous rules by how well the whole network bridges the gaps, at this heat.

    Returns its misfit, the number of values that its noise-free runs get wrong, and its log prior.
    """
    n_genes, words = gaps.start.shape
    scratch = np.empty((2 + len(_SHIFTS), n_genes, words), np.uint64)
    folded, old = np.empty(2 << WIDEST, np.uint64), rules[0].copy()
    excused = np.log1p((noise / (1 - noise)) ** (_SHIFTS[:3] + 1.0))
    genes, none, prior = priors.genes, excused[:0], 0.0
    plain = _misfit(rules, genes, gaps, noise, none, scratch, folded)
    misfit = _misfit(rules, genes, gaps, noise, excused, scratch, folded)
    for _ in range(moves * n_genes):
        gene = int(rng.random() * n_genes)
        rule = rules[gene]
        for i in range(len(rule)):
            old[i] = rule[i]
        odds = _propose(gene, rule, priors, rng) - np.log(rng.random())
        if odds > -np.inf and rule[NOISE] == old[NOISE]:
            odds += _log_prior(gene, rule, priors, priors.shares)
            slack = heat * (odds - _log_prior(gene, old, priors, priors.shares))
            # Most moves are plainly bad, which is far quicker to see with no flip excused.
            rough = np.inf
            if slack > -np.inf:
                rough = _misfit(rules, genes, gaps, noise, none, scratch, folded)
            if (rough - plain) / 2 < slack + heat:
                new = _misfit(rules, genes, gaps, noise, excused, scratch, folded)
                if new - misfit < slack:
                    plain, misfit = rough, new
                    continue
        for i in range(len(rule)):
            rule[i] = old[i]
    for gene in range(n_genes):
        prior += _log_prior(gene, rules[gene], priors, priors.shares)
    return misfit, plain / np.log((1 - noise) / noise), prior


@kernel
def _misfit(
    rules: Ints, genes: Ints, gaps: Gaps, noise: float, excused: Floats, scratch: Words,
    folded: Words,
) -> float:  # fmt: skip
    """Minus the log likelihood of the gaps' ends, up to a constant.

    The run through a gap is noise-free but for one flip in its last hidden state. Such flips
    are what tell a chain of two edges from one edge that skips the gap. `scratch` holds two
    states, then for each i the gaps in which a gene's flip would change the number of wrong
    values by _SHIFTS[i]; `excused[i]` is what a gap gains if that is its best flip. With
    `excused` empty, no flip is tried.
    """
    start, end, held, checked = gaps
    n_steps, n_genes, words = checked.shape
    misfit, zero, top = 0.0, np.uint64(0), len(_SHIFTS) + 1
    for w in range(words):
        for step in range(1, n_steps):
            now, ends = step & 1, zero
            for gene in range(n_genes):
                ends |= checked[step, gene, w] if len(excused) and step > 1 else zero
                if step == 1:
                    scratch[0, gene, w] = start[gene, w]
            for i in range(len(_SHIFTS) if ends else 0):
                for gene in range(n_genes):
                    scratch[2 + i, gene, w] = ~zero if _SHIFTS[i] == 0 else zero
            for gene in range(n_genes):
                size, value, wrong = rules[gene, SIZE], zero, zero
                for flipped in range(-1, size if ends else 0):
                    for i in range(1 << size):
                        folded[i] = zero - np.uint64(rules[gene, TABLE] >> i & 1)
                    for level in range(size - 1, -1, -1):
                        on = scratch[1 - now, genes[gene, rules[gene, FIRST + level]], w]
                        on = ~on if level == flipped else on
                        for i in range(1 << level):
                            folded[i] ^= on & (folded[i] ^ folded[i + (1 << level)])
                    if flipped < 0:
                        value = folded[0] & ~held[gene, w] | start[gene, w] & held[gene, w]
                        wrong = (value ^ end[gene, w]) & checked[step, gene, w]
                        scratch[now, gene, w] = value
                        misfit += popcount(wrong) * np.log((1 - noise) / noise)
                        continue
                    r = genes[gene, rules[gene, FIRST + flipped]]
                    felt = (folded[0] ^ value) & checked[step, gene, w] & ~held[r, w]
                    up, down = felt & ~wrong & ~scratch[top, r, w], felt & wrong & ~scratch[2, r, w]
                    below = zero
                    for i in range(2, top + 1):
                        here, above = scratch[i, r, w], scratch[min(i + 1, top), r, w]
                        scratch[i, r, w] = (
                            here & ~(up | down) | below & up | (above & down if i < top else zero)
                        )
                        below = here
            taken = zero
            for i in range(len(excused) if ends else 0):
                mended = zero
                for gene in range(n_genes):
                    mended |= scratch[2 + i, gene, w]
                misfit -= popcount(mended & ~taken) * excused[i]
                taken |= mended
    return misfit


@kernel
def _span(priors: Priors, gene: int, size: int, side: int, low: int, high: int) -> tuple[int, int]:
    """Where the listed tables from `low` to `high` start, and how many they are."""
    first, end = priors.bounds[gene, size], priors.bounds[gene, size + 1]
    stop = end
    while first < stop:
        middle = (first + stop) // 2
        first, stop = (middle + 1, stop) if priors.listed[side, middle] < low else (first, middle)
    while stop < end and priors.listed[side, stop] <= high:
        stop += 1
    return first, stop - first


@kernel
def _count(gene: int, rule: Ints, priors: Priors, shares: Floats, sign: int) -> None:
    """Add the gene to the shares that all genes teach one another, or take it out."""
    size = 0
    for i in range(rule[SIZE]):
        size += priors.ordinary[gene, rule[FIRST + i]]
    listed = _span(priors, gene, rule[SIZE], 1, rule[TABLE], rule[TABLE])[1] > 0
    shares[0, size] += sign
    shares[1, rule[RATE]] += sign
    shares[2, rule[NOISE]] += sign
    shares[3, int(listed)] += sign * (rule[SIZE] > 0 and priors.shares[3, 0] > 0)


@kernel
def _log_prior(gene: int, rule: Ints, priors: Priors, shares: Floats) -> float:
    size, table, count, signed, total = rule[SIZE], rule[TABLE], 0, 0, 0.0
    for i in range(size):
        place = rule[FIRST + i]
        sign, off, on = priors.signs[gene, place], table & ~_ON[i], table >> (1 << i) & ~_ON[i]
        if sign and (off & ~on if sign > 0 else on & ~off):
            return -np.inf
        count, signed = count + priors.ordinary[gene, place], signed + abs(sign)
        total += priors.odds[gene, place] if priors.odds[gene, place] < np.inf else 0.0
    # A known sign leaves half of the listed tables, and 3 in 4 of the others for each pair of rows.
    n_listed = priors.bounds[gene, size + 1] - priors.bounds[gene, size]
    copies = _span(priors, gene, size, 1, table, table)[1]
    if copies:
        chance = shares[3, 1] * copies / n_listed * (1 << signed)
    else:
        chance = shares[3, 0] / (2.0 ** (1 << size) - n_listed) * (4 / 3) ** (signed << size >> 1)
    chance /= shares[3, 0] + shares[3, 1] if size else shares[3, 1]
    chance *= shares[0, count] * shares[1, rule[RATE]] * shares[2, rule[NOISE]]
    return float(total + np.log(chance) - priors.subsets[gene, count])


@kernel
def _propose(gene: int, rule: Ints, priors: Priors, rng: np.random.Generator) -> float:
    """Change the rule in place. Returns the log of the chance of the way back against that of the
    way there, or -inf if there is no such move.

    The first two kinds of move shift the rate or the noise, or flip one entry. The others keep the
    half of the table on one `side` of a regulator. They add that regulator, drop it, swap it for
    another, or only draw the other half anew.
    """
    kind, size, side = rng.random(), rule[SIZE], int(rng.random() * 2)
    if kind < 0.06:
        which, most = (RATE, priors.rates.shape[1]) if kind < 0.03 else (NOISE, len(priors.noises))
        rule[which] += 2 * side - 1
        return 0.0 if 0 <= rule[which] < most else -np.inf
    if kind < 0.12:
        rule[TABLE] ^= np.int64(1) << int(rng.random() * (1 << size))
        return 0.0
    adds, drops, swaps = 0.2 <= kind < 0.6, 0.6 <= kind < 0.8, kind >= 0.8
    ratio, kept = 1.0, rule[TABLE]
    if not adds:
        if not size:
            return -np.inf
        _to_top(rule, int(rng.random() * size))
        old, half = rule[FIRST + size - 1], 1 << size - 1
        low, high = rule[TABLE] & (1 << half) - 1, rule[TABLE] >> half & (1 << half) - 1
        kept, other = (high, low) if side else (low, high)
        if drops or swaps:
            if priors.odds[gene, old] == np.inf:
                return -np.inf
            ratio *= _proposed(priors.proposals, gene, old)
        if not swaps:
            ratio *= _half_chance(priors, gene, size, side, kept, other)
        if drops:
            rule[SIZE], rule[TABLE] = size - 1, kept
            return float(np.log(ratio * size * 2))
    if adds or swaps:
        new = int(np.searchsorted(priors.proposals[gene], rng.random(), "right"))
        possible = new < priors.proposals.shape[1] and size + adds <= priors.caps[gene]
        for i in range(size):
            possible &= rule[FIRST + i] != new
        if not possible:
            return -np.inf
        rule[SIZE] = size = size + adds
        rule[FIRST + size - 1] = new
        ratio /= _proposed(priors.proposals, gene, new) * (size * 2 if adds else 1)
    half, how = 1 << size - 1, rng.random()
    full = (1 << half) - 1
    if swaps:  # with the new regulator negated or not
        side = int(how < 0.5)
    else:
        if how < _LISTED:
            first, n = _span(priors, gene, size, side, kept << half, kept << half | full)
            if not n:
                return -np.inf
            other = priors.listed[side, first + int(rng.random() * n)] & full
        elif how < _LISTED + _RANDOM:
            other = int(rng.random() * (full + 1))
        else:
            other = full * (rng.random() < 0.5)
        ratio /= _half_chance(priors, gene, size, side, kept, other)
    rule[TABLE] = kept << half | other if side else other << half | kept
    return float(np.log(ratio))


@kernel
def _to_top(rule: Ints, slot: int) -> None:
    """The same rule with this regulator and the last exchanged."""
    top = rule[SIZE] - 1
    distance = (1 << top) - (1 << slot)
    differ = (rule[TABLE] ^ rule[TABLE] >> distance) & _ON[slot] & ~_ON[top]
    rule[TABLE] ^= differ | differ << distance
    rule[FIRST + slot], rule[FIRST + top] = rule[FIRST + top], rule[FIRST + slot]


@kernel
def _proposed(running: Floats, gene: int, i: int) -> float:
    return float(running[gene, i] - (running[gene, i - 1] if i else 0.0))


@kernel
def _half_chance(priors: Priors, gene: int, size: int, side: int, kept: int, other: int) -> float:
    """The chance that this other half of a table is proposed beside the kept one."""
    half = 1 << size - 1
    full = (1 << half) - 1
    first, n = _span(priors, gene, size, side, kept << half, kept << half | full)
    chance = _RANDOM / (full + 1) + _CONSTANT / 2 * (other == 0 or other == full)
    for i in range(first, first + n):
        chance += _LISTED / n * (priors.listed[side, i] & full == other)
    return float(chance)

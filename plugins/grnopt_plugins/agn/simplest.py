"""The simplest monotone rule that agrees with what the data say.

Once each repressor is negated, a monotone rule is built of plain sets of regulators. Sets and
patterns are both bit masks here, and `repressors` is the mask that does the negating.
"""

from collections.abc import Sequence

import numpy as np

from grnopt import Bits, Floats, Ints, kernel, popcount

WIDEST = 8  # regulators; the work grows fourfold with each
_UNSEEN = 0.5  # observations of a pattern, which through gaps are fractional
_TIE = 0.1  # the lead that one value must have over the other
_BOUND = 0.5  # what the bound of a sum costs, in names: AND and OR stay logic
_OR_OF_ANDS, _AND_OF_ORS, _AT_LEAST = range(3)


def simplest(table: Bits, counts: Floats, lean: Floats, signs: Sequence[int]) -> Bits:
    """The table with its unseen and tied patterns filled in, or as it is if no monotone rule fits.

    For each choice of the open signs it tries an OR of ANDs and an AND of ORs, both greedy, and
    "at least m of these". The one with the fewest names wins, and of equals the nearest to `lean`.
    """
    n, patterns = len(table), np.empty((2, len(table)), np.int64)
    n_off, n_on = _decided(table, counts, lean, patterns)
    if n_on + n_off == n:
        return table
    signed = sum([1 << i for i, sign in enumerate(signs) if sign])
    negative = sum([1 << i for i, sign in enumerate(signs) if sign < 0])
    on, off, best = patterns[1, :n_on], patterns[0, :n_off], table.copy()
    _try_all(
        on, off, lean, signed, negative, best, np.zeros(n, np.uint8), np.empty((2, n), np.int64)
    )
    return best


@kernel
def _decided(table: Bits, counts: Floats, lean: Floats, patterns: Ints) -> tuple[int, int]:
    """List the patterns that the data show to be off, then those on. Returns how many of each."""
    n_on = n_off = 0
    unit = 1e-3  # one observation; but counts that are all below 1 are weights, and go by the most
    for pattern in range(len(table)):
        unit = max(unit, min(counts[pattern, 0] + counts[pattern, 1], 1.0))
    for pattern in range(len(table)):
        seen = counts[pattern, 0] + counts[pattern, 1] >= _UNSEEN * unit
        if seen and abs(lean[pattern]) > _TIE * unit:
            if table[pattern]:
                patterns[1, n_on], n_on = pattern, n_on + 1
            else:
                patterns[0, n_off], n_off = pattern, n_off + 1
    return n_off, n_on


@kernel
def _try_all(
    on: Ints, off: Ints, lean: Floats, signed: int, negative: int, best: Bits, trial: Bits,
    holders: Ints,
) -> None:  # fmt: skip
    """Put the winner in `best`. `trial` and `holders` are room to work in."""
    n, fewest, nearest = len(best), np.inf, -np.inf
    for repressors in range(n):
        if repressors & signed != negative or not _fits(on, off, repressors):
            continue
        for form in range(3):
            negated = form == _AND_OF_ORS  # which by De Morgan's law is an OR of ANDs, negated
            if form == _AT_LEAST:
                names = _at_least(on, off, repressors, fewest, trial)
            else:
                high, low, flipped = (off, on, n - 1) if negated else (on, off, 0)
                names = _any_of(high, low, repressors ^ flipped, fewest, trial, holders)
            near = 0.0
            for pattern in range(n):
                near += lean[pattern] * (trial[pattern] ^ negated)
            if names < fewest or (names == fewest < np.inf and near > nearest):
                fewest, nearest = names, near
                for pattern in range(n):
                    best[pattern] = trial[pattern] ^ negated


@kernel
def _fits(on: Ints, off: Ints, repressors: int) -> bool:
    """Whether each pattern that is on has a favourable regulator that each one off lacks."""
    for high in on:
        for low in off:
            if (high ^ repressors) & (high ^ low) == 0:
                return False
    return True


@kernel
def _any_of(on: Ints, off: Ints, repressors: int, most: float, table: Bits, holders: Ints) -> float:
    """Fill the table with an OR of ANDs. Return its names, or infinity once they pass `most`."""
    n, names, right, wrong = len(table), 0.0, holders[0], holders[1]
    for pattern in range(n):
        table[pattern] = 0
    _count_holders(off, repressors, table, wrong)
    while True:
        _count_holders(on, repressors, table, right)
        term, rate = 0, 0.0
        if not right[0]:  # every pattern holds the empty set, so none is left to cover
            return names
        for other in range(n):  # the most new patterns for each name
            if not wrong[other] and right[other] > rate * max(popcount(other), 1):
                term, rate = other, right[other] / max(popcount(other), 1)
        names += popcount(term)
        if names > most:
            return np.inf
        for pattern in range(n):
            table[pattern] |= (pattern ^ repressors) & term == term


@kernel
def _count_holders(patterns: Ints, repressors: int, covered: Bits, counts: Ints) -> None:
    """For each set, how many of the patterns that are not yet covered hold all of it."""
    n, bit = len(covered), 1
    for own in range(n):
        counts[own] = 0
    for pattern in patterns:
        counts[pattern ^ repressors] = not covered[pattern]
    while bit < n:
        for block in range(0, n, 2 * bit):
            for without in range(block, block + bit):
                counts[without] += counts[without + bit]
        bit *= 2


@kernel
def _at_least(on: Ints, off: Ints, repressors: int, most: float, table: Bits) -> float:
    """Fill the table with "at least m of a set". Return its names, or infinity if over `most`."""
    names = np.inf
    for chosen in range(len(table)):
        if popcount(chosen) + _BOUND > most or popcount(chosen) + _BOUND >= names:
            continue
        lowest, highest = popcount(chosen), 0
        for pattern in on:
            lowest = min(lowest, popcount((pattern ^ repressors) & chosen))
        for pattern in off:
            highest = max(highest, popcount((pattern ^ repressors) & chosen))
        if lowest > highest:
            names = popcount(chosen) + _BOUND
            for pattern in range(len(table)):
                table[pattern] = popcount((pattern ^ repressors) & chosen) > (lowest + highest) // 2
    return names

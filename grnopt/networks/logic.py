"""Truth tables as integers, with a bit for each pattern, and as short Boolean expressions."""

from collections.abc import Sequence
from functools import cache, lru_cache

import numpy as np

from grnopt._base.arrays import Bits

Term = tuple[tuple[int, bool], ...]
"""Literals: (position of the regulator, whether it stands without negation) for each."""


def as_integer(table: Bits) -> int:
    return int.from_bytes(np.packbits(table, bitorder="little").tobytes(), "little")


def as_table(bits: int, size: int) -> Bits:
    """The table over `size` regulators. Bits past its end are dropped, so -1 is always on."""
    raw = (bits & (1 << (1 << size)) - 1).to_bytes(max(1, (1 << size) // 8), "little")
    return np.unpackbits(np.frombuffer(raw, np.uint8), count=1 << size, bitorder="little")


@cache
def columns(size: int) -> tuple[int, ...]:
    """For each of `size` regulators, the patterns in which it is on."""
    if size == 0:
        return ()
    half = 1 << (size - 1)
    return (*(low | low << half for low in columns(size - 1)), (1 << half) - 1 << half)


def normal_form(table: Bits) -> tuple[bool, list[Term]]:
    """Whether a sum of products is at least as short as a product of sums, and the shorter's terms.

    Both are irredundant covers, by Minato and Morreale's algorithm.
    """
    bits, size = as_integer(table), len(table).bit_length() - 1
    others = bits ^ (1 << len(table)) - 1
    products, sums = _cover(bits, bits, size)[0], _cover(others, others, size)[0]
    is_sum = sum(map(len, products)) <= sum(map(len, sums))
    chosen = products if is_sum else [tuple((i, not on) for i, on in term) for term in sums]
    return is_sum, sorted(chosen, key=lambda term: (len(term), term))


def _cover(must: int, may: int, size: int) -> tuple[tuple[Term, ...], int]:
    """Products that cover the patterns in `must` and none outside `may`, and what they cover."""
    if not must:
        return (), 0
    if may == (1 << (1 << size)) - 1:
        return ((),), may
    last = size - 1
    half, cover = 1 << last, _cover if last > 5 else _remembered_cover
    low = (1 << half) - 1
    must_off, must_on, may_off, may_on = must & low, must >> half, may & low, may >> half
    off, got_off = cover(must_off & ~may_on, may_off, last)
    on, got_on = cover(must_on & ~may_off, may_on, last)
    rest, got = cover(must_off & ~got_off | must_on & ~got_on, may_off & may_on, last)
    negated, plain = ((last, False),), ((last, True),)
    found = (*[term + negated for term in off], *[term + plain for term in on], *rest)
    return found, (got_off | got) | (got_on | got) << half


_remembered_cover = lru_cache(1 << 14)(_cover)


def expression(table: Bits, names: Sequence[str]) -> str:
    """The table over these names, in ``! & | ( ) 0 1``."""
    is_sum, terms = normal_form(table)
    if not any(terms):
        return str(table[0])
    words = [[names[i] if plain else f"!{names[i]}" for i, plain in term] for term in terms]
    outer, inner = (" | ", " & ") if is_sum else (" & ", " | ")
    if len(words) == 1:
        return inner.join(words[0])
    return outer.join(w[0] if len(w) == 1 else f"({inner.join(w)})" for w in words)

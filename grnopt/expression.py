"""Truth tables written as short Boolean expressions."""

from collections.abc import Sequence

import numpy as np

from .arrays import Bits

Term = tuple[tuple[int, bool], ...]
"""A conjunction: (position of the regulator, whether it must be on) for each literal."""


def terms(table: Bits) -> list[Term]:
    """An irredundant sum of products for the table (Minato and Morreale's algorithm)."""
    bits = int.from_bytes(np.packbits(table, bitorder="little").tobytes(), "little")
    return sorted(_cover(bits, bits, len(table).bit_length() - 1)[0], key=lambda t: (len(t), t))


def _cover(must: int, may: int, size: int) -> tuple[list[Term], int]:
    """Terms that cover the patterns in `must` and none outside `may`, and what they cover."""
    if not must:
        return [], 0
    if may == (1 << (1 << size)) - 1:
        return [()], may
    last = size - 1
    half = 1 << last
    low = (1 << half) - 1
    must_off, must_on, may_off, may_on = must & low, must >> half, may & low, may >> half
    off, got_off = _cover(must_off & ~may_on, may_off, last)
    on, got_on = _cover(must_on & ~may_off, may_on, last)
    rest, got = _cover(must_off & ~got_off | must_on & ~got_on, may_off & may_on, last)
    found = [(*t, (last, False)) for t in off] + [(*t, (last, True)) for t in on] + rest
    return found, (got_off | got) | (got_on | got) << half


def expression(table: Bits, names: Sequence[str]) -> str:
    """The table over these names, as a sum of products or a product of sums: the shorter."""
    products, sums = terms(table), terms(1 - table)
    if not products or not sums:
        return "1" if products else "0"

    def literals(term: Term, plain: bool) -> list[str]:
        return [("" if on == plain else "!") + names[i] for i, on in term]

    if sum(map(len, products)) <= sum(map(len, sums)):
        return " | ".join(" & ".join(literals(term, True)) for term in products)
    clauses = [literals(term, False) for term in sums]
    return " & ".join(c[0] if len(c) == 1 else f"({' | '.join(c)})" for c in clauses)

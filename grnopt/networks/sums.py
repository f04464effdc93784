"""Threshold rules as sums."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from grnopt._base.arrays import Bits

_HEAVIEST = 5  # a sum with larger weights is no easier to read than the logic


def as_sum(table: Bits, names: Sequence[str]) -> str | None:
    """The table as in ``2*A + B - C >= 1``, or None if no small whole weights give it."""
    if (found := _weights(table)) is None:
        return None
    weights, least = found
    bound = f">= {least}"
    if max(weights) <= 0:  # repressors alone read better as A + B <= 1
        weights, bound = [-weight for weight in weights], f"<= {-least}"
    terms = [
        f"{'+' if weight > 0 else '-'} {f'{abs(weight)}*' * (abs(weight) > 1)}{name}"
        for weight, name in sorted(zip(weights, names, strict=True), key=lambda term: term[0] < 0)
        if weight
    ]
    return f"{' '.join(terms).removeprefix('+ ')} {bound}"


def _weights(table: Bits) -> tuple[list[int], int] | None:
    """Weights, and the least sum at which the table is on.

    In a threshold rule, a regulator that decides more patterns has the larger weight, and two that
    decide as many can have the same. That leaves few weights to try.
    """
    # A regulator's effect is how many more patterns are on with it than without it.
    halves = (table.reshape(-1, 2, 1 << i) for i in range(len(table).bit_length() - 1))
    effects = [int(half[:, 1].sum()) - int(half[:, 0].sum()) for half in halves]
    if not (levels := sorted({abs(effect) for effect in effects} - {0})):
        return None
    for sizes in sorted(combinations(range(1, _HEAVIEST + 1), len(levels)), key=sum):
        size_of = dict(zip(levels, sizes, strict=True))
        weights = [size_of.get(abs(effect), 0) * (1 if effect > 0 else -1) for effect in effects]
        sums = np.zeros(1, np.int16)
        for weight in weights:
            sums = np.concatenate([sums, sums + weight])
        if (least := sums[table == 1].min()) > sums[table == 0].max():
            return weights, int(least)
    return None

"""Choosing the signs and variant that a search left open."""

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from grnopt._base.arrays import Bits, Floats
from grnopt.topology.wiring import Wiring

from .model import Model

_MOST_TRIED = 512


def errors(table: Bits, counts: Floats) -> float:
    """How many of the counted transitions the table gets wrong."""
    if len(table) == 1:
        return float(counts[0, 1 - table[0]])
    return float(np.where(table, counts[:, 0], counts[:, 1]).sum())


def settle(
    model: Model, wiring: Wiring, variants: Sequence[int], counts: Floats
) -> tuple[Wiring, Bits]:
    """The completion of the wiring whose table makes the fewest errors, and that table."""
    options: list[Sequence[int]] = [(s,) if s else model.edge_values for s in wiring.signs]
    options.append(variants if wiring.variant < 0 else (wiring.variant,))

    def fit(values: Sequence[int]) -> tuple[Wiring, Bits]:
        full = Wiring(wiring.target, wiring.regulators, tuple(values[:-1]), values[-1])
        return full, model.table(full, counts)

    def mistakes(values: Sequence[int]) -> float:
        return errors(fit(values)[1], counts)

    def changes(values: Sequence[int]) -> Iterator[Sequence[int]]:
        yield values
        for i, allowed in enumerate(options):
            yield from ((*values[:i], v, *values[i + 1 :]) for v in allowed if v != values[i])

    best: Sequence[int] = [allowed[0] for allowed in options]
    n_completions = math.prod(map(len, options))
    if n_completions > _MOST_TRIED:
        while (better := min(changes(best), key=mistakes)) is not best:
            best = better
    elif n_completions > 1:
        best = min(product(*options), key=mistakes)
    return fit(best)

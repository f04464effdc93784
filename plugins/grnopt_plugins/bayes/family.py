"""The tables that the sampler expects, as words with a bit for each pattern."""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from grnopt import Bits, Ints, Problem, Wiring

from .gibbs import WIDEST

_WIDEST_NESTED = 5  # regulators; six would list 183,936 tables


class Family(NamedTuple):
    """A model's rules if it has a fixed few, and otherwise the nested canalizing ones.

    Attributes:
        listed: (2, tables), sorted within each size, so that those with a given half lie together.
            Row 1 has the tables as they are, and row 0 with their halves exchanged.
        bounds: (genes, sizes + 1) where each gene's tables of each size lie.
        closed: whether a gene can have no other table.
    """

    listed: Ints
    bounds: Ints
    closed: bool

    @classmethod
    def of(cls, problem: Problem) -> Family:
        model, kinds = problem.model, sorted(set(problem.variants))

        def tables(variants: tuple[int, ...], size: int) -> Bits:
            if model.learns_tables:
                return _nested(size)
            if size > len(problem.genes):
                return np.empty((0, 1 << size), np.uint8)
            wirings = product(product(model.edge_values, repeat=size), variants)
            return np.array([model.table(Wiring(0, (*range(size),), *w), None) for w in wirings])

        parts = [_sorted(tables(kind, size)) for kind in kinds for size in range(WIDEST + 1)]
        starts = np.cumsum([0, *(part.shape[1] for part in parts)])
        firsts = (WIDEST + 1) * np.array([kinds.index(own) for own in problem.variants])
        bounds = starts[firsts[:, None] + np.arange(WIDEST + 2)]
        return cls(np.hstack(parts), bounds, not model.learns_tables)


def packed(tables: Bits) -> Ints:
    return np.asarray(tables @ (1 << np.arange(tables.shape[-1])))


def unpacked(word: int, size: int) -> Bits:
    return (word >> np.arange(1 << size) & 1).astype(np.uint8)


def _sorted(tables: Bits) -> Ints:
    return np.sort([packed(np.roll(tables, tables.shape[1] // 2, axis=1)), packed(tables)])


@cache
def _nested(size: int) -> Bits:
    """In these, one value of some regulator decides, and the other leaves it to a smaller one."""
    if size > _WIDEST_NESTED:
        return np.empty((0, 1 << size), np.uint8)
    if size < 2:
        return np.array([[0, 1], [1, 0]] if size else [[0], [1]], np.uint8)
    found = []
    for slot, side, value in product(range(size), (0, 1), (0, 1)):
        tables = np.full((len(_nested(size - 1)), 1 << size), value, np.uint8)
        tables[:, np.arange(1 << size) >> slot & 1 == side] = _nested(size - 1)
        found.append(tables)
    every = np.vstack(found)
    return every[np.unique(packed(every), return_index=True)[1]]

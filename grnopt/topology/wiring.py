"""The forms in which topologies reach a scorer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Ints, Values


class Wiring(NamedTuple):
    """One gene's inputs.

    Attributes:
        target: the gene's index.
        regulators: gene indices, ascending.
        signs: each edge's value; 0 where it is left to the model.
        variant: the model's extra variable for the gene, such as a bias; -1 if left to the model.
    """

    target: int
    regulators: tuple[int, ...]
    signs: tuple[int, ...]
    variant: int = -1

    def without(self, position: int) -> Wiring:
        regulators, signs = (edges[:position] + edges[position + 1 :] for edges in self[1:3])
        return Wiring(self.target, regulators, signs, self.variant)

    def plus(self, regulator: int, sign: int) -> Wiring:
        edges = (*self.regulators, regulator), (*self.signs, sign)
        return Wiring(self.target, *edges, self.variant).ordered()

    def ordered(self) -> Wiring:
        """The same edges with the regulators ascending."""
        edges = sorted(zip(self.regulators, self.signs, strict=True))
        regulators, signs = zip(*edges, strict=True) if edges else ((), ())
        return Wiring(self.target, regulators, signs, self.variant)


class Sets(NamedTuple):
    """Many wirings of one gene, as arrays.

    One-step moves arrive as runs of rows that share all but their last regulator, so a kernel
    that keeps its work on the shared part scores a move at the cost of one regulator.

    Attributes:
        regulators: int32 (n, k), in any order, padded at the end with -1.
        signs: int8 (n, k).
        variants: int8 (n,).
        sizes: int32 (n,), the number of regulators in each row.
    """

    regulators: Ints
    signs: Values
    variants: Values
    sizes: Ints

    @classmethod
    def of(cls, wirings: Sequence[Wiring]) -> Sets:
        sizes = [len(wiring.regulators) for wiring in wirings]
        width = max(sizes, default=0)
        return cls(
            np.array([(w.regulators + (-1,) * width)[:width] for w in wirings], np.int32),
            np.array([(w.signs + (0,) * width)[:width] for w in wirings], np.int8),
            np.array([wiring.variant for wiring in wirings], np.int8),
            np.array(sizes, np.int32),
        )

    def rows(self, which: slice | Ints) -> Sets:
        """Some of the rows, with no more padding than they need."""
        sizes = self.sizes[which]
        width = int(sizes.max(initial=0))
        regulators = np.ascontiguousarray(self.regulators[which, :width])
        signs = np.ascontiguousarray(self.signs[which, :width])
        return Sets(regulators, signs, self.variants[which], sizes)

    def wirings(self, target: int) -> list[Wiring]:
        return [
            Wiring(target, regulators[:size], signs[:size], variant).ordered()
            for regulators, signs, variant, size in zip(*(a.tolist() for a in self), strict=True)
        ]


class Batch(NamedTuple):
    """Many whole networks: network i gives gene g the wiring ``wirings[index[i, g]]``.

    Networks of one batch share most of their wirings, and so do successive batches.
    """

    wirings: Sequence[Wiring]
    index: Ints  # type: ignore[assignment]

    @classmethod
    def of(cls, wirings: Sequence[Wiring]) -> Batch:
        """The batch of one network."""
        return cls(wirings, np.arange(len(wirings))[None])

"""Free truth tables."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

import grnopt
from grnopt import Bits, Floats

from .majority import leaning, monotone
from .simplest import WIDEST, simplest


@dataclass(frozen=True)
class AGN(grnopt.Model):
    """Random Boolean network: a gene may follow any truth table of its regulators.

    The artificial gene network of Lopes et al. (2011). Each pattern takes the value that followed
    it most often. A known sign makes the table monotone in that regulator, at the fewest errors.
    Patterns that the data leave open follow the simplest monotone rule that fits the others. If
    none fits, or above 8 regulators, they take after their neighbours.

    Args:
        noise: the flip rate. None has it estimated.
        rates: each gene's probability of an update in one step: a number, or one for each gene, by
            name or in the order of the data's columns. None has them estimated.
    """

    noise: float | None = None
    rates: grnopt.Rates | None = None

    name = "agn"
    free_tables = True

    def __post_init__(self) -> None:
        if self.noise is not None:
            grnopt.check_noise(self.noise)
        if self.rates is not None:
            object.__setattr__(self, "rates", grnopt.check_rates(self.rates))

    def table(self, wiring: grnopt.Wiring, counts: Floats | None) -> Bits:
        assert counts is not None
        counts = np.ascontiguousarray(counts, float)
        lean, signs = leaning(counts), wiring.signs
        table = (
            monotone(lean, np.array(signs, np.int64)) if any(signs) else (lean > 0).view(np.uint8)
        )
        return simplest(table, counts, lean, signs) if 0 < len(signs) <= WIDEST else table

    def random_rule(self, size: int, rng: np.random.Generator) -> tuple[Bits, Sequence[int]]:
        return rng.integers(2, size=1 << size, dtype=np.uint8), (0,) * size


@grnopt.hookimpl
def register_models(register: grnopt.Register) -> None:
    register(AGN)

"""The noises and rates that a gene's evidence is summed over."""

from typing import NamedTuple

import numpy as np

from grnopt import Floats


class Grid(NamedTuple):
    """A cell for each rate and noise, the noise running fastest.

    Attributes:
        rates: (genes, rates). Genes differ only if the user gave their rates.
    """

    noises: Floats
    rates: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return self.rates.shape[1], len(self.noises)

    @property
    def synchronous(self) -> bool:
        return bool((self.rates == 1).all())

    def cells(self, target: int) -> tuple[Floats, Floats]:
        """The rate and the noise of each cell."""
        n_rates, n_noises = self.shape
        return self.rates[target].repeat(n_noises), np.tile(self.noises, n_rates)

    def means(self, target: int, weights: Floats) -> tuple[float, float]:
        """The rate and the noise under these weights of the cells."""
        rates, noises = self.cells(target)
        weights = (weights + 1e-300) / (weights + 1e-300).sum()
        rate = 1.0 if self.synchronous else min(float(weights @ rates), 1.0)
        return rate, float(weights @ noises)

    def divided(self, steps: float) -> Grid:
        """The rates for steps that many times shorter."""
        shorter = 1 - (1 - np.minimum(self.rates, 0.95)) ** (1 / steps)
        return self if steps == 1 else self._replace(rates=shorter)

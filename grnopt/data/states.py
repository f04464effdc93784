"""Discrete states on the time grid: what Boolean scorers read."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from grnopt._base.arrays import Floats, Ints, Values

from .series import TimeSeries

MISSING = -1


@dataclass(frozen=True, eq=False)
class States:
    """All series stacked, a row per time step, gaps included.

    Attributes:
        values: (rows, genes) levels from 0; -1 where not observed.
        bounds: series s is rows ``bounds[s]:bounds[s + 1]``.
        clamps: (series, genes) the level at which a gene is held; -1 where it is free. An input is
            held too, though at the level that `values` gives for each row.
        levels: how many levels a gene has.
    """

    values: Values
    bounds: Ints
    clamps: Values
    levels: int = 2

    @classmethod
    def of(cls, data: TimeSeries, cuts: Floats) -> Self:
        """Each row of the data as one step, given (genes, levels - 1) cuts. A clamped gene is at
        its clamp throughout."""
        levels = cuts.shape[1] + 1
        discrete = np.where(np.isnan(data.values), np.int8(MISSING), np.int8(0))
        for cut in cuts.T:
            discrete += data.values > cut
        clamps = np.where(data.clamped == 1, np.int8(levels - 1), data.clamped)
        held = clamps[data.series]
        values = np.where(held == MISSING, discrete, held)
        for gene in np.flatnonzero(data.is_input):
            values[:, gene] = (data.doses[data.genes[gene]][:, None] > cuts[gene]).sum(axis=1)
            clamps[:, gene] = values[data.bounds[:-1], gene]
        return cls(values, data.bounds.copy(), clamps, levels)

    @cached_property
    def series(self) -> Ints:
        """The series that each row belongs to."""
        return np.repeat(np.arange(len(self.clamps)), np.diff(self.bounds))

    @cached_property
    def steps(self) -> Ints:
        """The rows that have a next row in the same series."""
        return np.flatnonzero(self.series[:-1] == self.series[1:])

    @cached_property
    def adjacent(self) -> Ints:
        """The rows that start a transition: something is measured there and one step later."""
        measured = ((self.values != MISSING) & (self.clamps[self.series] == MISSING)).any(axis=1)
        return self.steps.compress(measured[self.steps] & measured[self.steps + 1])

    @cached_property
    def complete(self) -> bool:
        """Whether every gene is observed at every step."""
        return bool((self.values != MISSING).all())

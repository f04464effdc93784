"""What the answers need of a result's dynamics, whether Boolean or continuous."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import NamedTuple

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt.data.series import TimeSeries


class Setup(NamedTuple):
    """An experiment: each gene's first state, and whether it is held there."""

    start: Floats
    held: Bools

    def clamping(self, gene: int, value: int) -> Setup:
        start, held = self.start.copy(), self.held.copy()
        start[gene], held[gene] = value, True
        return Setup(start, held)


class Ensemble(ABC):
    """The drawn networks, side by side. A state runs from 0 for off to 1 for fully on."""

    #: The order of every axis of genes, inputs included.
    genes: tuple[str, ...]
    #: 1 if there is no posterior.
    n_draws: int
    #: Rows of draw, target and regulator.
    edges: Ints
    #: The time of one step, in the data's units.
    step: float
    #: The least change of a mean state that is told from none.
    resolution: float

    @abstractmethod
    def states(self, values: Floats) -> Floats:
        """From the data's units, along the last axis."""

    @abstractmethod
    def values(self, states: Floats) -> Floats:
        """To the data's units."""

    @abstractmethod
    def run(self, setup: Setup, *, hurried: bool = False) -> Iterator[Floats]:
        """Each draw's mean state after 0, 1, 2, ... steps, as (draws, genes).

        A run of which only the mean over its late steps matters may be `hurried`.
        """

    @abstractmethod
    def disagreements(self, setup: Setup, length: int) -> Floats:
        """(draws, draws, genes): if the first draw is true, the log likelihood ratio that a course
        of this many steps is expected to give against the second draw's rule for the gene."""

    @abstractmethod
    def foretell(self, data: TimeSeries) -> Floats:
        """For `courses` with these genes: the expected state of each row, from the rows before it
        in its series. NaN in the first."""

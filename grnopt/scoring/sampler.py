"""What an objective offers if its scores take Markov chains to work out."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from .objective import Objective


class Sampler[Chain](ABC):
    """Chains over whole networks and whatever else is unknown, such as hidden values.

    The search runs them first, so it seeds them, counts them and holds them to its limits. The
    searcher then works on the objective that they lead to.
    """

    chains: int
    #: How many turns a chain takes if no limit hurries it.
    turns: int
    #: The evaluations of one turn. A move tried on one of d genes is 1/d of an evaluation.
    stride: int

    @abstractmethod
    def run(self, turns: Iterator[float], rng: np.random.Generator) -> Chain:
        """Run one chain, and return what it drew. Several may run at once, in threads.

        `turns` gives each turn's share of the way, which ends at 1 unless Ctrl-C comes first.
        """

    @abstractmethod
    def conclude(self, chains: Sequence[Chain]) -> Objective | None:
        """The objective in the light of the chains, or None if they drew nothing."""

"""The kind of plugin that chooses which topologies to try."""

from abc import ABC, abstractmethod
from typing import ClassVar

from grnopt._base.plugin import Plugin
from grnopt.topology.space import Space

from .task import Task


class Searcher(Plugin, ABC):
    """Which topologies do we try?"""

    kind = "searcher"
    #: The search draws no random numbers, so the seed does not matter.
    deterministic: ClassVar[bool] = False
    #: "exhaustive", "surrogate" (it spends time to save evaluations), "sampling" or "greedy".
    strategy: ClassVar[str | None] = None

    def check(self, space: Space, budget: int | None) -> None:
        """Optional: raise PairingError, before any search starts, if the space is out of reach."""

    @abstractmethod
    def search(self, task: Task) -> None:
        """Evaluate candidates through the task, which keeps the best and ends the search when
        a limit is reached. Without a budget, the searcher must stop by itself."""

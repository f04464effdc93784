"""The kind of plugin that judges topologies."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import ClassVar

from grnopt._base.plugin import Plugin
from grnopt.networks.network import Network

from .objective import Objective
from .problem import Problem


class Scorer(Plugin, ABC):
    """How well does a topology explain the data?"""

    kind = "scorer"
    higher_is_better: ClassVar[bool] = True
    #: The score depends on which edges are present and not on their signs or the variant.
    ignores_signs: ClassVar[bool] = False
    #: The score is a natural-log probability, up to a constant, so that posteriors can be had.
    log_probability: ClassVar[bool] = False
    #: An edge must earn its place. Without that, free truth tables take every regulator allowed.
    penalises_edges: ClassVar[bool] = True
    #: Which of "continuous values", "steady states", "stimulus", "prior probabilities" and "known
    #: edges" (to learn from) the scorer takes into account by itself. The result notes any that is
    #: given and left out.
    uses: ClassVar[Collection[str]] = ()

    @abstractmethod
    def objective(self, problem: Problem) -> Objective:
        """Prepare to score topologies. Raise PairingError if these data cannot be served."""

    def score(self, problem: Problem, network: Network) -> float:
        """The score of a finished network whose genes are those of the problem."""
        wirings = problem.wirings_of(network, signed=not self.ignores_signs)
        return self.objective(problem).score_one(wirings)

"""The four kinds of plugin. Options are the keyword arguments of `__init__`, and each is kept
in an attribute of the same name; a frozen dataclass does both."""

from __future__ import annotations

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar

from grnopt.topology.wiring import Wiring

if TYPE_CHECKING:
    import numpy as np

    from grnopt.networks.network import Network
    from grnopt.scoring.counting import Counts
    from grnopt.scoring.objective import Objective
    from grnopt.scoring.problem import Problem
    from grnopt.search.task import Task
    from grnopt.topology.space import Space
    from grnopt.topology.wiring import Sets

    from .arrays import Bits, Floats


class Plugin:
    """What all kinds share. The docstring's first line is the plugin's summary."""

    kind: ClassVar[str]
    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()

    @classmethod
    @cache
    def parameters(cls) -> dict[str, inspect.Parameter]:
        """The options that the plugin takes."""
        return {
            name: parameter
            for name, parameter in inspect.signature(cls).parameters.items()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }

    @property
    def options(self) -> dict[str, Any]:
        """The options' values in this instance."""
        return {name: getattr(self, name) for name in self.parameters() if hasattr(self, name)}


class Model(Plugin, ABC):
    """What values can an edge take, and what rule does a gene follow given its regulators?"""

    kind = "model"
    #: The values of a present edge. (0,) leaves signs to the rule; (1, -1) makes them variables.
    edge_values: ClassVar[tuple[int, ...]] = (0,)
    #: Whether `table` needs the counts of transitions.
    learns_tables: ClassVar[bool] = True
    #: Whether every truth table is as likely as any other, for which scorers have fast kernels.
    free_tables: ClassVar[bool] = False
    #: The flip rate, or None to have it estimated.
    noise: float | None = None

    def variants(self, genes: Sequence[str]) -> Sequence[tuple[int, ...]]:
        """For each gene, the values (0 to 127) that its extra variable may take."""
        return [(0,)] * len(genes)

    @abstractmethod
    def table(self, wiring: Wiring, counts: Floats | None) -> Bits:
        """The gene's next value for each of the 2^k patterns; the first regulator is bit 0.

        `counts[pattern, value]` says how often the pattern led to the value, and may be
        fractional. It is None only if the model does not learn tables. The rule must not go
        against a sign that is not 0.
        """

    def evidence(
        self, counts: Counts, sets: Sets, variants: Sequence[int], noise: Floats
    ) -> Floats:
        """Optional: (sets, noise rates), log P(counts.table) with the rule integrated out."""
        raise NotImplementedError

    def random_rule(self, size: int, rng: np.random.Generator) -> tuple[Bits, Sequence[int]]:
        """A table and signs on `size` regulators. By default, the rule fitted to coin flips."""
        signs = tuple(rng.choice(self.edge_values, size).tolist())
        wiring = Wiring(0, tuple(range(size)), signs, int(rng.choice(self.variants(["G1"])[0])))
        return self.table(wiring, rng.random((1 << size, 2))), signs


class Scorer(Plugin, ABC):
    """How well does a topology explain the data?"""

    kind = "scorer"
    higher_is_better: ClassVar[bool] = True
    #: The score depends on which edges are present and not on their signs or the variant.
    ignores_signs: ClassVar[bool] = False
    #: The score is a natural-log probability, up to a constant, so that posteriors can be had.
    log_probability: ClassVar[bool] = False

    @abstractmethod
    def objective(self, problem: Problem) -> Objective:
        """Prepare to score topologies. Raise PairingError if these data cannot be served."""

    def score(self, problem: Problem, network: Network) -> float:
        """The score of a finished network whose genes are those of the problem."""
        wirings = problem.wirings_of(network, signed=not self.ignores_signs)
        return self.objective(problem).score_one(wirings)


class Searcher(Plugin, ABC):
    """Which topologies do we try?"""

    kind = "searcher"
    #: The search draws no random numbers, so the seed does not matter.
    deterministic: ClassVar[bool] = False

    def check(self, space: Space, budget: int | None) -> None:
        """Optional: raise PairingError, before any search starts, if the space is out of reach."""

    @abstractmethod
    def search(self, task: Task) -> None:
        """Evaluate candidates through the task, which keeps the best and ends the search when
        a limit is reached. Without a budget, the searcher must stop by itself."""


class Discretizer(Plugin, ABC):
    """Where are the cuts between a gene's levels?"""

    kind = "discretizer"

    @abstractmethod
    def thresholds(self, values: Floats, levels: int) -> Floats:
        """(genes, levels - 1) ascending cuts for (rows, genes) values, in which NaN is missing.

        A value's level is the number of cuts that it exceeds. Every gene has some value.
        """


KINDS: dict[str, type[Plugin]] = {
    base.kind: base for base in (Model, Scorer, Searcher, Discretizer)
}

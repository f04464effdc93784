"""The kind of plugin that says what rules genes follow."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from grnopt._base.arrays import Bits, Floats
from grnopt._base.plugin import Plugin
from grnopt.networks.rates import Rates
from grnopt.topology.wiring import Sets, Wiring

from .counting import Counts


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
    #: Each gene's probability of an update in one step: a number, or one for each gene, by name or
    #: in the order of the data's columns. None has them estimated. `get_model` sets them on a model
    #: whose constructor does not take them.
    rates: Rates | None = None

    @property
    def options(self) -> dict[str, Any]:
        """The options' values in this instance, with `rates` only if they are given."""
        own = {name: value for name, value in super().options.items() if name != "rates"}
        return own if self.rates is None else own | {"rates": self.rates}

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

"""A Boolean network with perturbation: what every model produces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grnopt._base.arrays import Bits
from grnopt._base.checks import check_choice, check_noise
from grnopt._base.errors import GrnoptError, listed
from grnopt._base.files import FilePath
from grnopt._base.plugin import Plugin
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries

from .asynchronous import asynchronous_attractors
from .attractors import Attractor, attractors
from .display import rate_notes, rules_html, without_maths
from .dynamics import Dynamics
from .rates import Rates, all_synchronous, rates_of, rates_text
from .rule import Rule
from .simulation import AnyClamps, simulate

if TYPE_CHECKING:
    import networkx as nx
    from matplotlib.axes import Axes


class Origin(NamedTuple):
    """What a network was inferred under. `score` uses the same unless told otherwise."""

    model: Plugin
    discretizer: Plugin
    prior: Prior


@dataclass(frozen=True, init=False, repr=False, eq=False)
class Network:
    """Genes, each with its rule. In one step a gene is updated with the probability of its rate,
    and otherwise keeps its value. An updated gene takes its rule's value, flipped with probability
    `noise`.

    Args:
        rates: a number, or one for each gene, in order or by name. None is all 1: a synchronous
            network. The attribute is always a Series by gene.
    """

    rules: Mapping[str, Rule]
    noise: float
    rates: pd.Series[float]
    origin: Origin | None = field(compare=False)

    def __init__(
        self,
        rules: Mapping[str, Rule],
        noise: float = 0.0,
        rates: Rates | None = None,
        *,
        origin: Origin | None = None,
    ) -> None:
        vars(self).update(rules=dict(rules), noise=check_noise(noise), origin=origin)
        if not self.rules:
            raise GrnoptError("There are no rules. A network needs at least one gene.")
        for gene, rule in self.rules.items():
            if not (gene and isinstance(gene, str) and isinstance(rule, Rule)):
                raise GrnoptError(
                    f"rules maps each gene's name to a Rule, not {gene!r} to {rule!r}."
                )
        used = {name for rule in self.rules.values() for name in rule.regulators}
        if missing := sorted(used - self.rules.keys()):
            raise GrnoptError(f"These regulators have no rule of their own: {listed(missing)}.")
        each = rates_of(rates, self.genes, {g for g, rule in self.rules.items() if rule.is_input})
        each.flags.writeable = False
        index = pd.Index(self.genes, name="gene")
        vars(self)["rates"] = pd.Series(each, index, name="rate", copy=False)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Network):
            return NotImplemented
        mine, theirs = ((n.rules, n.noise, n.rates.to_dict()) for n in (self, other))
        return mine == theirs

    @property
    def synchronous(self) -> bool:
        """Whether all rates are 1, so that every gene is updated in every step."""
        return all_synchronous(self.rates)

    @cached_property
    def genes(self) -> tuple[str, ...]:
        """The names, in the order of the values in a state."""
        return tuple(self.rules)

    @property
    def edges(self) -> pd.DataFrame:
        """Columns regulator, target and sign: +1, -1, or NaN where the rule is not monotone."""
        index = {gene: i for i, gene in enumerate(self.genes)}
        rows = [
            (regulator, target, sign or np.nan)
            for target, rule in self.rules.items()
            for regulator, sign in sorted(rule.edges, key=lambda edge: index[edge[0]])
        ]
        return pd.DataFrame(rows, columns=["regulator", "target", "sign"]).astype({"sign": float})

    @cached_property
    def dynamics(self) -> Dynamics:
        """The rules as flat arrays."""
        return Dynamics.of(self.rules)

    def with_noise(self, noise: float) -> Network:
        """The same rules with another flip rate."""
        return replace(self, noise=noise)

    def with_rates(self, rates: Rates | None) -> Network:
        """The same rules with other rates. None makes the network synchronous."""
        return Network(self.rules, self.noise, rates, origin=self.origin)

    def step(self, states: ArrayLike) -> Bits:
        """What the rules make of each row of 0s and 1s, in the order of `genes`: the next state if
        every gene is updated, without noise."""
        if isinstance(states, pd.DataFrame) and set(states.columns) == set(self.genes):
            states = states[list(self.genes)]
        given = np.asarray(states)
        if given.shape[-1:] != (len(self.genes),) or not ((given == 0) | (given == 1)).all():
            raise GrnoptError(f"A state is {len(self.genes)} values, each 0 or 1.")
        rows = np.array(given, np.uint8, order="C").reshape(-1, len(self.genes))
        return self.dynamics.step(rows).reshape(given.shape)

    def simulate(
        self,
        length: int,
        n_series: int = 1,
        missing: float = 0.0,
        seed: int = 0,
        *,
        measurement_noise: float = 0.0,
        clamps: AnyClamps | None = None,
        start: Mapping[str, int] | None = None,
    ) -> TimeSeries:
        """Series of `length` states, numbered from 1. An input keeps its first value.

        Args:
            missing: hides ``round(missing * length)`` time points of each series, never the first.
            measurement_noise: the probability that a value is recorded wrongly.
            clamps: {gene: 0 or 1} for all series, or {series: {gene: 0 or 1}}. A clamped gene
                ignores its rule and the noise, and still regulates.
            start: {gene: 0 or 1} in the first state of every series. The other genes start at
                random, and a clamp overrules it.
        """
        held, first = {} if clamps is None else clamps, {} if start is None else start
        return simulate(self, length, n_series, missing, seed, measurement_noise, held, first)

    def attractors(
        self,
        update: str = "synchronous",
        *,
        clamps: AnyClamps | None = None,
        n_samples: int | None = None,
        seed: int = 0,
    ) -> list[Attractor]:
        """What the rules settle in, without noise or rates. `clamps` are as in `simulate`.

        "synchronous" updates all genes at once, and lists the largest basin first. Up to 24 free
        genes every state is a start, so the list and the basins are exact. Above that, or if
        `n_samples` is given, that many random states are (10,000 by default), and each attractor
        has ``exact=False``.

        "asynchronous" updates one gene at a time, in any order, and lists the smallest attractor
        first. The list is exact, and there are no basins. It needs ``grnopt[asynchronous]``.
        """
        check_choice(update, "update", "synchronous", "asynchronous")
        held = {} if clamps is None else clamps
        if update == "synchronous":
            return attractors(self.genes, self.dynamics, held, n_samples, seed)
        if n_samples is not None:
            raise GrnoptError("Asynchronous attractors are found exactly. Leave n_samples out.")
        return asynchronous_attractors(self.rules, held)

    def write(self, path: FilePath) -> None:
        """Write the format that the suffix names: .bnet, .sbml or .graphml, which `read_network`
        reads back, or the edges alone as .sif, .csv or .tsv."""
        from grnopt.io.networks import write_network

        write_network(self, path)

    def to_networkx(self) -> nx.DiGraph[str]:
        """A graph whose nodes have `rule`, `table`, `input` and `rate`, and whose edges have `sign`
        (0 for none), `acts`, and `bit`: the regulator's place in its target's patterns."""
        from grnopt.io.networks.graphml import to_networkx

        return to_networkx(self)

    def plot(self, ax: Axes | None = None, *, genes: Iterable[str] | None = None) -> Axes:
        """Draw the signed edges, among all genes or these."""
        from grnopt.plots.network import plot_network

        return plot_network(self.genes, self.edges, genes, ax)

    def __str__(self) -> str:
        lines = zip(self.rules.items(), rate_notes(self), strict=True)
        return "\n".join(f"{gene} = {rule}{note}" for (gene, rule), note in lines)

    def __repr__(self) -> str:
        n_edges = sum(len(rule.edges) for rule in self.rules.values())
        timing = f"noise {self.noise:.3g}{rates_text(self.rates)}"
        return f"<Network: {len(self.rules)} genes, {n_edges} edges, {timing}>"

    def _repr_html_(self) -> str:
        return without_maths(f"<p><b>{escape(repr(self)[1:-1])}</b></p>{rules_html(self)}")

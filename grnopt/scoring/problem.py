"""Data, prior and model together: all that a scorer is given."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from grnopt._base.arrays import Floats, Ints
from grnopt._base.clock import Clock
from grnopt._base.errors import GrnoptError
from grnopt.data.prior import Candidates, Prior
from grnopt.data.series import TimeSeries
from grnopt.data.states import MISSING, States
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .counting import Transitions
from .discretizer import Discretizer
from .fitting import errors, settle
from .model import Model


class Problem:
    """One inference problem. Genes are sorted by name, so that column order cannot matter.

    Attributes:
        data: the series, with the genes in that order.
        genes: the names; everything else refers to genes by their index here.
        variants: for each gene, the values that the model's extra variable may take.
        clock: the run's time limit. Long preparation should end once `clock.expired(0.5)`.
        budget, n_jobs: as given to `infer`, for scorers that choose a method by its cost.
    """

    def __init__(
        self,
        data: TimeSeries,
        model: Model,
        discretizer: Discretizer,
        prior: Prior | None = None,
        *,
        clock: Clock | None = None,
        budget: int | None = None,
        n_jobs: int = 1,
    ) -> None:
        self.genes = tuple(sorted(data.genes))
        self.data = data.select(self.genes)
        self.model, self.discretizer, self.prior = model, discretizer, prior or Prior()
        self.clock, self.budget, self.n_jobs = clock or Clock(), budget, n_jobs
        variants = dict(zip(data.genes, model.variants(data.genes), strict=True))
        self.variants = [tuple(variants[gene]) for gene in self.genes]
        self._candidates = self.prior.resolve(self.genes)
        self._states: dict[int, States] = {}
        self._transitions: dict[int, Transitions] = {}
        if np.bincount(data.series[data.measured]).max(initial=0) < 2:
            raise GrnoptError(
                "The data hold no usable transition: no series has two measured time points. "
                "Check the time and series columns."
            )

    def candidates(self, target: int) -> Candidates:
        """The regulators that the prior allows this gene."""
        return self._candidates[target]

    def space(self, target: int | None = None, *, signed: bool = True) -> Space:
        """The topologies of one gene, or of the whole network.

        With `signed=False` edges are present or absent, and signs and variants are left open.
        """
        targets = range(len(self.genes)) if target is None else [target]
        values = self.model.edge_values if signed else (0,)
        return Space.of(
            ((t, self.candidates(t), self.variants[t] if signed else (-1,)) for t in targets),
            values,
        )

    def states(self, levels: int = 2) -> States:
        """The discretised data on the time grid."""
        if levels not in self._states:
            self._states[levels] = self.discretise(*self.data.grid(), self.thresholds(levels))
        return self._states[levels]

    def transitions(self, levels: int = 2) -> Transitions:
        """The adjacent pairs of those states, ready for counting."""
        if levels not in self._transitions:
            self._transitions[levels] = Transitions.of(self.states(levels))
        return self._transitions[levels]

    def thresholds(self, levels: int = 2) -> Floats:
        """(genes, levels - 1) cuts. Data that are already levels pass unchanged."""
        values = self.data.values
        missing = np.isnan(values)
        cuts = np.tile(np.arange(levels - 1) + 0.5, (len(self.genes), 1))
        if not (missing | ((values >= 0) & (values < levels) & (values == values.round()))).all():
            present = ~missing.all(axis=0)
            cuts[present] = self.discretizer.thresholds(values[:, present], levels)
        return cuts

    @property
    def most_levels(self) -> int:
        """The finest discretisation that has been asked for."""
        return max(self._states, default=2)

    def discretise(self, values: Floats, bounds: Ints, cuts: Floats) -> States:
        """Any rows of these genes as states. A clamped gene is at its clamp throughout."""
        levels = cuts.shape[1] + 1
        discrete = np.where(np.isnan(values), np.int8(MISSING), np.int8(0))
        for cut in cuts.T:
            discrete += values > cut
        clamps = np.where(self.data.clamped == 1, np.int8(levels - 1), self.data.clamped)
        held = np.repeat(clamps, np.diff(bounds), axis=0)
        return States(np.where(held == MISSING, discrete, held), bounds, clamps, levels)

    def fit(self, wiring: Wiring, counts: Floats | None = None) -> Rule:
        """The model's rule for the wiring, with any open signs and variant chosen to fit.

        `counts[pattern, value]` defaults to the counts of adjacent observations.
        """
        if counts is None:
            counts = self.transitions().table(wiring.target, wiring.regulators)
        wiring, table = settle(self.model, wiring, self.variants[wiring.target], counts)
        observed = counts[:, 0] + counts[:, 1] >= 0.5 if self.model.learns_tables else None
        return Rule([self.genes[r] for r in wiring.regulators], table, wiring.signs, observed)

    def error_rate(self, wirings: Sequence[Wiring], rules: Sequence[Rule]) -> float:
        """The share of adjacent observations that the rules get wrong, as a flip rate."""
        wrong = seen = 0.0
        for wiring, rule in zip(wirings, rules, strict=True):
            counts = self.transitions().table(wiring.target, wiring.regulators)
            wrong += errors(rule.table, counts)
            seen += counts.sum()
        return min(wrong / max(seen, 1), 0.499)

    def wirings_of(self, network: Network, *, signed: bool = True) -> list[Wiring]:
        """The network's topology as a search of `space(signed=signed)` would present it."""
        index = {gene: i for i, gene in enumerate(self.genes)}
        wirings = []
        for target, gene in enumerate(self.genes):
            rule, candidates = network.rules[gene], self.candidates(target)
            own = tuple(index[name] for name in rule.regulators)
            has_sign = candidates.signs != 0
            known = dict(
                zip(candidates.regulators[has_sign], candidates.signs[has_sign], strict=True)
            )
            signs = tuple(int(known.get(regulator, 0)) for regulator in own)
            wiring = Wiring(target, own, signs)
            if signed:
                if any(self.model.edge_values):
                    wiring = wiring._replace(signs=rule.signs)
                exact = np.eye(2)[rule.table]
                wiring, _ = settle(self.model, wiring, self.variants[target], exact)
            wirings.append(wiring.ordered())
        return wirings

"""Data, prior and model together: all that a scorer is given."""

from collections.abc import Hashable, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.clock import Clock
from grnopt._base.errors import GrnoptError
from grnopt._base.progress import Progress, Shown
from grnopt.data.prior import Candidates, Prior
from grnopt.data.quality import cleaned
from grnopt.data.series import TimeSeries
from grnopt.data.states import States
from grnopt.networks.network import Network
from grnopt.networks.rates import all_synchronous, rates_of
from grnopt.networks.rule import Rule
from grnopt.topology.part import signs_allowed
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .counting import Transitions
from .discretizer import Discretizer, cuts_of
from .fitting import errors, settle
from .model import Model


@dataclass
class Preparation:
    """What was spent before the search, outside its budget.

    Attributes:
        rounds: how many rough searches the scorer and the defaults asked for.
        evaluations: what those scored, counted as the search's are.
        seconds: the whole time before the search.
    """

    rounds: int = 0
    evaluations: int = 0
    seconds: float = 0.0


class Problem:
    """One inference problem. Genes are sorted by name, so that column order cannot matter.

    Attributes:
        genes: the names, inputs included; everything else refers to genes by their index here.
        experiment: every sample, with the genes in that order.
        corrections: what `cleaned` found: "failed" samples, and the size of "depth" and "batch".
        variants: for each gene, the values that the model's extra variable may take.
        rates: each gene's rate if the model gives them, else None. An input's is 1.
        clock: the run's time limit. Long preparation should end once `clock.expired(0.5)`.
        budget, n_jobs: as given to `infer`, for scorers that choose a method by its cost.
        preparation, rough: the cost of every `survey` so far, and each gene's latest wiring in one.
        shortlists: for any target, the only regulators that are worth a search, if the scorer has
            screened its candidates.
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
        progress: Shown = False,
    ) -> None:
        self.genes = tuple(sorted({*data.genes, *data.inputs}))
        self.experiment = data.with_inputs().select(self.genes)
        self.model, self.discretizer, self.prior = model, discretizer, prior or Prior()
        self.clock, self.budget, self.n_jobs = clock or Clock(), budget, n_jobs
        self.progress = Progress(progress, self._advice())
        self.corrections: dict[str, object] = {}
        self._columns = tuple(gene for gene in data.genes if gene not in data.doses)
        self.variants, self.rates = self._variants(), self._rates()
        self.preparation, self.rough = Preparation(), dict[int, Wiring]()
        self.shortlists: dict[int, Sequence[int]] = {}
        self._candidates = self.prior.resolve(self.genes, data.inputs)
        self._constants: dict[Hashable, Rule] = {}
        self._thresholds: dict[int, Floats] = {}
        self._states: dict[int, States] = {}
        self._transitions: dict[int, Transitions] = {}
        seen = np.flatnonzero(data.measured)
        seen = seen[np.diff(data.points[seen], prepend=-1) > 0]  # one of each set of replicates
        steady = data.steady[seen]
        if np.bincount(data.series[seen[~steady]]).max(initial=0) < 2 and steady.sum() < 2:
            raise GrnoptError(
                "The data hold no usable transition: no series has two measured time points. "
                "Check the time and series columns."
            )

    @cached_property
    def data(self) -> TimeSeries:
        """The experiment's series over time, with replicates averaged."""
        return self.experiment.courses()

    @property
    def synchronous(self) -> bool:
        """Whether the model says that every gene updates in every step."""
        return self.rates is not None and all_synchronous(self.rates)

    def _advice(self) -> str:
        """What would shorten a long run."""
        cures = ["fewer genes (most_variable)", "a time_limit"]
        cures += ["a list of regulators in the prior"] * (self.prior.regulators is None)
        cures += ["more cores (n_jobs)"] * (self.n_jobs == 1)
        return f"Any of these would shorten the run: {', '.join(reversed(cures))}."

    def under(self, model: Model) -> Problem:
        """The same problem with another model. They share the clock and what has been prepared."""
        other = copy(self)
        other.model, other._constants = model, {}
        other.variants, other.rates = other._variants(), other._rates()
        return other

    def with_prior(self, prior: Prior) -> Problem:
        """The same problem under another prior. Its surveys count as this one's preparation."""
        other = copy(self)
        other.prior, other.rough, other.shortlists = prior, {}, {}
        other._candidates = prior.resolve(self.genes, self.experiment.inputs)
        return other

    def cleaned(self) -> Problem:
        """The same problem without failed samples, and with depth and batch effects taken out."""
        experiment, found = cleaned(self.experiment)
        if not found:
            return self
        other = copy(self)
        other.experiment, other.corrections = experiment, found
        other._thresholds, other._states, other._transitions = {}, {}, {}
        vars(other).pop("data", None)
        return other

    def _variants(self) -> list[tuple[int, ...]]:
        """A model's options may follow the order of the user's columns."""
        by_gene = dict(zip(self._columns, self.model.variants(self._columns), strict=True))
        unused = tuple(by_gene[self._columns[0]][:1])  # an input has no rule to vary
        return [tuple(by_gene.get(gene, unused)) for gene in self.genes]

    def _rates(self) -> Floats | None:
        if self.model.rates is None:
            return None
        given = rates_of(self.model.rates, self._columns, self.experiment.inputs)
        by_gene = dict(zip(self._columns, given.tolist(), strict=True))
        by_gene |= dict.fromkeys(self.experiment.inputs, 1.0)
        return np.array([by_gene[gene] for gene in self.genes])

    def candidates(self, target: int) -> Candidates:
        """The regulators that the prior allows this gene."""
        return self._candidates[target]

    def searched(self, target: int) -> Candidates:
        """Those of them that are on its shortlist, if it has one, or that the prior speaks of."""
        every = self.candidates(target)
        if (shortlist := self.shortlists.get(target)) is None:
            return every
        kept = every.required | (every.probabilities > 0) | (every.signs != 0)
        kept[every.regulators.searchsorted(shortlist)] = True
        return Candidates(
            every.regulators[kept],
            every.signs[kept],
            every.required[kept],
            every.probabilities[kept],
            every.cap,
        )

    def space(self, target: int | None = None, *, signed: bool = True) -> Space:
        """The topologies of one gene, or of the whole network.

        With `signed=False` edges are present or absent, and signs and variants are left open.
        """
        targets = range(len(self.genes)) if target is None else [target]
        values = self.model.edge_values if signed else (0,)
        return Space.of(
            ((t, self.searched(t), self.variants[t] if signed else (-1,)) for t in targets),
            values,
            self.genes,
        )

    def largest_space(self, *, signed: bool = True) -> Space:
        """That of the gene with the most topologies."""
        unlike = {(self._candidates.shape(t), own): t for t, own in enumerate(self.variants)}
        return max((self.space(t, signed=signed) for t in unlike.values()), key=lambda s: s.size)

    def empty_wiring(self, target: int, *, signed: bool = True) -> Wiring:
        """The wiring of the gene's empty candidate, without building its space."""
        values, edges = (
            self.model.edge_values if signed else (0,),
            self._candidates.required(target),
        )
        signs = tuple([signs_allowed(values, sign)[0] for _, sign in edges])
        variant = self.variants[target][0] if signed else -1
        return Wiring(target, tuple([regulator for regulator, _ in edges]), signs, variant)

    def states(self, levels: int = 2) -> States:
        """The discretised data on the time grid."""
        if levels not in self._states:
            self._states[levels] = States.of(self.data.on_steps(), self.thresholds(levels))
        return self._states[levels]

    def transitions(self, levels: int = 2) -> Transitions:
        """The adjacent pairs of those states, ready for counting."""
        if levels not in self._transitions:
            self._transitions[levels] = Transitions.of(self.states(levels))
        return self._transitions[levels]

    def thresholds(self, levels: int = 2) -> Floats:
        """(genes, levels - 1) cuts. Data that are already levels pass unchanged."""
        if levels not in self._thresholds:
            self._thresholds[levels] = cuts_of(self.experiment, self.discretizer, levels)
        return self._thresholds[levels]

    def fit(self, wiring: Wiring, counts: Floats | None = None) -> Rule:
        """The model's rule for the wiring, with any open signs and variant chosen to fit.

        `counts[pattern, value]` defaults to the counts of adjacent observations.
        """
        if counts is None:
            counts = self.transitions().table(wiring.target, wiring.regulators)
        if wiring.regulators:
            return self._fit(wiring, counts)
        # Of a whole genome, most genes may be left with one of a few constant rules.
        key = self.variants[wiring.target], wiring.variant, counts.tobytes()
        return self._constants.get(key) or self._constants.setdefault(
            key, self._fit(wiring, counts)
        )

    def _fit(self, wiring: Wiring, counts: Floats) -> Rule:
        wiring, table = settle(self.model, wiring, self.variants[wiring.target], counts)
        observed = counts[:, 0] + counts[:, 1] >= 0.5 if self.model.learns_tables else None
        return Rule.unless_contradicted(
            [self.genes[r] for r in wiring.regulators], table, wiring.signs, observed
        )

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
            own = tuple(index[name] for name, _ in rule.edges)
            has_sign = candidates.signs != 0
            known = dict(
                zip(candidates.regulators[has_sign], candidates.signs[has_sign], strict=True)
            )
            signs = tuple(int(known.get(regulator, 0)) for regulator in own)
            wiring = Wiring(target, own, signs)
            if rule.is_input:
                wiring = wiring._replace(variant=self.variants[target][0] if signed else -1)
            elif signed:
                if any(self.model.edge_values):
                    wiring = wiring._replace(signs=rule.signs)
                exact = np.eye(2)[rule.table]
                wiring, _ = settle(self.model, wiring, self.variants[target], exact)
            wirings.append(wiring.ordered())
        return wirings

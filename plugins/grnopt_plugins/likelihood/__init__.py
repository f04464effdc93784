"""The likelihood of the data through their gaps."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import grnopt

if TYPE_CHECKING:
    from .evidence import Evidence
    from .filters import Filter

_FIRST_NOISE = 0.1  # where the estimate starts


@dataclass(frozen=True)
class Likelihood(grnopt.Scorer):
    """Log-likelihood of a Boolean network, with whatever was not observed summed out.

    The next state is f(x) with each gene flipped with probability p (Alali and Imani 2022). There
    is no penalty for edges, so it suits a prior that leaves few of them unknown.

    Args:
        start: "observed" conditions on each series' first observation. "uniform", as in the
            paper, puts an unobserved uniform state one step before the first time point.
        measurement_noise: the chance that a recorded value is flipped.
        filter: "exact" sums over all hidden states, for up to 24 genes. "factored" treats hidden
            genes as independent, for any number. "auto" is exact where that is affordable.
    """

    start: str = "observed"
    measurement_noise: float = 0.0
    filter: str = "auto"

    name = "likelihood"
    log_probability = True

    def __post_init__(self) -> None:
        grnopt.check_choice(self.start, "start", "observed", "uniform")
        grnopt.check_noise(self.measurement_noise, "measurement_noise")
        grnopt.check_choice(self.filter, "filter", "auto", "exact", "factored")

    def objective(self, problem: grnopt.Problem) -> grnopt.Objective:
        from functools import partial

        from .objectives import FilterObjective, PairObjective

        evidence, judge = self._evidence(problem), partial(self.score, problem)
        noise = _FIRST_NOISE if problem.model.noise is None else problem.model.noise
        if not evidence.n_hidden:
            return PairObjective(problem, noise, judge)
        return FilterObjective(problem, evidence, self._filter(evidence, problem), noise, judge)

    def score(self, problem: grnopt.Problem, network: grnopt.Network) -> float:
        """The log-likelihood under the network's own rules and noise."""
        from .packing import record

        index = {gene: i for i, gene in enumerate(problem.genes)}
        rules = [network.rules[gene] for gene in problem.genes]
        records = [record([index[name] for name in rule.regulators], rule.table) for rule in rules]
        evidence = self._evidence(problem)
        return self._filter(evidence)(evidence, network.noise).one(records)

    def _evidence(self, problem: grnopt.Problem) -> Evidence:
        from .evidence import Evidence

        return Evidence.of(problem.states(), self.start, self.measurement_noise)

    def _filter(self, evidence: Evidence, search: grnopt.Problem | None = None) -> type[Filter]:
        from .filters import choose

        return choose(self.filter, evidence, search)


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(Likelihood)

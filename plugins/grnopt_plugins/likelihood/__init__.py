"""The likelihood of the data through their gaps."""

from dataclasses import dataclass
from functools import lru_cache, partial

import grnopt

from .evidence import Evidence
from .filters import Filter, choose
from .objectives import FilterObjective, PairObjective
from .packing import record
from .tuning import TUNING

_SYNCHRONOUS = (
    "The scorer likelihood updates every gene in every step, but the {} has rates below 1. "
    "Use the scorer bayes, or {}."
)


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
    penalises_edges = False

    def __post_init__(self) -> None:
        grnopt.check_choice(self.start, "start", "observed", "uniform")
        grnopt.check_noise(self.measurement_noise, "measurement_noise")
        grnopt.check_choice(self.filter, "filter", "auto", "exact", "factored")

    def objective(self, problem: grnopt.Problem) -> grnopt.Objective:
        if problem.rates is not None and (problem.rates < 1).any():
            raise grnopt.PairingError(_SYNCHRONOUS.format("model", "leave rates= out"))
        evidence = Evidence.of(problem.states(), self.start, self.measurement_noise)
        noise = TUNING.first_noise if problem.model.noise is None else problem.model.noise
        judge = partial(self.score, problem)
        if not evidence.n_hidden:
            return PairObjective(problem, noise, judge)
        kind = choose(self.filter, evidence, problem)
        return FilterObjective(problem, evidence, kind, noise, judge)

    def score(self, problem: grnopt.Problem, network: grnopt.Network) -> float:
        """The log-likelihood under the network's own rules and noise."""
        if not network.synchronous:
            raise grnopt.PairingError(_SYNCHRONOUS.format("network", "score with_rates(1)"))
        index = {gene: i for i, gene in enumerate(problem.genes)}
        rules = [network.rules[gene] for gene in problem.genes]
        records = [record([index[name] for name in rule.regulators], rule.table) for rule in rules]
        return _lone_filter(self, problem.states(), network.noise).one(records)


@lru_cache(1)  # networks are often scored one after another on the same data
def _lone_filter(scorer: Likelihood, states: grnopt.States, noise: float) -> Filter:
    evidence = Evidence.of(states, scorer.start, scorer.measurement_noise)
    return choose(scorer.filter, evidence, None)(evidence, noise)


@grnopt.hookimpl
def register_scorers(register: grnopt.Register) -> None:
    register(Likelihood)

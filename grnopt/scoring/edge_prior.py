"""The prior on edges, apart from the evidence, for every scorer that is a log probability."""

from collections.abc import Sequence

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.kernels import kernel
from grnopt.data.prior import MAX_REGULATORS
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule
from grnopt.topology.wiring import Batch, Sets, Wiring

from .objective import GeneObjective, Objective
from .problem import Problem
from .scorer import Scorer


class EdgePrior(GeneObjective):
    """The log prior of a gene's regulators, up to a constant.

    A required edge costs nothing, and one with a prior probability p adds log(p / (1 - p)). The
    others are *ordinary*. They are free too, unless a subclass overrides `log_odds` or `log_sizes`.
    """

    _recent: tuple[int, Floats, Bools, Floats] | None = None

    def log_odds(self, target: int) -> Floats:
        """What each gene adds as an ordinary regulator of the target."""
        return np.zeros(len(self.problem.genes))

    def log_sizes(self, n_ordinary: int) -> Floats:
        """What a set adds for holding 0 to 20 of that many ordinary candidates, the target not
        counted."""
        return np.zeros(MAX_REGULATORS + 1)

    def score_gene(self, target: int, sets: Sets) -> Floats:
        _, odds, ordinary, sizes = self._terms(target)
        scores = np.empty(len(sets.sizes))
        _log_prior(sets.regulators, sets.sizes, target, odds, ordinary, sizes, scores)
        return scores

    def ordinary(self, target: int, sets: Sets) -> Bools:
        """Which of `sets.regulators` are ordinary."""
        return np.asarray(self._terms(target)[2][sets.regulators] & (sets.regulators >= 0))

    def of(self, network: Network) -> float:
        """The log prior of a finished network."""
        return self.score_one(self.problem.wirings_of(network, signed=False))

    def forget(self) -> None:
        """Call this when `log_odds` or `log_sizes` would give something new."""
        self._recent = None

    def _terms(self, target: int) -> tuple[int, Floats, Bools, Floats]:
        if (recent := self._recent) is None or recent[0] != target:
            candidates, odds = self.problem.candidates(target), self.log_odds(target)
            given = np.flatnonzero(candidates.required | (candidates.probabilities > 0))
            genes, chances = candidates.regulators[given], candidates.probabilities[given]
            odds[genes] = np.where(candidates.required[given], 0, np.log(chances / (1 - chances)))
            ordinary = np.ones(len(odds), bool)
            ordinary[genes] = False
            n = np.count_nonzero(candidates.regulators != target) - np.count_nonzero(
                genes != target
            )
            self._recent = recent = target, odds, ordinary, self.log_sizes(int(n))
        return recent


@kernel
def _log_prior(
    regulators: Ints, sizes: Ints, target: int, odds: Floats, ordinary: Bools, log_sizes: Floats,
    scores: Floats,
) -> None:  # fmt: skip
    for row in range(len(sizes)):
        total, count = 0.0, 0
        for i in range(sizes[row]):
            gene = np.uint32(regulators[row, i])
            total += odds[gene]
            count += ordinary[gene] & (gene != target)
        scores[row] = total + log_sizes[np.uint32(count)]


def added_prior(scorer: Scorer, problem: Problem) -> EdgePrior | None:
    """What grnopt adds to a log probability that leaves the prior's probabilities out."""
    lacks = scorer.log_probability and "prior probabilities" not in scorer.uses
    return EdgePrior(problem) if lacks and problem.prior.has_probabilities else None


def with_prior(evidence: Objective, prior: EdgePrior) -> Objective:
    """The sum of the two, which splits by gene if the evidence does."""
    return (_GeneSum if isinstance(evidence, GeneObjective) else _Sum)(evidence, prior)


class _Sum(Objective):
    def __init__(self, evidence: Objective, prior: EdgePrior) -> None:
        super().__init__(evidence.problem)
        self._evidence, self._prior = evidence, prior
        self.hint = evidence.hint and _GeneSum(evidence.hint, prior)
        self.approximate, self.noise, self.cost = (
            evidence.approximate,
            evidence.noise,
            evidence.cost,
        )
        self.rates, self.rate_errors = evidence.rates, evidence.rate_errors
        self.independent = evidence.independent
        self.activities, self.equations = evidence.activities, evidence.equations
        self.estimates, self.notes = dict(evidence.estimates), evidence.notes

    def score(self, batch: Batch) -> Floats:
        return self._evidence.score(batch) + self._prior.score(batch)

    def refit(self, wirings: Sequence[Wiring]) -> Objective | None:
        refitted = self._evidence.refit(wirings)
        return refitted and with_prior(refitted, self._prior)

    def rules(self, wirings: Sequence[Wiring]) -> list[Rule]:
        return self._evidence.rules(wirings)

    def draw_rules(self, wirings: Sequence[Wiring], rng: np.random.Generator) -> list[Rule]:
        return self._evidence.draw_rules(wirings, rng)

    def worth(self, target: int, regulators: Ints) -> Floats | float:
        return self._evidence.worth(target, regulators)

    def signs(self, target: int, regulators: Ints) -> Floats | float:
        return self._evidence.signs(target, regulators)

    def final_score(self, network: Network) -> float | None:
        score = self._evidence.final_score(network)
        return None if score is None else score + self._prior.of(network)


class _GeneSum(_Sum, GeneObjective):
    _evidence: GeneObjective

    def score_gene(self, target: int, sets: Sets) -> Floats:
        return self._evidence.score_gene(target, sets) + self._prior.score_gene(target, sets)

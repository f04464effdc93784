"""The prior on edges: sparse, and kinder to regulators that other genes already follow."""

import numpy as np

from grnopt import Candidates, EdgePrior, Finding, Floats, Ints, Problem, kernel

from .dynamics import Dynamics
from .interventions import Interventions
from .tuning import TUNING


class Sparsity(EdgePrior):
    """Unless the user's prior gives it, an edge's prior probability is in_degree / candidates,
    times the density that the whole network shows, times its regulator's propensity

        (shape + edges found to other targets) / (shape + edges expected to them).

    Its odds are then multiplied by what `Interventions` says.
    Only each target's likeliest edges are stored.
    """

    def __init__(
        self, problem: Problem, dynamics: Dynamics, interventions: Interventions, in_degree: float
    ) -> None:
        super().__init__(problem)
        self._flat, self._twins = dynamics.levels.flat, dynamics.twins
        self._interventions, self._in_degree = interventions, in_degree
        self._silent, n = dynamics.sources[self._flat[dynamics.sources]], len(problem.genes)
        self._found, self._expected = np.zeros(n), np.zeros(n)
        self._density = 1.0
        self._counted = np.zeros(n, bool)
        self._regulators = np.full((n, TUNING.counted_edges), -1, np.int32)
        self._chances = np.zeros((n, TUNING.counted_edges))

    def _base(self, candidates: Candidates) -> float:
        return min(self._in_degree / max(len(candidates.regulators), 1), TUNING.densest)

    def edges(self, target: int) -> tuple[Ints, Floats]:
        """The regulators that were last found for the target, and their probabilities."""
        kept = self._regulators[target] >= 0
        return self._regulators[target, kept], self._chances[target, kept]

    def log_odds(self, target: int) -> Floats:
        candidates, odds = self.problem.candidates(target), np.full(len(self._flat), -np.inf)
        _log_odds(
            target, candidates.regulators, self._base(candidates), self._density, TUNING.hub,
            self._found, self._expected, self._counted[target], self._regulators[target],
            self._chances[target], odds,
        )  # fmt: skip
        if np.ndim(moved := self._interventions.log_odds(target)):
            odds += moved
        # A flat gene is evidence of nothing, and a copy of the target is the target again.
        copies = [twin for twin in self._twins.of(target) if twin != target]
        for silent in (candidates.regulators if self._flat[target] else self._silent, copies):
            if len(silent):
                odds[silent] = np.where(odds[silent] > -np.inf, TUNING.ruled_out, -np.inf)
        return odds

    def update_density(self) -> None:
        """Scale the expected in-degree towards the one found."""
        self._density = (TUNING.firmness + self._found.sum()) / (
            TUNING.firmness + self._expected.sum()
        )
        self.forget()

    def count(self, found: Finding) -> None:
        """Take these as the target's edges, in place of earlier ones."""
        target, candidates = found.gene, self.problem.candidates(found.gene)
        if self._counted[target]:
            np.subtract.at(self._found, *self.edges(target))
        else:
            self._expected[candidates.regulators] += self._base(candidates)
        required = candidates.regulators[candidates.required]
        regulators = np.concatenate([found.regulators, required])
        chances = np.concatenate([found.probabilities, np.ones(len(required))])
        chances *= regulators != target
        likeliest = np.argsort(-chances)[: TUNING.counted_edges]
        self._counted[target], self._regulators[target] = True, -1
        self._regulators[target, : len(likeliest)] = regulators[likeliest]
        self._chances[target, : len(likeliest)] = chances[likeliest]
        np.add.at(self._found, *self.edges(target))
        self.forget()


@kernel
def _log_odds(
    target: int,
    candidates: Ints,
    base: float,
    density: float,
    shape: float,
    found: Floats,
    expected: Floats,
    counted: bool,
    regulators: Ints,
    chances: Floats,
    odds: Floats,
) -> None:
    """Each candidate's log odds, with the target's own edges left out of the propensities."""
    for gene in candidates:
        odds[gene] = found[gene]
    for i in range(len(regulators)):
        if regulators[i] >= 0:
            odds[regulators[i]] -= chances[i]
    for gene in candidates:
        others = max(expected[gene] - base * counted, 0.0)
        chance = min(base * density * (shape + odds[gene]) / (shape + density * others), 0.5)
        chance = base if gene == target else chance
        odds[gene] = np.log(chance / (1 - chance))

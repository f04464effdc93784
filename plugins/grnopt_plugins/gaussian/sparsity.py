"""The prior on edges: sparse, and kinder to regulators that other genes already follow."""

import numpy as np

from grnopt import Candidates, EdgePrior, Finding, Floats, Ints, Problem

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
        n = len(problem.genes)
        self._found, self._expected = np.zeros(n), np.zeros(n)
        self._density = 1.0
        self._edges: dict[int, tuple[Ints, Floats]] = {}

    def _base(self, candidates: Candidates) -> float:
        return min(self._in_degree / max(len(candidates.regulators), 1), TUNING.densest)

    def log_odds(self, target: int) -> Floats:
        candidates = self.problem.candidates(target)
        regulators, base = candidates.regulators, self._base(candidates)
        found, expected = self._found.copy(), self._expected
        if target in self._edges:
            np.subtract.at(found, *self._edges[target])
            expected = np.maximum(expected - base, 0)
        chance = (
            base * self._density * (TUNING.hub + found) / (TUNING.hub + self._density * expected)
        )
        chance = np.minimum(chance, 0.5)
        chance[target] = base
        odds = np.full(len(chance), -np.inf)
        odds[regulators] = np.log(chance / (1 - chance))[regulators]
        odds += self._interventions.log_odds(target)
        # A flat gene is evidence of nothing, and a copy of the target is the target again.
        silent = self._flat | self._flat[target]
        silent[[twin for twin in self._twins.of(target) if twin != target]] = True
        odds[regulators[silent[regulators]]] = TUNING.ruled_out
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
        if target in self._edges:
            np.subtract.at(self._found, *self._edges[target])
        else:
            self._expected[candidates.regulators] += self._base(candidates)
        required = candidates.regulators[candidates.required]
        regulators = np.append(found.regulators, required)
        chances = np.append(found.probabilities, np.ones(len(required))) * (regulators != target)
        likeliest = np.argsort(-chances)[: TUNING.counted_edges]
        self._edges[target] = regulators[likeliest], chances[likeliest]
        np.add.at(self._found, *self._edges[target])
        self.forget()

"""The prior on edges: sparse, and kinder to regulators that other genes already follow."""

from __future__ import annotations

import numpy as np

from grnopt import Candidates, Floats, Ints, Problem

_HUB = 1.0  # the shape of the gamma prior on a regulator's propensity; smaller favours hubs more
_SURE = 10.0  # how many edges' worth of evidence the expected in-degree is
_DENSEST = 0.3  # the prior probability of an edge where there are few candidates
_RULED_OUT = -30.0  # log odds
_KEPT = 24  # per target, the likeliest edges that count towards out-degrees


class Sparsity:
    """Unless the user's prior gives it, an edge's prior probability is in_degree / candidates,
    times the density that the whole network shows, times its regulator's propensity

        (shape + edges found to other targets) / (shape + edges expected to them).

    Only each target's likeliest edges are stored.
    """

    def __init__(self, problem: Problem, twins: Ints, in_degree: float) -> None:
        self._problem, self._twins, self._in_degree = problem, twins, in_degree
        n = len(problem.genes)
        self._found, self._expected = np.zeros(n), np.zeros(n)
        self._density = 1.0
        self._counted = np.zeros(n, bool)
        self._positions, self._chances = np.zeros((n, _KEPT), np.int32), np.zeros((n, _KEPT))

    def _base(self, candidates: Candidates) -> float:
        return min(self._in_degree / max(len(candidates.regulators), 1), _DENSEST)

    def log_odds(self, target: int) -> Floats:
        """For each of the target's candidates. A required edge costs nothing."""
        candidates = self._problem.candidates(target)
        regulators, base = candidates.regulators, self._base(candidates)
        found, expected = self._found[regulators], self._expected[regulators]
        if self._counted[target]:
            np.subtract.at(found, self._positions[target], self._chances[target])
            expected -= base
        chance = base * self._density * (_HUB + found) / (_HUB + self._density * expected)
        chance = np.minimum(chance, 0.5)
        chance[regulators == target] = base
        given = ~np.isnan(candidates.probabilities)
        chance[given] = candidates.probabilities[given].clip(1e-12, 1 - 1e-12)
        log_odds = np.log(chance / (1 - chance))
        # A flat gene is evidence of nothing, and a copy of the target is the target again.
        twins, own = self._twins[regulators], self._twins[target]
        silent = (twins < 0) | (own < 0) | ((twins == own) & (regulators != target))
        log_odds[silent & ~given] = _RULED_OUT
        log_odds[candidates.required] = 0
        return np.asarray(log_odds)

    def update_density(self) -> None:
        """Scale the expected in-degree towards the one found."""
        self._density = (_SURE + self._found.sum()) / (_SURE + self._expected.sum())

    def count(self, target: int, probabilities: Floats) -> None:
        """Take these as the probabilities of the target's candidates, in place of earlier ones."""
        candidates = self._problem.candidates(target)
        regulators = candidates.regulators
        if not len(regulators):
            return
        if not self._counted[target]:
            self._counted[target] = True
            self._expected[regulators] += self._base(candidates)
        positions, chances = self._positions[target], self._chances[target]
        np.subtract.at(self._found, regulators[positions], chances)
        probabilities = np.where(regulators == target, 0, probabilities)
        likeliest = np.argsort(-probabilities)[:_KEPT]
        positions[: len(likeliest)], chances[: len(likeliest)] = likeliest, probabilities[likeliest]
        np.add.at(self._found, regulators[positions], chances)

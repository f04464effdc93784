"""The objective: evidence and prior put together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import grnopt
from grnopt import Floats, Sets, Wiring

from .counted import Counted
from .hyperprior import Hyperprior, Shortlist, describe, edge_odds, marginalise
from .soft import Soft


class Posterior(grnopt.GeneObjective):
    """Scores from the counts, or from beliefs if `soft` is given.

    Beliefs are weighed with free tables. For another model, what its rules gain or lose against
    free tables on the adjacent observations is added.
    """

    def __init__(
        self,
        problem: grnopt.Problem,
        prior: Hyperprior,
        counted: Counted,
        soft: Soft | None = None,
        *,
        free_tables: bool = True,
    ) -> None:
        super().__init__(problem)
        self.prior, self.counted, self.soft = prior, counted, soft
        self.approximate = soft is not None
        self._free_tables = free_tables
        self._logs = np.log(prior.rates), np.log(prior.sizes), float(prior.self_loop)
        self._odds = -1, edge_odds(problem, 0)

    def _features(self, target: int, sets: Sets) -> Floats:
        gene, odds = self._odds
        if gene != target:
            self._odds = _, odds = target, edge_odds(self.problem, target)
        return describe(sets.regulators, sets.sizes, target, *odds)

    def score_gene(self, target: int, sets: Sets) -> Floats:
        features = self._features(target, sets)

        def total(evidence: Floats) -> Floats:
            return marginalise(evidence, features, *self._logs)

        if self._free_tables:
            return total((self.soft or self.counted).evidence(target, sets))
        scores = total(self.counted.model_evidence(target, sets))
        if self.soft:
            scores += total(self.soft.evidence(target, sets))
            scores -= total(self.counted.evidence(target, sets))
        return scores

    def shortlist(self, target: int, sets: Sets) -> Shortlist:
        if self.soft:
            evidence = self.soft.evidence(target, sets, every_rate=True)
        else:
            evidence = self.counted.evidence(target, sets)
        return Shortlist(sets, evidence, self._features(target, sets))

    def table(self, target: int, regulators: tuple[int, ...], rate: float) -> Floats:
        """The posterior mean of each entry of a free table, coded as -1 and +1."""
        if self.soft:
            return self.soft.table(target, regulators, rate)
        counts = self.problem.transitions().table(target, regulators)
        odds = np.log((1 - rate) / max(rate, 1e-9))
        return np.asarray(np.tanh((counts[:, 1] - counts[:, 0]) * odds / 2))

    def rules(self, wirings: Sequence[Wiring]) -> list[grnopt.Rule]:
        if not self.soft:
            return super().rules(wirings)
        rules = []
        for wiring in wirings:
            on = (1 + self.table(*wiring[:2], min(self.noise or 0.05, 0.3))) / 2
            counts = self.soft.exposure(*wiring[:2])[:, None] * np.column_stack([1 - on, on])
            rules.append(self.problem.fit(wiring, counts))
        return rules

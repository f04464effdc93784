"""The objective: evidence and prior put together."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

import grnopt
from grnopt import Floats, Sets, Wiring

from .counted import Counted
from .hyperprior import Edges, Hyperprior, Shortlist, marginalise
from .soft import Soft

_PERSISTS = 0.9  # the prior chance that a gene whose only regulator is itself keeps its value


class Posterior(grnopt.GeneObjective):
    """Scores from the counts, or from beliefs if `soft` is given.

    Beliefs are weighed with free tables. For another model, what its rules gain or lose against
    free tables on the adjacent observations is added.
    """

    def __init__(
        self,
        problem: grnopt.Problem,
        edges: Edges,
        prior: Hyperprior,
        counted: Counted,
        soft: Soft | None = None,
        *,
        free_tables: bool = True,
    ) -> None:
        super().__init__(problem)
        self.edges, self.prior, self.counted, self.soft = edges, prior, counted, soft
        self.source = soft or counted
        self.approximate = soft is not None
        self.piloted: Sequence[Sequence[int]] = ()  # each gene's best in the calibration
        self._free_tables = free_tables
        self._logs = np.log(prior.rates), np.log(prior.sizes), float(prior.self_loop)
        self._persistence: dict[tuple[int, bool], Floats] = {}

    def score_gene(self, target: int, sets: Sets) -> Floats:
        features = self.edges.describe(target, sets)

        def free(source: Counted | Soft) -> Floats:
            evidence = self._with_persistence(source, target, sets, source.evidence(target, sets))
            return marginalise(evidence, features, *self._logs)

        if self._free_tables:
            return free(self.source)
        scores = marginalise(self.counted.model_evidence(target, sets), features, *self._logs)
        return scores + free(self.soft) - free(self.counted) if self.soft else scores

    def _with_persistence(
        self, source: Counted | Soft, target: int, sets: Sets, evidence: Floats
    ) -> Floats:
        """Slow genes are common. Were keeping one's value just one table in four, a gene that
        switched once would be put down to whichever other had switched just before."""
        if len(evidence) and sets.sizes.min() <= 1 <= sets.regulators.shape[1]:
            rows = np.flatnonzero((sets.sizes == 1) & (sets.regulators[:, 0] == target))
            if len(rows):
                if (key := (target, source is self.soft)) not in self._persistence:
                    self._persistence[key] = source.persistence(target) + np.log(_PERSISTS)
                free = evidence[rows] + np.log1p(-_PERSISTS)
                tried = free > -np.inf
                evidence[rows] = np.where(tried, np.logaddexp(free, self._persistence[key]), free)
        return evidence

    def shortlist(self, target: int, sets: Sets) -> Shortlist:
        if self.soft:
            evidence = self.soft.evidence(target, sets, every_rate=True)
        else:
            evidence = self.counted.evidence(target, sets)
        evidence = self._with_persistence(self.source, target, sets, evidence)
        return Shortlist(sets, evidence, self.edges.describe(target, sets))

    def reserve(self, space: grnopt.Space) -> Sequence[int] | None:
        return self.piloted[space.genes[0]] if self.piloted else None

    def rules(self, wirings: Sequence[Wiring]) -> list[grnopt.Rule]:
        if not self.soft:
            return super().rules(wirings)
        rules = []
        for wiring in wirings:
            on = (1 + self.soft.table(*wiring[:2], min(self.noise or 0.05, 0.3))) / 2
            counts = self.soft.exposure(*wiring[:2])[:, None] * np.column_stack([1 - on, on])
            rules.append(self.problem.fit(wiring, counts))
        return rules

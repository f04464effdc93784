"""The objective: evidence and prior put together."""

from collections.abc import Sequence

import numpy as np

import grnopt
from grnopt import Floats, Sets, Wiring

from .counted import Counted
from .hyperprior import Shortlist, SparsePrior, sum_over_rates
from .smoothed import Smoothed
from .smoother import Guess
from .tuning import TUNING


class Posterior(grnopt.GeneObjective):
    """Scores from the counts, or from beliefs if `smoothed` is given.

    Beliefs are weighed with free tables. For another model, what its rules gain or lose against
    free tables on the adjacent observations is added.
    """

    def __init__(
        self,
        problem: grnopt.Problem,
        prior: SparsePrior,
        counted: Counted,
        smoothed: Smoothed | None = None,
        *,
        free_tables: bool = True,
    ) -> None:
        super().__init__(problem)
        self.prior, self.counted, self.smoothed = prior, counted, smoothed
        self.source = smoothed or counted
        self.approximate = smoothed is not None
        self._free_tables = free_tables
        self._log_rates = np.log(prior.learnt.rates)
        self._persistence: dict[tuple[int, bool], Floats] = {}

    def score_gene(self, target: int, sets: Sets) -> Floats:
        return self._evidence(target, sets) + self.prior.score_gene(target, sets)

    def _evidence(self, target: int, sets: Sets) -> Floats:
        def free(source: Counted | Smoothed) -> Floats:
            evidence = self._with_persistence(source, target, sets, source.evidence(target, sets))
            return sum_over_rates(evidence, self._log_rates)

        if self._free_tables:
            return free(self.source)
        scores = sum_over_rates(self.counted.model_evidence(target, sets), self._log_rates)
        return scores + free(self.smoothed) - free(self.counted) if self.smoothed else scores

    def _with_persistence(
        self, source: Counted | Smoothed, target: int, sets: Sets, evidence: Floats
    ) -> Floats:
        """Slow genes are common. Were keeping one's value just one table in four, a gene that
        switched once would be put down to whichever other had switched just before."""
        if len(evidence) and sets.sizes.min() <= 1 <= sets.regulators.shape[1]:
            rows = np.flatnonzero((sets.sizes == 1) & (sets.regulators[:, 0] == target))
            if len(rows):
                if (key := (target, source is self.smoothed)) not in self._persistence:
                    self._persistence[key] = source.persistence(target) + np.log(TUNING.persists)
                free = evidence[rows] + np.log1p(-TUNING.persists)
                tried = free > -np.inf
                evidence[rows] = np.where(tried, np.logaddexp(free, self._persistence[key]), free)
        return evidence

    def shortlist(self, target: int, sets: Sets) -> Shortlist:
        """The empty wiring, then the best of these sets, which come best first."""
        empty = self.problem.empty_wiring(target, signed=False)
        best = sets.rows(slice(TUNING.shortlisted if self.smoothed else None)).wirings(target)
        sets = Sets.of(list(dict.fromkeys([empty, *best])))
        if self.smoothed:
            evidence = self.smoothed.evidence(target, sets, every_rate=True)
        else:
            evidence = self.counted.evidence(target, sets)
        evidence = self._with_persistence(self.source, target, sets, evidence)
        return Shortlist(sets, evidence, self.prior.features(target, sets))

    def guesses(self, target: int, sets: Sets, weights: Floats) -> list[Guess]:
        """The gene's likeliest few rules, from the (sets, rates) posterior of its shortlist. The
        rest of the probability goes to the empty wiring."""
        mass, least = weights.sum(axis=1), TUNING.least_share
        shares = {
            row: mass[row] for row in np.argsort(-mass)[: TUNING.guesses] if mass[row] > least
        }
        if (rest := 1 - sum(shares.values())) > least:
            shares[0] = shares.get(0, 0) + rest
        found = []
        for row, share in shares.items():
            by_rate = weights[row] + 1e-300
            rate = max(by_rate @ self.source.rates / by_rate.sum(), TUNING.least_rate)
            regulators = tuple(sets.regulators[row, : sets.sizes[row]].tolist())
            means = self.source.table(target, regulators, rate) * (1 - 2 * rate)
            found.append(Guess(regulators, means * share / sum(shares.values())))
        return found

    def rules(self, wirings: Sequence[Wiring]) -> list[grnopt.Rule]:
        if not self.smoothed:
            return super().rules(wirings)
        rules = []
        for wiring in wirings:
            on = (1 + self.smoothed.table(*wiring[:2], min(self.noise or 0.05, 0.3))) / 2
            counts = self.smoothed.exposure(*wiring[:2])[:, None] * np.column_stack([1 - on, on])
            rules.append(self.problem.fit(wiring, counts))
        return rules

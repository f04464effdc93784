"""The objective: evidence and prior put together."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

import grnopt
from grnopt import Floats, Ints, Sets, Wiring

from .counted import Counted
from .hyperprior import Shortlist, SparsePrior, sum_over_cells
from .smoothed import Smoothed
from .smoother import Guess
from .tuning import TUNING


class Posterior(grnopt.GeneObjective):
    """Scores from the counts, or from beliefs if `smoothed` is given. Both are of free tables.

    Attributes:
        timings: each gene's (rate, noise) as last estimated.
        modelled: counts under which the model's rules, if they are not free, gain or lose against
            free tables. That is added.
    """

    modelled: Counted | None = None

    def __init__(
        self, prior: SparsePrior, counted: Counted, smoothed: Smoothed | None, timings: Floats
    ) -> None:
        super().__init__(prior.problem)
        self.prior, self.counted, self.smoothed, self.timings = prior, counted, smoothed, timings
        self.source = smoothed or counted
        self.approximate = smoothed is not None
        self._log_weights = np.log(prior.learnt.cells.ravel())
        self._persistence: dict[int, Floats] = {}
        self._chances: dict[Wiring, Floats] = {}
        self._drawn: dict[tuple[tuple[int, ...], bytes], grnopt.Rule] = {}
        self._signed = any(belief.sign for belief in self.problem.prior.beliefs)

    def score_gene(self, target: int, sets: Sets) -> Floats:
        scores = self.source.summed(target, sets, self._log_weights)
        if len(rows := _loops(target, sets)):
            kept = self._kept(target) + self._log_weights
            active = self.smoothed.active[target] if self.smoothed else slice(None)
            scores[rows] = _or_kept(scores[rows], np.logaddexp.reduce(kept[active]))
        scores += self.prior.score_gene(target, sets)
        if not (self._signed or self.modelled):
            return scores
        candidates, known = self.problem.candidates(target), np.zeros(len(self.problem.genes) + 1)
        known[candidates.regulators] = candidates.signs  # every other sign is summed out
        signs = known[sets.regulators].astype(np.int8)
        if self.modelled:
            sets = sets._replace(signs=signs, variants=np.full_like(sets.variants, -1))
            weights = np.log(self.prior.learnt.cells.sum(axis=0))
            scores += sum_over_cells(self.modelled.model_evidence(target, sets), weights)
            scores -= self.modelled.summed(target, sets, weights)
        elif len(rows := np.flatnonzero(signs.any(axis=1))):
            rate, noise = self.timing(target)
            scores[rows] += self.counted.sign_evidence(
                target, sets.rows(rows), signs[rows], rate, max(noise, TUNING.doubting_noise)
            )
        return scores

    def timing(self, target: int) -> tuple[float, float]:
        rate, noise = self.timings[target].tolist()
        return rate, min(max(noise, TUNING.least_noise), 0.3)

    def _kept(self, target: int) -> Floats:
        if (kept := self._persistence.get(target)) is None:
            kept = self._persistence[target] = self.source.persistence(target)
        return kept

    def shortlist(self, target: int, sets: Sets) -> Shortlist:
        """The empty wiring, then the best of these sets, which come best first."""
        empty = self.problem.empty_wiring(target, signed=False)
        best = sets.rows(slice(TUNING.shortlisted if self.smoothed else None)).wirings(target)
        sets = Sets.of(list(dict.fromkeys([empty, *best])))
        evidence = self.source.evidence(target, sets)
        if len(rows := _loops(target, sets)):
            evidence[rows] = _or_kept(evidence[rows], self._kept(target))
        return Shortlist(sets, evidence, self.prior.features(target, sets))

    def guesses(self, target: int, sets: Sets, weights: Floats) -> list[Guess]:
        """The gene's likeliest few rules, from the (sets, cells) posterior of its shortlist. The
        rest of the probability goes to the empty wiring."""
        mass, least = weights.sum(axis=1), TUNING.least_share
        shares = {
            row: mass[row] for row in np.argsort(-mass)[: TUNING.guesses] if mass[row] > least
        }
        if (rest := 1 - sum(shares.values())) > least:
            shares[0] = shares.get(0, 0) + rest
        found, kept = [], 0.0
        for row, own in shares.items():
            share = own / sum(shares.values())
            regulators = tuple(sets.regulators[row, : sets.sizes[row]].tolist())
            rate, noise = self.source.grid.means(target, weights[row])
            noise = max(noise, TUNING.least_noise)
            means = self.source.table(target, regulators, rate, noise) * (1 - 2 * noise)
            found.append(Guess(regulators, means * share * rate))
            kept += share * (1 - rate)
        if not self.source.grid.synchronous:
            found.append(Guess((target,), np.array([-kept, kept])))
        return found

    def rules(self, wirings: Sequence[Wiring]) -> list[grnopt.Rule]:
        return [self._plainest(wiring, self._counts(wiring)) for wiring in wirings]

    def _counts(self, wiring: Wiring) -> Floats:
        if self.noise is None:  # the transitions say it all
            return self.problem.transitions().table(*wiring[:2])
        on = (1 + self.source.table(*wiring[:2], *self.timing(wiring.target))) / 2
        return self.source.exposure(*wiring[:2])[:, None] * np.column_stack([1 - on, on])

    def _plainest(self, wiring: Wiring, counts: Floats) -> grnopt.Rule:
        """The best fit, unless only a stray observation or two keep it from being monotone."""
        if tuple(map(bool, (rule := self.problem.fit(wiring, counts)).signs)) == rule.acts:
            return rule
        close = np.abs(np.diff(counts)) < TUNING.stray_margin
        plain = self.problem.fit(
            wiring, np.where(close, counts.mean(axis=1, keepdims=True), counts)
        )
        return plain if all(plain.signs) and plain.acts == rule.acts else rule

    def draw_rules(self, wirings: Sequence[Wiring], rng: np.random.Generator) -> list[grnopt.Rule]:
        """Each entry of a free table is drawn by its own posterior."""
        for wiring in wirings:
            if wiring not in self._chances:
                means = self.source.table(*wiring[:2], *self.timing(wiring.target))
                self._chances[wiring] = (1 + means) / 2
        chances = [self._chances[wiring] for wiring in wirings]
        on = np.concatenate(chances)
        tables, firmness = (rng.random(len(on)) < on).view(np.uint8), np.abs(2 * on - 1)
        spans = pairwise(accumulate(map(len, chances), initial=0))
        return [
            self.rule_of(wiring, tables[first:end], firmness[first:end])
            for wiring, (first, end) in zip(wirings, spans, strict=True)
        ]

    def rule_of(self, wiring: Wiring, table: grnopt.Bits, firmness: Floats) -> grnopt.Rule:
        """The rule with this table, or the nearest that the model and the known signs allow. The
        entries with the least `firmness`, from 0 to 1, give way first."""
        if any(wiring.signs) or not self.problem.model.free_tables:
            weights = 1 + len(table) * firmness
            return self.problem.fit(wiring, np.eye(2)[table] * weights[:, None])
        if (rule := self._drawn.get(key := (wiring.regulators, table.tobytes()))) is None:
            rule = self._drawn[key] = grnopt.Rule([self.problem.genes[r] for r in key[0]], table)
        return rule


def _loops(target: int, sets: Sets) -> Ints:
    """The rows in which the gene reads only itself."""
    singles: Ints = (sets.sizes == 1).nonzero()[0]
    return singles[sets.regulators[singles, 0] == target] if len(singles) else singles


def _or_kept(free: Floats, kept: Floats) -> Floats:
    """The evidence of such a row, from that of a free table and that of keeping one's value.

    Slow genes are common. Were keeping one's value just one table in four, a gene that switched
    once would be put down to whichever other had switched just before.
    """
    mixed = np.logaddexp(free + math.log1p(-TUNING.persists), kept + math.log(TUNING.persists))
    return np.where(free > -np.inf, mixed, free)

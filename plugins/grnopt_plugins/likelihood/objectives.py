"""The likelihood as a function of topology: by gene on adjacent pairs, or through a filter."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from grnopt import (
    Batch,
    Bits,
    Counts,
    Floats,
    GeneObjective,
    Network,
    Objective,
    Problem,
    Rule,
    Sets,
    Wiring,
)

from .evidence import Evidence
from .filters import Filter
from .learning import Learner
from .packing import pack, record
from .tuning import TUNING

_MOST_NOISE = 0.499
_WORDS_REMEMBERED = 1 << 24

Judge = Callable[[Network], float]


class PairObjective(GeneObjective):
    """The log-likelihood of the adjacent observations: m log p + (n - m) log(1 - p) for a rule
    that gets m of n transitions wrong. Where no state is hidden, that is the whole likelihood."""

    noise: float

    def __init__(self, problem: Problem, noise: float, judge: Judge) -> None:
        super().__init__(problem)
        self.noise, self._judge = noise, judge
        self._transitions = problem.transitions()

    def score_gene(self, target: int, sets: Sets) -> Floats:
        wrong, right = self._tally(target, sets).T
        cost = wrong * math.log(self.noise) if self.noise else np.where(wrong, -np.inf, 0.0)
        return np.asarray(cost + right * math.log1p(-self.noise))

    def refit(self, wirings: Sequence[Wiring]) -> Objective | None:
        if self.problem.model.noise is not None:
            return None
        wrong, right = np.sum([self._tally(w.target, Sets.of([w]))[0] for w in wirings], axis=0)
        noise = min(max(wrong, 0.5) / max(wrong + right, 1), _MOST_NOISE)
        return None if noise == self.noise else PairObjective(self.problem, noise, self._judge)

    def final_score(self, network: Network) -> float:
        return self._judge(network)

    def _tally(self, target: int, sets: Sets) -> Floats:
        """(sets, 2): the transitions that each rule gets wrong, and right."""
        by_majority = self.problem.model.free_tables and not sets.signs.any()
        if not by_majority:  # the model is to see its regulators in ascending order
            order = np.argsort(sets.regulators.astype(np.uint32), axis=1)
            sets = sets._replace(
                regulators=np.take_along_axis(sets.regulators, order, axis=1),
                signs=np.take_along_axis(sets.signs, order, axis=1),
            )
        return self._transitions.score(target, sets, partial(self._errors, target, by_majority))

    def _errors(self, target: int, by_majority: bool, counts: Counts, sets: Sets) -> Floats:
        zeros, ones = counts.table[:, :, 0], counts.table[:, :, 1]
        on = ones > zeros if by_majority else self._tables(target, counts, sets)
        wrong = np.where(on, zeros, ones).sum(axis=1)
        if counts.unmatched.any():
            for variant in np.unique(sets.variants).tolist():
                empty = Wiring(target, (), (), variant)
                alone = self.problem.model.table(empty, counts.total[None].astype(float))[0]
                wrong += (sets.variants == variant) * counts.unmatched[:, 1 - alone]
        return np.column_stack([wrong, counts.total.sum() - wrong]).astype(float)

    def _tables(self, target: int, counts: Counts, sets: Sets) -> Bits:
        model = self.problem.model
        tables = np.zeros(counts.table.shape[:2], np.uint8)
        for i, (regulators, signs, variant, size) in enumerate(
            zip(*(a.tolist() for a in sets), strict=True)
        ):
            wiring = Wiring(target, tuple(regulators[:size]), tuple(signs[:size]), variant)
            seen = counts.table[i, : 1 << size].astype(float) if model.learns_tables else None
            tables[i, : 1 << size] = model.table(wiring, seen)
        return tables


class FilterObjective(Objective):
    """The log-likelihood of all the data, with the hidden states summed out."""

    noise: float

    def __init__(
        self, problem: Problem, evidence: Evidence, kind: type[Filter], noise: float, judge: Judge
    ) -> None:
        super().__init__(problem)
        self.noise, self.approximate, self._judge = noise, kind.approximate, judge
        self._filter = kind(evidence, noise)
        self._records: dict[Wiring, bytes] = {}
        self._room = _WORDS_REMEMBERED
        self._learner = Learner(problem, evidence, noise) if problem.model.learns_tables else None
        self.cost = kind.seconds(evidence)
        if self._learner:
            self.cost = 2 * self.cost + self._learner.seconds
        if problem.transitions().n:
            misread = evidence.measurement_noise
            apparent = max(noise + misread - 2 * noise * misread, TUNING.least_hint_noise)
            self.hint = PairObjective(problem, apparent, judge)

    def score(self, batch: Batch) -> Floats:
        if self._learner:
            networks = ([batch.wirings[i] for i in row] for row in batch.index.tolist())
            return np.array([self._learn(self._learner, wirings)[0] for wirings in networks])
        known = self._records.get
        return self._filter(pack([known(w) or self._record(w) for w in batch.wirings]), batch.index)

    def rules(self, wirings: Sequence[Wiring]) -> list[Rule]:
        if not self._learner:
            return super().rules(wirings)
        return list(
            map(self.problem.fit, wirings, self._learn(self._learner, wirings)[1], strict=True)
        )

    def refit(self, wirings: Sequence[Wiring]) -> Objective | None:
        if self.problem.model.noise is not None:
            return None
        from scipy.optimize import minimize_scalar

        kind, evidence = type(self._filter), self._filter.evidence
        rules = zip(wirings, self.rules(wirings), strict=True)
        records = [record(wiring.regulators, rule.table) for wiring, rule in rules]
        # Half a flip in all the data is as little as they can attest.
        least = min(0.5 / evidence.kinds.size, 0.1)
        best = minimize_scalar(
            lambda log_noise: -kind(evidence, math.exp(log_noise)).one(records),
            bounds=(math.log(least), math.log(_MOST_NOISE)),
            method="bounded",
            options={"xatol": TUNING.settled / 4},
        )
        if abs(best.x - math.log(self.noise)) < TUNING.settled:
            return None
        return FilterObjective(self.problem, evidence, kind, math.exp(best.x), self._judge)

    def final_score(self, network: Network) -> float:
        return self._judge(network)

    def _record(self, wiring: Wiring) -> bytes:
        made = record(wiring.regulators, self.problem.model.table(wiring, None))
        self._room -= len(made) // 4 + 100  # the key and its entry take room too
        if self._room < 0:
            self._records, self._room = {}, _WORDS_REMEMBERED
        self._records[wiring] = made
        return made

    def _learn(self, learner: Learner, wirings: Sequence[Wiring]) -> tuple[float, list[Floats]]:
        """The best score among the learner's options, and the counts that gave it."""
        table, options = self.problem.model.table, learner.options(wirings)
        records = [
            record(wiring.regulators, table(wiring, counts))
            for option in options
            for wiring, counts in zip(wirings, option, strict=True)
        ]
        scores = self._filter(pack(records), np.arange(len(records)).reshape(len(options), -1))
        # On a tie the counts through the gaps know of more patterns than the adjacent pairs do.
        best = len(options) - 1 - int(scores[::-1].argmax())
        return float(scores[best]), options[best]

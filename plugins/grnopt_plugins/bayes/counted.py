"""The evidence for a regulator set from the counts of adjacent observations."""

import numpy as np

import grnopt
from grnopt import Counts, Floats, Ints, Sets, kernel


class Counted:
    """Gives (sets, rates) log P(target's values | regulators, noise rate), the rule summed out."""

    def __init__(
        self, problem: grnopt.Problem, rates: Floats, transitions: grnopt.Transitions | None = None
    ) -> None:
        self._problem, self.rates = problem, rates
        self._transitions = transitions or problem.transitions()
        margins = np.arange(self._transitions.n + 1)[:, None]
        self._ties = np.log1p((rates / (1 - rates)) ** margins) - np.log(2)
        with np.errstate(divide="ignore"):
            self._wrong, self._right = np.log(rates), np.log1p(-rates)

    def evidence(self, target: int, sets: Sets) -> Floats:
        """With every truth table equally likely."""
        return self._transitions.score(target, sets, self._free)

    def persistence(self, target: int) -> Floats:
        """(rates,) with the one rule that the gene keeps its value."""
        counts = self._transitions.count(target, Sets.of([grnopt.Wiring(target, (target,), (0,))]))
        (stays_off, rises), (falls, stays_on) = counts.table[0]
        return self._fit(stays_off + stays_on, rises + falls) + float(_unmatched(counts)[0])

    def table(self, target: int, regulators: tuple[int, ...], rate: float) -> Floats:
        """The posterior mean of each entry of a free table, coded as -1 and +1."""
        counts = self._transitions.table(target, regulators)
        return np.asarray(np.tanh((counts[:, 1] - counts[:, 0]) * np.log(1 / rate - 1) / 2))

    def _fit(self, right: float, wrong: float) -> Floats:
        return right * self._right + (wrong * self._wrong if wrong else 0)

    def model_evidence(self, target: int, sets: Sets) -> Floats:
        """With the rules of the problem's model."""
        model, variants = self._problem.model, self._problem.variants[target]
        candidates, known = self._problem.candidates(target), np.zeros(len(self._problem.genes) + 1)
        known[candidates.regulators] = candidates.signs  # every other sign is summed out
        sets = sets._replace(
            signs=known[sets.regulators].astype(np.int8), variants=np.full_like(sets.variants, -1)
        )

        def score(counts: Counts, part: Sets) -> Floats:
            try:
                evidence = model.evidence(counts, part, variants, np.maximum(self.rates, 1e-300))
            except NotImplementedError:
                evidence = self._penalised_fit(target, part)
            return np.asarray(evidence + _unmatched(counts)[:, None])

        # Size by size, since a model may decline large sets, and that must not touch the others.
        evidence = np.empty((len(sets.sizes), len(self.rates)))
        for size in set(sets.sizes.tolist()):
            rows = np.flatnonzero(sets.sizes == size)
            evidence[rows] = self._transitions.score(target, sets.rows(rows), score)
        return evidence

    def _free(self, counts: Counts, _sets: Sets) -> Floats:
        return _free_evidence(*counts, self._ties, self._wrong, self._right)

    def _penalised_fit(self, target: int, sets: Sets) -> Floats:
        """The likelihood of the model's best rule, less two bits a regulator and one more, but
        never more bits than a free table would take."""
        evidence = np.empty((len(sets.sizes), len(self.rates)))
        for row, wiring in enumerate(sets.wirings(target)):
            size = len(wiring.regulators)
            table = self._transitions.table(target, wiring.regulators)
            rule = self._problem.fit(wiring, table)
            wrong = table[np.arange(1 << size), 1 - rule.table].sum()
            bits = min(2 * size + 1, 1 << size)
            evidence[row] = self._fit(table.sum() - wrong, wrong) - bits * np.log(2)
        return evidence


def _unmatched(counts: Counts) -> Floats:
    """Transitions with a missing regulator are predicted by the target's frequencies alone."""
    return np.asarray(counts.unmatched @ np.log((counts.total + 1) / (counts.total.sum() + 2)))


@kernel
def _free_evidence(
    table: Ints,
    total: Ints,
    sizes: Ints,
    unmatched: Ints,
    ties: Floats,
    wrong: Floats,
    right: Floats,
) -> Floats:
    """A pattern followed a times by one value and b <= a times by the other has the probability
    e^b (1 - e)^a (1 + (e / (1 - e))^(a - b)) / 2. `ties` holds the log of the last factor."""
    evidence = np.empty((len(sizes), len(wrong)))
    off = np.log((total[0] + 1) / (total[0] + total[1] + 2))
    on = np.log((total[1] + 1) / (total[0] + total[1] + 2))
    margins = np.empty(table.shape[1], np.uint32)
    for row in range(len(sizes)):
        n_patterns, minority, majority = 1 << sizes[row], 0, 0
        for pattern in range(n_patterns):
            a, b = table[row, pattern, 0], table[row, pattern, 1]
            minority, majority = minority + min(a, b), majority + max(a, b)
            margins[pattern] = abs(a - b)
        rest = unmatched[row, 0] * off + unmatched[row, 1] * on
        for rate in range(len(wrong)):
            value = rest + majority * right[rate] + (minority * wrong[rate] if minority else 0.0)
            for pattern in range(n_patterns):
                value += ties[margins[pattern], rate]
            evidence[row, rate] = value
    return evidence

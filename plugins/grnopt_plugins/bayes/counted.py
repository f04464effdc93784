"""The evidence for a regulator set from the counts of adjacent observations and steady states."""

import numpy as np
from scipy.special import log_expit

import grnopt
from grnopt import Counts, Floats, Ints, Sets, kernel

from .grid import Grid
from .observations import Observations

_SIDE_BY_SIDE = 128  # sets
_FINE = 32  # entries of _TIES for each nat
_TIES = np.log1p(np.exp(-np.arange(16 * _FINE + 2) / _FINE)) - np.log(2)


class Counted:
    """Gives (sets, cells) log P(target's values | regulators, rate, noise), the rule summed out."""

    def __init__(self, problem: grnopt.Problem, grid: Grid, seen: Observations) -> None:
        self._problem, self.grid, self.seen = problem, grid, seen
        self._plain = grid.synchronous and seen.steady is None
        noises, margins = grid.noises, np.arange(seen.transitions.n + 1)
        self._ties = np.log1p((noises / (1 - noises))[:, None] ** margins) - np.log(2)
        with np.errstate(divide="ignore"):
            self._wrong, self._right = np.log(noises), np.log1p(-noises)

    def evidence(self, target: int, sets: Sets) -> Floats:
        """With every truth table equally likely."""
        if self._plain:
            return self.seen.transitions.score(target, sets, self._free)
        logs, unmatched = self._logs(target), self._unmatched(self.seen.tally(target, ())[0])
        return np.concatenate(
            [
                _timed_evidence(tallies, sizes, logs, _TIES) + rest @ unmatched
                for tallies, sizes, rest in self.seen.tallies(target, sets)
            ]
        )

    def _logs(self, target: int) -> Floats:
        """(rule's value, kind of tally, cells): the log probability of one such observation."""
        rate, noise = self.grid.cells(target)
        noise = np.maximum(noise, 1e-100)
        slips, follows = rate * noise, rate * (1 - noise)
        if_off = np.log([1 - slips, slips, follows, 1 - rate + slips, 1 - noise, noise])
        return np.stack([if_off, if_off[[3, 2, 1, 0, 5, 4]]])

    def _unmatched(self, total: Floats) -> Floats:
        """(kinds, 1): observations with a missing regulator go by the target's frequencies."""
        totals = total.reshape(3, 2) + 1
        if self.grid.synchronous:
            totals[:2] = totals[:2].sum(axis=0)
        return np.asarray(np.log(totals / totals.sum(axis=1, keepdims=True)).reshape(6, 1))

    def persistence(self, target: int) -> Floats:
        """(cells,) with the one rule that the gene keeps its value."""
        tally, logs = self.seen.tally(target, (target,)), self._logs(target)
        total = self.seen.tally(target, ())[0]
        rest = (total - tally.sum(axis=0)) @ self._unmatched(total)
        return np.asarray(tally[0] @ logs[0] + tally[1] @ logs[1] + rest)

    def table(self, target: int, regulators: tuple[int, ...], rate: float, noise: float) -> Floats:
        """The posterior mean of each entry of a free table, coded as -1 and +1."""
        return np.tanh(self.seen.tally(target, regulators) @ leanings(rate, noise) / 2)

    def exposure(self, target: int, regulators: tuple[int, ...]) -> Floats:
        """How often each pattern was seen."""
        return np.asarray(self.seen.tally(target, regulators).sum(axis=1))

    def sign_evidence(
        self, target: int, sets: Sets, signs: Ints, rate: float, noise: float
    ) -> Floats:
        """What tables gain by being monotone as the (sets, regulators) `signs` say: the posterior
        probability that no pair of patterns goes the other way, against its prior probability."""
        leans = [tallies @ leanings(rate, noise) for tallies, *_ in self.seen.tallies(target, sets)]
        lean, gains = np.concatenate(leans), np.zeros(len(signs))
        patterns = np.arange(lean.shape[1])
        for i in np.flatnonzero(signs.any(axis=0)):
            off, sign = patterns[patterns >> i & 1 == 0], signs[:, [i]]
            low, high = sign * lean[:, off], sign * lean[:, off | 1 << i]
            obeys = np.logaddexp(log_expit(-low), log_expit(low) + log_expit(high))
            gains += (obeys - np.log(0.75)).sum(axis=1)
        return gains

    def model_evidence(self, target: int, sets: Sets) -> Floats:
        """(sets, noises) with the rules of the problem's model, all genes updating in each step."""
        model, variants = self._problem.model, self._problem.variants[target]

        def score(counts: Counts, part: Sets) -> Floats:
            try:
                evidence = model.evidence(
                    counts, part, variants, np.maximum(self.grid.noises, 1e-300)
                )
            except NotImplementedError:
                evidence = self._penalised_fit(target, part)
            rest = counts.unmatched @ np.log((counts.total + 1) / (counts.total.sum() + 2))
            return np.asarray(evidence + rest[:, None])

        # Size by size, since a model may decline large sets, and that must not touch the others.
        evidence = np.empty((len(sets.sizes), len(self._wrong)))
        for size in set(sets.sizes.tolist()):
            rows = np.flatnonzero(sets.sizes == size)
            evidence[rows] = self.seen.transitions.score(target, sets.rows(rows), score)
        return evidence

    def _free(self, counts: Counts, _sets: Sets) -> Floats:
        table, total, sizes, unmatched = counts
        return _free_evidence(
            table.transpose(1, 2, 0),
            total,
            sizes,
            unmatched.T,
            self._ties,
            self._wrong,
            self._right,
        ).T

    def _penalised_fit(self, target: int, sets: Sets) -> Floats:
        """The likelihood of the model's best rule, less two bits a regulator and one more, but
        never more bits than a free table would take."""
        evidence = np.empty((len(sets.sizes), len(self._wrong)))
        for row, wiring in enumerate(sets.wirings(target)):
            size = len(wiring.regulators)
            table = self.seen.transitions.table(target, wiring.regulators)
            rule = self._problem.fit(wiring, table)
            wrong = table[np.arange(1 << size), 1 - rule.table].sum()
            evidence[row] = (table.sum() - wrong) * self._right + (
                wrong * self._wrong if wrong else 0
            )
            evidence[row] -= min(2 * size + 1, 1 << size) * np.log(2)
        return evidence


def leanings(rate: float, noise: float) -> Floats:
    """For each kind of tally, the log odds that one such observation gives the rule's being on."""
    moved, stayed = np.log(1 / noise - 1), np.log((1 - rate * noise) / (1 - rate + rate * noise))
    return np.array([-stayed, moved, -moved, stayed, -moved, moved])


@kernel
def _timed_evidence(tallies: Ints, sizes: Ints, logs: Floats, ties: Floats) -> Floats:
    """Each pattern has the mean of its likelihoods under the rule's two values. `ties` holds
    log((1 + exp(-d)) / 2) for the difference d of their logs."""
    n_cells = logs.shape[2]
    evidence, off, on = np.zeros((len(sizes), n_cells)), np.zeros(n_cells), np.zeros(n_cells)
    for row in range(len(sizes)):
        for pattern in range(1 << sizes[row]):
            seen = False
            for kind in range(6):
                count = tallies[row, pattern, kind]
                seen |= count > 0
                for cell in range(n_cells if count else 0):
                    off[cell] += count * logs[0, kind, cell]
                    on[cell] += count * logs[1, kind, cell]
            for cell in range(n_cells if seen else 0):
                place = min(abs(on[cell] - off[cell]), 16.0) * _FINE
                below = np.uint32(place)
                tie = ties[below] + (place - below) * (ties[below + np.uint32(1)] - ties[below])
                evidence[row, cell] += max(on[cell], off[cell]) + tie
                off[cell] = on[cell] = 0
    return evidence


@kernel
def _free_evidence(
    table: Ints, total: Ints, sizes: Ints, unmatched: Ints, ties: Floats, wrong: Floats,
    right: Floats,
) -> Floats:  # fmt: skip
    """(noises, sets) from (patterns, 2, sets) counts.

    A pattern followed a times by one value and b <= a times by the other has the probability
    e^b (1 - e)^a (1 + (e / (1 - e))^(a - b)) / 2. `ties` holds the log of the last factor.
    """
    evidence, seen = np.empty((len(wrong), len(sizes))), total[0] + total[1]
    off, on = np.log((total[0] + 1) / (seen + 2)), np.log((total[1] + 1) / (seen + 2))
    sums, minority = np.empty((len(wrong), _SIDE_BY_SIDE)), np.empty(_SIDE_BY_SIDE, np.int32)
    margins = np.empty((4, _SIDE_BY_SIDE), np.uint32)
    for first in range(0, len(sizes), _SIDE_BY_SIDE):
        at, n, size = np.uint64(first), np.uint64(min(len(sizes) - first, _SIDE_BY_SIDE)), 0
        for j in range(n):
            size, minority[j] = max(size, sizes[at + j]), 0
        for group in range(0, 1 << size, 4):
            for i in range(4):
                for j in range(n):
                    a = b = 0
                    if group + i < len(table):
                        a, b = table[group + i, 0, at + j], table[group + i, 1, at + j]
                    minority[j] += min(a, b)
                    margins[i, j] = abs(a - b)
            for rate in range(len(wrong)):
                for j in range(n):
                    low = ties[rate, margins[0, j]] + ties[rate, margins[1, j]]
                    high = ties[rate, margins[2, j]] + ties[rate, margins[3, j]]
                    sums[rate, j] = (sums[rate, j] if group else 0.0) + (low + high)
        for rate in range(len(wrong)):
            obeys, slips = right[rate], wrong[rate]
            for j in range(n):
                a, b, few = unmatched[0, at + j], unmatched[1, at + j], minority[j]
                rest = a * off + b * on + (seen - a - b - few) * obeys
                evidence[rate, at + j] = sums[rate, j] + rest + (few * slips if few else 0.0)
    return evidence

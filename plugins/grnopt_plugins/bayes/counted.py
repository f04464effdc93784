"""The evidence for a regulator set from the counts of adjacent observations and steady states."""

import numpy as np
from scipy.special import log_expit

import grnopt
from grnopt import Counts, Floats, Ints, Sets, kernel

from .grid import Grid
from .hyperprior import sum_over_cells
from .observations import Observations
from .simd import AT_ONCE, LANES, in_lanes, log, mixture

_SIDE_BY_SIDE = 64  # sets
_REMEMBERED = 512  # rows of weights
_MOST_FACTORS = 900  # each at least 1/2, so that their product stays in the range of a float
_FINE = 32  # entries of _TIES for each nat
_TIES = np.log1p(np.exp(-np.arange(16 * _FINE + 2) / _FINE)) - np.log(2)


class Counted:
    """Gives (sets, cells) log P(target's values | regulators, rate, noise), the rule summed out."""

    def __init__(self, problem: grnopt.Problem, grid: Grid, seen: Observations) -> None:
        self._problem, self.grid, self.seen = problem, grid, seen
        self._plain = grid.synchronous and seen.steady is None
        noises, margins = grid.noises, np.arange(seen.transitions.n + 1)
        ties = (1 + (noises / (1 - noises)) ** margins[:, None]) / 2
        self._ties, self._log_ties = in_lanes(ties), np.log(ties)
        self._known_logs: dict[bytes, Floats] = {}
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

    def summed(self, target: int, sets: Sets, log_weights: Floats) -> Floats:
        """(sets,) the evidence summed over the cells, with these weights."""
        transitions = self.seen.transitions
        if not self._plain or min(1 << sets.regulators.shape[1], transitions.n) > _MOST_FACTORS:
            return sum_over_cells(self.evidence(target, sets), log_weights)

        def score(counts: Counts, _sets: Sets) -> Floats:
            table, total, sizes, unmatched = counts
            scores = np.empty(len(sizes))
            _free_sum(
                table.transpose(1, 2, 0), total, unmatched.T, self._ties, self._wrong, self._right,
                log_weights, scores,
            )  # fmt: skip
            return scores

        return transitions.score(target, sets, score)

    def _logs(self, target: int) -> Floats:
        """(rule's value, kind of tally, cells): the log probability of one such observation."""
        if (key := self.grid.rates[target].tobytes()) not in self._known_logs:
            rate, noise = self.grid.cells(target)
            noise = np.maximum(noise, 1e-100)
            slips, follows = rate * noise, rate * (1 - noise)
            if_off = np.log([1 - slips, slips, follows, 1 - rate + slips, 1 - noise, noise])
            self._known_logs[key] = np.stack([if_off, if_off[[3, 2, 1, 0, 5, 4]]])
        return self._known_logs[key]

    def _unmatched(self, total: Floats) -> Floats:
        """(kinds, 1): observations with a missing regulator go by the target's frequencies."""
        totals = total.reshape(3, 2) + 1
        if self.grid.synchronous:
            totals[:2] = totals[:2].sum(axis=0)
        return np.asarray(np.log(totals / totals.sum(axis=1, keepdims=True)).reshape(6, 1))

    def persistence(self, target: int) -> Floats:
        """(cells,) with the one rule that the gene keeps its value."""
        tally, logs = self.seen.tally(target, (target,)), self._logs(target)
        kept = tally.ravel() @ logs.reshape(12, -1)
        if self.seen.steady:  # only there can a gene be missing as its own regulator
            total = self.seen.tally(target, ())[0]
            kept += (total - tally.sum(axis=0)) @ self._unmatched(total)
        return np.asarray(kept)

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
            return np.asarray(evidence + _by_frequency(counts))

        # Size by size, since a model may decline large sets, and that must not touch the others.
        evidence = np.empty((len(sets.sizes), len(self._wrong)))
        for size in set(sets.sizes.tolist()):
            rows = np.flatnonzero(sets.sizes == size)
            evidence[rows] = self.seen.transitions.score(target, sets.rows(rows), score)
        return evidence

    def _free(self, counts: Counts, _sets: Sets) -> Floats:
        """A pattern followed a times by one value and b <= a times by the other has the probability
        e^b (1 - e)^a (1 + (e / (1 - e))^(a - b)) / 2. `_ties` holds the last factor."""
        off, on = counts.table.T
        few, many = (pick(off, on).sum(axis=0)[:, None] for pick in (np.minimum, np.maximum))
        ties = self._log_ties.take(np.abs(off - on), axis=0).sum(axis=0)
        slips = few * np.where(few, self._wrong, 0)
        return np.asarray(ties + slips + many * self._right + _by_frequency(counts))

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


def _by_frequency(counts: Counts) -> Floats:
    """(sets, 1) for the transitions with a missing regulator."""
    frequencies = (counts.total + 1) / (counts.total.sum() + 2)
    return np.asarray(counts.unmatched @ np.log(frequencies)[:, None])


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
def _free_sum(
    table: Ints, total: Ints, unmatched: Ints, ties: Floats, wrong: Floats, right: Floats,
    log_weights: Floats, scores: Floats,
) -> None:  # fmt: skip
    """Fill `scores` with `Counted._free` summed over the noises, from (patterns, 2, sets) counts.

    Apart from its ties, a set's probability depends only on how many transitions follow their
    pattern's majority and how few do not. Those numbers recur, so their weights are remembered.
    """
    seen, block = total[0] + total[1], _SIDE_BY_SIDE
    off, on = np.log((total[0] + 1) / (seen + 2)), np.log((total[1] + 1) / (seen + 2))
    margins = np.empty((max(len(table), AT_ONCE), block), np.int32)
    leads, chances = np.empty(block, np.int32), np.empty(block)
    weights, tops = np.empty((_REMEMBERED, LANES)), np.empty(_REMEMBERED)
    pairs = np.empty(_REMEMBERED, np.int64)
    for i in range(_REMEMBERED):
        pairs[i] = -1
    for first in range(0, len(scores), block):
        at, n = np.uint64(first), np.uint64(min(len(scores) - first, block))
        for j in range(n):
            leads[j] = margins[1, j] = margins[2, j] = margins[3, j] = 0  # for small tables
        for pattern in range(len(table)):
            for j in range(n):
                lead = np.int32(table[pattern, 0, at + j] - table[pattern, 1, at + j])
                margins[pattern, j] = abs(lead)
                leads[j] += abs(lead)
        for j in range(n):
            a, b = unmatched[0, at + j], unmatched[1, at + j]
            few = (seen - a - b - leads[j]) >> 1
            many = few + leads[j]
            pair = few * (seen + 1) + many
            slot = np.uint64((few + 23 * (a + b)) & (_REMEMBERED - 1))
            if pairs[slot] != pair:
                top = -np.inf
                for cell in range(len(wrong)):
                    slips = few * wrong[cell] if few else 0.0
                    weights[slot, cell] = log_weights[cell] + many * right[cell] + slips
                    top = max(top, weights[slot, cell])
                for cell in range(LANES):
                    possible = cell < len(wrong) and top > -np.inf
                    weights[slot, cell] = np.exp(weights[slot, cell] - top) if possible else 0.0
                pairs[slot], tops[slot] = pair, top
            chances[j] = mixture(weights, slot, ties, margins, j)
            scores[at + j] = tops[slot] + a * off + b * on
        for j in range(n):
            scores[at + j] += log(chances[j])

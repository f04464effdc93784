"""The evidence for a regulator set when values are only believed, not known."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np

from grnopt import Floats, Ints, Sets, kernel

from .grid import Grid
from .smoother import Smoother
from .tuning import TUNING

_SUREST = 1 - 1e-6  # nearer to 1, rounding would decide when an entry can change its mind
_LANES = 128


class Smoothed:
    """Gives (sets, noises) log P(target's values | regulators, noise), the table summed out, for
    synchronous genes.

    Args:
        active: for each gene, the noises worth trying in a search.
    """

    def __init__(self, smoother: Smoother, grid: Grid, active: Sequence[Ints]) -> None:
        self.smoother, self.grid, self.active = smoother, grid, active
        self._obeyed = 1 - 2 * np.maximum(grid.noises, TUNING.least_noise)

    def evidence(self, target: int, sets: Sets, noises: Ints | slice = slice(None)) -> Floats:
        steps = self.smoother.transitions(target)
        return _filter(*steps, sets.regulators, sets.sizes, self._obeyed[noises])[0]

    def summed(self, target: int, sets: Sets, log_weights: Floats) -> Floats:
        """(sets,) the evidence summed over the gene's active noises, with these weights."""
        active = self.active[target]
        joint = self.evidence(target, sets, active) + log_weights[active]
        return np.asarray(reduce(np.logaddexp, joint.T))

    def persistence(self, target: int) -> Floats:
        """(noises,) with the one rule that the gene keeps its value."""
        before, after = self.smoother.transitions(target)
        return np.asarray(
            np.log(0.5 + np.outer(self._obeyed, before[:, target] * after / 2)).sum(1)
        )

    def table(self, target: int, regulators: tuple[int, ...], _rate: float, noise: float) -> Floats:
        """The posterior mean of each entry of the table, coded as -1 and +1."""
        size, obeyed = len(regulators), np.array([1 - 2 * noise])
        one = np.array([regulators], np.int32), np.array([size], np.int32)
        return _filter(*self.smoother.transitions(target), *one, obeyed)[1][: 1 << size, 0].copy()

    def exposure(self, target: int, regulators: tuple[int, ...]) -> Floats:
        """How often each pattern was seen, in expectation."""
        before, after = self.smoother.transitions(target)
        weights = np.abs(after)[:, None]
        for on in (1 + before[:, regulators].T[:, :, None]) / 2:
            weights = np.hstack([weights * (1 - on), weights * on])
        return np.asarray(weights.sum(axis=0))


@kernel
def _filter(
    before: Floats, after: Floats, regulators: Ints, sizes: Ints, obeyed: Floats
) -> tuple[Floats, Floats]:
    """Assumed-density filtering of each set's truth table through the steps.

    With m the means of the table's entries and w the chance of each pattern, a step has the
    probability (1 + l w.m) / 2, where l is the target's mean times 1 - 2 noise, and moves m by
    l w (1 - m^2) / (1 + l w.m). That is exact when every regulator is known. The rows of a run,
    which share all but their last regulator, and the rates go side by side in lanes.
    Returns the evidence, and the last run's m.
    """

    def moved(mean: Any, push: Any) -> Any:
        return min(max(mean + push * (1 - mean * mean), -_SUREST), _SUREST)

    n, n_rates, n_steps = len(sizes), len(obeyed), len(after)
    evidence = np.empty((n, n_rates))
    most = min(_LANES, n) * n_rates
    m = np.empty((max(1 << regulators.shape[1], 2), most))
    genes, signal = np.empty(most, np.uint32), np.empty(most)
    on, push, product = np.empty(most), np.empty(most), np.empty(most)
    patterns, weights = np.empty(len(m), np.uint32), np.empty(len(m))
    first = 0
    while first < n:
        shared, end = max(sizes[first] - 1, 0), first + 1
        while end < min(n, first + _LANES) and sizes[end] == sizes[first]:
            same = True
            for i in range(shared):
                same &= regulators[end, i] == regulators[first, i]
            if not same:
                break
            end += 1
        lanes, half = (end - first) * n_rates, np.uint32(1 << shared)
        for j in range(lanes):
            genes[j] = regulators[first + j // n_rates, shared] if sizes[first] else 0
            signal[j], product[j] = obeyed[j % n_rates], 1.0
            evidence[first + j // n_rates, j % n_rates] = -n_steps * np.log(2)
            for pattern in range(2 * half):
                m[pattern, j] = 0
        used = 0.5 if sizes[first] else 0.0

        for t in range(n_steps):
            count, patterns[0], weights[0], target = 1, 0, 1.0, after[t]
            for i in range(shared):
                p = (1 + before[t, np.uint32(regulators[first, i])]) / 2
                if 0 < p < 1:
                    for a in range(count):
                        patterns[count + a] = patterns[a] | 1 << i
                        weights[count + a] = weights[a] * p
                        weights[a] *= 1 - p
                    count *= 2
                else:
                    for a in range(count):
                        patterns[a] |= int(p) << i
            believed = before[t]
            for j in range(lanes):
                on[j] = used * (1 + believed[genes[j]])
            if count == 1:  # the usual case, in one pass
                low, high = patterns[0], patterns[0] + half
                for j in range(lanes):
                    x, y, p, ell = m[low, j], m[high, j], on[j], target * signal[j]
                    chance = 1 + ell * (x + p * (y - x))
                    product[j] *= chance
                    step = ell / chance
                    m[low, j], m[high, j] = moved(x, step - step * p), moved(y, step * p)
            else:
                for j in range(lanes):
                    push[j] = 0.0
                for a in range(count):
                    low, high, w = patterns[a], patterns[a] + half, weights[a]
                    for j in range(lanes):
                        push[j] += w * (m[low, j] + on[j] * (m[high, j] - m[low, j]))
                for j in range(lanes):
                    chance = 1 + target * signal[j] * push[j]
                    product[j] *= chance
                    push[j] = target * signal[j] / chance
                for a in range(count):
                    low, high, w = patterns[a], patterns[a] + half, weights[a]
                    for j in range(lanes):
                        x, y, p, step = m[low, j], m[high, j], on[j], w * push[j]
                        m[low, j], m[high, j] = moved(x, step - step * p), moved(y, step * p)
            if t % 128 == 127 or t == n_steps - 1:
                for j in range(lanes):
                    evidence[first + j // n_rates, j % n_rates] += np.log(product[j])
                    product[j] = 1.0
        first = end
    return evidence, m

"""Beliefs about hidden and misread values, by belief propagation through the rules.

A belief is kept as log odds, and used as the mean of the value coded as -1 and +1.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Bools, Floats, Ints, kernel

from .tuning import TUNING

_VALUES_AT_ONCE = 1 << 19  # between two looks at the clock


class Guess(NamedTuple):
    """One possible rule of a gene: the mean next value for each pattern, noise included, times
    the rule's posterior probability. A gene's guesses add up to its prediction."""

    regulators: tuple[int, ...]
    means: Floats


class Smoother:
    """The messages between each value and the rules that it feeds and follows."""

    def __init__(
        self,
        states: grnopt.States,
        guesses: Sequence[Sequence[Guess]],
        measurement_noise: float,
        resting: grnopt.Values,
        clock: grnopt.Clock | None = None,
    ) -> None:
        self._states, self._resting = states, np.where(resting < 0, 0.0, 2.0 * resting - 1)
        self._free = np.asarray(states.clamps[states.series] < 0)
        self._signs = np.where(states.values < 0, 0.0, 2.0 * states.values - 1)
        with np.errstate(divide="ignore"):
            trust = np.where(self._free, 1 - 2 * measurement_noise, 1)
            self._seen = 2 * np.arctanh(self._signs * trust)

        inputs = [sorted({r for guess in own for r in guess.regulators}) for own in guesses]
        self._starts = np.cumsum([0, *map(len, inputs)])
        self._inputs = np.array([r for own in inputs for r in own], np.int64)
        flat = [(gene, guess) for gene, own in enumerate(guesses) for guess in own]
        slots = [[inputs[gene].index(r) for r in guess.regulators] for gene, guess in flat]
        self._predicted, self._onward = np.zeros((2, *self._seen.shape))
        self._ahead = np.zeros(self._seen.shape)
        self._messages = np.zeros((len(self._seen), len(self._inputs)))
        order = np.tile(np.concatenate([states.steps, states.steps[::-1]]), TUNING.sweeps)
        if states.complete and not measurement_noise:
            order = states.steps  # every value is known, so no message depends on another
        rules = (
            np.cumsum([0, *map(len, guesses)]),
            grnopt.Space.rows(slots),
            np.cumsum([0] + [len(guess.means) for _, guess in flat]),
            np.concatenate([guess.means for _, guess in flat]),
        )
        beliefs = self._predicted, self._ahead, self._onward, self._messages
        for rows in np.array_split(order, len(order) * len(guesses) // _VALUES_AT_ONCE + 1):
            if clock is not None and clock.expired(0.5):
                break
            _propagate(rows, self._seen, self._free, self._starts, self._inputs, *rules, *beliefs)
        self._total = self._seen + self._ahead + self._onward
        self._means = _rounded(np.tanh(self._total / 2))
        # The surest steps first; and scattered in time, so that the scorer's running estimate of a
        # table cannot follow a drift.
        steps, known = states.steps, (states.values >= 0).mean(axis=1).round(1)
        self._steps = steps[np.lexsort((steps * 0.6180339887 % 1, -known[steps]))]
        self._after = np.tanh((self._seen + self._onward) / 2) * self._free
        self._recent: dict[int, tuple[Floats, Floats]] = {}

    def transitions(self, target: int) -> tuple[Floats, Floats]:
        """What all else says, the target's own rule left out: the means of the genes before each
        step, (steps, genes), and of the target after it. Steady states follow."""
        if (found := self._recent.get(target)) is None:
            steps = self._steps[np.abs(self._after[self._steps + 1, target]) > 0.02]
            own = slice(*self._starts[target : target + 2])
            before, inputs = self._means.take(steps, axis=0), self._inputs[own]
            cavity = self._total[steps[:, None], inputs] - self._messages[steps, own]
            before[:, inputs] = _rounded(np.tanh(cavity / 2))
            if len(self._recent) > 8:
                self._recent = {}
            after = np.append(self._after[steps + 1, target], self._resting[1, :, target])
            before = np.vstack([before, self._resting[0]])
            before[len(steps) :, target] = 0
            found = self._recent[target] = before, after
        return found

    def likeliest(self) -> grnopt.States:
        """Each value at its likelier level."""
        return replace(self._states, values=(self._total > 0).astype(np.int8))

    def support(self, noise: Floats, noises: Floats) -> Floats:
        """The nats that each rate of misreading gains over none. `noise` is that of the guesses.

        A value that breaks its rule was flipped in the dynamics if its targets follow it, and
        misread if they follow the rule. Each value is weighed so, with the gene's own noise free.
        """
        clean = np.clip(self._predicted / np.maximum(1 - 2 * noise, 0.02), -1, 1) * self._free
        fits = _weigh(
            clean, self._signs * self._free, np.tanh(self._onward / 2) * 0.999,
            1 - 2 * np.maximum(noises, 1e-3), 1 - 2 * np.append(0, TUNING.misread_rates),
        ).max(axis=1).sum(axis=0)  # fmt: skip
        return np.asarray(fits[1:] - fits[0])


def _rounded(means: Floats) -> Floats:
    return np.where(np.abs(means) > TUNING.sure, np.sign(means), means)


@kernel
def _propagate(
    order: Ints,
    seen: Floats,
    free: Bools,
    starts: Ints,
    inputs: Ints,
    firsts: Ints,
    slots: Ints,
    offsets: Ints,
    tables: Floats,
    predicted: Floats,
    ahead: Floats,
    onward: Floats,
    messages: Floats,
) -> None:
    """Update the messages of each gene's rule at each step in `order`.

    Gene g reads inputs[starts[g]:starts[g + 1]] and has guesses firsts[g]:firsts[g + 1]; a guess
    reads those of the inputs that its row of `slots` names. Of a value, `ahead` is what its own
    rule says (`predicted` is the same as a mean) and `onward` the sum of its targets' `messages`.
    """
    means, slopes = np.empty(len(inputs)), np.empty(len(inputs))
    folded, pull = np.empty(2 << slots.shape[1]), np.empty(1 << slots.shape[1])
    for row in order:
        for gene in range(seen.shape[1]):
            if not free[row, gene]:
                continue
            first, end, mean = starts[gene], starts[gene + 1], 0.0
            for e in range(first, end):
                r = inputs[e]
                cavity = seen[row, r] + ahead[row, r] + onward[row, r] - messages[row, e]
                means[e] = np.sign(cavity) if abs(cavity) > 12 else 1 - 2 / (1 + np.exp(cavity))
                slopes[e] = 0
            for guess in range(firsts[gene], firsts[gene + 1]):
                # Average out one regulator after another, from the last; level i of the result
                # is folded[2^i:2^(i + 1)]. Going back up gives the slope in each regulator.
                n, size = offsets[guess + 1] - offsets[guess], 0
                for i in range(n):
                    folded[n + i] = tables[offsets[guess] + i]
                while n >> size > 1:
                    size += 1
                for level in range(size - 1, -1, -1):
                    half, on = 1 << level, (1 + means[first + slots[guess, level]]) / 2
                    for i in range(half):
                        low = folded[2 * half + i]
                        folded[half + i] = low + on * (folded[3 * half + i] - low)
                mean += folded[1]
                pull[0] = 1
                for level in range(size):
                    half, e = 1 << level, first + slots[guess, level]
                    for i in range(half):
                        slopes[e] += pull[i] * (folded[3 * half + i] - folded[2 * half + i]) / 2
                        pull[half + i] = pull[i] * (1 + means[e]) / 2
                        pull[i] -= pull[half + i]
            predicted[row + 1, gene], ahead[row + 1, gene] = mean, np.log((1 + mean) / (1 - mean))
            after = 1 - 2 / (1 + np.exp(seen[row + 1, gene] + onward[row + 1, gene]))
            for e in range(first, end):
                middle = 1 + after * (mean - means[e] * slopes[e])
                message = np.log((middle + after * slopes[e]) / (middle - after * slopes[e]))
                onward[row, inputs[e]] += message - messages[row, e]
                messages[row, e] = message


@kernel
def _weigh(
    predicted: Floats, seen: Floats, onward: Floats, obeyed: Floats, trusted: Floats
) -> Floats:
    """(genes, noise rates, measurement rates) log likelihood, each rate r given as 1 - 2r."""
    fits = np.empty((seen.shape[1], len(obeyed), len(trusted)))
    for gene in range(seen.shape[1]):
        for i in range(len(obeyed)):
            for j in range(len(trusted)):
                total, product = 0.0, 1.0
                for row in range(len(seen)):
                    a, b = obeyed[i] * predicted[row, gene], trusted[j] * seen[row, gene]
                    product *= 1 + a * b + (a + b) * onward[row, gene]
                    if not 1e-200 < product < 1e200:
                        total, product = total + np.log(product), 1.0
                fits[gene, i, j] = total + np.log(product)
    return fits

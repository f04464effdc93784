"""Beliefs about hidden and misread values, as the scorer reads them.

A belief is used as the mean of the value coded as -1 and +1.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Beliefs, Floats, kernel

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
        rules = grnopt.SoftRules.of(guesses)
        self._inputs = rules.inputs[rules.inputs >= 0]
        self._starts = np.append(0, rules.n_inputs.cumsum())
        seen = self._signs * np.where(self._free, 1 - 2 * measurement_noise, 1)
        beliefs = self._beliefs = Beliefs.of(seen, self._free, len(self._inputs))
        order = np.tile(np.concatenate([states.steps, states.steps[::-1]]), TUNING.sweeps)
        if states.complete and not measurement_noise:
            order = states.steps  # every value is known, so no message depends on another
        for rows in np.array_split(order + 1, len(order) * len(guesses) // _VALUES_AT_ONCE + 1):
            if clock is not None and clock.expired(0.5):
                break
            beliefs.propagate(rules, rows)
        self._total = beliefs.seen * beliefs.ahead * beliefs.onward
        self._means = _rounded(Beliefs.means(self._total))
        # The surest steps first; and scattered in time, so that the scorer's running estimate of a
        # table cannot follow a drift.
        steps, known = states.steps, (states.values >= 0).mean(axis=1).round(1)
        self._steps = steps[np.lexsort((steps * 0.6180339887 % 1, -known[steps]))]
        self._after = Beliefs.means(beliefs.seen * beliefs.onward) * self._free
        self._recent: dict[int, tuple[Floats, Floats]] = {}

    def transitions(self, target: int) -> tuple[Floats, Floats]:
        """What all else says, the target's own rule left out: the means of the genes before each
        step, (steps, genes), and of the target after it. Steady states follow."""
        if (found := self._recent.get(target)) is None:
            steps = self._steps[np.abs(self._after[self._steps + 1, target]) > 0.02]
            own = slice(*self._starts[target : target + 2])
            before, inputs = self._means.take(steps, axis=0), self._inputs[own]
            cavity = self._total[steps[:, None], inputs] / self._beliefs.messages[steps, own]
            before[:, inputs] = _rounded(Beliefs.means(cavity))
            if len(self._recent) > 8:
                self._recent = {}
            after = np.append(self._after[steps + 1, target], self._resting[1, :, target])
            before = np.vstack([before, self._resting[0]])
            before[len(steps) :, target] = 0
            found = self._recent[target] = before, after
        return found

    def likeliest(self) -> grnopt.States:
        """Each value at its likelier level."""
        return replace(self._states, values=(self._total > 1).astype(np.int8))

    def support(self, noise: Floats, noises: Floats) -> Floats:
        """The nats that each rate of misreading gains over none. `noise` is that of the guesses.

        A value that breaks its rule was flipped in the dynamics if its targets follow it, and
        misread if they follow the rule. Each value is weighed so, with the gene's own noise free.
        """
        predicted, onward = map(Beliefs.means, (self._beliefs.ahead, self._beliefs.onward))
        clean = np.clip(predicted / np.maximum(1 - 2 * noise, 0.02), -1, 1) * self._free
        fits = _weigh(
            clean, self._signs * self._free, onward * 0.999,
            1 - 2 * np.maximum(noises, 1e-3), 1 - 2 * np.append(0, TUNING.misread_rates),
        ).max(axis=1).sum(axis=0)  # fmt: skip
        return np.asarray(fits[1:] - fits[0])


def _rounded(means: Floats) -> Floats:
    return np.where(np.abs(means) > TUNING.sure, np.sign(means), means)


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

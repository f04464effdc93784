"""Signs, in what the rules get wrong, that something hidden lies between the samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from grnopt import Floats, States

from .smoother import Guess


class Surprises(NamedTuple):
    """Two z-scores, each about 0 if every value is read rightly and changes once a step at most.

    Attributes:
        haste: how much genes follow what their regulators did within the same step.
        recoil: how much a gene's surprising move is taken back in the next step.
    """

    haste: float
    recoil: float

    @classmethod
    def of(cls, states: States, guesses: Sequence[Sequence[Guess]]) -> Surprises:
        values = np.where(states.values < 0, np.nan, 2.0 * states.values - 1)
        steps, free = states.steps, states.clamps[states.series] < 0
        expected = np.column_stack([_predict(own, values[steps]) for own in guesses])
        surprises = np.zeros(values.shape)
        surprises[steps + 1] = np.nan_to_num(values[steps + 1] - expected) * free[steps]
        hasty = [np.zeros(len(steps))]
        for gene, own in enumerate(guesses):
            for regulator in {*own[0].regulators} - {gene}:
                on, off = (_predict(own, values[steps], {regulator: value}) for value in (1, -1))
                hasty.append(
                    np.nan_to_num(on - off)
                    * surprises[steps + 1][:, [gene, regulator]].prod(axis=1)
                )
        return cls(_z(np.array(hasty)), _z(-surprises[1:] * surprises[:-1]))


def _predict(
    guesses: Sequence[Guess], before: Floats, held: dict[int, int] | None = None
) -> Floats:
    """The mean next value after each row; NaN where a regulator is missing."""
    means = np.zeros(len(before))
    for regulators, table in guesses:
        inputs = before[:, regulators]
        for i, regulator in enumerate(regulators):
            inputs[:, i] = (held or {}).get(regulator, inputs[:, i])
        means += table[(inputs > 0) @ (1 << np.arange(len(regulators)))] + 0 * inputs.sum(axis=1)
    return means


def _z(terms: Floats) -> float:
    return float(terms.sum() / np.sqrt((terms**2).sum() + 1e-9))

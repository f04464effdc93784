"""The wirings of each gene that the next candidate may be made of."""

from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, Values

_LONGEST = 256


class Wirings(NamedTuple):
    """Rows of values for one gene's variables, with each row's term of the hint and its key."""

    values: Values
    hints: Floats
    keys: Ints


class Menu:
    """One gene's offer: all its wirings if they are few, else some of those near a centre.

    Attributes:
        columns: the gene's variables within the whole space.
        complete: whether every wiring is on offer.
    """

    def __init__(self, task: grnopt.Task, space: grnopt.Space, first: int, hint: bool) -> None:
        self.space, self.columns = space, slice(first, first + space.n_variables)
        self.complete = space.size <= _LONGEST
        self._task, self._hint = task, hint
        self._salt = task.rng.integers(1 << 62, size=space.n_variables)
        if self.complete:
            self._all = self.describe(
                np.vstack([space.to_candidates(b) for b in space.enumerate()])
            )

    def describe(self, values: Values) -> Wirings:
        """A candidate's key is the sum of its genes' keys, modulo 2^64."""
        hints = np.zeros(len(values))
        if self._hint:
            sets = self.space.sets(self.space.to_choices(values))
            hints = self._task._sign * self._task._objective.hint.score_gene(
                self.space.genes[0], sets
            )
        return Wirings(values, hints, values @ self._salt)

    def offer(self, centre: Values) -> Wirings:
        if self.complete:
            return self._all
        near = self.space.neighbours(centre)
        return self.describe(np.vstack([centre, self._task.rng.permutation(near)[:_LONGEST]]))


def menus(task: grnopt.Task, hint: bool) -> list[Menu]:
    spaces = [space for space in task.space.split() if space.n_variables]
    firsts = np.cumsum([0] + [space.n_variables for space in spaces]).tolist()
    return [Menu(task, space, first, hint) for space, first in zip(spaces, firsts, strict=False)]

"""What the stochastic searchers share: a random move, a way round repeats, and a stop."""

from collections.abc import Iterator

import numpy as np

from grnopt._base.arrays import Values
from grnopt._base.clock import Stop

from .task import Task

_LONGEST_WALK = 24


class Explorer:
    """Keeps a searcher on candidates that have not been scored, and says when to give up.

    Args:
        patience: the searcher's own stop, in evaluations without a new best. It holds only where
            the user gave neither a budget nor a patience.
    """

    def __init__(self, task: Task, patience: int) -> None:
        self.task, self._patience = task, patience
        self._record, self._idle = task.best_score, 0
        self._everything = self._enumerate()

    def mutate(self, candidates: Values) -> Values:
        """A copy of (n, variables) candidates, each one random move away.

        A move makes a choice, undoes one, or at the cap swaps two. One move in four undoes: drawn
        evenly over many variables, moves would hardly ever take an edge away.
        """
        space, rng = self.task.space, self.task.rng
        moved = candidates.copy()
        for row, choice in zip(moved, rng.integers(space.n_choices, size=len(moved)), strict=True):
            variable, value = space.choice_variables[choice], space.choice_values[choice]
            if rng.random() < 0.25 and len(made := np.flatnonzero(row != space.empty)):
                variable = made[rng.integers(len(made))]
                value = row[variable]
            row[variable] = space.empty[variable] if row[variable] == value else value
        return space.repair(moved, rng)

    def unseen(self, candidates: Values) -> Values:
        """The candidates, with each repeat replaced by a new one nearby.

        Fewer come back when the space is running out, and when it has, the search ends.
        """
        found: dict[bytes, Values] = {}
        origins = trying = candidates
        for step in range(_LONGEST_WALK):
            stuck = []
            for row, (candidate, seen) in enumerate(
                zip(trying, self.task.seen(trying), strict=True)
            ):
                if seen or candidate.tobytes() in found:
                    stuck.append(row)
                else:
                    found[candidate.tobytes()] = candidate
            if not stuck:
                break
            # The first few tries stay one move from home; only then does the walk stray.
            origins = origins[stuck]
            trying = self.mutate(origins if step < 4 else trying[stuck])
        if found:
            return np.array(list(found.values()))
        for candidate in self._everything:
            if not self.task.seen(candidate)[0]:
                return candidate[None]
        raise Stop("exhausted")

    def goes_on(self, n_scored: int) -> bool:
        """Whether to carry on, after this many more evaluations."""
        task = self.task
        self._idle = 0 if task.best_score > self._record else self._idle + n_scored
        self._record = max(self._record, task.best_score)
        return bool(task.budget or task.patience) or self._idle < self._patience

    def _enumerate(self) -> Iterator[Values]:
        space = self.task.space
        for block in space.enumerate():
            for row in block:
                yield space.to_candidates(row[None])[0]

"""The baseline that learns nothing."""

from dataclasses import dataclass

import numpy as np

import grnopt

_OWN_BUDGET = 1_000


@dataclass(frozen=True)
class Random(grnopt.Searcher):
    """Draws candidates at random, never the same one twice. With no budget, it draws 1,000."""

    name = "random"

    def search(self, task: grnopt.Task) -> None:
        space, wanted = task.space, task.budget or _OWN_BUDGET
        if space.size <= 20 * wanted:
            rows = np.full((space.size, space.depth), -1, np.int32)
            places = iter(task.rng.permutation(space.size))
            for block in space.enumerate():
                rows[np.fromiter(places, int, len(block)), : block.shape[1]] = block
            task.evaluate_choices(rows if task.budget else rows[:wanted])
            return
        at_once = min(max(1_000_000 // space.n_variables, 1), 1024)
        while task.budget or task.n_evaluations < wanted:
            n = min(at_once, max(wanted - task.n_evaluations, 1))
            candidates = space.sample(task.rng, n)
            # Thinned by a random share, or a large space would yield only genes at their cap.
            kept = task.rng.random(candidates.shape) < task.rng.random((n, 1)) ** 0.25
            task.evaluate(np.where(kept | ~space.optional, candidates, 0))


@grnopt.hookimpl
def register_searchers(register: grnopt.Register) -> None:
    register(Random)

from dataclasses import dataclass

import numpy as np

import grnopt


@dataclass(frozen=True)
class Tabu(grnopt.Searcher):
    """Tabu search: always take the best step, even downhill, but do not undo a recent one.

    Args:
        tenure: a changed variable rests for 1 to this many steps, unless it offers a new best.
        steps: stop after this many steps without a new best.
    """

    tenure: int = 7
    steps: int = 20

    name = "tabu"

    def __post_init__(self) -> None:
        grnopt.check_count(self.tenure, "tenure")
        grnopt.check_count(self.steps, "steps")

    def search(self, task: grnopt.Task) -> None:
        current, idle = task.start, 0
        rest = np.zeros(task.space.n_variables, int)
        task.evaluate(current)
        while idle < self.steps:
            record, neighbours = task.best_score, task.space.neighbours(current)
            changed = (neighbours != current).argmax(axis=1)
            scores = task.evaluate(neighbours)
            waits = np.where(scores > record, 0, rest[changed])
            step = np.lexsort((-scores, waits))[0]  # the best of those that need not wait
            rest = np.maximum(rest - 1, 0)
            current, rest[changed[step]] = neighbours[step], task.rng.integers(self.tenure) + 1
            idle = 0 if task.best_score > record else idle + 1

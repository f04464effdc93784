"""Deterministic local search, for searchers to start from and for scorers to calibrate with."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from .arrays import Floats, Ints

if TYPE_CHECKING:
    from .task import Task

_MOST_PAIRS = 20_000


def climb(task: Task, width: int = 12) -> None:
    """Search one gene's wirings from the empty one, by a beam search and then `polish`.

    Every pair is tried (in a large space, every pair that holds one of the best single choices),
    which finds XOR-like rules: their regulators say nothing one at a time. From there the `width`
    best candidates of each size are extended, until two sizes bring no new best.
    """
    space = task.space
    beam = space.rows([()])
    task.evaluate_choices(beam)
    fruitless = 0
    for size in range(1, space.depth + 1):
        before = task.best_score
        every_pair = size == 2 and len(beam) == space.n_choices
        moves = task.additions(beam, later=every_pair)
        fruitless = 0 if task.best_score > before or size == 1 else fruitless + 1
        if fruitless == 2 or not len(moves.scores):
            break
        if size == 1 and space.n_choices**2 <= 2 * _MOST_PAIRS:
            beam = moves.choices
        else:
            keep = max(width, _MOST_PAIRS // space.n_choices) if size == 1 else width
            beam = _leaders(moves.choices, moves.scores, keep)
    polish(task)


def _leaders(rows: Ints, scores: Floats, n: int) -> Ints:
    """The n best distinct rows."""
    top = np.argpartition(-scores, min(3 * n, len(scores) - 1))[: 3 * n]
    top = top[np.lexsort((top, -scores[top]))]
    distinct = dict.fromkeys(map(tuple, np.sort(rows[top], axis=1).tolist()))
    return np.array(list(distinct)[:n], np.int32)


def polish(task: Task) -> None:
    """Improve the task's best by adding, removing or swapping a choice, until none helps."""
    space = task.space
    settled = False
    while not settled:
        settled = True
        for block in space.blocks:
            best = task.best_choices
            smaller = [[c for c in best if c != dropped] for dropped in best if dropped in block]
            bases = space.rows([best, *smaller] if len(best) < space.depth else smaller)
            task.evaluate_choices(bases)
            task.additions(bases, block)
            settled &= task.best_choices == best

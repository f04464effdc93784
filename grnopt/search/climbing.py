"""Deterministic local search, for searchers to start from and for scorers to calibrate with."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from grnopt._base.arrays import Floats, Ints

if TYPE_CHECKING:
    from .task import Moves, Task

_MOST_PAIRS = 20_000  # every pair of 200 regulators; a few milliseconds
_MOST_MOVES = 1_000  # for each larger size, which sets the beam's width
_WIDEST = 12  # candidates in the beam; the rest of a posterior is seldom more than a trace

Leaders = dict[tuple[int, ...], float]


def climb(task: Task) -> Leaders:
    """Search one gene's wirings from the empty one, by a beam search and then `polish`.

    Every pair is tried (in a large space, every pair that holds one of the best single choices),
    which finds XOR-like rules: their regulators say nothing one at a time. From there the best
    few candidates of each size are extended, until two sizes bring no new best.

    If the objective has `leads`, it starts from those instead.

    Returns the choices and the score of the best few candidates of each size.
    """
    return opening(task, task.leads) | polish(task)


def opening(task: Task, leads: Sequence[Sequence[int]] | None) -> Leaders:
    """These sets of regulators with their scores, or else the leaders of a beam search."""
    if leads is None:
        return _beam_search(task)
    rows = task.space.choices_of(leads)
    return dict(zip(_as_sets(rows), task.evaluate_choices(rows).tolist(), strict=True))


def _beam_search(task: Task) -> Leaders:
    space = task.space
    width = min(max(_MOST_MOVES // max(space.n_choices, 1), 3), _WIDEST)
    beam = space.rows([()])
    leaders: Leaders = {(): task.evaluate_choices(beam)[0]}
    every_pair, fruitless = space.n_choices**2 <= 2 * _MOST_PAIRS, 0
    for size in range(1, space.depth + 1):
        before = task.best_score
        moves = task.additions(beam, later=every_pair and size == 2)
        if not len(moves.scores):
            break
        keep = max(width, _MOST_PAIRS // space.n_choices) if size == 1 and not every_pair else width
        best = _best(moves.choices, moves.scores, keep)
        leaders.update(list(best.items())[:width])
        fruitless = 0 if task.best_score > before or size == 1 else fruitless + 1
        if fruitless == 2:
            break
        beam = moves.choices if every_pair and size == 1 else space.rows(best)
    return leaders


def _best(rows: Ints, scores: Floats, n: int) -> Leaders:
    """The n best distinct rows, best first."""
    least = max(len(scores) - 3 * n, 0)
    top = np.flatnonzero(scores >= np.partition(scores, least)[least])
    top = top[np.argsort(-scores[top], kind="stable")[: 3 * n]]
    return dict(list(dict(zip(_as_sets(rows[top]), scores[top].tolist(), strict=True)).items())[:n])


def _as_sets(rows: Ints) -> list[tuple[int, ...]]:
    return [tuple(row[row.count(-1) :]) for row in np.sort(rows, axis=1).tolist()]


def polish(task: Task) -> Leaders:
    """Improve the task's best by adding, removing or swapping a choice, until none helps.

    Returns the best, and the best few of its neighbours in the last gene.
    """
    return leaders_of(task, deque(scans(task), 1))


def scans(task: Task) -> Iterator[Moves]:
    """The steps of `polish`. Each scores one gene's neighbours of the best, and so may move it."""
    space, settled = task.space, False
    while not settled:
        settled = True
        for block in space.blocks:
            best = task.best_choices
            smaller = [tuple(c for c in best if c != gone) for gone in best if gone in block]
            yield task.additions(space.rows([best, *smaller]), block, itself=True)
            settled &= task.best_choices == best


def leaders_of(task: Task, last: Iterable[Moves]) -> Leaders:
    """The task's best, and the best few of its last scan if there was one."""
    near = next((_best(moves.choices, moves.scores, _WIDEST) for moves in last), {})
    return near | {task.best_choices: task.best_score}

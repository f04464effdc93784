"""The books of one search: what it has spent, and the best that it has found."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Bools, Floats, Ints
from grnopt._base.errors import GrnoptError
from grnopt._base.kernels import kernel
from grnopt.topology.wiring import Wiring

TIE = 1e-11
"""Scores this close, relative to their size, are equal: rounding must not pick a network."""


class Improvement(NamedTuple):
    evaluation: int
    score: float
    seconds: float


@dataclass
class Ledger:
    """Scores here are maximised. It outlives a round of search and crosses processes."""

    used: int = 0
    #: What the objective's sampler spent before the search, which `used` and `history` leave out.
    sampled: int = 0
    best: tuple[int, ...] | None = None
    score: float = -math.inf
    history: list[Improvement] = field(default_factory=list)
    improved_at: int = 0
    #: Candidates paid for in earlier rounds, which are free to score again.
    paid: set[int] = field(default_factory=set)
    stopped_by: str = "searcher"
    #: The target, the regulator and the probability of each optional edge that has any.
    posterior: tuple[Ints, Ints, Floats] | None = None
    #: Draws from the posterior, each with a wiring for every gene of the search.
    draws: Sequence[Sequence[Wiring]] = ()
    notes: list[str] = field(default_factory=list)

    def record(self, rows: Ints, scores: Floats, adds: Bools, first: int, seconds: float) -> None:
        """Take note of scores, of which the first is evaluation number `first`."""
        held, marks = np.array(self.best or (), np.int32), np.empty(len(scores), np.int64)
        n_marks, winner = _scan(rows, scores, adds, self.score, held, self.best is None, marks)
        if winner == -2:
            raise GrnoptError(
                "The scorer returned NaN or an infinitely good score. It must give a number for "
                "every candidate, or an infinitely bad one for a candidate that is impossible."
            )
        if winner >= 0:
            self.best = tuple(sorted(choice for choice in rows[winner].tolist() if choice >= 0))
            self.score = float(scores[winner])
            for row in marks[:n_marks].tolist():
                self.improved_at = min(first + row, self.used)
                self.history.append(Improvement(self.improved_at, float(scores[row]), seconds))


@kernel
def _scan(
    rows: Ints, scores: Floats, adds: Bools, best: float, held: Ints, fresh: bool, marks: Ints
) -> tuple[int, int]:
    """List in `marks` the rows that raise the best score. Returns their number, and the row that
    now leads (-1: none, -2: a NaN).

    Among equal scores the fewest edges lead, then the lowest choice numbers, so that the order
    in which a searcher meets them does not matter.
    """
    n_marks, winner = 0, -1
    slack = TIE * max(1.0, abs(best)) if best > -np.inf else 0.0
    for row in range(len(scores)):
        score = scores[row]
        if score < best - slack:
            continue
        if not score < np.inf:
            return 0, -2
        if fresh or score > best + slack:
            marks[n_marks] = row
            n_marks += 1
            best, winner, fresh = score, row, False
            slack = TIE * max(1.0, abs(best)) if best > -np.inf else 0.0
        elif _rank(rows[row], adds) < _rank(held if winner < 0 else rows[winner], adds):
            winner = row
    return n_marks, winner


@kernel
def _rank(choices: Ints, adds: Bools) -> int:
    rank = 0
    for choice in choices:
        if choice >= 0:
            rank += (adds[choice] << 52) + (choice + 1) * (choice + 4099)
    return rank

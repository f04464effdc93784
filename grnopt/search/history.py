"""The course of a search as a table."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats

from .ledger import Improvement, Ledger


def count_evaluations(ledgers: Sequence[Ledger]) -> int:
    """One gene's score is 1/d of an evaluation."""
    return math.ceil(sum(ledger.sampled + ledger.used for ledger in ledgers) / len(ledgers))


def history(
    ledgers: Sequence[Ledger], rest: float, sign: float, began: float, ended: float
) -> pd.DataFrame:
    """A row for each improvement. `rest` is the score of the genes that were not reached.

    Searches of single genes are told as if they had run side by side, one score each in turn,
    with their time spread evenly over their evaluations.
    """
    n_searches, sampled = len(ledgers), ledgers[0].sampled
    ledgers = [ledger for ledger in ledgers if not math.isnan(ledger.score)]
    rows = np.array(
        [row for ledger in ledgers for row in ledger.history] or [Improvement(0, 0, began)]
    )
    evaluation, best, seconds = rows.T
    if ledgers and n_searches > 1:
        turns, best = _summed(evaluation, best, [len(ledger.history) for ledger in ledgers])
        used = np.sort([ledger.used for ledger in ledgers])
        finished = np.searchsorted(used, turns)
        spent = np.append(0, used.cumsum())[finished] + turns * (len(used) - finished)
        evaluation = np.ceil(spent / n_searches)
        seconds = began + (ended - began) * spent / used.sum()
    last = np.append(evaluation[1:] != evaluation[:-1], True)
    return pd.DataFrame(
        {
            "evaluation": sampled + evaluation[last].astype(np.int64),
            "best_score": sign * best[last] + rest,
            "seconds": seconds[last],
        }
    )


def _summed(evaluations: Floats, scores: Floats, lengths: list[int]) -> tuple[Floats, Floats]:
    """The turns at which some search improves, and the sum of all their bests after each. The
    histories lie end to end, and a search has its first score from the first turn."""
    firsts = np.cumsum(lengths) - lengths
    evaluations = evaluations.copy()
    evaluations[firsts] = 1
    turns, turn_of = np.unique(evaluations, return_inverse=True)

    def total(values: Floats) -> Floats:
        steps = np.diff(values, prepend=0)
        steps[firsts] = values[firsts]
        return np.bincount(turn_of, steps).cumsum()

    impossible = np.isinf(scores)
    return turns, np.where(total(1.0 * impossible), -np.inf, total(np.where(impossible, 0, scores)))

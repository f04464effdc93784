"""The order in which the exact filter takes the gaps, several side by side."""

import heapq
from typing import NamedTuple

import numpy as np

from grnopt import Bits, Bools, Floats, Ints

from .evidence import STEP, UNSEEN, Evidence

# A stretch is taken backwards: its last row begins it, and its first row ends it.
BEGIN, SWEEP, END = range(3)


class Schedule(NamedTuple):
    """At each tick one action is applied to some lanes, each at a row of its own stretch.

    Attributes:
        actions: (ticks,).
        active: (ticks, lanes).
        steps: (ticks, genes) where each gene's four rows (y, x) of `weights` begin.
        origins: for each END and each lane in turn, the known state before the stretch.
        weights: (rows, lanes).
    """

    actions: Bits
    active: Bools
    steps: Ints
    origins: Bits
    weights: Floats

    @classmethod
    def of(
        cls, evidence: Evidence, weights: Floats, begins: Ints, ends: Ints, lanes: int
    ) -> Schedule:
        n_sweeps = ends - begins - 1
        lane_of, turn_of = _deal(n_sweeps, lanes)
        stretch = np.repeat(np.arange(len(ends)), n_sweeps + 2)
        back = np.arange(len(stretch)) - np.searchsorted(stretch, stretch)
        row, lane = ends[stretch] - back, lane_of[stretch]
        action = np.where(back == 0, BEGIN, np.where(row == begins[stretch], END, SWEEP))
        # A turn has at most one tick of each action, and a stretch moves on a turn with each sweep.
        turn = turn_of[stretch] + np.maximum(back - action, 0)
        times, tick = np.unique(3 * turn + action, return_inverse=True)

        n_genes, n_kinds = evidence.kinds.shape[1], len(weights)
        active = np.zeros((len(times), lanes), bool)
        kinds = np.full((len(times), n_genes, lanes), STEP + UNSEEN, np.uint8)
        before = np.zeros((len(times), lanes, n_genes), np.uint8)
        active[tick, lane], kinds[tick, :, lane] = True, evidence.kinds[row]
        before[tick, lane] = evidence.values[row - 1] & 1  # at a start, any state will do
        codes, which = np.unique(kinds @ n_kinds ** np.arange(lanes), return_inverse=True)
        by_lane = weights[np.array(np.unravel_index(codes, (n_kinds,) * lanes, order="F"))]
        return cls(
            (times % 3).astype(np.uint8),
            active,
            (4 * which).astype(np.int32).reshape(-1, n_genes),
            before[times % 3 == END].reshape(-1, n_genes),
            by_lane.reshape(lanes, -1).T.copy(),
        )


def _deal(n_sweeps: Ints, lanes: int) -> tuple[Ints, Ints]:
    """Each stretch's lane and first turn: the longest first, to the lane that is free soonest.

    A sweep moves all lanes, so the stretches that need none wait until the others are done.
    """
    order = np.argsort(-n_sweeps, kind="stable")
    free, dealt = [(0, lane) for lane in range(lanes)], []
    for n in n_sweeps[order[: np.count_nonzero(n_sweeps)]].tolist():
        dealt.append(heapq.heapreplace(free, (free[0][0] + n, free[0][1])))
    done = max(free)[0]
    dealt += [divmod(done * lanes + i, lanes) for i in range(len(order) - len(dealt))]
    turn_of, lane_of = np.array(dealt)[np.argsort(order)].T
    return lane_of, turn_of

"""Tempered Gibbs chains over a task's choices.

A step takes a state S with k choices in one gene to a *base* B: S itself or S less one of those
choices, each with probability 1 / (k + 1). The next state is drawn from B and all B + c, in
proportion to its posterior times its own chance of leading to B, which leaves the posterior
invariant. The scores of all B + c, a *scan*, are kept, so the chains run in compiled code until
they reach a base that they have not met. Probabilities are averages of the distributions drawn
from, not of the draws (Rao-Blackwellisation), so even rare edges are ranked.

A walker at inverse temperature b follows b score - (1 - b) k log(choices). Without the second term
heat would cancel the prior's price of an edge, and hot walkers would only collect idle edges.
"""

from collections.abc import Callable
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

import grnopt
from grnopt import Floats, Ints, kernel

from .tuning import TUNING

_SLOT, _BLOCK, _BASE = 0, 1, 2  # the columns of a request for a scan


class Chains:
    """`starts` has a row of choices for each chain. `scale` turns scores into nats."""

    def __init__(self, task: grnopt.Task, starts: Ints, betas: Floats, scale: float) -> None:
        space, n = task.space, len(starts)
        self._task, self._betas, self._blocks = task, betas, space.blocks
        self._scale = scale
        self._ends = np.array([0] + [block.stop for block in self._blocks])
        self._states = np.full((n, len(betas), space.depth + 1), -1, np.int32)
        self._states[:, 0, : starts.shape[1]] = starts
        self._states[::2, 1:] = self._states[::2, :1]  # the other hot walkers start from empty
        self._levels = np.full((n, len(betas)), -np.inf)  # each walker's score + k log(choices)
        self._salts = task.rng.integers(1, 1 << 62, space.n_choices + len(self._blocks))
        self._mass = np.zeros((n, space.n_choices))
        self._visits = np.zeros((n, len(self._blocks)))
        self._requests = np.empty((n, _BASE + space.depth), np.int32)
        width = 1 + max(map(len, self._blocks))
        self._scans = np.empty((0, 1 + len(betas), width))  # scores, then a distribution per beta
        self._index = np.zeros((1, 2), np.int64)
        self.sweeps = self.n_scans = 0
        self.draws: list[list[int]] = []

    @property
    def sampled(self) -> bool:
        return bool(self._visits.all())

    @property
    def probabilities(self) -> Floats:
        """(chains, choices)."""
        return np.asarray(self._mass / np.repeat(self._visits, np.diff(self._ends), axis=1))

    @property
    def error(self) -> float:
        """The largest standard error of a probability, judged by the spread between chains."""
        return float(self.probabilities.std(axis=0, ddof=1).max() / np.sqrt(len(self._mass)))

    def run(self, sweeps: int, give_up: Callable[[], bool]) -> bool:
        """Advance every chain, and say whether to the end. In a sweep, each walker takes its steps
        in each gene."""
        n, n_betas = self._levels.shape
        per_sweep = len(self._blocks) * (TUNING.cold_steps + n_betas - 1)
        at_once = max(50_000 // per_sweep, 1)
        for count in np.diff([*range(0, sweeps, at_once), sweeps]).tolist():
            draws = self._task.rng.random((n, count * per_sweep, 3))
            steps = np.zeros(n, np.int64)
            trace = np.empty((n, min(count, TUNING.traced), self._states.shape[2]), np.int32)
            burn_in = (TUNING.burn_in - self.sweeps) * per_sweep
            while True:
                if self.n_scans + n > len(self._scans):
                    self._grow()
                n_requests = _walk(
                    self._states, self._levels, steps, draws, burn_in, TUNING.cold_steps,
                    self._betas, self._ends, self._salts, self._index, self._scans, self.n_scans,
                    self._requests, self._mass, self._visits, trace,
                )  # fmt: skip
                if not n_requests:
                    break
                self._scan(self._requests[:n_requests])
                if give_up():
                    return False
            self.sweeps += count
            burnt = max(burn_in, 0) * trace.shape[1] // draws.shape[1]
            rows = trace[:, burnt:].reshape(-1, trace.shape[2]).tolist()
            self.draws += [[*takewhile((-1).__ne__, row)] for row in rows]
        return True

    def _scan(self, requests: Ints) -> None:
        groups = [requests]
        if len(self._blocks) > 1:
            groups = [requests[requests[:, _BLOCK] == b] for b in set(requests[:, _BLOCK].tolist())]
        for group in groups:
            block, slots = self._blocks[group[0, _BLOCK]], group[:, _SLOT]
            bases = group[:, _BASE:]
            bases = np.ascontiguousarray(bases[:, : np.count_nonzero(bases.max(axis=0) >= 0)])
            moves = self._task.additions(bases, block, itself=True)
            self._scans[slots[moves.bases], 0, moves.added + (1 - block.start)] = (
                self._scale * moves.scores
            )
        self.n_scans += len(requests)

    def _grow(self) -> None:
        scans = np.empty((max(4 * len(self._scans), 256), *self._scans.shape[1:]))
        scans[: self.n_scans] = self._scans[: self.n_scans]
        index = np.zeros((4 * len(scans), 2), np.int64)
        for key, slot in self._index[self._index[:, 0] != 0]:
            index[_find(index, key)] = key, slot
        self._scans, self._index = scans, index


@kernel
def _find(index: NDArray[np.int64], key: int) -> int:
    """The row of the open-addressed table that holds the key, or else should."""
    row = key & (len(index) - 1)
    while index[row, 0] != key and index[row, 0] != 0:
        row = (row + 1) & (len(index) - 1)
    return row


@kernel
def _normalise(scan: Floats, betas: Floats, held: int) -> None:
    """Fill in the distributions of a scan whose base holds that many of the gene's choices."""
    top = -np.inf
    for score in scan[0]:
        top = max(top, score)
    for level in range(len(betas)):
        weights, total = scan[1 + level], 0.0
        added = len(weights) ** (betas[level] - 1) / (held + 2)
        for i in range(len(weights)):
            below = betas[level] * (scan[0, i] - top)
            weight = np.exp(below) if below > -60 else 1.0 * (i == 0 and top == -np.inf)
            weights[i] = weight * added if i else weight / (held + 1)
            total += weights[i]
        for i in range(len(weights)):
            weights[i] /= total


@kernel
def _walk(
    states: Ints,
    levels: Floats,
    steps: Ints,
    draws: Floats,
    burn_in: int,
    cold_steps: int,
    betas: Floats,
    ends: Ints,
    salts: Ints,
    index: NDArray[np.int64],
    scans: Floats,
    n_scans: int,
    requests: Ints,
    mass: Floats,
    visits: Floats,
    trace: Ints,
) -> int:
    """Run each chain until its draws end or it needs a scan. Returns the number of requests.

    `trace` gets each chain's cold state at evenly spaced steps.
    """
    n_requests, phases = 0, cold_steps + len(betas) - 1
    for chain in range(len(states)):
        while steps[chain] < draws.shape[1]:
            step = steps[chain]
            block, level = step // phases % (len(ends) - 1), max(step % phases - cold_steps + 1, 0)
            first, end, state = ends[block], ends[block + 1], states[chain, level]

            size = held = 0
            while state[size] >= 0:
                held += first <= state[size] < end
                size += 1
            turn, dropped = int(draws[chain, step, 0] * (held + 1)), size
            key = salts[ends[-1] + block]
            for i in range(size):
                own = first <= state[i] < end
                turn -= own
                if own and turn == -1:
                    dropped = i
                else:
                    key ^= salts[state[i]]

            row = _find(index, key)
            if index[row, 0] == 0:
                slot = n_scans + n_requests
                index[row, 0], index[row, 1] = key, slot
                requests[n_requests, _SLOT], requests[n_requests, _BLOCK] = slot, block
                for i in range(len(state) - 1):
                    requests[n_requests, _BASE + i] = state[i + (i >= dropped)]
                for i in range(scans.shape[2]):
                    scans[slot, 0, i] = -np.inf
                scans[slot, 1, 0] = -1  # not yet normalised
                n_requests += 1
            slot = index[row, 1]
            if slot >= n_scans:
                break
            if dropped < size:
                size, held = size - 1, held - 1
                state[dropped] = state[size]
            if scans[slot, 1, 0] < 0:
                _normalise(scans[slot], betas, held)

            weights, left, pick = scans[slot, 1 + level], draws[chain, step, 1], 0
            for i in range(len(weights)):
                if weights[i] > 0 and left >= 0:
                    pick, left = i, left - weights[i]
            if level == 0 and step >= burn_in:
                visits[chain, block] += 1
                for i in range(end - first):
                    mass[chain, first + i] += weights[i + 1]
                for i in range(size):
                    mass[chain, state[i]] += first <= state[i] < end
            state[size] = first + pick - 1 if pick else -1
            reached = scans[slot, 0, pick] + (size + (pick > 0)) * np.log(len(weights))
            levels[chain, level] = reached

            if level:
                gap = levels[chain, level] - levels[chain, level - 1]
                if np.log(draws[chain, step, 2]) < (betas[level - 1] - betas[level]) * gap:
                    colder = states[chain, level - 1]
                    for i in range(len(state)):
                        state[i], colder[i] = colder[i], state[i]
                    levels[chain, level] = levels[chain, level - 1]
                    levels[chain, level - 1] = reached
            for i in range(len(state)):
                trace[chain, step * trace.shape[1] // draws.shape[1], i] = states[chain, 0, i]
            steps[chain] += 1
    return n_requests

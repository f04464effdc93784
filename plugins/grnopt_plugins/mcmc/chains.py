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

import numpy as np
from numpy.typing import NDArray

import grnopt
from grnopt import Floats, Ints, kernel

from .tuning import TUNING

_SLOT, _BLOCK, _BASE = 0, 1, 2  # the columns of a request for a scan
_UNWEIGHED = -1.0  # most scans only ever serve one temperature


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
        self._scans = np.empty((0, 1 + len(betas), width))  # scores, then `_weigh` for each beta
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
            self.draws += trace[:, burnt:].reshape(-1, trace.shape[2]).tolist()
        return True

    def _scan(self, requests: Ints) -> None:
        groups = [requests]
        if len(self._blocks) > 1:
            groups = [requests[requests[:, _BLOCK] == b] for b in set(requests[:, _BLOCK].tolist())]
        for group in groups:
            block, bases = self._blocks[group[0, _BLOCK]], group[:, _BASE:]
            bases = np.ascontiguousarray(bases[:, : np.count_nonzero(bases.max(axis=0) >= 0)])
            moves = self._task.additions(bases, block, itself=True)
            _store(self._scans, group, block.start, *moves[1:], self._scale)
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
def _store(
    scans: Floats,
    requests: Ints,
    first: int,
    bases: Ints,
    added: Ints,
    scores: Floats,
    scale: float,
) -> None:
    """Put in the scores of the choices from `first` on, with each base's own in front."""
    for base in range(len(requests)):
        for i in range(scans.shape[2]):
            scans[requests[base, _SLOT], 0, i] = -np.inf
        for level in range(1, scans.shape[1]):
            scans[requests[base, _SLOT], level, 0] = _UNWEIGHED
    for move in range(len(scores)):
        slot = np.uint32(requests[np.uint32(bases[move]), _SLOT])
        scans[slot, 0, np.uint32(added[move] + 1 - first)] = scale * scores[move]


@kernel
def _weigh(scores: Floats, beta: float, held: int, sums: Floats) -> None:
    """Fill in the running sum of the distribution that a step draws from, for a base that holds
    that many of the gene's choices."""
    width, top = len(scores), -np.inf
    for i in range(width):
        if scores[i] > top:
            top = scores[i]
    share = width ** (beta - 1) * (held + 1) / (held + 2)
    for i in range(width):
        sums[i] = share * grnopt.exp_negative(beta * (scores[i] - top))
    total = sums[0] = sums[0] / share if top > -np.inf else 1.0
    for i in range(1, width):
        total = sums[i] = total + sums[i]
    for i in range(width):
        sums[i] *= 1 / total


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
                n_requests += 1
            slot = index[row, 1]
            if slot >= n_scans:
                break
            if dropped < size:
                size -= 1
                state[dropped] = state[size]

            sums = scans[slot, 1 + level]
            if sums[0] == _UNWEIGHED:
                _weigh(scans[slot, 0], betas[level], held - (turn < 0), sums)
            pick, beyond = 0, len(sums) - 1
            while pick < beyond:
                middle = (pick + beyond) // 2
                below = sums[middle] <= draws[chain, step, 1]
                pick, beyond = (middle + 1, beyond) if below else (pick, middle)
            if level == 0 and step >= burn_in:
                visits[chain, block] += 1
                own_mass = mass[chain, first:end]
                for i in range(end - first):
                    own_mass[i] += sums[i + 1] - sums[i]
                for i in range(size):
                    mass[chain, state[i]] += first <= state[i] < end
            state[size] = first + pick - 1 if pick else -1
            reached = scans[slot, 0, pick] + (size + (pick > 0)) * np.log(len(sums))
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

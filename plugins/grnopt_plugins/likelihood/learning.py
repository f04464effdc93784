"""Counts of transitions through gaps, for models that learn their tables from counts."""

from collections.abc import Sequence

import numpy as np

from grnopt import MISSING, Floats, Problem, Wiring

from . import factored
from .evidence import Evidence
from .filters import FactoredFilter
from .packing import pack, record
from .tuning import TUNING


class Learner:
    """EM with the factored filter as its E step.

    Each table entry is a probability. A forward and a backward pass give how often each pattern
    occurred, hidden steps included, and how much likelier the data are with the entry at 1 than
    at 0; the entry then moves towards that posterior. The counts of adjacent observations are
    the start. Where these are scarce the likelihood has many peaks, so there are several starts.
    """

    def __init__(self, problem: Problem, evidence: Evidence, noise: float) -> None:
        self._transitions = problem.transitions()
        values = problem.states().values
        seen = values != MISSING
        self._share_on = ((values == 1).sum(axis=0) + 0.5) / (seen.sum(axis=0) + 1)
        scarce = 10 * self._transitions.n < seen.any(axis=1).sum()
        self._n_starts, self._rounds = TUNING.scarce_effort if scarce else TUNING.effort
        self._fixed = (
            evidence.data(max(noise, TUNING.least_em_noise)),
            np.arange(len(evidence.first)),
            np.flatnonzero(~evidence.first),
        )
        passes = 3 * self._n_starts * self._rounds
        #: A rough guess at the seconds that one network takes.
        self.seconds = passes * FactoredFilter.seconds(evidence) + 4e-5 * len(problem.genes)

    def options(self, wirings: Sequence[Wiring]) -> list[list[Floats]]:
        """Ways to count each gene's transitions: adjacent pairs alone, then EM from each start."""
        adjacent = [self._transitions.table(w.target, w.regulators) for w in wirings]
        words, starts = pack(
            [record(w.regulators, np.zeros(1 << len(w.regulators), np.uint8)) for w in wirings]
        )
        spans = [
            slice(end - len(seen), end) for seen, end in zip(adjacent, starts[1:], strict=True)
        ]
        options = [adjacent]
        for start in range(self._n_starts):
            tables, visits = np.zeros((2, len(words)))
            for wiring, seen, span in zip(wirings, adjacent, spans, strict=True):
                guess = self._guess(wiring, start)
                tables[span] = (seen[:, 1] + guess) / (seen[:, 0] + seen[:, 1] + 1)
            factored.refine(
                words, starts[:-1], *self._fixed, self._rounds, TUNING.stride, tables, visits
            )
            counts = np.column_stack([visits * (1 - tables), visits * tables])
            options.append([counts[span] for span in spans])
        return options

    def _guess(self, wiring: Wiring, start: int) -> Floats | float:
        """A table before any counts. Without adjacent pairs a flat one would never move, so it
        leans with the known signs, and otherwise in a way that is arbitrary but fixed."""
        share, size = float(self._share_on[wiring.target]), len(wiring.regulators)
        if self._n_starts == 1:
            return share
        rng = np.random.default_rng((start, wiring.target))
        bits = np.arange(1 << size)[:, None] >> np.arange(size) & 1
        lean = 0.4 * (bits - 0.5) @ np.sign(wiring.signs) + rng.uniform(-0.4, 0.4, 1 << size)
        return np.asarray(np.clip(share + lean, 0.02, 0.98))

"""Counts of transitions through gaps, for models that learn their tables from counts."""

from collections.abc import Sequence

import numpy as np

from grnopt import MISSING, Beliefs, Floats, Problem, SoftRules, Wiring

from .evidence import Evidence
from .filters import FactoredFilter
from .tuning import TUNING


class Learner:
    """EM with belief propagation as its E step.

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
        self._evidence, self._noise = evidence, max(noise, TUNING.least_em_noise)
        self._rows = np.flatnonzero(~evidence.first)
        passes = 3 * self._n_starts * self._rounds
        #: A rough guess at the seconds that one network takes.
        self.seconds = passes * FactoredFilter.seconds(evidence) + 4e-5 * len(problem.genes)

    def options(self, wirings: Sequence[Wiring]) -> list[list[Floats]]:
        """Ways to count each gene's transitions: adjacent pairs alone, then EM from each start."""
        adjacent = [self._transitions.table(w.target, w.regulators) for w in wirings]
        options = [adjacent]
        for start in range(self._n_starts):
            firsts = [
                [(w.regulators, 2 * (seen[:, 1] + self._guess(w, start)) / (seen.sum(1) + 1) - 1)]
                for w, seen in zip(wirings, adjacent, strict=True)
            ]
            options.append(self._refined(SoftRules.of(firsts)))
        return options

    def _refined(self, rules: SoftRules) -> list[Floats]:
        """Each gene's counts after the rounds of EM, which move the rules' means in place."""
        beliefs, means = self._evidence.beliefs(int(rules.n_inputs.sum())), rules.means
        back, tallies = self._rows[::-1].copy(), np.empty((2, len(means)))
        for _ in range(self._rounds):
            tallies.T[:] = 0, 1
            beliefs.propagate(rules, self._rows, self._noise)
            beliefs.propagate(rules, back, self._noise, tallies=tallies)
            means += TUNING.stride * (Beliefs.means(tallies[1]) - means)
        return np.split(
            np.column_stack([1 - means, 1 + means]) * tallies[:1].T / 2, rules.starts[1:-1]
        )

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

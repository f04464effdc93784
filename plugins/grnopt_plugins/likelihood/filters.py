"""The two filters: what each prepares from the data, and what it costs."""

import sys
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import partial
from typing import ClassVar

import numpy as np

from grnopt import Bits, Floats, Ints, PairingError, Problem, kernel

from . import diagram
from .evidence import Evidence
from .packing import Packed, pack
from .schedule import Schedule
from .simd import LANES
from .tuning import TUNING

MAX_EXACT_GENES = 24
MOST_BYTES = 700_000_000


class Filter(ABC):
    """Log-likelihoods of given rules, at one noise rate."""

    approximate: ClassVar[bool]

    def __init__(self, evidence: Evidence, noise: float) -> None:
        self.evidence, self._noise, self.weights = evidence, noise, evidence.weights(noise)
        with np.errstate(divide="ignore"):
            self._log_weights = np.log(self.weights.sum(axis=2))
        begins, ends = evidence.segments
        hidden = ends > begins
        self._adjacent = begins[~hidden]
        if evidence.n_hidden:
            self._prepare(begins[hidden], ends[hidden])

    def __call__(self, rules: Packed, index: Ints) -> Floats:
        """A score for each network i, in which gene g follows rule ``index[i, g]``."""
        index, out = np.array(index, np.int64, order="C"), np.zeros(len(index))
        kinds, values = self.evidence.kinds, self.evidence.values
        _add_adjacent(*rules, index, self._log_weights, kinds, values, self._adjacent, out)
        if self.evidence.n_hidden:
            out += self._hidden(rules, index)
        return out

    def one(self, records: Sequence[bytes]) -> float:
        """The score of the network with these rules, one for each gene."""
        return float(self(pack(records), np.arange(len(records))[None])[0])

    @staticmethod
    @abstractmethod
    def seconds(evidence: Evidence) -> float:
        """Roughly what a network of three or four regulators a gene costs."""

    @abstractmethod
    def _prepare(self, begins: Ints, ends: Ints) -> None:
        """Lay out the stretches that hold hidden states."""

    @abstractmethod
    def _hidden(self, rules: Packed, index: Ints) -> Floats:
        """Their log-likelihood."""


class ExactFilter(Filter):
    """Sums over all hidden states."""

    approximate = False

    @staticmethod
    def seconds(evidence: Evidence) -> float:
        return 2.0 ** len(evidence.kinds.T) * (15 + evidence.n_hidden / 2) * 1e-9

    def _prepare(self, begins: Ints, ends: Ints) -> None:
        self._plan = partial(Schedule.of, self.evidence, self.weights, begins, ends)
        self._schedule = self._plan(LANES if len(begins) > 1 else 1)
        # Rescale as seldom as keeps the least likely run of steps clear of underflow.
        digits = -self.evidence.kinds.shape[1] * np.log10(self.weights[self.weights > 0].min())
        self._period = max(int(150 / digits), 1)

    def _hidden(self, rules: Packed, index: Ints) -> Floats:
        out = np.empty(len(index))
        run = partial(diagram.log_likelihoods, *rules, index)
        if not run(*self._schedule, self._period, MOST_BYTES, out):
            # A single lane is slower, but has a quarter of the values to hold.
            run(*self._plan(1), self._period, sys.maxsize, out)
        return out


class FactoredFilter(Filter):
    """Treats the genes of a hidden state as independent."""

    approximate = True

    @staticmethod
    def seconds(evidence: Evidence) -> float:
        return len(evidence.kinds.T) * evidence.n_hidden * 80e-9

    def _prepare(self, begins: Ints, ends: Ints) -> None:
        rows = np.concatenate(list(map(np.arange, begins, ends + 1, strict=True)))
        self._rows = rows[~self.evidence.first[rows]]

    def _hidden(self, rules: Packed, index: Ints) -> Floats:
        return self.evidence.beliefs(0).propagate(
            rules.soft(), self._rows, self._noise, index=index
        )


def choose(wanted: str, evidence: Evidence, search: Problem | None) -> type[Filter]:
    """The filter for a whole search, or for one network. Costs are guessed and never timed, so
    that the same call always gets the same filter."""
    n_genes = evidence.kinds.shape[1]
    if wanted == "exact" and n_genes > MAX_EXACT_GENES and evidence.n_hidden:
        raise PairingError(
            f"The exact filter takes up to {MAX_EXACT_GENES} genes; {n_genes:,} genes have "
            f'2^{n_genes} states. Use filter="auto" or "factored", or select fewer genes.'
        )
    if wanted == "factored" or n_genes > MAX_EXACT_GENES:
        return FactoredFilter
    seconds = ExactFilter.seconds(evidence)
    if wanted == "exact" or seconds < 10 * FactoredFilter.seconds(evidence):
        return ExactFilter
    allowed = TUNING.affordable_seconds
    if search is not None:
        space = search.space()
        greedy = space.n_choices * space.depth
        seconds *= min(space.size, search.budget or max(TUNING.usual_evaluations, greedy))
        allowed = min(allowed, search.clock.limit)
    return ExactFilter if seconds <= allowed else FactoredFilter


@kernel
def _add_adjacent(
    words: Ints, starts: Ints, index: Ints, log_weights: Floats, kinds: Bits, values: Bits,
    rows: Ints, out: Floats,
) -> None:  # fmt: skip
    """Add the closed form for rows that follow a known state, worked out once for each rule."""
    terms = np.empty(len(starts), np.float64)
    terms[:] = np.nan
    for network in range(len(index)):
        for gene in range(index.shape[1]):
            used = index[network, gene]
            if np.isnan(terms[used]):
                rule, total = starts[used], 0.0
                for row in rows:
                    entry = rule + 1 + words[rule]
                    for j in range(words[rule]):
                        entry += int(values[row - 1, np.uint32(words[rule + 1 + j])]) << j
                    total += log_weights[kinds[row, gene], words[entry]]
                terms[used] = total
            out[network] += terms[used]

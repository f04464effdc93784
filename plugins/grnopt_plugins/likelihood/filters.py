"""The two filters: what each prepares from the data, and what it costs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from grnopt import Floats, Ints, PairingError, Problem

from . import diagram, factored
from .evidence import STEP, UNSEEN, Evidence, weights
from .packing import Packed, pack
from .simd import LANES

MAX_EXACT_GENES = 24
_MAX_WIDE_GENES = 22  # past this, lanes would take the memory over 1 GB
_AFFORDABLE_SECONDS = 60.0
_USUAL_EVALUATIONS = 2_000


class Filter(ABC):
    """Log-likelihoods of given rules, at one noise rate."""

    approximate: ClassVar[bool]

    def __init__(self, evidence: Evidence, noise: float) -> None:
        self.evidence, self.noise = evidence, noise
        self.weights = weights(noise, evidence.measurement_noise)
        with np.errstate(divide="ignore"):
            self._log_weights = np.log(self.weights.sum(axis=2))
        self._values = evidence.values
        begins, ends = evidence.segments()
        hidden = ends > begins
        self._adjacent = begins[~hidden]
        if hidden.any():
            self._prepare(begins[hidden], ends[hidden])
        self._has_hidden = bool(hidden.any())

    def __call__(self, rules: Packed, index: Ints) -> Floats:
        """A score for each network i, in which gene g follows rule ``index[i, g]``."""
        index, out = np.array(index, np.int64, order="C"), np.zeros(len(index))
        kinds = self.evidence.kinds
        factored.add_adjacent(
            *rules, index, self._log_weights, kinds, self._values, self._adjacent, out
        )
        if self._has_hidden:
            self._add_hidden(rules, index, out)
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
    def _add_hidden(self, rules: Packed, index: Ints, out: Floats) -> None:
        """Add their log-likelihood."""


class ExactFilter(Filter):
    """Sums over all hidden states. Stretches of like length are grouped, one in each lane.

    Group i is the steps from ``groups[i]`` to ``groups[i + 1]``. At a step, the weights of gene g
    in all lanes are the four rows (y, x) of `lane_weights` that begin at ``steps[step, g]``.
    """

    approximate = False

    @staticmethod
    def seconds(evidence: Evidence) -> float:
        return 2.0 ** evidence.kinds.shape[1] * (15 + evidence.n_hidden / 2) * 1e-9

    def _prepare(self, begins: Ints, ends: Ints) -> None:
        kinds, n_kinds = self.evidence.kinds, len(self.weights)
        n_genes = kinds.shape[1]
        lanes = LANES if len(begins) > 1 and n_genes <= _MAX_WIDE_GENES else 1
        order = np.argsort(begins - ends, kind="stable")
        begins, lengths = begins[order], (ends - begins + 1)[order]
        self._groups = np.append(0, np.cumsum(lengths[::lanes]))

        # Unseen steps after a stretch's end change nothing, so they pad the shorter lanes.
        laid = np.full((self._groups[-1], n_genes, lanes), STEP + UNSEEN, np.uint8)
        stretch = np.repeat(np.arange(len(begins)), lengths)
        offset = np.arange(len(stretch)) - (np.cumsum(lengths) - lengths)[stretch]
        step = self._groups[stretch // lanes] + offset
        laid[step, :, stretch % lanes] = kinds[begins[stretch] + offset]
        codes, which = np.unique(laid @ n_kinds ** np.arange(lanes), return_inverse=True)
        self._steps = (4 * which).astype(np.int32).reshape(-1, n_genes)
        by_lane = self.weights[np.array(np.unravel_index(codes, (n_kinds,) * lanes, order="F"))]
        self._lane_weights = by_lane.reshape(lanes, -1).T.copy()

        self._origins = np.zeros(((len(self._groups) - 1) * lanes, n_genes), np.uint8)
        self._origins[: len(begins)] = self._values[begins - 1] & 1
        # Rescale as seldom as keeps the least likely run of steps clear of underflow.
        digits = -n_genes * np.log10(self.weights[self.weights > 0].min())
        self._period = max(int(150 / digits), 1)

    def _add_hidden(self, rules: Packed, index: Ints, out: Floats) -> None:
        plan = self._lane_weights, self._steps, self._groups, self._origins, self._period
        diagram.log_likelihoods(*rules, index, *plan, out)


class FactoredFilter(Filter):
    """Treats the genes of a hidden state as independent."""

    approximate = True

    @staticmethod
    def seconds(evidence: Evidence) -> float:
        return evidence.kinds.shape[1] * evidence.n_hidden * 50e-9

    def _prepare(self, begins: Ints, ends: Ints) -> None:
        self._rows = np.concatenate(list(map(np.arange, begins, ends + 1)))

    def _add_hidden(self, rules: Packed, index: Ints, out: Floats) -> None:
        data = self.evidence.kinds, self._values, self.evidence.first, self.evidence.known
        factored.add_hidden(*rules, index, self.weights, *data, self._rows, out)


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
    allowed = _AFFORDABLE_SECONDS
    if search is not None:
        space = search.space()
        greedy = space.n_choices * space.depth
        seconds *= min(space.size, search.budget or max(_USUAL_EVALUATIONS, greedy))
        allowed = min(allowed, search.clock.limit)
    return ExactFilter if seconds <= allowed else FactoredFilter

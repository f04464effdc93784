"""The prior on a gene's regulators and noise rate, and how it is learnt across genes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Bools, Floats, Ints, kernel

from .tuning import TUNING

_SIZES = 21


class SparsePrior(grnopt.EdgePrior):
    """A set of k among N ordinary candidates has the prior P(k) / C(N, k), and a self-loop a
    chance of its own. `handicaps` is added for each ordinary regulator."""

    def __init__(self, problem: grnopt.Problem, learnt: Hyperprior, handicaps: Floats) -> None:
        super().__init__(problem)
        self.learnt, self.handicaps = learnt, handicaps
        self._log_sizes = np.log(learnt.sizes) + math.log1p(-learnt.self_loop)

    def log_odds(self, target: int) -> Floats:
        odds = self.handicaps.copy()
        odds[target] += math.log(self.learnt.self_loop / (1 - self.learnt.self_loop))
        return odds

    def log_sizes(self, n_ordinary: int) -> Floats:
        return np.asarray(self._log_sizes - log_subsets(n_ordinary))

    def features(self, target: int, sets: grnopt.Sets) -> Floats:
        """For each set: its ordinary regulators other than the target, whether the target is an
        ordinary regulator of itself, and the part of the log prior that is not learnt."""
        ordinary = self.ordinary(target, sets)
        loop = (ordinary & (sets.regulators == target)).any(axis=1)
        size = ordinary.sum(axis=1) - loop
        fixed = self.score_gene(target, sets) - self.learnt.log_prior(size, loop)
        return np.column_stack([size, loop, fixed])


def handicaps(states: grnopt.States) -> Floats:
    """The data cannot refute a regulator that never varies or is seldom measured, so such a one
    is made less likely."""
    measured = (states.values >= 0).sum(axis=0)
    share = np.minimum(np.maximum(measured, 1) / max(np.median(measured), 1), 1)
    return np.where(varies(states), np.log(share), TUNING.never_varies)


def varies(states: grnopt.States) -> Bools:
    return np.asarray((states.values == 0).any(axis=0) & (states.values == 1).any(axis=0))


@lru_cache(256)
def log_subsets(n: int) -> Floats:
    return np.array([math.log(max(math.comb(n, k), 1)) for k in range(_SIZES)])


class Shortlist(NamedTuple):
    """Some regulator sets of one gene that hold most of its posterior.

    Attributes:
        evidence: (sets, cells).
        features: (sets, 3), as `SparsePrior.features` gives them.
    """

    sets: grnopt.Sets
    evidence: Floats
    features: Floats


@dataclass(frozen=True)
class Hyperprior:
    """The distributions of the number of ordinary regulators and of the (rates, noises) of the
    grid, and the chance of a self-loop."""

    sizes: Floats
    self_loop: float
    cells: Floats

    @classmethod
    def initial(cls, shape: tuple[int, ...]) -> Hyperprior:
        sizes = TUNING.size_ratio ** np.arange(_SIZES) * (1 - TUNING.size_ratio)
        return cls(sizes, TUNING.self_loop, np.full(shape, 1 / math.prod(shape)))

    def log_prior(self, sizes: Ints, loops: Bools) -> Floats:
        loop = np.where(loops, math.log(self.self_loop), math.log1p(-self.self_loop))
        return np.asarray(np.log(self.sizes)[sizes] + loop)

    def _joint(self, evidence: Floats, features: Floats) -> Floats:
        """(sets, cells) log posterior."""
        size, loop, fixed = features.T
        prior = self.log_prior(size.astype(int), loop > 0) + fixed
        return np.asarray(evidence + np.log(self.cells.ravel()) + prior[:, None])

    def weigh(self, shortlist: Shortlist) -> Floats:
        """(sets, cells) posterior probabilities."""
        joint = self._joint(shortlist.evidence, shortlist.features)
        weights = np.exp(joint - joint.max())
        return np.asarray(weights / weights.sum())

    def learn(self, shortlists: Sequence[Shortlist]) -> tuple[float, Hyperprior]:
        """Empirical Bayes, by EM over the shortlisted sets of these genes. The log marginal
        likelihood that it reaches comes first."""
        if not shortlists:
            return 0.0, self
        # That genes merely persist is a rival account, which EM would not reach by itself.
        rival = replace(Hyperprior.initial(self.cells.shape), self_loop=TUNING.persists)
        return max((start._fit(shortlists) for start in (self, rival)), key=itemgetter(0))

    def _fit(self, shortlists: Sequence[Shortlist]) -> tuple[float, Hyperprior]:
        """The marginal likelihood that EM reaches from here, and where."""
        evidence = np.concatenate([shortlist.evidence for shortlist in shortlists])
        features = np.concatenate([shortlist.features for shortlist in shortlists])
        lengths = np.array([len(shortlist.features) for shortlist in shortlists])
        starts = lengths.cumsum() - lengths
        free = np.repeat(lengths > 1, lengths)  # a gene with no choice says nothing of sizes
        start, learnt = Hyperprior.initial(self.cells.shape), self
        for _ in range(TUNING.em_steps):
            joint = learnt._joint(evidence, features)
            peaks = np.maximum.reduceat(joint.max(axis=1), starts)
            weights = np.exp(np.maximum(joint - np.repeat(peaks, lengths)[:, None], -60))
            totals = np.add.reduceat(weights.sum(axis=1), starts)
            weights /= np.repeat(totals, lengths)[:, None]
            by_set = weights.sum(axis=1) * free
            sizes = np.bincount(features[:, 0].astype(int), by_set, _SIZES)
            total = by_set.sum() + TUNING.prior_genes
            cells = (
                weights.sum(axis=0).reshape(start.cells.shape) + TUNING.prior_genes * start.cells
            )
            learnt = Hyperprior(
                (sizes + TUNING.prior_genes * start.sizes) / total,
                (by_set @ features[:, 1] + TUNING.prior_genes * start.self_loop) / total,
                np.outer(cells.sum(axis=1), cells.sum(axis=0)) / cells.sum() ** 2,
            )
        return float((peaks + np.log(totals)).sum()), learnt


def sum_over_cells(evidence: Floats, log_weights: Floats) -> Floats:
    """The log of the row sums of exp(evidence + log_weights)."""
    tops, sums = _tops_and_sums(np.ascontiguousarray(evidence.T), log_weights)
    return np.asarray(tops + np.log(sums))


@kernel
def _tops_and_sums(evidence: Floats, log_weights: Floats) -> tuple[Floats, Floats]:
    n = evidence.shape[1]
    tops, sums = np.full(n, -np.inf), np.zeros(n)
    for cell, weight in enumerate(log_weights):
        for row in range(n):
            tops[row] = max(tops[row], evidence[cell, row] + weight)
    for cell, weight in enumerate(log_weights):
        for row in range(n):
            sums[row] += grnopt.exp_negative(evidence[cell, row] + weight - tops[row])
    for row in range(n):
        sums[row] = max(sums[row], 1.0)  # an impossible set has -inf for its top
    return tops, sums

"""The prior on a gene's regulators and noise rate, and how it is learnt across genes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Bools, Floats, Ints, kernel

_SIZES = 21
_SIZE_PRIOR = 0.6 ** np.arange(_SIZES) * 0.4
_SELF_PRIOR = 0.04
_NEVER_VARIES = -8.0
_PRIOR_GENES = 8  # the starting values weigh as much as this many genes
_EM_STEPS = 12


class Edges:
    """The part of each target's prior that is not learnt.

    An edge that the user's prior requires or gives a probability is priced by that. The others are
    *ordinary*, and a set of k among N of them costs log C(N, k). The data cannot refute a
    regulator that never varies or is seldom measured, so such a one is made less likely.
    """

    def __init__(self, problem: grnopt.Problem) -> None:
        self._problem = problem
        values = problem.states().values
        measured = (values >= 0).sum(axis=0)
        self.varies = (values == 0).any(axis=0) & (values == 1).any(axis=0)
        share = np.minimum(np.maximum(measured, 1) / max(np.median(measured), 1), 1)
        self._handicap = np.where(self.varies, np.log(share), _NEVER_VARIES)

    def describe(self, target: int, sets: grnopt.Sets) -> Floats:
        """For each set: its ordinary regulators other than the target, whether the target is an
        ordinary regulator of itself, and the fixed part of the log prior."""
        odds, ordinary, n = _prices(self._problem.candidates(target), len(self._handicap))
        subsets = _subsets(n - int(ordinary[target]))
        return _describe(sets.regulators, sets.sizes, target, self._handicap, odds, subsets)


@lru_cache(8)
def _prices(candidates: grnopt.Candidates, n_genes: int) -> tuple[Floats, Bools, int]:
    """Each gene's log odds (NaN if ordinary), which are ordinary candidates, and how many."""
    given = np.log(candidates.probabilities / (1 - candidates.probabilities))
    odds, ordinary = np.full(n_genes, np.nan), np.zeros(n_genes, bool)
    odds[candidates.regulators] = given = np.where(candidates.required, 0, given)
    ordinary[candidates.regulators] = np.isnan(given)
    return odds, ordinary, int(ordinary.sum())


@lru_cache(256)
def _subsets(n: int) -> Floats:
    return np.array([math.log(max(math.comb(n, k), 1)) for k in range(_SIZES)])


class Shortlist(NamedTuple):
    """Some regulator sets of one gene that hold most of its posterior.

    Attributes:
        evidence: (sets, rates).
        features: (sets, 3), as `Edges.describe` gives them.
    """

    sets: grnopt.Sets
    evidence: Floats
    features: Floats


@dataclass(frozen=True)
class Hyperprior:
    """The distributions of the number of ordinary regulators and of the noise rate, and the
    chance of a self-loop."""

    sizes: Floats
    self_loop: float
    rates: Floats

    @classmethod
    def initial(cls, n_rates: int) -> Hyperprior:
        return cls(_SIZE_PRIOR, _SELF_PRIOR, np.full(n_rates, 1 / n_rates))

    def _joint(self, evidence: Floats, features: Floats) -> Floats:
        """(sets, rates) log posterior."""
        size, own, fixed = features.T
        loop = np.where(own, math.log(self.self_loop), math.log1p(-self.self_loop))
        prior = np.log(self.sizes)[size.astype(int)] + loop + fixed
        return np.asarray(evidence + np.log(self.rates) + prior[:, None])

    def weigh(self, shortlist: Shortlist) -> Floats:
        """(sets, rates) posterior probabilities."""
        joint = self._joint(shortlist.evidence, shortlist.features)
        weights = np.exp(joint - joint.max())
        return np.asarray(weights / weights.sum())

    def learn(self, shortlists: Sequence[Shortlist], varies: Bools) -> Hyperprior:
        """Empirical Bayes, by EM over the shortlisted sets of the genes that vary."""
        shortlists = [own for own, telling in zip(shortlists, varies, strict=True) if telling]
        if not shortlists:
            return self
        # That genes merely persist is a rival account, which EM would not reach by itself.
        rival = replace(Hyperprior.initial(len(self.rates)), self_loop=0.9)
        return max((start._fit(shortlists) for start in (self, rival)), key=itemgetter(0))[1]

    def _fit(self, shortlists: Sequence[Shortlist]) -> tuple[float, Hyperprior]:
        """The marginal likelihood that EM reaches from here, and where."""
        evidence = np.concatenate([shortlist.evidence for shortlist in shortlists])
        features = np.concatenate([shortlist.features for shortlist in shortlists])
        lengths = np.array([len(shortlist.features) for shortlist in shortlists])
        starts = lengths.cumsum() - lengths
        free = np.repeat(lengths > 1, lengths)  # a gene with no choice says nothing of sizes
        start, learnt = Hyperprior.initial(len(self.rates)), self
        for _ in range(_EM_STEPS):
            joint = learnt._joint(evidence, features)
            peaks = np.maximum.reduceat(joint.max(axis=1), starts)
            weights = np.exp(np.maximum(joint - np.repeat(peaks, lengths)[:, None], -60))
            totals = np.add.reduceat(weights.sum(axis=1), starts)
            weights /= np.repeat(totals, lengths)[:, None]
            by_set = weights.sum(axis=1) * free
            sizes = np.bincount(features[:, 0].astype(int), by_set, _SIZES)
            total = by_set.sum() + _PRIOR_GENES
            learnt = Hyperprior(
                (sizes + _PRIOR_GENES * start.sizes) / total,
                (by_set @ features[:, 1] + _PRIOR_GENES * start.self_loop) / total,
                (weights.sum(axis=0) + _PRIOR_GENES * start.rates) / (len(starts) + _PRIOR_GENES),
            )
        return float((peaks + np.log(totals)).sum()), learnt


@kernel
def _describe(
    regulators: Ints, sizes: Ints, target: int, handicap: Floats, odds: Floats, subsets: Floats
) -> Floats:
    features = np.empty((len(sizes), 3))
    for row in range(len(sizes)):
        ordinary, own, fixed = 0, 0, 0.0
        for i in range(sizes[row]):
            gene = np.uint32(regulators[row, i])
            if np.isnan(odds[gene]):
                fixed += handicap[gene]
                own += gene == target
                ordinary += gene != target
            else:
                fixed += odds[gene]
        features[row, 0], features[row, 1] = ordinary, own
        features[row, 2] = fixed - subsets[ordinary]
    return features


@kernel
def marginalise(
    evidence: Floats, features: Floats, log_rates: Floats, log_sizes: Floats, self_loop: float
) -> Floats:
    """The log of the row sums of exp(`Hyperprior._joint`)."""
    scores = np.empty(len(evidence))
    without, odds = np.log1p(-self_loop), np.log(self_loop / (1 - self_loop))
    for row in range(len(evidence)):
        top, rest = -np.inf, -1.0
        for rate in range(len(log_rates)):
            top = max(top, evidence[row, rate] + log_rates[rate])
        for rate in range(len(log_rates)):
            below = evidence[row, rate] + log_rates[rate] - top
            if below > -24:
                rest += np.exp(below) if below else 1.0
        prior = log_sizes[int(features[row, 0])] + without + odds * features[row, 1]
        scores[row] = top + (np.log(1 + rest) if rest > 0 else 0.0) + prior + features[row, 2]
    return scores

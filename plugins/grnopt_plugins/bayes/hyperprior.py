"""The prior on a gene's regulators and noise rate, and how it is learnt across genes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

import grnopt
from grnopt import Floats, Ints, kernel

_SIZES = 21
_SIZE_PRIOR = 0.6 ** np.arange(_SIZES) * 0.4
_SELF_PRIOR = 0.04
_PRIOR_GENES = 8  # the starting values weigh as much as this many genes
_EM_STEPS = 12


class EdgeOdds(NamedTuple):
    """One target's prior.

    Attributes:
        odds: for each gene, the log odds of its edge if the prior gives them (0 for a required
            edge); NaN for an *ordinary* candidate.
        subsets: log C(N, k) for the N ordinary candidates other than the target itself.
    """

    odds: Floats
    subsets: Floats


def edge_odds(problem: grnopt.Problem, target: int) -> EdgeOdds:
    candidates = problem.candidates(target)
    odds, n_ordinary = _odds(candidates, len(problem.genes))
    place = min(int(candidates.regulators.searchsorted(target)), len(candidates.regulators) - 1)
    own = place >= 0 and candidates.regulators[place] == target and math.isnan(odds[target])
    return EdgeOdds(odds, _subsets(n_ordinary - own))


@lru_cache(8)
def _odds(candidates: grnopt.Candidates, n_genes: int) -> tuple[Floats, int]:
    given = np.log(candidates.probabilities) - np.log1p(-candidates.probabilities)
    odds = np.full(n_genes, np.nan)
    odds[candidates.regulators] = np.where(candidates.required, 0, given)
    return odds, int(np.isnan(odds[candidates.regulators]).sum())


@lru_cache(256)
def _subsets(n: int) -> Floats:
    return np.array([math.log(max(math.comb(n, k), 1)) for k in range(_SIZES)])


class Shortlist(NamedTuple):
    """Some regulator sets of one gene that hold most of its posterior.

    Attributes:
        evidence: (sets, rates).
        features: (sets, 3), as `describe` gives them.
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

    def joint(self, evidence: Floats, features: Floats) -> Floats:
        """(sets, rates) log posterior."""
        size, own, fixed = features.T
        loop = np.where(own, math.log(self.self_loop), math.log1p(-self.self_loop))
        prior = np.log(self.sizes)[size.astype(int)] + loop + fixed
        return np.asarray(evidence + np.log(self.rates) + prior[:, None])

    def learn(self, shortlists: Sequence[Shortlist]) -> Hyperprior:
        """Empirical Bayes, by EM over the shortlisted sets."""
        evidence = np.concatenate([shortlist.evidence for shortlist in shortlists])
        features = np.concatenate([shortlist.features for shortlist in shortlists])
        lengths = np.array([len(shortlist.features) for shortlist in shortlists])
        starts, free = lengths.cumsum() - lengths, np.repeat(lengths > 1, lengths)
        start, learnt = Hyperprior.initial(len(self.rates)), self
        for _ in range(_EM_STEPS):
            joint = np.maximum(learnt.joint(evidence, features), -1e300)
            peaks = np.maximum.reduceat(joint.max(axis=1), starts)
            weights = np.exp(np.maximum(joint - np.repeat(peaks, lengths)[:, None], -60))
            weights /= np.repeat(np.add.reduceat(weights.sum(axis=1), starts), lengths)[:, None]
            by_set = weights.sum(axis=1) * free  # a gene with no choice says nothing of sizes
            sizes = np.bincount(features[:, 0].astype(int), by_set, _SIZES)
            total = by_set.sum() + _PRIOR_GENES
            learnt = Hyperprior(
                (sizes + _PRIOR_GENES * start.sizes) / total,
                (by_set @ features[:, 1] + _PRIOR_GENES * start.self_loop) / total,
                (weights.sum(axis=0) + _PRIOR_GENES * start.rates) / (len(starts) + _PRIOR_GENES),
            )
        return learnt


@kernel
def describe(regulators: Ints, sizes: Ints, target: int, odds: Floats, subsets: Floats) -> Floats:
    """For each set: its ordinary regulators other than the target, whether the target is an
    ordinary regulator of itself, and the part of the log prior that is not learnt."""
    features = np.empty((len(sizes), 3))
    for row in range(len(sizes)):
        ordinary, own, fixed = 0, 0, 0.0
        for i in range(sizes[row]):
            gene = regulators[row, i]
            if not np.isnan(odds[gene]):
                fixed += odds[gene]
            elif gene == target:
                own = 1
            else:
                ordinary += 1
        features[row, 0], features[row, 1] = ordinary, own
        features[row, 2] = fixed - subsets[ordinary]
    return features


@kernel
def marginalise(
    evidence: Floats, features: Floats, log_rates: Floats, log_sizes: Floats, self_loop: float
) -> Floats:
    """The log of the row sums of exp(`Hyperprior.joint`)."""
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

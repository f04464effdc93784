"""The prior and the proposals, in the arrays that the sampler reads."""

from collections.abc import Sequence

import numpy as np
from scipy.special import logit

from grnopt import Floats, Ints, Sets

from .family import Family
from .gibbs import WIDEST, Priors
from .grid import Grid
from .hyperprior import Hyperprior, log_subsets
from .posterior import Posterior
from .tuning import TUNING

_LEAST_RATE = 1e-3  # single precision cannot tell a slower gene from one that never changes

Shortlists = Sequence[tuple[Sets, Floats]]


def priors_of(start: Posterior, shortlists: Shortlists, grid: Grid) -> tuple[Priors, Floats]:
    """The priors, and each candidate's share of its target's shortlist."""
    problem, n = start.problem, len(shortlists)
    shape = n, min(n, TUNING.candidates)
    genes, odds, rough = np.full(shape, -1), np.full(shape, -np.inf), np.zeros(shape)
    ordinary, signs = np.zeros(shape, bool), np.zeros(shape, np.int8)
    subsets, caps = np.zeros((n, WIDEST + 1)), np.zeros(n, np.int64)
    for gene, (sets, weights) in enumerate(shortlists):
        c, shares = problem.candidates(gene), np.zeros(n + 1)
        np.add.at(shares, sets.regulators, weights.sum(axis=1, keepdims=True))
        given, shares = c.probabilities > 0, shares[c.regulators].clip(0, 1)
        own = np.where(given, logit(c.probabilities), start.prior.log_odds(gene)[c.regulators])
        plain = ~given & ~c.required & (c.regulators != gene)
        kept = np.arange(len(shares))
        if len(kept) > shape[1]:
            scores = _added(start, gene, sets.rows(weights.sum(axis=1).argmax(keepdims=True)))
            kept = np.sort(np.lexsort((-scores, shares < TUNING.least_share))[: shape[1]])
        at = gene, slice(len(kept))
        genes[at], signs[at], rough[at] = c.regulators[kept], c.signs[kept], shares[kept]
        odds[at], ordinary[at] = np.where(c.required, np.inf, own)[kept], plain[kept]
        subsets[gene], caps[gene] = log_subsets(int(plain.sum()))[: WIDEST + 1], min(c.cap, WIDEST)
    # What the counts favour is proposed more often.
    wanted = np.isfinite(odds) * (rough**0.25 + TUNING.stray_proposals / shape[1])
    proposals = wanted.cumsum(axis=1) / np.maximum(wanted.sum(axis=1, keepdims=True), 1e-300)
    family, sizes = Family.of(problem), Hyperprior.initial((1,)).sizes
    shares = np.full((4, len(sizes)), TUNING.pooled_genes / len(TUNING.rates))
    shares[0], shares[3, :2] = TUNING.prior_genes * sizes, (not family.closed, 1)
    timing = grid.rates.clip(_LEAST_RATE), grid.noises.clip(TUNING.least_noise)
    edges = genes, odds, ordinary, signs, proposals, subsets, caps
    return Priors(*edges, *timing, shares, family.listed, family.bounds), rough


def _added(start: Posterior, gene: int, best: Sets) -> Floats:
    """The score of the best set with each candidate added."""
    added: Ints = start.problem.candidates(gene).regulators
    own = np.tile(best.regulators[0, : best.sizes[0]], (len(added), 1))
    regulators = np.column_stack([own, added]).astype(np.int32)
    variants, sizes = best.variants.repeat(len(added)), best.sizes.repeat(len(added)) + 1
    return start.score_gene(
        gene, Sets(regulators, np.zeros(regulators.shape, np.int8), variants, sizes)
    )

"""Objectives in which each edge has log odds of its own."""

from abc import abstractmethod
from array import array
from collections.abc import Iterator, Sequence
from copy import copy
from typing import NamedTuple

import joblib
import numpy as np
from scipy.special import log_ndtr, logit

import grnopt
from grnopt import Candidates, Floats, Ints

from .rules import fit_rules
from .tuning import TUNING

_PAIRS_AT_ONCE = 1 << 15


class _Kept(NamedTuple):
    """A target's log odds: of its shortlist, or without one of all its candidates."""

    odds: Floats
    shortlist: Sequence[int] = ()


class IndependentEdges(grnopt.GeneObjective):
    """A set's score is the sum of its edges' log odds.

    Args:
        sources: the genes that may regulate, ascending.
        profiles, guides: a row for each gene, and for each source. Their product has the sign of
            an edge.
    """

    independent = True

    def __init__(
        self, problem: grnopt.Problem, sources: Ints, profiles: Floats, guides: Floats
    ) -> None:
        super().__init__(problem)
        self.sources, n_genes = sources, len(problem.genes)
        self._places = sources.searchsorted(range(n_genes))
        self.profiles, self.guides = profiles, guides
        stride = max(_PAIRS_AT_ONCE // max(len(sources), n_genes // 20), 1)
        self.blocks = [slice(i, i + stride) for i in range(0, n_genes, stride)]
        #: The log odds of an edge before the data are seen.
        self.usual = 0.0
        self._kept: dict[int, _Kept] = {}
        self._recent: tuple[int, Floats] | None = None

    @abstractmethod
    def judge(self, targets: slice) -> tuple[Floats, Floats]:
        """(targets, sources): each edge's log odds, and the z-score of its effect's direction."""

    def screen(self) -> None:
        """Judge every pair, once. A target with many candidates keeps only the likeliest."""
        calls = (joblib.delayed(self._likeliest)(block) for block in self.blocks)
        pool = joblib.Parallel(self.problem.n_jobs, return_as="generator", require="sharedmem")
        n, unit = len(self.problem.genes), "genes screened before the search"
        # The rest of a run takes roughly as long again.
        for kept in self.problem.progress.blocks(pool(calls), len, n, unit, ahead=n):
            self._kept |= kept
            self.problem.shortlists |= {
                t: own.shortlist for t, own in kept.items() if own.shortlist
            }
        # What is left for a search is less work than sending this to another process.
        self.problem = copy(self.problem)
        self.problem.n_jobs = 1

    def _likeliest(self, block: slice) -> dict[int, _Kept]:
        found, is_input = {}, self.problem.experiment.is_input
        fewest, most = TUNING.kept_edges
        most = max(min(TUNING.kept_in_all // len(is_input), most), fewest)
        for target, own, odds in () if self.problem.clock.expired(0.5) else self._weighed(block):
            found[target] = _Kept(odds)
            if len(odds) > 2 * most:
                kept = own.required | (own.probabilities > 0) | (own.signs != 0)
                kept |= is_input[own.regulators]
                kept[np.argpartition(-odds, most)[:most]] = True
                found[target] = _Kept(odds[kept], array("i", own.regulators[kept].tolist()))
        return found

    def _weighed(self, block: slice) -> Iterator[tuple[int, Candidates, Floats]]:
        """Each target's candidates, and their log odds under the user's prior."""
        targets = range(len(self.problem.genes))[block]
        for target, every, z in zip(targets, *self.judge(block), strict=True):
            own = self.problem.candidates(target)
            places = self._places[own.regulators]
            odds, given, signed = every[places], own.probabilities > 0, own.signs != 0
            odds[given] += logit(own.probabilities[given]) - self.usual
            odds[signed] += np.log(2) + log_ndtr(own.signs[signed] * z[places[signed]])
            yield target, own, odds

    def _odds(self, target: int, kept: _Kept | None) -> Floats:
        """For each gene, and last for the -1 that pads a set. NaN if it was screened out."""
        odds, shortlist = kept or _Kept(next(self._weighed(slice(target, target + 1)))[2])
        every = np.full(len(self.problem.genes) + 1, np.nan if shortlist else -np.inf)
        every[shortlist or self.problem.candidates(target).regulators], every[-1] = odds, 0
        self._recent = target, every
        return every

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        recent = self._recent
        odds = (
            recent[1]
            if recent and recent[0] == target
            else self._odds(target, self._kept.get(target))
        )
        scores = odds[sets.regulators].sum(axis=1)
        if np.isnan(scores.sum()):  # a network from elsewhere, beyond the shortlist
            scores = self._odds(target, None)[sets.regulators].sum(axis=1)
        return np.asarray(scores)

    def signs(self, target: int, regulators: Ints) -> Floats:
        guides = self.guides[self._places[regulators]]
        return np.where(guides @ self.profiles[target] < 0, -1.0, 1.0)

    def rules(self, wirings: Sequence[grnopt.Wiring]) -> list[grnopt.Rule]:
        def signed(wiring: grnopt.Wiring) -> grnopt.Wiring:
            if not wiring.regulators:
                return wiring
            shown = self.signs(wiring.target, np.array(wiring.regulators)).astype(int)
            return wiring._replace(
                signs=tuple(np.where(wiring.signs, wiring.signs, shown).tolist())
            )

        rules, self.noise = fit_rules(self.problem, [signed(wiring) for wiring in wirings])
        return rules

"""Objectives in which each edge has log odds of its own."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
from scipy.special import log_ndtr, logit

import grnopt
from grnopt import Floats

from .rules import fit_rules

_PAIRS_AT_ONCE = 1 << 15
_KEPT_BLOCKS = 500  # 260 MB


class IndependentEdges(grnopt.GeneObjective):
    """A set's score is the sum of its edges' log odds.

    Args:
        sources: the genes that may regulate, ascending.
        profiles, guides: a row for each gene, and for each source. Their product has the sign of
            an edge.
    """

    independent = True

    def __init__(
        self, problem: grnopt.Problem, sources: grnopt.Ints, profiles: Floats, guides: Floats
    ) -> None:
        super().__init__(problem)
        self.sources, n_genes = sources, len(problem.genes)
        self.profiles, self.guides = profiles, guides
        self._stride = max(_PAIRS_AT_ONCE // max(len(sources), n_genes // 8), 1)
        self.blocks = [slice(i, i + self._stride) for i in range(0, n_genes, self._stride)]
        #: The log odds of an edge before the data are seen.
        self.usual = 0.0
        self._judged: dict[int, tuple[Floats, Floats]] = {}
        self._recent: tuple[int, Floats] | None = None

    @abstractmethod
    def judge(self, targets: slice) -> tuple[Floats, Floats]:
        """(targets, sources): each edge's log odds, and the z-score of its effect's direction."""

    def _odds(self, target: int) -> Floats:
        """For each gene, the log odds under the user's prior."""
        if (recent := self._recent) is not None and recent[0] == target:
            return recent[1]
        block, row = divmod(target, self._stride)
        if (judged := self._judged.get(block)) is None:
            if len(self._judged) > _KEPT_BLOCKS:
                self._judged = {}
            judged = self._judged[block] = self.judge(self.blocks[block])
        candidates = self.problem.candidates(target)
        own = self.sources.searchsorted(candidates.regulators)
        odds, z = judged[0][row, own], judged[1][row, own]
        odds += np.nan_to_num(logit(candidates.probabilities) - self.usual)
        odds += np.log(2) + log_ndtr(candidates.signs * z)
        # One more place, which the -1 that pads a set points to.
        every = np.full(len(self.problem.genes) + 1, -np.inf)
        every[candidates.regulators], every[-1] = odds, 0
        self._recent = target, every
        return every

    def score_gene(self, target: int, sets: grnopt.Sets) -> Floats:
        return np.asarray(self._odds(target)[sets.regulators].sum(axis=1))

    def signs(self, target: int, regulators: grnopt.Ints) -> Floats:
        guides = self.guides[self.sources.searchsorted(regulators)]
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

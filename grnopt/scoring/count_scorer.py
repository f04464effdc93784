"""The short way to write a scorer: as a function of contingency tables."""

from abc import abstractmethod

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.errors import PairingError
from grnopt.topology.wiring import Sets

from .counting import Counts
from .objective import GeneObjective, Objective
from .problem import Problem
from .scorer import Scorer


class CountScorer(Scorer):
    """A scorer that needs only the counts of transitions. It splits by gene and ignores signs."""

    ignores_signs = True
    #: The number of levels to which continuous data are discretised.
    levels: int = 2

    @abstractmethod
    def score_counts(self, counts: Counts) -> Floats:
        """A score for each regulator set in the counts."""

    def objective(self, problem: Problem) -> Objective:
        return _CountObjective(problem, self)


class _CountObjective(GeneObjective):
    def __init__(self, problem: Problem, scorer: CountScorer) -> None:
        super().__init__(problem)
        self._scorer = scorer
        self._transitions = problem.transitions(scorer.levels)
        if scorer.levels > 2:  # the result's thresholds are those of its rules, which have two
            cuts = problem.thresholds(scorer.levels).tolist()
            self.estimates = {"cuts": dict(zip(problem.genes, cuts, strict=True))}
        if not self._transitions.n:
            raise PairingError(
                f"{scorer.name} needs observations one step apart, and these data have no such "
                "transition. Use the scorer likelihood or bayes, or give a larger step=."
            )

    def score_gene(self, target: int, sets: Sets) -> Floats:
        return self._transitions.score(target, sets, self._score)

    def _score(self, counts: Counts, _sets: Sets) -> Floats:
        return np.asarray(self._scorer.score_counts(counts), float)

"""The short way to write a scorer: as a function of contingency tables."""

from abc import abstractmethod

import numpy as np

from .arrays import Floats
from .counting import Counts
from .errors import PairingError
from .objective import GeneObjective, Objective
from .plugin import Scorer
from .problem import Problem
from .wiring import Sets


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
        if not self._transitions.n:
            raise PairingError(
                f"{scorer.name} needs observations one step apart, and these data have no such "
                "transition. Use the scorer likelihood or bayes, or give a larger step=."
            )

    def score_gene(self, target: int, sets: Sets) -> Floats:
        return self._transitions.score(target, sets, self._score)

    def _score(self, counts: Counts, _sets: Sets) -> Floats:
        return np.asarray(self._scorer.score_counts(counts), float)

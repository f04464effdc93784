"""What a scorer makes from a problem: the function that the search optimises."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any

import joblib
import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats, Ints
from grnopt.networks.equations import Equations
from grnopt.networks.network import Network
from grnopt.networks.rule import Rule
from grnopt.topology.wiring import Batch, Sets, Wiring

from .problem import Problem
from .sampler import Sampler

_WORTH_THREADS = 0.05  # seconds of work


class Objective(ABC):
    """Scores whole networks, in the scorer's own units.

    It may be called from several threads at once, and is pickled to reach other processes.
    """

    #: Whether the scores only approximate what the scorer defines.
    approximate: bool = False
    #: The flip rate that the scores assume, if they assume one.
    noise: float | None = None
    #: The rates that they assume, in the order of `problem.genes`. None is all 1.
    rates: Floats | None = None
    #: Their posterior standard deviations, by which the drawn networks' rates scatter.
    rate_errors: Floats | None = None
    #: A far cheaper stand-in in the same units, which searchers may use without being charged.
    hint: GeneObjective | None = None
    #: For any gene, the sets of regulators that a survey found best. `climb` starts from them
    #: instead of trying every pair again. Only for a scorer that ignores signs.
    leads: Mapping[int, Sequence[Sequence[int]]] = MappingProxyType({})
    #: A rough guess, not a timing, of the seconds that one whole network takes to score.
    cost: float = 1e-4
    #: What else the objective estimated from the data, for the result's settings.
    estimates: Mapping[str, object] = MappingProxyType({})
    #: What the user should be warned of, and find in the result.
    notes: tuple[str, ...] = ()
    #: A row for each sample and a column for each regulator whose activity was estimated.
    activities: pd.DataFrame | None = None
    #: Chains that the search runs first, and that lead to a better objective than this one.
    sampler: Sampler[Any] | None = None
    #: Whether each edge adds its own log odds, whatever the others. Then no search is needed for
    #: the probabilities.
    independent: bool = False
    #: Fits continuous dynamics to drawn networks. It is given rows of draw, target and regulator,
    #: in the order of the targets, then the number of draws and a generator.
    equations: Callable[[Ints, int, np.random.Generator], Equations | None] | None = None

    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @abstractmethod
    def score(self, batch: Batch) -> Floats:
        """A score for each network of the batch."""

    def score_one(self, wirings: Sequence[Wiring]) -> float:
        """The score of the network with these wirings, one for each gene."""
        return float(self.score(Batch.of(wirings))[0])

    def refit(self, wirings: Sequence[Wiring]) -> Objective | None:
        """Optional: the objective with its own parameters estimated from the best network so far.

        None means that they have settled. Otherwise the search runs again, budget allowing.
        """
        return None

    def rules(self, wirings: Sequence[Wiring]) -> list[Rule]:
        """The rules of the final network. By default the model fits them to the transitions."""
        return [self.problem.fit(wiring) for wiring in wirings]

    def draw_rules(self, wirings: Sequence[Wiring], rng: np.random.Generator) -> list[Rule]:
        """Optional: rules drawn from their posterior, for a drawn network.

        By default the best, with a coin flip for each pattern that the data never showed.
        """
        rules = self.rules(wirings)
        for i, (wiring, rule) in enumerate(zip(wirings, rules, strict=True)):
            if rule.observed is not None and not rule.observed.all():
                table = np.where(rule.observed, rule.table, rng.integers(2, size=len(rule.table)))
                # The model bends the coin flips to its rules and to the known signs.
                weights = np.where(rule.observed, len(table), 1.0)
                rules[i] = self.problem.fit(wiring, np.eye(2)[table] * weights[:, None])
        return rules

    def draws(self, n: int) -> list[list[Rule]]:
        """Optional: n of the networks that a sampler's chains drew, as a rule for each gene."""
        return []

    def worth(self, target: int, regulators: Ints) -> Floats | float:
        """Optional: the chance that the score means what it says about each of these edges.

        An edge's probability is its posterior with this weight, and its prior with the rest.
        """
        return 1.0

    def signs(self, target: int, regulators: Ints) -> Floats | float:
        """Optional: the sign that each of these edges would have, if the search does not tell."""
        return np.nan

    def final_score(self, network: Network) -> float | None:
        """Optional: the score to report for the final network, if not the search's own."""
        return None


class GeneObjective(Objective):
    """An objective that is a sum over target genes. Each gene then gets its own small search."""

    @abstractmethod
    def score_gene(self, target: int, sets: Sets) -> Floats:
        """A score for each of these wirings of one gene."""

    def score(self, batch: Batch) -> Floats:
        total = np.zeros(len(batch.index))
        for target, column in enumerate(batch.index.T):
            used, inverse = np.unique(column, return_inverse=True)
            scores = self.score_gene(target, Sets.of([batch.wirings[i] for i in used]))
            total += np.asarray(scores)[inverse]
        return total


def score_in_parallel(objective: Objective, batch: Batch, n_jobs: int) -> Floats:
    n = len(batch.index)
    if min(n, n_jobs) == 1 or n * objective.cost < _WORTH_THREADS:
        return objective.score(batch)
    shares = np.array_split(batch.index, min(n, n_jobs))
    calls = (joblib.delayed(objective.score)(Batch(batch.wirings, index)) for index in shares)
    return np.concatenate(joblib.Parallel(n_jobs, prefer="threads")(calls))


class Unprepared(GeneObjective):
    """Stands in for an objective whose preparation was cut short. It knows nothing."""

    noise = 0.0
    notes = ("The run ended before the scorer was ready, so it has no scores and no fitted rules.",)

    def score_gene(self, target: int, sets: Sets) -> Floats:
        return np.full(len(sets.sizes), np.nan)

    def rules(self, wirings: Sequence[Wiring]) -> list[Rule]:
        return [self.problem.fit(w, np.zeros((1 << len(w.regulators), 2))) for w in wirings]

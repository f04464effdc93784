"""The contract of a searcher."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from grnopt._base.arrays import Floats
from grnopt._base.errors import PairingError
from grnopt._base.plugin import BNP, MEAN
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.registry.lookup import get_discretizer, get_model, get_searcher
from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.scoring.problem import Problem
from grnopt.search.ledger import Ledger
from grnopt.search.searcher import Searcher
from grnopt.search.task import Limits
from grnopt.topology.space import Space
from grnopt.topology.wiring import Batch, Sets, Wiring

from .contract import check_basics, checking, require, shipped
from .samples import NETWORK, PRIOR
from .watch import WatchedTask


class _Weights(GeneObjective):
    """A weight for each edge and sign: one peak, and no ties."""

    def __init__(self, problem: Problem, seed: int = 0) -> None:
        super().__init__(problem)
        n = len(problem.genes)
        self._weights = np.random.default_rng(seed).normal(size=(n, n + 1, 3))
        self._weights[:, -1] = 0  # the padding
        self.asked: list[Sequence[Wiring]] = []

    def score_gene(self, target: int, sets: Sets) -> Floats:
        self.asked += [[wiring] for wiring in sets.wirings(target)]
        edges = self._weights[target, sets.regulators, sets.signs].sum(axis=1)
        return np.asarray(edges + 0.3 * sets.variants - 10)

    def score(self, batch: Batch) -> Floats:
        self.asked += [[batch.wirings[i] for i in row] for row in batch.index]
        own = [
            self._weights[w.target, list(w.regulators), list(w.signs)].sum() + 0.3 * w.variant - 10
            for w in batch.wirings
        ]
        return np.asarray(np.array(own)[batch.index].sum(axis=1))


class _Run(NamedTuple):
    ledger: Ledger
    asked: list[Sequence[Wiring]]
    empty_score: float


@dataclass(frozen=True)
class _Case:
    label: str
    problem: Problem
    space: Space
    budget: int | None
    hinted: bool = False
    log_probability: bool = True

    def run(self, searcher: Searcher, seed: int, seconds: float) -> _Run:
        objective = _Weights(self.problem)
        objective.hint = _Weights(self.problem, seed=1) if self.hinted else None
        task = WatchedTask(
            objective,
            self.space,
            log_probability=self.log_probability,
            seed=(seed,),
            limits=Limits(self.budget),
        )
        ledger = task.run_within(searcher.search, seconds)
        return _Run(ledger, objective.asked, self._empty_score(_Weights(self.problem)))

    def _empty_score(self, objective: Objective) -> float:
        return objective.score_one(self.space.wirings(()))


def _cases() -> list[_Case]:
    def problem(data: TimeSeries, prior: Prior) -> Problem:
        return Problem(data, get_model(BNP), get_discretizer(MEAN), prior)

    data = NETWORK.simulate(3)
    mixed, few = problem(data, PRIOR), problem(data, Prior(["A"]))
    whole = _Case("a whole network with signs, a cap and a budget", mixed, mixed.space(), 30)
    return [
        whole,
        replace(whole, label="a hint, no probabilities", hinted=True, log_probability=False),
        _Case("one gene with a required edge", mixed, mixed.space(2), 30),
        _Case("one gene without signs or budget", mixed, mixed.space(0, signed=False), None),
        _Case("two candidates, a budget of 30", few, few.space(0, signed=False), 30),
        replace(whole, label="a budget of 1", budget=1),
    ]


def check_searcher(searcher: str | Searcher | type[Searcher], *, seconds: float = 30) -> None:
    """Check that the searcher stays in the space, finds something, follows its seed and nothing
    else, lets the task end the search, and stops by itself when there is no budget.

    Args:
        seconds: how long one small search may take before it counts as never stopping.
    """
    searcher = get_searcher(searcher)
    check_basics(searcher)
    cases = _cases()
    seeds_differ, improved = [], []
    for case in cases:
        with checking(searcher, case.label):
            if _refuses(searcher, case):
                continue
            first, other = (case.run(searcher, seed, seconds) for seed in (0, 1))
            # Copied only now, so that the copy has whatever state those searches left.
            again = case.run(shipped(searcher), 0, seconds)
            require(
                first.asked == again.asked,
                "searches otherwise with the same seed. Draw only from task.rng, and keep no "
                "state from one search to the next",
            )
            seeds_differ.append(first.asked != other.asked)
            improved.append(first.ledger.score > first.empty_score + 1e-9)

    endless = replace(cases[0], budget=None)
    with checking(searcher, "a large space and no budget"):
        if not _refuses(searcher, endless):
            require(
                endless.run(searcher, 0, seconds).ledger.stopped_by != "stall",
                "never stops: it asks for the same candidates again and again",
            )
    with checking(searcher):
        require(improved, "refuses every space, even one of two candidates")
        require(any(improved), "never finds a candidate better than the empty one")
        if searcher.deterministic:
            require(
                not any(seeds_differ), "sets deterministic, but its search varies with the seed"
            )
        else:
            require(
                any(seeds_differ),
                "ignores its seed. Draw from task.rng, or set deterministic = True",
            )


def _refuses(searcher: Searcher, case: _Case) -> bool:
    try:
        searcher.check(case.space, case.budget)
    except PairingError:
        return True
    return False

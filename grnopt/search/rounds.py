"""Running a searcher on an objective: once for the whole network, or once for each gene."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from grnopt._base.errors import GrnoptError
from grnopt._base.parallel import spread
from grnopt._base.progress import bar
from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .ledger import Ledger
from .searcher import Searcher
from .task import Limits, Task

_MAX_ROUNDS = 4
_STOPS = ("interrupt", "time_limit", "budget", "patience", "stall", "searcher", "exhausted")


@dataclass(frozen=True)
class Plan:
    """The searches that an objective calls for."""

    objective: Objective
    scorer: Scorer

    @property
    def problem(self) -> Problem:
        return self.objective.problem

    @property
    def splits(self) -> bool:
        return isinstance(self.objective, GeneObjective)

    @property
    def n_searches(self) -> int:
        return len(self.problem.genes) if self.splits else 1

    @cached_property
    def _whole(self) -> Space:
        return self.problem.space(signed=not self.scorer.ignores_signs)

    def space(self, search: int) -> Space:
        if self.splits:
            return self.problem.space(search, signed=not self.scorer.ignores_signs)
        return self._whole

    def largest(self) -> Space:
        return max(map(self.space, range(self.n_searches)), key=lambda space: space.size)


@dataclass(frozen=True)
class Found:
    """A finished search: the final objective, a ledger for each search, a wiring for each gene."""

    plan: Plan
    ledgers: Sequence[Ledger]
    wirings: Sequence[Wiring]

    @property
    def stopped_by(self) -> str:
        """The most pressing reason among the searches."""
        clock = self.plan.problem.clock
        if clock.interrupted or clock.cut_short:
            return "interrupt" if clock.interrupted else "time_limit"
        return min((ledger.stopped_by for ledger in self.ledgers), key=_STOPS.index)


@dataclass(frozen=True)
class _Round:
    plan: Plan
    searcher: Searcher
    limits: Limits
    seed: tuple[int, int]
    n_jobs: int
    unhurried_until: float

    def task(
        self, search: int, ledger: Ledger, report: Callable[[int], object] | None = None
    ) -> Task:
        plan, limits, clock = self.plan, self.limits, self.plan.problem.clock
        if plan.splits and clock.limit < math.inf:
            # Twice a fair share, so that late genes are not starved. Early in the run there is no
            # hurry, and the first genes also pay for loading the kernels.
            share = 2 * self.n_jobs * clock.remaining / (plan.n_searches - search)
            limits = replace(limits, deadline=max(clock.elapsed + share, self.unhurried_until))
        return Task(
            plan.objective,
            plan.space(search),
            higher_is_better=plan.scorer.higher_is_better,
            log_probability=plan.scorer.log_probability,
            seed=(*self.seed, search),
            limits=limits,
            ledger=ledger,
            n_jobs=1 if plan.splits else self.n_jobs,
            on_progress=report,
        )

    def one(
        self, item: tuple[int, Ledger], report: Callable[[int], object] | None = None
    ) -> tuple[Ledger, Sequence[Wiring]]:
        task = self.task(*item, report)
        return task.run(self.searcher.search), task.space.wirings(task.best_choices)

    def run(self, ledgers: Sequence[Ledger], progress: bool) -> Found:
        items, clock = list(enumerate(ledgers)), self.plan.problem.clock
        done: list[tuple[Ledger, Sequence[Wiring]]] = []
        if self.plan.splits:
            with bar(progress, len(items), "genes") as report:
                for outcome in spread(self.one, items, self.n_jobs, clock):
                    done.append(outcome)
                    clock.interrupted |= outcome[0].stopped_by == "interrupt"
                    report(len(done))
        else:
            with bar(progress, self.limits.budget, "evaluations") as report:
                done.append(self.one(items[0], report))
        wirings = [wiring for _, own in done for wiring in own]
        return Found(self.plan, [ledger for ledger, _ in done], wirings)


def search(
    plan: Plan, searcher: Searcher, limits: Limits, seed: int, n_jobs: int, progress: bool
) -> Found:
    """Search, and while the objective re-estimates itself from the best found, search again."""
    if type(searcher).check is not Searcher.check:
        searcher.check(plan.largest(), limits.budget)
    ledgers: Sequence[Ledger] = [Ledger() for _ in range(plan.n_searches)]
    for number in range(_MAX_ROUNDS):
        clock = plan.problem.clock
        unhurried_until = clock.elapsed + clock.remaining / 4
        current = _Round(plan, searcher, limits, (seed, number), n_jobs, unhurried_until)
        found = current.run(ledgers, progress)
        ledgers = found.ledgers
        if found.stopped_by in ("interrupt", "time_limit"):
            return found
        if any(ledger.score == -math.inf for ledger in ledgers):
            raise GrnoptError(
                "No candidate that was tried can explain the data: each has probability 0. "
                "If noise is 0, give a noise above 0 or leave it to be estimated."
            )
        refitted = plan.objective.refit(found.wirings)
        if refitted is None:
            return found
        plan = Plan(refitted, plan.scorer)
        if found.stopped_by in ("budget", "patience"):
            break
    for item in enumerate(ledgers):
        replace(current, plan=plan).task(*item).rescore()
    return replace(found, plan=plan)

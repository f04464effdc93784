"""Running a searcher on an objective: once for the whole network, or once for each gene."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

from grnopt._base.errors import GrnoptError
from grnopt._base.parallel import spread_until
from grnopt._base.progress import bar
from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .ledger import Ledger
from .searcher import Searcher
from .task import Limits, Task

CUT_SHORT = ("interrupt", "time_limit")
_STOPS = (*CUT_SHORT, "budget", "patience", "stall", "searcher", "exhausted")
_MAX_ROUNDS = 4  # an estimate of the noise has mostly settled after two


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
    def signed(self) -> bool:
        return not self.scorer.ignores_signs

    @property
    def n_searches(self) -> int:
        return len(self.problem.genes) if self.splits else 1

    def space(self, search: int) -> Space:
        return self.problem.space(search, signed=self.signed) if self.splits else self.largest

    @cached_property
    def largest(self) -> Space:
        return (self.problem.largest_space if self.splits else self.problem.space)(
            signed=self.signed
        )


@dataclass(frozen=True)
class Searched:
    """The final objective, a ledger for each search and a wiring for each gene.

    A gene that the last round did not reach has the score NaN in its ledger.
    """

    plan: Plan
    ledgers: Sequence[Ledger]
    wirings: Sequence[Wiring]

    @property
    def stopped_by(self) -> str:
        """The most pressing reason among the searches."""
        clock = self.plan.problem.clock
        if clock.interrupted or clock.cut_short:
            return "interrupt" if clock.interrupted else "time_limit"
        return min({ledger.stopped_by for ledger in self.ledgers}, key=_STOPS.index)


@dataclass(frozen=True)
class Round:
    """One search of the whole network, or one of each gene.

    Attributes:
        seed: the run's seed and the round's number.
        takes_rough: whether a gene that runs out of time may take its wiring from the scorer's
            survey. Not for a searcher that the user named, which must be judged by what it found.
    """

    plan: Plan
    searcher: Searcher
    limits: Limits
    seed: tuple[int, int]
    takes_rough: bool

    def run(self, earlier: Searched | None, progress: bool) -> Searched:
        plan, problem, clock = self.plan, self.plan.problem, self.plan.problem.clock
        ledgers = list(earlier.ledgers if earlier else (Ledger() for _ in range(plan.n_searches)))
        if not plan.splits:
            with bar(progress, self.limits.budget, "evaluations") as report:
                ledger, whole = self._search(math.inf, (0, ledgers[0]), report)
            return Searched(plan, [ledger], whole)
        # Early in the run there is no hurry, and the first genes also pay for loading the kernels.
        work = partial(self._search, clock.elapsed + clock.remaining / 4)
        items, reached = [] if clock.expired() else list(enumerate(ledgers)), dict[int, Wiring]()
        with bar(progress, len(ledgers), "genes") as report:
            for gene, done in spread_until(work, items, problem.n_jobs, clock, clock.expired):
                ledgers[gene], (reached[gene],) = done
                clock.interrupted |= ledgers[gene].stopped_by == "interrupt"
                report(len(reached))
        wirings = []
        for gene, ledger in enumerate(ledgers):
            if (wiring := reached.get(gene)) is None:
                ledger.score, ledger.posterior = math.nan, None
                wiring = earlier.wirings[gene] if earlier else self._rough(gene)
            wirings.append(wiring or problem.empty_wiring(gene, signed=plan.signed))
        return Searched(plan, ledgers, wirings)

    def task(
        self,
        search: int,
        ledger: Ledger,
        deadline: float = math.inf,
        report: Callable[[int], object] | None = None,
    ) -> Task:
        return Task(
            self.plan.objective,
            self.plan.space(search),
            higher_is_better=self.plan.scorer.higher_is_better,
            log_probability=self.plan.scorer.log_probability,
            seed=(*self.seed, search),
            limits=replace(self.limits, deadline=deadline),
            ledger=ledger,
            n_jobs=1 if self.plan.splits else self.plan.problem.n_jobs,
            on_progress=report,
        )

    def _search(
        self,
        unhurried_until: float,
        item: tuple[int, Ledger],
        report: Callable[[int], object] | None = None,
    ) -> tuple[Ledger, Sequence[Wiring]]:
        (search, ledger), problem = item, self.plan.problem
        # Twice a fair share of the time, so that late genes are not starved.
        share = 2 * problem.n_jobs * problem.clock.remaining / (self.plan.n_searches - search)
        task = self.task(
            search, ledger, max(problem.clock.elapsed + share, unhurried_until), report
        )
        if task.run(self.searcher.search).stopped_by in CUT_SHORT and (
            rough := self._rough(search)
        ):
            task.offer(rough)
        return ledger, task.space.wirings(task.best_choices)

    def _rough(self, gene: int) -> Wiring | None:
        plan = self.plan
        allowed = self.takes_rough or plan.problem.clock.interrupted
        return plan.problem.rough.get(gene) if allowed and plan.splits and not plan.signed else None


def alternate(current: Round, progress: bool) -> Searched:
    """Search, and while the objective estimates itself anew from the best found, search again."""
    searched = None
    for number in range(_MAX_ROUNDS):
        current = replace(current, seed=(current.seed[0], number))
        searched = current.run(searched, progress)
        if searched.stopped_by in CUT_SHORT:
            return searched
        if any(ledger.score == -math.inf for ledger in searched.ledgers):
            raise GrnoptError(
                "No candidate that was tried can explain the data: each has probability 0. "
                "If noise is 0, give a noise above 0 or leave it to be estimated."
            )
        refitted = None
        with current.plan.problem.clock.abortable():
            refitted = current.plan.objective.refit(searched.wirings)
        if refitted is None:
            return searched
        current = replace(current, plan=Plan(refitted, current.plan.scorer))
        if searched.stopped_by in ("budget", "patience"):
            break
    assert searched is not None
    for search, ledger in enumerate(searched.ledgers):
        current.task(search, ledger).rescore()
    return replace(searched, plan=current.plan)

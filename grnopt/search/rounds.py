"""Running a searcher on an objective: once for the whole network, or once for each gene."""

import inspect
import math
import warnings
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

from grnopt._base.errors import GrnoptError
from grnopt._base.parallel import spread_until
from grnopt.scoring.objective import GeneObjective, Objective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.topology.space import Space
from grnopt.topology.wiring import Wiring

from .ledger import Ledger
from .sampling import Sampling
from .searcher import Searcher
from .start import as_choices
from .task import Limits, Task
from .watching import Patchwork, Watch, in_order

CUT_SHORT = ("interrupt", "time_limit", "callback")
_STOPS = (*CUT_SHORT, "budget", "patience", "stall", "searcher", "exhausted")
_MAX_ROUNDS = 4  # an estimate of the noise has mostly settled after two

_Ended = Generator[tuple[int, tuple[Ledger, Sequence[Wiring]]]]


@dataclass(frozen=True)
class Plan:
    """The searches that an objective calls for, and the sampling that led to it."""

    objective: Objective
    scorer: Scorer
    sampling: Sampling = field(default_factory=Sampling)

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
    #: Whether the callback ended the round between two genes.
    called_off: bool = False

    @property
    def stopped_by(self) -> str:
        """The most pressing reason among the searches."""
        clock = self.plan.problem.clock
        if clock.interrupted or clock.cut_short:
            return "interrupt" if clock.interrupted else "time_limit"
        if self.called_off:
            return "callback"
        reasons = {ledger.stopped_by for ledger in self.ledgers}
        if self.plan.sampling.stinted:
            reasons.add("budget")
        return min(reasons, key=_STOPS.index)


@dataclass(frozen=True)
class Round:
    """One search of the whole network, or one of each gene.

    Attributes:
        seed: the run's seed and the round's number.
        takes_rough: whether a gene that runs out of time may take its wiring from the scorer's
            survey. Not for a searcher that the user named, which must be judged by what it found.
        start: a wiring for each gene, which the first round scores first.
        watch: who is told of the search, always in the calling process.
    """

    plan: Plan
    searcher: Searcher
    limits: Limits
    seed: tuple[int, int]
    takes_rough: bool
    start: Sequence[Wiring] | None = None
    watch: Watch | None = None

    def run(self, earlier: Searched | None) -> Searched:
        plan, problem, clock = self.plan, self.plan.problem, self.plan.problem.clock
        fresh = (Ledger(sampled=plan.sampling.evaluations) for _ in range(plan.n_searches))
        ledgers = list(earlier.ledgers if earlier else fresh)
        if not plan.splits:
            with problem.progress.stage(self.limits.budget, "evaluations") as report:
                ledger, whole = self._search(math.inf, (0, ledgers[0]), report)
            return Searched(plan, [ledger], whole)
        before, reached = earlier.wirings if earlier else self.start, dict[int, Wiring]()
        whole_network = self._patchwork(before, ledgers)
        stop = bool(whole_network and not earlier and whole_network.begin())
        ended = self._search_genes([] if stop or clock.expired() else ledgers)
        meter = problem.progress.stage(len(ledgers), "genes")
        with meter as report, _left_quietly(ended):
            for gene, (ledger, (best,)) in ended:
                ledgers[gene], reached[gene] = ledger, best
                clock.interrupted |= ledger.stopped_by == "interrupt"
                report(len(reached))
                if stop := bool(whole_network and whole_network.update(ledger, best)):
                    break
        wirings = []
        for gene, ledger in enumerate(ledgers):
            if (wiring := reached.get(gene)) is None:
                ledger.score, ledger.posterior = math.nan, None
                wiring = before[gene] if before else None if stop else self._rough(gene)
            wirings.append(wiring or problem.empty_wiring(gene, signed=plan.signed))
        return Searched(plan, ledgers, wirings, stop)

    def _search_genes(self, ledgers: Sequence[Ledger]) -> _Ended:
        problem, clock = self.plan.problem, self.plan.problem.clock
        # Early in the run there is no hurry, and the first genes also pay for loading the kernels.
        work = partial(replace(self, watch=None)._search, clock.elapsed + clock.remaining / 4)
        # Threads would write into the ledgers of genes that a stop leaves out.
        items = list(enumerate(deepcopy(ledgers) if self.watch else ledgers))
        ended = spread_until(work, items, problem.n_jobs, clock, clock.expired)
        yield from in_order(ended) if self.watch else ended

    def _patchwork(
        self, wirings: Sequence[Wiring] | None, ledgers: Sequence[Ledger]
    ) -> Patchwork | None:
        plan, genes = self.plan, range(self.plan.n_searches)
        if not self.watch or plan.problem.clock.expired():
            return None
        assert isinstance(plan.objective, GeneObjective)
        wirings = wirings or [plan.problem.empty_wiring(g, signed=plan.signed) for g in genes]
        sign = 1.0 if plan.scorer.higher_is_better else -1.0
        return Patchwork(self.watch, plan.objective, sign, wirings, ledgers)

    def task(
        self,
        search: int,
        ledger: Ledger,
        deadline: float = math.inf,
        report: Callable[[int], object] | None = None,
    ) -> Task:
        space = self.plan.space(search)
        return Task(
            self.plan.objective,
            space,
            higher_is_better=self.plan.scorer.higher_is_better,
            log_probability=self.plan.scorer.log_probability,
            seed=(*self.seed, search),
            limits=replace(self.limits, deadline=deadline),
            ledger=ledger,
            n_jobs=1 if self.plan.splits else self.plan.problem.n_jobs,
            on_progress=report,
            start=as_choices(space, self.start) if self.start else None,
            watch=self.watch,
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


@contextmanager
def _left_quietly(ended: _Ended) -> Iterator[None]:
    """End the workers' jobs on leaving, without joblib's warning that nobody took their results."""
    try:
        yield
    finally:
        if inspect.getgeneratorstate(ended) == inspect.GEN_SUSPENDED:
            with warnings.catch_warnings(action="ignore", category=UserWarning):
                ended.close()


def alternate(current: Round) -> Searched:
    """Search, and while the objective estimates itself anew from the best found, search again."""
    searched = None
    for number in range(_MAX_ROUNDS):
        current = replace(current, seed=(current.seed[0], number))
        searched = current.run(searched)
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
        current = replace(current, plan=replace(current.plan, objective=refitted))
        if searched.stopped_by in ("budget", "patience"):
            break
    assert searched is not None
    for search, ledger in enumerate(searched.ledgers):
        current.task(search, ledger).rescore()
    return replace(searched, plan=current.plan)

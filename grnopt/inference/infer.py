"""`infer`: from data to a result."""

import math
import warnings
from contextlib import suppress
from functools import cache
from importlib.metadata import version

from grnopt._base.checks import check_count, check_noise, check_positive
from grnopt._base.clock import Clock, Stop
from grnopt._base.errors import GrnoptError, GrnoptWarning
from grnopt._base.parallel import count_workers
from grnopt._base.plugin import MEAN, Plugin
from grnopt._base.progress import compile_notice, wanted
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer, get_searcher
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.edge_prior import added_prior, with_prior
from grnopt.scoring.model import Model
from grnopt.scoring.objective import Objective, Unprepared
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.rounds import Plan, Round, alternate
from grnopt.search.searcher import Searcher
from grnopt.search.task import Limits

from . import defaults
from .assembly import assemble
from .result import Result, Settings

_SECONDS_A_GENE = 1.5e-5  # what its share of even an empty result takes


def infer(
    data: TimeSeries,
    model: str | Model | None = None,
    scorer: str | Scorer | None = None,
    searcher: str | Searcher | None = None,
    discretizer: str | Discretizer = MEAN,
    prior: Prior | None = None,
    budget: int | None = None,
    patience: int | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    n_jobs: int = 1,
    progress: bool | None = None,
) -> Result:
    """Find the network that best explains the data.

    Args:
        model, scorer, searcher, discretizer: a plugin's name or an instance. None picks one to
            suit the data and the other arguments.
        budget: the most evaluations; where the scorer splits by gene, the most for each gene.
            None leaves it to the searcher's own stop.
        patience: stop after this many evaluations without improvement.
        time_limit: seconds. Like Ctrl-C, it returns the best so far, marked as cut short.
        seed: the same seed gives the same result, whatever `n_jobs` and the order of the genes.
        n_jobs: workers, as joblib counts them.
        progress: whether to show a bar. None shows one on a terminal or in a notebook.
    """
    if not isinstance(data, TimeSeries):
        raise GrnoptError("data must be a TimeSeries, from read_series or TimeSeries.from_frame.")
    if not isinstance(prior, Prior | None):
        raise GrnoptError("prior must be a Prior, from Prior(), Prior.from_frame or read_prior.")
    limits = Limits(
        budget=None if budget is None else check_count(budget, "budget"),
        patience=None if patience is None else check_count(patience, "patience"),
    )
    clock = Clock(math.inf if time_limit is None else check_positive(time_limit, "time_limit"))
    seed, prior, shown = check_count(seed, "seed", 0), prior or Prior(), wanted(progress)
    workers = count_workers(n_jobs if n_jobs in range(-64, 0) else check_count(n_jobs, "n_jobs"))
    given = {"model": model, "scorer": scorer, "searcher": searcher}
    picked = [kind for kind, plugin in given.items() if plugin is None]
    clock.limit -= min(_SECONDS_A_GENE * len(data.genes), 0.9 * clock.limit)

    scorer = None if scorer is None else get_scorer(scorer)
    searcher = None if searcher is None else get_searcher(searcher)
    model = defaults.pick_model(scorer) if model is None else get_model(model)
    if model.noise is not None:
        check_noise(model.noise)

    with compile_notice(shown), clock.listening():
        problem = Problem(
            data,
            model,
            get_discretizer(discretizer),
            prior,
            clock=clock,
            budget=budget,
            n_jobs=workers,
        )
        if scorer is None and "model" in picked:
            problem = defaults.fixed_tables(problem) or problem
        scorer = scorer or defaults.pick_scorer(problem)
        plan = Plan(_prepare(scorer, problem), scorer)
        searcher = searcher or defaults.pick_searcher(plan, budget)
        searcher.check(plan.largest, budget)
        plugins: list[Plugin] = [problem.model, scorer, searcher, problem.discretizer]
        settings = Settings(
            model=problem.model.name,
            scorer=scorer.name,
            searcher=searcher.name,
            discretizer=problem.discretizer.name,
            options={plugin.kind: plugin.options for plugin in plugins},
            picked=picked,
            budget=limits.budget,
            patience=limits.patience,
            time_limit=time_limit,
            seed=seed,
            data=data.digest,
            versions=dict(_versions()),
            estimates={},
        )
        problem.preparation.seconds = clock.elapsed
        first = Round(plan, searcher, limits, (seed, 0), takes_rough="searcher" in picked)
        result = assemble(data, alternate(first, shown), settings)
    for note in result.notes:
        warnings.warn(note, GrnoptWarning, stacklevel=2)
    return result


def _prepare(scorer: Scorer, problem: Problem) -> Objective:
    # A first Ctrl-C only stops the clock, so that the scorer can finish with what it has.
    with suppress(Stop), problem.clock.abortable(at_once=False):
        objective, edge_prior = scorer.objective(problem), added_prior(scorer, problem)
        return with_prior(objective, edge_prior) if edge_prior else objective
    problem.rough.clear()
    return Unprepared(problem)


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("grnopt", "numba", "numpy", "pandas")}

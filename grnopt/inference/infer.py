"""`infer`: from data to a result."""

import math
import warnings
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.metadata import version

from grnopt._base.checks import check_choice, check_count, check_noise, check_positive
from grnopt._base.clock import Clock, Stop
from grnopt._base.errors import GrnoptError, GrnoptWarning, listed
from grnopt._base.parallel import count_workers, on_cluster, one_blas_thread
from grnopt._base.plugin import MEAN, Plugin
from grnopt._base.progress import compile_notice, wanted
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer, get_searcher
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.edge_prior import added_prior, with_prior
from grnopt.scoring.model import Model
from grnopt.scoring.objective import Objective, Unprepared
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.rounds import Plan, Round, alternate
from grnopt.search.sampling import sample
from grnopt.search.searcher import Searcher
from grnopt.search.start import Edge, starting_wirings
from grnopt.search.task import Limits
from grnopt.search.watching import Watch

from . import defaults
from .assembly import assemble
from .callback import Step, tell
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
    n_jobs: int | None = None,
    progress: bool | None = None,
    *,
    start: Result | Network | None = None,
    callback: Callable[[Step], object] | None = None,
    callback_on: str = "improvement",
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
        n_jobs: workers, as joblib counts them. None is 1, or all of a Dask cluster that
            `joblib.parallel_config` names.
        progress: whether to show a bar. None shows one on a terminal or in a notebook, and
            elsewhere writes a line a minute once the run has taken ten seconds.
        start: an earlier result or any network, for the search to go on from. It is the first
            evaluation, and its edges may go like any others. Those that the data or the prior
            have no place for are left out, with a note.
        callback: called with a `Step` for each new best network. It stops the run by returning
            True or raising StopIteration, and the result is then the best so far, marked as cut
            short. Where the scorer splits by gene, it sees the network before the search, and
            again after each gene whose search improved it. Genes come in the order of their
            names and the calls are made in this process, whatever `n_jobs`.
        callback_on: "evaluation" also calls it for each network, or gene, that is no better.
    """
    if not isinstance(data, TimeSeries):
        raise GrnoptError("data must be a TimeSeries, from read_series or TimeSeries.from_frame.")
    if not isinstance(prior, Prior | None):
        raise GrnoptError("prior must be a Prior, from Prior(), Prior.from_frame or read_prior.")
    network, ranks = _checked_start(start, data)
    if not (callback is None or callable(callback)):
        raise GrnoptError(f"callback must be a function of one argument, not {callback!r}.")
    check_choice(callback_on, "callback_on", "improvement", "evaluation")
    watch = None
    if callback is not None:
        watch = Watch(partial(tell, callback, data), everything=callback_on == "evaluation")
    limits = Limits(
        budget=None if budget is None else check_count(budget, "budget"),
        patience=None if patience is None else check_count(patience, "patience"),
    )
    clock = Clock(math.inf if time_limit is None else check_positive(time_limit, "time_limit"))
    seed, prior, shown = check_count(seed, "seed", 0), prior or Prior(), wanted(progress)
    n_jobs = (-1 if on_cluster() else 1) if n_jobs is None else n_jobs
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
            progress=shown,
        )
        if scorer is None:
            problem, scorer = defaults.pick_scorer(problem, "model" in picked)
        objective = _prepare(scorer, problem)
        problem.preparation.seconds = clock.elapsed
        objective, sampling = sample(objective, limits.budget, seed)
        plan = Plan(objective, scorer, sampling)
        left = limits.budget and limits.budget - sampling.evaluations
        searcher = searcher or defaults.pick_searcher(plan, left)
        searcher.check(plan.largest, left)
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
        wirings, lost = None, list[Edge]()
        if network is not None:
            wirings, lost = starting_wirings(plan.problem, network, ranks, signed=plan.signed)
        limits = replace(limits, budget=left)
        first = Round(plan, searcher, limits, (seed, 0), "searcher" in picked, wirings, watch)
        with one_blas_thread() if plan.splits else nullcontext():
            result = assemble(data, alternate(first), settings)
    if lost:
        note = (
            "The search began without these edges of start, for which the data's genes, the prior "
            f"or the cap on regulators leave no place: {listed(map(' -> '.join, lost))}."
        )
        result = replace(result, notes=(*result.notes, note))
    for note in result.notes:
        warnings.warn(note, GrnoptWarning, stacklevel=2)
    return result


def _checked_start(start: object, data: TimeSeries) -> tuple[Network | None, dict[Edge, int]]:
    """The network to start from, and the rank of each of its edges if it comes with any."""
    network = start.network if isinstance(start, Result) else start
    if not isinstance(network, Network | None):
        raise GrnoptError(
            "start must be a Result or a Network, from infer, load_result or read_network, "
            f"not a {type(start).__name__}."
        )
    if network is not None and set(network.genes).isdisjoint(data.genes):
        raise GrnoptError(
            f"start has none of the data's genes. It has {listed(network.genes)}, "
            f"and the data have {listed(data.genes)}."
        )
    if not isinstance(start, Result):
        return network, {}
    edges = start.edges
    pairs = zip(edges["regulator"], edges["target"], strict=True)
    return network, {pair: rank for rank, pair in enumerate(pairs)}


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

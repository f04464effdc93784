"""`infer`: from data to a result."""

from __future__ import annotations

import math
import warnings
from collections import defaultdict
from functools import cache
from importlib.metadata import version
from typing import Any

import pandas as pd

from grnopt._base.checks import check_count, check_noise, check_positive
from grnopt._base.clock import Clock
from grnopt._base.errors import GrnoptError, GrnoptWarning, listed
from grnopt._base.parallel import count_workers
from grnopt._base.plugin import Plugin
from grnopt._base.progress import compile_notice, wanted
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network, Origin
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer, get_searcher
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.objective import Objective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.history import count_evaluations, history
from grnopt.search.rounds import Found, Plan, search
from grnopt.search.searcher import Searcher
from grnopt.search.task import Limits

from . import defaults
from .ranking import candidate_edges
from .result import Result


def infer(
    data: TimeSeries,
    model: str | Model | None = None,
    scorer: str | Scorer | None = None,
    searcher: str | Searcher | None = None,
    discretizer: str | Discretizer = "mean",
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

    scorer = None if scorer is None else get_scorer(scorer)
    searcher = None if searcher is None else get_searcher(searcher)
    discretizer = get_discretizer(discretizer)

    with compile_notice(shown):
        model = get_model(
            defaults.pick_model(data, prior, scorer, clock) if model is None else model
        )
        if model.noise is not None:
            check_noise(model.noise)
        scorer = scorer or get_scorer(defaults.pick_scorer(data, prior, model))
        problem = Problem(
            data, model, discretizer, prior, clock=clock, budget=budget, n_jobs=workers
        )
        plan = Plan(_prepare(scorer, problem), scorer)
        searcher = searcher or get_searcher(defaults.pick_searcher(plan, budget))
        plugins: list[Plugin] = [model, scorer, searcher, discretizer]
        settings: dict[str, Any] = {
            **{plugin.kind: plugin.name for plugin in plugins},
            "options": {plugin.kind: plugin.options for plugin in plugins},
            "picked": [kind for kind, plugin in given.items() if plugin is None],
            "budget": limits.budget,
            "patience": limits.patience,
            "time_limit": time_limit,
            "seed": seed,
            "data": data.digest,
            "versions": dict(_versions()),
        }
        began = clock.elapsed
        found = search(plan, searcher, limits, seed, workers, shown)
        result = _assemble(data, found, settings, began)
    for note in result.notes:
        warnings.warn(note, GrnoptWarning, stacklevel=2)
    return result


def _prepare(scorer: Scorer, problem: Problem) -> Objective:
    try:
        return scorer.objective(problem)
    except BaseException as error:
        if not problem.clock.takes(error):
            raise
        return scorer.objective(problem)  # quick, now that the clock has stopped


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("grnopt", "numba", "numpy", "pandas")}


def _assemble(data: TimeSeries, found: Found, settings: dict[str, Any], began: float) -> Result:
    objective, problem = found.plan.objective, found.plan.problem
    sign = 1.0 if found.plan.scorer.higher_is_better else -1.0
    course = history(found.ledgers, sign, began, problem.clock.elapsed)

    rules = objective.rules(found.wirings)
    noise = next((n for n in (problem.model.noise, objective.noise) if n is not None), None)
    by_gene = dict(zip(problem.genes, rules, strict=True))
    network = Network(
        {gene: by_gene[gene] for gene in data.genes},
        problem.error_rate(found.wirings, rules) if noise is None else noise,
        origin=Origin(problem.model, problem.discretizer, problem.prior),
    )

    scores = [sign * ledger.score for ledger in found.ledgers]
    gene_scores = None
    if found.plan.splits:
        index = pd.Index(problem.genes, name="target")
        gene_scores = pd.Series(scores, index, name="score").loc[list(data.genes)]
    thresholds = None
    if not defaults.is_boolean(data):
        cuts = problem.thresholds(problem.most_levels)
        thresholds = pd.DataFrame(cuts, list(problem.genes)).loc[list(data.genes)]
    final_score = objective.final_score(network)
    candidates = candidate_edges(found, rules)
    return Result(
        network=network,
        score=sum(scores) if final_score is None else final_score,
        gene_scores=gene_scores,
        candidates=candidates,
        n_evaluations=count_evaluations(found.ledgers),
        history=course,
        settings=settings | {"estimates": dict(objective.estimates)},
        stopped_by=found.stopped_by,
        approximate=objective.approximate,
        thresholds=thresholds,
        notes=objective.notes + _notes(found),
        seconds=problem.clock.elapsed,
    )


def _notes(found: Found) -> tuple[str, ...]:
    """Each distinct note once, with the genes that it concerns."""
    genes = defaultdict(list)
    for gene, ledger in zip(found.plan.problem.genes, found.ledgers, strict=False):
        for note in ledger.notes:
            genes[note].append(gene)
    if not found.plan.splits:
        return tuple(genes)
    return tuple(f"{note} Targets: {listed(names)}." for note, names in genes.items())

"""What `infer` picks when it is not told. docs/choosing.md states the same rule."""

import numpy as np

from grnopt._base.clock import Clock
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.registry.lookup import get_discretizer, get_model, get_scorer
from grnopt.scoring.fitting import errors
from grnopt.scoring.model import Model
from grnopt.scoring.objective import GeneObjective
from grnopt.scoring.problem import Problem
from grnopt.scoring.scorer import Scorer
from grnopt.search.climbing import climb
from grnopt.search.rounds import Plan
from grnopt.search.task import Task

_EXHAUSTIVE_SECONDS = 10.0
_EXHAUSTIVE_PER_GENE = 30_000
_SMALL_BUDGET = 1_000
_SAMPLED_SCANS = 100  # a budget must allow mcmc this many tries of each edge
_CLEAR_NATS = 8.0
_SAMPLED_VARIABLES, _SAMPLED_COST = 60, 2e-4  # the reach of mcmc over whole networks


def is_boolean(data: TimeSeries) -> bool:
    return bool(((data.values == 0) | (data.values == 1) | np.isnan(data.values)).all())


def _mostly_known(prior: Prior) -> bool:
    """Whether the prior gives the signs of more edges than it leaves unknown."""
    signed = sum(bool(belief.present and belief.sign) for belief in prior.beliefs)
    unknown = sum(belief.present is None for belief in prior.beliefs)
    return prior.others == "absent" and signed >= max(unknown, 1)


def _thresholds_fit(data: TimeSeries, prior: Prior, clock: Clock) -> bool:
    """Whether the best threshold rules make the adjacent observations at least as probable as
    free tables on the same regulators do, with the tables summed out, and no gene clearly less."""
    problem = Problem(data, get_model("bnp"), get_discretizer("mean"), prior, clock=clock)
    whole = get_scorer("likelihood").objective(problem)
    pairs = whole if isinstance(whole, GeneObjective) else whole.hint
    if pairs is None:
        return True
    odds = np.log(np.geomspace(1e-3, 1, 40))  # of a flip
    fits = np.empty((2, len(problem.genes), len(odds)))
    for gene in range(len(problem.genes)):
        space = problem.space(gene)
        (wiring,) = space.wirings(Task(pairs, space).run(climb).best or ())
        counts = problem.transitions().table(gene, wiring.regulators)
        either = np.logaddexp(*(np.outer(column, odds) for column in counts.T)) - np.log(2)
        fits[0, gene] = errors(problem.model.table(wiring, None), counts) * odds
        fits[1, gene] = either.sum(axis=0)
        fits[:, gene] -= counts.sum() * np.log1p(np.exp(odds))
    thresholds, free = (fit[:, fit.sum(axis=0).argmax()] for fit in fits)
    return bool(thresholds.sum() >= free.sum() and (thresholds > free - _CLEAR_NATS).all())


def pick_model(data: TimeSeries, prior: Prior, scorer: Scorer | None, clock: Clock) -> str:
    if scorer is not None:
        # A plain likelihood would give free tables every regulator that the cap allows.
        return "bnp" if scorer.name == "likelihood" else "agn"
    suits = is_boolean(data) and _mostly_known(prior) and _thresholds_fit(data, prior, clock)
    return "bnp" if suits else "agn"


def pick_scorer(data: TimeSeries, prior: Prior, model: Model) -> str:
    if not is_boolean(data):
        return "gaussian"
    weighted = any(belief.probability is not None for belief in prior.beliefs)
    return (
        "likelihood" if _mostly_known(prior) and not (model.learns_tables or weighted) else "bayes"
    )


def pick_searcher(plan: Plan, budget: int | None) -> str:
    reach = _EXHAUSTIVE_PER_GENE if plan.splits else _EXHAUSTIVE_SECONDS / plan.objective.cost
    space = plan.largest()
    if space.size <= min(reach, budget or reach):
        return "exhaustive"
    if budget is not None and budget <= _SMALL_BUDGET and not plan.splits:
        return "gp-ei"
    if budget is not None and budget < _SAMPLED_SCANS * space.n_choices:
        return "sffs"
    small = space.n_variables <= _SAMPLED_VARIABLES and plan.objective.cost <= _SAMPLED_COST
    return "mcmc" if plan.scorer.log_probability and (plan.splits or small) else "sffs"

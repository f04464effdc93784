"""What `infer` picks when it is not told. docs/choosing.md states the same rule."""

import numpy as np

from .plugin import Model, Scorer
from .prior import Prior
from .search import Plan
from .series import TimeSeries

_EXHAUSTIVE_SECONDS = 10.0
_EXHAUSTIVE_PER_GENE = 30_000
_SMALL_BUDGET = 1_000


def _mostly_known(prior: Prior) -> bool:
    """Whether the prior gives the signs of more edges than it leaves unknown."""
    signed = sum(bool(belief.present and belief.sign) for belief in prior.beliefs)
    unknown = sum(belief.present is None for belief in prior.beliefs)
    return prior.others == "absent" and signed >= max(unknown, 1)


def is_boolean(data: TimeSeries) -> bool:
    return bool(((data.values == 0) | (data.values == 1) | np.isnan(data.values)).all())


def pick_model(prior: Prior, scorer: Scorer | None) -> str:
    # A plain likelihood would give free tables every regulator that the cap allows.
    unpenalised = scorer is not None and scorer.name == "likelihood"
    return "bnp" if unpenalised or (scorer is None and _mostly_known(prior)) else "agn"


def pick_scorer(data: TimeSeries, prior: Prior, model: Model) -> str:
    if not is_boolean(data):
        return "gaussian"
    weighted = any(belief.probability is not None for belief in prior.beliefs)
    return (
        "likelihood" if _mostly_known(prior) and not (model.learns_tables or weighted) else "bayes"
    )


def pick_searcher(plan: Plan, budget: int | None) -> str:
    reach = _EXHAUSTIVE_PER_GENE if plan.splits else _EXHAUSTIVE_SECONDS / plan.objective.cost
    if plan.largest().size <= min(reach, budget or reach):
        return "exhaustive"
    if budget is not None and budget <= _SMALL_BUDGET:
        return "sffs" if plan.splits else "gp-ei"
    return "mcmc" if plan.splits and plan.scorer.log_probability else "sffs"

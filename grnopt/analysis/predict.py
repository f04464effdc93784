"""What the genes will do, and where they settle."""

from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from grnopt._base.arrays import Bools, Floats
from grnopt._base.errors import GrnoptError, listed, warn
from grnopt.inference.result import Result

from .ensemble import Ensemble, Setup
from .question import clamped, ensemble_of, measured_genes, setup_of

MOST_STEPS = 10_000
_WINDOWS = (8, 8, 16, 32, 64, 128, 256, 512)  # each as long as all before it
_SWING = 3  # resolutions: one draw's mean is less exact than that of all


def predict(
    result: Result, times: ArrayLike, start: object, clamps: object, inputs: object
) -> pd.DataFrame:
    ensemble, asked = ensemble_of(result), _checked(times)
    setup = setup_of(result, ensemble, start, inputs, clamps)
    setup = clamped(setup, {} if clamps is None else clamps, result, ensemble)
    steps = _in_steps(asked, ensemble.step, result)
    # Between two steps the course is a straight line.
    ends = np.stack([np.floor(steps), np.ceil(steps)]).astype(int)
    needed, run = set(ends.flat), islice(ensemble.run(setup), ends.max() + 1)
    kept = {step: states for step, states in enumerate(run) if step in needed}
    before, after = (np.array([kept[step] for step in end]) for end in ends)
    states = before + (steps % 1)[:, None, None] * (after - before)
    genes = measured_genes(result)
    columns = pd.Index(ensemble.genes).get_indexer(pd.Index(genes))
    values = ensemble.values(states)[:, :, columns].transpose(1, 2, 0).reshape(ensemble.n_draws, -1)
    rows = {"gene": np.repeat(genes, len(asked)), "time": np.tile(asked, len(genes))}
    return pd.DataFrame(rows | _bands(values))


def effects(result: Result, clamps: object, start: object, inputs: object) -> pd.DataFrame:
    ensemble, genes = ensemble_of(result), measured_genes(result)
    columns = pd.Index(ensemble.genes).get_indexer(pd.Index(genes))
    free = setup_of(result, ensemble, start, inputs, clamps)
    states, restless = _settled(ensemble, free, clamped(free, clamps, result, ensemble))
    for when, moving in zip(("Without", "Under"), restless[:, columns], strict=True):
        if moving.any():
            warn(
                f"{when} the clamps these genes do not settle, but cycle or drift, so their level "
                f"is a mean over time: {listed(np.array(genes)[moving])}. predict gives the course."
            )
    baseline, values = ensemble.values(states)[:, :, columns]
    change = (states[1] - states[0])[:, columns]
    rises = ((1 + np.sign(change.round(6))) / 2).mean(axis=0)
    return pd.DataFrame(
        {"gene": genes, "baseline": baseline.mean(axis=0)}
        | _bands(values)
        | {"p_up": rises if ensemble.n_draws > 1 else np.nan}
    )


def _settled(ensemble: Ensemble, *setups: Setup) -> tuple[Floats, Bools]:
    """For each setup, each draw's mean over the last window of time, and the genes that still move.

    All run equally long, so that a gene which the clamps do not reach is the same in each.
    """
    runs = zip(*(ensemble.run(setup, hurried=True) for setup in setups), strict=True)
    means = np.full(1, np.inf)
    for length in _WINDOWS:
        earlier, means, squares = means, np.zeros(1), np.zeros(1)
        for states in map(np.array, islice(runs, length)):
            means, squares = means + states / length, squares + states**2 / length
        drift = np.abs((means - earlier).mean(axis=1))
        swing = np.sqrt(np.maximum(squares - means**2, 0)).mean(axis=1)
        restless = np.maximum(drift, swing / _SWING) > ensemble.resolution
        if not restless.any():
            break
    return means, restless


def _bands(values: Floats) -> dict[str, Floats]:
    """Over the draws. Weibull's quantiles hold a further draw as often as they claim to."""
    mean = values.mean(axis=0)
    low, high = np.quantile(values, (0.05, 0.95), axis=0, method="weibull")
    blank = 0.0 if len(values) > 1 else np.nan
    return {"mean": mean, "low": np.fmin(low, mean) + blank, "high": np.fmax(high, mean) + blank}


def _checked(times: ArrayLike) -> Floats:
    try:
        asked = np.array(times, float, ndmin=1)
    except TypeError, ValueError:
        asked = np.empty(0)
    if asked.ndim != 1 or not len(asked) or not np.isfinite(asked).all():
        raise GrnoptError(f"times must be one or more finite numbers, not {times!r}.")
    if asked.min() < 0:
        raise GrnoptError(f"times count from the start, and cannot be negative: {asked.min():g}.")
    return asked


def _in_steps(times: Floats, step: float, result: Result) -> Floats:
    if result.source is None:
        warn("This result was saved by grnopt 0.1.0 without its step, so times count steps.")
        step = 1.0
    if np.isnan(step):
        raise GrnoptError(
            "The data held only steady states, which say nothing of time. Use effects instead."
        )
    if times.max() > MOST_STEPS * step:
        raise GrnoptError(
            f"times can reach {MOST_STEPS:,} steps of {step:g}, and {times.max():g} is beyond. "
            "effects gives the levels that the genes settle at."
        )
    return np.asarray((times / step).round(9))

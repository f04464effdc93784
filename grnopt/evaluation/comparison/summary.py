"""Means, confidence intervals, paired differences and their tests."""

import math
from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, suggest

from .design import Design
from .entrants import AXES, Entrant
from .measures import SCORES, range_of

#: The column of the runs that is equal where they had the same data and took the same course.
COURSE = "__course__"

_ROUNDING = 1e-12
# Which axis a baseline's label is taken to be on, if several have it.
_PRECEDENCE = ("method", "pairing", "searcher", "scorer", "model", "discretizer", "budget")


class Estimate(NamedTuple):
    n: Floats
    mean: Floats
    low: Floats
    high: Floats


def estimate(
    values: Floats, confidence: float = 0.95, within: tuple[Any, Any] = (-math.inf, math.inf)
) -> Estimate:
    """Down each column, leaving NaN out: the count, the mean and Student's interval.

    The interval is cut to the range `within`, where the true mean must lie. It is NaN unless the
    values differ: equal ones say nothing of their spread.
    """
    from scipy.special import stdtrit

    n = (~np.isnan(values)).sum(axis=0).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=0) / n
        error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (n - 1) / n)
        varies = error > _ROUNDING * np.maximum(np.abs(mean), 1)
    margin = error * stdtrit(np.where(varies, n - 1, np.nan), (1 + confidence) / 2)
    return Estimate(n, mean, np.clip(mean - margin, *within), np.clip(mean + margin, *within))


class _Sample(NamedTuple):
    """An entrant's (units, metrics) values, and whether its runs are all really one."""

    values: Floats
    repeats: bool


def summarise(
    runs: pd.DataFrame,
    design: Design,
    metrics: Sequence[str],
    baseline: Hashable | None,
    over: str,
    confidence: float,
    test: str,
    correction: str,
) -> pd.DataFrame:
    """See `Comparison.summary`. The runs, and the answer, have a column for each of `AXES`."""
    axis = None if baseline is None else _axis_of(baseline, runs)
    low, high = np.array([range_of(metric, design.metrics) for metric in metrics]).T
    rows = []
    blocks: Any = runs.groupby("case", sort=False) if over == "seed" else [("all", runs)]
    for case, block in blocks:
        samples = _samples(block, metrics, over)
        done = block.loc[block["status"] == "ok", AXES].drop_duplicates()
        ran = list(map(Entrant._make, done.itertuples(False, None)))
        for entrant, own in samples.items():
            rivals = _rivals(entrant, ran, axis, baseline)
            against = [rivals[metric in SCORES] for metric in metrics]
            gaps, twice = np.full_like(own.values, np.nan), np.zeros(len(metrics), bool)
            for column, rival in enumerate(against):
                if rival is not None:
                    gaps[:, column] = (own.values - samples[rival].values)[:, column]
                    twice[column] = own.repeats and samples[rival].repeats
            mine = _counted_once(estimate(own.values, confidence, (low, high)), own.repeats)
            theirs = _counted_once(estimate(gaps, confidence, (low - high, high - low)), twice)
            for i, (metric, rival) in enumerate(zip(metrics, against, strict=True)):
                name = "" if rival is None else design.name(rival)
                p = math.nan if np.isnan(theirs[i, 2]) else _p_value(gaps[:, i], test)
                rows.append((case, *entrant, metric, *mine[i], name, *theirs[i], p))
    difference = ["n_pairs", "difference", "difference_low", "difference_high", "p"]
    columns = ["case", *AXES, "metric", *Estimate._fields, "baseline", *difference]
    table = pd.DataFrame(rows, columns=columns).astype({"n": int, "n_pairs": int, "p": float})
    tested = table.dropna(subset="p").groupby("metric")["p"]
    return table.assign(p_adjusted=tested.transform(lambda p: _adjusted(p.to_numpy(), correction)))


def _samples(block: pd.DataFrame, metrics: Sequence[str], over: str) -> Mapping[Entrant, _Sample]:
    units, samples = {unit: i for i, unit in enumerate(pd.unique(block[over]))}, {}
    for labels, own in block.groupby(AXES, sort=False):
        means = own.groupby(own[over].map(units.__getitem__))[list(metrics)].mean()
        values = means.reindex(range(len(units))).to_numpy(float)
        repeats = own.loc[own["status"] == "ok", COURSE].nunique() == 1
        samples[Entrant._make(labels)] = _Sample(
            np.where(np.isfinite(values), values, np.nan), repeats
        )
    return samples


def _counted_once(found: Estimate, repeats: Any) -> Floats:
    """A row for each metric. Where repeats of one run gave one value, there is only that one."""
    n = np.where(repeats & np.isnan(found.low), np.minimum(found.n, 1), found.n)
    return np.column_stack([n, *found[1:]])


def _p_value(gaps: Floats, test: str) -> float:
    from scipy import stats

    gaps = gaps[~np.isnan(gaps)]
    return float(stats.ttest_1samp(gaps, 0).pvalue if test == "t" else stats.wilcoxon(gaps).pvalue)


def _adjusted(p: Floats, correction: str) -> Floats:
    from scipy import stats

    if correction == "fdr":
        return np.asarray(stats.false_discovery_control(p, method="bh"))
    order, holm = np.argsort(p), np.empty(len(p))  # SciPy has no Holm
    holm[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(holm, 1)


def _axis_of(baseline: Hashable, runs: pd.DataFrame) -> str:
    for axis in _PRECEDENCE:
        if baseline != "" and baseline in set(runs[axis]):
            return axis
    labels = [str(label) for axis in _PRECEDENCE for label in runs[axis].unique() if label != ""]
    raise GrnoptError(
        f"No plugin, pairing or method has the label {baseline!r}. {suggest(baseline, labels)}"
    )


def _rivals(
    entrant: Entrant, ran: Sequence[Entrant], axis: str | None, baseline: Hashable | None
) -> list[Entrant | None]:
    """The entrant's baseline for a metric, and for a score, which must be in the same units."""
    if axis is not None:
        ran = [other for other in ran if getattr(other, axis) == baseline]
        twin = entrant._replace(**{axis: baseline})
        if twin in ran or (entrant.title == "" and axis not in ("method", "pairing")):
            ran = [twin] if twin in ran else []
        else:  # nothing is otherwise the same, so it is the first of equal means, or just the first
            means = entrant.discretizer, entrant.budget
            ran = sorted(ran, key=lambda other: (other.discretizer, other.budget) != means)[:1]
    alike = [other for other in ran if other.units == entrant.units and entrant.method == ""]
    return [None if not group or group[0] == entrant else group[0] for group in (ran, alike)]

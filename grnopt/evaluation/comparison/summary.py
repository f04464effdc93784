"""Means, confidence intervals and paired differences."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError, suggest

from .grid import PAIRING

Pairing = tuple[Hashable, ...]


def mean_and_margin(values: Floats, confidence: float = 0.95) -> tuple[Floats, Floats, Floats]:
    """Down each column, leaving NaN out: the count, the mean, and half the width of Student's
    interval, which is NaN for fewer than two values."""
    from scipy.special import stdtrit

    n = (~np.isnan(values)).sum(axis=0).astype(float)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=0) / n
        error = np.sqrt(np.nansum((values - mean) ** 2, axis=0) / (n - 1) / n)
    return n, mean, error * stdtrit(np.where(n > 1, n - 1, np.nan), (1 + confidence) / 2)


def summarise(
    runs: pd.DataFrame,
    metrics: Sequence[str],
    baseline: Hashable | None,
    over: str,
    confidence: float,
) -> pd.DataFrame:
    """See `Comparison.summary`."""
    kind = None if baseline is None else _kind_of(baseline, runs)
    rows = []
    blocks: Any = runs.groupby("case", sort=False) if over == "seed" else [("all", runs)]
    for case, block in blocks:
        units = pd.unique(block[over])
        means = block.groupby([*PAIRING, over], sort=False)[list(metrics)].mean()
        pairings = list(dict.fromkeys(cell[:3] for cell in means.index))
        every = pd.MultiIndex.from_tuples([(*p, unit) for p in pairings for unit in units])
        values = means.reindex(every).to_numpy(float).reshape(len(pairings), len(units), -1)
        values = np.where(np.isfinite(values), values, np.nan)
        ran = dict.fromkeys(block.loc[block["status"] == "ok", PAIRING].itertuples(False, None))
        place = {pairing: i for i, pairing in enumerate(pairings)}
        for pairing, own in zip(pairings, values, strict=True):
            rivals = _rivals(pairing, list(ran), kind, baseline)
            against = [rivals[metric == "score"] for metric in metrics]
            theirs = np.full_like(own, np.nan)
            for column, rival in enumerate(against):
                if rival is not None:
                    theirs[:, column] = values[place[rival], :, column]
            estimates = _estimates(own, confidence), _estimates(own - theirs, confidence)
            for metric, rival, mine, gap in zip(metrics, against, *estimates, strict=True):
                rows.append((case, *pairing, metric, *mine, _name(rival), *gap))
    difference = ["n_pairs", "difference", "difference_low", "difference_high"]
    columns = ["case", *PAIRING, "metric", "n", "mean", "low", "high", "baseline", *difference]
    return pd.DataFrame(rows, columns=columns).astype({"n": int, "n_pairs": int})


def _kind_of(baseline: Hashable, runs: pd.DataFrame) -> int:
    for kind in reversed(range(len(PAIRING))):
        if baseline in set(runs[PAIRING[kind]]):
            return kind
    labels = [str(label) for kind in PAIRING for label in runs[kind].unique()]
    raise GrnoptError(f"No plugin has the label {baseline!r}. {suggest(baseline, labels)}")


def _rivals(
    pairing: Pairing, ran: Sequence[Pairing], kind: int | None, baseline: Hashable | None
) -> list[Pairing | None]:
    """The pairing's baseline for a metric, and for the score, which must be in the same units."""
    if kind is not None:
        wanted = (*pairing[:kind], baseline, *pairing[kind + 1 :])
        ran = [wanted] if wanted in ran else []
    alike = [other for other in ran if other[:2] == pairing[:2]]
    return [None if not group or group[0] == pairing else group[0] for group in (ran, alike)]


def _name(pairing: Pairing | None) -> str:
    return "" if pairing is None else " + ".join(map(str, pairing))


def _estimates(values: Floats, confidence: float) -> Floats:
    """For each column, the count, mean and interval of the values that are not NaN."""
    n, mean, half = mean_and_margin(values, confidence)
    return np.column_stack([n, mean, mean - half, mean + half])

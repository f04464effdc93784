"""The best score of a comparison's searches as they go, or their regret."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.plots.style import axes_or_new

from .lines import SIZE, by_entrant, draw_mean, finish, finished_runs, own_rows, shared_labels

_POINTS, _MOST_BANDS = 300, 7
_LOG_FROM = {"evaluations": 300, "seconds": 15}  # the last value over the first


def searched_runs(comparison: Comparison) -> pd.DataFrame:
    """An outside method has no search to show."""
    runs = finished_runs(comparison)
    return runs[runs["method"] == ""]


def score_units(runs: pd.DataFrame) -> list[str]:
    """What must agree for scores to be comparable. A picked scorer follows the model."""
    picked = runs["picked"].str.contains("scorer").any()
    return ["case", "scorer", "discretizer", *(["model"] if picked else [])]


def plot_progress(comparison: Comparison, x: str, ax: Axes | None, regret: bool = False) -> Axes:
    check_choice(x, "x", "evaluations", "seconds")
    runs = searched_runs(comparison)
    if (runs := runs[runs["regret"].notna()] if regret else runs).empty:
        raise GrnoptError(
            "Regret needs two searches of one data set under one scorer, or an exhaustive one."
            if regret
            else "An outside method has no scores to plot."
        )
    y = "regret" if regret else "best_score"
    if mixed := [name for name in score_units(runs) if runs[name].nunique() > 1]:
        raise GrnoptError(
            f"Scores of different {mixed[0]}s cannot share an axis. "
            f"Choose one first, as in select({mixed[0]}={runs[mixed[0]].tolist()[0]!r})."
        )
    column, total = ("evaluation", "n_evaluations") if x == "evaluations" else (x, x)
    histories = comparison.histories
    groups = [(label, own, own_rows(comparison, histories, own)) for label, own in by_entrant(runs)]
    # A line runs from when every seed has a score until the last of them has stopped.
    firsts = [max(mine.groupby("seed")[column].min().max(), 1e-4) for *_, mine in groups]
    start, stop = min(firsts), runs[total].max()
    logarithmic = stop > _LOG_FROM[x] * start
    ax, ranges = axes_or_new(ax, *SIZE), []
    for (label, own, mine), first in zip(groups, firsts, strict=True):
        courses = [course for _, course in mine.groupby("seed")]
        last = max(first, own[total].max())
        grid = (np.geomspace if logarithmic else np.linspace)(first, last, _POINTS)
        grid = np.unique(grid.round() if x == "evaluations" else grid)
        values = np.array([_best_so_far(course[column], course[y], grid) for course in courses])
        within = 0 if regret else -np.inf, np.inf
        draw_mean(ax, grid, values, label, within, band=len(groups) <= _MOST_BANDS)
        ranges.append(values[:, -1])
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
        ax.xaxis.set_minor_formatter("")
    else:
        ax.locator_params("x", integer=x == "evaluations", nbins=6)
    if regret:
        _near_zero(ax)
    else:
        _zoom(ax, np.concatenate(ranges))
    title = shared_labels(runs, ["case", "model", "scorer"])
    return finish(ax, x.capitalize(), "Regret" if regret else "Best score", title)


def _best_so_far(spent: pd.Series[float], scores: pd.Series[float], grid: Floats) -> Floats:
    held = scores.to_numpy(float)[np.maximum(np.searchsorted(spent, grid, "right") - 1, 0)]
    return np.where(np.isfinite(held), held, np.nan)


def _zoom(ax: Axes, finals: Floats) -> None:
    """Fit the view to the lines and the final scores: the first bands would dwarf the rest."""
    shown = np.concatenate([finals, *(np.asarray(line.get_ydata(), float) for line in ax.lines)])
    shown = shown[np.isfinite(shown)]
    if len(shown) and (margin := 0.05 * np.ptp(shown)):
        ax.set_ylim(shown.min() - margin, shown.max() + margin)


def _near_zero(ax: Axes) -> None:
    """Logarithmic over three decades, and linear below them, so that 0 shows."""
    means = np.concatenate([np.asarray(line.get_ydata(), float) for line in ax.lines])
    if top := np.nanmax(means, initial=0):
        least = 10 ** (np.floor(np.log10(top)) - 2)
        ax.set_yscale("symlog", linthresh=least, linscale=0.5)
        ax.yaxis.set_major_formatter("{x:g}")
        ax.set_ylim(-0.1 * least, 1.5 * top)

"""The best score of a comparison's searches as they go."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.arrays import Floats
from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.grid import LABELS, PAIRING
from grnopt.plots.style import axes_or_new

from .lines import draw_mean, finish, named_groups, shared_labels

_POINTS = 300
_LOG_FROM = {"evaluations": 300, "seconds": 15}  # the last value over the first


def finished_runs(comparison: Comparison) -> pd.DataFrame:
    runs = comparison.runs[comparison.runs["status"] == "ok"]
    if runs.empty:
        raise GrnoptError("No run has a result, so there is nothing to plot. See runs['reason'].")
    return runs


def score_units(runs: pd.DataFrame) -> list[str]:
    """What must agree for scores to be comparable. A picked scorer follows the model."""
    return ["case", "scorer", *(["model"] if runs["picked"].str.contains("scorer").any() else [])]


def plot_progress(comparison: Comparison, x: str, ax: Axes | None) -> Axes:
    check_choice(x, "x", "evaluations", "seconds")
    runs = finished_runs(comparison)
    if mixed := [name for name in score_units(runs) if runs[name].nunique() > 1]:
        raise GrnoptError(
            f"Scores of different {mixed[0]}s cannot share an axis. "
            f"Choose one first, as in select({mixed[0]}={runs[mixed[0]].tolist()[0]!r})."
        )
    column, total = ("evaluation", "n_evaluations") if x == "evaluations" else (x, x)
    histories = comparison.histories
    start, stop = max(histories[column].min(), 1e-4), runs[total].max()
    logarithmic = stop > _LOG_FROM[x] * start
    ax, ranges = axes_or_new(ax, 5, 3.6), []
    for label, own in named_groups(runs, PAIRING):
        mine = histories.merge(own[LABELS])
        courses = [course for _, course in mine.groupby("seed")]
        # A line runs from when every seed has a score until the last of them has stopped.
        first = max(start, *(course[column].iloc[0] for course in courses))
        last = max(first, own[total].max())
        grid = (np.geomspace if logarithmic else np.linspace)(first, last, _POINTS)
        grid = np.unique(grid.round() if x == "evaluations" else grid)
        values = np.array([_best_so_far(course, column, grid) for course in courses])
        draw_mean(ax, grid, values, label)
        ranges.append(values[:, -1])
    if logarithmic:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    else:
        ax.locator_params("x", integer=x == "evaluations", nbins=6)
    _zoom(ax, np.concatenate(ranges))
    return finish(ax, x.capitalize(), "Best score", shared_labels(runs, LABELS[:3]))


def _best_so_far(course: pd.DataFrame, column: str, grid: Floats) -> Floats:
    scores = course["best_score"].to_numpy(float)
    held = scores[np.maximum(np.searchsorted(course[column], grid, "right") - 1, 0)]
    return np.where(np.isfinite(held), held, np.nan)


def _zoom(ax: Axes, finals: Floats) -> None:
    """Fit the view to the lines and the final scores: the first bands would dwarf the rest."""
    shown = np.concatenate([finals, *(np.asarray(line.get_ydata(), float) for line in ax.lines)])
    shown = shown[np.isfinite(shown)]
    if len(shown) and (margin := 0.05 * np.ptp(shown)):
        ax.set_ylim(shown.min() - margin, shown.max() + margin)

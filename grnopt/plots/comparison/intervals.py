"""The figure for a paper: every run, and each method's mean with its interval."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.measures import SCORES, range_of
from grnopt.evaluation.comparison.summary import estimate
from grnopt.plots.style import FAINT, INK, new_figure, tidy

from .lines import COLOURS, axis_name, by_entrant, finished_runs, label_text

_MOST_COLUMNS = 4


def plot_intervals(comparison: Comparison, metrics: list[str]) -> Figure:
    """A row of panels for each metric, with a panel for each case."""
    finished_runs(comparison)
    runs = comparison.records
    groups, cases = list(by_entrant(runs)), list(runs.groupby("case", sort=False))
    bands = -(-len(cases) // _MOST_COLUMNS)
    width, rows = -(-len(cases) // bands), bands * len(metrics)
    names = [name for name, _ in groups]
    figure = new_figure(
        0.3 + 0.07 * max(map(len, names)) + max(1.6 * width, 3),
        min(rows * (0.8 + 0.2 * len(groups)), 200),
    )
    grid = figure.subplots(rows, width, sharey=True, squeeze=False)
    for metric, axes in zip(metrics, grid.reshape(len(metrics), -1), strict=True):
        within = range_of(metric, comparison.design.metrics)
        for ax, (case, block) in zip(axes, cases, strict=False):
            for row, (_, own) in enumerate(groups):
                _draw(ax, row, own[own.index.isin(block.index)], metric, within)
            tidy(ax, grid=False)
            ax.grid(axis="x", color=FAINT, linewidth=0.6)
            ax.tick_params(labelsize=8)
            ax.tick_params(axis="y", length=0)
            ax.set_title(label_text(case).replace(":", "\n", 1), fontsize=9)
            ax.set_xlabel(axis_name(metric).replace(", ", ",\n"), fontsize=8)
            if within == (0, 1):
                ax.set(xlim=(-0.04, 1.04), xticks=[0, 0.5, 1], xticklabels=["0", "0.5", "1"])
            else:
                ax.locator_params("x", nbins=3)
                if metric not in SCORES and ax is not axes[0]:
                    ax.sharex(axes[0])
                    ax.autoscale(axis="x")
        for ax in axes[len(cases) :]:
            ax.set_visible(False)
    grid[0, 0].set_yticks(range(len(names)), names)
    grid[0, 0].set_ylim(len(names) - 0.5, -0.5)
    return figure


def _draw(ax: Axes, row: int, runs: pd.DataFrame, metric: str, within: tuple[float, float]) -> None:
    values = runs[metric].to_numpy(float)
    values, colour = values[np.isfinite(values)], COLOURS[row % len(COLOURS)]
    if not len(values):
        ends = set(runs["status"])
        word = " or ".join(sorted(ends)) if ends and "ok" not in ends else "n/a"
        place = ax.get_yaxis_transform()
        ax.text(0.04, row, word, transform=place, va="center", size=7, color=INK, alpha=0.6)
        return
    _, mean, low, high = estimate(values[:, None], within=within)
    ax.scatter(values, np.full(len(values), row + 0.24), 5, colour, alpha=0.45, linewidths=0)
    ax.hlines(row, low, high, colors=colour, linewidth=1.5)
    ax.plot(mean, row, "o", color=colour, markersize=4.5)

"""Precision against recall."""

import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.measures import RETURNED
from grnopt.plots.style import axes_or_new

from .heatmap import scope
from .lines import SIZE, by_entrant, draw_mean, finish, finished_runs, own_rows

_MOST_CURVES = 7


def has_rankings(runs: pd.DataFrame) -> bool:
    return "average_precision" in runs and bool(runs["average_precision"].notna().any())


def plot_precision_recall(comparison: Comparison, ax: Axes | None) -> Axes:
    runs, metric = finished_runs(comparison), comparison.ranking_metric
    if not has_rankings(runs):
        raise GrnoptError("Precision and recall need a truth. Give one to a Case.")
    runs = runs[runs[metric].notna()]
    n_cases = runs["case"].nunique()
    groups = [
        (label if own["case"].nunique() == n_cases else f"{label}, some cases", own)
        for label, own in by_entrant(runs)
    ]
    title = scope(runs)
    if len(groups) > _MOST_CURVES:
        title += f": the best {_MOST_CURVES} of {len(groups)}"
        groups = sorted(groups, key=lambda group: -group[1][metric].mean())[:_MOST_CURVES]
    ax, column = axes_or_new(ax, *SIZE), "returned_precision" if metric == RETURNED else "precision"
    for label, own in groups:
        curves = own_rows(comparison, comparison.curves, own)
        recalls = curves["recall"].unique()
        values = curves[column].to_numpy(float).reshape(-1, len(recalls))
        name = f"{label} (AP {own[metric].mean():.2f})"
        draw_mean(ax, recalls, values, name, (0, 1), band=n_cases == 1 and len(groups) <= 3)
    chance = ((runs["tp"] + runs["fn"]) / runs[["tp", "fp", "fn", "tn"]].sum(axis=1)).mean()
    ax.hlines(chance, 0, 1, colors="grey", linestyles=":", linewidth=1, label="chance")
    ax.set(xlim=(0, 1), ylim=(0, 1.02))
    return finish(
        ax, "Recall", "Precision, as returned" if metric == RETURNED else "Precision", title
    )

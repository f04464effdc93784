"""A metric's means as a grid of colours."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.measures import direction
from grnopt.plots.style import INK, axes_or_new

from .lines import axis_name, by_entrant, finished_runs, label_text, shared_labels

_MOST_NAMED_ROWS = 16
_ROWS = ("model", "scorer", "discretizer", "budget")


def chosen_metric(comparison: Comparison, metric: str | None) -> str:
    """By default the network's F1; but outside methods are known by their rankings."""
    first = comparison.ranking_metric if (comparison.records["method"] != "").any() else "f1"
    defaults = (name for name in (first, "prediction_error") if name in comparison.metrics)
    return comparison.check_metric(metric or next(defaults, "seconds"))


def refuse_mixed_scores(runs: pd.DataFrame, metric: str) -> None:
    scored = runs[runs["method"] == ""]
    mixed = {"score": ["scorer", "case"], "regret": ["scorer"]}.get(metric, [])
    if any(scored[axis].nunique() > 1 for axis in mixed):
        raise GrnoptError(
            f"{metric.capitalize()}s of different {'s or '.join(mixed)}s cannot be set side by "
            f"side. Choose another metric, or one {' and '.join(mixed)} with select."
        )


def scope(runs: pd.DataFrame) -> str:
    n_cases = runs["case"].nunique()
    return (
        f"Mean of {n_cases} cases"
        if n_cases > 1
        else shared_labels(runs, ["case", "model", "scorer"])
    )


def plot_heatmap(comparison: Comparison, metric: str | None, ax: Axes | None) -> Axes:
    runs, metric = comparison.records, chosen_metric(comparison, metric)
    refuse_mixed_scores(finished_runs(comparison), metric)
    titled = (runs[["pairing", "method"]] != "").any(axis=None)
    labels, names, values = (_by_case if titled else _by_searcher)(runs, metric)

    ax = axes_or_new(ax, min(4 + 0.7 * len(names), 12), min(1.6 + 0.4 * len(labels), 9))
    sign = (
        comparison.design.sign(runs["scorer"].iloc[0]) if metric == "score" else direction(metric)
    )
    image = ax.imshow(values, cmap="viridis_r" if sign < 0 else "viridis", aspect="auto")
    bar = ax.figure.colorbar(image, ax=ax, label=axis_name(metric), pad=0.02)
    bar.ax.tick_params(labelsize=9)
    bar.ax.spines[:].set_visible(False)
    if len(labels) <= _MOST_NAMED_ROWS:
        for (row, column), value in np.ndenumerate(values):
            dark = np.isfinite(value) and np.sum(image.to_rgba(np.array(value))[:3]) < 1.45
            text = f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"
            text = text if np.isfinite(value) else "n/a"
            ax.text(column, row, text, ha="center", va="center", size=8, c="w" if dark else INK)
    slant = sum(map(len, names)) > 30
    ax.set_xticks(range(len(names)), names, rotation=30 * slant, ha="right" if slant else "center")
    every = -(-len(labels) // _MOST_NAMED_ROWS)
    ax.set_yticks(range(0, len(labels), every), labels[::every])
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
    if not titled:
        rows = [axis for axis in _ROWS if runs[axis].nunique() > 1] or ["scorer"]
        ax.set(xlabel="Searcher", ylabel=" + ".join(rows).capitalize())
        ax.set_title(scope(runs[runs[metric].notna()]), fontsize=10, loc="left")
    return ax


def _by_case(runs: pd.DataFrame, metric: str) -> tuple[list[str], list[str], Floats]:
    cases, groups = list(dict.fromkeys(runs["case"])), list(by_entrant(runs))
    means = [dict(own.groupby("case", sort=False)[metric].mean()) for _, own in groups]
    values = np.array([[own.get(case, np.nan) for case in cases] for own in means])
    return [name for name, _ in groups], list(map(label_text, cases)), values


def _by_searcher(runs: pd.DataFrame, metric: str) -> tuple[list[str], list[str], Floats]:
    rows = list(by_entrant(runs.assign(searcher="default")))
    columns = list(
        by_entrant(runs.assign(model="default", scorer="default", discretizer="", budget=""))
    )
    # A mean over only the cases that a pairing could serve would not be fair to the others.
    n_cases = max(runs.loc[runs[metric].notna(), "case"].nunique(), 1)

    def mean(cell: pd.DataFrame) -> float:
        return float(
            cell.groupby("case", sort=False)[metric].mean().sum(min_count=n_cases) / n_cases
        )

    values = [[mean(row[row.index.isin(own.index)]) for _, own in columns] for _, row in rows]
    return [name for name, _ in rows], [name for name, _ in columns], np.array(values)

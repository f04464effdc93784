"""A comparison's metrics: by pairing, along a swept option, and as precision against recall."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.errors import GrnoptError, suggest
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.grid import LABELS, PAIRING, option_columns
from grnopt.plots.style import INK, axes_or_new
from grnopt.scoring.scorer import Scorer

from .lines import draw_mean, finish, label_text, metric_name, named_groups, shared_labels
from .progress import finished_runs

_MOST_CURVES = 7
_MOST_NAMED_ROWS = 16
_LOWER_IS_BETTER = ("fp", "fn", "seconds", "n_evaluations")


def _metric(comparison: Comparison, metric: str | None) -> str:
    defaults = (name for name in ("f1", "prediction_error") if name in comparison.metrics)
    return comparison.check_metric(metric or next(defaults, "seconds"))


def _refuse_mixed_scores(runs: pd.DataFrame, metric: str) -> None:
    if metric == "score" and (runs["scorer"].nunique() > 1 or runs["case"].nunique() > 1):
        raise GrnoptError(
            "Scores of different scorers or cases cannot be set side by side. "
            "Choose a metric, or one scorer and case with select."
        )


def plot_heatmap(comparison: Comparison, metric: str | None, ax: Axes | None) -> Axes:
    runs, metric = comparison.runs, _metric(comparison, metric)
    _refuse_mixed_scores(finished_runs(comparison), metric)
    searchers, labels, rows = pd.unique(runs["searcher"]), [], []
    # A mean over only the cases that a pairing could serve would not be fair to the others.
    n_cases = runs.loc[runs[metric].notna(), "case"].nunique()
    for label, own in named_groups(runs, PAIRING[:2]):
        by_case = own.groupby(["searcher", "case"], sort=False)[metric].mean()
        means = by_case.groupby(level=0, sort=False).sum(min_count=n_cases or 1) / (n_cases or 1)
        labels.append(label)
        rows.append(means.reindex(searchers).to_numpy(float))
    values = np.array(rows)

    ax = axes_or_new(ax, min(3.2 + 0.7 * len(searchers), 12), min(1.6 + 0.4 * len(rows), 9))
    scorer = comparison.plugins["scorer"][runs["scorer"].tolist()[0]]
    lower = metric in _LOWER_IS_BETTER or metric.endswith("error")
    lower |= metric == "score" and isinstance(scorer, Scorer) and not scorer.higher_is_better
    image = ax.imshow(values, cmap="viridis_r" if lower else "viridis", aspect="auto")
    bar = ax.figure.colorbar(image, ax=ax, label=metric_name(metric), pad=0.02)
    bar.ax.tick_params(labelsize=9)
    bar.ax.spines[:].set_visible(False)
    if len(rows) <= _MOST_NAMED_ROWS:
        for (row, column), value in np.ndenumerate(values):
            dark = np.isfinite(value) and np.sum(image.to_rgba(np.array(value))[:3]) < 1.45
            text = f"{value:.3f}" if abs(value) < 10 else f"{value:,.1f}"
            text = text if np.isfinite(value) else "n/a"
            ax.text(column, row, text, ha="center", va="center", size=8, c="w" if dark else INK)
    names = [label_text(label) for label in searchers]
    slant = sum(map(len, names)) > 30
    ax.set_xticks(range(len(names)), names, rotation=30 * slant, ha="right" if slant else "center")
    every = -(-len(rows) // _MOST_NAMED_ROWS)
    ax.set_yticks(range(0, len(rows), every), labels[::every])
    ax.tick_params(length=0, labelsize=9)
    ax.spines[:].set_visible(False)
    ax.set(xlabel="Searcher", ylabel="Scorer" if runs["model"].nunique() == 1 else "Model + scorer")
    ax.set_title(_scope(runs[runs[metric].notna()]), fontsize=10, loc="left")
    return ax


def _scope(runs: pd.DataFrame) -> str:
    n_cases = runs["case"].nunique()
    return f"Mean of {n_cases} cases" if n_cases > 1 else shared_labels(runs, LABELS[:2])


def swept_options(comparison: Comparison) -> dict[str, str]:
    """The columns of the runs that hold a numeric option with several values, and its kind."""
    return {
        name: kind
        for kind in PAIRING
        for name in option_columns(comparison.plugins[kind])
        if comparison.runs[name].dtype.kind in "if" and comparison.runs[name].nunique() > 1
    }


def plot_sweep(comparison: Comparison, option: str, metric: str | None, ax: Axes | None) -> Axes:
    runs, metric, swept = (
        finished_runs(comparison),
        _metric(comparison, metric),
        swept_options(comparison),
    )
    matches = [name for name, kind in swept.items() if name in (option, f"{kind}_{option}")]
    if len(matches) != 1:
        raise GrnoptError(f"{option!r} is not one option that varies. {suggest(option, swept)}")
    column, kind = matches[0], swept[matches[0]]
    runs = runs.dropna(subset=[column, metric])
    _refuse_mixed_scores(runs, metric)

    # Plugins that differ only in this option share a line.
    others = {
        name: own
        for name, own in option_columns(comparison.plugins[kind]).items()
        if name != column
    }
    families = {
        label: " ".join(
            [plugin.name]
            + [
                f"{name.partition('_')[2]}={own[label]}"
                for name, own in others.items()
                if label in own
            ]
        )
        for label, plugin in comparison.plugins[kind].items()
        if plugin is not None
    }
    runs = runs.assign(**{kind: runs[kind].map(families)})
    ax = axes_or_new(ax, 5, 3.6)
    for label, own in named_groups(runs, [*(name for name in LABELS[:4] if name != kind), kind]):
        table = own.pivot_table(metric, "seed", column, dropna=False)
        draw_mean(ax, table.columns.to_numpy(float), table.to_numpy(float), label)
    title = shared_labels(runs, LABELS[:4])
    return finish(ax, column.partition("_")[2], metric_name(metric), title)


def plot_precision_recall(comparison: Comparison, ax: Axes | None) -> Axes:
    runs = finished_runs(comparison)
    if "average_precision" not in runs or runs["average_precision"].isna().all():
        raise GrnoptError("Precision and recall need a truth. Give one to a Case.")
    runs = runs[runs["average_precision"].notna()]
    n_cases = runs["case"].nunique()
    groups = [
        (label if own["case"].nunique() == n_cases else f"{label}, some cases", own)
        for label, own in named_groups(runs, PAIRING)
    ]
    title = _scope(runs)
    if len(groups) > _MOST_CURVES:
        title += f": the best {_MOST_CURVES} of {len(groups)} pairings"
        groups = sorted(groups, key=lambda g: -g[1]["average_precision"].mean())[:_MOST_CURVES]
    ax = axes_or_new(ax, 5, 3.6)
    for label, own in groups:
        curves = comparison.curves.merge(own[LABELS])
        recalls = curves["recall"].unique()
        values = curves["precision"].to_numpy(float).reshape(-1, len(recalls))
        name = f"{label} (AP {own['average_precision'].mean():.2f})"
        draw_mean(ax, recalls, values, name, band=n_cases == 1 and len(groups) <= 3)
    chance = ((runs["tp"] + runs["fn"]) / runs[["tp", "fp", "fn", "tn"]].sum(axis=1)).mean()
    ax.hlines(chance, 0, 1, colors="grey", linestyles=":", linewidth=1, label="chance")
    ax.set(xlim=(0, 1), ylim=(0, 1.02))
    return finish(ax, "Recall", "Precision", title)

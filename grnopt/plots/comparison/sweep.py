"""A metric against a number that varies: a plugin's option, the budget or a case's property."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.errors import GrnoptError, suggest
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.measures import range_of
from grnopt.plots.style import axes_or_new, literal

from .heatmap import chosen_metric, refuse_mixed_scores
from .lines import (
    SIZE,
    axis_name,
    by_entrant,
    draw_mean,
    finish,
    finished_runs,
    label_text,
    shared_labels,
)

_LOG_FROM = 30  # the largest budget over the smallest


def swept_options(comparison: Comparison) -> dict[str, str]:
    """The columns of the runs that hold several numbers, each with the axis that it varies on."""
    runs = comparison.records
    swept = {
        name: axis
        for axis, columns in comparison.design.options.items()
        for name in columns
        if runs[name].dtype.kind in "if"
    }
    swept |= {"budget": "budget"} if "budget" in comparison.design.asked else {}
    return {name: axis for name, axis in swept.items() if numbers(runs, name).nunique() > 1}


def numbers(runs: pd.DataFrame, column: str) -> pd.Series[float]:
    return pd.to_numeric(runs[column].replace("", "none"), errors="coerce")


def plot_sweep(comparison: Comparison, option: str, metric: str | None, ax: Axes | None) -> Axes:
    runs, swept = finished_runs(comparison), swept_options(comparison)
    metric = chosen_metric(comparison, metric)
    matches = [name for name, axis in swept.items() if name in (option, f"{axis}_{option}")]
    if len(matches) != 1:
        raise GrnoptError(f"{option!r} is not one option that varies. {suggest(option, swept)}")
    column, axis = matches[0], swept[matches[0]]
    x = numbers(runs, column)
    # A method has no options and no budget, so it is a level line.
    runs = runs[(x.notna() | ((runs["method"] != "") & (axis != "case"))) & runs[metric].notna()]
    if runs.empty:
        raise GrnoptError(f"No run has both a {option} and a value for {metric}.")
    refuse_mixed_scores(runs, metric)

    families = _families(comparison, axis, column)
    runs = runs.assign(**{axis: runs[axis].map(lambda label: families.get(label, ""))})
    ax, everywhere = axes_or_new(ax, *SIZE), np.unique(x.dropna().to_numpy(float))
    for case, block in runs.groupby("case", sort=False):
        groups = list(by_entrant(block))
        for name, own in groups:
            places = x[own.index].fillna(everywhere[0])
            table = own[metric].groupby([own["seed"], places]).mean().unstack()
            at, values = table.columns.to_numpy(float), table.to_numpy(float)
            if x[own.index].isna().all():
                at, values = everywhere, values.repeat(len(everywhere), axis=1)
            parts = [label_text(case)] * (runs["case"].nunique() > 1)
            label = " + ".join(parts + [name] * (len(groups) > 1 or not parts))
            draw_mean(ax, at, values, label, range_of(metric, comparison.design.metrics))
    if axis == "budget" and everywhere[-1] >= _LOG_FROM * everywhere[0]:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter("{x:g}")
    title = shared_labels(runs, ["case", "model", "scorer", "searcher"])
    return finish(ax, literal(column.removeprefix(f"{axis}_")), axis_name(metric), title)


def _families(comparison: Comparison, axis: str, column: str) -> dict[Hashable, Hashable]:
    """Labels that differ only in this column share a line. For each, that of its line."""
    design = comparison.design
    if axis == "budget":
        return {}
    heads: dict[Hashable, Hashable] = (
        dict(design.families)
        if axis == "case"
        else {label: plugin.name for label, plugin in design.plugins[axis].items() if plugin}
    )
    for name, own in design.options[axis].items():
        for label, value in own.items() if name != column else ():
            heads[label] = f"{heads[label]} {name.removeprefix(f'{axis}_')}={value}"
    return heads

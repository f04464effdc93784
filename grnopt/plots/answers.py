"""Predicted courses and effects, with their bands."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.errors import GrnoptError
from grnopt.inference.result import Result

from .network import checked_genes
from .style import ACTIVATES, INK, PALETTE, REPRESSES, axes_or_new, literal, name_ticks, tidy

_MOST_EFFECTS = 20


def plot_courses(
    result: Result, courses: pd.DataFrame, genes: Iterable[str] | None, ax: Axes | None
) -> Axes:
    """Without `genes`, those that move most."""
    _check(courses, "time", "predict")
    by_gene = courses.sort_values("time", kind="stable").groupby("gene", sort=False)
    spans = (by_gene["mean"].max() - by_gene["mean"].min()).nlargest(len(PALETTE) - 2)
    chosen = (
        list(spans.index) if genes is None else checked_genes(list(courses["gene"].unique()), genes)
    )
    ax = axes_or_new(ax, 7, 4)
    for i, gene in enumerate(chosen):
        own, colour = by_gene.get_group(gene), PALETTE[i % len(PALETTE)]
        ax.fill_between(own["time"], own["low"], own["high"], color=colour, alpha=0.15, lw=0)
        ax.plot(own["time"], own["mean"], color=colour, marker=".", label=literal(gene))
    unit = result.source and result.source.unit
    ax.set(xlabel=f"time ({literal(unit)})" if unit else "time", ylabel=_level(result))
    ax.legend(frameon=False, loc="upper left", bbox_to_anchor=(1, 1))
    tidy(ax)
    return ax


def plot_effects(
    result: Result, effects: pd.DataFrame, genes: Iterable[str] | None, ax: Axes | None
) -> Axes:
    """Without `genes`, those that move most."""
    _check(effects, "baseline", "effects")
    table = effects.set_index("gene")
    moves = (table["mean"] - table["baseline"]).abs().nlargest(_MOST_EFFECTS)
    table = table.loc[moves.index if genes is None else checked_genes(list(table.index), genes)]
    ax, rows = axes_or_new(ax, 6, 1.4 + 0.25 * len(table)), np.arange(len(table))
    colours = np.where(table["mean"] < table["baseline"], REPRESSES, ACTIVATES).tolist()
    if table["low"].notna().any():
        ax.hlines(rows, table["low"], table["high"], colours, lw=6, alpha=0.25, label="90% band")
    ax.scatter(table["baseline"], rows, facecolors="none", edgecolors=INK, label="without clamps")
    ax.scatter(table["mean"], rows, color=colours, zorder=3, label="with them")
    name_ticks(ax.yaxis, table.index)
    ax.set(xlabel=f"settled {_level(result)}", ylim=(len(table) - 0.5, -0.5))
    ax.legend(frameon=False, ncols=3, loc="lower center", bbox_to_anchor=(0.5, 1))
    tidy(ax)
    return ax


def _check(table: object, column: str, method: str) -> None:
    if not (isinstance(table, pd.DataFrame) and {"gene", column, "mean"} <= {*table}):
        raise GrnoptError(f"This plot takes the table that result.{method} returns.")


def _level(result: Result) -> str:
    return "probability of being on" if result.thresholds is None else "level"

"""The search's progress."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import StrMethodFormatter

from grnopt.inference.result import Result

from .style import PALETTE, axes_or_new, literal, tidy


def plot_history(result: Result, ax: Axes | None) -> Axes:
    ax = axes_or_new(ax, 6, 3.6)
    spent = result.history["evaluation"].to_numpy()
    best = result.history["best_score"].to_numpy()
    end = max(result.n_evaluations, spent.max(initial=1))
    ax.step(
        np.append(spent, end)[: len(best) + len(best[-1:])],
        np.append(best, best[-1:]),
        where="post",
        color=PALETTE[len(ax.lines) % len(PALETTE)],  # so that runs can share the Axes
        marker="o",
        markersize=3,
        markevery=slice(len(best)),
        label=literal(result.settings["searcher"]),
    )
    if end >= 100:
        ax.set_xscale("log")
        ax.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    ax.set_xlabel("evaluations")
    ax.set_ylabel(f"best {literal(result.settings['scorer'])} score")
    ax.legend(frameon=False)
    tidy(ax)
    return ax

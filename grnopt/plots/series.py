"""The data as a heat map, with their gaps."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Colormap, Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator

from grnopt._base.arrays import Floats
from grnopt.data.series import TimeSeries

from .style import INK, axes_or_new, literal, name_ticks

_GAP = "#B5B5B5"
_MOST_SERIES_MARKED = 40


def drawn_rows(data: TimeSeries) -> TimeSeries:
    """A row for every step, or one for every sample if they do not all lie on the grid."""
    return data.on_steps() if data.on_grid and not data.steady.any() else data


def plot_series(data: TimeSeries, ax: Axes | None = None) -> Axes:
    """Each gene from its lowest value to its highest."""
    data = drawn_rows(data)
    low, high = np.fmin.reduce(data.values), np.fmax.reduce(data.values)
    # A gene that never changes is drawn as off if it is 0, and otherwise as on.
    low = np.where(high > low, low, high - (high != 0))
    scaled = (data.values - low) / np.where(high > low, high - low, 1)
    ax = heat_map(scaled, data, "viridis", Normalize(0, 1), ax)
    bar = ax.figure.colorbar(
        ScalarMappable(Normalize(0, 1), "viridis"), cax=ax.inset_axes((1.015, 0, 0.018, 1))
    )
    bar.set_ticks([0, 1], labels=["gene's\nlowest", "gene's\nhighest"], fontsize=8)
    if np.isnan(scaled).any():
        key(ax, [], f"not measured ({np.isnan(scaled).mean():.0%})")
    return ax


def heat_map(
    cells: Floats,
    data: TimeSeries,
    colours: str | Colormap,
    norm: Normalize,
    ax: Axes | None,
) -> Axes:
    """A row for each gene and a column for each row of the data. NaN shows as a gap."""
    n_genes = len(data.genes)
    ax = axes_or_new(ax, 9, min(1.7 + 0.22 * n_genes, max(7.5, 1.7 + 0.09 * n_genes), 12))
    ax.set_facecolor(_GAP)
    ax.imshow(cells.T, colours, norm, aspect="auto", interpolation="nearest")
    name_ticks(ax.yaxis, data.genes)
    ax.tick_params(axis="y", length=0)
    bounds, times = data.bounds, data.times
    if len(data.names) == 1:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
        ax.xaxis.set_major_formatter(
            FuncFormatter(lambda x, _: f"{times[int(x)]:g}" if 0 <= x < len(times) else "")
        )
        ax.set_xlabel("time")
        return ax
    every = -(-len(data.names) // _MOST_SERIES_MARKED)
    if every == 1:
        for colour, width in ("white", 3), (INK, 1):  # visible on any cell
            ax.vlines(bounds[1:-1] - 0.5, -0.5, n_genes - 0.5, colors=colour, linewidth=width)
    middles = [(start + stop - 1) / 2 for start, stop in pairwise(bounds)][::every]
    labels = [literal(name) for name in data.names[::every]]
    ax.set_xticks(middles, labels, fontsize=9, rotation=90 * (sum(map(len, labels)) > 80))
    span = f"times {np.fmin.reduce(times):g} to {np.fmax.reduce(times):g}"
    ax.set_xlabel("steady states" if data.steady.all() else f"series, each in time order ({span})")
    return ax


def key(ax: Axes, entries: Sequence[tuple[str, str]], gap: str) -> None:
    """A legend above the heat map for these colours and labels, and for the gaps."""
    patches = [
        Patch(facecolor=colour, edgecolor=INK, linewidth=0.4, label=label)
        for colour, label in [*entries, (_GAP, gap)]
    ]
    ax.legend(
        handles=patches,
        loc="lower left",
        bbox_to_anchor=(0, 1),
        ncols=len(patches),
        frameon=False,
        fontsize=8,
        handlelength=1.2,
        columnspacing=1.2,
    )

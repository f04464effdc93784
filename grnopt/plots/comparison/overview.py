"""One figure of a whole comparison."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.plots.style import new_figure

from .lines import finished_runs
from .progress import score_units, searched_runs
from .rankings import has_rankings
from .sweep import numbers, swept_options

_MOST_PROGRESS_ROWS = 4
_MOST_GROUPS = 24  # cases and scorers that are looked at for those rows


def plot_overview(comparison: Comparison) -> Figure:
    """The metrics first, then a row for each of the first cases and scorers: the regret where
    searchers meet, and else the score."""
    runs, searched = finished_runs(comparison), searched_runs(comparison)
    panels: list[Callable[..., object]] = [comparison.plot_heatmap]
    if has_rankings(runs):
        panels.append(comparison.plot_precision_recall)
    sweeps = [name for name in swept_options(comparison) if numbers(runs, name).nunique() > 2]
    panels += [partial(comparison.plot_sweep, name) for name in sweeps]
    if len(panels) % 2:
        panels.append(partial(comparison.plot_heatmap, "seconds"))
    groups = searched[score_units(searched)].drop_duplicates().to_dict("records")
    parts = [comparison.select(**{str(axis): g[axis] for axis in g}) for g in groups[:_MOST_GROUPS]]
    met = [p.plot_regret for p in parts if p.compares_searchers and p.runs["regret"].notna().any()]
    # Beside outside methods, the course of a lone search is of little interest.
    alone = [part.plot_progress for part in parts] if len(searched) == len(runs) else []
    for draw in (met or alone)[: 1 if sweeps else _MOST_PROGRESS_ROWS]:
        panels += [partial(draw, x) for x in ("evaluations", "seconds")]
    figure = new_figure(13, 3.5 * len(panels) / 2)
    rows = figure.subfigures(len(panels) // 2, 2, squeeze=False)
    for panel, part in zip(panels, rows.flat, strict=True):
        panel(ax=part.add_subplot())
    return figure

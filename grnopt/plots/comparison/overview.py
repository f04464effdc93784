"""One figure of a whole comparison."""

from collections.abc import Callable
from functools import partial

from matplotlib.figure import Figure

from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.plots.style import new_figure

from .metrics import swept_options
from .progress import finished_runs, score_units

_MOST_PROGRESS_ROWS = 4


def plot_overview(comparison: Comparison) -> Figure:
    """The metrics first, then a row of progress for each of the first cases and scorers."""
    runs = finished_runs(comparison)
    panels: list[Callable[..., object]] = [comparison.plot_heatmap]
    if "average_precision" in runs and runs["average_precision"].notna().any():
        panels.append(comparison.plot_precision_recall)
    sweeps = [name for name in swept_options(comparison) if runs[name].nunique() > 2]
    panels += [partial(comparison.plot_sweep, name) for name in sweeps]
    if len(panels) % 2:
        panels.append(partial(comparison.plot_heatmap, "seconds"))
    groups = runs[score_units(runs)].drop_duplicates().to_dict("records")
    for labels in groups[: 1 if sweeps else _MOST_PROGRESS_ROWS]:
        part = comparison.select(**{str(axis): label for axis, label in labels.items()})
        panels += [partial(part.plot_progress, x) for x in ("evaluations", "seconds")]
    figure = new_figure(11, 3.5 * len(panels) / 2)
    for draw, ax in zip(panels, figure.subplots(len(panels) // 2, 2).flat, strict=True):
        draw(ax=ax)
    return figure

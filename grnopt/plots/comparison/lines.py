"""What the plots of a comparison share: named lines with confidence bands."""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.arrays import Floats
from grnopt._base.errors import GrnoptError
from grnopt.evaluation.comparison.comparison import Comparison
from grnopt.evaluation.comparison.entrants import AXES, Entrant, short_names
from grnopt.evaluation.comparison.grid import DEFAULT
from grnopt.evaluation.comparison.measures import BUILT_IN, metric_name
from grnopt.evaluation.comparison.summary import estimate
from grnopt.plots.style import PALETTE, literal, tidy

COLOURS = PALETTE[:-1]  # yellow is too pale for a line
#: Inches for a plot of lines, with its legend beside it.
SIZE = 6.8, 3.6

_DASHES = ("-", "--", ":", "-.")


def finished_runs(comparison: Comparison) -> pd.DataFrame:
    runs = comparison.records[comparison.records["status"] == "ok"]
    if runs.empty:
        raise GrnoptError("No run has a result, so there is nothing to plot. See runs['reason'].")
    return runs


def label_text(label: object) -> str:
    """A label for display. Each option is shortened on its own, so that the last still shows."""
    name, colon, options = str(label).partition(":")
    return literal(name) + colon + ", ".join(map(literal, options.split(",")))


def joined(labels: Iterable[Hashable]) -> str:
    return " + ".join(map(label_text, labels))


def axis_name(metric: str) -> str:
    return metric_name(metric) if metric in BUILT_IN else literal(metric)


def by_entrant(runs: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """The runs of each pairing or method, named by what tells it from the others."""
    groups = list(runs.groupby(AXES, sort=False))
    names = short_names(labels for labels, _ in groups)
    return ((joined(names[Entrant._make(labels)]), own) for labels, own in groups)


def own_rows(comparison: Comparison, table: pd.DataFrame, runs: pd.DataFrame) -> pd.DataFrame:
    """The rows of a table such as the histories that belong to these runs."""
    labels = comparison.labels
    return table.astype(dict.fromkeys(labels, object)).merge(runs[labels].astype(object))


def shared_labels(table: pd.DataFrame, columns: Sequence[str]) -> str:
    """A title: the labels that all rows have in common."""
    common = [table[name].iloc[0] for name in columns if table[name].nunique() == 1]
    return ", ".join(label_text(label) for label in common if label not in (DEFAULT, ""))


def draw_mean(
    ax: Axes,
    x: Floats,
    values: Floats,
    label: str,
    within: tuple[float, float] = (-math.inf, math.inf),
    *,
    band: bool = True,
) -> None:
    """The mean of the rows of `values`, in the Axes' next style, and its 95% interval."""
    _, mean, low, high = estimate(values, within=within)
    cycle, place = divmod(len(ax.lines), len(COLOURS))
    colour, dashes = COLOURS[place], _DASHES[cycle % len(_DASHES)]
    ax.plot(x, mean, dashes, color=colour, label=label, lw=1.6, marker="o" * (len(x) < 16), ms=3.5)
    if band:
        ax.fill_between(x, low, high, color=colour, alpha=0.15, linewidth=0)


def finish(ax: Axes, x: str, y: str, title: str) -> Axes:
    """The legend stands beside the Axes, where it can cover no line."""
    tidy(ax)
    ax.set(xlabel=x, ylabel=y)
    ax.set_title(title, fontsize=10, loc="left")
    size, columns = 8 if len(ax.lines) <= len(COLOURS) else 7, 1 + len(ax.lines) // 21
    ax.legend(fontsize=size, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    return ax

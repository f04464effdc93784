"""What the plots of a comparison share: named lines with confidence bands."""

from collections.abc import Iterator, Sequence

import pandas as pd
from matplotlib.axes import Axes

from grnopt._base.arrays import Floats
from grnopt.evaluation.comparison.summary import mean_and_margin
from grnopt.plots.style import PALETTE, literal, tidy

_DASHES = ("-", "--", ":", "-.")
_COLOURS = PALETTE[:-1]  # yellow is too pale for a line


def label_text(label: object) -> str:
    """A label for display. Each option is shortened on its own, so that the last still shows."""
    return ", ".join(literal(part) for part in str(label).split(","))


def named_groups(table: pd.DataFrame, columns: Sequence[str]) -> Iterator[tuple[str, pd.DataFrame]]:
    """The rows by these columns, each group named by those that vary, or else by the last."""
    telling = [name for name in columns if table[name].nunique() > 1] or [columns[-1]]
    for labels, rows in table.groupby(telling, sort=False):
        yield " + ".join(label_text(label) for label in labels), rows


def shared_labels(table: pd.DataFrame, columns: Sequence[str]) -> str:
    """A title: the labels that all rows have in common."""
    common = [label_text(table[name].iloc[0]) for name in columns if table[name].nunique() == 1]
    return ", ".join(label for label in common if label != "default")


def draw_mean(ax: Axes, x: Floats, values: Floats, label: str, *, band: bool = True) -> None:
    """The mean of the rows of `values`, in the Axes' next style, and its 95% interval."""
    _, mean, margin = mean_and_margin(values)
    cycle, place = divmod(len(ax.lines), len(_COLOURS))
    colour, dashes = _COLOURS[place], _DASHES[cycle % len(_DASHES)]
    ax.plot(x, mean, dashes, color=colour, label=label, lw=1.6, marker="o" * (len(x) < 16), ms=3.5)
    if band:
        ax.fill_between(x, mean - margin, mean + margin, color=colour, alpha=0.15, linewidth=0)


def finish(ax: Axes, x: str, y: str, title: str) -> Axes:
    tidy(ax)
    ax.set(xlabel=x, ylabel=y)
    ax.set_title(title, fontsize=10, loc="left")
    if len(ax.lines) > len(_COLOURS):
        columns = 1 + len(ax.lines) // 21
        ax.legend(fontsize=7, frameon=False, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    else:
        ax.legend(fontsize=8, edgecolor="none", framealpha=0.8)
    return ax


def metric_name(metric: str) -> str:
    """A column's name as the label of an axis."""
    if metric in ("f1", "auroc", "tp", "fp", "fn", "tn"):
        return metric.upper()
    return metric.removeprefix("n_").replace("_", " ").capitalize()

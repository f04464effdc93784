"""The look that all plots share. Styles are set on each Axes, never in matplotlib's rcParams."""

import io
from collections.abc import Iterable, Sequence
from pathlib import PurePath
from typing import Any

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

#: Okabe and Ito's colours, which stay apart for colour-blind readers.
PALETTE = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
ACTIVATES, REPRESSES, UNSIGNED = PALETTE[0], PALETTE[1], "#7A7A7A"
INK, FAINT = "#222222", "#E3E3E3"

_LONGEST_LABEL = 28


def literal(name: object) -> str:
    """A user's name as a label: never maths, on one line, and cut short if very long."""
    text = " ".join(str(name).split())
    if len(text) > _LONGEST_LABEL:
        text = text[: _LONGEST_LABEL - 1] + "…"
    # A legend leaves out labels that start with an underscore.
    return " " * text.startswith("_") + text.replace("$", r"\$")


def new_figure(width: float, height: float) -> Figure:
    """A figure of this size in inches, which notebooks and `plt.show()` display."""
    import matplotlib.pyplot as plt

    return plt.figure(figsize=(width, height), layout="constrained")


def axes_or_new(ax: Axes | None, width: float, height: float) -> Axes:
    """The user's Axes, or those of a new figure."""
    return new_figure(width, height).add_subplot() if ax is None else ax


def tidy(ax: Axes, *, grid: bool = True) -> None:
    """Drop the box, and put a faint grid behind the data."""
    ax.spines[["top", "right"]].set_visible(False)
    ax.tick_params(labelsize=9, colors=INK)
    ax.set_axisbelow(True)
    if grid:
        ax.grid(color=FAINT, linewidth=0.6)


def name_ticks(axis: Axis, names: Iterable[object], most: int = 120, **text: Any) -> None:
    """Label positions 0, 1, ... with the names; of more than `most`, only every so many."""
    labels: Sequence[object] = list(names)
    ticks = range(0, len(labels), -(-len(labels) // most))
    size = 9 if len(ticks) <= 30 else 6
    axis.set_ticks(ticks, [literal(labels[i]) for i in ticks], fontsize=size, **text)


def images(figure: Figure, *names: str) -> dict[str, bytes]:
    """The figure in the format of each file name. It is then closed."""
    from matplotlib.pyplot import close

    files = {name: io.BytesIO() for name in names}
    with rc_context({"pdf.fonttype": 42}):  # journals refuse the default, Type 3
        for name, file in files.items():
            figure.savefig(file, format=PurePath(name).suffix[1:].lower(), dpi=150)
    close(figure)
    return {name: file.getvalue() for name, file in files.items()}

"""A summary as a table for a paper: in CSV, Markdown or LaTeX."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from grnopt._base.files import table_text

from .entrants import AXES, Entrant, short_names
from .measures import RETURNED, SCORES, direction, metric_name

FORMS = {"csv": "table.csv", "markdown": "table.md", "latex": "table.tex"}

_FIGURES = ["n", "mean", "low", "high", "baseline", "difference", "p", "p_adjusted"]
_SYMBOLS = {
    "\\": "backslash",
    "~": "asciitilde",
    "^": "asciicircum",
    "<": "less",
    ">": "greater",
    "|": "bar",
    "`": "asciigrave",
}
_LATEX = str.maketrans(
    {mark: f"\\{mark}" for mark in "&%$#_{}"}
    | {mark: f"\\text{name}{{}}" for mark, name in _SYMBOLS.items()}
)


class Figure(NamedTuple):
    """A cell of numbers. Any other cell is text, and is escaped."""

    mean: str
    interval: str
    best: bool
    starred: bool


Row = Sequence[str | Figure]
Blocks = Sequence[Sequence[Row]]


def names(summary: pd.DataFrame) -> dict[Entrant, str]:
    """As the table calls each entrant."""
    short = short_names(summary[AXES].itertuples(False, None))
    return {entrant: " + ".join(map(str, parts)) for entrant, parts in short.items()}


def wide(summary: pd.DataFrame, runs: pd.DataFrame, over: str) -> pd.DataFrame:
    """A row for each case and entrant: its name, how its runs ended, and (metric, figure)."""
    keys = ["case", *AXES]
    named = names(summary)
    runs = runs if over == "seed" else runs.assign(case="all")
    ends = dict(list(runs.groupby(keys, sort=False)["status"]))
    rows = []
    for labels, own in summary.groupby(keys, sort=False):
        name = named[Entrant._make(labels[1:])]
        row = {
            "case": labels[0],
            "method": name,
            "runs": _tally(ends[labels], over == "seed" and bool(own["n"].max() == 1)),
        }
        for figures in own.to_dict("records"):
            row |= {f"{figures['metric']}_{figure}": figures[figure] for figure in _FIGURES}
        rows.append(row)
    return pd.DataFrame(rows)


def _tally(statuses: pd.Series[str], alike: bool) -> str:
    """A mean over only the runs that survived must say so, as must one over repeats of one run."""
    ok = int((statuses == "ok").sum())
    if not ok:
        return " or ".join(sorted(set(statuses)))
    return (
        f"{ok}{f' of {len(statuses)}' * (ok < len(statuses))}{', all alike' * (alike and ok > 1)}"
    )


def caption(summary: pd.DataFrame, over: str, confidence: float, tests: str) -> str:
    """How the table was made."""
    text = (
        f"Mean over the {over}s, with its {100 * confidence:g}% interval where the values differ."
    )
    text += " The best of each case is bold."
    if len(rivals := summary.loc[summary["p"].notna(), "baseline"].unique()):
        rival = rivals[0] if len(rivals) == 1 else "its baseline"
        text += f" A star marks a difference from {rival} at p below {1 - confidence:g} ({tests})."
    if (summary["metric"] == RETURNED).any():
        text += " As returned, a search ranks only its network and the edges that it sampled."
    return text


def render(
    table: pd.DataFrame, metrics: Sequence[str], form: str, digits: int, alpha: float, caption: str
) -> str:
    """The table that `wide` gives, as text."""
    if form == "csv":
        return table_text(table)
    heads, blocks = ["Case", "Method", "Runs", *map(metric_name, metrics)], []
    for case, own in table.groupby("case", sort=False) if len(table) else ():
        texts = [str(case), *[""] * (len(own) - 1)], own["method"], own["runs"]
        figures = (_figures(own, metric, digits, alpha) for metric in metrics)
        blocks.append(list(zip(*texts, *figures, strict=True)))
    return "\n".join([*(_markdown if form == "markdown" else _latex)(heads, blocks, caption), ""])


def _figures(block: pd.DataFrame, metric: str, digits: int, alpha: float) -> Iterator[Figure]:
    def number(value: float) -> str:
        return "n/a" if math.isnan(value) else f"{value:z.{digits if abs(value) < 100 else 0}f}"

    figures = block[[f"{metric}_{name}" for name in ("mean", "low", "high", "p_adjusted")]]
    means, sign = figures.iloc[:, 0].dropna(), direction(metric)
    rivalled = sign and len(means) > 1 and metric not in SCORES  # scorers differ in their units
    best = number(sign * (sign * means).max()) if rivalled else None
    for mean, low, high, p in figures.to_numpy(float):
        interval = "" if math.isnan(low) else f" [{number(low)}, {number(high)}]"
        yield Figure(number(mean), interval, number(mean) == best, bool(p < alpha))


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f]+", " ", text)


def _markdown(heads: Row, blocks: Blocks, caption: str) -> list[str]:
    def text(cell: str | Figure) -> str:
        if isinstance(cell, str):
            return re.sub(r"[\\`*_<>|&~$@^\[\]]", r"\\\g<0>", _one_line(cell))
        mean = f"**{cell.mean}**" if cell.best else cell.mean
        return mean + cell.interval + r"\*" * cell.starred

    rows = [heads, ["---"] * len(heads), *(row for block in blocks for row in block)]
    return [*(f"| {' | '.join(map(text, row))} |" for row in rows), "", text(caption)]


def _latex(heads: Row, blocks: Blocks, caption: str) -> list[str]:
    def text(cell: str | Figure) -> str:
        if isinstance(cell, str):
            # Braces keep a [ or * from the line break before it, and -- from becoming a dash.
            return re.sub(r"^(?= ?[\[*])|(?<=-)(?=-)", "{}", _one_line(cell).translate(_LATEX))
        mean = f"\\textbf{{{cell.mean}}}" if cell.best else cell.mean
        return (mean + cell.interval).replace("-", "$-$") + "$^{*}$" * cell.starred

    def line(row: Row) -> str:
        return " & ".join(map(text, row[1:])) + r" \\"

    def lines(block: Sequence[Row]) -> list[str]:
        """The case gets a line of its own, since a page has no room for its column."""
        case = f"\\multicolumn{{{len(heads) - 1}}}{{l}}{{\\emph{{{text(block[0][0])}}}}} \\\\"
        return [r"\midrule", case, *map(line, block)]

    return [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        f"\\caption{{{text(caption)}}}",
        f"\\begin{{tabular}}{{{'l' * (len(heads) - 1)}}}",
        r"\toprule",
        line(heads),
        *(part for block in blocks for part in lines(block)),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]

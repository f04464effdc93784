"""Results as they appear on a terminal and in a notebook."""

from __future__ import annotations

from html import escape
from typing import TYPE_CHECKING

import pandas as pd

from grnopt.networks.display import MOST_ROWS, rest, rules_html, without_maths
from grnopt.networks.rates import rates_text

if TYPE_CHECKING:
    from .result import Result

_STOPS = {
    "searcher": "the searcher came to its own stop",
    "exhausted": "every candidate was tried",
    "budget": "the budget was spent",
    "patience": "patience ran out",
    "stall": "the searcher found nothing new to try",
    "time_limit": "CUT SHORT by the time limit",
    "interrupt": "CUT SHORT by an interrupt",
    "callback": "CUT SHORT by the callback",
}
_TERMS = {
    "sign": "+ activates, - represses",
    "gain": "how much better the score is with the edge than without",
    "probability": "how often edges so rated are real; 0.9 or more counts as sure",
    "noise": "how often a gene goes against its on/off rule",
    "rates": "the chance that a gene is updated in one step",
}


def result_text(result: Result) -> str:
    lines, edges = [*summary(result), *doubts(result)], result.edges
    if len(edges):
        lines += ["", _shown(edges).to_string(index=False), *rest(len(edges), "edges")]
        lines += ["", *(f"{term}: {meaning}" for term, meaning in terms(result).items())]
    return "\n".join(lines)


def result_html(result: Result) -> str:
    title, *facts = map(escape, [*summary(result), *doubts(result)])
    parts, edges = [f"<p><b>{title}</b><br>{'<br>'.join(facts)}</p>"], result.edges
    if len(edges):
        parts += [_shown(edges).to_html(index=False, border=0), *rest(len(edges), "edges")]
        lines = (f"<b>{term}</b>: {meaning}" for term, meaning in terms(result).items())
        parts.append(f"<p>{'<br>'.join(lines)}</p>")
    parts.append(f"<details><summary>Rules</summary>{rules_html(result.network)}</details>")
    return without_maths("".join(parts))


def summary(result: Result) -> list[str]:
    """The size of the network, then how it was found."""
    picked, cost = result.settings["picked"], result.preparation
    before = f", after {cost.evaluations:,} to prepare the scorer" if cost and cost.rounds else ""
    size = _counted(len(result.network.genes), "gene")
    return [
        f"{size}, {_counted(int(result.candidates['present'].sum()), 'edge')}",
        ", ".join(
            f"{kind} {name}{' (picked)' * (kind in picked)}"
            for kind, name in result.pairing.items()
        ),
        f"score {result.score:.6g}{' (approximate)' * result.approximate}, "
        f"noise {result.noise:.3g}{rates_text(result.network.rates)}",
        f"{_counted(result.n_evaluations, 'evaluation')} in {result.seconds:.2f} s{before}; "
        f"{_STOPS.get(result.stopped_by, result.stopped_by)}",
    ]


def doubts(result: Result) -> list[str]:
    """What the reader should beware of."""
    estimates, notes = result.settings["estimates"], [f"Note: {note}" for note in result.notes]
    if not {"doubt", "worth"} <= estimates.keys():
        return notes
    worth = f"Even a clear edge gets only about {estimates['worth']:.0%}: {estimates['doubt']}."
    return [worth, *notes]


def terms(result: Result) -> dict[str, str]:
    """The meaning of each term that the result shows."""
    shown = {name: result.candidates[name].count() > 0 for name in ("gain", "probability")}
    shown["rates"] = not result.network.synchronous
    return {term: meaning for term, meaning in _TERMS.items() if shown.get(term, True)}


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _shown(edges: pd.DataFrame) -> pd.DataFrame:
    """The first edges as text, without the columns that the pairing leaves empty."""
    head = edges.head(MOST_ROWS)
    shown = head[["regulator", "target"]].assign(sign=head["sign"].map({1: "+", -1: "-"}))
    for column, form in ("gain", "{:.4g}"), ("probability", "{:.3f}"):
        if edges[column].notna().any():
            shown[column] = head[column].map(form.format, na_action="ignore")
    return shown.astype(object).where(shown.notna(), "")

"""A comparison as it is printed."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from .entrants import AXES, Entrant, short_names
from .measures import HELD_OUT, RETURNED

if TYPE_CHECKING:
    from .comparison import Comparison

_MOST_ROWS, _MOST_REMARKS = 60, 10
_HEADS = {
    RETURNED: "returned AP",
    "average_precision": "AP",
    "n_evaluations": "evaluations",
    "preparation": "to prepare",
    "preparation_seconds": "preparing",
}


def comparison_text(comparison: Comparison) -> str:
    runs = comparison.records
    ok = runs["status"] == "ok"
    counts = "".join(f", {n:,} {status}" for status, n in runs["status"].value_counts().items())
    lines = [f"{len(runs):,} runs{counts}{' (INTERRUPTED)' * comparison.interrupted}"]
    if ok.any():
        lines += ["Means over seeds:", _means(comparison, runs[ok])]
        if comparison.ranking_metric == RETURNED and RETURNED in comparison.metrics:
            lines.append(
                "returned AP ranks only what a search returned. The column average_precision also "
                "ranks by gains, which are scored outside the budget."
            )
        if (runs["preparation"] > 0).any():
            lines.append(
                "The evaluations to prepare a scorer are outside the budget. "
                "Its seconds, under preparing, are part of the run's."
            )
        lines += [f"Picked by default: {picks}" for picks in runs["picked"].unique() if picks]
    noted = runs[runs["notes"] != ""]
    # A note goes on to name its genes, which differ from run to run.
    gist = noted["notes"].str.replace(r" Targets: .*?\.(?= |$)", "", regex=True)
    lines += _remarks(comparison, noted.assign(status="noted", reason=gist))
    return "\n".join([*lines, *_remarks(comparison, runs[~ok])])


def _means(comparison: Comparison, runs: pd.DataFrame) -> str:
    judged = ["f1", comparison.ranking_metric, *HELD_OUT, *comparison.design.metrics, "score"]
    judged += ["regret"] * comparison.compares_searchers
    costs = ["n_evaluations", "preparation", "seconds", "preparation_seconds"]
    shown = [name for name in judged + costs if name in runs and runs[name].notna().any()]
    means = runs.groupby(["case", *AXES], sort=False, as_index=False)[shown].mean()
    entrants = list(map(Entrant._make, means[AXES].itertuples(False, None)))
    names = short_names(entrants)
    table = pd.DataFrame({"case": means["case"]})
    table["method"] = [" + ".join(map(str, names[entrant])) for entrant in entrants]
    for name in shown:
        form: Any = ("{:,.0f}" if name in costs[:2] else "{:.3f}").format
        cells = means[name].map(form, na_action="ignore").fillna("")
        table.insert(table.shape[1], _HEADS.get(name, name), cells, allow_duplicates=True)
    return table.to_string(index=False, max_rows=_MOST_ROWS)


def _remarks(comparison: Comparison, runs: pd.DataFrame) -> Iterator[str]:
    groups = list(runs.groupby(["status", "reason"]))
    for (status, reason), rows in groups[:_MOST_REMARKS]:
        case, *labels = next(rows[["case", *AXES]].itertuples(False, None))
        name = comparison.design.name(Entrant._make(labels)).replace(" + ", ", ")
        yield f"{len(rows):,} {status}, as in {case}, {name}: {reason}"
    if len(groups) > _MOST_REMARKS:
        yield f"... and {len(groups) - _MOST_REMARKS:,} more; see the table runs."

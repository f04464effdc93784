"""What `compare` returns."""

from __future__ import annotations

import io
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnopt._base.checks import check_choice
from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.files import FilePath, table_text, write_file
from grnopt._base.plugin import Plugin
from grnopt.evaluation.metrics import METRICS, RECALLS
from grnopt.inference.result import COLUMNS

from .grid import LABELS, PAIRING, Labels, option_columns
from .run import HELD_OUT, Outcome
from .store import make_folder
from .summary import summarise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_COSTS = ("score", "n_evaluations", "seconds")
_TEXTS = ("stopped_by", "picked", "notes", "reason")
_HEADLINES = ("f1", "average_precision", *HELD_OUT, *_COSTS)


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The runs of a comparison, as tables and plots.

    Attributes:
        plugins: for each kind, the instances by label.
        interrupted: whether Ctrl-C left runs undone. They have no row.
    """

    outcomes: Mapping[Labels, Outcome]
    plugins: Mapping[str, Mapping[Hashable, Plugin | None]]
    interrupted: bool = False

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its labels, status (ok, skipped or failed), score, cost, metrics,
        the options that vary, such as `scorer_q`, and the `reason` if it has no result."""
        rows = [outcome.row for outcome in self.outcomes.values()]
        names = ["status", *self.metrics, *_TEXTS]
        table = pd.concat([self._labels, pd.DataFrame(rows, columns=names)], axis=1)
        table = table.astype(dict.fromkeys(self.metrics, float))
        table[list(_TEXTS)] = table[list(_TEXTS)].astype(object).where(table.notna(), "")
        for kind in PAIRING:
            for name, values in option_columns(self.plugins[kind]).items():
                table[name] = [values.get(label, np.nan) for label in table[kind]]
        return table

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """The columns of `runs` that measure something."""
        present = {name for outcome in self.outcomes.values() for name in outcome.row}
        return (*_COSTS, *(name for name in (*METRICS, *HELD_OUT) if name in present))

    @cached_property
    def histories(self) -> pd.DataFrame:
        """The runs' labels, then evaluation, best_score and seconds: a row per improvement."""
        tables = [outcome.history for outcome in self.outcomes.values()]
        return self._stack(tables, ["evaluation", "best_score", "seconds"])

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The runs' labels, then the columns of `Result.edges`: a row per inferred edge."""
        return self._stack([outcome.edges for outcome in self.outcomes.values()], COLUMNS)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The runs' labels, then recall, in steps of 0.01, and the ranking's precision there."""
        curves = [outcome.precision for outcome in self.outcomes.values()]
        tables = [{"recall": RECALLS[: len(c)].tolist(), "precision": c} for c in curves]
        return self._stack(tables, ["recall", "precision"])

    @property
    def _labels(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.outcomes), columns=LABELS)

    def _stack(self, tables: Sequence[Mapping[str, list[Any]]], names: list[str]) -> pd.DataFrame:
        lengths = [len(table.get(names[0], ())) for table in tables]
        labels = self._labels.iloc[np.repeat(np.arange(len(tables)), lengths)]
        columns = {name: [x for table in tables for x in table.get(name, ())] for name in names}
        return pd.concat([labels.reset_index(drop=True), pd.DataFrame(columns)], axis=1)

    def select(self, **labels: Hashable | list[Hashable]) -> Comparison:
        """The runs with this label, or one of a list, as in ``select(scorer="bayes")``."""
        kept = self.outcomes
        for axis, wanted in labels.items():
            check_choice(axis, "A keyword of select", *LABELS)
            chosen = wanted if isinstance(wanted, list) else [wanted]
            known = dict.fromkeys(getattr(cell, axis) for cell in self.outcomes)
            if unknown := [label for label in chosen if label not in known]:
                hint = suggest(unknown[0], map(str, known))
                raise GrnoptError(f"No run has the {axis} {unknown[0]!r}. {hint}")
            kept = {cell: kept[cell] for cell in kept if getattr(cell, axis) in chosen}
        return replace(self, outcomes=kept)

    def check_metric(self, name: str) -> str:
        """The name, if the runs have such a metric."""
        if name not in self.metrics:
            raise GrnoptError(f"The runs have no metric {name!r}. {suggest(name, self.metrics)}")
        return name

    def summary(
        self,
        metrics: str | Iterable[str] | None = None,
        baseline: Hashable | None = None,
        over: str = "seed",
        confidence: float = 0.95,
    ) -> pd.DataFrame:
        """A row for each case, pairing and metric.

        `mean` is over the `n` runs that have a value, with Student's interval from `low` to
        `high`. `difference` is this pairing less its `baseline`, paired by seed, with an interval
        of its own. A score is set only against one of the same case, model and scorer.

        Args:
            baseline: a plugin's label; each pairing is set against the one that has that plugin
                and is otherwise the same. None means the case's first pairing.
            over: "case" averages the seeds first, and takes intervals and pairs across the cases.
                Scores are then left out.
        """
        check_choice(over, "over", "seed", "case")
        if not 0 < confidence < 1:
            raise GrnoptError(f"confidence must lie between 0 and 1, not {confidence!r}.")
        names = (
            self.metrics if metrics is None else [metrics] if isinstance(metrics, str) else metrics
        )
        names = [self.check_metric(name) for name in names if (name, over) != ("score", "case")]
        if not names:
            raise GrnoptError("Name a metric. Scores of different cases cannot be averaged.")
        return summarise(self.runs, names, baseline, over, confidence)

    def plot(self) -> Figure:
        """An overview, made of those of the four plots below that the runs allow."""
        from grnopt.plots.comparison.overview import plot_overview

        return plot_overview(self)

    def plot_progress(self, x: str = "evaluations", ax: Axes | None = None) -> Axes:
        """Each searcher's best score against "evaluations" or "seconds", with a 95% band.

        The runs must share a case and a scorer; see `select`.
        """
        from grnopt.plots.comparison.progress import plot_progress

        return plot_progress(self, x, ax)

    def plot_heatmap(self, metric: str | None = None, ax: Axes | None = None) -> Axes:
        """A metric's mean for each scorer and searcher: by default F1, or the prediction error."""
        from grnopt.plots.comparison.metrics import plot_heatmap

        return plot_heatmap(self, metric, ax)

    def plot_sweep(self, option: str, metric: str | None = None, ax: Axes | None = None) -> Axes:
        """A metric against an option that varies, such as "q", with 95% bands."""
        from grnopt.plots.comparison.metrics import plot_sweep

        return plot_sweep(self, option, metric, ax)

    def plot_precision_recall(self, ax: Axes | None = None) -> Axes:
        """Each pairing's precision against recall, averaged over its runs."""
        from grnopt.plots.comparison.metrics import plot_precision_recall

        return plot_precision_recall(self, ax)

    def write(self, folder: FilePath) -> list[Path]:
        """Write runs.csv, summary.csv and, if a run has a result, plot.png. Returns the paths."""
        contents: dict[str, str | bytes] = {
            "runs.csv": table_text(self.runs),
            "summary.csv": table_text(self.summary()),
        }
        if (self.runs["status"] == "ok").any():
            from matplotlib.pyplot import close

            figure, image = self.plot(), io.BytesIO()
            figure.savefig(image, format="png", dpi=150)
            close(figure)
            contents["plot.png"] = image.getvalue()
        place = make_folder(folder)
        for name, content in contents.items():
            write_file(place / name, content)
        return [place / name for name in contents]

    def __repr__(self) -> str:
        runs, ok = self.runs, self.runs["status"] == "ok"
        counts = "".join(f", {n:,} {status}" for status, n in runs["status"].value_counts().items())
        lines = [f"{len(runs):,} runs{counts}{' (INTERRUPTED)' * self.interrupted}"]
        if ok.any():
            shown = [name for name in _HEADLINES if name in self.metrics]
            means = runs[ok].groupby(LABELS[:4], sort=False, as_index=False)[shown].mean()
            formats: Any = dict.fromkeys(shown, "{:.3f}".format)
            formats["n_evaluations"] = "{:,.0f}".format
            table = means.to_string(index=False, formatters=formats, max_rows=60)
            lines += ["Means over seeds:", table]
            lines += [f"Picked by default: {picks}" for picks in runs["picked"].unique() if picks]
        for (status, reason), rows in list(runs[~ok].groupby(["status", "reason"]))[:10]:
            first = ", ".join(map(str, rows.iloc[0][LABELS[:4]]))
            lines.append(f"{len(rows):,} {status}, as in {first}: {reason}")
        return "\n".join(lines)

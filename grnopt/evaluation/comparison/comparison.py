"""What `compare` returns."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from grnopt._base.checks import check_choice, check_count
from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.files import FilePath, table_text, write_file
from grnopt._base.plugin import Plugin
from grnopt.evaluation.metrics import RECALLS
from grnopt.inference.result import COLUMNS
from grnopt.search.ledger import TIE

from . import paper
from .design import Design
from .display import comparison_text
from .entrants import AXES
from .grid import Labels
from .measures import BUILT_IN, COSTS, RETURNED, TEXTS
from .run import Outcome
from .store import make_folder
from .summary import COURSE, summarise

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Names = str | Iterable[str] | None

_TESTS = {"t": "paired t-test", "wilcoxon": "Wilcoxon's signed-rank test"}
_CORRECTIONS = {"holm": "Holm's correction", "fdr": "the Benjamini-Hochberg correction"}


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """The runs of a comparison, as tables and plots.

    Attributes:
        best_known: the score that each run's regret is measured from. `select` leaves it alone.
        interrupted: whether Ctrl-C left runs undone. They have no row.
    """

    outcomes: Mapping[Labels, Outcome]
    design: Design
    best_known: Mapping[Labels, float]
    interrupted: bool = False

    @property
    def plugins(self) -> Mapping[str, Mapping[Hashable, Plugin | None]]:
        """For each kind, the instances by label."""
        return self.design.plugins

    @property
    def labels(self) -> list[str]:
        """The columns that say which run a row belongs to."""
        return ["case", *self.design.axes, "seed"]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its labels, status (ok, skipped or failed), score, cost, metrics,
        the options that vary, such as `scorer_q`, and the `reason` if it has no result."""
        options = [name for columns in self.design.options.values() for name in columns]
        return self.records[[*self.labels, "status", *self.metrics, *TEXTS, *options]].copy()

    @cached_property
    def costs(self) -> pd.DataFrame:
        """The runs' labels, then the evaluations of the search and of the scorer's preparation,
        the seconds of the whole run, and those of them that went to preparation."""
        costs = ["n_evaluations", "preparation", "seconds", "preparation_seconds"]
        return self.records[[*self.labels, *costs]].copy()

    @cached_property
    def records(self) -> pd.DataFrame:
        """All that is known of each run, for the summary and the plots to draw on."""
        rows = [outcome.row for outcome in self.outcomes.values()]
        numbers = [*self.metrics, "preparation_seconds"]
        measured = pd.DataFrame(rows, columns=["status", *numbers, *TEXTS])
        table = pd.concat([self._labels, measured.astype(dict.fromkeys(numbers, float))], axis=1)
        table[list(TEXTS)] = table[list(TEXTS)].astype(object).where(table.notna(), "")
        table["regret"] = self._regret(range(len(table)), table["score"])
        for axis, columns in self.design.options.items():
            for name, values in columns.items():
                table[name] = [values.get(getattr(cell, axis), np.nan) for cell in self.outcomes]
        return table

    def _regret(self, numbers: Iterable[int], scores: pd.Series[float]) -> Any:
        """How far the scores, which belong to the runs of these numbers, are from the best."""
        known = [
            (self.best_known.get(c, np.nan), self.design.sign(c.scorer)) for c in self.outcomes
        ]
        best, sign = np.reshape(known, (-1, 2))[list(numbers)].T
        regret = sign * (best - scores.to_numpy(float))
        return np.where(regret <= TIE * np.maximum(np.abs(best), 1), 0.0, regret)

    @cached_property
    def metrics(self) -> tuple[str, ...]:
        """The columns of `runs` that measure something."""
        present = {name for outcome in self.outcomes.values() for name in outcome.row}
        built_in = (name for name in BUILT_IN if name in present or name in COSTS)
        return (*built_in, *self.design.metrics)

    @cached_property
    def compares_searchers(self) -> bool:
        """Whether some runs differ only in how the same score was searched."""
        searches = {(c.model, c.scorer, c.discretizer, c.searcher, c.budget) for c in self.outcomes}
        return len({search[:3] for search in searches}) < len(searches)

    @cached_property
    def ranking_metric(self) -> str:
        """What judges rankings fairly: average precision, unless searches are compared or were
        held back. Then it is that of what each returned."""
        held_back = self.records["stopped_by"].isin(["budget", "time_limit"]).any()
        strict = (self.compares_searchers or held_back) and RETURNED in self.metrics
        return RETURNED if strict else "average_precision"

    @cached_property
    def histories(self) -> pd.DataFrame:
        """The runs' labels, then evaluation, best_score, seconds and regret: a row for each
        improvement."""
        tables = [outcome.history for outcome in self.outcomes.values()]
        table = self._stack(tables, ["evaluation", "best_score", "seconds"])
        numbers = [i for i, own in enumerate(tables) for _ in own.get("evaluation", ())]
        return table.assign(regret=self._regret(numbers, table["best_score"]))

    @cached_property
    def edges(self) -> pd.DataFrame:
        """The runs' labels, then the columns of `Result.edges`: a row per inferred edge."""
        return self._stack([outcome.edges for outcome in self.outcomes.values()], COLUMNS)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The runs' labels, then recall, in steps of 0.01, and the precision there of the ranking
        and of what the search returned."""
        tables = [
            {
                "recall": RECALLS[: len(outcome.precision)].tolist(),
                "precision": outcome.precision,
                "returned_precision": outcome.returned or [np.nan] * len(outcome.precision),
            }
            for outcome in self.outcomes.values()
        ]
        return self._stack(tables, ["recall", "precision", "returned_precision"])

    @cached_property
    def _labels(self) -> pd.DataFrame:
        return pd.DataFrame(list(self.outcomes), columns=list(Labels._fields))

    def _stack(self, tables: Sequence[Mapping[str, list[Any]]], names: list[str]) -> pd.DataFrame:
        lengths = [len(table.get(names[0], ())) for table in tables]
        labels = self._labels[self.labels].iloc[np.repeat(np.arange(len(tables)), lengths)]
        columns = {name: [x for table in tables for x in table.get(name, ())] for name in names}
        return pd.concat([labels.reset_index(drop=True), pd.DataFrame(columns)], axis=1)

    def select(self, **labels: Hashable | list[Hashable]) -> Comparison:
        """The runs with this label, or one of a list, as in ``select(scorer="bayes")``."""
        kept = self.outcomes
        for axis, wanted in labels.items():
            check_choice(axis, "A keyword of select", *Labels._fields)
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

    def headlines(self, metrics: Names = None) -> list[str]:
        """These metrics, or by default the few that judge these runs fairly."""
        if metrics is not None:
            names = [metrics] if isinstance(metrics, str) else metrics
            return list(dict.fromkeys(map(self.check_metric, names)))
        names = [self.ranking_metric, "f1", "prediction_error", *self.design.metrics]
        names += ["regret"] * self.compares_searchers
        measured = [n for n in names if n in self.metrics and self.records[n].notna().any()]
        return measured or ["seconds"]

    def summary(
        self,
        metrics: Names = None,
        baseline: Hashable | None = None,
        over: str = "seed",
        confidence: float = 0.95,
        *,
        test: str = "t",
        correction: str = "holm",
    ) -> pd.DataFrame:
        """A row for each case, pairing or method, and metric.

        `mean` is over the `n` runs that have a value, with Student's interval from `low` to
        `high`, cut to the metric's range. Equal values give no interval, and repeats of the very
        same run count once. `difference` is this pairing less its `baseline`, paired by seed, with
        an interval of its own and the `p` of a two-sided test. `p_adjusted` allows for all the
        tests of that metric in the table. A score or a regret is set only against one of the same
        case, model and scorer.

        Args:
            baseline: the label of a method or named pairing. Or that of a plugin or budget: each
                pairing is then set against the one that has it and is otherwise the same. None
                means the case's first.
            over: "case" averages the seeds first, and takes intervals and pairs across the cases.
                Scores are then left out.
            test: "t" for the paired t-test, or "wilcoxon" for the signed-rank test.
            correction: "holm" bounds the chance of any false finding, and "fdr" their share.
        """
        names = self.headlines(self.metrics if metrics is None else metrics)
        table = self._summary(names, baseline, over, confidence, test, correction)
        return table.drop(columns=[axis for axis in AXES if axis not in self.design.axes])

    def _summary(
        self,
        metrics: Sequence[str],
        baseline: Hashable | None,
        over: str,
        confidence: float,
        test: str,
        correction: str,
    ) -> pd.DataFrame:
        check_choice(over, "over", "seed", "case")
        check_choice(test, "test", *_TESTS)
        check_choice(correction, "correction", *_CORRECTIONS)
        if not 0 < confidence < 1:
            raise GrnoptError(f"confidence must lie between 0 and 1, not {confidence!r}.")
        if not (names := [name for name in metrics if (name, over) != ("score", "case")]):
            raise GrnoptError("Name a metric. Scores of different cases cannot be averaged.")
        courses = [
            hash((self.design.data_sets[cell.case, cell.seed], outcome.course))
            for cell, outcome in self.outcomes.items()
        ]
        runs = self.records.assign(**{COURSE: courses})
        return summarise(runs, self.design, names, baseline, over, confidence, test, correction)

    def table(
        self,
        metrics: Names = None,
        baseline: Hashable | None = None,
        over: str = "seed",
        confidence: float = 0.95,
        *,
        form: str = "markdown",
        digits: int = 2,
        test: str = "t",
        correction: str = "holm",
    ) -> str:
        """The summary for a paper: a row for each case and method, and a column for each metric.

        Args:
            metrics: by default the `headlines`.
            form: "markdown" and "latex" give each mean with its interval, and a caption. "csv"
                gives the numbers in full, each in a column of its own.
            digits: the decimals of a number below 100.
        """
        check_choice(form, "form", *paper.FORMS)
        check_count(digits, "digits", 0)
        summary = self._summary(
            self.headlines(metrics), baseline, over, confidence, test, correction
        )
        names = paper.names(summary)
        short = {self.design.name(entrant): name for entrant, name in names.items()}
        summary["baseline"] = summary["baseline"].map(short).fillna("")
        tests = f"{_TESTS[test]}, with {_CORRECTIONS[correction]} for each metric"
        caption = paper.caption(summary, over, confidence, tests)
        table = paper.wide(summary, self.records, over)
        return paper.render(
            table, list(summary["metric"].unique()), form, digits, 1 - confidence, caption
        )

    def plot(self) -> Figure:
        """An overview, made of those of the plots below that the runs allow."""
        from grnopt.plots.comparison.overview import plot_overview

        return plot_overview(self)

    def plot_metrics(self, metrics: Names = None) -> Figure:
        """The figure of `table`: each run, and the mean with its 95% interval, in a panel for
        each case and metric."""
        from grnopt.plots.comparison.intervals import plot_intervals

        return plot_intervals(self, self.headlines(metrics))

    def plot_regret(self, x: str = "evaluations", ax: Axes | None = None) -> Axes:
        """As `plot_progress`, but the distance from the best score known for each data set. The
        differences between data sets then do not widen the bands."""
        from grnopt.plots.comparison.progress import plot_progress

        return plot_progress(self, x, ax, regret=True)

    def plot_progress(self, x: str = "evaluations", ax: Axes | None = None) -> Axes:
        """Each searcher's best score against "evaluations" or "seconds", with a 95% band.

        The runs must share a case and a scorer; see `select`.
        """
        from grnopt.plots.comparison.progress import plot_progress

        return plot_progress(self, x, ax)

    def plot_heatmap(self, metric: str | None = None, ax: Axes | None = None) -> Axes:
        """A metric's mean for each scorer and searcher: by default F1, or the prediction error.

        With methods or named pairings, it is for each of them and each case.
        """
        from grnopt.plots.comparison.heatmap import plot_heatmap

        return plot_heatmap(self, metric, ax)

    def plot_sweep(self, option: str, metric: str | None = None, ax: Axes | None = None) -> Axes:
        """A metric against what varies, such as "q", "budget" or "noise", with 95% bands."""
        from grnopt.plots.comparison.sweep import plot_sweep

        return plot_sweep(self, option, metric, ax)

    def plot_precision_recall(self, ax: Axes | None = None) -> Axes:
        """Each pairing's precision against recall, averaged over its runs, for the rankings that
        `ranking_metric` judges."""
        from grnopt.plots.comparison.rankings import plot_precision_recall

        return plot_precision_recall(self, ax)

    def write(self, folder: FilePath) -> list[Path]:
        """Write runs.csv, summary.csv and, if a run has a result, plot.png. Returns the paths."""
        contents: dict[str, str | bytes] = {
            "runs.csv": table_text(self.runs),
            "summary.csv": table_text(self.summary()),
        }
        if (self.runs["status"] == "ok").any():
            from grnopt.plots.style import images

            contents |= images(self.plot(), "plot.png")
        return _write(folder, contents)

    def write_paper(
        self, folder: FilePath, metrics: Names = None, baseline: Hashable | None = None
    ) -> list[Path]:
        """Write `table` as table.csv, table.md and table.tex, and if a run has a result,
        `plot_metrics` as figure.pdf and figure.png. Returns the paths."""
        names = self.headlines(metrics)
        contents: dict[str, str | bytes] = {
            name: self.table(names, baseline, form=form) for form, name in paper.FORMS.items()
        }
        if (self.runs["status"] == "ok").any():
            from grnopt.plots.style import images

            contents |= images(self.plot_metrics(names), "figure.pdf", "figure.png")
        return _write(folder, contents)

    def __repr__(self) -> str:
        return comparison_text(self)


def _write(folder: FilePath, contents: Mapping[str, str | bytes]) -> list[Path]:
    place = make_folder(folder)
    for name, content in contents.items():
        write_file(place / name, content)
    return [place / name for name in contents]

"""One run of a comparison, and what is kept of it."""

import sys
import time
import warnings
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from numba.core import event

from grnopt._base.clock import is_interrupt
from grnopt._base.errors import GrnoptError, GrnoptWarning, PairingError
from grnopt.analysis.holdout import prediction_errors, split
from grnopt.data.prior import MAX_REGULATORS, Prior
from grnopt.data.series import TimeSeries
from grnopt.evaluation.metrics import ranked
from grnopt.inference.infer import infer
from grnopt.inference.result import COLUMNS, Result
from grnopt.registry.lookup import entries
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher

from .case import Case
from .measures import HELD_OUT, RETURNED, Metric
from .methods import Method, checked_answer

_BRIEF = 20.0  # seconds; beside a longer run the import of a library hardly shows
_LIBRARY = 20  # new modules; fewer are a plugin's own files, which take no time to speak of
_DENSE = 0.5  # a method that lists more than this share of the pairs has not chosen a network


@dataclass(frozen=True)
class Outcome:
    """In plain lists and numbers, to cross processes and to be stored as JSON.

    Attributes:
        row: the run's cells in the table, as docs/comparing.md explains them. `status` is "ok",
            "skipped" or "failed".
        history, edges: the result's tables, by column.
        precision: the ranking's precision at each of `metrics.RECALLS`.
        returned: the same for what the search itself returned.
    """

    row: dict[str, Any]
    history: dict[str, list[Any]] = field(default_factory=dict)
    edges: dict[str, list[Any]] = field(default_factory=dict)
    precision: list[float] = field(default_factory=list)
    returned: list[float] = field(default_factory=list)

    @property
    def course(self) -> str:
        """What two runs share only if they are really the same run."""
        steps = [self.history.get(name) for name in ("evaluation", "best_score")]
        return repr([steps, self.edges, self.precision, self.row.get("n_evaluations")])

    @classmethod
    def without_result(cls, reason: str, status: str = "failed") -> Outcome:
        return cls({"status": status, "reason": reason})


@dataclass(frozen=True)
class Run(ABC):
    """All that an outcome depends on."""

    case: Case
    seed: int
    metrics: Mapping[str, Metric]

    def execute(self) -> Outcome:
        """Whatever goes wrong becomes the outcome's reason. Only Ctrl-C is raised."""
        try:
            return self._measure()
        except PairingError as error:
            return Outcome.without_result(str(error), "skipped")
        except (Exception, SystemExit) as error:
            return Outcome.without_result(_reason(error))

    @abstractmethod
    def _measure(self) -> Outcome: ...

    def _assess(self, answer: Result | pd.DataFrame) -> tuple[dict[str, Any], list[float]]:
        if self.case.truth is None:
            return {}, []
        metrics, curve = self.case.assess(answer)
        return dict(zip(metrics.index, metrics.tolist(), strict=True)), curve.tolist()

    def _own_metrics(
        self, candidates: pd.DataFrame, result: Result | None, notes: list[str]
    ) -> dict[str, float]:
        """A metric that raises costs the run only that cell."""
        values, ranking = dict.fromkeys(self.metrics, np.nan), None
        for name, metric in self.metrics.items():
            ranking = ranked(candidates, ordered=result is not None) if ranking is None else ranking
            try:
                values[name] = metric.of(ranking, self.case, result)
            except Exception as error:
                notes.append(f"The metric {name} failed: {_reason(error).rstrip('.')}.")
        return values


@dataclass(frozen=True)
class PairingRun(Run):
    time_limit: float | None
    holdout: float
    model: Model | None
    scorer: Scorer | None
    searcher: Searcher | None
    discretizer: Discretizer
    budget: int | None

    def _infer(self, data: TimeSeries) -> Result:
        with warnings.catch_warnings():
            # The result's notes go into the table.
            warnings.filterwarnings("ignore", category=GrnoptWarning, module=__name__)
            result = infer(
                data,
                self.model,
                self.scorer,
                self.searcher,
                self.discretizer,
                self.case.prior,
                budget=self.budget,
                time_limit=self.time_limit,
                seed=self.seed,
                n_jobs=1,
                progress=False,
            )
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return result

    def _returned(self, result: Result) -> pd.DataFrame:
        """Without the edges that only their gains rank, since gains are scored after the search.
        Under a budget or a time limit, gains do not order the network's own edges either."""
        table = result.candidates
        samples = self.searcher is None or self.searcher.strategy in ("sampling", "exhaustive")
        table = table if samples else table.assign(probability=np.nan)
        table = table[table["present"] | (table["probability"] > 0)]
        limited = self.budget is not None or self.time_limit is not None
        table = table.assign(gain=np.nan) if limited else table
        return table.sort_values(["probability", "gain"], ascending=False, kind="stable")

    def _measure(self) -> Outcome:
        entries()
        result, _, loading = _timed(lambda: self._infer(self.case.data))
        notes = list(result.notes)
        metrics, precision = self._assess(result)
        of_returned, returned = self._assess(replace(result, candidates=self._returned(result)))
        if metrics:
            metrics[RETURNED] = of_returned["average_precision"]
        if self.holdout:
            try:
                fitted, held = split(self.case.data, self.holdout, self.seed)
                errors = prediction_errors(self._infer(fitted).network, fitted, held)
                metrics.update(zip(HELD_OUT, errors, strict=True))
            except GrnoptError as error:
                notes.append(f"No held-out error: {error}")
        metrics |= self._own_metrics(result.candidates, result, notes)
        picked = (f"{k} {name}" for k, name in result.pairing.items() if getattr(self, k) is None)
        assert result.preparation is not None
        row = {
            "status": "ok",
            "score": float(result.score),
            "n_evaluations": int(result.n_evaluations),
            "preparation": int(result.preparation.evaluations),
            "seconds": max(result.seconds - loading, 0.0),
            # Kernels mostly load at their first use, which is in the preparation.
            "preparation_seconds": max(result.preparation.seconds - loading, 0.0),
            "stopped_by": result.stopped_by,
            "picked": ", ".join(picked),
            "notes": " ".join(notes),
        }
        history = result.history.assign(seconds=(result.history["seconds"] - loading).clip(lower=0))
        tables = _lists(history), _lists(result.edges)
        return Outcome(row | metrics, *tables, precision, returned)


@dataclass(frozen=True)
class MethodRun(Run):
    """The label counts, since two functions may differ only in a list or dict that they read."""

    method: Method
    label: Hashable

    def _measure(self) -> Outcome:
        data, prior = self.case.data, self.case.prior or Prior()
        answer, seconds, loading = _timed(lambda: self.method(data, prior, self.seed))
        table, candidates = checked_answer(answer, data)
        metrics, precision = self._assess(table)
        edges, notes = ranked(candidates).query("present"), []
        if metrics:
            metrics[RETURNED] = metrics["average_precision"]
        else:
            notes.append("A ranking predicts no data, so without a truth it has no metrics.")
        if metrics and len(edges) > _DENSE * len(data.genes) * (len(data.genes) - 1) > 0:
            notes.append(
                "Most pairs count as edges, so only average_precision and auroc judge it fairly. "
                "A column present says which rows are its network."
            )
        metrics |= self._own_metrics(candidates, None, notes)
        row = {"status": "ok", "seconds": max(seconds - loading, 0.0), "notes": " ".join(notes)}
        kept = _lists(edges[COLUMNS].head(MAX_REGULATORS * len(data.genes)))
        return Outcome(row | metrics, {}, kept, precision, precision)


def _timed[T](work: Callable[[], T], again: bool = False) -> tuple[T, float, float]:
    """The answer, its seconds, and those of them that Numba spent compiling or loading kernels.

    A run is repeated if that ate into its time limit, or if it had to import a library.
    """
    modules, loading, began = len(sys.modules), list[float](), time.perf_counter()
    with event.install_timer("numba:compiler_lock", loading.append):
        answer = work()
    seconds = time.perf_counter() - began
    imported = len(sys.modules) - modules >= _LIBRARY and seconds - sum(loading) < _BRIEF
    if not again and (imported or (isinstance(answer, Result) and answer.cut_short and loading)):
        return _timed(work, again=True)
    return answer, seconds, sum(loading)


def _reason(error: BaseException) -> str:
    if is_interrupt(error):
        raise KeyboardInterrupt from None
    return str(error) if isinstance(error, GrnoptError) else f"{type(error).__name__}: {error}"


def _lists(table: pd.DataFrame) -> dict[str, list[Any]]:
    return {str(name): column.tolist() for name, column in table.items()}

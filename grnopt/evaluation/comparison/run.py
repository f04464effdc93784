"""One run of a comparison, and what is kept of it."""

import sys
import warnings
from dataclasses import dataclass, field
from typing import Any, Literal, Required, TypedDict, cast

from numba.core import event

from grnopt._base.clock import is_interrupt
from grnopt._base.errors import GrnoptError, GrnoptWarning, PairingError
from grnopt.analysis.holdout import prediction_errors, split
from grnopt.data.series import TimeSeries
from grnopt.inference.infer import infer
from grnopt.inference.result import Result
from grnopt.registry.lookup import entries
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher

from .case import Case

HELD_OUT = ("prediction_error", "no_change_error")
_BRIEF = 20.0  # seconds; beside a longer run the import of a library hardly shows
_LIBRARY = 20  # new modules; fewer are a plugin's own files, which take no time to speak of


class Row(TypedDict, total=False):
    """A run's cells in the table, as docs/comparing.md explains them. Its metrics are added."""

    status: Required[Literal["ok", "skipped", "failed"]]
    reason: str
    score: float
    n_evaluations: int
    seconds: float
    stopped_by: str
    picked: str
    notes: str


@dataclass(frozen=True)
class Outcome:
    """In plain lists and numbers, to cross processes and to be stored as JSON.

    Attributes:
        row: the run's cells in the table.
        history, edges: the result's tables, by column.
        precision: the ranking's precision at each of `metrics.RECALLS`.
    """

    row: Row
    history: dict[str, list[Any]] = field(default_factory=dict)
    edges: dict[str, list[Any]] = field(default_factory=dict)
    precision: list[float] = field(default_factory=list)


@dataclass(frozen=True)
class Run:
    """All that an outcome depends on."""

    case: Case
    model: Model | None
    scorer: Scorer | None
    searcher: Searcher | None
    discretizer: Discretizer
    seed: int
    budget: int | None
    time_limit: float | None
    holdout: float

    def execute(self) -> Outcome:
        """Whatever goes wrong becomes the outcome's reason. Only Ctrl-C is raised."""
        try:
            return self._measure()
        except PairingError as error:
            return Outcome(Row(status="skipped", reason=str(error)))
        except GrnoptError as error:
            return Outcome(Row(status="failed", reason=str(error)))
        except (Exception, SystemExit) as error:
            if is_interrupt(error):
                raise KeyboardInterrupt from None
            return Outcome(Row(status="failed", reason=f"{type(error).__name__}: {error}"))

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
                progress=False,
            )
        if result.stopped_by == "interrupt":
            raise KeyboardInterrupt
        return result

    def _timed(self, again: bool = False) -> tuple[Result, float]:
        """The result, and the seconds of it that Numba spent compiling or loading kernels.

        A run is repeated if that ate into its time limit, or if it had to import a library.
        """
        entries()
        modules, loading = len(sys.modules), list[float]()
        with event.install_timer("numba:compiler_lock", loading.append):
            result = self._infer(self.case.data)
        imported = len(sys.modules) - modules >= _LIBRARY and result.seconds - sum(loading) < _BRIEF
        if not again and (imported or (result.cut_short and loading)):
            return self._timed(again=True)
        return result, sum(loading)

    def _measure(self) -> Outcome:
        result, loading = self._timed()
        notes, metrics, precision = list(result.notes), dict[str, float](), []
        if self.case.truth is not None:
            assessed, curve = self.case.assess(result)
            metrics.update(zip(assessed.index, assessed.tolist(), strict=True))
            precision = curve.tolist()
        if self.holdout:
            try:
                fitted, held = split(self.case.data, self.holdout, self.seed)
                errors = prediction_errors(self._infer(fitted).network, fitted, held)
                metrics.update(zip(HELD_OUT, errors, strict=True))
            except GrnoptError as error:
                notes.append(f"No held-out error: {error}")
        picked = (f"{k} {name}" for k, name in result.pairing.items() if getattr(self, k) is None)
        row = Row(
            status="ok",
            score=float(result.score),
            n_evaluations=int(result.n_evaluations),
            seconds=max(result.seconds - loading, 0.0),
            stopped_by=result.stopped_by,
            picked=", ".join(picked),
            notes=" ".join(notes),
        )
        history = result.history.assign(seconds=(result.history["seconds"] - loading).clip(lower=0))
        history_lists, edge_lists = (
            {str(n): c.tolist() for n, c in t.items()} for t in (history, result.edges)
        )
        return Outcome(cast(Row, row | metrics), history_lists, edge_lists, precision)

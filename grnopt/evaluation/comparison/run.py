"""One run of a comparison, and what is kept of it."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from typing import Any

from grnopt._base.errors import GrnoptError, GrnoptWarning, PairingError
from grnopt.data.series import TimeSeries
from grnopt.inference.infer import infer
from grnopt.inference.result import Result
from grnopt.registry.lookup import entries
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher

from .case import Case
from .grid import PAIRING
from .holdout import prediction_errors, split
from .stopwatch import Stopwatch, stopwatch

HELD_OUT = ("prediction_error", "no_change_error")
_BRIEF = 20.0  # seconds; beside a longer run the import of a library hardly shows


@dataclass(frozen=True)
class Outcome:
    """In plain lists and numbers, to cross processes and to be stored as JSON.

    Attributes:
        row: the run's cells in the table.
        history, edges: the result's tables, by column.
        precision: the ranking's precision at each of `metrics.RECALLS`.
    """

    row: dict[str, Any]
    history: dict[str, list[Any]] = field(default_factory=dict)
    edges: dict[str, list[Any]] = field(default_factory=dict)
    precision: list[float] = field(default_factory=list)

    @classmethod
    def without_result(cls, status: str, reason: str) -> Outcome:
        return cls({"status": status, "reason": reason})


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
            return Outcome.without_result("skipped", str(error))
        except GrnoptError as error:
            return Outcome.without_result("failed", str(error))
        except (Exception, SystemExit) as error:
            # Numba wraps a Ctrl-C that arrives while a kernel is handing back its arrays.
            if isinstance(error.__cause__, KeyboardInterrupt):
                raise error.__cause__ from None
            return Outcome.without_result("failed", f"{type(error).__name__}: {error}")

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

    def _timed(self) -> tuple[Result, Stopwatch]:
        """Compilation can be timed and taken off. An import cannot, so that run is repeated."""
        entries()
        with stopwatch() as watch:
            result = self._infer(self.case.data)
        robbed = result.cut_short and watch.pauses
        if robbed or (watch.imported_library and watch.net(result.seconds) < _BRIEF):
            with stopwatch() as watch:
                result = self._infer(self.case.data)
        return result, watch

    def _measure(self) -> Outcome:
        result, watch = self._timed()
        row: dict[str, Any] = {
            "status": "ok",
            "score": float(result.score),
            "n_evaluations": int(result.n_evaluations),
            "seconds": float(watch.net(result.seconds)),
            "stopped_by": result.stopped_by,
            "picked": ", ".join(
                f"{kind} {result.settings[kind]}" for kind in PAIRING if getattr(self, kind) is None
            ),
        }
        notes, precision = list(result.notes), []
        if self.case.truth is not None:
            metrics, curve = self.case.assess(result)
            row.update(zip(metrics.index, metrics.tolist(), strict=True))
            precision = curve.tolist()
        if self.holdout:
            try:
                fitted, held = split(self.case.data, self.holdout, self.seed)
                errors = prediction_errors(self._infer(fitted).network, fitted, held)
                row.update(zip(HELD_OUT, errors, strict=True))
            except GrnoptError as error:
                notes.append(f"No held-out error: {error}")
        history = result.history.assign(seconds=watch.net(result.history["seconds"]))
        return Outcome(
            row | {"notes": " ".join(notes)},
            {name: history[name].tolist() for name in ("evaluation", "best_score", "seconds")},
            {str(name): column.tolist() for name, column in result.edges.items()},
            precision,
        )

"""What a comparison measures: each metric's range and direction, and the user's own."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import signature_of
from grnopt.evaluation.metrics import METRICS
from grnopt.inference.result import Result

from .case import Case
from .grid import Labels
from .imported import imported

RETURNED = "returned_average_precision"
HELD_OUT = ("prediction_error", "no_change_error")
COSTS = ("score", "regret", "n_evaluations", "preparation", "seconds")
TEXTS = ("stopped_by", "picked", "notes", "reason")
BUILT_IN = (*COSTS, *METRICS, RETURNED, *HELD_OUT)
#: These are in a scorer's own units.
SCORES = ("score", "regret")

_COUNTS = ("tp", "fp", "fn", "tn", "connectivity_error", *COSTS[1:])
_LOWER_IS_BETTER = ("fp", "fn", "connectivity_error", *COSTS[1:], *HELD_OUT)


class Metric(NamedTuple):
    """A user's metric, and the range that its intervals must keep to."""

    function: Callable[..., Any]
    low: float = -math.inf
    high: float = math.inf

    def of(self, ranking: pd.DataFrame, case: Case, result: Result | None) -> float:
        wants = False
        with suppress(TypeError, ValueError):
            wants = "result" in signature_of(self.function).parameters
        return float(self.function(ranking.copy(), case, **{"result": result} if wants else {}))


def own_metrics(given: Mapping[str, Any] | None, folder: Path = Path()) -> dict[str, Metric]:
    """From {name: function} or {name: (function, low, high)}. A function may be named as text."""
    if not isinstance(given, Mapping | None):
        raise GrnoptError(
            "metrics must be {name: function}. Those of evaluate are always measured."
        )
    taken, metrics = {*BUILT_IN, *TEXTS, *Labels._fields, "status", "preparation_seconds"}, {}
    for name, one in (given or {}).items():
        if not isinstance(name, str) or name in taken:
            raise GrnoptError(f"A metric cannot be called {name!r}. Give it a name of its own.")
        function, *ends = one if isinstance(one, tuple | list) and one else [one]
        function = imported(function, folder) if isinstance(function, str) else function
        ranged = len(ends) == 2 and all(isinstance(end, Real) for end in ends) and ends[0] < ends[1]
        if not callable(function) or (ends and not ranged):
            raise GrnoptError(
                f"The metric {name!r} must be a function of (ranking, case), "
                f"or (function, lowest value, highest value), not {one!r}."
            )
        metrics[name] = Metric(function, *ends)
    return metrics


def range_of(name: str, own: Mapping[str, Metric]) -> tuple[float, float]:
    """The lowest and the highest value that a metric can take."""
    if name in own:
        return own[name].low, own[name].high
    return -math.inf if name == "score" else 0, math.inf if name in ("score", *_COUNTS) else 1


def direction(name: str) -> int:
    """1 where higher is better, -1 where lower is, and 0 where that is not known."""
    return -1 if name in _LOWER_IS_BETTER else int(name in BUILT_IN and name != "score")


def metric_name(metric: str) -> str:
    """A column's name as a heading. The user's own stay as they are."""
    if metric in ("f1", "auroc", "tp", "fp", "fn", "tn"):
        return metric.upper()
    if metric == RETURNED:
        return "Average precision, as returned"
    name = metric.removeprefix("n_").replace("_", " ").capitalize()
    return name if metric in BUILT_IN else metric

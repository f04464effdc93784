"""The cases of a study file."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from grnopt._base.arguments import check_arguments
from grnopt._base.errors import GrnoptError, listed
from grnopt._base.plugin import parameters_of, signature_of
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.datasets import beeline, boolean, cell_cycle, cell_cycle_prior, continuous, dream
from grnopt.datasets.generate import random_network
from grnopt.evaluation.comparison.case import Case
from grnopt.evaluation.comparison.imported import imported
from grnopt.evaluation.comparison.sources import CaseSource
from grnopt.io.edges.gold import read_edges
from grnopt.io.edges.priors import read_prior
from grnopt.io.series.read import read_series
from grnopt.io.truth import read_truth
from grnopt.networks.network import Network

_BUILT_IN = "cell_cycle"
_SIMULATED: dict[str, Callable[..., Case]] = {"boolean": boolean, "continuous": continuous}
_FOLDERS: dict[str, Callable[..., Callable[[int], Case]]] = {"dream": dream, "beeline": beeline}
_SOURCES = ["data", "simulate", *_SIMULATED, *_FOLDERS, "function"]


def path_in(value: object, folder: Path, place: str) -> Path:
    if not isinstance(value, str):
        raise GrnoptError(f"{place} must be a path in quotes, not {value!r}.")
    return folder / Path(value).expanduser()


def _call[T](function: Callable[..., T], table: Mapping[str, Any], place: str, *first: object) -> T:
    """The function's result for the arguments that a table names."""
    check_arguments(
        table, function, place, apart=list(signature_of(function).parameters)[: len(first)]
    )
    try:
        return function(*first, **table)
    except TypeError as error:  # a table or a list holds values of the wrong kind
        raise GrnoptError(f"{place}: {error}.") from None


@dataclass(frozen=True)
class CaseTable:
    """A function of the seed. Each key holds a path, or a table of the arguments of a function."""

    place: str
    table: Mapping[str, Any]
    folder: Path

    def case(self) -> CaseSource:
        """A Case if its data are in a file, and else a function of the seed."""
        check_arguments(self.table, Case, self.place, apart=[*_SOURCES, "truth", "prior"])
        if sum(key in self.table for key in _SOURCES) != 1:
            raise GrnoptError(
                f"{self.place} needs either data or simulate, or else one of "
                f"{listed(_SOURCES[2:])}; and only one."
            )
        first = self(0)  # shows any mistake now
        return first if "data" in self.table else self

    def __call__(self, seed: int, **varied: Any) -> Case:
        options = {key: value for key, value in self.table.items() if key not in _SOURCES}
        options |= {"prior": self._prior()} if "prior" in options else {}
        if self._source in ("data", "simulate"):
            of_truth = {key: varied.pop(key) for key in self._of_truth if key in varied}
            truth = self._truth(seed, of_truth) if "truth" in options else None
            parts = {"data": self._data(truth, seed, varied), "truth": truth}
            return _call(Case, options | parts, self.place)
        place = f"{self.place}.{self._source}"
        options |= {"truth": self._truth(seed, {})} if "truth" in options else {}
        if self._source in _SIMULATED:
            arguments = {"seed": seed} | self._arguments(self._source) | varied
            if self._source == "boolean" and "truth" in options:
                arguments["network"] = options.pop("truth")
            made = _call(self._function, arguments, place)
        else:
            made = self._function(seed, **varied)
        if not isinstance(made, Case):
            raise GrnoptError(f"{place} must return a grnopt.Case, not {type(made).__name__}.")
        return replace(made, **options) if options else made

    @property
    def __signature__(self) -> inspect.Signature:
        """The seed, and the keywords that `vary` may set."""
        if self._source != "simulate":
            return signature_of(self._function)
        names = {*parameters_of(Network.simulate), *self._of_truth} - {"self", "seed"}
        kind = inspect.Parameter.POSITIONAL_OR_KEYWORD
        return inspect.Signature([inspect.Parameter(name, kind) for name in ("seed", *names)])

    @property
    def _source(self) -> str:
        return next(key for key in _SOURCES if key in self.table)

    @property
    def _of_truth(self) -> list[str]:
        drawn = "truth" in self.table and "path" not in self._arguments("truth")
        return list(parameters_of(random_network)) if drawn else ["noise"]

    @cached_property
    def _function(self) -> Callable[..., Case]:
        if (source := self._source) == "function":
            return imported(str(self.table[source]), self.folder)
        if source in _SIMULATED:
            return _SIMULATED[source]
        arguments, place = self._arguments(source), f"{self.place}.{source}"
        folder = path_in(arguments.pop("path", None), self.folder, place)
        return _call(_FOLDERS[source], arguments, place, folder)

    def _arguments(self, key: str) -> dict[str, Any]:
        value = self.table[key]
        return dict(value) if isinstance(value, Mapping) else {"path": value}

    def _series(self) -> TimeSeries:
        arguments, place = self._arguments("data"), f"{self.place}.data"
        given = arguments.pop("path", None)
        if isinstance(arguments.get("times"), str):
            arguments["times"] = path_in(arguments["times"], self.folder, place)
        if "samples" in arguments:
            arguments["samples"] = path_in(arguments["samples"], self.folder, f"{place}.samples")
        if isinstance(given, list):
            paths = [path_in(one, self.folder, place) for one in given]
            return _call(read_series, arguments, place, paths)
        return _call(read_series, arguments, place, path_in(given, self.folder, place))

    def _data(
        self, truth: Network | pd.DataFrame | None, seed: int, varied: dict[str, Any]
    ) -> TimeSeries:
        if "data" in self.table:
            return self._series()
        if not isinstance(truth, Network):
            raise GrnoptError(f"{self.place} can simulate only from a truth that has rules.")
        arguments = {"seed": seed} | self._arguments("simulate") | varied
        return _call(truth.simulate, arguments, f"{self.place}.simulate")

    def _truth(self, seed: int, varied: dict[str, Any]) -> Network | pd.DataFrame:
        arguments, place = self._arguments("truth") | varied, f"{self.place}.truth"
        path = arguments.pop("path", None)
        if path is None:
            return _call(random_network, {"seed": seed} | arguments, place)
        if path == _BUILT_IN:
            return _call(cell_cycle, arguments, place)
        check_arguments(arguments, read_edges, place, apart=["path", "noise"])
        noise = arguments.pop("noise", None)
        truth = read_truth(path_in(path, self.folder, place), **arguments)
        return (
            truth.with_noise(noise) if isinstance(truth, Network) and noise is not None else truth
        )

    def _prior(self) -> Prior:
        arguments, place = self._arguments("prior"), f"{self.place}.prior"
        path = arguments.pop("path", None)
        if path is None:
            return _call(Prior, arguments, place)
        if path == _BUILT_IN:
            return _call(cell_cycle_prior, arguments, place)
        return _call(read_prior, arguments, place, path_in(path, self.folder, place))

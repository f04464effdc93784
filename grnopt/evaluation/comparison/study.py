"""Study files: the arguments of `compare`, written in TOML."""

import inspect
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

from grnopt._base.arguments import check_arguments
from grnopt._base.errors import GrnoptError
from grnopt._base.files import FilePath
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.datasets.alali_imani import cell_cycle, cell_cycle_prior
from grnopt.datasets.generate import random_network
from grnopt.io.edges.gold import read_edges
from grnopt.io.edges.priors import read_prior
from grnopt.io.series.read import read_series
from grnopt.io.tables.text import read_text
from grnopt.io.truth import read_truth
from grnopt.networks.network import Network

from .case import Case
from .compare import compare
from .grid import CaseSource

T = TypeVar("T")

_BUILT_IN = "cell_cycle"


def read_study(path: FilePath) -> dict[str, Any]:
    """The keywords for `compare` that a study file holds: ``compare(**read_study(path))``.

    The file's keys are those of `compare`, and each ``[cases.NAME]`` has those of `Case`. Paths
    are relative to the file. See examples/study.toml.
    """
    text, folder = read_text(path), Path(path).expanduser().parent
    try:
        study = tomllib.loads(text)
        check_arguments(study, compare, "the study", apart=["cases", "store"])
        if not isinstance(study.get("cases"), dict):
            raise GrnoptError('There is no case. Add [cases.NAME] with data = "FILE".')
        study["cases"] = {
            label: _CaseTable(f"cases.{label}", table, folder).case()
            for label, table in study["cases"].items()
        }
        if "store" in study:
            study["store"] = _path(study["store"], folder, "store")
    except (tomllib.TOMLDecodeError, GrnoptError) as error:
        raise GrnoptError(f"{path}: {error}") from None
    return study


def _path(value: object, folder: Path, place: str) -> Path:
    if not isinstance(value, str):
        raise GrnoptError(f"{place} must be a path in quotes, not {value!r}.")
    return folder / Path(value).expanduser()


def _call(function: Callable[..., T], table: Mapping[str, Any], place: str, *first: object) -> T:
    """The function's result for the arguments that a table names."""
    check_arguments(
        table, function, place, apart=list(inspect.signature(function).parameters)[: len(first)]
    )
    try:
        return function(*first, **table)
    except TypeError as error:  # a table or a list holds values of the wrong kind
        raise GrnoptError(f"{place}: {error}.") from None


@dataclass(frozen=True)
class _CaseTable:
    """`data`, `truth` and `prior` are each a path, or a table of the arguments of a function."""

    place: str
    table: Mapping[str, Any]
    folder: Path

    def case(self) -> CaseSource:
        """A Case, or a function of the seed if a simulation or a random network has no seed."""
        check_arguments(self.table, Case, self.place, apart=["data", "truth", "prior", "simulate"])
        if ("data" in self.table) == ("simulate" in self.table):
            raise GrnoptError(f"{self.place} needs either data or simulate, and not both.")
        first = self._at(0)  # shows any mistake now
        return first if "data" in self.table else self._at

    def _at(self, seed: int) -> Case:
        truth = self._truth(seed) if "truth" in self.table else None
        parts = {"data": self._data(truth, seed), "truth": truth, "prior": self._prior()}
        options = {key: value for key, value in self.table.items() if key != "simulate"}
        return _call(Case, options | parts, self.place)

    def _arguments(self, key: str) -> dict[str, Any]:
        value = self.table[key]
        return dict(value) if isinstance(value, Mapping) else {"path": value}

    def _series(self) -> TimeSeries:
        arguments, place = self._arguments("data"), f"{self.place}.data"
        given = arguments.pop("path", None)
        if isinstance(arguments.get("times"), str):
            arguments["times"] = _path(arguments["times"], self.folder, place)
        if "samples" in arguments:
            arguments["samples"] = _path(arguments["samples"], self.folder, f"{place}.samples")
        if isinstance(given, list):
            paths = [_path(one, self.folder, place) for one in given]
            return _call(read_series, arguments, place, paths)
        return _call(read_series, arguments, place, _path(given, self.folder, place))

    def _data(self, truth: Network | pd.DataFrame | None, seed: int) -> TimeSeries:
        if "data" in self.table:
            return self._series()
        if not isinstance(truth, Network):
            raise GrnoptError(f"{self.place} can simulate only from a truth that has rules.")
        arguments = {"seed": seed} | self._arguments("simulate")
        return _call(truth.simulate, arguments, f"{self.place}.simulate")

    def _truth(self, seed: int) -> Network | pd.DataFrame:
        arguments, place = self._arguments("truth"), f"{self.place}.truth"
        path = arguments.pop("path", None)
        if path is None:
            return _call(random_network, {"seed": seed} | arguments, place)
        if path == _BUILT_IN:
            return _call(cell_cycle, arguments, place)
        check_arguments(arguments, read_edges, place, apart=["path", "noise"])
        noise = arguments.pop("noise", None)
        truth = read_truth(_path(path, self.folder, place), **arguments)
        return (
            truth.with_noise(noise) if isinstance(truth, Network) and noise is not None else truth
        )

    def _prior(self) -> Prior | None:
        if "prior" not in self.table:
            return None
        arguments, place = self._arguments("prior"), f"{self.place}.prior"
        path = arguments.pop("path", None)
        if path is None:
            return _call(Prior, arguments, place)
        if path == _BUILT_IN:
            return _call(cell_cycle_prior, arguments, place)
        return _call(read_prior, arguments, place, _path(path, self.folder, place))

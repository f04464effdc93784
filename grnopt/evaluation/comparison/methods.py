"""Outside methods: how they are named, and what they must return."""

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.arguments import check_arguments
from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt._base.files import FilePath
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.evaluation import baselines
from grnopt.evaluation.metrics import predictions
from grnopt.inference.result import Result
from grnopt.io.edges.cells import meanings
from grnopt.io.edges.columns import PAIR, Columns
from grnopt.io.edges.rankings import read_ranking
from grnopt.io.edges.statements import columns_of
from grnopt.networks.network import Network
from grnopt.registry.options import parse_plugin

from .grid import check_distinct, check_names
from .imported import NAMED, Script, imported

Method = Callable[[TimeSeries, Prior, int], Any]
OneMethod = Method | FilePath | pd.DataFrame
Methods = OneMethod | Iterable[OneMethod] | Mapping[Any, OneMethod]

BASELINES: dict[str, Method] = {
    "correlation": baselines.correlation,
    "lagged_correlation": baselines.lagged_correlation,
    "random_forest": baselines.random_forest,
}


@dataclass(frozen=True, eq=False)
class Given:
    """A ranking that was made elsewhere, or why it could not be read."""

    table: pd.DataFrame | None
    fault: str = ""

    def __call__(self, data: TimeSeries, prior: Prior, seed: int) -> pd.DataFrame:
        if self.table is None:
            raise GrnoptError(self.fault)
        return self.table


@dataclass(frozen=True)
class Files:
    """A ranking file for each data set: the path has {case} or {seed} in it."""

    pattern: Path
    options: Mapping[str, Any]

    def at(self, case: Hashable, seed: int) -> Given:
        path = str(self.pattern).replace("{seed}", str(seed)).replace("{case}", str(case))
        try:
            return Given(read_ranking(path, **self.options))
        except GrnoptError as error:
            return Given(None, str(error))


def labelled_methods(
    wanted: Methods | None, folder: Path = Path()
) -> dict[Hashable, Method | Files]:
    """By label. Modules and files that are named as text are looked for in the folder."""
    if wanted is None:
        return {}
    if not isinstance(wanted, Mapping):
        alone = isinstance(wanted, str | pd.DataFrame) or not isinstance(wanted, Iterable)
        given: list[Any] = [wanted] if alone else list(wanted)  # type: ignore[arg-type]
        labels = list(map(_label, given))
        if labels:
            check_distinct(labels, "methods", "Drop one, or give {label: method}.")
        wanted = dict(zip(labels, given, strict=True))
    check_names(wanted, "methods")
    return {label: _method(one, label, folder) for label, one in wanted.items()}


def _label(method: object) -> str:
    if isinstance(method, str | os.PathLike):
        return str(method)
    if isinstance(method, pd.DataFrame):
        return "ranking"
    function = method.func if isinstance(method, partial) else method
    name = function.name if isinstance(function, Script) else getattr(function, "__name__", None)
    return name or type(function).__name__


def _method(given: Any, label: Hashable, folder: Path) -> Method | Files:
    if isinstance(given, pd.DataFrame):
        return Given(given)
    if callable(given) or isinstance(given, Files):
        return given  # type: ignore[no-any-return]
    reading: dict[str, Any] = {}
    if isinstance(given, Mapping):  # the arguments of read_ranking
        check_arguments(given, read_ranking, f"The method {label!r}")
        given = (reading := dict(given)).pop("path")
    if not isinstance(given, str | os.PathLike):
        raise GrnoptError(
            f"The method {label!r} must be a function of (data, prior, seed), a baseline's name, "
            f'"module:function" or a ranking file, not {given!r}.'
        )
    text = os.fspath(given)
    if NAMED.fullmatch(text):
        return imported(text, folder)
    if text.partition(":")[0] in BASELINES:
        name, options = parse_plugin(text)
        check_arguments(options, BASELINES[name], name, apart=["data"])
        if fixed := options.keys() & {"data", "prior", "seed"}:
            raise GrnoptError(f"{name} gets its {listed(fixed)} from the comparison.")
        return partial(BASELINES[name], **options)
    path = folder / Path(text).expanduser()
    if "{case}" in text or "{seed}" in text:
        return Files(path, reading)
    if not path.suffix and not path.exists():
        raise GrnoptError(
            f'{text!r} is not a baseline, a ranking file or "module:function". '
            f"{suggest(text, BASELINES)}"
        )
    return Given(read_ranking(path, **reading))


def checked_answer(answer: object, data: TimeSeries) -> tuple[pd.DataFrame, pd.DataFrame]:
    """What a method returned, as `evaluate` takes it and as the candidates of a result."""
    if isinstance(answer, Result | Network):
        answer = answer.candidates if isinstance(answer, Result) else answer.edges
    if not isinstance(answer, pd.DataFrame):
        raise GrnoptError(
            "The method must return a DataFrame of regulator, target and weight, "
            f"not {type(answer).__name__}."
        )
    source, genes = "The method's table", data.with_inputs().genes
    if answer.columns.empty:
        answer = pd.DataFrame(columns=["regulator", "target", "weight"])
    try:
        found, named = columns_of(answer, None, source, ranked=True)
    except GrnoptError as error:
        if "columns=" not in str(error):  # a cure that is for files
            raise
        raise GrnoptError(
            f"{source} needs a row for each pair, and the columns regulator, target and weight. "
            f"It has: {listed(answer.columns)}."
        ) from None
    if unknown := sorted(set(named) - set(genes)):
        raise GrnoptError(
            f"{source} names unknown genes, which are not in the data: {listed(unknown)}. "
            f"{suggest(unknown[0], genes)}"
        )
    # In a file, a column of text or of gaps is passed over. Here it is the method's fault.
    _check_weights(found | {role: answer[role] for role in answer if role == "weight"}, source)
    table = answer.copy(deep=False)
    # Pairs among genes that the table never mentions count too.
    table.attrs = answer.attrs | {"genes": genes}
    return table, predictions(table)


def _check_weights(found: Columns, source: str) -> None:
    if "numbers" in found and not found.keys() & {"weight", "gain", "probability"}:
        raise GrnoptError(
            f"{source} is not ranked by {found['numbers'].name!r}. "
            "If larger means surer, call it weight."
        )
    # A result's own table may lack gains and probabilities, and says which edges are present.
    own = {"gain", "probability"} <= found.keys()
    for role in found.keys() & ({"weight"} if own else {"weight", "gain", "probability"}):
        if (bad := ~np.isfinite(meanings(found[role], source)[1])).any():
            first = " -> ".join(str(found[end].iloc[bad.argmax()]) for end in PAIR)
            raise GrnoptError(
                f"{source} has NaN or infinity as the {role} of {bad.sum():,} of its "
                f"{len(bad):,} pairs, such as {first}. Give them 0, or leave them out."
            )

"""Finding plugins, and making them by name."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import pluggy

from . import hookspecs
from .errors import GrnoptError, GrnoptWarning, suggest
from .plugin import KINDS, Discretizer, Model, Plugin, Scorer, Searcher

if TYPE_CHECKING:
    import pandas as pd

P = TypeVar("P", bound=Plugin)


class Entry(NamedTuple):
    plugin: type[Plugin]
    distribution: str


def _load(point: EntryPoint, distribution: str) -> list[Entry]:
    """One manager for each entry point, so that a fault in one package spares the others."""
    manager = pluggy.PluginManager("grnopt")
    manager.add_hookspecs(hookspecs)
    manager.register(point.load())
    manager.check_pending()
    found: list[Entry] = []

    def add(base: type[Plugin], plugin: type[Plugin]) -> None:
        if not (isinstance(plugin, type) and issubclass(plugin, base)):
            raise TypeError(f"{plugin!r} is not a subclass of grnopt.{base.__name__}")
        found.append(Entry(plugin, distribution))

    for kind, base in KINDS.items():
        getattr(manager.hook, f"register_{kind}s")(register=partial(add, base))
    return found


def discover(points: Iterable[EntryPoint]) -> list[Entry]:
    found = []
    for point in points:
        distribution = point.dist.name if point.dist else point.module
        try:
            found += _load(point, distribution)
        except Exception as error:
            warnings.warn(
                f"Skipped plugin {point.name!r} of {distribution}: {error}",
                GrnoptWarning,
                stacklevel=2,
            )
    return found


@cache
def _entries() -> list[Entry]:
    return discover(entry_points(group="grnopt"))


def register(plugin: type[P]) -> type[P]:
    """Make a class from a script or notebook available by name. Works as a decorator."""
    _entries().append(Entry(plugin, plugin.__module__))
    return plugin


def _get(base: type[P], plugin: str | P, options: dict[str, Any]) -> P:
    if isinstance(plugin, base) and not options:
        return plugin
    entries = [entry for entry in _entries() if entry.plugin.kind == base.kind]
    matches = [entry for entry in entries if entry.plugin.name == plugin]
    if not matches:
        hint = suggest(plugin, (entry.plugin.name for entry in entries))
        raise GrnoptError(f"There is no {base.kind} {plugin!r}. {hint}")
    cls = matches[0].plugin
    for option in options.keys() - cls.parameters().keys():
        raise GrnoptError(f"{plugin} has no option {option!r}. {suggest(option, cls.parameters())}")
    return cast(P, cls(**options))


def get_model(name: str | Model, /, **options: Any) -> Model:
    """The model of that name, with these options. An instance passes through."""
    return _get(Model, name, options)  # type: ignore[type-abstract]


def get_scorer(name: str | Scorer, /, **options: Any) -> Scorer:
    """The scorer of that name, with these options. An instance passes through."""
    return _get(Scorer, name, options)  # type: ignore[type-abstract]


def get_searcher(name: str | Searcher, /, **options: Any) -> Searcher:
    """The searcher of that name, with these options. An instance passes through."""
    return _get(Searcher, name, options)  # type: ignore[type-abstract]


def get_discretizer(name: str | Discretizer, /, **options: Any) -> Discretizer:
    """The discretizer of that name, with these options. An instance passes through."""
    return _get(Discretizer, name, options)  # type: ignore[type-abstract]


def list_plugins() -> pd.DataFrame:
    """Columns kind, name, distribution and summary."""
    import pandas as pd

    rows = [
        (p.kind, p.name, distribution, (inspect.getdoc(p) or "").partition("\n")[0])
        for p, distribution in _entries()
    ]
    return pd.DataFrame(rows, columns=["kind", "name", "distribution", "summary"])

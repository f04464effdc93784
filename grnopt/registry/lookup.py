"""Plugins by name: those of installed packages, and those registered in a script or notebook."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from typing import TYPE_CHECKING, Any, cast

from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.plugin import BuiltIn, Plugin
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher

from .discovery import Entry, Installed, check_class
from .hooks import KINDS
from .options import instantiate, parse_plugin

if TYPE_CHECKING:
    import pandas as pd


# Keyed by name rather than by class, so that running a notebook cell again replaces its plugin.
_registered: dict[tuple[str, str, str], Entry] = {}


@cache
def _installed() -> Installed:
    return Installed(entry_points(group="grnopt"))


def built_in[P: Plugin](base: type[P], suits: Callable[[type[P]], bool]) -> P:
    """The plainest of grnopt's own plugins whose declarations suit. Installing or registering
    other plugins therefore never changes a default."""
    own = (plugin for plugin, distribution in _installed().entries() if distribution == "grnopt")
    if not (found := [plugin for plugin in own if issubclass(plugin, base) and suits(plugin)]):
        raise GrnoptError(f"One of grnopt's own {base.kind}s is missing. Install grnopt again.")
    return min(found, key=lambda plugin: len(getattr(plugin, "uses", ())))()


def entries() -> list[Entry]:
    """Every plugin once, by kind and name."""
    by_class: dict[type[Plugin], Entry] = {}
    for entry in (*_installed().entries(), *_registered.values()):
        by_class.setdefault(entry.plugin, entry)
    order = {kind: place for place, kind in enumerate(KINDS)}
    return sorted(by_class.values(), key=lambda e: (order[e.plugin.kind], e.plugin.name, e[1]))


def register[P: Plugin](plugin: type[P]) -> type[P]:
    """Make a class from a script or notebook available by its name. Works as a decorator.

    Defining and registering the class again replaces it.
    """
    check_class(plugin, *KINDS.values())
    key = plugin.name, plugin.__module__, plugin.__qualname__
    _registered[key] = Entry(plugin, plugin.__module__)
    return plugin


def unregister(name: str) -> None:
    """Forget what `register` was given under this name. Installed plugins stay."""
    keys = [key for key in _registered if key[0] == name]
    if not keys:
        hint = suggest(name, (key[0] for key in _registered))
        raise GrnoptError(f"No plugin named {name!r} was given to register. {hint}")
    for key in keys:
        del _registered[key]


def find(name: str, kind: str | None = None) -> list[Entry]:
    """The plugins, one or more, that answer to ``name`` or to ``distribution/name``."""
    known = entries()
    named = [e for e in known if name in (e.plugin.name, f"{e.distribution}/{e.plugin.name}")]
    if matches := [entry for entry in named if kind in (None, entry.plugin.kind)]:
        return matches
    names = [entry.plugin.name for entry in known if kind in (None, entry.plugin.kind)]
    cause = f"There is no {kind or 'plugin'} {name!r}."
    if named:
        cause = f"{name!r} is a {named[0].plugin.kind}, not a {kind}."
    broken = ", ".join(_installed().faults)
    aside = f" (Broken plugins of {broken} were skipped.)" if broken and not named else ""
    raise GrnoptError(f"{cause} {suggest(name, names)}{aside}")


def _only(name: str, kind: str) -> type[Plugin]:
    matches = find(name, kind)
    if len(matches) == 1:
        return matches[0].plugin
    rivals = " and ".join(f"{p.__module__}.{p.__qualname__} of {origin}" for p, origin in matches)
    qualified = {f"'{origin}/{plugin.name}'" for plugin, origin in matches}
    cure = "Rename one, or pass an instance."
    if len(qualified) == len(matches):
        cure = f"Ask for {' or '.join(sorted(qualified))}, or pass an instance."
    raise GrnoptError(f"More than one {kind} is named {name!r}: {rivals}. {cure}")


def _get(kind: str, plugin: object, options: dict[str, Any]) -> Plugin:
    base = KINDS[kind]
    if isinstance(plugin, BuiltIn):
        return built_in(base, lambda own: own.name == plugin)
    if isinstance(plugin, str):
        name, written = parse_plugin(plugin)
        return instantiate(_only(name, kind), written | options)
    if isinstance(plugin, base):
        return instantiate(type(plugin), plugin.options | options) if options else plugin
    if isinstance(plugin, type):
        check_class(plugin, base)
        return instantiate(plugin, options)
    given = f"the {plugin.kind} {plugin.name}" if isinstance(plugin, Plugin) else repr(plugin)
    raise GrnoptError(
        f"A {kind} is a name or an instance of a subclass of grnopt.{base.__name__}, not {given}."
    )


def get_model(name: str | Plugin | type[Model], /, **options: Any) -> Model:
    """The model of that name, with these options. See `get_scorer` for the other forms."""
    return cast(Model, _get("model", name, options))


def get_scorer(name: str | Scorer | type[Scorer], /, **options: Any) -> Scorer:
    """The scorer of that name, with these options.

    The name may carry options, as in ``"tsallis:q=2"``, and its origin, as in
    ``"grnopt/tsallis"``. A class is instantiated. An instance passes through, or is copied if
    options are given.
    """
    return cast(Scorer, _get("scorer", name, options))


def get_searcher(name: str | Searcher | type[Searcher], /, **options: Any) -> Searcher:
    """The searcher of that name, with these options. See `get_scorer` for the other forms."""
    return cast(Searcher, _get("searcher", name, options))


def get_discretizer(name: str | Plugin | type[Discretizer], /, **options: Any) -> Discretizer:
    """The discretizer of that name, with these options. See `get_scorer` for the other forms."""
    return cast(Discretizer, _get("discretizer", name, options))


def documentation(plugin: type[Plugin]) -> str:
    """The class's own docstring: not an inherited one, nor the signature that dataclass puts in."""
    text = inspect.cleandoc(plugin.__doc__ or "")
    return "" if text.startswith(f"{plugin.__name__}(") else text


def summary(plugin: type[Plugin]) -> str:
    return " ".join(documentation(plugin).partition("\n\n")[0].split())


def list_plugins() -> pd.DataFrame:
    """A row for each plugin: kind, name, distribution and summary."""
    import pandas as pd

    rows = [(plugin.kind, plugin.name, origin, summary(plugin)) for plugin, origin in entries()]
    return pd.DataFrame(rows, columns=["kind", "name", "distribution", "summary"])

"""The hooks. A plugin package names a module under the entry-point group ``grnopt``, and the
module marks any of these with ``@grnopt.hookimpl``."""

from collections.abc import Callable

import pluggy

from grnopt._base.plugin import Plugin
from grnopt.scoring.discretizer import Discretizer
from grnopt.scoring.model import Model
from grnopt.scoring.scorer import Scorer
from grnopt.search.searcher import Searcher

hookspec = pluggy.HookspecMarker("grnopt")
hookimpl = pluggy.HookimplMarker("grnopt")

type Register = Callable[[type[Plugin]], object]


@hookspec
def register_models(register: Register) -> None:
    """Call ``register(cls)`` for each subclass of `grnopt.Model`."""


@hookspec
def register_scorers(register: Register) -> None:
    """Call ``register(cls)`` for each subclass of `grnopt.Scorer`."""


@hookspec
def register_searchers(register: Register) -> None:
    """Call ``register(cls)`` for each subclass of `grnopt.Searcher`."""


@hookspec
def register_discretizers(register: Register) -> None:
    """Call ``register(cls)`` for each subclass of `grnopt.Discretizer`."""


KINDS: dict[str, type[Plugin]] = {
    base.kind: base for base in (Model, Scorer, Searcher, Discretizer)
}

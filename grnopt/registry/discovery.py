"""Loading the plugins of installed packages, so that a fault in one spares the others."""

import inspect
import multiprocessing
import re
import sys
import threading
import warnings
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from importlib.metadata import EntryPoint
from typing import NamedTuple

import pluggy

from grnopt._base.errors import GrnoptError, GrnoptWarning, listed, suggest
from grnopt._base.plugin import Plugin

from . import hooks as hookspecs
from .hooks import KINDS

_HOOKS = {f"register_{kind}s": base for kind, base in KINDS.items()}
_NAME = re.compile(r"[^\s:/,=]+")  # these characters set a name off from its options and origin


class Entry(NamedTuple):
    """A plugin and its origin: a distribution, or the module of one registered by hand."""

    plugin: type[Plugin]
    distribution: str


def check_class(plugin: object, *bases: type[Plugin]) -> None:
    """Refuse anything but a complete, well-named subclass of one of the bases."""
    if isinstance(plugin, Plugin):
        raise GrnoptError(f"Register the class {type(plugin).__name__}, not an instance of it.")
    if not (isinstance(plugin, type) and issubclass(plugin, bases)):
        wanted = " or ".join(f"grnopt.{base.__name__}" for base in bases)
        raise GrnoptError(
            f"{getattr(plugin, '__name__', plugin)!r} must be a subclass of {wanted}."
        )
    if missing := sorted(getattr(plugin, "__abstractmethods__", ())):
        raise GrnoptError(f"{plugin.__name__} is incomplete: it must define {listed(missing)}.")
    if not (isinstance(plugin.name, str) and _NAME.fullmatch(plugin.name)):
        raise GrnoptError(
            f"{plugin.__name__} cannot be named {plugin.name!r}. Use one word without : / , or =."
        )


class Installed:
    """The plugins behind some entry points, loaded on first use.

    Attributes:
        faults: what went wrong in each distribution that has a broken plugin.
    """

    def __init__(self, points: Iterable[EntryPoint]) -> None:
        self._waiting = list(points)
        self._entries: list[Entry] = []
        self._warned: set[str] = set()
        self._lock = threading.RLock()
        self.faults: dict[str, list[str]] = defaultdict(list)

    def entries(self) -> list[Entry]:
        """The plugins that work. The first call warns once of each broken distribution."""
        with self._lock:
            # A module may ask for a plugin while it is itself being imported. Its turn comes later.
            while point := next((p for p in self._waiting if not _importing(p.module)), None):
                self._waiting.remove(point)
                try:
                    self._load(point)
                except KeyboardInterrupt:
                    self._waiting.append(point)
                    raise
            for distribution in sorted(self.faults.keys() - self._warned):
                self._warned.add(distribution)
                if multiprocessing.parent_process() is None:  # or every worker would say it again
                    warnings.warn(
                        f"Skipped a broken plugin of {distribution}; mend or uninstall it. "
                        + " ".join(self.faults[distribution]),
                        GrnoptWarning,
                        stacklevel=2,
                    )
        return self._entries

    def _load(self, point: EntryPoint) -> None:
        distribution = point.dist.name if point.dist else point.module
        found: list[type[Plugin]] = []
        faults: list[str] = []

        def add(base: type[Plugin], plugin: type[Plugin]) -> None:
            try:
                check_class(plugin, base)
                found.append(plugin)
            except GrnoptError as error:
                faults.append(str(error))

        try:
            # A manager of its own, since pluggy stops at the first plugin that raises.
            manager = pluggy.PluginManager("grnopt")
            manager.add_hookspecs(hookspecs)
            manager.register(module := point.load())
            faults += _hook_faults(manager, module)
            for hook, base in _HOOKS.items():
                getattr(manager.hook, hook)(register=partial(add, base))
        except (Exception, SystemExit) as error:
            faults.append(f"{type(error).__name__}: {' '.join(str(error).split()).rstrip('.')}.")
        if not (found or faults):
            faults.append("It registers nothing. Name a module with a @grnopt.hookimpl function.")
        self._entries += [Entry(plugin, distribution) for plugin in found]
        for fault in faults:
            self.faults[distribution].append(f"{point.value}: {fault}")


def _importing(module: str) -> bool:
    return getattr(getattr(sys.modules.get(module), "__spec__", None), "_initializing", False)


def _hook_faults(manager: pluggy.PluginManager, module: object) -> list[str]:
    """The two mistakes that pluggy lets pass: a misspelt hook, and one that is not marked."""
    callers = manager.get_hookcallers(module) or ()
    # An optional hook may belong to a later version of grnopt.
    marked = {c.name for c in callers if not all(i.optionalhook for i in c.get_hookimpls())}
    misspelt = sorted(marked - _HOOKS.keys())
    idle = [hook for hook in _HOOKS if not getattr(manager.hook, hook).get_hookimpls()]
    return [f"There is no hook {name}. {suggest(name, _HOOKS)}" for name in misspelt] + [
        f"{hook} lacks the mark @grnopt.hookimpl."
        for hook in idle
        if inspect.isroutine(getattr(module, hook, None))
    ]

"""Functions that are named as text: "module:function"."""

import importlib
import inspect
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, reduce
from pathlib import Path
from types import ModuleType
from typing import Any

from grnopt._base.errors import GrnoptError, suggest
from grnopt._base.plugin import signature_of

NAMED = re.compile(r"([^\W\d][\w.]*):([^\W\d][\w.]*)")


@dataclass(frozen=True)
class Script:
    """A function in a lone file. It carries the file's text, so that a worker needs no copy.

    Attributes:
        beside: the files next to it that it mentions, so that a store notices their changes.
    """

    name: str
    source: bytes = field(repr=False)
    beside: tuple[bytes, ...] = field(repr=False)
    path: Path = field(compare=False)

    @property
    def function(self) -> Any:
        return _member(_executed(self.path, self.source), self.name)

    @property
    def __signature__(self) -> inspect.Signature:
        return signature_of(self.function)

    def __call__(self, *arguments: object, **keywords: object) -> Any:
        return self.function(*arguments, **keywords)


def imported(text: str, folder: Path) -> Callable[..., Any]:
    """The function, from a file or package in the folder, or else from an installed module."""
    if not (match := NAMED.fullmatch(text)):
        raise GrnoptError(f'Cannot read {text!r}. Name a function as "module:function".')
    module, name = match[1].removesuffix(".py"), match[2]
    path, found = (folder / f"{module}.py").absolute(), None
    try:
        if path.is_file():
            source = path.read_bytes()
            words = set(re.findall(rb"\w+", source))
            others = sorted(p for p in folder.glob("*.py") if p.stem.encode() in words)
            found = Script(name, source, tuple(other.read_bytes() for other in others), path)
            function = found.function
        else:
            if (folder / module.partition(".")[0]).is_dir():
                _search(path.parent)
            function = _member(importlib.import_module(module), name)
    except GrnoptError as error:
        raise GrnoptError(f"{text}: {error}") from None
    except (Exception, SystemExit) as error:  # whatever the user's module does on import
        raise GrnoptError(f"Cannot import {text}: {type(error).__name__}: {error}") from error
    if not callable(function):
        raise GrnoptError(f"{text} is a {type(function).__name__}, not a function.")
    return found or function


def _member(module: ModuleType, name: str) -> Any:
    try:
        return reduce(getattr, name.split("."), module)
    except AttributeError:
        known = [own for own, value in vars(module).items() if callable(value)]
        raise GrnoptError(f"the module has no {name}. {suggest(name, known)}") from None


@cache
def _executed(path: Path, source: bytes) -> ModuleType:
    """Under a name of its own, since two studies may each have a methods.py."""
    _search(path.parent)
    module = ModuleType(f"{path.stem}_of_a_study_{_executed.cache_info().misses}")
    module.__file__, sys.modules[module.__name__] = str(path), module
    exec(compile(source, path, "exec", dont_inherit=True), vars(module))
    return module


def _search(folder: Path) -> None:
    if str(folder) not in sys.path:
        sys.path.append(str(folder))

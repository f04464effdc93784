"""A digest of a value that is the same in every process, and changes with the value or its code.

`joblib.hash` will not do: it knows classes and functions only by name, and it sees cached
attributes and which objects happen to be shared.
"""

import dataclasses
import hashlib
import inspect
import secrets
import sys
from contextlib import suppress
from functools import partial
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.plugin import Plugin, signature_of
from grnopt.data.prior import Prior
from grnopt.data.series import TimeSeries
from grnopt.networks.network import Network

_CONSTANT: tuple[type, ...] = (
    str,
    bytes,
    int,
    float,
    tuple,
    frozenset,
    np.ndarray,
    FunctionType,
    type,
)
_CONSTANT += (partial, Path, pd.DataFrame, pd.Series, Network, Plugin, Prior, TimeSeries)
# These are not the code under study, and reading their source would take seconds.
_LIBRARIES = {"numba", "numpy", "pandas", "scipy", *sys.stdlib_module_names}


class Fingerprinter:
    """Remembers what it has digested, so use one only while the values stay as they are."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, str]] = {}
        self._sources: dict[Path, str] = {}

    def __call__(self, value: object) -> str:
        """Of a value that cannot be described, such as a lock, a digest that matches no other."""
        with suppress(TypeError, AttributeError, ValueError, RecursionError):
            return self._digest(value)
        self._known.clear()
        return secrets.token_hex(32)

    def _digest(self, value: object) -> str:
        if isinstance(value, bytes):
            return hashlib.sha256(value).hexdigest()
        if isinstance(value, str | int | float | complex | None):
            return repr(value)
        if id(value) not in self._known:
            self._known[id(value)] = value, "itself"  # a method's closure holds its class
            text = repr([self._digest(part) for part in self._parts(value)])
            self._known[id(value)] = value, self._digest(text.encode())
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> list[Any]:
        """All that makes the value what it is."""
        match value:
            case list() | tuple():
                return list(value)
            case dict():
                return [*value, *value.values()]
            case set() | frozenset():
                return sorted(map(self._digest, value))
            case np.ndarray():
                return [value.shape, value.tolist() if value.dtype.hasobject else value.tobytes()]
            case pd.DataFrame():
                return [value.columns.tolist(), value.to_numpy(object), value.attrs]
            case pd.Series():
                return [value.index.tolist(), value.tolist()]
            case CodeType():
                return [value.co_code, value.co_consts, value.co_names]
            case type() | FunctionType():
                return [value.__qualname__, self._source(value.__module__), *_live_code(value)]
            case Plugin() if value.options.keys() == signature_of(type(value)).parameters.keys():
                return [type(value), value.options]  # its other attributes are working state
        if dataclasses.is_dataclass(value) and not isinstance(value, Plugin):
            fields = [field.name for field in dataclasses.fields(value) if field.compare]
            return [type(value), *(getattr(value, name) for name in fields)]
        return list(value.__reduce_ex__(4))  # what pickle would keep

    def _source(self, module: str | None) -> str:
        """A digest of the module's whole package, or of its one file; empty in a notebook."""
        top = str(module).partition(".")[0]
        if top in _LIBRARIES:
            return f"{top} {getattr(sys.modules.get(top), '__version__', '')}"
        files = [getattr(sys.modules.get(str(name)), "__file__", None) for name in (top, module)]
        path = Path(next(filter(None, files), ""))
        if path not in self._sources and path.is_file():
            paths = sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]
            self._sources[path] = self._digest([one.read_bytes() for one in paths])
        return self._sources.get(path, "")


def _live_code(code: type | FunctionType) -> list[object]:
    """What files cannot tell of a class or function: it may come from a notebook or a factory,
    and a plugin's file may have been edited since it was imported."""
    top = str(code.__module__).partition(".")[0]
    packaged = hasattr(sys.modules.get(top), "__path__") and "<" not in code.__qualname__
    if top in _LIBRARIES or (packaged and isinstance(code, type) and not issubclass(code, Plugin)):
        return []
    if isinstance(code, type):
        members = [inspect.unwrap(getattr(m, "fget", m)) for m in vars(code).values()]
        return [code.__bases__, *(member for member in members if isinstance(member, _CONSTANT))]
    if packaged:
        return [code.__code__]
    outside = [cell.cell_contents for cell in code.__closure__ or ()]
    outside += [code.__globals__.get(name) for name in _names(code.__code__)]
    outside = [getattr(value, "py_func", value) for value in outside]
    constants = [value for value in outside if isinstance(value, _CONSTANT)]
    return [code.__code__, code.__defaults__, code.__kwdefaults__, constants]


def _names(code: CodeType) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, CodeType) for name in _names(part)]
    return [*code.co_names, *inner]

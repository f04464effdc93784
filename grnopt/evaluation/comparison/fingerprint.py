"""A digest of a value that is the same in every process, and changes with the value or its code.

`joblib.hash` will not do: it knows classes and functions only by name, and it sees cached
attributes and which objects happen to be shared.
"""

from __future__ import annotations

import dataclasses
import dis
import hashlib
import inspect
import io
import pickle
import secrets
import sys
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
import pandas as pd

from grnopt._base.plugin import Plugin

_PLAIN = (str, bytes, int, float, bool, type(None), tuple, list, dict)
_CONSTANT = (str, bytes, int, float, tuple, frozenset, np.ndarray, FunctionType, type)


class Fingerprinter:
    """Remembers what it has digested, so use one only while the values stay as they are."""

    def __init__(self) -> None:
        self._known: dict[int, tuple[object, str]] = {}
        self._sources: dict[Path, str] = {}

    def __call__(self, value: object) -> str:
        """Of a value that cannot be pickled, a digest that matches no other."""
        try:
            return self._digest(value)
        except (pickle.PicklingError, TypeError, AttributeError, ValueError, RecursionError):
            self._known.clear()
            return secrets.token_hex(32)

    def _digest(self, value: object) -> str:
        buffer = io.BytesIO()
        pickler = _Pickler(buffer, 5)
        pickler.fast, pickler.owner = True, self  # fast: no memo, which would record sharing
        pickler.dump(value)
        return hashlib.sha256(buffer.getbuffer()).hexdigest()

    def stand_in(self, value: object) -> str | None:
        """The digest of a value that pickle itself would describe badly."""
        if type(value) in _PLAIN:
            return None
        if id(value) not in self._known:
            if (parts := self._parts(value)) is None:
                return None
            self._known[id(value)] = value, "itself"  # a method's closure holds its class
            self._known[id(value)] = value, self._digest(parts)
        return self._known[id(value)][1]

    def _parts(self, value: Any) -> object:
        if isinstance(value, np.ndarray):
            content = value.tolist() if value.dtype.hasobject else value.tobytes()
            return str(value.dtype), value.shape, content
        if isinstance(value, pd.DataFrame):
            return value.columns.tolist(), value.to_numpy(object).tolist(), value.attrs
        if isinstance(value, set | frozenset):
            return sorted(map(self._digest, value))
        if isinstance(value, type):
            return [self._class(base) for base in value.__mro__]
        if isinstance(value, FunctionType):
            return self._function(value)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names
        if isinstance(value, ModuleType):
            return value.__name__
        if isinstance(value, Plugin):
            # Other attributes are working state, unless the options are not all kept by name.
            named = value.options.keys() == inspect.signature(type(value)).parameters.keys()
            return type(value), value.options if named else vars(value)
        if dataclasses.is_dataclass(value):
            fields = [field.name for field in dataclasses.fields(value) if field.compare]
            return type(value), [getattr(value, name) for name in fields]
        return None

    def _class(self, cls: type) -> object:
        parts = [cls.__qualname__, self._source(cls.__module__)]
        # A plugin's file may have been edited since it was imported, so its methods count too.
        if _is_settled(cls) and not issubclass(cls, Plugin):
            return parts
        members = [inspect.unwrap(getattr(m, "fget", m)) for m in vars(cls).values()]
        # Without a file, nothing else covers the values of the class's attributes.
        kinds = FunctionType if parts[1] else _CONSTANT
        return parts, [member for member in members if isinstance(member, kinds)]

    def _function(self, function: FunctionType) -> object:
        parts = [function.__qualname__, self._source(function.__module__)]
        if _is_settled(function):
            return parts, function.__code__
        outside = [cell.cell_contents for cell in function.__closure__ or ()]
        read, written = (_globals(function.__code__, op) for op in ("LOAD_GLOBAL", "STORE_GLOBAL"))
        outside += [function.__globals__.get(name) for name in sorted(read - written)]
        outside = [getattr(value, "py_func", value) for value in outside]
        constants = [value for value in outside if isinstance(value, _CONSTANT)]
        return parts, function.__code__, function.__defaults__, function.__kwdefaults__, constants

    def _source(self, module: str | None) -> str:
        """A digest of the module's whole package, or of its one file; empty in a notebook."""
        top = str(module).partition(".")[0]
        if top in sys.stdlib_module_names:
            return top
        # These are not the code under study, and reading them would take seconds.
        if top in ("numba", "numpy", "pandas", "scipy"):
            return f"{top} {sys.modules[top].__version__}"
        files = [getattr(sys.modules.get(str(name)), "__file__", None) for name in (top, module)]
        path = Path(next(filter(None, files), ""))
        if path not in self._sources and path.is_file():
            paths = sorted(path.parent.rglob("*.py")) if path.stem == "__init__" else [path]
            self._sources[path] = self._digest([one.read_bytes() for one in paths])
        return self._sources.get(path, "")


class _Pickler(pickle.Pickler):
    owner: Fingerprinter

    def persistent_id(self, value: object) -> str | None:
        return self.owner.stand_in(value)


def _is_settled(code: type | FunctionType) -> bool:
    """Whether its package's files say all about it: it is from no script, notebook or factory."""
    top = str(code.__module__).partition(".")[0]
    in_package = hasattr(sys.modules.get(top), "__path__") and "<" not in code.__qualname__
    return in_package or top in sys.stdlib_module_names


def _globals(code: CodeType, operation: str) -> set[str]:
    own = {step.argval for step in dis.get_instructions(code) if step.opname == operation}
    inner = (_globals(part, operation) for part in code.co_consts if isinstance(part, CodeType))
    return own.union(*inner)

"""Python values as strict JSON, which has no NaN, no tuples and only text for keys."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class Unsaved:
    """Stands in for an object that JSON cannot hold, such as an Optuna sampler."""

    type_name: str

    def __repr__(self) -> str:
        return f"<{self.type_name}>"


def type_name(value: object) -> str:
    """The full name of a function or class, or else of the value's class."""
    named = value if hasattr(value, "__qualname__") else type(value)
    return f"{named.__module__}.{named.__qualname__}"


def to_json(value: Any) -> Any:
    """The value in JSON's own types. What they lack becomes an object with one key, ``$kind``."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        return {"$float": str(value)}
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, list):
        return [to_json(item) for item in value]
    if isinstance(value, tuple | range):
        return {"$tuple": [to_json(item) for item in value]}
    if isinstance(value, set | frozenset):
        return {"$set": sorted(map(to_json, value), key=repr)}
    if isinstance(value, Mapping | pd.Series):
        if all(isinstance(key, str) and not key.startswith("$") for key, _ in value.items()):
            return {key: to_json(item) for key, item in value.items()}
        return {"$dict": [[to_json(key), to_json(item)] for key, item in value.items()]}
    return {"$object": value.type_name if isinstance(value, Unsaved) else type_name(value)}


def from_json(value: Any) -> Any:
    """What `to_json` was given. Nothing is imported or called: other objects stay `Unsaved`."""
    match value:
        case list():
            return [from_json(item) for item in value]
        case {"$float": text}:
            return float(text)
        case {"$tuple": items}:
            return tuple(from_json(items))
        case {"$set": items}:
            return frozenset(from_json(items))
        case {"$dict": pairs}:
            return dict(from_json(pairs))
        case {"$object": name}:
            return Unsaved(name)
        case dict():
            return {key: from_json(item) for key, item in value.items()}
    return value


def floats_to_json(values: Any) -> list[Any]:
    """Lists, with null for NaN and text for infinities; ``np.array(x, float)`` reads it."""
    numbers = np.asarray(values, float)
    cells = numbers.astype(object)
    cells[np.isnan(numbers)] = None
    cells[numbers == np.inf], cells[numbers == -np.inf] = "inf", "-inf"
    return list(cells.tolist())

"""Arguments that come as text or from a file, held to the signature that they are meant for."""

import inspect
import re
import sys
import typing
from collections.abc import Callable, Collection, Mapping
from typing import Any

import numpy as np

from .errors import GrnoptError, listed, suggest
from .plugin import parameters_of

_WORDS = {
    "bool": "true or false",
    "int": "a whole number",
    "float": "a number",
    "str": "text",
    "array": "a list",
    "null": "None",
}


def check_arguments(
    given: object, function: Callable[..., Any], owner: str, apart: Collection[str] = ()
) -> None:
    """Refuse unknown and missing names, and values of the wrong type.

    `apart` are names that the caller sees to: they may be there or not, with any value.
    """
    if not isinstance(given, Mapping):
        raise GrnoptError(f"{owner} must be a table of keys and values, not {given!r}.")
    parameters = parameters_of(function)
    known = [*parameters, *apart]
    if unknown := [name for name in given if name not in known]:
        raise GrnoptError(f"{owner} has no option {unknown[0]!r}. {suggest(unknown[0], known)}")
    required = [name for name, p in parameters.items() if p.default is p.empty]
    if missing := [name for name in required if name not in given and name not in apart]:
        raise GrnoptError(f"{owner} needs a value for {listed(missing)}.")
    for name in given:
        if name not in apart and (fault := _fault(given[name], parameters[name], function)):
            raise GrnoptError(f"{owner}: {name} {fault}.")


def _fault(value: object, parameter: inspect.Parameter, function: Callable[..., Any]) -> str:
    """What text can spell is held to its annotation, or ``hint=no`` would pass as true."""
    import msgspec

    value, wanted = value.item() if isinstance(value, np.generic) else value, parameter.annotation
    if value is parameter.default or not isinstance(value, str | int | float | list | None):
        return ""
    try:
        if isinstance(wanted, str):
            wanted = eval(wanted, vars(sys.modules.get(function.__module__, typing)))
        is_flag = wanted is bool and value in (0, 1)
        msgspec.convert(value, wanted, strict=not is_flag, dec_hook=_other_class)
    except msgspec.ValidationError as error:
        if not (kinds := re.fullmatch(r"Expected `([^`]*)`, got `[^`]*`", str(error))):
            return f"is not valid. {error}"
        words = (_WORDS.get(kind, kind) for kind in kinds[1].split(" | "))
        return f"must be {' or '.join(words)}, not {value!r}"
    except NameError, TypeError, NotImplementedError:
        pass  # the annotation cannot be resolved, or names other classes
    return ""


def _other_class(_wanted: type, _value: object) -> None:
    raise NotImplementedError

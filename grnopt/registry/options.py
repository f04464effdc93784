"""A plugin's options: written as text, and checked on the way into its constructor."""

from __future__ import annotations

import ast
import contextlib
import inspect
import re
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, TypeVar

import numpy as np

from grnopt._base.errors import GrnoptError, listed, suggest
from grnopt._base.plugin import Plugin

P = TypeVar("P", bound=Plugin)

_WORDS = {"true": True, "false": False, "none": None}
_NEXT_OPTION = re.compile(r",(?=\s*[\w-]+\s*=)")  # any other comma belongs to a list
_SIMPLE_TYPES: dict[str, tuple[str, Any]] = {
    "bool": ("true or false", bool | np.bool_),
    "int": ("a whole number", Integral),
    "float": ("a number", Real),
    "str": ("text", str),
    "None": ("None", type(None)),
}


def parse_plugin(text: str) -> tuple[str, dict[str, Any]]:
    """A plugin's name and options, from the form that the command line and study files use.

    A value is a number, true, false, none or a Python literal; anything else is text.

    >>> parse_plugin("tsallis:q=2.5,levels=3")
    ('tsallis', {'q': 2.5, 'levels': 3})
    """
    name, _, rest = text.partition(":")
    options: dict[str, Any] = {}
    for item in filter(None, _NEXT_OPTION.split(rest.strip(" ,"))):
        key, _, value = (part.strip() for part in item.partition("="))
        key = key.replace("-", "_")
        if not (key.isidentifier() and value):
            raise GrnoptError(
                f"Cannot read {item!r} in {text!r}. Write it as name:option=value,option=value."
            )
        if key in options:
            raise GrnoptError(f"{text!r} gives {key} twice. Keep one.")
        options[key] = _parse_value(value)
    return name.strip(), options


def _parse_value(text: str) -> Any:
    if text.lower() in _WORDS:
        return _WORDS[text.lower()]
    for parse in (int, float, ast.literal_eval):
        with contextlib.suppress(ValueError, TypeError, SyntaxError, RecursionError, MemoryError):
            return parse(text)
    return text


def instantiate(plugin: type[P], options: Mapping[str, Any]) -> P:
    """The plugin with these options. Whatever is wrong with them is a GrnoptError."""
    label, parameters = f"The {plugin.kind} {plugin.name}", plugin.parameters()
    if unknown := [option for option in options if option not in parameters]:
        raise GrnoptError(
            f"{label} has no option {unknown[0]!r}. {suggest(unknown[0], parameters)}"
        )
    required = [name for name, p in parameters.items() if p.default is p.empty]
    if missing := [name for name in required if name not in options]:
        raise GrnoptError(
            f"{label} needs a value for {listed(missing)}, as in {plugin.name}:{missing[0]}=VALUE."
        )
    try:
        made = plugin(**options)
    except (TypeError, ValueError) as error:
        given = ", ".join(f"{name}={value!r}" for name, value in options.items())
        raise GrnoptError(f"{label} cannot take {given or 'its defaults'}: {error}") from error
    # After the constructor, which may know better words for the fault, or convert the value.
    for name, value in options.items():
        _check_type(f"{plugin.name}'s {name}", parameters[name], getattr(made, name, value))
    return made


def _check_type(label: str, parameter: inspect.Parameter, value: object) -> None:
    """Hold a value to a simple annotation, or ``hint=no`` would pass as true."""
    annotation = parameter.annotation
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    names = [name.strip() for name in text.split("|")]
    if value is parameter.default or not _SIMPLE_TYPES.keys() >= set(names):
        return
    words, types = zip(*(_SIMPLE_TYPES[name] for name in names), strict=True)
    is_flag = "bool" in names and isinstance(value, int) and value in (0, 1)
    if not (is_flag or isinstance(value, types)):
        raise GrnoptError(f"{label} must be {' or '.join(words)}, not {value!r}.")

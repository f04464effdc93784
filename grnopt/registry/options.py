"""A plugin's options: written as text, and checked on the way into its constructor."""

import ast
import contextlib
import re
from collections.abc import Mapping
from typing import Any

from grnopt._base.arguments import check_arguments
from grnopt._base.errors import GrnoptError
from grnopt._base.plugin import Plugin
from grnopt.networks.rates import check_rates
from grnopt.scoring.model import Model

_WORDS = {"true": True, "false": False, "none": None}
_NEXT_OPTION = re.compile(r",(?=\s*[\w-]+\s*=)")  # any other comma belongs to a list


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


def instantiate[P: Plugin](plugin: type[P], options: Mapping[str, Any]) -> P:
    """The plugin with these options. Whatever is wrong with them is a GrnoptError."""
    if issubclass(plugin, Model) and "rates" in options and "rates" not in plugin.parameters():
        # Rates are the scorer's business, so a model need not know of them.
        model = instantiate(plugin, {name: v for name, v in options.items() if name != "rates"})
        vars(model)["rates"] = None if options["rates"] is None else check_rates(options["rates"])
        return model
    label = f"The {plugin.kind} {plugin.name}"
    if options or any(p.default is p.empty for p in plugin.parameters().values()):
        check_arguments(options, plugin, label, apart=options.keys() & plugin.parameters().keys())
    try:
        made = plugin(**options)
    except (TypeError, ValueError) as error:
        given = ", ".join(f"{name}={value!r}" for name, value in options.items())
        raise GrnoptError(f"{label} cannot take {given or 'its defaults'}: {error}") from error
    # After the constructor, which may know better words for the fault, or convert the value.
    if options:
        check_arguments(
            {name: getattr(made, name, v) for name, v in options.items()}, plugin, label
        )
    return made

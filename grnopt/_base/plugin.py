"""What all plugins share. Options are the keyword arguments of `__init__`, and each is kept
in an attribute of the same name; a frozen dataclass does both."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Its annotations may name what was imported only for a type checker."""
    return inspect.signature(function, annotation_format=Format.FORWARDREF)


def parameters_of(function: Callable[..., Any]) -> dict[str, inspect.Parameter]:
    """Those that have a name."""
    every = signature_of(function).parameters.items()
    return {name: p for name, p in every if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}


class Plugin:
    """What all kinds share. The docstring's first line is the plugin's summary."""

    kind: ClassVar[str]
    name: ClassVar[str]

    def __init_subclass__(cls) -> None:
        if "name" not in vars(cls):
            cls.name = cls.__name__.lower()

    @classmethod
    @cache
    def parameters(cls) -> dict[str, inspect.Parameter]:
        """The options that the plugin takes."""
        return parameters_of(cls)

    @property
    def options(self) -> dict[str, Any]:
        """The options' values in this instance."""
        return {name: getattr(self, name) for name in self.parameters() if hasattr(self, name)}


class BuiltIn(str):
    """A default's name. It means grnopt's own plugin, whatever else is registered under it."""


AGN, BNP, LIKELIHOOD, MEAN = map(BuiltIn, ("agn", "bnp", "likelihood", "mean"))

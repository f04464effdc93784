"""What all plugins share. Options are the keyword arguments of `__init__`, and each is kept
in an attribute of the same name; a frozen dataclass does both."""

from __future__ import annotations

import inspect
from functools import cache
from typing import Any, ClassVar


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
        return {
            name: parameter
            for name, parameter in inspect.signature(cls).parameters.items()
            if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
        }

    @property
    def options(self) -> dict[str, Any]:
        """The options' values in this instance."""
        return {name: getattr(self, name) for name in self.parameters() if hasattr(self, name)}

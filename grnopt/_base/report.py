"""Warnings that point at the user's own line."""

import inspect
import warnings

from .errors import GrnoptWarning


def warn(message: str) -> None:
    """Warn from the nearest caller outside grnopt."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("grnopt."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GrnoptWarning, stacklevel=level)

"""What grnopt raises and warns."""

import difflib
import inspect
import warnings
from collections.abc import Iterable


class GrnoptError(Exception):
    """Something that the user can mend. The message names the cause and the cure."""


class PairingError(GrnoptError):
    """The chosen plugins cannot serve these data. `compare` records the run as skipped."""


class SheetNeeded(GrnoptError):
    """A table does not say what its samples are. `template` is a sample sheet to fill in."""

    template: str


class GrnoptWarning(UserWarning):
    """The work went on, but the user should know."""


def suggest(name: object, known: Iterable[str]) -> str:
    """A sentence that offers the nearest of the known names, or lists them."""
    by_folded = {option.casefold(): option for option in known}
    nearest = difflib.get_close_matches(str(name).casefold(), by_folded, n=1)
    if nearest:
        return f"Did you mean {by_folded[nearest[0]]!r}?"
    return f"Choose from: {listed(by_folded.values(), 12)}." if by_folded else "There are none."


def listed(names: Iterable[object], most: int = 5) -> str:
    """The first few names, and how many more there are."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def warn(message: str) -> None:
    """Warn from the nearest caller outside grnopt."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__name__", "").startswith("grnopt."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, GrnoptWarning, stacklevel=level)

"""What grnopt raises and warns, and the checks that many callers share."""

import difflib
from collections.abc import Iterable
from numbers import Integral, Real


class GrnoptError(Exception):
    """Something that the user can mend. The message names the cause and the cure."""


class PairingError(GrnoptError):
    """The chosen plugins cannot serve these data. `compare` records the run as skipped."""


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


def check_noise(value: object, name: str = "noise") -> float:
    """The value as a flip rate, which must lie in [0, 0.5)."""
    if not isinstance(value, Real) or not 0 <= float(value) < 0.5:
        raise GrnoptError(f"{name} is a flip rate and must be in [0, 0.5), not {value!r}.")
    return float(value)


def check_count(value: object, name: str, least: int = 1) -> int:
    """The value as a whole number of at least `least`."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise GrnoptError(f"{name} must be a whole number of at least {least}, not {value!r}.")
    return int(value)


def check_positive(value: object, name: str, *, or_zero: bool = False) -> float:
    """The value as a finite number above zero."""
    if isinstance(value, Real) and (0 < float(value) < float("inf") or (or_zero and value == 0)):
        return float(value)
    bound = "at least 0" if or_zero else "above 0"
    raise GrnoptError(f"{name} must be a finite number {bound}, not {value!r}.")


def check_choice(value: object, name: str, *options: object) -> None:
    """Refuse a value that is none of the options."""
    if not any(value == option for option in options):
        raise GrnoptError(f"{name} must be {' or '.join(map(repr, options))}, not {value!r}.")

"""Checks of single arguments and options."""

from numbers import Integral, Real

from .errors import GrnoptError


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

"""How checks are run and reported, and the checks that hold for every kind of plugin."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import joblib
import numpy as np
from numpy.typing import ArrayLike

from grnopt._base.errors import listed
from grnopt._base.plugin import Plugin
from grnopt.registry.discovery import check_class
from grnopt.registry.hooks import KINDS

__tracebackhide__ = True  # pytest shows the check that failed, not these helpers


_TOLERANCE = 1e-7  # relative: wide enough for a sum in another order, too narrow for a wrong term


class ContractError(AssertionError):
    """A plugin does not do what grnopt relies on."""


def require(condition: object, breach: str) -> None:
    if not condition:
        raise ContractError(breach)


def require_same(found: ArrayLike, expected: ArrayLike, breach: str) -> None:
    """Equal but for rounding. The message gives the first pair that differs."""
    a, b = np.asarray(found, float), np.asarray(expected, float)
    require(a.shape == b.shape, f"{breach}: shape {a.shape} against {b.shape}")
    differs = ~np.isclose(a, b, rtol=_TOLERANCE, atol=_TOLERANCE)
    if differs.any():
        raise ContractError(f"{breach}: {a[differs][0]:.10g} against {b[differs][0]:.10g}")


@contextmanager
def checking(plugin: Plugin, setting: str = "") -> Iterator[None]:
    """Report a breach, or any exception, with the plugin's name and the setting that shows it."""
    label, where = f"The {plugin.kind} {plugin.name}", f" ({setting})" if setting else ""
    before = _global_random_state()
    try:
        yield
        require(
            _global_random_state() == before,
            "uses the global random state, which the seed does not govern",
        )
    except ContractError as error:
        raise ContractError(f"{label} {error}{where}.") from error.__cause__
    except Exception as error:
        raise ContractError(f"{label} raised {type(error).__name__}{where}: {error}") from error


def _global_random_state() -> bytes:
    return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002


def shipped[T](value: T, what: str = "cannot be pickled") -> T:
    """The copy that a worker process would get. As in joblib, a class in a notebook will do."""
    try:
        wrapped = joblib.wrap_non_picklable_objects([value], keep_wrapper=False)
        return cast(T, pickle.loads(pickle.dumps(wrapped))[0])
    except Exception as error:
        raise ContractError(f"{what}, as n_jobs needs: {error}") from error


def check_basics(plugin: Plugin) -> None:
    """It has a usable name, keeps its options and can be pickled."""
    with checking(plugin):
        check_class(type(plugin), KINDS[plugin.kind])
        lost = [name for name in plugin.parameters() if not hasattr(plugin, name)]
        require(
            not lost,
            f"does not keep the option {listed(lost)} in an attribute of that name, so results "
            "and stored runs cannot record it",
        )
        type(plugin)(**plugin.options)
        shipped(plugin)

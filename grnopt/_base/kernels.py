"""How kernels are compiled."""

import contextlib
from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import intrinsic, register_jitable


class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so a file that cannot be read or written costs no more than that."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            with contextlib.suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with contextlib.suppress(Exception):
            super().save_overload(signature, compiled)


def kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile a function with Numba: serial, free of the GIL and cached on disk.

    The cache does not notice changes in other files, so a kernel calls only kernels of its own.
    Under NUMBA_DISABLE_JIT=1 it stays plain Python, for a debugger to step through.
    """
    if numba.config.DISABLE_JIT:
        return np.errstate(all="ignore")(function)  # compiled code is silent on overflow too
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    with contextlib.suppress(RuntimeError):  # there is no folder to write to
        compiled._cache = _ForgivingCache(function)
    return cast(F, compiled)


def _popcount(_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, numba.int64)

    return numba.int64(word), generate


popcount: Callable[[Any], int] = (
    (lambda word: int(word).bit_count()) if numba.config.DISABLE_JIT else intrinsic(_popcount)
)
"""The number of set bits in an integer, as one instruction. For use inside kernels."""


@register_jitable(inline="always")  # type: ignore[untyped-decorator]
def exp_negative(x: float) -> float:
    """e^x for x <= 0, to 12 digits near 0, and 0 below -60 or for NaN. For use inside kernels,
    where a loop with `np.exp` could not use vector instructions."""
    t = max(x, -60.0) / 256
    y = 1 / 720 + t * (1 / 5040 + t / 40320)
    y = 1 + t * (1 + t * (1 / 2 + t * (1 / 6 + t * (1 / 24 + t * (1 / 120 + t * y)))))
    return ((((y * y) ** 2) ** 4) ** 4) ** 4 if x > -60 else 0.0

"""How kernels are compiled."""

import contextlib
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

F = TypeVar("F", bound=Callable[..., Any])


def kernel(function: F) -> F:
    """Compile a function with Numba: serial, free of the GIL and cached on disk.

    The cache does not notice changes in other files, so a kernel calls only kernels of its own.
    """
    compiled = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True)(function)
    # With no writable cache folder the kernel still works; it is compiled in each process.
    with contextlib.suppress(RuntimeError, AttributeError):
        compiled.enable_caching()
    return cast(F, compiled)


def _popcount(_context: Any, word: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return context.cast(builder, builder.ctpop(arguments[0]), word, numba.int64)

    return numba.int64(word), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)
"""The number of set bits in an integer, as one instruction. For use inside kernels."""

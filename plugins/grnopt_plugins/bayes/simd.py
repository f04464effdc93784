"""The sum over noises in vector instructions, which Numba does not find by itself."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic, register_jitable

from grnopt import Floats, Ints

LANES = 8
AT_ONCE = 4  # picks, of which there must be a multiple
_ROOT_OF_HALF, _LOG_2 = int(np.sqrt(0.5).view(np.int64)), float(np.log(2))


def in_lanes(rows: Floats) -> Floats:
    """The rows, padded with ones to LANES columns, each in one line of the processor's cache."""
    room = np.ones((len(rows) + 1) * LANES)
    padded = room[-room.ctypes.data % 64 // 8 :][: len(rows) * LANES].reshape(-1, LANES)
    padded[:, : rows.shape[1]] = rows
    return padded


@register_jitable  # type: ignore[untyped-decorator]
def log(x: float) -> float:
    """log(x) to 14 decimals for x > 1e-300, and finite at 0. A loop with `np.log` could not use
    vector instructions."""
    bits = np.float64(x).view(np.int64)
    power = (bits - _ROOT_OF_HALF) >> 52
    near_one = np.int64(bits - (power << 52)).view(np.float64)
    s = (near_one - 1) / (near_one + 1)
    z = s * s
    tail = 1 / 9 + z * (1 / 11 + z * (1 / 13 + z * (1 / 15 + z * (1 / 17))))
    return np.int32(power) * _LOG_2 + 2 * s * (
        1 + z * (1 / 3 + z * (1 / 5 + z * (1 / 7 + z * tail)))
    )


def _plain_mixture(weights: Floats, row: int, factors: Floats, picks: Ints, column: int) -> float:
    """What `mixture` does inside a kernel. `weights` and `factors` have LANES columns."""
    return float(weights[row] @ factors[picks[:, column]].prod(axis=0))


def _pairwise(combine: Callable[[Any, Any], Any], terms: list[Any]) -> Any:
    """In a tree, so that few instructions wait for each other."""
    if len(terms) == 1:
        return terms[0]
    return combine(_pairwise(combine, terms[::2]), _pairwise(combine, terms[1::2]))


def _mixture(_context: Any, weights: Any, _row: Any, factors: Any, picks: Any, _column: Any) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        starts, table, chosen = (
            context.make_array(kind)(context, builder, arguments[i])
            for kind, i in ((weights, 0), (factors, 2), (picks, 3))
        )
        row, column, constant = arguments[1], arguments[4], arguments[1].type
        vector = ir.VectorType(ir.DoubleType(), LANES).as_pointer()

        def lanes(array: Any, row: Any) -> Any:
            return builder.load(builder.gep(builder.bitcast(array.data, vector), [row]), align=8)

        def factor(pick: Any) -> Any:
            at = cgutils.get_item_pointer(context, builder, picks, chosen, [pick, column])
            return lanes(table, builder.load(at))

        product = cgutils.alloca_once_value(builder, lanes(starts, row))
        steps = constant(0), builder.extract_value(chosen.shape, 0), constant(AT_ONCE)
        with cgutils.for_range_slice(builder, *steps) as (first, _):
            some = [factor(builder.add(first, constant(i))) for i in range(AT_ONCE)]
            builder.store(
                builder.fmul(builder.load(product), _pairwise(builder.fmul, some)), product
            )
        terms = [builder.extract_element(builder.load(product), constant(i)) for i in range(LANES)]
        return _pairwise(builder.fadd, terms)

    return numba.float64(weights, numba.int64, factors, picks, numba.int64), generate


mixture: Callable[..., float] = _plain_mixture if numba.config.DISABLE_JIT else intrinsic(_mixture)

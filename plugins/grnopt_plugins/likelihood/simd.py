"""The exact filter's inner loop, in vector instructions, which Numba does not find by itself."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

from grnopt import Floats, Ints

LANES = 4


def _plain_blend(
    values: Floats, at: int, children: Ints, first: int, end: int, weights: Floats, row: int
) -> None:
    """What `blend` does inside a kernel. `weights` has 1 or LANES columns."""
    lanes = weights.shape[1]
    for i, pair in enumerate(children[first:end].tolist()):
        high, low = (values[offset : offset + lanes] for offset in divmod(pair, 2**32))
        values[(at + i) * lanes :][:lanes] = weights[row] * low + weights[row + 1] * high


def _blend(
    _context: Any,
    values: Any,
    _at: Any,
    children: Any,
    _first: Any,
    _end: Any,
    weights: Any,
    _row: Any,
) -> Any:
    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cells, pairs, factors = (
            context.make_array(kind)(context, builder, array)
            for kind, array in (
                (values, arguments[0]),
                (children, arguments[2]),
                (weights, arguments[5]),
            )
        )
        _, at, _, first, end, _, row = arguments
        constant = first.type

        def loop(lanes: int) -> None:
            vector = ir.VectorType(ir.DoubleType(), lanes).as_pointer()

            def address(array: Any, offset: Any, step: int = 1) -> Any:
                offset = builder.mul(offset, constant(step))
                return builder.bitcast(builder.gep(array.data, [offset]), vector)

            w0, w1 = (
                builder.load(address(factors, builder.add(row, constant(x)), lanes), align=8)
                for x in (0, 1)
            )
            with cgutils.for_range_slice(builder, first, end, constant(1)) as (node, done):
                pair = builder.load(builder.gep(pairs.data, [node]))
                offsets = builder.and_(pair, constant(2**32 - 1)), builder.lshr(pair, constant(32))
                terms = (
                    builder.fmul(
                        w, builder.load(address(cells, offset), align=8), flags=["contract"]
                    )
                    for w, offset in zip((w0, w1), offsets, strict=True)
                )
                total = builder.fadd(*terms, flags=["contract"])
                builder.store(total, address(cells, builder.add(at, done), lanes), align=8)

        wide = builder.icmp_signed("!=", builder.extract_value(factors.shape, 1), constant(1))
        with builder.if_else(wide, likely=True) as branches:
            for branch, lanes in zip(branches, (LANES, 1), strict=True):
                with branch:
                    loop(lanes)

    whole = numba.int64
    return numba.void(values, whole, children, whole, whole, weights, whole), generate


blend: Callable[..., None] = _plain_blend if numba.config.DISABLE_JIT else intrinsic(_blend)

"""The exact filter's inner loop, in vector instructions, which Numba does not find by itself."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic

LANES = 4


def _blend(
    _context: Any, values: Any, children: Any, weights: Any, _row: Any, _first: Any, _end: Any
) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        values, children, weights = (
            context.make_array(kind)(context, builder, array)
            for kind, array in zip(signature.args[:3], arguments[:3], strict=True)
        )
        row, first, end = arguments[3:]
        one = first.type(1)
        pairs = builder.bitcast(children.data, ir.IntType(64).as_pointer())

        def loop(lanes: int) -> None:
            vector = ir.VectorType(ir.DoubleType(), lanes).as_pointer()
            cells, factors = (builder.bitcast(a.data, vector) for a in (values, weights))

            def load(base: Any, index: Any) -> Any:
                return builder.load(builder.gep(base, [index]), align=8)

            w0, w1 = load(factors, row), load(factors, builder.add(row, one))
            with cgutils.for_range_slice(builder, first, end, one) as (node, _):
                pair = load(pairs, node)
                low = load(cells, builder.and_(pair, pair.type(0xFFFFFFFF)))
                high = load(cells, builder.lshr(pair, pair.type(32)))
                terms = (builder.fmul(*t, flags=["contract"]) for t in ((w0, low), (w1, high)))
                total = builder.fadd(*terms, flags=["contract"])
                builder.store(total, builder.gep(cells, [node]), align=8)

        wide = builder.icmp_signed("!=", builder.extract_value(values.shape, 1), one)
        with builder.if_else(wide, likely=True) as branches:
            for branch, lanes in zip(branches, (LANES, 1), strict=True):
                with branch:
                    loop(lanes)

    return numba.void(values, children, weights, numba.int64, numba.int64, numba.int64), generate


blend: Callable[..., None] = intrinsic(_blend)
"""``blend(values, children, weights, row, first, end)``, inside a kernel, is::

    for node in range(first, end):
        high, low = divmod(children[node], 2**32)
        values[node] = weights[row] * values[low] + weights[row + 1] * values[high]

where `values` and `weights` are C arrays of floats, both with 1 column or both with LANES.
"""

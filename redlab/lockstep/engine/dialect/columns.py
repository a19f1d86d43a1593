"""Vector operations on *columns* of eight float64 values, in which matrix products are worked out."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from redlab.lockstep.engine.dialect.pointers import INT64, Pointer
from redlab.lockstep.engine.dialect.primitives import DOUBLE, call, generated

COLUMN_ITEMS = 8
_LANES = 32
_INT32 = ir.IntType(32)
_ROW = ir.VectorType(INT64, _LANES)
_COLUMN = ir.VectorType(DOUBLE, COLUMN_ITEMS)


def _transposing(width: int) -> Any:
    """A function (target, source) that transposes a row, taken as a table with lines of `width`."""
    height = _LANES // width
    order = [index % height * width + index // height for index in range(_LANES)]

    @generated(None, Pointer, Pointer, touches=lambda *_: INT64(8 * _LANES))
    def transpose(context: Any, builder: Any, signature: Any, args: Any) -> None:
        target, source = (builder.bitcast(row, _ROW.as_pointer()) for row in args)
        row = builder.load(source, align=8)
        lanes = ir.Constant(ir.VectorType(_INT32, _LANES), order)
        builder.store(builder.shuffle_vector(row, row, lanes), target, 8)

    return transpose


lanes_to_columns = _transposing(_LANES // COLUMN_ITEMS)  # lane 4g + t becomes item 8t + g
columns_to_lanes = _transposing(COLUMN_ITEMS)


@generated(None, Pointer, Pointer, Pointer, Pointer, Pointer, int)
def multiply_columns(context: Any, builder: Any, signature: Any, args: Any) -> None:
    """multiply_columns(items, results, starts, lefts, rights, depth) makes an 8 by 8 product.

    The four lists say where columns begin among the `items`. Result n is start n, plus for each k
    in turn the left column k times item n of the right column k.
    """
    items = builder.bitcast(args[0], DOUBLE.as_pointer())
    results, starts, lefts, rights = (builder.bitcast(a, INT64.as_pointer()) for a in args[1:5])

    def first_item(places: Any, index: Any) -> Any:
        return builder.gep(items, [builder.load(builder.gep(places, [index]))])

    def column(places: Any, index: Any) -> Any:
        return builder.bitcast(first_item(places, index), _COLUMN.as_pointer())

    sums = [
        cgutils.alloca_once_value(builder, builder.load(column(starts, INT64(n)), align=8))
        for n in range(COLUMN_ITEMS)
    ]
    blank = ir.Constant(_COLUMN, ir.Undefined)
    everywhere = ir.Constant(ir.VectorType(_INT32, COLUMN_ITEMS), None)
    with cgutils.for_range(builder, args[5]) as loop:
        left = builder.load(column(lefts, loop.index), align=8)
        right = first_item(rights, loop.index)
        for n, total in enumerate(sums):
            factor = builder.load(builder.gep(right, [INT64(n)]))
            first = builder.insert_element(blank, factor, _INT32(0))
            factors = builder.shuffle_vector(first, blank, everywhere)
            fused = call(builder, "llvm.fma.v8f64", _COLUMN, left, factors, builder.load(total))
            builder.store(fused, total)
    for n, total in enumerate(sums):
        builder.store(builder.load(total), column(results, INT64(n)), 8)

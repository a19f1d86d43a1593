"""Vector operations on *columns* of eight float64 values, in which matrix products are worked out."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect.primitives import generated
from redlab.lockstep.engine.dialect.value_kinds import DOUBLE, FLOAT, INT32, INT64, Pointer

COLUMN_ITEMS = 8
_LANES = 32
_QUARTERS = _LANES // COLUMN_ITEMS
_COLUMN = ir.VectorType(DOUBLE, COLUMN_ITEMS)
# Of a float32
_FRACTION_BITS = 23
_INFINITY = 0x7F800000
_NAN = 0x7FFFFFFF


def _vector(kind: Any) -> Any:
    return ir.VectorType(kind, _LANES)


def _splat(builder: Any, value: Any, count: int = _LANES) -> Any:
    blank = ir.Constant(ir.VectorType(value.type, count), ir.Undefined)
    first = builder.insert_element(blank, value, INT32(0))
    return builder.shuffle_vector(first, blank, ir.Constant(ir.VectorType(INT32, count), None))


def _words(builder: Any, value: Any) -> Any:
    """32 copies of an integer's lower half."""
    return _splat(builder, INT32(value) if isinstance(value, int) else builder.trunc(value, INT32))


def _transposed(builder: Any, row: Any, width: int) -> Any:
    """Transpose a row, taken as a table with lines of `width`."""
    height = _LANES // width
    order = [index % height * width + index // height for index in range(_LANES)]
    return builder.shuffle_vector(row, row, ir.Constant(_vector(INT32), order))


def _load(builder: Any, pointer: Any, kind: Any) -> Any:
    return builder.load(builder.bitcast(pointer, _vector(kind).as_pointer()), align=8)


def _store(builder: Any, row: Any, pointer: Any) -> None:
    builder.store(row, builder.bitcast(pointer, row.type.as_pointer()), 8)


def _one_row(*_: Any) -> Any:
    return INT64(8 * _LANES)


def _transposing(width: int) -> Any:
    @generated(None, Pointer, Pointer, touches=_one_row)
    def transpose(builder: Any, kinds: Any, args: Any) -> None:
        _store(builder, _transposed(builder, _load(builder, args[1], INT64), width), args[0])

    return transpose


# Each takes a target and a source.
lanes_to_columns = _transposing(_QUARTERS)  # lane 4g + t becomes item 8t + g
columns_to_lanes = _transposing(COLUMN_ITEMS)


def _widening(convert: Callable[..., Any]) -> Any:
    """A function (columns, row, up, first, second) that makes float64 values of one element of each lane.

    Moved `up` so many bits, the element is at the top of a word. `convert` gets those words, and
    the last two arguments.
    """

    @generated(None, Pointer, Pointer, int, int, int, touches=_one_row)
    def widen(builder: Any, kinds: Any, args: Any) -> None:
        words = builder.trunc(_load(builder, args[1], INT64), _vector(INT32))
        tops = builder.shl(_transposed(builder, words, _QUARTERS), _words(builder, args[2]))
        _store(builder, convert(builder, tops, *args[3:]), args[0])

    return widen


def _as_doubles(builder: Any, words: Any) -> Any:
    return builder.fpext(builder.bitcast(words, _vector(FLOAT)), _vector(DOUBLE))


@_widening
def widen_singles(builder: Any, tops: Any, kept: Any, flipped: Any) -> Any:
    """For the upper part of a float32. It keeps the bits of one mask, and flips those of another."""
    bits = builder.and_(tops, _words(builder, kept))
    return _as_doubles(builder, builder.xor(bits, _words(builder, flipped)))


@_widening
def widen_integers(builder: Any, tops: Any, down: Any, mask: Any) -> Any:
    """The mask is -1 for a signed type."""
    numbers = builder.and_(builder.ashr(tops, _words(builder, down)), _words(builder, mask))
    return builder.sitofp(numbers, _vector(DOUBLE))


@_widening
def widen_small_floats(builder: Any, tops: Any, constants: Any, flipped: Any) -> Any:
    """For floats of a narrower range than float32's. `constants` is the address of four integers.

    They are: how far down the exponent moves to lie as in a float32; then, in that position, a
    mask of the magnitude, the least magnitude that is not finite, and the difference of the biases.
    """
    table = builder.inttoptr(constants, INT64.as_pointer())
    down, mask, infinity, rebias = (
        _words(builder, builder.load(builder.gep(table, [INT64(index)]))) for index in range(4)
    )
    one = _words(builder, 1 << _FRACTION_BITS)
    magnitude = builder.and_(builder.lshr(tops, down), mask)
    normal = builder.add(magnitude, rebias)
    # A subnormal is read with an implied bit, which is then taken away. Subnormal floats are slow.
    floats = (builder.bitcast(builder.add(bits, one), _vector(FLOAT)) for bits in (normal, rebias))
    subnormal = builder.bitcast(builder.fsub(*floats), normal.type)
    special = builder.or_(magnitude, _words(builder, _INFINITY))
    bits = builder.select(builder.icmp_unsigned("<", magnitude, one), subnormal, normal)
    bits = builder.select(builder.icmp_unsigned("<", magnitude, infinity), bits, special)
    signs = builder.and_(builder.xor(tops, _words(builder, flipped)), _words(builder, -(1 << 31)))
    return _as_doubles(builder, builder.or_(bits, signs))


@generated(None, Pointer, Pointer, touches=_one_row)
def narrow_to_singles(builder: Any, kinds: Any, args: Any) -> None:
    """narrow_to_singles(row, columns) rounds to float32, with a GPU's one NaN."""
    singles = builder.fptrunc(_load(builder, args[1], DOUBLE), _vector(FLOAT))
    is_nan = builder.fcmp_unordered("uno", singles, singles)
    bits = builder.select(is_nan, _words(builder, _NAN), builder.bitcast(singles, _vector(INT32)))
    _store(builder, builder.zext(_transposed(builder, bits, COLUMN_ITEMS), _vector(INT64)), args[0])


@generated(None, Pointer, Pointer, Pointer, Pointer, Pointer, int)
def multiply_columns(builder: Any, kinds: Any, args: Any) -> None:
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
        builder.variable(builder.load(column(starts, INT64(n)), align=8))
        for n in range(COLUMN_ITEMS)
    ]
    with builder.repeating(args[5]) as index:
        left = builder.load(column(lefts, index), align=8)
        right = first_item(rights, index)
        for n, total in enumerate(sums):
            factor = builder.load(builder.gep(right, [INT64(n)]))
            factors = _splat(builder, factor, COLUMN_ITEMS)
            fused = builder.call_named(
                "llvm.fma.v8f64", _COLUMN, left, factors, builder.load(total)
            )
            builder.store(fused, total)
    for n, total in enumerate(sums):
        builder.store(builder.load(total), column(results, INT64(n)), 8)

"""Operations on a row of 32 lanes, as vector instructions. A mask has one bit a lane."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect.pointers import element_type, narrowed, widened
from redlab.lockstep.engine.dialect.primitives import generated, primitive
from redlab.lockstep.engine.dialect.value_kinds import INT32, INT64, Pointer

_FLAGS = ir.VectorType(ir.IntType(1), 32)
_WORDS = ir.VectorType(INT32, 32)
_LEAST_WORD = -(1 << 31)


def _one_row(pointer: Pointer, args: Any) -> Any:
    return INT64(32 * pointer.item_size)


def _row(builder: Any, pointer: Pointer, value: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(element_type(pointer.target), 32).as_pointer())


def _splat(builder: Any, value: Any, row: Any) -> Any:
    blank = ir.Constant(row.type, ir.Undefined)
    first = builder.insert_element(blank, narrowed(builder, value, row.type.element), INT32(0))
    return builder.shuffle_vector(
        first, blank, ir.Constant(ir.VectorType(INT32, row.type.count), None)
    )


def _flags(builder: Any, mask: Any) -> Any:
    return builder.bitcast(builder.trunc(mask, INT32), _FLAGS)


def _write(builder: Any, row: Any, values: Any, mask: Any) -> None:
    is_full = builder.icmp_unsigned("==", mask, INT64(0xFFFFFFFF))
    with builder.if_else(is_full) as (full, partial):
        with full:
            builder.store_item(values, row, 4)
        with partial:
            old = builder.load_item(row, align=4)
            builder.store_item(builder.select(_flags(builder, mask), values, old), row, 4)


@generated(None, Pointer, int, int, touches=_one_row)
def fill(builder: Any, kinds: Any, args: Any) -> None:
    """fill(row, value, mask) gives the value to each lane of the mask"""
    row = _row(builder, kinds[0], args[0])
    _write(builder, row, _splat(builder, args[1], builder.load_item(row, align=4)), args[2])


@generated(None, Pointer, Pointer, int, touches=_one_row)
def blend(builder: Any, kinds: Any, args: Any) -> None:
    """blend(row, source_row, mask) copies the lanes of the mask from the source"""
    source = builder.load_item(_row(builder, kinds[1], args[1]), align=4)
    _write(builder, _row(builder, kinds[0], args[0]), source, args[2])


@generated(int, Pointer, int, touches=_one_row)
def equal_to(builder: Any, kinds: Any, args: Any) -> Any:
    """equal_to(row, value) -> the mask of the lanes that hold the value"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    flags = builder.icmp_unsigned("==", row, _splat(builder, args[1], row))
    return builder.zext(builder.bitcast(flags, INT32), INT64)


def _is_zero(builder: Any, row: Any) -> Any:
    kind = row.type.element
    bits = builder.call_named(f"llvm.vector.reduce.or.v32{kind}", kind, row)
    return builder.icmp_unsigned("==", bits, kind(0))


@generated(bool, Pointer, int, touches=_one_row)
def all_equal_to(builder: Any, kinds: Any, args: Any) -> Any:
    """all_equal_to(row, value) -> whether every lane holds the value. It is faster than a mask."""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    return _is_zero(builder, builder.xor(row, _splat(builder, args[1], row)))


@generated(int, Pointer, int, touches=_one_row)
def lanes_with(builder: Any, kinds: Any, args: Any) -> Any:
    """`equal_to`, for a row in which all lanes mostly hold the value."""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    wanted = _splat(builder, args[1], row)
    mask = builder.variable(INT64(0xFFFFFFFF))
    with builder.if_then(builder.not_(_is_zero(builder, builder.xor(row, wanted))), likely=False):
        flags = builder.icmp_unsigned("==", row, wanted)
        builder.store(builder.zext(builder.bitcast(flags, INT32), INT64), mask)
    return builder.load(mask)


@generated(bool, Pointer, Pointer, int, touches=_one_row)
def is_shifted_by(builder: Any, kinds: Any, args: Any) -> Any:
    """is_shifted_by(row, other_row, addend) -> whether each lane holds the other's plus the addend"""
    row, other = (
        builder.load_item(_row(builder, kinds[index], args[index]), align=4) for index in range(2)
    )
    return _is_zero(builder, builder.xor(row, builder.add(other, _splat(builder, args[2], row))))


@generated(int, Pointer, int, touches=_one_row)
def least(builder: Any, kinds: Any, args: Any) -> Any:
    """least(row, mask) -> the smallest unsigned value, or all ones for an empty mask"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    kept = builder.select(_flags(builder, args[1]), row, _splat(builder, INT64(-1), row))
    kind = row.type.element
    return widened(builder, builder.call_named(f"llvm.vector.reduce.umin.v32{kind}", kind, kept))


@generated(int, Pointer, touches=_one_row)
def signed_least(builder: Any, kinds: Any, args: Any) -> Any:
    """signed_least(row) -> the smallest value of any lane"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    return builder.call_named("llvm.vector.reduce.smin.v32i64", INT64, row)


@generated(int, Pointer, touches=_one_row)
def signed_greatest(builder: Any, kinds: Any, args: Any) -> Any:
    """signed_greatest(row) -> the largest value of any lane"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    return builder.call_named("llvm.vector.reduce.smax.v32i64", INT64, row)


@generated(int, Pointer, touches=_one_row)
def union(builder: Any, kinds: Any, args: Any) -> Any:
    """union(row) -> the bits that any lane has"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    return builder.call_named("llvm.vector.reduce.or.v32i64", INT64, row)


@generated(None, Pointer, Pointer, int, int, touches=_one_row)
def add_and_mask(builder: Any, kinds: Any, args: Any) -> None:
    """add_and_mask(row, source_row, addend, bits) gives each lane (source + addend) & bits"""
    source = builder.load_item(_row(builder, kinds[1], args[1]), align=4)
    sums = builder.add(source, _splat(builder, args[2], source))
    masked = builder.and_(sums, _splat(builder, args[3], source))
    builder.store_item(masked, _row(builder, kinds[0], args[0]), 4)


def _ramp(builder: Any, start: Any, step: Any, row: Any) -> Any:
    """The row start + lane * step. Steps are small, which allows a cheap 32-bit multiplication."""
    numbers = ir.Constant(row.type, list(range(32)))
    steps = builder.mul(_splat(builder, builder.and_(step, INT64(0xFFFFFFFF)), row), numbers)
    return builder.add(_splat(builder, start, row), steps)


@generated(None, Pointer, int, int, touches=_one_row)
def fill_ramp(builder: Any, kinds: Any, args: Any) -> None:
    """fill_ramp(row, start, step) gives each lane start + lane * step"""
    row = _row(builder, kinds[0], args[0])
    builder.store_item(_ramp(builder, args[1], args[2], builder.load_item(row, align=4)), row, 4)


@generated(int, Pointer, Pointer, touches=_one_row)
def equal_lanes(builder: Any, kinds: Any, args: Any) -> Any:
    """equal_lanes(row, other_row) -> the mask of the lanes in which the two rows agree"""
    rows = (
        builder.load_item(_row(builder, *pair), align=4) for pair in zip(kinds, args, strict=True)
    )
    return builder.zext(builder.bitcast(builder.icmp_unsigned("==", *rows), INT32), INT64)


def _moved_up(builder: Any, row: Any, lanes: int, filler: Any) -> Any:
    sources = [lane - lanes if lane >= lanes else 32 for lane in range(32)]
    return builder.shuffle_vector(row, filler, ir.Constant(_WORDS, sources))


@generated(int, Pointer, int, touches=_one_row)
def follows_by(builder: Any, kinds: Any, args: Any) -> Any:
    """follows_by(row, step) -> the lanes, from 1 up, that hold `step` more than the lane before"""
    row = builder.load_item(_row(builder, kinds[0], args[0]), align=4)
    expected = builder.add(_moved_up(builder, row, 1, row), _splat(builder, args[1], row))
    mask = builder.zext(builder.bitcast(builder.icmp_unsigned("==", row, expected), INT32), INT64)
    return builder.and_(mask, INT64(~1))


@generated(None, Pointer, Pointer, int, touches=_one_row)
def gaps_to_equal(builder: Any, kinds: Any, args: Any) -> None:
    """gaps_to_equal(word_row, row, mask) gives each lane of the mask the distance back to the
    nearest one with its value, or 0. The values must lie within 2^30 of zero."""
    row = builder.trunc(builder.load_item(_row(builder, kinds[1], args[1]), align=4), _WORDS)
    strangers = ir.Constant(_WORDS, [_LEAST_WORD + 1 + lane for lane in range(32)])
    row = builder.select(_flags(builder, args[2]), row, strangers)
    gaps = ir.Constant(_WORDS, None)
    for gap in range(31, 0, -1):
        earlier = _moved_up(builder, row, gap, ir.Constant(_WORDS, [_LEAST_WORD] * 32))
        is_equal = builder.icmp_unsigned("==", row, earlier)
        gaps = builder.select(is_equal, ir.Constant(_WORDS, [gap] * 32), gaps)
    builder.store_item(gaps, _row(builder, kinds[0], args[0]), 4)


def _eight_items(pointer: Pointer, args: Any) -> Any:
    return INT64(8 * pointer.item_size)


def _eight(builder: Any, pointer: Pointer, value: Any) -> Any:
    return builder.bitcast(value, ir.VectorType(element_type(pointer.target), 8).as_pointer())


@generated(bool, Pointer, Pointer, touches=_eight_items)
def copy_eight(builder: Any, kinds: Any, args: Any) -> Any:
    """copy_eight(target, source) -> whether that changed anything. Items are cut or zero-extended."""
    target, source = (_eight(builder, *pair) for pair in zip(kinds, args, strict=True))
    old = builder.load_item(target, align=1)
    new = builder.load_item(source, align=1)
    if new.type != old.type:
        is_wider = new.type.element.width > old.type.element.width
        new = (builder.trunc if is_wider else builder.zext)(new, old.type)
    builder.store_item(new, target, 1)
    changed = builder.bitcast(builder.icmp_unsigned("!=", old, new), ir.IntType(8))
    return builder.icmp_unsigned("!=", changed, changed.type(0))


@generated(None, Pointer, int, touches=_eight_items)
def fill_eight(builder: Any, kinds: Any, args: Any) -> None:
    """fill_eight(target, value) gives the value to eight consecutive items"""
    target = _eight(builder, kinds[0], args[0])
    builder.store_item(_splat(builder, args[1], builder.load_item(target, align=1)), target, 1)


lowest_lane = primitive(int, int)(lambda b, mask: b.and_(b.cttz(mask, ir.IntType(1)(0)), INT64(31)))
highest_lane = primitive(int, int)(lambda b, mask: b.sub(INT64(63), b.ctlz(mask, ir.IntType(1)(0))))


def each(mask: int) -> Iterator[int]:
    """`for lane in each(mask)` visits the set bits, lowest first."""
    raise TypeError("each exists only in compiled code")

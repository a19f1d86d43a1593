"""Follow pointers to structs and scalars.

In a debug build a pointer also carries the bounds of the array that it came from, and each use is
checked. A stray or null one raises an IndexError that names the function and the field.
"""

import ctypes
from typing import Any

from llvmlite import ir

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.ir_builder import CodeBuilder
from redlab.lockstep.engine.dialect.structs import SCALARS, Field, ctype_named, fields_of
from redlab.lockstep.engine.dialect.value_kinds import (
    BYTE_POINTER,
    INT64,
    WITH_BOUNDS,
    Pointer,
    Value,
)

_FIRST_VALID_ADDRESS = 4096  # so that a field of a null pointer is invalid too


def element_type(target: str) -> Any:
    return ir.IntType(8 * ctypes.sizeof(SCALARS[target]))


def narrowed(builder: Any, value: Any, kind: Any) -> Any:
    return value if kind == INT64 else builder.trunc(value, kind)


def widened(builder: Any, value: Any) -> Any:
    return value if value.type == INT64 else builder.zext(value, INT64)


def bare(builder: Any, pointer: Any) -> Any:
    """The machine's own pointer, without bounds."""
    return builder.extract_value(pointer, 0) if IS_DEBUG else pointer


def with_bounds(builder: Any, place: Any, size: Any = None) -> Any:
    """A pointer to `size` bytes, or to anywhere but null."""
    if not IS_DEBUG:
        return place
    pointer = ir.Constant(WITH_BOUNDS, [None, _FIRST_VALID_ADDRESS, -1])
    if size is not None:
        start = builder.ptrtoint(place, INT64)
        is_null = builder.icmp_unsigned("<", start, INT64(_FIRST_VALID_ADDRESS))
        pointer = builder.insert_value(pointer, start, 1)
        end = builder.select(is_null, INT64(0), builder.add(start, size))
        pointer = builder.insert_value(pointer, end, 2)
    return builder.insert_value(pointer, place, 0)


def checked(builder: CodeBuilder, pointer: Any, size: Any, what: str) -> Any:
    """The bare pointer, which a debug build first checks for a use of `size` bytes."""
    place = bare(builder, pointer)
    if IS_DEBUG:
        start = builder.ptrtoint(place, INT64)
        is_inside = builder.and_(
            builder.icmp_unsigned(">=", start, builder.extract_value(pointer, 1)),
            builder.icmp_unsigned(
                "<=", builder.add(start, size), builder.extract_value(pointer, 2)
            ),
        )
        holds = builder.or_(is_inside, builder.icmp_unsigned("==", size, INT64(0)))
        builder.fail_unless(holds, IndexError, f"{what} is null or out of bounds")
    return place


def _load(builder: CodeBuilder, place: Any, target: str, tag: str = "item") -> Any:
    typed = builder.bitcast(place, element_type(target).as_pointer())
    return widened(builder, builder.load_item(typed, 1, tag))


def _store(builder: CodeBuilder, place: Any, target: str, value: Value, tag: str = "item") -> None:
    kind = element_type(target)
    bits = narrowed(builder, builder.converted(value, int), kind)
    builder.store_item(bits, builder.bitcast(place, kind.as_pointer()), 1, tag)


def _member(builder: CodeBuilder, pointer: Value, name: str) -> tuple[Field, Any, str]:
    """A field's description, its address and its alias tag."""
    target = getattr(pointer.kind, "target", "i64")
    if target in SCALARS or name not in fields_of(target):
        raise TypeError(f"there is no field {name!r} here")
    what = f"the {target} whose {name} is used"
    struct = checked(builder, pointer.llvm, INT64(pointer.kind.item_size), what)
    place = builder.gep(struct, [INT64(getattr(ctype_named(target), name).offset)])
    return fields_of(target)[name], place, f"{target}.{name}"


def get_member(builder: CodeBuilder, pointer: Value, name: str) -> Value:
    field, place, tag = _member(builder, pointer, name)
    if not field.is_pointer:
        return Value(int, _load(builder, place, field.target, tag))
    kind = Pointer(field.target)
    if field.inline:
        return Value(kind, with_bounds(builder, place, INT64(field.inline * kind.item_size)))
    size = None
    if IS_DEBUG and field.length:
        count = get_member(builder, pointer, field.length.field).llvm
        size = builder.mul(count, INT64(field.length.times * kind.item_size))
    loaded = builder.load_item(builder.bitcast(place, BYTE_POINTER.as_pointer()), 8, tag)
    return Value(kind, with_bounds(builder, loaded, size))


def set_member(builder: CodeBuilder, pointer: Value, name: str, value: Value) -> None:
    field, place, tag = _member(builder, pointer, name)
    if field.inline:
        raise TypeError(f"{name} lies in its struct, and cannot be assigned")
    if field.is_pointer:
        start = bare(builder, builder.converted(value, Pointer(field.target)))
        builder.store_item(start, builder.bitcast(place, BYTE_POINTER.as_pointer()), 8, tag)
    else:
        _store(builder, place, field.target, value, tag)


def advanced(builder: CodeBuilder, pointer: Value, count: Value) -> Value:
    start = builder.converted(pointer, Pointer)
    offset = builder.mul(builder.converted(count, int), INT64(pointer.kind.item_size))
    place = builder.gep(bare(builder, start), [offset])
    return Value(pointer.kind, builder.insert_value(start, place, 0) if IS_DEBUG else place)


def _item(builder: CodeBuilder, item: Value) -> Any:
    return checked(builder, item.llvm, INT64(item.kind.item_size), f"an item of {item.kind}")


def get_item(builder: CodeBuilder, item: Value) -> Value:
    """What a pointer points to: a scalar's value, or for a struct the pointer itself."""
    place = _item(builder, item)
    target = item.kind.target
    return Value(int, _load(builder, place, target)) if target in SCALARS else item


def set_item(builder: CodeBuilder, item: Value, value: Value) -> None:
    if item.kind.target not in SCALARS:
        raise TypeError("a struct cannot be assigned; use copy_bytes")
    _store(builder, _item(builder, item), item.kind.target, value)

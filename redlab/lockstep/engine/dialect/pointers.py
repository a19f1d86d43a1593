"""Teach Numba to follow pointers to structs and scalars.

In a debug build a pointer also carries the bounds of the array that it came from, and each use is
checked. A stray or null one raises an IndexError that names the function and the field.
"""

import ctypes
import operator
from typing import Any

from llvmlite import ir
from numba.core import imputils, types
from numba.core.typing import templates
from numba.extending import lower_builtin, models, register_model

from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.structs import SCALARS, Field, ctype_named, describe, fields_of

INT64 = ir.IntType(64)
BYTE_POINTER = ir.IntType(8).as_pointer()

_WITH_BOUNDS = ir.LiteralStructType([BYTE_POINTER, INT64, INT64])
_FIRST_VALID_ADDRESS = 4096  # so that a field of a null pointer is invalid too


class Pointer(types.Type):
    def __init__(self, target: str) -> None:
        self.target = target
        super().__init__(f"{target}*")

    @property
    def item_size(self) -> int:
        return ctypes.sizeof(ctype_named(self.target))


@register_model(Pointer)
class _PointerModel(models.PrimitiveModel):
    def __init__(self, manager: Any, pointer: Pointer) -> None:
        super().__init__(manager, pointer, _WITH_BOUNDS if IS_DEBUG else BYTE_POINTER)


def numba_type(hint: Any) -> Any:
    plain = {bool: types.boolean, float: types.float64, None: types.void, type(None): types.void}
    if hint in plain:
        return plain[hint]
    field = describe(hint)
    return Pointer(field.target) if field.is_pointer else types.int64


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
    pointer = ir.Constant(_WITH_BOUNDS, [None, _FIRST_VALID_ADDRESS, -1])
    if size is not None:
        start = builder.ptrtoint(place, INT64)
        is_null = builder.icmp_unsigned("<", start, INT64(_FIRST_VALID_ADDRESS))
        pointer = builder.insert_value(pointer, start, 1)
        end = builder.select(is_null, INT64(0), builder.add(start, size))
        pointer = builder.insert_value(pointer, end, 2)
    return builder.insert_value(pointer, place, 0)


def fail_unless(context: Any, builder: Any, holds: Any, error: type, problem: str) -> None:
    with builder.if_then(builder.not_(holds), likely=False):
        function = f"{context.fndesc.modname.rpartition('.')[2]}.{context.fndesc.qualname}"
        context.call_conv.return_user_exc(builder, error, (f"{function}: {problem}",))


def checked(context: Any, builder: Any, pointer: Any, size: Any, what: str) -> Any:
    """The bare pointer, which a debug build first checks for a use of `size` bytes."""
    if IS_DEBUG:
        # Hidden from LLVM, which would predict a loop's failing pass with a 128-bit division
        # that the JIT cannot link.
        start = builder.ptrtoint(bare(builder, pointer), INT64)
        start = builder.asm(ir.FunctionType(INT64, [INT64]), "", "=r,0", [start], False)
        low = builder.extract_value(pointer, 1)
        high = builder.extract_value(pointer, 2)
        is_inside = builder.and_(
            builder.icmp_unsigned(">=", start, low),
            builder.icmp_unsigned("<=", builder.add(start, size), high),
        )
        holds = builder.or_(is_inside, builder.icmp_unsigned("==", size, INT64(0)))
        fail_unless(context, builder, holds, IndexError, f"{what} is null or out of bounds")
    return bare(builder, pointer)


def _load(builder: Any, place: Any, target: str) -> Any:
    typed = builder.bitcast(place, element_type(target).as_pointer())
    return widened(builder, builder.load(typed, align=1))


def _store(builder: Any, place: Any, target: str, value: Any) -> None:
    kind = element_type(target)
    builder.store(narrowed(builder, value, kind), builder.bitcast(place, kind.as_pointer()), 1)


def _member(builder: Any, pointer: Pointer, struct: Any, name: str) -> tuple[Field, Any]:
    offset = getattr(ctype_named(pointer.target), name).offset
    return fields_of(pointer.target)[name], builder.gep(struct, [INT64(offset)])


def _struct(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    what = f"the {pointer.target} whose {name} is used"
    return checked(context, builder, value, INT64(pointer.item_size), what)


@templates.infer_getattr
class _Members(templates.AttributeTemplate):
    key = Pointer

    def generic_resolve(self, pointer: Pointer, name: str) -> Any:
        field = fields_of(pointer.target).get(name)
        return field and (Pointer(field.target) if field.is_pointer else types.int64)


@imputils.lower_getattr_generic(Pointer)
def get_member(context: Any, builder: Any, pointer: Pointer, value: Any, name: str) -> Any:
    struct = _struct(context, builder, pointer, value, name)
    field, place = _member(builder, pointer, struct, name)
    if not field.is_pointer:
        return _load(builder, place, field.target)
    item_size = Pointer(field.target).item_size
    if field.inline:
        return with_bounds(builder, place, INT64(field.inline * item_size))
    size = None
    if IS_DEBUG and field.length:
        count_field, count_place = _member(builder, pointer, struct, field.length.field)
        count = _load(builder, count_place, count_field.target)
        size = builder.mul(count, INT64(field.length.times * item_size))
    return with_bounds(
        builder, builder.load(builder.bitcast(place, BYTE_POINTER.as_pointer())), size
    )


@imputils.lower_setattr_generic(Pointer)
def _set_member(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    pointer = signature.args[0]
    field, place = _member(
        builder, pointer, _struct(context, builder, pointer, args[0], name), name
    )
    if field.is_pointer:
        builder.store(bare(builder, args[1]), builder.bitcast(place, BYTE_POINTER.as_pointer()))
    else:
        _store(builder, place, field.target, args[1])


@templates.infer_global(operator.getitem)
class _GetItem(templates.AbstractTemplate):
    """Indexing: an array of scalars gives the value, and one of structs a pointer to the item."""

    def generic(self, args: Any, keywords: Any) -> Any:
        if not isinstance(args[0], Pointer):
            return None
        item = types.int64 if args[0].target in SCALARS else args[0]
        return templates.signature(item, args[0], types.int64)


@templates.infer_global(operator.setitem)
class _SetItem(templates.AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        if isinstance(args[0], Pointer) and args[0].target in SCALARS:
            return types.void(args[0], types.int64, types.int64)
        return None


@templates.infer_global(operator.add)
class _Add(templates.AbstractTemplate):
    def generic(self, args: Any, keywords: Any) -> Any:
        is_pointer = isinstance(args[0], Pointer)
        return templates.signature(args[0], args[0], types.int64) if is_pointer else None


@lower_builtin(operator.add, Pointer, types.int64)
def _advance(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    offset = builder.mul(args[1], INT64(signature.args[0].item_size))
    place = builder.gep(bare(builder, args[0]), [offset])
    return builder.insert_value(args[0], place, 0) if IS_DEBUG else place


def _item(context: Any, builder: Any, signature: Any, item: Any) -> Any:
    pointer = signature.args[0]
    return checked(context, builder, item, INT64(pointer.item_size), f"an item of {pointer}")


@lower_builtin(operator.getitem, Pointer, types.int64)
def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    item = _advance(context, builder, signature, args)
    place = _item(context, builder, signature, item)
    if isinstance(signature.return_type, Pointer):
        return item
    return _load(builder, place, signature.args[0].target)


@lower_builtin(operator.setitem, Pointer, types.int64, types.int64)
def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    place = _item(context, builder, signature, _advance(context, builder, signature, args))
    _store(builder, place, signature.args[0].target, args[2])
    return context.get_dummy_value()

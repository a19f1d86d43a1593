"""Python values as C lays them out: an array is a pointer, a tuple a struct, and a list a table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from redlab.compilers.c_language.type_checks import (
    has_same_meaning,
    require_elements,
    require_fit,
    require_memory_order,
)
from redlab.errors import ArgumentTypeError, RedlabError
from redlab.ir.layout import round_up
from redlab.model.arrays import is_untyped
from redlab.model.declared_types import Scalar, scalars_of, target_of
from redlab.model.launch_arguments import POINTER_BYTES, NamedArray, PointerTable, StructArgument
from redlab.model.tensor_maps import MAP_ALIGN, MAP_BYTES, TensorMap, as_struct
from redlab.model.tensors import as_array

_MAX_DEPTH = 32  # of tuples and lists, one of which may hold itself
_MAX_LISTED = 12  # members of a struct in one message
_POINTER = np.dtype("u8")


@dataclass(frozen=True)
class _Member:
    """A member of a struct that is no struct itself."""

    name: str
    value: Any
    offset: int
    size: int
    declared: np.dtype | None = None


def named_array(name: str, value: object) -> NamedArray:
    """An argument as a NumPy array, with its name. Raises if a GPU could not hold it."""
    array = as_array(value, f"argument {name}")
    if not isinstance(array, np.ndarray):
        remedy = "; copy it to the host first" if hasattr(array, "__cuda_array_interface__") else ""
        raise RedlabError(
            f"argument {name} must be a NumPy array, not {type(array).__name__}{remedy}"
        )
    require_native_order(name, array.dtype)
    # NumPy loads `ma` when it is first named, which takes as long as a small check.
    is_masked = type(array) is not np.ndarray and isinstance(array, np.ma.MaskedArray)
    if array.dtype.hasobject or is_masked:
        kind = "a masked array" if is_masked else f"dtype {array.dtype}"
        raise RedlabError(f"argument {name} is of a type that a GPU cannot hold: {kind}")
    return name, array


def require_native_order(name: str, dtype: np.dtype) -> None:
    # `isnative` alone overlooks the arrays inside a record.
    if not dtype.isnative or (dtype.fields and dtype != dtype.newbyteorder("=")):
        raise RedlabError(
            f"argument {name} is of a type that a GPU cannot hold: dtype {dtype} has the wrong byte"
            ' order; convert it with .astype(x.dtype.newbyteorder("="))'
        )


def is_pointer(value: object) -> bool:
    if isinstance(value, np.generic):
        return False
    is_array = hasattr(value, "__dlpack__") or hasattr(value, "__cuda_array_interface__")
    return is_array or isinstance(value, list)


def pointer_to(
    name: str, value: object, declared: np.dtype | None = None, depth: int = 0
) -> NamedArray | PointerTable:
    """An array or a list as a pointer. `declared` is the pointer's own type, if that is known."""
    target = target_of(declared)
    if isinstance(value, list):
        content = table_of(name, value, target.dtype if target else None, depth)
        size = len(content.content)
        width = POINTER_BYTES if size % POINTER_BYTES == 0 else 1
        return PointerTable((name, np.zeros(size // width, f"u{width}")), content)
    _, array = named_array(name, value)
    if target:
        require_memory_order(name, array)
        if target.dtype is not None:
            require_elements(f"argument {name} points to", array.dtype, target.dtype)
    return name, array


def table_of(
    name: str, items: list[Any], declared: np.dtype | None, depth: int = 0
) -> StructArgument:
    """Lay out a list of pointers or structs, one after another. `declared` is the type of each."""
    for index, item in enumerate(items):
        if not (item is None or is_pointer(item) or isinstance(item, tuple | TensorMap)):
            raise RedlabError(
                f"argument {name} is a list, and so a table of pointers, but {name}[{index}] is"
                f" {type(item).__name__}; for an array of numbers, pass a NumPy array"
            )
    members, size, _ = _lay_out(name, items, depth)
    declared = None if declared is None else declared.base
    if declared is None or is_untyped(declared):
        return _pack(members, size, depth)
    if declared.fields is None:
        members = [_as_declared(m, Scalar(m.name, declared, m.offset)) for m in members]
    elif all(isinstance(item, tuple) for item in items):
        each = declared.itemsize
        members = [
            replace(member, offset=index * each + member.offset)
            for index, item in enumerate(items)
            for member in _members(f"{name}[{index}]", item, each, _alignment(declared), declared)
        ]
        size = len(items) * each
    return _pack(members, size, depth)


def struct_of(
    name: str, values: Sequence[Any], size: int, align: int, declared: np.dtype | None
) -> StructArgument:
    """Lay out a tuple as a struct, whose `size` and `align` the PTX gives.

    `declared` is the struct's type in the source, if that is known.
    """
    return _pack(_members(name, values, size, align, declared), size, 0)


def _members(
    name: str, values: Sequence[Any], size: int, align: int, declared: np.dtype | None
) -> list[_Member]:
    members, natural_size, _ = _lay_out(name, values, 0, max(align, MAP_ALIGN))
    fields = [] if declared is None else list(scalars_of(declared, name))
    # With a union, a bit-field or explicit padding, values and fields do not match one to one. The
    # values' own sizes then give the layout.
    is_plain = all(field.dtype.type is not np.void for field in fields)
    if fields and is_plain and not any(map(_is_opaque, members)):
        if len(fields) == len(members):
            return list(map(_as_declared, members, fields))
        if round_up(natural_size, align) != size or len(members) < len(fields):
            names = ", ".join(field.name.removeprefix(f"{name}.") for field in fields[:_MAX_LISTED])
            if len(fields) > _MAX_LISTED:
                names += ", ..."
            raise RedlabError(
                f"argument {name} has {len(fields)} members ({names}),"
                f" but its tuple has {len(members)}"
            )
    if round_up(natural_size, align) != size:
        raise RedlabError(
            f"argument {name} must be a struct of {size} bytes, but its tuple makes {natural_size}"
        )
    # A value that lands on a member of its own size is still that member.
    typed = {(f.offset, f.dtype.itemsize): f for f in fields if f.dtype.type is not np.void}
    return [
        _as_declared(m, typed[m.offset, m.size]) if (m.offset, m.size) in typed else m
        for m in members
    ]


def _is_opaque(member: _Member) -> bool:
    return isinstance(member.value, bytes | np.void | TensorMap)


def _lay_out(
    name: str, values: Sequence[Any], depth: int, map_align: int = MAP_ALIGN
) -> tuple[list[_Member], int, int]:
    """Put each value at its next aligned offset. Returns the members, the size and the alignment.

    The alignment of a tensor map depends on the release of CUDA's headers.
    """
    if depth > _MAX_DEPTH:
        raise RedlabError(f"argument {name:.40} is nested more than {_MAX_DEPTH} deep")
    members = []
    end = 0
    widest = 1
    labels = getattr(values, "_fields", None)  # a named tuple's
    for index, value in enumerate(values):
        label = f"{name}.{labels[index]}" if labels else f"{name}[{index}]"
        if isinstance(value, tuple):
            inner, size, align = _lay_out(label, value, depth + 1, map_align)
        else:
            size, align = _size_and_alignment(label, value, map_align)
            inner = [_Member(label, value, 0, size)]
        start = round_up(end, align)
        members += [_Member(m.name, m.value, start + m.offset, m.size) for m in inner]
        end = start + size
        widest = max(widest, align)
    return members, round_up(end, widest), widest


def _size_and_alignment(name: str, value: object, map_align: int) -> tuple[int, int]:
    if isinstance(value, TensorMap):
        return MAP_BYTES, map_align
    if value is None or is_pointer(value):
        return POINTER_BYTES, POINTER_BYTES
    if isinstance(value, bytes):
        return len(value), 1
    if isinstance(value, np.generic) and not value.dtype.hasobject:
        require_native_order(name, value.dtype)
        return value.dtype.itemsize, _alignment(value.dtype)
    if isinstance(value, bool):
        return 1, 1
    raise RedlabError(
        f"argument {name} is a Python {type(value).__name__}, which has no size in C;"
        " in a struct, use NumPy's scalars, such as np.int32(7) or np.float32(0.5)"
    )


def _alignment(dtype: np.dtype) -> int:
    if dtype.base.fields is None:
        return dtype.base.alignment
    return max((_alignment(field[0]) for field in dtype.base.fields.values()), default=1)


def _as_declared(member: _Member, field: Scalar) -> _Member:
    """Check a member against its declared field, and move it to that field's offset.

    The declared offset allows for `alignas` and packing, which the values cannot show.
    """
    if _is_opaque(member):
        return member
    name, dtype, offset = field
    value = member.value
    is_address = value is None or is_pointer(value)
    given = _POINTER if is_address else np.asarray(value).dtype
    if not has_same_meaning(given, dtype):
        if target_of(dtype):
            wanted = "a pointer"
            cure = "an array or None"
        else:
            wanted = dtype.name
            cure = f"{dtype.name} itself, as a NumPy scalar or array"
        description = "a pointer" if is_address else given.name
        raise ArgumentTypeError(f"argument {name} must be {wanted}, not {description}; pass {cure}")
    if not is_address and given.kind in "iu" and dtype.kind in "iub":
        require_fit(f"argument {name} is", value, dtype)
    return _Member(name, value, offset, member.size, dtype)


def _pack(members: Sequence[_Member], size: int, depth: int) -> StructArgument:
    content = bytearray(size)
    pointers: list[tuple[int, NamedArray | PointerTable]] = []
    for member in members:
        if isinstance(member.value, TensorMap):
            inner = as_struct(member.name, member.value)
            content[member.offset : member.offset + member.size] = inner.content
            pointers += [(member.offset + at, pointer) for at, pointer in inner.pointers]
        elif is_pointer(member.value):
            pointer = pointer_to(member.name, member.value, member.declared, depth + 1)
            pointers.append((member.offset, pointer))
        elif member.value is not None:
            value = member.value
            data = value if isinstance(value, bytes) else np.asarray(value).tobytes()
            content[member.offset : member.offset + member.size] = data
    return StructArgument(bytes(content), tuple(pointers))

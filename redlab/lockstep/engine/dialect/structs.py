"""Structs that compiled code reaches by pointer, and Python through ctypes.

A field or parameter annotated with a Struct class is a pointer to one. `Ptr[T]` points to
an array, and `Annotated[..., Inline(n)]` embeds n items in the struct itself. Integer fields
of every width read as int64.
"""

import ctypes
import functools
from dataclasses import dataclass
from typing import Annotated, Any, Generic, TypeVar, get_args, get_origin, get_type_hints

from redlab._support.once import once

T = TypeVar("T")

U8 = Annotated[int, "u8"]
U16 = Annotated[int, "u16"]
U32 = Annotated[int, "u32"]
Clock = Annotated[int, "clock"]  # the root of a vector clock, which the collector must keep

CACHE_LINE_BYTES = 64
SCALARS: dict[str, Any] = {
    "u8": ctypes.c_uint8,
    "u16": ctypes.c_uint16,
    "u32": ctypes.c_uint32,
    "i64": ctypes.c_int64,
    "clock": ctypes.c_int64,
}
_STRUCTS: dict[str, type] = {}
_ATTACHED: dict[str, set[str]] = {}
_LAID_OUT: set[str] = set()


class Struct:
    def __init_subclass__(cls) -> None:
        if _STRUCTS.setdefault(cls.__name__, cls) is not cls:
            raise TypeError(f"there is a struct named {cls.__name__} already")


class Ptr(Generic[T]):
    """The annotation of a pointer to an array, which compiled code can index and add to."""

    def __getitem__(self, index: int) -> T:
        raise TypeError("pointers exist only in compiled code")

    def __setitem__(self, index: int, value: T) -> None:
        raise TypeError("pointers exist only in compiled code")

    def __add__(self, count: int) -> "Ptr[T]":
        raise TypeError("pointers exist only in compiled code")


@dataclass(frozen=True)
class Inline:
    count: int = 1


@dataclass(frozen=True)
class Counted:
    """An annotation that names the field with an array's length, for the debug build's checks."""

    field: str
    times: int = 1


@dataclass(frozen=True)
class Field:
    target: str  # the name of a struct or a scalar
    is_pointer: bool
    inline: int = 0
    length: Counted | None = None


def describe(hint: Any) -> Field:
    if get_origin(hint) is Annotated:
        inner, note = get_args(hint)
        if isinstance(note, Inline):
            return Field(describe(inner).target, True, note.count)
        if isinstance(note, Counted):
            return Field(describe(inner).target, True, length=note)
        return Field(note, False)
    if get_origin(hint) is Ptr:
        return Field(describe(get_args(hint)[0]).target, True)
    return Field("i64", False) if hint is int else Field(hint.__name__, True)


def embed(owner: type[Struct], part: type[Struct]) -> None:
    """Give a struct one more field, named after its type."""
    if owner.__name__ in _LAID_OUT:
        raise TypeError(f"{owner.__name__} is laid out already; import the checks before using it")
    _ATTACHED.setdefault(owner.__name__, set()).add(part.__name__)


@functools.cache
def fields_of(name: str) -> dict[str, Field]:
    _LAID_OUT.add(name)
    hints = get_type_hints(_STRUCTS[name], include_extras=True)
    # Sorted, so that the layout does not depend on the order of imports.
    attached = {part: Field(part, True, 1) for part in sorted(_ATTACHED.get(name, ()))}
    return {field: describe(hint) for field, hint in hints.items()} | attached


def _is_line_aligned(field: Field) -> bool:
    """Whether a field starts at a cache line, as rows and the structs that hold rows do.

    A vector that straddles two cache lines is slow to store and to read back.
    """
    if not field.inline:
        return False
    if field.target in SCALARS:
        return field.inline * ctypes.sizeof(SCALARS[field.target]) >= 2 * CACHE_LINE_BYTES
    return any(map(_is_line_aligned, fields_of(field.target).values()))


def _padding(members: list[tuple[str, Any]]) -> list[tuple[str, Any]]:
    """The filler that extends a struct with these members to the start of a cache line."""
    last = getattr(type("Start", (ctypes.Structure,), {"_fields_": members}), members[-1][0])
    return [
        (
            f"_padding{len(members)}",
            ctypes.c_uint8 * (-(last.offset + last.size) % CACHE_LINE_BYTES),
        )
    ]


@once
def ctype_named(name: str) -> Any:
    if name in SCALARS:
        return SCALARS[name]
    members: list[tuple[str, Any]] = []
    for label, field in fields_of(name).items():
        member = ctype_named("i64" if field.is_pointer and not field.inline else field.target)
        if members and _is_line_aligned(field):
            members += _padding(members)
        members.append((label, member * field.inline if field.inline > 1 else member))
    if _is_line_aligned(Field(name, True, 1)):
        members += _padding(members)
    return type(name, (ctypes.Structure,), {"_fields_": members})


def ctype(struct: type[Struct]) -> Any:
    """The ctypes twin of a struct. Its pointers are integers."""
    return ctype_named(struct.__name__)


def new(struct: type[Struct]) -> Any:
    """A zeroed ctypes twin, at the start of a cache line."""
    memory = ctypes.create_string_buffer(size_of(struct) + CACHE_LINE_BYTES)
    return ctype(struct).from_buffer(memory, -ctypes.addressof(memory) % CACHE_LINE_BYTES)


def size_of(struct: type[Struct]) -> int:
    return ctypes.sizeof(ctype(struct))


def clock_offsets(struct: type[Struct]) -> tuple[int, ...]:
    """Where a struct, and those embedded in it, hold clocks."""
    offsets: list[int] = []
    for label, field in fields_of(struct.__name__).items():
        if field.is_pointer and not field.inline:
            continue
        inside = clock_offsets(_STRUCTS[field.target]) if field.target in _STRUCTS else ()
        if field.target == "clock":
            inside = (0,)
        start = getattr(ctype(struct), label).offset
        size = ctypes.sizeof(ctype_named(field.target))
        for index in range(max(field.inline, 1)):
            offsets += [start + index * size + offset for offset in inside]
    return tuple(offsets)

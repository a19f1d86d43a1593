"""What a launch hands to a kernel, once Python values have been converted.

Arrays have no device addresses yet, so whatever holds a pointer holds the array instead.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

POINTER_BYTES = 8

NamedArray = tuple[str, NDArray[Any]]  # as an argument, a pointer to its first element


@dataclass(frozen=True)
class StructArgument:
    """Bytes with pointers among them. Each address is added to the bytes at its offset."""

    content: bytes
    pointers: tuple[tuple[int, NamedArray | PointerTable], ...] = ()  # each with its offset


@dataclass(frozen=True)
class PointerTable:
    """A pointer to memory that holds pointers, and so is filled in for each launch."""

    memory: NamedArray
    content: StructArgument


@dataclass(frozen=True)
class Symbol:
    """What a module's variable holds at the start. These follow the kernel's parameters."""

    variable: str
    content: StructArgument
    result: NamedArray | None = None  # receives what the variable holds at the end


Argument = bytes | NamedArray | StructArgument | PointerTable | Symbol


def shifted(array: NamedArray, distance: int) -> NamedArray | StructArgument:
    """A pointer that lies this many bytes from the array's first element."""
    if distance == 0:
        return array
    return StructArgument(distance.to_bytes(POINTER_BYTES, "little", signed=True), ((0, array),))


def pointed_arrays(arguments: Sequence[Argument]) -> Iterator[NamedArray]:
    """The arrays that the kernel can reach, in the order in which `bytes_of` takes their addresses."""
    for argument in arguments:
        match argument:
            case tuple():
                yield argument
            case StructArgument():
                yield from pointed_arrays([pointer for _, pointer in argument.pointers])
            case PointerTable():
                yield from pointed_arrays([argument.memory, argument.content])
            case Symbol():
                yield from pointed_arrays([argument.content])


def bytes_of(argument: Argument, addresses: Iterator[int]) -> bytes:
    """An argument's bytes with its pointers filled in. It also fills the tables that they lead to."""
    match argument:
        case bytes():
            return argument
        case tuple():
            return next(addresses).to_bytes(POINTER_BYTES, "little")
        case StructArgument():
            content = bytearray(argument.content)
            for offset, pointer in argument.pointers:
                place = slice(offset, offset + POINTER_BYTES)
                address = int.from_bytes(bytes_of(pointer, addresses), "little")
                address += int.from_bytes(content[place], "little", signed=True)
                content[place] = address.to_bytes(POINTER_BYTES, "little")
            return bytes(content)
        case PointerTable():
            start = bytes_of(argument.memory, addresses)
            memory = argument.memory[1]
            memory[:] = np.frombuffer(bytes_of(argument.content, addresses), memory.dtype)
            return start
        case Symbol():
            return bytes_of(argument.content, addresses)


def replace_arrays(argument: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of an argument, with `change(named_array)` in the place of each array."""
    match argument:
        case tuple():
            return change(argument)
        case StructArgument():
            pointers = ((at, replace_arrays(pointer, change)) for at, pointer in argument.pointers)
            return replace(argument, pointers=tuple(pointers))
        case PointerTable():
            return PointerTable(change(argument.memory), replace_arrays(argument.content, change))
        case Symbol():
            content = replace_arrays(argument.content, change)
            return Symbol(argument.variable, content, argument.result and change(argument.result))
    return argument


def all_arrays(arguments: Sequence[Argument]) -> list[NamedArray]:
    """Every array in the arguments, in the order in which `replace_arrays` meets them."""
    found: list[NamedArray] = []
    for argument in arguments:
        replace_arrays(argument, found.append)
    return found

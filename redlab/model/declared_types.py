"""The types that C++ source gives a kernel's variables and parameters, which PTX has lost."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True)
class DeclaredTypes:
    """The source's types of a kernel's variables and parameters, as far as they are known.

    An array is a subarray dtype, with the shape (0,) if its length is unknown. A union is plain
    bytes. A pointer is a uint64, for which `target_of` says what it points to.
    """

    variables: dict[str, np.dtype] = field(default_factory=dict)  # by PTX symbol
    parameters: dict[int, np.dtype] = field(default_factory=dict)  # by position


@dataclass(eq=False)
class Pointee:
    """What a pointer points to. It may be filled in later, since a struct may point to itself."""

    dtype: np.dtype | None = None  # None if it is not known


class Scalar(NamedTuple):
    name: str
    dtype: np.dtype
    offset: int


def pointer_type(target: Pointee) -> np.dtype:
    return np.dtype("u8", metadata={"target": target})


def target_of(dtype: np.dtype | None) -> Pointee | None:
    """What a pointer type points to, or None for any other type."""
    return dtype.metadata.get("target") if dtype is not None and dtype.metadata else None


def signless_type(size: int) -> np.dtype:
    """An integer that may be read with or without a sign, as an enumeration or a plain char."""
    return np.dtype(f"i{size}", metadata={"is_signless": True})


def range_of(dtype: np.dtype) -> range:
    """The values of an integer or a Boolean type."""
    if dtype.kind == "b":
        return range(2)
    half = 2 ** (8 * dtype.itemsize - 1)
    if dtype.metadata and dtype.metadata.get("is_signless"):
        return range(-half, 2 * half)
    return range(-half, half) if dtype.kind == "i" else range(2 * half)


def scalars_of(dtype: np.dtype, name: str = "", start: int = 0) -> Iterator[Scalar]:
    """The members that are neither structs nor arrays, with names such as `name.rows[2]`."""
    if dtype.subdtype is not None:
        for number, index in enumerate(np.ndindex(dtype.shape)):
            label = name + "".join(f"[{i}]" for i in index)
            yield from scalars_of(dtype.base, label, start + number * dtype.base.itemsize)
    elif dtype.fields is not None:
        for member, (inner, offset, *_) in dtype.fields.items():
            yield from scalars_of(inner, f"{name}.{member}", start + offset)
    else:
        yield Scalar(name, dtype, start)

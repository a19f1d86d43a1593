"""Where NumPy arrays lie in host memory, and which of them overlap."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.lib.array_utils import byte_bounds
from numpy.typing import NDArray

Array = NDArray[Any]

ALIGNMENT = 256


@dataclass(eq=False)
class EmptyArray:
    """The bytes of a `redlab.empty` array, and the record of which were never written."""

    data: NDArray[np.uint8]
    undefined: NDArray[np.uint8]


@dataclass
class Span:
    """Host memory that overlapping arrays share. `start` counts as 256-byte aligned."""

    start: int
    end: int
    members: list[int] = field(default_factory=list)  # indices of the arrays


def address_of(array: Array) -> int:
    return array.__array_interface__["data"][0]


def bounds(array: Array) -> tuple[int, int]:
    """The address of an array's lowest byte, and the one after its highest."""
    if array.flags.c_contiguous or array.size == 0:
        start = address_of(array)
        return start, start + array.nbytes
    return byte_bounds(array)


def find_spans(arrays: Sequence[Array]) -> list[Span]:
    """Group the arrays that overlap, in the order of their addresses."""
    spans: list[Span] = []
    for (low, high), index in sorted((bounds(array), i) for i, array in enumerate(arrays)):
        if not spans or low >= spans[-1].end:
            # On a GPU an allocation starts aligned, so only the offset within it counts.
            owner_start, _ = bounds(owner_of(arrays[index]))
            spans.append(Span(low - (low - owner_start) % ALIGNMENT, high))
        spans[-1].end = max(spans[-1].end, high)
        spans[-1].members.append(index)
    return spans


def view_in(memory: NDArray[np.uint8], offset: int, like: Array) -> Array:
    """An array with the layout of `like`, whose first element is `offset` bytes into `memory`."""
    if like.size == 0:
        return np.empty(like.shape, like.dtype)
    return np.ndarray(like.shape, like.dtype, memory.data, offset, like.strides)


def member_bytes(array: Array) -> NDArray[np.uint8] | None:
    """A flag for each byte between a view's bounds, set if the view has it. None if it has no gaps."""
    if array.flags.c_contiguous or array.flags.f_contiguous:
        return None
    low, high = bounds(array)
    members = np.zeros(high - low, np.uint8)
    # A broadcast axis visits the same bytes again.
    shape = [size if stride else 1 for size, stride in zip(array.shape, array.strides, strict=True)]
    offset = address_of(array) - low
    strides = (*array.strides, 1)
    np.ndarray((*shape, array.itemsize), np.uint8, members.data, offset, strides)[...] = 1
    return members


def is_untyped(dtype: np.dtype) -> bool:
    """Whether an array of this type is plain bytes, which may stand for anything."""
    is_byte = dtype.kind in "iuS" and dtype.itemsize == 1
    return dtype.fields is None and (dtype.type is np.void or is_byte)


def padding_of(dtype: np.dtype) -> NDArray[np.uint8]:
    """A flag for each byte of an element, set where it lies in no field."""
    if dtype.subdtype is not None:
        return np.tile(padding_of(dtype.base), math.prod(dtype.shape))
    padding = np.full(dtype.itemsize, dtype.fields is not None, np.uint8)
    for inner, offset, *_ in (dtype.fields or {}).values():
        padding[offset : offset + inner.itemsize] &= padding_of(inner)
    return padding


def owner_of(array: Array) -> Array:
    """The outermost array that this one is a view of."""
    owner = array
    base = array.base
    while base is not None:
        owner = base if isinstance(base, np.ndarray) else owner
        base = base.obj if isinstance(base, memoryview) else getattr(base, "base", None)
    return owner

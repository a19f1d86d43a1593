"""`redlab.empty`: arrays that remember which of their bytes were never written.

The engine records a kernel's stores. NumPy does not tell of the host's, so a new array is filled
with an unlikely pattern, and an element that no longer holds it counts as written.
"""

import ctypes
import functools
import math
import operator
import weakref
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from redlab.errors import RedlabError
from redlab.model.arrays import ALIGNMENT, Array, EmptyArray, address_of, bounds, owner_of
from redlab.model.declared_types import scalars_of
from redlab.model.global_memory import Bytes
from redlab.model.tensors import as_dtype, is_float

MAX_BYTES = 8 << 30

_PATTERN_ELEMENTS = 61  # the pattern repeats after this many elements
# The range of the pattern's bytes: none is in text, or in a small number of either sign.
_LOWEST = 0x91
_HIGHEST = 0xEE
_SURE_BYTES = 4  # real data does not match this many bytes of the pattern by chance


@dataclass(eq=False)
class _Record:
    start: int
    dtype: np.dtype
    undefined: Bytes  # all ones in each byte that was never written
    room: weakref.ref[Bytes]


class _Unwritten(np.ndarray):
    """A view that carries a record of its own. Views of it have none."""

    allocation: EmptyArray | None = None


_records: dict[int, _Record] = {}  # by start
_dtypes_used: set[np.dtype] = set()  # by empty arrays so far, whose copies may outlive them


def empty(shape: Any, dtype: Any = float) -> Array:
    """A NumPy array whose bytes were never written, like memory fresh from `cudaMalloc`.

    Using an element before a kernel or the host has written it is an `uninitialized` finding.
    """
    try:
        sizes = tuple(map(operator.index, shape if isinstance(shape, Iterable) else [shape]))
        dtype = as_dtype(dtype)
        sizes = sizes + dtype.shape
        dtype = dtype.base
        if min(sizes, default=0) < 0 or dtype.hasobject or not dtype.isnative:
            raise ValueError("a GPU holds no such array")
    except (TypeError, ValueError) as error:
        raise RedlabError(f"cannot make an array {shape!r:.60} of {dtype!r:.60}: {error}") from None
    size = math.prod(sizes) * dtype.itemsize
    if size > MAX_BYTES:
        raise RedlabError(f"an empty array of {size:,} bytes passes the limit of 8 GiB")
    if size == 0:
        return np.empty(sizes, dtype)
    return unwritten_bytes(size, dtype, ALIGNMENT).view(dtype).reshape(sizes)


def unwritten_bytes(size: int, dtype: np.dtype, align: int) -> Bytes:
    """The bytes of a new empty array, which has the rest of its last `align` bytes to itself."""
    room = np.empty(size + 2 * align, np.uint8)
    offset = -address_of(room) % align
    data = np.ctypeslib.as_array((ctypes.c_uint8 * size).from_buffer(room.data, offset))
    data[:] = _pattern(dtype, size)
    start = address_of(data)
    forget = weakref.ref(room, lambda _: _records.pop(start, None))
    _dtypes_used.add(dtype)
    _records[start] = _Record(start, dtype, np.full(size, 0xFF, np.uint8), forget)
    return data


def as_unwritten(array: Array) -> Array:
    """A view of a contiguous array, through which a launch finds nothing written yet."""
    undefined = undefined_bytes(array)
    if array.size == 0 or (undefined is not None and undefined.all()):
        return array
    view = array.view(_Unwritten)
    data = array.reshape(-1, order="A").view(np.uint8)
    view.allocation = EmptyArray(data, np.full(data.size, 0xFF, np.uint8))
    return view


def allocations_of(arrays: Iterable[Array]) -> list[EmptyArray]:
    """The empty arrays that these lie in, with the host's writes up to now taken into account."""
    starts = []
    allocations: list[EmptyArray] = []
    for array in arrays:
        if isinstance(array, _Unwritten) and array.allocation:
            if array.allocation not in allocations:
                allocations.append(array.allocation)
        elif array.size and (copy := _as_copy(array)):
            allocations.append(copy)
        elif _records and array.size:
            starts.append(bounds(array)[0])
    for record in list(_records.values()):
        size = record.undefined.size
        if any(0 <= start - record.start < size for start in starts):
            room = record.room()
            assert room is not None  # an array lies in it
            memory = (ctypes.c_uint8 * size).from_buffer(room.data, record.start - address_of(room))
            data = np.ctypeslib.as_array(memory)
            _note_host_writes(record.dtype, data, record.undefined)
            allocations.append(EmptyArray(data, record.undefined))
    return allocations


def _as_copy(array: Array) -> EmptyArray | None:
    """The record for an array that lies in a copy of an empty array, or None if it does not."""
    if array.dtype not in _dtypes_used:
        return None
    owner = owner_of(array)
    is_storage = type(owner.base).__name__ == "PyCapsule"  # of a tensor, from DLPack
    if not (is_storage or (owner.flags.owndata and owner.dtype == array.dtype)):
        return None
    if not owner.flags.c_contiguous or owner.nbytes % array.itemsize:
        return None
    data = owner.reshape(-1).view(np.uint8)
    undefined = find_pattern(data, array.dtype)
    return None if undefined is None else EmptyArray(data, undefined)


def find_pattern(data: Bytes, dtype: np.dtype) -> Bytes | None:
    """All ones in each byte that holds the pattern, or None unless the first or the last ones do."""
    period = _period(dtype).tobytes()
    last = (data.size - _SURE_BYTES) % len(period)
    starts_with_pattern = data[:_SURE_BYTES].tobytes() == period[:_SURE_BYTES]
    ends_with_pattern = data[-_SURE_BYTES:].tobytes() == (period * 2)[last : last + _SURE_BYTES]
    if not (starts_with_pattern or ends_with_pattern):
        return None
    undefined = np.full(data.size, 0xFF, np.uint8)
    _note_host_writes(dtype, data, undefined)
    return undefined


def pattern_for(dtype: np.dtype, size: int | None = None) -> Bytes:
    """The pattern, or one period of it, for a library that fills its own empty arrays."""
    _dtypes_used.add(dtype)
    return _period(dtype) if size is None else _pattern(dtype, size)


def undefined_bytes(array: Array) -> Bytes | None:
    """Which bytes of an array were never written, or None if it lies in no empty array.

    The result has the array's shape, and one more axis for the bytes of an element.
    """
    for allocation in allocations_of([array]):
        offset = address_of(array) - address_of(allocation.data)
        return byte_view(allocation.undefined, offset, array)
    return None


def byte_view(memory: Bytes, offset: int, like: Array) -> Bytes:
    """The bytes of an array with the layout of `like`, which starts `offset` bytes into `memory`."""
    shape = (*like.shape, like.itemsize)
    strides = (*like.strides, 1)
    return np.ndarray(shape, np.uint8, memory.data, offset, strides)


def _pattern(dtype: np.dtype, size: int) -> Bytes:
    period = _period(dtype)
    return np.tile(period, math.ceil(size / period.size))[:size]


@functools.lru_cache(maxsize=64)
def _period(dtype: np.dtype) -> Bytes:
    """The bytes after which the pattern of a type repeats.

    Floats of two bytes or more are NaNs, so that the host's arithmetic on them shows too.
    """
    shape = _PATTERN_ELEMENTS, dtype.itemsize
    elements = np.random.default_rng(0).integers(_LOWEST, _HIGHEST, shape, np.uint8, endpoint=True)
    for _, field, offset in scalars_of(dtype):
        if is_float(field) and field.itemsize > 1:
            nan = np.frombuffer(np.array(np.nan, field).tobytes(), np.uint8)
            elements[:, offset : offset + field.itemsize] |= nan
    return elements.ravel()


def _note_host_writes(dtype: np.dtype, data: Bytes, record: Bytes) -> None:
    if not record.any():
        return
    is_changed = (data != _pattern(dtype, data.size)) & (record == 0xFF)
    if not is_changed.any():
        return
    changed = is_changed.reshape(-1, dtype.itemsize)
    undefined = record.reshape(-1, dtype.itemsize)
    for _, field, offset in scalars_of(dtype):
        columns = slice(offset, offset + field.itemsize)
        is_written = np.asarray(changed[:, columns].any(axis=1))
        written = data.reshape(changed.shape)[is_written, columns]
        if _may_match_by_chance(field, written):
            is_written = _without_short_gaps(is_written, _SURE_BYTES // field.itemsize)
        undefined[is_written, columns] = 0
    record[is_changed] = 0  # padding too


def _may_match_by_chance(field: np.dtype, written: Bytes) -> bool:
    """Whether narrow values like those that the host wrote may equal the pattern here and there."""
    is_nan = is_float(field) and field.itemsize > 1
    if field.itemsize >= _SURE_BYTES or is_nan:
        return False
    return bool(((written >= _LOWEST) & (written <= _HIGHEST)).all(axis=1).any())


def _without_short_gaps(is_written: NDArray[np.bool_], length: int) -> NDArray[np.bool_]:
    """Count each run of fewer than `length` unwritten elements as written."""
    if is_written.size < length:
        return np.ones_like(is_written)
    window = np.ones(length, np.uint8)
    starts_gap = np.convolve(is_written, window, "valid") == 0
    return np.convolve(starts_gap, window, "full") == 0

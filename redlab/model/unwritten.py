"""Fill memory that was never written with the pattern of `redlab.empty`."""

import ctypes
import math
import mmap
import tempfile

import numpy as np

from redlab.errors import RedlabError
from redlab.model.arrays import address_of
from redlab.model.empty_arrays import unwritten_bytes
from redlab.model.global_memory import Bytes, zeroed

BYTE = np.dtype(np.uint8)
PATTERN_WORD = 0x7FF7D3B5  # a NaN as a float and as a double, and an unlikely integer

# Finding the host's writes costs a pass over an array at each launch, so larger ones go unrecorded.
MOST_RECORDED_BYTES = 16 << 20
_FEW_BYTES = 1024  # which Python looks through sooner than NumPy starts to
_MAP_FIXED = 0x10  # from <sys/mman.h>; Python's mmap does not name it


def paint(target: Bytes, defined: Bytes, dtype: np.dtype) -> None:
    """Put the pattern in each bit of `target` that is not set in `defined`."""
    if defined.min() == 0xFF:
        return
    tile = _pattern(min(target.size, MOST_RECORDED_BYTES), dtype)
    for start in range(0, target.size, tile.size):
        part = target[start : start + tile.size]
        kept = defined[start : start + tile.size]
        part[:] = (part & kept) | (tile[: part.size] & ~kept)


def is_all_set(defined: Bytes) -> bool:
    if defined.size <= _FEW_BYTES:
        return not defined.tobytes().strip(b"\xff")
    return bool(defined.min() == 0xFF)


def word_pattern(address: int, size: int) -> Bytes:
    """The pattern for bytes of no known type at this address. It depends only on their alignment."""
    words = np.full(size // 4 + 2, PATTERN_WORD, np.uint32)
    return words.view(np.uint8)[address % 4 :][:size]


def paint_words(rows: Bytes, defined: Bytes, address: int) -> None:
    """Put `word_pattern` in each bit of these rows, which start at `address`, that is not defined."""
    rows[...] = (rows & defined) | (word_pattern(address, rows.shape[-1]) & ~defined)


def fresh_host_memory(size: int, dtype: np.dtype) -> Bytes:
    """New bytes that hold the pattern, in pages of their own. Many cost only those that are written."""
    if size > MOST_RECORDED_BYTES:
        return _mapped_pattern(size, dtype)
    return _pattern(size, dtype)[:size] if size else zeroed(0)


def _pattern(size: int, dtype: np.dtype) -> Bytes:
    """The pattern, in as many whole elements as take at least `size` bytes."""
    if dtype.hasobject or not dtype.isnative or not dtype.itemsize:
        dtype = BYTE
    return unwritten_bytes(math.ceil(size / dtype.itemsize) * dtype.itemsize, dtype, mmap.PAGESIZE)


def _mapped_pattern(size: int, dtype: np.dtype) -> Bytes:
    """The pattern, as copy-on-write mappings of one file that lie end to end."""
    unit = math.lcm(dtype.itemsize, mmap.PAGESIZE)
    tile = _pattern(math.ceil(MOST_RECORDED_BYTES / unit) * unit, dtype)
    data = zeroed(size)
    map_file = ctypes.CDLL(None, use_errno=True).mmap
    map_file.restype = ctypes.c_void_p
    map_file.argtypes = [ctypes.c_void_p, ctypes.c_size_t, *[ctypes.c_int] * 3, ctypes.c_long]
    protection = mmap.PROT_READ | mmap.PROT_WRITE
    flags = mmap.MAP_PRIVATE | _MAP_FIXED
    with tempfile.TemporaryFile() as file:
        file.write(tile.data)
        file.flush()
        for start in range(0, size, tile.size):
            address = address_of(data) + start
            length = min(tile.size, size - start)
            if map_file(address, length, protection, flags, file.fileno(), 0) != address:
                raise RedlabError(f"this machine cannot map {size:,} bytes of host memory")
    return data

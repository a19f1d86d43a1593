"""Fill memory that was never written with the pattern of `redlab.empty`."""

import ctypes
import math
import mmap
import tempfile

import numpy as np

from redlab.errors import RedlabError
from redlab.model.arrays import address_of
from redlab.model.empty_arrays import empty
from redlab.model.global_memory import Bytes, zeroed

BYTE = np.dtype(np.uint8)

# Finding the host's writes costs a pass over an array at each launch, so larger ones go unrecorded.
MOST_RECORDED_BYTES = 16 << 20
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


def fresh_host_memory(size: int, dtype: np.dtype) -> Bytes:
    """New bytes that hold the pattern. A large piece costs only the pages that are written."""
    if size > MOST_RECORDED_BYTES:
        return _mapped_pattern(size, dtype)
    return _pattern(size, dtype)[:size] if size else zeroed(0)


def _pattern(size: int, dtype: np.dtype) -> Bytes:
    """The pattern, in as many whole elements as take at least `size` bytes."""
    if dtype.hasobject or not dtype.isnative or not dtype.itemsize:
        dtype = BYTE
    return empty(math.ceil(size / dtype.itemsize), dtype).view(np.uint8).reshape(-1)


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

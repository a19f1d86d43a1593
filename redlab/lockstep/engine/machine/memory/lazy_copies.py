"""Buffers that copy their bytes from an original, a page at a time, as a launch reaches them.

A sample of blocks runs on these. It leaves the caller's arrays as they are, and pays for the
memory that it touches and not for their size.
"""

from __future__ import annotations

from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import copy_bytes, is_null
from redlab.lockstep.engine.dialect.structs import U8, Ptr, Struct
from redlab.lockstep.engine.machine.buffers import buffer_of, write
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.state import Access, Launch

PAGE_BYTES = 4096


class LazyCopy(Struct):
    original: Ptr[U8]  # null in a buffer that has all its bytes
    is_copied: Ptr[U8]  # a flag for each page


class Preset(Struct):
    """One word in which the copies differ from their originals."""

    address: int  # a generic one; 0 if there is none, or once the word is written
    value: int


_lazy_copy = attach(Buffer, LazyCopy)
_preset = attach(Launch, Preset)


@compiled
def _copy_range(buffer: Buffer, offset: int, size: int) -> None:
    lazy = _lazy_copy(buffer)
    last = min(offset + size, buffer.size) - 1
    for page in range(offset // PAGE_BYTES, last // PAGE_BYTES + 1):
        if not lazy.is_copied[page]:
            start = page * PAGE_BYTES
            lazy.is_copied[page] = 1
            count = min(PAGE_BYTES, buffer.size - start)
            copy_bytes(buffer.data + start, lazy.original + start, count)


@compiled
def copy_pages(launch: Launch, access: Access) -> None:
    """Bring in the pages that an access is about to touch."""
    preset = _preset(launch)
    for lane in each(access.lanes):
        buffer = buffer_of(access, lane)
        offset = access.offsets[lane]
        if not is_null(_lazy_copy(buffer).original):
            _copy_range(buffer, offset, access.form.size * access.form.count)
        if access.addresses[lane] == preset.address:
            write(buffer.data + offset, access.form.size, preset.value)
            preset.address = 0

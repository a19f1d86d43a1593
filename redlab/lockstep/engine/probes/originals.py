"""Save each page of global memory before a launch first writes to it, so that it can be undone.

execution/journal.py puts the pages back. A page that repeats a single word, as most outputs do at
first, takes no room.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import (
    BumpArena,
    Pool,
    allocate_sparse,
    append,
    reserve,
    take,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    copy_bytes,
    is_null,
    memory_fence,
    pointer_to,
)
from redlab.lockstep.engine.dialect.structs import U8, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import read
from redlab.lockstep.engine.machine.device_state import Region
from redlab.lockstep.engine.machine.helping import lock, main_of, unlock
from redlab.lockstep.engine.machine.state import Access, Launch, Worker

PAGE_BYTES = 4096
WORD_BYTES = 8


class SavedPage(Struct):
    start: int  # a host address
    size: int
    members: int  # the address of its part of `Region.members`, or 0
    content: int  # the address of a copy, or 0 if it repeats `word`
    word: int


class Originals(Struct):
    is_wanted: int
    pages: Annotated[Pool, Inline()]  # in the order in which they were saved
    contents: Annotated[BumpArena, Inline()]


class PagesOfRegion(Struct):
    is_saved: Ptr[U8]  # a flag for each; null before the first write
    unsaved: int


_originals = attach(Launch, Originals)
_pages_of = attach(Region, PagesOfRegion)
_SAVED_PAGE_BYTES = size_of(SavedPage)
_as_saved_page = pointer_to(SavedPage)


@inlined
def _repeats_one_word(start: Ptr[U8], size: int) -> bool:
    if size % WORD_BYTES:
        return False
    first = read(start, WORD_BYTES)
    differences = 0
    for index in range(size // WORD_BYTES):
        differences |= read(start + WORD_BYTES * index, WORD_BYTES) ^ first
    return differences == 0


@compiled
def _save(launch: Launch, start: Ptr[U8], size: int, members: int) -> None:
    pages = _originals(launch).pages
    is_uniform = _repeats_one_word(start, size)
    content = 0 if is_uniform else take(launch.common_heap, _originals(launch).contents, size)
    has_room = reserve(launch.common_heap, pages, _SAVED_PAGE_BYTES, 1)
    if not (has_room and (is_uniform or content != 0)):
        return
    page = _as_saved_page(pages.items)[append(pages)]
    page.start = address(start)
    page.size = size
    page.members = members
    page.content = content
    if is_uniform:
        page.word = read(start, WORD_BYTES)
    else:
        copy_bytes(as_bytes(content), start, size)


@inlined
def _is_saved(region: Region, number: int) -> bool:
    flags = _pages_of(region).is_saved
    return not is_null(flags) and flags[number] != 0


@compiled
def _save_page(main: Launch, region: Region, number: int) -> None:
    """Helpers read the flags without the lock, so each is set only once its page is safe."""
    pages = _pages_of(region)
    if is_null(pages.is_saved):
        pages.unsaved = (region.size + PAGE_BYTES - 1) // PAGE_BYTES
        flags = as_bytes(allocate_sparse(main.common_heap, pages.unsaved))
        memory_fence()
        pages.is_saved = flags
    if is_null(pages.is_saved) or pages.is_saved[number]:
        return
    inside = number * PAGE_BYTES
    size = min(PAGE_BYTES, region.size - inside)
    members = 0 if is_null(region.members) else address(region.members) + inside
    buffer = region.buffer
    _save(main, buffer.data + (region.offset + inside), size, members)
    if not (is_null(buffer.undefined) or buffer.owns_undefined):
        _save(main, buffer.undefined + (region.offset + inside), size, members)
    memory_fence()
    pages.is_saved[number] = 1
    pages.unsaved -= 1


@compiled
def _save_for_lanes(worker: Worker, access: Access) -> None:
    main = main_of(worker.launch)
    width = access.form.size * access.form.count
    for lane in each(access.lanes):
        region = worker.device.regions[access.regions[lane]]
        if region.space != codes.GLOBAL:
            continue
        inside = access.offsets[lane] - region.offset
        last = min(inside + width, region.size) - 1
        for number in range(inside // PAGE_BYTES, last // PAGE_BYTES + 1):
            if not _is_saved(region, number):
                lock(main.lock)
                _save_page(main, region, number)
                worker.launch.heap.is_exhausted |= main.common_heap.is_exhausted
                unlock(main.lock)


@inlined
def _needs_no_saving(worker: Worker, access: Access) -> bool:
    """Whether a quick look shows that a simple access writes to no unsaved page of global memory."""
    region = worker.device.regions[access.regions[0]]
    pages = _pages_of(region)
    if region.space != codes.GLOBAL or is_null(pages.is_saved):
        return region.space != codes.GLOBAL
    first = (access.start - region.offset) // PAGE_BYTES
    last = (access.end - 1 - region.offset) // PAGE_BYTES
    are_ends_saved = pages.is_saved[first] != 0 and pages.is_saved[last] != 0
    return pages.unsaved == 0 or (last - first <= 1 and are_ends_saved)


@handles(events.accessed)
@inlined
def save_before_write(worker: Worker, access: Access) -> None:
    if access.form.flags & codes.WRITES and _originals(worker.launch).is_wanted:
        if not (access.is_simple and _needs_no_saving(worker, access)):
            _save_for_lanes(worker, access)

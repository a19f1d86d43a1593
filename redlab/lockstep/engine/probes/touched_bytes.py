"""Record which bytes of global memory a launch reads and writes. It is off unless asked for.

Races between launches are found from this (see runtime/hazards.py). For each byte and each way of
accessing it, the record has the last instruction that did so. It is kept a page at a time.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GLOBAL, NARROW_SCOPES, STRONG, VOLATILE, WRITES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Table, allocate, insert, reserve_entries
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import as_words, count_ones, has_bit
from redlab.lockstep.engine.dialect.structs import Inline, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.state import Access, Launch, Worker

PAGE_BYTES = 1024  # of a buffer. A page has a 32-bit mark for each: a pc plus 1, or 0
# The flags that make up a way of accessing a byte
IS_WRITE = 1
IS_STRONG = 2
WAYS = 4


class Footprint(Struct):
    is_wanted: int
    pages: Annotated[Table, Inline()]  # by buffer, and by page and way. `stamp` is its address


_footprint = attach(Launch, Footprint)


@compiled
def _mark_range(launch: Launch, access: Access, lane: int, skip: int, size: int) -> None:
    """Mark `size` bytes, from `skip` bytes into one lane's access."""
    if buffer_of(access, lane).space != GLOBAL:
        return
    flags = access.form.flags
    pages = _footprint(launch).pages
    # Volatile excuses only polling, and no launch can wait for another.
    is_strong_for_device = (flags & (STRONG | VOLATILE | NARROW_SCOPES)) == STRONG
    way = IS_STRONG if is_strong_for_device else 0
    if flags & WRITES and not has_bit(access.failed, lane):
        way |= IS_WRITE
    start = access.offsets[lane] + skip
    mark = access.pc + 1
    end = start + size
    while start < end and reserve_entries(launch.heap, pages):
        entry = insert(pages, access.buffers[lane], (start // PAGE_BYTES) * WAYS + way)
        if entry.stamp == 0:
            entry.stamp = allocate(launch.heap, 4 * PAGE_BYTES)
            if entry.stamp == 0:
                return
        marks = as_words(entry.stamp) + start % PAGE_BYTES
        count = min(end - start, PAGE_BYTES - start % PAGE_BYTES)
        for byte in range(count):
            marks[byte] = mark
        start += count


@compiled
def _mark(launch: Launch, access: Access) -> None:
    width = access.form.size * access.form.count
    if access.step == width and not access.failed:  # neighbouring lanes, adjacent bytes
        _mark_range(launch, access, lowest_lane(access.lanes), 0, width * count_ones(access.lanes))
        return
    for lane in each(access.lanes):
        for element in range(access.form.count):
            skip = element * access.form.size
            if has_bit(access.form.used, skip):
                _mark_range(launch, access, lane, skip, access.form.size)


@handles(events.accessed)
@inlined
def mark_footprint(worker: Worker, access: Access) -> None:
    if _footprint(worker.launch).is_wanted:
        _mark(worker.launch, access)

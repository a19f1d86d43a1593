"""Record which bytes of global memory a launch reads and writes. It is off unless asked for.

Races between launches are found from this (see runtime/hazards.py). For each byte and each way of
accessing it, the record has the last instruction that did so. It is kept a page at a time.
"""

from __future__ import annotations

from collections import defaultdict
from typing import Annotated, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from redlab.lockstep.engine.codes import GLOBAL, NARROW_SCOPES, STRONG, VOLATILE, WRITES
from redlab.lockstep.engine.dialect.extensions import attach, attached, handles
from redlab.lockstep.engine.dialect.heap import Entry, Table, allocate, insert, reserve_entries
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import as_words, count_ones, has_bit
from redlab.lockstep.engine.dialect.structs import Inline, Struct, ctype
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.collectors import collects, copy_array
from redlab.lockstep.engine.machine.state import Access, Launch, Worker

_PAGE_BYTES = 1024  # of a buffer. A page has a 32-bit mark for each: a pc plus 1, or 0
_IS_WRITE = 1
_IS_STRONG = 2
_WAYS = 4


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
    way = _IS_STRONG if (flags & (STRONG | VOLATILE | NARROW_SCOPES)) == STRONG else 0
    if flags & WRITES and not has_bit(access.failed, lane):
        way |= _IS_WRITE
    start = access.offsets[lane] + skip
    mark = access.pc + 1
    end = start + size
    while start < end and reserve_entries(launch.heap, pages):
        entry = insert(pages, access.buffers[lane], (start // _PAGE_BYTES) * _WAYS + way)
        if entry.stamp == 0:
            entry.stamp = allocate(launch.heap, 4 * _PAGE_BYTES)
            if entry.stamp == 0:
                return
        marks = as_words(entry.stamp) + start % _PAGE_BYTES
        count = min(end - start, _PAGE_BYTES - start % _PAGE_BYTES)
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


class Runs(NamedTuple):
    """The bytes of a buffer that one instruction was the last to access in one way."""

    buffer: int  # its address
    is_write: bool
    is_strong: bool
    pc: int
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]


@collects
def touched_runs(launch: Any, program: Any) -> list[Runs]:
    table = attached(launch, Footprint).pages
    if not table.count:
        return []
    entries = copy_array(table.entries, table.capacity, ctype(Entry))
    pages = defaultdict(list)
    for buffer, key, address in sorted(
        entries[["key", "subkey", "stamp"]][entries["stamp"] != 0].tolist()
    ):
        pages[buffer, key % _WAYS].append((key // _WAYS, address))
    return [
        Runs(buffer, bool(way & _IS_WRITE), bool(way & _IS_STRONG), *runs)
        for (buffer, way), its_pages in pages.items()
        for runs in _runs_by_pc(its_pages)
    ]


def _runs_by_pc(pages: list[tuple[int, int]]) -> list[tuple[int, NDArray[Any], NDArray[Any]]]:
    """`pages` has each one's number and address, in order."""
    marks = np.stack([copy_array(address, _PAGE_BYTES, np.uint32) for _, address in pages])
    is_first = np.ones(marks.shape, bool)  # of a run. None crosses a page
    is_first[:, 1:] = marks[:, 1:] != marks[:, :-1]
    firsts = np.flatnonzero(is_first)
    page_starts = np.array([number * _PAGE_BYTES for number, _ in pages])
    starts = page_starts[firsts // _PAGE_BYTES] + firsts % _PAGE_BYTES
    ends = starts + np.diff(firsts, append=marks.size)
    marks = marks.ravel()[firsts]
    return [(int(m) - 1, starts[marks == m], ends[marks == m]) for m in np.unique(marks) if m]

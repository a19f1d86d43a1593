"""Record which bytes of global memory a launch reads and writes. It is off unless asked for.

Races between launches are found from this (see runtime/hazards.py). For each byte and each way of
accessing it, the record has the last instruction that did so. It is kept a page at a time, and is
turned into runs of bytes when the launch ends.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GLOBAL, NARROW_SCOPES, STRONG, UPDATES, VOLATILE, WRITES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import (
    Entry,
    Pool,
    Table,
    allocate_sparse,
    append,
    insert,
    reserve,
    reserve_entries,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    as_halves,
    as_words,
    count_ones,
    has_bit,
    lowest_bits,
    pointer_to,
)
from redlab.lockstep.engine.dialect.structs import U16, U32, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.helping import is_helper, note_logged
from redlab.lockstep.engine.machine.state import Access, Launch, Worker
from redlab.lockstep.engine.probes.overlap import early_lanes, has_released

_PAGE_UNITS = 1024  # words or bytes of a buffer. A page has a 16-bit mark for each, or 0
_MOST_MARKS = (1 << 16) - 1  # any further instructions share the last

# The flags that make up a way of accessing a byte
IS_WRITE = 1
IS_STRONG = 2
IS_UPDATE = 4
IS_VOLATILE = 8
IS_EARLY = 16  # see overlap.py
IS_LATE = 32
_IN_WORDS = 64  # which most accesses are, and which takes a quarter of the marks
_WAYS = 128
# The members of structs in an array make a run each. Past this many, adjacent bytes make one run
# whichever instructions touched them, and it names the first.
_MOST_EXACT_RUNS = 1 << 14


class Footprint(Struct):
    is_wanted: int
    pages: Annotated[Table, Inline()]  # by buffer, and by page and way. `stamp` is its address
    marks: Ptr[U16]  # by pc; 0 until that instruction has touched anything
    marked_pcs: Ptr[U32]  # by mark
    mark_count: int
    runs: Annotated[Pool, Inline()]
    log: Annotated[Pool, Inline()]  # a helper's runs, not yet marked


class TouchedRun(Struct):
    buffer: int  # its address
    way: int
    pc: int
    start: int
    end: int


_footprint = attach(Launch, Footprint)
_RUN_BYTES = size_of(TouchedRun)
_as_run = pointer_to(TouchedRun)


@handles(events.launch_starts)
@compiled
def start_marking(worker: Worker) -> None:
    footprint = _footprint(worker.launch)
    count = worker.program.code_count + 1
    if footprint.is_wanted:
        footprint.marks = as_halves(allocate_sparse(worker.launch.heap, 2 * count))
        footprint.marked_pcs = as_words(allocate_sparse(worker.launch.heap, 4 * count))


@inlined
def _mark_of(footprint: Footprint, pc: int) -> int:
    if footprint.marks[pc] == 0:
        footprint.mark_count = min(footprint.mark_count + 1, _MOST_MARKS)
        footprint.marks[pc] = footprint.mark_count
        footprint.marked_pcs[footprint.mark_count] = pc
    return footprint.marks[pc]


@compiled
def _mark_run(launch: Launch, buffer: int, way: int, pc: int, start: int, end: int) -> None:
    pages = _footprint(launch).pages
    if (start | end) % 4 == 0:
        way |= _IN_WORDS
        start //= 4
        end //= 4
    mark = _mark_of(_footprint(launch), pc)
    while start < end and reserve_entries(launch.heap, pages):
        entry = insert(pages, buffer, (start // _PAGE_UNITS) * _WAYS + way)
        if entry.stamp == 0:
            entry.stamp = allocate_sparse(launch.heap, 2 * _PAGE_UNITS)
            if entry.stamp == 0:
                return
        marks = as_halves(entry.stamp) + start % _PAGE_UNITS
        count = min(end - start, _PAGE_UNITS - start % _PAGE_UNITS)
        for unit in range(count):
            marks[unit] = mark
        start += count


@inlined
def _add_run(
    launch: Launch, runs: Pool, buffer: int, way: int, pc: int, start: int, end: int
) -> None:
    if reserve(launch.heap, runs, _RUN_BYTES, 1):
        run = _as_run(runs.items)[append(runs)]
        run.buffer = buffer
        run.way = way
        run.pc = pc
        run.start = start
        run.end = end


@compiled
def _mark_range(launch: Launch, access: Access, lane: int, way: int, skip: int, size: int) -> None:
    """Mark `size` bytes, from `skip` bytes into one lane's access."""
    start = access.offsets[lane] + skip
    buffer = access.buffers[lane]
    if is_helper(launch):
        _add_run(launch, _footprint(launch).log, buffer, way, access.pc, start, start + size)
        note_logged(launch, _RUN_BYTES)
    else:
        _mark_run(launch, buffer, way, access.pc, start, start + size)


@handles(events.helper_reports)
@compiled
def mark_log(worker: Worker, helper: Worker) -> None:
    log = _footprint(helper.launch).log
    for number in range(1, log.count):
        run = _as_run(log.items)[number]
        _mark_run(worker.launch, run.buffer, run.way, run.pc, run.start, run.end)
    log.count = min(log.count, 1)


@inlined
def _way_of(access: Access) -> int:
    flags = access.form.flags
    way = IS_LATE if has_released(access.warp.block) else 0
    # Volatile excuses only polling, and no launch can wait for another.
    if (flags & (STRONG | VOLATILE | NARROW_SCOPES)) == STRONG:
        way |= IS_STRONG
    if flags & VOLATILE:
        way |= IS_VOLATILE
    if flags & UPDATES:
        way |= IS_UPDATE
    return way | IS_WRITE if flags & WRITES else way


@compiled
def _mark(launch: Launch, access: Access) -> None:
    form = access.form
    width = form.size * form.count
    way = _way_of(access)
    early = early_lanes(launch, access.warp) & access.lanes
    are_alike = not access.failed and early in (0, access.lanes)
    if are_alike and access.step in (0, width):  # one address, or adjacent ones
        size = width + access.step * (count_ones(access.lanes) - 1)
        way |= IS_EARLY if early else 0
        _mark_range(launch, access, lowest_lane(access.lanes), way, 0, size)
        return
    for lane in each(access.lanes):
        if buffer_of(access, lane).space != GLOBAL:
            continue
        own = way | IS_EARLY if has_bit(early, lane) else way
        own = own & ~IS_WRITE if has_bit(access.failed, lane) else own
        if form.used == lowest_bits(width):
            _mark_range(launch, access, lane, own, 0, width)
            continue
        for element in range(form.count):
            if has_bit(form.used, element * form.size):
                _mark_range(launch, access, lane, own, element * form.size, form.size)


@handles(events.accessed)
@inlined
def mark_footprint(worker: Worker, access: Access) -> None:
    if _footprint(worker.launch).is_wanted and access.lanes:
        if not access.is_simple or buffer_of(access, lowest_lane(access.lanes)).space == GLOBAL:
            _mark(worker.launch, access)


@compiled
def _list_runs(launch: Launch, page: Entry) -> None:
    runs = _footprint(launch).runs
    marks = as_halves(page.stamp)
    way = page.subkey % _WAYS
    unit = 4 if way & _IN_WORDS else 1
    base = (page.subkey // _WAYS) * _PAGE_UNITS
    is_coarse = runs.count > _MOST_EXACT_RUNS
    first = 0
    for place in range(1, _PAGE_UNITS + 1):
        if place < _PAGE_UNITS and marks[place] == marks[first]:
            continue
        if place < _PAGE_UNITS and is_coarse and marks[place] and marks[first]:
            continue
        if marks[first]:
            pc = _footprint(launch).marked_pcs[marks[first]]
            start = (base + first) * unit
            _add_run(
                launch,
                runs,
                page.key,
                way,
                pc,
                start,
                (base + place) * unit,
            )
        first = place


@handles(events.launch_ends)
@compiled
def list_touched_runs(worker: Worker) -> None:
    pages = _footprint(worker.launch).pages
    for index in range(pages.capacity):
        if pages.entries[index].stamp:
            _list_runs(worker.launch, pages.entries[index])

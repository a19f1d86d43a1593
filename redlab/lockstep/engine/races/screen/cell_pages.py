"""Where a buffer's cells lie, and how an access is added to them.

A page's *unit* is as wide as its narrowest access so far, so bytes are told apart only where a
kernel does so. As long as its accesses fill whole *groups* of eight units, lane by lane, a page
keeps just the first cell of each group, since the others differ only in their lanes.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate_sparse, take
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_integers,
    bounded,
    count_ones,
    is_aligned,
    is_null,
    memory_fence,
    pointer_to,
    prefetch,
    set_bytes,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import U8, U32, Counted, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import lock, main_of, unlock
from redlab.lockstep.engine.machine.memory.patterns import GROUP_LANES
from redlab.lockstep.engine.races.detector import INTEGER_BYTES, Detector
from redlab.lockstep.engine.races.screen.access_summaries import AccessSummary
from redlab.lockstep.engine.races.screen.cells import (
    CONFLICT,
    LANE_SHIFT,
    REACH,
    SPREAD,
    WARP,
    Viewpoint,
    is_plain,
    plainly_updated,
    updated,
)
from redlab.lockstep.engine.races.screen.exact_lines import lines_of, suspect

PAGE_BYTES = 1024
NEAR_BYTES = 1 << 16
_GROUP_BITS = GROUP_LANES.bit_length() - 1


class CellPage(Struct):
    cells: Ptr[int]  # null before its first access
    epoch: U32  # of the grid, which its cells are newer than
    unit_shift: U8  # the logarithm of its unit's size
    has_all_cells: U8  # or else only the first of each group
    has_forgotten: U8  # whether the grid's barrier has ever emptied it
    lock: Annotated[Ptr[U8], Inline()]


class CellPages(Struct):
    pages: Annotated[Ptr[CellPage], Counted("count")]
    count: int


_pages_of = attach(Buffer, CellPages)
_CELL_PAGE_BYTES = size_of(CellPage)
_as_page = pointer_to(CellPage)


@inlined
def page_count(buffer: Buffer) -> int:
    return buffer.size // PAGE_BYTES + 2  # a vector may overhang the end


@inlined
def is_untouched(buffer: Buffer, offset: int) -> bool:
    """Whether the screen has seen no access to the page of an offset."""
    pages = _pages_of(buffer).pages
    return is_null(pages) or is_null(pages[offset // PAGE_BYTES].cells)


@inlined
def _needs_locks(races: Detector, buffer: Buffer) -> bool:
    """Whether other cores may be at a buffer's cells too."""
    launch = races.launch
    return (
        launch.is_shared != 0
        and buffer.space == codes.GLOBAL
        and not lines_of(launch, buffer).is_scattered
    )


@inlined
def _cell_count(page: CellPage) -> int:
    return PAGE_BYTES >> (page.unit_shift + (0 if page.has_all_cells else _GROUP_BITS))


@compiled
def _reshape(races: Detector, page: CellPage, unit_shift: int, has_all_cells: bool) -> bool:
    """Give a page new cells, which say what its old ones did. Returns False if memory ran out."""
    count = PAGE_BYTES >> (unit_shift + (0 if has_all_cells else _GROUP_BITS))
    cells = as_integers(take(races.heap, races.pools.cells, INTEGER_BYTES * count))
    if is_null(cells):
        return False
    for index in range(0 if is_null(page.cells) else count):
        unit = index >> (page.unit_shift - unit_shift)
        if page.has_all_cells:
            cells[index] = page.cells[unit]
        elif page.cells[unit // GROUP_LANES]:
            cells[index] = page.cells[unit // GROUP_LANES] + ((unit % GROUP_LANES) << LANE_SHIFT)
    page.cells = cells
    page.unit_shift = unit_shift
    page.has_all_cells = has_all_cells
    return True


@inlined
def _prepare(races: Detector, page: CellPage, unit_shift: int, in_groups: bool) -> bool:
    """Make a page fit for an access of such units. Returns False if memory has run out."""
    if is_null(page.cells):
        page.epoch = races.grid.epoch
        return _reshape(races, page, unit_shift, not in_groups)
    if page.epoch != races.grid.epoch:
        page.epoch = races.grid.epoch
        page.has_forgotten = 1
        set_bytes(page.cells, 0, INTEGER_BYTES * _cell_count(page))
    if (
        page.unit_shift <= unit_shift
        if page.has_all_cells
        else in_groups and page.unit_shift == unit_shift
    ):
        return True
    return _reshape(races, page, min(unit_shift, page.unit_shift), True)


@inlined
def _is_in_groups(start: int, size: int, width: int, own: int) -> bool:
    starts_group = own & (SPREAD | (GROUP_LANES - 1) << LANE_SHIFT) == 0
    return starts_group and is_aligned(start | size, GROUP_LANES * width)


@inlined
def _update_plainly(cells: Ptr[int], count: int, own: int, step: int, live_from: int) -> bool:
    """Update consecutive cells in vector code, if that is plain for all. Else change none.

    `own` is the access's cell for the first, and grows by `step`.
    """
    doubts = 0
    for index in range(count):
        doubts |= int(not is_plain(cells[index], own + index * step, live_from))
    if doubts:
        return False
    for index in range(count):
        cells[index] = plainly_updated(cells[index], own + index * step, live_from)
    return True


@inlined
def _added(view: Viewpoint, cell: int, own: int) -> int:
    if is_plain(cell, own, view.live_from) and not view.least_reach:
        return plainly_updated(cell, own, view.live_from)
    return updated(view, cell, own)


@compiled
def _screen_in_page(
    races: Detector, summary: AccessSummary, start: int, size: int, own: int, skip: int
) -> None:
    """Add those bytes of a run, from `skip` on, that lie in one page. The caller holds its lock."""
    view = summary.view
    width = summary.width
    offset = start + skip
    page = _pages_of(summary.buffer).pages[offset // PAGE_BYTES]
    inside = offset % PAGE_BYTES
    part = min(size - skip, PAGE_BYTES - inside)
    if not _prepare(
        races, page, trailing_zeros(start | width), _is_in_groups(start, size, width, own)
    ):
        return
    if view.least_reach and page.has_forgotten:
        suspect(races.launch, summary.buffer, offset, part)
    shift = page.unit_shift + (0 if page.has_all_cells else _GROUP_BITS)
    cells = bounded(page.cells + (inside >> shift), part >> shift)
    for index in range(part >> shift):
        lane = (skip + (index << shift)) >> trailing_zeros(width)
        cell = _added(view, cells[index], own + (lane << LANE_SHIFT))
        if cell == CONFLICT:
            suspect(races.launch, summary.buffer, offset + (index << shift), 1 << shift)
        else:
            cells[index] = cell


@compiled
def _screen_run(races: Detector, summary: AccessSummary, start: int, size: int, own: int) -> None:
    """Add neighbouring lanes that fill `size` bytes. `own` is the first one's cell."""
    locks = _needs_locks(races, summary.buffer)
    for number in range(start // PAGE_BYTES, (start + size - 1) // PAGE_BYTES + 1):
        page = _pages_of(summary.buffer).pages[number]
        if locks:
            lock(page.lock)
        _screen_in_page(races, summary, start, size, own, max(number * PAGE_BYTES - start, 0))
        if locks:
            unlock(page.lock)


@inlined
def _add_plainly(
    races: Detector, summary: AccessSummary, page: CellPage, start: int, lanes: int, own: int
) -> bool:
    """Add a constant number of neighbouring lanes in a few vector steps, or else change nothing."""
    width = summary.width
    inside = start % PAGE_BYTES
    live_from = summary.view.live_from
    is_ready = 1 << page.unit_shift == width and page.epoch == races.grid.epoch
    fits = inside + lanes * width <= PAGE_BYTES and is_aligned(start, width) and not own & SPREAD
    if not (is_ready and fits) or is_null(page.cells) or summary.view.least_reach:
        return False
    if page.has_all_cells:
        cells = page.cells + (inside >> page.unit_shift)
        return _update_plainly(cells, lanes, own, 1 << LANE_SHIFT, live_from)
    if not _is_in_groups(start, lanes * width, width, own):
        return False
    cells = page.cells + (inside >> (page.unit_shift + _GROUP_BITS))
    return _update_plainly(cells, lanes // GROUP_LANES, own, GROUP_LANES << LANE_SHIFT, live_from)


@inlined
def _screen_neighbours(
    races: Detector, summary: AccessSummary, start: int, lanes: int, own: int
) -> None:
    page = _pages_of(summary.buffer).pages[start // PAGE_BYTES]
    locks = _needs_locks(races, summary.buffer)
    if locks:
        lock(page.lock)
    is_done = _add_plainly(races, summary, page, start, lanes, own)
    if locks:
        unlock(page.lock)
    if not is_done:
        _screen_run(races, summary, start, lanes * summary.width, own)


@inlined
def _add_lanes(races: Detector, summary: AccessSummary, locks: bool) -> int:
    """Add lanes that go anywhere, a page at a time. Returns those that need a closer look."""
    view = summary.view
    pages = _pages_of(summary.buffer).pages
    shift = trailing_zeros(summary.width)
    start = summary.start
    offsets = summary.offsets
    first_cell = summary.cell
    live_from = view.live_from
    is_usual = is_aligned(start, summary.width) and not view.least_reach
    epoch = races.grid.epoch if is_usual else -1
    held = _as_page(0)
    left = 0
    for lane in each(summary.lanes):
        offset = start + offsets[lane]
        page = pages[offset // PAGE_BYTES]
        if locks and address(page) != address(held):
            if not is_null(held):
                unlock(held.lock)
            lock(page.lock)
            held = page
        if page.has_all_cells and page.epoch == epoch and page.unit_shift == shift:
            place = page.cells + ((offset % PAGE_BYTES) >> shift)
            own = first_cell + (lane << LANE_SHIFT)
            cell = place[0]
            if cell < live_from:
                place[0] = own
                continue
            cell = min(cell, own) if is_plain(cell, own, live_from) else updated(view, cell, own)
            if cell != CONFLICT:
                place[0] = cell
                continue
        left |= 1 << lane
    if not is_null(held):
        unlock(held.lock)
    return left


@compiled
def _screen_lanes(races: Detector, summary: AccessSummary) -> None:
    if summary.end - summary.start > NEAR_BYTES:  # so that the lanes' cache misses overlap
        pages = _pages_of(summary.buffer).pages
        shift = trailing_zeros(summary.width)
        for lane in each(summary.lanes):
            offset = summary.start + summary.offsets[lane]
            prefetch(pages[offset // PAGE_BYTES].cells + ((offset % PAGE_BYTES) >> shift))
    if _needs_locks(races, summary.buffer):
        left = _add_lanes(races, summary, True)
    else:
        left = _add_lanes(races, summary, False)
    for lane in each(left):
        own = summary.cell + (lane << LANE_SHIFT)
        _screen_run(races, summary, summary.start + summary.offsets[lane], summary.width, own)


@compiled
def _add_pages(races: Detector, buffer: Buffer) -> bool:
    """Give a buffer its table of pages. Returns False if memory has run out."""
    table = _pages_of(buffer)
    lock(main_of(races.launch).lock)
    if is_null(table.pages):
        table.count = page_count(buffer)
        pages = _as_page(allocate_sparse(races.heap, table.count * _CELL_PAGE_BYTES))
        memory_fence()
        table.pages = pages
    unlock(main_of(races.launch).lock)
    return not is_null(table.pages)


@compiled
def screen(races: Detector, summary: AccessSummary) -> None:
    """Add an access to its cells, and suspect the lines where it may race."""
    if is_null(_pages_of(summary.buffer).pages) and not _add_pages(races, summary.buffer):
        return
    if summary.step > 0 and summary.lanes == ALL_LANES:
        _screen_neighbours(races, summary, summary.start, WARP_LANES, summary.cell)
        return
    if summary.has_groups:
        for lane in range(0, WARP_LANES, GROUP_LANES):
            start = summary.start + summary.offsets[lane]
            own = summary.cell + (lane << LANE_SHIFT)
            _screen_neighbours(races, summary, start, GROUP_LANES, own)
        return
    if summary.step < 0:
        _screen_lanes(races, summary)
        return
    own = summary.cell + (lowest_lane(summary.lanes) << LANE_SHIFT)
    size = count_ones(summary.lanes) * summary.width
    if summary.step == 0:  # several lanes at one address
        size = summary.width
        own = own if own & SPREAD else own | WARP
        if not own & REACH:
            suspect(races.launch, summary.buffer, summary.start, size)
    _screen_run(races, summary, summary.start, size, own)

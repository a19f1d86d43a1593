"""Where a buffer's cells lie, and how an access is added to them.

A page's *unit* is as wide as its narrowest access so far, so bytes are told apart only where a
kernel does so. As long as only whole warps touch whole *rows* of 32 units, lane by lane, a page
keeps just the first cell of each row, since the others differ only in their lanes.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate_sparse, take
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    as_integers,
    bounded,
    count_ones,
    is_aligned,
    is_null,
    pointer_to,
    set_bytes,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import U8, U32, Counted, Ptr, Struct, size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import INTEGER_BYTES, Detector
from redlab.lockstep.engine.races.screen.cells import (
    CONFLICT,
    LANE_SHIFT,
    REACH,
    SPREAD,
    WARP,
    is_plain,
    plainly_updated,
    updated,
)
from redlab.lockstep.engine.races.screen.exact_lines import suspect
from redlab.lockstep.engine.races.screen.summaries import AccessSummary

PAGE_BYTES = 1024
_LANE_BITS = 5


class CellPage(Struct):
    cells: Ptr[int]  # null before its first access
    epoch: U32  # of the grid, which its cells are newer than
    unit_shift: U8  # the logarithm of its unit's size
    has_all_cells: U8  # or else only the first of each row
    has_forgotten: U8  # whether the grid's barrier has ever emptied it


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
def _cell_count(page: CellPage) -> int:
    return PAGE_BYTES >> (page.unit_shift + (0 if page.has_all_cells else _LANE_BITS))


@compiled
def _reshape(races: Detector, page: CellPage, unit_shift: int, has_all_cells: bool) -> bool:
    """Give a page new cells, which say what its old ones did. Returns False if memory ran out."""
    count = PAGE_BYTES >> (unit_shift + (0 if has_all_cells else _LANE_BITS))
    cells = as_integers(take(races.heap, races.pools.cells, INTEGER_BYTES * count))
    if is_null(cells):
        return False
    for index in range(0 if is_null(page.cells) else count):
        unit = index >> (page.unit_shift - unit_shift)
        if page.has_all_cells:
            cells[index] = page.cells[unit]
        elif page.cells[unit // WARP_LANES]:
            cells[index] = page.cells[unit // WARP_LANES] + ((unit % WARP_LANES) << LANE_SHIFT)
    page.cells = cells
    page.unit_shift = unit_shift
    page.has_all_cells = has_all_cells
    return True


@inlined
def _prepare(races: Detector, page: CellPage, unit_shift: int, is_row: bool) -> bool:
    """Make a page fit for an access of such units. Returns False if memory has run out."""
    if is_null(page.cells):
        page.epoch = races.grid.epoch
        return _reshape(races, page, unit_shift, not is_row)
    if page.epoch != races.grid.epoch:
        page.epoch = races.grid.epoch
        page.has_forgotten = 1
        set_bytes(page.cells, 0, INTEGER_BYTES * _cell_count(page))
    if (
        page.unit_shift <= unit_shift
        if page.has_all_cells
        else is_row and page.unit_shift == unit_shift
    ):
        return True
    return _reshape(races, page, min(unit_shift, page.unit_shift), True)


@inlined
def _update_plainly(
    cells: Ptr[int], count: int, own: int, skip: int, ratio: int, live_from: int
) -> bool:
    """Update consecutive cells in vector code, if that is plain for all. Else change none.

    The first is the unit `skip` of an access, and each lane has 2 ** `ratio` of them.
    """
    doubts = 0
    for index in range(count):
        cell = own + (((skip + index) >> ratio) << LANE_SHIFT)
        doubts |= int(not is_plain(cells[index], cell, live_from))
    for index in range(0 if doubts else count):
        cell = own + (((skip + index) >> ratio) << LANE_SHIFT)
        cells[index] = plainly_updated(cells[index], cell, live_from)
    return doubts == 0


@compiled
def _screen_run(races: Detector, summary: AccessSummary, start: int, size: int, own: int) -> None:
    """Add neighbouring lanes that fill `size` bytes. `own` is the first one's cell."""
    view = summary.view
    width = summary.width
    unit_shift = trailing_zeros(start | width)
    is_row = size == WARP_LANES * width and is_aligned(start, size) and not own & SPREAD
    offset = start
    while offset < start + size:
        page = _pages_of(summary.buffer).pages[offset // PAGE_BYTES]
        inside = offset % PAGE_BYTES
        part = min(start + size - offset, PAGE_BYTES - inside)
        if not _prepare(races, page, unit_shift, is_row):
            return
        if view.least_reach and page.has_forgotten:
            suspect(races.launch, summary.buffer, offset, part)
        shift = page.unit_shift + (0 if page.has_all_cells else _LANE_BITS)
        count = part >> shift
        cells = bounded(page.cells + (inside >> shift), count)
        skip = (offset - start) >> shift
        ratio = trailing_zeros(width) - page.unit_shift
        may_be_plain = count > 1 and not view.least_reach
        if not (may_be_plain and _update_plainly(cells, count, own, skip, ratio, view.live_from)):
            for index in range(count):
                cell = updated(view, cells[index], own + (((skip + index) >> ratio) << LANE_SHIFT))
                if cell == CONFLICT:
                    suspect(races.launch, summary.buffer, offset + (index << shift), 1 << shift)
                else:
                    cells[index] = cell
        offset += part


@compiled
def _screen_lanes(races: Detector, summary: AccessSummary) -> None:
    """Add lanes that go anywhere. What is not usual is left to `_screen_run`."""
    view = summary.view
    pages = _pages_of(summary.buffer).pages
    width = summary.width
    width_shift = trailing_zeros(width)
    start = summary.start
    first_cell = summary.cell
    live_from = view.live_from
    epoch = -1 if view.least_reach else races.grid.epoch
    for lane in each(summary.lanes):
        offset = start + summary.offsets[lane]
        own = first_cell + (lane << LANE_SHIFT)
        page = pages[offset // PAGE_BYTES]
        is_ready = (page.has_all_cells != 0) & (page.epoch == epoch)
        if is_ready & (page.unit_shift == width_shift) & is_aligned(offset, width):
            place = page.cells + ((offset % PAGE_BYTES) >> width_shift)
            cell = place[0]
            if is_plain(cell, own, live_from):
                place[0] = plainly_updated(cell, own, live_from)
                continue
            cell = updated(view, cell, own)
            if cell != CONFLICT:
                place[0] = cell
                continue
        _screen_run(races, summary, offset, width, own)


@inlined
def screen(races: Detector, summary: AccessSummary) -> None:
    """Add an access to its cells, and suspect the lines where it may race."""
    pages = _pages_of(summary.buffer)
    if is_null(pages.pages):
        pages.count = page_count(summary.buffer)
        pages.pages = _as_page(allocate_sparse(races.heap, pages.count * _CELL_PAGE_BYTES))
        if is_null(pages.pages):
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

"""Count the atomics on each word that is not exact, as the exact detector's histories do.

Atomics of two classes may race with each other, and are counted apart. A page has room for one
class, so any other is a suspect there.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate_sparse, take
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    as_words,
    is_aligned,
    is_null,
    pointer_to,
    set_bytes,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import U32, Counted, Ptr, Struct, size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import WORD_BYTES, Detector
from redlab.lockstep.engine.races.screen.access_summaries import AccessSummary, offset_of
from redlab.lockstep.engine.races.screen.cell_pages import PAGE_BYTES, page_count
from redlab.lockstep.engine.races.screen.exact_lines import suspect


class CountPage(Struct):
    counts: Ptr[U32]  # one for each scalar; null before the first atomic
    width: U32  # of the atomics, and of the loads that join them
    kind: U32  # the atomics' class
    horizon: U32  # since which they were counted
    seed_pc: U32  # plus 1. This and the next are for swap_loops.py
    seed_cells: Ptr[int]


class CountPages(Struct):
    pages: Annotated[Ptr[CountPage], Counted("count")]
    count: int


_pages_of = attach(Buffer, CountPages)
_COUNT_PAGE_BYTES = size_of(CountPage)
_as_page = pointer_to(CountPage)


@inlined
def count_page_of(buffer: Buffer, offset: int) -> CountPage:
    return _pages_of(buffer).pages[offset // PAGE_BYTES]


@compiled
def _prepare(races: Detector, page: CountPage, summary: AccessSummary, horizon: int) -> bool:
    """Make a page fit to count an access, and return whether it is."""
    page.width = page.width or summary.width
    if page.width != summary.width or summary.kind & codes.JOINS_ATOMICS:
        return page.width == summary.width
    size = WORD_BYTES * PAGE_BYTES // summary.width
    if is_null(page.counts):
        page.counts = as_words(take(races.heap, races.pools.cells, size))
        page.kind = 0 if is_null(page.counts) else summary.kind
    if page.kind == summary.kind and page.horizon != horizon:
        set_bytes(page.counts, 0, size)
        page.horizon = horizon
    return page.kind == summary.kind


@inlined
def _count_in_page(races: Detector, summary: AccessSummary, page: CountPage, lanes: int) -> None:
    shift = trailing_zeros(summary.width)
    counts = page.counts
    peak = races.atomic_peak
    for lane in each(lanes & ~summary.failed if summary.kind & codes.UPDATES else 0):
        count = counts + ((offset_of(summary, lane) % PAGE_BYTES) >> shift)
        count[0] += 1
        peak = max(peak, count[0])
    races.atomic_peak = peak


@compiled
def count_atomics(races: Detector, summary: AccessSummary, horizon: int) -> bool:
    """Count the lanes of an atomic, or see that a load which joins atomics has their width.

    A word's count starts again when its horizon moves. Returns False if memory has run out.
    """
    table = _pages_of(summary.buffer)
    if is_null(table.pages):
        table.count = page_count(summary.buffer)
        table.pages = _as_page(allocate_sparse(races.heap, table.count * _COUNT_PAGE_BYTES))
        if is_null(table.pages):
            return False
    is_whole = is_aligned(summary.start, summary.width)
    is_in_one_page = summary.start // PAGE_BYTES == (summary.end - 1) // PAGE_BYTES
    if is_whole and is_in_one_page:
        page = count_page_of(summary.buffer, summary.start)
        if _prepare(races, page, summary, horizon):
            _count_in_page(races, summary, page, summary.lanes)
            return True
    for lane in each(summary.lanes):
        offset = offset_of(summary, lane)
        page = count_page_of(summary.buffer, offset)
        is_ready = (
            page.kind == summary.kind and page.horizon == horizon and page.width == summary.width
        )
        if is_whole and (is_ready or _prepare(races, page, summary, horizon)):
            _count_in_page(races, summary, page, 1 << lane)
        else:
            suspect(races.launch, summary.buffer, offset, summary.width)
    return True

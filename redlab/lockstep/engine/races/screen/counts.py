"""Count the atomics on each word that is not exact, as the exact detector's histories do.

Atomics of two classes may race with each other, and are counted apart. A page has room for one
class, so any other is a suspect there.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import allocate_sparse, take
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    as_words,
    has_bit,
    is_aligned,
    is_null,
    pointer_to,
    set_bytes,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import U32, Counted, Ptr, Struct, size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import WORD_BYTES, Detector
from redlab.lockstep.engine.races.screen.exact_lines import suspect
from redlab.lockstep.engine.races.screen.pages import PAGE_BYTES, page_count
from redlab.lockstep.engine.races.screen.summaries import AccessSummary


class CountPage(Struct):
    counts: Ptr[U32]  # one for each scalar; null before the first atomic
    kind: U32  # their class, with their width in place of the bytes
    horizon: U32  # since which they were counted


class CountPages(Struct):
    pages: Annotated[Ptr[CountPage], Counted("count")]
    count: int


_pages_of = attach(Buffer, CountPages)
_COUNT_PAGE_BYTES = size_of(CountPage)
_as_page = pointer_to(CountPage)


@compiled
def _prepare(races: Detector, page: CountPage, kind: int, width: int, horizon: int) -> bool:
    """Make a page fit to count an atomic, and return whether it is."""
    size = WORD_BYTES * PAGE_BYTES // width
    if is_null(page.counts):
        page.counts = as_words(take(races.heap, races.pools.cells, size))
        page.kind = 0 if is_null(page.counts) else kind
    if page.kind != kind:
        return False
    set_bytes(page.counts, 0, size)
    page.horizon = horizon
    return True


@inlined
def _offset_of(summary: AccessSummary, lane: int) -> int:
    if summary.step < 0:
        return summary.start + summary.offsets[lane]
    return summary.start + summary.step * (lane - lowest_lane(summary.lanes))


@compiled
def count_atomics(races: Detector, summary: AccessSummary, horizon: int) -> None:
    """Count an atomic's lanes. A word's count starts again when its horizon moves."""
    table = _pages_of(summary.buffer)
    if is_null(table.pages):
        table.count = page_count(summary.buffer)
        table.pages = _as_page(allocate_sparse(races.heap, table.count * _COUNT_PAGE_BYTES))
        if is_null(table.pages):
            return
    width = summary.width
    shift = trailing_zeros(width)
    kind = summary.kind | shift
    peak = races.atomic_peak
    for lane in each(summary.lanes):
        offset = _offset_of(summary, lane)
        page = table.pages[offset // PAGE_BYTES]
        is_ready = (page.kind == kind) & (page.horizon == horizon)
        if is_aligned(offset, width) and (is_ready or _prepare(races, page, kind, width, horizon)):
            count = page.counts + ((offset % PAGE_BYTES) >> shift)
            count[0] += int(not has_bit(summary.failed, lane))
            peak = max(peak, count[0])
        else:
            suspect(races.launch, summary.buffer, offset, width)
    races.atomic_peak = peak

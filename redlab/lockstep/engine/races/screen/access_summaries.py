"""All that the screen needs of an access, so that it can be screened later or by another worker."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.heap import Heap, Pool, reserve
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.lanes import lowest_lane
from redlab.lockstep.engine.dialect.primitives import pointer_to
from redlab.lockstep.engine.dialect.structs import U32, Inline, Ptr, Struct, ctype, size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.state import Warp
from redlab.lockstep.engine.races.screen.cells import (
    ATOMIC,
    BLOCK,
    GRID,
    REACH,
    REACH_SHIFT,
    THREAD,
    WARP_SHIFT,
    Viewpoint,
)
from redlab.lockstep.engine.races.screen.coarse_time import moment_of, moments_of


class AccessSummary(Struct):
    buffer: Buffer
    pc: int
    kind: int  # its class, without the bytes
    cell: int  # that lane 0's access would have alone
    view: Annotated[Viewpoint, Inline()]
    lanes: int
    failed: int  # as in Access
    has_groups: int  # whether all lanes take part, and each eight are neighbours
    width: int  # a power of two
    step: int  # 0 or the width; else -1, and only then are there offsets
    start: int  # its bytes lie between these two offsets
    end: int
    offsets: Annotated[Ptr[U32], Inline(WARP_LANES)]  # from the start, in whole widths


_BYTES = size_of(AccessSummary)
_BYTES_WITH_STEP = ctype(AccessSummary).offsets.offset
FIRST_IN_QUEUE = _BYTES  # a Pool leaves its start unused
as_summary = pointer_to(AccessSummary)


@inlined
def state_of(kind: int) -> int:
    """The low bits of the cell of one access. Most strong loads and stores count as plain ones."""
    if kind & (codes.UPDATES | codes.VOLATILE) == codes.UPDATES or kind & codes.JOINS_ATOMICS:
        return ATOMIC | (BLOCK if kind & codes.NARROW_SCOPES else GRID) << REACH_SHIFT
    return (THREAD if kind & codes.WRITES else GRID) << REACH_SHIFT


@inlined
def begin_summary(summary: AccessSummary, warp: Warp, buffer: Buffer, pc: int, kind: int) -> None:
    """Fill in who makes an access, and of which class. The caller says where it goes."""
    moments = moments_of(warp.block)
    view = summary.view
    summary.buffer = buffer
    summary.pc = pc
    summary.kind = kind
    summary.cell = moment_of(warp) | (warp.index << WARP_SHIFT) | state_of(kind)
    summary.failed = 0
    summary.has_groups = 0
    view.live_from = moments.epoch if buffer.space == codes.SHARED else 1
    view.block_start = moments.start
    view.block_epoch = moments.epoch
    view.block_end = moments.end
    view.least_reach = REACH if kind & codes.NONCOHERENT else 0


@inlined
def offset_of(summary: AccessSummary, lane: int) -> int:
    if summary.step < 0:
        return summary.start + summary.offsets[lane]
    return summary.start + summary.step * (lane - lowest_lane(summary.lanes))


@inlined
def _size(step: int) -> int:
    return _BYTES if step < 0 else _BYTES_WITH_STEP


@inlined
def size_in_queue(summary: AccessSummary) -> int:
    return _size(summary.step)


@inlined
def enqueue(heap: Heap, queue: Pool, step: int) -> AccessSummary:
    """Room in a pool of bytes for a summary with this step, or null if memory has run out."""
    if not reserve(heap, queue, 1, 2 * _BYTES):
        return as_summary(0)
    place = max(queue.count, FIRST_IN_QUEUE)
    queue.count = place + _size(step)
    return queued_at(queue, place)


@inlined
def queued_at(queue: Pool, place: int) -> AccessSummary:
    return as_summary(queue.items + place)

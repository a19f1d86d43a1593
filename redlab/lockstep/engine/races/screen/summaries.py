"""All that the screen needs of an access, so that it can be screened later or by another worker."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.heap import Heap, Pool, reserve
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.primitives import as_bytes, copy_bytes, pointer_to
from redlab.lockstep.engine.dialect.structs import U32, Inline, Ptr, Struct, size_of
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
from redlab.lockstep.engine.races.screen.moments import moment_of, moments_of


class AccessSummary(Struct):
    buffer: Buffer
    pc: int
    kind: int  # its class, without the bytes
    cell: int  # that lane 0's access would have alone
    view: Annotated[Viewpoint, Inline()]
    lanes: int
    failed: int  # as in Access
    width: int  # a power of two
    step: int  # 0 or the width; else -1, and only then are there offsets
    start: int  # the lowest offset
    offsets: Annotated[Ptr[U32], Inline(WARP_LANES)]  # from the start


_BYTES = size_of(AccessSummary)
_BYTES_WITH_STEP = _BYTES - 4 * WARP_LANES
_as_summary = pointer_to(AccessSummary)


@inlined
def begin_summary(summary: AccessSummary, warp: Warp, buffer: Buffer, pc: int, kind: int) -> None:
    """Fill in who makes an access, and of which class. The caller says where it goes."""
    moments = moments_of(warp.block)
    view = summary.view
    # Strong loads and stores count as plain ones, which is the cautious reading.
    state = (THREAD if kind & codes.WRITES else GRID) << REACH_SHIFT
    if kind & (codes.UPDATES | codes.VOLATILE) == codes.UPDATES:
        state = ATOMIC | (BLOCK if kind & codes.NARROW_SCOPES else GRID) << REACH_SHIFT
    summary.buffer = buffer
    summary.pc = pc
    summary.kind = kind
    summary.cell = moment_of(warp) | (warp.index << WARP_SHIFT) | state
    summary.failed = 0
    view.live_from = moments.epoch if buffer.space == codes.SHARED else 1
    view.block_start = moments.start
    view.block_epoch = moments.epoch
    view.block_end = moments.end
    view.least_reach = REACH if kind & codes.NONCOHERENT else 0


@inlined
def size_in_queue(summary: AccessSummary) -> int:
    return _BYTES if summary.step < 0 else _BYTES_WITH_STEP


@inlined
def enqueue(heap: Heap, queue: Pool, summary: AccessSummary) -> bool:
    """Add a summary to a pool of bytes. Returns False if memory has run out."""
    if not reserve(heap, queue, 1, 2 * _BYTES):
        return False
    place = max(queue.count, _BYTES)
    copy_bytes(as_bytes(queue.items + place), summary, _BYTES)
    queue.count = place + size_in_queue(summary)
    return True


FIRST_IN_QUEUE = _BYTES  # a Pool leaves its start unused


@inlined
def queued_at(queue: Pool, place: int) -> AccessSummary:
    return _as_summary(queue.items + place)

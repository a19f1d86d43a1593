"""Put off screening the accesses to shared memory that nothing has conflicted with so far.

Between two barriers, most shared memory is only read, or only updated by atomics. Such accesses
cannot race with each other. So each is just noted in its block's *backlog*, which the next barrier
throws away. If anything else comes to the same memory first, the backlog is screened then.

Memory is told apart in 64 *chunks*, so a set of them is one mask.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import WRITES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool, allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import as_bytes, leading_zeros
from redlab.lockstep.engine.dialect.structs import U8, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.state import Block, Launch, Worker
from redlab.lockstep.engine.races.detector import Detector
from redlab.lockstep.engine.races.screen.access_summaries import (
    FIRST_IN_QUEUE,
    AccessSummary,
    as_summary,
    enqueue,
    queued_at,
    size_in_queue,
    state_of,
)
from redlab.lockstep.engine.races.screen.cell_pages import screen
from redlab.lockstep.engine.races.screen.cells import ATOMIC
from redlab.lockstep.engine.races.screen.coarse_time import moments_of

_MOST_BYTES = 1 << 20
_LEAST_CHUNK_SHIFT = 7  # a chunk has at least 128 bytes
_CHUNKS_SHIFT = 6  # there are 64 chunks


class Backlog(Struct):
    """The accesses that a block has postponed since its last barrier."""

    epoch: int  # the moment of that barrier
    queue: Annotated[Pool, Inline()]
    waiting: int  # a mask of the chunks with an access in the backlog
    # Masks of the chunks with any access since that barrier, postponed or not
    not_reads: int  # other than a read
    not_atomics: int  # other than an atomic


class Postponing(Struct):
    """What the backlogs of a launch share."""

    chunk_shift: int  # the logarithm of a chunk's size
    was_in_vain: Ptr[U8]  # by pc: whether putting it off has ever been


_backlog = attach(Block, Backlog)
_postponing = attach(Launch, Postponing)


@handles(events.launch_starts)
@compiled
def start_postponing(worker: Worker) -> None:
    launch = worker.launch
    postponing = _postponing(launch)
    bits = 64 - leading_zeros(launch.shared_bytes + 32)  # a vector may overhang the end
    postponing.chunk_shift = max(bits - _CHUNKS_SHIFT, _LEAST_CHUNK_SHIFT)
    postponing.was_in_vain = as_bytes(allocate_sparse(launch.heap, worker.program.code_count))


@inlined
def _empty(backlog: Backlog) -> None:
    backlog.queue.count = min(backlog.queue.count, FIRST_IN_QUEUE)
    backlog.waiting = 0


@compiled
def _screen_all(races: Detector, backlog: Backlog) -> None:
    place = FIRST_IN_QUEUE
    while place < backlog.queue.count:
        summary = queued_at(backlog.queue, place)
        screen(races, summary)
        _postponing(races.launch).was_in_vain[summary.pc] = 1
        place += size_in_queue(summary)
    _empty(backlog)


@inlined
def chunks_of(launch: Launch, start: int, end: int) -> int:
    """A mask of the chunks that have the bytes from `start` up to `end`."""
    shift = _postponing(launch).chunk_shift
    up_to_last = (2 << ((end - 1) >> shift)) - 1
    from_first = -(1 << (start >> shift))
    return up_to_last & from_first


@inlined
def postpone(
    races: Detector, block: Block, kind: int, pc: int, step: int, chunks: int
) -> AccessSummary:
    """Room in the backlog for an access to these chunks, or null if it must be screened now."""
    backlog = _backlog(block)
    if backlog.epoch != moments_of(block).epoch:
        backlog.epoch = moments_of(block).epoch
        backlog.not_reads = 0
        backlog.not_atomics = 0
        _empty(backlog)
    is_atomic = state_of(kind) & ATOMIC != 0
    backlog.not_reads |= chunks if kind & WRITES else 0
    backlog.not_atomics |= 0 if is_atomic else chunks
    if chunks & (backlog.not_atomics if is_atomic else backlog.not_reads):
        if chunks & backlog.waiting:
            _screen_all(races, backlog)
        return as_summary(0)
    # Screening neighbouring lanes costs little more than queueing them.
    is_in_vain = step > 0 and _postponing(races.launch).was_in_vain[pc] != 0
    if is_in_vain or backlog.queue.count > _MOST_BYTES:
        return as_summary(0)
    backlog.waiting |= chunks
    return enqueue(races.heap, backlog.queue, step)

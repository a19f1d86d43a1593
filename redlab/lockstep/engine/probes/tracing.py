"""Record each access, collective and barrier, for pictures. It is off unless given a limit."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import ROW_ZERO, UPDATES, WRITES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool, append, reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend
from redlab.lockstep.engine.dialect.primitives import pointer_to, trailing_zeros
from redlab.lockstep.engine.dialect.structs import Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.state import Access, Launch, Row, Warp, Worker
from redlab.lockstep.engine.machine.synchronization.barriers import waiting_pc


class TracedEvent(Struct):
    pc: int
    warp: int
    lanes: int
    undefined: int
    values: Row
    places: Row  # addresses, or the lanes that a shuffle read


class Tracing(Struct):
    limit: int
    events: Annotated[Pool, Inline()]
    dropped: int


_tracing = attach(Launch, Tracing)
_EVENT_BYTES = size_of(TracedEvent)
_as_event = pointer_to(TracedEvent)


@handles(events.launch_starts)
@inlined
def keep_in_order(worker: Worker) -> None:
    if _tracing(worker.launch).limit:
        require_one_core(worker.launch)


@compiled
def _record(
    launch: Launch,
    warp: Warp,
    pc: int,
    lanes: int,
    values: Ptr[int],
    places: Ptr[int],
    undefined: int,
) -> None:
    tracing = _tracing(launch)
    pool = tracing.events
    if pool.count > tracing.limit or not reserve(launch.heap, pool, _EVENT_BYTES, 1):
        tracing.dropped += 1
        launch.next_event = -1
        return
    launch.next_event = append(pool)  # the pool counts from 1, and the trace from 0
    event = _as_event(pool.items)[launch.next_event]
    event.pc = pc
    event.warp = warp.number
    event.lanes = lanes
    event.undefined = undefined
    blend(event.values, values, lanes)
    blend(event.places, places, lanes)


@compiled
def _record_access(launch: Launch, access: Access) -> None:
    """Record an access. For a vector, the values are those of the first element that is used."""
    form = access.form
    undefined = 0
    if form.flags & UPDATES:
        values = access.operands
    elif form.flags & WRITES:
        values = access.stored[0].bits
        for element in range(form.count):
            undefined |= access.stored[element].undefined
    else:
        loaded = access.loaded[trailing_zeros(form.used) // form.size]
        values = loaded.bits
        undefined = loaded.undefined
    _record(launch, access.warp, access.pc, access.issued, values, access.addresses, undefined)


@handles(events.accessed)
@inlined
def trace_access(worker: Worker, access: Access) -> None:
    if _tracing(worker.launch).limit:
        _record_access(worker.launch, access)


@handles(events.collective_completes)
@inlined
def trace_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if _tracing(worker.launch).limit:
        result = worker.result
        _record(worker.launch, warp, pc, lanes, result.bits, worker.source_lanes, result.undefined)


@handles(events.warp_arrives)
@inlined
def trace_arrival(worker: Worker, warp: Warp, number: int) -> None:
    if _tracing(worker.launch).limit:
        zeros = row(warp, ROW_ZERO)
        _record(worker.launch, warp, waiting_pc(warp), warp.live, zeros, zeros, 0)


@handles(events.cluster_passed)
@inlined
def trace_cluster_barrier(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Record a cluster's barrier where the wait ends, since that is what keeps a block alive."""
    if _tracing(worker.launch).limit:
        zeros = row(warp, ROW_ZERO)
        _record(worker.launch, warp, pc, lanes, zeros, zeros, 0)

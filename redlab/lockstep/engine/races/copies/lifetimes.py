"""Shared memory exists only while its block runs, so other blocks must reach it within that time.

An access from another block must follow something that the owner did. It must also precede the
owner's exit: by happens-before, or because a barrier that the owner waited at opened only after it.
Even a `.relaxed` one will do for that. A bulk copy must be seen complete before the exit.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    has_bit,
    is_null,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import CopyEnd, Mbarrier
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.residency import block_at, cluster_block
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Warp, Worker
from redlab.lockstep.engine.races.clocks import (
    WHOLE_BLOCK,
    join,
    thread_key,
    time_in_part,
)
from redlab.lockstep.engine.races.detector import (
    Detector,
    Record,
    block_order,
    detector_of,
    flight_of,
    flights_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import unknown_in
from redlab.lockstep.engine.races.order.sequential import (
    any_shared_past_of,
    own_shared_past_of,
    past_of,
)

BEFORE_START = cause("block may not have started")
AFTER_EXIT = cause("block may have exited")
EXITS_DURING_COPY = cause("block exits during a copy")


class Visit(Struct):
    """One thread's latest access to the shared memory of another block."""

    time: int  # 0 if it has made none
    pc: int
    address: int
    region: int
    phase: int  # the first of the cluster's barrier that cannot open before it
    mbarrier: int  # the address of the one that it arrived on, or 0
    completions: int  # how many phases that mbarrier had completed then


class Visits(Struct):
    """The visits that the other blocks of its cluster have paid to one block."""

    by_thread: Annotated[Ptr[Visit], Counted("thread_count")]  # of the cluster
    thread_count: int
    has_any: int
    record: Annotated[Record, Inline()]  # scratch, for asking a clock about one


_visits = attach(Block, Visits)
_VISIT_BYTES = size_of(Visit)
_as_visit = pointer_to(Visit)
_as_mbarrier = pointer_to(Mbarrier)


@compiled
def _report(
    launch: Launch, owner: Block, warp: Warp, lane: int, problem: int, visit: Visit
) -> None:
    if owner.is_aborted:  # its early end has been reported
        return
    exit_pc = max(owner.warps[0].exit_pc, 0) if problem != BEFORE_START else 0
    fault = report_in_full(
        launch, warp, 1 << lane, problem, visit.pc, exit_pc, visit.region, NOT_EXEMPT, 0
    )
    fault.address = visit.address
    fault.other_thread = owner.warps[0].number * WARP_LANES


@compiled
def _visit_of(launch: Launch, owner: Block, warp: Warp, lane: int) -> Visit:
    """The place for one thread's visit to the block `owner`, or null if memory has run out."""
    visits = _visits(owner)
    if is_null(visits.by_thread):
        visits.thread_count = launch.cluster_blocks * launch.block_warps * WARP_LANES
        visits.by_thread = _as_visit(allocate(launch.heap, visits.thread_count * _VISIT_BYTES))
        if is_null(visits.by_thread):
            return _as_visit(0)
    visits.has_any = 1
    return visits.by_thread[(warp.block.rank * launch.block_warps + warp.index) * WARP_LANES + lane]


@compiled
def _note_visit(
    launch: Launch, owner: Block, warp: Warp, lane: int, pc: int, region: int, generic: int
) -> Visit:
    visit = _visit_of(launch, owner, warp, lane)
    if not is_null(visit):
        visit.time = warp_order(warp).now
        visit.pc = pc
        visit.mbarrier = 0
        visit.address = generic
        visit.region = region
        visit.phase = owner.cluster.phase + int(has_bit(warp.cluster_arrived, lane))
    return visit


@compiled
def _knows_of(races: Detector, warp: Warp, lane: int, owner: Block) -> bool:
    """Whether the start of the block `owner` is ordered before a thread."""
    clocks = races.clocks
    own = warp_order(warp)
    clock = own.block.clock
    if not is_null(own.threads):
        clock = join(clocks, clock, own.threads[lane].clock)
    key = thread_key(block_order(owner).first_warp, WHOLE_BLOCK)
    past = past_of(clocks, clock)
    for part in (past, any_shared_past_of(clocks, clock), own_shared_past_of(clocks, clock)):
        if time_in_part(clocks, part, key):
            return True
    return False


@compiled
def _check_remote_lanes(worker: Worker, access: Access) -> None:
    launch = worker.launch
    warp = access.warp
    for lane in each(access.remote & access.lanes):
        owner = block_at(buffer_of(access, lane).block)
        if address(owner) == address(warp.block):
            continue
        region = access.regions[lane]
        generic = access.addresses[lane]
        visit = _note_visit(launch, owner, warp, lane, access.pc, region, generic)
        if is_null(visit):
            return
        if not _knows_of(detector_of(launch), warp, lane, owner):
            _report(launch, owner, warp, lane, BEFORE_START, visit)
        if owner.has_ended:
            _report(launch, owner, warp, lane, AFTER_EXIT, visit)


@handles(events.accessed)
@inlined
def check_visit(worker: Worker, access: Access) -> None:
    if access.remote:
        _check_remote_lanes(worker, access)


@compiled
def _note_mbarrier(launch: Launch, warp: Warp, lanes: int, mbarrier: Mbarrier) -> None:
    if address(mbarrier.block) == address(warp.block):
        return
    for lane in each(lanes):
        visit = _visit_of(launch, mbarrier.block, warp, lane)
        if not is_null(visit):
            visit.mbarrier = address(mbarrier)
            visit.completions = mbarrier.completions


@handles(events.mbarrier_arrives)
@compiled
def note_arrival(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    _note_mbarrier(worker.launch, warp, lanes, mbarrier)


@handles(events.copy_settles)
@compiled
def note_copy(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    """Count a copy's access to shared memory as a visit by the thread that sees it complete."""
    if end.buffer.space != codes.SHARED or lane < 0:
        return
    owner = block_at(end.buffer.block)
    issuer = lowest_lane(lanes)
    copy = end.copy
    if address(owner) != address(observer.block):
        region = end.regions[issuer]
        generic = end.addresses[issuer]
        _note_visit(worker.launch, owner, observer, lane, end.pc, region, generic)
    elif address(owner) != address(copy.warp.block):
        visit = _visit_of(worker.launch, owner, copy.warp, issuer)
        # Its issue was a visit to the mbarrier, unless a later visit has taken that one's place.
        if not is_null(visit) and worker.program.code[visit.pc].family == codes.COPY_OPERANDS:
            visit.time = 0


@compiled
def _known_at_exit(races: Detector, block: Block) -> int:
    """A clock of all that is ordered before any thread of a block."""
    clock = block_order(block).clock
    for index in range(block.warp_count):
        threads = warp_order(block.warps[index]).threads
        if not is_null(threads):
            for lane in range(WARP_LANES):
                clock = join(races.clocks, clock, threads[lane].clock)
    return clock


@compiled
def _check_visits(launch: Launch, block: Block) -> None:
    """Report the visits to a block that may come after its exit."""
    races = detector_of(launch)
    visits = _visits(block)
    known = _known_at_exit(races, block)
    record = visits.record
    for thread in range(visits.thread_count):
        visit = visits.by_thread[thread]
        number = thread // WARP_LANES
        lane = thread % WARP_LANES
        if visit.time == 0 or visit.phase < block.cluster_phases_seen:
            continue
        if visit.mbarrier and visit.completions < _as_mbarrier(visit.mbarrier).seen_completions:
            continue
        visitor = cluster_block(block.cluster, number // launch.block_warps)
        warp = visitor.warps[number % launch.block_warps]
        record.warp = warp.number
        record.time = visit.time
        if unknown_in(races, block.shared, known, record, 1 << lane):
            _report(launch, block, warp, lane, AFTER_EXIT, visit)


@handles(events.block_ends)
@compiled
def check_exit(worker: Worker, block: Block) -> None:
    if _visits(block).has_any:
        _check_visits(worker.launch, block)
    end = flights_of(block.shared).first
    while not is_null(end):
        # A block's own cp.async ends with it, and compilers count on that.
        if end.copy.kind != codes.SMALL_GROUP and not block.is_aborted:
            lane = lowest_lane(end.in_flight)
            exit_pc = max(block.warps[0].exit_pc, 0)
            fault = report_in_full(
                worker.launch,
                end.copy.warp,
                end.in_flight,
                EXITS_DURING_COPY,
                end.pc,
                exit_pc,
                end.regions[lane],
                NOT_EXEMPT,
                0,
            )
            fault.address = end.addresses[lane]
            fault.other_thread = block.warps[0].number * WARP_LANES
        end = flight_of(end).next


@handles(events.block_starts)
@inlined
def forget_visits(worker: Worker, block: Block) -> None:
    visits = _visits(block)
    if visits.has_any:
        set_bytes(visits.by_thread, 0, visits.thread_count * _VISIT_BYTES)
        visits.has_any = 0

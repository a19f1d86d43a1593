"""Which waits follow a copy, besides the first that sees it complete (PTX ISA 9.7.9.25.1).

A copy's records carry a sequence number, which orders that copy and nothing else. Its mbarrier hands
the number to every thread that waits, whatever the scope. A `cp.async` can be waited for in both
ways, so in a kernel that does, its group hands the number on too. So can the reading of a tensor map,
which has a number of its own.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, fill
from redlab.lockstep.engine.dialect.primitives import is_null, pointer_to, set_bytes
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, copies_of
from redlab.lockstep.engine.machine.state import Block, Warp, Worker
from redlab.lockstep.engine.races.clocks import join, sequence_key, with_time
from redlab.lockstep.engine.races.detector import (
    GROUPS_KEPT,
    Detector,
    LaneCopies,
    WarpOrder,
    copy_order,
    detector_of,
    phase_order,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import new_sequence, require_threads
from redlab.lockstep.engine.races.order.snapshots import IN_BLOCK
from redlab.lockstep.engine.races.shadow.lines import is_tracked

_ANY_TIME = (1 << 32) - 1  # a copy's records are made only later, when it settles
_RUN = 1 << 12  # sequences that a warp takes at once
_LANES_BYTES = WARP_LANES * size_of(LaneCopies)
_as_lanes = pointer_to(LaneCopies)


@inlined
def _with(races: Detector, clock: int, sequence: int) -> int:
    """The clock, with all copies of one sequence ordered as well. 0 is no sequence."""
    return with_time(races.clocks, clock, sequence_key(sequence), _ANY_TIME) if sequence else clock


@inlined
def _next_sequence(races: Detector, warp: WarpOrder) -> int:
    """The warp's next sequence. It takes them in runs of _RUN.

    A run fills a subtree of a clock that no other warp adds to, so that joins can skip it.
    """
    if warp.last_sequence == 0 or (warp.last_sequence + 1) % _RUN == 0:
        warp.last_sequence = races.grid.sequences | (_RUN - 1)
        races.grid.sequences = warp.last_sequence + _RUN - 1
        new_sequence(races)  # the last of the run, which is checked against the limit
    warp.last_sequence += 1
    return warp.last_sequence


@compiled
def _number_small_copy(races: Detector, warp: WarpOrder, copy: AsyncCopy) -> None:
    """Number a `cp.async`. A thread's copies share a number until its next arrival or commit."""
    if is_null(warp.lane_copies):
        warp.lane_copies = _as_lanes(allocate(races.heap, _LANES_BYTES))
        if is_null(warp.lane_copies):
            return
    for lane in each(copy.lanes):
        own = warp.lane_copies[lane]
        group = copy.groups[lane]
        slot = group % GROUPS_KEPT
        if own.sequence == 0 or own.group != group:
            own.since_arrival = _with(races, own.since_arrival, own.sequence)
            own.sequence = _next_sequence(races, warp)
            own.group = group
            if races.kernel.has_group_waits:
                own.by_group[slot] = _with(races, own.by_group[slot], own.sequence)
                own.latest_groups[slot] = group
        copy_order(copy).sequences[lane] = own.sequence


@compiled
def number_copy(races: Detector, copy: AsyncCopy) -> None:
    """Give a new copy its sequences, and the clock that it will hand to its mbarrier."""
    warp = warp_order(copy.warp)
    order = copy_order(copy)
    sequence = 0
    order.signal = 0
    if copy.kind in (codes.BULK_TRACKED, codes.ASYNC_STORE):
        sequence = new_sequence(races)
        order.signal = _with(races, 0, sequence)
    fill(order.sequences, sequence, copy.lanes)
    order.map_sequence = 0
    if sequence and copy.map.size and is_tracked(copy.map.buffer):
        order.map_sequence = new_sequence(races)
        order.signal = _with(races, order.signal, order.map_sequence)
        warp.maps_read = _with(races, warp.maps_read, order.map_sequence)
    if copy.kind == codes.SMALL_GROUP and races.kernel.has_copy_arrivals:
        _number_small_copy(races, warp, copy)
    elif copy.kind == codes.ASYNC_ARRIVAL and not is_null(warp.lane_copies):
        for lane in each(copy.lanes):
            own = warp.lane_copies[lane]
            warp.copied = join(races.clocks, warp.copied, own.since_arrival)
            warp.copied = _with(races, warp.copied, own.sequence)
            own.sequence = 0
            own.since_arrival = 0
        order.signal = warp.copied


@handles(events.copy_signals)
@compiled
def release_copy(worker: Worker, copy: AsyncCopy) -> None:
    clocks = detector_of(worker.launch).clocks
    arrived = phase_order(copy.mbarrier).arrived
    arrived[IN_BLOCK] = join(clocks, arrived[IN_BLOCK], copy_order(copy).signal)


@handles(events.groups_awaited)
@compiled
def acquire_groups(worker: Worker, warp: Warp, lanes: int, pending: int) -> None:
    races = detector_of(worker.launch)
    order = warp_order(warp)
    if is_null(order.lane_copies) or not require_threads(races, order):
        return
    for lane in each(lanes):
        own = order.lane_copies[lane]
        thread = order.threads[lane]
        for slot in range(GROUPS_KEPT):
            if own.latest_groups[slot] < copies_of(warp).committed[lane] - pending:
                thread.clock = join(races.clocks, thread.clock, own.by_group[slot])
                own.by_group[slot] = 0


@handles(events.bulk_groups_awaited)
@compiled
def acquire_maps(worker: Worker, warp: Warp, lanes: int) -> None:
    """Order before a wait the warp's readings of tensor maps that others have seen complete."""
    races = detector_of(worker.launch)
    order = warp_order(warp)
    if order.maps_read and require_threads(races, order):
        for lane in each(lanes):
            thread = order.threads[lane]
            thread.clock = join(races.clocks, thread.clock, order.maps_read)


@handles(events.block_starts)
@inlined
def forget_copies(worker: Worker, block: Block) -> None:
    if detector_of(worker.launch).kernel.has_copy_arrivals:
        for index in range(block.warp_count):
            warp = warp_order(block.warps[index])
            if not is_null(warp.lane_copies):
                set_bytes(warp.lane_copies, 0, _LANES_BYTES)

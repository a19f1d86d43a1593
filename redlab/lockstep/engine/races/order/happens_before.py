"""Happens-before: what barriers order, and whether a recorded access is ordered before now.

Each access is stamped with its warp's time. Grid, block and full-warp barriers raise an *epoch*:
an access below it, from within that group, is ordered before all that the group does next. That
answers most questions with one comparison. Barriers among some lanes fill a table of lane pairs.
Only barriers among some warps, strong accesses (releases.py), mbarriers and the barrier of a
cluster (phases.py) need vector clocks.

This is exact, not an estimate: each of these holds just the edges that PTX ISA 8.9.4 gives.
"""

from redlab.lockstep.engine.codes import (
    ALL_LANES,
    BLOCK_SCOPE,
    CLUSTER_SCOPE,
    OUT_OF_TIMESTAMPS,
    SHARED,
    WARP_BARRIER,
    WARP_LANES,
)
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, fill
from redlab.lockstep.engine.dialect.primitives import is_null, pointer_to
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.program import CollectiveForm
from redlab.lockstep.engine.machine.residency import block_at
from redlab.lockstep.engine.machine.state import BarrierState, Block
from redlab.lockstep.engine.races.clocks import (
    MAX_SEQUENCES,
    WHOLE_BLOCK,
    WHOLE_WARP,
    join,
    sequence_key,
    thread_key,
    time_in_part,
    with_time,
)
from redlab.lockstep.engine.races.detector import (
    Detector,
    Record,
    Thread,
    WarpOrder,
    block_order,
    warp_order,
)
from redlab.lockstep.engine.races.order.sequential import (
    any_shared_past_of,
    own_shared_past_of,
    past_of,
)
from redlab.lockstep.engine.races.order.snapshots import IN_BLOCK, IN_CLUSTER, settle_for_barrier

THREADS_BYTES = WARP_LANES * size_of(Thread)
_LAST_TIME = (1 << 32) - (1 << 20)  # records hold 32 bits; a warp may go on a little after a stop
_as_threads = pointer_to(Thread)


@inlined
def advance(races: Detector) -> int:
    """A time above all that have been given out."""
    races.grid.time += 1
    if races.grid.time > _LAST_TIME:
        races.launch.status = OUT_OF_TIMESTAMPS
    return races.grid.time


@inlined
def new_sequence(races: Detector) -> int:
    races.grid.sequences += 1
    if races.grid.sequences >= MAX_SEQUENCES:
        races.launch.status = OUT_OF_TIMESTAMPS
    return races.grid.sequences


@inlined
def time_of_access(warp: WarpOrder) -> int:
    """The time for an access that the warp makes now. The next `tick` will lie above it."""
    warp.has_accessed = 1
    return warp.now


@inlined
def tick(races: Detector, warp: WarpOrder) -> int:
    """A time above the warp's past accesses, and not above its future ones."""
    if warp.has_accessed:
        warp.now = advance(races)
        warp.has_accessed = 0
    return warp.now


@inlined
def orders_lanes(collective: CollectiveForm) -> bool:
    """Whether a collective orders memory. Only `bar.warp.sync` does."""
    return collective.kind == WARP_BARRIER


@inlined
def is_counted(barrier: BarrierState) -> bool:
    """Whether a barrier waits for a given number of threads, and not simply for the whole block."""
    return barrier.expected != 0


@compiled
def require_threads(races: Detector, warp: WarpOrder) -> bool:
    """Allocate a warp's Threads, if need be. Returns False if memory has run out."""
    if is_null(warp.threads):
        warp.threads = _as_threads(allocate(races.heap, THREADS_BYTES))
    return not is_null(warp.threads)


@compiled
def _joint_clock(races: Detector, warp: WarpOrder, lanes: int) -> int:
    """The join of these lanes' clocks."""
    clock = 0
    if not is_null(warp.threads):
        settle_for_barrier(races.clocks, warp, lanes)
        for lane in each(lanes):
            clock = join(races.clocks, clock, warp.threads[lane].clock)
    return clock


@compiled
def clock_of_lanes(races: Detector, warp: WarpOrder, lanes: int) -> int:
    """All that clocks order before any of these lanes."""
    clock = warp.block.clock
    joined = 0
    for lane in each(0 if is_null(warp.threads) else lanes):
        if warp.threads[lane].clock != joined:
            joined = warp.threads[lane].clock
            clock = join(races.clocks, clock, joined)
    return clock


@compiled
def meet(races: Detector, warp: WarpOrder, lanes: int) -> None:
    """Note a shuffle, vote or redux. It orders nothing, but it turns one race into a warning."""
    now = tick(races, warp)
    if lanes == warp.present:
        warp.all_met = now
    else:
        for lane in each(lanes):
            fill(warp.met + WARP_LANES * lane, now, lanes)


@compiled
def order_lanes(races: Detector, warp: WarpOrder, lanes: int) -> None:
    """Order all that these lanes did or knew before each of them, as a warp barrier does."""
    now = tick(races, warp)
    if lanes == warp.present:
        warp.epoch = now
        warp.partly_synced = 0
    else:
        known = races.scratch.joint_times
        fill(known, 0, ALL_LANES)
        for lane in each(lanes):
            for other in range(WARP_LANES):
                known[other] = max(known[other], warp.synced[WARP_LANES * lane + other])
        fill(known, now, lanes)
        for lane in each(lanes):
            blend(warp.synced + WARP_LANES * lane, known, ALL_LANES)
        warp.partly_synced = 1
    clock = _joint_clock(races, warp, lanes)
    if clock:
        for lane in each(lanes):
            warp.threads[lane].clock = clock


@compiled
def order_block(races: Detector, block: Block) -> None:
    """Order all that a block's threads did or knew before each of them, as its barrier does."""
    order = block_order(block)
    order.epoch = advance(races)
    if not races.kernel.keeps_shared_records:
        order.horizon = order.epoch
    for index in each(block.live_warps):
        warp = warp_order(block.warps[index])
        warp.now = order.epoch
        warp.has_accessed = 0
        warp.partly_synced = 0
        if not is_null(warp.threads):
            order.clock = join(races.clocks, order.clock, _joint_clock(races, warp, warp.present))
            for lane in range(WARP_LANES):
                warp.threads[lane].clock = 0


@compiled
def past_of_warp(races: Detector, warp: WarpOrder) -> int:
    """A clock of all that is ordered before a warp, as it reaches a barrier among some warps."""
    clock = _joint_clock(races, warp, warp.present)
    return with_time(races.clocks, clock, thread_key(warp.number, WHOLE_WARP), tick(races, warp))


@compiled
def learn(races: Detector, warp: WarpOrder, clock: int) -> None:
    """Order a clock's past before all lanes of a warp."""
    warp.epoch = tick(races, warp)
    warp.partly_synced = 0
    if require_threads(races, warp):
        for lane in each(warp.present):
            warp.threads[lane].clock = join(races.clocks, warp.threads[lane].clock, clock)


@inlined
def is_own_block(races: Detector, warp: WarpOrder, number: int) -> bool:
    """Whether the warp of this number is in the same block."""
    return 0 <= number - warp.block.first_warp < races.shape.block_warps


@inlined
def epoch_between(races: Detector, warp: WarpOrder, number: int) -> int:
    """When this warp last shared a block or grid barrier with the warp of this number."""
    return warp.block.epoch if is_own_block(races, warp, number) else races.grid.epoch


@inlined
def scope_of(races: Detector, flags: int) -> int:
    """The narrowest scope that these flags name, counted from IN_BLOCK up to the device's.

    A launch in clusters has three scopes. Any other has two, since its clusters are its blocks.
    """
    if flags & BLOCK_SCOPE:
        return IN_BLOCK
    return races.shape.widest_scope - 1 if flags & CLUSTER_SCOPE else races.shape.widest_scope


@inlined
def scope_between(races: Detector, warp: WarpOrder, number: int) -> int:
    """The narrowest scope that holds this warp and the one of this number."""
    if is_own_block(races, warp, number):
        return IN_BLOCK
    is_own_cluster = 0 <= number - warp.block.first_cluster_warp < races.shape.cluster_warps
    return IN_CLUSTER if is_own_cluster else races.shape.widest_scope


@compiled
def _unknown_to_part(races: Detector, part: int, record: Record, lanes: int) -> int:
    """The lanes, out of `lanes`, whose access in this record one part of a clock does not cover."""
    clocks = races.clocks
    time = record.time
    first_warp = record.warp - record.warp % races.shape.block_warps
    if time < time_in_part(clocks, part, thread_key(first_warp, WHOLE_BLOCK)):
        return 0
    if time < time_in_part(clocks, part, thread_key(record.warp, WHOLE_WARP)):
        return 0
    if record.sequence and time < time_in_part(clocks, part, sequence_key(record.sequence)):
        return 0
    for lane in each(lanes):
        if time < time_in_part(clocks, part, thread_key(record.warp, lane)):
            lanes &= ~(1 << lane)
    return lanes


@compiled
def unknown_in(races: Detector, buffer: Buffer, clock: int, record: Record, lanes: int) -> int:
    """The lanes, out of `lanes`, of a record in this buffer that a clock does not cover."""
    clocks = races.clocks
    lanes = _unknown_to_part(races, past_of(clocks, clock), record, lanes)
    if lanes == 0 or buffer.space != SHARED:
        return lanes
    if any_shared_past_of(clocks, clock):
        lanes = _unknown_to_part(races, any_shared_past_of(clocks, clock), record, lanes)
    is_own = record.warp // races.shape.block_warps == block_at(buffer.block).number
    if is_own and own_shared_past_of(clocks, clock):
        lanes = _unknown_to_part(races, own_shared_past_of(clocks, clock), record, lanes)
    return lanes


@inlined
def unordered_with_block(races: Detector, warp: WarpOrder, buffer: Buffer, record: Record) -> int:
    """The lanes of a record in this buffer that are not ordered before all of the warp's block."""
    clock = warp.block.clock
    if record.time < epoch_between(races, warp, record.warp):
        return 0
    return unknown_in(races, buffer, clock, record, record.lanes) if clock else record.lanes


@inlined
def unordered_with_lane(
    races: Detector, warp: WarpOrder, lane: int, buffer: Buffer, record: Record, lanes: int
) -> int:
    """The lanes, out of `lanes`, whose access in this record is not ordered before one thread.

    It leaves out what is ordered before the whole block, which `unordered_with_block` covers.
    """
    if record.warp == warp.number:
        lanes &= 0 if record.time < warp.epoch else ~(1 << lane)
        if warp.partly_synced:
            for other in each(lanes):
                if record.time < warp.synced[WARP_LANES * lane + other]:
                    lanes &= ~(1 << other)
    if lanes and not is_null(warp.threads) and warp.threads[lane].clock:
        return unknown_in(races, buffer, warp.threads[lane].clock, record, lanes)
    return lanes

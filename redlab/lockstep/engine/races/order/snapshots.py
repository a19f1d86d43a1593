"""A thread's past at a fence. Most fences are never published, so it becomes a clock only then."""

from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each
from redlab.lockstep.engine.races.clocks import (
    WHOLE_BLOCK,
    WHOLE_WARP,
    Clocks,
    join,
    thread_key,
    with_time,
)
from redlab.lockstep.engine.races.detector import Snapshot, WarpOrder
from redlab.lockstep.engine.races.order.sequential import after_fence

# The narrow scopes, as indices (see `scope_of`)
IN_BLOCK = 0
IN_CLUSTER = 1
# Snapshot.sc_scope
NOT_SEQUENTIAL = -1
SEQUENTIAL_IN_BLOCK = 0
SEQUENTIAL_IN_DEVICE = 1


@inlined
def take_snapshot(warp: WarpOrder, lane: int, snapshot: Snapshot, time: int, sc_scope: int) -> None:
    snapshot.time = time
    snapshot.sc_scope = sc_scope
    snapshot.built = 0
    snapshot.clock = warp.threads[lane].clock
    snapshot.block_clock = warp.block.clock
    snapshot.block_epoch = warp.block.epoch
    snapshot.warp_epoch = warp.epoch
    snapshot.has_lanes = warp.partly_synced
    if warp.partly_synced:
        blend(snapshot.lanes, warp.synced + WARP_LANES * lane, ALL_LANES)


@compiled
def _build(clocks: Clocks, warp: WarpOrder, slot: int, snapshot: Snapshot) -> int:
    """Make a clock of a snapshot. `slot` is the lane that took it, or WHOLE_WARP if all did."""
    clock = join(clocks, snapshot.clock, snapshot.block_clock)
    covered = snapshot.block_epoch
    clock = with_time(clocks, clock, thread_key(warp.block.first_warp, WHOLE_BLOCK), covered)
    if snapshot.warp_epoch > covered:
        covered = snapshot.warp_epoch
        clock = with_time(clocks, clock, thread_key(warp.number, WHOLE_WARP), covered)
    if snapshot.time > covered:
        clock = with_time(clocks, clock, thread_key(warp.number, slot), snapshot.time)
    if snapshot.has_lanes:
        for other in each(warp.present):
            synced = snapshot.lanes[other]
            if synced > covered:
                clock = with_time(clocks, clock, thread_key(warp.number, other), synced)
    if snapshot.sc_scope == NOT_SEQUENTIAL:
        return clock
    return after_fence(clocks, clock, snapshot.sc_scope == SEQUENTIAL_IN_DEVICE)


@compiled
def as_clock(clocks: Clocks, warp: WarpOrder, lane: int, snapshot: Snapshot) -> int:
    """A lane's snapshot as a clock, which is built on the first call."""
    if snapshot.built == 0 and snapshot.time:
        snapshot.built = _build(clocks, warp, lane, snapshot)
    return snapshot.built


@compiled
def settle_fences(clocks: Clocks, warp: WarpOrder, lanes: int) -> None:
    """Bring these lanes' latest `fence.sc` into their clocks, before those are passed on."""
    for lane in each(lanes & warp.unsettled):
        thread = warp.threads[lane]
        fenced = as_clock(clocks, warp, lane, thread.fences[IN_BLOCK])
        thread.clock = join(clocks, thread.clock, fenced)
    warp.unsettled &= ~lanes


@inlined
def _are_alike(first: Snapshot, second: Snapshot) -> bool:
    return (
        first.time == second.time
        and first.sc_scope == second.sc_scope
        and first.clock == second.clock
        and first.block_epoch == second.block_epoch
        and first.warp_epoch == second.warp_epoch
        and not second.has_lanes
    )


@compiled
def settle_for_barrier(clocks: Clocks, warp: WarpOrder, lanes: int) -> None:
    """Bring these lanes' latest `fence.sc` into their clocks, which are about to be joined.

    Usually the whole warp fenced at once, and then one clock serves for all its lanes.
    """
    first = warp.threads[0]
    is_uniform = (warp.unsettled & lanes) == warp.present
    if is_uniform:
        for lane in each(lanes):
            is_uniform &= _are_alike(first.fences[IN_BLOCK], warp.threads[lane].fences[IN_BLOCK])
    if is_uniform:
        fenced = _build(clocks, warp, WHOLE_WARP, first.fences[IN_BLOCK])
        first.clock = join(clocks, first.clock, fenced)
        warp.unsettled = 0
    else:
        settle_fences(clocks, warp, lanes)


@compiled
def past_of_lanes(clocks: Clocks, warp: WarpOrder, lanes: int, time: int) -> int:
    """All that happened before some lanes that release together, as one clock."""
    settle_for_barrier(clocks, warp, lanes)
    clock = warp.block.clock
    block = warp.block
    for lane in each(lanes):
        clock = join(clocks, clock, warp.threads[lane].clock)
    clock = with_time(clocks, clock, thread_key(block.first_warp, WHOLE_BLOCK), block.epoch)
    if lanes == warp.present:
        return with_time(clocks, clock, thread_key(warp.number, WHOLE_WARP), time)
    clock = with_time(clocks, clock, thread_key(warp.number, WHOLE_WARP), warp.epoch)
    for lane in each(lanes):
        clock = with_time(clocks, clock, thread_key(warp.number, lane), time)
        if warp.partly_synced:
            for other in each(warp.present):
                synced = warp.synced[WARP_LANES * lane + other]
                clock = with_time(clocks, clock, thread_key(warp.number, other), synced)
    return clock

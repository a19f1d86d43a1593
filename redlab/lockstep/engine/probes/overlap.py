"""Follow which threads may overlap with the launch before theirs, and which with the one after.

With programmatic dependent launch, a thread is ordered after the earlier launch only once it has
waited for that, or has synchronized with a thread that had. The later launch may start once every
block of this one has released it, or has ended.
"""

from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.structs import Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import Mbarrier
from redlab.lockstep.engine.machine.residency import cluster_block
from redlab.lockstep.engine.machine.state import Block, Launch, Warp, Worker


class Overlap(Struct):
    starts_early: int  # whether the launch may begin before the one before it has ended
    waits_first: int  # whether some block waited before it released the next launch


class BlockOverlap(Struct):
    has_waited: int  # some thread of it
    has_released: int


class WarpOverlap(Struct):
    waited: int  # a mask of lanes


_of_launch = attach(Launch, Overlap)
_of_block = attach(Block, BlockOverlap)
_of_warp = attach(Warp, WarpOverlap)


@inlined
def early_lanes(launch: Launch, warp: Warp) -> int:
    """The lanes that may run while the launch before this one still does."""
    return ALL_LANES & ~_of_warp(warp).waited if _of_launch(launch).starts_early else 0


@inlined
def has_released(block: Block) -> bool:
    return _of_block(block).has_released != 0


@compiled
def _tell_block(block: Block, waited: int) -> None:
    for index in range(block.warp_count):
        _of_warp(block.warps[index]).waited = waited


@compiled
def _learn_from_cluster(launch: Launch, warp: Warp, lanes: int) -> None:
    for rank in range(launch.cluster_blocks):
        if _of_block(cluster_block(warp.block.cluster, rank)).has_waited:
            _of_warp(warp).waited |= lanes


@handles(events.block_starts)
@inlined
def reset_overlap(worker: Worker, block: Block) -> None:
    _of_block(block).has_waited = 0
    _of_block(block).has_released = 0
    if _of_launch(worker.launch).starts_early:
        _tell_block(block, 0)


@handles(events.grid_awaited)
@inlined
def note_wait(worker: Worker, warp: Warp, lanes: int) -> None:
    _of_warp(warp).waited |= lanes
    _of_block(warp.block).has_waited = 1
    if not has_released(warp.block):
        _of_launch(worker.launch).waits_first = 1


@handles(events.grid_released)
@inlined
def note_release(worker: Worker, warp: Warp) -> None:
    _of_block(warp.block).has_released = 1


@handles(events.collective_completes)
@inlined
def pass_within_warp(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if _of_warp(warp).waited & lanes:
        _of_warp(warp).waited |= lanes


@handles(events.barrier_opens)
@inlined
def pass_within_block(worker: Worker, block: Block, number: int) -> None:
    if _of_block(block).has_waited:
        _tell_block(block, ALL_LANES)


@handles(events.phase_seen)
@inlined
def pass_by_mbarrier(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    if _of_launch(worker.launch).starts_early:
        _learn_from_cluster(worker.launch, warp, lanes)


@handles(events.cluster_passed)
@inlined
def pass_within_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if _of_launch(worker.launch).starts_early:
        _learn_from_cluster(worker.launch, warp, lanes)


@handles(events.helper_ends)
@inlined
def add_waits(worker: Worker, helper: Worker) -> None:
    _of_launch(worker.launch).waits_first |= _of_launch(helper.launch).waits_first

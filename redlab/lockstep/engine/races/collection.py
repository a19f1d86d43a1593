"""Collect the clocks' garbage, between turns. The roots are the fields that have the type Clock."""

from collections.abc import Callable

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.heap import Entry
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import address, as_integers, is_null
from redlab.lockstep.engine.dialect.structs import U8, Ptr, Struct, clock_offsets
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import copies_of, mbarriers_of
from redlab.lockstep.engine.machine.asynchronous.mbarriers import is_valid
from redlab.lockstep.engine.machine.residency import resident_block
from redlab.lockstep.engine.machine.state import Block, Warp, Worker
from redlab.lockstep.engine.races import clocks as trees
from redlab.lockstep.engine.races.detector import (
    BlockOrder,
    ClusterOrder,
    CopyOrder,
    Detector,
    LaneCopies,
    PhaseOrder,
    Thread,
    WarpOrder,
    block_order,
    cluster_order,
    copy_order,
    detector_of,
    phase_order,
    warp_order,
)


def _marker(struct: type[Struct]) -> Callable[..., None]:
    """The function that marks the clocks of one such struct, given its address."""
    offsets = clock_offsets(struct)

    @compiled
    def mark_fields(clocks: trees.Clocks, marks: Ptr[U8], start: int) -> None:
        for offset in offsets:
            trees.mark(clocks, marks, as_integers(start + offset)[0])

    return mark_fields


_mark_entry = _marker(Entry)
_mark_thread = _marker(Thread)
_mark_warp = _marker(WarpOrder)
_mark_block = _marker(BlockOrder)
_mark_cluster = _marker(ClusterOrder)
_mark_phase = _marker(PhaseOrder)
_mark_copy = _marker(CopyOrder)
_mark_lane = _marker(LaneCopies)


@compiled
def _mark_all_of_warp(clocks: trees.Clocks, marks: Ptr[U8], warp: Warp) -> None:
    order = warp_order(warp)
    copy = copies_of(warp).first
    _mark_warp(clocks, marks, address(order))
    if not is_null(order.threads):
        for lane in range(WARP_LANES):
            _mark_thread(clocks, marks, address(order.threads[lane]))
    if not is_null(order.lane_copies):
        for lane in range(WARP_LANES):
            _mark_lane(clocks, marks, address(order.lane_copies[lane]))
    while not is_null(copy):
        _mark_copy(clocks, marks, address(copy_order(copy)))
        copy = copy.next


@compiled
def _mark_all_of_block(clocks: trees.Clocks, marks: Ptr[U8], block: Block) -> None:
    _mark_block(clocks, marks, address(block_order(block)))
    _mark_cluster(clocks, marks, address(cluster_order(block.cluster)))
    for index in range(block.warp_count):
        _mark_all_of_warp(clocks, marks, block.warps[index])
    mbarrier = mbarriers_of(block).first
    while not is_null(mbarrier):
        if is_valid(mbarrier, block):  # else its clocks may have been freed
            _mark_phase(clocks, marks, address(phase_order(mbarrier)))
        mbarrier = mbarrier.next


@compiled
def _collect(races: Detector) -> None:
    clocks = races.clocks
    launch = races.launch
    marks = trees.new_marks(clocks)
    if is_null(marks):
        return
    for index in range(races.grid.locations.capacity):
        _mark_entry(clocks, marks, address(races.grid.locations.entries[index]))
    for slot in range(launch.resident):
        _mark_all_of_block(clocks, marks, resident_block(launch, slot))
    trees.sweep(clocks, marks)
    if races.collects_every_turn:
        clocks.allowed = 0


@handles(events.turn_ends)
@inlined
def collect_if_due(worker: Worker) -> None:
    races = detector_of(worker.launch)
    if races.clocks.in_use > races.clocks.allowed:
        _collect(races)

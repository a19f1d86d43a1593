"""The screen's time. A *moment* is a block's place in the order of starts, and a count of barriers.

Moments are kept as the least cells that have them. A block that runs out of them keeps its last,
so that its later barriers order nothing, and the exact detector takes over.
"""

from redlab.lockstep.engine.codes import GRID_BARRIER
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import leading_zeros, lowest_bits
from redlab.lockstep.engine.dialect.structs import Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.state import Block, Warp, Worker
from redlab.lockstep.engine.races.order.happens_before import is_counted, orders_lanes
from redlab.lockstep.engine.races.screen.cells import MOMENT_SHIFT
from redlab.lockstep.engine.races.screen.exact_lines import suspicions_of


class BlockMoments(Struct):
    start: int
    epoch: int  # that of its last barrier
    latest: int  # that it or any of its warps has
    end: int


class WarpMoment(Struct):
    epoch: int  # that of its own last barrier


moments_of = attach(Block, BlockMoments)
_of_warp = attach(Warp, WarpMoment)


@inlined
def moment_of(warp: Warp) -> int:
    return max(_of_warp(warp).epoch, moments_of(warp.block).epoch)


@inlined
def _advance(moments: BlockMoments, otherwise: int) -> int:
    following = moments.latest + (1 << MOMENT_SHIFT)
    if following == moments.end:
        return otherwise
    moments.latest = following
    return following


@inlined
def _order_warp(warp: Warp) -> None:
    _of_warp(warp).epoch = _advance(moments_of(warp.block), _of_warp(warp).epoch)


@handles(events.block_starts)
@compiled
def start_moments(worker: Worker, block: Block) -> None:
    moments = moments_of(block)
    each_block = 1 << (leading_zeros(worker.launch.block_count + 1) - 1)
    moments.start = (worker.launch.admitted + 1) * each_block
    moments.epoch = moments.start
    moments.latest = moments.start
    moments.end = moments.start + each_block


@handles(events.collective_completes)
@inlined
def pass_warp_barrier(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if orders_lanes(worker.program.code[pc].collective):
        if lanes == warp.present:
            _order_warp(warp)
        else:
            suspicions_of(worker.launch).has_partial_order = 1


@handles(events.barrier_opens)
@inlined
def pass_barrier(worker: Worker, block: Block, number: int) -> None:
    barrier = block.barriers[number]
    moments = moments_of(block)
    if is_counted(barrier) or number == GRID_BARRIER:
        suspicions_of(worker.launch).has_partial_order = 1
    if not is_counted(barrier) or barrier.waiting == lowest_bits(block.warp_count):
        moments.epoch = _advance(moments, moments.epoch)
    else:
        for index in each(barrier.waiting):
            _order_warp(block.warps[index])

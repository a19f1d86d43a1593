"""Block and grid barriers. A warp reaches one when all of its live lanes wait."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import GRID_BARRIER, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit, lowest_bits, set_bytes, size_function
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import cause, report, report_pair
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import (
    mark_undefined,
    origin_of,
    require_defined,
    row,
    set_row,
)
from redlab.lockstep.engine.machine.residency import abort, resident_block
from redlab.lockstep.engine.machine.state import BarrierState, Block, Warp, Worker

BARRIER_STUCK = cause("barrier stuck")
BARRIER_INVALID = cause("barrier invalid")
NUMBER, THREADS, _VOTE = range(3)  # a barrier instruction's sources

_barrier_bytes = size_function(BarrierState)


@inlined
def waiting_pc(warp: Warp) -> int:
    """Where the lowest lane of a warp is that has reached a barrier."""
    return warp.barrier_pc


@inlined
def is_reduction(ins: Instruction) -> bool:
    """Whether a barrier instruction also counts or combines its threads' votes."""
    return ins.barrier.kind >= codes.BARRIER_COUNT


@inlined
def barrier_operand(worker: Worker, warp: Warp, lane: int, index: int) -> int:
    source = worker.program.code[warp.pcs[lane]].sources[index]
    return row(warp, source.row)[lane] & lowest_bits(32)


@inlined
def barrier_number(worker: Worker, warp: Warp, lane: int) -> int:
    """Which barrier a lane waits at, or -1 if there is none such."""
    if worker.program.code[warp.pcs[lane]].barrier.is_grid_wide:
        return GRID_BARRIER
    number = barrier_operand(worker, warp, lane, NUMBER)
    return number if number < GRID_BARRIER else -1


@compiled
def _give_tally(worker: Worker, warp: Warp, pc: int, lanes: int, barrier: BarrierState) -> None:
    ins = worker.program.code[pc]
    result = worker.result
    tally = barrier.true_votes
    if ins.barrier.kind != codes.BARRIER_COUNT:
        tally = int(tally == barrier.voters if ins.barrier.kind == codes.BARRIER_ALL else tally > 0)
    fill(result.bits, tally, lanes)
    result.undefined = 0
    if barrier.origin:
        for lane in each(lanes):
            mark_undefined(result, lane, ins.results[0].mask, barrier.origin)
    set_row(warp, ins.results[0].row, result, lanes)


@compiled
def _resume_lanes(worker: Worker, warp: Warp, barrier: BarrierState, waiting: int) -> None:
    while waiting:
        pc = warp.pcs[lowest_lane(waiting)]
        ins = worker.program.code[pc]
        lanes = equal_to(warp.pcs, pc) & waiting
        if is_reduction(ins):
            _give_tally(worker, warp, pc, lanes, barrier)
        fill(warp.pcs, ins.next, lanes)
        waiting &= ~lanes


@inlined
def _resume(worker: Worker, warp: Warp, barrier: BarrierState) -> None:
    waiting = warp.at_barrier
    warp.at_barrier = 0
    warp.barrier = -1
    warp.block.waiting_warps &= ~(1 << warp.index)
    warp.changes += 1
    ins = worker.program.code[warp.barrier_pc]
    if warp.is_together and not is_reduction(ins):
        fill(warp.pcs, ins.next, waiting)
    else:
        _resume_lanes(worker, warp, barrier, waiting)


@compiled
def _open(worker: Worker, block: Block, number: int) -> None:
    barrier = block.barriers[number]
    events.barrier_opens(worker, block, number)
    for index in each(barrier.waiting):
        _resume(worker, block.warps[index], barrier)
    set_bytes(barrier, 0, _barrier_bytes())


@compiled
def _reach_grid_barrier(worker: Worker, block: Block) -> None:
    launch = worker.launch
    block.at_grid_barrier = 1
    launch.at_grid_barrier += 1
    if launch.at_grid_barrier == launch.block_count:
        launch.at_grid_barrier = 0
        events.grid_barrier_opens(worker)
        for slot in range(launch.resident):
            resident_block(launch, slot).at_grid_barrier = 0
            _open(worker, resident_block(launch, slot), GRID_BARRIER)


@compiled
def review_barriers(worker: Worker, block: Block) -> None:
    """Once no warp of a block can run, open the barrier that they all wait at, or report it."""
    if block.live_warps == 0 or block.waiting_warps != block.live_warps or block.at_grid_barrier:
        return
    warp = block.warps[lowest_lane(block.live_warps)]
    barrier = block.barriers[warp.barrier]
    if barrier.expected or barrier.waiting != block.live_warps:
        elsewhere = block.live_warps & ~barrier.waiting
        other = block.warps[lowest_lane(elsewhere or barrier.waiting)]
        fault = report_pair(
            worker.launch, warp, warp.live, BARRIER_STUCK, other, lowest_lane(other.live)
        )
        fault.expected = WARP_LANES * barrier.expected
        fault.arrived = WARP_LANES * barrier.arrivals
        abort(worker.launch, warp, 0)
    elif warp.barrier == GRID_BARRIER:
        _reach_grid_barrier(worker, block)
    else:
        _open(worker, block, warp.barrier)


@compiled
def _count_votes(worker: Worker, warp: Warp, barrier: BarrierState) -> None:
    for lane in each(warp.live):
        vote = worker.program.code[warp.pcs[lane]].sources[_VOTE].row
        barrier.voters += 1
        barrier.true_votes += row(warp, vote)[lane] & 1
        if has_bit(warp.undefined[vote], lane):
            barrier.origin = origin_of(warp, vote, lane) | codes.COMPUTED


@compiled
def _choose_barrier(worker: Worker, warp: Warp) -> int:
    """Read a barrier's operands, and tell it its count. Returns its number, or -1 after a fault."""
    block = warp.block
    lowest = lowest_lane(warp.live)
    pc = waiting_pc(warp)
    ins = worker.program.code[pc]
    number = barrier_number(worker, warp, lowest)
    for index in (NUMBER, THREADS):
        if warp.undefined[ins.sources[index].row]:
            here = equal_to(warp.pcs, pc) & warp.live
            require_defined(worker, warp, pc, ins.sources[index].row, here, codes.USED_AS_CONTROL)
    threads = barrier_operand(worker, warp, lowest, THREADS)
    barrier = block.barriers[max(number, 0)]
    expected = WARP_LANES * barrier.expected
    whole_block = WARP_LANES * block.warp_count
    # Counting the whole block and naming no count mean the same.
    if barrier.arrivals and (expected or whole_block) == (threads or whole_block):
        threads = expected
    is_arrive = ins.barrier.kind == codes.BARRIER_ARRIVE
    is_uneven = threads % WARP_LANES != 0 or (threads == 0 and is_arrive)
    counts_differ = barrier.arrivals != 0 and expected != threads
    if number < 0 or is_uneven or counts_differ:
        fault = report(worker.launch, warp, warp.live, BARRIER_INVALID, pc)
        fault.barrier = barrier_operand(worker, warp, lowest, NUMBER)
        fault.expected = threads
        abort(worker.launch, warp, 0)
        return -1
    barrier.expected = threads // WARP_LANES
    return number


@inlined
def has_operands(ins: Instruction) -> bool:
    """Whether a barrier instruction has a number other than 0, or a count."""
    return ins.sources[NUMBER].row != codes.ROW_ZERO or ins.sources[THREADS].row != codes.ROW_ZERO


@inlined
def reach_barrier(worker: Worker, warp: Warp, pc: int, is_together: bool) -> None:
    """Let a warp arrive whose live lanes all wait at a barrier. The lowest, at `pc`, speaks for it."""
    block = warp.block
    ins = worker.program.code[pc]
    warp.barrier_pc = pc
    warp.is_together = is_together
    is_arrive = ins.barrier.kind == codes.BARRIER_ARRIVE
    number = 0
    if has_operands(ins) or is_arrive or ins.barrier.is_grid_wide or block.barriers[0].expected:
        number = _choose_barrier(worker, warp)
        if number < 0:
            return
    barrier = block.barriers[number]
    events.warp_arrives(worker, warp, number)
    barrier.arrivals += 1
    if is_reduction(ins):
        _count_votes(worker, warp, barrier)
    if is_arrive:
        _resume(worker, warp, barrier)
    else:
        warp.barrier = number
        barrier.waiting |= 1 << warp.index
        block.waiting_warps |= 1 << warp.index
        worker.turn_over = 1
    if barrier.arrivals == barrier.expected:
        _open(worker, block, number)
    if block.waiting_warps == block.live_warps:
        review_barriers(worker, block)

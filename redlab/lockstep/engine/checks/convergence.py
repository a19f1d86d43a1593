"""Threads that must agree: at a barrier, and where `.uni` or `ldu` promises that they do."""

from __future__ import annotations

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import EARLY_EXIT
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lanes_with, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit, lowest_bits
from redlab.lockstep.engine.dialect.structs import Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import (
    NOT_EXEMPT,
    cause,
    report,
    report_in_full,
    report_pair,
    thread_number,
)
from redlab.lockstep.engine.machine.lane_contexts import context_row
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.state import BarrierState, Block, Launch, Warp, Worker
from redlab.lockstep.engine.machine.synchronization.barriers import (
    NUMBER,
    THREADS,
    barrier_number,
    barrier_operand,
    has_operands,
    is_reduction,
    waiting_pc,
)

BARRIERS_DIFFER = cause("barriers differ")
BARRIER_AFTER_EXIT = cause("barrier after exit")
MIXES_REDUCTION = cause("barrier mixes reduction")
ARRIVES_TWICE = cause("warp arrives twice")
NOT_UNIFORM = cause("not uniform")

# What threads disagree about
ABOUT_PLACE, ABOUT_CONTEXT, ABOUT_OPERANDS, ABOUT_GUARD, ABOUT_TARGET, ABOUT_ADDRESS = range(6)


class Arrivals(Struct):
    """The warps that have arrived at a barrier since it last opened."""

    warps: int  # a mask
    with_exits: int  # those of them in which some lanes had exited
    first_pc: int
    first_thread: int
    may_differ: int  # in their pcs or their contexts


_arrivals = attach(BarrierState, Arrivals)


@inlined
def _like_lowest(values: Ptr[int], lanes: int) -> int:
    return lanes_with(values, values[lowest_lane(lanes)]) & lanes


@compiled
def _require_agreement(
    launch: Launch, warp: Warp, pc: int, lanes: int, agreeing: int, about: int
) -> None:
    if lanes != agreeing:
        fault = report(launch, warp, lanes & ~agreeing, NOT_UNIFORM, pc)
        fault.other_thread = thread_number(warp, lowest_lane(agreeing))
        fault.about = about


@compiled
def _check_promise(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    ins = worker.program.code[pc]
    launch = worker.launch
    if ins.family != codes.LOAD:
        _require_agreement(launch, warp, pc, lanes, active, ABOUT_GUARD)
    number = ins.sources[0].row if ins.family == codes.BRANCH_TABLE else ins.address.row
    about = ABOUT_ADDRESS if ins.family == codes.LOAD else ABOUT_TARGET
    _require_agreement(launch, warp, pc, active, _like_lowest(row(warp, number), active), about)


@handles(events.issued)
@inlined
def check_uniformity(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    if worker.program.code[pc].is_uniform and active:
        _check_promise(worker, warp, pc, lanes, active)


@inlined
def _waiting_at(worker: Worker, warp: Warp, lane: int) -> Instruction:
    return worker.program.code[warp.pcs[lane]]


@inlined
def _require_same_way(worker: Worker, warp: Warp, lanes: int, other: Warp, other_lane: int) -> None:
    """Report threads that reach an aligned barrier by different ways.

    The lowest of `lanes` stands for them all.
    """
    lane = lowest_lane(lanes)
    context = _waiting_at(worker, warp, lane).context
    is_same_place = warp.pcs[lane] == other.pcs[other_lane]
    if (
        not is_same_place
        or context_row(warp, context)[lane] != context_row(other, context)[other_lane]
    ):
        fault = report_pair(worker.launch, warp, lanes, BARRIERS_DIFFER, other, other_lane)
        fault.about = ABOUT_CONTEXT if is_same_place else ABOUT_PLACE


@compiled
def _check_lane(worker: Worker, warp: Warp, lane: int, lowest: int) -> None:
    own = _waiting_at(worker, warp, lane).barrier
    first = _waiting_at(worker, warp, lowest).barrier
    is_same_number = barrier_number(worker, warp, lane) == barrier_number(worker, warp, lowest)
    is_same_count = barrier_operand(worker, warp, lane, THREADS) == barrier_operand(
        worker, warp, lowest, THREADS
    )
    if not (is_same_number and is_same_count and own.kind == first.kind):
        fault = report_pair(worker.launch, warp, 1 << lane, BARRIERS_DIFFER, warp, lowest)
        fault.about = ABOUT_OPERANDS if warp.pcs[lane] == warp.pcs[lowest] else ABOUT_PLACE
    elif own.is_aligned or first.is_aligned:
        _require_same_way(worker, warp, 1 << lane, warp, lowest)


@compiled
def _check_lanes(worker: Worker, warp: Warp) -> None:
    """Report lanes that do not arrive as the lowest one does."""
    ins = worker.program.code[waiting_pc(warp)]
    alike = lanes_with(warp.pcs, waiting_pc(warp))
    for index in (NUMBER, THREADS):
        if ins.sources[index].row != codes.ROW_ZERO:
            alike &= _like_lowest(row(warp, ins.sources[index].row), warp.live)
    if ins.context:
        alike &= _like_lowest(context_row(warp, ins.context), warp.live)
    for lane in each(warp.live & ~alike):
        _check_lane(worker, warp, lane, lowest_lane(warp.live))


@handles(events.warp_arrives)
@inlined
def check_arrival(worker: Worker, warp: Warp, number: int) -> None:
    pc = waiting_pc(warp)
    ins = worker.program.code[pc]
    if not warp.is_together or has_operands(ins) or ins.context:
        _check_lanes(worker, warp)
    arrivals = _arrivals(warp.block.barriers[number])
    misuse = 0
    if arrivals.warps == 0:
        arrivals.first_pc = pc
        arrivals.first_thread = thread_number(warp, lowest_lane(warp.live))
    elif has_bit(arrivals.warps, warp.index):
        misuse = ARRIVES_TWICE
    elif pc != arrivals.first_pc and is_reduction(ins) != is_reduction(
        worker.program.code[arrivals.first_pc]
    ):
        misuse = MIXES_REDUCTION
    if misuse:
        fault = report_in_full(
            worker.launch, warp, warp.live, misuse, pc, arrivals.first_pc, 0, NOT_EXEMPT, 0
        )
        fault.other_thread = arrivals.first_thread
    arrivals.warps |= 1 << warp.index
    arrivals.may_differ |= ins.context | (pc ^ arrivals.first_pc)
    if warp.live != warp.present:
        arrivals.with_exits |= 1 << warp.index


@compiled
def _report_exits(launch: Launch, warp: Warp, waiting: Warp) -> None:
    exited = warp.present & ~warp.live
    barrier_pc = waiting_pc(waiting)
    if warp.exit_pc >= 0:
        fault = report_in_full(
            launch, warp, exited, BARRIER_AFTER_EXIT, warp.exit_pc, barrier_pc, 0, EARLY_EXIT, 0
        )
        fault.other_thread = thread_number(waiting, lowest_lane(waiting.live))


@handles(events.barrier_opens)
@compiled
def check_opening(worker: Worker, block: Block, number: int) -> None:
    """Report threads that left early, and warps that meet at different aligned barriers."""
    barrier = block.barriers[number]
    if barrier.waiting == 0:
        return
    with_exits = _arrivals(barrier).with_exits
    if barrier.expected == 0:
        with_exits |= lowest_bits(block.warp_count) & ~block.live_warps
    for index in each(with_exits):
        _report_exits(worker.launch, block.warps[index], block.warps[lowest_lane(barrier.waiting)])
    if barrier.expected or not _arrivals(barrier).may_differ:
        return  # with a count, warps may come by different ways
    first = -1
    for index in each(barrier.waiting):
        warp = block.warps[index]
        if worker.program.code[waiting_pc(warp)].barrier.is_aligned:
            first = index if first < 0 else first
            other = block.warps[first]
            _require_same_way(worker, warp, warp.live, other, lowest_lane(other.live))

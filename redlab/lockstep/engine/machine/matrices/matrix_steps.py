"""Run a matrix operation, once the lanes that will come to it have come.

These are `.sync.aligned`: all 32 lanes must run the same one, in the same pass of a loop. If they
do not, there is no result to go on with, and the block ends.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    add_and_mask,
    each,
    equal_to,
    fill,
    lowest_lane,
    union,
)
from redlab.lockstep.engine.dialect.primitives import has_bit, is_aligned, lowest_bits, pointer_to
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import cause, report, report_pair
from redlab.lockstep.engine.machine.lane_contexts import context_row
from redlab.lockstep.engine.machine.matrices.matrix_forms import Pair, PlacementForm
from redlab.lockstep.engine.machine.matrices.matrix_products import multiply
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import get_row, require_defined, row, set_row
from redlab.lockstep.engine.machine.residency import abort
from redlab.lockstep.engine.machine.state import Warp, Worker

LANES_GONE = cause("matrix lacks lanes")
LANES_ELSEWHERE = cause("matrix lanes elsewhere")
LANES_OUT_OF_STEP = cause("matrix passes differ")
OPERANDS_DIFFER = cause("matrix operands differ")
ROW_MISALIGNED = cause("matrix misaligned")
WRONG_SPACE = cause("matrix in the wrong space")
STRIDE_MISALIGNED = cause("stride misaligned")
STRIDE_TOO_SHORT = cause("stride too short")

_HALF_BITS = 16
_HALF = 0xFFFF
_as_placement = pointer_to(PlacementForm)


@compiled
def _check_address(worker: Worker, warp: Warp, pc: int, lane: int, base: int) -> None:
    ins = worker.program.code[pc]
    form = _as_placement(ins.matrix)
    space = ins.access.space
    generic = (base + ins.access.displacement) & ins.sources[0].mask
    generic += 0 if space == codes.GLOBAL else space << codes.WINDOW_SHIFT
    window = generic >> codes.WINDOW_SHIFT
    is_other_small_space = codes.SHARED < window <= codes.PARAMETER
    is_global_refused = form.row_lanes != 0 and window != codes.SHARED
    if space == codes.GENERIC and (is_other_small_space or is_global_refused):
        report(worker.launch, warp, 1 << lane, WRONG_SPACE, pc).address = generic
    elif not is_aligned(generic, form.align):
        report(worker.launch, warp, 1 << lane, ROW_MISALIGNED, pc).address = generic


@compiled
def _spread_addresses(worker: Worker, warp: Warp, pc: int, ins: Instruction) -> None:
    form = _as_placement(ins.matrix)
    launch = worker.launch
    bases = worker.access.loaded[0].bits
    strides = worker.access.loaded[1].bits
    givers = lowest_bits(form.row_lanes or WARP_LANES)
    for index in range(2):
        require_defined(worker, warp, pc, ins.sources[index].row, givers, codes.USED_AS_ADDRESS)
    givers &= ~(worker.access.loaded[0].undefined | worker.access.loaded[1].undefined)
    add_and_mask(bases, bases, 0, ins.sources[0].mask)
    add_and_mask(strides, strides, 0, ins.sources[1].mask)
    if givers and not form.row_lanes:
        first = lowest_lane(givers)
        differing = givers & ~(equal_to(bases, bases[first]) & equal_to(strides, strides[first]))
        if differing:
            report(launch, warp, differing, OPERANDS_DIFFER, pc)
        elif strides[first] < form.row_length:
            report(launch, warp, givers, STRIDE_TOO_SHORT, pc).values[0] = strides[first]
        elif not is_aligned(strides[first] * form.element_bits, 8 * form.stride_align):
            report(launch, warp, givers, STRIDE_MISALIGNED, pc).values[0] = strides[first]
        givers = 1 << first
    are_aligned = is_aligned(union(bases) | ins.access.displacement, form.align)
    for lane in each(0 if are_aligned and ins.access.space != codes.GENERIC else givers):
        _check_address(worker, warp, pc, lane, bases[lane])
    for index in range(ins.result_count):
        places = form.places + WARP_LANES * index
        starts = row(warp, ins.results[index].row)
        warp.undefined[ins.results[index].row] = 0
        if form.row_lanes:
            for lane in range(WARP_LANES):
                starts[lane] = bases[places[lane].outer] + places[lane].inner
        else:
            for lane in range(WARP_LANES):
                down = (places[lane].outer * strides[lane] * form.element_bits) >> 3
                starts[lane] = bases[lane] + down + places[lane].inner


@inlined
def _half_of(bits: Ptr[int], giver: Pair) -> int:
    return (bits[giver.outer] >> (_HALF_BITS * giver.inner)) & _HALF


@compiled
def _exchange_halves(worker: Worker, warp: Warp, ins: Instruction) -> None:
    pattern = _as_placement(ins.matrix).places
    result = worker.result
    for index in range(ins.result_count):
        given = worker.access.loaded[index]
        result.undefined = 0
        for lane in range(WARP_LANES):
            upper = _half_of(given.bits, pattern[2 * lane + 1])
            result.bits[lane] = _half_of(given.bits, pattern[2 * lane]) | (upper << _HALF_BITS)
        for lane in range(WARP_LANES if given.undefined else 0):
            unknown = 0
            for half in range(2):
                giver = pattern[2 * lane + half]
                if has_bit(given.undefined, giver.outer) and _half_of(given.undefined_bits, giver):
                    unknown |= _half_of(given.undefined_bits, giver) << (_HALF_BITS * half)
                    result.origins[lane] = given.origins[giver.outer]
            result.undefined_bits[lane] = unknown
            result.undefined |= int(unknown != 0) << lane
        set_row(warp, ins.results[index].row, result, ALL_LANES)


@compiled
def _is_whole_warp(worker: Worker, warp: Warp, pc: int, group: int) -> bool:
    """Whether all 32 lanes have come by the same way. If they have not, this reports it."""
    launch = worker.launch
    passes = context_row(warp, worker.program.code[pc].context)
    elsewhere = warp.live & ~group
    in_step = equal_to(passes, passes[0])
    if elsewhere:
        fault = report_pair(launch, warp, group, LANES_ELSEWHERE, warp, lowest_lane(elsewhere))
        fault.other_lanes = elsewhere
    elif group != ALL_LANES:
        report(launch, warp, group, LANES_GONE, pc).other_lanes = warp.present & ~group
    elif in_step != ALL_LANES:
        report(launch, warp, ALL_LANES & ~in_step, LANES_OUT_OF_STEP, pc)
    else:
        return True
    return False


@compiled
def complete_matrix(worker: Worker, warp: Warp, pc: int, group: int) -> bool:
    """Run a warp's part of a matrix operation. Returns whether it must now join its warpgroup."""
    if not _is_whole_warp(worker, warp, pc, group):
        abort(worker.launch, warp, group)
        return False
    ins = worker.program.code[pc]
    kind = ins.collective.kind
    if kind == codes.MATRIX_PRODUCT:
        multiply(worker, warp, ins)
    elif kind < codes.MATRIX_PRODUCT:
        # A result may have an operand's row, so the operands are set aside. No access is under way.
        for index in range(ins.source_count):
            get_row(warp, ins.sources[index], worker.access.loaded[index], ALL_LANES)
        if kind == codes.MATRIX_ADDRESSES:
            _spread_addresses(worker, warp, pc, ins)
        elif kind == codes.MATRIX_EXCHANGE:
            _exchange_halves(worker, warp, ins)
    events.collective_completes(worker, warp, pc, group)
    warp.at_collective = 0
    if kind >= codes.GROUP_PRODUCT:
        return True
    fill(warp.pcs, ins.next, ALL_LANES)
    return False

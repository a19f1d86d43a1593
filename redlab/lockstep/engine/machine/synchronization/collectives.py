"""The `*.sync` instructions of a warp: shuffles, votes, matches, redux and the warp barrier.

Lanes wait until every live lane that their mask names has reached an instruction with the same
qualifiers and mask. It need not be the same instruction, so each lane brings its own operands.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, COMPUTED, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    blend,
    each,
    equal_to,
    fill,
    lanes_with,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import has_bit
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.instructions import MEANINGS, bitwise, integer
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.compute import evaluate
from redlab.lockstep.engine.machine.faults import cause, report, report_pair
from redlab.lockstep.engine.machine.matrices.matrix_steps import complete_matrix
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.registers import (
    extended,
    garbage,
    mark_undefined,
    origin_of,
    require_defined,
    row,
    set_row,
    undefined_bits,
)
from redlab.lockstep.engine.machine.state import Warp, Worker
from redlab.lockstep.engine.machine.warpgroups.meetings import join_warpgroup

MASK_OMITS_CALLER = cause("mask omits caller")
MASK_DEADLOCK = cause("mask deadlock")

_LANE_BITS = WARP_LANES - 1
_ADD, _MIN, _MAX, _AND, _OR = (
    next(meaning.number for meaning in MEANINGS if meaning.function is function)
    for function in (integer.add, integer.minimum, integer.maximum, bitwise.bit_and, bitwise.bit_or)
)


@inlined
def is_shuffle(ins: Instruction) -> bool:
    """Whether an instruction of the family COLLECTIVE is a shuffle."""
    return ins.collective.kind <= codes.SHUFFLE_INDEX


@inlined
def _gather(worker: Worker, warp: Warp, group: int) -> None:
    operand = worker.operand
    operand.undefined = 0
    for lane in each(group):
        source = worker.program.code[warp.pcs[lane]].sources[0]
        operand.bits[lane] = row(warp, source.row)[lane] & source.mask
        bits = undefined_bits(warp, source.row, lane) & source.mask
        if bits:
            mark_undefined(operand, lane, bits, origin_of(warp, source.row, lane))


@inlined
def _source_lane(kind: int, lane: int, b: int, c: int) -> int:
    """The lane that a shuffle reads, or -1 if that is out of range. `b` and `c` are the ISA's."""
    segment = (c >> 8) & _LANE_BITS
    bound = (lane & segment) | (c & _LANE_BITS & ~segment)
    if kind == codes.SHUFFLE_UP:
        return lane - b if lane - b >= bound else -1
    if kind == codes.SHUFFLE_DOWN:
        source = lane + b
    elif kind == codes.SHUFFLE_BUTTERFLY:
        source = lane ^ b
    else:
        source = (lane & segment) | (b & ~segment)
    return source if source <= bound else -1


@inlined
def _shuffle(worker: Worker, warp: Warp, group: int) -> None:
    operand = worker.operand
    result = worker.result
    for lane in each(group):
        pc = warp.pcs[lane]
        ins = worker.program.code[pc]
        b = ins.sources[1].row
        c = ins.sources[2].row
        source = _source_lane(
            ins.collective.kind, lane, row(warp, b)[lane] & _LANE_BITS, row(warp, c)[lane]
        )
        worker.predicates[lane] = int(source >= 0)
        source = lane if source < 0 else source
        worker.source_lanes[lane] = source
        result.bits[lane] = operand.bits[source]
        if not has_bit(group, source):
            result.bits[lane] = garbage(worker.launch, pc * WARP_LANES + source) & ALL_LANES
            origin = (
                pc | (codes.FROM_SHUFFLE << codes.BIRTH_SHIFT) | (source << codes.POSITION_SHIFT)
            )
            mark_undefined(result, lane, ALL_LANES, origin)
        elif has_bit(operand.undefined, source):
            mark_undefined(result, lane, operand.undefined_bits[source], operand.origins[source])
        if has_bit(warp.undefined[b] | warp.undefined[c], lane):
            blamed = c if has_bit(warp.undefined[c], lane) else b
            mark_undefined(result, lane, ALL_LANES, origin_of(warp, blamed, lane) | COMPUTED)


@compiled
def _shuffle_at_once(worker: Worker, warp: Warp, ins: Instruction, group: int) -> bool:
    """Shuffle defined values among lanes at one pc. Returns False if one reads an absent lane."""
    b = row(warp, ins.sources[1].row)
    c = row(warp, ins.sources[2].row)
    kind = ins.collective.kind
    sources = worker.source_lanes
    in_range = worker.predicates
    absent = 0
    for lane in range(WARP_LANES):
        source = _source_lane(kind, lane, b[lane] & _LANE_BITS, c[lane])
        in_range[lane] = int(source >= 0)
        source = lane if source < 0 else source
        sources[lane] = source
        absent |= (group >> lane) & ~(group >> source)  # only bit 0 counts
    values = row(warp, ins.sources[0].row)
    results = worker.result.bits
    mask = ins.sources[0].mask
    for lane in range(WARP_LANES):
        results[lane] = values[sources[lane]] & mask
    return not absent & 1


@compiled
def _reduce(ins: Instruction, operands: Ptr[int], group: int, is_of_floats: int) -> int:
    """The result of a redux over a group of lanes. `ins` is its arithmetic."""
    lowest = lowest_lane(group)
    number = ins.arithmetic.meaning
    kind = ins.sources[0]
    value = operands[lowest]
    if is_of_floats or ins.arithmetic.bits != 32:
        if is_of_floats:  # so that a lone NaN becomes the canonical one too
            value = evaluate(ins, value, value, 0, 0)
        for lane in each(group & ~(1 << lowest)):
            value = evaluate(ins, value, operands[lane], 0, 0)
        return value
    if group == 1 << lowest:
        return value
    # Each of these is a few vector instructions, so it is cheapest to work them all out.
    first = extended(kind, value)
    least = first
    most = first
    common = first
    total = 0
    either = 0
    parity = 0
    for lane in range(WARP_LANES):
        is_present = has_bit(group, lane)
        given = extended(kind, operands[lane])
        term = given if is_present else 0
        member = given if is_present else first
        total += term
        either |= term
        parity ^= term
        least = min(least, member)
        most = max(most, member)
        common &= member
    if number in (_MIN, _MAX):
        return least if number == _MIN else most
    if number in (_AND, _OR):
        return common if number == _AND else either
    return extended(kind, total) if number == _ADD else parity


@compiled
def _combine(worker: Worker, warp: Warp, group: int) -> None:
    """Work out the results of a vote, a match, an elect or a redux."""
    lowest = lowest_lane(group)
    operands = worker.operand.bits
    unknown = worker.operand.undefined
    ins = worker.program.code[warp.pcs[lowest]]
    result = worker.result
    kind = ins.collective.kind
    true_lanes = group & ~equal_to(operands, 0)
    all_agree = (equal_to(operands, operands[lowest]) & group) == group
    value = int(all_agree)
    bits = ins.results[0].mask if unknown else 0
    if kind == codes.VOTE_ALL:
        value = int(true_lanes == group)
        surely_false = group & ~true_lanes & ~unknown
        bits = 0 if surely_false else bits
    elif kind == codes.VOTE_ANY:
        value = int(true_lanes != 0)
        surely_true = true_lanes & ~unknown
        bits = 0 if surely_true else bits
    elif kind == codes.VOTE_BALLOT:
        value = true_lanes
        bits = unknown
    elif kind == codes.MATCH_ALL:
        value = group if all_agree else 0
    elif kind == codes.ELECT:
        value = lowest
    elif kind == codes.REDUX:
        value = _reduce(ins.combines[0], operands, group, ins.collective.is_of_floats)
    fill(result.bits, value, ALL_LANES)
    fill(worker.predicates, int(all_agree and kind != codes.ELECT), ALL_LANES)
    if kind == codes.ELECT:
        worker.predicates[lowest] = 1
    elif kind == codes.MATCH_ANY:
        for lane in each(group):
            result.bits[lane] = equal_to(operands, operands[lane]) & group
    if bits:
        origin = worker.operand.origins[lowest_lane(unknown)] | COMPUTED
        for lane in each(group):
            mark_undefined(result, lane, bits, origin)


@inlined
def _exchange_at_once(worker: Worker, warp: Warp, pc: int, group: int) -> bool:
    """Work out a collective quickly. Returns False unless its lanes are at one pc and all defined."""
    ins = worker.program.code[pc]
    unusual = ~lanes_with(warp.pcs, pc)
    for index in range(ins.source_count if warp.has_held_undefined else 0):
        unusual |= warp.undefined[ins.sources[index].row]
    if unusual & group:
        return False
    if is_shuffle(ins):
        return _shuffle_at_once(worker, warp, ins, group)
    values = row(warp, ins.sources[0].row)
    operands = worker.operand.bits
    mask = ins.sources[0].mask
    for lane in range(WARP_LANES):
        operands[lane] = values[lane] & mask
    worker.operand.undefined = 0
    _combine(worker, warp, group)
    return True


@compiled
def _complete(worker: Worker, warp: Warp, group: int) -> None:
    first_pc = warp.pcs[lowest_lane(group)]
    result = worker.result
    kind = worker.program.code[first_pc].collective.kind
    result.undefined = 0
    if kind >= codes.MATRIX_MEETING:
        if complete_matrix(worker, warp, first_pc, group):
            join_warpgroup(worker, warp, first_pc)
        return
    if kind != codes.WARP_BARRIER and not _exchange_at_once(worker, warp, first_pc, group):
        _gather(worker, warp, group)
        if is_shuffle(worker.program.code[first_pc]):
            _shuffle(worker, warp, group)
        else:
            _combine(worker, warp, group)
    events.collective_completes(worker, warp, first_pc, group)
    warp.at_collective &= ~group
    warp.collectives += 1
    while group:
        pc = warp.pcs[lowest_lane(group)]
        ins = worker.program.code[pc]
        lanes = lanes_with(warp.pcs, pc) & group
        set_row(warp, ins.results[0].row, result, lanes)
        if kind != codes.MATCH_ALL:  # only its predicate depends on the operands
            result.undefined &= ~lanes
        if ins.results[1].row != codes.ROW_SINK:
            blend(result.bits, worker.predicates, lanes)
            set_row(warp, ins.results[1].row, result, lanes)
        fill(warp.pcs, ins.next, lanes)
        group &= ~lanes


@inlined
def _partners(worker: Worker, warp: Warp, lane: int) -> int:
    """The waiting lanes that this one can complete with."""
    code = worker.program.code
    pc = warp.pcs[lane]
    group = equal_to(warp.members, warp.members[lane]) & warp.at_collective
    for other in each(group & ~equal_to(warp.pcs, pc)):
        if code[warp.pcs[other]].collective.qualifiers != code[pc].collective.qualifiers:
            group &= ~(1 << other)
    return group


@compiled
def complete_ready(worker: Worker, warp: Warp) -> None:
    pending = warp.at_collective
    while pending & warp.at_collective:  # a fault may end the lanes that still wait
        lane = lowest_lane(pending)
        group = _partners(worker, warp, lane)
        pending &= ~group
        missing = warp.members[lane] & warp.live & ~group
        if missing == 0:
            _complete(worker, warp, group)


@compiled
def join_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    number = worker.program.code[pc].collective.members
    omitted = 0
    require_defined(worker, warp, pc, number, lanes, codes.USED_AS_CONTROL)
    masks = row(warp, number)
    mask = masks[lowest_lane(lanes)]
    is_alone = warp.at_collective == 0 and (mask & warp.live) == lanes
    if is_alone and (lanes_with(masks, mask) & lanes) == lanes:  # nobody has to wait
        fill(warp.members, mask, lanes)
        fill(warp.pcs, pc, lanes)
        warp.at_collective = lanes
        _complete(worker, warp, lanes)
        return
    for lane in each(lanes):
        warp.members[lane] = masks[lane]
        omitted |= ~masks[lane] & (1 << lane)
    fill(warp.pcs, pc, lanes)
    warp.at_collective |= lanes
    if omitted:
        fault = report(worker.launch, warp, omitted, MASK_OMITS_CALLER, pc)
        fault.mask = warp.members[lowest_lane(omitted)]
        _complete(worker, warp, omitted)
    complete_ready(worker, warp)


@compiled
def force_collective(worker: Worker, warp: Warp) -> None:
    """Report lanes that wait in vain, and let them go on without the others."""
    lane = lowest_lane(warp.at_collective)
    group = _partners(worker, warp, lane)
    missing = warp.members[lane] & warp.live & ~group
    if worker.program.code[warp.pcs[lane]].collective.kind < codes.MATRIX_MEETING:
        fault = report_pair(worker.launch, warp, group, MASK_DEADLOCK, warp, lowest_lane(missing))
        fault.mask = warp.members[lane]
        fault.other_lanes = missing
    _complete(worker, warp, group)

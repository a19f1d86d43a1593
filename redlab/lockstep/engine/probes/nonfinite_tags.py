"""Follow each infinity and NaN from the instruction that made it. It is off unless given rules.

Every register and every two bytes of memory have a *tag*, which names that instruction, or is 0.
Float arithmetic passes a tag on only while given_tag result is not finite, so an infinity that loses a
comparison or becomes exp(-inf) is forgotten. Other instructions may be moving a float's bits, and
pass on whatever tags they get. explain/nonfinite.py writes the rules and reads the tags.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import (
    Table,
    allocate,
    find,
    insert,
    reserve_entries,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import address, as_integers, has_bit, is_null
from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.compute import evaluate
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.memory.atomics import lane_in_turn, turns
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.state import Access, Launch, Row, Warp, Worker
from redlab.lockstep.engine.machine.synchronization.collectives import is_shuffle

# From the low bits up, a tag holds the place that made the infinity, the place that made the NaN,
# and two flags. A place is a pc plus 1, or 0 for none.
PLACE_BITS = 28
IS_CONSTANT = 1 << (2 * PLACE_BITS)  # the first place only used a constant
IS_ZERO = IS_CONSTANT << 1  # the value is a zero that came of dividing by the infinity
UNIT_BYTES = 2

_FINITE, _ZERO, _INFINITE, _NAN = range(4)


class FloatRule(Struct):
    """What an instruction does to floats. A format is given by the bits of its infinity."""

    operand_format: int  # 0 unless it computes with floats
    result_format: int
    divisor: int  # a mask of the sources that it divides by
    constants: int  # a mask of the sources that are constant infinities or NaNs


class Following(Struct):
    rules: Annotated[Ptr[FloatRule], Counted("rule_count")]  # by pc
    rule_count: int
    memory: Annotated[Table, Inline()]  # by host address over UNIT_BYTES. `stamp` is the tag
    values: Row  # the operands of one lane's arithmetic
    tags: Row  # those operands' tags, or the tags that the lanes bring to a collective


class RegisterTags(Struct):
    items: int  # an address: a row of tags for each row of registers
    warp_number: int  # plus 1. Blocks reuse their warps


_following = attach(Launch, Following)
_register_tags = attach(Warp, RegisterTags)


@compiled
def _earlier(tag: int, other: int) -> int:
    return min(tag, other) if tag != 0 and other != 0 else tag | other


@compiled
def _class_of(bits: int, infinity: int) -> int:
    if infinity == 0:
        return _FINITE
    size = bits & (infinity | (infinity - 1))
    if size < infinity:
        return _FINITE if size else _ZERO
    return _INFINITE if size == infinity else _NAN


@compiled
def _tag_of_result(following: Following, pc: int, count: int, result: int) -> int:
    """The tag of the result of arithmetic on the first `count` of `following.values`."""
    rule = following.rules[pc]
    place = pc + 1
    made = _class_of(result, rule.result_format)
    tag = 0
    is_inherited = False
    for index in range(count):
        given = _class_of(following.values[index], rule.operand_format)
        given_tag = following.tags[index]
        if made == _ZERO and given == _INFINITE and given_tag != 0 and has_bit(rule.divisor, index):
            tag = _earlier(tag, given_tag | IS_ZERO)
        elif made == _ZERO and given == _ZERO and given_tag & IS_ZERO:
            tag = _earlier(tag, given_tag)
        elif made >= _INFINITE and given == made:
            tag = _earlier(tag, given_tag)
            is_inherited = True
    if made < _INFINITE or is_inherited:
        return tag
    if made == _INFINITE:
        return place
    for index in range(count):
        if _class_of(following.values[index], rule.operand_format) == _INFINITE:
            tag = _earlier(tag, following.tags[index])
    return tag | (place << PLACE_BITS)


@compiled
def _tags(warp: Warp, number: int) -> Ptr[int]:
    return as_integers(_register_tags(warp).items + 8 * WARP_LANES * number)


@compiled
def _source_tag(worker: Worker, warp: Warp, pc: int, index: int, lane: int) -> int:
    if has_bit(_following(worker.launch).rules[pc].constants, index):
        return (pc + 1) | IS_CONSTANT
    return _tags(warp, worker.program.code[pc].sources[index].row)[lane]


@compiled
def _load_tag(launch: Launch, start: int, size: int) -> int:
    tag = 0
    for unit in range(start // UNIT_BYTES, (start + size - 1) // UNIT_BYTES + 1):
        entry = find(_following(launch).memory, unit, 0)
        if not is_null(entry):
            tag = _earlier(tag, entry.stamp)
    return tag


@compiled
def _store_tag(launch: Launch, start: int, size: int, tag: int) -> None:
    memory = _following(launch).memory
    for unit in range(start // UNIT_BYTES, (start + size - 1) // UNIT_BYTES + 1):
        is_needed = tag != 0 or not is_null(find(memory, unit, 0))
        if is_needed and reserve_entries(launch.heap, memory):
            insert(memory, unit, 0).stamp = tag


@compiled
def _compute_tag(worker: Worker, warp: Warp, pc: int, lane: int) -> int:
    following = _following(worker.launch)
    ins = worker.program.code[pc]
    values = following.values
    tags = following.tags
    passed = 0
    for index in range(codes.ARITHMETIC_SOURCES):
        values[index] = row(warp, ins.sources[index].row)[lane]
        tags[index] = _source_tag(worker, warp, pc, index, lane)
        passed = _earlier(passed, tags[index])
    if ins.arithmetic.rule == codes.SELECTS:
        return tags[0] if values[2] & 1 else tags[1]
    if following.rules[pc].operand_format == 0 and following.rules[pc].result_format == 0:
        return passed
    result = evaluate(ins, values[0], values[1], values[2], values[3])
    return _tag_of_result(following, pc, codes.ARITHMETIC_SOURCES, result)


@compiled
def _follow_instruction(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    launch = worker.launch
    ins = worker.program.code[pc]
    own = _register_tags(warp)
    if own.items == 0:
        own.items = allocate(launch.heap, 8 * WARP_LANES * warp.row_count)
        if own.items == 0:
            return
    if own.warp_number != warp.number + 1:
        own.warp_number = warp.number + 1
        for index in range(WARP_LANES * warp.row_count):
            as_integers(own.items)[index] = 0
    for lane in each(lanes):
        if ins.family == codes.COMPUTE:
            _tags(warp, ins.results[0].row)[lane] = _compute_tag(worker, warp, pc, lane)
        elif ins.family == codes.COPY:
            local = address(warp.local.data) + lane * launch.local_bytes
            for skip in range(0, ins.copy.size, UNIT_BYTES):
                tag = _load_tag(launch, local + ins.copy.source + skip, 1)
                _store_tag(launch, local + ins.copy.destination + skip, 1, tag)


@compiled
def _follow_atomic(worker: Worker, access: Access, lane: int, start: int) -> None:
    launch = worker.launch
    warp = access.warp
    pc = access.pc
    form = access.form
    following = _following(launch)
    ins = worker.program.code[pc]
    old = access.loaded[0].bits[lane]
    new = access.stored[0].bits[lane]
    given = _source_tag(worker, warp, pc, ins.source_count - 1, lane)
    _tags(warp, ins.results[0].row)[lane] = _load_tag(launch, start, form.size)
    if following.rules[pc].result_format == 0:
        has_changed = ((old ^ new) & ins.results[0].mask) != 0
        if has_changed:
            _store_tag(launch, start, form.size, given)
        return
    size = ins.combines[0].arithmetic.bits // 8
    for skip in range(0, form.size, size):  # twice if packed
        following.values[0] = old >> (8 * skip)
        following.tags[0] = _load_tag(launch, start + skip, size)
        following.values[1] = access.operands[lane] >> (8 * skip)
        following.tags[1] = given
        _store_tag(launch, start + skip, size, _tag_of_result(following, pc, 2, new >> (8 * skip)))


@compiled
def _follow_access(worker: Worker, access: Access) -> None:
    launch = worker.launch
    warp = access.warp
    form = access.form
    ins = worker.program.code[access.pc]
    if ins.family == codes.ATOMIC:
        for turn in each(turns(launch, access)):
            lane = lane_in_turn(launch, access, turn)
            start = address(buffer_of(access, lane).data) + access.offsets[lane]
            _follow_atomic(worker, access, lane, start)
        return
    for lane in each(access.lanes):
        first = address(buffer_of(access, lane).data) + access.offsets[lane]
        for element in range(form.count):
            start = first + element * form.size
            if ins.family == codes.LOAD and element < ins.result_count:
                _tags(warp, ins.results[element].row)[lane] = _load_tag(launch, start, form.size)
            elif ins.family == codes.STORE and not has_bit(access.overwritten, lane):
                tag = _source_tag(worker, warp, access.pc, element, lane)
                _store_tag(launch, start, form.size, tag)


@compiled
def _follow_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if worker.program.code[pc].collective.kind > codes.REDUX:  # a barrier, or of matrices
        return
    brought = _following(worker.launch).tags
    any_tag = 0
    for lane in each(lanes):
        brought[lane] = _source_tag(worker, warp, warp.pcs[lane], 0, lane)
        any_tag = _earlier(any_tag, brought[lane])
    for lane in each(lanes):
        ins = worker.program.code[warp.pcs[lane]]
        tag = any_tag if ins.collective.kind == codes.REDUX else 0
        if is_shuffle(ins) and has_bit(lanes, worker.source_lanes[lane]):
            tag = brought[worker.source_lanes[lane]]
        _tags(warp, ins.results[0].row)[lane] = tag


@handles(events.launch_starts)
@inlined
def ask_for_each_instruction(worker: Worker) -> None:
    if _following(worker.launch).rule_count:
        worker.launch.issues_singly = 1
        require_one_core(worker.launch)


@handles(events.issued)
@inlined
def follow_instruction(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    if _following(worker.launch).rule_count:
        _follow_instruction(worker, warp, pc, active)


@handles(events.accessed)
@inlined
def follow_access(worker: Worker, access: Access) -> None:
    if _following(worker.launch).rule_count and _register_tags(access.warp).items:
        _follow_access(worker, access)


@handles(events.collective_completes)
@inlined
def follow_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if _following(worker.launch).rule_count and _register_tags(warp).items:
        _follow_collective(worker, warp, pc, lanes)

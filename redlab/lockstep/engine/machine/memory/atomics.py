"""Run an `atom` or a `red`. Its lanes take turns, and each sees what the ones before it left."""

from redlab.lockstep.engine.codes import ALL_LANES, GLOBAL, ROW_SINK, USED_IN_ATOMIC, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, equal_to
from redlab.lockstep.engine.dialect.primitives import address, reverse_bits, shift_right
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of, scalar_mask
from redlab.lockstep.engine.machine.compute import combined
from redlab.lockstep.engine.machine.loops import note_polling
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.deferred_atomics import defer
from redlab.lockstep.engine.machine.memory.loads import extend_signs, load_element
from redlab.lockstep.engine.machine.memory.stores import write_by_lane
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.randomness import random_below
from redlab.lockstep.engine.machine.registers import require_defined, row, set_row
from redlab.lockstep.engine.machine.state import Access, Launch, Warp, Worker


@inlined
def turns(launch: Launch, access: Access) -> int:
    """A mask of the turns that some lane takes. They go upwards from one lane, or downwards."""
    if launch.is_reversed:
        return shift_right(reverse_bits(access.lanes), WARP_LANES)
    return ((access.lanes | (access.lanes << WARP_LANES)) >> access.first_turn) & ALL_LANES


@inlined
def lane_in_turn(launch: Launch, access: Access, turn: int) -> int:
    return WARP_LANES - 1 - turn if launch.is_reversed else (turn + access.first_turn) % WARP_LANES


@inlined
def _new_value(ins: Instruction, access: Access, lane: int) -> int:
    old = access.loaded[0].bits[lane]
    operand = access.operands[lane]
    if ins.access.compares:
        is_unexpected = ((old ^ operand) & ins.results[0].mask) != 0
        access.failed |= int(is_unexpected) << lane
        other = row(access.warp, ins.sources[1].row)[lane]
        return (old if is_unexpected else other) & ins.results[0].mask
    is_global = ins.access.adds_integers or buffer_of(access, lane).space == GLOBAL
    return combined(ins, ins.combines[0] if is_global else ins.combines_in_shared, old, operand)


@compiled
def _take_turns(worker: Worker, ins: Instruction, access: Access) -> None:
    """Work out what each lane loads and stores, in the order of the lanes' turns."""
    loaded = access.loaded[0]
    stored = access.stored[0]
    places = worker.result.bits
    stored.undefined = 0
    if access.is_simple:
        places = access.offsets
    else:
        for lane in each(access.lanes):  # by host address, since two arrays may be the same memory
            places[lane] = address(buffer_of(access, lane).data) + access.offsets[lane]
    pending = access.lanes
    for turn in each(turns(worker.launch, access)):
        lane = lane_in_turn(worker.launch, access, turn)
        stored.bits[lane] = _new_value(ins, access, lane)
        pending &= ~(1 << lane)
        later = equal_to(places, places[lane]) & pending
        if later:
            access.overwritten |= 1 << lane
            loaded.undefined &= ~later
            for other in each(later):
                loaded.bits[other] = stored.bits[lane]


@compiled
def _take_turns_by_pattern(worker: Worker, ins: Instruction, access: Access) -> None:
    """Take turns in any order, in a simple and defined access."""
    loaded = access.loaded[0].bits
    stored = access.stored[0].bits
    gaps = access.pattern.gaps
    lowest = worker.result.bits  # of the lanes with the same address
    latest = worker.source_lanes  # by that lowest lane: the one that has had its turn last
    access.stored[0].undefined = 0
    overwritten = 0
    for lane in each(access.lanes):
        lowest[lane] = lowest[lane - gaps[lane]] if gaps[lane] else lane
        latest[lane] = -1
    for turn in each(turns(worker.launch, access)):
        lane = lane_in_turn(worker.launch, access, turn)
        before = latest[lowest[lane]]
        if before >= 0:
            loaded[lane] = stored[before]
            overwritten |= 1 << before
        latest[lowest[lane]] = lane
        stored[lane] = _new_value(ins, access, lane)
    access.overwritten = overwritten


@compiled
def _take_turns_upwards(ins: Instruction, access: Access) -> None:
    """Take turns from lane 0 up, with no branch to mispredict. For a simple, defined access only."""
    loaded = access.loaded[0].bits
    stored = access.stored[0].bits
    gaps = access.pattern.gaps
    access.stored[0].undefined = 0
    overwritten = 0
    blend(stored, loaded, ALL_LANES)
    adds_integers = ins.access.adds_integers  # by far the commonest
    mask = scalar_mask(ins.access.size)
    for lane in each(access.lanes):
        before = lane - gaps[lane]
        old = stored[before]
        loaded[lane] = old
        overwritten |= int(before != lane) << before
        stored[lane] = (
            (old + access.operands[lane]) & mask if adds_integers else _new_value(ins, access, lane)
        )
    access.overwritten = overwritten


@compiled
def atomic(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    for index in range(ins.source_count):
        require_defined(worker, warp, pc, ins.sources[index].row, lanes, USED_IN_ATOMIC)
    access = resolve(worker, warp, pc, lanes)
    result = ins.results[0]
    loaded = access.loaded[0]
    blend(access.operands, row(warp, ins.sources[0].row), ALL_LANES)
    if defer(worker.launch, ins, access):
        access.stored[0].undefined = 0
        events.accessed(worker, access)
        return
    load_element(worker, access, 0)
    if access.lanes:
        access.first_turn = random_below(worker, WARP_LANES) if worker.launch.is_hostile else 0
        is_upwards = access.first_turn == 0 and not worker.launch.is_reversed
        if not access.is_simple or loaded.undefined:
            _take_turns(worker, ins, access)
        elif is_upwards:
            _take_turns_upwards(ins, access)
        else:
            _take_turns_by_pattern(worker, ins, access)
        if result.row != ROW_SINK:
            note_polling(access)
    if not ins.access.exchanges:  # which only copies the old value
        for lane in each(loaded.undefined):
            events.undefined_used(worker, warp, pc, lane, loaded.origins[lane], USED_IN_ATOMIC)
        loaded.undefined = 0
    events.accessed(worker, access)
    write_by_lane(worker, access)
    if result.sign:
        extend_signs(loaded, result)
    set_row(warp, result.row, loaded, lanes)

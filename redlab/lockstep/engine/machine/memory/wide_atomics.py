"""Run an exchange or a compare-and-swap of 128 bits: an atomic of two elements.

Its sources are those of the lower half, and then those of the upper one.
"""

from redlab.lockstep.engine.codes import ALL_LANES, ROW_SINK, USED_IN_ATOMIC, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import blend, each, equal_to, fill
from redlab.lockstep.engine.dialect.primitives import address, has_bit
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of, load_lane
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.loops import note_polling
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.atomics import lane_in_turn, turns
from redlab.lockstep.engine.machine.memory.stores import write_by_lane
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.randomness import random_below
from redlab.lockstep.engine.machine.registers import require_defined, row, set_row
from redlab.lockstep.engine.machine.state import Access, Warp, Worker

_HALVES = 2
_HALF_BYTES = 8


@compiled
def _take_turns(worker: Worker, ins: Instruction, access: Access) -> None:
    places = worker.result.bits
    pending = access.lanes
    per_half = ins.source_count // _HALVES
    for lane in each(access.lanes):  # by host address, since two arrays may be the same memory
        places[lane] = address(buffer_of(access, lane).data) + access.offsets[lane]
    for turn in each(turns(worker.launch, access)):
        lane = lane_in_turn(worker.launch, access, turn)
        pending &= ~(1 << lane)
        later = equal_to(places, places[lane]) & pending
        access.overwritten |= int(later != 0) << lane
        for half in range(_HALVES if ins.access.compares else 0):
            expected = row(access.warp, ins.sources[half * per_half].row)[lane]
            access.failed |= int(access.loaded[half].bits[lane] != expected) << lane
        for half in range(_HALVES):
            loaded = access.loaded[half]
            new = row(access.warp, ins.sources[(half + 1) * per_half - 1].row)[lane]
            new = loaded.bits[lane] if has_bit(access.failed, lane) else new
            access.stored[half].bits[lane] = new
            loaded.undefined &= ~later
            fill(loaded.bits, new, later)


@compiled
def wide_atomic(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    for index in range(ins.source_count):
        require_defined(worker, warp, pc, ins.sources[index].row, lanes, USED_IN_ATOMIC)
    access = resolve(worker, warp, pc, lanes)
    require_one_core(worker.launch)
    blend(access.operands, row(warp, ins.sources[0].row), ALL_LANES)
    for half in range(_HALVES):
        access.loaded[half].undefined = 0
        access.stored[half].undefined = 0
        fill(access.loaded[half].bits, 0, ALL_LANES)
        for lane in each(access.lanes):
            load_lane(worker, lane, _HALF_BYTES * half, _HALF_BYTES, access.loaded[half])
    if access.lanes:
        access.first_turn = random_below(worker, WARP_LANES) if worker.launch.is_hostile else 0
        _take_turns(worker, ins, access)
        if ins.results[0].row != ROW_SINK or ins.results[1].row != ROW_SINK:
            note_polling(access)
    for half in range(_HALVES if ins.access.compares else 0):
        loaded = access.loaded[half]
        for lane in each(loaded.undefined):
            events.undefined_used(worker, warp, pc, lane, loaded.origins[lane], USED_IN_ATOMIC)
        loaded.undefined = 0
    events.accessed(worker, access)
    write_by_lane(worker, access)
    for half in range(_HALVES):
        set_row(warp, ins.results[half].row, access.loaded[half], lanes)

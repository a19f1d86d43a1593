"""A helper's atomics on global memory, which are carried out later and in the order of blocks.

A sum of floats then has the same bits on any number of cores. See machine/helping.py.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import ALL_LANES, GLOBAL, ROW_SINK
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import Pool, append, reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, highest_lane, lowest_lane
from redlab.lockstep.engine.dialect.primitives import pointer_to
from redlab.lockstep.engine.dialect.structs import Inline, Struct, size_of
from redlab.lockstep.engine.machine.buffers import buffer_of, read, undefined_at, write
from redlab.lockstep.engine.machine.compute import combined
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import is_helper, note_logged, require_one_core
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.state import Access, Launch, Row, Worker


class DeferredAtomic(Struct):
    instruction: Instruction
    buffer: Buffer
    lanes: int
    offsets: Row
    operands: Row


class DeferredAtomics(Struct):
    log: Annotated[Pool, Inline()]


_deferred = attach(Launch, DeferredAtomics)
_ENTRY_BYTES = size_of(DeferredAtomic)
_as_entry = pointer_to(DeferredAtomic)


@compiled
def _log(launch: Launch, ins: Instruction, access: Access) -> None:
    log = _deferred(launch).log
    access.warp.block.has_deferred = 1
    launch.changes += 1
    if reserve(launch.heap, log, _ENTRY_BYTES, 1):
        entry = _as_entry(log.items)[append(log)]
        entry.instruction = ins
        entry.buffer = buffer_of(access, 0)
        entry.lanes = access.lanes
        blend(entry.offsets, access.offsets, ALL_LANES)
        blend(entry.operands, access.operands, ALL_LANES)
        note_logged(launch, _ENTRY_BYTES)


@inlined
def defer(launch: Launch, ins: Instruction, access: Access) -> bool:
    """Log an atomic if it is a helper's and goes to global memory. Returns whether it did."""
    if access.is_simple and buffer_of(access, 0).space != GLOBAL:
        return False
    only_combines = not (ins.access.compares or ins.access.exchanges)
    if not (access.is_simple and only_combines and ins.results[0].row == ROW_SINK):
        require_one_core(launch)
        return False
    if is_helper(launch):
        _log(launch, ins, access)
    return is_helper(launch)


@compiled
def carry_out_deferred(worker: Worker, helper: Worker) -> None:
    log = _deferred(helper.launch).log
    for number in range(1, log.count):
        entry = _as_entry(log.items)[number]
        ins = entry.instruction
        size = ins.access.size
        lanes = entry.lanes
        while lanes:
            lane = highest_lane(lanes) if worker.launch.is_reversed else lowest_lane(lanes)
            lanes &= ~(1 << lane)
            offset = entry.offsets[lane]
            if undefined_at(entry.buffer, offset, size):  # a fault, which only a block can report
                require_one_core(worker.launch)
            place = entry.buffer.data + offset
            new = combined(ins, ins.combines[0], read(place, size), entry.operands[lane])
            write(place, size, new)
    log.count = min(log.count, 1)

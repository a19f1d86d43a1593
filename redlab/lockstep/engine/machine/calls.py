"""Calls, returns and the stack.

Each function has registers and local memory of its own. A recursive one saves them on each call,
and keeps its `.local` variables on the stack, which `alloca` also uses.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.heap import allocate, release
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    address,
    align_up,
    as_bytes,
    as_integers,
    below,
    copy_bytes,
    is_null,
)
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine.buffers import mark_unwritten
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.faults import cause, report
from redlab.lockstep.engine.machine.lane_contexts import enter_context
from redlab.lockstep.engine.machine.program import LocalCopy, Program, Routine
from redlab.lockstep.engine.machine.registers import (
    describe_undefined,
    origin_of,
    require_defined,
    row,
    undefined_bits,
)
from redlab.lockstep.engine.machine.residency import abort
from redlab.lockstep.engine.machine.state import Launch, Warp, Worker

STACK_OVERFLOW = cause("stack overflow")
DYNAMIC_STACK = cause("dynamic stack")
BAD_CALL = cause("bad call")
CALL_BYTES = 16

# A saved frame is a link to the one before, then the rows, and then the memory.
_SAVED_WORDS = 3  # for each row: its value, its undefined bits and their origin
_SAVED_BYTES = 10  # for each byte of memory: itself, its undefined bits and their 8-byte origin


@inlined
def _set_lane(warp: Warp, number: int, lane: int, value: int) -> None:
    row(warp, number)[lane] = value
    warp.undefined[number] &= ~(1 << lane)


@compiled
def copy_local(launch: Launch, warp: Warp, copy: LocalCopy, lanes: int) -> None:
    local = warp.local
    for lane in each(lanes):
        source = lane * launch.local_bytes + copy.source
        target = lane * launch.local_bytes + copy.destination
        copy_bytes(local.data + target, local.data + source, copy.size)
        copy_bytes(local.undefined + target, local.undefined + source, copy.size)
        if not is_null(local.origins):
            copy_bytes(local.origins + target, local.origins + source, 8 * copy.size)


@inlined
def _stack_bottom(worker: Worker) -> int:
    """The address in the local space at which a thread's stack starts."""
    stack = worker.device.regions[worker.device.stack_region]
    return stack.start - (codes.LOCAL << codes.WINDOW_SHIFT)


@compiled
def _push(worker: Worker, warp: Warp, lane: int, pc: int, size: int, align: int) -> int:
    """The local address of new stack space, or -1 after an overflow."""
    launch = worker.launch
    stack = worker.device.regions[worker.device.stack_region]
    start = align_up(warp.stack_tops[lane], align)
    if not below(size, stack.size + 1) or start + size > stack.size:
        fault = report(launch, warp, 1 << lane, STACK_OVERFLOW, pc)
        fault.stack_used = start
        fault.stack_needed = size
        abort(launch, warp, 1 << lane)
        return -1
    warp.stack_tops[lane] = start + size
    launch.stack_peak = max(launch.stack_peak, start + size)
    mark_unwritten(warp.local, lane * launch.local_bytes + stack.offset + start, size)
    return _stack_bottom(worker) + start


@compiled
def _save_memory(local: Buffer, start: int, size: int, saved: Ptr[U8]) -> None:
    copy_bytes(saved, local.data + start, size)
    copy_bytes(saved + size, local.undefined + start, size)
    if not is_null(local.origins):
        copy_bytes(saved + 2 * size, local.origins + start, 8 * size)


@compiled
def _restore_memory(local: Buffer, start: int, size: int, saved: Ptr[U8]) -> None:
    copy_bytes(local.data + start, saved, size)
    copy_bytes(local.undefined + start, saved + size, size)
    if not is_null(local.origins):
        copy_bytes(local.origins + start, saved + 2 * size, 8 * size)


@compiled
def _save_frame(launch: Launch, warp: Warp, lane: int, routine: Routine) -> None:
    words = 1 + _SAVED_WORDS * routine.saved_row_count
    frame = as_integers(allocate(launch.heap, 8 * words + _SAVED_BYTES * routine.static_bytes))
    if is_null(frame):
        return
    frame[0] = warp.saved_frames[lane]
    warp.saved_frames[lane] = address(frame)
    for index in range(routine.saved_row_count):
        number = routine.saved_rows[index]
        saved = frame + (1 + _SAVED_WORDS * index)
        saved[0] = row(warp, number)[lane]
        saved[1] = undefined_bits(warp, number, lane)
        saved[2] = origin_of(warp, number, lane)
    start = lane * launch.local_bytes + routine.static_offset
    _save_memory(warp.local, start, routine.static_bytes, as_bytes(address(frame + words)))
    warp.changes += 1


@compiled
def _restore_frame(launch: Launch, warp: Warp, lane: int, routine: Routine) -> None:
    frame = as_integers(warp.saved_frames[lane])
    words = 1 + _SAVED_WORDS * routine.saved_row_count
    for index in range(routine.saved_row_count):
        number = routine.saved_rows[index]
        saved = frame + (1 + _SAVED_WORDS * index)
        _set_lane(warp, number, lane, saved[0])
        warp.undefined[number] |= int(saved[1] != 0) << lane
        describe_undefined(warp, number, lane, saved[1], saved[2])
    start = lane * launch.local_bytes + routine.static_offset
    _restore_memory(warp.local, start, routine.static_bytes, as_bytes(address(frame + words)))
    warp.saved_frames[lane] = frame[0]
    release(launch.heap, address(frame))


@inlined
def _routine_at(program: Program, target: int) -> int:
    """The number of the function that a pointer leads to, or -1."""
    for number in range(program.routine_count):
        if program.routines[number].address == target and program.routines[number].is_taken:
            return number
    return -1


@compiled
def call(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    program = worker.program
    launch = worker.launch
    ins = program.code[pc]
    require_defined(worker, warp, pc, ins.address.row, lanes, codes.USED_AS_ADDRESS)
    for lane in each(lanes):
        target = row(warp, ins.address.row)[lane]
        number = ins.routine if ins.routine >= 0 else _routine_at(program, target)
        if number < 0:
            report(launch, warp, 1 << lane, BAD_CALL, pc).address = target
            abort(launch, warp, 1 << lane)
            continue
        routine = program.routines[number]
        top = warp.stack_tops[lane]
        if routine.is_recursive:
            frame = _push(
                worker, warp, lane, pc, routine.frame_bytes + CALL_BYTES, routine.frame_align
            )
            if frame < 0:
                continue
            _save_frame(launch, warp, lane, routine)
            _set_lane(warp, routine.frame_row, lane, frame + CALL_BYTES)
        if routine.context:
            enter_context(warp, routine.context, ins.context, pc, 1 << lane)
        _set_lane(warp, routine.return_row, lane, ins.next)
        _set_lane(warp, routine.stack_row, lane, top)
        start = lane * launch.local_bytes + routine.static_offset
        mark_unwritten(warp.local, start, routine.static_bytes)
        warp.pcs[lane] = routine.entry


@compiled
def return_to_caller(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    routine = worker.program.routines[worker.program.code[pc].routine]
    for lane in each(lanes):
        warp.pcs[lane] = row(warp, routine.return_row)[lane]
        warp.stack_tops[lane] = row(warp, routine.stack_row)[lane]
        if routine.is_recursive:
            _restore_frame(worker.launch, warp, lane, routine)


@compiled
def use_stack(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run an `alloca`, a `stacksave` or a `stackrestore`."""
    ins = worker.program.code[pc]
    bottom = _stack_bottom(worker)
    if ins.family == codes.SAVE_STACK:
        for lane in each(lanes):
            _set_lane(warp, ins.results[0].row, lane, bottom + warp.stack_tops[lane])
        return
    source = ins.sources[0]
    require_defined(worker, warp, pc, source.row, lanes, codes.USED_AS_CONTROL)
    if ins.family == codes.ALLOCATE:
        report(worker.launch, warp, lanes, DYNAMIC_STACK, pc)
    for lane in each(lanes):
        operand = row(warp, source.row)[lane] & source.mask
        if ins.family == codes.ALLOCATE:
            start = _push(worker, warp, lane, pc, operand, ins.stack_align)
            _set_lane(warp, ins.results[0].row, lane, start)
        elif below(operand - bottom, warp.stack_tops[lane]):
            warp.stack_tops[lane] = operand - bottom

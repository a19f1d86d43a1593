"""Run a load: read each element that is used, announce the access, and fill the registers."""

from redlab.lockstep.engine.codes import NO_ROW, ROW_SINK, STRONG, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    add_and_mask,
    all_equal_to,
    each,
    equal_to,
    fill_eight,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import count_ones, has_bit, is_null
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import (
    buffer_of,
    defined_pattern,
    is_surely_defined,
    load_lane,
    read,
    read_eight,
)
from redlab.lockstep.engine.machine.loops import note_polling
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.patterns import GROUP_LANES
from redlab.lockstep.engine.machine.memory.whole_units import load_quads
from redlab.lockstep.engine.machine.program import Instruction, Operand
from redlab.lockstep.engine.machine.registers import extended, row, set_row
from redlab.lockstep.engine.machine.state import Access, Values, Warp, Worker

_NOT_FIRST_OF_FOUR = 0xEEEEEEEE


@inlined
def _read_all(
    values: Ptr[int], start: Ptr[U8], count: int, step: int, size: int, usual: int
) -> int:
    differences = 0
    for index in range(count):
        value = read(start + index * step, size)
        values[index] = value
        differences |= value ^ usual
    return differences


@compiled
def _read_row(
    values: Ptr[int], start: Ptr[U8], count: int, step: int, size: int, usual: int
) -> int:
    """Read scalars that lie `step` bytes apart. Returns the bits in which any differs from `usual`."""
    if step == 0:
        value = read(start, size)
        for index in range(count):
            values[index] = value
        return value ^ usual
    if step == size == 4:  # constants let the commonest case vectorise
        return _read_all(values, start, count, 4, 4, usual)
    return _read_all(values, start, count, step, size, usual)


@inlined
def _load_regular(access: Access, skip: int, values: Values) -> bool:
    """Load an element of an access that has a step. Returns False if any bit is undefined."""
    first = lowest_lane(access.lanes)
    count = count_ones(access.lanes)
    buffer = buffer_of(access, first)
    offset = access.offsets[first] + skip
    bits = values.bits + first
    step = access.step
    size = access.form.size
    if not is_null(buffer.undefined):
        defined = defined_pattern(buffer, size)
        if _read_row(bits, buffer.undefined + offset, count, step, size, defined):
            return False
    _read_row(bits, buffer.data + offset, count, step, size, 0)
    return True


@inlined
def _read_all_groups(
    values: Ptr[int], data: Ptr[U8], offsets: Ptr[int], step: int, size: int
) -> None:
    for lane in range(0, WARP_LANES, GROUP_LANES):
        if step:
            read_eight(values + lane, data + offsets[lane], size)
        else:
            fill_eight(values + lane, read(data + offsets[lane], size))


@compiled
def _read_groups(values: Ptr[int], data: Ptr[U8], offsets: Ptr[int], step: int, size: int) -> None:
    _read_all_groups(values, data, offsets, step, size)


@inlined
def _load_groups(access: Access, skip: int, values: Values) -> bool:
    """Load an element eight lanes at a time. Returns False if any bit is undefined."""
    buffer = buffer_of(access, 0)
    step = access.group_step
    size = access.form.size
    if not is_surely_defined(buffer, access.start, access.end):
        _read_groups(values.bits, buffer.undefined + skip, access.offsets, step, size)
        if not all_equal_to(values.bits, defined_pattern(buffer, size)):
            return False
    if size == 4 and step:  # constants make the commonest cases short
        _read_all_groups(values.bits, buffer.data + skip, access.offsets, 4, 4)
    elif size == 4:
        _read_all_groups(values.bits, buffer.data + skip, access.offsets, 0, 4)
    else:
        _read_groups(values.bits, buffer.data + skip, access.offsets, step, size)
    return True


@inlined
def _gather_all(values: Ptr[int], data: Ptr[U8], offsets: Ptr[int], size: int, usual: int) -> int:
    differences = 0
    for lane in range(WARP_LANES):
        value = read(data + offsets[lane], size)
        values[lane] = value
        differences |= value ^ usual
    return differences


@compiled
def _gather(values: Ptr[int], data: Ptr[U8], offsets: Ptr[int], size: int, usual: int) -> int:
    """Read a scalar at each lane's offset. Returns the bits in which any differs from `usual`.

    In a simple access, the lanes that take no part have valid offsets too.
    """
    if size == 4:
        return _gather_all(values, data, offsets, 4, usual)
    return _gather_all(values, data, offsets, size, usual)


@inlined
def _load_simple(access: Access, skip: int, values: Values) -> bool:
    """Load an element of any simple access. Returns False if any bit is undefined."""
    buffer = buffer_of(access, 0)
    size = access.form.size
    has_quads = access.run_starts & _NOT_FIRST_OF_FOUR == 0
    if has_quads and size == 4 and skip == 0 and load_quads(access, values):
        return True
    if not is_surely_defined(buffer, access.start, access.end):
        defined = defined_pattern(buffer, size)
        if _gather(values.bits, buffer.undefined + skip, access.offsets, size, defined):
            return False
    _gather(values.bits, buffer.data + skip, access.offsets, size, 0)
    return True


@compiled
def extend_signs(values: Values, result: Operand) -> None:
    add_and_mask(values.bits, values.bits, result.sign, result.mask)
    add_and_mask(values.bits, values.bits, -result.sign, -1)
    for lane in each(values.undefined):
        values.undefined_bits[lane] = extended(result, values.undefined_bits[lane])


@compiled
def _load_by_lane(worker: Worker, access: Access, skip: int, values: Values) -> None:
    for lane in each(access.issued & ~access.lanes):
        values.bits[lane] = 0
    for lane in each(access.lanes):
        load_lane(worker, lane, skip, access.form.size, values)


@inlined
def load_element(worker: Worker, access: Access, element: int) -> None:
    """Fill in one element of `access.loaded`. Lanes that are out of bounds read 0."""
    values = access.loaded[element]
    size = access.form.size
    values.undefined = 0
    if access.group_step in (0, size):
        is_done = _load_groups(access, element * size, values)
    elif access.step >= 0:
        is_done = _load_regular(access, element * size, values)
    else:
        is_done = access.is_simple != 0 and _load_simple(access, element * size, values)
    if not is_done:
        _load_by_lane(worker, access, element * size, values)


@inlined
def _load_result(worker: Worker, access: Access, ins: Instruction, element: int) -> None:
    load_element(worker, access, element)
    if ins.results[element].sign:
        extend_signs(access.loaded[element], ins.results[element])


@compiled
def _load_results(worker: Worker, access: Access, ins: Instruction) -> None:
    for element in range(ins.access.count):
        if has_bit(ins.access.used, element * ins.access.size):
            _load_result(worker, access, ins, element)


@compiled
def _set_results(access: Access, ins: Instruction) -> None:
    for element in range(ins.access.count):
        if has_bit(ins.access.used, element * ins.access.size):
            set_row(access.warp, ins.results[element].row, access.loaded[element], access.issued)


@compiled
def load(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    access = resolve(worker, warp, pc, lanes)
    form = ins.access
    if form.used_if != NO_ROW:
        access.unused = (
            equal_to(row(warp, form.used_if), form.unused_when) & ~warp.undefined[form.used_if]
        )
        using_lanes = warp.present & ~access.unused
        if form.is_used_by_warp and using_lanes:
            access.unused = 0
    is_scalar = form.count == 1 and form.used != 0
    if is_scalar:
        _load_result(worker, access, ins, 0)
    else:
        _load_results(worker, access, ins)
    may_poll = (form.flags & STRONG) != 0 and ins.results[0].row != ROW_SINK
    if may_poll and access.lanes:
        note_polling(access)
    events.accessed(worker, access)
    if is_scalar:
        set_row(warp, ins.results[0].row, access.loaded[0], lanes)
    else:
        _set_results(access, ins)

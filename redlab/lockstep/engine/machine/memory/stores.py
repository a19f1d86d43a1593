"""Run a store: pick a winner where lanes share an address, announce the access, and write."""

from redlab.lockstep.engine.codes import LOCAL, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    each,
    equal_to,
    fill_eight,
    highest_lane,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import count_ones, has_bit, is_null
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import (
    buffer_of,
    defined_pattern,
    is_surely_defined,
    read,
    scalar_mask,
    store_undefined,
    undefined_at,
    write,
    write_eight,
)
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.patterns import GROUP_LANES
from redlab.lockstep.engine.machine.randomness import random_below
from redlab.lockstep.engine.machine.registers import get_row
from redlab.lockstep.engine.machine.state import Access, Values, Warp, Worker


@inlined
def sharing_address(access: Access, lane: int) -> int:
    """The lanes that go where this one does. Each thread has its own local memory."""
    if buffer_of(access, lane).space == LOCAL:
        return 1 << lane
    return equal_to(access.addresses, access.addresses[lane]) & access.lanes


@compiled
def differing_from_lowest(access: Access, stored: Ptr[Values], lanes: int) -> int:
    """The lanes that store another value than the lowest does. An undefined one differs from all."""
    lowest = lowest_lane(lanes)
    mask = scalar_mask(access.form.size)
    differing = 0
    for element in range(access.form.count):
        values = stored[element]
        differing |= lanes if has_bit(values.undefined, lowest) else values.undefined & lanes
        for lane in each(lanes):
            differing |= int(((values.bits[lane] ^ values.bits[lowest]) & mask) != 0) << lane
    return differing & ~(1 << lowest)


@compiled
def _pick_winners(worker: Worker, access: Access) -> None:
    if access.is_simple and buffer_of(access, 0).space == LOCAL:
        return
    pending = access.lanes
    while pending:
        rivals = sharing_address(access, lowest_lane(pending))
        pending &= ~rivals
        winner = highest_lane(rivals) if worker.launch.is_reversed else lowest_lane(rivals)
        differing = 0
        if worker.launch.is_hostile:
            differing = differing_from_lowest(access, access.stored, rivals)
        if differing:
            for _ in range(random_below(worker, count_ones(differing))):
                differing &= differing - 1  # drop the lowest
            winner = lowest_lane(differing)
        access.overwritten |= rivals & ~(1 << winner)


@inlined
def _write_all(values: Ptr[int], start: Ptr[U8], count: int, step: int, size: int) -> int:
    """Write scalars `step` bytes apart. Returns the bits that changed, with junk above the size."""
    changed = 0
    for index in range(count):
        changed |= read(start + index * step, size) ^ values[index]
        write(start + index * step, size, values[index])
    return changed


@inlined
def _mark_defined(undefined: Ptr[U8], size: int, pattern: int) -> bool:
    """Mark bytes as written. Returns whether any was not, which is a change whatever it held."""
    changed = 0
    for index in range(size):
        changed |= undefined[index] ^ pattern
        undefined[index] = pattern
    return changed & 0xFF != 0


@compiled
def _write_regular(worker: Worker, access: Access) -> None:
    first = lowest_lane(access.lanes)
    count = count_ones(access.lanes)
    buffer = buffer_of(access, first)
    offset = access.offsets[first]
    step = access.step
    size = access.form.size
    changed = 0
    for element in range(access.form.count):
        values = access.stored[element].bits + first
        start = buffer.data + (offset + element * size)
        if step == size == 4:  # constants let the commonest case vectorise
            changed |= _write_all(values, start, count, 4, 4)
        else:
            changed |= _write_all(values, start, count, step, size)
    has_changed = (changed & scalar_mask(access.form.size)) != 0
    if not is_null(buffer.undefined):
        has_changed |= _mark_defined(buffer.undefined + offset, count * step, -buffer.is_inverted)
    worker.launch.changes += int(has_changed)


@inlined
def _write_groups(worker: Worker, access: Access, size: int) -> None:
    buffer = buffer_of(access, 0)
    has_changed = False
    for lane in range(0, WARP_LANES, GROUP_LANES):
        has_changed |= write_eight(
            buffer.data + access.offsets[lane], size, access.stored[0].bits + lane
        )
    if not is_surely_defined(buffer, access.start, access.end):
        fill_eight(worker.result.bits, defined_pattern(buffer, size))
        for lane in range(0, WARP_LANES, GROUP_LANES):
            has_changed |= write_eight(
                buffer.undefined + access.offsets[lane], size, worker.result.bits
            )
    worker.launch.changes += int(has_changed)


@inlined
def _scatter(access: Access, buffer: Buffer, element: int, size: int) -> int:
    """Write defined values. Returns how many lanes changed memory."""
    values = access.stored[element].bits
    offsets = access.offsets
    skip = element * size
    data = buffer.data
    undefined = buffer.undefined
    defined = defined_pattern(buffer, size)
    mask = scalar_mask(size)
    changes = 0
    for lane in each(access.lanes & ~access.overwritten):
        offset = offsets[lane] + skip
        changed = (read(data + offset, size) ^ values[lane]) & mask
        write(data + offset, size, values[lane])
        if not is_null(undefined):
            changed |= read(undefined + offset, size) ^ defined
            write(undefined + offset, size, defined)
        changes += int(changed != 0)
    return changes


@compiled
def write_by_lane(worker: Worker, access: Access) -> None:
    size = access.form.size
    mask = scalar_mask(access.form.size)
    for element in range(access.form.count):
        values = access.stored[element]
        if access.is_simple and values.undefined == 0:
            buffer = buffer_of(access, 0)
            changes = (
                _scatter(access, buffer, element, 4)
                if size == 4
                else _scatter(access, buffer, element, size)
            )
            access.warp.changes += changes if buffer.space == LOCAL else 0
            worker.launch.changes += 0 if buffer.space == LOCAL else changes
            continue
        for lane in each(access.lanes & ~access.overwritten):
            buffer = buffer_of(access, lane)
            offset = access.offsets[lane] + element * size
            is_change = read(buffer.data + offset, size) != (values.bits[lane] & mask)
            write(buffer.data + offset, size, values.bits[lane])
            if undefined_at(buffer, offset, size):
                is_change = True
                write(buffer.undefined + offset, size, defined_pattern(buffer, size))
            if has_bit(values.undefined & ~values.reported, lane):
                bits = values.undefined_bits[lane]
                origin = values.origins[lane]
                store_undefined(worker.launch, buffer, offset, size, bits, origin)
            if buffer.space == LOCAL:
                access.warp.changes += int(is_change)
            else:
                worker.launch.changes += int(is_change)


@compiled
def store(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    access = resolve(worker, warp, pc, lanes)
    undefined = 0
    for element in range(ins.access.count):
        get_row(warp, ins.sources[element], access.stored[element], lanes)
        undefined |= access.stored[element].undefined
    if not access.is_simple or access.pattern.repeats:
        _pick_winners(worker, access)
    events.accessed(worker, access)
    has_special_lanes = (undefined | access.overwritten) != 0
    if access.group_step == ins.access.size and not has_special_lanes:
        if ins.access.size == 4:  # a constant makes the commonest case short
            _write_groups(worker, access, 4)
        else:
            _write_groups(worker, access, ins.access.size)
    elif access.step > 0 and undefined == 0:
        _write_regular(worker, access)
    else:
        write_by_lane(worker, access)

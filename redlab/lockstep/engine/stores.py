"""st, and conflicts between the lanes of one store."""

from redlab.lockstep.codes import (
    COMPUTED,
    FROM_SHUFFLE,
    GLOBAL,
    HOLDS_FLOATS,
    KIND_SHIFT,
    LOCAL,
    STORE_CONFLICT,
    STRONG,
    USED_IN_STORE,
)
from redlab.lockstep.engine.addressing import as_buffer, read, resolve, write
from redlab.lockstep.engine.heap import random_below
from redlab.lockstep.engine.hints import note_signal
from redlab.lockstep.engine.log import report, trace
from redlab.lockstep.engine.races import track
from redlab.lockstep.engine.registers import (
    origin_of,
    report_undefined,
    row,
    undefined_bits,
    undefined_sources,
)
from redlab.lockstep.engine.releases import break_chain, publish
from redlab.lockstep.engine.stripes import track_stripes
from redlab.lockstep.engine.traffic import count_traffic
from redlab.lockstep.engine.unwritten import store_undefined
from redlab.lockstep.native.jit import compiled, inlined
from redlab.lockstep.native.lanes import each, equal_to
from redlab.lockstep.native.primitives import (
    address,
    copy_bytes,
    count_ones,
    set_bytes,
    trailing_zeros,
)
from redlab.lockstep.native.structs import U8, Ptr
from redlab.lockstep.state import STAGE_BYTES, Instruction, Machine, Warp


@compiled
def _may_be_padding(ins: Instruction, element: int, bits: int, origin: int) -> bool:
    """Padding is whole bytes that were only ever copied, and it never leads a store."""
    if origin & COMPUTED or origin >> KIND_SHIFT & 3 == FROM_SHUFFLE or ins.mode & HOLDS_FLOATS:
        return False
    return (bits & 0x0101010101010101) * 0xFF == bits and (element > 0 or bits & 0xFF == 0)


@compiled
def _store_definedness(m: Machine, warp: Warp, pc: int, lane: int, is_winner: bool) -> None:
    ins = m.code[pc]
    buffer = as_buffer(m.scratch.buffers[lane])
    is_reported = False
    for element in range(ins.count):
        bits = undefined_bits(warp, ins.sources[element], lane) & ins.masks[0]
        if bits == 0 or is_reported:
            continue
        origin = origin_of(warp, ins.sources[element], lane)
        if buffer.space == GLOBAL and not _may_be_padding(ins, element, bits, origin):
            report_undefined(m, warp, lane, pc, origin, USED_IN_STORE)
            is_reported = True
        elif is_winner:
            offset = m.scratch.offsets[lane] + element * ins.size
            store_undefined(m, buffer, offset, ins.size, bits, origin)


@compiled
def _differ(warp: Warp, ins: Instruction, lane: int, other: int) -> bool:
    """Undefined bits do not count: whether they match depends on the schedule."""
    for element in range(ins.count):
        source = ins.sources[element]
        known = ~(undefined_bits(warp, source, lane) | undefined_bits(warp, source, other))
        if (row(warp, source)[lane] ^ row(warp, source)[other]) & known & ins.masks[0]:
            return True
    return False


@compiled
def _pick_winners(m: Machine, warp: Warp, pc: int, lanes: int) -> int:
    """Where lanes share an address, one wins and the others take on its value."""
    ins, scratch = m.code[pc], m.scratch
    winners, pending = 0, lanes
    while pending:
        lowest = trailing_zeros(pending)
        rivals = equal_to(scratch.addresses, scratch.addresses[lowest]) & pending
        pending &= ~rivals
        if as_buffer(scratch.buffers[lowest]).space == LOCAL:
            winners |= rivals
            continue
        dissenters = 0
        for lane in each(rivals):
            dissenters |= int(_differ(warp, ins, lowest, lane)) << lane
        winner = lowest
        if dissenters and not ins.access & STRONG:
            fault = report(m, warp, rivals, STORE_CONFLICT, pc, 0, scratch.regions[lowest])
            fault.address = scratch.addresses[lowest]
            copy_bytes(fault.values, row(warp, ins.sources[0]), 256)
        if dissenters and m.is_hostile:
            for _ in range(random_below(m, count_ones(dissenters))):
                dissenters &= dissenters - 1
            winner = trailing_zeros(dissenters)
        winners |= 1 << winner
        for lane in each(0 if ins.access & STRONG else rivals):
            staged = scratch.staged
            copy_bytes(staged + lane * STAGE_BYTES, staged + winner * STAGE_BYTES, STAGE_BYTES)
    return winners


@compiled
def _track_strong(m: Machine, warp: Warp, pc: int, lanes: int, winners: int) -> None:
    """The winners go last, as their stores do."""
    ins, scratch = m.code[pc], m.scratch
    for group in (lanes & ~winners, winners):
        for lane in each(group):
            buffer = as_buffer(scratch.buffers[lane])
            if m.has_releases and buffer.is_tracked:
                publish(m, warp, lane, ins, buffer, scratch.offsets[lane])
            track(m, warp, pc, 1 << lane, ins.access)
    note_signal(m, warp, ins, trailing_zeros(winners))


@inlined
def _write_all(values: Ptr[int], start: Ptr[U8], count: int, step: int, size: int) -> int:
    """Returns the bits that changed, or-ed together, with junk above the size."""
    changed = 0
    for index in range(count):
        changed |= read(start + index * step, size) ^ values[index]
        write(start + index * step, size, values[index])
    return changed


@compiled
def _store_stripes(m: Machine, warp: Warp, ins: Instruction, lanes: int) -> None:
    first, count, step = trailing_zeros(lanes), count_ones(lanes), m.scratch.step
    buffer, offset = as_buffer(m.scratch.buffers[first]), m.scratch.offsets[first]
    changed = 0
    for element in range(ins.count):
        values, start = row(warp, ins.sources[element]) + first, buffer.data + offset
        if step == ins.size == 4:  # constants let the commonest case vectorise
            changed |= _write_all(values, start, count, 4, 4)
        else:
            changed |= _write_all(values, start + element * ins.size, count, step, ins.size)
    if address(buffer.undefined):
        set_bytes(buffer.undefined + offset, 0, count * step)
    m.changes += int(changed & ins.masks[0] != 0)


@compiled
def _store_by_lane(m: Machine, warp: Warp, pc: int, valid: int, may_collide: bool) -> None:
    ins, scratch, size = m.code[pc], m.scratch, m.code[pc].size
    for element in range(ins.count):
        values = row(warp, ins.sources[element])
        for lane in each(valid):
            write(scratch.staged + (lane * STAGE_BYTES + element * size), size, values[lane])
    winners = _pick_winners(m, warp, pc, valid) if may_collide else valid
    if ins.access & STRONG:
        _track_strong(m, warp, pc, valid, winners)
    else:
        track(m, warp, pc, valid, ins.access)
    for element in range(ins.count):
        for lane in each(winners):
            buffer = as_buffer(scratch.buffers[lane])
            offset = scratch.offsets[lane] + element * size
            value = read(scratch.staged + (lane * STAGE_BYTES + element * size), size)
            is_change = read(buffer.data + offset, size) != value
            if address(buffer.undefined):
                is_change |= read(buffer.undefined + offset, size) != 0
                write(buffer.undefined + offset, size, 0)
            write(buffer.data + offset, size, value)
            if buffer.space == LOCAL:
                warp.changes += int(is_change)
            else:
                m.changes += int(is_change)
            if buffer.has_chains and (element or not ins.access & STRONG):
                break_chain(m, address(buffer.data) + offset)
    for lane in each(valid & undefined_sources(warp, ins)):
        _store_definedness(m, warp, pc, lane, winners >> lane & 1 != 0)


@inlined
def store(m: Machine, warp: Warp, pc: int, lanes: int) -> None:
    ins, valid = m.code[pc], resolve(m, warp, pc, lanes)
    undefined = undefined_sources(warp, ins) & lanes
    if valid:
        may_collide = count_traffic(m, pc, valid)
        if undefined == 0 and track_stripes(m, warp, pc, valid):
            _store_stripes(m, warp, ins, valid)
        else:
            _store_by_lane(m, warp, pc, valid, may_collide)
    if m.max_events:
        trace(m, warp, pc, lanes, row(warp, ins.sources[0]), m.scratch.addresses, undefined)

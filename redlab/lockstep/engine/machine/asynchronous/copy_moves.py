"""Move the bytes of an asynchronous copy, as accesses that the checks see like any others."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, fill, fill_ramp, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    copy_bytes,
    has_bit,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, scratch_of
from redlab.lockstep.engine.machine.buffers import load_lane
from redlab.lockstep.engine.machine.compute import evaluate
from redlab.lockstep.engine.machine.memory.addressing import begin_resolving, simplify
from redlab.lockstep.engine.machine.memory.lazy_copies import copy_pages
from redlab.lockstep.engine.machine.memory.loads import load_element
from redlab.lockstep.engine.machine.memory.stores import write_by_lane
from redlab.lockstep.engine.machine.memory.whole_units import load_units, store_units
from redlab.lockstep.engine.machine.program import AccessForm, Instruction
from redlab.lockstep.engine.machine.registers import mark_undefined
from redlab.lockstep.engine.machine.state import Access, Values, Warp, Worker

_FORM_BYTES = size_of(AccessForm)


@inlined
def _width_of(worker: Worker, end: CopyEnd) -> int:
    form = worker.program.code[end.pc].access
    return form.size * form.count


@compiled
def begin_with_own_form(worker: Worker, warp: Warp, pc: int, lanes: int) -> Access:
    """Begin the worker's access, with a form that is free to change."""
    access = begin_resolving(worker, warp, pc, lanes)
    form = scratch_of(worker).form
    copy_bytes(form, access.form, _FORM_BYTES)
    access.form = form
    return access


@inlined
def begin_access(worker: Worker, end: CopyEnd, lanes: int) -> Access:
    access = begin_with_own_form(worker, end.copy.warp, end.pc, lanes)
    access.form.flags = end.flags
    fill(access.buffers, address(end.buffer), lanes)
    return access


@compiled
def access_part(worker: Worker, end: CopyEnd, lanes: int, skip: int) -> Access:
    """Make the worker's access the part of a copy that starts `skip` bytes into one end.

    A bulk copy is spread over all lanes of the warp, and takes several such accesses.
    """
    width = _width_of(worker, end)
    lane = lowest_lane(lanes)
    if end.size > width:
        access = begin_access(worker, end, lowest_bits(min((end.size - skip) // width, WARP_LANES)))
        access.step = width
        fill_ramp(access.addresses, end.addresses[lane] + skip, width)
        fill_ramp(access.offsets, end.offsets[lane] + skip, width)
        fill(access.regions, end.regions[lane], access.lanes)
    else:
        access = begin_access(worker, end, lanes)
        access.form.used = lowest_bits(end.size)
        blend(access.addresses, end.addresses, lanes)
        blend(access.offsets, end.offsets, lanes)
        blend(access.regions, end.regions, lanes)
    access.form.issuers = lanes
    if end.size == width:
        simplify(worker, access)
    if end.size and not is_null(worker.launch.sample):
        copy_pages(worker.launch, access)
    return access


@compiled
def copy_values(target: Values, source: Values, lanes: int) -> None:
    blend(target.bits, source.bits, lanes)
    target.undefined = 0
    target.reported = 0
    for lane in each(source.undefined & lanes):
        mark_undefined(target, lane, source.undefined_bits[lane], source.origins[lane])


@compiled
def _load_tail(worker: Worker, access: Access, element: int, size: int) -> None:
    """Load an element of which only the first `size` bytes come from the source. The rest is 0."""
    values = access.loaded[element]
    byte = worker.result
    values.undefined = 0
    for lane in each(access.lanes):
        values.bits[lane] = 0
        undefined = 0
        for index in range(size):
            byte.undefined = 0
            load_lane(worker, lane, element * access.form.size + index, 1, byte)
            values.bits[lane] |= byte.bits[lane] << (8 * index)
            if byte.undefined:
                undefined |= byte.undefined_bits[lane] << (8 * index)
                mark_undefined(values, lane, undefined, byte.origins[lane])


@compiled
def _fetch(worker: Worker, copy: AsyncCopy, lanes: int, skip: int) -> None:
    """Leave what is to be written in the `stored` of the worker's access."""
    access = worker.access
    form = worker.program.code[copy.target.pc].access
    if copy.kind == codes.ASYNC_STORE:
        for element in range(form.count):
            copy_values(access.stored[element], copy.payload[element], lanes)
        return
    access_part(worker, copy.source, lanes, skip)
    for element in range(0 if load_units(access) else form.count):
        available = copy.source.size - element * form.size
        if available >= form.size:
            load_element(worker, access, element)
        else:
            _load_tail(worker, access, element, available)
    if copy.source.size:
        events.accessed(worker, access)
    for element in range(form.count):
        copy_values(access.stored[element], access.loaded[element], access.lanes)


@compiled
def reduce_into(worker: Worker, access: Access, arithmetic: Instruction) -> None:
    old = access.loaded[0]
    new = access.stored[0]
    issuer = lowest_lane(access.form.issuers)
    blend(access.operands, new.bits, access.lanes)
    load_element(worker, access, 0)
    for lane in each((old.undefined | new.undefined) & access.lanes):
        origin = new.origins[lane] if has_bit(new.undefined, lane) else old.origins[lane]
        events.undefined_used(worker, access.warp, access.pc, issuer, origin, codes.USED_IN_ATOMIC)
    old.undefined = 0
    new.undefined = 0
    for lane in each(access.lanes):
        new.bits[lane] = evaluate(arithmetic, old.bits[lane], new.bits[lane], 0, 0)


@inlined
def write_part(worker: Worker, access: Access) -> None:
    if not store_units(worker, access):
        write_by_lane(worker, access)


@compiled
def move_range(worker: Worker, copy: AsyncCopy, lanes: int) -> None:
    """Move these lanes' part of a copy that has no tensor map."""
    for skip in range(0, copy.target.size, WARP_LANES * _width_of(worker, copy.target)):
        _fetch(worker, copy, lanes, skip)
        access = access_part(worker, copy.target, lanes, skip)
        if access.form.flags & codes.UPDATES:
            reduce_into(worker, access, worker.program.code[access.pc].combines[0])
        events.accessed(worker, access)
        write_part(worker, access)

"""Move the bytes of a box, in pieces of which 32 make one access. box_issue.py has the words."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import add_and_mask, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import is_null, lowest_bits
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, scratch_of
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT
from redlab.lockstep.engine.machine.asynchronous.copy_moves import (
    begin_access,
    copy_values,
    reduce_into,
    write_part,
)
from redlab.lockstep.engine.machine.memory.addressing import simplify
from redlab.lockstep.engine.machine.memory.lazy_copies import copy_pages
from redlab.lockstep.engine.machine.memory.loads import load_element
from redlab.lockstep.engine.machine.memory.swizzles import swizzled
from redlab.lockstep.engine.machine.memory.whole_units import load_units
from redlab.lockstep.engine.machine.state import Access, Worker

_WORD_BYTES = 4
_F32_EXPONENT = 0x7F800000
_TF32_PADDING = 13  # bits


@inlined
def skip_in_shared(copy: AsyncCopy, near: CopyEnd, row: int, byte: int) -> int:
    """How far a byte of one of a box's rows lies past the box's start in shared memory."""
    start = near.offsets[lowest_lane(copy.lanes)]
    return swizzled(start + row * copy.box.pitch + byte, copy.box.span, 0) - start


@compiled
def _access_pieces(worker: Worker, end: CopyEnd, skips: Ptr[int], count: int, width: int) -> Access:
    lane = lowest_lane(end.copy.lanes)
    access = begin_access(worker, end, lowest_bits(count))
    form = access.form
    form.size = _WORD_BYTES if width == BULK_UNIT else width
    form.count = width // form.size
    form.used = lowest_bits(width)
    form.issuers = end.copy.lanes
    add_and_mask(access.addresses, skips, end.addresses[lane], -1)
    add_and_mask(access.offsets, skips, end.offsets[lane], -1)
    fill(access.regions, end.regions[lane], access.lanes)
    simplify(worker, access)
    if not is_null(worker.launch.sample):
        copy_pages(worker.launch, access)
    return access


@compiled
def _round_to_tf32(bits: Ptr[int]) -> None:
    for lane in range(WARP_LANES):
        single = bits[lane]
        half_way = lowest_bits(_TF32_PADDING - 1) + ((single >> _TF32_PADDING) & 1)
        if single & _F32_EXPONENT != _F32_EXPONENT:
            bits[lane] = (single + half_way) & ~lowest_bits(_TF32_PADDING)


@compiled
def _move_pieces(worker: Worker, copy: AsyncCopy, count: int, width: int) -> None:
    scratch = scratch_of(worker)
    is_load = copy.kind == codes.BULK_TRACKED
    reads = scratch.far_skips if is_load else scratch.near_skips
    writes = scratch.near_skips if is_load else scratch.far_skips
    access = _access_pieces(worker, copy.source, reads, count, width)
    for element in range(0 if load_units(access) else access.form.count):
        load_element(worker, access, element)
    events.accessed(worker, access)
    for element in range(access.form.count):
        copy_values(access.stored[element], access.loaded[element], access.lanes)
        if is_load and copy.box.rounds_to_tf32:
            _round_to_tf32(access.stored[element].bits)
    _access_pieces(worker, copy.target, writes, count, width)
    if access.form.flags & codes.UPDATES:
        reduce_into(worker, access, worker.program.code[access.pc].combines[copy.box.element])
    events.accessed(worker, access)
    write_part(worker, access)


@compiled
def _move_columns(worker: Worker, copy: AsyncCopy, start: int, end: int, width: int) -> None:
    """Move the bytes from `start` up to `end` of each run, in pieces of this width."""
    scratch = scratch_of(worker)
    box = copy.box
    near = copy.target if copy.kind == codes.BULK_TRACKED else copy.source
    count = 0
    for index in range(box.run_count):
        run = box.runs[index]
        for byte in range(start, end, width):
            scratch.far_skips[count] = run.skip + byte
            scratch.near_skips[count] = skip_in_shared(copy, near, run.row, box.lead + byte)
            count += 1
            if count == WARP_LANES:
                _move_pieces(worker, copy, count, width)
                count = 0
        # Runs may overlap, and the lanes of one reduction must not.
        is_last = index + 1 == box.run_count
        if count and (is_last or box.runs[index + 1].skip + start < run.skip + end):
            _move_pieces(worker, copy, count, width)
            count = 0


@compiled
def _fill(worker: Worker, copy: AsyncCopy) -> None:
    """Give all of a box in shared memory the value of what lies outside the tensor."""
    skips = scratch_of(worker).near_skips
    box = copy.box
    row_units = box.row_bytes // BULK_UNIT
    for first in range(0, box.rows * row_units, WARP_LANES):
        count = min(box.rows * row_units - first, WARP_LANES)
        for lane in range(count):
            row = (first + lane) // row_units
            unit = (first + lane) % row_units
            skips[lane] = skip_in_shared(copy, copy.target, row, BULK_UNIT * unit)
        access = _access_pieces(worker, copy.target, skips, count, BULK_UNIT)
        for element in range(access.form.count):
            fill(access.stored[element].bits, box.filler, access.lanes)
            access.stored[element].undefined = 0
        events.accessed(worker, access)
        write_part(worker, access)


@compiled
def move_box(worker: Worker, copy: AsyncCopy) -> None:
    box = copy.box
    is_load = copy.kind == codes.BULK_TRACKED
    run_bytes = copy.source.run_bytes if is_load else copy.target.run_bytes
    if is_load and box.run_count * run_bytes < copy.bytes:
        _fill(worker, copy)
    in_units = 0 if copy.target.flags & codes.UPDATES else run_bytes - run_bytes % BULK_UNIT
    _move_columns(worker, copy, 0, in_units, BULK_UNIT)
    _move_columns(worker, copy, in_units, run_bytes, box.element_bytes)

"""Place the ends of a copy through a tensor map (PTX ISA 5.5.3).

Such a copy moves a *box*: some rows, which lie one after another in shared memory, and apart in
global memory. The part of a row that is within the tensor is a *run*.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.heap import allocate, release
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    copy_bytes,
    is_aligned,
    pointer_to,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import (
    AsyncCopy,
    BoxRun,
    CopyBox,
    CopyEnd,
    scratch_of,
)
from redlab.lockstep.engine.machine.asynchronous.copy_ends import (
    BULK_UNIT,
    FIRST_VALUE,
    address_of,
    in_block,
    locate_range,
    take_place,
)
from redlab.lockstep.engine.machine.asynchronous.copy_moves import access_part, begin_with_own_form
from redlab.lockstep.engine.machine.asynchronous.mbarriers import operand_of
from redlab.lockstep.engine.machine.buffers import undefined_at
from redlab.lockstep.engine.machine.faults import cause, report_address
from redlab.lockstep.engine.machine.map_layout import (
    MAP_BYTES,
    StoredMap,
    element_bytes,
    has_known_codes,
    holds_tf32,
    is_supported,
    is_well_formed,
    swizzle_span,
)
from redlab.lockstep.engine.machine.memory.addressing import OUT_OF_BOUNDS
from redlab.lockstep.engine.machine.memory.loads import load_element
from redlab.lockstep.engine.machine.state import Fault, Worker

MAP_IN_WRONG_SPACE = cause("tensor map in the wrong space")
MAP_UNDEFINED = cause("tensor map undefined")
MAP_NOT_SUPPORTED = cause("tensor map not supported")
MAP_MALFORMED = cause("tensor map malformed")
RANKS_DIFFER = cause("tensor map of another rank")
BAD_REDUCTION = cause("tensor map cannot be reduced so")
BOX_MISALIGNED = cause("box misaligned")
STORE_BEFORE_TENSOR = cause("box is stored before its tensor")

_NAN_BITS = 0x7FF77FF7  # a NaN in every format, for each word that a GPU fills with one
_RUN_BYTES = size_of(BoxRun)
_as_run = pointer_to(BoxRun)


@compiled
def _report(worker: Worker, copy: AsyncCopy, problem: int) -> Fault:
    """Report a fault of a copy's tensor map. The fault's `values` have the map's bytes."""
    lane = lowest_lane(copy.lanes)
    end = copy.map
    fault = report_address(
        worker.launch,
        copy.warp,
        copy.lanes,
        problem,
        end.pc,
        end.regions[lane],
        end.addresses[lane],
    )
    copy_bytes(fault.values, scratch_of(worker).tensor, MAP_BYTES)
    return fault


@compiled
def _read_map(worker: Worker, copy: AsyncCopy) -> bool:
    """Read a copy's tensor map into the worker's scratch. Returns False if that is impossible."""
    end = copy.map
    lane = lowest_lane(copy.lanes)
    begin_with_own_form(worker, copy.warp, end.pc, copy.lanes)
    generic = address_of(worker, copy.warp, end.pc, lane)
    if locate_range(worker, lane, generic, MAP_BYTES) < MAP_BYTES:
        return False
    take_place(worker, end, copy.lanes, MAP_BYTES)
    if end.buffer.space in (codes.SHARED, codes.LOCAL):
        _report(worker, copy, MAP_IN_WRONG_SPACE)
        return False
    access = access_part(worker, end, copy.lanes, 0)
    for element in range(access.form.count):
        load_element(worker, access, element)
    events.accessed(worker, access)
    for skip in range(0, MAP_BYTES, 8):
        if undefined_at(end.buffer, end.offsets[lane] + skip, 8):
            _report(worker, copy, MAP_UNDEFINED)
            return False
    tensor = as_bytes(address(scratch_of(worker).tensor))
    copy_bytes(tensor, end.buffer.data + end.offsets[lane], MAP_BYTES)
    return True


@inlined
def _coordinate(worker: Worker, copy: AsyncCopy, axis: int) -> int:
    lane = lowest_lane(copy.lanes)
    return operand_of(worker, copy.warp, copy.target.pc, FIRST_VALUE + axis, lane)


@compiled
def _problem_with(worker: Worker, copy: AsyncCopy, tensor: StoredMap) -> int:
    """Why a copy cannot go through its map, or 0 if it can."""
    ins = worker.program.code[copy.target.pc]
    if not has_known_codes(tensor):
        return MAP_MALFORMED
    if not is_supported(tensor):
        return MAP_NOT_SUPPORTED
    if not is_well_formed(tensor):
        return MAP_MALFORMED
    if tensor.last_dimension + 1 != ins.group.dimensions:
        return RANKS_DIFFER
    if ins.access.flags & codes.UPDATES and ins.combines[tensor.element].family != codes.COMPUTE:
        return BAD_REDUCTION
    if not is_aligned(_coordinate(worker, copy, 0) * element_bytes(tensor), BULK_UNIT):
        return BOX_MISALIGNED
    for axis in range(ins.group.dimensions):
        if copy.kind == codes.BULK_GROUP and _coordinate(worker, copy, axis) < 0:
            return STORE_BEFORE_TENSOR
    return 0


@inlined
def _extent(tensor: StoredMap, axis: int) -> int:
    """How many elements a box has along one of the slower dimensions."""
    return (tensor.box[axis] + tensor.steps[axis] - 1) // tensor.steps[axis]


@compiled
def _measure(box: CopyBox, tensor: StoredMap) -> None:
    box.element = tensor.element
    box.element_bytes = element_bytes(tensor)
    box.row_bytes = tensor.box[0] * box.element_bytes
    box.span = swizzle_span(tensor)
    box.pitch = max(box.row_bytes, box.span)  # a shorter row still takes a whole span
    box.filler = _NAN_BITS if tensor.fills_with_nan else 0
    box.rounds_to_tf32 = int(holds_tf32(tensor))
    box.rows = 1
    for axis in range(1, tensor.last_dimension + 1):
        box.rows *= _extent(tensor, axis)


@compiled
def _sort_runs(box: CopyBox) -> None:
    """Shell's sort. The runs are in order already, unless the map's strides are not."""
    runs = box.runs
    gap = box.run_count
    while gap > 1:
        gap = max(gap // 3, 1)
        for start in range(gap, box.run_count):
            skip = runs[start].skip
            row = runs[start].row
            index = start
            while index >= gap and runs[index - gap].skip > skip:
                copy_bytes(runs[index], runs[index - gap], _RUN_BYTES)
                index -= gap
            runs[index].skip = skip
            runs[index].row = row


@compiled
def _list_runs(worker: Worker, copy: AsyncCopy, tensor: StoredMap) -> int:
    """Give each run of a box its address, as its `skip`. Returns how many bytes each has."""
    box = copy.box
    left = _coordinate(worker, copy, 0)
    first = max(left, 0)
    end = min(left + tensor.box[0], tensor.sizes[0])
    box.lead = (first - left) * box.element_bytes
    box.run_count = 0
    for row in range(box.rows if first < end else 0):
        generic = tensor.address + first * box.element_bytes
        is_inside = True
        rest = row
        for axis in range(1, tensor.last_dimension + 1):
            index = (
                _coordinate(worker, copy, axis) + rest % _extent(tensor, axis) * tensor.steps[axis]
            )
            is_inside &= 0 <= index < tensor.sizes[axis]
            generic += index * tensor.strides[axis - 1]
            rest //= _extent(tensor, axis)
        if is_inside:
            box.runs[box.run_count].skip = generic
            box.runs[box.run_count].row = row
            box.run_count += 1
    _sort_runs(box)
    return (end - first) * box.element_bytes


@compiled
def _place_runs(worker: Worker, copy: AsyncCopy, end: CopyEnd, run_bytes: int) -> None:
    """Make the runs that are in bounds one end of a copy, and drop the rest."""
    box = copy.box
    lane = lowest_lane(copy.lanes)
    kept = 0
    for index in range(box.run_count):
        generic = box.runs[index].skip
        access = begin_with_own_form(worker, copy.warp, end.pc, copy.lanes)
        if locate_range(worker, lane, generic, run_bytes) < run_bytes:
            continue
        if kept == 0:
            take_place(worker, end, copy.lanes, run_bytes)
        if access.regions[lane] != end.regions[lane]:  # it has left its array, and met another
            region = end.regions[lane]
            report_address(
                worker.launch, copy.warp, copy.lanes, OUT_OF_BOUNDS, end.pc, region, generic
            )
            continue
        box.runs[kept].skip = generic - end.addresses[lane]
        box.runs[kept].row = box.runs[index].row
        end.size = box.runs[kept].skip + run_bytes
        kept += 1
    box.run_count = kept
    end.is_in_runs = 1


@compiled
def _make_room(worker: Worker, box: CopyBox) -> bool:
    if box.capacity < box.rows:
        release(worker.launch.heap, address(box.runs))
        box.runs = _as_run(allocate(worker.launch.heap, box.rows * _RUN_BYTES))
        box.capacity = box.rows if address(box.runs) else 0
    return box.capacity >= box.rows


@compiled
def place_box(worker: Worker, copy: AsyncCopy, rank: int) -> bool:
    """Place a new copy's map and both its ends. Returns False if its thread cannot go on."""
    tensor = scratch_of(worker).tensor
    box = copy.box
    lane = lowest_lane(copy.lanes)
    if not _read_map(worker, copy):
        copy.map.size = 0
        return False
    problem = _problem_with(worker, copy, tensor)
    if problem:
        fault = _report(worker, copy, problem)
        fault.index = _coordinate(worker, copy, 0)
        return False
    _measure(box, tensor)
    is_load = copy.kind == codes.BULK_TRACKED
    near = copy.target if is_load else copy.source
    far = copy.source if is_load else copy.target
    size = box.rows * box.pitch
    begin_with_own_form(worker, copy.warp, near.pc, copy.lanes)
    generic = in_block(copy.warp.block, address_of(worker, copy.warp, near.pc, lane), rank)
    if locate_range(worker, lane, generic, size) < size or not _make_room(worker, box):
        return False
    take_place(worker, near, copy.lanes, size)
    _place_runs(worker, copy, far, _list_runs(worker, copy, tensor))
    copy.bytes = box.rows * box.row_bytes
    if far.flags & codes.UPDATES:
        far.flags = (far.flags & ~codes.SIZE) | (
            trailing_zeros(box.element_bytes) << codes.SIZE_SHIFT
        )
    return True

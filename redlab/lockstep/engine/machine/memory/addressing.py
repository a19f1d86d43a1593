"""Turn an instruction's addresses into an Access. Every access to memory passes this bounds check."""

from redlab.lockstep.engine.codes import (
    ALL_LANES,
    ASK_REGION,
    GENERIC,
    GLOBAL,
    GLOBAL_SHIFT,
    GLOBAL_START,
    LOCAL,
    PARAMETER,
    RANK_FIELD,
    RANK_SHIFT,
    SHARED,
    UPDATES,
    USED_AS_ADDRESS,
    WARP_LANES,
    WINDOW_SHIFT,
    WRITES,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    add_and_mask,
    each,
    equal_to,
    fill,
    is_shifted_by,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import (
    address,
    below,
    has_bit,
    is_aligned,
    is_null,
    leading_zeros,
    lowest_bits,
    shift_right,
)
from redlab.lockstep.engine.machine.device_state import DeviceState, Region, ask_host
from redlab.lockstep.engine.machine.faults import cause, report_address
from redlab.lockstep.engine.machine.memory.lazy_copies import copy_pages
from redlab.lockstep.engine.machine.memory.patterns import FARTHEST, pattern_of
from redlab.lockstep.engine.machine.program import AccessForm, Instruction
from redlab.lockstep.engine.machine.registers import require_defined, row
from redlab.lockstep.engine.machine.residency import cluster_block
from redlab.lockstep.engine.machine.state import HABITS, Access, Warp, Worker

OUT_OF_BOUNDS = cause("out of bounds")
READ_ONLY = cause("read only")
MISALIGNED = cause("misaligned")


@compiled
def _claimed_region(device: DeviceState, generic: int) -> int:
    low = 0
    high = device.claim_count
    while low < high:
        middle = (low + high) // 2
        if device.claims[middle].low <= generic:
            low = middle + 1
        else:
            high = middle
    if low > 0 and generic < device.claims[low - 1].high:
        return device.claims[low - 1].region
    return ask_host(device, ASK_REGION, generic, 0)


@inlined
def _region_number(device: DeviceState, generic: int) -> int:
    """The region whose address range this is, in bounds or not. Region 0 is empty."""
    number = device.small_regions + shift_right(generic - GLOBAL_START, GLOBAL_SHIFT)
    if number < device.windowed_regions:
        return number
    is_in_small_space = SHARED <= (generic >> WINDOW_SHIFT) <= PARAMETER
    if is_in_small_space:
        number = (generic & lowest_bits(WINDOW_SHIFT)) >> device.small_shift
        return number if number < device.small_regions else 0
    return _claimed_region(device, generic)


@compiled
def _are_members(region: Region, inside: int, byte_mask: int) -> bool:
    for byte in each(byte_mask):
        if region.members[inside + byte] == 0:
            return False
    return True


@inlined
def locate(worker: Worker, lane: int, generic: int, byte_mask: int) -> bool:
    """Fill in where one lane of the worker's access goes. Returns whether it is in bounds."""
    access = worker.access
    device = worker.device
    is_remote = device.has_remote_addresses and (generic >> WINDOW_SHIFT) == SHARED
    rank_field = generic & RANK_FIELD if is_remote else 0
    warp = access.warp
    number = _region_number(device, generic - rank_field)
    region = device.regions[number]
    inside = generic - rank_field - region.start
    offset = region.offset + inside
    buffer = region.buffer
    if rank_field:
        rank = (rank_field >> RANK_SHIFT) - 1
        buffer = warp.block.shared
        access.remote |= 1 << lane
        if rank < worker.launch.cluster_blocks and region.space == SHARED:
            buffer = cluster_block(warp.block.cluster, rank).shared
        else:
            inside = -1
    elif region.space == SHARED:
        buffer = warp.block.shared
    elif region.space == LOCAL:
        offset += lane * worker.launch.local_bytes
        buffer = warp.local
    access.addresses[lane] = generic
    access.regions[lane] = number
    access.buffers[lane] = address(buffer)
    access.offsets[lane] = offset
    size = warp.stack_tops[lane] if number == device.stack_region else region.size
    width = 64 - leading_zeros(byte_mask)
    if not below(inside, size) or inside + width > size:
        return False
    return is_null(region.members) or _are_members(region, inside, byte_mask)


@inlined
def _is_in_space(region: Region, space: int) -> bool:
    """Whether an access to this space can reach a region.

    The window of kernel parameters lies within the global one (PTX ISA 6.4.1.1).
    """
    return space in (GENERIC, region.space) or (space == GLOBAL and region.space == PARAMETER)


@inlined
def _window(form: AccessForm) -> int:
    return 0 if form.space == GLOBAL else form.space << WINDOW_SHIFT


@inlined
def generic_address(ins: Instruction, base: int) -> int:
    return ((base + ins.access.displacement) & ins.address.mask) + _window(ins.access)


@compiled
def _resolve_simple(worker: Worker, ins: Instruction) -> bool:
    """Resolve all lanes at once. Returns False unless their addresses are valid, in one region."""
    access = worker.access
    form = ins.access
    lanes = worker.access.issued
    addresses = access.addresses
    offsets = access.offsets
    width = form.size * form.count
    bases = row(access.warp, ins.address.row)
    first = generic_address(ins, bases[lowest_lane(lanes)])
    add_and_mask(offsets, bases, form.displacement, ins.address.mask)
    add_and_mask(offsets, offsets, _window(form) - first, -1)
    if lanes != ALL_LANES:
        fill(offsets, 0, ALL_LANES & ~lanes)  # so that no step below needs a mask
    pattern = pattern_of(worker, offsets, lanes, width)
    number = _region_number(worker.device, first)
    region = worker.device.regions[number]
    low = first + pattern.low - region.start
    span = pattern.high - pattern.low
    is_near = below(low, region.size) and below(span, FARTHEST)
    if not is_near or low + span + width > region.size:
        return False
    if form.space != region.space and form.space != GENERIC:
        return False
    if not is_null(region.members):  # a strided view has gaps
        return False
    if form.flags & WRITES and not region.is_writable:
        return False
    if not is_aligned(first | pattern.bits, form.align):
        return False
    if region.space == LOCAL and form.flags & UPDATES:  # checks/addresses.py reports it
        return False
    access.is_simple = 1
    access.pattern = pattern
    access.run_starts = pattern.run_starts
    access.start = region.offset + low
    access.end = region.offset + low + span + width
    add_and_mask(addresses, pattern.deltas, first, -1)
    add_and_mask(offsets, pattern.deltas, first - region.start + region.offset, -1)
    buffer = access.warp.block.shared if region.space == SHARED else region.buffer
    if form.used != lowest_bits(width):
        access.widened = lanes
    if region.space == LOCAL:
        buffer = access.warp.local
        each_lane = worker.launch.local_bytes
        for lane in range(WARP_LANES):
            offsets[lane] += lane * each_lane
    elif not access.widened and is_aligned(first, width):
        access.step = pattern.step
        access.group_step = pattern.group_step
        if lanes == ALL_LANES:
            habit = worker.habits[access.pc % HABITS]
            habit.form = form
            habit.pattern = pattern
            habit.serial = pattern.serial
            habit.least = bases[0] - low
            habit.room = region.size - span - width
            habit.to_address = first - bases[0]
            habit.to_offset = habit.to_address - region.start + region.offset
            habit.region = number
            habit.buffer = region.buffer
    fill(access.regions, number, ALL_LANES)
    fill(access.buffers, address(buffer), ALL_LANES)
    return True


@inlined
def _resolve_by_habit(worker: Worker, ins: Instruction, filled_for: int) -> bool:
    """Resolve a whole warp that keeps to its instruction's last pattern and region, and is aligned."""
    access = worker.access
    form = ins.access
    habit = worker.habits[access.pc % HABITS]
    if address(habit.form) != address(form) or access.issued != ALL_LANES:
        return False
    pattern = habit.pattern
    bases = row(access.warp, ins.address.row)
    base = bases[0]
    is_aligned_alike = is_aligned(base + habit.to_address, max(pattern.width, form.align))
    if pattern.serial != habit.serial or below(habit.room, base - habit.least):
        return False
    if not (is_aligned_alike and is_shifted_by(bases, pattern.deltas, base)):
        return False
    access.is_simple = 1
    access.pattern = pattern
    access.run_starts = pattern.run_starts
    access.step = pattern.step
    access.group_step = pattern.group_step
    access.start = base + habit.to_offset + pattern.low
    access.end = base + habit.to_offset + pattern.high + pattern.width
    add_and_mask(access.addresses, bases, habit.to_address, -1)
    add_and_mask(access.offsets, bases, habit.to_offset, -1)
    buffer = access.warp.block.shared if is_null(habit.buffer) else habit.buffer
    access.filled_for = address(buffer)
    if filled_for != address(buffer):
        fill(access.buffers, address(buffer), ALL_LANES)
    if filled_for == 0 or access.regions[0] != habit.region:
        fill(access.regions, habit.region, ALL_LANES)
    return True


@inlined
def _resolve_lane(worker: Worker, lane: int, generic: int) -> None:
    access = worker.access
    form = worker.access.form
    is_in_bounds = locate(worker, lane, generic, form.used)
    number = access.regions[lane]
    whole = lowest_bits(form.size * form.count)
    region = worker.device.regions[number]
    is_too_far = has_bit(access.remote, lane) and not form.reaches_cluster
    is_in_bounds = is_in_bounds and _is_in_space(region, form.space) and not is_too_far
    writes_read_only = (form.flags & WRITES) != 0 and not region.is_writable
    if not is_in_bounds or writes_read_only:
        problem = READ_ONLY if is_in_bounds else OUT_OF_BOUNDS
        report_address(worker.launch, access.warp, 1 << lane, problem, access.pc, number, generic)
        access.lanes &= ~(1 << lane)
    elif form.used != whole and locate(worker, lane, generic, whole):
        access.widened |= 1 << lane


@compiled
def resolve_lane(worker: Worker, lane: int, generic: int) -> None:
    """Resolve one lane of an access that `begin_resolving` began. Out of bounds, it drops out."""
    _resolve_lane(worker, lane, generic)


@compiled
def _resolve_by_lane(worker: Worker, ins: Instruction) -> None:
    access = worker.access
    for lane in each(access.issued):
        _resolve_lane(worker, lane, generic_address(ins, row(access.warp, ins.address.row)[lane]))


@inlined
def begin_resolving(worker: Worker, warp: Warp, pc: int, lanes: int) -> Access:
    access = worker.access
    access.warp = warp
    access.pc = pc
    access.form = worker.program.code[pc].access
    access.issued = lanes
    access.lanes = lanes
    access.widened = 0
    access.unused = 0
    access.overwritten = 0
    access.failed = 0
    access.first_turn = 0
    access.remote = 0
    access.is_simple = 0
    access.filled_for = 0
    access.step = -1
    access.group_step = -1
    return access


@inlined
def resolve(worker: Worker, warp: Warp, pc: int, lanes: int) -> Access:
    """Make the worker's access that of an instruction. One with a step is aligned, and not local."""
    ins = worker.program.code[pc]
    require_defined(worker, warp, pc, ins.address.row, lanes, USED_AS_ADDRESS)
    filled_for = worker.access.filled_for
    access = begin_resolving(worker, warp, pc, lanes)
    if not _resolve_by_habit(worker, ins, filled_for):
        if worker.launch.avoids_shortcuts or not _resolve_simple(worker, ins):
            _resolve_by_lane(worker, ins)
    if not is_null(worker.launch.sample):
        copy_pages(worker.launch, access)
    return access


@compiled
def resolve_at_once(worker: Worker) -> bool:
    """Resolve an access that has been begun, unless any lane would need a report or a closer look."""
    access = worker.access
    ins = worker.program.code[access.pc]
    is_defined = access.warp.undefined[ins.address.row] & access.issued == 0
    return is_defined and not worker.launch.avoids_shortcuts and _resolve_simple(worker, ins)


@compiled
def simplify(worker: Worker, access: Access) -> None:
    """Make an access simple if it can be. It is resolved by hand, in bounds and in one buffer."""
    lanes = access.lanes
    lowest = lowest_lane(lanes)
    region = access.regions[lowest]
    first = access.offsets[lowest]
    width = access.form.size * access.form.count
    is_whole = access.form.used == lowest_bits(width)
    if worker.launch.avoids_shortcuts or lanes & ~equal_to(access.regions, region) or not is_whole:
        return
    deltas = worker.source_lanes  # no collective is under way
    fill(access.offsets, first, ALL_LANES & ~lanes)
    add_and_mask(deltas, access.offsets, -first, -1)
    pattern = pattern_of(worker, deltas, lanes, width)
    if below(pattern.high - pattern.low, FARTHEST):
        access.is_simple = 1
        access.pattern = pattern
        access.run_starts = pattern.run_starts
        access.start = first + pattern.low
        access.end = first + pattern.high + width
        fill(access.regions, region, ALL_LANES)
        fill(access.buffers, access.buffers[lowest], ALL_LANES)

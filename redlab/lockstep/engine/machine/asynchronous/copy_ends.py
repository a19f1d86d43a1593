"""Work out where one end of an asynchronous copy lies, and check its bounds."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit, is_aligned, is_null, lowest_bits
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import report_address
from redlab.lockstep.engine.machine.memory.addressing import (
    MISALIGNED,
    generic_address,
    resolve_lane,
)
from redlab.lockstep.engine.machine.registers import require_defined, row
from redlab.lockstep.engine.machine.state import Block, Warp, Worker

BULK_UNIT = 16  # bytes
SIZE, MULTICAST_MASK, FIRST_VALUE = range(3)  # the sources of a copy's target; a source has a SIZE


@compiled
def take_place(worker: Worker, end: CopyEnd, lanes: int, size: int) -> None:
    """Set one end of a copy to where the worker's access has been resolved to go."""
    access = worker.access
    end.buffer = buffer_of(access, lowest_lane(lanes))
    end.size = size
    end.run_bytes = size
    blend(end.addresses, access.addresses, lanes)
    blend(end.offsets, access.offsets, lanes)
    blend(end.regions, access.regions, lanes)


@compiled
def address_of(worker: Worker, warp: Warp, pc: int, lane: int) -> int:
    ins = worker.program.code[pc]
    require_defined(worker, warp, pc, ins.address.row, 1 << lane, codes.USED_AS_ADDRESS)
    return generic_address(ins, row(warp, ins.address.row)[lane])


@inlined
def _stays_in_region(worker: Worker, lane: int, size: int) -> bool:
    """Whether `size` bytes are in bounds, from a lane of the worker's access that is."""
    region = worker.device.regions[worker.access.regions[lane]]
    has_no_gaps = is_null(region.members) and region.space != codes.LOCAL
    return has_no_gaps and worker.access.offsets[lane] + size <= region.offset + region.size


@compiled
def locate_range(worker: Worker, lane: int, generic: int, size: int) -> int:
    """Place a lane of the worker's access. Returns how many of its bytes are in bounds."""
    access = worker.access
    form = worker.access.form
    valid = 0
    if size and not is_aligned(generic, form.align):
        form.used = 1
        resolve_lane(worker, lane, generic)
        region = access.regions[lane]
        if has_bit(access.lanes, lane):
            report_address(
                worker.launch, access.warp, 1 << lane, MISALIGNED, access.pc, region, generic
            )
        return 0
    while valid < size:
        form.used = lowest_bits(min(size - valid, BULK_UNIT))
        resolve_lane(worker, lane, generic + valid)
        if not has_bit(access.lanes, lane):
            break
        if valid == 0 and _stays_in_region(worker, lane, size):
            return size
        valid = min(valid + BULK_UNIT, size)
    has_left_start = valid > BULK_UNIT or 0 < valid < size
    if has_left_start:  # the lane must point at the start of its range again
        access.lanes |= 1 << lane
        resolve_lane(worker, lane, generic)
    return valid


@inlined
def in_block(block: Block, generic: int, rank: int) -> int:
    """A shared address in the block of this rank, or as it is for the rank -1."""
    if rank < 0:
        return generic
    local = generic & ~codes.RANK_FIELD
    return local if rank == block.rank else local | ((rank + 1) << codes.RANK_SHIFT)


@inlined
def run_count(end: CopyEnd) -> int:
    """How many runs of `run_bytes` each lane of an end has."""
    return end.copy.box.run_count if end.is_in_runs else 1


@inlined
def run_start(end: CopyEnd, index: int) -> int:
    """How far past a lane's offset one of its runs starts. They come in rising order."""
    return end.copy.box.runs[index].skip if end.is_in_runs else 0

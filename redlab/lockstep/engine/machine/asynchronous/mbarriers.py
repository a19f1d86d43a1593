"""Initialise an mbarrier, find it again, and count its arrivals and bytes (PTX ISA 9.7.13.15).

Its eight bytes hold only a mark, so that a store over them shows. The counts lie beside memory.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_integers,
    has_bit,
    is_aligned,
    is_null,
    pointer_to,
    size_function,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import MBARRIER_BYTES, Mbarrier, mbarriers_of
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import cause, report_address
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.loads import load_element
from redlab.lockstep.engine.machine.memory.stores import write_by_lane
from redlab.lockstep.engine.machine.registers import extended, require_defined, row, set_row
from redlab.lockstep.engine.machine.residency import abort, block_at
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Warp, Worker

NOT_AN_MBARRIER = cause("not an mbarrier")
NEVER_INITIALIZED = cause("mbarrier never initialized")
INITIALIZED_AGAIN = cause("mbarrier initialized again")
BAD_COUNT = cause("mbarrier count")
TOO_MANY_ARRIVALS = cause("mbarrier overrun")
PHASE_NOT_SEEN = cause("mbarrier phase not seen")
COMPLETES_PHASE = cause("mbarrier must not complete")

MAX_COUNT = (1 << 20) - 1  # of arrivals or bytes
ARRIVALS, BYTES = range(2)  # an mbarrier instruction's sources

_MARK = 0x6D62 << 48  # the count lies below it, so that inits which differ store different bits
_as_mbarrier = pointer_to(Mbarrier)
_mbarrier_bytes = size_function(Mbarrier)


@inlined
def operand_of(worker: Worker, warp: Warp, pc: int, index: int, lane: int) -> int:
    source = worker.program.code[pc].sources[index]
    return extended(source, row(warp, source.row)[lane])


@compiled
def require_operands(worker: Worker, warp: Warp, pc: int, lanes: int, count: int) -> None:
    for index in range(count):
        number = worker.program.code[pc].sources[index].row
        require_defined(worker, warp, pc, number, lanes, codes.USED_AS_CONTROL)


@compiled
def _slot_at(launch: Launch, access: Access, lane: int) -> Mbarrier:
    """Where the counts of one lane's mbarrier are kept, valid or not. Null if none can be there."""
    buffer = buffer_of(access, lane)
    offset = access.offsets[lane]
    is_placed = has_bit(access.lanes, lane) and is_aligned(offset, MBARRIER_BYTES)
    if not is_placed or buffer.space != codes.SHARED:
        return _as_mbarrier(0)
    block = block_at(buffer.block)
    known = mbarriers_of(block)
    if is_null(known.by_place):
        known.place_count = launch.shared_bytes // MBARRIER_BYTES
        known.by_place = as_integers(allocate(launch.heap, 8 * known.place_count))
        if is_null(known.by_place):
            return _as_mbarrier(0)
    place = offset // MBARRIER_BYTES
    if known.by_place[place] == 0:
        mbarrier = _as_mbarrier(allocate(launch.heap, _mbarrier_bytes()))
        if not is_null(mbarrier):
            mbarrier.next = known.first
            mbarrier.block = block
            known.first = mbarrier
            known.by_place[place] = address(mbarrier)
    return _as_mbarrier(known.by_place[place])


@inlined
def is_mark(bits: int) -> bool:
    return (bits & ~MAX_COUNT) == _MARK


@inlined
def is_valid(mbarrier: Mbarrier, block: Block) -> bool:
    return mbarrier.owner == block.number + 1


@compiled
def _give_up(launch: Launch, access: Access, lane: int, problem: int) -> None:
    """End the lanes of an access that finds no mbarrier, and report the problem.

    A stray or misaligned address has been reported already, and is not reported again.
    """
    if has_bit(access.lanes, lane) and is_aligned(access.addresses[lane], MBARRIER_BYTES):
        region = access.regions[lane]
        generic = access.addresses[lane]
        report_address(launch, access.warp, 1 << lane, problem, access.pc, region, generic)
    abort(launch, access.warp, access.issued)


@compiled
def mbarrier_at(worker: Worker, lane: int) -> Mbarrier:
    """The mbarrier that a lane of the worker's access has read, or null, which ends its lanes."""
    access = worker.access
    loaded = worker.access.loaded[0]
    mbarrier = _slot_at(worker.launch, access, lane)
    if is_null(mbarrier):
        _give_up(worker.launch, access, lane, NOT_AN_MBARRIER)
    elif has_bit(loaded.undefined, lane):
        _give_up(worker.launch, access, lane, NEVER_INITIALIZED)
    elif not is_valid(mbarrier, mbarrier.block) or not is_mark(loaded.bits[lane]):
        _give_up(worker.launch, access, lane, NOT_AN_MBARRIER)
    else:
        return mbarrier
    return _as_mbarrier(0)


@compiled
def read_marks(worker: Worker) -> None:
    """Announce the worker's access as a read: every operation but init and inval is one."""
    load_element(worker, worker.access, 0)
    events.accessed(worker, worker.access)


@compiled
def report_misuse(
    launch: Launch, warp: Warp, lanes: int, problem: int, pc: int, mbarrier: Mbarrier, count: int
) -> None:
    fault = report_address(launch, warp, lanes, problem, pc, mbarrier.region, mbarrier.address)
    fault.other_pc = mbarrier.init_pc
    fault.phase = mbarrier.phase
    fault.missing_bytes = mbarrier.bytes
    fault.expected = mbarrier.expected
    fault.missing_arrivals = mbarrier.pending
    fault.values[0] = count
    fault.expect_pc = mbarrier.expect_pc


@compiled
def _write_marks(worker: Worker, access: Access) -> None:
    access.stored[0].undefined = 0
    events.accessed(worker, access)
    write_by_lane(worker, access)


@compiled
def initialize(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    require_operands(worker, warp, pc, lanes, 1)
    launch = worker.launch
    access = resolve(worker, warp, pc, lanes)
    load_element(worker, access, 0)
    for lane in each(lanes):
        count = operand_of(worker, warp, pc, ARRIVALS, lane)
        mbarrier = _slot_at(launch, access, lane)
        access.stored[0].bits[lane] = _MARK | (count & MAX_COUNT)
        if is_null(mbarrier):
            _give_up(launch, access, lane, NOT_AN_MBARRIER)
            continue
        if is_valid(mbarrier, warp.block) and is_mark(access.loaded[0].bits[lane]):
            report_misuse(launch, warp, 1 << lane, INITIALIZED_AGAIN, pc, mbarrier, count)
        mbarrier.owner = warp.block.number + 1
        mbarrier.init_pc = pc
        mbarrier.address = access.addresses[lane]
        mbarrier.region = access.regions[lane]
        mbarrier.expected = count
        mbarrier.pending = count
        mbarrier.phase = 0
        mbarrier.bytes = 0
        mbarrier.failed_warps = 0
        mbarrier.expect_pc = -1
        fill(mbarrier.relaxed_lanes, 0, codes.ALL_LANES)
        events.mbarrier_starts(worker, mbarrier)
        if not 1 <= count <= MAX_COUNT:
            report_misuse(launch, warp, 1 << lane, BAD_COUNT, pc, mbarrier, count)
            abort(launch, warp, lanes)
    _write_marks(worker, access)


@compiled
def invalidate(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    access = resolve(worker, warp, pc, lanes)
    load_element(worker, access, 0)
    for lane in each(lanes):
        access.stored[0].bits[lane] = 0
        is_first = lowest_lane(equal_to(access.addresses, access.addresses[lane]) & lanes) == lane
        mbarrier = mbarrier_at(worker, lane) if is_first else _as_mbarrier(0)
        if not is_null(mbarrier):
            mbarrier.owner = 0
    _write_marks(worker, access)


@inlined
def is_complete(mbarrier: Mbarrier) -> bool:
    return mbarrier.pending == 0 and mbarrier.bytes == 0


@compiled
def begin_next_phase(worker: Worker, mbarrier: Mbarrier) -> None:
    mbarrier.phase += 1
    mbarrier.completions += 1
    mbarrier.pending = mbarrier.expected
    mbarrier.failed_warps = 0
    worker.launch.changes += 1
    events.phase_completes(worker, mbarrier)


@compiled
def _count_arrival(worker: Worker, warp: Warp, pc: int, lane: int, mbarrier: Mbarrier) -> bool:
    """Count one lane's arrivals and bytes. Returns False if the mbarrier cannot take them."""
    form = worker.program.code[pc].signal
    launch = worker.launch
    count = operand_of(worker, warp, pc, ARRIVALS, lane)
    more = operand_of(worker, warp, pc, BYTES, lane)
    arrives = form.action == codes.ARRIVE
    token = (mbarrier.phase & 1) | (mbarrier.pending << codes.TOKEN_PENDING_SHIFT)
    worker.result.bits[lane] = token
    has_bad_count = arrives and not 1 <= count <= MAX_COUNT
    if has_bad_count or abs(mbarrier.bytes + more) > MAX_COUNT:
        wrong = count if more == 0 else mbarrier.bytes + more
        report_misuse(launch, warp, 1 << lane, BAD_COUNT, pc, mbarrier, wrong)
        return False
    if count > mbarrier.pending:
        report_misuse(launch, warp, 1 << lane, TOO_MANY_ARRIVALS, pc, mbarrier, count)
        return False
    # cuda::pipeline's destructor drops out of phases that nobody waits for.
    is_unseen = mbarrier.phase > 0 and mbarrier.seen_completions < mbarrier.completions
    if arrives and is_unseen and not form.drops:
        report_misuse(launch, warp, 1 << lane, PHASE_NOT_SEEN, pc, mbarrier, count)
    mbarrier.bytes += more
    mbarrier.pending -= count
    if more > 0:
        mbarrier.expect_pc = pc
    if form.drops:
        mbarrier.expected -= count
    if form.must_not_complete and is_complete(mbarrier):
        report_misuse(launch, warp, 1 << lane, COMPLETES_PHASE, pc, mbarrier, count)
    return True


@compiled
def arrive(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run an arrival on an mbarrier, or an operation that only changes its count of bytes."""
    require_operands(worker, warp, pc, lanes, 2)
    access = resolve(worker, warp, pc, lanes)
    pending = lanes
    read_marks(worker)
    while pending:
        together = equal_to(access.addresses, access.addresses[lowest_lane(pending)]) & pending
        pending &= ~together
        mbarrier = mbarrier_at(worker, lowest_lane(together))
        in_phase = 0
        if is_null(mbarrier):
            return
        for lane in each(together):
            if not _count_arrival(worker, warp, pc, lane, mbarrier):
                abort(worker.launch, warp, lanes)
                return
            in_phase |= 1 << lane
            is_last = together >> (lane + 1) == 0
            if is_complete(mbarrier) or is_last:
                events.mbarrier_arrives(worker, warp, pc, in_phase, mbarrier)
                in_phase = 0
            if is_complete(mbarrier):
                begin_next_phase(worker, mbarrier)
    worker.result.undefined = 0
    warp.changes += 1
    set_row(warp, worker.program.code[pc].results[0].row, worker.result, lanes)

"""Start an asynchronous copy: work out both ends, check their bounds, and put it under way.

A copy is up to four operations in a row: its tensor map, its mbarrier, its source and its target.
The first three only hold operands, and have a pc so that findings can tell them apart. The last runs.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import add_and_mask, blend, each, equal_to, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    is_null,
    lowest_bits,
    pointer_to,
    size_function,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, copies_of, scratch_of
from redlab.lockstep.engine.machine.asynchronous.box_issue import place_box
from redlab.lockstep.engine.machine.asynchronous.copy_completion import move, track
from redlab.lockstep.engine.machine.asynchronous.copy_ends import (
    BULK_UNIT,
    FIRST_VALUE,
    MULTICAST_MASK,
    SIZE,
    address_of,
    in_block,
    locate_range,
    take_place,
)
from redlab.lockstep.engine.machine.asynchronous.copy_moves import begin_with_own_form
from redlab.lockstep.engine.machine.asynchronous.mbarriers import (
    mbarrier_at,
    operand_of,
    read_marks,
    require_operands,
)
from redlab.lockstep.engine.machine.faults import cause, report, report_address
from redlab.lockstep.engine.machine.memory.addressing import (
    begin_resolving,
    resolve,
    resolve_at_once,
    resolve_lane,
)
from redlab.lockstep.engine.machine.registers import get_row, row
from redlab.lockstep.engine.machine.residency import abort
from redlab.lockstep.engine.machine.state import Warp, Worker

BAD_COPY_SIZE = cause("bad size of copy")
WRONG_COPY_SPACE = cause("copy in the wrong space")
MBARRIER_ELSEWHERE = cause("mbarrier in another block")

_as_copy = pointer_to(AsyncCopy)
_copy_bytes = size_function(AsyncCopy)


@inlined
def _empty_end(worker: Worker, copy: AsyncCopy, end: CopyEnd, pc: int) -> None:
    end.copy = copy
    end.pc = max(pc, 0)
    end.flags = worker.program.code[end.pc].access.flags
    end.size = 0
    end.run_bytes = 0
    end.is_in_runs = 0


@compiled
def _new_copy(worker: Worker, warp: Warp, pc: int, kind: int, lanes: int) -> AsyncCopy:
    """A copy of this warp with nothing at either end yet, or null if memory has run out."""
    scratch = scratch_of(worker)
    copies = copies_of(warp)
    copy = scratch.unused
    if is_null(copy):
        copy = _as_copy(allocate(worker.launch.heap, _copy_bytes()))
        if is_null(copy):
            return copy
    scratch.unused = copy.next
    copy.previous = copies.last
    copy.next = _as_copy(0)
    copy.next_tracked = _as_copy(0)
    if is_null(copies.last):
        copies.first = copy
    else:
        copies.last.next = copy
    copies.last = copy
    copy.warp = warp
    copy.kind = kind
    copy.lanes = lanes
    copy.unmoved = 0
    copy.bytes = 0
    copy.box.rows = 0
    _empty_end(worker, copy, copy.map, pc - 3 if kind == codes.BULK_TRACKED else pc - 2)
    _empty_end(worker, copy, copy.source, pc - 1)
    _empty_end(worker, copy, copy.target, pc)
    is_bulk = kind in (codes.BULK_GROUP, codes.BULK_TRACKED)
    committed = copies.committed_bulk if is_bulk else copies.committed
    blend(copy.groups, committed, ALL_LANES)
    return copy


@compiled
def _start(worker: Worker, copy: AsyncCopy) -> None:
    copy.map.in_flight = copy.lanes if copy.map.size else 0
    copy.source.in_flight = copy.lanes if copy.source.size else 0
    copy.target.in_flight = copy.lanes if copy.target.size else 0
    copy.unmoved = copy.target.in_flight
    events.copy_starts(worker, copy)
    if not worker.launch.is_hostile:
        move(worker, copy, copy.lanes)


@compiled
def _issue_small(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Issue a `cp.async`. Lanes share one copy if they take equally many bytes from one buffer."""
    access = worker.access
    sizes = scratch_of(worker).sizes
    width = worker.program.code[pc].access.size * worker.program.code[pc].access.count
    add_and_mask(sizes, row(warp, worker.program.code[pc - 1].sources[SIZE].row), 0, ALL_LANES)
    placed = equal_to(sizes, width) & lanes
    begin_with_own_form(worker, warp, pc - 1, placed)
    if not (placed and resolve_at_once(worker)):
        placed = 0
    access.lanes = lanes
    for lane in each(lanes & ~placed):
        size = sizes[lane]
        if size > width:
            report(worker.launch, warp, 1 << lane, BAD_COPY_SIZE, pc).values[0] = size
        access.buffers[lane] = 0
        if size:  # else the address may be anything
            generic = address_of(worker, warp, pc - 1, lane)
            size = locate_range(worker, lane, generic, min(size, width))
        sizes[lane] = size
    first = _as_copy(0)
    while lanes:
        lane = lowest_lane(lanes)
        alike = (
            equal_to(sizes, sizes[lane]) & equal_to(access.buffers, access.buffers[lane]) & lanes
        )
        lanes &= ~alike
        copy = _new_copy(worker, warp, pc, codes.SMALL_GROUP, alike)
        if is_null(copy):
            return
        take_place(worker, copy.source, alike, sizes[lane])
        first = copy if is_null(first) else first
    while not is_null(first):
        begin_with_own_form(worker, warp, pc, first.lanes)
        for lane in each(0 if resolve_at_once(worker) else first.lanes):
            if locate_range(worker, lane, address_of(worker, warp, pc, lane), width) < width:
                first.lanes &= ~(1 << lane)
        if first.lanes:
            take_place(worker, first.target, first.lanes, width)
        _start(worker, first)
        first = first.next


@compiled
def _place_range(worker: Worker, copy: AsyncCopy, lane: int, rank: int) -> None:
    """Place the ends of one lane's copy that has no tensor map."""
    warp = copy.warp
    pc = copy.target.pc
    ins = worker.program.code[pc]
    launch = worker.launch
    lanes = copy.lanes
    size = operand_of(worker, warp, pc, SIZE, lane)
    copy.bytes = size
    if copy.kind == codes.ASYNC_STORE:
        for element in range(ins.access.count):
            get_row(warp, ins.sources[FIRST_VALUE + element], copy.payload[element], lanes)
    else:
        if size % BULK_UNIT:
            report(launch, warp, lanes, BAD_COPY_SIZE, pc).values[0] = size
        begin_with_own_form(worker, warp, pc - 1, lanes)
        generic = address_of(worker, warp, pc - 1, lane)
        size = locate_range(worker, lane, generic, size - size % BULK_UNIT)
        take_place(worker, copy.source, lanes, size)
    begin_with_own_form(worker, warp, pc, lanes)
    generic = in_block(warp.block, address_of(worker, warp, pc, lane), rank)
    size = locate_range(worker, lane, generic, size)
    copy.source.size = min(copy.source.size, size)
    copy.source.run_bytes = copy.source.size
    take_place(worker, copy.target, lanes, size)
    if size and copy.kind != codes.BULK_GROUP and copy.target.buffer.space != codes.SHARED:
        region = copy.target.regions[lane]
        report_address(launch, warp, lanes, WRONG_COPY_SPACE, pc, region, generic)
        copy.target.size = 0


@compiled
def _issue_one(worker: Worker, warp: Warp, pc: int, lane: int, rank: int) -> None:
    """Issue one lane's bulk copy or asynchronous store, to one block."""
    form = worker.program.code[pc].group
    launch = worker.launch
    lanes = 1 << lane
    kind = form.kind
    copy = _new_copy(worker, warp, pc, kind, lanes)
    if is_null(copy):
        return
    if form.dimensions == 0:
        _place_range(worker, copy, lane, rank)
    elif not place_box(worker, copy, rank):
        _start(worker, copy)  # a race on its map may be the cause
        abort(launch, warp, lanes)
        return
    _start(worker, copy)
    if kind == codes.BULK_GROUP:
        return

    barrier_pc = pc - 1 if kind == codes.ASYNC_STORE else pc - 2
    generic = in_block(warp.block, address_of(worker, warp, barrier_pc, lane), rank)
    begin_resolving(worker, warp, barrier_pc, lanes)
    resolve_lane(worker, lane, generic)
    read_marks(worker)
    mbarrier = mbarrier_at(worker, lane)
    if is_null(mbarrier):
        return
    if copy.target.size and address(mbarrier.block) != copy.target.buffer.block:
        report_address(
            launch, warp, lanes, MBARRIER_ELSEWHERE, barrier_pc, mbarrier.region, generic
        )
        abort(launch, warp, lanes)
    else:
        track(worker, mbarrier, copy)


@compiled
def issue_copy(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    form = worker.program.code[pc].group
    warp.changes += 1
    if form.kind == codes.SMALL_GROUP:
        require_operands(worker, warp, pc - 1, lanes, 1)
        _issue_small(worker, warp, pc, lanes)
        return
    require_operands(worker, warp, pc, lanes, FIRST_VALUE + form.dimensions)
    for lane in each(lanes):
        if not form.is_multicast:
            _issue_one(worker, warp, pc, lane, -1)
            continue
        ranks = operand_of(worker, warp, pc, MULTICAST_MASK, lane)
        for rank in each(ranks & lowest_bits(codes.MAX_CLUSTER_BLOCKS)):
            _issue_one(worker, warp, pc, lane, rank)


@compiled
def arrive_after_copies(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run a `cp.async.mbarrier.arrive`. Its operand is what it adds to the pending arrivals."""
    while lanes:
        access = resolve(worker, warp, pc, lanes)
        read_marks(worker)
        lane = lowest_lane(lanes)
        together = equal_to(access.addresses, access.addresses[lane]) & lanes
        lanes &= ~together
        mbarrier = mbarrier_at(worker, lane)
        if is_null(mbarrier):
            return
        arrival = _new_copy(worker, warp, pc, codes.ASYNC_ARRIVAL, together)
        if is_null(arrival):
            return
        for lane in each(together):
            mbarrier.pending += operand_of(worker, warp, pc, 0, lane)
        _start(worker, arrival)
        track(worker, mbarrier, arrival)

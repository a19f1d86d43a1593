"""Complete asynchronous copies, by groups or through mbarriers (PTX ISA 9.7.9.25.1).

Three things happen to a copy, each at a time of its own:

- It *lands*: its bytes move. That is at once under the friendly schedule, and as late as it can be
  under a hostile one.
- It *signals* its mbarrier, if it has one. That is put off until a thread has waited in vain.
- It *settles* when the first thread learns that it is complete. Until then nothing follows it.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, count_ones, is_null, pointer_to
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import (
    AsyncCopy,
    CopyEnd,
    Mbarrier,
    copies_of,
    mbarriers_of,
    scratch_of,
)
from redlab.lockstep.engine.machine.asynchronous.box_moves import move_box
from redlab.lockstep.engine.machine.asynchronous.copy_moves import move_range
from redlab.lockstep.engine.machine.asynchronous.mbarriers import (
    TOO_MANY_ARRIVALS,
    begin_next_phase,
    is_complete,
    is_valid,
    report_misuse,
)
from redlab.lockstep.engine.machine.residency import cluster_block
from redlab.lockstep.engine.machine.state import Cluster, Warp, Worker

ISSUER = -1  # in place of the lane that sees a copy complete: each lane sees its own

_as_copy = pointer_to(AsyncCopy)


@compiled
def move(worker: Worker, copy: AsyncCopy, lanes: int) -> None:
    """Land these lanes' part of a copy, as far as it has not landed yet."""
    lanes &= copy.unmoved
    copy.unmoved &= ~lanes
    if lanes and copy.box.rows:
        move_box(worker, copy)
    elif lanes:
        move_range(worker, copy, lanes)


@compiled
def _settle_end(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    lanes &= end.in_flight
    if lanes:
        end.in_flight &= ~lanes
        events.copy_settles(worker, end, lanes, observer, lane)


@compiled
def _settle(worker: Worker, copy: AsyncCopy, lanes: int, observer: Warp, lane: int) -> None:
    """Land these lanes' part of a copy and settle it. The copy is freed once no part is left."""
    move(worker, copy, lanes)
    _settle_end(worker, copy.map, lanes, observer, lane)
    _settle_end(worker, copy.source, lanes, observer, lane)
    _settle_end(worker, copy.target, lanes, observer, lane)
    if copy.source.in_flight or copy.target.in_flight:
        return
    copies = copies_of(copy.warp)
    scratch = scratch_of(worker)
    if is_null(copy.previous):
        copies.first = copy.next
    else:
        copy.previous.next = copy.next
    if is_null(copy.next):
        copies.last = copy.previous
    else:
        copy.next.previous = copy.previous
    copy.next = scratch.unused
    scratch.unused = copy


@compiled
def commit_group(warp: Warp, is_bulk: bool, lanes: int) -> None:
    committed = copies_of(warp).committed_bulk if is_bulk else copies_of(warp).committed
    for lane in each(lanes):
        committed[lane] += 1


@inlined
def _lanes_due(copy: AsyncCopy, committed: Ptr[int], lanes: int, pending: int) -> int:
    """The lanes whose part of a copy is in none of their latest `pending` groups."""
    due = 0
    while lanes:
        group = copy.groups[lowest_lane(lanes)]
        count = committed[lowest_lane(lanes)]
        alike = lanes & equal_to(copy.groups, group) & equal_to(committed, count)
        lanes &= ~alike
        due |= alike if group < count - pending else 0
    return due


@compiled
def wait_for_groups(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    form = worker.program.code[pc].group
    copies = copies_of(warp)
    committed = copies.committed_bulk if form.kind == codes.BULK_GROUP else copies.committed
    copy = copies.first
    while not is_null(copy):
        following = copy.next
        due = 0
        # A bulk group also has the reading of a tensor map by a copy that an mbarrier tracks.
        if copy.kind == form.kind or (form.kind == codes.BULK_GROUP and copy.map.in_flight):
            due = _lanes_due(copy, committed, lanes & copy.lanes, form.pending)
        _settle_end(worker, copy.map, due, warp, ISSUER)
        if copy.kind != form.kind:
            pass
        elif due and form.only_reads:
            move(worker, copy, due)
            _settle_end(worker, copy.source, due, warp, ISSUER)
        elif due:
            _settle(worker, copy, due, warp, ISSUER)
        copy = following
    if form.kind == codes.SMALL_GROUP:
        events.groups_awaited(worker, warp, lanes, form.pending)
    else:
        events.bulk_groups_awaited(worker, warp, lanes)


@compiled
def _complete_earlier(worker: Worker, arrival: AsyncCopy, observer: Warp, lane: int) -> None:
    """Land the copies that an arrival waits for. Unless `lane` is ISSUER, that lane sees them."""
    copy = copies_of(arrival.warp).first
    while address(copy) != address(arrival):
        following = copy.next
        if copy.kind == codes.SMALL_GROUP:
            move(worker, copy, arrival.lanes)
            if lane >= 0:
                _settle(worker, copy, arrival.lanes, observer, lane)
        copy = following


@compiled
def signal_next(worker: Worker, mbarrier: Mbarrier) -> None:
    """Let the oldest copy that has yet to signal this mbarrier do so."""
    copy = mbarrier.unsignalled
    mbarrier.unsignalled = copy.next_tracked
    copy.signalled_at = mbarrier.completions
    move(worker, copy, ALL_LANES)
    if copy.kind == codes.ASYNC_ARRIVAL:
        _complete_earlier(worker, copy, copy.warp, ISSUER)
    if not is_valid(mbarrier, mbarrier.block):
        return
    events.copy_signals(worker, copy)
    mbarrier.bytes -= copy.bytes
    arrivals = count_ones(copy.lanes) if copy.kind == codes.ASYNC_ARRIVAL else 0
    if arrivals > mbarrier.pending:
        pc = copy.target.pc
        report_misuse(
            worker.launch, copy.warp, copy.lanes, TOO_MANY_ARRIVALS, pc, mbarrier, arrivals
        )
    mbarrier.pending = max(mbarrier.pending - arrivals, 0)
    if is_complete(mbarrier):
        begin_next_phase(worker, mbarrier)


@compiled
def track(worker: Worker, mbarrier: Mbarrier, copy: AsyncCopy) -> None:
    """Add a copy to those that will signal an mbarrier.

    Signals are usually put off for as long as can be. The reverse schedule signals at once.
    """
    copy.mbarrier = mbarrier
    if is_null(mbarrier.first):
        mbarrier.first = copy
    else:
        mbarrier.last.next_tracked = copy
    mbarrier.last = copy
    if is_null(mbarrier.unsignalled):
        mbarrier.unsignalled = copy
    worker.launch.changes += 1  # so that the threads which wait look again
    if worker.launch.is_reversed:
        signal_next(worker, mbarrier)


@compiled
def settle_tracked(
    worker: Worker, mbarrier: Mbarrier, completions: int, observer: Warp, lane: int
) -> None:
    """Settle the copies that signalled in the first `completions` phases, which a thread has seen."""
    while address(mbarrier.first) != address(mbarrier.unsignalled):
        copy = mbarrier.first
        if copy.signalled_at >= completions:
            return
        mbarrier.first = copy.next_tracked
        if copy.kind == codes.ASYNC_ARRIVAL:
            _complete_earlier(worker, copy, observer, lane)
        _settle(worker, copy, copy.lanes, observer, lane)


@inlined
def _finish_warp(worker: Worker, warp: Warp) -> None:
    copies = copies_of(warp)
    while not is_null(copies.first):
        _settle(worker, copies.first, copies.first.lanes, warp, ISSUER)
    fill(copies.committed, 0, ALL_LANES)
    fill(copies.committed_bulk, 0, ALL_LANES)


@compiled
def finish_copies(worker: Worker, cluster: Cluster) -> None:
    """Land the copies that nothing has waited for, once all of a cluster's threads are gone."""
    for rank in range(worker.launch.cluster_blocks):
        block = cluster_block(cluster, rank)
        for index in range(block.warp_count):
            _finish_warp(worker, block.warps[index])
        mbarrier = mbarriers_of(block).first
        while not is_null(mbarrier):
            mbarrier.first = _as_copy(0)
            mbarrier.unsignalled = _as_copy(0)
            mbarrier = mbarrier.next

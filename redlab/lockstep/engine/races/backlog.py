"""Put off recording the accesses to shared memory that nothing has conflicted with so far.

Between two barriers, most shared memory is only read, or only updated by atomics. Such accesses
cannot race with each other. So each is just noted in its block's *backlog*, which the next barrier
throws away. If anything else comes to the same memory first, or any other kind of synchronization
changes what is ordered (see catching_up.py), the backlog is recorded then, in its order, just as it
would have been.

Memory is told apart in 64 *chunks*, so a set of them is one mask.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import Pool, allocate, allocate_sparse, append, reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import copy_eight, each, fill, fill_ramp, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    as_words,
    is_null,
    leading_zeros,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import U8, U32, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.memory.patterns import GROUP_LANES
from redlab.lockstep.engine.machine.program import Program
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Warp, WordRow
from redlab.lockstep.engine.races.accesses import track_plain_load, track_unobserved_atomic
from redlab.lockstep.engine.races.classes import width_of
from redlab.lockstep.engine.races.detector import (
    WORD_BYTES,
    Detector,
    block_order,
    flight_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import time_of_access

_MOST_ENTRIES = 1 << 13
_LEAST_CHUNK_SHIFT = 7  # a chunk has at least 128 bytes
_CHUNKS_SHIFT = 6  # there are 64 chunks
_ALL_CHUNKS = -1
_FIRST_ENTRY = 1  # a Pool leaves item 0 unused


class Postponed(Struct):
    """What is kept of an Access, to record it later."""

    warp: Warp
    pc: int
    time: int
    lanes: int
    step: int
    run_starts: int
    first_turn: int
    offsets: WordRow  # only the lowest lane's, if it has a step


class Backlog(Struct):
    """The accesses that a block has postponed since its last barrier."""

    epoch: int  # the time of that barrier
    entries: Annotated[Pool, Inline()]
    # Masks of chunks
    reads: int  # with a load in the backlog
    updates: int  # with an atomic in the backlog
    recorded: int  # with any access that is not in the backlog
    written: int  # with a write that is not in the backlog
    counted: int  # where `counts` is not all zero
    # The atomics in the backlog
    update_flags: int  # which all of them share
    counts: Ptr[U32]  # how many each word has had


class Postponing(Struct):
    """What the backlogs of a launch share."""

    is_on: int
    chunk_shift: int  # the logarithm of a chunk's size
    was_recorded: Ptr[U8]  # by pc: whether putting it off has ever been in vain
    access: Annotated[Access, Inline()]  # the one that is being recorded late


_backlog = attach(Block, Backlog)
_postponing = attach(Launch, Postponing)
_ENTRY_BYTES = size_of(Postponed)
_as_entry = pointer_to(Postponed)


@compiled
def start_postponing(races: Detector, program: Program) -> None:
    launch = races.launch
    postponing = _postponing(launch)
    # catching_up.py relies on this. Of all asynchronous work, it leaves only groups of cp.async.
    is_local = not (races.kernel.keeps_shared_records or program.has_mbarriers)
    postponing.is_on = int(is_local and launch.shared_bytes > 0 and not launch.avoids_shortcuts)
    bits = 64 - leading_zeros(launch.shared_bytes)
    postponing.chunk_shift = max(bits - _CHUNKS_SHIFT, _LEAST_CHUNK_SHIFT)
    postponing.was_recorded = as_bytes(allocate_sparse(launch.heap, program.code_count))


@inlined
def is_postponing(launch: Launch) -> bool:
    return _postponing(launch).is_on != 0


@compiled
def _begin_epoch(launch: Launch, block: Block) -> None:
    backlog = _backlog(block)
    words = (1 << _postponing(launch).chunk_shift) // WORD_BYTES
    for chunk in each(backlog.counted):
        set_bytes(backlog.counts + chunk * words, 0, WORD_BYTES * words)
    backlog.epoch = block_order(block).epoch
    backlog.entries.count = min(backlog.entries.count, _FIRST_ENTRY)
    backlog.reads = 0
    backlog.updates = 0
    backlog.recorded = 0
    backlog.written = 0
    backlog.counted = 0


@inlined
def _current(launch: Launch, block: Block) -> Backlog:
    """The block's backlog, without what a barrier has made harmless."""
    if _backlog(block).epoch != block_order(block).epoch:
        _begin_epoch(launch, block)
    return _backlog(block)


@inlined
def _save(entry: Postponed, access: Access) -> None:
    entry.warp = access.warp
    entry.pc = access.pc
    entry.time = time_of_access(warp_order(access.warp))
    entry.lanes = access.lanes
    entry.step = access.step
    entry.first_turn = access.first_turn
    if access.step < 0:
        for lane in range(0, WARP_LANES, GROUP_LANES):
            copy_eight(entry.offsets + lane, access.offsets + lane)
        entry.run_starts = access.run_starts
    else:
        entry.offsets[0] = access.start


@inlined
def _restore(races: Detector, entry: Postponed, access: Access) -> None:
    access.warp = entry.warp
    access.pc = entry.pc
    access.form = races.code[entry.pc].access
    access.lanes = entry.lanes
    access.step = entry.step
    access.first_turn = entry.first_turn
    access.is_simple = 1
    access.issued = entry.lanes
    access.run_starts = entry.run_starts
    if entry.step < 0:
        for lane in range(0, WARP_LANES, GROUP_LANES):
            copy_eight(access.offsets + lane, entry.offsets + lane)
    else:
        start = entry.offsets[0] - lowest_lane(entry.lanes) * entry.step
        fill_ramp(access.offsets, start, entry.step)


@compiled
def _record_all(races: Detector, block: Block) -> None:
    backlog = _backlog(block)
    postponing = _postponing(races.launch)
    access = postponing.access
    fill(access.buffers, address(block.shared), ALL_LANES)
    for index in range(_FIRST_ENTRY, backlog.entries.count):
        entry = _as_entry(backlog.entries.items)[index]
        _restore(races, entry, access)
        if access.form.flags & codes.UPDATES:
            track_unobserved_atomic(races, access, time=entry.time)
        else:
            track_plain_load(races, access, time=entry.time)
        postponing.was_recorded[entry.pc] = 1
    backlog.recorded |= backlog.reads | backlog.updates
    backlog.written |= backlog.updates
    backlog.entries.count = _FIRST_ENTRY
    backlog.reads = 0
    backlog.updates = 0


@inlined
def catch_up(races: Detector, block: Block) -> None:
    """Record the block's backlog, if it has one."""
    backlog = _backlog(block)
    has_entries = (backlog.reads | backlog.updates) != 0
    if has_entries and backlog.epoch == block_order(block).epoch:
        _record_all(races, block)


@inlined
def _make_way(races: Detector, block: Block, flags: int, chunks: int) -> None:
    """Prepare for an access to these chunks that is recorded at once."""
    backlog = _current(races.launch, block)
    if chunks & (backlog.reads | backlog.updates):
        _record_all(races, block)
    backlog.recorded |= chunks
    if flags & codes.WRITES:
        backlog.written |= chunks


@inlined
def note_stray_access(races: Detector, access: Access) -> None:
    """Prepare for an access that is not simple, and so may go to any chunk."""
    if is_postponing(races.launch):
        _make_way(races, access.warp.block, access.form.flags, _ALL_CHUNKS)


@compiled
def _count_updates(races: Detector, backlog: Backlog, access: Access, chunks: int) -> bool:
    """Count an atomic on each word, as a history would. Returns False if memory has run out."""
    if is_null(backlog.counts):
        size = 1 << (_postponing(races.launch).chunk_shift + _CHUNKS_SHIFT)
        backlog.counts = as_words(allocate(races.heap, size))
        if is_null(backlog.counts):
            return False
    counts = backlog.counts
    peak = races.atomic_peak
    for lane in each(access.lanes):
        word = access.offsets[lane] // WORD_BYTES
        counts[word] += 1
        peak = max(peak, counts[word])
    races.atomic_peak = peak
    backlog.update_flags = access.form.flags
    backlog.counted |= chunks
    backlog.updates |= chunks
    return True


@inlined
def _may_wait(races: Detector, backlog: Backlog, access: Access, chunks: int) -> bool:
    """Whether an access orders nothing, and cannot race with any since the last barrier."""
    form = access.form
    if form.flags & codes.UPDATES:
        if width_of(form) != WORD_BYTES or form.compares or races.kernel.has_sequences:
            return False
        is_alike = backlog.updates == 0 or backlog.update_flags == form.flags
        return is_alike and not chunks & (backlog.recorded | backlog.reads)
    is_plain_load = not form.flags & (codes.WRITES | codes.STRONG | codes.SEEDS)
    if not is_plain_load or access.unused | access.widened:
        return False
    # A stripe costs little more than an entry, so it is not worth paying for both.
    is_in_vain = access.step > 0 and _postponing(races.launch).was_recorded[access.pc] != 0
    return not (is_in_vain or chunks & (backlog.written | backlog.updates))


@inlined
def _chunks_of(launch: Launch, start: int, end: int) -> int:
    """A mask of the chunks that have the bytes from `start` up to `end`."""
    shift = _postponing(launch).chunk_shift
    up_to_last = (2 << ((end - 1) >> shift)) - 1
    from_first = -(1 << (start >> shift))
    return up_to_last & from_first


@inlined
def note_copy(races: Detector, end: CopyEnd) -> None:
    """Prepare for one end of a copy to be checked or recorded."""
    if is_postponing(races.launch) and end.buffer.space == codes.SHARED:
        chunks = _chunks_of(races.launch, flight_of(end).low, flight_of(end).high)
        _make_way(races, end.copy.warp.block, end.flags, chunks)


@inlined
def postpone(races: Detector, access: Access) -> bool:
    """Try to add a simple access to shared memory to the backlog.

    Returns False if the caller must record it now.
    """
    backlog = _current(races.launch, access.warp.block)
    chunks = _chunks_of(races.launch, access.start, access.end)
    entries = backlog.entries
    is_atomic = (access.form.flags & codes.UPDATES) != 0
    if (
        _may_wait(races, backlog, access, chunks)
        and entries.count < _MOST_ENTRIES
        and reserve(races.heap, entries, _ENTRY_BYTES, 1)
        and (not is_atomic or _count_updates(races, backlog, access, chunks))
    ):
        _save(_as_entry(entries.items)[append(entries)], access)
        if not is_atomic:
            backlog.reads |= chunks
        return True
    _make_way(races, access.warp.block, access.form.flags, chunks)
    return False

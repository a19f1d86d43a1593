"""Put off recording the accesses to shared memory that nothing has conflicted with so far.

Between two barriers, most shared memory is only read, or only updated by atomics. Such accesses
cannot race with each other. So each is just noted in its block's *backlog*, which the next barrier
throws away. If anything else comes to the same memory first, or any other kind of synchronization
changes what is ordered, the backlog is recorded then, in its order, just as it would have been.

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
from redlab.lockstep.engine.machine.memory.patterns import GROUP_LANES
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Warp, WordRow
from redlab.lockstep.engine.races.accesses import track_access
from redlab.lockstep.engine.races.detector import WORD_BYTES, Detector, block_order, warp_order

_MOST_ENTRIES = 1 << 13
_LEAST_CHUNK_SHIFT = 7
_CHUNKS_SHIFT = 6


class Postponed(Struct):
    warp: Warp
    pc: int
    time: int
    lanes: int
    step: int
    run_starts: int
    first_turn: int
    offsets: WordRow  # only the lowest lane's, if it has a step


class Backlog(Struct):
    """Since its block's last barrier."""

    epoch: int
    entries: Annotated[Pool, Inline()]
    # Masks of chunks
    reads: int  # in the backlog
    updates: int  # likewise
    recorded: int  # accessed in any way, and not in the backlog
    written: int  # those of them that were written
    counted: int  # where `counts` is not all zero
    update_flags: int  # that all of its atomics have
    counts: Ptr[U32]  # of those atomics, for each word


class Postponing(Struct):
    chunk_shift: int
    was_recorded: Ptr[U8]  # by pc: whether putting it off has ever been in vain
    access: Annotated[Access, Inline()]  # the one that is being recorded late


_backlog = attach(Block, Backlog)
_postponing = attach(Launch, Postponing)
_ENTRY_BYTES = size_of(Postponed)
_as_entry = pointer_to(Postponed)


@compiled
def start_postponing(launch: Launch, instructions: int) -> None:
    postponing = _postponing(launch)
    bits = 64 - leading_zeros(launch.shared_bytes)
    postponing.chunk_shift = max(bits - _CHUNKS_SHIFT, _LEAST_CHUNK_SHIFT)
    postponing.was_recorded = as_bytes(allocate_sparse(launch.heap, instructions))


@compiled
def _begin_epoch(launch: Launch, block: Block) -> None:
    backlog = _backlog(block)
    words = (1 << _postponing(launch).chunk_shift) // WORD_BYTES
    for chunk in each(backlog.counted):
        set_bytes(backlog.counts + chunk * words, 0, WORD_BYTES * words)
    backlog.epoch = block_order(block).epoch
    backlog.entries.count = min(backlog.entries.count, 1)
    backlog.reads = backlog.updates = backlog.recorded = backlog.written = backlog.counted = 0


@inlined
def _current(launch: Launch, block: Block) -> Backlog:
    if _backlog(block).epoch != block_order(block).epoch:
        _begin_epoch(launch, block)
    return _backlog(block)


@compiled
def _record_all(races: Detector, block: Block) -> None:
    backlog = _backlog(block)
    postponing = _postponing(races.launch)
    access = postponing.access
    fill(access.buffers, address(block.shared), ALL_LANES)
    for index in range(1, backlog.entries.count):
        entry = _as_entry(backlog.entries.items)[index]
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
        warp = warp_order(entry.warp)
        now = warp.now
        has_accessed = warp.has_accessed
        warp.now = entry.time
        track_access(races, access)
        warp.now = now
        warp.has_accessed = has_accessed
        postponing.was_recorded[entry.pc] = 1
    backlog.recorded |= backlog.reads | backlog.updates
    backlog.written |= backlog.updates
    backlog.entries.count = 1
    backlog.reads = 0
    backlog.updates = 0


@inlined
def catch_up(races: Detector, block: Block) -> None:
    """Record the backlog, before what is ordered changes."""
    backlog = _backlog(block)
    if backlog.reads | backlog.updates and backlog.epoch == block_order(block).epoch:
        _record_all(races, block)


@inlined
def note_stray_access(races: Detector, access: Access) -> None:
    """For one that may go anywhere, and is about to be recorded."""
    backlog = _current(races.launch, access.warp.block)
    catch_up(races, access.warp.block)
    backlog.recorded = -1
    backlog.written |= -1 if access.form.flags & codes.WRITES else 0


@compiled
def _count_updates(races: Detector, backlog: Backlog, access: Access, chunks: int) -> bool:
    """Keep the count that their histories would. Returns False if memory has run out."""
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
    form = access.form
    if form.flags & codes.UPDATES:
        is_usual = form.size * form.count == WORD_BYTES and not (
            form.compares or races.has_sequences
        )
        is_alike = backlog.updates == 0 or backlog.update_flags == form.flags
        return is_usual and is_alike and not chunks & (backlog.recorded | backlog.reads)
    if form.flags & (codes.WRITES | codes.STRONG | codes.SEEDS) or access.unused | access.widened:
        return False
    # A stripe costs little more than an entry, so it is not worth paying for both.
    is_in_vain = access.step > 0 and _postponing(races.launch).was_recorded[access.pc] != 0
    return not (is_in_vain or chunks & (backlog.written | backlog.updates))


@inlined
def postpone(races: Detector, access: Access) -> bool:
    """For a simple access to shared memory. If this returns False, it must be recorded now."""
    block = access.warp.block
    shift = _postponing(races.launch).chunk_shift
    backlog = _current(races.launch, block)
    flags = access.form.flags
    chunks = ((2 << ((access.end - 1) >> shift)) - 1) & -(1 << (access.start >> shift))
    entries = backlog.entries
    if (
        _may_wait(races, backlog, access, chunks)
        and entries.count < _MOST_ENTRIES
        and reserve(races.heap, entries, _ENTRY_BYTES, 1)
        and (not flags & codes.UPDATES or _count_updates(races, backlog, access, chunks))
    ):
        entry = _as_entry(entries.items)[append(entries)]
        warp = warp_order(access.warp)
        entry.warp = access.warp
        entry.pc = access.pc
        entry.time = warp.now
        warp.has_accessed = 1
        entry.lanes = access.lanes
        entry.step = access.step
        entry.first_turn = access.first_turn
        if access.step < 0:
            for lane in range(0, WARP_LANES, GROUP_LANES):
                copy_eight(entry.offsets + lane, access.offsets + lane)
            entry.run_starts = access.run_starts
        else:
            entry.offsets[0] = access.start
        backlog.reads |= 0 if flags & codes.UPDATES else chunks
        return True
    if chunks & (backlog.reads | backlog.updates):
        _record_all(races, block)
    backlog.recorded |= chunks
    backlog.written |= chunks if flags & codes.WRITES else 0
    return False

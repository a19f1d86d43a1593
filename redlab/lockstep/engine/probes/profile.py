"""Record what a sample of blocks asks of the memory system. Only `redlab.estimate` turns it on.

Each block goes through a cache of its own, which says what a load would find in L1 and what would
have to come from further away. The engine runs a block's warps one after another, where a GPU runs
them side by side. So a sector that another warp has loaded costs no traffic but is still waited
for, and a line grows old only by the loads of the warp that last used it.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import ALL_LANES, GLOBAL, LOCAL, SHARED, STRONG, UPDATES, WRITES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Table, insert, reserve_entries, scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import count_ones, is_null
from redlab.lockstep.engine.dialect.structs import U8, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.state import Access, Launch, Row, Warp, Worker
from redlab.lockstep.engine.probes.tallies import (
    BANK_BYTES,
    BANKS,
    SECTOR_BYTES,
    ceil_div,
    group_of,
)

LINE_BYTES = 128
CACHED_LINES = 1 << 18

_LINES_A_PASS = 4  # how many tags L1 looks up at once
_EVEN_SECTORS = 0b0101


class InstructionTraffic(Struct):
    """What one instruction's accesses needed, in one group of blocks."""

    requests: int  # accesses of a whole warp
    shared_requests: int  # those of them that went to shared memory
    passes: int  # cycles of the data path that L1 and shared memory have in common
    waits: int  # requests for something that the warp had not loaded before
    l2_sectors: int
    new_sectors: int  # those that the block had not brought into L2 before
    lowest: int  # of the global addresses
    end: int  # one past the highest, or 0 if there were none


class CachedLine(Struct):
    line: int
    block: int
    warp: int  # the last to load from it
    loaded_at: int  # that warp's count of lines at the time
    # Masks of its four sectors
    seen: int  # by that warp
    in_l1: int
    in_l2: int
    written: int


class Profile(Struct):
    """The state of a profile. Python sets the first five fields, and owns their memory."""

    traffic: Ptr[InstructionTraffic]  # by group and pc; null if no profile is wanted
    cache: Ptr[CachedLine]
    is_aggregated: Ptr[U8]  # by pc: an atomic that a warp merges if all lanes give one address
    l1_lines: int  # a warp's share of each cache
    l2_lines: int
    queues: Annotated[Table, Inline()]  # by sector and block. `stamp` counts turns of atomics
    lines: Row  # of the access at hand
    bank_words: Row


class WarpProfile(Struct):
    lines: int  # that it has brought into L1


_profile = attach(Launch, Profile)
_warp_profile = attach(Warp, WarpProfile)


@compiled
def _bank_passes(profile: Profile, access: Access, lanes: int, is_serial: bool) -> int:
    """How many passes the banks need. Lanes with one address share one, unless `is_serial`."""
    words = ceil_div(access.form.size * access.form.count, BANK_BYTES)
    if access.step > 0:
        return ceil_div(count_ones(lanes) * access.step, BANKS * BANK_BYTES)
    banks = profile.bank_words
    passes = 0
    fill(banks, 0, ALL_LANES)
    for lane in each(lanes):
        profile.lines[lane] = access.addresses[lane] // BANK_BYTES
    while lanes:
        first = profile.lines[lowest_lane(lanes)]
        sharing = equal_to(profile.lines, first) & lanes
        lanes &= ~sharing
        for word in range(first, first + words):
            banks[word % BANKS] += count_ones(sharing) if is_serial else 1
            passes = max(passes, banks[word % BANKS])
    return passes


@compiled
def _cached_line(profile: Profile, line: int, block: int) -> CachedLine:
    cached = profile.cache[(line + scramble(line // CACHED_LINES)) % CACHED_LINES]
    if cached.line != line or cached.block != block:
        cached.line = line
        cached.block = block
        cached.warp = -1
        cached.in_l1 = 0
        cached.in_l2 = 0
        cached.written = 0
    return cached


@compiled
def _load(
    profile: Profile, traffic: InstructionTraffic, access: Access, cached: CachedLine, mask: int
) -> int:
    """Load a mask of a line's sectors. Returns those that the warp has to wait for."""
    own = _warp_profile(access.warp)
    age = own.lines - cached.loaded_at
    if cached.warp != access.warp.index:
        cached.warp = access.warp.index
        cached.seen = 0
    elif age > profile.l1_lines or access.form.flags & STRONG:
        cached.seen = 0
        cached.in_l1 = 0
        if age > profile.l2_lines:
            cached.in_l2 = 0
    if cached.seen == 0:
        own.lines += 1
        cached.loaded_at = own.lines
    awaited = mask & ~cached.seen
    pairs = ((mask | (mask >> 1)) & _EVEN_SECTORS) * 0b11  # L2 fetches two sectors at a time
    traffic.l2_sectors += count_ones(mask & ~cached.in_l1)
    traffic.new_sectors += count_ones(pairs & ~cached.in_l2)
    cached.seen |= mask
    cached.in_l1 |= mask
    cached.in_l2 |= pairs
    return awaited


@compiled
def _queue_atomics(launch: Launch, access: Access, lanes: int, is_serial: bool) -> None:
    """Count each sector's turns of atomics: as many as the most lanes that go to one address in it."""
    profile = _profile(launch)
    for lane in each(lanes):
        profile.lines[lane] = access.addresses[lane] // SECTOR_BYTES
    while lanes and reserve_entries(launch.heap, profile.queues):
        sector = profile.lines[lowest_lane(lanes)]
        turns = 1
        sharing = equal_to(profile.lines, sector) & lanes
        lanes &= ~sharing
        if is_serial:
            for lane in each(sharing):
                rivals = equal_to(access.addresses, access.addresses[lane]) & sharing
                turns = max(turns, count_ones(rivals))
        insert(profile.queues, sector, access.warp.block.number).stamp += turns


@compiled
def _visit_lines(profile: Profile, traffic: InstructionTraffic, access: Access, lanes: int) -> int:
    """Take a global access through the block's cache, and return how many lines it touches."""
    width = access.form.size * access.form.count
    flags = access.form.flags
    for lane in each(lanes):
        start = access.addresses[lane]
        profile.lines[lane] = start // LINE_BYTES
        traffic.lowest = min(traffic.lowest, start) if traffic.end else start
        traffic.end = max(traffic.end, start + width)
    count = 0
    awaited = 0
    while lanes:
        line = profile.lines[lowest_lane(lanes)]
        mask = 0
        sharing = equal_to(profile.lines, line) & lanes
        lanes &= ~sharing
        count += 1
        for lane in each(sharing):
            mask |= 1 << (access.addresses[lane] % LINE_BYTES // SECTOR_BYTES)
        cached = _cached_line(profile, line, access.warp.block.number)
        if flags & WRITES:  # stores and atomics go through to L2
            traffic.l2_sectors += count_ones(mask)
            traffic.new_sectors += count_ones(mask & ~cached.written)
            cached.written |= mask
            awaited |= flags & UPDATES
        else:
            awaited |= _load(profile, traffic, access, cached, mask)
    traffic.waits += int(awaited != 0)
    return count


@compiled
def _record(worker: Worker, access: Access) -> None:
    """Add an access to the profile, with its lanes that are out of bounds, as a GPU would run them."""
    launch = worker.launch
    lanes = access.issued
    profile = _profile(launch)
    group = group_of(launch, access.warp.block)
    traffic = profile.traffic[group * worker.program.code_count + access.pc]
    space = worker.device.regions[access.regions[lowest_lane(lanes)]].space
    is_merged = access.step == 0 and profile.is_aggregated[access.pc] != 0
    is_serial = (access.form.flags & UPDATES) != 0 and not is_merged
    traffic.requests += 1
    if space == LOCAL:  # interleaved, so that a warp's words lie together
        traffic.passes += ceil_div(access.form.size * access.form.count, BANK_BYTES)
    elif space == SHARED:
        traffic.shared_requests += 1
        traffic.passes += _bank_passes(profile, access, lanes, is_serial)
    elif space == GLOBAL:
        lookups = ceil_div(_visit_lines(profile, traffic, access, lanes), _LINES_A_PASS)
        traffic.passes += max(lookups, _bank_passes(profile, access, lanes, False))
        if access.form.flags & UPDATES:
            _queue_atomics(launch, access, lanes, is_serial)


@handles(events.accessed)
@inlined
def profile_access(worker: Worker, access: Access) -> None:
    if not is_null(_profile(worker.launch).traffic):
        _record(worker, access)

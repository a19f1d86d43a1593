"""Record what a sample of blocks asks of the memory system. Only `redlab.estimate` turns it on.

Besides counting, it logs each *touch*: a warp's access to sectors that it has not just used.
`timing/reuse.py` takes that log through the caches. The engine runs a block's warps one after
another, where a GPU runs them side by side. So each warp keeps a time of its own, which is the
number of lines that it has touched, and a barrier brings the warps' times together.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import (
    ALL_LANES,
    CONSTANT,
    GLOBAL,
    LOCAL,
    SHARED,
    STRONG,
    UPDATES,
    WRITES,
)
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Table, insert, reserve_entries, scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import count_ones, is_null, lowest_bits
from redlab.lockstep.engine.dialect.structs import U8, Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.state import Access, Block, Launch, Row, Warp, Worker
from redlab.lockstep.engine.probes.tallies import (
    BANK_BYTES,
    BANKS,
    SECTOR_BYTES,
    ceil_div,
    group_of,
)

LINE_BYTES = 128
MOST_TOUCHES = 1 << 17
RECENT_ENTRIES = 1 << 15
RECENT_LINES = 64  # a warp's last accesses are back to back, so others cannot have evicted these

# How an atomic's turns are counted
BY_SECTOR = 0  # as many as the most lanes that go to one address in the sector
MERGED = 1  # likewise, but a warp whose lanes all give one address takes one turn
BY_ADDRESS = 2  # one for each lane


class InstructionTraffic(Struct):
    """What one instruction's accesses needed, in one group of blocks."""

    requests: int  # accesses of a whole warp
    shared_requests: int  # those of them that went to shared memory
    local_requests: int
    passes: int  # through the banks that L1 and shared memory have in common
    lines: int  # whose tags L1 looked up
    waits: int  # loads that made a touch or bypass L1, and atomics
    touched_sectors: int
    bypassing_sectors: int  # of stores, atomics and strong loads, which always go to L2
    lowest: int  # of the global addresses
    end: int  # one past the highest, or 0 if there were none


class LineTouch(Struct):
    line: int
    hash: int  # of the line
    sectors: int  # a mask of its four
    block: int
    warp: int
    time: int
    pc: int


class RecentLine(Struct):
    """A line that a warp has used lately."""

    line: int
    warp: int  # its number in the launch
    used_at: int
    loaded: int  # a mask of sectors
    stored: int


class Profile(Struct):
    """The state of a profile. Python sets the first four fields, and owns their memory."""

    traffic: Ptr[InstructionTraffic]  # by group and pc; null if no profile is wanted
    touches: Ptr[LineTouch]
    recent: Ptr[RecentLine]
    turn_rules: Ptr[U8]  # by pc
    touch_count: int
    thinning: int  # the log has only the lines whose hash ends in this many zeros
    # `stamp` counts the turns of atomics. The key is an address, and the subkey a block and a pc.
    queues: Annotated[Table, Inline()]
    lines: Row  # of the access at hand
    bank_words: Row


class WarpProfile(Struct):
    time: int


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
def _thin(profile: Profile) -> None:
    """Drop half of the lines from the log. The others keep their whole history."""
    touches = profile.touches
    profile.thinning += 1
    count = 0
    for index in range(profile.touch_count):
        if touches[index].hash & lowest_bits(profile.thinning) == 0:
            touches[count].line = touches[index].line
            touches[count].hash = touches[index].hash
            touches[count].sectors = touches[index].sectors
            touches[count].block = touches[index].block
            touches[count].warp = touches[index].warp
            touches[count].time = touches[index].time
            touches[count].pc = touches[index].pc
            count += 1
    profile.touch_count = count


@compiled
def _log(profile: Profile, access: Access, line: int, sectors: int) -> None:
    while profile.touch_count == MOST_TOUCHES:
        _thin(profile)
    if scramble(line) & lowest_bits(profile.thinning) == 0:
        touch = profile.touches[profile.touch_count]
        profile.touch_count += 1
        touch.line = line
        touch.hash = scramble(line)
        touch.sectors = sectors
        touch.block = access.warp.block.number
        touch.warp = access.warp.index
        touch.time = _warp_profile(access.warp).time
        touch.pc = access.pc


@compiled
def _use_line(profile: Profile, access: Access, line: int, sectors: int) -> int:
    """Note a warp's use of a mask of sectors, and return the mask of those that it touches."""
    own = _warp_profile(access.warp)
    warp = access.warp.number
    recent = profile.recent[(line + scramble(line // RECENT_ENTRIES + warp)) % RECENT_ENTRIES]
    if recent.line != line or recent.warp != warp or own.time - recent.used_at > RECENT_LINES:
        own.time += 1
        recent.line = line
        recent.warp = warp
        recent.loaded = 0
        recent.stored = 0
    recent.used_at = own.time
    if access.form.flags & WRITES:
        touched = sectors & ~recent.stored
        recent.stored |= sectors
    else:
        touched = sectors & ~recent.loaded
        recent.loaded |= sectors
    if touched:
        _log(profile, access, line, touched)
    return touched


@compiled
def _queue_atomics(worker: Worker, access: Access, lanes: int, is_serial: bool) -> None:
    profile = _profile(worker.launch)
    unit = 1 if profile.turn_rules[access.pc] == BY_ADDRESS else SECTOR_BYTES
    maker = access.warp.block.number * worker.program.code_count + access.pc
    for lane in each(lanes):
        profile.lines[lane] = access.addresses[lane] & -unit
    while lanes and reserve_entries(worker.launch.heap, profile.queues):
        place = profile.lines[lowest_lane(lanes)]
        turns = 1
        sharing = equal_to(profile.lines, place) & lanes
        lanes &= ~sharing
        if is_serial:
            for lane in each(sharing):
                rivals = equal_to(access.addresses, access.addresses[lane]) & sharing
                turns = max(turns, count_ones(rivals))
        insert(profile.queues, place, maker).stamp += turns


@compiled
def _visit_lines(profile: Profile, traffic: InstructionTraffic, access: Access, lanes: int) -> None:
    width = access.form.size * access.form.count
    flags = access.form.flags
    for lane in each(lanes):
        start = access.addresses[lane]
        profile.lines[lane] = start // LINE_BYTES
        traffic.lowest = min(traffic.lowest, start) if traffic.end else start
        traffic.end = max(traffic.end, start + width)
    awaited = flags & UPDATES
    while lanes:
        line = profile.lines[lowest_lane(lanes)]
        sectors = 0
        sharing = equal_to(profile.lines, line) & lanes
        lanes &= ~sharing
        for lane in each(sharing):
            sectors |= 1 << (access.addresses[lane] % LINE_BYTES // SECTOR_BYTES)
        touched = _use_line(profile, access, line, sectors)
        traffic.lines += 1
        traffic.touched_sectors += count_ones(touched)
        if flags & (WRITES | STRONG):
            traffic.bypassing_sectors += count_ones(sectors)
        if not flags & WRITES:
            awaited |= touched | (flags & STRONG)
    traffic.waits += int(awaited != 0)


@compiled
def _record(worker: Worker, access: Access) -> None:
    """Add an access to the profile, with its lanes that are out of bounds, as a GPU would run them."""
    launch = worker.launch
    lanes = access.issued
    profile = _profile(launch)
    group = group_of(launch, access.warp.block)
    traffic = profile.traffic[group * worker.program.code_count + access.pc]
    space = worker.device.regions[access.regions[lowest_lane(lanes)]].space
    is_merged = access.step == 0 and profile.turn_rules[access.pc] == MERGED
    is_serial = (access.form.flags & UPDATES) != 0 and not is_merged
    traffic.requests += 1
    if space == LOCAL:  # interleaved, so that a warp's words lie together
        traffic.local_requests += 1
        traffic.passes += ceil_div(access.form.size * access.form.count, BANK_BYTES)
    elif space == SHARED:
        traffic.shared_requests += 1
        traffic.passes += _bank_passes(profile, access, lanes, is_serial)
    elif space == GLOBAL:
        _visit_lines(profile, traffic, access, lanes)
        traffic.passes += _bank_passes(profile, access, lanes, False)
        if access.form.flags & UPDATES:
            _queue_atomics(worker, access, lanes, is_serial)
    elif space == CONSTANT:  # its cache serves one address at a time, and the first is free
        lanes &= ~equal_to(access.addresses, access.addresses[lowest_lane(lanes)])
        while lanes:
            lanes &= ~equal_to(access.addresses, access.addresses[lowest_lane(lanes)])
            traffic.passes += 1


@handles(events.accessed)
@inlined
def profile_access(worker: Worker, access: Access) -> None:
    if not is_null(_profile(worker.launch).traffic):
        _record(worker, access)


@compiled
def _meet(block: Block) -> None:
    latest = 0
    for index in range(block.warp_count):
        latest = max(latest, _warp_profile(block.warps[index]).time)
    for index in range(block.warp_count):
        _warp_profile(block.warps[index]).time = latest


@handles(events.barrier_opens)
@inlined
def profile_barrier(worker: Worker, block: Block, number: int) -> None:
    if not is_null(_profile(worker.launch).traffic):
        _meet(block)


@handles(events.block_starts)
@inlined
def start_times(worker: Worker, block: Block) -> None:
    if not is_null(_profile(worker.launch).traffic):
        for index in range(block.warp_count):
            _warp_profile(block.warps[index]).time = 0

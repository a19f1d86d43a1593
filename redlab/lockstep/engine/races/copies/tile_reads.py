"""The races of a `wgmma`, which reads its tiles through the async proxy (PTX ISA 9.7.15.4).

Each of the four warps reads all of B and its own rows of A, after all that any of its lanes did
before. So a product is checked against earlier writes as it is issued. Its reads then last until
the wait, and are ordered before whatever follows that wait in any of the four warps.

These reads are not recorded word by word. A warpgroup's products complete in order, so for each
unit of 16 bytes its latest product stands for the earlier ones.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import COPY_BEFORE_PRODUCT
from redlab.lockstep.engine.codes import ALL_LANES, GROUP_WARPS, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool, allocate, append, reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, is_null, pointer_to, set_bytes
from redlab.lockstep.engine.dialect.structs import U32, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, thread_number
from redlab.lockstep.engine.machine.residency import block_at
from redlab.lockstep.engine.machine.state import Access, Block, Warp, Worker
from redlab.lockstep.engine.machine.warpgroup_state import (
    CORE_UNITS,
    MAX_GROUPS,
    UNIT_BYTES,
    PendingProduct,
    Tile,
    Warpgroup,
)
from redlab.lockstep.engine.machine.warpgroups.products import WARP_CORES
from redlab.lockstep.engine.machine.warpgroups.tiles import begin_tile_access, place_in_tile
from redlab.lockstep.engine.races.copies.flights import check_span, may_meet_flights, report_overlap
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    Record,
    detector_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    advance,
    clock_of_lanes,
    epoch_between,
    unknown_in,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.sequential import fenced_for_proxy
from redlab.lockstep.engine.races.search import IN_FLIGHT, LACKS_PROXY_FENCE
from redlab.lockstep.engine.races.shadow.copied_units import live_unit, open_line
from redlab.lockstep.engine.races.shadow.histories import (
    history_at,
    horizon_of,
    is_live,
    new_word_access,
    record_at,
    reserve_for_access,
)
from redlab.lockstep.engine.races.shadow.lines import first_history, has_records

_ALL_WARPS = (1 << GROUP_WARPS) - 1
_KNOWN_WRITES = 64
_UNIT_WORDS = UNIT_BYTES // WORD_BYTES
# The ways in which a write may have been made
_GENERIC, _BY_SMALL_COPY, _ASYNC = range(3)


class UnitRead(Struct):
    """A warpgroup's latest product to read one unit."""

    serial: U32  # 0 for none
    pc: U32
    cleared: U32  # a mask of the warps that have checked the unit since it was last written


class KnownWrite(Struct):
    """Lanes of a warp whose writes at one time are in order before some of a warpgroup's warps."""

    warp: int
    time: int
    sequence: int
    way: int
    readers: int
    lanes: int


class GroupReads(Struct):
    units: Ptr[UnitRead]
    low: int  # the units that have been read lie between these two
    high: int
    followed: int  # the latest product that is known to be in order before all of its block
    waits: Annotated[Pool, Inline()]  # by serial: the time of each product's wait
    known: Annotated[Ptr[KnownWrite], Inline(_KNOWN_WRITES)]
    record: Annotated[Record, Inline()]  # scratch, for asking a clock about a wait


class BlockReads(Struct):
    by_group: Annotated[Ptr[int], Inline(MAX_GROUPS)]  # the address of each one's, or 0
    groups: int  # a mask of those that have issued a product


_block_reads = attach(Block, BlockReads)
_GROUP_BYTES = size_of(GroupReads)
_UNIT_READ_BYTES = size_of(UnitRead)
_KNOWN_BYTES = _KNOWN_WRITES * size_of(KnownWrite)
_as_group_reads = pointer_to(GroupReads)
_as_unit_read = pointer_to(UnitRead)
_as_times = pointer_to(Ptr[int])
_as_end = pointer_to(CopyEnd)


@inlined
def _reads_of(block: Block, group: int) -> GroupReads:
    return _as_group_reads(_block_reads(block).by_group[group])


@compiled
def _require_reads(races: Detector, block: Block, group: int) -> bool:
    """Make room for a warpgroup's reads, if need be. Returns False if memory has run out."""
    all_reads = _block_reads(block)
    units = block.shared.size // UNIT_BYTES
    if all_reads.by_group[group] == 0:
        start = allocate(races.heap, _GROUP_BYTES + units * _UNIT_READ_BYTES)
        if start == 0:
            return False
        all_reads.by_group[group] = start
        _reads_of(block, group).units = _as_unit_read(start + _GROUP_BYTES)
        _reads_of(block, group).low = units
    all_reads.groups |= 1 << group
    return True


@handles(events.block_starts)
@inlined
def forget_reads(worker: Worker, block: Block) -> None:
    for group in each(_block_reads(block).groups):
        reads = _reads_of(block, group)
        set_bytes(reads.units + reads.low, 0, max(reads.high - reads.low, 0) * _UNIT_READ_BYTES)
        set_bytes(reads.known, 0, _KNOWN_BYTES)
        reads.followed = 0
        reads.waits.count = min(reads.waits.count, 1)
    _block_reads(block).groups = 0


@compiled
def _judge_write(
    worker: Worker, warp: Warp, tile: Tile, offset: int, record: Record, way: int
) -> int:
    """Report a write that is not in order before a warp's read of a word.

    Returns the lanes that need no further report for a write of the same warp, time and way.
    """
    races = detector_of(worker.launch)
    own = warp_order(warp)
    buffer = warp.block.shared
    clock = clock_of_lanes(races, own, ALL_LANES)
    unordered = 0
    if record.warp != own.number and record.time >= epoch_between(races, own, record.warp):
        unordered = unknown_in(races, buffer, clock, record, ALL_LANES)
    unfenced = 0
    if way != _ASYNC:
        fenced = fenced_for_proxy(races.clocks, clock, False)
        unfenced = unknown_in(races, buffer, fenced, record, ALL_LANES & ~unordered)
    culprits = (unordered & record.lanes) or (unfenced & record.lanes)
    if culprits == 0:
        return ALL_LANES & ~(unordered | unfenced)
    lacks = 0 if culprits & unordered else LACKS_PROXY_FENCE
    exemption = COPY_BEFORE_PRODUCT if lacks and way == _BY_SMALL_COPY else NOT_EXEMPT
    access = begin_tile_access(worker, warp, tile, 1)
    place_in_tile(worker, tile, 0, offset)
    writer = record.warp * WARP_LANES + lowest_lane(culprits)
    report_overlap(races, access, 0, 0, record.pc, writer, exemption, lacks)
    is_counted_once = exemption != NOT_EXEMPT and not races.reports_each_word
    return ALL_LANES & ~unordered if is_counted_once else 0


@inlined
def _check_record(
    worker: Worker,
    group: Warpgroup,
    tile: Tile,
    readers: int,
    offset: int,
    record: Record,
    way: int,
) -> bool:
    """Check a read against one record. Returns whether the record is known to need no report."""
    reads = _reads_of(group.warps[0].block, group.index)
    known = reads.known[(record.warp + 8 * record.sequence + 5 * record.time) & (_KNOWN_WRITES - 1)]
    is_same_time = known.warp == record.warp and known.time == record.time
    is_alike = is_same_time and known.sequence == record.sequence and known.way == way
    if is_alike and not (readers & ~known.readers or record.lanes & ~known.lanes):
        return True
    lanes = ALL_LANES
    for index in each(readers):
        lanes &= _judge_write(worker, group.warps[index], tile, offset, record, way)
    known.readers = readers | (known.readers if is_alike else 0)
    known.lanes = lanes & (known.lanes if is_alike and known.readers != readers else ALL_LANES)
    known.warp = record.warp
    known.time = record.time
    known.sequence = record.sequence
    known.way = way
    return False


@inlined
def _way_of(races: Detector, kind: int, record: Record) -> int:
    if kind & codes.IN_ASYNC_PROXY:
        return _ASYNC
    is_small_copy = kind & codes.COPIES and races.code[record.pc].group.kind == codes.SMALL_GROUP
    return _BY_SMALL_COPY if is_small_copy else _GENERIC


@compiled
def _check_words(worker: Worker, group: Warpgroup, tile: Tile, readers: int, offset: int) -> None:
    races = detector_of(worker.launch)
    own = warp_order(group.warps[lowest_lane(readers)])
    buffer = group.warps[0].block.shared
    horizon = horizon_of(races, own, buffer)
    first_word = offset // WORD_BYTES
    current = new_word_access(races, own, tile.pc, own.now)
    current.buffer = buffer
    if not has_records(buffer, first_word // LINE_WORDS, horizon):
        return
    if not (reserve_for_access(races) and open_line(races, current, first_word // LINE_WORDS)):
        return
    for word in range(_UNIT_WORDS):
        history = first_history(buffer, first_word + word)
        while True:
            if history.kind & codes.WRITES and is_live(history, horizon):
                record = history.newest
                while True:
                    way = _way_of(races, history.kind, record)
                    place = offset + WORD_BYTES * word
                    _check_record(worker, group, tile, readers, place, record, way)
                    if record.older == 0:
                        break
                    record = record_at(races, record.older)
            if history.sibling == 0:
                break
            history = history_at(races, history.sibling)


@inlined
def _check_unit(worker: Worker, group: Warpgroup, tile: Tile, readers: int, offset: int) -> None:
    """Check some warps' read of one unit against the writes before it."""
    races = detector_of(worker.launch)
    warp = group.warps[lowest_lane(readers)]
    buffer = warp.block.shared
    if may_meet_flights(buffer, 0, offset, UNIT_BYTES):
        access = begin_tile_access(worker, warp, tile, 1)
        place_in_tile(worker, tile, 0, offset)
        check_span(races, access, 1, _as_end(0), 0, UNIT_BYTES)
    copied = live_unit(buffer, offset, horizon_of(races, warp_order(warp), buffer))
    if is_null(copied):
        _check_words(worker, group, tile, readers, offset)
        return
    way = _way_of(races, copied.kind, copied.newest)
    for place in range(offset, offset + UNIT_BYTES, WORD_BYTES):  # a race counts for each word
        if _check_record(worker, group, tile, readers, place, copied.newest, way):
            break


@compiled
def _read_tile(
    worker: Worker, group: Warpgroup, product: PendingProduct, tile: Tile, is_a: bool
) -> None:
    reads = _reads_of(group.warps[0].block, group.index)
    for index in range(tile.unit_count):
        readers = 1 << (index // (WARP_CORES * CORE_UNITS)) if is_a else _ALL_WARPS
        number = tile.offsets[index] // UNIT_BYTES
        unit = reads.units[number]
        if readers & ~unit.cleared:
            _check_unit(worker, group, tile, readers & ~unit.cleared, tile.offsets[index])
        unit.cleared |= readers
        unit.serial = product.serial
        unit.pc = tile.pc
        reads.low = min(reads.low, number)
        reads.high = max(reads.high, number + 1)


@handles(events.product_starts)
@compiled
def check_tiles(worker: Worker, group: Warpgroup, product: PendingProduct) -> None:
    if _require_reads(detector_of(worker.launch), group.warps[0].block, group.index):
        _read_tile(worker, group, product, product.a, True)
        _read_tile(worker, group, product, product.b, False)


@handles(events.products_settle)
@compiled
def note_wait(worker: Worker, group: Warpgroup, earlier: int) -> None:
    """Give the four warps one new time, which is that of the reads that they have waited for."""
    races = detector_of(worker.launch)
    reads = _reads_of(group.warps[0].block, group.index)
    if is_null(reads) or not reserve(races.heap, reads.waits, 8, group.settled - earlier):
        return
    time = advance(races)
    for index in range(GROUP_WARPS):
        warp_order(group.warps[index]).now = time
        warp_order(group.warps[index]).has_accessed = 1
    for _ in range(earlier, group.settled):
        _as_times(reads.waits.items)[append(reads.waits)] = time


@compiled
def _follows_wait(
    races: Detector, access: Access, lane: int, owner: Block, group: int, serial: int
) -> bool:
    """Whether a lane's access is ordered after the wait for a product, by any of its warps."""
    reads = _reads_of(owner, group)
    if serial >= reads.waits.count:
        return False
    own = warp_order(access.warp)
    record = reads.record
    record.time = _as_times(reads.waits.items)[serial]
    record.lanes = ALL_LANES
    for index in range(GROUP_WARPS):
        record.warp = owner.warps[GROUP_WARPS * group + index].number
        lanes = unordered_with_block(races, own, owner.shared, record)
        if lanes != ALL_LANES and address(owner) == address(access.warp.block):
            reads.followed = max(reads.followed, serial)
        if unordered_with_lane(races, own, lane, owner.shared, record, lanes) != ALL_LANES:
            return True
    return False


@inlined
def check_overwrite(races: Detector, access: Access, lane: int, size: int) -> None:
    """Check one lane's write of `size` bytes against the products that have read them."""
    buffer = buffer_of(access, lane)
    if buffer.space != codes.SHARED:
        return
    owner = block_at(buffer.block)
    start = access.offsets[lane]
    # Whoever waits for a copy follows the reads that it was checked against, though no clock says so.
    replaces = (access.form.flags & codes.COPIES) != 0 and size >= UNIT_BYTES
    for group in each(_block_reads(owner).groups):
        reads = _reads_of(owner, group)
        # The latest product that is known to come before
        ordered = reads.followed if buffer.block == address(access.warp.block) else 0
        end = min((start + size + UNIT_BYTES - 1) // UNIT_BYTES, reads.high)
        for number in range(max(start // UNIT_BYTES, reads.low), end):
            unit = reads.units[number]
            unit.cleared = 0
            if unit.serial <= ordered:
                pass
            elif _follows_wait(races, access, lane, owner, group, unit.serial):
                ordered = unit.serial
            else:
                reader = thread_number(owner.warps[GROUP_WARPS * group], 0)
                lacks = IN_FLIGHT if unit.serial >= reads.waits.count else 0
                skip = max(UNIT_BYTES * number - start, 0)
                report_overlap(races, access, lane, skip, unit.pc, reader, NOT_EXEMPT, lacks)
            if replaces:
                unit.serial = 0

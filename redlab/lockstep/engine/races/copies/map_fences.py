"""A tensor map in global memory is read through a proxy of its own (PTX ISA 9.7.13.4).

So between a write to it and a copy through it come two proxy fences, in this order: a release, and
an acquire of that map by a thread of the copy's block. A release is a part of a clock (see
order/sequential.py). An acquire notes which writes the map had then, and whether all were released.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import HOST_TENSOR_MAP
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool, append, reserve, scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import equal_to, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, pointer_to
from redlab.lockstep.engine.dialect.structs import Inline, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, scratch_of
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.map_layout import MAP_BYTES
from redlab.lockstep.engine.machine.state import Access, Block, Warp, Worker
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    Record,
    detector_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    clock_of_lanes,
    is_own_block,
    time_of_access,
    unknown_in,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.sequential import released_to_maps
from redlab.lockstep.engine.races.screen.exact_lines import require_whole
from redlab.lockstep.engine.races.shadow.copied_units import open_line
from redlab.lockstep.engine.races.shadow.histories import (
    history_at,
    is_live,
    new_word_access,
    reserve_for_access,
)
from redlab.lockstep.engine.races.shadow.lines import first_history, has_records, is_tracked

MAP_NOT_FENCED = cause("tensor map not fenced")
LACKS_ACQUIRE, LACKS_RELEASE = range(2)  # for Fault.about


class MapWrites(Struct):
    """The writes of this launch to one map."""

    digest: int  # 0 if there are none
    pc: int  # of the latest
    time: int
    are_released: int  # to the lanes that ask


class Acquisition(Struct):
    location: int  # the map's host address
    digest: int
    are_released: int
    record: Annotated[Record, Inline()]


class Acquisitions(Struct):
    items: Annotated[Pool, Inline()]
    writes: Annotated[MapWrites, Inline()]  # scratch


_acquisitions = attach(Block, Acquisitions)
_ACQUISITION_BYTES = size_of(Acquisition)
_as_acquisition = pointer_to(Acquisition)


@handles(events.block_starts)
@inlined
def forget_acquisitions(worker: Worker, block: Block) -> None:
    items = _acquisitions(block).items
    items.count = min(items.count, 1)


@compiled
def _writes_to(
    races: Detector, warp: Warp, buffer: Buffer, offset: int, released: int, is_narrow: bool
) -> MapWrites:
    """Sum up the writes to a map. An acquire that `is_narrow` reaches only its own block's."""
    writes = _acquisitions(warp.block).writes
    writes.digest = 0
    writes.time = 0
    writes.are_released = 1
    own = warp_order(warp)
    current = new_word_access(races, own, 0, own.now)
    current.buffer = buffer
    if is_tracked(buffer):
        require_whole(races.launch, buffer)
    for word in range(offset // WORD_BYTES, min(offset + MAP_BYTES, buffer.size) // WORD_BYTES):
        if not has_records(buffer, word // LINE_WORDS, 0):
            continue
        if not (reserve_for_access(races) and open_line(races, current, word // LINE_WORDS)):
            break
        history = first_history(buffer, word)
        while True:
            record = history.newest
            if history.kind & codes.WRITES and is_live(history, 0):
                writes.digest += scramble((record.warp << 32) + record.time + scramble(word + 1))
                is_too_far = is_narrow and not is_own_block(races, own, record.warp)
                if is_too_far or unknown_in(races, buffer, released, record, record.lanes):
                    writes.are_released = 0
                if record.time >= writes.time:
                    writes.time = record.time
                    writes.pc = record.pc
            if history.sibling == 0:
                break
            history = history_at(races, history.sibling)
    return writes


@compiled
def _acquire(races: Detector, access: Access, lanes: int) -> None:
    warp = access.warp
    own = warp_order(warp)
    buffer = buffer_of(access, lowest_lane(lanes))
    offset = access.offsets[lowest_lane(lanes)]
    pool = _acquisitions(warp.block).items
    if buffer.space != codes.GLOBAL or not reserve(races.heap, pool, _ACQUISITION_BYTES, 1):
        return
    released = released_to_maps(races.clocks, clock_of_lanes(races, own, lanes))
    is_narrow = (access.form.flags & codes.BLOCK_SCOPE) != 0
    writes = _writes_to(races, warp, buffer, offset, released, is_narrow)
    location = address(buffer.data) + offset
    vacancy = 0
    for number in range(1, pool.count):
        earlier = _as_acquisition(pool.items)[number]
        if earlier.location != location:
            continue
        is_own = earlier.record.warp == own.number and lanes & ~earlier.record.lanes == 0
        if earlier.digest != writes.digest:
            vacancy = number
        elif is_own and earlier.are_released >= writes.are_released:
            return
    acquisition = _as_acquisition(pool.items)[vacancy or append(pool)]
    acquisition.location = location
    acquisition.digest = writes.digest
    acquisition.are_released = writes.are_released
    acquisition.record.warp = own.number
    acquisition.record.lanes = lanes
    acquisition.record.time = time_of_access(own)


@handles(events.map_acquired)
@compiled
def note_acquisition(worker: Worker, access: Access) -> None:
    pending = access.lanes
    while pending:
        lanes = equal_to(access.addresses, access.addresses[lowest_lane(pending)]) & pending
        pending &= ~lanes
        _acquire(detector_of(worker.launch), access, lanes)


@handles(events.copy_starts)
@compiled
def check_fences(worker: Worker, copy: AsyncCopy) -> None:
    end = copy.map
    if end.size == 0 or end.buffer.space != codes.GLOBAL:
        return
    races = detector_of(worker.launch)
    own = warp_order(copy.warp)
    lane = lowest_lane(copy.lanes)
    pool = _acquisitions(copy.warp.block).items
    writes = _writes_to(races, copy.warp, end.buffer, end.offsets[lane], 0, False)
    lacks = LACKS_ACQUIRE
    for number in range(pool.count - 1, 0, -1):
        acquisition = _as_acquisition(pool.items)[number]
        is_same_map = acquisition.location == address(end.buffer.data) + end.offsets[lane]
        if not is_same_map or acquisition.digest != writes.digest:
            continue
        record = acquisition.record
        unordered = unordered_with_block(races, own, end.buffer, record)
        if unordered_with_lane(races, own, lane, end.buffer, record, unordered) != record.lanes:
            if acquisition.are_released:
                return
            lacks = LACKS_RELEASE
    is_the_hosts = writes.digest == 0 and scratch_of(worker).tensor.last_replaced == 0
    exemption = HOST_TENSOR_MAP if is_the_hosts else NOT_EXEMPT
    writer_pc = writes.pc if writes.digest else end.pc
    region = end.regions[lane]
    fault = report_in_full(
        worker.launch,
        copy.warp,
        copy.lanes,
        MAP_NOT_FENCED,
        end.pc,
        writer_pc,
        region,
        exemption,
        0,
    )
    fault.address = end.addresses[lane]
    fault.about = lacks

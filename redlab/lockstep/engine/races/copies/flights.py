"""The copies that are in flight on each buffer: issued, and not yet seen complete by any thread.

Nothing is ordered after such a copy (PTX ISA 8.9.1.1), so any access that conflicts with it races.
That needs no clocks, only a list. In shared memory, a count for each 16 bytes spares most accesses
the walk through it.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_integers,
    has_bit,
    is_null,
    leading_zeros,
    lowest_bits,
    pointer_to,
    trailing_zeros,
)
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.asynchronous.box_moves import skip_in_shared
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT, run_count, run_start
from redlab.lockstep.engine.machine.buffers import buffer_of, read
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, report_in_full, thread_number
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.classes import are_atomic, both_are_strong, either_writes
from redlab.lockstep.engine.races.detector import Detector, flight_of, flights_of, warp_order
from redlab.lockstep.engine.races.order.happens_before import scope_between
from redlab.lockstep.engine.races.search import (
    IN_FLIGHT,
    NARROW_ACCESS,
    OTHER_SIZE,
    RACE,
    VARIANTS_PER_PLACE,
    can_race,
)

_as_end = pointer_to(CopyEnd)


_ONE_WRITE = 1 << 32  # in `Flights.by_unit`, where a read counts 1
_CHUNK_BYTES = 1024


@inlined
def _count_units(end: CopyEnd, lanes: int, sign: int) -> None:
    by_unit = flights_of(end.buffer).by_unit
    change = sign * _ONE_WRITE if end.flags & codes.WRITES else sign
    for lane in each(0 if is_null(by_unit) else lanes):
        start = end.offsets[lane]
        for unit in range(start // BULK_UNIT, (start + end.size - 1) // BULK_UNIT + 1):
            by_unit[unit] += change


@inlined
def _count_chunks(end: CopyEnd, sign: int) -> None:
    by_chunk = flights_of(end.buffer).by_chunk
    flight = flight_of(end)
    last = -1 if is_null(by_chunk) else (flight.high - 1) // _CHUNK_BYTES
    for chunk in range(flight.low // _CHUNK_BYTES, last + 1):
        by_chunk[chunk] += sign * _ONE_WRITE if end.flags & codes.WRITES else sign


@compiled
def _take_off(races: Detector, end: CopyEnd) -> None:
    """Add one end of a copy to its buffer's list."""
    flight = flight_of(end)
    flights = flights_of(end.buffer)
    flight.low = end.offsets[lowest_lane(end.in_flight)]
    flight.high = flight.low
    for lane in each(end.in_flight):
        flight.low = min(flight.low, end.offsets[lane])
        flight.high = max(flight.high, end.offsets[lane] + end.size)
    flight.previous = _as_end(0)
    flight.next = flights.first
    if not is_null(flights.first):
        flight_of(flights.first).previous = end
    flights.first = end
    flights.writes += int((end.flags & codes.WRITES) != 0)
    if end.buffer.space == codes.SHARED and is_null(flights.by_unit):
        flights.by_unit = as_integers(allocate(races.heap, 8 * (end.buffer.size // BULK_UNIT + 1)))
        flights.by_chunk = as_integers(
            allocate(races.heap, 8 * (end.buffer.size // _CHUNK_BYTES + 1))
        )
    _count_units(end, end.in_flight, 1)
    _count_chunks(end, 1)


@compiled
def touch_down(end: CopyEnd, lanes: int) -> None:
    """Take some lanes of one end of a copy out of flight. With its last, it leaves the list."""
    _count_units(end, lanes, -1)
    if end.in_flight:
        return
    _count_chunks(end, -1)
    flight = flight_of(end)
    flights = flights_of(end.buffer)
    if is_null(flight.previous):
        flights.first = flight.next
    else:
        flight_of(flight.previous).next = flight.next
    if not is_null(flight.next):
        flight_of(flight.next).previous = flight.previous
    flights.writes -= int((end.flags & codes.WRITES) != 0)


@inlined
def _run_after(end: CopyEnd, lane: int, offset: int) -> int:
    """A lane's first run that ends after an offset, or else its last."""
    low = 0
    high = run_count(end) - 1
    while low < high:
        middle = (low + high) // 2
        if end.offsets[lane] + run_start(end, middle) + end.run_bytes > offset:
            high = middle
        else:
            low = middle + 1
    return low


@compiled
def _stored_byte(end: CopyEnd, lane: int, run: int, skip: int) -> int:
    """A byte of one run of a box that is stored, whether or not it has landed."""
    copy = end.copy
    if copy.unmoved:
        inside = skip_in_shared(copy, copy.source, copy.box.runs[run].row, skip)
        return read(copy.source.buffer.data + copy.source.offsets[lane] + inside, 1)
    return read(end.buffer.data + end.offsets[lane] + run_start(end, run) + skip, 1)


@compiled
def _store_the_same_run(
    one: CopyEnd, lane: int, other: CopyEnd, other_lane: int, offset: int
) -> bool:
    """Whether two boxes that are stored have one run, with the same bytes, at an offset."""
    ours = _run_after(one, lane, offset)
    theirs = _run_after(other, other_lane, offset)
    start = one.offsets[lane] + run_start(one, ours)
    if start != other.offsets[other_lane] + run_start(other, theirs):
        return False
    for skip in range(min(one.run_bytes, other.run_bytes)):
        if _stored_byte(one, lane, ours, skip) != _stored_byte(other, other_lane, theirs, skip):
            return False
    return one.run_bytes == other.run_bytes


@inlined
def _copy_the_same(one: CopyEnd, lane: int, other: CopyEnd, other_lane: int, offset: int) -> bool:
    """Whether two targets that overlap from an offset on get the same bytes there."""
    ours = one.copy.source
    theirs = other.copy.source
    if one.copy.kind == codes.ASYNC_STORE or other.copy.kind == codes.ASYNC_STORE:
        return False
    if one.is_in_runs and other.is_in_runs:
        return _store_the_same_run(one, lane, other, other_lane, offset)
    if one.copy.box.rows or other.copy.box.rows:
        return False
    are_padded_alike = one.size - ours.size == other.size - theirs.size
    if not are_padded_alike or ours.size == 0 or theirs.size == 0:
        return ours.size == 0 and theirs.size == 0  # both only fill with zeros
    our_distance = ours.offsets[lane] - one.offsets[lane]
    their_distance = theirs.offsets[other_lane] - other.offsets[other_lane]
    return address(ours.buffer) == address(theirs.buffer) and our_distance == their_distance


@compiled
def report_overlap(
    races: Detector,
    access: Access,
    lane: int,
    skip: int,
    other_pc: int,
    other_thread: int,
    exemption: int,
    lacks: int,
) -> None:
    """Report a race that begins `skip` bytes into one lane's access."""
    variant = 0
    if races.reports_each_word:
        variant = VARIANTS_PER_PLACE * (access.offsets[lane] + skip) + access.warp.block.number
    region = access.regions[lane]
    fault = report_in_full(
        races.launch, access.warp, 1 << lane, RACE, access.pc, other_pc, region, exemption, variant
    )
    fault.other_thread = other_thread
    fault.lacks = lacks
    fault.address = access.addresses[lane] + skip


@compiled
def _report(
    races: Detector,
    access: Access,
    lane: int,
    skip: int,
    own: CopyEnd,
    end: CopyEnd,
    other_lane: int,
) -> None:
    """Report one lane's access against one lane of `end`. `own` is the access's copy, or null."""
    flags = access.form.flags
    theirs = end.flags
    exemption = NOT_EXEMPT
    lacks = IN_FLIGHT
    if both_are_strong(flags, theirs):
        scope = scope_between(races, warp_order(access.warp), end.copy.warp.number)
        if not can_race(races, flags, theirs, scope):
            return
        lacks |= NARROW_ACCESS if are_atomic(flags, theirs) else OTHER_SIZE
    elif flags & codes.UNUSED or has_bit(access.unused, lane):
        exemption = exemptions.UNUSED_LOAD
    elif not is_null(own) and exemptions.is_store(flags) and exemptions.is_store(theirs):
        if _copy_the_same(own, lane, end, other_lane, access.offsets[lane] + skip):
            exemption = exemptions.SAME_BITS
    other_thread = thread_number(end.copy.warp, other_lane)
    report_overlap(races, access, lane, skip, end.pc, other_thread, exemption, lacks)


@inlined
def _first_shared_byte(end: CopyEnd, lane: int, start: int, size: int) -> int:
    """The first offset that a lane of `end` has in common with `size` bytes at `start`, or -1."""
    first = end.offsets[lane] + run_start(end, _run_after(end, lane, start))
    return max(first, start) if start < first + end.run_bytes and first < start + size else -1


@compiled
def check_span(
    races: Detector, access: Access, lanes: int, own: CopyEnd, skip: int, size: int
) -> None:
    """Check lanes that go to one buffer against the copies in flight there.

    Each lane touches `size` bytes, from `skip` bytes past its offset. `own` is their copy, or null.
    """
    buffer = buffer_of(access, lowest_lane(lanes))
    low = access.offsets[lowest_lane(lanes)] + skip
    high = low
    for lane in each(lanes):
        low = min(low, access.offsets[lane] + skip)
        high = max(high, access.offsets[lane] + skip + size)
    end = flights_of(buffer).first
    while not is_null(end):
        flight = flight_of(end)
        may_overlap = low < flight.high and flight.low < high
        if may_overlap and either_writes(access.form.flags, end.flags):
            for lane in each(lanes):
                start = access.offsets[lane] + skip
                others = end.in_flight
                if address(end) == address(own):
                    others &= lowest_bits(lane)  # each pair of its own lanes once
                for other in each(others):
                    common = _first_shared_byte(end, other, start, size)
                    if common >= 0:
                        _report(races, access, lane, common - access.offsets[lane], own, end, other)
        end = flight.next


@inlined
def _has_conflicting_flights(buffer: Buffer, flags: int) -> bool:
    flights = flights_of(buffer)
    return not is_null(flights.first) if flags & codes.WRITES else flights.writes > 0


@inlined
def _may_meet(buffer: Buffer, by_piece: Ptr[int], first: int, last: int, flags: int) -> bool:
    if is_null(by_piece):
        return _has_conflicting_flights(buffer, flags)
    counts = 0
    for piece in range(first, last + 1):
        counts |= by_piece[piece]
    return counts >= (1 if flags & codes.WRITES else _ONE_WRITE)


@inlined
def may_meet_flights(buffer: Buffer, flags: int, start: int, size: int) -> bool:
    """Whether a copy in flight could race with an access that has these flags and bytes."""
    last = (start + size - 1) // BULK_UNIT
    return _may_meet(buffer, flights_of(buffer).by_unit, start // BULK_UNIT, last, flags)


@inlined
def _is_far_from_flights(access: Access) -> bool:
    buffer = buffer_of(access, 0)
    first = access.start // _CHUNK_BYTES
    last = (access.end - 1) // _CHUNK_BYTES
    return not _may_meet(buffer, flights_of(buffer).by_chunk, first, last, access.form.flags)


@compiled
def check_against_flights(races: Detector, access: Access) -> None:
    if access.is_simple and _is_far_from_flights(access):
        return
    pending = access.lanes
    flags = access.form.flags
    skip = trailing_zeros(access.form.used)
    size = 64 - leading_zeros(access.form.used) - skip
    while pending:
        buffer = buffer_of(access, lowest_lane(pending))
        lanes = equal_to(access.buffers, address(buffer)) & pending
        pending &= ~lanes
        suspects = 0
        for lane in each(lanes if _has_conflicting_flights(buffer, flags) else 0):
            suspects |= (
                int(may_meet_flights(buffer, flags, access.offsets[lane] + skip, size)) << lane
            )
        if suspects:
            check_span(races, access, suspects, _as_end(0), skip, size)


@compiled
def check_new_flight(races: Detector, access: Access, end: CopyEnd) -> None:
    """Put one end of a new copy in flight, and check it against the others, and against itself."""
    lanes = end.in_flight
    may_race = False
    for lane in each(lanes):
        may_race |= may_meet_flights(end.buffer, end.flags, end.offsets[lane], end.size)
    _take_off(races, end)
    by_unit = flights_of(end.buffer).by_unit
    if end.flags & codes.WRITES and lanes & (lanes - 1):
        for lane in each(lanes):
            may_race |= is_null(by_unit) or by_unit[end.offsets[lane] // BULK_UNIT] != _ONE_WRITE
    for index in range(run_count(end) if may_race else 0):
        check_span(races, access, lanes, end, run_start(end, index), end.run_bytes)

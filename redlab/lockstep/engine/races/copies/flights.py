"""The copies that are in flight on each buffer: issued, and not yet seen complete by any thread.

Nothing is ordered after such a copy (PTX ISA 8.9.1.1), so any access that conflicts with it races.
That needs no clocks, only a list.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    has_bit,
    is_null,
    leading_zeros,
    lowest_bits,
    pointer_to,
    trailing_zeros,
)
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.buffers import buffer_of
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


@inlined
def flags_of(races: Detector, end: CopyEnd) -> int:
    return races.code[end.pc].access.flags


@compiled
def take_off(races: Detector, end: CopyEnd) -> None:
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
    flights.writes += int((flags_of(races, end) & codes.WRITES) != 0)


@compiled
def touch_down(races: Detector, end: CopyEnd) -> None:
    """Remove one end of a copy from its buffer's list."""
    flight = flight_of(end)
    flights = flights_of(end.buffer)
    if is_null(flight.previous):
        flights.first = flight.next
    else:
        flight_of(flight.previous).next = flight.next
    if not is_null(flight.next):
        flight_of(flight.next).previous = flight.previous
    flights.writes -= int((flags_of(races, end) & codes.WRITES) != 0)


@inlined
def _copy_the_same(one: CopyEnd, lane: int, other: CopyEnd, other_lane: int) -> bool:
    """Whether two targets that overlap get the same source's bytes there."""
    ours = one.copy.source
    theirs = other.copy.source
    if one.copy.kind == codes.ASYNC_STORE or other.copy.kind == codes.ASYNC_STORE:
        return False
    are_padded_alike = one.size - ours.size == other.size - theirs.size
    if not are_padded_alike or ours.size == 0 or theirs.size == 0:
        return ours.size == 0 and theirs.size == 0  # both only fill with zeros
    our_distance = ours.offsets[lane] - one.offsets[lane]
    their_distance = theirs.offsets[other_lane] - other.offsets[other_lane]
    return address(ours.buffer) == address(theirs.buffer) and our_distance == their_distance


@compiled
def _report(
    races: Detector, access: Access, lane: int, own: CopyEnd, end: CopyEnd, other_lane: int
) -> None:
    """Report one lane's access against one lane of `end`. `own` is the access's copy, or null."""
    flags = access.form.flags
    theirs = flags_of(races, end)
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
        if _copy_the_same(own, lane, end, other_lane):
            exemption = exemptions.SAME_BITS
    skip = max(end.offsets[other_lane] - access.offsets[lane], 0)
    variant = 0
    if races.reports_each_word:
        variant = VARIANTS_PER_PLACE * (access.offsets[lane] + skip) + access.warp.block.number
    region = access.regions[lane]
    fault = report_in_full(
        races.launch, access.warp, 1 << lane, RACE, access.pc, end.pc, region, exemption, variant
    )
    fault.other_thread = thread_number(end.copy.warp, other_lane)
    fault.lacks = lacks
    fault.address = access.addresses[lane] + skip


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
        if may_overlap and either_writes(access.form.flags, flags_of(races, end)):
            for lane in each(lanes):
                start = access.offsets[lane] + skip
                others = end.in_flight
                if address(end) == address(own):
                    others &= lowest_bits(lane)  # each pair of its own lanes once
                for other in each(others):
                    if start < end.offsets[other] + end.size and end.offsets[other] < start + size:
                        _report(races, access, lane, own, end, other)
        end = flight.next


@inlined
def has_conflicting_flights(buffer: Buffer, flags: int) -> bool:
    """Whether a buffer has any copy in flight that an access with these flags could race with."""
    flights = flights_of(buffer)
    return not is_null(flights.first) if flags & codes.WRITES else flights.writes > 0


@compiled
def check_against_flights(races: Detector, access: Access) -> None:
    pending = access.lanes
    used = access.form.used
    while pending:
        lane = lowest_lane(pending)
        lanes = equal_to(access.buffers, access.buffers[lane]) & pending
        pending &= ~lanes
        if has_conflicting_flights(buffer_of(access, lane), access.form.flags):
            skip = trailing_zeros(used)
            size = 64 - leading_zeros(used) - skip
            check_span(races, access, lanes, _as_end(0), skip, size)

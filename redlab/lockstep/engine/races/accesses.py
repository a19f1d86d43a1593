"""Check and record a load, a store or an atomic, word by word."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.butterflies import twin_values
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    has_bit,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.memory.atomics import lane_in_turn, turns
from redlab.lockstep.engine.machine.state import Access, Values
from redlab.lockstep.engine.races.classes import class_of, width_of
from redlab.lockstep.engine.races.conflicts import report_conflicts
from redlab.lockstep.engine.races.detector import Detector, warp_order
from redlab.lockstep.engine.races.observation import access_strongly, begin_strong_writes
from redlab.lockstep.engine.races.order.happens_before import time_of_access
from redlab.lockstep.engine.races.volatile import crowded_lanes
from redlab.lockstep.engine.races.word_checks import track_lanes, track_plain_store


@inlined
def _class_of_atomic(access: Access, lane: int) -> int:
    """The class of one lane's atomic. A compare-and-swap that fails only reads."""
    kind = class_of(access.form)
    return kind & ~(codes.WRITES | codes.UPDATES) if has_bit(access.failed, lane) else kind


@compiled
def _track_unobserved_atomic(races: Detector, access: Access, time: int) -> None:
    """Check and record an atomic, in a kernel in which nothing can observe a strong write."""
    used = access.form.used
    is_in_lane_order = access.first_turn == 0 and not races.launch.is_reversed
    if is_in_lane_order and not access.failed:
        track_lanes(races, access, access.lanes, class_of(access.form), used, time)
        return
    for turn in each(turns(races.launch, access)):
        lane = lane_in_turn(races.launch, access, turn)
        track_lanes(races, access, 1 << lane, _class_of_atomic(access, lane), used, time)


@compiled
def _track_observed_atomic(races: Detector, access: Access) -> None:
    warp = warp_order(access.warp)
    begin_strong_writes(races, warp)
    for turn in each(turns(races.launch, access)):
        lane = lane_in_turn(races.launch, access, turn)
        if access.form.compares:  # a lane that fails has observed only the swaps before it
            begin_strong_writes(races, warp)
        access_strongly(races, access, lane, _class_of_atomic(access, lane), access.stored)


@compiled
def _track_strong_store(races: Detector, access: Access, values: Ptr[Values]) -> None:
    kind = class_of(access.form)
    begin_strong_writes(races, warp_order(access.warp))
    crowded = crowded_lanes(access) if kind & codes.VOLATILE else 0
    winners = access.lanes & ~access.overwritten
    for group in (access.overwritten, winners):
        for lane in each(group):
            own_kind = kind | codes.CROWDED if has_bit(crowded, lane) else kind
            access_strongly(races, access, lane, own_kind, values)


@inlined
def _track_any_store(races: Detector, access: Access) -> None:
    twins = twin_values(races.launch, access)
    values = access.stored if is_null(twins) else twins
    if access.form.flags & codes.STRONG:
        _track_strong_store(races, access, values)
        return
    time = time_of_access(warp_order(access.warp))
    track_plain_store(races, access, time, values, report_conflicts(races, access, twins))


@inlined
def _finish_load(races: Detector, access: Access, time: int) -> None:
    """Record the elements of a vector that nothing uses."""
    form = access.form
    if access.widened:
        rest = lowest_bits(width_of(form)) & ~form.used
        track_lanes(races, access, access.widened, class_of(form) | codes.WIDENED, rest, time)


@compiled
def _track_strong_load(races: Detector, access: Access) -> None:
    for lane in each(access.lanes):
        access_strongly(races, access, lane, class_of(access.form), access.stored)
    _finish_load(races, access, time_of_access(warp_order(access.warp)))


@compiled
def _track_plain_load(races: Detector, access: Access, time: int) -> None:
    kind = class_of(access.form)
    unused = access.lanes & access.unused
    track_lanes(races, access, access.lanes & ~unused, kind, access.form.used, time)
    if unused:
        track_lanes(races, access, unused, kind | codes.UNUSED, access.form.used, time)
    _finish_load(races, access, time)


@compiled
def track_access(races: Detector, access: Access) -> None:
    """Check and record an access that is made now."""
    flags = access.form.flags
    warp = warp_order(access.warp)
    if flags & codes.UPDATES:
        if races.kernel.has_sequences:
            _track_observed_atomic(races, access)
        else:
            _track_unobserved_atomic(races, access, time_of_access(warp))
    elif flags & codes.WRITES:
        _track_any_store(races, access)
    elif flags & codes.STRONG:
        _track_strong_load(races, access)
    else:
        _track_plain_load(races, access, time_of_access(warp))

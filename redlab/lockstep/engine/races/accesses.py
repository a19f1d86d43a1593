"""Check and record a load, a store or an atomic: as stripes or singles if it can be, else by word.

The two functions that take a `time` never change what is ordered, so backlog.py may call them late.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.butterflies import twin_values
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    count_ones,
    has_bit,
    is_aligned,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.memory.atomics import lane_in_turn, turns
from redlab.lockstep.engine.machine.state import Access, Values
from redlab.lockstep.engine.races.classes import class_of, width_of
from redlab.lockstep.engine.races.conflicts import report_conflicts, undefined_lanes
from redlab.lockstep.engine.races.detector import LINE_WORDS, WORD_BYTES, Detector, warp_order
from redlab.lockstep.engine.races.fast_paths.singles import track_singles
from redlab.lockstep.engine.races.fast_paths.stripes import track_stripes, withdraw_stripes
from redlab.lockstep.engine.races.observation import access_strongly, begin_strong_writes
from redlab.lockstep.engine.races.order.happens_before import time_of_access
from redlab.lockstep.engine.races.search import can_race
from redlab.lockstep.engine.races.seed_counts import note_seed, note_swap
from redlab.lockstep.engine.races.shadow.histories import count_update, is_saturated
from redlab.lockstep.engine.races.shadow.lines import first_history, has_histories, is_tracked
from redlab.lockstep.engine.races.volatile import crowded_lanes, note_volatile_lanes
from redlab.lockstep.engine.races.word_checks import track_lanes, track_plain_store

_MOST_RUNS = 4  # into which an access is cut, to be recorded as stripes


@inlined
def _count_where_saturated(races: Detector, access: Access) -> int:
    """Count the lanes of an atomic that need no record, and return them.

    Their words have had nothing but such atomics, from so many blocks that more add no news.
    """
    kind = class_of(access.form) | codes.BYTES
    is_aligned_to_words = access.is_simple and is_aligned(access.start, WORD_BYTES)
    if not is_aligned_to_words or width_of(access.form) != WORD_BYTES:
        return 0
    buffer = buffer_of(access, 0)
    if buffer.space != codes.GLOBAL or can_race(races, kind, kind, races.shape.widest_scope):
        return 0
    counted = 0
    for lane in each(access.lanes):
        word = access.offsets[lane] // WORD_BYTES
        if not has_histories(buffer, word // LINE_WORDS):
            continue
        history = first_history(buffer, word)
        is_alone = history.kind == kind and history.sibling == 0
        # A line that has been open since the grid's last barrier has no stripes or singles.
        is_open = history.newest.time >= races.grid.epoch
        if is_alone and is_saturated(races, history) and is_open:
            count_update(races, history)
            counted |= 1 << lane
    return counted


@inlined
def _class_of_atomic(access: Access, lane: int) -> int:
    """The class of one lane's atomic. A compare-and-swap that fails only reads."""
    kind = class_of(access.form)
    return kind & ~(codes.WRITES | codes.UPDATES) if has_bit(access.failed, lane) else kind


@compiled
def track_unobserved_atomic(races: Detector, access: Access, time: int) -> None:
    """Check and record an atomic, in a kernel in which nothing can observe a strong write."""
    used = access.form.used
    is_in_lane_order = access.first_turn == 0 and not races.launch.is_reversed
    if is_in_lane_order and not access.failed:
        lanes = access.lanes & ~_count_where_saturated(races, access)
        if lanes:
            track_lanes(races, access, lanes, class_of(access.form), used, time)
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
def _track_runs(races: Detector, access: Access, time: int) -> bool:
    """Record a few runs of adjacent addresses, as the rows of a 2-D block make, if all can be."""
    lanes = access.lanes
    starts = access.run_starts
    while lanes:
        starts &= starts - 1  # drops the start of this run
        next_start = starts & -starts  # as a mask, or 0 after the last run
        run = lanes & (next_start - 1)
        if not track_stripes(races, access, run, time):
            if access.form.flags & codes.WRITES:
                withdraw_stripes(races, access, access.lanes & ~lanes)
            return False
        lanes &= ~run
    return True


@inlined
def _track_quickly(races: Detector, access: Access, time: int) -> bool:
    """Record a plain access as stripes or singles. Returns False if it needs histories."""
    form = access.form
    width = width_of(form)
    if form.flags & codes.SEEDS or access.overwritten or access.widened:
        return False
    if not (access.is_simple and is_tracked(buffer_of(access, 0))):
        return False
    if access.step > 0:
        return track_stripes(races, access, access.lanes, time)
    if access.step == 0 or form.align < width or access.lanes != access.issued:
        return False
    if count_ones(access.run_starts) <= _MOST_RUNS and _track_runs(races, access, time):
        return True
    stores_words = (form.flags & codes.WRITES) != 0 and is_aligned(access.start | width, WORD_BYTES)
    return stores_words and track_singles(races, access, time)


@inlined
def _track_any_store(races: Detector, access: Access) -> None:
    twins = twin_values(races.launch, access)
    values = access.stored if is_null(twins) else twins
    if access.form.flags & codes.STRONG:
        _track_strong_store(races, access, values)
        return
    time = time_of_access(warp_order(access.warp))
    # The fast paths keep no values, so they serve only if memory will hold what is compared.
    is_told_by_memory = is_null(twins) and not undefined_lanes(access)
    if not (is_told_by_memory and _track_quickly(races, access, time)):
        conflicting = report_conflicts(races, access, twins)
        track_plain_store(races, access, time, values, conflicting)


@inlined
def _finish_load(races: Detector, access: Access, time: int) -> None:
    """Record the elements of a vector that nothing uses, and note a seed."""
    form = access.form
    if access.widened:
        rest = lowest_bits(width_of(form)) & ~form.used
        track_lanes(races, access, access.widened, class_of(form) | codes.WIDENED, rest, time)
    if form.flags & codes.SEEDS:
        note_seed(access)


@compiled
def _track_strong_load(races: Detector, access: Access) -> None:
    for lane in each(access.lanes):
        access_strongly(races, access, lane, class_of(access.form), access.stored)
    _finish_load(races, access, time_of_access(warp_order(access.warp)))


@compiled
def _track_load_by_word(races: Detector, access: Access, time: int) -> None:
    kind = class_of(access.form)
    unused = access.lanes & access.unused
    track_lanes(races, access, access.lanes & ~unused, kind, access.form.used, time)
    if unused:
        track_lanes(races, access, unused, kind | codes.UNUSED, access.form.used, time)
    _finish_load(races, access, time)


@inlined
def track_plain_load(races: Detector, access: Access, time: int) -> None:
    if access.unused & access.lanes or not _track_quickly(races, access, time):
        _track_load_by_word(races, access, time)


@compiled
def track_access(races: Detector, access: Access) -> None:
    """Check and record an access that is made now."""
    flags = access.form.flags
    warp = warp_order(access.warp)
    if flags & codes.VOLATILE:
        note_volatile_lanes(races, warp, access.issued)
    if flags & codes.UPDATES:
        if access.form.compares:
            note_swap(races.launch, access)
        if races.kernel.has_sequences:
            _track_observed_atomic(races, access)
        else:
            track_unobserved_atomic(races, access, time_of_access(warp))
    elif flags & codes.WRITES:
        _track_any_store(races, access)
    elif flags & codes.STRONG:
        _track_strong_load(races, access)
    else:
        track_plain_load(races, access, time_of_access(warp))

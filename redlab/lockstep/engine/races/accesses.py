"""Check and record a load, a store or an atomic: as stripes or singles where that will do, else by word."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.butterflies import as_values, twin_values
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    count_ones,
    has_bit,
    is_aligned,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.memory.atomics import lane_in_turn, turns
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.conflicts import report_conflicts
from redlab.lockstep.engine.races.detector import LINE_WORDS, WORD_BYTES, Detector, warp_order
from redlab.lockstep.engine.races.fast_paths.singles import track_singles
from redlab.lockstep.engine.races.fast_paths.stripes import (
    class_of,
    track_stripes,
    width_of,
    withdraw_stripes,
)
from redlab.lockstep.engine.races.observation import access_strongly, begin_strong_writes
from redlab.lockstep.engine.races.search import can_race
from redlab.lockstep.engine.races.seed_counts import note_seed, note_swap
from redlab.lockstep.engine.races.shadow.histories import is_saturated
from redlab.lockstep.engine.races.shadow.lines import first_history, has_histories, is_tracked
from redlab.lockstep.engine.races.volatile import crowded_lanes, note_volatile_lanes
from redlab.lockstep.engine.races.word_checks import track

_MOST_RUNS = 4  # into which an access is cut, to be recorded as stripes


@inlined
def _count_where_saturated(races: Detector, access: Access) -> int:
    """Returns the lanes of an atomic that need only be counted, as they then have been.

    Their words have had nothing but such atomics, from so many blocks that more add no news.
    """
    kind = class_of(access.form) | codes.BYTES
    warp = warp_order(access.warp)
    counted = 0
    if (
        not (access.is_simple and is_aligned(access.start, WORD_BYTES))
        or width_of(access.form) != WORD_BYTES
        or can_race(races, kind, kind, races.widest_scope)
    ):
        return 0
    buffer = buffer_of(access, 0)
    for lane in each(access.lanes if buffer.space == codes.GLOBAL else 0):
        word = access.offsets[lane] // WORD_BYTES
        if not has_histories(buffer, word // LINE_WORDS):
            continue
        history = first_history(buffer, word)
        is_alone = history.kind == kind and history.sibling == 0
        # Then its line has been open since the grid's last barrier, so it has no stripes or singles.
        if is_alone and is_saturated(races, history) and history.newest.time >= races.epoch:
            history.updates += 1
            races.atomic_peak = max(races.atomic_peak, history.updates)
            warp.has_accessed = 1
            counted = counted | (1 << lane)
    return counted


@compiled
def _track_atomic(races: Detector, access: Access) -> None:
    kind = class_of(access.form)
    warp = warp_order(access.warp)
    if access.form.compares:
        note_swap(races, access)
    is_in_order = access.first_turn == 0 and not races.launch.is_reversed
    if is_in_order and not (races.has_sequences or access.failed):
        lanes = access.lanes & ~_count_where_saturated(races, access)
        if lanes:
            track(races, access, lanes, kind, access.form.used)
        return
    begin_strong_writes(races, warp)
    for turn in each(turns(races.launch, access)):
        lane = lane_in_turn(races.launch, access, turn)
        if access.form.compares:  # a lane that fails has observed only the swaps before it
            begin_strong_writes(races, warp)
        only_reads = has_bit(access.failed, lane)
        access_strongly(
            races, access, lane, kind & ~(codes.WRITES | codes.UPDATES) if only_reads else kind
        )


@compiled
def _track_store(races: Detector, access: Access) -> None:
    kind = class_of(access.form)
    if kind & codes.STRONG:
        begin_strong_writes(races, warp_order(access.warp))
        crowded = crowded_lanes(access) if kind & codes.VOLATILE else 0
        for group in (access.overwritten, access.lanes & ~access.overwritten):  # winners go last
            for lane in each(group):
                own_kind = kind | codes.CROWDED if has_bit(crowded, lane) else kind
                access_strongly(races, access, lane, own_kind)
    else:
        races.conflicting = report_conflicts(races, access)
        track(races, access, access.lanes, kind, access.form.used)
        races.conflicting = 0


@compiled
def _track_load(races: Detector, access: Access) -> None:
    form = access.form
    kind = class_of(access.form)
    if kind & codes.STRONG:
        for lane in each(access.lanes):
            access_strongly(races, access, lane, kind)
    else:
        unused = access.lanes & access.unused
        track(races, access, access.lanes & ~unused, kind, form.used)
        if unused:
            track(races, access, unused, kind | codes.UNUSED, form.used)
    if access.widened:
        rest = lowest_bits(form.size * form.count) & ~form.used
        track(races, access, access.widened, kind | codes.WIDENED, rest)
    if kind & codes.SEEDS:
        note_seed(access)


@inlined
def _track_runs(races: Detector, access: Access) -> bool:
    """Record a few runs of adjacent addresses, as the rows of a 2-D block make, if all can be."""
    lanes = access.lanes
    starts = access.run_starts
    while lanes:
        starts &= starts - 1
        run = lanes & ((starts & -starts) - 1)
        if not track_stripes(races, access, run):
            if access.form.flags & codes.WRITES:
                withdraw_stripes(races, access, access.lanes & ~lanes)
            return False
        lanes &= ~run
    return True


@inlined
def _track_quickly(races: Detector, access: Access) -> bool:
    form = access.form
    width = width_of(access.form)
    is_plain = not (
        form.flags & (codes.STRONG | codes.SEEDS) or access.overwritten or access.widened
    )
    if not (is_plain and access.is_simple and is_tracked(buffer_of(access, 0))):
        return False
    if access.step > 0:
        return track_stripes(races, access, access.lanes)
    if access.step == 0 or form.align < width or access.lanes != access.issued:
        return False
    if count_ones(access.run_starts) <= _MOST_RUNS and _track_runs(races, access):
        return True
    is_of_words = is_aligned(access.start | width, WORD_BYTES)
    return (form.flags & codes.WRITES) != 0 and is_of_words and track_singles(races, access)


@compiled
def track_access(races: Detector, access: Access) -> None:
    flags = access.form.flags
    if flags & codes.VOLATILE:
        note_volatile_lanes(races, warp_order(access.warp), access.issued)
    if flags & codes.UPDATES:
        _track_atomic(races, access)
    elif flags & codes.WRITES:
        races.undefined = 0
        for element in range(access.form.count):
            races.undefined |= access.stored[element].undefined
        races.twin_values = twin_values(races.launch, access)
        if races.undefined or not is_null(races.twin_values) or not _track_quickly(races, access):
            _track_store(races, access)
            races.twin_values = as_values(0)
    elif access.unused & access.lanes or not _track_quickly(races, access):
        _track_load(races, access)

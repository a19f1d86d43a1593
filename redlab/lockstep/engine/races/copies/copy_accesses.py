"""An asynchronous copy's races with the accesses before it, and with those after its completion.

A copy follows all that its thread did before issuing it. So each end is checked then, as that
thread's access, but not recorded. While it is in flight, flights.py answers for it. It is recorded
when it settles, as an access of the first thread that sees it complete.

A bulk copy goes through the async proxy. A generic access before it needs `fence.proxy.async`
somewhere between the two (PTX ISA 8.9.5). Completion includes the fence for the way back.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.codes import WRITES
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import blend, each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, copy_bytes, is_null, lowest_bits
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd
from redlab.lockstep.engine.machine.asynchronous.box_moves import skip_in_shared
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT, run_count, run_start
from redlab.lockstep.engine.machine.asynchronous.copy_moves import begin_access
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT
from redlab.lockstep.engine.machine.state import Access, Warp, Worker
from redlab.lockstep.engine.races.classes import either_writes, overlaps
from redlab.lockstep.engine.races.copies.completions import number_copy
from redlab.lockstep.engine.races.copies.flights import (
    check_new_flight,
    touch_down,
)
from redlab.lockstep.engine.races.copies.tile_reads import check_overwrite
from redlab.lockstep.engine.races.detector import (
    LINE_BYTES,
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    History,
    WordAccess,
    copy_order,
    detector_of,
    flight_of,
    shadow_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    clock_of_lanes,
    epoch_between,
    time_of_access,
    unknown_in,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.sequential import fenced_for_proxy
from redlab.lockstep.engine.races.screen.exact_lines import EXACT, lines_of, require_whole
from redlab.lockstep.engine.races.screen.routing import route_copy
from redlab.lockstep.engine.races.search import LACKS_PROXY_FENCE, report_race, search
from redlab.lockstep.engine.races.shadow.copied_units import live_unit, open_line, require_units
from redlab.lockstep.engine.races.shadow.histories import (
    LATEST,
    RECORD_BYTES,
    add_sibling,
    as_history,
    begin,
    clear,
    history_at,
    horizon_of,
    is_live,
    new_word_access,
    record_at,
    remember,
    reserve_for_access,
    stamp,
)
from redlab.lockstep.engine.races.shadow.lines import (
    first_histories,
    first_history,
    has_records,
    is_tracked,
    note_time,
    note_untracked,
    require_line,
)
from redlab.lockstep.engine.races.word_checks import part_of_word


@inlined
def _bytes_from(size: int, skip: int) -> int:
    """A mask of the bytes of the word at `skip` that lie within `size`."""
    return lowest_bits(min(max(size - skip, 0), WORD_BYTES))


@inlined
def _class_of_end(races: Detector, end: CopyEnd) -> int:
    is_async = races.code[end.pc].access.proxy == codes.ASYNC_PROXY
    return end.flags | (codes.IN_ASYNC_PROXY if is_async else 0)


@inlined
def _enter_line(races: Detector, current: WordAccess, line: int) -> bool:
    """Ready a line for the current access. Returns False if memory has run out."""
    has_room = not races.heap.is_exhausted and reserve_for_access(races)
    return has_room and open_line(races, current, line)


@inlined
def _enter_word(current: WordAccess, kind: int, word: int, end: int) -> None:
    """Move the current access to one word of a run that ends at the offset `end`."""
    byte_mask = _bytes_from(end, WORD_BYTES * word)
    current.word = word
    current.kind = kind | byte_mask
    current.key = 0
    current.old = part_of_word(current.buffer.data + WORD_BYTES * word, byte_mask)


@compiled
def _describe_store(
    races: Detector, current: WordAccess, copy: AsyncCopy, run: int, skip: int
) -> None:
    """Give the current access the word that a copy is to write, as its source is now."""
    source = copy.source
    lane = current.lane
    if copy.kind == codes.ASYNC_STORE:
        size = races.code[copy.target.pc].access.size
        bits = copy.payload[skip // size].bits[lane] >> (8 * (skip % size))
        current.key = bits & lowest_bits(32)
    elif copy.target.is_in_runs:
        start = source.offsets[lane] + skip_in_shared(copy, source, copy.box.runs[run].row, skip)
        current.key = part_of_word(source.buffer.data + start, current.kind & codes.BYTES)
    elif copy.box.rows:  # nothing loads one box twice at once on purpose
        current.kind |= codes.INDETERMINATE
    elif skip < source.size:
        start = source.offsets[lane] + skip
        current.key = part_of_word(source.buffer.data + start, _bytes_from(source.size, skip))


@inlined
def _excuse_for_no_fence(theirs: int, kind: int) -> int:
    if not theirs & WRITES:
        return exemptions.READ_BEFORE_COPY
    if theirs & codes.STARTS_MBARRIER and exemptions.is_store(kind):
        return exemptions.MBARRIER_REUSE
    return NOT_EXEMPT


@compiled
def _require_proxy_fence(
    races: Detector, access: Access, current: WordAccess, history: History
) -> None:
    """Report a record that is ordered before the current access, but not through a proxy fence."""
    record = history.newest
    warp = current.warp
    clock = clock_of_lanes(races, warp, 1 << current.lane)
    fenced = fenced_for_proxy(races.clocks, clock, current.buffer.space == codes.GLOBAL)
    while True:
        unordered = unordered_with_block(races, warp, current.buffer, record)
        unordered = unordered_with_lane(
            races, warp, current.lane, current.buffer, record, unordered
        )
        unfenced = unknown_in(races, current.buffer, fenced, record, record.lanes & ~unordered)
        if unfenced:
            exemption = _excuse_for_no_fence(history.kind, current.kind)
            report_race(races, access, current, record, unfenced, exemption, LACKS_PROXY_FENCE)
            return
        if record.older == 0:
            return
        record = record_at(races, record.older)


@inlined
def _needs_proxy_fence(kind: int, theirs: int) -> bool:
    return (kind & codes.IN_ASYNC_PROXY) != 0 and not theirs & codes.IN_ASYNC_PROXY


@compiled
def _harmless_lanes(races: Detector, current: WordAccess, history: History) -> int:
    """The lanes of a history's newest record that are in order before the current access."""
    record = history.newest
    warp = current.warp
    buffer = current.buffer
    unordered = unordered_with_block(races, warp, buffer, record)
    lanes = record.lanes & ~unordered_with_lane(
        races, warp, current.lane, buffer, record, unordered
    )
    if not _needs_proxy_fence(current.kind, history.kind):
        return lanes
    clock = clock_of_lanes(races, warp, 1 << current.lane)
    fenced = fenced_for_proxy(races.clocks, clock, buffer.space == codes.GLOBAL)
    return lanes & ~unknown_in(races, buffer, fenced, record, lanes)


@inlined
def _is_alike(known: History, history: History) -> bool:
    then = known.newest
    now = history.newest
    is_same_time = then.warp == now.warp and then.time == now.time and then.sequence == now.sequence
    return (
        is_same_time
        and known.kind == history.kind
        and now.older == 0
        and not now.lanes & ~then.lanes
    )


@inlined
def _may_race_in(races: Detector, current: WordAccess, history: History, horizon: int) -> bool:
    """Whether a word, from its first history on, needs a closer look. Its neighbours are mostly alike."""
    known = races.scratch.harmless
    while True:
        if either_writes(history.kind, current.kind) and is_live(history, horizon):
            if not _is_alike(known, history):
                known.kind = history.kind
                copy_bytes(known.newest, history.newest, RECORD_BYTES)
                known.newest.lanes = codes.ALL_LANES
                known.newest.lanes = _harmless_lanes(races, current, known)
                if not _is_alike(known, history):
                    return True
        if history.sibling == 0:
            return False
        history = history_at(races, history.sibling)


@compiled
def _check_word(races: Detector, access: Access, current: WordAccess) -> None:
    """Check the current access against its word's histories, without recording it."""
    kind = current.kind
    horizon = horizon_of(races, current.warp, current.buffer)
    history = first_history(current.buffer, current.word)
    while True:
        theirs = history.kind
        if is_live(history, horizon) and overlaps(theirs, kind) and either_writes(theirs, kind):
            search(races, access, current, history)
            if _needs_proxy_fence(kind, theirs):
                _require_proxy_fence(races, access, current, history)
        if history.sibling == 0:
            return
        history = history_at(races, history.sibling)


@compiled
def _check_run(
    races: Detector, access: Access, current: WordAccess, end: CopyEnd, run: int
) -> None:
    """Check one run of the current lane's part of an end."""
    lane = current.lane
    buffer = end.buffer
    kind = _class_of_end(races, end)
    horizon = horizon_of(races, current.warp, buffer)
    start = end.offsets[lane] + run_start(end, run)
    stop = start + end.run_bytes
    for line in range(start // LINE_BYTES, (stop - 1) // LINE_BYTES + 1):
        if not has_records(buffer, line, horizon) or not _enter_line(races, current, line):
            continue
        histories = first_histories(buffer, line)
        first = max(start, LINE_BYTES * line)
        for offset in range(first, min(stop, LINE_BYTES * (line + 1)), WORD_BYTES):
            word = offset // WORD_BYTES
            current.kind = kind
            is_plain = not races.launch.avoids_shortcuts
            if is_plain and not _may_race_in(races, current, histories[word % LINE_WORDS], horizon):
                continue
            _enter_word(current, kind, word, stop)
            if exemptions.is_store(kind):
                _describe_store(races, current, end.copy, run, offset - start)
            access.addresses[lane] = end.addresses[lane] + offset - end.offsets[lane]
            access.offsets[lane] = offset
            _check_word(races, access, current)


@inlined
def _is_by_unit(races: Detector, end: CopyEnd) -> bool:
    """Whether the records of an end's words can be those of whole units."""
    is_whole = end.run_bytes % BULK_UNIT == 0
    return is_whole and end.buffer.space == codes.SHARED and not races.launch.avoids_shortcuts


@inlined
def _follows_units(races: Detector, current: WordAccess, end: CopyEnd, horizon: int) -> bool:
    """Whether all that the current lane's part of an end meets are copies that come before it."""
    start = end.offsets[current.lane]
    current.kind = _class_of_end(races, end)
    for offset in range(start, start + end.size, BULK_UNIT):
        unit = live_unit(end.buffer, offset, horizon)
        if is_null(unit):
            return False
        is_past = unit.newest.time < epoch_between(races, current.warp, unit.newest.warp)
        if _needs_proxy_fence(current.kind, unit.kind) or not is_past:
            if _may_race_in(races, current, unit, horizon):
                return False
    return True


@inlined
def _exact_lanes(races: Detector, end: CopyEnd, lanes: int, warp: Warp) -> int:
    """The lanes of an end that are to be checked here. The others are screened, or need no check."""
    if not is_tracked(end.buffer):
        return 0
    is_whole = lines_of(races.launch, end.buffer).whole & EXACT != 0
    if end.buffer.space == codes.SHARED and not is_whole:
        return route_copy(races, end, lanes, warp)
    return lanes if require_whole(races.launch, end.buffer) else 0


@compiled
def _start_end(worker: Worker, end: CopyEnd) -> None:
    """Put one end of a new copy in flight, and check it."""
    races = detector_of(worker.launch)
    lanes = end.in_flight
    if lanes == 0:
        return
    access = begin_access(worker, end, lanes)
    blend(access.addresses, end.addresses, lanes)
    blend(access.offsets, end.offsets, lanes)
    blend(access.regions, end.regions, lanes)
    if not is_tracked(end.buffer):
        note_untracked(races.launch, access, lowest_lane(lanes))
    exact = _exact_lanes(races, end, lanes, end.copy.warp)
    is_listed = end.buffer.space == codes.SHARED or exact != 0
    flight_of(end).is_listed = is_listed
    if not is_listed:
        return
    check_new_flight(races, access, end)
    access.form.size = WORD_BYTES  # a race is reported as if the copy went a word at a time
    warp = warp_order(end.copy.warp)
    current = new_word_access(races, warp, end.pc, warp.now)
    current.buffer = end.buffer
    horizon = horizon_of(races, warp, end.buffer)
    is_by_unit = _is_by_unit(races, end)
    for lane in each(exact):
        if races.kernel.has_products and end.flags & WRITES:
            check_overwrite(races, access, lane, end.size)
        current.lane = lane
        races.scratch.harmless.newest.lanes = 0
        if is_by_unit and _follows_units(races, current, end, horizon):
            continue
        if end.size <= BULK_UNIT and not has_records(
            end.buffer, end.offsets[lane] // LINE_BYTES, horizon
        ):
            continue
        for run in range(run_count(end)):
            _check_run(races, access, current, end, run)


@handles(events.copy_starts)
@compiled
def check_copy(worker: Worker, copy: AsyncCopy) -> None:
    number_copy(detector_of(worker.launch), copy)
    _start_end(worker, copy.map)
    _start_end(worker, copy.source)
    _start_end(worker, copy.target)


@inlined
def _record_word(races: Detector, current: WordAccess, history: History, horizon: int) -> None:
    """Record one word of a copy that has settled.

    A store takes the place of the word's earlier accesses, which it was checked against. That
    matters: a thread that waits for the copy follows those too, though no clock says so.
    """
    kind = current.kind
    replaces = exemptions.is_store(kind)
    spare = as_history(0)
    while True:
        if kind & WRITES:
            history.flags &= ~LATEST
        if replaces or not is_live(history, horizon):
            clear(races, history)
            spare = history if is_null(spare) else spare
        elif history.kind == kind:
            remember(races, current, history)
            return
        if history.sibling == 0:
            break
        history = history_at(races, history.sibling)
    home = add_sibling(races, history) if is_null(spare) else spare
    begin(home, kind, current.old if replaces else 0)
    stamp(home.newest, current)


@compiled
def _record_run(races: Detector, current: WordAccess, end: CopyEnd, start: int) -> None:
    kind = _class_of_end(races, end)
    horizon = horizon_of(races, current.warp, end.buffer)
    stop = start + end.run_bytes
    for line in range(start // LINE_BYTES, (stop - 1) // LINE_BYTES + 1):
        if not _enter_line(races, current, line):
            return
        histories = first_histories(end.buffer, line)
        first = max(start, LINE_BYTES * line)
        for offset in range(first, min(stop, LINE_BYTES * (line + 1)), WORD_BYTES):
            word = offset // WORD_BYTES
            _enter_word(current, kind, word, stop)
            _record_word(races, current, histories[word % LINE_WORDS], horizon)


@inlined
def _record_units(races: Detector, current: WordAccess, end: CopyEnd, start: int) -> None:
    buffer = end.buffer
    kind = _class_of_end(races, end) | codes.BYTES
    for offset in range(start, start + end.size, BULK_UNIT):
        number = offset // LINE_BYTES
        if not require_line(races.heap, buffer, number):
            return
        note_time(buffer, number, current.time)
        unit = shadow_of(buffer).units[offset // BULK_UNIT]
        unit.kind = kind
        stamp(unit.newest, current)


@handles(events.copy_settles)
@compiled
def record_copy(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    races = detector_of(worker.launch)
    warp = warp_order(observer)
    order = copy_order(end.copy)
    if not flight_of(end).is_listed:
        return
    touch_down(end, lanes)
    current = new_word_access(races, warp, end.pc, time_of_access(warp))
    current.buffer = end.buffer
    is_map = address(end) == address(end.copy.map)
    replaces = exemptions.is_store(end.flags)
    is_by_unit = replaces and _is_by_unit(races, end) and require_units(races.heap, end.buffer)
    for issuer in each(_exact_lanes(races, end, lanes, observer)):
        current.lane = issuer if lane < 0 else lane
        current.sequence = order.map_sequence if is_map else order.sequences[issuer]
        if is_by_unit:
            _record_units(races, current, end, end.offsets[issuer])
            continue
        for run in range(run_count(end)):
            _record_run(races, current, end, end.offsets[issuer] + run_start(end, run))

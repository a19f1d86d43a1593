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
from redlab.lockstep.engine.dialect.primitives import is_null, lowest_bits
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd
from redlab.lockstep.engine.machine.asynchronous.copy_moves import begin_access
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT
from redlab.lockstep.engine.machine.state import Access, Warp, Worker
from redlab.lockstep.engine.races.classes import either_writes, overlaps
from redlab.lockstep.engine.races.clocks import join
from redlab.lockstep.engine.races.copies.completions import number_copy
from redlab.lockstep.engine.races.copies.flights import (
    check_span,
    flags_of,
    has_conflicting_flights,
    take_off,
    touch_down,
)
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    History,
    WordAccess,
    copy_order,
    detector_of,
    warp_order,
)
from redlab.lockstep.engine.races.fast_paths.opening import open_line
from redlab.lockstep.engine.races.order.happens_before import (
    time_of_access,
    unknown_in,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.sequential import fenced_for_proxy
from redlab.lockstep.engine.races.search import LACKS_PROXY_FENCE, report_race, search
from redlab.lockstep.engine.races.shadow.histories import (
    LATEST,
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
from redlab.lockstep.engine.races.shadow.lines import first_history, is_tracked, note_untracked
from redlab.lockstep.engine.races.word_checks import part_of_word


@inlined
def _bytes_from(size: int, skip: int) -> int:
    """A mask of the bytes of the word at `skip` that lie within `size`."""
    return lowest_bits(min(max(size - skip, 0), WORD_BYTES))


@compiled
def _enter_word(races: Detector, current: WordAccess, end: CopyEnd, lane: int, skip: int) -> bool:
    """Move the current access to one word of a lane's end. Returns False if memory has run out."""
    byte_mask = _bytes_from(end.size, skip)
    current.buffer = end.buffer
    current.word = (end.offsets[lane] + skip) // WORD_BYTES
    current.kind = flags_of(races, end) | byte_mask
    current.key = 0
    if races.code[end.pc].access.proxy == codes.ASYNC_PROXY:
        current.kind |= codes.IN_ASYNC_PROXY
    current.old = part_of_word(end.buffer.data + WORD_BYTES * current.word, byte_mask)
    if races.heap.is_exhausted or not reserve_for_access(races):
        return False
    return open_line(races, current, current.word // LINE_WORDS)


@compiled
def _value_at(races: Detector, copy: AsyncCopy, lane: int, skip: int) -> int:
    """The word that a copy is to write, as its source is now."""
    source = copy.source
    size = races.code[copy.target.pc].access.size
    if copy.kind == codes.ASYNC_STORE:
        return (copy.payload[skip // size].bits[lane] >> (8 * (skip % size))) & lowest_bits(32)
    if skip >= source.size:
        return 0
    start = source.buffer.data + (source.offsets[lane] + skip)
    return part_of_word(start, _bytes_from(source.size, skip))


@compiled
def _require_proxy_fence(
    races: Detector, access: Access, current: WordAccess, history: History
) -> None:
    """Report a record that is ordered before the current access, but not through a proxy fence."""
    record = history.newest
    warp = current.warp
    clock = current.warp.block.clock
    if not is_null(warp.threads):
        clock = join(races.clocks, clock, warp.threads[current.lane].clock)
    fenced = fenced_for_proxy(races.clocks, clock, current.buffer.space == codes.GLOBAL)
    while True:
        unordered = unordered_with_block(races, warp, current.buffer, record)
        unordered = unordered_with_lane(
            races, warp, current.lane, current.buffer, record, unordered
        )
        unfenced = unknown_in(races, current.buffer, fenced, record, record.lanes & ~unordered)
        if unfenced:
            exemption = NOT_EXEMPT if history.kind & WRITES else exemptions.READ_BEFORE_COPY
            report_race(races, access, current, record, unfenced, exemption, LACKS_PROXY_FENCE)
            return
        if record.older == 0:
            return
        record = record_at(races, record.older)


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
            if kind & codes.IN_ASYNC_PROXY and not theirs & codes.IN_ASYNC_PROXY:
                _require_proxy_fence(races, access, current, history)
        if history.sibling == 0:
            return
        history = history_at(races, history.sibling)


@compiled
def _start_end(worker: Worker, end: CopyEnd) -> None:
    """Put the source or the target of a new copy in flight, and check it."""
    races = detector_of(worker.launch)
    copy = end.copy
    lanes = end.in_flight
    if lanes == 0:
        return
    take_off(races, end)
    access = begin_access(worker, end, lanes)
    blend(access.addresses, end.addresses, lanes)
    blend(access.offsets, end.offsets, lanes)
    blend(access.regions, end.regions, lanes)
    if has_conflicting_flights(end.buffer, access.form.flags):
        check_span(races, access, lanes, end, 0, end.size)
    access.form.size = WORD_BYTES  # a race is reported as if the copy went a word at a time
    if not is_tracked(end.buffer):
        note_untracked(races.launch, access, lowest_lane(lanes))
        if not is_tracked(end.buffer):
            return
    warp = warp_order(copy.warp)
    current = new_word_access(races, warp, end.pc, warp.now)
    for lane in each(lanes):
        current.lane = lane
        for skip in range(0, end.size, WORD_BYTES):
            if not _enter_word(races, current, end, lane, skip):
                return
            if exemptions.is_store(access.form.flags):
                current.key = _value_at(races, copy, lane, skip)
            access.addresses[lane] = end.addresses[lane] + skip
            access.offsets[lane] = end.offsets[lane] + skip
            _check_word(races, access, current)


@handles(events.copy_starts)
@compiled
def check_copy(worker: Worker, copy: AsyncCopy) -> None:
    number_copy(detector_of(worker.launch), copy)
    _start_end(worker, copy.source)
    _start_end(worker, copy.target)


@compiled
def _record_word(races: Detector, current: WordAccess) -> None:
    """Record one word of a copy that has settled.

    A store takes the place of the word's earlier accesses, which it was checked against. That
    matters: a thread that waits for the copy follows those too, though no clock says so.
    """
    kind = current.kind
    horizon = horizon_of(races, current.warp, current.buffer)
    replaces = exemptions.is_store(kind)
    history = first_history(current.buffer, current.word)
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


@handles(events.copy_settles)
@compiled
def record_copy(worker: Worker, end: CopyEnd, lanes: int, observer: Warp, lane: int) -> None:
    races = detector_of(worker.launch)
    warp = warp_order(observer)
    if end.in_flight == 0:
        touch_down(races, end)
    current = new_word_access(races, warp, end.pc, time_of_access(warp))
    if not is_tracked(end.buffer):
        return
    for issuer in each(lanes):
        current.lane = issuer if lane < 0 else lane
        current.sequence = copy_order(end.copy).sequences[issuer]
        for skip in range(0, end.size, WORD_BYTES):
            if _enter_word(races, current, end, issuer, skip):
                _record_word(races, current)

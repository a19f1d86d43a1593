"""Strong accesses, and observation order (PTX ISA 8.9.2).

A *sequence* is a strong write to a location and the atomics that follow it there, each morally
strong with the one before. Any other write starts a new one. A strong read that is morally strong
with the latest write observes its sequence so far: those writes, but nothing that came before
them, are then ordered before whatever follows the read (8.9.5).

Observation counts only for a read whose value decides something. A thread that never looks at its
ticket cannot know that it came last, and would race under another schedule.
"""

from redlab.lockstep.engine.codes import (
    ACQUIRES,
    ANY_POLL,
    BYTES,
    DECIDES,
    GLOBAL,
    READS,
    RELEASES,
    SIZE,
    STRONG,
    UNUSED,
    UPDATES,
    VOLATILE,
    WRITES,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import address, has_bit, is_null, lowest_bits
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Access, Values
from redlab.lockstep.engine.races.classes import scalar_size, width_of
from redlab.lockstep.engine.races.clocks import sequence_key, with_time
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    History,
    WarpOrder,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    advance,
    new_sequence,
    require_threads,
    scope_between,
    scope_of,
    time_of_access,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.hints import note_poll, note_signal
from redlab.lockstep.engine.races.order.releases import (
    leave_for_writes,
    location_of,
    publish,
    receive,
    release_at,
)
from redlab.lockstep.engine.races.screen.exact_lines import is_exact, lines_of
from redlab.lockstep.engine.races.shadow.copied_units import live_unit
from redlab.lockstep.engine.races.shadow.histories import (
    LATEST,
    as_history,
    history_at,
    horizon_of,
    record_at,
)
from redlab.lockstep.engine.races.shadow.lines import first_history, is_tracked, require_histories
from redlab.lockstep.engine.races.word_checks import track_in_sequence


@inlined
def _may_synchronize(races: Detector, form: AccessForm) -> bool:
    """Whether an access of this form can change what is ordered."""
    return races.kernel.has_sequences != 0 and (form.flags & STRONG) != 0


@inlined
def begin_strong_writes(races: Detector, warp: WarpOrder) -> None:
    """Give the warp a new time, because the writes of a sequence are told apart by their times."""
    if races.kernel.has_sequences:
        warp.now = advance(races)
        warp.has_accessed = 0


@compiled
def _latest_write(
    races: Detector, warp: WarpOrder, buffer: Buffer, word: int, kind: int
) -> History:
    """The history whose newest record is the latest write, if that is morally strong with a
    read of the class `kind` by this warp. Otherwise null."""
    is_copied = not is_null(live_unit(buffer, WORD_BYTES * word, horizon_of(races, warp, buffer)))
    if is_copied or not require_histories(races.heap, buffer, word // LINE_WORDS):
        return as_history(0)
    history = first_history(buffer, word)
    extent = STRONG | SIZE | BYTES
    while not (history.flags & LATEST and (history.kind & extent) == (kind & extent)):
        if history.sibling == 0:
            return as_history(0)
        history = history_at(races, history.sibling)
    newest = history.newest
    is_in_scope = scope_between(races, warp, newest.warp) <= scope_of(races, history.kind | kind)
    is_live = newest.lanes != 0 and newest.time >= horizon_of(races, warp, buffer)
    return history if is_in_scope and is_live else as_history(0)


@compiled
def _has_news(
    races: Detector, warp: WarpOrder, lane: int, buffer: Buffer, word: int, sequence: int
) -> bool:
    """Whether a word has writes in this sequence that may not yet be ordered before the thread."""
    history = first_history(buffer, word)
    while True:
        newest = history.newest
        if newest.lanes and newest.sequence == sequence:
            if newest.older and record_at(races, newest.older).sequence == sequence:
                return True
            unordered = unordered_with_block(races, warp, buffer, newest)
            if unordered_with_lane(races, warp, lane, buffer, newest, unordered):
                return True
        if history.sibling == 0:
            return False
        history = history_at(races, history.sibling)


@inlined
def _source_of(races: Detector, warp: WarpOrder, buffer: Buffer, offset: int, kind: int) -> History:
    """The history of the morally strong write that a read of a whole scalar sees, or null."""
    size = scalar_size(kind)
    word = offset // WORD_BYTES
    byte_mask = (lowest_bits(size) << (offset % WORD_BYTES)) & BYTES
    for upper in range(word + 1, word + size // WORD_BYTES):
        if is_null(_latest_write(races, warp, buffer, upper, kind | BYTES)):
            return as_history(0)  # a narrower write has replaced a part
    return _latest_write(races, warp, buffer, word, kind | byte_mask)


@compiled
def _access_scalar(
    races: Detector, access: Access, lane: int, kind: int, values: Ptr[Values], skip: int
) -> None:
    """Order, check and record the scalar that lies `skip` bytes into one lane's access."""
    form = access.form
    warp = warp_order(access.warp)
    size = scalar_size(kind)
    buffer = buffer_of(access, lane)
    offset = access.offsets[lane] + skip
    location = location_of(address(buffer.data) + offset, size)
    is_global = buffer.space == GLOBAL
    writes = (kind & WRITES) != 0
    is_atomic = (kind & UPDATES) != 0

    # What it reads
    sequence = 0
    writer = 0
    written_at = 0
    offered = 0
    if is_atomic or not writes:
        source = _source_of(races, warp, buffer, offset, kind)
        if not is_null(source):
            newest = source.newest
            sequence = newest.sequence
            writer = newest.warp
            written_at = newest.time
    observes = sequence != 0 and (form.order & (DECIDES | ACQUIRES)) != 0
    if races.kernel.has_releases and form.order & READS:
        offered = receive(races, warp, lane, form, location, sequence)
    # Nothing can read a store that another lane replaces at once, so it is in no sequence.
    if is_atomic or (writes and not has_bit(access.overwritten, lane)):
        sequence = sequence or new_sequence(races)
        note_signal(races, warp, lane, location)

    track_in_sequence(
        races,
        access,
        1 << lane,
        kind,
        used=lowest_bits(size) << skip,
        time=time_of_access(warp),
        values=values,
        sequence=sequence if writes else 0,
        observes=observes and writes,
    )

    # What it orders from now on
    if observes and _has_news(races, warp, lane, buffer, offset // WORD_BYTES, sequence):
        if require_threads(races, warp):
            thread = warp.threads[lane]
            time = warp.now if writes else written_at + 1
            thread.clock = with_time(races.clocks, thread.clock, sequence_key(sequence), time)
    if races.kernel.has_releases:
        if form.order & RELEASES:
            release_at(races, warp, lane, form, location)
        if writes:
            publish(races, warp, lane, form, location, sequence, is_global)
        elif not kind & UNUSED:
            leave_for_writes(races, warp, lane, form, location, is_global)
    # A volatile read that is no poll carries data, and would crowd the real polls out.
    is_payload = (kind & (VOLATILE | ANY_POLL)) == VOLATILE
    if form.order & DECIDES and written_at and not is_payload:
        poll = note_poll(races, warp, lane, form, location)
        if not is_null(poll):
            poll.offered = offered
            poll.writer = writer
            poll.written_at = written_at


@inlined
def access_strongly(
    races: Detector, access: Access, lane: int, kind: int, values: Ptr[Values]
) -> None:
    """Order, check and record one lane's strong access. A store is compared by `values`.

    Each scalar of a vector or of a packed value is an access of its own.
    """
    form = access.form
    buffer = buffer_of(access, lane)
    has_records = is_tracked(buffer) and is_exact(
        lines_of(races.launch, buffer), access.offsets[lane]
    )
    if not (_may_synchronize(races, form) and has_records):
        time = time_of_access(warp_order(access.warp))
        track_in_sequence(
            races, access, 1 << lane, kind, form.used, time, values, sequence=0, observes=False
        )
        return
    for skip in range(0, width_of(form), scalar_size(kind)):
        if has_bit(form.used, skip):
            _access_scalar(races, access, lane, kind, values, skip)

"""Check an access word by word against the earlier ones, and then record it.

Each 4-byte word has a list of histories, one for each class of access, so that a read never scans
reads and an atomic never scans atomics. Stores are also kept apart by value, so that a store need
not scan those of the same bits.
"""

from redlab.lockstep.engine.checks.exemptions import is_store, race_exemption
from redlab.lockstep.engine.codes import (
    BYTES,
    INDETERMINATE,
    NONCOHERENT,
    SEEDS,
    STRONG,
    UPDATES,
    WRITES,
)
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import has_bit, is_null, lowest_bits, trailing_zeros
from redlab.lockstep.engine.dialect.structs import U8, Ptr
from redlab.lockstep.engine.machine.buffers import buffer_of, read
from redlab.lockstep.engine.machine.state import Access, Values
from redlab.lockstep.engine.races.classes import class_of, either_writes, overlaps
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    History,
    WarpOrder,
    WordAccess,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import is_own_block
from redlab.lockstep.engine.races.screen.exact_lines import is_exact, lines_of
from redlab.lockstep.engine.races.search import READS_NONCOHERENTLY, can_race, report_race, search
from redlab.lockstep.engine.races.shadow.copied_units import open_line
from redlab.lockstep.engine.races.shadow.histories import (
    LATEST,
    MIXED_VALUES,
    add_sibling,
    as_history,
    begin,
    clear,
    count_update,
    history_at,
    horizon_of,
    is_live,
    is_saturated,
    is_simultaneous,
    merge_into,
    new_word_access,
    prune,
    remember,
    reserve_for_access,
    stamp,
)
from redlab.lockstep.engine.races.shadow.lines import first_history, is_tracked


@compiled
def _retire(races: Detector, warp: WarpOrder, first: History, stores: History) -> bool:
    """Empty a history of stores that two later values follow. Returns False if it is kept.

    A store differs from one of those two, so a race with plain stores would show there as well.
    Strong stores need not be ordered before their successors, and so lose only their value.
    """
    if not stores.kind & STRONG:
        clear(races, stores)
        return True
    history = first
    while True:
        is_mixed = history.newest.lanes != 0 and (history.flags & MIXED_VALUES) != 0
        if is_mixed and history.kind == stores.kind:
            break
        if history.sibling == 0:
            stores.flags |= MIXED_VALUES
            stores.mixed_until = stores.newest.time
            return False
        history = history_at(races, history.sibling)
    merge_into(races, history, stores)
    history.credit -= 1
    if history.credit == 0:
        prune(races, warp, history)
    return True


@inlined
def _check_against(races: Detector, access: Access, current: WordAccess, history: History) -> bool:
    """Check the current access against a history that overlaps it, where one of them writes.

    Returns True if the history plainly races with no lane of the warp.
    """
    newest = history.newest
    warp = current.warp
    if current.kind & NONCOHERENT:
        exemption = race_exemption(current.kind, history.kind, False, False)
        report_race(races, access, current, newest, newest.lanes, exemption, READS_NONCOHERENTLY)
        return False
    is_past = is_own_block(races, warp, newest.warp) and newest.time < warp.block.epoch
    if is_past and newest.older == 0:
        return True
    if not can_race(races, current.kind, history.kind, races.shape.widest_scope):
        return True
    is_own = newest.warp == warp.number and newest.lanes == (1 << current.lane)
    if newest.older or not is_own:
        search(races, access, current, history)
    return False


@inlined
def _track_word(races: Detector, access: Access, current: WordAccess) -> bool:
    """Check and record the current access.

    Returns True if that has also done the work for its co-readers, the other lanes that read the
    same bytes: none of them can race here, and they are recorded or need not be.
    """
    warp = current.warp
    kind = current.kind
    horizon = horizon_of(races, warp, current.buffer)
    first = first_history(current.buffer, current.word)
    history = first
    home = as_history(0)  # the history that the access belongs in
    spare = as_history(0)  # an empty one
    outdated = as_history(0)  # one with stores of another value, if possible not the one in memory
    other_values = 0
    is_safe_for_all = True
    while True:
        has_mixed_values = (history.flags & MIXED_VALUES) != 0
        if not is_live(history, horizon):
            clear(races, history)
            spare = history if is_null(spare) else spare
        else:
            if overlaps(history.kind, kind) and either_writes(history.kind, kind):
                if kind & WRITES:
                    history.flags &= ~LATEST
                is_safe_for_all &= _check_against(races, access, current, history)
            if history.kind == kind and not has_mixed_values:
                if history.key == current.key:
                    home = history
                elif is_store(kind):
                    other_values += 1
                    if is_null(outdated) or history.key != current.old:
                        outdated = history
        if history.sibling == 0:
            break
        history = history_at(races, history.sibling)

    if is_null(home):
        if other_values > 1 and _retire(races, warp, first, outdated):
            spare = outdated
        home = add_sibling(races, history) if is_null(spare) else spare
        begin(home, kind, current.key)
        stamp(home.newest, current)
    else:
        remember(races, current, home)
    if kind & WRITES:
        home.flags |= LATEST
    if kind & UPDATES:
        count_update(races, home)

    newest = home.newest
    is_current = is_simultaneous(newest, current) and newest.pc == current.pc
    if is_safe_for_all and is_current:
        newest.lanes |= current.co_readers
    return is_safe_for_all and (is_current or is_saturated(races, home))


@inlined
def part_of_word(source: Ptr[U8], byte_mask: int) -> int:
    """Read these bytes of a word and no others, because the rest may lie outside the array."""
    if byte_mask == BYTES:
        return read(source, WORD_BYTES)
    value = 0
    for byte in each(byte_mask):
        value |= source[byte] << (8 * byte)
    return value


@inlined
def _describe_store(current: WordAccess, access: Access, values: Ptr[Values], skip: int) -> None:
    """Give the current access its value. Its word starts `skip` bytes into the lane's store."""
    size = access.form.size
    lane = current.lane
    is_determinate = not has_bit(current.conflicting, lane)
    is_one_element = size == WORD_BYTES and skip % WORD_BYTES == 0
    if is_one_element and not has_bit(access.stored[skip // WORD_BYTES].undefined, lane):
        current.key = values[skip // WORD_BYTES].bits[lane] & lowest_bits(32)
    else:
        for byte in each(current.kind & BYTES):
            element = values[(skip + byte) >> trailing_zeros(size)]
            shift = 8 * ((skip + byte) & (size - 1))
            current.key |= ((element.bits[lane] >> shift) & 0xFF) << (8 * byte)
            if has_bit(element.undefined, lane) and (element.undefined_bits[lane] >> shift) & 0xFF:
                is_determinate = False
    if not is_determinate:
        current.kind |= INDETERMINATE
        current.key = 0


@compiled
def _track(
    races: Detector,
    access: Access,
    current: WordAccess,
    lanes: int,
    kind: int,
    used: int,
    values: Ptr[Values],
) -> None:
    """Take `current` through each word of each of these lanes."""
    if races.heap.is_exhausted or not reserve_for_access(races):
        return
    reads_one_place = access.step == 0 and not kind & WRITES
    current.co_readers = lanes if reads_one_place else 0
    for lane in each(lanes):
        buffer = buffer_of(access, lane)
        start = access.offsets[lane]
        if not is_tracked(buffer):
            continue
        lines = lines_of(races.launch, buffer)
        current.lane = lane
        current.buffer = buffer
        word = start // WORD_BYTES
        remaining = used << (start % WORD_BYTES)
        serves_all = current.co_readers != 0
        while remaining:
            byte_mask = remaining & BYTES
            if byte_mask and is_exact(lines, WORD_BYTES * word):
                if not open_line(races, current, word // LINE_WORDS):
                    return
                current.word = word
                current.kind = kind | byte_mask
                current.old = part_of_word(buffer.data + WORD_BYTES * word, byte_mask)
                # Each seed has a history of its own, because each may turn out not to be one.
                current.key = access.pc if kind & SEEDS else 0
                if is_store(kind):
                    _describe_store(current, access, values, WORD_BYTES * word - start)
                serves_all &= _track_word(races, access, current)
            word += 1
            remaining >>= WORD_BYTES
        if serves_all:
            return


@inlined
def track_lanes(
    races: Detector, access: Access, lanes: int, kind: int, used: int, time: int
) -> None:
    """Check and record some lanes of an access, in the class `kind`. `used` is a mask of bytes."""
    current = new_word_access(races, warp_order(access.warp), access.pc, time)
    _track(races, access, current, lanes, kind, used, access.stored)


@inlined
def track_plain_store(
    races: Detector, access: Access, time: int, values: Ptr[Values], conflicting: int
) -> None:
    """Check and record a plain store, which other stores are compared with by `values`.

    The lanes `conflicting` have been reported as a store conflict already.
    """
    current = new_word_access(races, warp_order(access.warp), access.pc, time)
    current.conflicting = conflicting
    _track(races, access, current, access.lanes, class_of(access.form), access.form.used, values)


@inlined
def track_in_sequence(
    races: Detector,
    access: Access,
    lanes: int,
    kind: int,
    used: int,
    time: int,
    values: Ptr[Values],
    sequence: int,
    observes: bool,
) -> None:
    """Check and record some lanes of an access, whose records get this sequence (0 for none).

    `observes` says that it is an atomic that has observed the earlier writes of the sequence.
    """
    current = new_word_access(races, warp_order(access.warp), access.pc, time)
    current.sequence = sequence
    current.observes = int(observes)
    _track(races, access, current, lanes, kind, used, values)

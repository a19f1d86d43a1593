"""Open a line: write its short records out as histories, for word_checks.py to take over."""

from redlab.lockstep.engine.codes import BYTES, WARP_LANES, WRITES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import is_null, lowest_bits
from redlab.lockstep.engine.machine.buffers import read
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.classes import class_of, width_of
from redlab.lockstep.engine.races.detector import (
    LINE_STRIPES,
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    Record,
    Stripe,
    WordAccess,
    shadow_of,
)
from redlab.lockstep.engine.races.fast_paths.copied_units import write_out_units
from redlab.lockstep.engine.races.fast_paths.stripes import lane_at
from redlab.lockstep.engine.races.shadow.histories import (
    add_sibling,
    begin,
    clear,
    history_at,
    horizon_of,
    reserve_for_access,
)
from redlab.lockstep.engine.races.shadow.lines import (
    first_history,
    has_line,
    is_open,
    line_at,
    live_singles,
    require_histories,
    singles_at,
)


@inlined
def _new_record(
    races: Detector, buffer: Buffer, start: int, size: int, pc: int, horizon: int
) -> Record:
    """Begin a history for the access at `pc` to some bytes of one word, and return its record."""
    form = races.code[pc].access
    word = start // WORD_BYTES
    skip = start % WORD_BYTES
    history = first_history(buffer, word)
    while history.newest.lanes and history.newest.time >= horizon:
        sibling = history.sibling
        history = history_at(races, sibling) if sibling else add_sibling(races, history)
    clear(races, history)
    # A store's value is still in memory, since a second store would have opened the line.
    stored = read(buffer.data + start, size) << (8 * skip) if form.flags & WRITES else 0
    byte_mask = (lowest_bits(size) << skip) & BYTES
    begin(history, class_of(form) | byte_mask, stored)
    history.newest.pc = pc
    history.newest.sequence = 0
    return history.newest


@compiled
def _write_out_stripe(
    races: Detector, buffer: Buffer, number: int, stripe: Stripe, horizon: int
) -> None:
    width = width_of(races.code[stripe.pc].access)
    size = min(width, WORD_BYTES)
    line_start = WORD_BYTES * LINE_WORDS * number
    for inside in each(stripe.words):
        for byte in range(WORD_BYTES * inside, WORD_BYTES * (inside + 1), size):
            record = _new_record(races, buffer, line_start + byte, size, stripe.pc, horizon)
            record.warp = stripe.warp
            record.time = stripe.time
            record.lanes = 1 << lane_at(stripe, byte, width)


@compiled
def _write_out(races: Detector, buffer: Buffer, number: int, horizon: int) -> None:
    line = line_at(buffer, number)
    singles = singles_at(buffer, number)
    for index in range(LINE_STRIPES):
        stripe = line.stripes[index]
        if stripe.words and stripe.time >= horizon:
            _write_out_stripe(races, buffer, number, stripe, horizon)
            line.histories_time = max(line.histories_time, stripe.time)
        stripe.words = 0
    if is_null(singles):
        return
    for inside in each(singles.words):
        single = singles.items[inside]
        start = WORD_BYTES * (LINE_WORDS * number + inside)
        if single.time >= horizon:
            pc = single.place // WARP_LANES
            record = _new_record(races, buffer, start, WORD_BYTES, pc, horizon)
            record.warp = single.warp
            record.time = single.time
            record.lanes = 1 << (single.place % WARP_LANES)
            line.histories_time = max(line.histories_time, single.time)
    singles.words = 0


@inlined
def has_records(buffer: Buffer, number: int, horizon: int) -> bool:
    """Whether a line may have any record that can still race, in any form."""
    if not has_line(buffer, number):
        return False
    line = line_at(buffer, number)
    singles = singles_at(buffer, number)
    for index in range(LINE_STRIPES):
        if line.stripes[index].words and line.stripes[index].time >= horizon:
            return True
    return is_open(line, horizon) or (not is_null(singles) and live_singles(singles, horizon) != 0)


@inlined
def has_stripes_or_singles(buffer: Buffer, number: int) -> bool:
    stripes = line_at(buffer, number).stripes
    singles = singles_at(buffer, number)
    has_singles = not is_null(singles) and singles.words != 0
    return has_singles or (stripes[0].words | stripes[1].words | stripes[2].words) != 0


@inlined
def open_line(races: Detector, current: WordAccess, number: int) -> bool:
    """Make a line's histories whole, before the current access is checked against them.

    Returns False if memory has run out.
    """
    buffer = current.buffer
    if not require_histories(races.heap, buffer, number):
        return False
    line = line_at(buffer, number)
    line.histories_time = max(line.histories_time, current.time)
    if not is_null(shadow_of(buffer).units):
        write_out_units(races, buffer, number, horizon_of(races, current.warp, buffer))
    if not has_stripes_or_singles(buffer, number):
        return True
    _write_out(races, buffer, number, horizon_of(races, current.warp, buffer))
    return reserve_for_access(races)

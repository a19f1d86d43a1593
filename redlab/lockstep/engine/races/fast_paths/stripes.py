"""The race detector's fast path: track a regular access once a line, not once a word.

Most accesses are consecutive lanes on consecutive words: a *stripe*. As long as stripes plainly do
not race, a line keeps up to three of them. Anything else *opens* the line: its stripes are written
out as histories, and word_checks.py takes over until those are too old to matter. So this path
never reports or judges a doubtful case, and it loses nothing that the slow one would have kept.
"""

from redlab.lockstep.engine.codes import NONCOHERENT, WRITES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import count_ones, is_aligned, is_null, lowest_bits
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.classes import class_of, either_writes, width_of
from redlab.lockstep.engine.races.detector import (
    LINE_STRIPES,
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    Line,
    Stripe,
    WarpOrder,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import epoch_between
from redlab.lockstep.engine.races.shadow.histories import horizon_of
from redlab.lockstep.engine.races.shadow.lines import (
    is_open,
    line_at,
    live_singles,
    require_line,
    singles_at,
)

_LINE_BYTES = WORD_BYTES * LINE_WORDS
_BIAS = _LINE_BYTES  # keeps a stripe's skew positive


@inlined
def lane_at(stripe: Stripe, byte: int, width: int) -> int:
    """The lane that this byte of the line belongs to."""
    return (byte + stripe.skew - _BIAS) // width


@inlined
def _is_ordered(
    races: Detector, warp: WarpOrder, stripe: Stripe, form: AccessForm, skew: int
) -> bool:
    """Whether each word's earlier thread is, at a glance, ordered before its new one."""
    if stripe.warp == warp.number:
        is_same_width = width_of(races.code[stripe.pc].access) == width_of(form)
        has_same_lanes = stripe.skew == skew and is_same_width
        if has_same_lanes or stripe.time < warp.epoch:
            return True
    return stripe.time < epoch_between(races, warp, stripe.warp)


@inlined
def _make_room(
    races: Detector, access: Access, line: Line, horizon: int, words: int, skew: int
) -> int:
    """The index of a stripe that the new one may replace, or -1 if the line must be opened."""
    if is_open(line, horizon):
        return -1
    vacancy = -1
    kind = class_of(access.form)
    for index in range(LINE_STRIPES):
        stripe = line.stripes[index]
        if stripe.words == 0 or stripe.time < horizon:
            vacancy = index
        elif stripe.words & words:
            theirs = class_of(races.code[stripe.pc].access)
            is_ordered = _is_ordered(races, warp_order(access.warp), stripe, access.form, skew)
            # A second store would lose the first one's value, which a history needs.
            if theirs & WRITES and kind & (WRITES | NONCOHERENT):
                return -1
            if access.step < 0 and not either_writes(theirs, kind):
                return -1  # histories merge such reads, where stripes would pile up
            if either_writes(theirs, kind) and not is_ordered:
                return -1
            is_covered = (stripe.words & ~words) == 0
            if is_ordered and theirs == kind and is_covered:
                vacancy = index
    return vacancy


@inlined
def _words_in(line: int, first: int, end: int) -> int:
    """A mask of those words from `first` up to `end` that lie in a line."""
    start = LINE_WORDS * line
    return lowest_bits(min(end - start, LINE_WORDS)) & ~lowest_bits(max(first - start, 0))


@compiled
def track_stripes(races: Detector, access: Access, lanes: int, time: int) -> bool:
    """Record neighbouring lanes that fill adjacent words, if they race with nothing.

    Otherwise it changes nothing, and returns False.
    """
    lowest = lowest_lane(lanes)
    warp = warp_order(access.warp)
    width = width_of(access.form)
    buffer = buffer_of(access, lowest)
    start = access.offsets[lowest]
    size = count_ones(lanes) * width
    if not is_aligned(start | size, WORD_BYTES):
        return False
    first = start // WORD_BYTES
    end = (start + size) // WORD_BYTES
    first_line = first // LINE_WORDS
    end_line = (end - 1) // LINE_WORDS + 1
    horizon = horizon_of(races, warp, buffer)
    skew = lowest * width - start + _BIAS  # as it would be in line 0
    vacancies = races.scratch.vacancies
    for number in range(first_line, end_line):
        if not require_line(races.heap, buffer, number):
            return False
        words = _words_in(number, first, end)
        line = line_at(buffer, number)
        singles = singles_at(buffer, number)
        vacancy = _make_room(races, access, line, horizon, words, skew + _LINE_BYTES * number)
        if vacancy < 0:
            return False
        if not is_null(singles) and words & live_singles(singles, horizon):
            return False
        vacancies[number - first_line] = vacancy
    for number in range(first_line, end_line):
        stripe = line_at(buffer, number).stripes[vacancies[number - first_line]]
        stripe.words = _words_in(number, first, end)
        stripe.skew = skew + _LINE_BYTES * number
        stripe.warp = warp.number
        stripe.time = time
        stripe.pc = access.pc
    return True


@compiled
def withdraw_stripes(races: Detector, access: Access, lanes: int) -> None:
    """Take back these lanes' stripes of a store, which is to be recorded by word after all.

    Memory does not have its values yet, so opening their lines would give them the old ones.
    """
    for lane in each(lanes):
        start = access.offsets[lane]
        last = start + width_of(access.form) - 1
        for word in range(start // WORD_BYTES, last // WORD_BYTES + 1):
            stripes = line_at(buffer_of(access, 0), word // LINE_WORDS).stripes
            for index in range(LINE_STRIPES):
                if stripes[index].pc == access.pc:
                    stripes[index].words &= ~(1 << (word % LINE_WORDS))

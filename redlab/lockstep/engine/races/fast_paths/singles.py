"""The race detector's fast path for scattered stores: each word's only access, in 12 bytes.

A transpose or a scatter writes each word once, but a line's words come from many warps, so stripes
will not do. Like stripes, these *singles* hold only what plainly does not race, and a second
access to one of their words opens the line.
"""

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import lowest_bits
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.detector import (
    LINE_STRIPES,
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    Line,
    warp_order,
)
from redlab.lockstep.engine.races.shadow.histories import horizon_of
from redlab.lockstep.engine.races.shadow.lines import (
    is_open,
    line_at,
    live_singles,
    require_singles,
    singles_at,
)


@inlined
def _taken_words(line: Line, horizon: int) -> int:
    """A mask of the line's words of which its stripes or histories may hold an access."""
    if is_open(line, horizon):
        return lowest_bits(LINE_WORDS)
    words = 0
    for index in range(LINE_STRIPES):
        words |= line.stripes[index].words if line.stripes[index].time >= horizon else 0
    return words


@compiled
def _withdraw(access: Access, lanes: int, span: int) -> None:
    """Take back these lanes' singles, of `span` words each, so that the store can go by word."""
    for lane in each(lanes):
        first = access.offsets[lane] // WORD_BYTES
        singles = singles_at(buffer_of(access, 0), first // LINE_WORDS)
        singles.words &= ~(lowest_bits(span) << (first % LINE_WORDS))


@compiled
def track_singles(races: Detector, access: Access, time: int) -> bool:
    """Record a simple, plain store of whole words, if all are untouched. Else change nothing."""
    buffer = buffer_of(access, 0)
    warp = warp_order(access.warp)
    horizon = horizon_of(races, warp, buffer)
    span = access.pattern.width // WORD_BYTES
    number = warp.number
    place = access.pc * WARP_LANES
    for lane in each(access.lanes):
        word = access.offsets[lane] // WORD_BYTES
        line = word // LINE_WORDS
        first = word % LINE_WORDS
        words = lowest_bits(span) << first
        if (
            first + span > LINE_WORDS
            or not require_singles(races.heap, buffer, line)
            or words & _taken_words(line_at(buffer, line), horizon)
            or words & live_singles(singles_at(buffer, line), horizon)
        ):
            _withdraw(access, access.lanes & lowest_bits(lane), span)
            return False
        singles = singles_at(buffer, line)
        singles.words = words | live_singles(singles, horizon)
        singles.time = max(singles.time, time)
        for inside in range(first, first + span):
            single = singles.items[inside]
            single.warp = number
            single.time = time
            single.place = place + lane
    return True

"""One history for the four words of each *unit* of shared memory that a copy has last stored to.

A copy's store takes the place of a word's earlier records. So while a unit's history is live, it
is all that its words have. `open_line` writes it out.
"""

from redlab.lockstep.engine.dialect.heap import Heap, allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import copy_bytes, is_null
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT
from redlab.lockstep.engine.machine.buffers import read
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import (
    LINE_WORDS,
    WORD_BYTES,
    Detector,
    History,
    WordAccess,
    shadow_of,
)
from redlab.lockstep.engine.races.shadow.histories import (
    RECORD_BYTES,
    as_history,
    begin,
    clear,
    history_at,
    horizon_of,
    is_live,
)
from redlab.lockstep.engine.races.shadow.lines import first_history, note_time, require_histories

_UNIT_WORDS = BULK_UNIT // WORD_BYTES
_LINE_UNITS = LINE_WORDS // _UNIT_WORDS
_HISTORY_BYTES = size_of(History)


@inlined
def require_units(heap: Heap, buffer: Buffer) -> bool:
    """Allocate a buffer's units, if need be. Returns False if memory has run out."""
    shadow = shadow_of(buffer)
    if is_null(shadow.units):
        count = buffer.size // BULK_UNIT + _LINE_UNITS
        shadow.units = as_history(allocate(heap, count * _HISTORY_BYTES))
    return not is_null(shadow.units)


@inlined
def live_unit(buffer: Buffer, offset: int, horizon: int) -> History:
    """The history that stands for the words at an offset, or null if they have their own."""
    units = shadow_of(buffer).units
    if is_null(units) or not is_live(units[offset // BULK_UNIT], horizon):
        return as_history(0)
    return units[offset // BULK_UNIT]


@inlined
def _replace(races: Detector, first: History, unit: History, value: int) -> None:
    history = first
    clear(races, history)
    while history.sibling:
        history = history_at(races, history.sibling)
        clear(races, history)
    begin(first, unit.kind, value)
    copy_bytes(first.newest, unit.newest, RECORD_BYTES)


@compiled
def _write_out(races: Detector, buffer: Buffer, line: int, horizon: int) -> None:
    for number in range(_LINE_UNITS * line, _LINE_UNITS * (line + 1)):
        unit = shadow_of(buffer).units[number]
        if is_live(unit, horizon):
            for word in range(_UNIT_WORDS * number, _UNIT_WORDS * (number + 1)):
                value = read(buffer.data + WORD_BYTES * word, WORD_BYTES)
                _replace(races, first_history(buffer, word), unit, value)
        unit.newest.lanes = 0


@inlined
def open_line(races: Detector, current: WordAccess, line: int) -> bool:
    """Make a line's histories whole, before the current access is checked against them.

    Returns False if memory has run out.
    """
    buffer = current.buffer
    if not require_histories(races.heap, buffer, line):
        return False
    note_time(buffer, line, current.time)
    if not is_null(shadow_of(buffer).units):
        _write_out(races, buffer, line, horizon_of(races, current.warp, buffer))
    return True

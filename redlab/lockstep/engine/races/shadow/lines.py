"""Shadow memory: where the race detector keeps its records of a buffer.

Records come a page at a time, and a line's histories only once it is touched,
so a launch pays for the memory that it touches and not for the size of its arrays.
"""

from redlab.lockstep.engine.codes import GLOBAL, SHARED, UNFORESEEN_WRITE, WRITES
from redlab.lockstep.engine.dialect.heap import Heap, allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import as_integers, is_null, pointer_to
from redlab.lockstep.engine.dialect.structs import Ptr, size_of
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import is_helper, require_one_core
from redlab.lockstep.engine.machine.state import Access, Launch
from redlab.lockstep.engine.races.detector import (
    INTEGER_BYTES,
    LINE_WORDS,
    PAGE_LINES,
    WORD_BYTES,
    History,
    Page,
    shadow_of,
)

_PAGE_COVERS = WORD_BYTES * LINE_WORDS * PAGE_LINES  # bytes of a buffer
_PAGE_BYTES = size_of(Page)
_HISTORIES_BYTES = LINE_WORDS * size_of(History)
_as_page = pointer_to(Page)
_as_history = pointer_to(History)


@inlined
def is_tracked(buffer: Buffer) -> bool:
    """Whether threads can race on a buffer, so that its accesses must be recorded."""
    return buffer.space == SHARED or (buffer.space == GLOBAL and not shadow_of(buffer).is_only_read)


@inlined
def note_untracked(launch: Launch, access: Access, lane: int) -> None:
    """Note an access to a buffer that has no records.

    A write to an array whose reads have gone unrecorded makes the launch start over.
    """
    shadow = shadow_of(buffer_of(access, lane))
    if not shadow.is_only_read:
        return
    if not access.form.flags & WRITES:
        if not shadow.has_unrecorded_reads:  # a store would take the line from the other cores
            shadow.has_unrecorded_reads = 1
    elif is_helper(launch):
        require_one_core(launch)
    else:
        shadow.is_only_read = 0
        if shadow.has_unrecorded_reads:
            launch.status = UNFORESEEN_WRITE


@compiled
def _add_page(heap: Heap, buffer: Buffer, number: int) -> bool:
    shadow = shadow_of(buffer)
    if is_null(shadow.pages):
        shadow.page_count = buffer.size // _PAGE_COVERS + 1
        shadow.pages = as_integers(allocate(heap, INTEGER_BYTES * shadow.page_count))
        if is_null(shadow.pages):
            return False
    if shadow.pages[number] == 0:
        shadow.pages[number] = allocate(heap, _PAGE_BYTES)
    return shadow.pages[number] != 0


@inlined
def _page_of(buffer: Buffer, line: int) -> Page:
    return _as_page(shadow_of(buffer).pages[line // PAGE_LINES])


@inlined
def has_line(buffer: Buffer, line: int) -> bool:
    return not is_null(shadow_of(buffer).pages) and not is_null(_page_of(buffer, line))


@inlined
def require_line(heap: Heap, buffer: Buffer, line: int) -> bool:
    """Allocate a line's page, if need be. Returns False if memory has run out."""
    return has_line(buffer, line) or _add_page(heap, buffer, line // PAGE_LINES)


@inlined
def note_time(buffer: Buffer, line: int, time: int) -> None:
    times = _page_of(buffer, line).times
    times[line % PAGE_LINES] = max(times[line % PAGE_LINES], time)


@inlined
def has_records(buffer: Buffer, line: int, horizon: int) -> bool:
    """Whether a line may have a record that can still race."""
    return has_line(buffer, line) and _page_of(buffer, line).times[line % PAGE_LINES] >= max(
        horizon, 1
    )


@inlined
def require_histories(heap: Heap, buffer: Buffer, line: int) -> bool:
    """Allocate a line's histories, if need be. Returns False if memory has run out."""
    if not require_line(heap, buffer, line):
        return False
    histories = _page_of(buffer, line).histories
    if histories[line % PAGE_LINES] == 0:
        histories[line % PAGE_LINES] = allocate(heap, _HISTORIES_BYTES)
    return histories[line % PAGE_LINES] != 0


@inlined
def first_histories(buffer: Buffer, line: int) -> Ptr[History]:
    """The first history of each word of a line."""
    return _as_history(_page_of(buffer, line).histories[line % PAGE_LINES])


@inlined
def first_history(buffer: Buffer, word: int) -> History:
    return first_histories(buffer, word // LINE_WORDS)[word % LINE_WORDS]

"""What shared memory holds at one step of a recorded run, as far as the trace tells."""

from collections.abc import Iterator, Sequence
from typing import Any

from redlab.findings.trace import MBARRIER, Event, Memory
from redlab.model.launch import Dim3

# The content of an element that is written, but whose value the trace lacks. The trace has only the
# first value of a vector, and only the operand of an atomic.
UNRECORDED = ...

BlockArray = tuple[Dim3, Memory]  # a block, and one of its variables


def shared_accesses(event: Event) -> Iterator[tuple[int, BlockArray, int, Any]]:
    """The lane, array, byte offset and value of each access that reaches shared memory."""
    owners = event.owners or (event.block,) * len(event.lanes)
    parts = zip(event.lanes, owners, event.memories, event.offsets, event.values, strict=False)
    for lane, owner, memory, offset, value in parts:
        if memory and memory.space == "shared" and lane not in event.outside:
            yield lane, (owner, memory), offset, value


def elements(memory: Memory, offset: int, width: int) -> range:
    return range(offset // memory.itemsize, (offset + width - 1) // memory.itemsize + 1)


def shared_contents(events: Sequence[Event]) -> dict[BlockArray, dict[int, Any]]:
    """The written elements of the last event's block, and of other blocks' arrays that it reaches.

    Each is a number, UNRECORDED, MBARRIER, or None if it is undefined or lanes dispute it. The
    arrays that the last event touches come first, and count their elements as it does.
    """
    arrays: dict[tuple[Dim3, int], BlockArray] = {}
    for _, array, _, _ in shared_accesses(events[-1]):
        arrays.setdefault((array[0], array[1].start), array)
    block = events[-1].block
    blocks = {block, *(owner for owner, _ in arrays)}
    earlier = [event for event in events if event.owners or event.block in blocks]
    for event in reversed(earlier):
        for _, array, _, _ in shared_accesses(event):
            if array[0] == block:
                arrays.setdefault((block, array[1].start), array)

    cells: dict[tuple[Dim3, int], dict[int, Any]] = {key: {} for key in arrays}
    for event in earlier:
        stored: dict[tuple[tuple[Dim3, int], int], Any] = {}
        for _, (owner, memory), offset, value in shared_accesses(event):
            if (key := (owner, memory.start)) not in arrays:
                continue
            for index, content in _effect(event, arrays[key][1], offset, value):
                # By repr, so that a NaN agrees with itself, and the two zeros do not
                is_agreed = repr(stored.setdefault((key, index), content)) == repr(content)
                stored[key, index] = content if is_agreed else None
                cells[key][index] = stored[key, index]
    return {array: cells[key] for key, array in arrays.items()}


def _effect(event: Event, memory: Memory, offset: int, value: Any) -> list[tuple[int, Any]]:
    """What one lane's access tells of the elements that it covers."""
    covered = elements(memory, offset, event.width)
    first, *rest = covered
    if event.via == MBARRIER:
        return [(index, MBARRIER) for index in covered]
    is_element = event.value_bytes == memory.itemsize and offset % memory.itemsize == 0
    if event.kind == "read":
        return [(first, value)] if is_element and value is not None else []
    if event.kind == "write" and value is None and event.width == event.value_bytes:
        return [(index, None) for index in covered]
    is_known = event.kind == "write" and is_element and value is not None
    return [(first, value if is_known else UNRECORDED), *((index, UNRECORDED) for index in rest)]

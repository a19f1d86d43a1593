"""What shared memory holds at one step of a recorded run, as far as the trace tells."""

import bisect
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from redlab.findings.trace import MBARRIER, Event, Memory
from redlab.model.launch import Dim3
from redlab.views.digits import number_text

UNDEFINED = number_text(None)
# The content of an element that is written, but whose value the trace lacks. The trace has only the
# first value of a vector, and only the operand of an atomic.
UNRECORDED = "…"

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


class SharedContents:
    """Shared memory after any step of a run. Steps that are asked for in order cost one replay."""

    def __init__(self, events: Sequence[Event]) -> None:
        self._events = events
        self._indexed = 0  # how many events `_uses` knows of
        # By block and by the address of a variable: each step that reaches it, and how it sees it
        self._uses: dict[Dim3, dict[int, list[tuple[int, Memory]]]] = defaultdict(dict)
        self._replays: dict[BlockArray, _Replay] = defaultdict(_Replay)

    def after(self, step: int) -> dict[BlockArray, dict[int, str]]:
        """The written elements of the step's block, and of other blocks' arrays that it reaches.

        The arrays that were used last come first, and count their elements as that use did.
        """
        self._index_through(step)
        event = self._events[step]
        arrays = _arrays_of(event)
        latest = [
            uses[count - 1]
            for uses in self._uses[event.block].values()
            if (count := _count_through(uses, step))
        ]
        for _, memory in sorted(latest, key=lambda use: -use[0]):
            arrays.setdefault((event.block, memory.start), memory)
        return {
            (owner, memory): self._texts(owner, memory, step)
            for (owner, _), memory in arrays.items()
        }

    def _index_through(self, step: int) -> None:
        for number in range(self._indexed, step + 1):
            for (owner, start), memory in _arrays_of(self._events[number]).items():
                self._uses[owner].setdefault(start, []).append((number, memory))
            self._indexed += 1

    def _texts(self, owner: Dim3, memory: Memory, step: int) -> dict[int, str]:
        uses = self._uses[owner][memory.start]
        count = _count_through(uses, step)
        if self._replays[owner, memory].count > count:
            del self._replays[owner, memory]
        replay = self._replays[owner, memory]
        for number, _ in uses[replay.count : count]:
            replay.texts |= _stored(self._events[number], owner, memory)
        replay.count = count
        return dict(replay.texts)


@dataclass
class _Replay:
    count: int = 0  # how many uses of the array have been applied
    texts: dict[int, str] = field(default_factory=dict)


def _count_through(uses: list[tuple[int, Memory]], step: int) -> int:
    return bisect.bisect_right(uses, step, key=lambda use: use[0])


def _arrays_of(event: Event) -> dict[tuple[Dim3, int], Memory]:
    return {(owner, memory.start): memory for _, (owner, memory), _, _ in shared_accesses(event)}


def _stored(event: Event, owner: Dim3, memory: Memory) -> dict[int, str]:
    """What one event tells of an array's elements. Lanes that disagree leave one undefined."""
    texts: dict[int, str] = {}
    for _, (block, other), offset, value in shared_accesses(event):
        if (block, other.start) == (owner, memory.start):
            for index, text in _effect(event, memory, offset, value):
                if texts.setdefault(index, text) != text:
                    texts[index] = UNDEFINED
    return texts


def _effect(event: Event, memory: Memory, offset: int, value: Any) -> list[tuple[int, str]]:
    """What one lane's access tells of the elements that it covers."""
    covered = elements(memory, offset, event.width)
    first, *rest = covered
    if event.via == MBARRIER:
        return [(index, MBARRIER) for index in covered]
    if event.kind == "write" and value is None and event.width == event.value_bytes:
        return [(index, UNDEFINED) for index in covered]
    is_element = event.value_bytes == memory.itemsize and offset % memory.itemsize == 0
    is_known = is_element and value is not None and event.kind != "atomic"
    text = number_text(value, memory.itemsize) if is_known else UNRECORDED
    if event.kind == "read":
        return [(first, text)] if is_known else []
    return [(first, text), *((index, UNRECORDED) for index in rest)]

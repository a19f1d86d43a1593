"""Find races between launches, copies and the host, by the bytes that each of them touches."""

import zlib
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redlab.model.footprints import Touch
from redlab.model.global_memory import Allocation, HostLine
from redlab.runtime.work_clocks import Clock, Stream


@dataclass
class DeviceWork:
    """A launch, a copy or a fill."""

    what: str  # as in "the launch of add_up"
    stream: Stream
    number: int
    queued_at: HostLine
    before: Clock  # the work that it comes after
    is_staged: bool = False  # a copy from pageable memory

    @property
    def with_all_before(self) -> Clock:
        return self.before.then(self.stream, self.number)


class Pending(NamedTuple):
    """An access by work that the host has not waited for."""

    work: DeviceWork
    touch: Touch

    def is_before(self, clock: Clock) -> bool:
        return clock.covers(self.work.stream, self.work.number)


# One stream's reads, or its writes, of one allocation, oldest first
_Queue = dict[Hashable, Pending]


class Hazards:
    """The accesses of all work that the host has not waited for."""

    def __init__(self) -> None:
        self._queues: dict[Allocation, dict[tuple[Stream, bool], _Queue]] = {}
        self._streams: set[Stream] = set()  # that have had any since the last `clear`
        # Not every write by the host is seen, so pinned bytes are also compared when a copy ends.
        self._checksums: dict[Allocation, dict[Hashable, tuple[Pending, int]]] = {}

    def is_pending(self, allocation: Allocation) -> bool:
        return allocation in self._queues

    def is_alone(self, stream: Stream) -> bool:
        """Whether all accesses are in this stream, so that its next can race with none."""
        return not self._streams or (len(self._streams) == 1 and stream in self._streams)

    def conflicts(self, touch: Touch, before: Clock) -> Iterator[tuple[Pending, int]]:
        """The accesses outside `before` that race with this one, each with a byte in common."""
        for (_, is_write), queue in self._queues.get(touch.allocation, {}).items():
            if not (is_write or touch.is_write):
                continue
            for pending in reversed(queue.values()):
                if pending.is_before(before):
                    break
                if (offset := touch.first_conflict(pending.touch)) is not None:
                    yield pending, offset

    def touches_after(self, allocation: Allocation, done: Clock) -> Iterator[Touch]:
        """The accesses to an allocation by work that is not in `done`."""
        for queue in list(self._queues.get(allocation, {}).values()):
            for pending in reversed(queue.values()):
                if pending.is_before(done):
                    break
                yield pending.touch

    def add(self, work: DeviceWork, touch: Touch) -> None:
        queues = self._queues.setdefault(touch.allocation, {})
        queue = queues.get((work.stream, touch.is_write))
        if queue is None:
            queue = queues[work.stream, touch.is_write] = {}
            self._streams.add(work.stream)
        # Whatever races with an access also races with its repeat, so a loop leaves one entry.
        key = (
            work.queued_at,
            touch.line,
            touch.is_strong,
            touch.is_late,
            touch.starts.tobytes(),
            touch.ends.tobytes(),
        )
        queue.pop(key, None)
        queue[key] = Pending(work, touch)
        # A margin marks a child process's memory, in which the guard sees every access.
        if touch.allocation.is_on_host and touch.line is None and not touch.allocation.margin:
            checksums = self._checksums.setdefault(touch.allocation, {})
            checksums[work.stream, key] = queue[key], _checksum(touch)

    def changed_under(self, touch: Touch) -> Iterator[Pending]:
        """The pending copies of the touched pinned bytes, if the host has changed those bytes since."""
        checksums = self._checksums.get(touch.allocation, {})
        for key, (pending, checksum) in list(checksums.items()):
            if _may_overlap(touch, pending.touch) and _checksum(pending.touch) != checksum:
                del checksums[key]
                yield pending

    def expect_change(self, touch: Touch) -> None:
        """Drop the checksums under a write that was seen, so that it is not reported again."""
        checksums = self._checksums.get(touch.allocation, {})
        for key, (pending, _) in list(checksums.items()):
            if _may_overlap(touch, pending.touch):
                del checksums[key]

    def changed_before(self, clock: Clock) -> Iterator[Pending]:
        """The copies that end at this point, and whose pinned bytes the host changed meanwhile."""
        for allocation, checksums in list(self._checksums.items()):
            for key, (pending, checksum) in list(checksums.items()):
                if pending.is_before(clock):
                    del checksums[key]
                    if _checksum(pending.touch) != checksum:
                        yield pending
            if not checksums:
                self._checksums.pop(allocation, None)

    def drop_before(self, threads: Sequence[Clock]) -> None:
        """Forget the accesses that every thread has waited for, which nothing can race with now."""
        for allocation, queues in list(self._queues.items()):
            for name, queue in list(queues.items()):
                _drop_awaited(queue, threads)
                if not queue:
                    del queues[name]
            if not queues:
                self._queues.pop(allocation, None)

    def clear(self) -> None:
        self._queues.clear()
        self._streams.clear()

    def forget(self, allocation: Allocation) -> None:
        """Forget the accesses to an allocation that is freed, since freeing waits for them."""
        self._queues.pop(allocation, None)
        self._checksums.pop(allocation, None)


def _drop_awaited(queue: _Queue, threads: Sequence[Clock]) -> None:
    while queue:
        key, oldest = next(iter(queue.items()))
        if not all(map(oldest.is_before, threads)):
            return
        del queue[key]


def _may_overlap(one: Touch, other: Touch) -> bool:
    return bool(one.starts[0] < other.ends[-1] and other.starts[0] < one.ends[-1])


def _checksum(touch: Touch) -> int:
    touch.allocation.pull(int(touch.starts[0]), int(touch.ends[-1]))
    return zlib.crc32(touch.allocation.data[touch.starts[0] : touch.ends[-1]].data)

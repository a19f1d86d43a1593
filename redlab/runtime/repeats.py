"""Do not run again a launch that repeats an earlier one, as those in a timing loop do.

The checker is deterministic. So a launch with the same kernel, shape, parameters and options, which
finds the same values in all the bytes that the earlier one read, has the same report and writes the
same values. Those are kept, and are written again in its place.

No hash is trusted. An allocation's version says that nothing has written to it. If something has,
the bytes that the launch read are compared.

Most launches never come again. So once many bytes are kept, a launch keeps its own only for a few
more launches, or for longer if it has been seen to come back to what looks like the same memory.
"""

import contextlib
import weakref
from collections import OrderedDict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from redlab.findings import Report
from redlab.model.footprints import Attachment, Touch, merged_runs
from redlab.model.global_memory import Allocation, Bytes, GlobalMemory
from redlab.model.unwritten import is_all_set

_MOST_BYTES = 1 << 30  # that are kept, for all launches together
_FEW_BYTES = 64 << 20
_USUAL_PATIENCE = 3  # launches
_SAMPLED_BYTES = 1024  # of each part
_MOST_LAUNCHES = 10_000
_MOST_VERSIONS = 4  # of one launch, on different memory
_MOST_MISSES = 32  # in a row. After that the launch is taken to update its memory in place
_LEAST_INSTRUCTIONS = 20_000  # a shorter launch is kept only once it has been seen to repeat
_SPARSE = 8  # bytes of span for each one touched, above which indices take less room than a mask


class _Part:
    """Some bytes of an allocation, and what they held at one time."""

    def __init__(self, allocation: Allocation, touches: Sequence[Touch]) -> None:
        self.allocation = allocation
        starts, ends = merged_runs(touches)
        self._span = slice(int(starts[0]), int(ends[-1]))
        self._picked = _picker(starts - starts[0], ends - starts[0])
        self.size = int((ends - starts).sum())
        self.version: int | None = None  # the allocation's, when it last held these values

    def save(self) -> None:
        self._values = self._of(self.allocation.data).copy()
        self._defined = self._defined_now()
        self._defined = None if self._defined is None else self._defined.copy()

    def sample(self) -> bytes:
        return self._values[:: len(self._values) // _SAMPLED_BYTES | 1].tobytes()

    def is_current(self) -> bool:
        """Whether nothing can have changed the bytes. The host writes to its memory unseen."""
        return self.version == self.allocation.version and not self.allocation.is_on_host

    def matches(self) -> bool:
        if self.is_current():
            return True
        if not np.array_equal(self._of(self.allocation.data), self._values):
            return False
        defined = self._defined_now()
        if defined is None or self._defined is None:
            return defined is self._defined
        return np.array_equal(defined, self._defined)

    def restore(self) -> None:
        self.allocation.data[self._span][self._picked] = self._values
        if (plane := self.allocation.defined) is not None:
            plane[self._span][self._picked] = 0xFF if self._defined is None else self._defined
        self.allocation.version += 1

    def _of(self, plane: Bytes) -> Bytes:
        return plane[self._span][self._picked]

    def _defined_now(self) -> Bytes | None:
        """Which bits are defined, or None if all are."""
        if self.allocation.defined is None:
            return None
        defined = self._of(self.allocation.defined)
        return None if is_all_set(defined) else defined


@dataclass
class Repeat:
    reports: Mapping[Hashable, Report]
    footprint: list[Touch]
    waits_first: bool
    reads: list[_Part]
    writes: list[_Part]
    overwritten: set[Allocation]  # those in which it wrote to bytes that it also read

    @property
    def size(self) -> int:
        return sum(part.size for part in (*self.reads, *self.writes))

    def note_versions(self) -> None:
        """Note that memory is as the launch leaves it."""
        for part in self.writes:
            part.version = part.allocation.version
        for part in self.reads:
            is_kept = part.allocation not in self.overwritten
            part.version = part.allocation.version if is_kept else None


@dataclass
class _Launches:
    """What is known of the launches with one key."""

    kept: list[Repeat] = field(default_factory=list)  # the latest is first
    misses: int = 0  # in a row
    seen_at: int = 0  # the number of the latest, among all launches
    patience: int = 0  # for how many launches its bytes are kept, if that is more than usual
    digest: int = 0  # of a sample of what the latest read


class Repeats:
    def __init__(self, memory: GlobalMemory) -> None:
        self._memory = memory
        self._known: OrderedDict[Hashable, _Launches] = OrderedDict()  # the last used is last
        self._holders: dict[Hashable, _Launches] = {}  # those that keep any bytes
        self._size = 0
        self._count = 0  # of launches
        self.allocations: weakref.WeakSet[Allocation] = weakref.WeakSet()  # of the kept launches

    def replay(self, key: Hashable, attachment: Attachment) -> Repeat | None:
        """Do what an earlier launch with this key did, if memory is as that one found it."""
        for repeat in self._known[key].kept if key in self._known else ():
            if self._applies(repeat, attachment):
                for part in repeat.writes:
                    if not part.is_current():
                        part.restore()
                repeat.note_versions()
                attachment.footprint = repeat.footprint
                attachment.waits_first = repeat.waits_first
                self._note_launch(key, has_come_back=True).misses = 0
                return repeat
        return None

    def wants(self, key: Hashable) -> bool:
        """Whether the launch that is about to run may be worth keeping."""
        return key not in self._known or self._known[key].misses < _MOST_MISSES

    def keep(
        self, key: Hashable, reports: Mapping[Hashable, Report], attachment: Attachment
    ) -> None:
        """Keep a launch that has just run with `wants_undoing`, and whose writes have their versions."""
        is_first = key not in self._known
        is_short = all(
            r.counters["warp_instructions"] < _LEAST_INSTRUCTIONS for r in reports.values()
        )
        is_whole = all(report.is_complete for report in reports.values())
        is_plain = not (attachment.uses_heap or attachment.uses_freed)
        is_wanted = is_whole and is_plain and not (is_first and is_short)
        repeat = _repeat_of(reports, attachment) if is_wanted else None
        digest = hash(tuple(part.sample() for part in repeat.reads)) if repeat else 0
        launches = self._note_launch(key, not is_first and self._known[key].digest == digest)
        launches.misses += 1
        launches.digest = digest
        if repeat:
            launches.kept.insert(0, repeat)
            self._holders[key] = launches
            self._size += repeat.size
            self.allocations.update(touch.allocation for touch in repeat.footprint)
            self._make_room(launches)
        if len(self._known) > _MOST_LAUNCHES:
            oldest = next(iter(self._known))
            self._drop(oldest)
            del self._known[oldest]

    def _note_launch(self, key: Hashable, has_come_back: bool) -> _Launches:
        launches = self._known.setdefault(key, _Launches())
        self._known.move_to_end(key)
        self._count += 1
        if has_come_back:
            launches.patience = max(2 * (self._count - launches.seen_at), launches.patience)
        launches.seen_at = self._count
        return launches

    def _make_room(self, latest: _Launches) -> None:
        while len(latest.kept) > _MOST_VERSIONS:
            self._size -= latest.kept.pop().size
        if self._size <= min(_FEW_BYTES, _MOST_BYTES):
            return
        for key, launches in sorted(self._holders.items(), key=lambda pair: pair[1].seen_at):
            is_overdue = self._count - launches.seen_at >= max(launches.patience, _USUAL_PATIENCE)
            if self._size > (min(_FEW_BYTES, _MOST_BYTES) if is_overdue else _MOST_BYTES):
                self._drop(key)

    def _drop(self, key: Hashable) -> None:
        if launches := self._holders.pop(key, None):
            self._size -= sum(repeat.size for repeat in launches.kept)
            launches.kept.clear()

    def _applies(self, repeat: Repeat, attachment: Attachment) -> bool:
        for part in (*repeat.reads, *repeat.writes):
            view = self._memory.near(part.allocation.address)
            if view is None or view.allocation is not part.allocation:  # it has been freed
                return False
            attachment.reach(part.allocation)
        return all(part.matches() for part in repeat.reads)


def _repeat_of(reports: Mapping[Hashable, Report], attachment: Attachment) -> Repeat | None:
    reading: dict[Allocation, list[Touch]] = {}
    writing: dict[Allocation, list[Touch]] = {}
    for touch in attachment.footprint:
        if touch.is_update or not touch.is_write:
            reading.setdefault(touch.allocation, []).append(touch)
        if touch.is_write:
            writing.setdefault(touch.allocation, []).append(touch)
    overwritten = {
        allocation
        for allocation in reading.keys() & writing.keys()
        if _overlap(reading[allocation], writing[allocation])
    }
    reads = [_Part(*pair) for pair in reading.items()]
    writes = [_Part(*pair) for pair in writing.items()]
    repeat = Repeat(
        reports, attachment.footprint, attachment.waits_first, reads, writes, overwritten
    )
    if repeat.size > _MOST_BYTES:
        return None
    assert attachment.undone
    with attachment.undone() if overwritten else contextlib.nullcontext():
        for part in reads:
            part.save()
    for part in writes:
        part.save()
    repeat.note_versions()
    return repeat


def _overlap(reads: Sequence[Touch], writes: Sequence[Touch]) -> bool:
    allocation = reads[0].allocation
    read = Touch(allocation, *merged_runs(reads), is_write=False)
    return read.first_conflict(Touch(allocation, *merged_runs(writes), is_write=True)) is not None


def _picker(starts: np.ndarray, ends: np.ndarray) -> slice | np.ndarray:
    """What indexes these runs in the bytes from the first one's start to the last one's end."""
    if len(starts) == 1:
        return slice(None)
    lengths = ends - starts
    if _SPARSE * lengths.sum() < ends[-1]:
        return np.repeat(starts - (lengths.cumsum() - lengths), lengths) + np.arange(lengths.sum())
    bounds = np.stack([starts, ends], axis=1).ravel()
    return np.repeat(np.arange(len(bounds) - 1) % 2 == 0, np.diff(bounds))

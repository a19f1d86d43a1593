"""A GPU that outlives its launches: its memory, its modules, and its streams.

Every host's API is a table over this class, so the rules of order are written only here. Those for
when a copy makes the host wait are in "API synchronization behavior", in the manual of the CUDA
driver API.
"""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from redlab.compilers.kernel import Kernel
from redlab.findings import Finding
from redlab.model.empty_arrays import undefined_bytes
from redlab.model.footprints import Attachment, Offsets, Touch, merged_runs
from redlab.model.global_memory import Allocation, Bytes, GlobalMemory, HostLine, zeroed
from redlab.model.launch_arguments import Argument, pointed_arrays
from redlab.model.unwritten import fresh_host_memory, is_all_set, paint_words
from redlab.runtime import host_findings
from redlab.runtime.boxes import Box, Waiting
from redlab.runtime.hazards import DeviceWork, Hazards, Pending
from redlab.runtime.host_findings import calling_line
from redlab.runtime.page_guard import PageGuard
from redlab.runtime.streams import Streams
from redlab.runtime.unseen_waits import may_have_waited_unseen
from redlab.runtime.work_clocks import LEGACY, Clock, Stream


class _Working:
    """A context that holds the device's lock, and opens meanwhile what the guard keeps from the host."""

    def __init__(self, lock: threading.RLock, guard: PageGuard | None) -> None:
        self._lock = lock
        self._guard = guard
        self._depth = 0

    def __enter__(self) -> None:
        self._lock.acquire()
        self._depth += 1
        try:
            if self._guard and self._depth == 1 and self._guard.is_in_use:
                self._guard.open()
        except BaseException:
            self.__exit__()
            raise

    def __exit__(self, *error: object) -> None:
        try:
            self._depth -= 1
            if self._guard and self._depth == 0 and self._guard.is_in_use:
                self._guard.shut()
        finally:
            self._lock.release()


class Device:
    def __init__(self, report: Callable[[Finding], None], guard: PageGuard | None = None) -> None:
        """`report` gets each finding about the order of work, or about a copy."""
        self.memory = GlobalMemory()
        self.guard = guard
        self._report = report
        # Numba and Triton make a module of each kernel, and the checker lays its variables out.
        self._variables: weakref.WeakKeyDictionary[Kernel, dict[str, Allocation]]
        self._variables = weakref.WeakKeyDictionary()
        self._streams = Streams()
        self._hazards = Hazards()
        self.host = self._streams.host
        self.streams_by_handle: dict[int, Stream] = {}  # those that one library may hand to another
        self.lock = threading.RLock()  # work runs one piece at a time
        self._working = _Working(self.lock, guard)
        self._tracks_all = False
        self._last_fill: tuple[Box, bytes, int] | None = None  # and the version that it left
        self._patterned: set[Allocation] = set()  # mapped, and still to be written by the host
        # The work that ended before some callback or signal, which may have told the host so
        self._before_signals = Clock()

    def track_all_work(self) -> None:
        """Record what work in the legacy stream touches too, since some streams do not wait for it."""
        self._tracks_all = True
        self._last_fill = None
        self._streams.allow_all_kinds()

    # Memory

    def allocate(self, size: int) -> Allocation:
        with self.lock:
            return self.memory.add(self.memory.new_allocation(size, calling_line()))

    def pin(self, data: Bytes, *, is_mapped: bool) -> Allocation:
        """Register bytes of this process as pinned memory. They all count as written."""
        allocation = Allocation(data.ctypes.data, data, None, calling_line())
        return self.memory.add_on_host(allocation, is_mapped=is_mapped)

    def allocate_on_host(
        self, size: int, dtype: np.dtype, *, is_mapped: bool, is_managed: bool = False
    ) -> Allocation:
        """Pinned, mapped or managed memory that was never written, for an array of `dtype`."""
        allocation = self.pin(fresh_host_memory(size, dtype), is_mapped=is_mapped)
        allocation.dtype = dtype
        allocation.is_managed = is_managed
        allocation.owns_pages = size > 0
        if is_mapped and undefined_bytes(allocation.data) is not None:
            allocation.defined = zeroed(size)
            self._patterned.add(allocation)
        return allocation

    def free(self, allocation: Allocation, freed_at: HostLine | None = None) -> None:
        if self.guard:
            self.guard.give_up(allocation)
        self._patterned.discard(allocation)
        self._last_fill = None  # which would keep the memory alive
        self._hazards.forget(allocation)
        self.memory.free(allocation, freed_at)

    def unpin(self, allocation: Allocation) -> None:
        """Give pinned bytes back to the program, after a last look for changes during a copy."""
        with self._working:
            self._look_for_changes(Touch.of_range(allocation, 0, allocation.size, is_write=False))
            self.free(allocation)

    def claim(self, what: str, allocation: Allocation, stream: Stream) -> None:
        """Queue an allocation or a free, which all other work on that memory must be ordered with."""
        with self._working:
            allocation.version += 1
            self._enqueue(what, stream, [Touch.of_range(allocation, 0, allocation.size, True)])

    def host_frees(self, allocation: Allocation) -> None:
        """Check a free that waits for no work."""
        touch = Touch.of_range(allocation, 0, allocation.size, is_write=True)
        with self.lock:
            for earlier, offset in self._hazards.conflicts(touch, self.host.mine):
                self._report_race(earlier, host_findings.race_with_free(earlier, offset))

    def accesses_outside(self, allocation: Allocation, known: Clock) -> list[Pending]:
        """The accesses to an allocation by work that is not in `known`."""
        touch = Touch.of_range(allocation, 0, allocation.size, is_write=True)
        with self.lock:
            return [earlier for earlier, _ in self._hazards.conflicts(touch, known)]

    def reset(self) -> None:
        """Wait for all work, and unload the modules. What the host allocated is its owners' to free."""
        with self._working:
            self.synchronize()
            self._variables.clear()
            self.memory.free_heap()

    # Order

    def position(self, stream: Stream | None) -> Clock:
        """The work before this point of a stream, or with None all work. Asking orders nothing."""
        with self.lock:
            return self._streams.position(stream) if stream else self._streams.everything()

    def record_event(self, stream: Stream) -> Clock:
        with self.lock:
            return self._streams.mark(stream)

    def wait_for_event(self, stream: Stream, event: Clock) -> None:
        with self.lock:
            self._streams.wait(stream, event)

    def is_awaited(self, work: Clock) -> bool:
        """Whether the host already knows this work to be done."""
        return (work | self.host.anyone) == self.host.anyone

    def synchronize(self, stream: Stream | None = None) -> None:
        """Make the host wait for a stream, or for the whole device."""
        self.synchronize_event(self.record_event(stream) if stream else self.position(None))

    def synchronize_event(self, event: Clock) -> None:
        if self._streams.is_idle:
            return
        with self._working:
            self._end_copies(event)
            self._streams.host_waits(event)
            if self._streams.is_idle:
                self._hazards.clear()
            else:
                self._hazards.drop_before(self.host.of_each())
            self._uncover()

    def finish(self) -> None:
        """Make every host thread wait for all work, as at the end of a program."""
        with self._working:
            self.host.tell_everyone(self.position(None))
            self.synchronize()

    def call_back(self, stream: Stream, callback: Callable[[], object]) -> None:
        """Run a callback now, in this thread."""
        with self.lock:
            done = self._streams.mark(stream)
            self.signal_host(done)
            with self.host.in_callback(done):
                callback()

    def enqueue_callback(self, stream: Stream) -> tuple[int, Clock]:
        """Queue a callback that another thread will run. Returns its number, and the work before it."""
        with self.lock:
            return self._streams.enqueue(stream)

    def signal_host(self, done: Clock) -> None:
        """Note that the host may learn, by means that cannot be seen, that this work is done."""
        with self._working:
            self._end_copies(done)
            self._before_signals |= done
            self._uncover()

    # Work

    def copy(
        self,
        target: Box,
        source: Box,
        stream: Stream,
        waiting: Waiting,
        move: Callable[[], object] | None = None,
    ) -> None:
        """Copy bytes, and with them whether they were ever written. Then wait as a driver would.

        `move` takes the place of moving the bytes, for a host with records of its own.
        """
        to_host = _is_hosts(target.allocation)
        from_host = _is_hosts(source.allocation)
        what = "to the host" if to_host else "to the device" if from_host else "on the device"
        touches = [source.touch(is_write=False), target.touch(is_write=True)]
        with self._working:
            if waiting is Waiting.BLOCKING and from_host:
                self.synchronize(stream)
            self._prepare(touches)
            move() if move else self._move(target, source)
            target.allocation.version += 1
            self._enqueue(f"a copy {what}", stream, touches)
            if _waits_for_copy(target.allocation, source.allocation, waiting):
                self.synchronize(stream)

    @contextlib.contextmanager
    def moving(self, what: str, stream: Stream, touches: Sequence[Touch]) -> Iterator[None]:
        """Queue a copy whose layout no `Box` describes. The caller makes it inside the block."""
        with self._working:
            self._prepare(touches)
            yield
            note_writes(touches)
            self._enqueue(what, stream, touches)

    def note_library_kernel(
        self, what: str, stream: Stream, touches: Sequence[Touch], line: HostLine
    ) -> None:
        """Queue work that the CPU has just done in a kernel's place. The caller holds `lock`."""
        note_writes(touches)
        if self._hazards.is_alone(stream) and not any(t.allocation.is_on_host for t in touches):
            # The usual case, which is most of what an operator on small tensors costs
            number, before = self._streams.enqueue(stream)
            work = DeviceWork(what, stream, number, line, before)
            for touch in touches:
                self._hazards.add(work, touch)
        else:
            before = self._enqueue(what, stream, touches)
        self._streams.note_release(stream, before)

    def _move(self, target: Box, source: Box) -> None:
        target.data[...] = source.data
        defined = source.defined
        if defined is not None and is_all_set(defined):
            defined = None
        target.allocation.is_uncertain |= source.allocation.is_uncertain
        if (plane := target.defined) is not None:
            plane[...] = 0xFF if defined is None else defined
        if defined is not None and target.allocation.is_on_host:
            paint_words(target.data, defined, target.allocation.address + target.offset)
            if not (source.allocation.is_on_host or target.allocation.is_managed):
                size = source.end - source.offset
                self.report_unwritten(source.allocation, source.offset, size, source.data)

    def report_unwritten(
        self, allocation: Allocation, offset: int, size: int, like: np.ndarray | None
    ) -> None:
        if finding := host_findings.unwritten_copy(allocation, offset, size, like):
            self._report(finding)

    def fill(self, target: Box, value: bytes, stream: Stream, waiting: Waiting) -> None:
        """Set each row to a value that is repeated."""
        touches = [target.touch(is_write=True)]
        with self._working:
            self._prepare(touches)
            if not self._is_filled(target, value):
                _fill(target, value)
                self._last_fill = target, value, target.allocation.version
            self._enqueue("a memset", stream, touches)
            if waiting is Waiting.BLOCKING and target.allocation.is_on_host:
                self.synchronize(stream)

    def _is_filled(self, target: Box, value: bytes) -> bool:
        """Whether this repeats the last memset, as timing loops do to flush the GPU's cache."""
        knows_all_writes = self._tracks_all and not target.allocation.is_on_host
        return knows_all_writes and self._last_fill == (target, value, target.allocation.version)

    @contextlib.contextmanager
    def launching(
        self,
        kernel: Kernel,
        arguments: Sequence[Argument],
        stream: Stream,
        *,
        starts_early: bool = False,
    ) -> Iterator[Attachment]:
        """Queue a launch. The caller runs the kernel inside the block, with the attachment it yields.

        One that `starts_early` may overlap with the launch before it, until it waits for that.
        """
        with self._working:
            for name, allocation in self._allocations_of(arguments):
                allocation.name = name
                if allocation.is_on_host:
                    whole = Touch.of_range(allocation, 0, allocation.size, is_write=False)
                    self._look_for_changes(whole)
            for allocation in list(self._patterned):
                self._note_host_writes(allocation)
            variables = {} if kernel.loaded_module else self._variables.setdefault(kernel, {})
            for name in [name for name in variables if _holds_error(kernel, name)]:
                del variables[name]  # Numba's launch clears them
            attachment = Attachment(self.memory, variables, starts_early=starts_early)
            attachment.wants_footprint = self._is_tracked(stream) or self.memory.has_mapped
            yield attachment
            if (
                kernel.loaded_module is None
            ):  # a launch from bytes sees to this, since it may be a repeat
                note_writes(attachment.footprint)
            early = self._streams.early_position(stream) if starts_early else None
            before = self._enqueue(
                f"the launch of {kernel.name}", stream, attachment.footprint, early
            )
            self._streams.note_release(
                stream, before if early is None or attachment.waits_first else early
            )

    def note_cut_short(self, arguments: Sequence[Argument]) -> None:
        """Note that a launch did not finish, so that what it left unwritten is not reported later."""
        for _, allocation in self._allocations_of(arguments):
            allocation.is_uncertain = True

    def host_accesses(
        self, start: int, runs: Callable[[], tuple[Offsets, Offsets]], is_write: bool
    ) -> bool:
        """Check the host's access to an array at `start` against the work that is under way.

        `runs` gives the bytes that are touched, and is called only if they may matter. Returns
        whether they met any of that work.
        """
        allocation = self.memory.pinned(start, 1)
        if allocation is None or not self._hazards.is_pending(allocation):
            return False
        starts, ends = np.subtract(runs(), allocation.address)
        if not starts.size:
            return False
        touch = Touch(allocation, starts, ends, is_write)
        with self.lock:
            conflicts = list(self._hazards.conflicts(touch, self.host.mine))
            for earlier, _ in conflicts:
                if earlier.touch.is_signal and earlier.touch.is_write:
                    self.signal_host(earlier.work.with_all_before)
            is_polling = any(earlier.touch.is_signal for earlier, _ in conflicts)
            for earlier, offset in () if is_polling else conflicts:
                self._report_race(earlier, host_findings.race_with_host(earlier, touch, offset))
            if is_write:
                self._hazards.expect_change(touch)
        return bool(conflicts)

    def unguarded(self) -> contextlib.AbstractContextManager[None]:
        """A context in which the host sees its memory as the device does."""
        return self._working if self.guard and self.guard.is_in_use else contextlib.nullcontext()

    def _allocations_of(self, arguments: Sequence[Argument]) -> Iterator[tuple[str, Allocation]]:
        for name, array in pointed_arrays(arguments):
            if view := self.memory.view_for(array):
                yield name, view.allocation

    def _is_tracked(self, stream: Stream) -> bool:
        """Among blocking streams, work in the legacy one can race with nothing but the host."""
        return self._tracks_all or stream != LEGACY

    def _prepare(self, touches: Sequence[Touch]) -> None:
        """Take in what the host has written to the memory that a copy or a memset is about to use."""
        for touch in touches:
            allocation = touch.allocation
            if allocation.is_on_host and not allocation.is_pageable:
                self._look_for_changes(touch)
                self._note_host_writes(allocation)
            if allocation.host_side and not (touch.is_write and len(touch.starts) == 1):
                allocation.pull(int(touch.starts[0]), int(touch.ends[-1]))

    def _enqueue(
        self, what: str, stream: Stream, touches: Sequence[Touch], early: Clock | None = None
    ) -> Clock:
        """Check work that has just run against all that is pending. Returns the work before it."""
        number, before = self._streams.enqueue(stream)
        work = DeviceWork(what, stream, number, calling_line(), before)
        _hand_over(touches)
        work.is_staged = bool(touches) and touches[0].allocation.is_pageable
        touches = [touch for touch in touches if not touch.allocation.is_pageable]
        for touch in touches:
            known = early if early is not None and touch.is_early else before
            for earlier, offset in self._hazards.conflicts(touch, known):
                later = Pending(work, touch)
                if not earlier.is_before(before):
                    self._report_race(earlier, host_findings.race_between(earlier, later, offset))
                elif earlier.touch.is_write or earlier.touch.is_late:
                    self._report(host_findings.race_in_overlap(earlier, later, offset))
            if touch.is_write:
                self._hazards.expect_change(touch)
        for touch in touches:
            if self._is_tracked(stream) or touch.allocation.is_on_host:
                self._hazards.add(work, touch)
        if on_host := [touch for touch in touches if touch.allocation.is_on_host]:
            self._cover(work, on_host)
        return before

    def _cover(self, work: DeviceWork, touches: Sequence[Touch]) -> None:
        if self.guard is None:
            return
        if any(each.is_signal and each.is_write and not each.allocation.margin for each in touches):
            self.signal_host(work.with_all_before)  # the guard would not see the host poll there
            return
        for touch in touches:
            self.guard.cover(touch)

    def _uncover(self) -> None:
        """Give the host back the memory of the work that it may know to be done."""
        if self.guard and (covered := self.guard.covered):
            done = self.host.anyone | self._before_signals
            for allocation in covered:
                self.guard.cover_only(allocation, self._hazards.touches_after(allocation, done))

    def _report_race(self, earlier: Pending, race: Finding) -> None:
        is_signalled = earlier.is_before(self._before_signals)
        if not earlier.is_before(self.host.anyone):
            self._report(host_findings.unless_signalled(race) if is_signalled else race)
        elif not may_have_waited_unseen():
            self._report(host_findings.awaited_elsewhere(race))
        elif is_signalled:
            self._report(host_findings.unless_signalled(race))

    def _note_host_writes(self, allocation: Allocation) -> None:
        """Mark mapped and managed memory as written wherever it no longer holds the pattern."""
        if allocation in self._patterned:
            undefined = undefined_bytes(allocation.data)
            assert undefined is not None and allocation.defined is not None
            allocation.defined |= ~undefined[:, 0]
            if not undefined.any():
                self._patterned.discard(allocation)

    def _look_for_changes(self, touch: Touch) -> None:
        self._report_changes(self._hazards.changed_under(touch))

    def _end_copies(self, clock: Clock) -> None:
        self._report_changes(self._hazards.changed_before(clock))

    def _report_changes(self, copies: Iterable[Pending]) -> None:
        for copy in copies:
            self._report(host_findings.changed_by_host(copy))


def note_writes(touches: Iterable[Touch]) -> None:
    for touch in touches:
        touch.allocation.version += touch.is_write


def _fill(target: Box, value: bytes) -> None:
    row = value * (target.extent.width // len(value)) if len(value) > 1 else value
    target.data[...] = np.frombuffer(row, np.uint8)
    if (plane := target.defined) is not None:
        plane[...] = 0xFF
    target.allocation.version += 1


def _hand_over(touches: Sequence[Touch]) -> None:
    """Give another process what has been written to its memory."""
    written = [touch for touch in touches if touch.is_write and touch.allocation.host_side]
    for allocation in {touch.allocation for touch in written}:
        assert allocation.host_side
        runs = merged_runs([touch for touch in written if touch.allocation is allocation])
        allocation.host_side.push(allocation, *runs)


def _waits_for_copy(target: Allocation, source: Allocation, waiting: Waiting) -> bool:
    if waiting is Waiting.NEVER:
        return False
    if target.is_pageable or (_is_hosts(target) and _is_hosts(source)):
        return True
    # From pageable memory a blocking call returns once the bytes are staged, before they arrive.
    is_staged = source.is_pageable and not target.is_on_host
    return (
        waiting is Waiting.BLOCKING and (target.is_on_host or source.is_on_host) and not is_staged
    )


def _is_hosts(allocation: Allocation) -> bool:
    """Whether a copy takes this for the host's memory. It takes managed memory for the device's."""
    return allocation.is_on_host and not allocation.is_managed


def _holds_error(kernel: Kernel, variable: str) -> bool:
    """Whether a module's variable is one in which a Numba kernel notes an exception."""
    is_numbas = variable == kernel.error_variable or variable.startswith(f"{kernel.entry}__")
    return bool(kernel.exceptions) and is_numbas

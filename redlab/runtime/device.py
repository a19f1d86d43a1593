"""A GPU that outlives its launches: its memory, its modules' variables, and its streams.

The rules for when a copy makes the host wait are those of "API synchronization behavior" in the
manual of the CUDA driver API.
"""

import contextlib
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np

from redlab.compilers.kernel import Kernel
from redlab.findings import Finding
from redlab.model.arrays import Array
from redlab.model.empty_arrays import undefined_bytes
from redlab.model.footprints import Attachment, Offsets, Touch
from redlab.model.global_memory import Allocation, Bytes, GlobalMemory, host_bytes, zeroed
from redlab.model.launch_arguments import Argument, pointed_arrays
from redlab.model.unwritten import BYTE, fresh_host_memory, paint
from redlab.runtime import host_findings
from redlab.runtime.hazards import DeviceWork, Hazards, Pending
from redlab.runtime.host_findings import calling_line
from redlab.runtime.streams import Streams
from redlab.runtime.unseen_waits import may_have_waited_unseen
from redlab.runtime.work_clocks import LEGACY, Clock, Stream


class Device:
    def __init__(self, report: Callable[[Finding], None]) -> None:
        """`report` gets each finding about the order of work, or about a copy."""
        self.memory = GlobalMemory()
        self._report = report
        self._variables: weakref.WeakKeyDictionary[Kernel, dict[str, Allocation]]
        self._variables = weakref.WeakKeyDictionary()
        self._streams = Streams()
        self._hazards = Hazards()
        self.host = self._streams.host
        self._lock = threading.RLock()  # work runs one piece at a time
        # The work that ended before some callback, which may have told the host so
        self._before_callbacks = Clock()

    def allocate(self, size: int) -> Allocation:
        with self._lock:
            return self.memory.add(self.memory.new_allocation(size, calling_line()))

    def pin(self, data: Bytes, *, is_mapped: bool) -> Allocation:
        return self.memory.pin(data, calling_line(), is_mapped=is_mapped)

    def allocate_on_host(
        self, size: int, dtype: np.dtype, *, is_mapped: bool, is_managed: bool = False
    ) -> Allocation:
        """Pinned, mapped or managed memory that was never written, for an array of `dtype`."""
        allocation = self.pin(fresh_host_memory(size, dtype), is_mapped=is_mapped)
        allocation.dtype = dtype
        allocation.is_managed = is_managed
        if is_mapped and undefined_bytes(allocation.data) is not None:
            allocation.defined = zeroed(size)
        return allocation

    def free(self, allocation: Allocation) -> None:
        self._hazards.forget(allocation)
        self.memory.free(allocation)

    def unpin(self, allocation: Allocation) -> None:
        """Give pinned bytes back to the program, after a last look for changes during a copy."""
        with self._lock:
            self._look_for_changes(Touch.of_range(allocation, 0, allocation.size, is_write=False))
            self.free(allocation)

    def reset(self) -> None:
        """Wait for all work, and unload the modules. What the host allocated is its owners' to free."""
        with self._lock:
            self.synchronize()
            self._variables.clear()
            self.memory.free_heap()

    # Order

    def record_event(self, stream: Stream) -> Clock:
        with self._lock:
            return self._streams.position(stream)

    def wait_for_event(self, stream: Stream, event: Clock) -> None:
        with self._lock:
            self._streams.wait(stream, event)

    def synchronize(self, stream: Stream = LEGACY) -> None:
        """Make the host wait for a stream. The legacy stream waits for all, so it means the device."""
        self.synchronize_event(self.record_event(stream))

    def synchronize_event(self, event: Clock) -> None:
        with self._lock:
            self._end_copies(event)
            self._streams.host_waits(event)
            self._hazards.drop_before(self.host.of_each())

    def finish(self) -> None:
        """Make every host thread wait for all work, as at the end of a program."""
        with self._lock:
            self.host.tell_everyone(self.record_event(LEGACY))
            self.synchronize()

    def call_back(self, stream: Stream, callback: Callable[[], object]) -> None:
        with self._lock:
            done = self._streams.position(stream)
            self._end_copies(done)
            self._before_callbacks |= done
            with self.host.in_callback(done):
                callback()

    # Work

    def copy_to_device(
        self, target: int, source: int, size: int, stream: Stream, is_blocking: bool = False
    ) -> None:
        allocation, offset = self.memory.locate(target, size)
        pinned = self._if_pinned(source, size, is_write=False)
        touches = [Touch.of_range(allocation, offset, size, is_write=True), *pinned]
        if is_blocking:
            self.synchronize(stream)
        with self._work("a copy to the device", stream, touches):
            allocation.data[offset : offset + size] = host_bytes(source, size)
            allocation.mark_written(offset, size)
            undefined = undefined_bytes(host_bytes(source, size))
            if undefined is not None and allocation.defined is not None:
                allocation.defined[offset : offset + size] = ~undefined[:, 0]
        # From pageable memory the call returns once the bytes are staged, before they arrive.
        is_staged = not (pinned or allocation.is_on_host)
        if _is_within_host(touches) or (is_blocking and not is_staged):
            self.synchronize(stream)

    def copy_to_host(
        self,
        target: int,
        source: int,
        size: int,
        stream: Stream,
        is_blocking: bool = False,
        *,
        like: Array | None = None,
        dtype: np.dtype = BYTE,
        is_round_trip: bool = False,
    ) -> None:
        """Copy bytes to the host, with the pattern of `redlab.empty` where they were never written.

        `like` is the array that is copied, as a view of its allocation, and `dtype` is its type.
        `is_round_trip` says that the bytes came from the target, as a host array's do when it is a
        kernel's argument. If that array is from `redlab.empty`, unwritten bytes are no finding.
        """
        allocation, offset = self.memory.locate(source, size)
        pinned = self._if_pinned(target, size, is_write=True)
        touches = [Touch.of_range(allocation, offset, size, is_write=False), *pinned]
        with self._work("a copy to the host", stream, touches):
            content = host_bytes(target, size)
            undefined = undefined_bytes(content)
            content[:] = allocation.data[offset : offset + size]
            defined = allocation.defined_at(offset, size)
            if defined is not None and is_round_trip and undefined is not None:
                paint(content, defined | undefined[:, 0], dtype)  # the rest has its own pattern
            elif defined is not None:
                paint(content, defined, dtype)
                if finding := host_findings.unwritten_copy(allocation, offset, size, like):
                    self._report(finding)
            if undefined is not None:
                undefined[:, 0] = 0 if defined is None else ~defined
        # To pageable memory the call returns only once the bytes have arrived.
        if is_blocking or not pinned or _is_within_host(touches):
            self.synchronize(stream)

    def copy_on_device(self, target: int, source: int, size: int, stream: Stream) -> None:
        to, start = self.memory.locate(target, size)
        origin, offset = self.memory.locate(source, size)
        touches = [
            Touch.of_range(origin, offset, size, is_write=False),
            Touch.of_range(to, start, size, is_write=True),
        ]
        with self._work("a copy on the device", stream, touches):
            content = to.data[start : start + size]
            content[:] = origin.data[offset : offset + size]
            to.is_uncertain |= origin.is_uncertain
            defined = origin.defined_at(offset, size)
            if defined is not None and to.is_on_host:
                paint(content, defined, to.dtype)
            if defined is None or to.defined is None:
                to.mark_written(start, size)
            else:
                to.defined[start : start + size] = defined
        if _is_within_host(touches):
            self.synchronize(stream)

    def fill(self, target: int, byte: int, size: int, stream: Stream) -> None:
        allocation, offset = self.memory.locate(target, size)
        touch = Touch.of_range(allocation, offset, size, is_write=True)
        with self._work("a memset", stream, [touch]):
            allocation.data[offset : offset + size] = byte & 0xFF
            allocation.mark_written(offset, size)

    @contextlib.contextmanager
    def launching(
        self, kernel: Kernel, arguments: Sequence[Argument], stream: Stream
    ) -> Iterator[Attachment]:
        """Queue a launch. The caller runs the kernel inside the block, with the attachment it yields."""
        with self._lock:
            for name, allocation in self._allocations_of(arguments):
                allocation.name = name
                if allocation.is_on_host:
                    whole = Touch.of_range(allocation, 0, allocation.size, is_write=False)
                    self._look_for_changes(whole)
            for allocation in self.memory.mapped:
                _note_host_writes(allocation)
            # A launch in the legacy stream can race with nothing but the host.
            wants_footprint = stream != LEGACY or self.memory.has_mapped
            variables = self._variables.setdefault(kernel, {})
            for name in [name for name in variables if _holds_error(kernel, name)]:
                del variables[name]  # Numba's launch clears them
            attachment = Attachment(self.memory, variables, wants_footprint)
            yield attachment
            self._enqueue(f"the launch of {kernel.name}", stream, attachment.footprint)

    def note_cut_short(self, arguments: Sequence[Argument]) -> None:
        """Note that a launch did not finish, so that what it left unwritten is not reported later."""
        for _, allocation in self._allocations_of(arguments):
            allocation.is_uncertain = True

    def host_accesses(
        self, start: int, runs: Callable[[], tuple[Offsets, Offsets]], is_write: bool
    ) -> None:
        """Check the host's access to an array at `start` against the work that is under way.

        `runs` gives the bytes that are touched, and is called only if they may matter.
        """
        allocation = self.memory.pinned(start, 1)
        if allocation is None or not self._hazards.is_pending(allocation):
            return
        starts, ends = np.subtract(runs(), allocation.address)
        if not starts.size:
            return
        touch = Touch(allocation, starts, ends, is_write)
        with self._lock:
            for earlier, offset in self._hazards.conflicts(touch, self.host.mine):
                self._report_race(earlier, host_findings.race_with_host(earlier, touch, offset))
            if is_write:
                self._hazards.expect_change(touch)

    def _allocations_of(self, arguments: Sequence[Argument]) -> Iterator[tuple[str, Allocation]]:
        for name, array in pointed_arrays(arguments):
            if view := self.memory.view_for(array):
                yield name, view.allocation

    def _if_pinned(self, pointer: int, size: int, is_write: bool) -> list[Touch]:
        pinned = self.memory.pinned(pointer, size)
        return [Touch.of_range(pinned, pointer - pinned.address, size, is_write)] if pinned else []

    @contextlib.contextmanager
    def _work(self, what: str, stream: Stream, touches: Sequence[Touch]) -> Iterator[None]:
        with self._lock:
            for touch in touches:
                self._look_for_changes(touch)
                _note_host_writes(touch.allocation)
            yield
            self._enqueue(what, stream, touches)

    def _enqueue(self, what: str, stream: Stream, touches: Sequence[Touch]) -> None:
        number, before = self._streams.enqueue(stream)
        work = DeviceWork(what, stream, number, calling_line())
        for touch in touches:
            for earlier, offset in self._hazards.conflicts(touch, before):
                self._report_race(
                    earlier, host_findings.race_between(earlier, Pending(work, touch), offset)
                )
            if touch.is_write:
                self._hazards.expect_change(touch)
        for touch in touches:
            if stream != LEGACY or touch.allocation.is_on_host:
                self._hazards.add(work, touch)

    def _report_race(self, earlier: Pending, race: Finding) -> None:
        if not earlier.is_before(self.host.anyone):
            self._report(race)
        elif not may_have_waited_unseen():
            self._report(host_findings.awaited_elsewhere(race))
        elif earlier.is_before(self._before_callbacks):
            self._report(host_findings.unless_signalled(race))

    def _look_for_changes(self, touch: Touch) -> None:
        self._report_changes(self._hazards.changed_under(touch))

    def _end_copies(self, clock: Clock) -> None:
        self._report_changes(self._hazards.changed_before(clock))

    def _report_changes(self, copies: Iterable[Pending]) -> None:
        for copy in copies:
            self._report(host_findings.changed_by_host(copy))


def _is_within_host(touches: Sequence[Touch]) -> bool:
    """Whether a copy is from host memory to host memory, which always makes the host wait."""
    return all(touch.allocation.is_on_host and not touch.allocation.is_managed for touch in touches)


def _note_host_writes(allocation: Allocation) -> None:
    """Mark mapped and managed memory as written wherever it no longer holds the pattern."""
    if allocation.is_on_host and allocation.defined is not None:
        undefined = undefined_bytes(allocation.data)
        assert undefined is not None
        allocation.defined |= ~undefined[:, 0]


def _holds_error(kernel: Kernel, variable: str) -> bool:
    """Whether a module's variable is one in which a Numba kernel notes an exception."""
    is_numbas = variable == kernel.error_variable or variable.startswith(f"{kernel.entry}__")
    return bool(kernel.exceptions) and is_numbas

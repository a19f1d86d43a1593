"""All that CUDA keeps for one process. The runtime's functions and the driver's share it."""

import itertools
import threading
from dataclasses import dataclass, field
from typing import TypeVar

from redlab.findings import Report
from redlab.hosts.native.handles import Capture, DriverContext, Handled, MemoryPool, Queue
from redlab.hosts.native.process import Process
from redlab.hosts.native.refused_calls import Refusals, Refused
from redlab.hosts.native.registry import Registry
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.hosts.native.stream_callbacks import Callbacks
from redlab.model.global_memory import Allocation, HostLine
from redlab.runtime.boxes import Waiting
from redlab.runtime.repeats import Repeats
from redlab.runtime.work_clocks import LEGACY, Clock, Stream

H = TypeVar("H", bound=Handled)

LEGACY_HANDLE = 1
PER_THREAD_HANDLE = 2


class ThreadState(threading.local):
    def __init__(self) -> None:
        self.last_error = 0
        self.unseen: list[Refused] = []  # since the program last asked for the last error
        self.configurations: list[tuple[int, ...]] = []  # of the <<<>>> under way
        self.contexts: list[DriverContext] = []
        self.queue: Queue | None = None  # its own default stream
        self.capture_mode = 0
        self.is_callback = False
        # Its latest OpenMP construct, and by their sizes the names of what that has yet to allocate
        self.mapped_at: HostLine | None = None
        self.mapped: dict[int, list[str]] = {}
        # Of the call at hand
        self.is_driver_call = False
        self.waiting = Waiting.ASYNCHRONOUS
        self.has_own_default = False  # whether it was compiled for per-thread default streams


@dataclass
class Limits:
    by_number: dict[int, int] = field(default_factory=dict)  # by cudaLimit
    flags: int = 0


class Context:
    def __init__(self, process: Process, *, is_child: bool, skips_repeats: bool = True) -> None:
        self.process = process
        self.is_child = is_child
        self.device = process.device
        self.memory = self.device.memory
        self.device.track_all_work()
        self.lock = threading.RLock()  # calls are answered one at a time
        self.thread = ThreadState()
        self.refusals = Refusals(waits_for_end=is_child)
        self.callbacks = Callbacks(process, self.lock)
        self.registry = Registry(process)
        self.repeats = Repeats(self.memory) if skips_repeats else None
        self.limits = Limits()
        self.stop = threading.Event()  # ends the launch that is running
        self.captures: list[Capture] = []
        # Graphs, and native code, may keep an address after its memory has been freed.
        self.has_graphs = False
        self.has_launched = False
        self.pools: dict[Allocation, MemoryPool] = {}  # of each allocation that is from one
        self.output: list[str] = []  # what kernels have printed since the host last waited
        self.nvrtc_sources: dict[int, tuple[str, str]] = {}  # each program's name and text
        self.is_initialised = False
        # A kernel has ended as if it had crashed. Once the host has waited for it, every call fails.
        self.failure = 0
        self.is_failure_seen = False
        # If it hung: its report, its place in its stream, and what it may have been polling
        self.hung: tuple[Report, Clock, set[Allocation]] | None = None
        self._objects: dict[int, Handled] = {}
        self._stream_numbers = itertools.count(1)
        self.legacy = Queue(LEGACY)
        self.legacy.handle = LEGACY_HANDLE
        self.primary = self.keep(DriverContext())
        self.default_pool = self.keep(MemoryPool(is_default=True))
        self.pool = self.default_pool
        self.graph_pool = MemoryPool()

    def flush_output(self) -> None:
        if self.output:
            self.process.print("".join(self.output))
            self.output.clear()

    def forget_repeats(self) -> None:
        self.repeats = self.repeats and Repeats(self.memory)

    def keep(self, thing: H) -> H:
        self._objects[thing.handle] = thing
        return thing

    def hand_out(self, target: int, thing: H) -> H:
        self.process.put("Q", target, thing.handle)
        return self.keep(thing)

    def drop(self, thing: Handled) -> None:
        self._objects.pop(thing.handle, None)
        self.device.streams_by_handle.pop(thing.handle, None)

    def kept(self, kind: type[H]) -> list[H]:
        return [thing for thing in self._objects.values() if isinstance(thing, kind)]

    def lookup(self, kind: type[H], handle: int) -> H | None:
        thing = self._objects.get(handle)
        return thing if isinstance(thing, kind) else None

    def find(self, kind: type[H], handle: int) -> H:
        if thing := self.lookup(kind, handle):
            return thing
        status = Status.INVALID_VALUE if "graph" in kind.NOUN else Status.INVALID_HANDLE
        raise CallRefusal(status, f"{handle:#x} is no {kind.NOUN}, or one that has been destroyed")

    def new_queue(self, is_blocking: bool) -> Queue:
        queue = Queue(Stream(f"stream {next(self._stream_numbers)}", self, is_blocking))
        self.device.streams_by_handle[queue.handle] = queue.stream
        return queue

    def queue(self, handle: int) -> Queue:
        if handle == PER_THREAD_HANDLE or (handle == 0 and self.thread.has_own_default):
            if self.thread.queue is None:
                self.thread.queue = Queue(Stream("a thread's default stream", object()))
                self.thread.queue.handle = PER_THREAD_HANDLE
            return self.thread.queue
        return self.legacy if handle <= LEGACY_HANDLE else self.find(Queue, handle)

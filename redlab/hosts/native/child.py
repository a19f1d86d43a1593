"""A program in a process of its own."""

import os
import threading

import numpy as np

from redlab.hosts import reporting
from redlab.hosts.native.arena import Arena
from redlab.hosts.native.process import Mirror, Process
from redlab.hosts.native.protocol import Connection, Errand
from redlab.ir.layout import round_up
from redlab.model.global_memory import Allocation, zeroed
from redlab.runtime.device import Device
from redlab.runtime.host_findings import calling_line
from redlab.runtime.page_guard import PAGE, PROTECTIONS, PageGuard

_TEXT_BYTES = 1 << 16  # that are mapped at a time, for strings


class _Serving(threading.local):
    connection: Connection


class Child(Process):
    is_ours = False

    def __init__(self, pid: int, memory_file: int, arena: Arena) -> None:
        super().__init__(pid, memory_file)
        self.arena = arena
        self.guard = PageGuard(self)
        self.device = Device(reporting.report_finding, self.guard)
        self.serving = _Serving()  # each of our threads serves one of its
        self._texts: dict[bytes, int] = {}
        self._room = Allocation(0, zeroed(0), None)  # for more of them
        self._printed: dict[Connection, Allocation] = {}

    def ask(self, step: Errand, *operands: int) -> None:
        """Have the calling thread of the program do something, before its call returns."""
        self.serving.connection.add(step, *operands)

    def protect(self, address: int, size: int, level: int) -> None:
        self.ask(Errand.PROTECT, address, size, PROTECTIONS[level])

    def allocate_shared(self, size: int, is_managed: bool) -> Allocation:
        allocation = self._mapped(self.arena.allocate_unwritten(size))
        allocation.is_managed = is_managed
        allocation.made_at = calling_line()
        return self.device.memory.add_on_host(allocation, is_mapped=True)

    def register(self, address: int, size: int) -> Allocation:
        allocation = Allocation(address, zeroed(size), None, calling_line(), host_side=Mirror(self))
        return self.device.memory.add_on_host(allocation, is_mapped=True)

    def release(self, allocation: Allocation) -> None:
        self.ask(Errand.UNMAP, allocation.address, round_up(max(allocation.size, 1), PAGE))
        self.arena.free(allocation)

    def lasting(self, content: bytes) -> int:
        if content not in self._texts:
            size = round_up(len(content) + 1, 16)
            if size > self._room.size:
                self._room = self._mapped(self.arena.allocate(max(size, _TEXT_BYTES)))
            self._room.data[: len(content)] = np.frombuffer(content, np.uint8)
            self._texts[content] = self._room.address
            self._room = Allocation(self._room.address + size, self._room.data[size:], None)
        return self._texts[content]

    def print(self, text: str) -> None:
        # The thread has printed its last text by now, since that call has returned.
        if earlier := self._printed.pop(self.serving.connection, None):
            self.release(earlier)
        content = np.frombuffer(text.encode(errors="replace"), np.uint8)
        room = self._mapped(self.arena.allocate(content.size))
        room.data[:] = content
        self._printed[self.serving.connection] = room
        self.ask(Errand.PRINT, room.address, room.size)

    def resolve(self, target: int, name: str) -> None:
        self.ask(Errand.RESOLVE, target, self.lasting(name.encode()))

    def start_callback(self, number: int, function: int, arguments: tuple[int, ...]) -> bool:
        self.ask(Errand.CALL_BACK, number, function, *arguments)
        self.serving.connection.flush()
        return True

    def close(self) -> None:
        os.close(self._memory_file)
        self.arena.close()

    def _mapped(self, allocation: Allocation) -> Allocation:
        size = round_up(max(allocation.size, 1), PAGE)
        self.ask(Errand.MAP, allocation.address, size, allocation.address - self.arena.start)
        return allocation

"""The memory of PyTorch's tensors and of CuPy's arrays, and their rules for using it again.

Each has an allocator that gives a freed block to the next allocation in the block's own stream. It
waits only for the streams that `record_stream` has named. Here each storage has an allocation of its
own, so that nothing hides an overrun, and what the real allocator might do is reported.
"""

import collections
import functools
import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE
from redlab.hosts.native.api.allocation import free_bytes
from redlab.hosts.native.handles import GraphPool, Queue
from redlab.hosts.native.own_process import own_context
from redlab.model.global_memory import Allocation, Bytes, HostLine, zeroed
from redlab.runtime import host_findings, sessions
from redlab.runtime.hazards import Pending
from redlab.runtime.host_findings import calling_line
from redlab.runtime.work_clocks import Stream

_MOST_SPARE = 8  # freed allocations that are kept for timing loops
_LARGE_BYTES = 1 << 20  # less is not worth asking whether the GPU has room


@dataclass(eq=False, slots=True)
class CachedBlock:
    allocation: Allocation
    home: Stream  # the one that it was allocated in
    recorded: tuple[Stream, ...] = ()
    graph_pool: weakref.ref[GraphPool] | None = None  # of the graph whose capture allocated it
    is_address_known: bool = False  # to Python, which may use it after the free


class _EarlyFree(NamedTuple):
    home: Stream
    use: Pending
    line: HostLine


class CachingAllocator:
    def __init__(self, out_of_memory: Callable[[int, int], Exception]) -> None:
        """`out_of_memory` gives the library's error, from the bytes asked for and the GPU's."""
        self._out_of_memory = out_of_memory
        self.blocks: dict[int, CachedBlock] = {}  # by address
        self.used_bytes = 0
        self.most_used_bytes = 0
        self._early_frees: list[_EarlyFree] = []
        self._spare: collections.deque[Allocation] = collections.deque(maxlen=_MOST_SPARE)

    def allocate(self, size: int, queue: Queue) -> Allocation:
        """Memory that was never written."""
        line = calling_line()
        if size > _LARGE_BYTES and size > free_bytes(own_context()):
            raise self._out_of_memory(size, sessions.current_gpu().memory_bytes)
        with DEVICE.lock:
            allocation = self._take_spare(size, line) or DEVICE.memory.new_allocation(size, line)
            allocation.has_lazy_record = True
            return self._add(allocation, queue)

    def adopt(self, data: Bytes, host_address: int, queue: Queue, line: HostLine) -> Allocation:
        """Make the bytes of an operator's result device memory. The caller holds the device's lock."""
        address = DEVICE.memory.new_address()
        allocation = Allocation(
            address, data, None, line, host_address=host_address, has_lazy_record=True
        )
        return self._add(allocation, queue)

    def free(self, address: int) -> None:
        block = self.blocks.pop(address, None)
        if block is None:
            return
        allocation = block.allocation
        self.used_bytes -= allocation.size
        if pool := block.graph_pool and block.graph_pool():
            pool.keep(functools.partial(DEVICE.free, allocation))
            return
        context = own_context()
        is_reachable = block.is_address_known or context.has_graphs or context.has_launched
        line = calling_line() if is_reachable or DEVICE.streams_by_handle else None
        if line and DEVICE.streams_by_handle and not block.graph_pool:
            self._note_other_streams(block, line)
        DEVICE.free(allocation, line)
        if context.has_launched and not (block.is_address_known or context.has_graphs):
            if context.repeats and allocation in context.repeats.allocations:
                self._spare.append(allocation)

    def record_stream(self, address: int, stream: Stream) -> None:
        if (block := self.blocks.get(address)) and stream not in block.recorded:
            block.recorded += (stream,)

    def note_address_known(self, address: int) -> None:
        if block := self.blocks.get(address):
            block.is_address_known = True

    def forget_ordered_frees(self) -> None:
        """Drop the early frees whose own stream has since waited for the use."""
        self._early_frees = [
            each for each in self._early_frees if not each.use.is_before(DEVICE.position(each.home))
        ]

    def warn_of_outlived_frees(self) -> None:
        """After a wait by the host: these frees did no harm only because nothing was allocated."""
        for each in list(self._early_frees):
            if each.use.is_before(DEVICE.host.anyone):
                self._early_frees.remove(each)
                reporting.report_finding(host_findings.race_with_reuse(each.use, each.line, None))

    def forget_early_frees(self) -> None:
        self._early_frees.clear()

    def _add(self, allocation: Allocation, queue: Queue) -> Allocation:
        block = CachedBlock(DEVICE.memory.add(allocation), queue.stream)
        self.blocks[allocation.address] = block
        self.used_bytes += allocation.size
        if self.used_bytes > self.most_used_bytes:
            self.most_used_bytes = self.used_bytes
        if queue.capture:
            block.graph_pool = weakref.ref(queue.capture.graph.pool)
        elif self._early_frees:
            self._report_reuse(block)
        return allocation

    def _take_spare(self, size: int, line: HostLine) -> Allocation | None:
        """The allocation that this line had in the last round of a loop.

        With the same addresses, the loop's launches repeat exactly, and need not run again.
        """
        for allocation in tuple(self._spare):
            if allocation.size == size and allocation.made_at == line:
                self._spare.remove(allocation)
                return _as_new(allocation)
        return None

    def _note_other_streams(self, block: CachedBlock, line: HostLine) -> None:
        awaited = DEVICE.position(block.home)
        for stream in block.recorded:
            awaited |= DEVICE.position(stream)
        for use in DEVICE.accesses_outside(block.allocation, awaited)[:1]:
            self._early_frees.append(_EarlyFree(block.home, use, line))

    def _report_reuse(self, block: CachedBlock) -> None:
        self.forget_ordered_frees()
        for each in [each for each in self._early_frees if each.home == block.home]:
            self._early_frees.remove(each)
            race = host_findings.race_with_reuse(each.use, each.line, block.allocation.made_at)
            reporting.report_finding(race)


def _as_new(allocation: Allocation) -> Allocation:
    allocation.data[:] = np.uint8(0)
    allocation.defined = zeroed(allocation.size)
    allocation.is_uncertain = False
    allocation.source = None
    allocation.version += 1
    return allocation

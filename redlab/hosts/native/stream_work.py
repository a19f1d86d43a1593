"""The kinds of work that a stream runs at once, or that a graph keeps to run later."""

import enum
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from redlab.hosts.native import program_pointers
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import CudaEvent, CudaFunction, MemoryPool
from redlab.hosts.native.launches import run_launch
from redlab.hosts.native.process import BadAddress
from redlab.hosts.native.status_codes import Misuse, require
from redlab.model.global_memory import Allocation, zeroed
from redlab.runtime.boxes import Box, BoxExtent
from redlab.runtime.host_findings import calling_line
from redlab.runtime.raw_launches import RawLaunch
from redlab.runtime.work_clocks import Stream


class Side(enum.Enum):
    """Where a call says that one end of a copy lies."""

    HOST = "host"
    DEVICE = "device"
    EITHER = "either"


class End(NamedTuple):
    address: int
    side: Side = Side.EITHER
    pitch: int = 0
    slice_pitch: int = 0


@dataclass(frozen=True)
class StreamWork:
    """An empty node, and the base of the others."""

    NODE_TYPE: ClassVar[int] = 5  # a cudaGraphNodeType

    def run(self, context: Context, stream: Stream) -> None:
        pass


@dataclass(frozen=True)
class KernelWork(StreamWork):
    NODE_TYPE = 0

    function: CudaFunction
    launch: RawLaunch

    def run(self, context: Context, stream: Stream) -> None:
        run_launch(context, self.launch, stream)


@dataclass(frozen=True)
class CopyWork(StreamWork):
    NODE_TYPE = 1

    target: End
    source: End
    extent: BoxExtent

    def run(self, context: Context, stream: Stream) -> None:
        if not all(self.extent):
            return
        source = _box(context, "a copy reads", self.source, self.extent)
        target = _box(context, "a copy writes", self.target, self.extent)
        try:
            context.device.copy(target, source, stream, context.thread.waiting)
        except BadAddress as error:
            help = "check the host's pointer, and the size"
            raise Misuse("out-of-bounds", f"a copy goes where {error.reason}", help) from None


@dataclass(frozen=True)
class FillWork(StreamWork):
    NODE_TYPE = 2

    target: End
    value: bytes
    extent: BoxExtent

    def run(self, context: Context, stream: Stream) -> None:
        if all(self.extent):
            require(self.target.address % len(self.value) == 0, "the address is misaligned")
            target = _box(context, "a memset writes", self.target, self.extent)
            context.device.fill(target, self.value, stream, context.thread.waiting)


@dataclass(frozen=True)
class HostWork(StreamWork):
    NODE_TYPE = 3

    function: int
    arguments: tuple[int, ...]

    def run(self, context: Context, stream: Stream) -> None:
        context.callbacks.enqueue(stream, self.function, self.arguments)


@dataclass(frozen=True)
class WaitWork(StreamWork):
    NODE_TYPE = 6

    event: CudaEvent

    def run(self, context: Context, stream: Stream) -> None:
        if self.event.recorded:
            context.device.wait_for_event(stream, self.event.recorded)


@dataclass(frozen=True)
class RecordWork(StreamWork):
    NODE_TYPE = 7

    event: CudaEvent

    def run(self, context: Context, stream: Stream) -> None:
        self.event.recorded = context.device.record_event(stream)
        self.event.capture = None


@dataclass(frozen=True)
class AllocateWork(StreamWork):
    """Its address is chosen beforehand, and is the same each time that a graph runs it."""

    NODE_TYPE = 10

    allocation: Allocation
    pool: MemoryPool

    def run(self, context: Context, stream: Stream) -> None:
        allocation = self.allocation
        require(
            allocation not in context.pools,
            "the graph's memory has not been freed since it last ran",
        )
        allocation.defined = zeroed(allocation.size)
        context.memory.add(allocation)
        context.pools[allocation] = self.pool
        self.pool.count(allocation.size)
        context.device.claim("an allocation", allocation, stream)


@dataclass(frozen=True)
class FreeWork(StreamWork):
    NODE_TYPE = 11

    address: int

    def run(self, context: Context, stream: Stream) -> None:
        allocation = program_pointers.allocation_to_free(context, self.address, is_pinned=False)
        context.device.claim("a free", allocation, stream)
        free(context, allocation)


def free(context: Context, allocation: Allocation) -> None:
    if pool := context.pools.pop(allocation, None):
        pool.count(-allocation.size)
    context.device.free(allocation, calling_line())
    if allocation.owns_pages:
        context.process.release(allocation)


def _box(context: Context, what: str, end: End, extent: BoxExtent) -> Box:
    box = program_pointers.box_at(context, what, end.address, extent, end.pitch, end.slice_pitch)
    allocation = box.allocation
    help = "check the order of the pointers, and the direction"
    if end.side is Side.DEVICE and allocation.is_pageable:
        reason = f"{what} {end.address:#x} as device memory, which it is not"
        raise Misuse("out-of-bounds", reason, help)
    if end.side is Side.HOST and not allocation.is_on_host:
        reason = f"{what} {allocation.name or allocation.origin} as host memory, which it is not"
        raise Misuse("out-of-bounds", reason, help, *program_pointers.allocated_here(allocation))
    return box

"""How many cycles a block takes with a multiprocessor to itself: the path of its slowest warp.

The walk follows a function's basic blocks in order, each weighted by how often that warp ran it.
Within a stretch of code that ptxas is free to reorder, an instruction starts as soon as its
operands are ready. So independent loads overlap, and a chain of loads waits for each in turn. A
warp waits only when it uses a result, which may be in a later stretch or a later pass of a loop.

A wait for asynchronous copies is taken for one stage of a pipeline. With n stages under way it
lasts for 1/n of a copy's latency. Each group that it leaves pending is a stage, as is each mbarrier.
"""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple, TypeGuard

from redlab.ir import operations as ops
from redlab.ir.async_operations import (
    ClusterWait,
    CopySource,
    MbarrierAction,
    MbarrierOperation,
    WaitForCopies,
)
from redlab.ir.functions import BasicBlock
from redlab.ir.layout import Space
from redlab.ir.operands import SINK, Operand
from redlab.timing.instruction_costs import is_argument_passing
from redlab.timing.machine_code import MachineCode

_LONE_WARP_ISSUE_CYCLES = 1.5  # one warp cannot issue in every cycle


class PathStep(NamedTuple):
    """One operation, as the slowest warp ran it."""

    issues: float  # machine instructions
    runs: float  # how often the warp ran it
    crowd: float  # how many of the block's warps run it on one scheduler
    latency: float  # in cycles, without the trips
    trips: float  # how many round trips to L2 or beyond its result waits for


class Walk:
    """One walk along the path of a block's slowest warp, which adds up its cycles."""

    def __init__(
        self,
        code: MachineCode,
        steps: Sequence[PathStep],
        trip_cycles: float,
        load_bytes: int,
        mbarriers: float,
    ) -> None:
        """`steps` has a step for each pc. A thread has registers for `load_bytes` of loads in flight."""
        self._steps = steps
        self._trip_cycles = trip_cycles
        self._load_bytes = load_bytes
        self._code = code
        self._mbarriers = mbarriers
        self._copy = 0.0, 0.0  # the latest asynchronous copy: when it was issued, and its latency
        self._ready: dict[Operand, float] = {}  # when each row gets its value
        self._now = 0.0
        self._before_barrier: float | None = None

    @property
    def before_barrier(self) -> float:
        """After a walk: the cycles until the entry's first barrier opened, or 0 if it has none."""
        return self._before_barrier or 0.0

    def cycles(self) -> float:
        for function in self._code.kernel.functions:
            if calls := self._count(function.blocks[0]):
                start = self._now
                self._before_barrier = None
                self._region(function.blocks, calls)
                if self._before_barrier is not None:
                    self._before_barrier -= start
                self._now = start + calls * (self._now - start)
                self._ready = {}
        return self._now

    def _count(self, block: BasicBlock) -> float:
        return self._steps[block.pc].runs

    def _region(self, blocks: Sequence[BasicBlock], entries: float) -> None:
        """Go once through blocks that were entered this often."""
        latches = {block.loop[0]: block for block in blocks if block.loop}
        stretch: list[BasicBlock] = []
        index = 0
        while index < len(blocks):
            block = blocks[index]
            latch = latches.get(blocks[index])
            index += len(latch.loop) + 1 if latch else 1
            if not self._count(block):
                continue
            if stretch and (latch or block not in self._code.continuing):
                self._stretch(stretch, entries)
                stretch = []
            if latch:
                self._loop(latch, entries)
            else:
                stretch.append(block)
        if stretch:
            self._stretch(stretch, entries)

    def _loop(self, latch: BasicBlock, outer_entries: float) -> None:
        passes = self._count(latch.loop[0])
        entries = max(passes - self._count(latch), min(passes, outer_entries) / 1000)
        start = self._now
        before = dict(self._ready)
        self._region(latch.loop, passes)
        first = self._now - start  # the cycles of a loop's first pass, and of each later one
        later = first
        if not any(block.loop for block in latch.loop):  # a second pass waits for the first's loads
            self._region(latch.loop, passes)
            later = self._now - start - first
        self._now = start + (entries * first + (passes - entries) * later) / outer_entries
        self._ready = before

    def _stages_awaited(self, operation: ops.Operation) -> float:
        """How many stages of copies are under way at a wait, or 0 for any other operation."""
        if isinstance(operation, WaitForCopies):
            return operation.pending + 1
        is_test = (
            isinstance(operation, MbarrierOperation)
            and operation.action is MbarrierAction.TEST_PHASE
        )
        return self._mbarriers if is_test else 0

    def _stretch(self, blocks: Sequence[BasicBlock], entries: float) -> None:
        """Go once through blocks that have no branch between them, and were entered this often."""
        start = self._now
        floor = start  # no operation starts before this
        end = start  # when the latest operation so far has been issued
        ready: dict[Operand, float] = {}
        stored: dict[Space, float] = {}  # when the last store to each was issued
        in_flight: deque[tuple[float, int]] = deque()  # loads: when each arrives, and its bytes
        issuing = 0.0  # the cycles that issuing all operations so far takes
        held = 0.0  # the bytes of the loads in flight
        for block in blocks:
            for pc, operation in enumerate(block.operations, block.pc):
                step = self._steps[pc]
                time = floor
                inputs, results = self._code.rows[pc]
                for row in inputs:
                    time = max(time, ready.get(row) or self._ready.get(row, 0.0))
                latency = step.latency + step.trips * self._trip_cycles
                if isinstance(operation, ops.Compute):
                    pass  # it waits only for its operands
                elif stages := self._stages_awaited(operation):
                    issued, copy_latency = self._copy
                    time = max(time, issued + copy_latency / stages)
                    floor = time
                elif isinstance(operation, CopySource) and step.trips:
                    self._copy = time, latency
                elif _reaches_memory(operation):
                    time = max(time, _after_stores(operation, stored))
                    if isinstance(operation, ops.Load):
                        while in_flight and held + operation.width > self._load_bytes:
                            arrival, size = in_flight.popleft()
                            time = max(time, arrival)
                            held -= size
                        in_flight.append((time + latency, operation.width))
                        held += operation.width
                    else:
                        stored[operation.space] = time
                elif isinstance(operation, ops.Barrier | ops.GridBarrier | ops.Fence | ClusterWait):
                    time = max(time, end, start + issuing) + latency
                    floor = time
                    latency = 0
                    if isinstance(operation, ops.Barrier) and self._before_barrier is None:
                        self._before_barrier = time
                elif isinstance(operation, ops.Transfer):
                    floor = time  # what follows depends on its predicate
                    time = max(time, end) + latency
                issuing += step.issues * max(step.crowd, _LONE_WARP_ISSUE_CYCLES)
                if step.issues:
                    end = max(end, time + 1)
                for row in results:
                    ready[row] = time + latency
        end = max(end, start + issuing)
        share = self._count(blocks[0]) / entries
        self._now = start + share * (end - start)
        ready.pop(SINK, None)
        for row, time in ready.items():
            self._ready[row] = self._now + min(share, 1) * max(time - end, 0)


def _reaches_memory(operation: ops.Operation) -> TypeGuard[ops.MemoryOperation]:
    return isinstance(operation, ops.MemoryOperation) and not is_argument_passing(operation)


def _after_stores(access: ops.MemoryOperation, stored: dict[Space, float]) -> float:
    """The earliest time for an access, which cannot pass a store that may go to the same place."""
    if isinstance(access, ops.Load) and access.is_noncoherent:
        return 0.0
    may_alias = (access.space, Space.GENERIC) if access.space != Space.GENERIC else tuple(stored)
    return max((stored.get(space, 0.0) for space in may_alias), default=0.0)

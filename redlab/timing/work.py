"""What a launch asks of a GPU, in counts and cycles. None of the fitted constants is used here."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass

import numpy as np
from numpy.typing import NDArray

from redlab.ir import operations as ops
from redlab.ir.async_operations import ClusterWait, MbarrierAction, MbarrierOperation
from redlab.ir.layout import Space
from redlab.lockstep.engine.probes.tallies import BANK_BYTES
from redlab.model.gpus import Gpu
from redlab.model.launch import Shape
from redlab.timing import instruction_costs as instructions
from redlab.timing.critical_path import PathStep, Walk
from redlab.timing.instruction_costs import PASS_CYCLES, Cost, is_argument_passing, is_of_floats
from redlab.timing.machine_code import MachineCode
from redlab.timing.sampling import Sample
from redlab.timing.traffic import Traffic, traffic_of

Floats = NDArray[np.float64]

_NOMINAL_TRIP_CYCLES = 500  # the path is measured with trips of this length, and with free ones
_FENCE_TRIPS = 2
_GRID_BARRIER_TRIPS = 6
_OTHER_REGISTERS = 8  # of a thread, that cannot hold loads in flight
_ACCESS_COUNTS = ("requests", "shared_requests", "passes", "waits")
_TINY = 1e-12


@dataclass(frozen=True)
class Path:
    """The critical path of a block, which is that of its slowest warp."""

    cycles: float  # if its trips to L2 and memory took no time
    trips: float  # one after another. Loads that are in flight together make one
    barrier_cycles: float  # a part of `cycles`: the barriers, and what other warps wait for there
    conflict_cycles: float  # a part of `cycles`: the passes that bank conflicts add

    def beyond(self, other: "Path") -> "Path":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Path(*(max(own - others, 0) for own, others in pairs))


@dataclass(frozen=True)
class Work:
    gpu: Gpu
    blocks: int
    block_warps: int
    resident: int  # blocks that fit on a multiprocessor
    sampled_blocks: int
    path: Path  # of the average block
    longest_path: Path
    # Of the average block
    instructions: Cost
    passes: float  # through the data path of L1 and shared memory
    conflict_passes: float  # those of them that bank conflicts in shared memory add
    barrier_arrivals: float  # of warps
    # Of the launch
    traffic: Traffic
    atomic_cycles: float  # that atomics take in L2, summed over all sectors
    hottest_cycles: float  # at the busiest sector
    tail: Path = Path(0, 0, 0, 0)  # what the last block to finish does on top, when all is in L2


def work_of(
    code: MachineCode, sample: Sample, shape: Shape, gpu: Gpu, registers: int, l1_bytes: int
) -> Work:
    assert shape.resident_blocks
    operations = code.operations
    costs = code.costs
    counts = sample.counts

    def is_a(*kinds: type[ops.Operation]) -> NDArray[np.bool_]:
        return np.array([isinstance(operation, kinds) for operation in operations])

    def mean(by_group: NDArray[np.int64]) -> Floats:
        return sample.weights @ by_group / shape.blocks

    waves = shape.blocks / shape.resident_blocks
    is_barrier = is_a(ops.Barrier, ClusterWait)
    traffic = traffic_of(operations, sample, gpu, waves, l1_bytes)
    by_warp = counts.issued[..., code.issued_with]
    issued = mean(by_warp.sum(axis=1))
    executed = mean(counts.executed.sum(axis=1))
    accesses = {name: mean(counts.traffic[name]) for name in _ACCESS_COUNTS}
    accesses["waits"] *= traffic.l1_misses
    passes, conflicts = _passes(operations, accesses)
    latencies, trips = _delays(code, accesses, passes, shape.block_warps)
    # A warp waits for no result of an instruction that all its lanes skip.
    busiest = mean(counts.executed.max(axis=1))
    needed = busiest / np.maximum(mean(by_warp.max(axis=1)), _TINY)
    latencies = latencies * needed
    trips = trips * needed
    working = latencies * ~is_barrier
    average_cycles = float(executed @ working) / shape.block_warps
    busiest_cycles = float(busiest @ working) + _TINY
    idle_share = 1 - average_cycles / busiest_cycles
    issues = np.array([cost.issues for cost in costs])
    skipped_accesses = (issued - executed) @ (is_a(ops.MemoryOperation) * issues)

    is_init = [
        isinstance(o, MbarrierOperation) and o.action is MbarrierAction.INITIALIZE
        for o in operations
    ]
    mbarriers = float(mean(counts.lanes) @ is_init)

    def path(slowest: Floats, all_warps: Floats) -> Path:
        crowds = all_warps / np.maximum(slowest, _TINY) / gpu.schedulers
        columns = (column.tolist() for column in (issues, slowest, crowds, latencies, trips))
        steps = list(map(PathStep, *columns))
        load_bytes = 4 * max(registers - _OTHER_REGISTERS, _OTHER_REGISTERS)
        free, nominal = (
            Walk(code, steps, trip, load_bytes, max(mbarriers, 1)).cycles()
            for trip in (0, _NOMINAL_TRIP_CYCLES)
        )
        at_barriers = float(slowest @ (is_barrier * latencies))
        in_conflicts = float(slowest @ (conflicts / np.maximum(issued, _TINY))) * PASS_CYCLES
        if at_barriers:  # where the other warps wait for this one
            at_barriers += idle_share * max(free - at_barriers - in_conflicts, 0)
        return Path(free, (nominal - free) / _NOMINAL_TRIP_CYCLES, at_barriers, in_conflicts)

    slowest = by_warp.max(axis=1)
    average = path(mean(slowest), issued)
    group = int(np.argmax(slowest.sum(axis=1) / sample.sizes))
    size = sample.sizes[group]
    longest = path(slowest[group] / size, by_warp[group].sum(axis=0) / size)
    if _takes_work_from_a_queue(operations, counts.executed[group] / size):
        longest = average
    in_l2 = mean(counts.traffic["l2_sectors"]) * is_a(ops.Atomic)
    turn_cycles = float(in_l2 @ [cost.l2_cycles for cost in costs] / max(in_l2.sum(), _TINY))
    all_turns, hottest_turns = _atomic_turns(sample)
    total = Cost(
        issues=float(issued @ issues),
        float32=float(executed @ [cost.float32 for cost in costs]),
        float64=float(executed @ [cost.float64 for cost in costs]),
        special=float(executed @ [cost.special for cost in costs]),
    )
    return Work(
        gpu=gpu,
        blocks=shape.blocks,
        block_warps=shape.block_warps,
        resident=shape.resident_blocks // gpu.multiprocessors,
        sampled_blocks=sample.blocks,
        path=average,
        longest_path=longest,
        instructions=total,
        passes=float(passes.sum() + skipped_accesses + executed @ [cost.passes for cost in costs]),
        conflict_passes=float(conflicts.sum()),
        barrier_arrivals=float(executed @ is_barrier),
        traffic=traffic,
        atomic_cycles=all_turns * turn_cycles,
        hottest_cycles=hottest_turns * turn_cycles,
    )


def _passes(
    operations: Sequence[ops.Operation], accesses: dict[str, Floats]
) -> tuple[Floats, Floats]:
    """By pc: a block's passes through the banks, and those that conflicts in shared memory add."""
    passes = accesses["passes"].copy()
    conflicts = np.zeros(len(operations))
    for pc in np.flatnonzero(passes).tolist():
        operation = operations[pc]
        in_shared = accesses["shared_requests"][pc]
        assert isinstance(operation, ops.MemoryOperation)
        if is_argument_passing(operation):
            passes[pc] = 0
        elif in_shared:
            least = in_shared * max(operation.width / BANK_BYTES, 1)
            if isinstance(operation, ops.Atomic) and is_of_floats(operation):
                # It is a loop of a load and a compare-and-swap. In each round, one of the lanes
                # that compete for an address succeeds.
                passes[pc] *= 1 + (passes[pc] / in_shared + 1) / 2
            conflicts[pc] = max(passes[pc] - least, 0)
    return passes, conflicts


def _delays(
    code: MachineCode, accesses: dict[str, Floats], passes: Floats, block_warps: int
) -> tuple[Floats, Floats]:
    """By pc: the cycles until its result is ready, and the trips beyond L1 on top of those."""
    latencies = np.array([cost.latency for cost in code.costs], float)
    trips = np.zeros(len(latencies))
    for pc, operation in enumerate(code.operations):
        if (requests := accesses["requests"][pc]) and not is_argument_passing(operation):
            is_shared = accesses["shared_requests"][pc] > requests / 2
            latencies[pc] = instructions.SHARED_CYCLES if is_shared else instructions.L1_CYCLES
            latencies[pc] += PASS_CYCLES * max(passes[pc] / requests - 1, 0)
            trips[pc] = accesses["waits"][pc] / requests
        elif isinstance(operation, ops.Barrier):
            latencies[pc] = _barrier_cycles(block_warps)
        elif isinstance(operation, ops.GridBarrier):
            trips[pc] = _GRID_BARRIER_TRIPS
        elif isinstance(operation, ClusterWait):
            latencies[pc] = instructions.CLUSTER_BARRIER_CYCLES
        elif isinstance(operation, ops.Fence) and operation.scope is not ops.Scope.BLOCK:
            trips[pc] = 0 if operation.is_partial else _FENCE_TRIPS
    return latencies, trips


def _barrier_cycles(warps: int) -> float:
    return instructions.BARRIER_CYCLES + instructions.BARRIER_WARP_CYCLES * warps


def _takes_work_from_a_queue(operations: Sequence[ops.Operation], executed: Floats) -> bool:
    """Whether a block drew tickets again and again. `executed` is by warp and pc.

    The first such block to run takes all the work, which on a GPU the blocks would share.
    """
    repeated = np.flatnonzero(executed.max(axis=0) > 1).tolist()
    return any(
        isinstance(operation, ops.Atomic) and operation.decides and operation.space != Space.SHARED
        for operation in map(operations.__getitem__, repeated)
    )


def _atomic_turns(sample: Sample) -> tuple[float, float]:
    """How many atomics queue at all sectors together, and at the busiest sector.

    A sector that only one block of the sample used is taken to be that block's own.
    """
    queues = sample.counts.queues
    if queues is None:
        return 0.0, 0.0
    sectors = np.unique(queues["key"], return_inverse=True)[1]
    weights = sample.weights[queues["subkey"] % len(sample.weights)]
    scaled = np.bincount(sectors, queues["stamp"] * weights)
    turns = np.where(np.bincount(sectors) > 1, scaled, np.bincount(sectors, queues["stamp"]))
    return float(scaled.sum()), float(turns.max())

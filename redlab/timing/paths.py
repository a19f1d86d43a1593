"""The critical path of a block: what each operation waits for, and the walk that adds that up."""

from dataclasses import astuple, dataclass

import numpy as np

from redlab.ir import operations as ops
from redlab.ir.async_operations import ClusterWait, MbarrierAction, MbarrierOperation
from redlab.timing import instruction_costs as instructions
from redlab.timing.critical_path import PathStep, Walk
from redlab.timing.data_path import Accesses
from redlab.timing.instruction_costs import PASS_CYCLES
from redlab.timing.machine_code import MachineCode
from redlab.timing.resident_blocks import BlockPlacement
from redlab.timing.sampling import Floats, Sample

_NOMINAL_TRIP_CYCLES = 500  # the path is measured with trips of this length, and with free ones
_FENCE_TRIPS = 2
_GRID_BARRIER_TRIPS = 6
_OTHER_REGISTERS = 8  # of a thread, that cannot hold loads in flight
_TINY = 1e-12


@dataclass(frozen=True)
class Path:
    """The critical path of a block, which is that of its slowest warp."""

    cycles: float  # if its trips to L2 and memory took no time
    trips: float  # one after another. Loads that are in flight together make one
    barrier_cycles: float  # a part of `cycles`: the barriers, and what other warps wait for there
    conflict_cycles: float  # a part of `cycles`: the passes that bank conflicts add
    # The parts of `cycles` and `trips` before the first barrier, and the share of the work after it
    lead_cycles: float = 0
    lead_trips: float = 0
    later_share: float = 0

    def beyond(self, other: "Path") -> "Path":
        pairs = zip(astuple(self), astuple(other), strict=True)
        return Path(*(max(own - others, 0) for own, others in pairs))


def paths_of(
    code: MachineCode, sample: Sample, accesses: Accesses, placement: BlockPlacement
) -> tuple[Path, Path]:
    """The paths of the average block and of the longest."""
    counts = sample.counts
    warps = placement.block_warps
    is_barrier = code.is_a(ops.Barrier, ClusterWait)
    issues = np.array([cost.issues for cost in code.costs])
    all_issued = counts.issued[:, code.issued_with]
    most_issued = counts.most_issued[:, code.issued_with]
    issued = sample.mean(all_issued)

    latencies, trips = _delays(code, accesses, warps)
    # A warp waits for no result of an instruction that all its lanes skip.
    busiest = sample.mean(counts.most_executed)
    needed = busiest / np.maximum(sample.mean(most_issued), _TINY)
    latencies *= needed
    trips *= needed
    working = latencies * ~is_barrier
    average_cycles = float(sample.mean(counts.executed) @ working) / warps
    idle_share = 1 - average_cycles / (float(busiest @ working) + _TINY)
    conflict_cycles = PASS_CYCLES * accesses.conflicts / np.maximum(issued, _TINY)
    is_init = [
        isinstance(o, MbarrierOperation) and o.action is MbarrierAction.INITIALIZE
        for o in code.operations
    ]
    mbarriers = max(float(sample.mean(counts.lanes) @ is_init), 1)
    load_bytes = 4 * max(placement.registers - _OTHER_REGISTERS, _OTHER_REGISTERS)
    later_share = _share_after_first_barrier(code, issued * issues)

    def path(slowest: Floats, all_warps: Floats) -> Path:
        crowds = all_warps / np.maximum(slowest, _TINY) / placement.gpu.schedulers
        columns = (column.tolist() for column in (issues, slowest, crowds, latencies, trips))
        steps = list(map(PathStep, *columns))
        walks = [
            Walk(code, steps, trip, load_bytes, mbarriers) for trip in (0, _NOMINAL_TRIP_CYCLES)
        ]
        free, nominal = (walk.cycles() for walk in walks)
        free_lead, nominal_lead = (walk.before_barrier for walk in walks)
        at_barriers = float(slowest @ (is_barrier * latencies))
        in_conflicts = float(slowest @ conflict_cycles)
        if at_barriers:  # where the other warps wait for this one
            at_barriers += idle_share * max(free - at_barriers - in_conflicts, 0)
        return Path(
            cycles=free,
            trips=(nominal - free) / _NOMINAL_TRIP_CYCLES,
            barrier_cycles=at_barriers,
            conflict_cycles=in_conflicts,
            lead_cycles=free_lead,
            lead_trips=(nominal_lead - free_lead) / _NOMINAL_TRIP_CYCLES,
            later_share=later_share,
        )

    slowest = sample.mean(most_issued)
    average = path(slowest, issued)
    lengths = most_issued.sum(axis=1) / sample.sizes * (sample.weights > 0)
    group = int(np.argmax(lengths))
    if sample.shares_work or np.isclose(lengths[group], slowest.sum(), rtol=1e-3):
        return average, average
    size = sample.sizes[group]
    return average, path(most_issued[group] / size, all_issued[group] / size)


def _share_after_first_barrier(code: MachineCode, issues: Floats) -> float:
    entry = code.kernel.entry.blocks[0].pc
    barriers = np.flatnonzero((code.is_a(ops.Barrier) & (issues > 0))[entry:])
    return float(issues[entry + barriers[0] :].sum() / issues.sum()) if barriers.size else 0.0


def _delays(code: MachineCode, accesses: Accesses, block_warps: int) -> tuple[Floats, Floats]:
    """By pc: the cycles until its result is ready, and the trips beyond L1 on top of those."""
    latencies = np.array([cost.latency for cost in code.costs], float)
    trips = np.zeros(len(latencies))
    for pc, operation in enumerate(code.operations):
        if (requests := accesses.requests[pc]) and (
            accesses.passes[pc] or accesses.shared_requests[pc]
        ):
            is_shared = accesses.shared_requests[pc] > requests / 2
            latencies[pc] = instructions.SHARED_CYCLES if is_shared else instructions.L1_CYCLES
            latencies[pc] += PASS_CYCLES * max(accesses.passes[pc] / requests - 1, 0)
            trips[pc] = accesses.waits[pc] / requests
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

"""What a launch asks of a GPU, in counts and cycles. None of the fitted constants is used here."""

from dataclasses import dataclass, replace

import numpy as np

from redlab.ir import operations as ops
from redlab.ir.async_operations import ClusterWait
from redlab.model.gpus import Gpu
from redlab.timing.contention import Contention, contention_of
from redlab.timing.data_path import accesses_of
from redlab.timing.instruction_costs import Cost
from redlab.timing.local_memory import LocalTraffic, local_traffic
from redlab.timing.machine_code import MachineCode
from redlab.timing.paths import Path, paths_of
from redlab.timing.pipes import pipes_of
from redlab.timing.resident_blocks import BlockPlacement
from redlab.timing.sampling import Sample
from redlab.timing.traffic import Traffic, traffic_of

_UNITS = ("float32", "float64", "integer", "special", "tensor")
_LOCAL_LOADS_IN_FLIGHT = 8


@dataclass(frozen=True)
class Work:
    gpu: Gpu
    blocks: int
    block_warps: int
    resident: int  # blocks that fit on a multiprocessor
    sampled_blocks: int
    uncertainty: float  # see `Sample`
    path: Path  # of the average block
    longest_path: Path
    # Of the average block
    issue_cycles: float  # of the busiest kind of unit
    passes: float  # the cycles of the data path of L1 and shared memory
    conflict_passes: float  # those of them that bank conflicts in shared memory add
    barrier_arrivals: float  # of warps
    # Of the launch
    traffic: Traffic
    contention: Contention
    tail: Path = Path(0, 0, 0, 0)  # what the last block to finish does on top, when all is in L2
    busy_blocks: "Work | None" = None  # the launch without its light blocks, if it has many


def work_of(code: MachineCode, sample: Sample, placement: BlockPlacement) -> Work:
    counts = sample.counts
    blocks = sample.total_blocks
    pipes = pipes_of(placement.gpu)
    traffic, misses = traffic_of(code.operations, sample, placement)
    accesses = accesses_of(code, sample, misses, pipes)
    issued = sample.mean(counts.issued[:, code.issued_with])
    executed = sample.mean(counts.executed)
    issues = np.array([cost.issues for cost in code.costs])

    in_local = accesses.passes * (accesses.local_requests > accesses.requests / 2)
    local_loads = float(in_local @ code.is_a(ops.Load))
    runs = float(issued @ issues / max(issues @ (issued > 0), 1))
    local = local_traffic(placement, blocks, runs, local_loads, in_local.sum() - local_loads)

    units = {unit: executed @ [getattr(cost, unit) for cost in code.costs] for unit in _UNITS}
    skipped_accesses = (issued - executed) @ (code.is_a(ops.MemoryOperation) * issues)
    shuffles = executed @ [cost.passes for cost in code.costs]
    other_passes = skipped_accesses + pipes.access_cycles * (shuffles + local.spills)
    path, longest = (
        _with_local_memory(each, local, placement.block_warps)
        for each in paths_of(code, sample, accesses, placement)
    )
    return Work(
        gpu=placement.gpu,
        blocks=blocks,
        block_warps=placement.block_warps,
        resident=placement.resident,
        sampled_blocks=sample.blocks,
        uncertainty=sample.uncertainty,
        path=path,
        longest_path=longest,
        issue_cycles=float(pipes.cycles(Cost(issued @ issues + local.spills, **units))),
        passes=float(accesses.busy_cycles.sum() + other_passes),
        conflict_passes=float(accesses.conflicts.sum()),
        barrier_arrivals=float(executed @ code.is_a(ops.Barrier, ClusterWait)),
        traffic=_with_local_traffic(traffic, local, blocks),
        contention=contention_of(code.kernel, code.costs, sample, placement.running(blocks)),
    )


def _with_local_memory(path: Path, local: LocalTraffic, warps: int) -> Path:
    trips = local.missed_loads / warps / _LOCAL_LOADS_IN_FLIGHT
    return replace(path, cycles=path.cycles + local.spills / warps, trips=path.trips + trips)


def _with_local_traffic(traffic: Traffic, local: LocalTraffic, blocks: int) -> Traffic:
    read = blocks * local.read_bytes
    written = blocks * local.written_bytes
    return Traffic(
        l2_read_bytes=traffic.l2_read_bytes + read,
        l2_written_bytes=traffic.l2_written_bytes + written,
        read_bytes=traffic.read_bytes + local.uncached * read,
        written_bytes=traffic.written_bytes + local.uncached * written,
        uncached=max(traffic.uncached, local.uncached),
    )

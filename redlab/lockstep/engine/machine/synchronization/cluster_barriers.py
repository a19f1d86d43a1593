"""The barrier of a cluster (PTX ISA 9.7.13.3). Threads arrive and wait one by one, and it opens
once all that have not exited have arrived."""

from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each, equal_to, fill, lowest_lane
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import cause, report, report_pair
from redlab.lockstep.engine.machine.residency import cluster_block
from redlab.lockstep.engine.machine.state import Block, Cluster, Launch, Warp, Worker

CLUSTER_STUCK = cause("cluster barrier stuck")
ARRIVES_AGAIN = cause("cluster arrives twice")


@compiled
def _pass(worker: Worker, warp: Warp, lanes: int) -> None:
    """Let waiting lanes go on, for which the barrier has opened since they arrived."""
    warp.at_cluster &= ~lanes
    warp.cluster_opened &= ~lanes
    warp.changes += 1
    warp.block.cluster_phases_seen = warp.block.cluster.phase
    while lanes:
        pc = warp.pcs[lowest_lane(lanes)]
        here = equal_to(warp.pcs, pc) & lanes
        events.cluster_passed(worker, warp, pc, here)
        fill(warp.pcs, worker.program.code[pc].next, here)
        lanes &= ~here


@compiled
def review_cluster(worker: Worker, cluster: Cluster) -> None:
    """Open the barrier if no thread is missing."""
    size = worker.launch.cluster_blocks
    for rank in range(size):
        block = cluster_block(cluster, rank)
        for index in each(block.live_warps):
            missing = block.warps[index].live & ~block.warps[index].cluster_arrived
            if missing:
                return
    cluster.phase += 1
    cluster.has_arrivals = 0
    events.cluster_opens(worker, cluster)
    for rank in range(size):
        block = cluster_block(cluster, rank)
        for index in range(block.warp_count):
            warp = block.warps[index]
            warp.cluster_opened |= warp.cluster_arrived
            warp.cluster_arrived = 0
            if warp.at_cluster:
                _pass(worker, warp, warp.at_cluster)


@compiled
def arrive_at_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    again = lanes & warp.cluster_arrived
    if again:
        report(worker.launch, warp, again, ARRIVES_AGAIN, pc)
    events.cluster_arrives(worker, warp, pc, lanes)
    warp.cluster_arrived |= lanes
    warp.block.cluster.has_arrivals = 1
    review_cluster(worker, warp.block.cluster)


@compiled
def wait_for_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    fill(warp.pcs, pc, lanes)
    warp.at_cluster |= lanes
    free_to_go = lanes & warp.cluster_opened & ~warp.cluster_arrived
    if free_to_go:
        _pass(worker, warp, free_to_go)


@compiled
def report_stuck_cluster(launch: Launch, block: Block, warp: Warp) -> None:
    """Report a warp that waits at the barrier in vain, with the first thread that has not arrived."""
    for rank in range(launch.cluster_blocks):
        peer = cluster_block(block.cluster, rank)
        for index in each(peer.live_warps):
            other = peer.warps[index]
            missing = other.live & ~other.cluster_arrived
            if missing:
                report_pair(
                    launch, warp, warp.at_cluster, CLUSTER_STUCK, other, lowest_lane(missing)
                )
                return

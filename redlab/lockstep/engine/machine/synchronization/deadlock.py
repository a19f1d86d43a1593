"""When nothing can run: let waits time out, or say why the launch can never end."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.machine.asynchronous.phase_waits import (
    report_stuck_phase,
    suspended_lanes,
    time_out_wait,
)
from redlab.lockstep.engine.machine.faults import cause, report
from redlab.lockstep.engine.machine.residency import resident_block
from redlab.lockstep.engine.machine.state import Launch, Worker
from redlab.lockstep.engine.machine.synchronization.barriers import waiting_pc
from redlab.lockstep.engine.machine.synchronization.cluster_barriers import report_stuck_cluster
from redlab.lockstep.engine.machine.synchronization.collectives import force_collective
from redlab.lockstep.engine.machine.warpgroups.meetings import report_stuck_warpgroup

SPINS_FOREVER = cause("spins for ever")
GRID_BARRIER_STUCK = cause("grid barrier stuck")

# What the resident warps wait for
_SPINNING = 1
_ON_MBARRIER = 2
_AT_CLUSTER = 4
_AT_WARPGROUP = 8


@compiled
def _kinds_of_wait(launch: Launch) -> int:
    kinds = 0
    for slot in range(launch.resident):
        block = resident_block(launch, slot)
        for index in each(block.live_warps):
            warp = block.warps[index]
            suspended = suspended_lanes(launch, warp)
            kinds |= _SPINNING if warp.parked & ~suspended else 0
            kinds |= _ON_MBARRIER if suspended else 0
            kinds |= _AT_CLUSTER if warp.at_cluster else 0
            kinds |= _AT_WARPGROUP if warp.at_warpgroup else 0
    return kinds


@compiled
def time_out_waits(launch: Launch) -> bool:
    """Let all lanes that are parked at an mbarrier go on. Returns whether there were any."""
    has_woken = False
    for slot in range(launch.resident):
        block = resident_block(launch, slot)
        for index in each(block.live_warps):
            has_woken |= time_out_wait(launch, block.warps[index])
    return has_woken


@compiled
def can_more_blocks_help(launch: Launch) -> bool:
    """Whether a block that has yet to start could end some wait.

    It cannot reach the mbarriers, the barrier or the warpgroups of a cluster that is resident.
    """
    kinds = _kinds_of_wait(launch)
    return kinds == 0 or (kinds & _SPINNING) != 0


@compiled
def report_deadlock(worker: Worker) -> None:
    """Report why nothing can run, and halt. Only a warp that waits for its own lanes goes on."""
    launch = worker.launch
    kinds = _kinds_of_wait(launch)
    for slot in range(0 if kinds & _ON_MBARRIER else launch.resident):
        block = resident_block(launch, slot)
        for index in each(block.live_warps):
            if block.warps[index].at_collective:
                force_collective(worker, block.warps[index])
                return
    for slot in range(launch.resident):
        block = resident_block(launch, slot)
        for index in each(block.live_warps):
            warp = block.warps[index]
            if warp.at_warpgroup:
                report_stuck_warpgroup(worker, warp)
            elif suspended_lanes(launch, warp):
                report_stuck_phase(launch, warp)
            elif warp.parked:
                fault = report(
                    launch, warp, warp.parked, SPINS_FOREVER, warp.pcs[lowest_lane(warp.parked)]
                )
                fault.unstarted_blocks = launch.block_count - launch.admitted
            elif kinds == _AT_CLUSTER and warp.at_cluster:
                report_stuck_cluster(launch, block, warp)
            elif kinds == 0:
                fault = report(launch, warp, warp.live, GRID_BARRIER_STUCK, waiting_pc(warp))
                fault.expected = launch.block_count
                fault.arrived = launch.at_grid_barrier
    launch.status = codes.HALTED

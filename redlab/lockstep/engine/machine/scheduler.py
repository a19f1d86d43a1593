"""Choose which block and warp runs next, and admit more blocks when all wait.

In reverse, a block that waits for the one before it makes a chain as long as its wave. So only the
few newest blocks take turns, and the rest lie still until those end or can get no further. Each
block of a chain then polls a few times, and not once for every other block.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.asynchronous.copy_completion import finish_copies
from redlab.lockstep.engine.machine.faults import is_running
from redlab.lockstep.engine.machine.interpreter import ready_lanes, run_warp
from redlab.lockstep.engine.machine.interrupts import allow_interrupt
from redlab.lockstep.engine.machine.loops import POLLED_IN_VAIN, is_impatient
from redlab.lockstep.engine.machine.randomness import random_below
from redlab.lockstep.engine.machine.residency import admit, resident_block, retire
from redlab.lockstep.engine.machine.state import Block, Launch, Warp, Worker
from redlab.lockstep.engine.machine.synchronization.cluster_barriers import review_cluster
from redlab.lockstep.engine.machine.synchronization.deadlock import (
    can_more_blocks_help,
    report_deadlock,
    time_out_waits,
)

_HOSTILE_RESIDENTS = 8
_HOSTILE_TURNS = (1, 1, 1, 2, 4, 16, 256, 256)  # memory accesses before a switch
_NO_LIMIT = 1 << 62
_NEWEST_CLUSTERS = 3  # enough for a block to find its predecessors half done
_IDLE_ROUNDS = 16  # before more blocks are admitted, in case the yielding ones wait for them


@inlined
def _wake(launch: Launch, warp: Warp) -> bool:
    """Wake the lanes that rest, or were parked before memory changed. Returns whether any can run."""
    warp.resting = 0
    if warp.parked_at != launch.changes:
        warp.parked = 0
    return ready_lanes(warp) != 0


@inlined
def _run_until_it_stops(worker: Worker, warp: Warp) -> bool:
    """Run a warp, and return whether it stopped to make way for others."""
    is_interleaved = worker.launch.is_hostile and warp.timeouts == 0
    worker.accesses_left = _HOSTILE_TURNS[random_below(worker, 8)] if is_interleaved else -1
    timeouts = warp.timeouts
    run_warp(worker, warp)
    allow_interrupt(worker)
    return warp.timeouts != timeouts or (worker.yields & POLLED_IN_VAIN) != 0


@inlined
def _take_turn(worker: Worker, block: Block) -> bool:
    """Give a block its turn, and return whether any warp could run.

    Under the friendly schedule, a turn lasts until no warp can run, or one yields.
    """
    launch = worker.launch
    warps = block.warp_count
    turns = _NO_LIMIT
    index = 0
    if launch.is_hostile:
        turns = random_below(worker, 3 if random_below(worker, 8) else 8 * warps)
    yields = worker.yields
    worker.yields &= ~POLLED_IN_VAIN
    has_moved = False
    has_yielded = False
    idle = 0
    while idle < warps and is_running(launch):
        if launch.is_hostile and idle == 0:
            index = random_below(worker, warps)
        warp = block.warps[warps - 1 - index if launch.is_reversed else index]
        idle += 1
        if _wake(launch, warp):
            has_moved = True
            idle = 0
            turns -= 1
            if turns < 0:
                break
            if warp.stall:
                warp.stall -= 1
                if launch.is_hostile:
                    continue
                has_yielded = True
            else:
                has_yielded |= _run_until_it_stops(worker, warp)
        index += 1
        if index == warps:
            index = 0
            if has_yielded:
                break
    worker.yields |= yields
    return has_moved


@compiled
def _end_block(worker: Worker, block: Block) -> None:
    cluster = block.cluster
    events.block_ends(worker, block)
    if cluster.has_arrivals:
        review_cluster(worker, cluster)
    if cluster.running == 0:
        finish_copies(worker, cluster)


@inlined
def _take_turns(worker: Worker, slot: int) -> bool:
    """Give each block of a cluster a turn. Returns whether any warp could run."""
    launch = worker.launch
    has_moved = False
    for index in range(launch.cluster_blocks):
        block = resident_block(launch, slot + index)
        has_moved |= _take_turn(worker, block)
        if not (block.live_warps or block.has_ended):
            block.has_ended = 1
            block.cluster.running -= 1
            if launch.cluster_blocks > 1 or worker.program.is_asynchronous:
                _end_block(worker, block)
        events.turn_ends(worker)
    return has_moved


@compiled
def _look_further(worker: Worker, has_moved: bool, has_played_all: bool) -> bool:
    """After a round in reverse, bring in one more cluster or all the older ones, if need be."""
    launch = worker.launch
    if not has_moved or worker.yields & POLLED_IN_VAIN:
        waits_within_cluster = worker.program.is_asynchronous or launch.cluster_blocks > 1
        may_help = not waits_within_cluster or can_more_blocks_help(launch)
        if may_help and admit(worker, launch.resident + 1):
            return True
    worker.plays_all = int(not has_played_all and (not has_moved or worker.yields != 0))
    return worker.plays_all != 0


@inlined
def _is_to_pause(launch: Launch) -> bool:
    is_worth_sharing = launch.steps > launch.pause_after and not launch.needs_one_core
    return is_worth_sharing or launch.admitted == launch.pause_at


@inlined
def play_round(worker: Worker) -> None:
    """Give each resident block a turn, or in reverse the newest ones."""
    launch = worker.launch
    admit(worker, _HOSTILE_RESIDENTS if launch.is_hostile else 1)
    residents = launch.resident
    first_slot = 0
    if launch.is_reversed and not worker.plays_all:
        first_slot = max(residents - _NEWEST_CLUSTERS * launch.cluster_blocks, 0)
    worker.yields = 0
    worker.plays_all = 0
    slot = first_slot
    has_moved = False
    while slot < launch.resident and is_running(launch):
        has_moved |= _take_turns(worker, slot)
        if resident_block(launch, slot).cluster.running:
            slot += launch.cluster_blocks
        else:
            for _ in range(launch.cluster_blocks):
                retire(launch, slot)
    if not is_running(launch):
        return
    if launch.resident == 0 and launch.admitted == launch.block_count:
        launch.status = codes.FINISHED
    elif launch.resident == 0 and _is_to_pause(launch):
        worker.idle_rounds = 0
        launch.status = codes.PAUSED
    elif launch.resident < residents:
        worker.idle_rounds = 0
    elif launch.is_reversed and _look_further(worker, has_moved, first_slot == 0):
        return
    elif not has_moved:
        if time_out_waits(launch):
            return
        if can_more_blocks_help(launch) and admit(worker, 2 * launch.resident):
            return
        if not is_running(launch):
            return
        if launch.lost_threads:  # to a fault that was reported, and explains this
            launch.status = codes.HALTED
        else:
            report_deadlock(worker)
    elif is_impatient(launch):
        launch.favours_poller = int(not admit(worker, worker.device.max_resident))
    elif worker.yields:
        worker.idle_rounds += 4 if worker.yields & POLLED_IN_VAIN else 1
        if worker.idle_rounds >= _IDLE_ROUNDS:
            worker.idle_rounds = 0
            admit(worker, 2 * launch.resident)

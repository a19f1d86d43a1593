"""Wait for a phase of an mbarrier, and tell when it can never complete.

The first test of an incomplete phase fails at once, as it may on a GPU. The second lets the copies
that the mbarrier tracks complete. After that the lanes are parked until memory changes. If nothing
else can run, their wait *times out* and they go on, since their loop may have another way out.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, equal_to, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit, is_null
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import Mbarrier, mbarriers_of, waits_of
from redlab.lockstep.engine.machine.asynchronous.copy_completion import settle_tracked, signal_next
from redlab.lockstep.engine.machine.asynchronous.mbarriers import (
    is_valid,
    mbarrier_at,
    operand_of,
    read_marks,
    report_misuse,
    require_operands,
)
from redlab.lockstep.engine.machine.faults import cause
from redlab.lockstep.engine.machine.loops import park
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.registers import set_uniform
from redlab.lockstep.engine.machine.state import Launch, Warp, Worker

PHASE_STUCK = cause("mbarrier phase stuck")

MAX_TIMEOUTS = 1024  # of one warp, with no change to memory


@compiled
def _succeed(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """End a wait that found its phase complete. It orders nothing unless its answer is used."""
    order = worker.program.code[pc].access.order
    if not order & codes.DECIDES:
        return
    mbarrier.seen_completions = mbarrier.completions
    events.phase_seen(worker, warp, pc, lanes, mbarrier)
    if order & codes.ACQUIRES:
        settle_tracked(worker, mbarrier, mbarrier.completions, warp, lowest_lane(lanes))
    else:
        if mbarrier.relaxed_completions[warp.index] != mbarrier.completions:
            mbarrier.relaxed_lanes[warp.index] = 0
        mbarrier.relaxed_lanes[warp.index] |= lanes
        mbarrier.relaxed_completions[warp.index] = mbarrier.completions


@compiled
def _fail(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    """Handle a wait that found its phase incomplete.

    The warp's first such wait just fails. A later one lets the tracked copies signal, and parks the
    lanes if the phase is still incomplete.
    """
    launch = worker.launch
    waits = waits_of(warp)
    phase = mbarrier.phase
    warp.changes += 1  # so that loops.py leaves this loop to us
    if not has_bit(mbarrier.failed_warps, warp.index):
        mbarrier.failed_warps |= 1 << warp.index
        return
    while mbarrier.phase == phase and not is_null(mbarrier.unsignalled):
        signal_next(worker, mbarrier)
    if waits.changes != launch.changes:
        waits.changes = launch.changes
        waits.timeouts = 0
        waits.suspended = 0
    if mbarrier.phase == phase:
        waits.mbarrier = mbarrier
        waits.pc = pc
        waits.suspended |= lanes
        park(launch, warp, lanes)


@compiled
def wait_for_phase(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    require_operands(worker, warp, pc, lanes, 1)
    while lanes:
        access = resolve(worker, warp, pc, lanes)
        read_marks(worker)
        lane = lowest_lane(lanes)
        together = equal_to(access.addresses, access.addresses[lane]) & lanes
        lanes &= ~together
        mbarrier = mbarrier_at(worker, lane)
        done = 0
        if is_null(mbarrier):
            return
        for lane in each(together):  # a token has its phase's parity in the lowest bit too
            is_other_phase = (operand_of(worker, warp, pc, 0, lane) ^ mbarrier.phase) & 1
            done |= is_other_phase << lane
        result = worker.program.code[pc].results[0].row
        set_uniform(warp, result, 1, done)
        set_uniform(warp, result, 0, together & ~done)
        if done:
            _succeed(worker, warp, pc, done, mbarrier)
        if together & ~done:
            _fail(worker, warp, pc, together & ~done, mbarrier)


@compiled
def acquire_relaxed_waits(worker: Worker, warp: Warp, lanes: int) -> None:
    """At an acquiring fence, settle the copies that the warp's `.relaxed` waits found complete."""
    mbarrier = mbarriers_of(warp.block).first
    while not is_null(mbarrier):
        waiters = mbarrier.relaxed_lanes[warp.index] & lanes
        if waiters and is_valid(mbarrier, warp.block):
            mbarrier.relaxed_lanes[warp.index] = 0
            completions = mbarrier.relaxed_completions[warp.index]
            settle_tracked(worker, mbarrier, completions, warp, lowest_lane(waiters))
        mbarrier = mbarrier.next


@inlined
def suspended_lanes(launch: Launch, warp: Warp) -> int:
    waits = waits_of(warp)
    return waits.suspended & warp.parked if waits.changes == launch.changes else 0


@compiled
def time_out_wait(launch: Launch, warp: Warp) -> bool:
    """Let a warp's lanes that are parked at an mbarrier go on. Returns whether there were any."""
    waits = waits_of(warp)
    lanes = suspended_lanes(launch, warp)
    if lanes == 0 or waits.timeouts >= MAX_TIMEOUTS:
        return False
    warp.parked &= ~lanes
    waits.suspended = 0
    waits.timeouts += 1
    return True


@compiled
def report_stuck_phase(launch: Launch, warp: Warp) -> None:
    waits = waits_of(warp)
    lanes = suspended_lanes(launch, warp)
    report_misuse(launch, warp, lanes, PHASE_STUCK, waits.pc, waits.mbarrier, 0)

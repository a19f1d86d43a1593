"""Run one warp. The lanes with the lowest pc go first, so that they catch up and reconverge."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.debugging import ensure
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    all_equal_to,
    each,
    equal_to,
    fill,
    lanes_with,
    least,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import lowest_bits
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.asynchronous.copy_completion import (
    commit_group,
    wait_for_groups,
)
from redlab.lockstep.engine.machine.asynchronous.copy_issue import arrive_after_copies, issue_copy
from redlab.lockstep.engine.machine.asynchronous.mbarriers import arrive, initialize, invalidate
from redlab.lockstep.engine.machine.asynchronous.phase_waits import (
    acquire_relaxed_waits,
    wait_for_phase,
)
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.calls import call, copy_local, return_to_caller, use_stack
from redlab.lockstep.engine.machine.compute import compute_run, settle_definedness
from redlab.lockstep.engine.machine.cycles import read_clock
from redlab.lockstep.engine.machine.faults import cause, is_running, report
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.interrupts import allow_interrupt
from redlab.lockstep.engine.machine.lane_contexts import count_pass, enter_context
from redlab.lockstep.engine.machine.loops import POLLED_IN_VAIN, makes_way, note_progress, time_out
from redlab.lockstep.engine.machine.memory.addressing import resolve
from redlab.lockstep.engine.machine.memory.atomics import atomic
from redlab.lockstep.engine.machine.memory.device_heap import call_free, call_malloc
from redlab.lockstep.engine.machine.memory.loads import load
from redlab.lockstep.engine.machine.memory.stores import sharing_address, store
from redlab.lockstep.engine.machine.memory.vprintf import print_formatted
from redlab.lockstep.engine.machine.memory.wide_atomics import wide_atomic
from redlab.lockstep.engine.machine.randomness import random_below
from redlab.lockstep.engine.machine.registers import forget, require_defined, row, set_uniform
from redlab.lockstep.engine.machine.residency import abort, end_lanes
from redlab.lockstep.engine.machine.state import Warp, Worker
from redlab.lockstep.engine.machine.synchronization.barriers import reach_barrier, review_barriers
from redlab.lockstep.engine.machine.synchronization.cluster_barriers import (
    arrive_at_cluster,
    review_cluster,
    wait_for_cluster,
)
from redlab.lockstep.engine.machine.synchronization.collectives import (
    complete_ready,
    force_collective,
    join_collective,
)
from redlab.lockstep.engine.machine.warpgroups.meetings import touch_registers

BAD_JUMP = cause("bad jump")
TRAPPED = cause("trap")
OUT_OF_STEPS = cause("out of steps")
NOT_IMPLEMENTED = cause("not implemented")

_BEYOND_ANY_PC = (1 << 32) - 1  # the pc of the next lanes in line, when there are none


@inlined
def ready_lanes(warp: Warp) -> int:
    waiting = warp.at_barrier | warp.at_collective | warp.at_cluster | warp.at_warpgroup
    return warp.live & ~(waiting | warp.resting | warp.parked)


@inlined
def _waits_for_other_warps(warp: Warp) -> bool:
    waiting = warp.resting | warp.parked | warp.at_cluster | warp.at_warpgroup
    return waiting != 0


@compiled
def _branch_by_table(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    require_defined(worker, warp, pc, ins.sources[0].row, lanes, codes.USED_AS_GUARD)
    for lane in each(lanes):
        index = row(warp, ins.sources[0].row)[lane] & lowest_bits(32)
        if index < ins.target_count:
            warp.pcs[lane] = ins.targets[index]
        else:
            report(worker.launch, warp, 1 << lane, BAD_JUMP, pc).index = index
            abort(worker.launch, warp, 1 << lane)


@compiled
def _use_mbarrier(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    action = worker.program.code[pc].signal.action
    if action == codes.INITIALIZE:
        initialize(worker, warp, pc, lanes)
    elif action == codes.INVALIDATE:
        invalidate(worker, warp, pc, lanes)
    elif action == codes.TEST_PHASE:
        wait_for_phase(worker, warp, pc, lanes)
    elif action == codes.ARRIVE_AFTER_COPIES:
        arrive_after_copies(worker, warp, pc, lanes)
    else:
        arrive(worker, warp, pc, lanes)


@compiled
def _act_asynchronously(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run an instruction that starts a copy or a barrier's phase, or waits for the end of one."""
    ins = worker.program.code[pc]
    family = ins.family
    warp.idle_looks = 0
    if family == codes.ASYNC_COPY:
        issue_copy(worker, warp, pc, lanes)
    elif family == codes.COMMIT_GROUP:
        commit_group(warp, ins.group.kind == codes.BULK_GROUP, lanes)
    elif family == codes.WAIT_GROUP:
        wait_for_groups(worker, warp, pc, lanes)
    elif warp.block.is_aborted:
        end_lanes(warp, lanes)
    elif family == codes.MBARRIER:
        _use_mbarrier(worker, warp, pc, lanes)
    elif family == codes.CLUSTER_ARRIVE:
        arrive_at_cluster(worker, warp, pc, lanes)
    else:
        ensure(family == codes.CLUSTER_WAIT, "no case runs this family")
        wait_for_cluster(worker, warp, pc, lanes)
    if worker.accesses_left > 0:  # a hostile schedule may switch warps here, as at any access
        worker.accesses_left -= 1
        worker.turn_over |= int(worker.accesses_left == 0)


@inlined
def _transfer_control(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run an instruction after which lanes may wait, end or go separate ways."""
    ins = worker.program.code[pc]
    launch = worker.launch
    family = ins.family
    if warp.block.is_aborted and family in (codes.BARRIER, codes.COLLECTIVE):
        end_lanes(warp, lanes)
    elif family == codes.BARRIER:
        fill(warp.pcs, pc, lanes)
        warp.at_barrier |= lanes
    elif family == codes.COLLECTIVE:
        join_collective(worker, warp, pc, lanes)
    elif family == codes.EXIT:
        warp.exit_pc = pc if warp.exit_pc < 0 else warp.exit_pc
        end_lanes(warp, lanes)
        note_progress(launch)
        if warp.at_collective:
            complete_ready(worker, warp)
        if warp.block.waiting_warps:
            review_barriers(worker, warp.block)
        if warp.block.cluster.has_arrivals:
            review_cluster(worker, warp.block.cluster)
    elif family >= codes.MBARRIER:
        _act_asynchronously(worker, warp, pc, lanes)
    elif family == codes.CALL:
        allow_interrupt(worker)
        call(worker, warp, pc, lanes)
        if warp.steps >= warp.deadline:
            time_out(worker, warp, lanes)
    elif family == codes.RETURN:
        return_to_caller(worker, warp, pc, lanes)
    elif family in (codes.ALLOCATE, codes.SAVE_STACK, codes.RESTORE_STACK):
        use_stack(worker, warp, pc, lanes)
    elif family == codes.BRANCH_TABLE:
        _branch_by_table(worker, warp, pc, lanes)
    elif family == codes.TRAP:
        message = row(warp, ins.sources[0].row)[lowest_lane(lanes)] if ins.source_count else 0
        report(launch, warp, lanes, TRAPPED, pc).address = message
        abort(launch, warp, lanes)
    else:
        ensure(family == codes.UNSUPPORTED, "no case runs this family")
        report(launch, warp, lanes, NOT_IMPLEMENTED, pc)
        launch.status = codes.HALTED


@compiled
def _maybe_stall(worker: Worker, warp: Warp) -> None:
    """Hold a warp back after it reads one value, so that a lost update has time to happen."""
    access = worker.access
    lane = lowest_lane(worker.access.issued)
    if worker.launch.is_reversed:
        if access.form.flags & codes.TESTS_BEFORE_SET:  # until the next block has tested too
            warp.stall = 1
            worker.turn_over = 1
            warp.stalls_left = 0
            worker.yields |= POLLED_IN_VAIN
        return
    is_in_bounds = access.lanes == access.issued and not access.widened
    if not is_in_bounds or access.form.flags & codes.STRONG:
        return
    reads_one_value = sharing_address(access, lane) == access.lanes
    if reads_one_value and buffer_of(access, lane).space != codes.LOCAL:
        warp.stall = random_below(worker, 16 * warp.block.warp_count + 16)
        worker.turn_over = 1
        warp.stalls_left -= 1


@inlined
def _act(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Run an instruction, other than arithmetic, after which the lanes go on together."""
    ins = worker.program.code[pc]
    family = ins.family
    is_access = family <= codes.ATOMIC
    if is_access:
        if family == codes.LOAD:
            load(worker, warp, pc, lanes)
            if warp.stalls_left:
                _maybe_stall(worker, warp)
        elif family == codes.STORE:
            store(worker, warp, pc, lanes)
        elif ins.access.count == 1:
            atomic(worker, warp, pc, lanes)
        else:
            wide_atomic(worker, warp, pc, lanes)
        warp.idle_looks = 0
        worker.accesses_left -= 1
        worker.turn_over |= int(worker.accesses_left == 0)
    elif family == codes.FENCE:
        events.fenced(worker, warp, pc, lanes)  # a load always sees the latest store anyway
        if worker.program.is_asynchronous and ins.access.order & codes.ACQUIRES:
            acquire_relaxed_waits(worker, warp, lanes)
    elif family == codes.COPY:
        copy_local(worker.launch, warp, ins.copy, lanes)
    elif family == codes.FORGET:
        forget(worker, warp, pc, lanes)
    elif family == codes.READ_CLOCK:
        set_uniform(warp, ins.results[0].row, read_clock(warp), lanes)
        warp.changes += 1  # a loop that watches the clock is not stuck
    elif family == codes.READ_ACTIVE_LANES:
        set_uniform(warp, ins.results[0].row, lanes, lanes)
    elif family == codes.ENTER:
        enter_context(warp, ins.context, ins.outer_context, pc, lanes)
    elif family == codes.MALLOC:
        require_one_core(worker.launch)
        call_malloc(worker, warp, pc, lanes)
    elif family == codes.FREE:
        require_one_core(worker.launch)
        call_free(worker, warp, pc, lanes)
    elif family == codes.PRINT:
        require_one_core(worker.launch)
        print_formatted(worker, warp, pc, lanes)
    elif family == codes.AWAIT_GRID:
        events.grid_awaited(worker, warp, lanes)  # launches run one at a time, so it is done
    elif family == codes.RELEASE_GRID:
        events.grid_released(worker, warp)
    elif family == codes.TOUCH_REGISTERS:
        touch_registers(worker, warp, pc, lanes)
    elif family == codes.ACQUIRE_MAP:
        lanes &= ~equal_to(row(warp, ins.address.row), -ins.access.displacement)
        if lanes:  # it reads nothing, and CUTLASS gives most warps a null pointer for it
            events.map_acquired(worker, resolve(worker, warp, pc, lanes))
    else:
        ensure(family == codes.COPY_OPERANDS, "no case runs this family")


@inlined
def _compute(worker: Worker, warp: Warp, pc: int, lanes: int, next_in_line: int) -> int:
    """Run the arithmetic at `pc` and the plain arithmetic that follows it. Returns the next pc."""
    ins = worker.program.code[pc]
    launch = worker.launch
    settle_definedness(warp, ins, pc, lanes)
    goes_on = ins.is_plain_arithmetic and not launch.issues_singly
    end = pc + min(next_in_line - pc, launch.max_steps - warp.steps) if goes_on else pc
    end = compute_run(worker, warp, pc, end, lanes)
    if end == pc + 1:
        return ins.next
    events.computed(worker, warp, pc + 1, end, lanes)
    return end


@inlined
def _passing(guards: Ptr[int], skips: int, lanes: int) -> int:
    """The lanes that pass their guard. Mostly all agree, and the processor can predict which way."""
    if all_equal_to(guards, skips):
        return 0
    if all_equal_to(guards, skips ^ 1):
        return lanes
    return lanes & ~equal_to(guards, skips)


@inlined
def _run_lanes(worker: Worker, warp: Warp, pc: int, lanes: int, next_in_line: int) -> None:
    """Run lanes that are at one pc, until they stop or pass the pc of the next lanes in line."""
    code = worker.program.code
    launch = worker.launch
    while pc < next_in_line:
        ins = code[pc]
        active = lanes
        family = ins.family
        warp.steps += ins.is_counted
        if warp.steps > launch.max_steps:
            report(launch, warp, lanes, OUT_OF_STEPS, pc)
            launch.status = codes.HALTED
            return
        if ins.guard != codes.NO_ROW:
            require_defined(worker, warp, pc, ins.guard, lanes, codes.USED_AS_GUARD)
            active = _passing(row(warp, ins.guard), ins.guard_skips, lanes)
        events.issued(worker, warp, pc, lanes, active)
        if active == 0:
            pass
        elif family == codes.COMPUTE:
            pc = _compute(worker, warp, pc, active, next_in_line)
            continue
        elif family == codes.BRANCH:
            if code[ins.target].family == codes.EXIT and warp.exit_pc < 0:
                warp.exit_pc = pc
            if active == lanes:
                pc = ins.target
                continue
            fill(warp.pcs, ins.target, active)
            lanes &= ~active
            next_in_line = min(next_in_line, ins.target)
        elif family < codes.BRANCH:
            _act(worker, warp, pc, active)
            if worker.turn_over or not is_running(launch):
                next_in_line = 0
        elif family == codes.LOOP:
            if ins.context:
                count_pass(warp, ins.context, lanes)
            allow_interrupt(worker)
            if makes_way(worker, warp, ins, lanes) or launch.status != codes.RUNNING:
                next_in_line = 0
        elif family == codes.BARRIER and active == warp.live and not warp.block.is_aborted:
            fill(warp.pcs, pc, active)
            warp.at_barrier = active
            reach_barrier(worker, warp, pc, is_together=True)
            return
        else:
            fill(warp.pcs, ins.next, lanes)
            _transfer_control(worker, warp, pc, active)
            return
        pc = ins.next
    fill(warp.pcs, pc, lanes)


@compiled
def _reach_barrier_apart(worker: Worker, warp: Warp) -> None:
    reach_barrier(worker, warp, warp.pcs[lowest_lane(warp.live)], is_together=False)


@compiled
def run_warp(worker: Worker, warp: Warp) -> None:
    """Run until the warp waits, ends or has had its turn."""
    launch = worker.launch
    worker.turn_over = 0
    launch.steps -= warp.steps
    while is_running(launch):
        ready = ready_lanes(warp)
        if ready:
            if worker.turn_over:
                break
            pc = warp.pcs[lowest_lane(ready)]
            lanes = ready
            next_in_line = _BEYOND_ANY_PC
            if ready & ~lanes_with(warp.pcs, pc):
                pc = least(warp.pcs, ready)
                lanes = equal_to(warp.pcs, pc) & ready
                next_in_line = least(warp.pcs, ready & ~lanes)
            _run_lanes(worker, warp, pc, lanes, next_in_line)
        elif warp.barrier >= 0 or warp.live == 0 or _waits_for_other_warps(warp):
            break
        elif warp.at_collective:
            force_collective(worker, warp)
        else:
            _reach_barrier_apart(worker, warp)
    launch.steps += warp.steps + 1

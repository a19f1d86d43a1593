"""Bring a warpgroup's four warps together at each of its instructions, and run that once.

The ISA makes them `.aligned` across the warpgroup. A meeting orders no memory. It does mean that a
product is complete for all four warps once any has passed its wait, which CUTLASS relies on.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, GROUP_WARPS
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import count_ones, is_null, lowest_bits
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import cause, report, report_pair
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.residency import abort
from redlab.lockstep.engine.machine.state import Block, Warp, Worker
from redlab.lockstep.engine.machine.warpgroup_state import (
    MAX_GROUPS,
    Warpgroup,
    group_of,
    warpgroups_of,
)
from redlab.lockstep.engine.machine.warpgroups.products import (
    drop_first_product,
    issue_product,
    land_products,
    wait_for_products,
)

GROUP_TOO_SMALL = cause("warpgroup too small")
WARP_ELSEWHERE = cause("warp of a warpgroup elsewhere")
WARP_GONE = cause("warp of a warpgroup gone")
REGISTERS_NEVER_COME = cause("registers never come")
REGISTERS_WRONG_WAY = cause("registers change the wrong way")


@compiled
def _open(worker: Worker, block: Block) -> None:
    """Set a block's warpgroups up, where a former block's may still be."""
    groups = warpgroups_of(block)
    groups.owner = block.number + 1
    groups.spare_registers = 0
    for index in range(MAX_GROUPS):
        group = groups.groups[index]
        while not is_null(group.first):
            drop_first_product(worker, group)
        first = min(GROUP_WARPS * index, block.warp_count)
        group.warps = block.warps + first
        group.index = index
        group.present = lowest_bits(min(block.warp_count - first, GROUP_WARPS))
        group.arrived = 0
        group.registers = worker.launch.entry_registers
        group.fences = 0
        group.commits = 0
        group.issued = 0
        group.settled = 0


@inlined
def _opened_group(worker: Worker, warp: Warp) -> Warpgroup:
    if warpgroups_of(warp.block).owner != warp.block.number + 1:
        _open(worker, warp.block)
    return group_of(warp)


@inlined
def _sets_registers(ins: Instruction) -> bool:
    return ins.collective.kind >= codes.MORE_REGISTERS


@compiled
def _resume(worker: Worker, group: Warpgroup) -> None:
    group.arrived = 0
    for index in each(group.present):
        warp = group.warps[index]
        warp.at_warpgroup = 0
        warp.changes += 1
        fill(warp.pcs, worker.program.code[warp.pcs[0]].next, ALL_LANES)


@inlined
def _registers_wanted(worker: Worker, group: Warpgroup) -> int:
    """What a warpgroup that waits at a `setmaxnreg` asks of its block's pool. It may be negative."""
    each_thread = worker.program.code[group.warps[0].pcs[0]].group.registers - group.registers
    return each_thread * count_ones(group.present)


@compiled
def _share_out_registers(worker: Worker, block: Block) -> None:
    """Let each warpgroup that waits at a `setmaxnreg` go on, if the block's pool has enough."""
    groups = warpgroups_of(block)
    for index in range(MAX_GROUPS):
        group = groups.groups[index]
        if group.arrived == 0 or group.arrived != group.present:
            continue
        wanted = _registers_wanted(worker, group)
        if wanted <= groups.spare_registers:
            groups.spare_registers -= wanted
            group.registers += wanted // count_ones(group.present)
            _resume(worker, group)
            _share_out_registers(worker, block)  # it may have given some back
            return


@compiled
def _set_registers(worker: Worker, warp: Warp, group: Warpgroup, pc: int) -> None:
    """Run a `setmaxnreg` (PTX ISA 9.7.19.5). Without a count at entry, it has no effect."""
    wanted = _registers_wanted(worker, group)
    is_increase = worker.program.code[pc].collective.kind == codes.MORE_REGISTERS
    if worker.launch.entry_registers == 0:
        _resume(worker, group)
    elif wanted != 0 and is_increase != (wanted > 0):
        fault = report(worker.launch, warp, ALL_LANES, REGISTERS_WRONG_WAY, pc)
        fault.values[0] = group.registers
        abort(worker.launch, warp, 0)
    else:
        _share_out_registers(worker, warp.block)


@inlined
def _can_meet(worker: Worker, pc: int, other_pc: int) -> bool:
    """Whether two instructions count as one. Triton gives each warp's role its own `setmaxnreg`."""
    ins = worker.program.code[pc]
    other = worker.program.code[other_pc]
    is_same_kind = ins.collective.kind == other.collective.kind
    is_same_request = is_same_kind and ins.group.registers == other.group.registers
    return pc == other_pc or (_sets_registers(ins) and is_same_request)


@compiled
def join_warpgroup(worker: Worker, warp: Warp, pc: int) -> None:
    """Let a whole warp wait at an instruction of its warpgroup. The last to come runs it."""
    launch = worker.launch
    ins = worker.program.code[pc]
    group = _opened_group(worker, warp)
    other = group.warps[lowest_lane(group.arrived)]
    warp.at_warpgroup = ALL_LANES
    if count_ones(group.present) < GROUP_WARPS and not _sets_registers(ins):
        report(launch, warp, ALL_LANES, GROUP_TOO_SMALL, pc).arrived = count_ones(group.present)
        abort(launch, warp, 0)
        return
    if group.arrived and not _can_meet(worker, pc, other.pcs[0]):
        report_pair(launch, warp, ALL_LANES, WARP_ELSEWHERE, other, 0)
        abort(launch, warp, 0)
        return
    group.arrived |= 1 << (warp.index % GROUP_WARPS)
    if group.arrived != group.present:
        return
    kind = ins.collective.kind
    if _sets_registers(ins):
        _set_registers(worker, warp, group, pc)
        return
    if kind == codes.GROUP_FENCE:
        group.fences += 1
    elif kind == codes.GROUP_PRODUCT:
        issue_product(worker, group, pc)
    elif kind == codes.GROUP_COMMIT:
        group.commits += 1
    else:
        wait_for_products(worker, group, ins.group.pending)
    _resume(worker, group)


@compiled
def touch_registers(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    """Announce what the next operations do to the registers of products.

    A copy of an accumulator stands for the same register on a GPU, so it must have the result.
    """
    group = _opened_group(worker, warp)
    if worker.program.code[pc].group.copies_accumulator:
        land_products(worker, group, group.issued)
    events.registers_touched(worker, warp, pc, lanes)


@compiled
def report_stuck_warpgroup(worker: Worker, warp: Warp) -> None:
    """Say why a warp waits in vain for its warpgroup, unless another fault will explain that."""
    launch = worker.launch
    group = group_of(warp)
    pc = warp.pcs[0]
    if group.arrived == group.present:
        fault = report(launch, warp, ALL_LANES, REGISTERS_NEVER_COME, pc)
        fault.values[0] = group.registers
        fault.values[1] = warpgroups_of(warp.block).spare_registers // count_ones(group.present)
    for index in each(group.present & ~group.arrived):
        other = group.warps[index]
        if other.live == 0:
            report(launch, warp, ALL_LANES, WARP_GONE, pc).index = other.index
        elif not other.parked:
            report_pair(launch, warp, ALL_LANES, WARP_ELSEWHERE, other, lowest_lane(other.live))

"""The registers of a `wgmma` may not be touched before its wait, nor after its fence.

See PTX ISA 9.7.15.7. PTX's registers are virtual, and compilers copy them freely. So what is known
of a register follows its value through such copies. ir/register_touches.py lists the touches.
"""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.checks.exemptions import VIRTUAL_REGISTERS
from redlab.lockstep.engine.codes import ALL_LANES, GROUP_WARPS, NO_ROW
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.primitives import (
    address,
    copy_bytes,
    is_null,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.dialect.structs import Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report, report_in_full
from redlab.lockstep.engine.machine.matrices.matrix_forms import RowTouch
from redlab.lockstep.engine.machine.matrices.matrix_products import as_multiply_form
from redlab.lockstep.engine.machine.state import Launch, Warp, Worker
from redlab.lockstep.engine.machine.warpgroup_state import PendingProduct, Warpgroup, group_of
from redlab.lockstep.engine.machine.warpgroups.products import count_of_a, registers_of_a

TOUCHED_IN_FLIGHT = cause("register of a product in flight")
TOUCHED_AFTER_FENCE = cause("register touched after the fence")
NEVER_FENCED = cause("product without a fence")

# Flags in Fault.about
IS_WRITE = 1
IS_ACCUMULATOR = 2


class LastTouch(Struct):
    fences: int  # how many its warpgroup had run
    pc: int
    is_movable: int  # whether the assembler can move it before the latest of them


class RegisterUse(Struct):
    """What is known of the value in one row."""

    product: int  # the serial of the latest that used it, or 0
    product_pc: int
    product_fences: int
    is_accumulator: int
    is_copied: int  # it has two names, so overwriting one loses nothing
    read: Annotated[LastTouch, Inline()]
    write: Annotated[LastTouch, Inline()]


class RegisterUses(Struct):
    by_row: Ptr[RegisterUse]
    owner: int  # one more than the number of the warp that they describe


_uses = attach(Warp, RegisterUses)
_USE_BYTES = size_of(RegisterUse)
_as_use = pointer_to(RegisterUse)
_as_touch = pointer_to(RowTouch)


@compiled
def _uses_of(launch: Launch, warp: Warp) -> Ptr[RegisterUse]:
    """A warp's table, or null if memory has run out."""
    uses = _uses(warp)
    if is_null(uses.by_row):
        uses.by_row = _as_use(allocate(launch.heap, _USE_BYTES * warp.row_count))
    elif uses.owner != warp.number + 1:
        set_bytes(uses.by_row, 0, _USE_BYTES * warp.row_count)
    uses.owner = warp.number + 1
    return uses.by_row


@compiled
def _report(
    launch: Launch,
    warp: Warp,
    lanes: int,
    problem: int,
    pc: int,
    earlier_pc: int,
    about: int,
    is_excused: bool,
) -> None:
    exemption = VIRTUAL_REGISTERS if is_excused else NOT_EXEMPT
    report_in_full(launch, warp, lanes, problem, pc, earlier_pc, 0, exemption, 0).about = about


@inlined
def _note(last: LastTouch, group: Warpgroup, pc: int, is_movable: bool) -> None:
    """Note a touch, unless one since the same fence is worse."""
    if last.fences != group.fences or last.is_movable:
        last.fences = group.fences
        last.pc = pc
        last.is_movable = int(is_movable)


@inlined
def _is_used_since_fence(use: RegisterUse, group: Warpgroup) -> bool:
    return use.product != 0 and use.product_fences == group.fences


@inlined
def _check_idle(
    launch: Launch, warp: Warp, lanes: int, use: RegisterUse, pc: int, about: int, is_excused: bool
) -> None:
    """Report a touch of a register if its product is in flight."""
    if use.product > group_of(warp).settled:
        about |= IS_ACCUMULATOR if use.is_accumulator else 0
        _report(launch, warp, lanes, TOUCHED_IN_FLIGHT, pc, use.product_pc, about, is_excused)


@inlined
def _copy(target: RegisterUse, source: RegisterUse) -> None:
    source.is_copied |= source.is_accumulator
    copy_bytes(target, source, _USE_BYTES)
    target.read.fences = 0
    if not source.is_accumulator:  # the product reads the other register
        target.product = 0


@handles(events.registers_touched)
@compiled
def check_touches(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    launch = worker.launch
    ins = worker.program.code[pc]
    group = group_of(warp)
    uses = _uses_of(launch, warp)
    for index in range(0 if is_null(uses) else ins.target_count):
        touch = _as_touch(address(ins.targets))[index]
        use = uses[touch.row]
        own_pc = pc + touch.distance
        is_movable = touch.is_movable != 0 and not _is_used_since_fence(use, group)
        if not touch.writes:
            _check_idle(launch, warp, lanes, use, own_pc, 0, not use.is_accumulator)
            _note(use.read, group, own_pc, is_movable)
            continue
        _check_idle(launch, warp, lanes, use, own_pc, IS_WRITE, use.is_copied != 0)
        if touch.source == NO_ROW:
            use.product = 0
            use.is_accumulator = 0
            use.is_copied = 0
        else:
            source = uses[touch.source]
            _check_idle(launch, warp, lanes, source, own_pc, 0, True)
            is_movable |= source.is_accumulator != 0
            _copy(use, source)
        _note(use.write, group, own_pc, is_movable)


@inlined
def _check_fenced(
    launch: Launch, warp: Warp, last: LastTouch, group: Warpgroup, pc: int, about: int
) -> None:
    if last.fences == group.fences and group.fences:
        is_excused = last.is_movable != 0
        _report(launch, warp, ALL_LANES, TOUCHED_AFTER_FENCE, pc, last.pc, about, is_excused)
        last.fences = 0  # so that the next product of a chain does not report it again


@inlined
def _have_one_shape(worker: Worker, pc: int, other_pc: int) -> bool:
    one = as_multiply_form(worker.program.code[pc].matrix)
    other = as_multiply_form(worker.program.code[other_pc].matrix)
    return one.depth == other.depth and one.dot_count == other.dot_count


@inlined
def _take_register(
    worker: Worker, warp: Warp, product: PendingProduct, use: RegisterUse, role: int
) -> None:
    """Check one register of a new product, whose `role` is IS_ACCUMULATOR or 0."""
    launch = worker.launch
    group = group_of(warp)
    pc = product.pc
    has_other_role = (use.is_accumulator != 0) != (role != 0)
    if has_other_role and use.product > group.settled:
        _check_idle(launch, warp, ALL_LANES, use, pc, IS_WRITE if role else 0, False)
    elif _is_used_since_fence(use, group) and group.fences:
        if has_other_role or (role and not _have_one_shape(worker, pc, use.product_pc)):
            about = role | (IS_WRITE if use.is_accumulator else 0)
            _report(launch, warp, ALL_LANES, TOUCHED_AFTER_FENCE, pc, use.product_pc, about, False)
    _check_fenced(launch, warp, use.write, group, pc, role | IS_WRITE)
    if role:
        _check_fenced(launch, warp, use.read, group, pc, role)
    use.product = product.serial
    use.product_pc = pc
    use.product_fences = group.fences
    use.is_accumulator = int(role != 0)
    use.is_copied = 0


@handles(events.product_starts)
@compiled
def check_product(worker: Worker, group: Warpgroup, product: PendingProduct) -> None:
    ins = worker.program.code[product.pc]
    if group.fences == 0:
        report(worker.launch, group.warps[0], ALL_LANES, NEVER_FENCED, product.pc)
    for member in range(GROUP_WARPS):
        warp = group.warps[member]
        uses = _uses_of(worker.launch, warp)
        if is_null(uses):
            return
        for index in range(count_of_a(ins)):
            _take_register(worker, warp, product, uses[registers_of_a(ins)[index].row], 0)
        for index in range(ins.result_count):
            _take_register(worker, warp, product, uses[ins.results[index].row], IS_ACCUMULATOR)

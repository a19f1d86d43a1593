"""Addresses that the machine can follow, but that the ISA forbids."""

from redlab.lockstep.engine.checks.exemptions import WIDENED_LOAD
from redlab.lockstep.engine.codes import COPIES, GLOBAL, SHARED, UPDATES
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import has_bit, is_aligned, lowest_bits
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import cause, report_address, report_in_full
from redlab.lockstep.engine.machine.memory.addressing import MISALIGNED, OUT_OF_BOUNDS
from redlab.lockstep.engine.machine.state import Access, Launch, Worker

ATOMIC_SPACE = cause("atomic in the wrong space")


@compiled
def _check_lanes(launch: Launch, access: Access) -> None:
    form = access.form
    warp = access.warp
    pc = access.pc
    has_unused_elements = form.used != lowest_bits(form.size * form.count)
    for lane in each(access.lanes):
        region = access.regions[lane]
        generic = access.addresses[lane]
        if not is_aligned(generic, form.align):
            report_address(launch, warp, 1 << lane, MISALIGNED, pc, region, generic)
        elif has_unused_elements and not has_bit(access.widened, lane):
            fault = report_in_full(
                launch, warp, 1 << lane, OUT_OF_BOUNDS, pc, 0, region, WIDENED_LOAD, 0
            )
            fault.address = generic
        if form.flags & UPDATES:
            space = buffer_of(access, lane).space
            is_allowed = space == GLOBAL or (space == SHARED and not form.is_global_only)
            if not is_allowed:
                report_address(launch, warp, 1 << lane, ATOMIC_SPACE, pc, region, generic)


@handles(events.accessed)
@inlined
def check_addresses(worker: Worker, access: Access) -> None:
    is_sound = access.is_simple or access.form.flags & COPIES  # a copy is checked at its issue
    if not is_sound or access.form.is_global_only:
        _check_lanes(worker.launch, access)

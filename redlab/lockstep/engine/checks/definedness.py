"""Report undefined values where they start to matter.

The machine carries undefined bits along with every value, as Memcheck does. Copying them and
computing with them is harmless. It is a fault when they steer the machine, or reach global memory.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import undefined_store_exemption
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.state import Access, Launch, Warp, Worker

UNDEFINED_USE = cause("undefined use")


@compiled
def _report(
    launch: Launch, warp: Warp, pc: int, lane: int, origin: int, use: int, exemption: int
) -> None:
    region = (origin >> codes.REGION_SHIFT) & codes.REGION_MASK
    birth = (origin >> codes.BIRTH_SHIFT) & codes.BIRTH_MASK
    born_at = origin & codes.PC_MASK
    fault = report_in_full(
        launch, warp, 1 << lane, UNDEFINED_USE, pc, born_at, region, exemption, birth
    )
    fault.origin = origin
    fault.use = use


@handles(events.undefined_used)
@compiled
def check_use(worker: Worker, warp: Warp, pc: int, lane: int, origin: int, use: int) -> None:
    _report(worker.launch, warp, pc, lane, origin, use, NOT_EXEMPT)


@compiled
def _check_element(worker: Worker, access: Access, element: int) -> None:
    values = access.stored[element]
    for lane in each(values.undefined & access.lanes):
        if buffer_of(access, lane).space != codes.GLOBAL:
            continue
        region = worker.device.regions[access.regions[lane]]
        origin = values.origins[lane]
        inside = access.addresses[lane] + element * access.form.size - region.start
        exemption = undefined_store_exemption(
            worker.device, region, inside, access.form.size, values.undefined_bits[lane], origin
        )
        thread = lane
        if access.form.issuers and not has_bit(access.form.issuers, lane):
            thread = lowest_lane(access.form.issuers)
        _report(
            worker.launch, access.warp, access.pc, thread, origin, codes.USED_IN_STORE, exemption
        )
        if exemption == NOT_EXEMPT:  # so that one fault is not reported again at each later use
            values.reported |= 1 << lane


@handles(events.accessed)
@inlined
def check_store(worker: Worker, access: Access) -> None:
    if access.form.flags & codes.WRITES:
        for element in range(access.form.count):
            if access.stored[element].undefined:
                _check_element(worker, access, element)

"""An mbarrier must be invalidated before its bytes hold anything else (PTX ISA 9.7.13.15)."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import MBARRIER_REUSE
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import pointer_to
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import MBARRIER_BYTES, Mbarrier, mbarriers_of
from redlab.lockstep.engine.machine.asynchronous.mbarriers import is_mark, is_valid
from redlab.lockstep.engine.machine.buffers import buffer_of, read
from redlab.lockstep.engine.machine.faults import Wording, cause, report_in_full
from redlab.lockstep.engine.machine.residency import block_at
from redlab.lockstep.engine.machine.state import Access, Launch, Worker

OVERWRITTEN = cause(
    "valid mbarrier overwritten",
    Wording(
        "barrier-divergence",
        "error",
        "{instruction} overwrites the mbarrier {place}, which is still valid",
        "invalidate it first, with mbarrier.inval",
    ),
)
_as_mbarrier = pointer_to(Mbarrier)


@compiled
def _check_lanes(launch: Launch, access: Access) -> None:
    width = access.form.size * access.form.count
    for lane in each(access.lanes):
        buffer = buffer_of(access, lane)
        if buffer.space != codes.SHARED:
            continue
        block = block_at(buffer.block)
        known = mbarriers_of(block)
        first = access.offsets[lane] // MBARRIER_BYTES
        last = (access.offsets[lane] + width - 1) // MBARRIER_BYTES
        for place in range(first, min(last + 1, known.place_count)):
            if known.by_place[place] == 0:
                continue
            mbarrier = _as_mbarrier(known.by_place[place])
            bits = read(buffer.data + MBARRIER_BYTES * place, MBARRIER_BYTES)
            if is_valid(mbarrier, block) and is_mark(bits):
                region = mbarrier.region
                fault = report_in_full(
                    launch,
                    access.warp,
                    1 << lane,
                    OVERWRITTEN,
                    access.pc,
                    0,
                    region,
                    MBARRIER_REUSE,
                    0,
                )
                fault.address = mbarrier.address


@handles(events.accessed)
@inlined
def check_overwrite(worker: Worker, access: Access) -> None:
    if worker.program.has_mbarriers and access.form.flags & codes.WRITES:
        if worker.program.code[access.pc].family != codes.MBARRIER:
            _check_lanes(worker.launch, access)

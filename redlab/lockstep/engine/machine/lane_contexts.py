"""Keep each lane's contexts: numbers that say by which calls and loop passes it came here."""

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.state import Warp

_SPREAD = 0x2545F4914F6CDD1D  # keeps the passes of one context clear of all others


@inlined
def context_row(warp: Warp, context: int) -> Ptr[int]:
    return warp.contexts + WARP_LANES * context


@compiled
def enter_context(warp: Warp, context: int, outer: int, pc: int, lanes: int) -> None:
    inner_row = context_row(warp, context)
    outer_row = context_row(warp, outer)
    for lane in each(lanes):
        inner_row[lane] = (outer_row[lane] + pc + 1) * _SPREAD


@inlined
def count_pass(warp: Warp, context: int, lanes: int) -> None:
    passes = context_row(warp, context)
    for lane in range(WARP_LANES):
        passes[lane] += (lanes >> lane) & 1

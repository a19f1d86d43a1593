"""A shuffle's `width` must be a power of two.

CUDA turns it into the segment mask `32 - width`. The ISA gives every mask a meaning, but only
those of the form 1..10..0 split the warp into runs of neighbours, so any other is a warning.
"""

from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each, equal_to, lanes_with, lowest_lane
from redlab.lockstep.engine.dialect.primitives import count_ones
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.faults import Wording, cause, report
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.state import Warp, Worker
from redlab.lockstep.engine.machine.synchronization.collectives import is_shuffle

ODD_WIDTH = cause(
    "shuffle width",
    Wording(
        "bad-mask",
        "warning",
        "{instruction} has a width that is not a power of two, which CUDA leaves undefined",
        "Round the width up to a power of two, and give the extra lanes the identity.",
    ),
)


@handles(events.collective_completes)
@compiled
def check_width(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    ins = worker.program.code[pc]
    if not is_shuffle(ins):
        return
    controls = row(warp, ins.sources[2].row)
    here = lanes & lanes_with(warp.pcs, pc)
    # Nearly always they all agree, and then the lowest lane stands for them.
    others = here & ~lanes_with(controls, controls[lowest_lane(here)])
    for lane in each(others | (1 << lowest_lane(here))):
        segment_mask = (controls[lane] >> 8) & (WARP_LANES - 1)
        width = WARP_LANES - segment_mask
        if count_ones(width) != 1:
            report(worker.launch, warp, here & equal_to(controls, controls[lane]), ODD_WIDTH, pc)
            return

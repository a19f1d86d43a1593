"""vprintf: keep the format's address and the arguments, for Python to print."""

from redlab.lockstep.codes import LOCAL
from redlab.lockstep.engine.addressing import region_number, usable_bytes
from redlab.lockstep.engine.heap import append, reserve
from redlab.lockstep.engine.registers import row
from redlab.lockstep.native.jit import compiled
from redlab.lockstep.native.lanes import each
from redlab.lockstep.native.primitives import below, copy_bytes, pointer_to, set_bytes
from redlab.lockstep.native.structs import size_of
from redlab.lockstep.state import PRINT_BYTES, Instruction, Machine, Printed, Warp

_PRINTED_BYTES = size_of(Printed)
_as_printed = pointer_to(Printed)


@compiled
def print_formatted(m: Machine, warp: Warp, ins: Instruction, lanes: int) -> None:
    for lane in each(lanes if reserve(m, m.printed, _PRINTED_BYTES, 32) else 0):
        printed = _as_printed(append(m.printed, _PRINTED_BYTES))
        set_bytes(printed, 0, _PRINTED_BYTES)
        printed.format, arguments = row(warp, ins.sources[0])[lane], row(warp, ins.sources[1])[lane]
        number = region_number(m, arguments)
        region = m.regions[number]
        inside, size = arguments - region.start, usable_bytes(m, warp, lane, number)
        if region.space == LOCAL and below(inside, size):
            source = warp.local.data + (lane * m.local_bytes + region.offset + inside)
            copy_bytes(printed.arguments, source, min(size - inside, PRINT_BYTES))

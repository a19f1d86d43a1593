"""ld"""

from redlab.lockstep.codes import OBSERVES, ROW_SINK
from redlab.lockstep.engine.addressing import as_buffer, read, resolve
from redlab.lockstep.engine.hints import note_poll
from redlab.lockstep.engine.log import trace
from redlab.lockstep.engine.races import track
from redlab.lockstep.engine.registers import RESULT, extended, set_from_scratch
from redlab.lockstep.engine.releases import observe
from redlab.lockstep.engine.traffic import count_traffic
from redlab.lockstep.engine.unwritten import load_undefined
from redlab.lockstep.native.jit import inlined
from redlab.lockstep.native.lanes import each
from redlab.lockstep.native.primitives import address, trailing_zeros
from redlab.lockstep.state import Machine, Warp


@inlined
def load(m: Machine, warp: Warp, pc: int, lanes: int) -> None:
    ins, scratch = m.code[pc], m.scratch
    valid = resolve(m, warp, pc, lanes)
    if valid:
        count_traffic(m, pc, valid)
        if ins.order & OBSERVES:
            if ins.results[0] != ROW_SINK:
                note_poll(m, warp, ins, valid, trailing_zeros(valid))
            for lane in each(valid if m.chains.count else 0):
                location = address(as_buffer(scratch.buffers[lane]).data) + scratch.offsets[lane]
                observe(m, warp, lane, ins, location)
        track(m, warp, pc, valid, ins.access)
    for lane in each(lanes & ~valid):
        scratch.values[lane] = 0
    size = ins.size
    for element in range(ins.count):
        undefined, skip = 0, element * size
        for lane in each(valid):
            buffer, offset = as_buffer(scratch.buffers[lane]), scratch.offsets[lane] + skip
            value = read(buffer.data + offset, size)
            bits = read(buffer.undefined + offset, size) if address(buffer.undefined) else 0
            if bits:
                value = load_undefined(m, lane, pc, skip, value, bits)
                scratch.bits[lane] = extended(ins, RESULT, bits)
                undefined |= 1 << lane
            scratch.values[lane] = extended(ins, RESULT, value)
        set_from_scratch(m, warp, ins.results[element], lanes, undefined)
        if m.max_events and element == 0:
            trace(m, warp, pc, lanes, scratch.values, scratch.addresses, undefined)

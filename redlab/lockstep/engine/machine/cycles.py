"""What `%clock` and `%globaltimer` read: a warp's steps, and the cycles that it has skipped.

A warp that keeps looking at the clock and uses no memory can only be waiting for time to pass, so
its clock runs ever faster. A loop that also polls memory keeps the slow clock, or its timeout would
end before other warps had their turn.
"""

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.machine.state import Warp

_PATIENCE = 8  # looks. A kernel that only times its own arithmetic takes fewer
_OVERSHOOT_SHIFT = 3  # a wait lasts at most an eighth too long
_LONGEST_SKIP = 1 << 26  # so that a difference of two 32-bit readings does not miss its limit


@inlined
def read_clock(warp: Warp) -> int:
    now = warp.steps + warp.skipped_cycles
    if warp.idle_looks == 0:
        warp.idle_since = now
    warp.idle_looks += 1
    if warp.idle_looks > _PATIENCE:
        warp.skipped_cycles += min((now - warp.idle_since) >> _OVERSHOOT_SHIFT, _LONGEST_SKIP)
    return warp.steps + warp.skipped_cycles

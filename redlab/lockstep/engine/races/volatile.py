"""The two idioms, besides polling, in which unordered volatile accesses only warn."""

from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.codes import CROWDED, GLOBAL, SIZE, STRONG, VOLATILE, WARP_LANES, WRITES
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each, fill, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit
from redlab.lockstep.engine.machine.memory.stores import sharing_address
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.detector import Detector, Record, WarpOrder, WordAccess
from redlab.lockstep.engine.races.order.happens_before import tick
from redlab.lockstep.engine.races.order.hints import LACKS_ACQUIRE, missing_fences


@compiled
def note_volatile_lanes(races: Detector, warp: WarpOrder, lanes: int) -> None:
    """Note which lanes make a volatile access, and when those of the one before parted."""
    if lanes == warp.volatile_lanes:
        return
    now = tick(races, warp)
    for lane in each(warp.volatile_lanes):
        fill(warp.parted + WARP_LANES * lane, now, warp.volatile_lanes)
    warp.volatile_lanes = lanes


@compiled
def crowded_lanes(access: Access) -> int:
    """The lanes of a store that share their address with another."""
    crowded = 0
    while access.overwritten & ~crowded:
        crowded |= sharing_address(access, lowest_lane(access.overwritten & ~crowded))
    return crowded


@compiled
def outside_tail(current: WordAccess, theirs: int, earlier: Record, others: int) -> int:
    """The lanes of an earlier record of the same warp whose race is no part of a volatile tail.

    In a tail, each lane writes a word of its own, and lanes run together: both took part in the
    earlier access, in the current one, or in a volatile access between them.
    """
    warp = current.warp
    either_is_crowded = ((current.kind | theirs) & CROWDED) != 0
    if either_is_crowded or not exemptions.is_volatile_hand_over(current.kind, theirs):
        return others
    for other in each(others):
        were_together = earlier.time < warp.parted[WARP_LANES * current.lane + other]
        if were_together or has_bit(warp.volatile_lanes, other):
            others &= ~(1 << other)
    return others


@compiled
def reads_after_signal(
    races: Detector, access: Access, current: WordAccess, theirs: int, earlier: Record, others: int
) -> bool:
    """Whether a volatile read of a strong write lacks nothing but the reader's fence.

    The writer has fenced and signalled, and this thread, or one behind a barrier, saw the signal.
    """
    is_volatile_read = (current.kind & (VOLATILE | WRITES)) == VOLATILE
    is_same_scalar = (theirs & STRONG) != 0 and (theirs & SIZE) == (current.kind & SIZE)
    if not (is_volatile_read and is_same_scalar and current.buffer.space == GLOBAL):
        return False
    for other in each(others):
        if missing_fences(races, access.warp.block, current, earlier, other) != LACKS_ACQUIRE:
            return False
    return True

"""Guess which side of a race lacks its fence. This shapes the advice, never the verdict."""

from redlab.lockstep.codes import (
    ACQUIRES,
    LACKS_ACQUIRE,
    LACKS_RELEASE,
    NARROW_ACQUIRE,
    NARROW_RELEASE,
    RELEASES,
)
from redlab.lockstep.engine.heap import scramble
from redlab.lockstep.engine.order import is_own_block
from redlab.lockstep.engine.releases import IN_BLOCK, IN_DEVICE, scope_of
from redlab.lockstep.native.jit import compiled, inlined
from redlab.lockstep.native.primitives import address
from redlab.lockstep.state import Instruction, Machine, Record, Warp


@inlined
def _region_bit(region: int) -> int:
    return 1 << (region & 63)


@compiled
def note_poll(m: Machine, warp: Warp, ins: Instruction, lanes: int, lane: int) -> None:
    """A strong read whose value is used."""
    warp.polled = warp.polled or scramble(m.scratch.addresses[lane])
    warp.observers |= lanes
    warp.block.polled |= _region_bit(m.scratch.regions[lane])
    warp.block.fenced = 1 + scope_of(ins) if ins.order & ACQUIRES else 0


@compiled
def note_signal(m: Machine, warp: Warp, ins: Instruction, lane: int) -> None:
    """A strong write."""
    signal = m.signals[warp.block.number % m.signal_count]
    signal.time = warp.now
    signal.regions |= _region_bit(m.scratch.regions[lane])
    for scope in range(2 if address(warp.threads) else 0):
        is_release = ins.order & RELEASES != 0 and scope <= scope_of(ins)
        time = warp.now if is_release else warp.threads[lane].fences[scope].time
        signal.fence_time[scope] = max(signal.fence_time[scope], time)


@compiled
def missing_fences(m: Machine, warp: Warp, earlier: Record) -> int:
    signal = m.signals[earlier.warp // m.block_warps % m.signal_count]
    if signal.time < earlier.time or signal.regions & warp.block.polled == 0:
        return 0
    needed = IN_BLOCK if is_own_block(m, warp, earlier) else IN_DEVICE
    lacks = 0
    if signal.fence_time[needed] <= earlier.time:
        lacks |= NARROW_RELEASE if signal.fence_time[IN_BLOCK] > earlier.time else LACKS_RELEASE
    if warp.block.fenced <= needed:
        lacks |= NARROW_ACQUIRE if warp.block.fenced else LACKS_ACQUIRE
    return lacks

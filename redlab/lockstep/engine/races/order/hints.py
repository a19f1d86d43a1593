"""Say which side of a race lacks its fence. This shapes the advice.

Only `LACKS_ACQUIRE` alone can change a verdict (see volatile.py), and that answer rests on clocks.

Each thread keeps its last few *polls*: strong reads whose values decided something. Each block
keeps its last few *signals*: strong writes. If the later thread's block polled a location that the
earlier one's signalled after its access, then the two meant to hand over.
"""

from redlab.lockstep.engine.codes import ACQUIRES
from redlab.lockstep.engine.dialect.heap import find
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import address, is_null, pointer_to
from redlab.lockstep.engine.dialect.structs import Ptr, size_of
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Block
from redlab.lockstep.engine.races.clocks import join
from redlab.lockstep.engine.races.detector import (
    POLLS_KEPT,
    SIGNALS_KEPT,
    WORD_BYTES,
    Detector,
    Poll,
    Record,
    Signal,
    WarpOrder,
    WordAccess,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    is_own_block,
    require_threads,
    scope_between,
    scope_of,
    unknown_in,
)
from redlab.lockstep.engine.races.order.releases import RELEASED, near_subkey, start_of
from redlab.lockstep.engine.races.order.sequential import gained_by_fence
from redlab.lockstep.engine.races.order.snapshots import (
    IN_BLOCK,
    NOT_SEQUENTIAL,
    SEQUENTIAL_IN_DEVICE,
)

# Flags in Fault.lacks
LACKS_RELEASE = 1
NARROW_RELEASE = 2
LACKS_BARRIER_BEFORE = 4
LACKS_ACQUIRE = 8
NARROW_ACQUIRE = 16
LACKS_BARRIER_AFTER = 32

_NO_SIGNAL = -1
_SIGNALLING_BLOCKS = 1 << 14  # blocks share the room for signals, modulo this
_SIGNAL_BYTES = size_of(Signal)
_as_signal = pointer_to(Signal)
_as_poll = pointer_to(Poll)


@inlined
def signals_bytes(blocks: int) -> int:
    return min(blocks, _SIGNALLING_BLOCKS) * SIGNALS_KEPT * _SIGNAL_BYTES


@inlined
def _signals_of(races: Detector, block_number: int) -> Ptr[Signal]:
    return races.grid.signals + SIGNALS_KEPT * (block_number % _SIGNALLING_BLOCKS)


@compiled
def note_signal(races: Detector, warp: WarpOrder, lane: int, location: int) -> None:
    """Keep a strong write, in place of the block's last one there or else of its oldest."""
    signals = _signals_of(races, warp.block.number)
    signal = signals[0]
    for index in range(SIGNALS_KEPT):
        if signals[index].location == location:
            signal = signals[index]
            break
        if signals[index].time < signal.time:
            signal = signals[index]
    signal.location = location
    signal.time = warp.now
    signal.warp = warp.number
    signal.lane = lane
    signal.block_epoch = warp.block.epoch
    signal.warp_epoch = warp.epoch


@compiled
def note_poll(races: Detector, warp: WarpOrder, lane: int, form: AccessForm, location: int) -> Poll:
    """Keep a poll, and return it for the caller to complete. Null if memory has run out."""
    if not require_threads(races, warp):
        return _as_poll(0)
    polls = warp.threads[lane].polls
    poll = polls[0]
    for index in range(POLLS_KEPT):
        if polls[index].location == location:
            poll = polls[index]
            break
        if polls[index].time < poll.time:
            poll = polls[index]
    poll.location = location
    poll.time = races.grid.time
    poll.fence_scopes = scope_of(races, form.flags) + 1 if form.order & ACQUIRES else 0
    return poll


@compiled
def _signal_after(races: Detector, earlier: Record, location: int) -> Signal:
    """The signal that the earlier access's block has since given at a location, or null."""
    number = earlier.warp // races.shape.block_warps
    signals = _signals_of(races, number)
    for index in range(SIGNALS_KEPT):
        signal = signals[index]
        is_theirs = signal.warp // races.shape.block_warps == number
        if is_theirs and signal.location == location and signal.time >= earlier.time:
            return signal
    return _as_signal(0)


@compiled
def _is_released(
    races: Detector, current: WordAccess, clock: int, earlier: Record, lane: int
) -> bool:
    """Whether a fence that acquired this clock would order one lane of an earlier record."""
    past = join(races.clocks, clock, gained_by_fence(races.clocks, clock, True))
    return unknown_in(races, current.buffer, past, earlier, 1 << lane) == 0


@compiled
def _releasing_side(
    races: Detector, current: WordAccess, poll: Poll, earlier: Record, lane: int
) -> int:
    """What the side of this lane of an earlier record lacks, or _NO_SIGNAL."""
    if _is_released(races, current, poll.offered, earlier, lane):
        return 0
    signal = _signal_after(races, earlier, poll.location)
    saw_later_write = poll.writer == earlier.warp and poll.written_at >= earlier.time
    if is_null(signal) and not saw_later_write:
        return _NO_SIGNAL
    near = find(
        races.grid.locations, poll.location, near_subkey(earlier.warp // races.shape.block_warps)
    )
    if not is_null(near) and _is_released(races, current, near.clocks[RELEASED], earlier, lane):
        return _NO_SIGNAL if is_own_block(races, current.warp, earlier.warp) else NARROW_RELEASE
    if not is_null(signal) and earlier.time >= signal.block_epoch:
        is_ordered = signal.lane == lane or earlier.time < signal.warp_epoch
        if not (signal.warp == earlier.warp and is_ordered):
            return LACKS_BARRIER_BEFORE
    return LACKS_RELEASE


@compiled
def _acquiring_side(
    races: Detector, current: WordAccess, poller: WarpOrder, lane: int, poll: Poll, needed: int
) -> int:
    """What is missing between this lane's poll and the current access. `needed` is a scope."""
    scopes = poll.fence_scopes
    warp = current.warp
    is_after = poll.time < warp.block.epoch
    if poller.number == warp.number:
        is_after |= lane == current.lane or poll.time < warp.epoch
    if not is_null(warp.threads):  # a fence.sc also serves behind a barrier
        latest = warp.threads[current.lane].fences[IN_BLOCK]
        is_behind_barrier = poll.time < max(latest.block_epoch, latest.warp_epoch)
        if latest.sc_scope != NOT_SEQUENTIAL and is_behind_barrier:
            is_wide = latest.sc_scope == SEQUENTIAL_IN_DEVICE
            scopes = max(scopes, races.shape.widest_scope + 1 if is_wide else 1)
    lacks = 0 if is_after else LACKS_BARRIER_AFTER
    if scopes <= needed:
        lacks |= NARROW_ACQUIRE if scopes else LACKS_ACQUIRE
    return lacks


@compiled
def missing_fences(
    races: Detector, block: Block, current: WordAccess, earlier: Record, earlier_lane: int
) -> int:
    """The flags for what a race lacks, or 0 if no hand-over was meant. `current` is in `block`."""
    needed = scope_between(races, current.warp, earlier.warp)
    racing = address(current.buffer.data) + WORD_BYTES * current.word
    best = 0
    best_rank = -1
    for index in range(block.warp_count):
        poller = warp_order(block.warps[index])
        if is_null(poller.threads):
            continue
        for lane in each(poller.present):
            for slot in range(POLLS_KEPT):
                poll = poller.threads[lane].polls[slot]
                is_the_racing_word = abs(start_of(poll.location) - racing) < WORD_BYTES
                if poll.time < earlier.time or is_the_racing_word:
                    continue
                releasing = _releasing_side(races, current, poll, earlier, earlier_lane)
                if releasing == _NO_SIGNAL:
                    continue
                acquiring = _acquiring_side(races, current, poller, lane, poll, needed)
                # The hand-over that came closest to working is the one that was meant.
                is_own = poller.number == current.warp.number and lane == current.lane
                rank = 4 * int(releasing == 0) + 2 * int(is_own) + int(acquiring == 0)
                if rank > best_rank:
                    best = (releasing | acquiring) or LACKS_ACQUIRE
                    best_rank = rank
    return best

"""Keep the list of records in a History short, without losing one that could still race.

The package's docstring says why each way of dropping a record is sound.
"""

from redlab.lockstep.engine.codes import (
    ALL_LANES,
    COPIES,
    MAX_ACCESS_BYTES,
    SHARED,
    STRONG,
    WARP_LANES,
    WRITES,
)
from redlab.lockstep.engine.dialect.debugging import ensure
from redlab.lockstep.engine.dialect.heap import append, reserve
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import fill
from redlab.lockstep.engine.dialect.primitives import copy_bytes, has_bit, pointer_to
from redlab.lockstep.engine.dialect.structs import size_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.races.detector import (
    WORD_BYTES,
    Detector,
    History,
    Record,
    WarpOrder,
    WordAccess,
)
from redlab.lockstep.engine.races.order.happens_before import (
    is_own_block,
    unordered_with_block,
    unordered_with_lane,
)

# History.flags
MIXED_VALUES = 1  # it holds stores of several values
MANY_BLOCKS = 2  # it holds records of several blocks
LATEST = 4  # its newest record is the latest write to its bytes

_HISTORY_BYTES = size_of(History)
RECORD_BYTES = size_of(Record)
# Two new items for each word of each lane
_MOST_PER_ACCESS = 2 * WARP_LANES * (MAX_ACCESS_BYTES // WORD_BYTES + 1)
_LEAST_CREDIT = 8
_PRUNING_REACH = 4096  # how many of the newest records one pruning may keep before it stops

as_history = pointer_to(History)
_as_record = pointer_to(Record)


@inlined
def record_at(races: Detector, number: int) -> Record:
    ensure(0 < number < races.pools.records.count, "no such record")
    return _as_record(races.pools.records.items)[number]


@inlined
def history_at(races: Detector, number: int) -> History:
    ensure(0 < number < races.pools.histories.count, "no such history")
    return as_history(races.pools.histories.items)[number]


@inlined
def reserve_for_access(races: Detector) -> bool:
    """Make room for all that one access can add. Returns False if memory has run out."""
    has_records = reserve(races.heap, races.pools.records, RECORD_BYTES, _MOST_PER_ACCESS)
    return has_records and reserve(
        races.heap, races.pools.histories, _HISTORY_BYTES, _MOST_PER_ACCESS
    )


@inlined
def _drop_older(races: Detector, record: Record) -> None:
    number = record.older
    dropped = record_at(races, number)
    record.older = dropped.older
    dropped.older = races.pools.records.unused
    races.pools.records.unused = number


@inlined
def clear(races: Detector, history: History) -> None:
    while history.newest.older:
        _drop_older(races, history.newest)
    history.newest.lanes = 0
    history.flags = 0


@inlined
def begin(history: History, kind: int, key: int) -> None:
    """Give an empty history its class. The caller fills in the newest record."""
    history.kind = kind
    history.key = key
    history.credit = _LEAST_CREDIT
    history.flags = 0
    history.updates = 0


@inlined
def count_update(races: Detector, history: History) -> None:
    """Count one more atomic on a history's word."""
    history.updates += 1
    races.atomic_peak = max(races.atomic_peak, history.updates)


@inlined
def _pooled_copy(races: Detector, record: Record) -> int:
    number = races.pools.records.unused
    if number:
        races.pools.records.unused = record_at(races, number).older
    else:
        number = append(races.pools.records)
    copy_bytes(record_at(races, number), record, RECORD_BYTES)
    return number


@compiled
def merge_into(races: Detector, target: History, source: History) -> None:
    """Move the source's records to the front of a history of mixed values."""
    oldest = source.newest
    while oldest.older:
        oldest = record_at(races, oldest.older)
    oldest.older = _pooled_copy(races, target.newest)
    warps = races.shape.block_warps
    is_same_block = source.newest.warp // warps == target.newest.warp // warps
    if source.flags & MANY_BLOCKS or not is_same_block:
        target.flags |= MANY_BLOCKS
    target.mixed_until = max(source.newest.time, target.mixed_until)
    copy_bytes(target.newest, source.newest, RECORD_BYTES)
    target.updates += 1  # so that search.py sees a change, even if the newest record looks the same
    source.newest.older = 0
    source.newest.lanes = 0
    source.flags = 0


@compiled
def _prune_sequence(races: Detector, record: Record) -> None:
    """Drop a sequence's writes that two later ones, from different blocks, follow.

    With no release between blocks, a later access is ordered after one of those two only if it has
    observed it, and then it has observed the earlier ones too.
    """
    sequence = record.sequence
    block = record.warp // races.shape.block_warps
    while record.older and record.warp // races.shape.block_warps == block:
        record = record_at(races, record.older)
    if record.sequence == sequence and record.time >= races.grid.epoch:
        while record.older and record_at(races, record.older).sequence == sequence:
            _drop_older(races, record)


@compiled
def prune(races: Detector, warp: WarpOrder, history: History) -> None:
    """Drop this block's records that a newer one, by the same lanes or after a barrier, covers."""
    covered = races.scratch.covered
    newest = history.newest
    block = warp.block
    fill(covered, 0, ALL_LANES)
    if newest.sequence and not races.kernel.has_device_releases:
        _prune_sequence(races, newest)
    follows_barrier = is_own_block(races, warp, newest.warp) and newest.time >= block.epoch
    record = newest
    kept = 0
    while record.older and kept < _PRUNING_REACH:
        if is_own_block(races, warp, record.warp):
            covered[record.warp - block.first_warp] |= record.lanes
        older = record_at(races, record.older)
        if is_own_block(races, warp, older.warp):
            is_stale = follows_barrier and older.time < block.epoch
            older.lanes &= 0 if is_stale else ~covered[older.warp - block.first_warp]
        if older.lanes:
            record = older
            kept += 1
        else:
            _drop_older(races, record)
    history.credit = max(kept, _LEAST_CREDIT)


@inlined
def global_horizon(races: Detector) -> int:
    return 0 if races.kernel.keeps_global_records else races.grid.epoch


@inlined
def horizon_of(races: Detector, warp: WarpOrder, buffer: Buffer) -> int:
    """The time before which no access to this buffer can race any more.

    It is the last barrier of all who can reach the buffer. But no barrier protects a non-coherent
    read or a bulk copy, and a block's does not hold back the rest of its cluster.
    """
    if buffer.space == SHARED:
        return warp.block.horizon
    return global_horizon(races)


@inlined
def is_live(history: History, horizon: int) -> bool:
    """Whether a history has any record that can still race."""
    latest = history.mixed_until if history.flags & MIXED_VALUES else history.newest.time
    return history.newest.lanes != 0 and latest >= horizon


@inlined
def add_sibling(races: Detector, last: History) -> History:
    last.sibling = append(races.pools.histories)
    return history_at(races, last.sibling)


@inlined
def new_word_access(races: Detector, warp: WarpOrder, pc: int, time: int) -> WordAccess:
    """A WordAccess that lasts until the next is made. The caller gives it a lane and a word."""
    current = races.scratch.word_access
    current.warp = warp
    current.pc = pc
    current.time = time
    current.sequence = 0
    current.observes = 0
    current.co_readers = 0
    current.conflicting = 0
    return current


@inlined
def is_simultaneous(record: Record, current: WordAccess) -> bool:
    """Whether a record is of the same warp and time as the current access."""
    return record.warp == current.warp.number and record.time == current.time


@inlined
def stamp(record: Record, current: WordAccess) -> None:
    """Make a record describe the current access."""
    record.warp = current.warp.number
    record.lanes = 1 << current.lane
    record.time = current.time
    record.pc = current.pc
    record.sequence = current.sequence


@inlined
def is_saturated(races: Detector, history: History) -> bool:
    """Whether whoever comes next is in another block than some record, and so unordered with it."""
    writes_strongly = (history.kind & (STRONG | WRITES)) == (STRONG | WRITES)
    is_observable = races.kernel.has_sequences and writes_strongly
    return (history.flags & MANY_BLOCKS) != 0 and not (
        races.kernel.has_device_releases or is_observable
    )


@inlined
def _can_stand_for(races: Detector, current: WordAccess, record: Record) -> bool:
    """Whether the current strong access may take the place of a record that is ordered before it.

    A later access of block scope would race with another block's record, but not with this one.
    """
    return not races.kernel.has_narrow_scope or is_own_block(races, current.warp, record.warp)


@inlined
def _is_observed(races: Detector, current: WordAccess, record: Record) -> bool:
    return record.sequence == current.sequence and _can_stand_for(races, current, record)


@inlined
def remember(races: Detector, current: WordAccess, history: History) -> None:
    """Add an access to a history of its own class."""
    newest = history.newest
    warp = current.warp
    if newest.time < races.grid.epoch:
        clear(races, history)
    elif is_saturated(races, history):
        return
    elif current.observes and _is_observed(races, current, newest):
        # An atomic stands for the writes that it observes: whatever follows it follows them too.
        newest.lanes = 0
        while newest.older and _is_observed(races, current, record_at(races, newest.older)):
            _drop_older(races, newest)
    elif is_simultaneous(newest, current) and newest.sequence == current.sequence:
        if newest.pc == current.pc:
            newest.lanes |= 1 << current.lane
        if has_bit(newest.lanes, current.lane):
            return
    # Others follow a copy through its sequence, and so need not follow what its first waiter did.
    if newest.lanes and not (current.sequence and history.kind & COPIES):
        newest.lanes = unordered_with_block(races, warp, current.buffer, newest)
        if not history.kind & STRONG or _can_stand_for(races, current, newest):
            newest.lanes = unordered_with_lane(
                races, warp, current.lane, current.buffer, newest, newest.lanes
            )
    if (newest.lanes or newest.older) and not is_own_block(races, warp, newest.warp):
        history.flags |= MANY_BLOCKS
    if newest.lanes:
        newest.older = _pooled_copy(races, newest)
        history.credit -= 1
    stamp(newest, current)
    if history.credit == 0:
        prune(races, warp, history)

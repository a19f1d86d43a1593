"""Keep the list of records in a History short, without losing one that could still race.

The package's docstring says why each way of dropping a record is sound.
"""

from redlab.lockstep.engine.codes import (
    ALL_LANES,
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
    LINE_STRIPES,
    LINE_WORDS,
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
_RECORD_BYTES = size_of(Record)
# Two new items for each word of each lane, and one for each byte of a line's stripes
_MOST_PER_ACCESS = 2 * WARP_LANES * (MAX_ACCESS_BYTES // WORD_BYTES + 1)
_MOST_PER_ACCESS += LINE_STRIPES * LINE_WORDS * WORD_BYTES
_LEAST_CREDIT = 8
_PRUNING_REACH = 4096

as_history = pointer_to(History)
_as_record = pointer_to(Record)


@inlined
def record_at(races: Detector, number: int) -> Record:
    ensure(0 < number < races.records.count, "no such record")
    return _as_record(races.records.items)[number]


@inlined
def history_at(races: Detector, number: int) -> History:
    ensure(0 < number < races.histories.count, "no such history")
    return as_history(races.histories.items)[number]


@inlined
def reserve_for_access(races: Detector) -> bool:
    has_records = reserve(races.heap, races.records, _RECORD_BYTES, _MOST_PER_ACCESS)
    return has_records and reserve(races.heap, races.histories, _HISTORY_BYTES, _MOST_PER_ACCESS)


@inlined
def _drop_older(races: Detector, record: Record) -> None:
    number = record.older
    dropped = record_at(races, number)
    record.older = dropped.older
    dropped.older = races.records.unused
    races.records.unused = number


@inlined
def clear(races: Detector, history: History) -> None:
    while history.newest.older:
        _drop_older(races, history.newest)
    history.newest.lanes = history.flags = 0


@inlined
def begin(history: History, kind: int, key: int) -> None:
    """Give an empty history its class. The caller fills in the newest record."""
    history.kind = kind
    history.key = key
    history.credit = _LEAST_CREDIT
    history.flags = history.updates = 0


@inlined
def _pooled_copy(races: Detector, record: Record) -> int:
    number = races.records.unused
    if number:
        races.records.unused = record_at(races, number).older
    else:
        number = append(races.records)
    copy_bytes(record_at(races, number), record, _RECORD_BYTES)
    return number


@compiled
def merge_into(races: Detector, target: History, source: History) -> None:
    """Move the source's records to the front of a history of mixed values."""
    oldest = source.newest
    while oldest.older:
        oldest = record_at(races, oldest.older)
    oldest.older = _pooled_copy(races, target.newest)
    warps = races.block_warps
    if source.flags & MANY_BLOCKS or source.newest.warp // warps != target.newest.warp // warps:
        target.flags |= MANY_BLOCKS
    target.mixed_until = max(source.newest.time, target.mixed_until)
    copy_bytes(target.newest, source.newest, _RECORD_BYTES)
    source.newest.older = source.newest.lanes = source.flags = 0


@compiled
def _prune_sequence(races: Detector, record: Record) -> None:
    """Drop a sequence's writes that two later ones, from different blocks, follow.

    With no release between blocks, a later access is ordered after one of those two only if it has
    observed it, and then it has observed the earlier ones too.
    """
    sequence = record.sequence
    block = record.warp // races.block_warps
    while record.older and record.warp // races.block_warps == block:
        record = record_at(races, record.older)
    if record.sequence == sequence and record.time >= races.epoch:
        while record.older and record_at(races, record.older).sequence == sequence:
            _drop_older(races, record)


@compiled
def prune(races: Detector, warp: WarpOrder, history: History) -> None:
    """Drop this block's records that a newer one, by the same lanes or after a barrier, covers."""
    covered = races.covered
    newest = history.newest
    block = warp.block
    fill(covered, 0, ALL_LANES)
    if newest.sequence and not races.has_device_releases:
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
            kept = kept + 1
        else:
            _drop_older(races, record)
    history.credit = max(kept, _LEAST_CREDIT)


@inlined
def horizon_of(races: Detector, warp: WarpOrder, buffer: Buffer) -> int:
    """No access to this buffer from before this time can race any more.

    It is the last barrier of all who can reach the buffer. But no barrier protects a non-coherent
    read or a bulk copy, and a block's does not hold back the rest of its cluster.
    """
    if buffer.space == SHARED:
        return warp.block.horizon
    return 0 if races.keeps_global_records else races.epoch


@inlined
def is_live(history: History, horizon: int) -> bool:
    latest = history.mixed_until if history.flags & MIXED_VALUES else history.newest.time
    return history.newest.lanes != 0 and latest >= horizon


@inlined
def add_sibling(races: Detector, last: History) -> History:
    last.sibling = append(races.histories)
    return history_at(races, last.sibling)


@inlined
def stamp(record: Record, current: WordAccess) -> None:
    record.warp = current.warp.number
    record.lanes = 1 << current.lane
    record.time = current.warp.now
    record.pc = current.pc
    record.sequence = current.sequence


@inlined
def is_saturated(races: Detector, history: History) -> bool:
    """Whether whoever comes next is in another block than some record, and so unordered with it."""
    is_observable = races.has_sequences and (history.kind & (STRONG | WRITES)) == (STRONG | WRITES)
    return (history.flags & MANY_BLOCKS) != 0 and not (races.has_device_releases or is_observable)


@inlined
def _can_stand_for(races: Detector, current: WordAccess, record: Record) -> bool:
    """An access of narrow scope here would race with another block's strong access, but not with ours."""
    return not races.has_narrow_scope or is_own_block(races, current.warp, record.warp)


@inlined
def _is_observed(races: Detector, current: WordAccess, record: Record) -> bool:
    return record.sequence == current.sequence and _can_stand_for(races, current, record)


@inlined
def remember(races: Detector, current: WordAccess, history: History) -> None:
    """Add an access to a history of its own class."""
    newest = history.newest
    warp = current.warp
    if newest.time < races.epoch:
        clear(races, history)
    elif is_saturated(races, history):
        return
    elif current.observes and _is_observed(races, current, newest):
        # An atomic stands for the writes that it observes: whatever follows it follows them too.
        newest.lanes = 0
        while newest.older and _is_observed(races, current, record_at(races, newest.older)):
            _drop_older(races, newest)
    elif (
        newest.warp == warp.number
        and newest.time == warp.now
        and newest.sequence == current.sequence
    ):
        if newest.pc == current.pc:
            newest.lanes |= 1 << current.lane
        if has_bit(newest.lanes, current.lane):
            return
    if newest.lanes:
        newest.lanes = unordered_with_block(races, warp, newest)
        if not history.kind & STRONG or _can_stand_for(races, current, newest):
            newest.lanes = unordered_with_lane(races, warp, current.lane, newest, newest.lanes)
    if (newest.lanes or newest.older) and not is_own_block(races, warp, newest.warp):
        history.flags |= MANY_BLOCKS
    if newest.lanes:
        newest.older = _pooled_copy(races, newest)
        history.credit -= 1
    stamp(newest, current)
    if history.credit == 0:
        prune(races, warp, history)

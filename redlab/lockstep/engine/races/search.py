"""Judge one access against one history, and report the records that it races with (PTX ISA 8.7)."""

from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.codes import (
    COPIES,
    INVALIDATE,
    MBARRIER,
    NARROW_SCOPES,
    SHARED,
    SIZE,
    STRONG,
    TRUSTS,
    VOLATILE,
    WARP_LANES,
    WRITES,
)
from redlab.lockstep.engine.dialect.heap import scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, has_bit
from redlab.lockstep.engine.machine.buffers import read
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.residency import block_at
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.detector import (
    KNOWN_HISTORIES,
    WORD_BYTES,
    Detector,
    History,
    Record,
    WarpOrder,
    WordAccess,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    is_own_block,
    scope_between,
    scope_of,
    unordered_with_block,
    unordered_with_lane,
)
from redlab.lockstep.engine.races.order.hints import missing_fences
from redlab.lockstep.engine.races.shadow.histories import MANY_BLOCKS, MIXED_VALUES, record_at
from redlab.lockstep.engine.races.volatile import outside_tail, reads_after_signal

RACE = cause("race")
# Flags in Fault.lacks, beside those of hints.py
NARROW_ACCESS = 1 << 8
OTHER_SIZE = 1 << 9
READS_NONCOHERENTLY = 1 << 10
VALUE_KNOWN = 1 << 11  # memory still holds the earlier access's value
IN_FLIGHT = 1 << 12  # the earlier access is a copy that no thread has seen complete
LACKS_PROXY_FENCE = 1 << 13

_MOST_REPORTS = 8  # for one access against one history
# These depend only on the two classes, and so hold for a whole history or for none of it.
_BY_CLASS = (
    exemptions.SAME_BITS,
    exemptions.DRIVER_SCRATCH,
    exemptions.WIDENED_LOAD,
    exemptions.CAS_SEED,
)
_BY_WARP = (exemptions.MBARRIER_TEARDOWN, exemptions.SHUFFLE_BETWEEN, exemptions.VOLATILE_IN_WARP)


@inlined
def _are_atomic(kind: int, other: int) -> bool:
    """Only strong accesses of equal size are atomic to each other."""
    return (kind & other & STRONG) != 0 and (kind & SIZE) == (other & SIZE)


@inlined
def can_race(races: Detector, kind: int, other: int, scope: int) -> bool:
    """For two unordered accesses to the same bytes, of which one writes, that this scope holds."""
    if not _are_atomic(kind, other) or kind & other & VOLATILE or (kind | other) & TRUSTS:
        return True
    return scope > scope_of(races, kind | other)


@compiled
def report_race(
    races: Detector, access: Access, earlier: Record, others: int, exemption: int, lacks: int
) -> None:
    """Between the current access and the lanes `others` of an earlier record."""
    current = races.current
    size = access.form.size
    lane = current.lane
    variant = 0
    if races.reports_each_word:
        variant = 16 * current.word
        if current.buffer.space == SHARED:
            variant += 1 + block_at(current.buffer.block).number
    fault = report_in_full(
        races.launch,
        access.warp,
        1 << lane,
        RACE,
        access.pc,
        earlier.pc,
        access.regions[lane],
        exemption,
        variant,
    )
    if fault.count == 0:
        return
    fault.other_thread = earlier.warp * WARP_LANES + lowest_lane(others)
    fault.lacks = lacks | missing_fences(races, access.warp.block, earlier, lowest_lane(others))
    skip = max(WORD_BYTES * current.word - access.offsets[lane], 0)
    element = skip // size
    fault.address = access.addresses[lane] + (skip if races.reports_each_word else element * size)
    if access.form.flags & COPIES:  # its values are not known yet
        return
    in_memory = read(current.buffer.data + (access.offsets[lane] + element * size), size)
    fault.values[0] = access.stored[element].bits[lane] if access.form.flags & WRITES else in_memory
    fault.values[1] = in_memory


@compiled
def _not_met(warp: WarpOrder, lane: int, earlier: Record, others: int) -> int:
    """The lanes that have shared no shuffle, vote or redux with this one since their access."""
    for other in each(others):
        if earlier.time < max(warp.all_met, warp.met[WARP_LANES * lane + other]):
            others &= ~(1 << other)
    return others


@compiled
def _is_teardown(races: Detector, access: Access, earlier: Record, others: int) -> bool:
    """Whether an inval follows a use of its mbarrier, but for a shuffle or a vote in the user's warp."""
    current = races.current
    ins = races.code[access.pc]
    is_inval = ins.family == MBARRIER and ins.signal.action == INVALIDATE
    if not (is_inval and races.code[earlier.pc].family == MBARRIER):
        return False
    if not is_own_block(races, current.warp, earlier.warp):
        return False
    user = warp_order(access.warp.block.warps[earlier.warp - current.warp.block.first_warp])
    for lane in each(
        unordered_with_lane(races, current.warp, current.lane, earlier, user.present) ^ user.present
    ):
        others = _not_met(user, lane, earlier, others)
    return others == 0


@inlined
def _describe(current: WordAccess, history: History) -> int:
    kind = current.kind
    theirs = history.kind
    lacks = 0
    if kind & theirs & STRONG and not _are_atomic(kind, theirs):
        lacks = OTHER_SIZE
    elif (
        kind & theirs & STRONG and (kind | theirs) & NARROW_SCOPES and not (kind | theirs) & TRUSTS
    ):
        lacks = NARROW_ACCESS
    if (
        exemptions.is_store(theirs)
        and not history.flags & MIXED_VALUES
        and history.key == current.old
    ):
        lacks |= VALUE_KNOWN
    return lacks


@inlined
def _judge(races: Detector, access: Access, history: History, record: Record, others: int) -> int:
    """Report a record whose lanes `others` are unordered, and return the exemption that applied."""
    current = races.current
    theirs = history.kind
    warp = current.warp
    is_shared = current.buffer.space == SHARED
    is_same_warp = record.warp == warp.number
    is_in_scope = scope_between(races, warp, record.warp) <= scope_of(races, current.kind | theirs)
    has_one_value = not history.flags & MIXED_VALUES
    if is_shared and WORD_BYTES * current.word < races.launch.reserved_bytes:
        exemption = exemptions.DRIVER_SCRATCH
    elif has_one_value and exemptions.stores_same_bits(
        current.kind, current.key, theirs, history.key
    ):
        exemption = exemptions.SAME_BITS
    else:
        is_same_block = is_own_block(races, warp, record.warp)
        exemption = exemptions.race_exemption(current.kind, theirs, is_same_block, is_in_scope)
    if exemption == NOT_EXEMPT and is_same_warp:
        apart = outside_tail(races, theirs, record, others)
        if apart:
            others = apart
        else:
            exemption = exemptions.VOLATILE_IN_WARP
    if exemption == NOT_EXEMPT and is_in_scope:
        if reads_after_signal(races, access, theirs, record, others):
            exemption = exemptions.VOLATILE_AFTER_SIGNAL
    if exemption == NOT_EXEMPT and _is_teardown(races, access, record, others):
        exemption = exemptions.MBARRIER_TEARDOWN
    if exemption == NOT_EXEMPT and is_same_warp and not theirs & (WRITES | COPIES):
        unsynchronized = _not_met(warp, current.lane, record, others)
        if unsynchronized:
            others = unsynchronized
        else:
            exemption = exemptions.SHUFFLE_BETWEEN
    report_race(races, access, record, others, exemption, _describe(current, history))
    return exemption


@compiled
def search(races: Detector, access: Access, history: History) -> None:
    """Report the history's records that are not ordered before the current access."""
    current = races.current
    record = history.newest
    theirs = history.kind
    warp = current.warp
    lane = current.lane
    kind = current.kind
    has_foreign = (history.flags & MANY_BLOCKS) != 0 or not is_own_block(races, warp, record.warp)
    if not can_race(races, kind, theirs, races.widest_scope if has_foreign else 0):
        return
    # Once a long history is known to precede the whole block, its other threads can skip it.
    key = scramble(address(history) + scramble((warp.block.number << 32) | record.time))
    key = scramble(key + ((record.warp << 32) | record.lanes)) + record.older
    if races.known_histories[key % KNOWN_HISTORIES] == key:
        return
    # A seed is excused against an atomic of narrow scope only within that scope.
    depends_on_block = has_foreign and ((kind | theirs) & NARROW_SCOPES) != 0
    precedes_block = True
    reports = 0
    while reports < _MOST_REPORTS:
        others = unordered_with_block(races, warp, record)
        precedes_block &= others == 0
        others = unordered_with_lane(races, warp, lane, record, others)
        if (
            record.warp == warp.number
            and record.pc == current.pc
            and has_bit(races.conflicting, lane)
        ):
            others &= ~races.conflicting  # that is the store conflict itself
        if others and can_race(races, kind, theirs, scope_between(races, warp, record.warp)):
            exemption = _judge(races, access, history, record, others)
            if exemption not in _BY_CLASS:
                reports += int(exemption not in _BY_WARP)
            elif not (exemption == exemptions.CAS_SEED and depends_on_block):
                return  # counting it once is enough
        if record.older == 0:
            break
        record = record_at(races, record.older)
    if precedes_block:
        races.known_histories[key % KNOWN_HISTORIES] = key

"""Judge one access against one history, and report the records that it races with (PTX ISA 8.7)."""

from redlab.lockstep.engine.checks import exemptions
from redlab.lockstep.engine.codes import (
    COPIES,
    INVALIDATE,
    MBARRIER,
    NARROW_SCOPES,
    SHARED,
    TRUSTS,
    VOLATILE,
    WARP_LANES,
    WRITES,
)
from redlab.lockstep.engine.dialect.heap import scramble
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import address, copy_bytes, has_bit
from redlab.lockstep.engine.machine.buffers import read
from redlab.lockstep.engine.machine.faults import NOT_EXEMPT, cause, report_in_full
from redlab.lockstep.engine.machine.residency import block_at
from redlab.lockstep.engine.machine.state import Access
from redlab.lockstep.engine.races.classes import are_atomic, both_are_strong
from redlab.lockstep.engine.races.detector import (
    KNOWN_HISTORIES,
    WORD_BYTES,
    Detector,
    History,
    KnownHistory,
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
from redlab.lockstep.engine.races.order.snapshots import IN_BLOCK
from redlab.lockstep.engine.races.shadow.histories import (
    MANY_BLOCKS,
    MIXED_VALUES,
    RECORD_BYTES,
    record_at,
)
from redlab.lockstep.engine.races.volatile import outside_tail, reads_after_signal

RACE = cause("race")
# Flags in Fault.lacks, beside those of order/hints.py
NARROW_ACCESS = 1 << 8  # both are strong, but a scope does not hold both threads
OTHER_SIZE = 1 << 9  # both are strong, but their sizes differ
READS_NONCOHERENTLY = 1 << 10
VALUE_KNOWN = 1 << 11  # memory still holds the earlier access's value
IN_FLIGHT = 1 << 12  # the earlier access is a copy that no thread has seen complete
LACKS_PROXY_FENCE = 1 << 13

_MOST_REPORTS = 8  # for one access against one history
VARIANTS_PER_PLACE = 16  # `reports_each_word` keeps the faults of this many memories apart
# These exemptions depend only on the two classes, so they hold for all of a history or for none.
_BY_CLASS = (
    exemptions.SAME_BITS,
    exemptions.DRIVER_SCRATCH,
    exemptions.WIDENED_LOAD,
    exemptions.CAS_SEED,
)
# These depend on the earlier warp, so they do not count towards _MOST_REPORTS.
_BY_WARP = (exemptions.MBARRIER_TEARDOWN, exemptions.SHUFFLE_BETWEEN, exemptions.VOLATILE_IN_WARP)


@inlined
def can_race(races: Detector, kind: int, other: int, scope: int) -> bool:
    """Whether two unordered accesses to the same bytes, of which one writes, are a race.

    `scope` is the narrowest that holds both threads.
    """
    both_are_volatile = (kind & other & VOLATILE) != 0
    either_trusts = ((kind | other) & TRUSTS) != 0
    if not are_atomic(kind, other) or both_are_volatile or either_trusts:
        return True
    return scope > scope_of(races, kind | other)


@compiled
def report_race(
    races: Detector,
    access: Access,
    current: WordAccess,
    earlier: Record,
    others: int,
    exemption: int,
    lacks: int,
) -> None:
    """Report a race between the current access and the lanes `others` of an earlier record."""
    size = access.form.size
    lane = current.lane
    variant = 0
    if races.reports_each_word:
        variant = VARIANTS_PER_PLACE * current.word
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
    if fault.count == 0:  # only the first of its kind is described
        return
    other = lowest_lane(others)
    fault.other_thread = earlier.warp * WARP_LANES + other
    fault.lacks = lacks | missing_fences(races, access.warp.block, current, earlier, other)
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
def _is_teardown(
    races: Detector, access: Access, current: WordAccess, earlier: Record, others: int
) -> bool:
    """Whether an `mbarrier.inval` is ordered after a use of its mbarrier, but for one shuffle.

    Lane A uses the mbarrier, A and B shuffle or vote, and B is ordered before the invalidation.
    """
    instruction = races.code[access.pc]
    is_inval = instruction.family == MBARRIER and instruction.signal.action == INVALIDATE
    if not (is_inval and races.code[earlier.pc].family == MBARRIER):
        return False
    warp = current.warp
    if not is_own_block(races, warp, earlier.warp):
        return False
    user = warp_order(access.warp.block.warps[earlier.warp - warp.block.first_warp])
    unordered = unordered_with_lane(
        races, warp, current.lane, current.buffer, earlier, user.present
    )
    for lane in each(user.present & ~unordered):
        others = _not_met(user, lane, earlier, others)
    return others == 0


@inlined
def _describe(current: WordAccess, history: History) -> int:
    """The flags for Fault.lacks that follow from the two classes."""
    theirs = history.kind
    either = current.kind | theirs
    lacks = 0
    if both_are_strong(current.kind, theirs):
        if not are_atomic(current.kind, theirs):
            lacks = OTHER_SIZE
        elif either & NARROW_SCOPES and not either & TRUSTS:
            lacks = NARROW_ACCESS
    stores_one_value = exemptions.is_store(theirs) and not history.flags & MIXED_VALUES
    if stores_one_value and history.key == current.old:
        lacks |= VALUE_KNOWN
    return lacks


@inlined
def _judge(
    races: Detector,
    access: Access,
    current: WordAccess,
    history: History,
    record: Record,
    others: int,
) -> int:
    """Report a record whose lanes `others` are unordered, and return the exemption that applied."""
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
        apart = outside_tail(current, theirs, record, others)
        if apart:
            others = apart
        else:
            exemption = exemptions.VOLATILE_IN_WARP
    if exemption == NOT_EXEMPT and is_in_scope:
        if reads_after_signal(races, access, current, theirs, record, others):
            exemption = exemptions.VOLATILE_AFTER_SIGNAL
    if exemption == NOT_EXEMPT and _is_teardown(races, access, current, record, others):
        exemption = exemptions.MBARRIER_TEARDOWN
    was_load = not theirs & (WRITES | COPIES)
    if exemption == NOT_EXEMPT and is_same_warp and was_load:
        unsynchronized = _not_met(warp, current.lane, record, others)
        if unsynchronized:
            others = unsynchronized
        else:
            exemption = exemptions.SHUFFLE_BETWEEN
    report_race(races, access, current, record, others, exemption, _describe(current, history))
    return exemption


@inlined
def _cache_slot(races: Detector, current: WordAccess, history: History) -> KnownHistory:
    """Where the cache would hold this history for this block. It may hold any other instead."""
    mixed = scramble(address(history) + (current.warp.block.number << 32))
    return races.known_histories[mixed % KNOWN_HISTORIES]


@inlined
def is_known(known: KnownHistory, current: WordAccess, history: History) -> bool:
    """Whether a slot of the cache holds this very history, as it is now, for the current block."""
    then = known.newest
    now = history.newest
    return (
        address(known.history) == address(history)
        and address(known.buffer) == address(current.buffer)
        and known.block_number == current.warp.block.number
        and known.updates == history.updates
        and then.warp == now.warp
        and then.lanes == now.lanes
        and then.time == now.time
        and then.sequence == now.sequence
        and then.older == now.older
    )


@inlined
def note_known(known: KnownHistory, current: WordAccess, history: History) -> None:
    """Note in a slot of the cache that all of a history is ordered before the current block."""
    known.history = history
    known.buffer = current.buffer
    known.block_number = current.warp.block.number
    known.updates = history.updates
    copy_bytes(known.newest, history.newest, RECORD_BYTES)


@compiled
def search(races: Detector, access: Access, current: WordAccess, history: History) -> None:
    """Report the history's records that are not ordered before the current access."""
    record = history.newest
    theirs = history.kind
    warp = current.warp
    lane = current.lane
    kind = current.kind
    has_foreign = (history.flags & MANY_BLOCKS) != 0 or not is_own_block(races, warp, record.warp)
    if not can_race(races, kind, theirs, races.shape.widest_scope if has_foreign else IN_BLOCK):
        return
    # Once a long history is known to precede the whole block, its other threads can skip it.
    known = _cache_slot(races, current, history)
    if is_known(known, current, history):
        return
    # A seed is excused against an atomic of narrow scope only within that scope.
    depends_on_block = has_foreign and ((kind | theirs) & NARROW_SCOPES) != 0
    precedes_block = True
    reports = 0
    while reports < _MOST_REPORTS:
        others = unordered_with_block(races, warp, current.buffer, record)
        precedes_block &= others == 0
        others = unordered_with_lane(races, warp, lane, current.buffer, record, others)
        is_same_instruction = record.warp == warp.number and record.pc == current.pc
        if is_same_instruction and has_bit(current.conflicting, lane):
            others &= ~current.conflicting  # that is the store conflict itself
        if others and can_race(races, kind, theirs, scope_between(races, warp, record.warp)):
            exemption = _judge(races, access, current, history, record, others)
            if exemption not in _BY_CLASS:
                reports += int(exemption not in _BY_WARP)
            elif not (exemption == exemptions.CAS_SEED and depends_on_block):
                return  # counting it once is enough
        if record.older == 0:
            break
        record = record_at(races, record.older)
    if precedes_block:
        note_known(known, current, history)

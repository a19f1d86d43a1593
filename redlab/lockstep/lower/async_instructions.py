"""Translate mbarriers and asynchronous copies (PTX ISA 9.7.9.25 and 9.7.13.15)."""

from redlab.ir import async_operations as ops
from redlab.ir.async_operations import CopyKind, MbarrierAction
from redlab.ir.layout import SPACES, Space
from redlab.ir.operands import SINK, ZERO
from redlab.ir.operations import Order, Scope
from redlab.lockstep.engine.codes import TOKEN_PENDING_SHIFT
from redlab.lockstep.engine.machine.asynchronous.copy_ends import BULK_UNIT
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import arithmetic
from redlab.lockstep.lower.memory_instructions import Addressing, addressing, drop_cache_hints
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import TYPE_BITS, Offset, Operand, PtxRegister

TRANSLATORS = Translators()

SPACE_WORDS = ("global", "shared", "shared::cta", "shared::cluster")
ON_MBARRIER = "mbarrier::complete_tx::bytes"
REDUCTIONS = ("add", "min", "max", "inc", "dec", "and", "or", "xor")


def place_in(e: Emitter, word: str | None, place: Operand, kind: str, count: int = 1) -> Addressing:
    """Where an access goes, in the state space that the modifier `word` names."""
    space = Space.GENERIC if word is None else SPACES[word.partition("::")[0]]
    return addressing(e, space, place, kind, count) | {"is_in_cluster": word == "shared::cluster"}


@TRANSLATORS.of("mbarrier")
def _mbarrier(e: Emitter) -> None:
    if e.take("pending_count"):
        count_left, token = e.operands(2)
        shift = e.rows.constant(TOKEN_PENDING_SHIFT)
        e.compute("shr.u64", [e.value(token), shift], e.result(count_left))
        return
    space = e.take(*SPACE_WORDS)
    scope = Scope(e.take("cta", "cluster") or "cta")
    order = e.take("relaxed", "acquire", "release")
    result: Value = SINK
    value: Value = ZERO
    more: Value = ZERO  # bytes
    name = e.take("arrive", "arrive_drop", "test_wait", "try_wait")
    must_not_complete = bool(e.take("noComplete"))
    if name in ("test_wait", "try_wait"):
        e.take("parity")
        first, place, phase, *_ = e.operands(3, 4)
        action = MbarrierAction.TEST_PHASE
        result = e.result(first)
        value = e.value(phase)
        order = order or "acquire"
    elif name:
        first, place, *count = e.operands(2, 3)
        action = MbarrierAction.ARRIVE
        result = e.result(first)
        value = e.rows.constant(1)
        order = order or "release"
        if count and e.take("expect_tx"):
            more = e.value(count[0])
        elif count:
            value = e.value(count[0])
    elif e.take("inval"):
        action = MbarrierAction.INVALIDATE
        (place,) = e.operands(1)
    else:
        action = MbarrierAction.TRANSACT
        place, given = e.operands(2)
        if e.take("init"):
            action = MbarrierAction.INITIALIZE
            value = e.value(given)
        elif e.take("complete_tx"):
            more = e.compute("neg.s32", [e.value(given)])
        elif e.take("expect_tx"):
            more = e.value(given)
    e.require_all_taken()
    mbarrier = ops.MbarrierOperation(
        e.source, action, result, value, more, **place_in(e, space, place, "b64")
    )
    mbarrier.order = Order(order or "relaxed")
    mbarrier.scope = scope
    mbarrier.drops = name == "arrive_drop"
    mbarrier.must_not_complete = must_not_complete
    mbarrier.asks_for_token = action is MbarrierAction.ARRIVE and result is not SINK
    e.emit(mbarrier)


@TRANSLATORS.of("cp")
def _copy(e: Emitter) -> None:
    if not e.take("async"):
        raise UnsupportedError()
    is_bulk = bool(e.take("bulk"))
    if e.take("prefetch"):
        e.compute("mov.b64", [ZERO], SINK)
    elif name := e.take("commit_group", "wait_group", "wait_all"):
        _group(e, name, CopyKind.BULK_IN_GROUP if is_bulk else CopyKind.SMALL)
    elif e.take("mbarrier"):
        _arrive_after_copies(e)
    elif is_bulk:
        _bulk_copy(e)
    else:
        _small_copy(e)


def _group(e: Emitter, name: str, kind: CopyKind) -> None:
    only_reads = bool(e.take("read"))
    pending = 0
    e.require_all_taken()
    if name == "wait_group":
        pending = e.count(e.operands(1)[0])
    else:
        e.emit(ops.CommitCopies(e.source, kind))
    if name != "commit_group":
        e.emit(ops.WaitForCopies(e.source, kind, pending, only_reads))


def _arrive_after_copies(e: Emitter) -> None:
    e.take("arrive")
    added = e.rows.constant(0 if e.take("noinc") else 1)
    space = e.take(*SPACE_WORDS)
    e.require_all_taken()
    (place,) = e.operands(1)
    # cuda::ptx names no state space, and gives a 32-bit offset into shared memory.
    if isinstance(place, Offset) and isinstance(place.base, PtxRegister) and place.base.bits == 32:
        space = space or "shared"
    where = place_in(e, space, place, "b64")
    e.emit(
        ops.MbarrierOperation(e.source, MbarrierAction.ARRIVE_AFTER_COPIES, value=added, **where)
    )


def _small_copy(e: Emitter) -> None:
    extra = drop_cache_hints(e)
    to_space = e.take(*SPACE_WORDS)
    from_space = e.take(*SPACE_WORDS)
    e.require_all_taken()
    target, source, given, *rest = e.operands(3 + extra, 4 + extra)
    size = e.count(given)
    if size not in (4, 8, 16) or to_space is None or from_space is None:
        raise e.error("copies 4, 8 or 16 bytes from global to shared memory")
    whole: Value = e.rows.constant(size)
    taken = whole
    if len(rest) > extra and isinstance(rest[0], PtxRegister) and rest[0].bits == 1:
        taken = e.compute("selp.b32", [ZERO, whole, e.value(rest[0], "pred")])
    elif len(rest) > extra:
        taken = e.value(rest[0])
    ends = (
        place_in(e, from_space, source, "b32", size // 4),
        place_in(e, to_space, target, "b32", size // 4),
    )
    e.emit(ops.CopySource(e.source, CopyKind.SMALL, size // 4, taken, **ends[0]))
    e.emit(ops.CopyTarget(e.source, CopyKind.SMALL, size // 4, whole, **ends[1]))


def emit_tracking(e: Emitter, mbarrier: Addressing) -> None:
    e.emit(ops.MbarrierOperation(e.source, MbarrierAction.TRACK, **mbarrier))


def _bulk_copy(e: Emitter) -> None:
    extra = drop_cache_hints(e)
    to_space = e.take(*SPACE_WORDS)
    from_space = e.take(*SPACE_WORDS)
    is_tracked = e.take("bulk_group", ON_MBARRIER) == ON_MBARRIER
    is_multicast = bool(e.take("multicast::cluster"))
    if is_multicast:
        e.layout.require_remote_addresses()
    reduction = e.take(*REDUCTIONS) if e.take("reduce") else None
    e.take("noftz")
    e.require_all_taken()
    target, source, given, *rest = e.operands(3 + is_tracked + is_multicast + extra)
    kind = CopyKind.BULK_ON_MBARRIER if is_tracked else CopyKind.BULK_IN_GROUP
    element, count = (e.only_type(), 1) if reduction else ("b32", 4)
    size = e.value(given)
    mask = e.value(rest[-1 - extra]) if is_multicast else None
    reads, writes = (
        place_in(e, word, place, element) | {"align": BULK_UNIT}
        for word, place in ((from_space, source), (to_space, target))
    )
    if is_tracked:
        emit_tracking(e, place_in(e, to_space, rest[0], "b64"))
    e.emit(ops.CopySource(e.source, kind, count, size, **reads))
    e.emit(_reducing(e, ops.CopyTarget(e.source, kind, count, size, mask, **writes), reduction))


def _reducing(e: Emitter, target: ops.CopyTarget, reduction: str | None) -> ops.CopyTarget:
    if reduction:
        mnemonic = f"{reduction}.{e.only_type()}"
        target.arithmetic = arithmetic("add.ftz.f32" if mnemonic == "add.f32" else mnemonic)
        target.order = Order.RELAXED
    return target


def store_asynchronously(e: Emitter) -> None:
    """Translate `st.async` and `red.async`, in the forms that an mbarrier tracks."""
    if not e.take(ON_MBARRIER):
        raise UnsupportedError()
    space = e.take(*SPACE_WORDS)
    count = int((e.take("v2", "v4") or "v1")[1])
    reduction = e.take(*REDUCTIONS)
    e.modifiers = [
        word for word in e.modifiers if word not in ("async", "weak", "relaxed", "cluster")
    ]
    e.require_all_taken()
    target, vector, mbarrier = e.operands(3)
    element = e.only_type()
    if element == "b128":
        element = "b64"
        values = list(e.halves(vector))
    else:
        values = [e.value(item, element) for item in e.elements(vector, count)]
    size = e.rows.constant(len(values) * TYPE_BITS[element] // 8)
    where = place_in(e, space, target, element, len(values))
    emit_tracking(e, place_in(e, space, mbarrier, "b64"))
    store = ops.CopyTarget(e.source, CopyKind.STORE, len(values), size, values=values, **where)
    e.emit(_reducing(e, store, reduction))

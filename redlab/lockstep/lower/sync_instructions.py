"""Translate barriers and the warp's collective instructions."""

from typing import TypedDict

from redlab.ir import operations as ops
from redlab.ir.operands import PREDICATE, SINK
from redlab.ir.operations import BarrierKind
from redlab.lockstep.lower.cluster_instructions import cluster_barrier
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.lookup import TYPES, arithmetic
from redlab.lockstep.lower.unsupported import UnsupportedError
from redlab.ptx.syntax import Operand

TRANSLATORS = Translators()


class _Meeting(TypedDict):
    """The fields that every collective has."""

    mask: Value
    qualifiers: str
    result: Value
    predicate_result: Value


def _meeting(e: Emitter, result: Operand | None, mask: Operand) -> _Meeting:
    """The fields that every collective has. Call this once its own modifiers are taken."""
    _require_sync(e)
    e.take("sync")
    e.require_all_taken()
    results = [SINK, SINK] if result is None else e.result_pair(result)
    return _Meeting(
        mask=e.value(mask),
        qualifiers=".".join([e.instruction.opcode, *sorted(e.instruction.modifiers)]),
        result=results[0],
        predicate_result=results[1],
    )


def _require_sync(e: Emitter) -> None:
    if "sync" not in e.modifiers:  # the forms without a mask ended with sm_70
        raise UnsupportedError()


@TRANSLATORS.of("shfl")
def _shuffle(e: Emitter) -> None:
    _require_sync(e)
    result, *operands, mask = e.operands(5)
    mode = e.choose(*ops.ShuffleMode)
    value, lane, clamp = (e.value(operand, "b32") for operand in operands)
    e.emit(ops.Shuffle(e.source, mode, value, lane, clamp, **_meeting(e, result, mask)))


@TRANSLATORS.of("vote")
def _vote(e: Emitter) -> None:
    _require_sync(e)
    result, predicate, mask = e.operands(3)
    mode = e.choose(*ops.VoteMode)
    value = e.value(predicate, "pred")
    vote = ops.Vote(e.source, mode, value, **_meeting(e, result, mask))
    vote.type = PREDICATE
    vote.result_type = TYPES[e.only_type()]
    e.emit(vote)


@TRANSLATORS.of("match")
def _match(e: Emitter) -> None:
    result, operand, mask = e.operands(3)
    mode = e.choose(*ops.MatchMode)
    value = e.value(operand)
    kind = TYPES[e.only_type()]
    e.emit(ops.Match(e.source, mode, value, type=kind, **_meeting(e, result, mask)))


@TRANSLATORS.of("elect")
def _elect(e: Emitter) -> None:
    result, mask = e.operands(2)
    e.emit(ops.Elect(e.source, **_meeting(e, result, mask)))


@TRANSLATORS.of("redux")
def _redux(e: Emitter) -> None:
    name = e.take("add", "min", "max", "and", "or", "xor")
    result, operand, mask = e.operands(3)
    kind = e.only_type()
    value = e.value(operand, kind)
    if e.take("abs"):
        value = e.compute(f"abs.{kind}", [value])
    mnemonic = f"{name}.NaN.{kind}" if e.take("NaN") else f"{name}.{kind}"
    meeting = _meeting(e, result, mask)
    e.emit(ops.Redux(e.source, arithmetic(mnemonic), value, **meeting))


@TRANSLATORS.of("activemask")
def _active_mask(e: Emitter) -> None:
    e.emit(ops.ReadActiveMask(e.source, e.result(e.operands(1)[0])))


@TRANSLATORS.of("bar", "barrier")
def _barrier(e: Emitter) -> None:
    if e.take("warp"):
        e.emit(ops.WarpBarrier(e.source, **_meeting(e, None, e.operands(1)[0])))
        return
    if e.take("cluster"):
        cluster_barrier(e)
        return
    e.take("cta")
    is_aligned = bool(e.take("aligned")) or e.instruction.opcode == "bar"
    result = None
    predicate = None
    if e.take("red"):
        kind = e.choose(BarrierKind.COUNT, BarrierKind.ALL, BarrierKind.ANY)
        first, *operands, last = e.operands(3, 4)
        result = e.result(first)
        predicate = e.value(last, "pred")
        e.require_all_taken()
    else:
        kind = e.choose(BarrierKind.SYNC, BarrierKind.ARRIVE)
        e.require_all_taken()
        operands = list(e.operands(1, 2))
    barrier = ops.Barrier(e.source, kind, e.value(operands[0]), is_aligned=is_aligned)
    if len(operands) == 2:
        barrier.threads = e.value(operands[1])
    if kind.is_reduction:
        barrier.predicate = predicate
        barrier.result = result
        barrier.result_type = TYPES[e.only_type()]
    e.emit(barrier)

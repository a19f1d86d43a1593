"""Translate the barrier of a cluster, its special registers, and addresses in its other blocks."""

from redlab.ir.async_operations import ClusterArrive, ClusterWait
from redlab.ir.layout import RANK_SHIFT
from redlab.ir.operands import ZERO
from redlab.ir.operations import Order
from redlab.lockstep.lower.emitter import Emitter, Translators, Value
from redlab.lockstep.lower.specials import rank_in_cluster

TRANSLATORS = Translators()

_LAST_FIELD = 31  # which stands for every rank that is too high


def cluster_barrier(e: Emitter) -> None:
    e.take("aligned")
    if e.take("wait"):
        e.take("acquire")
        e.emit(ClusterWait(e.source))
    elif e.take("arrive"):
        e.emit(ClusterArrive(e.source, Order(e.take("release", "relaxed") or "release")))
    e.require_all_taken()


def rank_field(e: Emitter, address: Value) -> Value:
    """0 for an address in the block's own shared memory, else one more than its block's rank."""
    if not e.layout.has_remote_addresses:
        return ZERO
    return e.compute("shr.u32", [address, e.rows.constant(RANK_SHIFT)])


@TRANSLATORS.of("mapa")
def _map_address(e: Emitter) -> None:
    e.take("shared::cluster")
    e.require_all_taken()
    e.layout.require_remote_addresses()
    result, given, wanted = e.operands(3)
    constant = e.rows.constant
    rank = e.compute("min.u32", [e.value(wanted), constant(_LAST_FIELD - 1)])
    is_own = e.compute("setp.eq.u32", [rank, rank_in_cluster(e)])
    field = e.compute("selp.b32", [ZERO, e.compute("add.u32", [rank, constant(1)]), is_own])
    local = e.compute("and.b64", [e.value(given), constant(~(_LAST_FIELD << RANK_SHIFT))])
    mapped = e.compute("or.b64", [local, e.compute("shl.b64", [field, constant(RANK_SHIFT)])])
    e.compute(f"mov.{e.only_type()}", [mapped], e.result(result))


@TRANSLATORS.of("getctarank")
def _rank_of_address(e: Emitter) -> None:
    e.take("shared::cluster")
    e.require_all_taken()
    result, given = e.operands(2)
    field = rank_field(e, e.value(given))
    remote = e.compute("sub.u32", [field, e.rows.constant(1)])
    is_own = e.compute("setp.eq.u32", [field, ZERO])
    e.compute("selp.b32", [rank_in_cluster(e), remote, is_own], e.result(result))

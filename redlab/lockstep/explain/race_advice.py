"""What would order the two accesses of a race."""

from redlab.ir.async_operations import CopyKind, CopyOperand, CopyTarget, MbarrierOperation
from redlab.ir.operations import Load
from redlab.ir.warpgroup_operations import TileOperand
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.races import search
from redlab.lockstep.engine.races.order import hints
from redlab.lockstep.explain.run_view import RunView

_FENCES = {
    hints.LACKS_RELEASE: "the releasing side lacks a fence between (1) and its signal",
    hints.NARROW_RELEASE: "the releasing side's fence has only block scope",
    hints.LACKS_BARRIER_BEFORE: "the releasing side lacks a barrier between (1) and the thread that signals",
    hints.LACKS_ACQUIRE: "the acquiring side lacks a fence between seeing the signal and (2)",
    hints.NARROW_ACQUIRE: "the acquiring side's fence has only block scope",
    hints.LACKS_BARRIER_AFTER: "the acquiring side lacks a barrier between the thread that sees the signal and (2)",
}
_PHASE = (
    "wait for the phase of its mbarrier that expects these bytes (check the parity and the counts)"
)
_WAITS = {
    CopyKind.SMALL: "commit it and wait for its group, or for its mbarrier",
    CopyKind.BULK_IN_GROUP: "commit it and wait for its bulk group",
    CopyKind.BULK_ON_MBARRIER: _PHASE,
    CopyKind.STORE: _PHASE,
}


def missing_synchronization(view: RunView, fault: Fault) -> str:
    """What a race lacks although its threads did signal each other, or an empty string."""
    advice = ", and ".join(advice for flag, advice in _FENCES.items() if fault.lacks & flag)
    if view.run.shape.cluster_blocks > 1:
        return advice.replace("only block scope", "too narrow a scope")
    return advice


def race_advice(view: RunView, fault: Fault) -> str:
    is_one_cluster = view.are_in_one_cluster(fault.thread, fault.other_thread)
    if fault.lacks & search.READS_NONCOHERENTLY:
        return "no barrier or fence reaches the read-only cache; drop __ldg, or const __restrict__"
    if fault.lacks & search.NARROW_ACCESS and view.run.shape.cluster_blocks > 1:
        scope = "cluster" if is_one_cluster else "device"
        return f"their scope does not cover both blocks; use {scope} scope on both sides"
    if fault.lacks & search.NARROW_ACCESS:
        return "block scope does not cover another block; use device scope on both sides"
    if fault.lacks & search.OTHER_SIZE:
        return "accesses of different sizes are not atomic to each other; use one size"
    operations = [view.listing.program.operations[pc] for pc in (fault.other_pc, fault.pc)]
    if any(isinstance(operation, Load) and operation.is_reused_seed for operation in operations):
        return (
            "the plain read may be stale, so let it be nothing but the compare-and-swap's first"
            " guess; work everything else out from what that returns, inside the loop"
        )
    warps = fault.thread // codes.WARP_LANES, fault.other_thread // codes.WARP_LANES
    is_one_block = view.block_of(warps[0]) == view.block_of(warps[1])
    if advice := _asynchronous_advice(view, fault, is_one_block):
        return advice
    lacks = missing_synchronization(view, fault)
    if is_one_cluster and not is_one_block:
        return lacks or (
            "put a cluster barrier between the two, with no .relaxed arrival; an mbarrier orders"
            " blocks only with .cluster scope on both sides"
        )
    if not is_one_block:
        return lacks or "blocks run in any order; use an atomic, a grid sync or a second launch"
    advice = "put a barrier (syncthreads) between the two, or make both atomic"
    if warps[0] == warps[1]:
        advice = (
            "lanes need not run in step; put a barrier between the two (within a warp, a syncwarp)"
        )
    # With no fence on either side, a signal within a block may well be a coincidence.
    releasing = hints.LACKS_RELEASE | hints.LACKS_BARRIER_BEFORE
    lacks_both_sides = fault.lacks & releasing and fault.lacks & hints.LACKS_ACQUIRE
    if lacks_both_sides:
        return f"{advice}; or else {lacks}"
    return lacks or advice


def _asynchronous_advice(view: RunView, fault: Fault, is_one_block: bool) -> str:
    """The advice for a race that has a copy or an mbarrier at one end, or an empty string."""
    first, second = (view.listing.program.operations[pc] for pc in (fault.other_pc, fault.pc))
    barrier = "a barrier" if is_one_block else "a cluster barrier"
    is_bulk_store = isinstance(first, CopyTarget) and first.kind == CopyKind.BULK_IN_GROUP
    if fault.lacks & search.LACKS_PROXY_FENCE:
        space = (
            "shared::cta" if view.run.memory.areas[fault.region].space == codes.SHARED else "global"
        )
        what = "a wgmma" if isinstance(second, TileOperand) else "a bulk copy"
        return f"{what} goes through the async proxy; put a proxy fence (fence.proxy.async.{space}) after (1)"
    if isinstance(first, TileOperand) and fault.lacks & search.IN_FLIGHT:
        return (
            "(1) may still be under way; before (2), wait for its group (wgmma.wait_group), and put"
            " a barrier after that wait"
        )
    if isinstance(first, TileOperand):
        return f"a wait orders a wgmma only for its own warpgroup; put {barrier} between the wait and (2)"
    if isinstance(first, CopyOperand) and fault.lacks & search.IN_FLIGHT:
        advice = f"(1) may still be under way; before (2), {_WAITS[first.kind]}"
        advice += " without .read" if is_bulk_store else ""
        is_in_group = first.kind in (CopyKind.SMALL, CopyKind.BULK_IN_GROUP)
        if is_in_group and fault.thread != fault.other_thread:
            advice += f", and put {barrier} after that wait"
        return advice
    if not (is_one_block or view.are_in_one_cluster(fault.thread, fault.other_thread)):
        if is_bulk_store and not isinstance(second, CopyOperand):
            return "wait for (1)'s bulk group, without .read, before a release that (2) acquires"
        return ""
    if isinstance(first, CopyOperand):
        return f"a wait orders a copy only for the threads that wait; put {barrier} between the wait and (2)"
    if isinstance(second, CopyOperand | TileOperand):
        return f"(2) may begin at once; put {barrier}, or an mbarrier's arrival and wait, between (1) and its issue"
    if any(
        isinstance(operation, MbarrierOperation) and operation.is_write
        for operation in (first, second)
    ):
        fence = "" if is_one_block else " (after fence.mbarrier_init, if its arrival is .relaxed)"
        return f"put {barrier}{fence} between an mbarrier's uses and its init or inval"
    return ""

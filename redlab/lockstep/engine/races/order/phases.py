"""What mbarriers and the barrier of a cluster order (PTX ISA 8.8 and 9.7.13).

An arrival is a release and a wait an acquire, unless they are `.relaxed`: then a fence before the
one, or after the other, has to do that part. Between blocks both need cluster scope. Where an
mbarrier's arrival or wait lacks it, an exemption still lets it order shared memory.
"""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.exemptions import REMOTE_ARRIVAL
from redlab.lockstep.engine.dialect.extensions import handles
from redlab.lockstep.engine.dialect.jit import compiled
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import address
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import Mbarrier
from redlab.lockstep.engine.machine.faults import Wording, cause, report_in_full
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.residency import cluster_block
from redlab.lockstep.engine.machine.state import Cluster, Warp, Worker
from redlab.lockstep.engine.races.clocks import WHOLE_BLOCK, join, thread_key, with_time
from redlab.lockstep.engine.races.detector import (
    MBARRIER_SCOPES,
    Detector,
    WarpOrder,
    block_order,
    cluster_order,
    detector_of,
    phase_order,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import require_threads, scope_of, tick
from redlab.lockstep.engine.races.order.sequential import for_other_blocks, for_shared_memory
from redlab.lockstep.engine.races.order.snapshots import (
    IN_BLOCK,
    IN_CLUSTER,
    as_clock,
    past_of_lanes,
)

_LACKS_CLUSTER_SCOPE = cause(
    "mbarrier lacks cluster scope",
    Wording("race", "error", "{instruction} orders no other block", "give it .cluster scope"),
)


@compiled
def _released(races: Detector, warp: WarpOrder, lanes: int, form: AccessForm, scope: int) -> int:
    """What these lanes' arrival hands over within a scope."""
    if scope > scope_of(races, form.flags) or not require_threads(races, warp):
        return 0
    clock = 0
    if form.order & codes.RELEASES:
        clock = past_of_lanes(races.clocks, warp, lanes, tick(races, warp))
    else:
        for lane in each(lanes):
            thread = warp.threads[lane]
            fenced = as_clock(races.clocks, warp, lane, thread.fences[scope])
            in_part = join(races.clocks, thread.released_inits, thread.released_shared)
            clock = join(races.clocks, clock, join(races.clocks, fenced, in_part))
    return clock if scope == IN_BLOCK else for_other_blocks(races.clocks, clock)


@compiled
def _take(
    races: Detector, warp: WarpOrder, lanes: int, form: AccessForm, scope: int, clock: int
) -> None:
    """Hand these lanes' wait a clock that was released within a scope."""
    if clock == 0 or scope > scope_of(races, form.flags) or not require_threads(races, warp):
        return
    for lane in each(lanes):
        thread = warp.threads[lane]
        if form.order & codes.ACQUIRES:
            thread.clock = join(races.clocks, thread.clock, clock)
        else:
            thread.seen[scope] = join(races.clocks, thread.seen[scope], clock)


@handles(events.cluster_arrives)
@compiled
def release_to_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    races = detector_of(worker.launch)
    order = cluster_order(warp.block.cluster)
    own = warp_order(warp)
    form = worker.program.code[pc].access
    clock = _released(races, own, lanes, form, scope_of(races, form.flags))
    # Even a relaxed arrival tells the others that this block has started.
    clock = with_time(races.clocks, clock, thread_key(own.block.first_warp, WHOLE_BLOCK), 1)
    order.arrived = join(races.clocks, order.arrived, clock)
    if not form.order & codes.RELEASES:  # a fence of block scope may have released more
        nearby = _released(races, own, lanes, form, IN_BLOCK)
        own.block.cluster_arrived = join(races.clocks, own.block.cluster_arrived, nearby)


@handles(events.cluster_opens)
@compiled
def open_cluster(worker: Worker, cluster: Cluster) -> None:
    cluster_order(cluster).opened = cluster_order(cluster).arrived
    for rank in range(worker.launch.cluster_blocks):
        block = block_order(cluster_block(cluster, rank))
        block.cluster_opened = block.cluster_arrived


@handles(events.cluster_passed)
@compiled
def acquire_from_cluster(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    races = detector_of(worker.launch)
    own = warp_order(warp)
    opened = join(races.clocks, cluster_order(warp.block.cluster).opened, own.block.cluster_opened)
    _take(races, own, lanes, worker.program.code[pc].access, IN_BLOCK, opened)


@handles(events.mbarrier_starts)
@compiled
def start_phases(worker: Worker, mbarrier: Mbarrier) -> None:
    order = phase_order(mbarrier)
    for scope in range(MBARRIER_SCOPES):
        order.arrived[scope] = 0
        order.completed[scope] = 0


@compiled
def _excuse_scope(races: Detector, warp: Warp, pc: int, lanes: int, clock: int) -> int:
    """What an arrival or a wait of block scope carries of a clock, between blocks."""
    if clock == 0 or not races.is_lenient:
        return 0
    report_in_full(races.launch, warp, lanes, _LACKS_CLUSTER_SCOPE, pc, 0, 0, REMOTE_ARRIVAL, 0)
    return for_shared_memory(races.clocks, clock, is_own_only=False)


@handles(events.mbarrier_arrives)
@compiled
def release_to_phase(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    races = detector_of(worker.launch)
    arrived = phase_order(mbarrier).arrived
    scope = IN_BLOCK if address(mbarrier.block) == address(warp.block) else IN_CLUSTER
    form = worker.program.code[pc].access
    clock = _released(races, warp_order(warp), lanes, form, scope)
    if scope > scope_of(races, form.flags):
        nearby = _released(races, warp_order(warp), lanes, form, IN_BLOCK)
        clock = _excuse_scope(races, warp, pc, lanes, nearby)
    arrived[scope] = join(races.clocks, arrived[scope], clock)


@handles(events.phase_completes)
@compiled
def complete_phase(worker: Worker, mbarrier: Mbarrier) -> None:
    order = phase_order(mbarrier)
    for scope in range(MBARRIER_SCOPES):
        order.completed[scope] = order.arrived[scope]


@handles(events.phase_seen)
@compiled
def acquire_from_phase(worker: Worker, warp: Warp, pc: int, lanes: int, mbarrier: Mbarrier) -> None:
    races = detector_of(worker.launch)
    form = worker.program.code[pc].access
    for scope in range(MBARRIER_SCOPES):
        clock = phase_order(mbarrier).completed[scope]
        if scope > scope_of(races, form.flags):
            clock = _excuse_scope(races, warp, pc, lanes, clock)
        _take(races, warp_order(warp), lanes, form, min(scope, scope_of(races, form.flags)), clock)

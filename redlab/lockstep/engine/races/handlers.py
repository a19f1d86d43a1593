"""The race detector's side of the machine's events."""

from typing import Any

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attached, handles
from redlab.lockstep.engine.dialect.heap import allocate, allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_integers,
    is_null,
    leading_zeros,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.collectors import collects
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Access, Block, Warp, Worker
from redlab.lockstep.engine.races import clocks as trees
from redlab.lockstep.engine.races.accesses import track_access
from redlab.lockstep.engine.races.backlog import (
    catch_up,
    note_stray_access,
    postpone,
    start_postponing,
)
from redlab.lockstep.engine.races.copies.flights import check_against_flights
from redlab.lockstep.engine.races.detector import (
    Detector,
    Signal,
    block_order,
    cluster_order,
    detector_of,
    shadow_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    THREADS_BYTES,
    advance,
    learn,
    meet,
    new_sequence,
    order_block,
    order_lanes,
    past_of_warp,
    scope_of,
)
from redlab.lockstep.engine.races.order.hints import signals_bytes
from redlab.lockstep.engine.races.order.releases import fence
from redlab.lockstep.engine.races.shadow.lines import is_tracked
from redlab.lockstep.engine.races.word_checks import track

_NODES_BEFORE_COLLECTING = 1 << 18
_as_signal = pointer_to(Signal)


@inlined
def _note_form(races: Detector, form: AccessForm) -> None:
    scope = scope_of(races, form.flags)
    if form.order & codes.RELEASES:
        races.has_releases = races.has_sequences = 1
        races.has_device_releases |= int(scope > 0)
    if form.order & codes.READS:
        races.has_acquiring_reads |= int((form.order & codes.ACQUIRES) != 0)
        races.has_sequences |= int((form.order & (codes.DECIDES | codes.ACQUIRES)) != 0)
    races.has_narrow_scope |= int(scope < races.widest_scope and (form.flags & codes.STRONG) != 0)
    races.keeps_global_records |= int(form.proxy != codes.GENERIC_PROXY)
    races.keeps_shared_records |= int(form.proxy == codes.ASYNC_PROXY)


@handles(events.launch_starts)
@compiled
def start_detector(worker: Worker) -> None:
    launch = worker.launch
    program = worker.program
    races = detector_of(launch)
    races.launch = launch
    races.heap = launch.heap
    races.code = program.code
    races.block_warps = launch.block_warps
    races.seed_count = program.seed_count
    has_clusters = int(launch.cluster_blocks > 1)
    races.cluster_warps = launch.cluster_blocks * launch.block_warps
    races.widest_scope = 1 + has_clusters
    races.has_device_releases = races.keeps_shared_records = has_clusters
    for pc in range(program.code_count):
        _note_form(races, program.code[pc].access)
        races.has_copy_arrivals |= int(program.code[pc].signal.action == codes.ARRIVE_AFTER_COPIES)
        is_wait = program.code[pc].family == codes.WAIT_GROUP
        races.has_group_waits |= int(is_wait and program.code[pc].group.kind == codes.SMALL_GROUP)
    is_local = not (has_clusters or program.is_asynchronous)
    races.postpones = int(is_local and launch.shared_bytes > 0 and not launch.avoids_shortcuts)
    start_postponing(launch, program.code_count)
    races.swapped_seeds = as_integers(allocate_sparse(launch.heap, 8 * program.seed_count))
    if races.has_sequences:
        races.signals = _as_signal(allocate(launch.heap, signals_bytes(launch.block_count)))
    clocks = races.clocks
    warps = launch.block_count * launch.block_warps
    keys = max(trees.thread_key(warps, 0), trees.sequence_key(trees.MAX_SEQUENCES - 1))
    clocks.heap = launch.heap
    clocks.allowed = _NODES_BEFORE_COLLECTING
    clocks.depth = (64 - leading_zeros(keys) + 1) // 2 + trees.ROOT_LEVELS


@handles(events.block_starts)
@compiled
def start_block(worker: Worker, block: Block) -> None:
    races = detector_of(worker.launch)
    order = block_order(block)
    order.number = block.number
    order.first_warp = block.warps[0].number
    order.clock = 0
    order.first_cluster_warp = order.first_warp - block.rank * block.warp_count
    cluster = cluster_order(block.cluster)
    if address(block.cluster) == address(block.own_cluster):
        cluster.start = races.time + 1
        cluster.arrived = 0
        cluster.opened = 0
    order.horizon = cluster.start
    order.cluster_arrived = 0
    order.cluster_opened = 0
    set_bytes(order.arrived, 0, 8 * codes.GRID_BARRIER)
    seeds_bytes = 8 * codes.WARP_LANES * races.seed_count
    for index in range(block.warp_count):
        warp = warp_order(block.warps[index])
        warp.block = order
        warp.number = order.first_warp + index
        warp.unsettled = 0
        warp.present = block.warps[index].present
        warp.init_sequence = warp.copied = 0
        if not is_null(warp.threads):
            set_bytes(warp.threads, 0, THREADS_BYTES)
        if not is_null(warp.seeds):
            set_bytes(warp.seeds, 0, seeds_bytes)
        elif seeds_bytes:
            warp.seeds = as_integers(allocate(races.heap, seeds_bytes))
    order_block(races, block)


@compiled
def _track_init(races: Detector, access: Access) -> None:
    """Its records carry a sequence, by which `fence.mbarrier_init` releases just them."""
    warp = warp_order(access.warp)
    races.current.sequence = warp.init_sequence = warp.init_sequence or new_sequence(races)
    races.undefined = 0
    track(races, access, access.lanes, access.form.flags, access.form.used)
    races.current.sequence = 0


@handles(events.accessed)
@inlined
def check_access(worker: Worker, access: Access) -> None:
    races = detector_of(worker.launch)
    flags = access.form.flags
    if access.lanes == 0:
        return
    if worker.program.is_asynchronous:
        if flags & codes.COPIES:  # see copies.py
            return
        check_against_flights(races, access)
        if flags & codes.STARTS_MBARRIER:
            _track_init(races, access)
            return
    if races.has_sequences and flags & codes.STRONG:
        catch_up(races, access.warp.block)
    if not access.is_simple:
        if races.postpones:
            note_stray_access(races, access)
    elif buffer_of(access, 0).space == codes.SHARED:
        if races.postpones and postpone(races, access):
            return
    elif not (flags & (codes.WRITES | codes.SEEDS) or is_tracked(buffer_of(access, 0))):
        shadow_of(buffer_of(access, 0)).has_unrecorded_reads = 1
        return
    track_access(races, access)


@handles(events.fenced)
@inlined
def order_fence(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    catch_up(detector_of(worker.launch), warp.block)
    fence(detector_of(worker.launch), warp_order(warp), worker.program.code[pc].access, lanes)


@handles(events.collective_completes)
@inlined
def order_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if worker.program.code[pc].collective.kind == codes.WARP_BARRIER:
        catch_up(detector_of(worker.launch), warp.block)
        order_lanes(detector_of(worker.launch), warp_order(warp), lanes)
    else:
        meet(detector_of(worker.launch), warp_order(warp), lanes)


@handles(events.warp_arrives)
@inlined
def order_arrival(worker: Worker, warp: Warp, number: int) -> None:
    if warp.block.barriers[number].expected:
        races = detector_of(worker.launch)
        arrived = block_order(warp.block).arrived
        catch_up(races, warp.block)
        past = past_of_warp(races, warp_order(warp))
        arrived[number] = trees.join(races.clocks, arrived[number], past)


@handles(events.barrier_opens)
@inlined
def order_barrier(worker: Worker, block: Block, number: int) -> None:
    races = detector_of(worker.launch)
    barrier = block.barriers[number]
    if barrier.expected == 0:
        order_block(races, block)
        return
    arrived = block_order(block).arrived
    for index in each(barrier.waiting):
        learn(races, warp_order(block.warps[index]), arrived[number])
    arrived[number] = 0


@handles(events.grid_barrier_opens)
@inlined
def order_grid(worker: Worker) -> None:
    races = detector_of(worker.launch)
    races.epoch = advance(races)


@collects
def hottest_atomic(launch: Any, program: Any) -> int:
    return attached(launch, Detector).atomic_peak

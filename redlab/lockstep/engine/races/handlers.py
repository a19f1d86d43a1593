"""The race detector's side of the machine's events."""

from typing import Any

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.dialect.extensions import attached, handles
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import (
    address,
    is_null,
    pointer_to,
    set_bytes,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.collectors import collects
from redlab.lockstep.engine.machine.program import Instruction, Program
from redlab.lockstep.engine.machine.state import Access, Block, Warp, Worker
from redlab.lockstep.engine.races import clocks as trees
from redlab.lockstep.engine.races.accesses import track_access
from redlab.lockstep.engine.races.classes import width_of
from redlab.lockstep.engine.races.copies.flights import check_against_flights
from redlab.lockstep.engine.races.copies.tile_reads import check_overwrite
from redlab.lockstep.engine.races.detector import (
    Detector,
    Signal,
    block_order,
    cluster_order,
    detector_of,
    warp_order,
)
from redlab.lockstep.engine.races.order.happens_before import (
    THREADS_BYTES,
    advance,
    is_counted,
    learn,
    meet,
    new_sequence,
    order_block,
    order_lanes,
    orders_lanes,
    past_of_warp,
    scope_of,
    time_of_access,
)
from redlab.lockstep.engine.races.order.hints import signals_bytes
from redlab.lockstep.engine.races.order.releases import fence
from redlab.lockstep.engine.races.order.snapshots import IN_BLOCK, IN_CLUSTER
from redlab.lockstep.engine.races.screen.exact_lines import EXACT, keeps_clocks, suspicions_of
from redlab.lockstep.engine.races.screen.routing import route
from redlab.lockstep.engine.races.seed_counts import (
    add_swaps,
    forget_seeds,
    note_seed,
    note_swap,
    start_counting_seeds,
)
from redlab.lockstep.engine.races.volatile import note_volatile_lanes
from redlab.lockstep.engine.races.word_checks import track_in_sequence

_NODES_BEFORE_COLLECTING = 1 << 18
_as_signal = pointer_to(Signal)


@inlined
def _note_traits(races: Detector, instruction: Instruction) -> None:
    kernel = races.kernel
    form = instruction.access
    scope = scope_of(races, form.flags)
    if form.order & codes.RELEASES:
        kernel.has_releases = 1
        kernel.has_sequences = 1
        kernel.has_device_releases |= int(scope > IN_BLOCK)
    if form.order & codes.READS:
        kernel.has_acquiring_reads |= int((form.order & codes.ACQUIRES) != 0)
        kernel.has_sequences |= int((form.order & (codes.DECIDES | codes.ACQUIRES)) != 0)
    if form.flags & codes.STRONG:
        kernel.has_narrow_scope |= int(scope < races.shape.widest_scope)
    kernel.keeps_global_records |= int(form.proxy != codes.GENERIC_PROXY)
    kernel.keeps_shared_records |= int(form.proxy == codes.ASYNC_PROXY)
    kernel.has_products |= int(instruction.collective.kind == codes.GROUP_PRODUCT)
    kernel.has_swaps |= form.compares
    kernel.has_seeds |= int((form.flags & codes.SEEDS) != 0)
    kernel.has_copy_arrivals |= int(instruction.signal.action == codes.ARRIVE_AFTER_COPIES)
    if instruction.family == codes.WAIT_GROUP:
        kernel.has_group_waits |= int(instruction.group.kind == codes.SMALL_GROUP)


@inlined
def _choose_exact_memory(races: Detector, program: Program) -> None:
    """Make shared memory exact from the start if it is ordered in ways that the screen ignores."""
    suspicions = suspicions_of(races.launch)
    kernel = races.kernel
    if kernel.keeps_shared_records or kernel.has_products or program.has_mbarriers:
        suspicions.shared.whole = EXACT
        suspicions.shared.has_exact = 1
        suspicions.has_exact = 1


@handles(events.launch_starts)
@compiled
def start_detector(worker: Worker) -> None:
    launch = worker.launch
    program = worker.program
    races = detector_of(launch)
    races.launch = launch
    races.heap = launch.heap
    races.code = program.code
    has_clusters = int(launch.cluster_blocks > 1)
    races.shape.block_warps = launch.block_warps
    races.shape.cluster_warps = launch.cluster_blocks * launch.block_warps
    races.shape.widest_scope = IN_CLUSTER + has_clusters
    races.kernel.has_device_releases = has_clusters
    races.kernel.keeps_shared_records = has_clusters
    for pc in range(program.code_count):
        _note_traits(races, program.code[pc])
    _choose_exact_memory(races, program)
    start_counting_seeds(launch, program.seed_count)
    if races.kernel.has_sequences:
        races.grid.signals = _as_signal(allocate(launch.heap, signals_bytes(launch.block_count)))
    races.clocks.heap = launch.heap
    races.clocks.allowed = 0 if races.collects_every_turn else _NODES_BEFORE_COLLECTING
    trees.set_heights(races.clocks, launch.block_count * launch.block_warps)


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
    is_first_of_cluster = address(block.cluster) == address(block.own_cluster)
    if is_first_of_cluster:
        cluster.start = races.grid.time + 1
        cluster.arrived = 0
        cluster.opened = 0
    order.horizon = cluster.start
    order.cluster_arrived = 0
    order.cluster_opened = 0
    for number in range(codes.GRID_BARRIER):
        order.arrived[number] = 0
    for index in range(block.warp_count):
        warp = warp_order(block.warps[index])
        warp.block = order
        warp.number = order.first_warp + index
        warp.unsettled = 0
        warp.present = block.warps[index].present
        warp.init_sequence = 0
        warp.copied = 0
        warp.maps_read = 0
        if not is_null(warp.threads):
            set_bytes(warp.threads, 0, THREADS_BYTES)
        forget_seeds(worker.launch, warp)
    order_block(races, block)


@compiled
def _track_init(races: Detector, access: Access) -> None:
    """Record an `mbarrier.init` in a sequence, which `fence.mbarrier_init` can release alone."""
    warp = warp_order(access.warp)
    form = access.form
    warp.init_sequence = warp.init_sequence or new_sequence(races)
    track_in_sequence(
        races,
        access,
        access.lanes,
        form.flags,
        form.used,
        time=time_of_access(warp),
        values=access.stored,
        sequence=warp.init_sequence,
        observes=False,
    )


@compiled
def _check_against_products(races: Detector, access: Access) -> None:
    for lane in each(access.lanes):
        check_overwrite(races, access, lane, width_of(access.form))


@compiled
def _note_idioms(races: Detector, access: Access) -> None:
    """Note what may excuse a race on any line, whether or not this access is exact."""
    if access.form.flags & codes.VOLATILE:
        note_volatile_lanes(races, warp_order(access.warp), access.issued)
    if access.form.flags & codes.SEEDS:
        note_seed(races.launch, access)
    if access.form.compares:
        note_swap(races.launch, access)


@handles(events.accessed)
@inlined
def check_access(worker: Worker, access: Access) -> None:
    races = detector_of(worker.launch)
    flags = access.form.flags
    if access.lanes == 0 or races.is_off:
        return
    if worker.program.is_asynchronous:
        if flags & codes.COPIES:  # see copies/copy_accesses.py
            return
        check_against_flights(races, access)
        if races.kernel.has_products and flags & codes.WRITES:
            _check_against_products(races, access)
        if flags & codes.STARTS_MBARRIER:
            _track_init(races, access)
            return
    if flags & (codes.VOLATILE | codes.SEEDS | codes.UPDATES):
        _note_idioms(races, access)
    if route(races, access):
        track_access(races, access)
    else:
        time_of_access(warp_order(access.warp))  # so that time passes alike, whatever is exact


@handles(events.fenced)
@inlined
def order_fence(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if keeps_clocks(worker.launch):
        fence(detector_of(worker.launch), warp_order(warp), worker.program.code[pc].access, lanes)


@handles(events.collective_completes)
@inlined
def order_collective(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    if orders_lanes(worker.program.code[pc].collective):
        order_lanes(detector_of(worker.launch), warp_order(warp), lanes)
    else:
        meet(detector_of(worker.launch), warp_order(warp), lanes)


@handles(events.warp_arrives)
@inlined
def order_arrival(worker: Worker, warp: Warp, number: int) -> None:
    if is_counted(warp.block.barriers[number]) and keeps_clocks(worker.launch):
        races = detector_of(worker.launch)
        arrived = block_order(warp.block).arrived
        past = past_of_warp(races, warp_order(warp))
        arrived[number] = trees.join(races.clocks, arrived[number], past)


@handles(events.barrier_opens)
@inlined
def order_barrier(worker: Worker, block: Block, number: int) -> None:
    races = detector_of(worker.launch)
    barrier = block.barriers[number]
    if not is_counted(barrier):
        order_block(races, block)
        return
    arrived = block_order(block).arrived
    for index in each(barrier.waiting if keeps_clocks(worker.launch) else 0):
        learn(races, warp_order(block.warps[index]), arrived[number])
    arrived[number] = 0


@handles(events.grid_barrier_opens)
@inlined
def order_grid(worker: Worker) -> None:
    races = detector_of(worker.launch)
    races.grid.epoch = advance(races)


@handles(events.helper_ends)
@compiled
def add_counts(worker: Worker, helper: Worker) -> None:
    races = detector_of(worker.launch)
    races.atomic_peak = max(races.atomic_peak, detector_of(helper.launch).atomic_peak)
    add_swaps(worker.launch, helper.launch)


@collects
def hottest_atomic(launch: Any, program: Any) -> int:
    """The most atomics that any one word has had."""
    return attached(launch, Detector).atomic_peak

"""Admit blocks to the machine, and take threads and blocks out of it. Slots are reused."""

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.heap import allocate
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, fill
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_bytes,
    as_integers,
    copy_bytes,
    is_null,
    lowest_bits,
    pointer_to,
    set_bytes,
    size_function,
)
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import mark_unwritten, mark_written
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import require_one_core
from redlab.lockstep.engine.machine.registers import row
from redlab.lockstep.engine.machine.state import (
    BarrierState,
    Block,
    Cluster,
    Launch,
    Probe,
    Warp,
    Worker,
)

# The steps that a warp may take before it yields
LONG_SLICE = 1 << 18
SHORT_SLICE = 1 << 8

_ROW_BYTES = 8 * WARP_LANES
_STALLS = 8  # of one warp, under a hostile schedule
_FEW_RESIDENTS = 8  # blocks. With more, each warp starts with a short slice
_LONGEST_WAVE = 1024  # blocks. If each waits for the one before, they all take memory at once
_block_bytes = size_function(Block)
_warp_bytes = size_function(Warp)
_probe_bytes = size_function(Probe)
_barrier_bytes = size_function(BarrierState)
_as_block = pointer_to(Block)
_as_warp = pointer_to(Warp)
_as_probe = pointer_to(Probe)


@inlined
def block_at(start: int) -> Block:
    return _as_block(start)


@inlined
def cluster_block(cluster: Cluster, rank: int) -> Block:
    return _as_block(cluster.blocks[rank])


@inlined
def resident_block(launch: Launch, slot: int) -> Block:
    return _as_block(launch.slots[slot])


@inlined
def _place_buffer(buffer: Buffer, start: int, size: int, space: int) -> None:
    """Put a buffer's data at `start`, and then its undefined bits, which take as much again."""
    buffer.data = as_bytes(start)
    buffer.undefined = as_bytes(start + size)
    buffer.size = size
    buffer.space = space


@compiled
def _build_warp(worker: Worker, block: Block, index: int) -> bool:
    program = worker.program
    launch = worker.launch
    rows = worker.program.row_count
    plane = _ROW_BYTES * rows
    local = WARP_LANES * launch.local_bytes
    lists = 8 * rows + _probe_bytes() * program.loop_count + _ROW_BYTES * program.context_count
    start = allocate(launch.heap, 3 * plane + lists + 2 * local)
    if start == 0:
        return False
    warp = block.warps[index]
    warp.block = block
    warp.index = index
    warp.row_count = rows
    warp.present = lowest_bits(min(launch.block_threads - WARP_LANES * index, WARP_LANES))
    warp.registers = as_integers(start)
    warp.undefined_bits = as_integers(start + plane)
    warp.origins = as_integers(start + 2 * plane)
    warp.undefined = as_integers(start + 3 * plane)
    warp.probes = _as_probe(address(warp.undefined + rows))
    warp.contexts = as_integers(address(warp.probes + program.loop_count))
    _place_buffer(warp.local, start + 3 * plane + lists, local, codes.LOCAL)
    for number in range(rows):
        if launch.initial_rows[number]:
            fill(row(warp, number), launch.initial_rows[number], ALL_LANES)
    fill(row(warp, codes.ROW_WARP), index, ALL_LANES)
    for lane in range(WARP_LANES):
        row(warp, codes.ROW_LANE)[lane] = lane
        rest = WARP_LANES * index + lane
        for axis in range(3):
            row(warp, codes.ROW_THREAD + axis)[lane] = rest % launch.block[axis]
            rest //= launch.block[axis]
    return True


@compiled
def _build_block(worker: Worker) -> int:
    launch = worker.launch
    structs = _block_bytes() + launch.block_warps * _warp_bytes()
    start = allocate(launch.heap, structs + 2 * launch.shared_bytes)
    if start == 0:
        return 0
    block = _as_block(start)
    block.warps = _as_warp(start + _block_bytes())
    block.warp_count = launch.block_warps
    _place_buffer(block.shared, start + structs, launch.shared_bytes, codes.SHARED)
    block.shared.block = start
    for index in range(launch.block_warps):
        if not _build_warp(worker, block, index):
            return 0
    return start


@inlined
def _start_warp(worker: Worker, block: Block, warp: Warp) -> None:
    launch = worker.launch
    device = worker.device
    warp.number = block.number * block.warp_count + warp.index
    warp.live = warp.present
    warp.at_barrier = 0
    warp.at_collective = 0
    warp.resting = 0
    warp.parked = 0
    warp.at_cluster = 0
    warp.at_warpgroup = 0
    warp.cluster_arrived = 0
    warp.cluster_opened = 0
    warp.steps = 0
    warp.skipped_cycles = 0
    warp.idle_looks = 0
    warp.timeouts = 0
    warp.polled = 0
    warp.last_poll = 0
    warp.futile_polls = 0
    warp.stall = 0
    warp.last_polled_value = 0
    warp.barrier = -1
    warp.exit_pc = -1
    has_few_rivals = launch.resident < _FEW_RESIDENTS or launch.is_reversed
    warp.deadline = LONG_SLICE if has_few_rivals else SHORT_SLICE
    warp.stalls_left = _STALLS if launch.is_hostile else launch.is_reversed
    warp.changes += 1
    fill(warp.pcs, worker.program.entry, ALL_LANES)
    fill(warp.stack_tops, 0, ALL_LANES)
    if worker.program.routine_count:
        fill(warp.saved_frames, 0, ALL_LANES)
    for axis in range(3):
        if row(warp, codes.ROW_BLOCK + axis)[0] != block.index[axis]:
            fill(row(warp, codes.ROW_BLOCK + axis), block.index[axis], ALL_LANES)
    # The stack lies last, and is marked as it grows.
    static_bytes = device.regions[device.stack_region].offset
    if static_bytes:
        for lane in each(warp.present):
            mark_unwritten(warp.local, lane * launch.local_bytes, static_bytes)


@inlined
def _next_block(worker: Worker) -> int:
    """The number of the block to admit next.

    The reverse schedule reverses only within waves that fit, so a block may still wait for the one
    before it. The waves are about equally long, so that neither the first block nor the last is
    alone in one.
    """
    launch = worker.launch
    if not launch.is_reversed:
        return launch.admitted
    size = launch.cluster_blocks
    clusters = launch.block_count // size
    longest = min(worker.device.max_resident, _LONGEST_WAVE) // size
    waves = (clusters + longest - 1) // longest
    wave = ((launch.admitted // size + 1) * waves - 1) // clusters
    first = wave * clusters // waves * size
    end = (wave + 1) * clusters // waves * size
    return end - 1 - (launch.admitted - first)


@inlined
def _place_block(launch: Launch, block: Block, slot: int) -> None:
    """Give a block its index in the grid, and join it to its cluster."""
    size = launch.cluster_blocks
    number = block.number if is_null(launch.sample) else launch.sample[block.number]
    rest = number // size
    rank = number % size
    cluster = resident_block(launch, slot - slot % size).own_cluster
    block.cluster = cluster
    block.rank = rank
    cluster.blocks[rank] = address(block)
    block.cluster_phases_seen = 0
    block.has_ended = 0
    cluster.phase = 0
    cluster.has_arrivals = 0
    cluster.running = size
    for axis in range(3):
        blocks = launch.cluster[axis]
        clusters = launch.grid[axis] // blocks
        block.index[axis] = rest % clusters * blocks + rank % blocks
        rest //= clusters
        rank //= blocks


@compiled
def admit(worker: Worker, wanted: int) -> bool:
    """Start whole clusters until `wanted` blocks are resident. Returns whether any was started."""
    launch = worker.launch
    wanted = min(wanted + (-wanted) % launch.cluster_blocks, worker.device.max_resident)
    before = launch.resident
    if wanted > launch.cluster_blocks:
        require_one_core(launch)
    while launch.resident < wanted and launch.admitted < launch.pause_at:
        slot = launch.resident
        launch.slots[slot] = launch.slots[slot] or _build_block(worker)
        if launch.slots[slot] == 0:
            break
        block = resident_block(launch, slot)
        block.number = _next_block(worker)
        block.live_warps = lowest_bits(block.warp_count)
        block.waiting_warps = 0
        block.is_aborted = 0
        block.has_deferred = 0
        block.at_grid_barrier = 0
        _place_block(launch, block, slot)
        set_bytes(block.barriers, 0, (codes.GRID_BARRIER + 1) * _barrier_bytes())
        mark_unwritten(block.shared, 0, launch.shared_bytes)
        set_bytes(block.shared.data, 0, launch.reserved_bytes)
        mark_written(block.shared, 0, launch.reserved_bytes)
        for index in range(block.warp_count):
            _start_warp(worker, block, block.warps[index])
        events.block_starts(worker, block)
        launch.admitted += 1
        launch.resident += 1
    return launch.resident > before


@compiled
def retire(launch: Launch, slot: int) -> None:
    finished = launch.slots[slot]
    launch.resident -= 1
    copy_bytes(launch.slots + slot, launch.slots + (slot + 1), 8 * (launch.resident - slot))
    launch.slots[launch.resident] = finished


@inlined
def end_lanes(warp: Warp, lanes: int) -> None:
    warp.live &= ~lanes
    if warp.live == 0:
        warp.block.live_warps &= ~(1 << warp.index)


@compiled
def abort(launch: Launch, warp: Warp, lanes: int) -> None:
    """End lanes that cannot go on. Their block's other threads end when they next wait."""
    block = warp.block
    block.is_aborted = 1
    launch.lost_threads = 1
    block.waiting_warps = 0
    end_lanes(warp, lanes)
    for index in range(block.warp_count):
        other = block.warps[index]
        end_lanes(
            other, other.at_barrier | other.at_collective | other.at_cluster | other.at_warpgroup
        )
        other.at_barrier = 0
        other.at_collective = 0
        other.at_cluster = 0
        other.at_warpgroup = 0

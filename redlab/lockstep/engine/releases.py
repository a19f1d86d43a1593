"""Release and acquire, after the PTX memory model.

A fence snapshots its thread's past. A later strong write publishes the snapshot at its location,
where it joins what earlier releases left, unless the write is a store and so breaks the chain.
A strong read observes what is there, and a later fence acquires it. The qualifiers `.release`
and `.acquire` do both steps at once. Acquiring also orders the chain's own writes, so the last
block may reset its ticket counter with a plain store.

There are two scopes. Within a block any scope will do. Across blocks, both fences and both
accesses must have device scope.
"""

from redlab.lockstep.codes import ACQUIRES, BLOCK_SCOPE, GLOBAL, OUT_OF_MEMORY, RELEASES, UPDATES
from redlab.lockstep.engine.clocks import (
    MAX_PLACES,
    WHOLE_BLOCK,
    WHOLE_WARP,
    join,
    place_key,
    thread_key,
    with_time,
)
from redlab.lockstep.engine.heap import find, insert, reserve_entries
from redlab.lockstep.engine.order import require_threads, tick
from redlab.lockstep.native.jit import compiled, inlined
from redlab.lockstep.native.lanes import each
from redlab.lockstep.native.primitives import address, copy_bytes
from redlab.lockstep.state import Buffer, Instruction, Machine, Snapshot, Thread, Warp

IN_BLOCK, IN_DEVICE, FRESH = 0, 1, 2


@inlined
def scope_of(ins: Instruction) -> int:
    return IN_BLOCK if ins.access & BLOCK_SCOPE else IN_DEVICE


@compiled
def _take_snapshot(m: Machine, warp: Warp, lane: int, snapshot: Snapshot) -> None:
    snapshot.time, snapshot.built = tick(m, warp), 0
    snapshot.clock, snapshot.block_clock = warp.threads[lane].clock, warp.block.clock
    snapshot.block_epoch, snapshot.warp_epoch = warp.block.epoch, warp.epoch
    snapshot.has_lanes = warp.partly_synced
    if warp.partly_synced:
        copy_bytes(snapshot.lanes, warp.synced + 32 * lane, 128)


@compiled
def _as_clock(m: Machine, warp: Warp, lane: int, snapshot: Snapshot) -> int:
    if snapshot.built or snapshot.time == 0:
        return snapshot.built
    clock = join(m, snapshot.clock, snapshot.block_clock)
    covered = snapshot.block_epoch
    clock = with_time(m, clock, thread_key(warp.block.first_warp, WHOLE_BLOCK), covered)
    if snapshot.warp_epoch > covered:
        covered = snapshot.warp_epoch
        clock = with_time(m, clock, thread_key(warp.number, WHOLE_WARP), covered)
    for other in each(warp.present if snapshot.has_lanes else 1 << lane):
        time = snapshot.time if other == lane else snapshot.lanes[other]
        if time > covered:
            clock = with_time(m, clock, thread_key(warp.number, other), time)
    snapshot.built = clock
    return clock


@compiled
def _settle_place(m: Machine, thread: Thread) -> None:
    """Polling reads one location again and again, so its entry joins the clock only when due."""
    if thread.observed_place:
        scope, key = thread.observed_scope, place_key(thread.observed_place)
        thread.observed[scope] = with_time(m, thread.observed[scope], key, thread.observed_time)
        thread.observed_place = 0


@compiled
def fence(m: Machine, warp: Warp, ins: Instruction, lanes: int) -> None:
    if not require_threads(m, warp):
        return
    widest = scope_of(ins)
    for lane in each(lanes):
        thread = warp.threads[lane]
        if ins.order & ACQUIRES:
            _settle_place(m, thread)
            for scope in range(widest + 1):
                thread.clock = join(m, thread.clock, thread.observed[scope])
                thread.observed[scope] = 0
        if ins.order & RELEASES:
            for scope in range(widest + 1):
                _take_snapshot(m, warp, lane, thread.fences[scope])
    if ins.order & ACQUIRES and lanes & warp.observers:
        warp.block.fenced = max(warp.block.fenced, 1 + widest)


@compiled
def observe(m: Machine, warp: Warp, lane: int, ins: Instruction, location: int) -> None:
    chain = find(m.chains, location, 0)
    if address(chain) == 0 or not require_threads(m, warp):
        return
    thread = warp.threads[lane]
    own = find(m.chains, location, warp.block.number + 1)
    near = own.clock if address(own) and own.generation == chain.generation else 0
    far = chain.clock if scope_of(ins) == IN_DEVICE else 0
    if near == 0 and far == 0:
        return
    if ins.order & ACQUIRES:
        clock = join(m, thread.clock, join(m, far, near))
        thread.clock = with_time(m, clock, place_key(chain.number), chain.time)
        return
    thread.observed[IN_BLOCK] = join(m, thread.observed[IN_BLOCK], near)
    thread.observed[IN_DEVICE] = join(m, thread.observed[IN_DEVICE], far)
    if thread.observed_place != chain.number:
        _settle_place(m, thread)
    thread.observed_place, thread.observed_time = chain.number, chain.time
    thread.observed_scope = IN_BLOCK if near else IN_DEVICE


@compiled
def break_chain(m: Machine, location: int) -> None:
    chain = find(m.chains, location, 0)
    if address(chain):
        chain.clock = 0
        chain.generation += 1


@compiled
def _released_by(m: Machine, warp: Warp, lane: int, location: int, scope: int) -> int:
    """What a strong write carries: the last fence, and the thread's own release there."""
    if address(warp.threads) == 0:
        return 0
    thread = warp.threads[lane]
    own = thread.released[scope] if thread.released_at == location else 0
    return join(m, own, _as_clock(m, warp, lane, thread.fences[scope]))


@compiled
def publish(m: Machine, warp: Warp, lane: int, ins: Instruction, buffer: Buffer, at: int) -> None:
    """Call this before the write is recorded: it may give the write a time of its own."""
    location = address(buffer.data) + at
    is_wide = scope_of(ins) == IN_DEVICE and buffer.space == GLOBAL
    if ins.order & RELEASES and require_threads(m, warp):
        thread = warp.threads[lane]
        _take_snapshot(m, warp, lane, thread.fences[FRESH])
        past = _as_clock(m, warp, lane, thread.fences[FRESH])
        if is_wide or thread.released_at != location:
            thread.released[IN_DEVICE] = past if is_wide else 0
        thread.released_at, thread.released[IN_BLOCK] = location, past
    near = _released_by(m, warp, lane, location, IN_BLOCK)
    far = _released_by(m, warp, lane, location, IN_DEVICE) if is_wide else 0
    if not ins.access & UPDATES:
        break_chain(m, location)
    if (near == 0 and address(find(m.chains, location, 0)) == 0) or not reserve_entries(
        m, m.chains
    ):
        return
    buffer.has_chains = 1
    chain = insert(m.chains, location, 0)
    if chain.number >= MAX_PLACES:
        m.status = OUT_OF_MEMORY
    chain.clock = join(m, chain.clock, far)
    if near:
        own = insert(m.chains, location, warp.block.number + 1)
        own.clock = join(m, own.clock if own.generation == chain.generation else 0, near)
        own.generation = chain.generation
    warp.has_accessed = 1
    chain.time = tick(m, warp) + 1

"""Release and acquire patterns (PTX ISA 8.8), and the fences that complete them.

A release pattern is a release on a location, or a strong write that follows one there or follows a
fence. Its write leaves the thread's past at the location, for as long as the write's sequence
lasts (see observation.py). An acquire pattern is the mirror image: a strong read sees what is
there, and the read's own `.acquire`, a later one on that location, or a later fence takes it in.

The first operation of the release and the last of the acquire must have a scope that holds both
threads. So what a location holds is kept once for each scope: `near` for each block that wrote it,
likewise for each cluster if the launch has any, and `far` for all blocks.

This gives exactly the ISA's synchronizes-with (8.9.4): a pattern's past is taken at its first
operation and joined at its last, and a sequence holds only writes that are morally strong in turn.
"""

from redlab.lockstep.engine.codes import (
    ACQUIRES,
    BLOCK_SCOPE,
    CLUSTER_SCOPE,
    GLOBAL_PROXY_FENCE,
    RELEASES,
    RELEASES_INITS,
    RELEASES_MAPS,
    RESTRICTED,
    SEQUENTIAL,
    SHARED_PROXY_FENCE,
)
from redlab.lockstep.engine.dialect.heap import Entry, find, insert, reserve_entries
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each
from redlab.lockstep.engine.dialect.primitives import address, is_null, trailing_zeros
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.races.clocks import join, sequence_key, with_time
from redlab.lockstep.engine.races.detector import POLLS_KEPT, SCOPES, Detector, Thread, WarpOrder
from redlab.lockstep.engine.races.order.happens_before import require_threads, scope_of, tick
from redlab.lockstep.engine.races.order.sequential import (
    for_other_blocks,
    for_shared_memory,
    gained_by_fence,
    gained_by_map_fence,
    gained_by_proxy_fence,
    left_by_access,
)
from redlab.lockstep.engine.races.order.snapshots import (
    IN_BLOCK,
    IN_CLUSTER,
    NOT_SEQUENTIAL,
    SEQUENTIAL_IN_BLOCK,
    SEQUENTIAL_IN_DEVICE,
    as_clock,
    past_of_lanes,
    settle_fences,
    take_snapshot,
)

# GridOrder.locations has several entries for a location, told apart by their subkey. That is 0 for
# all blocks, odd for a block, even for a cluster, and negative for a thread.
# The first three kinds hold these clocks, and are stamped with a sequence:
RELEASED, _LEFT_BY_WRITES, _LEFT_BY_READS = range(3)
_FAR = 0
# A thread has one for what it released there and one for what it saw, with a clock for each scope.
_OWN_RELEASE, _OWN_SIGHT = range(2)
_LOCATIONS_PER_BYTE = 8  # room for the logarithm of a scalar's size


@inlined
def location_of(start: int, size: int) -> int:
    """A number for a scalar at this host address. Scalars of other sizes are other locations."""
    return _LOCATIONS_PER_BYTE * start + trailing_zeros(size)


@inlined
def start_of(location: int) -> int:
    """The host address of a location."""
    return location // _LOCATIONS_PER_BYTE


@inlined
def near_subkey(block_number: int) -> int:
    """The subkey of what a location holds for one block."""
    return 2 * block_number + 1


@inlined
def _subkey(races: Detector, warp: WarpOrder, scope: int) -> int:
    """The subkey of what a location holds for this warp's block, its cluster or the device."""
    if scope == races.shape.widest_scope:
        return _FAR
    if scope == IN_BLOCK:
        return near_subkey(warp.block.number)
    return 2 * warp.block.first_cluster_warp + 2


@inlined
def _own_subkey(warp: WarpOrder, lane: int, kind: int) -> int:
    return -(address(warp.threads[lane]) + kind)


@inlined
def _has_device_scope(races: Detector, form: AccessForm) -> bool:
    return scope_of(races, form.flags) == races.shape.widest_scope


@compiled
def _own_entry(races: Detector, warp: WarpOrder, lane: int, location: int, kind: int) -> Entry:
    """A thread's own entry for a location. A later thread in the same slot finds it empty."""
    entry = insert(races.grid.locations, location, _own_subkey(warp, lane, kind))
    if entry.stamp != warp.number + 1:
        entry.stamp = warp.number + 1
        for scope in range(SCOPES):
            entry.clocks[scope] = 0
    return entry


@compiled
def _own_clock(
    races: Detector, warp: WarpOrder, lane: int, location: int, kind: int, scope: int
) -> int:
    """A clock of a thread's own entry for a location, or 0 if it has none."""
    entry = find(races.grid.locations, location, _own_subkey(warp, lane, kind))
    return entry.clocks[scope] if not is_null(entry) and entry.stamp == warp.number + 1 else 0


@inlined
def _acquire_by_fence(races: Detector, warp: WarpOrder, thread: Thread, form: AccessForm) -> None:
    widest = scope_of(races, form.flags)
    for scope in range(widest + 1):
        thread.clock = join(races.clocks, thread.clock, thread.seen[scope])
        thread.seen[scope] = 0
    if form.order & SEQUENTIAL and (thread.clock or warp.block.clock):
        clock = join(races.clocks, thread.clock, warp.block.clock)
        gained = gained_by_fence(races.clocks, clock, widest == races.shape.widest_scope)
        thread.clock = join(races.clocks, thread.clock, gained)
    for index in range(POLLS_KEPT):
        thread.polls[index].fence_scopes = max(thread.polls[index].fence_scopes, widest + 1)


@compiled
def _fence_in_part(races: Detector, warp: WarpOrder, form: AccessForm, lanes: int) -> None:
    """Run `fence.mbarrier_init`, which releases only inits, or a proxy fence."""
    clocks = races.clocks
    now = tick(races, warp)
    if form.order & RELEASES_INITS:
        inits = with_time(clocks, 0, sequence_key(warp.init_sequence), now)
        if warp.init_sequence:
            for lane in each(lanes):
                warp.threads[lane].released_inits = inits
        return
    is_shared = (form.order & SHARED_PROXY_FENCE) != 0
    is_global = (form.order & GLOBAL_PROXY_FENCE) != 0
    past = past_of_lanes(clocks, warp, lanes, now)
    if form.order & RELEASES_MAPS:
        gained = gained_by_map_fence(clocks, past, (form.flags & BLOCK_SCOPE) != 0)
    else:
        gained = gained_by_proxy_fence(clocks, past, is_shared, is_global)
    for lane in each(lanes):
        warp.threads[lane].clock = join(clocks, warp.threads[lane].clock, gained)


@compiled
def _fence_shared_memory(races: Detector, warp: WarpOrder, form: AccessForm, lanes: int) -> None:
    """Run a fence with `.sync_restrict`.

    Its release covers the block's shared memory, and its acquire the cluster's.
    """
    clocks = races.clocks
    now = tick(races, warp)
    for lane in each(lanes):
        thread = warp.threads[lane]
        if form.order & RELEASES:
            past = past_of_lanes(clocks, warp, 1 << lane, now)
            thread.released_shared = for_shared_memory(clocks, past, is_own_only=True)
        if form.order & ACQUIRES:
            for scope in range(scope_of(races, form.flags) + 1):
                seen = for_shared_memory(clocks, thread.seen[scope], is_own_only=False)
                thread.clock = join(clocks, thread.clock, seen)


@compiled
def fence(races: Detector, warp: WarpOrder, form: AccessForm, lanes: int) -> None:
    """Run a fence of any kind in these lanes."""
    if not require_threads(races, warp):
        return
    if form.order & (RELEASES_INITS | RELEASES_MAPS | SHARED_PROXY_FENCE | GLOBAL_PROXY_FENCE):
        _fence_in_part(races, warp, form, lanes)
        return
    if form.order & RESTRICTED:
        _fence_shared_memory(races, warp, form, lanes)
        return
    widest = scope_of(races, form.flags)
    sc_scope = NOT_SEQUENTIAL
    if form.order & SEQUENTIAL:
        sc_scope = (
            SEQUENTIAL_IN_DEVICE if widest == races.shape.widest_scope else SEQUENTIAL_IN_BLOCK
        )
    if sc_scope != SEQUENTIAL_IN_DEVICE:  # else this fence does all that an earlier one did
        settle_fences(races.clocks, warp, lanes)
    for lane in each(lanes):
        thread = warp.threads[lane]
        if form.order & ACQUIRES:
            _acquire_by_fence(races, warp, thread, form)
        if form.order & RELEASES:
            for scope in range(widest + 1):
                take_snapshot(warp, lane, thread.fences[scope], tick(races, warp), sc_scope)
    if form.order & SEQUENTIAL:
        warp.unsettled |= lanes


@inlined
def _held(entry: Entry, sequence: int, which: int) -> int:
    """One of an entry's clocks, or 0 if the entry is null or of another sequence."""
    return entry.clocks[which] if not is_null(entry) and entry.stamp == sequence else 0


@compiled
def receive(
    races: Detector, warp: WarpOrder, lane: int, form: AccessForm, location: int, sequence: int
) -> int:
    """Give a strong read what its sequence left at a location, and return that as a clock."""
    near_entry = find(races.grid.locations, location, near_subkey(warp.block.number))
    far_entry = find(races.grid.locations, location, _FAR)
    middle_entry = far_entry
    if races.shape.widest_scope > IN_CLUSTER:
        middle_entry = find(races.grid.locations, location, _subkey(races, warp, IN_CLUSTER))
    is_empty = is_null(near_entry) and is_null(middle_entry) and is_null(far_entry)
    if is_empty or not require_threads(races, warp):
        return 0
    thread = warp.threads[lane]
    acquires = (form.order & ACQUIRES) != 0
    near = _held(near_entry, sequence, RELEASED)
    far = _held(far_entry, sequence, RELEASED)
    awaited = join(
        races.clocks,
        _held(near_entry, sequence, _LEFT_BY_WRITES),
        _held(far_entry, sequence, _LEFT_BY_WRITES),
    )
    thread.clock = join(races.clocks, thread.clock, awaited)
    middle = _held(middle_entry, sequence, RELEASED)
    for scope in range(races.shape.widest_scope + 1):
        offered = near if scope == IN_BLOCK else middle if scope == IN_CLUSTER else far
        if acquires and scope <= scope_of(races, form.flags):
            earlier = _own_clock(races, warp, lane, location, _OWN_SIGHT, scope)
            thread.clock = join(races.clocks, thread.clock, join(races.clocks, offered, earlier))
        elif offered:
            thread.seen[scope] = join(races.clocks, thread.seen[scope], offered)
            if races.kernel.has_acquiring_reads and reserve_entries(
                races.heap, races.grid.locations
            ):
                sight = _own_entry(races, warp, lane, location, _OWN_SIGHT)
                sight.clocks[scope] = join(races.clocks, sight.clocks[scope], offered)
    return join(races.clocks, join(races.clocks, awaited, middle), join(races.clocks, near, far))


@compiled
def _left_by(races: Detector, warp: WarpOrder, lane: int) -> int:
    """What `fence.sc` gives a strong access of this thread to leave at its location."""
    clock = warp.block.clock
    if not is_null(warp.threads):
        settle_fences(races.clocks, warp, 1 << lane)
        clock = join(races.clocks, clock, warp.threads[lane].clock)
    return left_by_access(races.clocks, clock)


@compiled
def leave_for_writes(
    races: Detector, warp: WarpOrder, lane: int, form: AccessForm, location: int, is_global: bool
) -> None:
    """Leave the `fence.sc` before a strong read at its location, for each later write to follow."""
    left = _left_by(races, warp, lane)
    if left == 0 or not reserve_entries(races.heap, races.grid.locations):
        return
    near = insert(races.grid.locations, location, near_subkey(warp.block.number))
    near.clocks[_LEFT_BY_READS] = join(races.clocks, near.clocks[_LEFT_BY_READS], left)
    if is_global and _has_device_scope(races, form):
        far = insert(races.grid.locations, location, _FAR)
        left = for_other_blocks(races.clocks, left)
        far.clocks[_LEFT_BY_READS] = join(races.clocks, far.clocks[_LEFT_BY_READS], left)


@compiled
def release_at(
    races: Detector, warp: WarpOrder, lane: int, form: AccessForm, location: int
) -> None:
    """Begin a release pattern at a `.release` access, for its write and the thread's later ones."""
    if not (require_threads(races, warp) and reserve_entries(races.heap, races.grid.locations)):
        return
    settle_fences(races.clocks, warp, 1 << lane)
    snapshot = races.scratch.snapshot
    take_snapshot(warp, lane, snapshot, tick(races, warp), NOT_SEQUENTIAL)
    own = _own_entry(races, warp, lane, location, _OWN_RELEASE)
    for scope in range(scope_of(races, form.flags) + 1):
        own.clocks[scope] = as_clock(races.clocks, warp, lane, snapshot)


@compiled
def _released_by(races: Detector, warp: WarpOrder, lane: int, location: int, scope: int) -> int:
    """What a strong write of this thread to a location releases within a scope."""
    if is_null(warp.threads):
        return 0
    fenced = as_clock(races.clocks, warp, lane, warp.threads[lane].fences[scope])
    if scope <= scope_of(races, CLUSTER_SCOPE):
        fenced = join(races.clocks, fenced, warp.threads[lane].released_shared)
    return join(races.clocks, fenced, _own_clock(races, warp, lane, location, _OWN_RELEASE, scope))


@compiled
def _add_to(races: Detector, entry: Entry, sequence: int, released: int, left: int) -> None:
    entry.clocks[RELEASED] = join(races.clocks, _held(entry, sequence, RELEASED), released)
    entry.clocks[_LEFT_BY_WRITES] = join(
        races.clocks, _held(entry, sequence, _LEFT_BY_WRITES), left
    )
    entry.stamp = sequence


@compiled
def _follow_reads(races: Detector, warp: WarpOrder, lane: int, location: int, subkey: int) -> None:
    """Give a strong write what earlier reads left in one entry of its location."""
    entry = find(races.grid.locations, location, subkey)
    if not is_null(entry) and entry.clocks[_LEFT_BY_READS] and require_threads(races, warp):
        thread = warp.threads[lane]
        thread.clock = join(races.clocks, thread.clock, entry.clocks[_LEFT_BY_READS])


@compiled
def publish(
    races: Detector,
    warp: WarpOrder,
    lane: int,
    form: AccessForm,
    location: int,
    sequence: int,
    is_global: bool,
) -> None:
    """Leave what a strong write releases at its location. `sequence` is 0 if none can read it."""
    _follow_reads(races, warp, lane, location, near_subkey(warp.block.number))
    if _has_device_scope(races, form):
        _follow_reads(races, warp, lane, location, _FAR)
    if sequence == 0:
        return
    near = _released_by(races, warp, lane, location, IN_BLOCK)
    left = _left_by(races, warp, lane)
    if (near == 0 and left == 0) or not reserve_entries(races.heap, races.grid.locations):
        return
    entry = insert(races.grid.locations, location, near_subkey(warp.block.number))
    _add_to(races, entry, sequence, near, left)
    # Nothing beyond the cluster can read shared memory.
    widest = races.shape.widest_scope if is_global else races.shape.widest_scope - 1
    for scope in range(IN_BLOCK + 1, widest + 1):
        if not reserve_entries(races.heap, races.grid.locations):
            return
        released = for_other_blocks(races.clocks, _released_by(races, warp, lane, location, scope))
        awaited = for_other_blocks(races.clocks, left) if scope == races.shape.widest_scope else 0
        entry = insert(races.grid.locations, location, _subkey(races, warp, scope))
        _add_to(races, entry, sequence, released, awaited)

"""The state of a running launch. A check keeps its own beside it, with `attach`."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GRID_BARRIER, MAX_CLUSTER_BLOCKS, MAX_ELEMENTS, WARP_LANES
from redlab.lockstep.engine.dialect.heap import Heap, Pool, Table
from redlab.lockstep.engine.dialect.structs import U8, U32, Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine.device_state import Buffer, DeviceState
from redlab.lockstep.engine.machine.program import AccessForm, Program

Row = Annotated[Ptr[int], Inline(WARP_LANES)]
WordRow = Annotated[Ptr[U32], Inline(WARP_LANES)]
PATTERNS = 64
HABITS = 128


class Values(Struct):
    """A value for each lane, on its way between registers and memory."""

    bits: Row
    undefined: int  # the lanes with undefined bits. The next two rows are valid only in those
    undefined_bits: Row
    origins: Row
    reported: int  # lanes whose undefined bits a check has reported; stored, they count as written


class Probe(Struct):
    """A warp's state when it last went round one loop."""

    lanes: int
    changes: int
    passes: int  # since memory last changed
    carried_hash: int
    full_hash: int


class Warp(Struct):
    block: Block
    index: int  # within the block
    number: int  # within the grid
    # Registers
    registers: Annotated[Ptr[int], Counted("row_count", WARP_LANES)]
    undefined: Annotated[Ptr[int], Counted("row_count")]  # the lanes with undefined bits
    undefined_bits: Annotated[Ptr[int], Counted("row_count", WARP_LANES)]
    origins: Annotated[Ptr[int], Counted("row_count", WARP_LANES)]
    row_count: int
    has_held_undefined: int  # while this is 0, `undefined` is all zero
    local: Annotated[Buffer, Inline()]
    # Masks of lanes
    present: int
    live: int
    at_barrier: int
    at_collective: int
    at_cluster: int  # at the wait of the cluster's barrier
    at_warpgroup: int  # at an instruction that four warps run together
    cluster_arrived: int  # since that barrier last opened
    cluster_opened: int  # it has opened since they arrived, and they have yet to wait
    resting: int  # until the warp's next turn
    parked: int  # until memory changes
    # Scheduling
    parked_at: int  # Launch.changes at that time
    barrier: int  # the one that the whole warp has reached, or -1
    barrier_pc: int  # where its lowest lane waits at that, or arrives
    is_together: int  # whether all its lanes are known to be at that pc
    exit_pc: int  # of its first exit, or of the branch that led there; else -1
    stall: int  # turns that the schedule still makes it miss
    stalls_left: int
    steps: int
    deadline: int
    timeouts: int
    changes: int  # progress that other warps cannot see
    collectives: int
    polled: int  # a hash of the first address that it polled since it last went round a loop
    last_poll: int  # `polled` plus the count of memory changes, one pass earlier
    futile_polls: int
    polled_value: int  # a hash of what that poll read, and where
    last_polled_value: int  # `polled_value` one pass earlier, or 0
    polled_at: int  # its steps at that time
    probes: Ptr[Probe]
    # See cycles.py
    skipped_cycles: int
    idle_since: int  # the cycle of its first look at the clock since it last used memory
    idle_looks: int
    # Each lane's own
    contexts: Ptr[int]  # a row for each; see ir/contexts.py
    pcs: WordRow
    members: WordRow  # the mask that it gave its collective
    stack_tops: WordRow
    saved_frames: Row


class BarrierState(Struct):
    arrivals: int  # warps
    expected: int  # warps, or 0 for the whole block
    waiting: int  # a mask of warps
    voters: int
    true_votes: int
    origin: int  # of an undefined vote


class Cluster(Struct):
    """Blocks that start together and leave the machine together. Usually there is just one."""

    blocks: Annotated[Ptr[int], Inline(MAX_CLUSTER_BLOCKS)]  # their addresses, by rank
    running: int  # blocks that have not ended
    phase: int  # how often its barrier has opened
    has_arrivals: int  # whether a thread has arrived since it last opened


class Block(Struct):
    number: int  # those of a cluster's blocks are consecutive
    index: Annotated[Ptr[int], Inline(3)]  # within the grid
    rank: int  # within its cluster
    cluster: Cluster
    own_cluster: Annotated[Cluster, Inline()]  # which the first of its blocks to start holds
    cluster_phases_seen: int  # by any of its threads, at a wait
    has_ended: int
    warps: Annotated[Ptr[Warp], Counted("warp_count")]
    warp_count: int
    live_warps: int  # a mask
    waiting_warps: int
    shared: Annotated[Buffer, Inline()]
    is_aborted: int  # some of its threads could not go on
    has_deferred: int  # an atomic; see memory/deferred_atomics.py
    at_grid_barrier: int
    barriers: Annotated[Ptr[BarrierState], Inline(GRID_BARRIER + 1)]


class Pattern(Struct):
    """How the addresses of some lanes lie relative to the lowest one's. See patterns.py."""

    deltas: Row  # 0 in the other lanes
    gaps: WordRow  # back to the nearest lane with the same address, or 0
    lanes: int
    width: int  # bytes of each lane's access
    serial: int  # it changes when another pattern takes this one's place
    low: int  # the least delta
    high: int
    bits: int  # all deltas, or-ed together
    step: int  # as in Access
    group_step: int
    run_starts: int
    repeats: int  # the lanes that have a gap


class Habit(Struct):
    """Where an instruction's latest simple access went. Its next one mostly differs by a constant."""

    form: AccessForm  # of the instruction; null if there is no habit
    pattern: Pattern
    serial: int  # the pattern's
    # Of the lowest lane's register
    least: int  # the least value with which all lanes are in bounds
    room: int  # how far above that it may be
    to_address: int  # what makes a generic address of it
    to_offset: int
    region: int
    buffer: Buffer  # null in shared memory


class Access(Struct):
    """One access to memory by the lanes of a warp: all that a check needs to know of it.

    Nothing in it refers to registers or to where the lanes are now, so it can describe work that
    was issued earlier.
    """

    # Who
    warp: Warp
    pc: int
    issued: int  # a mask of lanes
    lanes: int  # those of them whose addresses are in bounds. The rest do nothing
    # How wide, how strong and in which proxy
    form: AccessForm
    # Where
    step: int  # bytes from one lane's address to the next, or -1 if they follow no such rule
    is_simple: int  # all lanes are aligned and in bounds, in one region. One with a step is too
    start: int  # the lanes of a simple access lie between these two offsets
    end: int
    pattern: Pattern  # of a simple access; valid until the next access
    run_starts: int  # the lanes that do not go just past the lane before
    group_step: int  # like `step`, within each eight lanes of a whole warp
    addresses: Row  # generic ones
    regions: Row
    buffers: Row  # the address of each lane's Buffer
    offsets: Row  # within it
    filled_for: int  # a Buffer's address, if all lanes of `buffers` and `regions` are known alike
    # Masks of lanes
    widened: int  # the vector that they load has unused elements, which are in bounds too
    unused: int  # nothing uses what they load
    overwritten: int  # another lane writes to the same address after them
    failed: int  # their compare-and-swap only reads
    remote: int  # they go to the shared memory of another block
    first_turn: int  # the lane from which those of an atomic take turns
    operands: Row  # of an atomic
    # What, for each element
    loaded: Annotated[Ptr[Values], Inline(MAX_ELEMENTS)]
    stored: Annotated[Ptr[Values], Inline(MAX_ELEMENTS)]


class Fault(Struct):
    """The first occurrence of a fault, and how many followed."""

    cause: int
    exemption: int
    variant: int
    count: int  # of lanes
    serial: int  # of the access that was counted last
    event: int  # its place in the trace
    pc: int
    thread: int  # warp number * WARP_LANES + lane
    lanes: int
    region: int
    # Each cause fills in those of the rest that it has.
    other_pc: int
    other_thread: int
    other_lanes: int  # of the same warp
    address: int  # a generic one
    values: Row
    origin: int  # of an undefined value
    use: int  # what was done with it
    lacks: int  # flags: what a race lacks
    about: int  # what threads disagree about
    mask: int  # of a collective
    barrier: int
    expected: int  # arrivals there
    arrived: int
    phase: int  # of an mbarrier
    missing_arrivals: int
    missing_bytes: int
    expect_pc: int  # where it was last told to expect some, or -1
    index: int  # into a branch table
    stack_used: int  # bytes
    stack_needed: int
    unstarted_blocks: int


class Launch(Struct):
    # Its shape
    grid: Annotated[Ptr[int], Inline(3)]
    block: Annotated[Ptr[int], Inline(3)]
    block_count: int  # of those that run
    sample: Ptr[int]  # if only some do, each one's number within the grid; else null
    cluster: Annotated[Ptr[int], Inline(3)]  # in blocks
    cluster_blocks: int
    block_threads: int
    block_warps: int
    shared_bytes: int  # of a block, with those that the driver reserves
    reserved_bytes: int
    local_bytes: int  # of a thread
    entry_registers: int  # of a thread as it starts, or 0 if setmaxnreg has no effect
    initial_rows: Ptr[int]  # each row's value: constants, parameters and the launch's sizes
    # Its options
    is_hostile: int
    is_reversed: int
    seed: int
    max_steps: int
    avoids_shortcuts: int  # for tests, which compare the two ways
    issues_singly: int  # see `events.computed`
    # Its progress
    status: int
    steps: int
    changes: int  # stores that changed shared or global memory
    admitted: int  # blocks
    resident: int
    slots: Annotated[Ptr[int], Counted("slot_count")]  # addresses of blocks, resident ones first
    slot_count: int
    at_grid_barrier: int
    lost_threads: int
    futile_steps: int  # that warps have spent polling, since any exited or saw a value change
    longest_poller: int  # the most steps that any of the polling warps has taken
    favours_poller: int  # whether the longest poller may poll on without resting
    heap: Annotated[Heap, Inline()]
    # Its share of the cores; see helping.py
    main: Launch  # in a helper's, the launch that it helps
    is_shared: int  # whether it is a helper's, or has helpers
    pause_at: int  # it pauses once so many blocks have ended
    pause_after: int  # or between two blocks after so many steps, unless it needs one core
    needs_one_core: int
    logged_bytes: int
    common_heap: Annotated[Heap, Inline()]  # which helpers may use under the lock
    lock: Annotated[Ptr[U8], Inline()]

    # Its results
    faults: Annotated[Pool, Inline()]
    fault_index: Annotated[Table, Inline()]
    spare_fault: Annotated[Fault, Inline()]
    next_event: int  # the place in the trace that a fault is tied to, or -1
    printed: Annotated[Pool, Inline()]
    stack_peak: int


class Worker(Struct):
    """One CPU thread at work on a launch."""

    program: Annotated[Program, Inline()]
    device: Annotated[DeviceState, Inline()]
    launch: Launch
    # Scheduling
    random: int
    idle_rounds: int
    accesses_left: int  # before a hostile schedule switches warps
    turn_over: int
    yields: int  # flags: why warps gave up their turns in this round
    plays_all: int  # whether the reverse schedule's next round is for every resident block
    # See interrupts.py
    calls_until_look: int
    asked_at: int  # in microseconds
    wall_clock: Annotated[Ptr[int], Inline(2)]
    # The instruction at hand
    access: Annotated[Access, Inline()]
    operand: Annotated[Values, Inline()]  # what the lanes bring to a collective
    result: Annotated[Values, Inline()]
    predicates: Row  # a collective's second result
    source_lanes: Row  # the lanes that a shuffle read
    patterns: Annotated[Ptr[Pattern], Inline(PATTERNS)]  # recent ones
    habits: Annotated[Ptr[Habit], Inline(HABITS)]  # by pc

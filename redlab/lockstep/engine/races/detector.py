"""The race detector's own state, and where it is attached to the machine's."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GRID_BARRIER, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import BumpArena, Heap, Pool, Table
from redlab.lockstep.engine.dialect.structs import U16, U32, Clock, Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, Mbarrier
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.state import Block, Cluster, Launch, Row, Warp, WordRow
from redlab.lockstep.engine.races.clocks import Clocks

INTEGER_BYTES = 8  # of the dialect's `int`
# The units of shadow memory
WORD_BYTES = 4
LINE_WORDS = 32
LINE_BYTES = LINE_WORDS * WORD_BYTES
PAGE_LINES = 32
# How many polls each thread keeps, and how many signals each block (see order/hints.py)
POLLS_KEPT = 3
SIGNALS_KEPT = 4
KNOWN_HISTORIES = 256  # the size of the cache in search.py
# How many of a thread's cp.async groups are kept apart. An older one counts as part of a newer one.
GROUPS_KEPT = 8
SCOPES = 3  # at most; see `scope_of`
MBARRIER_SCOPES = 2  # an mbarrier's own block, and the rest of its cluster

LanePairs = Annotated[Ptr[U32], Inline(WARP_LANES * WARP_LANES)]  # a time for [lane, other]


class Record(Struct):
    """Lanes of one warp that made the same access to a word at the same time."""

    warp: U32
    lanes: U32
    time: U32
    pc: U32
    sequence: U32  # of a strong write, a copy or an mbarrier's init, else 0
    older: U32  # the number of the next record


class History(Struct):
    """The accesses of one class to one word that a later access may still race with."""

    newest: Annotated[Record, Inline()]
    kind: U32  # the class
    flags: U16
    credit: U16  # records to add before the next pruning
    key: U32  # what splits a class further: the value of its stores, or the pc of its seeds
    mixed_until: U32  # if its stores have several values, the time of the latest
    updates: U32  # how many atomics it has seen, or how many histories of stores it has absorbed
    sibling: U32  # the number of the word's next history


class KnownHistory(Struct):
    """A history, as it was when all of its records were found to be ordered before a block."""

    history: History
    buffer: Buffer
    block_number: int
    newest: Annotated[Record, Inline()]
    updates: int


class Page(Struct):
    """The records of PAGE_LINES consecutive lines."""

    times: Annotated[Ptr[U32], Inline(PAGE_LINES)]  # of the latest access to each line
    histories: Annotated[Ptr[int], Inline(PAGE_LINES)]  # the address of each line's, or 0


class Shadow(Struct):
    """The records of one buffer."""

    pages: Annotated[Ptr[int], Counted("page_count")]  # the address of each Page, or 0
    page_count: int
    is_only_read: int  # as far as ir/provenance.py can tell. Python sets it
    has_unrecorded_reads: int
    units: Ptr[History]  # see shadow/copied_units.py


class Snapshot(Struct):
    """All that happened before a thread's fence."""

    time: int  # 0 before the first fence
    sc_scope: int  # NOT_SEQUENTIAL, or how far a fence.sc reaches
    clock: Clock
    block_clock: Clock
    block_epoch: int
    warp_epoch: int
    has_lanes: int  # whether `lanes` is filled in
    built: Clock  # the whole snapshot as one clock, made when a store first publishes it
    lanes: WordRow  # the time of its last warp barrier with each other lane


class Poll(Struct):
    """A strong read whose value decided something."""

    location: int
    time: int
    offered: Clock  # what a fence could have acquired from it
    fence_scopes: int  # how many scopes the thread's fences have covered since
    writer: int  # the warp whose write it read
    written_at: int


class Signal(Struct):
    """A strong write."""

    location: int
    time: int
    warp: int
    lane: int
    block_epoch: int
    warp_epoch: int


class Thread(Struct):
    """A thread's part in release and acquire. Its arrays are indexed by scope."""

    clock: Clock
    seen: Annotated[Ptr[Clock], Inline(SCOPES)]  # read from releases, and waiting for a fence
    fences: Annotated[Ptr[Snapshot], Inline(SCOPES)]
    released_inits: Clock  # by fence.mbarrier_init
    released_shared: Clock  # by a fence with .sync_restrict
    polls: Annotated[Ptr[Poll], Inline(POLLS_KEPT)]


class BlockOrder(Struct):
    """What is ordered before a whole block: its own accesses below the epoch, and the clock's."""

    number: int
    first_warp: int
    first_cluster_warp: int
    epoch: int
    horizon: int  # see `horizon_of`
    clock: Clock
    arrived: Annotated[Ptr[Clock], Inline(GRID_BARRIER)]  # the pasts at each counted barrier
    cluster_arrived: Clock  # what its threads released, within the block, at the cluster's barrier
    cluster_opened: Clock  # `cluster_arrived`, when that barrier last opened


class ClusterOrder(Struct):
    """What the barrier of a cluster hands over."""

    start: int  # the time at which the cluster started
    arrived: Clock  # the pasts of the threads that have arrived
    opened: Clock  # `arrived`, when the barrier last opened


class PhaseOrder(Struct):
    """An mbarrier's arrivals so far, by scope: from its own block, and from the others."""

    arrived: Annotated[Ptr[Clock], Inline(MBARRIER_SCOPES)]
    completed: Annotated[Ptr[Clock], Inline(MBARRIER_SCOPES)]  # `arrived`, when a phase last ended


class CopyOrder(Struct):
    """The numbers by which a wait orders one asynchronous copy; see copies/completions.py."""

    sequences: Row  # that each lane's records get
    map_sequence: int  # that the records of its tensor map get
    signal: Clock  # what it hands to its mbarrier


class LaneCopies(Struct):
    """The sequences of a thread's `cp.async`; see copies/completions.py."""

    sequence: int  # of its latest copy, or 0 after an arrival
    group: int  # of its latest copy
    since_arrival: Clock  # the sequences of its other copies since its last arrival
    by_group: Annotated[Ptr[Clock], Inline(GROUPS_KEPT)]  # those that it has not waited for
    latest_groups: Annotated[Ptr[int], Inline(GROUPS_KEPT)]  # the newest group in each of those


class Flight(Struct):
    """One end of a copy, in its buffer's list."""

    previous: CopyEnd
    next: CopyEnd
    low: int  # its lanes lie between these offsets
    high: int
    is_listed: int  # not in memory that nothing writes


class Flights(Struct):
    """The list of the copies that are in flight on one buffer."""

    first: CopyEnd
    writes: int  # how many of them write to the buffer
    by_unit: Ptr[int]  # in shared memory, how many read and write each 16 bytes; see flights.py
    by_chunk: Ptr[int]  # the same, for larger pieces


class WarpOrder(Struct):
    """What happens before each lane of one warp."""

    block: BlockOrder
    number: int
    present: int  # a mask of lanes
    now: int  # the time that its accesses get
    has_accessed: int  # whether any access has got that time
    epoch: int  # the time of its last barrier of all lanes
    partly_synced: int  # whether `synced` has anything above the epoch
    all_met: int  # the time of its last shuffle, vote or redux of all lanes
    unsettled: int  # lanes whose latest fence.sc is not yet in their clocks
    threads: Ptr[Thread]  # null until a fence, a release or an observation needs them
    seeds: Ptr[int]  # a row for each seeding load: the addresses that still await their swap
    init_sequence: int  # that the records of its mbarrier.init get, or 0 before the first
    lane_copies: Ptr[LaneCopies]  # null until an mbarrier may track its cp.async
    last_sequence: int  # that a cp.async got; it carries over to the slot's next warp
    copied: Clock  # the sequences that its arrivals have stood for
    maps_read: Clock  # the sequences of the tensor maps of its copies that mbarriers track
    synced: LanePairs  # when two lanes last shared a warp barrier
    met: LanePairs  # when two lanes last shared a shuffle, vote or redux
    volatile_lanes: int  # the lanes of its latest volatile access
    parted: LanePairs  # when two lanes last stopped making volatile accesses together


class WordAccess(Struct):
    """One lane's part of an Access, on one word. `new_word_access` makes one."""

    warp: WarpOrder
    pc: int
    time: int
    sequence: int  # of a strong write, a copy or an mbarrier's init, else 0
    observes: int  # whether it is an atomic that observes its sequence
    co_readers: int  # the lanes of its load that read the same bytes
    conflicting: int  # the lanes of its store that write different values to one address
    # These change from word to word.
    lane: int
    buffer: Buffer
    word: int
    kind: int  # its class
    key: int  # the value that it stores, or its pc if it is a seed
    old: int  # what the word holds


class GridShape(Struct):
    """How a launch's warps are grouped."""

    block_warps: int
    cluster_warps: int
    widest_scope: int  # that of the device; see `scope_of`


class KernelTraits(Struct):
    """What the kernel's code contains, and so what the detector must keep."""

    has_releases: int
    has_device_releases: int  # whether anything can order two blocks
    has_acquiring_reads: int
    has_narrow_scope: int  # in any strong access
    has_sequences: int  # whether anything can observe a strong write
    has_group_waits: int  # cp.async.wait_group
    has_copy_arrivals: int  # cp.async.mbarrier.arrive
    has_products: int  # wgmma
    has_swaps: int  # a compare-and-swap
    has_seeds: int
    keeps_global_records: int  # past a barrier; see `horizon_of`
    keeps_shared_records: int


class GridOrder(Struct):
    """The part of happens-before that belongs to no one block."""

    time: int  # the latest that any warp has been given
    epoch: int  # the time of the grid's last barrier
    sequences: int  # how many have been numbered
    locations: Annotated[Table, Inline()]  # what was released where; see order/releases.py
    signals: Ptr[Signal]  # see order/hints.py


class RecordPools(Struct):
    """What does not fit in a Page: a history's older records, and a word's further histories."""

    records: Annotated[Pool, Inline()]
    histories: Annotated[Pool, Inline()]
    cells: Annotated[BumpArena, Inline()]  # the screen's


class RaceScratch(Struct):
    """Room for local variables, which the dialect cannot put on the stack. Each has one user."""

    word_access: Annotated[WordAccess, Inline()]  # new_word_access
    snapshot: Annotated[Snapshot, Inline()]  # release_at
    covered: Row  # prune
    joint_times: WordRow  # order_lanes
    harmless: Annotated[History, Inline()]  # copy_accesses.py


class Detector(Struct):
    """The race detector's state for one launch."""

    launch: Launch
    heap: Heap
    code: Ptr[Instruction]
    # Python sets these before the launch.
    is_lenient: int  # whether exemptions will apply; see order/phases.py and screen/swap_loops.py
    is_off: int  # for a sample of blocks, which is run only for its counts
    reports_each_word: int  # for tests that compare it with another detector
    collects_every_turn: int  # for tests of collection.py
    # These are fixed when the launch starts.
    shape: Annotated[GridShape, Inline()]
    kernel: Annotated[KernelTraits, Inline()]
    # These change as it runs.
    grid: Annotated[GridOrder, Inline()]
    clocks: Annotated[Clocks, Inline()]
    pools: Annotated[RecordPools, Inline()]
    atomic_peak: int  # the most atomics on one word
    scratch: Annotated[RaceScratch, Inline()]
    known_histories: Annotated[Ptr[KnownHistory], Inline(KNOWN_HISTORIES)]  # see search.py


detector_of = attach(Launch, Detector)
shadow_of = attach(Buffer, Shadow)
block_order = attach(Block, BlockOrder)
warp_order = attach(Warp, WarpOrder)
cluster_order = attach(Cluster, ClusterOrder)
phase_order = attach(Mbarrier, PhaseOrder)
copy_order = attach(AsyncCopy, CopyOrder)
flight_of = attach(CopyEnd, Flight)
flights_of = attach(Buffer, Flights)

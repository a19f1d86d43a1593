"""The race detector's own state."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GRID_BARRIER, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.heap import Heap, Pool, Table
from redlab.lockstep.engine.dialect.structs import U16, U32, Clock, Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine.async_state import AsyncCopy, CopyEnd, Mbarrier
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.program import Instruction
from redlab.lockstep.engine.machine.state import Block, Cluster, Launch, Row, Values, Warp, WordRow
from redlab.lockstep.engine.races.clocks import Clocks

# The units of shadow memory
WORD_BYTES = 4
LINE_WORDS = 32
PAGE_LINES = 32
LINE_STRIPES = 3
# How many polls each thread keeps, and how many signals each block (see order/hints.py)
POLLS_KEPT = 3
SIGNALS_KEPT = 4
KNOWN_HISTORIES = 256
GROUPS_KEPT = 8  # apart, of a thread's cp.async; older ones count as part of a newer one
SCOPES = 3  # at most; see `scope_of`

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
    updates: U32  # how many atomics it has seen
    sibling: U32  # the number of the word's next history


class Stripe(Struct):
    """Consecutive lanes' plain access to consecutive words of one line."""

    words: U32  # a mask
    warp: U32
    time: U32
    pc: U32
    skew: U32  # see `lane_at`


class Single(Struct):
    """A plain store to a word that has had no other access."""

    warp: U32
    time: U32
    place: U32  # pc * WARP_LANES + lane


class Singles(Struct):
    """Of one line."""

    words: U32  # a mask
    time: U32  # of the latest
    items: Annotated[Ptr[Single], Inline(LINE_WORDS)]


class Line(Struct):
    """While the accesses to its words are regular, stripes stand in for their histories."""

    stripes: Annotated[Ptr[Stripe], Inline(LINE_STRIPES)]
    histories_time: U32  # of the latest access that is in the words' histories


class Page(Struct):
    lines: Annotated[Ptr[Line], Inline(PAGE_LINES)]
    histories: Annotated[Ptr[int], Inline(PAGE_LINES)]  # the address of each line's, or 0
    singles: Annotated[Ptr[int], Inline(PAGE_LINES)]  # likewise


class Shadow(Struct):
    pages: Annotated[Ptr[int], Counted("page_count")]  # the address of each Page, or 0
    page_count: int
    is_only_read: int  # as far as ir/provenance.py can tell. Python sets it
    has_unrecorded_reads: int


class Snapshot(Struct):
    """All that happened before a thread's fence."""

    time: int  # 0 before the first fence
    sc_scope: int
    clock: Clock
    block_clock: Clock
    block_epoch: int
    warp_epoch: int
    has_lanes: int
    built: Clock  # the same as one clock, made when a store first publishes it
    lanes: WordRow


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
    cluster_arrived: Clock  # as in ClusterOrder, what its own threads released within the block
    cluster_opened: Clock


class ClusterOrder(Struct):
    start: int  # a time
    arrived: Clock  # the pasts at its barrier
    opened: Clock  # the same, as it last opened


class PhaseOrder(Struct):
    """An mbarrier's arrivals so far, by scope: from its own block, and from the others."""

    arrived: Annotated[Ptr[Clock], Inline(2)]
    completed: Annotated[Ptr[Clock], Inline(2)]  # the same, as a phase last completed


class CopyOrder(Struct):
    sequences: Row  # that each lane's records get
    signal: Clock  # what it hands to its mbarrier


class LaneCopies(Struct):
    """The sequences of a thread's `cp.async`; see completions.py."""

    sequence: int  # of its latest, or 0 after an arrival
    group: int  # likewise
    since_arrival: Clock  # the others since its last arrival
    by_group: Annotated[Ptr[Clock], Inline(GROUPS_KEPT)]  # that it has not waited for
    latest_groups: Annotated[Ptr[int], Inline(GROUPS_KEPT)]


class Flight(Struct):
    """One end of a copy, in its buffer's list."""

    previous: CopyEnd
    next: CopyEnd
    low: int  # its lanes lie between these offsets
    high: int


class Flights(Struct):
    first: CopyEnd
    writes: int  # how many of them do


class WarpOrder(Struct):
    """Likewise for a warp and its lanes. It is all that the detector knows of who makes an access."""

    block: BlockOrder
    number: int
    present: int  # a mask of lanes
    now: int  # the time that its accesses get
    has_accessed: int  # at that time
    epoch: int
    partly_synced: int  # whether `synced` has anything above the epoch
    all_met: int
    unsettled: int  # lanes whose latest fence.sc is not yet in their clocks
    threads: Ptr[Thread]  # null until a fence, a release or an observation needs them
    seeds: Ptr[int]  # a row for each seeding load: the addresses that still await their swap
    init_sequence: int  # that the records of its mbarrier.init get, or 0 before the first
    lane_copies: Ptr[LaneCopies]  # null until an mbarrier may track its cp.async
    last_sequence: int  # that one of them got; it carries over to the slot's next warp
    copied: Clock  # the sequences that its arrivals have stood for
    synced: LanePairs  # their last warp barrier
    met: LanePairs  # their last shuffle, vote or redux
    volatile_lanes: int  # those of its latest volatile access
    parted: LanePairs  # when they last stopped making volatile accesses together


class WordAccess(Struct):
    """One lane's part of an Access, on one word."""

    warp: WarpOrder
    lane: int
    pc: int
    buffer: Buffer
    word: int
    kind: int  # its class
    key: int  # as in History
    old: int  # what the word holds
    sequence: int  # as in Record
    observes: int  # whether it is an atomic that observes its sequence
    co_readers: int  # lanes that read the same bytes


class Detector(Struct):
    launch: Launch
    heap: Heap
    code: Ptr[Instruction]
    block_warps: int
    cluster_warps: int
    widest_scope: int
    reports_each_word: int  # for comparing with another detector
    excuses_remote_arrivals: int  # see phases.py
    # What the kernel has, and so what must be kept
    has_releases: int
    has_device_releases: int  # whether anything can order two blocks
    has_acquiring_reads: int
    has_narrow_scope: int  # in any strong access
    has_sequences: int  # whether anything can observe a strong write
    has_group_waits: int  # cp.async.wait_group
    has_copy_arrivals: int  # cp.async.mbarrier.arrive
    postpones: int  # see backlog.py
    keeps_global_records: int  # past a barrier; see `horizon_of`
    keeps_shared_records: int
    # Order
    time: int
    epoch: int  # of the grid
    clocks: Annotated[Clocks, Inline()]
    sequences: int
    locations: Annotated[Table, Inline()]  # see releases.py
    # Records
    records: Annotated[Pool, Inline()]
    histories: Annotated[Pool, Inline()]
    known_histories: Annotated[Ptr[int], Inline(KNOWN_HISTORIES)]  # see search.py
    signals: Ptr[Signal]
    swapped_seeds: Annotated[Ptr[int], Counted("seed_count")]
    seed_count: int
    atomic_peak: int  # the most atomics on one word
    # The access at hand
    current: Annotated[WordAccess, Inline()]
    snapshot: Annotated[Snapshot, Inline()]  # for a .release access
    conflicting: int  # lanes whose stores conflict
    undefined: int  # lanes that store undefined bits
    twin_values: Ptr[Values]  # what a store is compared by, if not its own; see butterflies.py
    vacancies: Row  # see stripes.py
    covered: Row  # see `prune`
    joint_times: WordRow  # see `order_lanes`


detector_of = attach(Launch, Detector)
shadow_of = attach(Buffer, Shadow)
block_order = attach(Block, BlockOrder)
warp_order = attach(Warp, WarpOrder)
cluster_order = attach(Cluster, ClusterOrder)
phase_order = attach(Mbarrier, PhaseOrder)
copy_order = attach(AsyncCopy, CopyOrder)
flight_of = attach(CopyEnd, Flight)
flights_of = attach(Buffer, Flights)

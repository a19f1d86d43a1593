"""The state of mbarriers, and of copies that are under way. Other kernels leave all of it zero."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.structs import Counted, Inline, Ptr, Struct
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.map_layout import StoredMap
from redlab.lockstep.engine.machine.program import AccessForm
from redlab.lockstep.engine.machine.state import Block, Row, Values, Warp, Worker

MBARRIER_BYTES = 8
PAYLOAD_ELEMENTS = 4


class Mbarrier(Struct):
    """The state that an mbarrier's eight bytes of shared memory stand for (PTX ISA 9.7.13.15.2)."""

    next: Mbarrier  # of the same block
    block: Block
    owner: int  # one more than the number of the block that initialised it, or 0 if it is invalid
    address: int  # a generic one, as that block sees it
    region: int
    init_pc: int
    expect_pc: int  # where it was last told to expect bytes, or -1
    phase: int
    expected: int  # arrivals in each phase
    pending: int  # arrivals that this phase still lacks
    bytes: int  # bytes that this phase still lacks
    completions: int  # of phases, counted on through each new initialisation
    seen_completions: int  # that count, as the latest wait that succeeded found it
    failed_warps: int  # a mask of the warps that have tested this phase in vain
    # For each warp, the lanes that have not fenced since a .relaxed wait succeeded, and what it found
    relaxed_lanes: Row
    relaxed_completions: Row
    # The copies that it tracks, in the order of issue. Those that have signalled it come first.
    first: AsyncCopy
    unsignalled: AsyncCopy
    last: AsyncCopy


class CopyEnd(Struct):
    """The source, the target or the tensor map of a copy. Its lanes reach into one buffer."""

    copy: AsyncCopy
    pc: int
    buffer: Buffer
    flags: int  # of its accesses
    size: int  # bytes for each lane, from its first to its last
    is_in_runs: int  # if so, it has only the runs of its copy's box, with gaps between
    run_bytes: int  # else this is `size`
    in_flight: int  # the lanes whose part no thread has yet seen complete
    addresses: Row
    offsets: Row
    regions: Row


class BoxRun(Struct):
    skip: int  # bytes from the first run
    row: int  # of the box


class CopyBox(Struct):
    """What a copy through a tensor map moves. See asynchronous/box_issue.py."""

    rows: int  # 0 in any other copy
    row_bytes: int
    pitch: int  # bytes from one row to the next in shared memory
    span: int  # of its swizzle
    element: int  # its type
    element_bytes: int
    filler: int  # each word that lies outside the tensor
    rounds_to_tf32: int
    lead: int  # the bytes of each row that lie before the tensor
    runs: Annotated[Ptr[BoxRun], Counted("capacity")]
    run_count: int
    capacity: int


class AsyncCopy(Struct):
    """One instruction's copies: several lanes' of `cp.async`, or else one lane's.

    The arrival that `cp.async.mbarrier.arrive` asks for is one too, with nothing at either end.
    """

    previous: AsyncCopy  # of the same warp
    next: AsyncCopy
    warp: Warp
    kind: int
    lanes: int
    unmoved: int  # the lanes whose bytes have not yet reached the target
    groups: Row  # for each lane, how many groups it had committed before
    source: Annotated[CopyEnd, Inline()]
    target: Annotated[CopyEnd, Inline()]
    map: Annotated[CopyEnd, Inline()]
    box: Annotated[CopyBox, Inline()]
    payload: Annotated[Ptr[Values], Inline(PAYLOAD_ELEMENTS)]  # if it has no source
    # If an mbarrier tracks it
    mbarrier: Mbarrier
    next_tracked: AsyncCopy
    bytes: int  # how many it counts on the mbarrier
    signalled_at: int  # the mbarrier's completions at that time


class WarpCopies(Struct):
    first: AsyncCopy
    last: AsyncCopy
    committed: Row  # each lane's groups of cp.async
    committed_bulk: Row


class WarpWaits(Struct):
    """A warp's failed waits on mbarriers, since memory last changed."""

    changes: int  # Launch.changes at that time
    timeouts: int
    suspended: int  # the lanes that the latest failed wait has parked
    mbarrier: Mbarrier
    pc: int


class BlockMbarriers(Struct):
    by_place: Annotated[Ptr[int], Counted("place_count")]  # the address of each, or 0
    place_count: int
    first: Mbarrier


class CopyScratch(Struct):
    unused: AsyncCopy  # a free list
    form: Annotated[AccessForm, Inline()]  # of the part of a copy that is being accessed
    sizes: Row
    tensor: Annotated[StoredMap, Inline()]  # the map of the latest copy that has one
    # Where the pieces of a box lie in shared memory, and in global memory
    near_skips: Row
    far_skips: Row


copies_of = attach(Warp, WarpCopies)
waits_of = attach(Warp, WarpWaits)
mbarriers_of = attach(Block, BlockMbarriers)
scratch_of = attach(Worker, CopyScratch)

"""The state of warpgroups, and of their products that are under way. Other kernels leave it zero."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import GROUP_WARPS
from redlab.lockstep.engine.dialect.extensions import attach
from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.structs import U32, Inline, Ptr, Struct
from redlab.lockstep.engine.machine.state import Block, Warp, Worker

MAX_GROUPS = 8  # of a block
UNIT_BYTES = 16
CORE_UNITS = 8
_MOST_UNITS = 512  # of a tile with 256 rows


class Tile(Struct):
    """A factor in shared memory, as its *units* of 16 bytes.

    Eight units make a *core*: eight rows, by half of the depth. The cores come two by two, with the
    first half of each eight rows and then the second.
    """

    pc: int
    region: int
    unit_count: int  # 0 for a factor in registers
    offsets: Annotated[Ptr[U32], Inline(_MOST_UNITS)]  # within the block's shared memory


class PendingProduct(Struct):
    """One `wgmma.mma_async` that has not been waited for."""

    next: PendingProduct
    pc: int
    serial: int  # among its warpgroup's, from 1
    commits: int  # how many groups its warpgroup had committed before
    accumulates: int
    has_landed: int
    a: Annotated[Tile, Inline()]
    b: Annotated[Tile, Inline()]


class Warpgroup(Struct):
    warps: Ptr[Warp]
    index: int  # within the block
    present: int  # a mask of its warps. Only a block's last warpgroup can have fewer than four
    arrived: int  # a mask of those that wait at its next instruction
    registers: int  # of each of its threads
    # Counts
    fences: int
    commits: int
    issued: int  # products
    settled: int  # those of them that have been waited for
    first: PendingProduct
    last: PendingProduct


class BlockWarpgroups(Struct):
    owner: int  # one more than the number of the block that the rest describes
    spare_registers: int  # in the block's pool, as so many for each thread of one warp
    groups: Annotated[Ptr[Warpgroup], Inline(MAX_GROUPS)]


class ProductScratch(Struct):
    unused: PendingProduct  # a free list


warpgroups_of = attach(Block, BlockWarpgroups)
product_scratch = attach(Worker, ProductScratch)


@inlined
def group_of(warp: Warp) -> Warpgroup:
    """A warp's warpgroup. It is stale until `warpgroups/meetings.py` has opened the block's."""
    return warpgroups_of(warp.block).groups[warp.index // GROUP_WARPS]

"""The tuned kernels: one for long rows, one for short rows and one for columns.

A row is the elements that make one result. Each function here that ends in `_kernel` builds a
kernel, from these facts:

    reduction      what to compute, for one element type
    is_aligned     every element's address is a multiple of its size
    is_contiguous  a row's elements follow one another in memory
    row_axes       how many leading axes of `x` number the rows; the others run along a row
    bounds         the launch bounds

The kernels run in blocks of any shape within those, and share these parameters:

    x         the input, with any strides. It is not empty, and nothing writes it meanwhile
    out       a contiguous 1-D array, which gets one result for each row, in C order
    partials  uint32 scratch of shape (reduction.words, slots), whatever it holds. It needs a slot
              for each row and each block that shares it, unless the grid's y is 1
    tickets   a uint32 counter for each x of the grid. They must be 0, and are 0 again afterwards

The grid's y is the number of blocks that share a row. If that is more than 1, the grid's x must
cover all rows. The last block to finish combines the partial results, always in the same order:
one launch does it all, and float sums repeat bit for bit. Launches that may run at the same time
need `partials` and `tickets` of their own.
"""

import functools
from typing import Any

from numba import cuda
from numba.cuda.types import int32, int64, uint32, uint64

from redlab.kernels.block import block_reduce
from redlab.kernels.folds import byte_offset, fold_partials, fold_row
from redlab.kernels.intrinsics import address_of
from redlab.kernels.reductions import Reduction
from redlab.kernels.tuning import Bounds
from redlab.kernels.warp import (
    MAX_BLOCK_THREADS,
    block_size,
    cluster_reduce,
    thread_rank,
    warp_lanes,
)
from redlab.kernels.words import put_words, to_words


@cuda.jit(device=True)
def is_last_block(tickets: Any, group: int, blocks: int) -> bool:
    """Whether the other blocks of a group have all called this. If so, their writes are visible.

    Every thread of the block must call it, and all get the same answer. `tickets[group]` counts
    the arrivals of the group's `blocks` blocks: it must start at 0, and the last one resets it.
    """
    is_last = False
    cuda.syncthreads()
    if thread_rank() == 0:
        cuda.threadfence()  # releases this block's writes
        arrived = cuda.atomic.inc(tickets, group, uint32(blocks - 1))
        is_last = arrived == blocks - 1
        cuda.threadfence()  # acquires those of the blocks that came before
    return cuda.syncthreads_or(int32(is_last)) != 0


@functools.cache
def _row_reader(reduction: Reduction, is_aligned: bool, is_contiguous: bool, row_axes: int) -> Any:
    """A device function that folds one thread's share of a row of `x`; see `fold_row`."""
    fold = fold_row(reduction, is_aligned, is_contiguous)

    @cuda.jit(device=True)
    def read_row(x: Any, row: int, first: int, step: int) -> Any:
        rows = x.shape[:row_axes], x.strides[:row_axes]
        items = x.shape[row_axes:], x.strides[row_axes:]
        length = 1
        for extent in items[0]:
            length *= extent
        return fold(address_of(x) + byte_offset(row, rows), items, length, first, step)

    return read_row


@functools.cache
def long_rows_kernel(
    reduction: Reduction, is_aligned: bool, is_contiguous: bool, row_axes: int, bounds: Bounds
) -> Any:
    """The kernel in which whole blocks share a row. The grid is (rows at a time, blocks a row)."""
    read_row = _row_reader(reduction, is_aligned, is_contiguous, row_axes)
    gather = fold_partials(reduction)
    combine = reduction.combine
    finish = reduction.finish

    @cuda.jit(launch_bounds=bounds)
    def long_rows(x: Any, out: Any, partials: Any, tickets: Any) -> None:
        rank = thread_rank()
        threads = block_size()
        share = cuda.blockIdx.y
        shares = cuda.gridDim.y
        first = int32(share * threads + rank)
        step = int32(shares * threads)
        row = int64(cuda.blockIdx.x)
        while row < out.size:
            total = block_reduce(read_row(x, row, first, step), combine)
            if shares > 1:
                if rank == 0:
                    put_words(partials, row * shares + share, to_words(total))
                if not is_last_block(tickets, row, shares):
                    return
                total = gather(partials, row * shares + rank, (row + 1) * shares, threads)
                total = block_reduce(total, combine)
            if rank == 0:
                out[uint64(row)] = finish(total)  # unsigned, to spare the test for negative indices
            row += cuda.gridDim.x

    return long_rows


@functools.cache
def short_rows_kernel(
    reduction: Reduction, is_aligned: bool, is_contiguous: bool, row_axes: int, bounds: Bounds
) -> Any:
    """The kernel in which a team of neighbouring lanes takes a row. The grid is 1-D, of any size.

    `team` is the number of lanes in a team: a power of two, up to 32. The last team of a partial
    warp may have fewer.
    """
    read_row = _row_reader(reduction, is_aligned, is_contiguous, row_axes)
    identity = reduction.identity
    combine = reduction.combine
    finish = reduction.finish

    @cuda.jit(launch_bounds=bounds)
    def short_rows(x: Any, out: Any, team: int) -> None:
        rank = uint32(thread_rank())
        size = uint32(team)
        teams = int64((uint32(block_size()) + size - uint32(1)) // size)
        own_team = int64(rank // size)
        member = int32(rank & (size - uint32(1)))
        first_lane = cuda.laneid - member
        members = min(int32(size), int32(warp_lanes() - first_lane))
        batch = cuda.blockIdx.x * teams
        while batch < out.size:  # the same for all threads, so that every lane reaches the shuffles
            row = batch + own_team
            total = identity()
            if row < out.size:
                total = read_row(x, row, member, members)
            total = cluster_reduce(total, combine, size)
            if row < out.size and member == 0:
                out[uint64(row)] = finish(total)
            batch += cuda.gridDim.x * teams

    return short_rows


@functools.cache
def columns_kernel(reduction: Reduction, is_aligned: bool, row_axes: int, bounds: Bounds) -> Any:
    """The kernel for rows that lie side by side in memory, as a matrix's columns do.

    Neighbouring threads take neighbouring rows.

    A tile is `width` rows, and `width` is at most the block's size. A block is cut into layers of
    `width` threads, which share the length of the tile's rows; threads left over idle. The grid is
    (tiles at a time, blocks a tile).
    """
    read_row = _row_reader(reduction, is_aligned, False, row_axes)
    gather = fold_partials(reduction)
    identity = reduction.identity
    finish = reduction.finish
    slots_shape = (reduction.words, MAX_BLOCK_THREADS)

    @cuda.jit(device=True)
    def across_layers(total: Any, column: int, width: int, layers: int) -> Any:
        """Combine the layers' totals into the first layer. Every thread of the block must call it."""
        if layers > 1:
            layer_results = cuda.shared.array(slots_shape, uint32)
            put_words(layer_results, thread_rank(), to_words(total))
            cuda.syncthreads()
            if thread_rank() < width:
                total = gather(layer_results, column, width * layers, width)
            cuda.syncthreads()
        return total

    @cuda.jit(launch_bounds=bounds)
    def columns(x: Any, out: Any, partials: Any, tickets: Any, width: int) -> None:
        rank = uint32(thread_rank())
        rows = out.size
        share = cuda.blockIdx.y
        shares = cuda.gridDim.y
        layer = int64(rank // uint32(width))
        column = int64(rank % uint32(width))
        layers = int64(uint32(block_size()) // uint32(width))
        tile = int64(cuda.blockIdx.x)
        while tile * width < rows:
            row = tile * width + column
            total = identity()
            has_row = row < rows and layer < layers
            if has_row:
                total = read_row(x, row, share * layers + layer, shares * layers)
            total = across_layers(total, column, width, layers)
            if shares > 1:
                if has_row and layer == 0:
                    put_words(partials, share * rows + row, to_words(total))
                if not is_last_block(tickets, tile, shares):
                    return
                if has_row:
                    total = gather(partials, layer * rows + row, shares * rows, layers * rows)
                total = across_layers(total, column, width, layers)
            if has_row and layer == 0:
                out[uint64(row)] = finish(total)
            tile += cuda.gridDim.x

    return columns

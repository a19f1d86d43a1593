"""The tuned kernels: one for long rows, one for short rows and one for columns.

A row is the elements that make one result. `memory` holds the input's bytes, and `rows` and
`items` are (shape, byte strides) pairs that lead from `start` to each row and along it. Where
several blocks share a row, the last one to finish combines their partial results, always in the
same order: one launch does it all, and float sums repeat bit for bit.
"""

import functools
from typing import Any

from numba import cuda
from numba.cuda.types import int32, int64, uint32, uint64

from redlab.kernels.block import block_reduce
from redlab.kernels.intrinsics import address_of, load, load_vector
from redlab.kernels.reductions import Reduction
from redlab.kernels.warp import block_size, cluster_reduce, thread_rank, warp_lanes
from redlab.kernels.words import from_words, get_words, put_words, to_words

LOADS_IN_FLIGHT = 4  # for each thread; the kernels below spell them out

# A bound of 1024 keeps a kernel within the 64 registers a thread that the largest block allows.
_kernel = cuda.jit(launch_bounds=1024)


@cuda.jit(device=True)
def _offset(index: int, layout: Any) -> int:
    """The byte offset of an index in C order. One dimension costs one multiplication."""
    shape, strides = layout
    offset, rest = int64(0), uint64(index)
    for axis in range(len(shape) - 1, 0, -1):
        offset += int64(rest % uint64(shape[axis])) * strides[axis]
        rest //= uint64(shape[axis])
    return offset + int64(rest) * strides[0]


@cuda.jit(device=True)
def is_last_block(tickets: Any, group: int, blocks: int) -> bool:
    """Whether the group's other blocks have all called this. If so, what they wrote before is
    visible. Every thread of the block must call it. The ticket is back at 0 afterwards."""
    is_last = False
    cuda.syncthreads()
    if thread_rank() == 0:
        cuda.threadfence()
        is_last = cuda.atomic.inc(tickets, group, uint32(blocks - 1)) == blocks - 1
        cuda.threadfence()
    return cuda.syncthreads_or(int32(is_last)) != 0


@functools.cache
def _strided_fold(reduction: Reduction, is_aligned: bool) -> Any:
    element, lift, combine = reduction.element, reduction.lift, reduction.combine
    identity, align = reduction.identity, reduction.itemsize if is_aligned else 1

    @cuda.jit(device=True)
    def item(row: int, items: Any, index: int) -> Any:
        return lift(load(row + _offset(index, items), element, align), index)

    @cuda.jit(device=True)
    def fold(row: int, items: Any, length: int, first: int, step: int) -> Any:
        total, index = identity(), int64(first)
        while index + 3 * step < length:
            near = combine(item(row, items, index), item(row, items, index + step))
            far = combine(item(row, items, index + 2 * step), item(row, items, index + 3 * step))
            total = combine(total, combine(near, far))
            index += 4 * step
        while index < length:
            total = combine(total, item(row, items, index))
            index += step
        return total

    return fold


@functools.cache
def _vector_fold(reduction: Reduction) -> Any:
    """As `_strided_fold`, for a contiguous row: 16 bytes a load."""
    element, lift, combine = reduction.element, reduction.lift, reduction.combine
    identity, size, width = reduction.identity, reduction.itemsize, 16 // reduction.itemsize

    @cuda.jit(device=True)
    def fold_vector(vector: Any, index: int) -> Any:
        total = lift(vector[0], index)
        for position in range(1, width):
            total = combine(total, lift(vector[position], index + position))
        return total

    @cuda.jit(device=True)
    def fold(row: int, items: Any, length: int, first: int, step: int) -> Any:
        head = min((-row & 15) // size, length)
        vectors = int64(uint64(length - head) // uint64(width))
        total, edge = identity(), int32(first)
        while edge < int32(length - vectors * width):  # the elements outside aligned vectors
            index = int64(edge) if edge < head else edge + vectors * width
            total = combine(total, lift(load(row + index * size, element, size), index))
            edge = int32(edge + step)

        index, hop = head + first * width, int64(step) * width
        address, end, stride = row + index * size, row + (head + vectors * width) * size, hop * size
        while address < end - 3 * stride:
            a, b = load_vector(address, element), load_vector(address + stride, element)
            c = load_vector(address + 2 * stride, element)
            d = load_vector(address + 3 * stride, element)
            near = combine(fold_vector(a, index), fold_vector(b, index + hop))
            far = combine(fold_vector(c, index + 2 * hop), fold_vector(d, index + 3 * hop))
            total = combine(total, combine(near, far))
            address, index = address + 4 * stride, index + 4 * hop
        while address < end:
            total = combine(total, fold_vector(load_vector(address, element), index))
            address, index = address + stride, index + hop
        return total

    return fold


def _fold(reduction: Reduction, is_aligned: bool, is_contiguous: bool) -> Any:
    return (
        _vector_fold(reduction)
        if is_aligned and is_contiguous
        else _strided_fold(reduction, is_aligned)
    )


@functools.cache
def fold_partials(reduction: Reduction) -> Any:
    identity, combine = reduction.identity, reduction.combine

    @cuda.jit(device=True)
    def fold(partials: Any, first: int, end: int, step: int) -> Any:
        total, slot = identity(), int64(first)
        while slot < end:
            total = combine(total, from_words(get_words(partials, slot, total), total))
            slot += step
        return total

    return fold


@functools.cache
def long_rows_kernel(reduction: Reduction, is_aligned: bool, is_contiguous: bool) -> Any:
    """Grid (rows, blocks a row). With one block a row, there may be fewer blocks than rows."""
    fold, gather = _fold(reduction, is_aligned, is_contiguous), fold_partials(reduction)
    combine, finish = reduction.combine, reduction.finish

    @_kernel
    def long_rows(
        memory: Any,
        start: int,
        rows: Any,
        items: Any,
        length: int,
        out: Any,
        partials: Any,
        tickets: Any,
    ) -> None:
        rank, threads, share, shares = thread_rank(), block_size(), cuda.blockIdx.y, cuda.gridDim.y
        first, step = int32(share * threads + rank), int32(shares * threads)
        row = int64(cuda.blockIdx.x)
        while row < out.size:
            address = address_of(memory) + start + _offset(row, rows)
            total = block_reduce(fold(address, items, length, first, step), combine)
            if shares > 1:
                if rank == 0:
                    put_words(partials, row * shares + share, to_words(total))
                if not is_last_block(tickets, row, shares):
                    return
                total = gather(partials, row * shares + rank, (row + 1) * shares, threads)
                total = block_reduce(total, combine)
            if rank == 0:
                out[uint64(row)] = finish(total)
            row += cuda.gridDim.x

    return long_rows


@functools.cache
def short_rows_kernel(reduction: Reduction, is_aligned: bool, is_contiguous: bool) -> Any:
    """A cluster of `team` lanes takes a row. A partial warp takes as many rows as it has clusters."""
    fold, identity = _fold(reduction, is_aligned, is_contiguous), reduction.identity
    combine, finish = reduction.combine, reduction.finish

    @_kernel
    def short_rows(
        memory: Any, start: int, rows: Any, items: Any, length: int, out: Any, team: int
    ) -> None:
        rank, size = uint32(thread_rank()), uint32(team)
        teams, own = int64((uint32(block_size()) + size - uint32(1)) // size), int64(rank // size)
        member = int32(rank & (size - uint32(1)))
        members = min(int32(size), int32(warp_lanes() - (cuda.laneid - member)))
        batch = cuda.blockIdx.x * teams
        while batch < out.size:  # the same for all threads, so that every lane reaches the shuffles
            row, total = batch + own, identity()
            if row < out.size:
                address = address_of(memory) + start + _offset(row, rows)
                total = fold(address, items, length, member, members)
            total = cluster_reduce(total, combine, size)
            if row < out.size and member == 0:
                out[uint64(row)] = finish(total)
            batch += cuda.gridDim.x * teams

    return short_rows


@functools.cache
def columns_kernel(reduction: Reduction, is_aligned: bool) -> Any:
    """For rows that lie side by side: neighbouring threads take neighbouring ones.

    Grid (tiles of `width` results, blocks a tile). A block wider than its tile splits the rows too.
    """
    fold, gather = _strided_fold(reduction, is_aligned), fold_partials(reduction)
    identity, finish, slots_shape = reduction.identity, reduction.finish, (reduction.words, 1024)

    @cuda.jit(device=True)
    def across_layers(total: Any, column: int, width: int, layers: int) -> Any:
        """The threads of the first layer get their columns' results."""
        if layers > 1:
            layer_results = cuda.shared.array(slots_shape, uint32)
            put_words(layer_results, thread_rank(), to_words(total))
            cuda.syncthreads()
            if thread_rank() < width:
                total = gather(layer_results, column, width * layers, width)
            cuda.syncthreads()
        return total

    @_kernel
    def columns(
        memory: Any,
        start: int,
        rows: Any,
        items: Any,
        length: int,
        out: Any,
        partials: Any,
        tickets: Any,
        width: int,
    ) -> None:
        rank, share, shares = uint32(thread_rank()), cuda.blockIdx.y, cuda.gridDim.y
        layer, column = int64(rank // uint32(width)), int64(rank % uint32(width))
        layers, tile = int64(uint32(block_size()) // uint32(width)), int64(cuda.blockIdx.x)
        while tile * width < out.size:
            row, total = tile * width + column, identity()
            has_row = row < out.size and layer < layers
            if has_row:
                address = address_of(memory) + start + _offset(row, rows)
                total = fold(address, items, length, share * layers + layer, shares * layers)
            total = across_layers(total, column, width, layers)
            if shares > 1:
                if has_row and layer == 0:
                    put_words(partials, share * out.size + row, to_words(total))
                if not is_last_block(tickets, tile, shares):
                    return
                if has_row:
                    total = gather(
                        partials, layer * out.size + row, shares * out.size, layers * out.size
                    )
                total = across_layers(total, column, width, layers)
            if has_row and layer == 0:
                out[uint64(row)] = finish(total)
            tile += cuda.gridDim.x

    return columns

"""The first layer of the tuned kernels: one thread combines its share of a row, with no barrier.

A row is the elements that make one result. A layout is a pair of a shape and its byte strides.
Each function that `fold_row` returns is a device function with these parameters:

    row     the address of the row's first element
    items   the layout of the row's elements
    length  how many elements the row has
    first   this thread's number among the threads that share the row
    step    how many threads share the row

Together those threads take each element once. A thread that gets none returns the identity.
"""

import functools
from typing import Any

from numba import cuda
from numba.cuda.types import int32, int64, uint64

from redlab.kernels.intrinsics import load, load_vector
from redlab.kernels.reductions import Reduction
from redlab.kernels.words import from_words, get_words

LOADS_IN_FLIGHT = 4  # for each thread; the loops below spell them out
VECTOR_BYTES = 16  # the widest load


@cuda.jit(device=True)
def byte_offset(index: int, layout: Any) -> int:
    """Where a layout keeps the element `index`, counted in C order."""
    shape, strides = layout
    offset = int64(0)
    rest = uint64(index)
    for axis in range(len(shape) - 1, 0, -1):
        offset += int64(rest % uint64(shape[axis])) * strides[axis]
        rest //= uint64(shape[axis])
    return offset + int64(rest) * strides[0]


def fold_row(reduction: Reduction, is_aligned: bool, is_contiguous: bool) -> Any:
    """The fastest fold for a kind of row.

    is_aligned: every element's address is a multiple of its size.
    is_contiguous: a row's elements follow one another in memory.
    """
    if is_aligned and is_contiguous:
        return _vector_fold(reduction)
    return _strided_fold(reduction, is_aligned)


@functools.cache
def _strided_fold(reduction: Reduction, is_aligned: bool) -> Any:
    """A fold that loads single elements: those at `first`, `first + step` and so on."""
    element = reduction.element
    identity = reduction.identity
    lift = reduction.lift
    combine = reduction.combine
    alignment = reduction.itemsize if is_aligned else 1

    @cuda.jit(device=True)
    def item(row: int, items: Any, index: int) -> Any:
        return lift(load(row + byte_offset(index, items), element, alignment), index)

    @cuda.jit(device=True)
    def fold(row: int, items: Any, length: int, first: int, step: int) -> Any:
        total = identity()
        index = int64(first)
        while index + 3 * step < length:
            near = combine(item(row, items, index), item(row, items, index + step))
            far = combine(item(row, items, index + 2 * step), item(row, items, index + 3 * step))
            total = combine(total, combine(near, far))
            index += 4 * step
        if index < length:  # up to three are left. A loop would wait for each load in turn
            near = item(row, items, index)
            middle = item(row, items, index + step) if index + step < length else identity()
            far = item(row, items, index + 2 * step) if index + 2 * step < length else identity()
            total = combine(total, combine(combine(near, middle), far))
        return total

    return fold


@functools.cache
def _vector_fold(reduction: Reduction) -> Any:
    """A fold that loads 16-byte vectors. The row is a head, whole aligned vectors, and a tail."""
    element = reduction.element
    identity = reduction.identity
    lift = reduction.lift
    combine = reduction.combine
    itemsize = reduction.itemsize
    width = VECTOR_BYTES // itemsize

    @cuda.jit(device=True)
    def fold_vector(vector: Any, index: int) -> Any:
        total = lift(vector[0], index)
        for position in range(1, width):
            total = combine(total, lift(vector[position], index + position))
        return total

    @cuda.jit(device=True)
    def fold(row: int, items: Any, length: int, first: int, step: int) -> Any:
        bytes_to_boundary = (-row) & (VECTOR_BYTES - 1)
        head = min(bytes_to_boundary // itemsize, length)
        body = int64(uint64(length - head) // uint64(width)) * width

        # The head and the tail are numbered as one run, and loaded an element at a time.
        total = identity()
        edge = int32(first)
        while edge < int32(length - body):
            index = int64(edge) if edge < head else edge + body
            total = combine(total, lift(load(row + index * itemsize, element, itemsize), index))
            edge = int32(edge + step)

        # The loops test the address. Only argmin and argmax use `index`, so it is free otherwise.
        index = head + first * width
        hop = int64(step) * width
        address = row + index * itemsize
        stride = hop * itemsize
        end = row + (head + body) * itemsize
        while address < end - 3 * stride:
            a = load_vector(address, element)
            b = load_vector(address + stride, element)
            c = load_vector(address + 2 * stride, element)
            d = load_vector(address + 3 * stride, element)
            near = combine(fold_vector(a, index), fold_vector(b, index + hop))
            far = combine(fold_vector(c, index + 2 * hop), fold_vector(d, index + 3 * hop))
            total = combine(total, combine(near, far))
            address = address + 4 * stride
            index = index + 4 * hop
        while address < end:
            total = combine(total, fold_vector(load_vector(address, element), index))
            address = address + stride
            index = index + hop
        return total

    return fold


@functools.cache
def fold_partials(reduction: Reduction) -> Any:
    """A device function that combines the slots `range(first, end, step)` of `partials`.

    `partials` is a 2-D uint32 array with a column for each slot, as `put_words` fills it.
    """
    identity = reduction.identity
    combine = reduction.combine

    @cuda.jit(device=True)
    def fold(partials: Any, first: int, end: int, step: int) -> Any:
        total = identity()
        slot = int64(first)
        while slot < end:
            total = combine(total, from_words(get_words(partials, slot, total), total))
            slot += step
        return total

    return fold

"""Reductions within a block of any shape, from 1 to 1024 threads."""

from typing import Any

from numba import cuda
from numba.cuda.extending import overload
from numba.cuda.types import int32, uint32

from redlab.kernels.intrinsics import keep_shared_private
from redlab.kernels.warp import (
    MAX_BLOCK_THREADS,
    WARP_SIZE,
    block_size,
    thread_rank,
    warp_all_reduce,
    warp_reduce,
)
from redlab.kernels.words import from_words, get_words, put_words, to_words, word_count

_RESULT_SLOT = MAX_BLOCK_THREADS // WARP_SIZE  # the slots before it hold the warps' results


def _with_slots(function: Any, value: Any, op: Any) -> Any:
    """Return `function(slots, value, op)`. `_with_slots_for` gives it its body."""
    raise TypeError("only device code can call this")


@overload(_with_slots, target="cuda")
def _with_slots_for(function: Any, value: Any, op: Any) -> Any:
    """Declare shared memory that fits the value's type: a slot for each warp, and one more."""
    shape = (word_count(value), _RESULT_SLOT + 1)

    def call(function: Any, value: Any, op: Any) -> Any:
        warp_results = cuda.shared.array(shape, uint32)
        keep_shared_private()
        return function(warp_results, value, op)

    return call


@cuda.jit(device=True)
def _reduce_through(slots: Any, value: Any, op: Any) -> Any:
    """Reduce into thread 0. The slots stay in use until the caller's next barrier."""
    rank = uint32(thread_rank())
    warps = int32(uint32(block_size() + WARP_SIZE - 1) // WARP_SIZE)
    value = warp_reduce(value, op)
    if rank % WARP_SIZE == 0:
        put_words(slots, rank // WARP_SIZE, to_words(value))
    cuda.syncthreads()
    if rank < warps:
        value = warp_reduce(from_words(get_words(slots, rank, value), value), op, warps)
    return value


@cuda.jit(device=True)
def _all_reduce_through(slots: Any, value: Any, op: Any) -> Any:
    value = _reduce_through(slots, value, op)
    # The result has a slot of its own, so the next call can fill the others while it is read.
    if thread_rank() == 0:
        put_words(slots, _RESULT_SLOT, to_words(value))
    cuda.syncthreads()
    return from_words(get_words(slots, _RESULT_SLOT, value), value)


@cuda.jit(device=True)
def block_reduce(value: Any, op: Any) -> Any:
    """Reduce one value from each thread of a block. Only thread 0 gets the result.

    Every thread of the block must call it, from the same place in the code. What the other threads
    get is unspecified. It has its own shared memory and barriers, so it may be called in a loop
    with no barrier in between.

    value: this thread's number, or tuple of numbers. The result has the same type.
    op: an associative device function of two values, combined in the order of `thread_rank`.
    """
    value = _with_slots(_reduce_through, value, op)
    cuda.syncthreads()
    return value


@cuda.jit(device=True)
def block_all_reduce(value: Any, op: Any) -> Any:
    """Reduce one value from each thread of a block. Every thread gets the result.

    Every thread of the block must call it, from the same place in the code. It has its own shared
    memory and barriers, so it may be called in a loop with no barrier in between. It does not serve
    as a barrier for other memory: a block of one warp uses none.

    value: this thread's number, or tuple of numbers. The result has the same type.
    op: an associative device function of two values, combined in the order of `thread_rank`.
    """
    if block_size() <= WARP_SIZE:
        return warp_all_reduce(value, op)
    return _with_slots(_all_reduce_through, value, op)

"""Reductions within a warp. They use no memory, and order no access to it.

Each function takes `lanes`, the number of the warp's first lanes that take part. Exactly those
lanes must call it, all with the same `lanes`.
"""

from typing import Any

from numba import cuda
from numba.cuda import types
from numba.cuda.extending import overload
from numba.cuda.types import int32, uint32

from redlab.kernels.intrinsics import cast_like, redux, shuffle_words, target_architecture, trap
from redlab.kernels.operators import REDUX_NAMES
from redlab.kernels.words import from_words, to_words
from redlab.model.gpus import DEFAULT_GPU, WARP_LANES

WARP_SIZE = WARP_LANES
LOG2_WARP_SIZE = WARP_SIZE.bit_length() - 1
FULL_MASK = 0xFFFFFFFF
MAX_BLOCK_THREADS = DEFAULT_GPU.max_block_threads
_FIRST_WITH_REDUX = 800


@cuda.jit(device=True)
def block_size() -> int:
    """The number of threads in the calling thread's block. Any thread may call it alone."""
    return int32(cuda.blockDim.x * cuda.blockDim.y * cuda.blockDim.z)


@cuda.jit(device=True)
def thread_rank() -> int:
    """The calling thread's number in its block, from 0 to `block_size() - 1`.

    Threads are numbered as they fill warps, with x fastest. Any thread may call it alone.
    """
    row = int32(cuda.threadIdx.z * cuda.blockDim.y + cuda.threadIdx.y)
    return int32(row * cuda.blockDim.x + cuda.threadIdx.x)


@cuda.jit(device=True)
def warp_lanes() -> int:
    """The number of lanes in the calling thread's warp.

    That is 32, but the last warp of a block may have fewer. Any thread may call it alone.
    """
    threads_before = (uint32(thread_rank()) // WARP_SIZE) * WARP_SIZE
    return min(int32(block_size() - threads_before), int32(WARP_SIZE))


@cuda.jit(device=True)
def first_lanes(lanes: int) -> int:
    """The mask of a warp's first `lanes` lanes, where `lanes` is from 1 to 32."""
    return uint32(FULL_MASK >> (WARP_SIZE - lanes))


@cuda.jit(device=True)
def shuffle_down(value: Any, offset: int, lanes: int) -> tuple[Any, bool]:
    """The value of the lane `offset` above, and whether there is such a lane."""
    words, is_valid = shuffle_words("down", first_lanes(lanes), to_words(value), offset, lanes - 1)
    return from_words(words, value), is_valid


@cuda.jit(device=True)
def shuffle_xor(value: Any, offset: int, lanes: int) -> tuple[Any, bool]:
    """The value of the lane whose number differs by these bits, and whether there is one."""
    words, is_valid = shuffle_words("bfly", first_lanes(lanes), to_words(value), offset, lanes - 1)
    return from_words(words, value), is_valid


@cuda.jit(device=True)
def shuffle_from(value: Any, source: int, lanes: int) -> Any:
    """The value of the lane `source`, which must be one of those that take part."""
    words, _ = shuffle_words("idx", first_lanes(lanes), to_words(value), source, WARP_SIZE - 1)
    return from_words(words, value)


@cuda.jit(device=True)
def _shuffle_reduce(value: Any, op: Any, lanes: int) -> Any:
    """Reduce by shuffles. The first `lanes` lanes must call it, and lane 0 gets the result."""
    # Growing offsets keep the operands in order: each lane gathers a run that starts at itself.
    if lanes == WARP_SIZE:
        for step in range(LOG2_WARP_SIZE):
            other, _ = shuffle_down(value, 1 << step, WARP_SIZE)
            # Where the run would pass the warp's end the result is junk, and lane 0 never sees it.
            value = cast_like(op(value, other), value)
        return value
    offset = int32(1)
    while offset < lanes:
        other, is_valid = shuffle_down(value, offset, lanes)
        value = cast_like(op(value, other), value) if is_valid else value
        offset = int32(2 * offset)
    return value


@cuda.jit(device=True)
def _by_shuffles(value: Any, op: Any, lanes: int, to_all: bool) -> Any:
    value = _shuffle_reduce(value, op, lanes)
    return shuffle_from(value, 0, lanes) if to_all else value


def _reduce(value: Any, op: Any, lanes: int, to_all: bool) -> Any:
    """Reduce into lane 0, or with `to_all` into every lane. `_choose_path` gives it its body."""
    raise TypeError("only device code can call this")


@overload(_reduce, target="cuda")
def _choose_path(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
    """Choose at compile time: one redux.sync if the operator, type and GPU have one, or else shuffles."""
    name = REDUX_NAMES.get(getattr(op, "dispatcher", None))

    def by_redux(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
        if target_architecture() >= _FIRST_WITH_REDUX:
            return redux(name, first_lanes(lanes), value)
        return _by_shuffles(value, op, lanes, to_all)

    def by_shuffles(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
        return _by_shuffles(value, op, lanes, to_all)

    has_redux = name is not None and types.unliteral(value) in (types.int32, types.uint32)
    return by_redux if has_redux else by_shuffles


@cuda.jit(device=True)
def warp_reduce(value: Any, op: Any, lanes: int = 0) -> Any:
    """Reduce one value from each lane of a warp. Only lane 0 gets the result.

    The warp's first `lanes` lanes must call it, all with the same `lanes`, and no other lane may.
    What the lanes after lane 0 get is unspecified. It uses no memory, and orders no access to it.

    value: this lane's number, or tuple of numbers. The result has the same type.
    op: an associative device function of two values, which are combined in lane order.
    lanes: how many lanes take part. The default, 0, stands for all: `warp_lanes()`.
    """
    return _reduce(value, op, int32(lanes) if lanes else warp_lanes(), False)


@cuda.jit(device=True)
def warp_all_reduce(value: Any, op: Any, lanes: int = 0) -> Any:
    """Reduce one value from each lane of a warp. Every lane that takes part gets the result.

    The warp's first `lanes` lanes must call it, all with the same `lanes`, and no other lane may.
    It uses no memory, and orders no access to it.

    value: this lane's number, or tuple of numbers. The result has the same type.
    op: an associative device function of two values, which are combined in lane order.
    lanes: how many lanes take part. The default, 0, stands for all: `warp_lanes()`.
    """
    return _reduce(value, op, int32(lanes) if lanes else warp_lanes(), True)


@cuda.jit(device=True)
def cluster_reduce(value: Any, op: Any, size: int, stride: int = 1, lanes: int = 0) -> Any:
    """Reduce within clusters of a warp's lanes. Every lane gets the result of its own cluster.

    A cluster is `size` lanes that lie `stride` apart, less any that take no part. With size 4 and
    stride 2, the first two clusters are the lanes 0, 2, 4, 6 and the lanes 1, 3, 5, 7. The warp's
    first `lanes` lanes must call it, all with the same `size`, `stride` and `lanes`, and no other
    lane may. It uses no memory, and orders no access to it.

    value: this lane's number, or tuple of numbers. The result has the same type.
    op: an associative device function of two values, which are combined in lane order.
    size, stride: powers of two whose product is at most 32. Anything else traps.
    lanes: how many lanes take part. The default, 0, stands for all: `warp_lanes()`.
    """
    span = int32(size * stride)
    is_power_of_two = span >= 1 and (span & (span - 1)) == 0
    if span > WARP_SIZE or not is_power_of_two:
        trap()
    present = int32(lanes) if lanes else warp_lanes()
    place_in_span = cuda.laneid & (span - 1)
    offset = int32(stride)
    while offset < span:
        other, is_valid = shuffle_down(value, offset, present)
        is_inside = is_valid and place_in_span + offset < span
        value = cast_like(op(value, other), value) if is_inside else value
        offset = int32(2 * offset)
    # The lanes of a cluster differ only in the bits of `span - stride`. Its first has the result.
    first_lane = cuda.laneid & ~(span - stride)
    return shuffle_from(value, first_lane, present) if size > 1 else value

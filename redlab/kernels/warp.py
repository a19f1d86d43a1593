"""Reductions within a warp. A value is a number or a tuple of numbers.

`lanes` is how many of the warp's first lanes take part, and exactly those must call. Left out,
it is all that the warp has, which in a block's last warp may be fewer than 32.
"""

from typing import Any

from numba import cuda
from numba.cuda import types
from numba.cuda.extending import overload
from numba.cuda.types import int32, uint32

from redlab.kernels.intrinsics import cast_like, redux, shuffle_words, trap
from redlab.kernels.operators import REDUX_NAMES
from redlab.kernels.words import from_words, to_words

FULL_MASK = 0xFFFFFFFF


@cuda.jit(device=True)
def block_size() -> int:
    return int32(cuda.blockDim.x * cuda.blockDim.y * cuda.blockDim.z)


@cuda.jit(device=True)
def thread_rank() -> int:
    """This thread's number in its block, in the order that threads fill warps."""
    row = int32(cuda.threadIdx.z * cuda.blockDim.y + cuda.threadIdx.y)
    return int32(row * cuda.blockDim.x + cuda.threadIdx.x)


@cuda.jit(device=True)
def warp_lanes() -> int:
    """How many lanes this warp has."""
    return min(int32(block_size() - (thread_rank() & -32)), int32(32))


@cuda.jit(device=True)
def first_lanes(lanes: int) -> int:
    """The mask of the first lanes."""
    return uint32(FULL_MASK >> (32 - lanes))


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
    return from_words(
        shuffle_words("idx", first_lanes(lanes), to_words(value), source, 31)[0], value
    )


@cuda.jit(device=True)
def _shuffle_reduce(value: Any, op: Any, lanes: int) -> Any:
    # Growing offsets keep the operands in order: each lane gathers a run that starts at itself.
    if lanes == 32:
        for step in range(5):
            other = shuffle_down(value, 1 << step, 32)[0]
            # Where the run would pass the warp's end the result is junk, and lane 0 never sees it.
            value = cast_like(op(value, other), value)
        return value
    offset = int32(1)
    while offset < lanes:
        other, is_valid = shuffle_down(value, offset, lanes)
        value = cast_like(op(value, other), value) if is_valid else value
        offset = int32(2 * offset)
    return value


def _reduce(value: Any, op: Any, lanes: int, to_all: bool) -> Any:
    raise TypeError("only device code can call this")


@overload(_reduce, target="cuda")
def _choose_path(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
    name = REDUX_NAMES.get(getattr(op, "dispatcher", None))

    def by_redux(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
        return redux(name, first_lanes(lanes), value)

    def by_shuffles(value: Any, op: Any, lanes: Any, to_all: Any) -> Any:
        value = _shuffle_reduce(value, op, lanes)
        return shuffle_from(value, 0, lanes) if to_all else value

    return (
        by_redux if name and types.unliteral(value) in (types.int32, types.uint32) else by_shuffles
    )


@cuda.jit(device=True)
def warp_reduce(value: Any, op: Any, lanes: int = 0) -> Any:
    """Lane 0 gets the result, and the others get junk."""
    return _reduce(value, op, int32(lanes) if lanes else warp_lanes(), False)


@cuda.jit(device=True)
def warp_all_reduce(value: Any, op: Any, lanes: int = 0) -> Any:
    """Every lane gets the result."""
    return _reduce(value, op, int32(lanes) if lanes else warp_lanes(), True)


@cuda.jit(device=True)
def cluster_reduce(value: Any, op: Any, size: int, stride: int = 1, lanes: int = 0) -> Any:
    """Every lane gets the result of its cluster: `size` lanes that lie `stride` apart.

    Both are powers of two, with size * stride at most 32; anything else traps.
    """
    span = int32(size * stride)
    if span > 32 or span < 1 or span & (span - 1):
        trap()
    present, lane = int32(lanes) if lanes else warp_lanes(), cuda.laneid
    offset = int32(stride)
    while offset < span:
        other, is_valid = shuffle_down(value, offset, present)
        is_inside = is_valid and (lane & (span - 1)) + offset < span
        value = cast_like(op(value, other), value) if is_inside else value
        offset = int32(2 * offset)
    return shuffle_from(value, lane & ~(span - stride), present) if size > 1 else value

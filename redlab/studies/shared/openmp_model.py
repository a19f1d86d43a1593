"""Our Numba model of an OpenMP array reduction across teams, for the two flang bugs.

An array travels as the address of a descriptor: 8 words that hold its base, its rank, three
extents and three byte strides. The runtime's helpers make new descriptors for the data that they
move, and hand pairs of them to the combiner.
"""

import functools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.types import int64

from redlab.kernels.grid import is_last_block
from redlab.kernels.intrinsics import frame_words, generic_address_of, pointer
from redlab.kernels.reductions import COMBINERS, NUMPY_REDUCTIONS, identity_of
from redlab.kernels.warp import WARP_SIZE, block_size, shuffle_down, thread_rank, warp_lanes
from redlab.studies.shared.case import Case

__all__ = [
    "BASE",
    "WORDS",
    "array_combiner",
    "copy_descriptor",
    "team_arguments",
    "teams_reduction",
]

# Where a descriptor's fields begin, in words
BASE = 0
"""The index of the word that holds the address of a descriptor's array."""
RANK = 1
EXTENTS = 2
STRIDES = 5

WORDS = 8
"""The length of a descriptor: its base, its rank, three extents and three byte strides."""
WORD_BYTES = 8
WORD_NAMES = ("base", "rank", *(f"{f} {axis}" for f in ("extent", "stride") for axis in (1, 2, 3)))
MAX_ELEMENTS = 64


@cuda.jit(device=True)
def copy_descriptor(target: int, source: int) -> None:
    """Copy the descriptor at the address `source` to the address `target`."""
    for word in range(WORDS):
        pointer(target, int64)[word] = pointer(source, int64)[word]


@cuda.jit(device=True)
def _describe_like(descriptor: int, like: int, data: int) -> None:
    copy_descriptor(descriptor, like)
    pointer(descriptor, int64)[BASE] = data


@cuda.jit(device=True)
def common_axis(into: Any, other: Any, axis: int) -> tuple[int, int, int]:
    """The extent along an axis, and each array's stride."""
    if axis >= min(into[RANK], other[RANK]):
        return int64(axis > 0), int64(0), int64(0)
    extent = min(into[EXTENTS + axis], other[EXTENTS + axis])
    return extent, into[STRIDES + axis], other[STRIDES + axis]


@functools.cache
def array_combiner(operator: str, dtype: str) -> Any:
    """The device function `combine(into, other)`, which takes the addresses of two descriptors.

    It combines each element of the second array into the first.
    """
    op = COMBINERS[operator]
    element = from_dtype(np.dtype(dtype))

    @cuda.jit(device=True)
    def combine_arrays(into: int, other: int) -> None:
        left = pointer(into, int64)
        right = pointer(other, int64)
        x = common_axis(left, right, 0)
        y = common_axis(left, right, 1)
        z = common_axis(left, right, 2)
        for k in range(z[0]):
            for j in range(y[0]):
                for i in range(x[0]):
                    target = pointer(left[BASE] + i * x[1] + j * y[1] + k * z[1], element)
                    source = pointer(right[BASE] + i * x[2] + j * y[2] + k * z[2], element)
                    target[0] = op(target[0], source[0])

    return combine_arrays


def teams_reduction(
    operator: str, dtype: str, *, describe: Any = None, combiner: Any = None
) -> Any:
    """The Numba kernel that reduces an array within each team, and then across the teams.

    Args:
        operator: "sum", "min" or "max".
        dtype: The type of the array's elements.
        describe: A device function `describe(new, old, data)`, with which the three helpers make
            the descriptor `new` for the array at the address `data`, whose shape is that of `old`.
            Both descriptors can be indexed by word. By default it is a correct one.
        combiner: A device function in place of `array_combiner`'s.

    Returns:
        A kernel that takes what `team_arguments` gives.
    """
    op = COMBINERS[operator]
    element = from_dtype(np.dtype(dtype))
    identity = identity_of(operator, np.dtype(dtype))
    itemsize = np.dtype(dtype).itemsize
    combiner = combiner or array_combiner(operator, dtype)

    @cuda.jit(device=True)
    def describe_by_words(new: int, old: int, data: int) -> None:
        describe(pointer(new, int64), pointer(old, int64), data)

    describe_moved = describe_by_words if describe else _describe_like

    @cuda.jit(device=True)
    def shuffle_and_reduce(own: int, count: int, offset: int) -> None:
        data = frame_words(MAX_ELEMENTS)
        remote = frame_words(WORDS)
        mine = pointer(pointer(own, int64)[BASE], element)
        has_partner = False
        for index in range(count):
            value, has_partner = shuffle_down(mine[index], offset, warp_lanes())
            pointer(data, element)[index] = value
        describe_moved(remote, own, data)
        if has_partner:
            combiner(own, remote)

    @cuda.jit(device=True)
    def list_to_global_reduce(own: int, record: Any, in_buffer: int) -> None:
        describe_moved(in_buffer, own, generic_address_of(record))
        combiner(in_buffer, own)

    @cuda.jit(device=True)
    def global_to_list_reduce(own: int, record: Any, in_buffer: int) -> None:
        describe_moved(in_buffer, own, generic_address_of(record))
        combiner(own, in_buffer)

    @cuda.jit(device=True)
    def reduce_team(own: int, count: int) -> None:
        """Reduce the arrays of a team. All its threads call this, and thread 0 gets the result."""
        offset = 1
        while offset < warp_lanes():
            shuffle_and_reduce(own, count, offset)
            offset *= 2
        transfer = cuda.shared.array((32, MAX_ELEMENTS), element)
        if cuda.laneid == 0:
            warp = thread_rank() // WARP_SIZE
            for index in range(count):
                transfer[warp, index] = pointer(pointer(own, int64)[BASE], element)[index]
        cuda.syncthreads()
        from_warp = frame_words(WORDS)
        if thread_rank() == 0:
            for other in range(1, (block_size() + WARP_SIZE - 1) // WARP_SIZE):
                _describe_like(from_warp, own, generic_address_of(transfer[other]))
                combiner(own, from_warp)

    @cuda.jit(launch_bounds=1024)  # else it takes too many registers for the largest block
    def teams_reduce(x: Any, extents: Any, records: Any, tickets: Any, out: Any) -> None:
        count = out.size
        own = frame_words(WORDS)
        data = frame_words(MAX_ELEMENTS)
        # If the helpers made these, they would share a stack slot with an earlier, whole
        # descriptor, whose leftovers would hide the bug.
        outward = frame_words(WORDS)
        inward = frame_words(WORDS)
        fields = pointer(own, int64)
        private = pointer(data, element)
        stride = itemsize
        fields[BASE] = data
        fields[RANK] = extents.size
        for axis in range(3):  # in Fortran's order
            extent = extents[axis] if axis < extents.size else 1
            fields[EXTENTS + axis] = extent
            fields[STRIDES + axis] = stride
            stride = stride * extent

        first = cuda.blockIdx.x * block_size() + thread_rank()
        step = cuda.gridDim.x * block_size()
        for index in range(count):
            private[index] = identity
            for iteration in range(first, x.shape[0], step):
                private[index] = op(private[index], x[iteration, index])
        reduce_team(own, count)
        if thread_rank() == 0:
            list_to_global_reduce(own, records[cuda.blockIdx.x], outward)
        if is_last_block(tickets, 0, cuda.gridDim.x) and thread_rank() == 0:
            for index in range(count):
                private[index] = identity
            for team in range(cuda.gridDim.x):
                global_to_list_reduce(own, records[team], inward)
            for index in range(count):
                out[index] = private[index]

    return teams_reduce


def team_arguments(
    x: np.ndarray, extents: Sequence[int], operator: str, teams: int
) -> tuple[np.ndarray, ...]:
    """The arguments of `teams_reduction`'s kernel. The last is the array of results.

    `x` has a row for each iteration of the loop, and a column for each element of the array.
    """
    records = np.full((teams, math.prod(extents)), identity_of(operator, x.dtype))
    return x.copy(), np.array(extents), records, np.zeros(1, np.uint32), np.zeros_like(x[0])


def case(kernel: Any, x: np.ndarray, extents: Sequence[int], operator: str, teams: int) -> Case:
    """The launch of a kernel of this model on `x`."""
    return Case(
        kernel,
        lambda grid, block: team_arguments(x, extents, operator, teams),
        lambda x, *rest: (rest[-1], NUMPY_REDUCTIONS[operator](x, axis=0)),
        teams,
    )

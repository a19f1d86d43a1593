"""The classic steps towards a fast reduction, kept for comparison. Each fits any block shape."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.types import int64, uint32

from redlab.kernels.block import block_reduce
from redlab.kernels.folds import fold_partials
from redlab.kernels.grid import is_last_block
from redlab.kernels.launcher import Block, DeviceView, launch, reduce_into, workspace
from redlab.kernels.operators import ATOMICS
from redlab.kernels.reductions import accumulator_type, identity_of, reduction_for
from redlab.kernels.tuning import device_blocks
from redlab.kernels.warp import MAX_BLOCK_THREADS, block_size, thread_rank
from redlab.kernels.words import put_words, to_words

OPERATORS = tuple(ATOMICS)
DTYPES = ("int32", "int64", "float32", "float64")
STRATEGIES = {
    "atomic": "one atomic for each element",
    "interleaved tree": "a shared-memory tree with growing gaps, then one atomic a block",
    "sequential tree": "a shared-memory tree with shrinking gaps, then one atomic a block",
    "shuffle": "shuffles within warps, then one atomic a block",
    "two-pass": "many elements a thread, and a second launch for the blocks' results",
    "last block": "many elements a thread, and the last block to finish combines the rest",
    "tuned": "as last block, with four 16-byte loads in flight: what redlab.reduce runs",
}
TILE_LOADS = 8  # of each thread


def prepare(strategy: str, x: Any, op: str, block: Block) -> tuple[Callable[[], None], Any]:
    """A function that launches a strategy on the default stream, and the array of its one result.

    strategy: one of STRATEGIES.
    x: a 1-D device array of one of DTYPES, which is not empty.
    op: one of OPERATORS.

    The strategies that end in an atomic add to that result, so it is right after one launch only.
    """
    accumulator = accumulator_type(op, x.dtype)
    threads = math.prod(block)
    out = cuda.to_device(np.full(1, identity_of(op, accumulator)))
    multiprocessors = cuda.get_current_device().MULTIPROCESSOR_COUNT
    # The blocks of a grid with one element for each thread, and of one with many
    one_each = math.ceil(x.size / threads)
    many_each = min(one_each, device_blocks(multiprocessors, threads))

    def run() -> None:
        kernels = _kernels(op, x.dtype)
        if strategy == "tuned":
            reduce_into(out, DeviceView.of(x), op, (0,), block)
        elif strategy in ("two-pass", "last block"):
            with workspace(accumulator.itemsize // 4, many_each) as (partials, tickets):
                launch(kernels[strategy], many_each, block, x, out, partials, tickets)
                if strategy == "two-pass":
                    launch(kernels["second pass"], 1, block, partials, many_each, out)
        else:
            launch(kernels[strategy], one_each, block, x, out)

    return run, out


def prepare_tiles(matrix: Any, op: str, block: Block) -> tuple[Callable[[], None], Any]:
    """A function that reduces each tile of a matrix, and the 2-D array of the tiles' results.

    The strategies number a block's threads in one row, so only their count matters. Here a thread's
    x is its column, and so the shape decides what a warp loads together.
    """
    rows, columns = matrix.shape
    grid = math.ceil(columns / block[0]), math.ceil(rows / (block[1] * TILE_LOADS))
    out = cuda.device_array(grid[::-1], accumulator_type(op, matrix.dtype))
    return lambda: launch(_kernels(op, matrix.dtype)["tiles"], grid, block, matrix, out), out


@functools.cache
def _kernels(op: str, dtype: np.dtype) -> dict[str, Any]:
    """The kernels of the strategies, by name. All but "tiles" are for 1-D grids.

    Those that take only `x` and `out` need a thread for each element, and combine into `out[0]`.
    The others overwrite it, and take `partials` and `tickets` as the kernels in `grid` do.
    """
    reduction = reduction_for(op, dtype)
    accumulator = from_dtype(accumulator_type(op, dtype))
    identity = reduction.identity
    lift = reduction.lift
    combine = reduction.combine
    atomic = ATOMICS[op]
    gather = fold_partials(reduction)

    @cuda.jit(device=True)
    def own_element(x: Any) -> Any:
        """This thread's element, or the identity past the end."""
        index = cuda.blockIdx.x * block_size() + thread_rank()
        return lift(x[index], index) if index < x.size else identity()

    @cuda.jit
    def atomic_each(x: Any, out: Any) -> None:
        index = cuda.blockIdx.x * block_size() + thread_rank()
        if index < x.size:
            atomic(out, 0, lift(x[index], index))

    @cuda.jit
    def interleaved_tree(x: Any, out: Any) -> None:
        tree = cuda.shared.array(MAX_BLOCK_THREADS, accumulator)
        rank = thread_rank()
        tree[rank] = own_element(x)
        gap = 1
        while gap < block_size():
            cuda.syncthreads()
            left = 2 * gap * rank
            if left + gap < block_size():
                tree[left] = combine(tree[left], tree[left + gap])
            gap *= 2
        if rank == 0:
            atomic(out, 0, tree[0])

    @cuda.jit
    def sequential_tree(x: Any, out: Any) -> None:
        tree = cuda.shared.array(MAX_BLOCK_THREADS, accumulator)
        rank = thread_rank()
        tree[rank] = own_element(x)
        count = int64(block_size())
        while count > 1:
            cuda.syncthreads()
            gap = (count + 1) >> 1  # half, rounded up
            if rank + gap < count:
                tree[rank] = combine(tree[rank], tree[rank + gap])
            count = gap
        if rank == 0:
            atomic(out, 0, tree[0])

    @cuda.jit
    def shuffle(x: Any, out: Any) -> None:
        total = block_reduce(own_element(x), combine)
        if thread_rank() == 0:
            atomic(out, 0, total)

    @cuda.jit(device=True)
    def publish_partial(x: Any, partials: Any) -> None:
        """Store the block's result in its own slot of `partials`. Every thread must call it."""
        total = identity()
        index = cuda.blockIdx.x * block_size() + thread_rank()
        while index < x.size:
            total = combine(total, lift(x[index], index))
            index += cuda.gridDim.x * block_size()
        total = block_reduce(total, combine)
        if thread_rank() == 0:
            put_words(partials, cuda.blockIdx.x, to_words(total))

    @cuda.jit(device=True)
    def combine_partials(partials: Any, count: int, out: Any) -> None:
        """Reduce the first `count` slots into `out[0]`.

        Every thread of one block must call it, once those slots are visible to the block.
        """
        total = block_reduce(gather(partials, thread_rank(), count, block_size()), combine)
        if thread_rank() == 0:
            out[0] = total

    @cuda.jit
    def first_pass(x: Any, out: Any, partials: Any, tickets: Any) -> None:
        publish_partial(x, partials)

    @cuda.jit
    def second_pass(partials: Any, count: int, out: Any) -> None:
        combine_partials(partials, count, out)

    @cuda.jit
    def last_block(x: Any, out: Any, partials: Any, tickets: Any) -> None:
        publish_partial(x, partials)
        if is_last_block(tickets, 0, cuda.gridDim.x):
            combine_partials(partials, cuda.gridDim.x, out)

    @cuda.jit
    def tiles(matrix: Any, out: Any) -> None:
        # Unsigned, to spare the test for negative indices
        column = uint32(cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x)
        first = cuda.blockIdx.y * cuda.blockDim.y * TILE_LOADS + cuda.threadIdx.y
        total = identity()
        if column < matrix.shape[1] and first + (TILE_LOADS - 1) * cuda.blockDim.y < len(matrix):
            for step in range(TILE_LOADS):  # with no test between them, the loads overlap
                total = combine(
                    total, lift(matrix[uint32(first + step * cuda.blockDim.y), column], 0)
                )
        elif column < matrix.shape[1]:
            for row in range(first, len(matrix), cuda.blockDim.y):
                total = combine(total, lift(matrix[row, column], 0))
        total = block_reduce(total, combine)
        if thread_rank() == 0:
            out[cuda.blockIdx.y, cuda.blockIdx.x] = total

    return {
        "tiles": tiles,
        "atomic": atomic_each,
        "interleaved tree": interleaved_tree,
        "sequential tree": sequential_tree,
        "shuffle": shuffle,
        "two-pass": first_pass,
        "second pass": second_pass,
        "last block": last_block,
    }

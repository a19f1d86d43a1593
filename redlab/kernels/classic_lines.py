"""The usual ways to reduce each row or each column of a matrix, kept for comparison.

A *line* is the row or the column that makes one result. The kernels differ in which threads share
a line. They take the matrix as a flat array and two steps, so each serves both axes.
"""

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype
from numba.cuda.types import int64, uint64

from redlab.kernels.block import block_reduce
from redlab.kernels.launcher import Block, launch
from redlab.kernels.operators import ATOMICS
from redlab.kernels.reductions import accumulator_type, identity_of, reduction_for
from redlab.kernels.tuning import MAX_SHARES, device_blocks
from redlab.kernels.warp import MAX_BLOCK_THREADS, WARP_SIZE, warp_reduce

_LEAST_SHARED_LOADS = 4  # of a thread, where several blocks share a line
_STRIP_SLOTS = (MAX_BLOCK_THREADS // WARP_SIZE, WARP_SIZE)


@dataclass(frozen=True)
class LineLayout:
    """A kernel, and a block that it fits."""

    kernel: str  # "thread", "warp", "block" or "strip"
    block: Block
    is_split: bool = False  # several blocks share a line, and each ends with an atomic

    @property
    def name(self) -> str:
        return f"split {self.kernel}" if self.is_split else self.kernel

    @property
    def block_lines(self) -> int:
        """How many lines a block takes."""
        x, y, _ = self.block
        return {"thread": x, "warp": y, "block": 1, "strip": x}[self.kernel]

    @property
    def line_threads(self) -> int:
        """How many threads of a block share a line."""
        return math.prod(self.block) // self.block_lines

    def grid(self, lines: int, length: int, multiprocessors: int) -> tuple[int, int]:
        """Its y is how many blocks share a line. If they may, they are enough to fill the GPU."""
        groups = math.ceil(lines / self.block_lines)
        room = 2 * device_blocks(multiprocessors, math.prod(self.block)) // groups
        useful = length // (_LEAST_SHARED_LOADS * self.line_threads)
        return groups, max(min(room, useful, MAX_SHARES), 1) if self.is_split else 1


KERNELS = {
    "thread": "a thread takes a line",
    "warp": "a warp takes a line, and combines by shuffles",
    "block": "a block takes a line",
    "strip": "a block takes 32 lines side by side; x picks the line, and y shares its length",
    "split block": "several blocks share a line, and each ends with an atomic",
    "split strip": "several blocks share a strip, and each ends with an atomic for each line",
}
LAYOUTS = (
    LineLayout("thread", (256, 1, 1)),
    LineLayout("warp", (WARP_SIZE, 8, 1)),
    *(LineLayout("block", (threads, 1, 1)) for threads in (128, 256, 1024)),
    *(LineLayout("strip", (WARP_SIZE, layers, 1)) for layers in (8, 32)),
    LineLayout("block", (256, 1, 1), is_split=True),
    LineLayout("strip", (WARP_SIZE, 8, 1), is_split=True),
)


def prepare_lines(
    layout: LineLayout, matrix: Any, op: str, axis: int
) -> tuple[Callable[[], None], Any]:
    """A function that reduces an axis of a C-contiguous device matrix, and the array of results.

    A split layout adds to those results, so they are right after one launch only.
    """
    length = matrix.shape[axis]
    lines = matrix.shape[1 - axis]
    steps = (length, 1) if axis else (1, lines)
    grid = layout.grid(lines, length, cuda.get_current_device().MULTIPROCESSOR_COUNT)
    accumulator = accumulator_type(op, matrix.dtype)
    if layout.is_split:
        out = cuda.to_device(np.full(lines, identity_of(op, accumulator)))
    else:
        out = cuda.device_array(lines, accumulator)
    kernel = _line_kernels(op, matrix.dtype)[layout.kernel]
    return lambda: launch(kernel, grid, layout.block, matrix.ravel(), out, length, *steps), out


@functools.cache
def _line_kernels(op: str, dtype: np.dtype) -> dict[str, Any]:
    """The kernels by name. Item i of line n is `x[n * apart + i * step]`."""
    reduction = reduction_for(op, dtype)
    accumulator = from_dtype(accumulator_type(op, dtype))
    identity = reduction.identity
    lift = reduction.lift
    combine = reduction.combine
    atomic = ATOMICS[op]

    @cuda.jit(device=True)
    def fold(x: Any, start: int, length: int, step: int, member: int, members: int) -> Any:
        """This thread's part of the line that begins at `start`, which `members` threads share."""
        total = identity()
        item = int64(member)
        while item + 3 * members < length:  # with no test between them, the loads overlap
            for _ in range(4):
                total = combine(total, lift(x[uint64(start + item * step)], 0))
                item += members
        while item < length:
            total = combine(total, lift(x[uint64(start + item * step)], 0))
            item += members
        return total

    @cuda.jit(device=True)
    def deliver(out: Any, line: int, total: Any) -> None:
        if cuda.gridDim.y == 1:
            out[line] = total
        else:
            atomic(out, line, total)

    @cuda.jit
    def thread(x: Any, out: Any, length: int, apart: int, step: int) -> None:
        line = cuda.grid(1)
        if line < out.size:
            out[line] = fold(x, line * apart, length, step, int64(0), int64(1))

    @cuda.jit
    def warp(x: Any, out: Any, length: int, apart: int, step: int) -> None:
        line = cuda.blockIdx.x * cuda.blockDim.y + cuda.threadIdx.y
        if line < out.size:
            total = fold(x, line * apart, length, step, int64(cuda.threadIdx.x), int64(WARP_SIZE))
            total = warp_reduce(total, combine)
            if cuda.threadIdx.x == 0:
                out[line] = total

    @cuda.jit
    def block(x: Any, out: Any, length: int, apart: int, step: int) -> None:
        line = int64(cuda.blockIdx.x)
        member = cuda.blockIdx.y * cuda.blockDim.x + cuda.threadIdx.x
        total = fold(x, line * apart, length, step, member, cuda.gridDim.y * cuda.blockDim.x)
        total = block_reduce(total, combine)
        if cuda.threadIdx.x == 0:
            deliver(out, line, total)

    @cuda.jit
    def strip(x: Any, out: Any, length: int, apart: int, step: int) -> None:
        layers = cuda.shared.array(_STRIP_SLOTS, accumulator)
        line = cuda.blockIdx.x * WARP_SIZE + cuda.threadIdx.x
        member = cuda.blockIdx.y * cuda.blockDim.y + cuda.threadIdx.y
        total = identity()
        if line < out.size:
            total = fold(x, line * apart, length, step, member, cuda.gridDim.y * cuda.blockDim.y)
        layers[cuda.threadIdx.y, cuda.threadIdx.x] = total
        cuda.syncthreads()
        if cuda.threadIdx.y == 0 and line < out.size:
            for layer in range(1, cuda.blockDim.y):
                total = combine(total, layers[layer, cuda.threadIdx.x])
            deliver(out, line, total)

    return {"thread": thread, "warp": warp, "block": block, "strip": strip}

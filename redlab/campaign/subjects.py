"""Correct kernels for the mutants to break.

A comment that starts with "equivalent:" says why the kernel stays correct without that line's
barrier or guard. One that starts with "only wrong:" says why it would then give a wrong answer
without breaking any rule. Any other mutant that survives is a miss of the checker.
The kernels with asynchronous copies, clusters, `wgmma` and tensor maps are CUDA C++, in data/mutants.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.types import int32

from redlab._support.bundle import DATA
from redlab.compilers.c_language.array_maps import tensor_map
from redlab.compilers.cpp.front_end import compile_cuda
from redlab.model.tensor_maps import MAP_BYTES
from redlab.studies.shared.case import Case, whole_numbers

BLOCK = 128
GRID = 3
BINS = 16
LENGTH = GRID * BLOCK - 9
ALL = 0xFFFFFFFF


@cuda.jit
def tree_sum(x: Any, out: Any) -> None:
    tree = cuda.shared.array(BLOCK, int32)
    rank = cuda.threadIdx.x
    index = cuda.grid(1)
    tree[rank] = 0
    if index < x.size:
        tree[rank] = x[index]
    gap = cuda.blockDim.x >> 1
    while gap:  # equivalent: the test before the first pass always holds at this block size
        cuda.syncthreads()
        if rank < gap:
            tree[rank] += tree[rank + gap]
        gap >>= 1
    if rank == 0:
        cuda.atomic.add(out, 0, tree[0])


@cuda.jit
def shuffle_sum(x: Any, out: Any) -> None:
    totals = cuda.shared.array(32, int32)
    rank = cuda.threadIdx.x
    index = cuda.grid(1)
    if rank < 32:
        totals[rank] = 0
    cuda.syncthreads()
    value = x[index] if index < x.size else int32(0)
    for step in range(5):
        value = int32(value + cuda.shfl_down_sync(ALL, value, 16 >> step))
    if (rank & 31) == 0:
        totals[rank >> 5] = value
    cuda.syncthreads()
    if rank < 32:
        for step in range(5):
            pair = totals[rank] + totals[rank ^ (1 << step)]
            cuda.syncwarp()
            totals[rank] = pair
            cuda.syncwarp()  # equivalent: after the last step, each lane reads only its own slot
        if rank == 0:  # only wrong: 32 lanes add the total, in order and atomically
            cuda.atomic.add(out, 0, totals[0])


@cuda.jit
def histogram(x: Any, out: Any) -> None:
    counts = cuda.shared.array(BINS, int32)
    rank = cuda.threadIdx.x
    index = cuda.grid(1)
    if rank < BINS:
        counts[rank] = 0
    cuda.syncthreads()
    if index < x.size:
        cuda.atomic.add(counts, x[index], 1)
    cuda.syncthreads()
    if rank < BINS:
        cuda.atomic.add(out, rank, counts[rank])


@cuda.jit
def last_block_sum(x: Any, out: Any, partials: Any, tickets: Any) -> None:
    total = cuda.shared.array(1, int32)
    rank = cuda.threadIdx.x
    index = cuda.grid(1)
    if rank == 0:  # equivalent: all threads then store the same 0, before the barrier
        total[0] = 0
    cuda.syncthreads()
    if index < x.size:
        cuda.atomic.add(total, 0, x[index])
    cuda.syncthreads()
    if rank == 0:
        partials[cuda.blockIdx.x] = total[0]
        cuda.threadfence()
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            cuda.threadfence()
            whole = 0
            for block in range(GRID):
                whole += partials[block]
            out[0] = whole


@cuda.jit
def locked_sum(x: Any, out: Any, lock: Any) -> None:
    index = cuda.grid(1)
    if index < x.size:
        while cuda.atomic.cas(lock, 0, 0, 1) != 0:
            pass
        cuda.threadfence()
        out[0] += x[index]
        cuda.threadfence()
        cuda.atomic.exch(lock, 0, 0)


def _case(kernel: Any, *sizes: int) -> Case:
    """The launch of a Numba kernel. `sizes` are the lengths of its zeroed arrays after `x`."""

    def arguments(*launch: Any) -> tuple[Any, ...]:
        return whole_numbers(LENGTH, np.int32), *(np.zeros(size, np.int32) for size in sizes)

    def answers(x: np.ndarray, out: np.ndarray, *scratch: Any) -> tuple[Any, Any]:
        return out, np.bincount(x, minlength=BINS) if out.size == BINS else x.sum()

    return Case(kernel, arguments, answers, GRID)


def _cuda_case(
    entry: str,
    length: int,
    outputs: int,
    answer: Callable[[Any], Any],
    file: str = "asynchronous.cu",
    more: Callable[[np.ndarray], tuple[Any, ...]] = lambda x: (),
) -> Case:
    """The launch of a CUDA kernel. `more` makes any further arguments from its input."""

    def arguments(*launch: Any) -> tuple[Any, ...]:
        x = whole_numbers(length, np.int32)
        return x, length, np.zeros(outputs, np.int32), *more(x)

    kernel = compile_cuda(DATA / "mutants" / file, entry)
    return Case(kernel, arguments, lambda x, n, out, *scratch: (out, answer(x)), GRID)


def _maps(x: np.ndarray) -> tuple[Any, ...]:
    return tensor_map(x[:BLOCK], BLOCK), np.zeros((GRID, MAP_BYTES), np.uint8)


SUBJECTS = {
    "tree sum": _case(tree_sum, 1),
    "shuffle sum": _case(shuffle_sum, 1),
    "histogram": _case(histogram, BINS),
    "last-block sum": _case(last_block_sum, 1, GRID, 1),
    "locked sum": _case(locked_sum, 1, 1),
    "pipelined sum": _cuda_case("pipelined_sum", 3 * LENGTH, 1, np.sum),
    "bulk sum": _cuda_case(
        "bulk_sum", 4 * GRID * BLOCK, BLOCK, lambda x: x.reshape(-1, BLOCK).sum(0)
    ),
    "cluster sum": _cuda_case("cluster_sum", GRID * BLOCK, GRID * BLOCK, np.sum),
    "product sum": _cuda_case("product_sum", 4 * GRID * BLOCK, 1, np.sum, "warpgroups.cu"),
    "mapped sum": _cuda_case("mapped_sum", GRID * BLOCK, 1, np.sum, "warpgroups.cu", _maps),
}

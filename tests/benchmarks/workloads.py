"""The kernels whose checking is timed. Each takes one element a thread, in blocks of 256."""

from typing import Any

import numpy as np
from numba import cuda, float32

BLOCK = 256
BINS = 64
WARPS = BLOCK // 32


@cuda.jit
def tree_sum(x: Any, out: Any) -> None:
    tree = cuda.shared.array(BLOCK, float32)
    rank = cuda.threadIdx.x
    tree[rank] = x[cuda.grid(1)]
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if rank < gap:
            tree[rank] += tree[rank + gap]
        cuda.syncthreads()
        gap //= 2
    if rank == 0:
        out[cuda.blockIdx.x] = tree[0]


@cuda.jit(device=True)
def _warp_sum(value: Any) -> Any:
    for step in range(5):
        value += cuda.shfl_down_sync(0xFFFFFFFF, value, 16 >> step)
    return value


@cuda.jit(device=True)
def _block_sum(value: Any) -> Any:
    totals = cuda.shared.array(WARPS, float32)
    rank = cuda.threadIdx.x
    value = _warp_sum(value)
    if rank % 32 == 0:
        totals[rank // 32] = value
    cuda.syncthreads()
    return _warp_sum(totals[rank] if rank < WARPS else float32(0)) if rank < 32 else value


@cuda.jit
def shuffle_sum(x: Any, out: Any) -> None:
    total = _block_sum(x[cuda.grid(1)])
    if cuda.threadIdx.x == 0:
        out[cuda.blockIdx.x] = total


@cuda.jit
def histogram(x: Any, out: Any) -> None:
    cuda.atomic.add(out, cuda.grid(1) * 7 % BINS, x[cuda.grid(1)])


@cuda.jit
def last_block_sum(x: Any, out: Any, partials: Any, tickets: Any) -> None:
    total = _block_sum(x[cuda.grid(1)])
    if cuda.threadIdx.x == 0:
        partials[cuda.blockIdx.x] = total
        cuda.threadfence()
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            cuda.threadfence()
            for block in range(cuda.gridDim.x):
                out[0] += partials[block]


WORKLOADS = {
    "tree sum": tree_sum,
    "shuffle sum": shuffle_sum,
    "atomic histogram": histogram,
    "last-block sum": last_block_sum,
}


def arguments(workload: str, threads: int) -> tuple[Any, ...]:
    """After a right run, the second array adds up to the number of threads."""
    blocks = threads // BLOCK
    x = np.ones(threads, np.float32)
    out = np.zeros(max(blocks, BINS), np.float32)
    scratch = (np.zeros(blocks, np.float32), np.zeros(1, np.int32))
    return (x, out, *scratch) if workload == "last-block sum" else (x, out)

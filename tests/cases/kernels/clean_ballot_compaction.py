"""Correct: each warp packs its positive values with ballot and popc into space reserved by
one atomic add, and syncthreads_count tallies each block."""

import numpy as np
from numba import cuda, int32

GRID, BLOCK, SHARED_BYTES = 3, 96, 0


@cuda.jit
def fixed(x, kept, cursor, per_block):
    i = cuda.grid(1)
    keep = i < x.size and x[i] > 0
    votes = cuda.ballot_sync(0xFFFFFFFF, keep)
    start = int32(0)
    if cuda.laneid == 0:
        start = cuda.atomic.add(cursor, 0, cuda.popc(votes))
    start = cuda.shfl_sync(0xFFFFFFFF, start, 0)
    if keep:
        kept[start + cuda.popc(votes & cuda.lanemask_lt())] = x[i]
    tally = cuda.syncthreads_count(int32(keep))
    if cuda.threadIdx.x == 0:
        per_block[cuda.blockIdx.x] = tally


def arguments():
    x = np.random.default_rng(35).normal(0, 1, 250).astype(np.float32)
    return x, np.zeros_like(x), np.zeros(1, np.int32), np.zeros(GRID, np.int32)


def verify(x, kept, cursor, per_block):
    np.testing.assert_array_equal(np.sort(kept[: cursor[0]]), np.sort(x[x > 0]))
    np.testing.assert_array_equal(per_block, np.bincount(np.flatnonzero(x > 0) // BLOCK))

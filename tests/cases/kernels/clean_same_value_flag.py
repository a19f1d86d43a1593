"""Correct: many threads, in several warps and blocks, store the same 1 to a shared flag and
to a global flag, and nobody reads either until it is settled."""

import numpy as np
from numba import cuda, int32

GRID, BLOCK, SHARED_BYTES = 4, 96, 0


@cuda.jit
def fixed(x, limit, per_block, anywhere):
    seen = cuda.shared.array(1, int32)
    if cuda.threadIdx.x == 0:
        seen[0] = 0
    cuda.syncthreads()
    if x[cuda.grid(1)] > limit:
        seen[0] = 1
        anywhere[0] = 1
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        per_block[cuda.blockIdx.x] = seen[0]


def arguments():
    x = np.random.default_rng(31).uniform(1, 2, GRID * BLOCK).astype(np.float32)
    x[BLOCK : 2 * BLOCK] /= 2
    return x, np.float32(1.5), np.full(GRID, -1, np.int32), np.zeros(1, np.int32)


def verify(x, limit, per_block, anywhere):
    np.testing.assert_array_equal(per_block, (x > limit).reshape(GRID, BLOCK).any(axis=1))
    assert anywhere[0] == 1

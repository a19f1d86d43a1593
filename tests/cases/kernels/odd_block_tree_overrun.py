"""A pairwise tree written for power-of-two blocks runs with 100 threads, so the last
pairs reach past the end of the shared array."""

import numpy as np
from numba import cuda, int64

GRID, BLOCK, SHARED_BYTES = 2, 100, 0
KINDS = {"out-of-bounds"}


@cuda.jit
def broken(x, out):
    part = cuda.shared.array(BLOCK, int64)
    t = cuda.threadIdx.x
    part[t] = x[cuda.grid(1)]
    cuda.syncthreads()
    span = 2
    while span // 2 < cuda.blockDim.x:
        if t % span == 0:
            part[t] += part[t + span // 2]  # fault
        cuda.syncthreads()
        span *= 2
    if t == 0:
        out[cuda.blockIdx.x] = part[0]


@cuda.jit
def fixed(x, out):
    part = cuda.shared.array(BLOCK, int64)
    t = cuda.threadIdx.x
    part[t] = x[cuda.grid(1)]
    cuda.syncthreads()
    span = 2
    while span // 2 < cuda.blockDim.x:
        if t % span == 0 and t + span // 2 < cuda.blockDim.x:
            part[t] += part[t + span // 2]
        cuda.syncthreads()
        span *= 2
    if t == 0:
        out[cuda.blockIdx.x] = part[0]


def arguments():
    rng = np.random.default_rng(15)
    return rng.integers(1, 10**12, GRID * BLOCK), np.zeros(GRID, np.int64)


def verify(x, out):
    np.testing.assert_array_equal(out, x.reshape(GRID, BLOCK).sum(axis=1))

"""Every thread that holds the row maximum stores its own index as the answer, so with a tie
two lanes of one store write different values to the same place."""

import numpy as np
from numba import cuda, int32

GRID, BLOCK, SHARED_BYTES = 3, 64, 0
KINDS = {"store-conflict"}


@cuda.jit
def broken(x, where):
    peak = cuda.shared.array(1, int32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    if t == 0:
        peak[0] = x[row, 0]
    cuda.syncthreads()
    cuda.atomic.max(peak, 0, x[row, t])
    cuda.syncthreads()
    if x[row, t] == peak[0]:
        where[row] = t  # fault


@cuda.jit
def fixed(x, where):
    peak = cuda.shared.array(1, int32)
    first = cuda.shared.array(1, int32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    if t == 0:
        peak[0] = x[row, 0]
        first[0] = BLOCK
    cuda.syncthreads()
    cuda.atomic.max(peak, 0, x[row, t])
    cuda.syncthreads()
    if x[row, t] == peak[0]:
        cuda.atomic.min(first, 0, t)
    cuda.syncthreads()
    if t == 0:
        where[row] = first[0]


def arguments():
    x = np.random.default_rng(9).integers(1, 900, (GRID, BLOCK), dtype=np.int32)
    x[0, 11] = 950
    x[1, [5, 19]] = 970
    x[2, [36, 41, 60]] = 990
    return x, np.full(GRID, -1, np.int32)


def verify(x, where):
    np.testing.assert_array_equal(where, x.argmax(axis=1))

"""The writers fence before taking a ticket, but the last block reads with no fence of its own."""

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = 5, 32, 0
KINDS = {"race"}


@cuda.jit
def broken(x, partials, tickets, out):
    if cuda.threadIdx.x == 0:
        partials[cuda.blockIdx.x] = x[cuda.blockIdx.x] * 2  # fault
        cuda.threadfence()
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            total = 0
            for k in range(cuda.gridDim.x):
                total += partials[k]  # fault
            out[0] = total


@cuda.jit
def fixed(x, partials, tickets, out):
    if cuda.threadIdx.x == 0:
        partials[cuda.blockIdx.x] = x[cuda.blockIdx.x] * 2
        cuda.threadfence()
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            cuda.threadfence()
            total = 0
            for k in range(cuda.gridDim.x):
                total += partials[k]
            out[0] = total


def arguments():
    x = np.random.default_rng(41).integers(1, 99, GRID)
    return x, np.zeros(GRID, np.int64), np.zeros(1, np.int32), np.zeros(1, np.int64)


def verify(x, partials, tickets, out):
    assert out[0] == 2 * x.sum()

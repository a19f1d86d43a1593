"""Blocks publish a partial sum and take a ticket with no threadfence around the ticket, so
the block that finishes last may add up stale partial sums."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 6, 32, 0
KINDS = {"race"}


@cuda.jit
def broken(x, partials, tickets, out):
    stage = cuda.shared.array(BLOCK, float32)
    stage[cuda.threadIdx.x] = x[cuda.grid(1)]
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        mine = float32(0)
        for k in range(BLOCK):
            mine += stage[k]
        partials[cuda.blockIdx.x] = mine  # fault
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            total = float32(0)
            for k in range(cuda.gridDim.x):
                total += partials[k]  # fault
            out[0] = total


@cuda.jit
def fixed(x, partials, tickets, out):
    stage = cuda.shared.array(BLOCK, float32)
    stage[cuda.threadIdx.x] = x[cuda.grid(1)]
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        mine = float32(0)
        for k in range(BLOCK):
            mine += stage[k]
        partials[cuda.blockIdx.x] = mine
        cuda.threadfence()
        if cuda.atomic.add(tickets, 0, 1) == cuda.gridDim.x - 1:
            cuda.threadfence()
            total = float32(0)
            for k in range(cuda.gridDim.x):
                total += partials[k]
            out[0] = total


def arguments():
    rng = np.random.default_rng(3)
    x = rng.uniform(1, 2, GRID * BLOCK).astype(np.float32)
    return x, np.zeros(GRID, np.float32), np.zeros(1, np.int32), np.zeros(1, np.float32)


def verify(x, partials, tickets, out):
    assert tickets[0] == GRID
    np.testing.assert_allclose(out[0], x.sum(), rtol=1e-5)

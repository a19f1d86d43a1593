"""Correct: every thread publishes a column's partial sum and fences, one thread per block
takes a ticket, and all threads of the last block add up the partial sums."""

import numpy as np
from numba import cuda, float32, int32

GRID, BLOCK, SHARED_BYTES = 5, 64, 0


@cuda.jit
def fixed(table, partials, tickets, out):
    is_last = cuda.shared.array(1, int32)
    col = cuda.threadIdx.x
    share = float32(0)
    for row in range(cuda.blockIdx.x, table.shape[0], cuda.gridDim.x):
        share += table[row, col]
    partials[cuda.blockIdx.x, col] = share
    cuda.threadfence()
    cuda.syncthreads()
    if col == 0:
        cuda.threadfence()
        ticket = cuda.atomic.inc(tickets, 0, cuda.gridDim.x - 1)
        cuda.threadfence()
        is_last[0] = ticket == cuda.gridDim.x - 1
    cuda.syncthreads()
    if is_last[0]:
        total = float32(0)
        for block in range(cuda.gridDim.x):
            total += partials[block, col]
        out[col] = total


def arguments():
    table = np.random.default_rng(32).uniform(1, 2, (23, BLOCK)).astype(np.float32)
    partials = np.zeros((GRID, BLOCK), np.float32)
    return table, partials, np.zeros(1, np.uint32), np.zeros(BLOCK, np.float32)


def verify(table, partials, tickets, out):
    assert tickets[0] == 0
    np.testing.assert_allclose(out, table.sum(axis=0), rtol=1e-5)

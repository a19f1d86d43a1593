"""Every thread reads a shared slot, and the last one overwrites it with no barrier between."""

import numpy as np
from numba import cuda, int64

GRID, BLOCK, SHARED_BYTES = 1, 96, 0
KINDS = {"race"}


@cuda.jit
def broken(x, out):
    carry = cuda.shared.array(1, int64)
    t = cuda.threadIdx.x
    if t == 0:
        carry[0] = x[0]
    cuda.syncthreads()
    mine = carry[0] + x[t]  # fault
    if t == BLOCK - 1:
        carry[0] = mine  # fault
    cuda.syncthreads()
    out[t] = mine + carry[0]


@cuda.jit
def fixed(x, out):
    carry = cuda.shared.array(1, int64)
    t = cuda.threadIdx.x
    if t == 0:
        carry[0] = x[0]
    cuda.syncthreads()
    mine = carry[0] + x[t]
    cuda.syncthreads()
    if t == BLOCK - 1:
        carry[0] = mine
    cuda.syncthreads()
    out[t] = mine + carry[0]


def arguments():
    return np.random.default_rng(43).integers(1, 999, BLOCK), np.zeros(BLOCK, np.int64)


def verify(x, out):
    np.testing.assert_array_equal(out, 2 * x[0] + x + x[-1])

"""Lanes read a neighbour's shared slot with only a shuffle after the write: it orders no memory."""

import numpy as np
from numba import cuda, int64

GRID, BLOCK, SHARED_BYTES = 1, 32, 0
KINDS = {"race"}


@cuda.jit
def broken(x, out):
    slots = cuda.shared.array(BLOCK, int64)
    t = cuda.threadIdx.x
    slots[t] = x[t]  # fault
    first = cuda.shfl_sync(0xFFFFFFFF, x[t], 0)
    out[t] = slots[t ^ 1] - first  # fault


@cuda.jit
def fixed(x, out):
    slots = cuda.shared.array(BLOCK, int64)
    t = cuda.threadIdx.x
    slots[t] = x[t]
    first = cuda.shfl_sync(0xFFFFFFFF, x[t], 0)
    cuda.syncwarp()
    out[t] = slots[t ^ 1] - first


def arguments():
    return np.random.default_rng(42).integers(1, 999, BLOCK), np.zeros(BLOCK, np.int64)


def verify(x, out):
    np.testing.assert_array_equal(out, x[np.arange(BLOCK) ^ 1] - x[0])

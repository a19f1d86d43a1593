"""A doubling prefix sum reads a neighbour's slot and updates its own in the same step, so
it may see the neighbour's old value or its new one."""

import numpy as np
from numba import cuda, int32

GRID, BLOCK, SHARED_BYTES = 2, 96, 0
KINDS = {"race"}


@cuda.jit
def broken(x, out):
    running = cuda.shared.array(BLOCK, int32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    running[t] = x[i]
    cuda.syncthreads()
    reach = 1
    while reach < cuda.blockDim.x:
        if t >= reach:
            running[t] += running[t - reach]  # fault
        cuda.syncthreads()
        reach *= 2
    out[i] = running[t]


@cuda.jit
def fixed(x, out):
    running = cuda.shared.array(BLOCK, int32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    running[t] = x[i]
    cuda.syncthreads()
    reach = 1
    while reach < cuda.blockDim.x:
        earlier = 0
        if t >= reach:
            earlier = running[t - reach]
        cuda.syncthreads()
        running[t] += earlier
        cuda.syncthreads()
        reach *= 2
    out[i] = running[t]


def arguments():
    x = np.random.default_rng(7).integers(1, 100, GRID * BLOCK, dtype=np.int32)
    return x, np.zeros_like(x)


def verify(x, out):
    np.testing.assert_array_equal(out, x.reshape(GRID, BLOCK).cumsum(axis=1).ravel())

"""The last warp finishes a shared-memory sum with no syncwarp between steps, so a lane
may read a slot while its neighbour is still updating it."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 3, 64, 0
KINDS = {"race"}


@cuda.jit
def broken(x, out):
    part = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    part[t] = x[cuda.grid(1)]
    cuda.syncthreads()
    if t < 32:
        gap = 32
        while gap > 0:
            part[t] += part[t + gap]  # fault
            gap //= 2
        if t == 0:
            out[cuda.blockIdx.x] = part[0]


@cuda.jit
def fixed(x, out):
    part = cuda.shared.array(BLOCK, float32)
    t = cuda.threadIdx.x
    part[t] = x[cuda.grid(1)]
    cuda.syncthreads()
    if t < 32:
        gap = 32
        while gap > 0:
            pair = part[t] + part[t + gap]
            cuda.syncwarp()
            part[t] = pair
            cuda.syncwarp()
            gap //= 2
        if t == 0:
            out[cuda.blockIdx.x] = part[0]


def arguments():
    rng = np.random.default_rng(1)
    return rng.uniform(1, 2, GRID * BLOCK).astype(np.float32), np.zeros(GRID, np.float32)


def verify(x, out):
    np.testing.assert_allclose(out, x.reshape(GRID, BLOCK).sum(axis=1), rtol=1e-5)

"""In the last, partly filled block the threads past the end leave their shared slots
unwritten, and the tree still compares those slots to find the maximum."""

import math

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 3, 64, 0
KINDS = {"uninitialized"}


@cuda.jit
def broken(x, out):
    best = cuda.shared.array(BLOCK, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    if i < x.size:
        best[t] = x[i]
    cuda.syncthreads()
    gap = BLOCK // 2
    while gap > 0:
        if t < gap:
            if best[t + gap] > best[t]:  # fault
                best[t] = best[t + gap]  # fault
        cuda.syncthreads()
        gap //= 2
    if t == 0:
        out[cuda.blockIdx.x] = best[0]  # fault


@cuda.jit
def fixed(x, out):
    best = cuda.shared.array(BLOCK, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    best[t] = x[i] if i < x.size else float32(-math.inf)
    cuda.syncthreads()
    gap = BLOCK // 2
    while gap > 0:
        if t < gap:
            if best[t + gap] > best[t]:
                best[t] = best[t + gap]
        cuda.syncthreads()
        gap //= 2
    if t == 0:
        out[cuda.blockIdx.x] = best[0]


def arguments():
    x = np.random.default_rng(11).uniform(-9, -1, 150).astype(np.float32)
    return x, np.zeros(GRID, np.float32)


def verify(x, out):
    np.testing.assert_array_equal(out, np.maximum.reduceat(x, range(0, x.size, BLOCK)))

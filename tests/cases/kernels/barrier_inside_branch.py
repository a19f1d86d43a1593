"""The barrier of a tree sum is indented under the test that picks the working threads, so
they wait at it while the idle threads wait at the barrier after the loop."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 2, 64, 0
KINDS = {"barrier-divergence"}


@cuda.jit
def broken(x, out):
    part = cuda.shared.array(BLOCK, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    part[t] = x[i]
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if t < gap:  # fault
            part[t] += part[t + gap]  # fault
            cuda.syncthreads()  # fault
        gap //= 2
    cuda.syncthreads()  # fault
    out[i] = x[i] - part[0] / float32(BLOCK)  # fault


@cuda.jit
def fixed(x, out):
    part = cuda.shared.array(BLOCK, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    part[t] = x[i]
    cuda.syncthreads()
    gap = cuda.blockDim.x // 2
    while gap > 0:
        if t < gap:
            part[t] += part[t + gap]
        cuda.syncthreads()
        gap //= 2
    out[i] = x[i] - part[0] / float32(BLOCK)


def arguments():
    x = np.random.default_rng(20).uniform(1, 2, GRID * BLOCK).astype(np.float32)
    return x, np.zeros_like(x)


def verify(x, out):
    rows = x.reshape(GRID, BLOCK)
    np.testing.assert_allclose(out, (rows - rows.mean(axis=1, keepdims=True)).ravel(), atol=1e-5)

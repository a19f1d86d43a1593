"""A segmented scan carves dynamic shared memory into 50 one-byte flags followed directly by
float32 values, which leaves the values two bytes off alignment."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 2, 50, 256
KINDS = {"misaligned"}


@cuda.jit
def broken(x, heads, out):
    pool = cuda.shared.array(0, float32).view(np.uint8)
    t, i, n = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
    flags = pool[:n]
    values = pool[n : n + 4 * n].view(np.float32)
    flags[t] = heads[i]
    values[t] = x[i]  # fault
    cuda.syncthreads()
    total = float32(0)
    for k in range(t, -1, -1):
        total += values[k]  # fault
        if flags[k]:
            break
    out[i] = total


@cuda.jit
def fixed(x, heads, out):
    pool = cuda.shared.array(0, float32).view(np.uint8)
    t, i, n = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
    flags = pool[:n]
    padded = (n + 3) // 4 * 4
    values = pool[padded : padded + 4 * n].view(np.float32)
    flags[t] = heads[i]
    values[t] = x[i]
    cuda.syncthreads()
    total = float32(0)
    for k in range(t, -1, -1):
        total += values[k]
        if flags[k]:
            break
    out[i] = total


def arguments():
    rng = np.random.default_rng(18)
    x = rng.uniform(1, 2, GRID * BLOCK).astype(np.float32)
    heads = (rng.random(x.size) < 0.2).astype(np.uint8)
    heads[::BLOCK] = 1
    return x, heads, np.zeros_like(x)


def verify(x, heads, out):
    segments = np.split(x, np.flatnonzero(heads)[1:])
    np.testing.assert_allclose(out, np.concatenate([s.cumsum() for s in segments]), rtol=1e-5)

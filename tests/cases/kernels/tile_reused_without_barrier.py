"""A tiled matrix product has no barrier at the end of its loop, so fast threads load the
next tile over the one that slow threads are still reading."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = (2, 2), (8, 8), 0
KINDS = {"race"}
TILE = 8


@cuda.jit
def broken(a, b, out):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    col, row = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    acc = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[ty, tx] = a[row, start + tx]  # fault
        right[ty, tx] = b[start + ty, col]  # fault
        cuda.syncthreads()
        for k in range(TILE):
            acc += left[ty, k] * right[k, tx]  # fault
    out[row, col] = acc


@cuda.jit
def fixed(a, b, out):
    left = cuda.shared.array((TILE, TILE), float32)
    right = cuda.shared.array((TILE, TILE), float32)
    col, row = cuda.grid(2)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    acc = float32(0)
    for start in range(0, a.shape[1], TILE):
        left[ty, tx] = a[row, start + tx]
        right[ty, tx] = b[start + ty, col]
        cuda.syncthreads()
        for k in range(TILE):
            acc += left[ty, k] * right[k, tx]
        cuda.syncthreads()
    out[row, col] = acc


def arguments():
    rng = np.random.default_rng(5)
    a = rng.uniform(1, 2, (16, 24)).astype(np.float32)
    b = rng.uniform(1, 2, (24, 16)).astype(np.float32)
    return a, b, np.zeros((16, 16), np.float32)


def verify(a, b, out):
    np.testing.assert_allclose(out, a @ b, rtol=1e-5)

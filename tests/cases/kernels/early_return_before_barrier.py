"""Threads with no output row return at once, so they miss the barrier and never load their
part of the vector that the rest of the block multiplies by."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 2, 64, 0
KINDS = {"barrier-divergence", "uninitialized"}


@cuda.jit
def broken(matrix, vector, out):
    cached = cuda.shared.array(BLOCK, float32)
    row = cuda.grid(1)
    if row >= out.size:  # fault
        return  # fault
    cached[cuda.threadIdx.x] = vector[cuda.threadIdx.x]
    cuda.syncthreads()  # fault
    dot = float32(0)
    for k in range(vector.size):
        dot += matrix[row, k] * cached[k]  # fault
    out[row] = dot  # fault


@cuda.jit
def fixed(matrix, vector, out):
    cached = cuda.shared.array(BLOCK, float32)
    row = cuda.grid(1)
    cached[cuda.threadIdx.x] = vector[cuda.threadIdx.x]
    cuda.syncthreads()
    if row >= out.size:
        return
    dot = float32(0)
    for k in range(vector.size):
        dot += matrix[row, k] * cached[k]
    out[row] = dot


def arguments():
    rng = np.random.default_rng(19)
    matrix = rng.uniform(1, 2, (83, BLOCK)).astype(np.float32)
    return matrix, rng.uniform(1, 2, BLOCK).astype(np.float32), np.zeros(83, np.float32)


def verify(matrix, vector, out):
    np.testing.assert_allclose(out, matrix @ vector, rtol=1e-5)

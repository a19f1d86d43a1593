"""Each block's first thread adds its share of a dot product to the global total with a
plain +=, so two blocks can lose each other's update."""

import numpy as np
from numba import cuda, float64

GRID, BLOCK, SHARED_BYTES = 5, 32, 0
KINDS = {"race"}


@cuda.jit
def broken(a, b, total):
    products = cuda.shared.array(BLOCK, float64)
    i = cuda.grid(1)
    products[cuda.threadIdx.x] = a[i] * b[i]
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        share = 0.0
        for k in range(BLOCK):
            share += products[k]
        total[0] += share  # fault


@cuda.jit
def fixed(a, b, total):
    products = cuda.shared.array(BLOCK, float64)
    i = cuda.grid(1)
    products[cuda.threadIdx.x] = a[i] * b[i]
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        share = 0.0
        for k in range(BLOCK):
            share += products[k]
        cuda.atomic.add(total, 0, share)


def arguments():
    rng = np.random.default_rng(2)
    return rng.uniform(1, 2, GRID * BLOCK), rng.uniform(1, 2, GRID * BLOCK), np.zeros(1)


def verify(a, b, total):
    np.testing.assert_allclose(total[0], a @ b, rtol=1e-12)

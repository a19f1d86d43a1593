"""A device function sums a row by recursing once per element, which needs far more stack
than a GPU thread has."""

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = 1, 2, 0
KINDS = {"stack-overflow"}


@cuda.jit(device=True)
def sum_first(x, row, count):  # fault
    if count == 0:
        return 0.0
    return sum_first(x, row, count - 1) + x[row, count - 1]  # fault


@cuda.jit
def broken(x, out):
    row = cuda.grid(1)
    out[row] = sum_first(x, row, x.shape[1])  # fault


@cuda.jit
def fixed(x, out):
    row = cuda.grid(1)
    total = 0.0
    for k in range(x.shape[1]):
        total += x[row, k]
    out[row] = total


def arguments():
    return np.random.default_rng(24).uniform(1, 2, (BLOCK, 5000)), np.zeros(BLOCK)


def verify(x, out):
    np.testing.assert_allclose(out, x.sum(axis=1), rtol=1e-11)

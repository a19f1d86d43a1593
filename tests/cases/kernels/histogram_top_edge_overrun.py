"""A sample at the top of the range is given the bin one past the last, and its atomic add
lands just outside the histogram."""

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = 4, 64, 0
KINDS = {"out-of-bounds"}


@cuda.jit
def broken(x, low, high, counts):
    i = cuda.grid(1)
    if i < x.size:
        slot = int((x[i] - low) / (high - low) * counts.size)
        cuda.atomic.add(counts, slot, 1)  # fault


@cuda.jit
def fixed(x, low, high, counts):
    i = cuda.grid(1)
    if i < x.size:
        slot = int((x[i] - low) / (high - low) * counts.size)
        cuda.atomic.add(counts, min(slot, counts.size - 1), 1)


def arguments():
    x = np.random.default_rng(17).normal(5, 2, 230)
    return x, float(x.min()), float(x.max()), np.zeros(10, np.int32)


def verify(x, low, high, counts):
    np.testing.assert_array_equal(counts, np.histogram(x, counts.size, (low, high))[0])

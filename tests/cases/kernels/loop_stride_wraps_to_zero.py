"""The stride of a grid-stride count is kept in an integer too narrow for the launch, wraps
to zero, and the loop never ends."""

import numpy as np
from numba import cuda, uint8

GRID, BLOCK, SHARED_BYTES = 4, 64, 0
KINDS = {"hang"}


@cuda.jit
def broken(x, limit, count):
    stride = uint8(cuda.gridsize(1))
    i = cuda.grid(1)
    while i < x.size:  # fault
        if x[i] > limit:  # fault
            cuda.atomic.add(count, 0, 1)  # fault
        i += stride  # fault


@cuda.jit
def fixed(x, limit, count):
    stride = cuda.gridsize(1)
    i = cuda.grid(1)
    while i < x.size:
        if x[i] > limit:
            cuda.atomic.add(count, 0, 1)
        i += stride


def arguments():
    x = np.random.default_rng(23).integers(1, 1000, 900, dtype=np.int32)
    return x, 600, np.zeros(1, np.int64)


def verify(x, limit, count):
    assert count[0] == np.count_nonzero(x > limit)

"""Correct: one thread clears a total, all add to it and all then read it to scale a vector
to unit length, with a cooperative grid sync between the phases."""

import math

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = 3, 64, 0


@cuda.jit
def fixed(x, squares, out):
    everyone = cuda.cg.this_grid()
    i = cuda.grid(1)
    if i == 0:
        squares[0] = 0
    everyone.sync()
    cuda.atomic.add(squares, 0, x[i] * x[i])
    everyone.sync()
    out[i] = x[i] / math.sqrt(squares[0])


def arguments():
    x = np.random.default_rng(37).uniform(1, 2, GRID * BLOCK)
    return x, np.full(1, 123.0), np.zeros_like(x)


def verify(x, squares, out):
    np.testing.assert_allclose(out, x / np.linalg.norm(x), rtol=1e-12)

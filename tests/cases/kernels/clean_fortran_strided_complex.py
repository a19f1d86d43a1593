"""Correct: device functions apply exp, log and sqrt to a Fortran-order complex matrix and
strided weights, and write to every second column of a larger array."""

import math

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = (2, 3), (8, 4), 0


@cuda.jit(device=True)
def magnitude(z):
    return math.sqrt(z.real * z.real + z.imag * z.imag)


@cuda.jit(device=True)
def soften(z, weight):
    return math.log(1.0 + math.exp(weight * magnitude(z)))


@cuda.jit
def fixed(z, weights, turn, out):
    row, col = cuda.grid(2)
    if row < z.shape[0] and col < z.shape[1]:
        out[row, col] = z[row, col].conjugate() * turn * soften(z[row, col], weights[col])


def arguments():
    rng = np.random.default_rng(39)
    z = np.asfortranarray(rng.normal(size=(13, 10)) + 1j * rng.normal(size=(13, 10)))
    weights = rng.uniform(0.5, 2, 30)[::3]
    return z, weights, 0.6 + 0.8j, np.full((13, 20), 7 + 7j)[:, ::2]


def verify(z, weights, turn, out):
    expected = z.conj() * turn * np.log1p(np.exp(weights * np.abs(z)))
    np.testing.assert_allclose(out, expected, rtol=1e-11)
    assert (out.base[:, 1::2] == 7 + 7j).all()

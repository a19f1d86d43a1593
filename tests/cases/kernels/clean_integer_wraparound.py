"""Correct: a hash that wraps in int32, local-array checksums that wrap in uint8, and a
sum of two bytes that must not wrap because compiled code widens it first."""

import numpy as np
from numba import cuda, int32, uint8

GRID, BLOCK, SHARED_BYTES = 2, 48, 0


@cuda.jit
def fixed(data, hashes, checksums, midpoints):
    row = cuda.grid(1)
    digest = int32(17)
    checks = cuda.local.array(2, uint8)
    checks[0] = checks[1] = 0
    for k in range(data.shape[1]):
        digest = int32(digest * 1000003 + int32(data[row, k]))
        checks[data[row, k] & 1] += data[row, k]
    hashes[row] = digest
    checksums[row, 0], checksums[row, 1] = checks[0], checks[1]
    midpoints[row] = (data[row, 0] + data[row, 1]) >> 1


def arguments():
    rows = GRID * BLOCK
    data = np.random.default_rng(38).integers(1, 256, (rows, 9), dtype=np.uint8)
    return data, np.zeros(rows, np.int32), np.zeros((rows, 2), np.uint8), np.zeros(rows, np.uint8)


def verify(data, hashes, checksums, midpoints):
    digest = np.full(len(data), 17, np.int32)
    for column in data.T:
        digest = digest * np.int32(1000003) + column
    np.testing.assert_array_equal(hashes, digest)
    for parity in (0, 1):
        expected = data.sum(axis=1, dtype=np.uint8, where=data % 2 == parity)
        np.testing.assert_array_equal(checksums[:, parity], expected)
    np.testing.assert_array_equal(midpoints, data[:, :2].sum(axis=1) // 2)

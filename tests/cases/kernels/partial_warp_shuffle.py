"""A block of 77 threads sums with a full butterfly, so the 13 lanes of its last warp add in
values from lanes that do not exist."""

import numpy as np
from numba import cuda

GRID, BLOCK, SHARED_BYTES = 2, 77, 0
KINDS = {"undefined-shuffle"}


@cuda.jit
def broken(x, out):
    value = x[cuda.grid(1)]
    gap = 16
    while gap > 0:
        value += cuda.shfl_xor_sync(0xFFFFFFFF, value, gap)  # fault
        gap //= 2
    if cuda.laneid == 0:
        cuda.atomic.add(out, cuda.blockIdx.x, value)  # fault


@cuda.jit
def fixed(x, out):
    value = x[cuda.grid(1)]
    lane = cuda.laneid
    lanes = min(32, cuda.blockDim.x - (cuda.threadIdx.x - lane))
    members = (1 << lanes) - 1
    gap = 16
    while gap > 0:
        other = cuda.shfl_sync(members, value, min(lane + gap, lanes - 1))
        if lane + gap < lanes:
            value += other
        gap //= 2
    if lane == 0:
        cuda.atomic.add(out, cuda.blockIdx.x, value)


def arguments():
    rng = np.random.default_rng(13)
    return rng.uniform(1, 2, GRID * BLOCK).astype(np.float32), np.zeros(GRID, np.float32)


def verify(x, out):
    np.testing.assert_allclose(out, x.reshape(GRID, BLOCK).sum(axis=1), rtol=1e-5)

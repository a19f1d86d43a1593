"""Correct: shuffle-down sums in which the upper lanes pick up values from missing lanes and
from unwritten shared slots, none of which ever flows into lane 0's result."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 3, 112, 0


@cuda.jit
def fixed(x, out):
    totals = cuda.shared.array(32, float32)
    t = cuda.threadIdx.x
    lanes = min(32, cuda.blockDim.x - t // 32 * 32)  # 32, or 16 in the last warp
    members = (1 << lanes) - 1
    value = x[cuda.grid(1)]
    gap = lanes // 2
    while gap > 0:
        value += cuda.shfl_down_sync(members, value, gap)
        gap //= 2
    if t % 32 == 0:
        totals[t // 32] = value
    cuda.syncthreads()
    if t < 32:
        total = totals[t]  # only the first four were written
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, 2)
        total += cuda.shfl_down_sync(0xFFFFFFFF, total, 1)
        if t == 0:
            out[cuda.blockIdx.x] = total


def arguments():
    rng = np.random.default_rng(34)
    return rng.uniform(1, 2, GRID * BLOCK).astype(np.float32), np.zeros(GRID, np.float32)


def verify(x, out):
    np.testing.assert_allclose(out, x.reshape(GRID, BLOCK).sum(axis=1), rtol=1e-5)

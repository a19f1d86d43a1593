"""Only four lanes combine the warps' maxima, but their shuffle names all 32; the other lanes
are waiting at the block barrier and never arrive."""

import numpy as np
from numba import cuda, float32

GRID, BLOCK, SHARED_BYTES = 2, 128, 0
KINDS = {"bad-mask"}


@cuda.jit
def broken(x, out):
    peaks = cuda.shared.array(4, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    peak = x[i]
    for gap in (16, 8, 4, 2, 1):
        peak = max(peak, cuda.shfl_xor_sync(0xFFFFFFFF, peak, gap))
    if t % 32 == 0:
        peaks[t // 32] = peak
    cuda.syncthreads()
    if t < 4:
        peak = peaks[t]
        for gap in (2, 1):
            peak = max(peak, cuda.shfl_xor_sync(0xFFFFFFFF, peak, gap))  # fault
        peaks[t] = peak
    cuda.syncthreads()  # fault
    out[i] = x[i] / peaks[0]


@cuda.jit
def fixed(x, out):
    peaks = cuda.shared.array(4, float32)
    t, i = cuda.threadIdx.x, cuda.grid(1)
    peak = x[i]
    for gap in (16, 8, 4, 2, 1):
        peak = max(peak, cuda.shfl_xor_sync(0xFFFFFFFF, peak, gap))
    if t % 32 == 0:
        peaks[t // 32] = peak
    cuda.syncthreads()
    if t < 4:
        peak = peaks[t]
        for gap in (2, 1):
            peak = max(peak, cuda.shfl_xor_sync(0xF, peak, gap))
        peaks[t] = peak
    cuda.syncthreads()
    out[i] = x[i] / peaks[0]


def arguments():
    x = np.random.default_rng(21).uniform(1, 9, GRID * BLOCK).astype(np.float32)
    return x, np.zeros_like(x)


def verify(x, out):
    rows = x.reshape(GRID, BLOCK)
    np.testing.assert_allclose(out, (rows / rows.max(axis=1, keepdims=True)).ravel(), rtol=1e-6)

"""How long `verify` takes for a column sum with its defaults, on one core and on all."""

import functools
import os

import numpy as np

import redlab

_SOURCE = """
#define KERNEL(name) __global__ void name(const float *x, int rows, int columns, float *out)
KERNEL(by_thread) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float total = 0;
  for (int row = 0; row < rows; ++row) total += x[row * columns + column];
  out[column] = total;
}
KERNEL(by_block) {
  float total = 0;
  for (int row = threadIdx.x; row < rows; row += blockDim.x) total += x[row * columns + blockIdx.x];
  for (int gap = 16; gap; gap /= 2) total += __shfl_down_sync(~0u, total, gap);
  if (threadIdx.x % 32 == 0) atomicAdd(&out[blockIdx.x], total);
}
"""
_BLOCKS = (32, 256, 1024)


def _column_sums(kernel, x, block):
    rows, columns = x.shape
    out = np.zeros(columns, np.float32)
    grid = -(-columns // block) if "by_thread" in kernel.name else columns
    redlab.check(kernel, grid, block, (np.ascontiguousarray(x), rows, columns, out))
    return out


def seconds(entry, blocks, **settings):
    """The CPU time, that of forked copies included, and the wall time."""
    reduction = functools.partial(_column_sums, redlab.compile_cuda(_SOURCE, entry))
    reduction(np.ones((1, 1), np.float32), 32)  # loads the engine
    start = os.times()
    table = redlab.verify(reduction, "sum", blocks=blocks, axis=0, **settings)
    end = os.times()
    if not table.correct.all():
        raise AssertionError(f"{entry} is called wrong")
    return sum(end[:4]) - sum(start[:4]), end.elapsed - start.elapsed


def report():
    print("\nverify of a column sum: CPU seconds for one block shape, and the gain from all cores")
    cores = os.sched_getaffinity(0)
    for entry in ("by_thread", "by_block"):
        each = ", ".join(f"{seconds(entry, [block])[0]:.1f} at {block}" for block in _BLOCKS)
        together = seconds(entry, _BLOCKS)[1]
        os.sched_setaffinity(0, [min(cores)])
        try:
            alone = seconds(entry, _BLOCKS)[1]
        finally:
            os.sched_setaffinity(0, cores)
        print(f"  {entry:<10} {each}; {alone / together:.2f} x on {len(cores)} cores")


if __name__ == "__main__":
    report()

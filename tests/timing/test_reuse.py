"""What comes from memory again, and what the caches keep. The H100 has 50 MiB of L2."""

import functools

import pytest

import redlab
from tests.timing.support import floats

SOURCE = """
#define KERNEL(name) extern "C" __global__ void name(float *out, const float *x, int n, int passes)

// Each block reads its own row of n again and again.
KERNEL(own_row) {
  float total = 0;
  for (int pass = 0; pass < passes; pass++) {
    for (int i = threadIdx.x; i < n; i += blockDim.x) total += x[(size_t)blockIdx.x * n + i];
    __syncthreads();
  }
  if (total == 1) out[0] = total;
}

// The whole grid strides through the array again and again.
KERNEL(grid_stride) {
  float total = 0;
  for (int pass = 0; pass < passes; pass++)
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
      total += x[i];
  if (total == 1) out[0] = total;
}

// Each y of the grid is a pass.
KERNEL(pass_for_each_y) {
  if (x[blockIdx.x * blockDim.x + threadIdx.x] == 1) out[0] = 1;
}

KERNEL(both_ends) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = x[threadIdx.x] + x[n - 1 - threadIdx.x];
}

KERNEL(both_ends_in_one_load) {
  out[blockIdx.x * blockDim.x + threadIdx.x] = x[threadIdx.x & 1 ? n - threadIdx.x : threadIdx.x];
}

// A window of n rows of an image that is 4,096 wide
KERNEL(window) {
  int place = (blockIdx.y * blockDim.y + threadIdx.y) * 4096 + blockIdx.x * blockDim.x + threadIdx.x;
  float total = 0;
  for (int row = 0; row < n; row++)
    for (int column = 0; column < 8; column++) total += x[place + row * 4096 + column];
  out[place] = total;
}
"""


@functools.cache
def kernel(name):
    return redlab.compile_cuda(source=SOURCE, entry=name)


def estimate(name, grid, block, n, passes=1, **options):
    args = floats(1 << 26), floats(1 << 29), n, passes
    return redlab.estimate(kernel(name), grid, block, args, **options)


@pytest.mark.parametrize(("rows", "width", "times"), [(4096, 1 << 16, 3), (1 << 17, 1 << 11, 1)])
def test_a_row_comes_from_memory_again_only_if_the_resident_rows_overfill_l2(rows, width, times):
    result = estimate("own_row", rows, 256, width, 3)
    assert result.memory_bytes == pytest.approx(times * 4 * rows * width, rel=0.05)


@pytest.mark.parametrize(("elements", "times"), [(1 << 26, 4), (1 << 22, 0)])
def test_each_pass_of_a_grid_comes_from_memory_unless_the_array_fits(elements, times):
    result = estimate("grid_stride", 1056, 256, elements, 4)
    assert result.memory_bytes == pytest.approx(times * 4 * elements, rel=0.05)


@pytest.mark.parametrize(("elements", "times"), [(1 << 26, 6), (1 << 22, 0)])
def test_passes_by_different_blocks_count_alike(elements, times):
    result = estimate("pass_for_each_y", (elements // 256, 6), 256, elements)
    assert result.memory_bytes == pytest.approx(times * 4 * elements, rel=0.05)


@pytest.mark.parametrize("name", ["both_ends", "both_ends_in_one_load"])
@pytest.mark.parametrize(("blocks", "written"), [(1 << 12, 0), (1 << 18, 1 << 28)])
def test_hot_bytes_at_both_ends_are_not_the_whole_array(name, blocks, written):
    result = estimate(name, blocks, 256, 1 << 29)
    assert result.memory_bytes == pytest.approx(written, rel=0.02)


def test_l1_is_less_busy_where_a_block_shares_rows_and_a_warp_stays_in_one():
    def busy(x, y):
        result = estimate("window", (4096 // x, 2048 // y), (x, y), 15, gpu="a100")
        return result.limits["L1 bandwidth"]

    assert busy(64, 8) < busy(512, 1) < busy(8, 64)

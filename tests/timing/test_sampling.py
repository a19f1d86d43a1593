"""Grids whose blocks differ. Each is compared with a launch of the same work in even blocks."""

import functools

import numpy as np
import pytest

import redlab
from tests.timing.support import floats

SOURCE = """
__global__ void iterate(float *x, int a, int b) {
  unsigned bx = blockIdx.x, by = blockIdx.y, bz = blockIdx.z, t = threadIdx.x;
  size_t i = ((size_t)(bz * gridDim.y + by) * gridDim.x + bx) * blockDim.x + t;
  int steps = %s;
  if (steps <= 0) return;
  float v = x[i];
  for (int k = 0; k < steps; k++) v = v * v + 0.25f;
  x[i] = v;
}"""
STEPS = 10_000


@functools.cache
def kernel(steps):
    return redlab.compile_cuda(source=SOURCE % steps)


def estimate(steps, grid, a=0, b=0):
    return redlab.estimate(kernel(steps), grid, 64, (floats(1 << 30), a, b), gpu="a100")


def even(blocks):
    return estimate("a", blocks, STEPS).seconds


RANGE = f"bx >= a && bx < b ? {STEPS} : 0"
CORNER = f"bx < a && by < b && bz < 5 ? {STEPS} : 0"


@pytest.mark.parametrize(
    ("steps", "grid", "a", "b", "working"),
    [
        (RANGE, 320_000, 0, 20_000, 20_000),
        (RANGE, 21_000, 0, 20_000, 20_000),
        (RANGE, 100_000, 80_000, 100_000, 20_000),
        (RANGE, 400_000, 150_000, 170_000, 20_000),
        (CORNER, (1000, 500), 200, 100, 20_000),
        (CORNER, (300, 200, 20), 100, 50, 25_000),
        (f"bx <= by ? {STEPS} : 0", (200, 200), 0, 0, 20_100),
    ],
    ids=["many", "few", "before", "around", "in two axes", "in three", "above a diagonal"],
)
def test_surplus_blocks_do_not_change_the_time(steps, grid, a, b, working):
    assert estimate(steps, grid, a, b).seconds == pytest.approx(even(working), rel=0.12)


def test_a_partly_filled_last_block_stands_only_for_itself():
    result = estimate(f"i < a ? {STEPS} : 0", 20_000, 19_999 * 64 + 1)
    assert result.seconds == pytest.approx(even(20_000), rel=0.02)


def test_a_partly_filled_last_column_stands_for_its_column():
    result = estimate(f"bx * 64 + t < a ? {STEPS} : 0", (4, 8000), 3 * 64 + 1)
    assert result.seconds == pytest.approx(even(28_000), rel=0.05)


def test_work_that_grows_along_the_grid_is_averaged():
    assert estimate("bx / 2", 40_000).seconds == pytest.approx(even(40_000), rel=0.05)


def test_blocks_that_agree_leave_no_doubt():
    result = estimate("a", 100_000, STEPS)
    assert result.uncertainty == 0 and result.sampled_blocks <= 32
    assert "fixes the grid's work to within 1%" in str(result)


def test_blocks_that_never_agree_get_a_large_sample_and_a_stated_doubt():
    steps = np.arange(60_000, dtype=np.uint32) ** 2 * np.uint32(2654435761) >> 20
    result = estimate("bx * bx * 2654435761u >> 20", steps.size)
    assert result.sampled_blocks > 100 and 0.01 < result.uncertainty < 0.2
    assert "the blocks differ, so the sample may misjudge" in str(result)
    same_work = estimate("a", steps.size, round(steps.mean())).seconds
    assert result.seconds == pytest.approx(same_work, rel=2 * result.uncertainty)

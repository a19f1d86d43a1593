"""A grid that has stopped growing gets enough input for its blocks to go round their loops."""

import numpy as np
import pytest

import redlab
from redlab.answers.search import capped_grids

SOURCE = """
__global__ void clear(float *out) { out[blockIdx.x] = 0; }
// A block takes 100 elements of a row in a turn. Grid y is for rows.
__global__ void sums(const float *x, int rows, int columns, float *out, int turns) {
  for (int row = blockIdx.y, down = 0; row < rows && down < turns; row += gridDim.y, ++down) {
    float mine = 0;
    for (int at = blockIdx.x * 100, turn = 0; at < columns && turn < turns; at += gridDim.x * 100, ++turn)
      for (int i = at + threadIdx.x; i < min(at + 100, columns); i += 32) mine += x[row * columns + i];
    atomicAdd(out + row, mine);
  }
}"""
CLEAR, SUMS = (redlab.compile_cuda(SOURCE, entry) for entry in ("clear", "sums"))
ENOUGH = 10**6


def verify(grid, turns, **settings):
    def reduction(x, block):
        x = np.array(x, order="C", ndmin=2)
        out = np.ones(len(x), np.float32)
        redlab.check(CLEAR, len(x), 1, (out,))
        redlab.check(SUMS, grid(*x.shape), block, (x, *x.shape, out, turns))
        return out

    return redlab.verify(reduction, blocks=[32], **settings).iloc[0]


def capped(blocks):
    return lambda rows, columns: (min(-(-columns // 100), blocks), rows)


def test_a_capped_grid_that_loops_is_right():
    row = verify(capped(1000), ENOUGH)
    assert row.correct and row.diagnosis == ""


@pytest.mark.parametrize("turns", [1, 2])
def test_a_block_goes_round_its_loop_more_than_twice(turns):
    diagnosis = verify(capped(1000), turns).diagnosis
    assert diagnosis.startswith(
        f"At size {100_000 * turns + 1}, the sum of ones is {100_000 * turns},"
    )
    assert "The grid stops growing at 1,000 blocks" in diagnosis


def test_a_grid_that_never_grows_gets_enough_input():
    assert verify(lambda rows, columns: 500, 1).diagnosis.startswith("At size 50001,")


def test_a_cap_on_the_rows_is_passed():
    row = verify(lambda rows, columns: (-(-columns // 100), min(rows, 3000)), 1, axis=1)
    assert "Row 3000 is missed" in row.diagnosis and "stops growing at 3,000" in row.diagnosis


def test_a_cap_that_is_out_of_reach_is_mentioned(monkeypatch):
    monkeypatch.setattr(capped_grids, "_MOST_WORK", 100)
    diagnosis = verify(capped(20_000), 1).diagnosis
    assert "stops growing at 20,000 blocks, but no input was long enough" in diagnosis
    size = int(diagnosis.split("sizes=[")[1].rstrip("]."))
    assert 2_000_000 < size < 2_100_000

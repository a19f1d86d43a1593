"""A kernel may update any kind of array in place, and its races there are seen."""

import numpy as np
import pytest
from numba import cuda

import redlab


@cuda.jit
def increment(x):
    x[cuda.grid(1)] += 1


@cuda.jit
def shift(x):
    t = cuda.threadIdx.x
    x[t] = x[(t + 1) % 32]


def zeroed(array):
    array[:] = 0
    return array


ARRAYS = {
    "slice": lambda: cuda.to_device(np.zeros(128, "i4"))[32:64],
    "stepped slice": lambda: cuda.to_device(np.zeros(128, "i4"))[1:65:2],
    "row": lambda: cuda.to_device(np.zeros((4, 32), "i4"))[1],
    "column": lambda: cuda.to_device(np.zeros((32, 4), "i4"))[:, 1],
    "managed": lambda: zeroed(cuda.managed_array(32, "i4")),
    "mapped": lambda: zeroed(cuda.mapped_array(32, "i4")),
    "slice of managed": lambda: cuda.as_cuda_array(zeroed(cuda.managed_array(64, "i4")))[32:],
}


@pytest.mark.parametrize("make", ARRAYS.values(), ids=ARRAYS)
def test_an_update_is_clean_and_a_race_is_an_error(make):
    with redlab.checking() as reports:
        x = make()
        increment[1, 32](x)
        cuda.synchronize()
        assert [x[i] for i in range(32)] == [1] * 32
        shift[1, 32](x)
        cuda.synchronize()
    assert [report.verdict for report in reports] == ["clean", "error"]


def test_a_view_that_numba_cannot_pass_is_refused():
    with redlab.checking(), pytest.raises(redlab.RedlabError, match="as_cuda_array"):
        increment[1, 32](cuda.managed_array(64, "i4")[32:])

import numpy as np
import pytest

from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float16", "float32"])
@pytest.mark.parametrize("op", NUMPY_REDUCTIONS)
def test_losing_the_first_or_last_element_changes_the_result(op, dtype):
    if dtype.startswith("float") and op in ("and", "or", "xor"):
        dtype = "int32"
    reference = NUMPY_REDUCTIONS[op]
    inputs = telling_inputs((101,), dtype, op)
    if op.startswith("arg"):
        assert [reference(x) for x in inputs] == [100, 0]
    else:
        for kept in (slice(1, None), slice(None, -1)):
            assert any(reference(x[kept]) != reference(x) for x in inputs)


@pytest.mark.parametrize(
    ("dtype", "size"), [("float32", 2**17), ("float16", 2047), ("float16", 9000)]
)
def test_a_float_sum_is_exact_and_one_more_would_show(dtype, size):
    (x,) = telling_inputs((size,), dtype, "sum")
    exact = x.astype(np.int64).sum()
    assert x.cumsum()[-1] == x[::-1].cumsum()[-1] == exact
    assert all(x.sum() + element != x.sum() for element in np.unique(x[x > 0]))
    assert np.count_nonzero(x) == min(size, 2047 if dtype == "float16" else size)
    assert x[:500].all() and x[-500:].all()


def test_each_place_along_the_axis_decides_some_row():
    x, _ = telling_inputs((5, 7, 3), "int32", "min", axis=1)
    assert set(x.argmin(axis=1).ravel()) == set(range(7))

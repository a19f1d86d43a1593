import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from redlab.model.footprints import strided_runs


@given(st.lists(st.tuples(st.integers(1, 4), st.integers(0, 24)), max_size=4), st.integers(1, 4))
def test_the_runs_are_sorted_and_hold_just_the_bytes_of_the_elements(axes, itemsize):
    shape = [size for size, _ in axes]
    strides = [stride for _, stride in axes]
    firsts = [7 + int(np.dot(index, strides)) for index in np.ndindex(*shape)]
    expected = sorted({first + byte for first in firsts for byte in range(itemsize)})
    starts, ends = strided_runs(7, shape, strides, itemsize)
    assert [byte for run in zip(starts, ends, strict=True) for byte in range(*run)] == expected

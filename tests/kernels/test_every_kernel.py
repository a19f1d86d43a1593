"""Each kernel compiles with its source lines, and is clean and right, for each operator and type.

That is about 900 compilations and half an hour, so it takes REDLAB_FULL_MATRIX=1. By default each
form of kernel gets the operators and types for which its code differs most.
"""

import itertools
import os

import numpy as np
import pytest

from redlab.kernels import classic
from redlab.kernels.reductions import COMBINERS
from redlab.kernels.samples import telling_inputs
from redlab.studies.block_shapes import costs
from tests.kernels.support import View, assert_like_numpy

IS_FULL = bool(os.environ.get("REDLAB_FULL_MATRIX"))
DTYPES = ["bool", "float16", "float32", "float64"]
DTYPES += [f"{kind}{bits}" for kind in ("int", "uint") for bits in (8, 16, 32, 64)]

# The kernel and its way of loading: the shape and axis of a problem that gets it
FORMS = {
    ("long_rows", "strided"): ((1303,), None),
    ("long_rows", "vectors"): ((9001,), None),
    ("short_rows", "vectors"): ((11, 77), 1),
    ("columns", "strided"): ((45, 37), 0),
    ("short_rows", "strided"): ((11, 77), 1),
    ("long_rows", "unaligned"): ((1303,), None),
    ("short_rows", "unaligned"): ((11, 77), 1),
    ("columns", "unaligned"): ((45, 37), 0),
}
# test_reduce.py has each operator and type for long rows of vectors.
CHOSEN = [
    ("argmax", "float32", "long_rows", "strided"),
    ("argmin", "float16", "long_rows", "strided"),
    ("argmin", "float64", "long_rows", "unaligned"),
    ("max", "int8", "short_rows", "vectors"),
    ("any", "bool", "short_rows", "strided"),
    ("prod", "float16", "short_rows", "unaligned"),
    ("xor", "uint32", "columns", "strided"),
    ("sum", "int16", "columns", "unaligned"),
]


def every_case():
    for (kernel, loads), op, dtype in itertools.product(FORMS, COMBINERS, DTYPES):
        is_bitwise_float = op in ("and", "or", "xor") and dtype.startswith("float")
        is_always_aligned = np.dtype(dtype).itemsize == 1
        if not is_bitwise_float and not (loads == "unaligned" and is_always_aligned):
            yield op, dtype, kernel, loads


def on_device(x, loads):
    step, offset = {"vectors": (1, 0), "strided": (2, 0), "unaligned": (1, 1)}[loads]
    whole = np.zeros(step * x.nbytes + offset, np.uint8)
    view = np.ndarray(x.shape, x.dtype, whole, offset, [step * stride for stride in x.strides])
    view[...] = x
    return lambda: View(whole, view)


@pytest.mark.parametrize(("op", "dtype", "kernel", "loads"), [*every_case()] if IS_FULL else CHOSEN)
def test_each_tuned_kernel_is_clean_and_matches_numpy(op, dtype, kernel, loads):
    shape, axis = FORMS[kernel, loads]
    for x in telling_inputs(shape, dtype, op, axis):
        assert assert_like_numpy(x, op, axis, on_device(x, loads), seed=1, block=48) == {kernel}


@pytest.mark.parametrize(
    ("op", "dtype"),
    [*itertools.product(classic.OPERATORS, classic.DTYPES)]
    if IS_FULL
    else [("sum", "int32"), ("max", "float32")],
)
def test_each_classic_strategy_is_clean_and_right(op, dtype):
    blocks = [(1, 1, 1), (33, 1, 1), (5, 5, 5), (1024, 1, 1)]
    table = costs.by_shape(classic.STRATEGIES, blocks, costs.sample(1500, dtype, 0), op, seed=1)
    assert (table.verdict == "clean").all() and table.correct.all()

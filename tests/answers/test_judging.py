"""What `verify` calls right and wrong. It sees only results, so NumPy can stand in for kernels."""

import ml_dtypes
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import redlab
from redlab.answers.operators.choosing import DTYPES, REDUCTIONS
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.views.answers import counted

BITWISE = ("and", "or", "xor")
PAIRS = [(op, d) for op in REDUCTIONS for d in DTYPES if not (op in BITWISE and "float" in d)]


def verify(function, op="sum", **settings):
    return redlab.verify(lambda x, block: function(x), op, blocks=[32], **settings).iloc[0]


def in_order(x):
    return np.cumsum(x, dtype=x.dtype)[-1]


def as_tree(x):
    while x.size > 1:
        x = np.append(x, np.zeros(x.size % 2, x.dtype))
        x = x[::2] + x[1::2]
    return x[0]


def softmax(x):
    e = np.exp(x - x.max())
    return e / e.sum()


def without(x, at, op):
    """The reduction of all but one element."""
    rest = np.delete(x, at)
    result = NUMPY_REDUCTIONS[op](rest.astype("f4") if x.dtype == ml_dtypes.bfloat16 else rest)
    return result + (result >= at) if op.startswith("arg") else result


def test_the_operators_are_those_of_reduce():
    assert set(REDUCTIONS) == set(NUMPY_REDUCTIONS)


@pytest.mark.parametrize(("op", "dtype"), PAIRS)
def test_numpy_is_right_and_a_dropped_element_is_not(op, dtype):
    def whole(x):
        return NUMPY_REDUCTIONS[op](x.astype("f4") if dtype == "bfloat16" else x)

    assert verify(whole, op, dtype=dtype, sizes=[1, 2, 19]).correct
    row = verify(lambda x: without(x, 11, op), op, dtype=dtype, sizes=[19])
    assert not row.correct and "Element 11 is dropped" in row.diagnosis


@settings(max_examples=12)
@given(
    at=st.integers(0, 2999),
    dtype=st.sampled_from(["float16", "bfloat16", "float32", "int8"]),
    op=st.sampled_from(["sum", "prod"]),
)
def test_no_element_hides_in_the_rounding_of_a_long_input(at, dtype, op):
    def reduction(x):
        return without(x, at, op).astype(x.dtype if "float" in dtype else "i4")

    assert not verify(reduction, op, dtype=dtype, sizes=[3000]).correct


@pytest.mark.parametrize("order", [in_order, as_tree, lambda x: in_order(np.sort(x))])
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_any_order_is_right(order, dtype):
    assert verify(order, dtype=dtype, sizes=[1, 3, 1000, 20_000]).correct


def test_in_half_precision_a_tree_is_right_and_a_running_total_is_not():
    assert verify(as_tree, dtype="float16", sizes=[5000]).correct
    assert "too narrow" in verify(in_order, dtype="float16", sizes=[5000]).diagnosis


@pytest.mark.parametrize(
    ("op", "dtype", "reduction", "words"),
    [
        ("sum", "float32", lambda x: x[:777].sum(), "At size 778, the sum of ones is 777, not 778"),
        ("sum", "float32", lambda x: x.sum() + x[40:42].sum(), "Element 40 counts twice."),
        (
            "sum",
            "float32",
            lambda x: x.sum() + 1,
            "identity is wrong: the sum of nothing but 0 is 1",
        ),
        ("sum", "float64", lambda x: x.astype("f4").sum(dtype="f8"), "too narrow"),
        ("sum", "float32", lambda x: np.trunc(x).sum(), "loses fractions"),
        ("sum", "int32", lambda x: np.int64(x.sum(dtype="i4")), "too narrow"),
        ("sum", "uint8", lambda x: x.sum(dtype="u1"), "too narrow"),
        ("sum", "int32", lambda x: abs(x).sum(), "signs"),
        ("prod", "int32", lambda x: x.prod() * x[5:6].prod(), "Element 5 counts twice."),
        ("prod", "float32", lambda x: 0 * x.prod(), "identity is wrong"),
        ("max", "float32", lambda x: x.max(initial=-1e30), "identity is wrong: -1e+30"),
        ("max", "float64", lambda x: x.astype("f4").max(), "too narrow"),
        ("min", "int64", lambda x: x.min(initial=2**31 - 1), "identity is wrong: 2147483647"),
        (
            "argmax",
            "float32",
            lambda x: x.size - 1 - x[::-1].argmax(),
            "A tie must go to the lowest",
        ),
        ("argmax", "int32", lambda x: np.maximum(x, 0).argmax(), "identity is wrong"),
        ("argmin", "int32", lambda x: x.argmin() % 32, "with the wrong index"),
        ("all", "int32", np.bitwise_and.reduce, "is 0, not True"),
        ("and", "int64", lambda x: np.bitwise_and.reduce(x) & 0xFFFFFFFF, "identity is wrong"),
        (
            "xor",
            "int32",
            lambda x: np.bitwise_xor.reduce(x[1:]),
            "counting twice would look the same",
        ),
        (
            np.linalg.norm,
            "float32",
            lambda x: np.linalg.norm([*x, *x[5:6]]),
            "Element 5 counts twice",
        ),
        (np.linalg.norm, "float64", lambda x: np.linalg.norm(x.astype("f4")), "too narrow"),
        (softmax, "float32", lambda x: softmax(np.pad(x, (0, -x.size % 64)))[: x.size], "63 zeros"),
        (softmax, "float32", lambda x: softmax(x) / softmax(x)[:40].sum(), "Element 40 is dropped"),
    ],
)
def test_diagnosis(op, dtype, reduction, words):
    row = verify(reduction, op, dtype=dtype)
    assert not row.correct and words in row.diagnosis


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
@pytest.mark.parametrize(
    "function",
    [
        softmax,
        lambda x: np.sqrt(in_order(x * x)),
        lambda x: (in_order(x) / x.size, x.max()),
        lambda x: (x - x.mean()) / np.sqrt(x.var() + 1e-5),
        lambda x: np.exp(np.log(x).mean()),
        lambda x: int((x > 0).sum()),
    ],
)
def test_a_reference_allows_for_rounding_and_no_more(function, dtype):
    def reduction(x):
        result = np.array(function(x.astype("f4") if dtype == "float16" else x))
        return result.astype(dtype) if result.dtype.kind == "f" else result

    def replacing_one(x):
        x[17] = x[16]
        return reduction(x)

    assert verify(reduction, function, dtype=dtype, sizes=[1, 2, 3, 40]).correct
    assert not verify(replacing_one, function, dtype=dtype, sizes=[40]).correct


def test_nan_is_reported_but_not_wrong():
    row = verify(lambda x: max(x.tolist()), "max", sizes=[5])
    assert row.correct and "propagates only from some positions" in row.diagnosis
    assert "NaN" not in verify(np.max, "max", sizes=[5]).diagnosis


def test_the_counts_come_with_the_table():
    table = redlab.verify(lambda x, b: x[:b].sum() + x[0], blocks=[3, 9], sizes=[5])
    assert counted(table).drop(columns=["name", "size"]).values.tolist() == [
        *(["3", 0, 0, 2], ["3", 1, 2, 1], ["3", 3, 4, 0]),
        *(["9", 0, 0, 2], ["9", 1, 4, 1]),
    ]
    assert set(counted(table[table.block == 9]).block) == {"9"}

"""Means, variances, exponentials and scans. NumPy stands in for kernels, in their arithmetic."""

import functools

import numpy as np
import pytest

import redlab
from redlab import RedlabError

FLOATS = ["float16", "bfloat16", "float32", "float64"]


def verify(function, op, **settings):
    return redlab.verify(lambda x, block: function(x), op, blocks=[32], **settings).iloc[0]


def widened(x):
    return x if x.dtype == np.float64 else x.astype("f4")


def total(x):
    """The sum in the worst order, which is one element after another."""
    return np.cumsum(x, dtype=x.dtype)[-1]


def mean(x):
    return total(x) / x.dtype.type(x.size)


def two_pass(x):
    return mean((x - mean(x)) ** 2)


def raw_moments(x):
    return mean(x * x) - mean(x) ** 2


def welford(x):
    running = x.dtype.type(0)
    squares = running
    for count, value in enumerate(x, 1):
        delta = value - running
        running += delta / count
        squares += delta * (value - running)
    return squares / x.size


def shifted_moments(x):
    return raw_moments(x - x[0])


def shifted_by(top, x):
    powers = np.exp(x - top)
    return powers / total(powers)


def softmax(x):
    return shifted_by(x.max(), x)


def logsumexp(x):
    return x.max() + np.log(total(np.exp(x - x.max())))


def layer_norm(x, variance=two_pass):
    return (x - mean(x)) / np.sqrt(variance(x) + x.dtype.type(1e-5))


RIGHT = {"mean": mean, "var": two_pass, "softmax": softmax, "logsumexp": logsumexp}
RIGHT |= {"cumsum": np.cumsum}


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("op", RIGHT)
def test_a_right_result_passes_and_a_replaced_element_does_not(op, dtype):
    def right(x):
        return np.asarray(RIGHT[op](widened(x))).astype(x.dtype)

    def replacing_one(x):
        x[17] = x[16]
        return right(x)

    assert verify(right, op, dtype=dtype, sizes=[1, 2, 3, 40]).correct
    assert not verify(replacing_one, op, dtype=dtype, sizes=[40]).correct


@pytest.mark.parametrize("op", RIGHT)
def test_the_worst_order_is_right_on_a_long_input(op):
    assert verify(RIGHT[op], op, sizes=[3, 70_001]).correct


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int32", "int64"])
@pytest.mark.parametrize("op", ["mean", "var", "cumsum"])
def test_integers_are_taken_where_numpy_takes_them(op, dtype):
    function = getattr(np, op)
    assert verify(function, op, dtype=dtype, sizes=[1, 2, 40]).correct
    assert not verify(lambda x: function(x) // 2 * 2, op, dtype=dtype, sizes=[40]).correct


@pytest.mark.parametrize("op", ["softmax", "logsumexp"])
def test_an_exponential_needs_floats(op):
    with pytest.raises(RedlabError, match=f"{op} needs floats"):
        verify(RIGHT[op], op, dtype="int32")


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize(
    ("op", "finish"),
    [
        ("var", lambda variance, x: variance(x)),
        (np.std, lambda variance, x: np.sqrt(variance(x))),
        (lambda x: (x.mean(), x.var()), lambda variance, x: (mean(x), variance(x))),
        (layer_norm, lambda variance, x: layer_norm(x, variance)),
    ],
)
def test_raw_moments_cancel_and_stable_methods_do_not(op, finish, dtype):
    settings = {"op": op, "dtype": dtype, "sizes": [2, 33]}
    for variance in (two_pass, welford, shifted_moments):
        assert verify(functools.partial(finish, variance), **settings).correct
    row = verify(functools.partial(finish, raw_moments), **settings)
    assert not row.correct and "The cause is cancellation" in row.diagnosis
    assert "narrow" not in row.diagnosis


@pytest.mark.parametrize("size", [1000, 4096, 65_536])
def test_raw_moments_are_caught_at_one_long_size(size):
    assert (
        "cancellation"
        in verify(lambda x: (x * x).mean() - x.mean() ** 2, "var", sizes=[size]).diagnosis
    )


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_raw_moments_cancel_in_float32_on_narrow_inputs(dtype):
    row = verify(
        lambda x: raw_moments(widened(x)).astype(x.dtype), "var", dtype=dtype, sizes=[1000]
    )
    assert "cancellation" in row.diagnosis


@pytest.mark.parametrize("op", ["var", lambda x: x.var()])
def test_moments_about_the_first_element_are_right_even_if_it_is_an_outlier(op):
    assert verify(shifted_moments, op, sizes=[3, 20_001]).correct


def test_a_reference_that_cancels_itself_does_not_condemn_a_better_kernel():
    assert verify(np.var, raw_moments, dtype="float64", sizes=range(2, 12)).correct


def test_an_overflow_is_not_taken_for_cancellation():
    row = verify(lambda x: np.exp(x) / np.exp(x).sum(), softmax, sizes=[5])
    assert not row.correct and "cancellation" not in row.diagnosis


@pytest.mark.parametrize("size", [3, 100, 1000])
@pytest.mark.parametrize(
    ("op", "reduction"),
    [
        ("mean", lambda x: x.sum() / (x.size - 1)),
        ("var", lambda x: x.var(ddof=1)),
        (lambda x: x.mean(), lambda x: x.sum() / (x.size + 1)),
        (np.std, lambda x: x.std(ddof=1)),
        (lambda x: np.sqrt(np.mean(x * x)), lambda x: np.sqrt(x @ x / (x.size - 1))),
    ],
)
def test_a_divisor_that_is_off_by_one_is_named(op, reduction, size):
    diagnosis = verify(reduction, op, sizes=[size]).diagnosis
    assert "The divisor is wrong" in diagnosis and f"and not n = {size}" in diagnosis
    assert "narrow" not in diagnosis


def test_a_divisor_that_is_off_by_one_shows_in_twenty_thousand():
    assert "n - 1 = 19999" in verify(lambda x: x.var(ddof=1), "var", sizes=[20_000]).diagnosis


def test_a_wrong_formula_that_is_close_is_not_blamed_on_the_accumulator():
    def rms(x):
        return np.sqrt(np.mean(x * x) + 1e-2)

    row = verify(lambda x: np.sqrt(np.mean(x * x)) + 1e-2, rms, sizes=[100])
    assert not row.correct and "narrow" not in row.diagnosis


def test_a_small_error_on_negative_numbers_is_not_blamed_on_signs():
    row = verify(lambda x: x.sum() * np.float32(1 + 1e-3 * (x[0] < 0)), np.add.reduce, sizes=[5])
    assert not row.correct and "signs" not in row.diagnosis


def test_a_maximum_that_misses_any_one_element_is_caught():
    def without_21(x):
        return shifted_by(np.delete(x, np.s_[21:22]).max(), x)

    assert "subtracted misses element 21" in verify(without_21, "softmax").diagnosis


def padded(x, value=0):
    return np.pad(x, (0, -x.size % 32), constant_values=value)


@pytest.mark.parametrize(
    ("op", "reduction", "words"),
    [
        (
            "mean",
            lambda x: padded(x).mean(),
            "as if it were 32, which counts the padding, and not 3",
        ),
        ("mean", lambda x: total(x.astype("f2")) / np.float32(x.size), "too narrow"),
        ("sum", lambda x: x.sum() * np.float32(0.99), "always 0.99 times the right one"),
        ("var", lambda x: padded(x).var(), "Padding is counted"),
        ("var", lambda x: ((padded(x) - x.mean()) ** 2).sum() / x.size, "29 more lanes each add"),
        ("logsumexp", lambda x: np.log(np.exp(x).sum()), "subtract the maximum first"),
        ("logsumexp", lambda x: logsumexp(padded(x)), "Padding is counted"),
        ("logsumexp", lambda x: logsumexp(padded(x, -100)), "all elements are far below zero"),
        ("logsumexp", lambda x: logsumexp(padded(x, -1e4)), "starts at a finite number"),
        ("mean", lambda x: np.mean([x[: x.size // 2 + 1].mean(), x[-1]]), "weights are unequal"),
        ("mean", lambda x: x.sum() // x.size, "as by an integer division"),
        ("softmax", lambda x: softmax(x) + 0 * x, "masked with -infinity"),
        ("cumsum", lambda x: np.cumsum(x) - x, "the scan is exclusive"),
        ("cumsum", lambda x: np.cumsum(x[::-1])[::-1], "runs backwards"),
        (
            "cumsum",
            lambda x: padded(x).reshape(-1, 32).cumsum(1).ravel()[: x.size],
            "again at element 32",
        ),
        ("cumsum", lambda x: np.cumsum(x * (np.arange(x.size) != 7)), "Element 7 is dropped"),
    ],
)
def test_the_cause_is_named(op, reduction, words):
    row = verify(reduction, op, sizes=[1, 3, 70])
    assert not row.correct and words in row.diagnosis


def test_an_element_that_decides_a_reference_is_not_called_dropped():
    row = verify(lambda x: x.size - 1 - x[::-1].argmax(), lambda x: x.argmax(), sizes=[2])
    assert not row.correct and "dropped" not in row.diagnosis

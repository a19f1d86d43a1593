"""Triton's own ways of dividing work, in which a kernel's author can fix nothing."""

import numpy as np
import pytest

import redlab

triton = pytest.importorskip("triton")
tl = triton.language


@triton.jit
def merge_moments(mean, squares, weight, other_mean, other_squares, other_weight):
    step = other_mean - mean
    total = weight + other_weight
    share = other_weight / total
    return mean + step * share, squares + other_squares + step * step * weight * share, total


@triton.jit
def reduce_rows(x, out, WIDTH: tl.constexpr, WHAT: tl.constexpr):
    row = tl.program_id(0)
    v = tl.load(x + row * WIDTH + tl.arange(0, WIDTH))
    if WHAT == "squares":
        result = tl.sum(v * v)
    elif WHAT == "rms":
        result = tl.rsqrt(tl.sum(v * v) / WIDTH + 1e-6)
    elif WHAT == "variance":
        centred = v - tl.sum(v) / WIDTH
        result = tl.sum(centred * centred) / WIDTH
    elif WHAT == "logsumexp":
        result = tl.max(v) + tl.log(tl.sum(tl.exp(v - tl.max(v))))
    else:
        result = tl.reduce((v, tl.zeros_like(v), tl.zeros_like(v) + 1), 0, merge_moments)[1]
    tl.store(out + row, result)


REFERENCES = {
    "squares": lambda x: (x * x).sum(axis=1),
    "rms": lambda x: ((x * x).mean(axis=1) + 1e-6) ** -0.5,
    "variance": lambda x: x.var(axis=1),
    "logsumexp": lambda x: np.log(np.exp(x).sum(axis=1)),
    "welford": lambda x: x.var(axis=1) * x.shape[1],
}


@pytest.mark.parametrize(("width", "dtype"), [(32, "f4"), (128, "f4"), (128, "f8"), (1024, "f4")])
@pytest.mark.parametrize("what", REFERENCES)
def test_a_sum_of_products_is_clean(what, width, dtype):
    x = np.random.default_rng(0).standard_normal((16, width)).astype(dtype)
    out = np.zeros(16, dtype)
    with redlab.checking() as reports:
        reduce_rows[(16,)](x, out, WIDTH=width, WHAT=what)
    assert not reports[0].findings
    np.testing.assert_allclose(out, REFERENCES[what](x), rtol=1e-4)


def test_a_sum_of_products_is_a_store_conflict_under_strict():
    x = np.random.default_rng(0).standard_normal((16, 128)).astype("f4")
    with redlab.checking(strict=True) as reports:
        reduce_rows[(16,)](x, np.zeros(16, "f4"), WIDTH=128, WHAT="squares")
    assert "store-conflict" in reports[0].kinds


@triton.jit
def sine(x, BLOCK: tl.constexpr, SHIFT: tl.constexpr):
    i = tl.arange(0, BLOCK)
    tl.store(x + i, tl.sin(tl.load(x + (i + SHIFT) % BLOCK)))


@pytest.mark.parametrize(("shift", "verdict"), [(0, "clean"), (1, "error")])
def test_an_update_in_place_through_a_call_is_clean_unless_it_moves_elements(shift, verdict):
    x = np.ones(64)
    with redlab.checking() as reports:
        sine[(1,)](x, BLOCK=64, SHIFT=shift)
    assert reports[0].verdict == verdict

"""PTX that Triton wrote is checked with `load_ptx` alone, where Triton need not be installed."""

from pathlib import Path

import numpy as np
import pytest

import redlab

DATA = Path(__file__).parents[1] / "data"
X = np.random.default_rng(0).normal(size=(3, 300)).astype(np.float32)
ANSWERS = {
    "row_sum": X.sum(axis=1),
    "softmax": np.exp(X) / np.exp(X).sum(axis=1, keepdims=True),
}


@pytest.mark.parametrize("seed", [None, 1])
@pytest.mark.parametrize("name", ANSWERS)
def test_tritons_ptx_is_clean_and_matches_numpy(name, seed):
    kernel = redlab.load_ptx(DATA / f"triton_{name}.ptx")
    out = np.zeros_like(ANSWERS[name])
    args = X, out, 300, None, None
    redlab.check(kernel, 3, 128, args, shared_bytes=16, seed=seed).require_clean()
    np.testing.assert_allclose(out, ANSWERS[name], rtol=1e-4)

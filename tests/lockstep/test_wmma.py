"""Every shape, type and layout of wmma, as <mma.h> emits it, against NumPy."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import redlab

THREE_SHAPES = [(16, 16, 16), (8, 32, 16), (32, 8, 16)]
FORMS = [
    *(
        (shape, kind, total)
        for kind, total in [("f2", "f2"), ("f2", "f4"), ("bf16", "f4"), ("i1", "i4"), ("u1", "i4")]
        for shape in THREE_SHAPES
    ),
    ((16, 16, 8), "f4", "f4"),
    ((8, 8, 4), "f8", "f8"),
    ((8, 8, 32), "s4", "i4"),
    ((8, 8, 32), "u4", "i4"),
    ((8, 8, 128), "b1", "i4"),
]
RANGES = {"i1": (-128, 128), "u1": (0, 256), "s4": (-8, 8), "u4": (0, 16), "b1": (0, 2)}
STRIDE = 256


@pytest.fixture(scope="module")
def kernel():
    return redlab.compile_cuda(Path(__file__).parents[1] / "data" / "wmma.cu")


def in_memory(matrix, kind, by_columns):
    """A matrix as it lies in memory, with its rows or columns STRIDE elements apart."""
    lines = matrix.T if by_columns else matrix
    padded = np.zeros((len(lines), STRIDE), np.int64)
    padded[:, : lines.shape[1]] = lines
    if kind == "b1":
        return np.packbits(padded, axis=1, bitorder="little")
    if kind in ("s4", "u4"):
        return ((padded[:, ::2] & 15) | (padded[:, 1::2] << 4)).astype(np.uint8)
    return padded.astype(ml_dtypes.bfloat16 if kind == "bf16" else kind)


@pytest.mark.parametrize("variant", [0, 1])
@pytest.mark.parametrize("form", FORMS, ids=str)
def test_a_product_agrees_with_numpy(kernel, form, variant):
    (m, n, k), kind, total = form
    rng = np.random.default_rng(FORMS.index(form))
    a, b = (rng.integers(*RANGES.get(kind, (-5, 6)), shape) for shape in ((m, k), (k, n)))
    c = rng.integers(-99, 99, (m, n))
    counts_differences = kind == "b1" and not variant
    wanted = c + ((a[:, :, None] ^ b).sum(axis=1) if counts_differences else a @ b)

    is_swapped = variant and k <= 16
    d = in_memory(np.zeros((m, n)), total, variant)
    factors = in_memory(a, kind, is_swapped), in_memory(b, kind, not is_swapped)
    args = (*factors, in_memory(c, total, variant), d, STRIDE, 2 * FORMS.index(form) + variant)
    redlab.check(kernel, 1, 32, args, strict=True).require_clean()
    np.testing.assert_array_equal(d, in_memory(wanted, total, variant))

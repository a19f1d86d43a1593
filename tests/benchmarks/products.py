"""Time Triton's pipelined product and an attention kernel, as `mma` and as `wgmma`."""

import functools
import importlib.util
import runpy
import time
from pathlib import Path

import numpy as np

import redlab
from tests.benchmarks import costly, everyday

GPUS = {"a100": "mma", "h100": "wgmma"}
_TILE = 128
_DEPTH = 64  # of a step of the product, and of a head of the attention
_REPEATS = 5


@functools.cache
def _kernels():
    return runpy.run_path(str(Path(__file__).parents[1] / "data" / "triton" / "products.py"))


def product(size):
    """A launch, its multiply-adds, and the answer that it must give."""
    a, b = np.random.default_rng(0).integers(-2, 3, (2, size, size)).astype(np.float16)
    c = np.zeros_like(a)
    grid = size // _TILE, size // _TILE
    args = a, b, c, size, size, size, _TILE, _DEPTH
    return (_kernels()["pipelined"], grid, 256, args), size**3, (c, a.astype("f4") @ b.astype("f4"))


def attention(size):
    q, k, v = np.random.default_rng(0).normal(size=(3, size, _DEPTH)).astype(np.float16)
    out = np.zeros_like(q)
    weights = np.exp(q.astype("f8") @ k.T.astype("f8") / _DEPTH**0.5)
    expected = weights @ v / weights.sum(axis=1, keepdims=True)
    args = q, k, v, out, size, _DEPTH**-0.5, _TILE, _DEPTH
    return (
        (_kernels()["attention"], size // _TILE, 256, args),
        2 * size**2 * _DEPTH,
        (out, expected),
    )


def rate(workload, size, gpu):
    """Multiply-adds for each CPU second."""
    launch, multiply_adds, (result, expected) = workload(size)
    seconds = []
    for _ in range(_REPEATS):
        started = time.process_time()
        checked = redlab.check(*launch, gpu=gpu)
        seconds.append(time.process_time() - started)
        checked.require_clean()
    np.testing.assert_allclose(result, expected, atol=3e-3)
    return multiply_adds / min(seconds)


def report(size=512):
    print("\nMatrix products in float16, in millions of multiply-adds a CPU second")
    if importlib.util.find_spec("triton") is None:
        print("  Triton is not installed (make extras)")
        return
    tree_sum = redlab.compile_cuda(everyday.SOURCE.read_text(), "tree_sum")
    usual = min(costly.nanoseconds(tree_sum, 4 * size**2, "float32") for _ in range(_REPEATS))
    for name, workload, length in (("product", product, size), ("attention", attention, 2 * size)):
        for gpu, instruction in GPUS.items():
            speed = rate(workload, length, gpu)
            print(
                f"  {name} of {length:,} by {instruction:<6} {speed / 1e6:7,.0f};"
                f" {speed * usual / 1e9:4.0f} in the time of one of the tree sum's warp instructions",
                flush=True,
            )

"""Triton's code for an H100 chooses the descriptors and swizzles, so its answers test our layouts."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import redlab
from tests.benchmarks import products

triton = pytest.importorskip("triton")
tl = triton.language
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")

k = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "data/triton/products.py")))
M, N, K = 144, 80, 208  # no multiples of a tile's sizes
BF16, E4M3, E5M2 = ml_dtypes.bfloat16, ml_dtypes.float8_e4m3fn, ml_dtypes.float8_e5m2


def numbers(*shape):
    return np.random.default_rng(shape).integers(-2, 3, shape)


def require_right(launch, out, wanted, *instructions):
    for seed in (None, 1):
        out[...] = 0
        with redlab.checking(seed=seed) as reports:
            ptx = launch().asm["ptx"]
        assert [report.findings for report in reports] == [[]]
        assert np.array_equal(out, wanted)
    assert [text for text in instructions if text not in ptx] == []


@pytest.mark.parametrize(
    ("types", "orders", "tile", "depth", "doubles", "form"),
    [
        *((("f2", "f2", tl.float32), orders, 32, 16, False, "n32k16.f32.f16") for orders in ("CC", "FF")),
        *((("f2", "f2", tl.float32), orders, 16, 32, False, "n16k16.f32.f16") for orders in ("CF", "FC")),
        ((BF16, BF16, tl.float32), "FC", 128, 128, False, "n128k16.f32.bf16"),
        ((BF16, BF16, tl.float32), "CF", 256, 64, True, "n256k16.f32.bf16"),
        (("f2", "f2", tl.float16), "CC", 64, 32, False, "k16.f16.f16"),
        (("f4", "f4", tl.float32), "CF", 64, 32, False, "k8.f32.tf32"),
        (("f4", "f4", tl.float32), "CF", 32, 16, True, "k8.f32.tf32"),
        ((E5M2, E4M3, tl.float32), "CC", 64, 128, False, "k32.f32.e5m2.e4m3"),
        ((E4M3, E5M2, tl.float16), "CF", 32, 32, True, "k32.f16.e4m3.e5m2"),
        (("i1", "i1", tl.int32), "CF", 64, 64, False, "k32.s32.s8"),
    ],
)  # fmt: skip
def test_a_product_matches_numpy(types, orders, tile, depth, doubles, form):
    a = numbers(M, K).astype(types[0], order=orders[0])
    b = numbers(K, N).astype(types[1], order=orders[1])
    c = np.zeros((M, N), "f4")
    strides = (tuple(step // x.itemsize for step in x.strides) for x in (a, b))
    args = a, b, c, M, N, K, *strides, tile, depth, types[2], doubles
    grid = triton.cdiv(M, 64), triton.cdiv(N, tile)
    wanted = (1 + doubles) * numbers(M, K) @ numbers(K, N)
    require_right(lambda: k.strided[grid](*args), c, wanted, "wgmma.mma_async", form)


def test_the_benchmarks_are_clean_and_right(capsys):
    products.report(128)
    assert capsys.readouterr().out.count("warp instructions") == 2 * len(products.GPUS)


@pytest.mark.parametrize("has_roles", [False, True])
def test_descriptors_that_a_kernel_makes_again_and_again(has_roles):
    groups = 1 if has_roles else 3
    a, b = (numbers(groups, rows, K).astype("f2") for rows in (M, N))
    c = np.zeros((groups, M, N), "f2")
    args = a, b, c, groups, M, N, K, 128, 64, has_roles
    instructions = ["tensormap.cp_fenceproxy"] + ["setmaxnreg"] * has_roles
    require_right(lambda: k.grouped[(2,)](*args), c, a @ b.swapaxes(1, 2), *instructions)


@pytest.fixture
def describe():
    torch = pytest.importorskip("torch")
    from triton.tools.tensor_descriptor import TensorDescriptor

    return lambda x, box, **options: TensorDescriptor.from_tensor(
        torch.from_numpy(x), box, **options
    )


@pytest.mark.parametrize(
    ("dtype", "tile", "depth", "options"),
    [("f2", 128, 64, {}), ("f4", 64, 16, {}), ("f2", 128, 16, {"num_ctas": 2}), ("f2", 64, 32, {})],
)
def test_a_persistent_product_through_the_hosts_descriptors(dtype, tile, depth, options, describe):
    a, b = (numbers(rows, K).astype(dtype) for rows in (M, N))
    c = np.zeros((M, N), dtype)
    maps = describe(a, [tile, depth]), describe(b, [tile, depth]), describe(c, [tile, tile])
    has_roles = depth == 32
    args = *maps, M, N, K, tile, depth, has_roles
    instructions = ["bulk.tensor.2d"] + ["setmaxnreg"] * has_roles
    require_right(lambda: k.persistent[(2,)](*args, **options), c, a @ b.T, *instructions)


@pytest.mark.parametrize("rank", range(1, 6))
@pytest.mark.parametrize(
    ("operation", "dtype"), [("store", "i2"), ("atomic_add", "f4"), ("atomic_max", "i4")]
)
def test_a_box_of_any_rank_is_moved(rank, operation, dtype, describe):
    shape, box, start, end = (
        (*[n] * (rank - 1), last) for n, last in ((3, 40), (2, 32), (2, 16), (0, 0))
    )
    x = numbers(*shape).astype(dtype)
    out = np.zeros_like(x)
    wanted = np.zeros_like(x)
    part = x[tuple(slice(first, None) for first in start)]
    wanted[tuple(map(slice, part.shape))] = np.maximum(part, 0) if "max" in operation else part
    args = describe(x, list(box)), describe(out, list(box)), start, end, operation
    require_right(lambda: k.move_box[(1,)](*args), out, wanted, f"bulk.tensor.{rank}d")


def test_a_descriptor_that_is_larger_than_its_tensor_is_out_of_bounds(describe):
    x = np.ones((8, 32), "f4")
    source = describe(x, [16, 32])
    source.shape = [16, 32]
    args = source, describe(np.ones((16, 32), "f4"), [16, 32]), (0, 0), (0, 0), "store"
    assert redlab.check(k.move_box, 1, 128, args).kinds == ["out-of-bounds"]

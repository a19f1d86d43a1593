"""Triton's code decides which lane holds which element, so NumPy's answer tests our layouts."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import ml_dtypes
import numpy as np
import pytest

import redlab

triton = pytest.importorskip("triton")
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")

KERNELS = Path(__file__).parents[1] / "data" / "triton"
k = SimpleNamespace(**runpy.run_path(str(KERNELS / "matrices.py")))
# None of these sizes is a multiple of a tile's.
ROWS = 48
COLUMNS = 80
DEPTH = 112


def numbers(rows, columns, dtype):
    return np.random.default_rng(rows).integers(-4, 5, (rows, columns)).astype(dtype)


def require_right(launch, out, wanted, instructions, **options):
    for seed in (None, 1):
        out[...] = 0
        with redlab.checking(seed=seed, **options) as reports:
            ptx = launch().asm["ptx"]
        assert [(report.verdict, report.findings) for report in reports] == [("clean", [])]
        np.testing.assert_allclose(out.astype(float), wanted, rtol=1e-5)
    assert all(instruction in ptx for instruction in instructions.split())


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_a_column_sum_through_ldmatrix_matches_numpy(dtype):
    x = numbers(DEPTH, COLUMNS, dtype)
    out = np.zeros(COLUMNS, "f4")
    args = x, out, DEPTH, COLUMNS, 32, 64
    require_right(lambda: k.column_sum[(2,)](*args), out, x.sum(axis=0), "ldmatrix")


@pytest.mark.parametrize(
    ("dtype", "tile", "load"), [("f2", (64, 64), "x4.trans"), ("f4", (16, 128), "m8n8.x4")]
)
def test_a_transpose_through_ldmatrix_matches_numpy(dtype, tile, load):
    x = np.arange(ROWS * COLUMNS).astype(f"u{dtype[1]}").view(dtype).reshape(ROWS, COLUMNS)
    out = np.zeros((COLUMNS, ROWS), dtype)
    grid = tuple(map(triton.cdiv, x.shape, tile))
    require_right(lambda: k.transpose[grid](x, out, ROWS, COLUMNS, *tile), out, x.T, load)


def operands(dtype, total, by_columns):
    """A, B and C as they lie in memory, and what C should become."""
    a = numbers(ROWS, DEPTH, dtype)
    b = numbers(DEPTH, COLUMNS, dtype)
    wanted = a.astype("f8") @ b.astype("f8")
    b, wanted = (b.T.copy(), wanted.T) if by_columns else (b, wanted)
    return a, b, np.zeros(wanted.shape, total), wanted


@pytest.mark.parametrize(
    ("dtype", "total", "gpu", "tile", "by_columns", "instructions"),
    [
        ("f2", "f4", "a100", 64, False, "m16n8k16.row.col.f32.f16 x4.trans"),
        (
            "f2",
            "f2",
            "h100",
            32,
            False,
            "m16n8k16.row.col.f16.f16 stmatrix.sync.aligned.m8n8.x4.sh",
        ),
        ("f2", "f2", "h100", 32, True, "stmatrix x4.trans"),
        (ml_dtypes.bfloat16, "f4", "a100", 32, True, "m16n8k16.row.col.f32.bf16"),
        ("f4", "f4", "a100", 32, False, "m16n8k8.row.col.f32.tf32"),
        ("i1", "i4", "a100", 32, False, "m16n8k32.row.col.satfinite.s32.s8"),
        ("f8", "f8", "a100", 32, True, "m8n8k4.row.col.f64"),
    ],
)
def test_a_matmul_matches_numpy_for_each_form_of_mma(
    dtype, total, gpu, tile, by_columns, instructions
):
    a, b, c, wanted = operands(dtype, total, by_columns)
    grid = triton.cdiv(ROWS, tile), triton.cdiv(COLUMNS, tile)
    args = a, b, c, ROWS, COLUMNS, DEPTH, tile, 32, by_columns
    require_right(lambda: k.matmul[grid](*args, num_stages=1), c, wanted, instructions, gpu=gpu)


@pytest.mark.parametrize(
    ("dtype", "name"), [(ml_dtypes.float8_e4m3fn, "fp8e4nv"), (ml_dtypes.float8_e5m2, "fp8e5")]
)
def test_a_float8_matmul_matches_numpy(dtype, name):
    """Triton gives `mma` float8 only on sm_89, so this is compiled apart."""
    from triton.backends.compiler import GPUTarget

    constants = {"T": 32, "K": 32, "BY_COLUMNS": False}
    types = {"a": f"*{name}", "b": f"*{name}", "c": "*fp32"} | dict.fromkeys("mnk", "i32")
    source = triton.compiler.ASTSource(
        k.matmul, types | dict.fromkeys(constants, "constexpr"), constants
    )
    compiled = triton.compile(source, GPUTarget("cuda", 89, 32), {"num_stages": 1})
    assert "m16n8k32.row.col.f32.e" in compiled.asm["ptx"]
    a, b, c, wanted = operands(dtype, "f4", False)
    args = (a, b, c, ROWS, COLUMNS, DEPTH, 0, 0)
    size = compiled.metadata.shared
    kernel = redlab.load_ptx(compiled.asm["ptx"])
    redlab.check(kernel, (2, 3), 128, args, shared_bytes=size).require_clean()
    np.testing.assert_array_equal(c, wanted)


@pytest.mark.parametrize(("gpu", "tile", "stages"), [("a100", 64, 3), ("h100", 32, 4)])
def test_a_pipelined_matmul_matches_numpy(gpu, tile, stages):
    a, b, c, wanted = operands("f2", "f4", False)
    grid = triton.cdiv(ROWS, tile), triton.cdiv(COLUMNS, tile)
    args = a, b, c, ROWS, COLUMNS, DEPTH, tile, 32, False
    instructions = "cp.async.wait_group ldmatrix mma.sync"
    require_right(
        lambda: k.matmul[grid](*args, num_stages=stages), c, wanted, instructions, gpu=gpu
    )


@pytest.mark.parametrize(("columns", "stages"), [(208, 4), (201, 2)])
def test_a_pipelined_softmax_matches_numpy(columns, stages):
    softmax = runpy.run_path(str(KERNELS / "kernels.py"))["softmax"]
    x = numbers(11, columns, "f4")
    out = np.zeros_like(x)
    wanted = np.exp(x) / np.exp(x).sum(axis=1, keepdims=True)
    args = out, x, columns, columns, 11, columns, 256, stages
    require_right(lambda: softmax[(2,)](*args), out, wanted, "cp.async.wait_group")


def test_a_program_of_two_blocks_is_a_cluster():
    x = numbers(DEPTH, COLUMNS, "f4")
    out = np.zeros(COLUMNS, "f4")
    args = x, out, DEPTH, COLUMNS, 32, 64
    require_right(lambda: k.column_sum[(2,)](*args, num_ctas=2), out, x.sum(axis=0), "")
    out[:] = 0
    report = redlab.check(k.column_sum, 4, 128, args, cluster=2)
    assert (report.verdict, report.cluster, list(out)) == ("clean", (2, 1, 1), list(x.sum(axis=0)))
    with pytest.raises(redlab.RedlabError, match="num_ctas"):
        redlab.check(k.column_sum, 6, 128, args, cluster=3)


def test_a_product_that_needs_tcgen05_is_sent_to_an_h100():
    with redlab.checking(gpu="b200") as reports:
        k.matmul[(1, 2)](*operands("f2", "f4", False)[:3], ROWS, COLUMNS, DEPTH, 64, 32, False)
    (finding,) = reports[0].findings
    assert "tcgen05.mma" in finding.message and 'gpu="h100"' in finding.help

"""Triton's launches on PyTorch's CPU tensors."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

import redlab

torch = pytest.importorskip("torch")
triton = pytest.importorskip("triton")
tl = triton.language
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")

KERNELS = Path(__file__).parents[1] / "data" / "triton" / "kernels.py"
k = SimpleNamespace(**runpy.run_path(str(KERNELS)))


@pytest.fixture
def reports():
    torch.manual_seed(0)
    with redlab.checking() as reports:
        yield reports
    assert reports and all(report.verdict == "clean" for report in reports), reports


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, torch.bfloat16])
def test_layer_norm_matches_pytorch(dtype, reports):
    x = torch.randn(3, 256, dtype=dtype, requires_grad=True)
    weight, bias = torch.randn(2, 256, dtype=dtype)
    y = torch.empty_like(x)
    means, scales = torch.empty(2, 3)
    k.layer_norm[(3,)](x, y, weight, bias, means, scales, 256, 1e-5, 256, num_warps=1)
    expected = torch.nn.functional.layer_norm(x, (256,), weight, bias)
    torch.testing.assert_close(y, expected, atol=1e-5, rtol=0.01)


def test_a_transposed_slice_is_read_with_its_strides(reports):
    x = torch.randn(64, 128).bfloat16()[::2, 17:81].T
    out = torch.empty(64)
    k.sum_rows[(4,)](x, out, *x.shape, *x.stride(), 16, 32)
    torch.testing.assert_close(out, x.float().sum(1))


@pytest.mark.parametrize(("start", "is_vectorised"), [(0, True), (1, False), (4, True)])
def test_a_slice_is_aligned_by_its_offset(start, is_vectorised, reports):
    x = torch.ones(1024)
    assert ("ld.global.v4" in k.double[(1,)](x[start:], 512).asm["ptx"]) == is_vectorised
    assert (x == 2).nonzero()[[0, -1], 0].tolist() == [start, start + 511]


def test_a_reinterpreted_tensor_is_read_as_its_new_type(reports):
    x = torch.ones(128, dtype=torch.float16)
    k.double[(1,)](triton.reinterpret(x.view(torch.int16), tl.float16), 128)
    assert (x == 2).all()


def test_tuning_resets_and_hooks_see_tensors(reports):
    configs = [triton.Config({"BLOCK": n}, pre_hook=lambda a: a["out"].add_(1)) for n in (128, 256)]
    kernel = triton.autotune(configs, key=["n"], reset_to_zero=["out"])(k.total)
    out = torch.full((1,), 7.0)
    kernel[lambda meta: (512 // meta["BLOCK"],)](torch.ones(512), out, 512)
    assert out.item() == 513


@triton.jit
def double_tile(tiles):
    tiles.store([0, 0], tiles.load([0, 0]) * 2)


def test_a_tensor_descriptor_is_a_pointer_on_an_a100_and_a_map_on_an_h100():
    from triton.tools.tensor_descriptor import TensorDescriptor

    x = torch.ones(32, 32)
    for gpu, value in (("a100", 2), ("h100", 4)):
        with redlab.checking(gpu=gpu) as reports:
            double_tile[(1,)](TensorDescriptor.from_tensor(x, [16, 32]))
        assert (reports[0].verdict, x.sum()) == ("clean", 16 * 32 * (1 + value))

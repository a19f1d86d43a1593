"""Files in the styles of real projects, unedited."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

import redlab
from redlab.cli import main

PROJECTS = Path(__file__).parents[2] / "data" / "cuda"
CONVERT = PROJECTS / "tensor_library" / "src" / "cuda" / "convert.cu"
TENSOR_HEADERS = f"-I{PROJECTS / 'tensor_library' / 'include'}"


def test_a_trainers_kernel_runs_and_its_misuse_is_caught():
    options = "-O3 --use_fast_math -DENABLE_BF16"
    kernel = redlab.compile_cuda(PROJECTS / "trainer" / "norm.cu", options=options)
    values = np.full(256, 2, ml_dtypes.bfloat16)
    total = redlab.empty(1, np.float32)
    (finding,) = redlab.check(kernel, 1, 32, (total, values, 256)).findings
    assert "never-written global total[0]" in finding.message
    assert "atomicAdd(total, sum)" in finding.sites[-1].source
    total[0] = 0
    redlab.check(kernel, 1, 32, (total, values, 256)).require_clean()
    assert total[0] == 1024
    (finding,) = redlab.check(kernel, 1, 32, (total, values[1:9], 8)).findings
    assert finding.kind == "misaligned" and finding.sites[0].file.endswith("common.h")


def test_a_tensor_librarys_template_takes_a_macro_as_its_argument():
    options = [TENSOR_HEADERS, "-DTENSORS_GROUP=4"]
    groups = np.array([(0.5, [1, 2, 3, 4]), (2, [-1, 0, 1, 2])], "f2, 4i1")
    out = redlab.empty(7, np.float64)
    kernel = redlab.compile_cuda(CONVERT, "dequantize<TENSORS_GROUP, double>", options=options)
    redlab.check(kernel, 1, 64, (groups, out, 7)).require_clean()
    assert out.tolist() == [0.5, 1, 1.5, 2, -2, 0, 2]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [([], "tensor_library/include; pass that folder with -I"), ([TENSOR_HEADERS], "-D NAME=VALUE")],
)
def test_a_new_user_is_told_what_is_missing(flags, advice, capsys):
    assert main(["check", str(CONVERT), *flags]) == 2
    assert advice in capsys.readouterr().err.splitlines()[-1]


def test_an_attention_librarys_header_compiles_on_its_own():
    include = PROJECTS / "attention" / "include"
    entry = "GreedyKernel<64, infer::RowParams<__nv_fp8_e4m3>>"
    kernel = redlab.compile_cuda(include / "infer" / "sampling.cuh", entry, options=["-I", include])
    logits = np.zeros((2, 100), ml_dtypes.float8_e4m3fn)
    winners = redlab.empty(2, np.int32)
    logits[0, 70] = logits[1, 3] = 2
    params = logits, np.uint32(100), winners, False
    redlab.check(kernel, 2, 64, (params,), shared_bytes=64).require_clean()
    assert winners.tolist() == [70, 3]


def test_a_sample_with_common_headers_and_device_variables_runs():
    path = PROJECTS / "samples" / "reduction" / "weighted.cu"
    options = ["-I", PROJECTS / "samples" / "Common"]
    kernel = redlab.compile_cuda(path, "weightedSum", options=options)
    out = np.zeros(2, np.int32)
    retired = np.zeros(1, np.uint32)
    symbols = {"c_weights": np.float32([1, 2, 3, 4]), "retirementCount": retired}
    args = np.ones(100, np.int32), out, 100
    redlab.check(kernel, 2, 64, args, shared_bytes=256, symbols=symbols).require_clean()
    assert (out.tolist(), retired[0]) == ([160, 90], 2)

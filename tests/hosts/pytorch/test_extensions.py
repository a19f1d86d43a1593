"""Extensions in CUDA C++. Each build takes most of a minute."""

import ctypes
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import redlab
from redlab.compilers.programs.toolkit import require_toolkit
from tests.hosts.pytorch.finding_lines import findings, summary

torch = pytest.importorskip("torch")

PROJECT = Path(__file__).parents[2] / "data" / "torch_extension"


@pytest.fixture(scope="module")
def total(tmp_path_factory):
    """Built by its setup.py in a child, with no ninja or nvcc on PATH, and loaded outside a block."""
    folder = shutil.copytree(PROJECT, tmp_path_factory.mktemp("project") / "sums")
    command = ["env", "PATH=/usr/bin:/bin", sys.executable, "setup.py", "build_ext", "--inplace"]
    with redlab.checking():
        subprocess.run(command, cwd=folder, check=True)
    (library,) = folder.glob("sums.*.so")
    torch.ops.load_library(library)
    return torch.ops.sums.total


def test_a_projects_kernel_is_checked(total, reports):
    x = torch.ones(2000, device="cuda", dtype=torch.float16)
    assert total(x, 2000, False).item() == 2000 and reports[0].verdict == "clean"
    total(x, 2001, False)
    (finding,) = findings(reports)
    assert finding.kind == "out-of-bounds" and finding.sites[0].source.endswith("// read")


@pytest.mark.parametrize("in_default_stream", [False, True])
def test_a_launch_in_the_default_stream_races_with_the_current_one(
    in_default_stream, total, reports
):
    with torch.cuda.stream(torch.cuda.Stream()):
        x = torch.ones(100, device="cuda")
        total(x, 100, in_default_stream).item()
    torch.cuda.synchronize()
    assert summary(reports)[:1] == ([("error", "race")] if in_default_stream else [])


def test_a_graph_captures_an_extensions_launch(total, clean):
    x = torch.ones(100, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        result = total(x, 100, False)
    x += 1
    graph.replay()
    graph.replay()
    assert result.item() == 200


def test_a_timing_loop_repeats_its_launch_until_the_input_changes(total, clean, monkeypatch):
    from redlab.hosts.native import launches, own_process

    monkeypatch.setattr(own_process.own_context(), "has_graphs", False)  # as earlier tests have
    runs = []
    check = launches._check
    monkeypatch.setattr(launches, "_check", lambda *args: runs.append(1) or check(*args))
    x = torch.ones(100_000, device="cuda")
    totals = []
    for step in range(20):
        if step == 10:
            x[0] = 2
        totals.append(total(x, len(x), False).item())
    assert totals == [100_000] * 10 + [100_001] * 10
    assert len(clean) == 20 and len(runs) <= 4


INLINE = '''
import torch
from torch.utils.cpp_extension import load_inline

SIZE = 4
SOURCE = f"""
#include <cuda_runtime.h>
__global__ void shift(float *x) {{
  x[threadIdx.x] = x[(threadIdx.x + 32) % {32 * SIZE}];  // races
}}
void launch(long address) {{ shift<<<1, {32 * SIZE}>>>((float *)address); }}
"""
DECLARED = "#include <pybind11/pybind11.h>\\nvoid launch(long);"
module = load_inline(
    "shift", DECLARED, SOURCE, functions=["launch"], no_implicit_headers=True, with_pytorch_error_handling=False
)
x = torch.ones(128, device="cuda")
module.launch(x.data_ptr())
'''


def test_inline_source_is_built_once_and_named_by_its_line_in_python(tmp_path):
    from redlab.hosts.torch.backend import torch_cache

    built = []
    for blank_lines in (0, 3):
        (tmp_path / "inline.py").write_text("\n" * blank_lines + INLINE)
        command = [sys.executable, "-m", "redlab", "run", tmp_path / "inline.py"]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 1 and f"inline.py:{9 + blank_lines} " in done.stderr, done.stderr
        built.append((torch_cache() / "extensions/h100/shift/shift.so").stat().st_mtime_ns)
    assert built[0] == built[1]


def test_a_launch_through_the_real_runtime_leaves_the_run_incomplete():
    ctypes.CDLL(str(require_toolkit().libraries / "libcudart.so.13"))
    runtime = ctypes.CDLL("libcudart.so.13")  # PyTorch's CUDA build may have loaded its own first
    with redlab.checking() as reports:
        assert runtime.cudaLaunchKernel(*[0] * 8) == 801
    assert [report.verdict for report in reports] == ["incomplete"]
    assert runtime.cudaLaunchKernelExC(None, None, None) != 801

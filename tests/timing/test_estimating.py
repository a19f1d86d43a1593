import json
import runpy
from pathlib import Path

import numpy as np
import psutil
import pytest
from numba import cuda

import redlab
from redlab._support.bundle import DATA
from redlab.cli import main
from redlab.errors import LaunchError, RedlabError
from redlab.timing.estimate import time_text
from tests.support import kernel_text, load
from tests.timing.support import estimate, floats, kernel

ELEMENTS = 1 << 27


@cuda.jit
def double(x):
    i = cuda.grid(1)
    if i < x.size:
        x[i] = x[i] + x[i] + np.float32(1)


def assert_streams(result, size_bytes):
    assert result.memory_bytes == pytest.approx(size_bytes, rel=0.01)
    assert 2e12 < size_bytes / result.seconds < 3.35e12


def test_a_large_grid_is_sampled_and_its_array_is_not_copied():
    x = floats(2 * ELEMENTS).view(np.float64)
    redlab.estimate(double, 1, 32, (x[:32],))
    before = psutil.Process().memory_info().rss
    result = redlab.estimate(double, ELEMENTS // 256, 256, (x,))
    assert psutil.Process().memory_info().rss - before < 64 << 20
    assert result.sampled_blocks == 32 and not hasattr(result, "verdict")
    assert not x[:4096].any() and not x[-4096:].any()
    assert_streams(result, 2 * x.nbytes)
    assert result == redlab.estimate(double, ELEMENTS // 256, 256, (x,))


def test_nothing_is_changed_or_printed(capsys):
    source = """__device__ int limit;
    __global__ void k(int **rows, int *fresh) {
      printf("hello");
      for (int i = 0; i < limit + rows[1][5000]; ++i) atomicAdd(rows[0], 1), __syncthreads();
      fresh[0] = limit++;
    }"""
    compiled = redlab.compile_cuda(source)
    fresh = redlab.empty(1, "i4")
    rows = [np.zeros(1, "i4"), np.zeros(6000, "i4")]
    limit = np.zeros(1, "i4")

    def barriers():
        result = redlab.estimate(compiled, 1, 32, (rows, fresh), symbols={"limit": limit})
        return result.limits["barriers"]

    unwritten = fresh.copy()
    assert barriers() == 0
    limit[0] = 100
    from_symbol = barriers()
    rows[1][5000] = 100  # in the second page of the copy
    assert barriers() == pytest.approx(2 * from_symbol, rel=0.05) and from_symbol > 0
    assert (rows[0], limit, fresh) == (0, 100, unwritten) and capsys.readouterr().out == ""


def test_a_kernel_with_errors_is_still_estimated():
    short = estimate("strided", 1 << 20, 256, 1, size=64)  # far out of bounds
    assert (
        short.limits["L2 bandwidth"] == estimate("strided", 1 << 20, 256, 1).limits["L2 bandwidth"]
    )


@pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")
def test_a_triton_kernel_is_estimated():
    pytest.importorskip("triton")
    add = runpy.run_path(str(Path(__file__).parents[1] / "data" / "triton" / "kernels.py"))["add"]
    args = *(floats(ELEMENTS) for _ in range(3)), ELEMENTS, 1024
    assert_streams(redlab.estimate(add, ELEMENTS // 1024, 128, args), 12 * ELEMENTS)


def test_ptx_that_the_assembler_has_not_seen():
    unassembled = load(kernel_text("st.global.u32 [%at], %t;"))
    arrays = np.zeros(32, "i4"), np.zeros(32, "i4")
    assert redlab.estimate(unassembled, 1, 32, arrays).limited_by == "launch"


def test_blocks_that_wait_for_others():
    assert estimate("chain", 100_000, 32).sampled_blocks == 32
    assert estimate("all_meet", 100, 32).sampled_blocks == 100
    with pytest.raises(RedlabError, match=r"(?s)all_meet cannot be estimated.*hang"):
        estimate("all_meet", 100_000, 32)


@pytest.mark.parametrize("first_trapping", [0, 99_999])
def test_a_trap_gives_no_time(first_trapping):
    with pytest.raises(RedlabError, match=r"(?s)does not run to its end.*trap"):
        estimate("traps", 100_000, 32, first_trapping)


def test_a_launch_that_cannot_run_gets_no_estimate():
    with pytest.raises(RedlabError, match="unknown gpu 'v100'"):
        estimate("traps", 1, 32, 1, gpu="v100")
    with pytest.raises(LaunchError, match="shared memory"):
        estimate("traps", 1, 32, 1, gpu="a100", shared_bytes=200 << 10)
    with pytest.raises(RedlabError, match="hang"):
        estimate("barriers", 1, 32, 1000, max_steps=100)
    with pytest.raises(RedlabError, match="args must be a tuple"):
        redlab.estimate(kernel("traps"), 1, 32, floats(1))


def test_the_command_prints_the_estimate_as_text_or_json(capsys):
    command = ["estimate", str(DATA / "examples" / "tree_sum.py"), "--block", "64", "--grid", "2"]
    command += ["-a", "f32[n]", "-a", "f32[blocks]=0", "--gpu", " H100_PCIe"]
    assert main(command) == 0
    text = capsys.readouterr().out
    assert main([*command, "--json"]) == 0
    stored = json.loads(capsys.readouterr().out)
    assert f"takes about {time_text(stored['seconds'])} on the h100-pcie" in text
    assert stored["limited_by"] == "launch" and "not measured" in text


def test_times_as_text():
    assert list(map(time_text, (2.345e-6, 999.6e-6, 12.0))) == ["2.35 µs", "1 ms", "12 s"]

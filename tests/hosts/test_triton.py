"""Triton's launches under checking(), on NumPy arrays."""

import math
import pickle
import runpy
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from typing import NamedTuple

import ml_dtypes
import numpy as np
import pytest

import redlab
from redlab.cli import main
from redlab.errors import CompileError, LaunchError, RedlabError

triton = pytest.importorskip("triton")
tl = triton.language
pytestmark = pytest.mark.filterwarnings("ignore:TRITON_DEFAULT_FP_FUSION")

KERNELS = Path(__file__).parents[1] / "data" / "triton" / "kernels.py"
k = SimpleNamespace(**runpy.run_path(str(KERNELS)))


@pytest.fixture
def reports():
    with redlab.checking() as reports:
        yield reports


def numbers(*shape, dtype=np.float32):
    return np.random.default_rng(0).integers(1, 9, shape).astype(dtype)


def verdicts(reports):
    return [report.verdict for report in reports]


@pytest.mark.parametrize("dtype", [np.float32, np.float16, np.int64, np.uint8, ml_dtypes.bfloat16])
def test_a_launch_updates_its_arrays_in_place(dtype, reports):
    x = numbers(1000, dtype=dtype)
    out = np.zeros(1000, dtype)
    k.add[lambda meta: (triton.cdiv(meta["x"].size, meta["BLOCK"]),)](
        x, x, out, n=1000, BLOCK=256, num_warps=8
    )
    assert (out == x + x).all()
    assert [(r.kernel, r.grid, r.block, r.findings) for r in reports] == [
        ("add", (4, 1, 1), (256, 1, 1), [])
    ]


def test_a_finding_names_the_line_and_the_parameter(reports):
    x = numbers(1000)
    k.add[(4,)](x, x.copy(), x.copy(), 1000, 256, "edge")
    (finding,) = reports[0].findings
    assert (finding.kind, finding.variable) == ("out-of-bounds", "y")
    assert finding.sites[0].file == str(KERNELS)
    assert finding.sites[0].source == "total += tl.load(y + i, mask=inside)"


@pytest.mark.parametrize(
    ("start", "n", "is_vectorised"),
    [(0, 512, True), (4, 512, True), (1, 512, False), (0, 511, False)],
)
def test_code_is_specialised_on_alignment(start, n, is_vectorised, reports):
    # Wherever the host has put it, an allocation starts aligned, as on a GPU.
    x = np.frombuffer(bytearray(4100), np.float32, offset=4)
    x[:] = numbers(1024)
    out = np.zeros(n, np.float32)
    compiled = k.add[(1,)](x[start:][:n], None, out, n, 512)
    assert ("ld.global.v4" in compiled.asm["ptx"]) == is_vectorised
    assert (verdicts(reports), list(out)) == (["clean"], list(x[start:][:n]))


def test_none_and_one_are_compiled_in(reports):
    x = numbers(1)
    out = np.zeros(1, np.float32)
    signature = k.add[(1,)](x, None, out, 1, 128).src.signature
    assert (signature["y"], signature["n"], out[0]) == ("constexpr", "constexpr", x[0])


@pytest.mark.parametrize("view", [np.s_[:, :], np.s_[::2, 3:40], np.s_[::-1, ::3]])
@pytest.mark.parametrize("axis", [0, 1])
def test_row_and_column_sums_of_strided_views_are_clean_and_right(view, axis, reports):
    x = numbers(40, 50)[view]
    x = x if axis else x.T
    out = np.zeros(len(x), np.float32)
    strides = [stride // x.itemsize for stride in x.strides]
    k.sum_rows[(triton.cdiv(len(x), 16),)](x, out, *x.shape, *strides, 16, 32)
    assert (verdicts(reports), list(out)) == (["clean"], list(x.sum(1)))


def test_a_view_taken_for_contiguous_is_out_of_bounds(reports):
    k.add[(1,)](numbers(200)[::2], None, np.zeros(100, np.float32), 100, 128)
    assert [(f.kind, f.variable) for f in reports[0].findings] == [("out-of-bounds", "x")]


def test_softmax_sizes_its_grid_by_the_compiled_kernel(reports):
    x = numbers(6, 200)
    out = np.zeros((6, 200), np.float32)
    args = out, x, 200, 200, 6, 200, 256, 1
    compiled = k.softmax.warmup(*args, grid=(1,))
    compiled._init_handles()
    assert not reports and 8 <= compiled.n_regs <= 255 and compiled.n_spills == 0
    compiled[(4, 1, 1)](*args)
    np.testing.assert_allclose(out, np.exp(x) / np.exp(x).sum(1, keepdims=True), rtol=1e-5)
    assert verdicts(reports) == ["clean"]


@pytest.mark.parametrize(("bug", "kinds"), [(None, []), ("not atomic", ["race"])])
def test_blocks_race_on_their_total_unless_they_add_atomically(bug, kinds, reports):
    x = numbers(1000)
    out = np.zeros(1, np.float32)
    k.total[(4,)](x, out, 1000, 256, bug)
    assert (reports[0].kinds, out[0]) == (kinds, x.sum())
    sources = {site.source for finding in reports[0].findings for site in finding.sites}
    assert sources == ({"tl.store(out, tl.load(out) + partial)"} if bug else set())


@pytest.mark.parametrize("size", [1, 16, 64])
def test_a_tensor_smaller_than_the_block_may_be_updated_in_place(size, reports):
    x = numbers(size)
    k.double[(1,)](x, size)
    assert list(x) == list(2 * numbers(size))
    assert [(f.kind, f.severity) for f in reports[0].findings] == [("race", "warning")]
    k.double[(2,)](x, size)  # but not by two programs
    assert reports[1].kinds == ["race"]


@pytest.mark.parametrize("way", ["loop", "sin", "sum", "scan", "sort", "mask", "used by all"])
def test_an_update_in_place_is_an_error_only_if_a_replicated_element_is_used(way, reports):
    k.transform[(1,)](numbers(16), np.zeros(128, np.float32), 16, way)
    assert reports[0].verdict == ("error" if way == "used by all" else "clean")


def test_a_histogram_is_right_and_one_with_too_few_bins_is_out_of_bounds(reports):
    x = numbers(1000, dtype=np.int32)
    counts = np.zeros(9, np.int32)
    k.histogram[(8,)](x, counts, 1000, 128)
    k.histogram[(8,)](x, counts[:8].copy(), 1000, 128)
    assert list(counts) == list(np.bincount(x))
    assert [report.kinds for report in reports] == [[], ["out-of-bounds"]]


@pytest.mark.parametrize(("bug", "kinds"), [(None, []), ("relaxed", ["race"])])
def test_a_lock_orders_its_holders_unless_it_is_relaxed(bug, kinds):
    x = numbers(12, 300)
    sums = np.zeros((3, 300), np.float32)
    with redlab.checking(seed=1) as reports:
        k.sum_under_lock[(12,)](x, sums, np.zeros(6, np.int32), 300, 3, 512, bug)
    assert (reports[0].kinds, list(sums.sum(0))) == (kinds, list(x.sum(0)))


class Pair(NamedTuple):
    array: np.ndarray
    scale: float


@triton.jit
def scalars(out, pair, flag, big, half: tl.float16, brain: tl.bfloat16, wide: tl.float64, small=-3):
    tl.store(out, tl.load(pair.array + 1) * pair.scale)
    tl.store(out + 1, flag)
    tl.store(out + 2, big)
    tl.store(out + 3, half)
    tl.store(out + 4, brain)
    tl.store(out + 5, wide)
    tl.store(out + 6, small)


def test_scalars_and_tuples_arrive(reports):
    out = np.zeros(7)
    scalars[(1,)](out, Pair(np.arange(2.0), 2.5), True, -(2**40), 1.5, -3.0, 0.1)
    assert list(out) == [2.5, 1, -(2**40), 1.5, -3, 0.1, -3]
    scalars[(1,)](out, Pair(np.arange(1.0), 2.5), True, -(2**40), 1.5, -3.0, 0.1)
    assert reports[1].findings[0].variable == "pair[0]"


def test_an_empty_grid_launches_nothing(reports):
    x = np.zeros(0, np.float32)
    k.add[(0,)](x, x, x, 0, 128)
    assert not reports


@pytest.mark.parametrize(
    ("grid", "args", "keywords", "message"),
    [
        (4, (), {}, "a Triton grid is a tuple"),
        ((1, 2**16), (), {}, "grid.y must be from 1 to 65535"),
        ((1,), ([1.0],), {}, "argument x cannot be a list"),
        ((1,), (np.int64(1),), {}, r"argument x cannot be a int64: .* pass its \.item\(\)"),
        ((1,), (np.zeros(1, complex),), {}, "argument x has dtype complex128"),
        ((1,), (np.zeros(1, ">f4"),), {}, "argument x is of a type that a GPU cannot hold"),
        ((1,), (), {"n": 3}, "add: multiple values for argument 'n'"),
        ((1,), (), {"num_warp": 3}, "num_warp was specified but unrecognised"),
        ((1,), (), {"num_warps": 3}, "num_warps must be a power of 2"),
    ],
)
def test_bad_launches_are_refused(grid, args, keywords, message, reports):
    x = numbers(128)
    with pytest.raises(RedlabError, match=message):
        k.add[grid](*(args or (x,)), x, x, 128, 128, **keywords)
    assert not reports


@triton.jit
def lanes(N: tl.constexpr):
    return tl.arange(0, N)


@triton.jit
def count(out, N: tl.constexpr):
    tl.static_assert(N < 1000, "N is too large")
    tl.store(out + lanes(N), 1)


def test_a_compile_error_has_the_cause_and_the_users_lines(reports):
    with pytest.raises(CompileError) as raised:
        count[(1,)](numbers(100), 100)
    cause, inner, outer = str(raised.value).splitlines()
    assert cause == "count does not compile: ValueError: arange's range must be a power of 2"
    assert inner == f"  test_triton.py:{lanes.starting_line_number + 2}   return tl.arange(0, N)"
    assert outer.endswith("   tl.store(out + lanes(N), 1)")
    assert isinstance(raised.value, triton.CompilationError)
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)


@triton.jit
def architecture(out):
    tl.store(out, 90 if tl.target_info.cuda_capability_geq(9) else 80)


@pytest.mark.parametrize(
    ("gpu", "number", "multiprocessors"), [("a100", 80, 108), ("h100", 90, 132)]
)
def test_gpu_picks_the_target(gpu, number, multiprocessors):
    out = np.zeros(1, np.int32)
    with redlab.checking(gpu=gpu):
        assert f".target sm_{number}" in architecture[(1,)](out).asm["ptx"]
        properties = triton.runtime.driver.active.utils.get_device_properties(0)
    assert (out[0], properties["multiprocessor_count"]) == (number, multiprocessors)
    assert properties["mem_bus_width"] == 5120


def test_a_cooperative_grid_must_fit(reports):
    with pytest.raises(LaunchError, match="cooperative"):
        architecture[(10_000,)](np.zeros(1, np.int32), launch_cooperative_grid=True)


@triton.jit
def asserting(x):
    tl.device_assert(tl.load(x) > 0, "x is positive")


def test_a_failed_assertion_is_a_finding(reports):
    for value in (1, 0):
        asserting[(1,)](np.array([value]), debug=True)
    assert [report.kinds for report in reports] == [[], ["trap"]]


def test_a_benchmark_is_one_checked_call_with_no_time(reports):
    x = numbers(128)
    times = triton.testing.do_bench(lambda: k.double[(1,)](x, 128), quantiles=[0.5, 0.2, 0.8])
    assert [math.isnan(time) for time in times] == [True] * 3
    assert math.isnan(triton.testing.do_bench(lambda: None))
    assert (verdicts(reports), list(x)) == (["clean"], list(2 * numbers(128)))


def test_triton_is_as_it_was_afterwards():
    def state():
        driver = type(triton.runtime.driver)
        compiled = triton.compiler.CompiledKernel
        return triton.JITFunction.run, compiled.run, driver.active, list(sys.meta_path)

    before = state()
    with redlab.checking():
        k.double[(1,)](numbers(128), 128)
    assert state() == before
    assert not k.double.device_caches


def test_a_copy_of_a_kernel_in_another_file_gets_its_own_lines(tmp_path, reports):
    copy = tmp_path / "copy.py"
    copy.write_text(KERNELS.read_text())
    for kernel in (k.double, runpy.run_path(str(copy))["double"]):
        kernel[(1,)](numbers(100), 128)
    assert [report.findings[0].sites[0].file for report in reports] == [str(KERNELS), str(copy)]


def test_the_interpreter_is_refused(monkeypatch, reports):
    monkeypatch.setenv("TRITON_INTERPRET", "1")
    interpreted = triton.jit(k.double.fn)
    with pytest.raises(RedlabError, match="unset TRITON_INTERPRET"):
        interpreted[(1,)](numbers(128), 128)
    with pytest.raises(RedlabError, match="unset TRITON_INTERPRET"):
        redlab.check(interpreted, 1, 128, (numbers(128), 128))


def test_an_unknown_release_fails_only_at_a_launch(monkeypatch):
    monkeypatch.delitem(sys.modules, "redlab.hosts.triton.patches", raising=False)
    monkeypatch.delattr("triton.runtime.autotuner.Autotuner")
    with redlab.checking(), pytest.raises(CompileError, match="cannot use this release of triton"):
        k.double[(1,)](numbers(128), 128)


def test_check_and_sweep_take_num_warps_from_the_block():
    x = numbers(1000)
    out = np.zeros(1, np.float32)
    report = redlab.check(k.total, 4, 64, (x, out, 1000, 256))
    assert (report.verdict, out[0]) == ("clean", x.sum())
    table = redlab.sweep(
        k.total,
        [32, 96, 256],
        lambda grid, block: (x, np.zeros(1, np.float32), 1000, 256),
        grid=4,
        expected=lambda x, out, *_: out[0] == x.sum(),
    )
    assert list(table.correct) == [True, False, True]
    assert "num_warps a power of 2" in table.error[1]


def test_redlab_check_takes_a_triton_file(capsys):
    command = ["check", str(KERNELS), "--entry", "double", "--block", "128", "-a"]
    assert main([*command, "f32[128]", "-a", "128"]) == 0
    assert main([*command, "f32[100]", "-a", "128"]) == 1
    assert "x[100]" in capsys.readouterr().out


SCRIPT = f"""\
import importlib.util, runpy, sys
import numpy as np
assert "triton" not in sys.modules and importlib.util.find_spec("triton")
double = runpy.run_path({str(KERNELS)!r})["double"]

def test_double():
    double[(1,)](np.ones(100, np.float32), 128)
    assert not {{"torch", "numba_cuda_mlir"}} & sys.modules.keys()

if __name__ == "__main__":
    test_double()
"""


def test_redlab_run_patches_triton_when_the_script_imports_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "redlab", "run", "--json", "reports.json", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    (report,) = redlab.Report.list_from_json((tmp_path / "reports.json").read_text())
    assert report.kinds == ["out-of-bounds"]


def test_pytest_fails_a_test_with_a_finding(pytester, monkeypatch, engine_cache):
    monkeypatch.setenv("REDLAB_CACHE_DIR", engine_cache)  # pytester moves the home folder
    pytester.makepyfile(test_script=SCRIPT)
    result = pytester.runpytest_subprocess("--redlab")
    result.assert_outcomes(failed=1)
    result.stdout.fnmatch_lines(["error[[]out-of-bounds]*x[[]100]*"])

"""numba-cuda-mlir's kernels, in check and sweep and under checking()."""

import enum
import subprocess
import sys

import numpy as np
import pytest

import redlab
from redlab.errors import CompileError, RedlabError

cuda = pytest.importorskip("numba_cuda_mlir.cuda")
pytestmark = pytest.mark.filterwarnings("ignore:Grid size", "ignore:Host array")


@cuda.jit
def reverse(x, has_barrier):
    tile = cuda.shared.array((2, 32), np.float32)
    t = cuda.threadIdx.x
    tile[t // 32, t % 32] = x[t]
    if has_barrier:
        cuda.syncthreads()
    x[t] = tile[1 - t // 32, 31 - t % 32]


@cuda.jit
def copy(source, target):
    i, j = cuda.grid(2)
    target[i, j] = source[i, j]


def test_findings_name_lines_and_arrays():
    x = np.arange(64, dtype=np.float32)
    redlab.check(reverse, 1, 64, (x, True)).require_clean()
    assert list(x) == list(range(63, -1, -1))
    race = redlab.check(reverse, 1, 64, (x, False)).findings[0]
    assert (race.kind, race.variable) == ("race", "tile") and "tile[" in race.message
    assert {(site.file, site.source) for site in race.sites} == {
        (__file__, "tile[t // 32, t % 32] = x[t]"),
        (__file__, "x[t] = tile[1 - t // 32, 31 - t % 32]"),
    }
    assert "x[60]" in redlab.check(reverse, 1, 64, (x[:60].copy(), True)).findings[0].message
    assert not reverse.overloads and reverse.targetoptions["chip"] is None


@pytest.mark.parametrize(
    "source",
    [
        np.arange(12.0).reshape(3, 4).T,
        np.arange(48.0).reshape(8, 6)[::-2, 1::2],
        np.arange(12).astype(np.complex64).reshape(4, 3),
        np.rec.fromarrays([np.ones((4, 3), np.uint8), np.arange(12.0).reshape(4, 3)])["f1"],
    ],
    ids=["transposed", "strided", "complex", "unaligned"],
)
def test_an_array_arrives_with_its_strides(source):
    target = np.zeros((4, 3), source.dtype)
    redlab.check(copy, 1, (4, 3), (source, target)).require_clean()
    assert (target == source).all()


class Colour(enum.IntEnum):
    RED = 7


@cuda.jit
def scalars(out, small, half, flag, z, pair, nothing, record, colour, *rest):
    out[0] = small
    out[1] = half
    out[2] = flag
    out[3] = z.imag
    out[4] = pair[0]
    out[5] = pair[1][1]
    out[6] = record.b
    out[7] = rest[1]
    out[8] = colour == Colour.RED


def test_scalars_tuples_and_records_arrive():
    out = np.zeros(9)
    record = np.array([(1, 9)], [("a", "f4"), ("b", "i8")])[0]
    args = np.int8(-3), np.float16(1.5), True, np.complex64(2j), (4, np.arange(2.0)), None, record
    redlab.check(scalars, 1, 1, (out, *args, Colour.RED, 0, 0.1)).require_clean()
    assert list(out) == [-3, 1.5, 1, 2, 4, 1, 9, 0.1, 1]


@cuda.jit(device=True, inline="never")
def element(x, i):
    return x[i + 1]


@cuda.jit
def shift(x, out):
    out[cuda.grid(1)] = element(x, cuda.grid(1))


def test_a_finding_in_a_device_function_has_its_line():
    (finding,) = redlab.check(shift, 1, 32, (np.ones(32), np.ones(32))).findings
    assert finding.sites[0].source == "return x[i + 1]"


@cuda.jit(device=True, inline="never")
def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


def test_a_device_function_may_call_itself():
    @cuda.jit
    def apply(x):
        x[0] = factorial(x[0])

    x = np.array([5])
    redlab.check(apply, 1, 1, (x,)).require_clean()
    assert x[0] == 120


@cuda.jit
def tree_sum(x, out):
    partials = cuda.shared.array(0, np.float64)
    t = cuda.threadIdx.x
    step = cuda.blockDim.x // 2
    partials[t] = x[t]
    while step:
        cuda.syncthreads()
        if t < step:
            partials[t] += partials[t + step]
        step //= 2
    if t == 0:
        cuda.atomic.add(out, 0, partials[0])


@pytest.mark.parametrize("gpu", ["h100", "a100"])
def test_a_sweep_finds_the_block_size_with_the_wrong_answer(gpu):
    table = redlab.sweep(
        tree_sum,
        [32, 48, 64],
        lambda grid, block: (np.ones(block[0]), np.zeros(1)),
        shared_bytes=lambda block: 8 * block[0],
        expected=lambda x, out: out[0] == x.sum(),
        gpu=gpu,
    )
    assert (list(table.verdict), list(table.correct)) == (["clean"] * 3, [True, False, True])


def test_a_literal_argument_is_compiled_in():
    from numba_cuda_mlir.numba_cuda.misc.special import literally

    @cuda.jit
    def size(x, n):
        x[0] = len(cuda.local.array(literally(n), np.float64))

    x = np.zeros(1)
    for n in (3, 5, 3):
        redlab.check(size, 1, 1, (x, n)).require_clean()
        assert x[0] == n


def test_a_shared_array_sized_at_run_time_needs_shared_bytes():
    @cuda.jit
    def last(x, n):
        tile = cuda.shared.array(n, np.float64)
        tile[n - 1] = n
        x[0] = tile[n - 1]

    x = np.zeros(1)
    redlab.check(last, 1, 1, (x, 8192), shared_bytes=64 << 10).require_clean()
    assert x[0] == 8192
    with pytest.raises(RedlabError, match="needs shared_bytes"):
        redlab.check(last, 1, 1, (x, 4))


def test_host_code_runs_unchanged():
    with redlab.checking(gpu="a100") as reports:
        assert cuda.is_available() and cuda.get_current_device().compute_capability == (8, 0)
        stream = cuda.stream()
        host = np.zeros(1)
        x = cuda.to_device(np.ones(128), stream=stream)
        out = cuda.to_device(host, stream=stream)
        tree_sum[1, 64, stream, 512](x[::2], out)
        stream.synchronize()
        tree_sum[1, 32, 0, 256](np.ones(32), host)
        tree_sum[1, 32, 0, 256](x, cuda.In(host))
        cuda.synchronize()
        assert (out.copy_to_host()[0], host[0]) == (64, 32)
        tree_sum[1, 32, 0, 256](cuda.device_array(32), out)
    assert [report.kinds for report in reports] == [[], [], [], ["uninitialized"]]


def test_a_declared_signature_converts_scalars():
    with redlab.checking() as reports:

        @cuda.jit("void(float32[:], float32, int32)")
        def fill(x, value, n):
            if cuda.grid(1) < n:
                x[cuda.grid(1)] = value

        x = np.zeros(4, np.float32)
        fill.forall(4)(x, 2.5, 3)
        with pytest.raises(TypeError, match="fill takes arguments"):
            fill[1, 4](np.zeros(4), 2.5, 3)
    assert (list(x), reports[0].verdict) == ([2.5, 2.5, 2.5, 0], "clean")


@cuda.jit(debug=True, opt=False)
def require_positive(x):
    if x[0] <= 0:
        raise ValueError("not positive")


def test_a_debug_kernel_raises():
    with redlab.checking() as reports:
        with pytest.raises(ValueError):
            require_positive[1, 1](np.zeros(1))
        require_positive[1, 1](np.ones(1))
    assert [report.kinds for report in reports] == [["trap"], []]


@pytest.mark.parametrize("lto", [False, True])
def test_a_kernel_may_call_linked_cuda_source(lto):
    source = 'extern "C" __device__ int twice(int* result, int x) { *result = 2 * x; return 0; }'
    twice = cuda.declare_device("twice", "int32(int32)", link=cuda.CUSource(source))

    @cuda.jit(lto=lto)
    def apply(x):
        x[0] = twice(x[0])

    x = np.array([21], np.int32)
    redlab.check(apply, 1, 1, (x,)).require_clean()
    assert x[0] == 42


def test_a_launch_may_have_clusters_that_divide_its_grid():
    x = np.arange(5.0)
    out = np.zeros(4)
    with redlab.checking() as reports:
        shift[4, 1, 0, 0, 2](x, out)
        with pytest.raises(RedlabError, match="no multiple"):
            shift[3, 1, 0, 0, 2](x, out)
    assert (reports[0].verdict, reports[0].cluster, list(out)) == ("clean", (2, 1, 1), [1, 2, 3, 4])


def test_what_needs_a_driver_is_refused():
    source = 'extern "C" __device__ int one(int* result) { *result = 1; return 0; }'
    one = cuda.declare_device("one", "int32()", link=cuda.CUSource(source, setup_callback=print))

    @cuda.jit
    def apply(x):
        x[0] = one()

    with pytest.raises(RedlabError, match="setup callback"):
        redlab.check(apply, 1, 1, (np.zeros(1),))


def test_resources_and_occupancy_are_those_of_the_launch():
    def first(x):
        x[0] = 1

    x = np.zeros(1, np.float32)
    with redlab.checking() as reports:
        lazy = cuda.jit(first)
        lazy[1, 1](x)
        assert list(lazy.get_regs_per_thread().values()) == [reports[0].resources["registers"]]
        bounded = cuda.jit(first, launch_bounds=256).specialize(x)
        assert bounded.get_max_threads_per_block() == 256
        (overload,) = bounded.overloads.values()
        assert overload.max_cooperative_grid_blocks(256) == 8 * 132
        assert overload.max_cooperative_grid_blocks(256, 100 << 10) == 2 * 132


@pytest.mark.parametrize(
    ("kernel", "args", "message"),
    [
        (element, (np.ones(2), 0), "element is a device function"),
        (copy, (np.ones((1, 1)),), "copy takes 2 arguments, not 1"),
        (copy, (object(), 1), r"argument source \(object\) cannot be passed"),
        (copy, (np.ones((1, 1), object), 1), "argument source is of a type that a GPU cannot hold"),
    ],
)
def test_a_device_function_or_an_unusable_argument_is_refused(kernel, args, message):
    with pytest.raises(RedlabError, match=message):
        redlab.check(kernel, 1, 1, args)


def test_a_compile_error_quotes_the_line():
    with pytest.raises(CompileError, match=r"(?s)copy does not compile.*source\[i, j\]"):
        redlab.check(copy, 1, 1, (np.ones(1), np.ones(1)))


SCRIPT = """\
import sys
import numpy as np
assert "numba_cuda_mlir" not in sys.modules
from numba_cuda_mlir import cuda

@cuda.jit("void(int64[:])")
def fill(x):
    x[cuda.grid(1)] = 1

fill[1, 32](cuda.device_array(31, np.int64))
assert "triton" not in sys.modules
"""


def test_redlab_run_patches_the_compiler_when_the_script_imports_it(tmp_path):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, "-m", "redlab", "run", "script.py"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "script.py:8   x[cuda.grid(1)] = 1" in done.stdout + done.stderr

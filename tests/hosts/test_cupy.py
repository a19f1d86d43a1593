"""CuPy's arrays, its own kernels, and its users' kernels."""

import subprocess
import sys
import uuid

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.compilers.programs import images
from tests.hosts.pytorch.finding_lines import findings, summary

cupy = pytest.importorskip("cupy")
pytestmark = pytest.mark.filterwarnings("ignore:Grid size")

HOST = np.random.default_rng(0).integers(-9, 10, (37, 150)).astype(np.float32)

SOURCE = r"""
extern "C" __global__ void reverse(float *x) {
  __shared__ float tile[64];
  tile[threadIdx.x] = x[threadIdx.x];
#ifdef WAITS
  __syncthreads();
#endif
  x[threadIdx.x] = tile[63 - threadIdx.x];  // may be early
}
template <class T> __global__ void count(T *x) { x[threadIdx.x] = threadIdx.x; }
"""


@pytest.fixture
def reports():
    with redlab.checking() as reports:
        yield reports


@pytest.mark.parametrize(
    "compute",
    [
        lambda xp, x: x.sum(),
        lambda xp, x: x.max(axis=0),
        lambda xp, x: x.argmin(axis=1),
        lambda xp, x: x.var(axis=1),
        lambda xp, x: x[x > 0].cumsum(),
        lambda xp, x: xp.sort(x, axis=0),
        lambda xp, x: xp.lexsort(x[:2]),
        lambda xp, x: x.argsort(kind="stable"),
        lambda xp, x: x.T.astype(float) @ x[:, :5],
        lambda xp, x: x.reshape(37, 10, 15) @ x.reshape(37, 15, 10),
    ],
)
def test_its_own_routines_are_clean_and_agree_with_numpy(compute, reports):
    result = compute(cupy, cupy.asarray(HOST)).get()
    np.testing.assert_allclose(result, compute(np, HOST), rtol=1e-5)
    assert summary(reports) == []


@pytest.mark.parametrize("gpu", ["h100", "a100"])
def test_elementwise_and_reduction_kernels_on_each_gpu(gpu):
    with redlab.checking(gpu=gpu) as reports:
        square = cupy.ElementwiseKernel("T x", "T y", "y = x * x", "square")
        total = cupy.ReductionKernel("T x", "T y", "x", "a + b", "y = a", "0", "total")
        assert total(square(cupy.asarray(HOST) + 1)).item() == np.square(HOST + 1).sum()
    assert [report.verdict for report in reports] == ["clean"] * 3


@pytest.mark.parametrize("backend", ["nvrtc", "nvcc"])
def test_a_raw_kernels_finding_names_its_line_in_python(backend, reports):
    x = cupy.arange(64, dtype=np.float32)
    cupy.RawKernel(SOURCE, "reverse", ("-DWAITS",), backend)((1,), (64,), (x,))
    assert x.tolist() == list(range(63, -1, -1)) and summary(reports) == []
    cupy.RawKernel(SOURCE, "reverse", backend=backend)((1,), (64,), (x,))
    sites = [site for finding in findings(reports) for site in finding.sites]
    assert any(site.file == __file__ and site.source.endswith("may be early") for site in sites)


def test_a_cached_kernel_brings_its_source_with_it(reports, monkeypatch):
    cupy.RawKernel(SOURCE, "reverse").compile()
    cupy.clear_memo()
    x = cupy.asarray(HOST[0])
    salt = uuid.uuid4()
    with monkeypatch.context() as patch:
        # As if every note of an image's source had been evicted
        patch.setattr(images, "_key", lambda image: f"{salt}{hash(image)}")
        patch.setattr(cupy.cuda.compiler, "_compile_using_nvrtc_no_warning", pytest.fail)
        cupy.RawKernel(SOURCE, "reverse")((1,), (64,), (x,))
    sites = [site for finding in findings(reports) for site in finding.sites]
    assert any(site.source.endswith("may be early") for site in sites)


def test_a_raw_module_is_held_to_the_bounds_of_an_array(reports):
    count = cupy.RawModule(code=SOURCE, name_expressions=["count<int>"]).get_function("count<int>")
    count((1,), (4,), (cupy.empty(3, np.int32),))
    assert summary(reports) == [("error", "out-of-bounds")]


@pytest.mark.parametrize("use", [lambda x: x + 1, lambda x: x.sort(), lambda x: x.get()])
def test_empty_is_unwritten_though_an_array_of_its_size_was_just_freed(use, reports):
    cupy.ones(8)
    use(cupy.empty(8))
    assert summary(reports) == [("error", "uninitialized")]


def test_freeing_an_array_does_not_hide_a_race_between_streams(reports):
    x = cupy.ones(8)
    cupy.zeros(8)
    with cupy.cuda.Stream(non_blocking=True):
        x += 1
    cupy.cuda.Device().synchronize()
    assert set(summary(reports)) == {("error", "race")}


def test_random_numbers_follow_their_seed(reports):
    draws = []
    for _ in range(2):
        cupy.random.seed(3)
        draws.append((cupy.random.rand(1000).get(), cupy.random.randn(1001).get()))
    np.testing.assert_equal(*draws)
    assert (draws[0][0].mean(), draws[0][1].std()) == pytest.approx((0.5, 1), abs=0.1)


def test_arrays_pass_to_numba_to_reduce_and_to_pytorch(reports):
    @cuda.jit
    def double(x):
        x[cuda.grid(1)] *= 2

    x = cupy.ones(64)
    double[2, 32](x)
    assert redlab.reduce(x) == 128
    torch = pytest.importorskip("torch")
    assert cupy.from_dlpack(torch.from_dlpack(x) + 1).sum() == 192
    assert summary(reports) == []


@pytest.mark.parametrize(
    "use", [lambda: cupy.linalg.inv(cupy.eye(2)), lambda: cupy.random.default_rng()]
)
def test_a_library_that_is_lacking_leaves_the_run_incomplete(use, reports):
    with pytest.raises(NotImplementedError, match="the checker lacks"):
        use()
    assert reports[-1].verdict == "incomplete"


def test_the_gpu_is_gone_after_a_block_but_its_arrays_can_be_read():
    allocator = cupy.cuda.get_allocator()
    with redlab.checking():
        assert cupy.is_available()
        x = cupy.arange(3)
    assert not cupy.is_available() and cupy.cuda.get_allocator() == allocator
    assert x.get().tolist() == [0, 1, 2]
    with pytest.raises(cupy.cuda.runtime.CUDARuntimeError):
        cupy.empty(3)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("cupy.__version__ = '99.0.0'", "this is its release 99.0.0"),
        ("ctypes.util.find_library = lambda name: 'libcuda.so.1'", "has a real driver"),
    ],
)
def test_where_cupy_cannot_have_the_gpu_the_run_is_incomplete(change, reason):
    code = f"""
import ctypes.util, cupy, redlab
{change}
with redlab.checking() as reports:
    try:
        cupy.ones(3)
    except RuntimeError:
        print(cupy.is_available(), *(report.verdict for report in reports), reports[0])
"""
    output = subprocess.check_output([sys.executable, "-c", code], text=True)
    assert output.startswith("False incomplete warning[unsupported]") and reason in output

"""Memory that was never written reaches the host as the pattern of `redlab.empty`."""

import numpy as np
import psutil
import pytest
from numba import cuda

import redlab

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

HOST_KINDS = ["managed_array", "mapped_array"]


@pytest.fixture
def reports():
    with redlab.checking() as reports:
        yield reports


@cuda.jit
def clear(x):
    x[cuda.grid(1)] = 0


@cuda.jit
def increment(x, out):
    out[cuda.grid(1)] = x[cuda.grid(1)] + 1


def through(target, x):
    cuda.driver.device_to_device(target, x, x.nbytes)
    cuda.synchronize()
    return target


ROUTES = {
    "copy": lambda x: x.copy_to_host(),
    "asarray": np.asarray,
    "given array": lambda x: x.copy_to_host(np.zeros(40, np.float32)),
    "pinned array": lambda x: x.copy_to_host(cuda.pinned_array(40, np.float32)),
    "elements": lambda x: np.array([x[i] for i in range(40)]),
    "slices": lambda x: np.concatenate([x[:35].copy_to_host(), x[35:].copy_to_host()]),
    "device copy": lambda x: through(cuda.to_device(np.ones(40, np.float32)), x).copy_to_host(),
    "managed copy": lambda x: np.asarray(through(cuda.managed_array(40, np.float32), x)),
}


@pytest.mark.parametrize("route", ROUTES)
def test_the_tail_that_a_launch_missed_is_nan(route, reports):
    x = cuda.device_array(40, np.float32)
    clear[1, 32](x)
    host = ROUTES[route](x)
    assert (host[:32] == 0).all() and np.isnan(host[32:]).all()


@pytest.mark.parametrize("dtype", ["u1", "i4", "f2", "c16", [("tag", "i4"), ("value", "f4")]])
def test_the_pattern_is_that_of_an_empty_array(dtype, reports):
    host = cuda.device_array((9, 11), dtype).copy_to_host()
    assert host.tobytes() == redlab.empty((9, 11), dtype).tobytes()


def test_an_output_argument_comes_back_with_the_pattern(reports):
    host = np.zeros(40)
    clear[1, 32](cuda.Out(host))
    assert np.isnan(host).tolist() == [False] * 32 + [True] * 8


@pytest.mark.parametrize("make", HOST_KINDS)
def test_managed_and_mapped_memory_is_written_by_the_host_or_by_a_kernel(make, reports):
    x = getattr(cuda, make)(12, np.float32)
    assert np.isnan(x[0])
    clear[1, 4](x)
    cuda.synchronize()
    np.asarray(x)[4:8] = 0
    increment[1, 8](x, np.zeros(12))
    increment[1, 12](x, np.zeros(12))
    assert [report.kinds for report in reports] == [[], [], ["uninitialized"]]
    assert np.isnan(np.asarray(x)).tolist() == [False] * 8 + [True] * 4


def test_an_upload_of_fresh_pinned_memory_writes_nothing(reports):
    staging = cuda.pinned_array(8, np.int32)
    staging[:4] = 0
    increment[1, 4](cuda.to_device(staging), np.zeros(8))
    increment[1, 8](cuda.to_device(staging), np.zeros(8))
    assert [report.kinds for report in reports] == [[], ["uninitialized"]]


def test_a_download_that_equals_the_pattern_counts_as_written(reports):
    staging = cuda.pinned_array(8, np.int32)
    cuda.to_device(np.array(staging.tolist(), np.int32)).copy_to_host(staging)
    increment[1, 8](cuda.to_device(staging), np.zeros(8))
    assert reports[0].verdict == "clean"


@pytest.mark.parametrize("make", [*HOST_KINDS, "pinned_array"])
def test_a_large_host_array_has_the_pattern_and_costs_little(make, reports):
    before = psutil.Process().memory_info().rss
    x = getattr(cuda, make)((1 << 28) + 1, np.float32)
    x[1] = 5
    assert np.isnan(x[[0, 1 << 22 | 1, -1]]).all() and x[1] == 5
    assert psutil.Process().memory_info().rss - before < 256 << 20


def test_a_large_copy_has_the_pattern_throughout(reports):
    assert np.isnan(cuda.device_array(5_000_001, np.float32).copy_to_host()).all()

"""The device outlives a launch, and Numba's host API works on it."""

import gc

import numpy as np
import psutil
import pytest
from numba import cuda
from numba.cuda.cudadrv import driver

import redlab
from redlab.lockstep.execution.memory_map import MemoryMap

pytestmark = pytest.mark.filterwarnings("ignore:.*(Grid size|Host array)")

SOURCE = cuda.CUSource("""
__device__ int calls = 10;
extern "C" __device__ int act(long long *result, int what, long long p) {
  if (what == 0) *result = ++calls;
  if (what == 1) *result = *(long long *)p;
  if (what == 2) { *result = (long long)malloc(8); **(long long **)result = p; }
  if (what == 3) { free((void *)p); *result = 0; }
  return 0;
}""")
COUNT, READ, MALLOC, FREE = range(4)
act = cuda.declare_device("act", "int64(int32, int64)", link=SOURCE)


@cuda.jit
def acting(out, what, argument):
    out[0] = act(what, argument)


@cuda.jit
def note_address(out, x):
    out[0] = x.ctypes.data


@cuda.jit
def store(x, index):
    x[index] = 1


def do(what, argument=0):
    out = np.zeros(1, np.int64)
    acting[1, 1](out, what, argument)
    return int(out[0])


def address_of(x):
    out = np.zeros(1, np.int64)
    note_address[1, 1](out, x)
    return int(out[0])


def test_a_pointer_from_one_launch_works_in_the_next():
    with redlab.checking() as reports:
        x = cuda.to_device(np.arange(8))
        assert address_of(x) == x.device_ctypes_pointer.value
        part = address_of(x[4:6])
        assert (do(READ, address_of(x) + 8), do(READ, part + 8)) == (1, 5)
        assert {report.verdict for report in reports} == {"clean"}
        do(READ, address_of(x) + 64)
        assert reports[-1].kinds == ["out-of-bounds"]
        pointer = address_of(x)
        del x
        gc.collect()
        do(READ, pointer)
        assert "has been freed" in str(reports[-1])


def test_a_device_variable_keeps_its_value_until_a_reset():
    with redlab.checking(schedules=3):
        cuda.current_context().reset()
        assert [do(COUNT), do(COUNT)] == [11, 12]
        cuda.close()
        assert do(COUNT) == 11


def test_two_streams_race_on_a_device_variable():
    with redlab.checking() as reports:
        outs = [cuda.device_array(1, np.int64) for _ in range(2)]
        for out in outs:
            acting[1, 1, cuda.stream()](out, COUNT, 0)
    assert reports[1].kinds == ["race"] and "of calls" in str(reports[1])


def test_the_heap_outlives_a_launch():
    with redlab.checking(schedules=2) as reports:
        pointer = do(MALLOC, 42)
        assert do(READ, pointer) == 42
        do(FREE, pointer)
        do(READ, pointer)
        do(FREE, pointer)
    assert [report.verdict for report in reports] == ["clean"] * 3 + ["error"] * 2
    assert "has been freed" in str(reports[3]) and "freed already" in str(reports[4])


def test_an_exception_is_not_raised_again_by_the_next_launch():
    @cuda.jit(debug=True, opt=False)
    def picky(n):
        if n < 0:
            raise ValueError

    with redlab.checking() as reports:
        with pytest.raises(ValueError):
            picky[1, 1](-1)
        picky[1, 1](1)
    assert reports[1].verdict == "clean"


def test_a_launch_lays_out_only_the_arrays_that_it_reaches(monkeypatch):
    added = []
    add_view = MemoryMap.add_view
    monkeypatch.setattr(MemoryMap, "add_view", lambda *args: added.append(1) or add_view(*args))
    with redlab.checking():
        arrays = [cuda.device_array(1) for _ in range(50)]
        store[1, 1](arrays[7], 0)
    assert len(added) == 1


def test_a_large_array_costs_only_the_pages_that_are_touched():
    with redlab.checking() as reports:
        store[1, 1](cuda.device_array(1), 0)
        before = psutil.Process().memory_info().rss
        x = cuda.device_array(1 << 28)
        store[1, 1, cuda.stream()](x, 1 << 27)
        assert x[1 << 27] == 1 and psutil.Process().memory_info().rss - before < 64 << 20
    assert reports[-1].verdict == "clean"


def test_memory_is_counted_and_freed():
    with redlab.checking(gpu="gh200"):
        context = cuda.current_context()
        gc.collect()
        before = context.get_memory_info()
        with cuda.defer_cleanup():
            cuda.device_array(1000, np.uint8)
            context.deallocations.clear()
            assert context.get_memory_info().free == before.free - 1000
        assert context.get_memory_info() == before and before.total == 96 << 30
        with pytest.raises(driver.CudaAPIError, match="no room"):
            cuda.device_array(97 << 30, np.uint8)


def test_device_queries_mapped_memory_and_callbacks_work_without_findings(capsys):
    with redlab.checking() as reports, cuda.gpus[0], cuda.profiling():
        assert cuda.detect() and cuda.select_device(0) == cuda.get_current_device()
        assert len(cuda.list_devices()) == 1 and cuda.is_bfloat16_supported()
        assert "context" in repr(cuda.current_context())
        host = np.zeros(4)
        with cuda.mapped(host) as mapped, cuda.stream().auto_synchronize() as stream:
            store[1, 1, stream](mapped, 2)
        assert host.tolist() == [0, 0, 1, 0]
        x = cuda.as_cuda_array(cuda.to_device(cuda.pinned_array_like(host), stream=stream))
        x[1:3] = 5
        assert x[2] == 5 and repr(cuda.pinned_array(0)) == repr(np.empty(0))
        with pytest.warns(UserWarning, match="Exception in stream callback"):
            stream.add_callback(lambda *_: 1 / 0)
    assert not any(report.findings for report in reports)


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: cuda.device_array(1).get_ipc_handle(), redlab.RedlabError, "no IPC"),
        (lambda: cuda.current_context().create_module_ptx(""), redlab.RedlabError, "load_ptx"),
        (lambda: driver.driver.cuGraphCreate(0), redlab.RedlabError, "call cuGraphCreate"),
        (lambda: cuda.event().elapsed_time(cuda.event()), driver.CudaAPIError, "recorded"),
        (
            lambda: driver.device_memset(cuda.device_array(1), 0, 9),
            redlab.RedlabError,
            "reach past",
        ),
        (lambda: driver.driver.cuMemsetD8(64, 0, 1), redlab.RedlabError, "not the checker's"),
    ],
)
def test_what_cannot_work_says_why(call, error, words):
    with redlab.checking(), pytest.raises(error, match=words):
        call()

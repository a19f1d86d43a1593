import gc

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.model import empty_arrays
from redlab.model.empty_arrays import undefined_bytes


@cuda.jit
def count(counts):
    cuda.atomic.add(counts, cuda.threadIdx.x, 1)


@cuda.jit
def clear(counts):
    counts[cuda.threadIdx.x] = 0


@cuda.jit
def increment(counts):
    counts[cuda.threadIdx.x] += 1


def unwritten(array):
    return undefined_bytes(array).any(axis=-1)


def test_an_atomic_on_an_empty_array_is_an_uninitialized_read():
    histogram = redlab.compile_cuda("__global__ void k(int *bins) { atomicAdd(bins + 1, 1); }")
    report = redlab.check(histogram, 1, 4, (redlab.empty(2, np.int32),))
    assert report.kinds == ["uninitialized"] and "bins[1]" in report.findings[0].message
    assert redlab.check(count, 1, 4, (redlab.empty(4, "i4"),)).kinds == ["uninitialized"]


@pytest.mark.parametrize("dtype", ["u1", "i4", "f4"])
@pytest.mark.parametrize("written", [slice(0, 0), slice(0, 100), slice(100, 200)])
def test_a_copy_keeps_what_was_never_written(dtype, written):
    original = redlab.empty(200, dtype)
    original[written] = 1
    copy = original.copy()
    assert (unwritten(copy) == unwritten(original)).all()
    assert redlab.check(increment, 1, 200, (copy,)).kinds == ["uninitialized"]


def test_a_copy_that_a_kernel_has_filled_is_written():
    copy = redlab.empty(8, "i4").copy()
    redlab.check(clear, 1, 4, (copy,)).require_clean()
    redlab.check(increment, 1, 4, (copy,)).require_clean()
    assert redlab.check(increment, 1, 4, (copy[4:],)).kinds == ["uninitialized"]


def test_stores_are_remembered_across_launches_views_and_schedules():
    counts = redlab.empty((2, 4), np.int32)
    redlab.check(clear, 1, 2, (counts[1, ::2],), schedules=3).require_clean()
    assert unwritten(counts).tolist() == [[True] * 4, [False, True, False, True]]
    redlab.check(count, 1, 2, (counts.ravel()[6:3:-2],), schedules=3).require_clean()
    assert redlab.check(count, 1, 2, (counts[1],), schedules=3).kinds == ["uninitialized"]


def test_a_sweep_carries_the_record_both_ways():
    counts = redlab.empty(8, np.int32)
    redlab.sweep(clear, [3], lambda grid, block: (counts[2:],))
    assert np.flatnonzero(~unwritten(counts)).tolist() == [2, 3, 4]
    for threads, verdict in [(3, "clean"), (4, "error")]:
        assert redlab.sweep(count, [threads], lambda *_: (counts[2:],)).verdict[0] == verdict


@pytest.mark.parametrize("dtype", ["?", "u1", "i2", "f2", "bfloat16", "float8_e5m2", "i4", "c16"])
@pytest.mark.parametrize("where", [np.s_[:-1], np.s_[::2], np.s_[3]])
def test_what_the_host_writes_is_written(dtype, where):
    array = redlab.empty(100, dtype)
    wanted = np.ones(100, bool)
    array[where] = 1
    wanted[where] = False
    assert unwritten(array).tolist() == wanted.tolist()


@pytest.mark.parametrize("dtype", ["u1", "i2", "f4", "float8_e4m3fn"])
def test_random_data_is_written_all_through(dtype):
    array = redlab.empty(1 << 18, dtype)
    data = array[:-8].view(np.uint8)
    data[:] = np.random.default_rng(1).integers(0, 256, data.size, np.uint8)
    assert np.flatnonzero(unwritten(array)).tolist() == list(range(array.size - 8, array.size))


def test_fields_are_written_one_by_one():
    pairs = redlab.empty(2, np.dtype([("key", "i1"), ("values", "f4", 2)], align=True))
    pairs["values"][:, 0] = 0
    assert unwritten(pairs["key"]).all()
    assert unwritten(pairs["values"]).tolist() == [[False, True]] * 2


def test_the_hosts_arithmetic_on_floats_writes_nothing():
    total = redlab.empty(4, np.float32)
    total += 1
    assert np.isnan(total).all() and redlab.check(increment, 1, 4, (total,)).verdict == "error"
    total.fill(0)
    redlab.check(increment, 1, 4, (total,)).require_clean()


def test_the_record_is_freed_with_the_last_view():
    gc.collect()
    before = len(empty_arrays._records)
    view = redlab.empty(9, np.int32)[4:]
    gc.collect()
    assert unwritten(view).all()
    del view
    gc.collect()
    assert len(empty_arrays._records) == before


def test_any_shape_is_allowed_and_impossible_arrays_are_refused():
    assert redlab.empty((0, 3)).shape == (0, 3) and redlab.empty((), "f4").shape == ()
    for shape, dtype in [(-1, "f4"), (2.5, "f4"), (2, object), (2, "nothing"), (2**40, "f4")]:
        with pytest.raises(redlab.RedlabError, match="array"):
            redlab.empty(shape, dtype)


@pytest.mark.filterwarnings("ignore:Grid size", "ignore:Host array")
def test_an_empty_array_keeps_its_record_through_numbas_copies():
    @cuda.jit
    def fill(x):
        x[cuda.threadIdx.x] = 1

    @cuda.jit
    def add(x):
        x[cuda.threadIdx.x] += 1

    x = redlab.empty(4, np.int32)
    with redlab.checking() as reports:
        fill[1, 2](x)
        add[1, 2](x)
        add[1, 4](cuda.to_device(x))
        add[1, 4](x)
    assert [report.kinds for report in reports] == [[], [], ["uninitialized"], ["uninitialized"]]
    assert list(x[:2]) == [3, 3]

"""`redlab.tensor_map`: the ways to pass one, and what it refuses."""

import numpy as np
import pytest

import redlab
from redlab.cli import main

SOURCE = """
#include <cuda.h>
#include <cuda/ptx>

__device__ void first_row(const CUtensorMap *map, float *out) {
  __shared__ alignas(128) float box[4];
  __shared__ uint64_t gate;
  int corner[2] = {0, 1};
  cuda::ptx::mbarrier_init(&gate, 1);
  cuda::ptx::cp_async_bulk_tensor(cuda::ptx::space_cluster, cuda::ptx::space_global, box, map, corner, &gate);
  cuda::ptx::mbarrier_arrive_expect_tx(cuda::ptx::sem_release, cuda::ptx::scope_cta, cuda::ptx::space_shared,
                                       &gate, 16);
  while (!cuda::ptx::mbarrier_try_wait_parity(&gate, 0)) {}
  *out = box[0] + box[1] + box[2] + box[3];
}
struct Parameters { int spare; CUtensorMap map; };
__global__ void by_value(const __grid_constant__ CUtensorMap map, float *out) { first_row(&map, out); }
__global__ void by_pointer(const CUtensorMap *map, float *out) { first_row(map, out); }
__global__ void in_table(const CUtensorMap *maps, float *out) { first_row(maps + 1, out); }
__global__ void in_struct(const __grid_constant__ Parameters all, float *out) { first_row(&all.map, out); }
__global__ void copied(CUtensorMap map, float *out) { map.opaque[15] = *out; first_row(&map, out); }
__global__ void by_number(int map, float *out) {}
"""
X = np.arange(8, dtype="f4").reshape(2, 4)
MAP = redlab.tensor_map(X, (1, 4))


@pytest.mark.parametrize(
    ("entry", "argument"),
    [
        ("by_value", MAP),
        ("by_pointer", MAP),
        ("in_table", [redlab.tensor_map(-X, (1, 4)), MAP]),
        ("in_struct", (np.int32(0), MAP)),
    ],
)
def test_a_map_goes_by_value_by_pointer_and_as_a_member(entry, argument):
    out = np.zeros(1, "f4")
    redlab.check(redlab.compile_cuda(SOURCE, entry), 1, 1, (argument, out)).require_clean()
    assert out[0] == X[1].sum()


def test_a_map_that_is_no_grid_constant_is_copied_to_where_it_cannot_be_read():
    report = redlab.check(redlab.compile_cuda(SOURCE, "copied"), 1, 1, (MAP, np.zeros(1, "f4")))
    assert "__grid_constant__" in report.findings[0].help


def test_a_map_is_no_number():
    with pytest.raises(redlab.RedlabError, match="no tensor map and no pointer"):
        redlab.check(redlab.compile_cuda(SOURCE, "by_number"), 1, 1, (MAP, None))


def test_a_sweep_and_an_estimate_take_a_map():
    kernel = redlab.compile_cuda(SOURCE, "by_value")
    table = redlab.sweep(kernel, [1], lambda *_: (MAP, np.zeros(1, "f4")))
    assert list(table.verdict) == ["clean"]
    assert redlab.estimate(kernel, 1, 1, (MAP, np.zeros(1, "f4"))).seconds > 0


@pytest.mark.parametrize(
    ("description", "status"),
    [
        ("map{f32[2,4], box=[1,4]}", 0),
        ("MAP{ f32[2,4]=ones box = 1x4 fill=NaN steps=[1,1] swizzle=0 }", 0),
        ("map{f32[2,4], box=[2,4]}", 1),
        ("map{f32[2,4]}", 2),
        ("map{f32[2,4], size=3}", 2),
    ],
)
def test_the_command_line_describes_a_map(description, status, tmp_path):
    (tmp_path / "k.cu").write_text(SOURCE)
    command = [
        "check",
        str(tmp_path / "k.cu"),
        "--entry",
        "by_value",
        "--grid",
        "1",
        "--block",
        "1",
    ]
    assert main([*command, "--arg", description, "--arg", "f32[1]"]) == status


@pytest.mark.parametrize(
    ("array", "box", "options", "words"),
    [
        (np.ones((2, 3), "f4"), (1, 4), {}, "a stride is 12 bytes"),
        (X[::-1], (1, 4), {}, "a stride is -16 bytes"),
        (X, (1, 3), {}, "12 bytes, which is no multiple of 16"),
        (X, (257, 4), {}, "box size is 257"),
        (X, (0, 4), {}, "box size is 0"),
        (X, (1, 16), {"swizzle": 32}, "more than its swizzle's 32"),
        (X, (1, 4), {"steps": (9, 1)}, "element stride is 9"),
        (X.astype("i4"), (1, 4), {"fill": "nan"}, "only floats"),
        (np.ones((1,) * 5 + (4,), "f4"), (1,) * 5 + (4,), {}, "6 dimensions"),
        (X[:0], (1, 4), {}, "size is 0"),
    ],
)
def test_what_the_driver_would_refuse_is_refused(array, box, options, words):
    with pytest.raises(redlab.LaunchError, match=words):
        redlab.tensor_map(array, box, **options)


@pytest.mark.parametrize(
    ("array", "box", "options", "words"),
    [
        (X.T, (4, 1), {}, "last axis is contiguous"),
        (X.astype("c16"), (1, 4), {}, "cannot hold complex128"),
        (X.astype("f2"), (1, 8), {"tf32": True}, "as tf32"),
        (X, 4, {}, "each of the array's 2 axes"),
        (X, (1, 4.5), {}, "box must be an integer"),
        (X, (1, 4), {"swizzle": 3}, "swizzle must be"),
        (X, (1, 4), {"fill": 0}, "fill must be"),
        ([1, 2], 4, {}, "must be a NumPy array"),
    ],
)
def test_a_bad_argument_is_named(array, box, options, words):
    with pytest.raises(redlab.RedlabError, match=words):
        redlab.tensor_map(array, box, **options)

import contextlib
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import redlab
from redlab.kernels.samples import telling_inputs
from redlab.studies.block_shapes import costs as shapes
from tests.benchmarks.bench import counts_beside_cub
from tests.kernels.support import View, assert_like_numpy


def values(shape, dtype, op="sum"):
    numbers = np.random.default_rng(0).integers(-100, 100, shape)
    if op == "prod":
        numbers = np.where(numbers == 7, 2, numbers % 2 * 2 - 1)
    return (numbers > 90 if dtype == "bool" else numbers).astype(dtype)


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("sum", "bool"), ("sum", "int8"), ("sum", "uint64"), ("sum", "float16"), ("sum", "float64"),
        ("prod", "uint16"), ("prod", "float32"), ("min", "int16"), ("max", "bool"), ("max", "uint32"),
        ("argmin", "int64"), ("argmax", "uint8"), ("any", "float16"), ("all", "int64"),
        ("and", "bool"), ("and", "int8"), ("or", "uint64"), ("xor", "int32"),
    ],
)  # fmt: skip
def test_each_operator_and_type_matches_numpy(op, dtype):
    size = 303 if dtype == "float16" else 9003
    for x in (values(size, dtype, op), *telling_inputs((size,), dtype, op)):
        assert_like_numpy(x, op, block=32, seed=1)


def test_argmax_and_argmin_find_the_index_in_a_short_float_vector():
    assert redlab.reduce(np.float32([1, 3, 2]), "argmax") == 1
    assert redlab.reduce(np.float16([2, 1, 3]), "argmin") == 1


@pytest.mark.parametrize("op", ["sum", "argmax"])
@pytest.mark.parametrize(
    ("shape", "axis", "kernel"),
    [
        ((3, 5001), 1, "long_rows"), ((301, 37), -1, "short_rows"), ((500, 3), 1, "short_rows"),
        ((700, 45), 0, "columns"), ((900, 3), 0, "columns"), ((2, 9000), 0, "columns"),
    ],
)  # fmt: skip
def test_each_problem_gets_its_kernel_at_any_block_shape(op, shape, axis, kernel):
    x = telling_inputs(shape, "float32", op, axis)[0]
    for seed, block in enumerate((None, 1, 33, (5, 5, 5), 1024)):
        assert assert_like_numpy(x, op, axis, block=block, seed=seed or None) == {kernel}


@pytest.mark.parametrize("axis", [(0, 2), (1, 2), (), 1])
def test_a_sum_over_any_set_of_axes_matches_numpy(axis):
    (x,) = telling_inputs((6, 7, 20), "int32", "sum", axis)
    assert_like_numpy(np.asfortranarray(x), "sum", axis)


def test_a_device_view_may_have_any_stride_and_alignment():
    whole = np.arange(1, 4101, dtype=np.int32)
    views = [whole[1:], whole[3:-2], whole[::-1], whole[::3], whole.view("u1")[1:-3].view("i4")]
    for view in (*views, np.broadcast_to(whole[:50], (4, 50))):
        for op in ("sum", "argmax"):
            assert_like_numpy(view, op, device=lambda view=view: View(whole, view))


@pytest.mark.parametrize("op", ["min", "argmax"])
def test_nans_and_ties_follow_numpy(op):
    x = np.full(3000, -np.inf, np.float32)
    assert_like_numpy(x, op)
    x[[2500, 1700]] = np.nan
    assert_like_numpy(x, op, block=32, seed=2)


def test_empty_input_and_scalars_follow_numpy():
    assert_like_numpy(np.zeros((0, 3), "i1"), "prod", 0)
    assert_like_numpy(np.zeros((0, 3)), "max", 1)
    assert_like_numpy(np.array(5, "i4"), "sum")


def test_float_sums_repeat_bit_for_bit():
    x = np.random.default_rng(0).random(200_000, np.float32)
    sums = {shapes.run("tuned", x, "sum", (256, 1, 1), seed)[0] for seed in (None, 1, 2, 3)}
    assert sums == {redlab.reduce(x, backend="lockstep")}
    assert sums.pop() == pytest.approx(math.fsum(x), rel=1e-6)


@pytest.mark.parametrize(
    ("args", "options", "problem"),
    [
        ((np.zeros(0), "min"), {}, "empty"),
        ((np.zeros(3), "xor"), {}, "needs integers"),
        ((np.zeros(3), "summ"), {}, "did you mean 'sum'"),
        ((np.zeros(3, complex),), {}, "cannot reduce complex128"),
        ((np.zeros(3), "sum", 1), {}, "axis 1 is out of bounds"),
        ((np.zeros((2, 2)), "argmin", (0, 1)), {}, "one axis"),
        ((np.zeros(3),), {"block": 2000}, "block must be"),
    ],
)
def test_bad_input_is_refused_with_the_reason(args, options, problem):
    with pytest.raises(redlab.RedlabError, match=problem):
        redlab.reduce(*args, **options)


@pytest.mark.parametrize("strides", [None, (4, 4), (4, 400)])
def test_out_may_spell_its_strides(strides):
    with redlab.checking():
        out = View(np.zeros((3, 1), "f4"), strides=strides)
        assert redlab.reduce(np.ones((3, 1, 50), "f4"), "sum", 2, out=out) is out
        assert out.owner.copy_to_host().tolist() == [[50]] * 3
        redlab.reduce(np.ones((3, 1, 0), "f4"), "prod", 2, out=out)
        assert out.owner.copy_to_host().tolist() == [[1]] * 3


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ({"strides": (8,)}, r"has strides \(8,\)"),
        ({"strides": (0,)}, r"has strides \(0,\)"),
        ({"shape": (2,)}, r"has float32, shape \(2,\)"),
        ({"typestr": "<i4"}, "has int32"),
        ({"data": (256, True)}, "is read-only"),
        ({"data": (257, False)}, "is not aligned"),
        ({"mask": object()}, "has a mask"),
        (None, "is no device array"),
    ],
)
def test_a_bad_out_is_refused(changes, problem):
    with redlab.checking(), pytest.raises(ValueError, match=f"this one {problem}"):
        out = np.zeros(3, "f4") if changes is None else View(np.zeros(3, "f4"), **changes)
        redlab.reduce(np.ones((3, 5), "f4"), "sum", 1, out=out)


def test_a_result_may_be_larger_than_the_workspace():
    assert_like_numpy(telling_inputs((2000, 3), "float32", "sum", 1)[0], "sum", 1)


@pytest.mark.parametrize("is_checking", [False, True])
def test_many_host_threads_may_reduce_at_once(is_checking):
    sizes = [10, 3000, 20_000, 50_000] * 10
    inputs = [np.full(size, number, "f4") for number, size in enumerate(sizes, 1)]
    block = redlab.checking() if is_checking else contextlib.nullcontext()
    with block as reports, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(redlab.reduce, inputs)) == [x.sum() for x in inputs]
    if is_checking:
        assert [report.verdict for report in reports] == ["clean"] * len(inputs)


def test_a_launch_that_is_cut_short_does_not_spoil_the_next():
    x = np.ones(50_000, "f4")
    verdicts = set()
    for max_steps in range(100, 300, 10):  # some of these stop it between two blocks' tickets
        with redlab.checking(max_steps=max_steps, seed=1) as reports:
            redlab.reduce(x)
        verdicts.add(reports[0].verdict)
        assert redlab.reduce(max_steps * x) == max_steps * x.size
    assert "incomplete" in verdicts


def test_counts_are_at_cubs_level():
    ours, cub = counts_beside_cub().values()
    assert ours["global_sectors"] <= 1.01 * (1 << 24) * 4 / 32 and ours["bank_conflicts"] == 0
    assert ours["warp_instructions"] <= 1.1 * cub["warp_instructions"]

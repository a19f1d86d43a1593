import math

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.kernels import classic
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.measure import shapes
from redlab.measure.bench import counts_beside_cub


def values(shape, dtype, op="sum"):
    numbers = np.random.default_rng(0).integers(-100, 100, shape)
    if op == "prod":
        numbers = np.where(numbers == 7, 2, numbers % 2 * 2 - 1)
    return (numbers > 90 if dtype == "bool" else numbers).astype(dtype)


def assert_like_numpy(x, op, axis=None, device=None, seed=None, **options):
    with redlab.checking(seed=seed) as reports:
        got = redlab.reduce(x if device is None else device(), op, axis, **options)
    wanted = NUMPY_REDUCTIONS[op](x, axis=axis)
    assert (type(got), got.dtype, got.shape) == (type(wanted), wanted.dtype, wanted.shape)
    np.testing.assert_array_equal(got, wanted)
    assert not any(report.findings for report in reports), reports
    return {report.kernel for report in reports}


@pytest.mark.parametrize(
    ("op", "dtype"),
    [
        ("sum", "bool"), ("sum", "int8"), ("sum", "uint64"), ("sum", "float16"), ("sum", "float64"),
        ("prod", "uint16"), ("prod", "float32"), ("min", "int16"), ("max", "bool"), ("max", "uint32"),
        ("argmin", "int64"), ("argmax", "uint8"), ("any", "float16"), ("all", "int64"),
        ("and", "bool"), ("and", "int8"), ("or", "uint64"), ("xor", "int32"),
    ],
)  # fmt: skip
def test_operators_and_types(op, dtype):
    assert_like_numpy(values(9001 if dtype != "float16" else 300, dtype, op), op, block=32, seed=1)


@pytest.mark.parametrize("op", ["sum", "argmax"])
@pytest.mark.parametrize(
    ("shape", "axis", "kernel"),
    [
        ((3, 5001), 1, "long_rows"), ((301, 37), -1, "short_rows"), ((500, 3), 1, "short_rows"),
        ((700, 45), 0, "columns"), ((900, 3), 0, "columns"), ((2, 9000), 0, "columns"),
    ],
)  # fmt: skip
def test_each_problem_gets_its_kernel_at_any_block_shape(op, shape, axis, kernel):
    x = values(shape, "float32")
    for seed, block in enumerate((None, 1, 33, (5, 5, 5), 1024)):
        assert assert_like_numpy(x, op, axis, block=block, seed=seed or None) == {kernel}


@pytest.mark.parametrize("axis", [(0, 2), (1, 2), (), 1])
def test_several_axes(axis):
    assert_like_numpy(np.asfortranarray(values((6, 7, 20), "int32")), "sum", axis)


class View:
    """A strided view of a device copy of `whole`, with nothing but the array interface."""

    def __init__(self, whole, view):
        self.owner = cuda.to_device(whole)
        pointer = (
            self.owner.__cuda_array_interface__["data"][0] + view.ctypes.data - whole.ctypes.data
        )
        self.__cuda_array_interface__ = view.__array_interface__ | {"data": (pointer, False)}


def test_device_views_of_any_stride_and_alignment():
    whole = values(4100, "int32")
    views = [whole[1:], whole[3:-2], whole[::-1], whole[::3], whole.view("u1")[1:-3].view("i4")]
    for view in (*views, np.broadcast_to(whole[:50], (4, 50))):
        for op in ("sum", "argmax"):
            assert_like_numpy(view, op, device=lambda view=view: View(whole, view))


@pytest.mark.parametrize("op", ["min", "argmax"])
def test_nan_and_ties(op):
    x = np.full(3000, -np.inf, np.float32)
    assert_like_numpy(x, op)
    x[[2500, 1700]] = np.nan
    assert_like_numpy(x, op, block=32, seed=2)


def test_empty_input_and_scalars():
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
def test_bad_input(args, options, problem):
    with pytest.raises(redlab.RedlabError, match=problem):
        redlab.reduce(*args, **options)


@pytest.mark.parametrize(("op", "dtype"), [("sum", "int32"), ("max", "float32")])
def test_every_strategy_holds(op, dtype):
    blocks = [(1, 1, 1), (33, 1, 1), (5, 5, 5), (1024, 1, 1)]
    table = shapes.survey(classic.STRATEGIES, blocks, shapes.sample(1500, dtype, 0), op, seed=1)
    assert (table.verdict == "clean").all() and table.correct.all()


def test_counts_are_at_cubs_level():
    ours, cub = counts_beside_cub().values()
    assert ours["global_sectors"] <= 1.01 * (1 << 24) * 4 / 32 and ours["bank_conflicts"] == 0
    assert ours["warp_instructions"] <= 1.1 * cub["warp_instructions"]

"""The checks of the notebooks and of `make gpu` notice a reduction that is a little wrong."""

import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.hardware import gpu_checks
from redlab.kernels import classic
from redlab.studies import byref_descriptor
from redlab.studies.all_reduce import model as all_reduce
from redlab.studies.block_shapes import bandwidths
from redlab.studies.block_shapes import costs as shapes
from redlab.studies.subgroup_reduce import model as subgroup_reduce

FAULTS = {
    "none": lambda x: x,
    "drops the last": lambda x: x[:-1],
    "drops the first": lambda x: x[1:],
    "doubles the last": lambda x: np.concatenate([x, x[-1:]]),
}


@pytest.mark.parametrize(
    ("op", "fault"),
    [*(("sum", fault) for fault in FAULTS), ("max", "drops the last"), ("max", "drops the first")],
)
def test_the_survey_of_block_shapes(op, fault, monkeypatch):
    prepare = classic.prepare

    def faulty(strategy, x, *rest):
        return prepare(strategy, cuda.to_device(FAULTS[fault](x.copy_to_host())), *rest)

    monkeypatch.setattr(classic, "prepare", faulty)
    table = shapes.survey(["tuned"], [(256, 1, 1)], shapes.sample(2**17, "float32", 1), op, 1)
    assert table.correct.tolist() == [fault == "none"]


def test_the_rounding_study_still_sees_rounding():
    x = shapes.sample(2**14, "float32", 1)
    table = shapes.survey(["atomic", "tuned"], [(256, 1, 1)], x, "sum", 1)
    errors = shapes.rounding(table, x).set_index("order")
    assert table.correct.all() and errors.error["atomic"] > errors.error["tuned"] > 0
    assert errors.repeats["tuned"] and not errors.repeats["atomic"]


@pytest.mark.parametrize("fault", FAULTS)
def test_the_comparisons_on_a_gpu(fault, monkeypatch):
    """At full size, with NumPy for the device."""

    def faulty(x, op, axis):
        if axis is None:
            return gpu_checks.NUMPY_REDUCTIONS[op](FAULTS[fault](x))
        along = np.ravel(axis)[0]
        changed = np.moveaxis(FAULTS[fault](np.moveaxis(x, along, 0)), 0, along)
        return gpu_checks.NUMPY_REDUCTIONS[op](changed, axis=axis)

    monkeypatch.setattr(redlab, "reduce", faulty, raising=False)
    monkeypatch.setattr(gpu_checks, "_strategy_result", lambda _, x: FAULTS[fault](x).sum())
    for row in gpu_checks.reduction_comparisons():
        is_harmless = fault == "doubles the last" and row["kernel"].split()[1] in ("min", "argmax")
        assert row["device_is_right"] == (fault == "none" or is_harmless), row
        assert not row["checker_is_clean"]  # it checked no launch


def test_a_rehearsal_keeps_the_tail_elements():
    assert gpu_checks._scaled((2**20 + 3,), 20)[0] % 4 == 3


@pytest.mark.parametrize("op", ["sum", "min", "max"])
def test_no_case_is_right_before_its_kernel_runs(op):
    for case in (all_reduce.model("fixed", op), byref_descriptor.model(None, op=op)):
        assert not case.is_right(*case.arguments((case.grid, 1, 1), (96, 1, 1)))


@pytest.mark.parametrize("entry", subgroup_reduce.COMPILED["subgroup_redux"])
def test_the_last_lane_matters_to_each_compiled_subgroup_reduction(entry):
    case = subgroup_reduce.compiled("subgroup_redux", entry)
    x, out = case.arguments((1, 1, 1), (32, 1, 1))
    op = subgroup_reduce.COMPILED["subgroup_redux"][entry].op
    out[:] = gpu_checks.NUMPY_REDUCTIONS[op](x[:-1])
    assert not case.is_right(x, out) and case.run(32).holds


def test_the_map_of_tiles(monkeypatch):
    prepare = classic.prepare_tiles
    monkeypatch.setattr(bandwidths, "_SIDES", [1, 32])
    problem = bandwidths.Problem(2**12, "float32", "sum", "h100")
    assert problem.by_tile().correct.tolist() == [True, True]
    monkeypatch.setattr(classic, "prepare_tiles", lambda x, *rest: prepare(x[:-1], *rest))
    assert not problem.by_tile().correct.any()

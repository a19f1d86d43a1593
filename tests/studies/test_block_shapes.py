"""The checks of notebook 06 notice a reduction that is a little wrong."""

import pytest
from numba import cuda

from redlab.kernels import classic
from redlab.studies.block_shapes import bandwidths, costs
from tests.faulty_inputs import FAULTS


@pytest.mark.parametrize(
    ("op", "fault"),
    [*(("sum", fault) for fault in FAULTS), ("max", "drops the last"), ("max", "drops the first")],
)
def test_the_check_of_a_strategy_notices_a_lost_or_doubled_element(op, fault, monkeypatch):
    prepare = classic.prepare

    def faulty(strategy, x, *rest):
        return prepare(strategy, cuda.to_device(FAULTS[fault](x.copy_to_host())), *rest)

    monkeypatch.setattr(classic, "prepare", faulty)
    table = costs.by_shape(["tuned"], [(256, 1, 1)], costs.sample(2**17, "float32", 1), op, 1)
    assert table.correct.tolist() == [fault == "none"]


def test_the_rounding_study_tells_an_atomic_sum_from_a_tree():
    x = costs.sample(2**14, "float32", 1)
    table = costs.by_shape(["atomic", "tuned"], [(256, 1, 1)], x, "sum", 1)
    errors = costs.rounding(table, x).set_index("order")
    assert table.correct.all() and errors.error["atomic"] > errors.error["tuned"] > 0
    assert errors.repeats["tuned"] and not errors.repeats["atomic"]


def test_the_map_of_tiles_notices_a_lost_element(monkeypatch):
    prepare = classic.prepare_tiles
    monkeypatch.setattr(bandwidths, "_SIDES", [1, 32])
    problem = bandwidths.Problem(2**12, "float32", "sum", "h100")
    assert problem.by_tile().correct.tolist() == [True, True]
    monkeypatch.setattr(classic, "prepare_tiles", lambda x, *rest: prepare(x[:-1], *rest))
    assert not problem.by_tile().correct.any()

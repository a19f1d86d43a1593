"""The checks of notebook 06 notice a reduction that is a little wrong."""

import pandas as pd
import pytest
from numba import cuda

from redlab.kernels import classic, classic_lines
from redlab.studies.block_shapes import bandwidths, costs, line_sweep, matrix_map, summaries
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


def test_the_answer_names_the_size_the_gpu_and_the_estimates_error():
    problem = bandwidths.parse_problem("2**16", "F32", "Max", "H100 PCIe")
    ties = pd.DataFrame(
        {
            "name": ["shuffle", "shuffle", "atomic"],
            "block": [64, 96, 32],
            "threads": [64, 96, 32],
            "estimated_seconds": [4e-6, 4.1e-6, 2e-5],
        }
    )
    headline, (paragraph,) = summaries.answer(ties, ties.iloc[[2, 0]], problem)
    assert headline == (
        "For the float32 max of 65,536 elements on the H100 PCIe, use the shuffle strategy with block"
        " 64: an estimated 4 µs."
    )
    assert "typically 10% off" in paragraph and "Block 96 will do as well" in paragraph
    assert "atomic, takes 5 times as long" in paragraph


@pytest.fixture(scope="module")
def lines():
    return line_sweep.by_matrix(bandwidths.Problem(2**22, "float32", "sum", "h100"))


def fastest(lines, axis, rows, columns):
    matrix = lines[(lines.axis == axis) & (lines["rows"] == rows) & (lines["columns"] == columns)]
    return matrix.sort_values("estimated_seconds")["name"].iloc[0]


def test_the_kernel_for_a_matrix_follows_its_shape(lines):
    assert (lines.verdict == "clean").all() and lines.correct.all()
    assert fastest(lines, 0, 8, 2**19) == "thread"
    assert fastest(lines, 1, 2**15, 2**7) == "warp"
    assert fastest(lines, 1, 8, 2**19) == "split block"
    assert fastest(lines, 0, 2**15, 2**7) == "split strip"


def test_the_map_has_a_cell_for_each_matrix_and_axis(lines):
    best = lines.sort_values("estimated_seconds").groupby(["axis", "rows", "columns"]).head(1)
    figure, _ = matrix_map.draw(lines, best, bandwidths.Problem(2**22, "float32", "sum", "h100"))
    assert [len(axes.patches) for axes in figure.axes] == [15, 15]


def test_the_map_of_matrices_notices_a_kernel_that_loses_an_element(monkeypatch):
    prepare = classic_lines.prepare_lines

    def faulty(layout, matrix, *rest):
        if layout.is_split:
            values = matrix.copy_to_host()
            values[-1, -1] = 0
            matrix = cuda.to_device(values)
        return prepare(layout, matrix, *rest)

    monkeypatch.setattr(classic_lines, "prepare_lines", faulty)
    monkeypatch.setattr(line_sweep, "_matrix_shapes", lambda size: [(256, 256)])
    table = line_sweep.by_matrix(bandwidths.Problem(2**16, "float32", "sum", "h100"))
    assert set(table["name"][~table.correct]) == {"split strip"}

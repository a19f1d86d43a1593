"""`verify` along an axis. NumPy stands in for kernels, except where memory matters."""

import functools
import re

import numpy as np
import pytest

import redlab
from redlab import RedlabError
from redlab.answers.operators.choosing import OPERATORS
from redlab.views import answers
from tests.answers.battery import REFERENCES

SHAPES = [(1, 1), (2, 3), (5, 7)]
BITWISE = ("and", "or", "xor")


def table_of(function, op="sum", **settings):
    settings = {"axis": 1, "sizes": SHAPES} | settings
    return redlab.verify(lambda x, block: function(x), op, blocks=[32], **settings)


def verify(function, op="sum", **settings):
    return table_of(function, op, **settings).iloc[0]


def along(op, axis):
    if op in BITWISE:
        return functools.partial(getattr(np, f"bitwise_{op}").reduce, axis=axis)
    if op in ("softmax", "logsumexp"):
        return lambda x: REFERENCES[op](x.astype("f8"), axis)
    return functools.partial(getattr(np, op), axis=axis)


def softmax_of_a_vector(x):
    powers = np.exp(x - x.max())
    return powers / powers.sum()


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize("op", OPERATORS)
def test_numpy_is_right_and_confused_lines_are_not(op, axis):
    right = along(op, axis)
    settings = {"axis": axis, "dtype": "int32" if op in BITWISE else "float32"}

    def from_a_neighbour(x):
        lines = x if axis else x.T
        lines[-1, -1] = lines[0, -1]
        return right(x)

    assert verify(right, op, **settings).correct
    assert not verify(lambda x: right(np.roll(x, 1, 1 - axis)), op, **settings).correct
    row = verify(from_a_neighbour, op, **settings)
    assert not row.correct and "leaks into the result of" in row.diagnosis


@pytest.mark.parametrize(("axis", "same"), [(-1, 1), (-2, 0), (np.int64(1), 1)])
def test_a_negative_axis_and_kept_dimensions_are_as_in_numpy(axis, same):
    assert verify(lambda x: x.sum(same, keepdims=True), axis=axis).correct
    assert not verify(lambda x: x.sum(1 - same), axis=axis, sizes=[(3, 3)]).correct


@pytest.mark.parametrize("axis", [0, 1])
def test_the_default_shapes_have_edges_in_both_directions_and_views(axis):
    seen = []

    def noting(x):
        seen.append((x.shape, x.flags.c_contiguous, x.flags.owndata))
        return x.sum(axis)

    assert verify(noting, axis=axis, sizes=None).correct
    for extents in zip(*(shape for shape, *_ in seen), strict=True):
        assert {1, 31, 32, 33, 1025} <= set(extents)
    assert {(33, 33), (32, 32)} <= {shape for shape, *_ in seen}
    assert {tuple(flags) for _, *flags in seen} == {(True, True), (True, False), (False, False)}


@pytest.mark.parametrize("axis", [0, 1])
@pytest.mark.parametrize(
    ("reference", "right"),
    [
        (np.std, np.std),
        (np.linalg.norm, lambda x, axis: np.linalg.norm(x, axis=axis)),
        (np.logaddexp.reduce, np.logaddexp.reduce),
        (functools.partial(np.var, ddof=1), lambda x, axis: x.var(axis, ddof=1)),
        (lambda x, dim: x.min(dim), np.min),
        (lambda x, axis: x.argmax(axis), np.argmax),
        (lambda x, axis=-1: (x.mean(axis), x.max(axis)), lambda x, a: (x.mean(a), x.max(a))),
        (lambda x, axis: np.log(x).sum(axis), lambda x, axis: np.log(x).sum(axis)),
        (lambda line: line @ line, lambda x, axis: (x * x).sum(axis)),
        (lambda line: line.max() - line.min(), np.ptp),
        (softmax_of_a_vector, lambda x, axis: np.apply_along_axis(softmax_of_a_vector, axis, x)),
    ],
)
def test_a_reference_gets_the_axis_or_each_line(reference, right, axis):
    def without_the_last(x):
        lines = x if axis else x.T
        lines[:, -1] = lines[:, 0]
        return right(x, axis)

    assert verify(lambda x: right(x, axis), reference, axis=axis).correct
    assert not verify(without_the_last, reference, axis=axis).correct


def test_a_reference_without_an_axis_gets_the_matrix():
    def lower_triangle(x):
        return np.tril(x).sum(1)

    assert verify(lambda x: x.sum(1), lambda x: x.sum(1)).correct
    assert verify(lower_triangle, lower_triangle).correct
    assert not verify(lambda x: x.sum(1), lower_triangle).correct


def test_a_reference_may_refuse_shapes_and_values():
    weights = np.linspace(-1, 1, 7)

    def weighted(x):
        assert (x >= 0).all()
        return x @ weights

    assert verify(lambda x: x @ weights.astype("f4"), weighted).correct
    assert not verify(lambda x: x[::-1] @ weights, weighted).correct


def test_a_reference_may_be_written_for_pytorch():
    torch = pytest.importorskip("torch")
    for reference in (torch.logsumexp, lambda x: x.logsumexp(1), lambda x: torch.logsumexp(x, -1)):
        assert verify(along("logsumexp", 1), reference).correct
        assert not verify(along("max", 1), reference).correct
    assert verify(softmax_of_a_vector, torch.softmax, axis=None, sizes=[5]).correct


def ending_early(x):
    result = x.sum(1)
    result[3:] = 0
    return result


def running_over(x):
    return x.sum(1) + np.append(x[1:, :2].sum(1), 0)


@pytest.mark.parametrize(
    ("axis", "function", "words"),
    [
        (1, ending_early, "Rows 3, 4 are missed: their results do not depend on the input."),
        (0, lambda x: ending_early(x.T), "Columns 3-6 are missed"),
        (1, running_over, "Columns 0, 1 of row 1 leak into the result of row 0."),
        (0, lambda x: running_over(x.T), "Rows 0, 1 of column 1 leak into the result of column 0."),
        (0, lambda x: x[:3].sum(0), "Rows 3, 4 (2 of 5) are missed in columns 0-6: they never"),
        (1, lambda x: x.sum(1) + x[:, 2], "Column 2 counts twice in rows 0-4."),
        (1, lambda x: x.sum(1) + 1, "The identity is wrong"),
        (
            1,
            lambda x: x.sum(0),
            "At shape 5x7, the function returns 7 values, where 5 are expected.",
        ),
    ],
)
def test_the_diagnosis_speaks_of_rows_and_columns(axis, function, words):
    row = verify(function, axis=axis, sizes=[(5, 7)])
    assert not row.correct and words in row.diagnosis


def test_a_maximum_that_is_kept_between_rows_is_a_leak():
    def keeping(x):
        top = np.maximum.accumulate(x.max(1, keepdims=True))
        return np.exp(x - top) / np.exp(x - top).sum(1, keepdims=True)

    assert "rows 0-6 leak into" in verify(keeping, "softmax", sizes=[(8, 4)]).diagnosis


def test_a_missed_row_is_named_although_a_softmax_of_one_element_is_constant():
    def short_grid(x):
        return along("softmax", 1)(x) * (np.arange(len(x)) < 700)[:, None]

    assert "row 700 is missed" in verify(short_grid, "softmax", sizes=None).diagnosis.lower()


def test_the_failing_shape_is_made_small():
    def function(x):
        return x.sum(1) - x[:, -1] * (x.shape[0] > 20 and x.shape[1] > 10)

    assert verify(function, sizes=None).diagnosis.startswith("At shape 21x11, 21 of the 21 rows")


def test_the_picture_has_the_missed_and_the_leaking_elements():
    table = table_of(lambda x: running_over(x.T) - x[4], axis=0, sizes=[(5, 3)])
    figure, cells = answers.strips(table, "sum")
    assert figure.get_suptitle().replace("\n", " ") == (
        "sum: elements are missed within their columns and elements leak into another column's result"
    )
    assert cells[cells.times == 0][["row", "column"]].values.tolist() == [[4, 0], [4, 1], [4, 2]]
    leaks = cells.dropna()[["row", "column", "leaks_into"]].values.tolist()
    assert leaks == [[0, 1, 0], [0, 2, 1], [1, 1, 0], [1, 2, 1]]
    assert answers.has_picture(table) and not answers.has_picture(table_of(lambda x: x.sum(1) + 1))


def test_the_picture_of_a_large_matrix_has_the_part_with_the_fault():
    table = table_of(lambda x: x.sum(1) * (np.arange(len(x)) != 700), sizes=[(1000, 3)])
    figure, cells = answers.strips(table)
    assert figure.get_suptitle() == "Rows are missed"
    assert set(cells.row[cells.times == 0]) == {700} and cells.row.nunique() < 30


ROWS = """
__global__ void rows(const float *x, int columns, int pitch, float *out) {
  const float *row = x + blockIdx.x * pitch;
  if (columns % 4 == 0 && pitch % 4 == 0) {
    for (int i = 0; i < columns / 4; ++i) {
      float4 four = ((const float4 *)row)[i];
      out[blockIdx.x] += four.x + four.y + four.z + four.w;
    }
  } else {
    for (int i = 0; i < columns; ++i) out[blockIdx.x] += row[i];
  }
}"""


def row_sums(prepare, pitch=lambda x: x.shape[1]):
    kernel = redlab.compile_cuda(ROWS)

    def reduction(x):
        x = prepare(x)
        out = np.zeros(len(x), np.float32)
        redlab.check(kernel, len(x), 1, (x, x.shape[1], pitch(x), out))
        return out

    return verify(reduction, sizes=[(4, 16), (5, 7)])


def test_a_function_that_copies_is_right_on_every_view():
    row = row_sums(np.array)
    assert (row.verdict, row.correct) == ("clean", True)
    assert row_sums(np.ndarray.copy).diagnosis == ""


def test_a_function_that_raises_on_a_view_has_refused_it():
    def insist(x):
        assert x.flags.owndata, "no views"
        return x

    row = row_sums(insist)
    assert (row.verdict, row.correct, row.error) == ("clean", True, "")
    assert re.match(
        r"Not tested, as the function refuses a view with gaps.*no views", row.diagnosis
    )


def test_a_function_that_ignores_strides_fails_only_on_views():
    row = row_sums(lambda x: x.copy() if x.flags.c_contiguous else x)
    assert not row.correct
    assert "as a view with gaps between its rows" in row.diagnosis
    assert "Only views fail" in row.diagnosis and "each row starts where the last" in row.diagnosis
    assert "aligned" not in row.diagnosis


def test_a_function_that_assumes_alignment_fails_only_on_an_offset_view():
    row = row_sums(np.ascontiguousarray)
    assert (row.verdict, row.kinds) == ("error", ("misaligned",))
    assert "the function assumes that the first element is aligned." in row.diagnosis


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"axis": 2}, "axis must be 0, 1, -1 or -2"),
        ({"axis": True}, "axis must be"),
        ({"axis": (0, 1)}, "axis must be"),
        ({"sizes": [33]}, "sizes must be a list of shapes"),
        ({"sizes": [(1, 2, 3)]}, "sizes must be a list of shapes"),
        ({"sizes": [(0, 3)]}, "extent must be from 1"),
        ({"sizes": [(2**20, 2**20)]}, "passes the limit of 67,108,864 elements"),
        ({"axis": None}, "a size must be a length, unless axis= is given"),
        ({"op": lambda x: x.sum(0)}, "axis=1 has a result for each of its 3 rows"),
        ({"op": lambda x: x.nothing}, "no answer for any input: it raised AttributeError"),
        ({"op": lambda x: None}, "no answer for any input"),
        ({"executor": 4}, "executor must be a concurrent.futures.Executor"),
    ],
)
def test_bad_input_is_refused_with_its_cause(changes, message):
    with pytest.raises(RedlabError, match=message):
        verify(lambda x: x.sum(1), **changes)

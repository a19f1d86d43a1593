"""Notebook 07 on rows and columns, given sizes, PyTorch functions and reference functions."""

import pytest

from redlab import RedlabError
from redlab.studies.your_kernel.loading import load_version, parse_size
from redlab.studies.your_kernel.versions import VersionParameters

LINES = """
#define KERNEL(name) __global__ void name(const float *x, int rows, int columns, float *out)
template <int extra> KERNEL(column_sums) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= columns) return;
  float total = 0;
  for (int row = 0; row < rows; ++row) total += x[row * columns + column];
  if (extra && column + 1 < columns) total += x[column + 1];
  out[column] = total;
}
KERNEL(row_squares) {
  float total = 0;
  for (int i = threadIdx.x; i < columns; i += blockDim.x)
    total += x[blockIdx.x * columns + i] * x[blockIdx.x * columns + i];
  atomicAdd(&out[blockIdx.x], total);
}
"""
COLUMNS = "f32[rows,columns] i32=rows i32=columns f32[columns]=0"
ROWS = "f32[rows,columns] i32=rows i32=columns f32[rows]=0"
REFERENCES = """
def squares(x):
    return (x * x).sum(axis=1)

def cubes(row):
    return (row**3).sum()
"""
WHOLE_ROWS = '''
import numpy as np
import redlab

kernel = redlab.compile_cuda("""
__global__ void rows(const float *x, float *out) {
  for (int i = threadIdx.x; i < 70; i += blockDim.x) atomicAdd(out, x[blockIdx.x * 70 + i]);
}""")

def reduction(x, block):
    if x.size % 70:
        raise NotImplementedError("whole rows only")
    out = np.zeros(1, np.float32)
    redlab.check(kernel, x.size // 70, block, (x, out))
    return out[0]
'''
PYTORCH = """
import torch
import triton
import triton.language as tl

@triton.jit
def row_max(x, out, columns, OTHER: tl.constexpr):
    offsets = tl.arange(0, 64)
    row = tl.load(x + tl.program_id(0) * columns + offsets, offsets < columns, OTHER)
    tl.store(out + tl.program_id(0), tl.max(row))

def right(x, other=-float("inf")):
    out = x.new_empty(x.shape[0])
    row_max[(x.shape[0],)](x.contiguous(), out, x.shape[1], other)
    return out

def wrong(x: torch.Tensor):
    return right(x, 0.0)
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lines.cu").write_text(LINES)
    (tmp_path / "reference.py").write_text(REFERENCES)
    (tmp_path / "whole.py").write_text(WHOLE_ROWS)
    (tmp_path / "rows.py").write_text(PYTORCH)
    return tmp_path


def test_a_leak_between_columns_is_named_and_drawn_and_the_fix_gets_a_time(notebook, folder):
    shown = notebook(
        file=folder / "lines.cu",
        entry="column_sums<1>",
        second_entry="column_sums<0>",
        arguments=COLUMNS,
        axis="columns",
        shapes="32",
        sizes="3x5; 9x70",
    )
    assert list(shown["outcomes"].outcome) == ["wrong", "passes"]
    assert "of column 1 leaks into the result of column 0" in shown["text"]
    assert "9 × 70 matrix" in shown["text"]
    assert "counts" in shown["charts"]
    assert list(shown["best"].name) == ["column_sums<0>"]


@pytest.mark.parametrize(("function", "outcome"), [("squares", "passes"), ("cubes", "wrong")])
def test_a_cuda_kernel_is_judged_by_a_function_in_another_file(notebook, folder, function, outcome):
    shown = notebook(
        file=folder / "lines.cu",
        entry="row_squares",
        arguments=ROWS,
        axis=1,
        operator=f"reference.py:{function}",
        shapes="32",
        sizes=[[2, 5], [5, 70]],
    )
    assert list(shown["outcomes"].outcome) == [outcome]


@pytest.mark.parametrize("given", [{"size": 700}, {"sizes": "70; 100; 210"}], ids=str)
def test_a_refused_size_is_no_finding(notebook, folder, given):
    shown = notebook(file=folder / "whole.py", shapes="32; 48", **given)
    assert list(shown["outcomes"].outcome) == ["passes", "passes"]
    assert len(shown["best"]) == 1


def test_a_function_that_refuses_every_size_asks_for_sizes(notebook, folder):
    with pytest.raises(RedlabError, match="refuses every input that was tried.*set 'sizes'"):
        notebook(file=folder / "whole.py", shapes="32")


def test_a_pytorch_function_gets_a_cuda_tensor_and_needs_no_block(notebook, folder):
    pytest.importorskip("torch")
    pytest.importorskip("triton")
    shown = notebook(
        file=folder / "rows.py",
        entry="right",
        second_entry="wrong",
        operator="max",
        axis=-1,
        sizes="3x5; 4x64",
    )
    assert list(shown["outcomes"].outcome) == ["passes", "wrong"]
    assert "identity is wrong" in shown["text"]


@pytest.mark.parametrize(
    "sizes",
    [
        "3x33; 64x1000",
        "3 x 33, 64 × 1000",
        "[(3, 33), (64, 1000)]",
        "3, 33; 64, 1000",
        ["3x33", [64, 1000]],
    ],
    ids=str,
)
def test_shapes_are_read_as_people_type_them(folder, sizes):
    source = VersionParameters(folder / "whole.py")
    version = load_version(source, "sum", "float32", axis=1, sizes=sizes)
    assert version.given_sizes == [(3, 33), (64, 1000)]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"axis": 2}, "axis must be 0, 1, -1 or -2"),
        ({"sizes": "33"}, "sizes must have rows and columns"),
        ({"operator": "reference.py"}, "no function named 'reference'; name one of squares, cubes"),
        ({"operator": "absent.py:f"}, "absent.py"),
        ({"operator": "np.nothing"}, "'numpy.nothing' was not found"),
        ({"operator": "np.pi"}, "is not a function"),
        ({"operator": "norm"}, "or name a reference function"),
        ({"arguments": "f32[n] i32=1 i32=1 f32[1]"}, "must describe a matrix"),
        ({"arguments": "f32[4,8] i32=4 i32=8 f32[4]=0"}, "fixed shape needs a 'grid'"),
    ],
    ids=str,
)
def test_a_bad_parameter_is_named(folder, changes, message):
    given = {"operator": "sum", "axis": 1, "arguments": ROWS} | changes
    source = VersionParameters(folder / "lines.cu", "row_squares", given.pop("arguments"))
    with pytest.raises(RedlabError, match=message):
        load_version(source, dtype="float32", **given)


def test_a_timed_matrix_past_the_limit_is_refused():
    with pytest.raises(RedlabError, match="passes the limit"):
        parse_size("100000x100000", axis=0)


def test_the_examples_take_no_axis(notebook):
    with pytest.raises(RedlabError, match="'axis' needs a 'file'"):
        notebook(axis=1)

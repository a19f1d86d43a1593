"""The tables of `sweep`, `verify` and `compare` are one kind of table, and every chart takes it."""

import itertools

import numpy as np
import pandas as pd
import pytest

import redlab
from redlab.runtime.shape_table import COLUMNS, block_label, in_shape_order
from redlab.views import answers, charts, page

TREE = """
__global__ void tree(const float *x, int n, float *out) {
  __shared__ float s[1024];
  int t = threadIdx.y * blockDim.x + threadIdx.x, size = blockDim.x * blockDim.y;
  s[t] = 0;
  for (int i = t; i < n; i += size) s[t] += x[i];
  for (int gap = size / 2; gap > 0; gap /= 2) {
    __syncthreads();
    if (t < gap) s[t] += s[t + gap];
  }
  if (t == 0) *out = s[0];
}"""
KINDS = ["sweep", "verify", "compare"]


@pytest.fixture(scope="module")
def tables():
    """The same blocks in three spellings. The tree is wrong at 96, and 2048 cannot be launched."""
    tree = redlab.compile_cuda(TREE)

    def reduction(x, block):
        out = np.zeros(1, np.float32)
        redlab.check(tree, 1, block, (x, x.size, out))
        return out[0]

    x = np.ones(100, np.float32)
    return {
        "sweep": redlab.sweep(
            tree,
            [(64, 1, 1), 96, (32, 2, 1), 2048],
            lambda grid, block: (x, x.size, np.zeros(1, np.float32)),
            expected=lambda x, n, out: out[0] == n,
        ),
        "verify": redlab.verify(reduction, blocks=[64, (96,), (32, 2), (2048, 1)], sizes=[100]),
        "compare": redlab.compare(
            {"tree": reduction}, x, blocks=[np.int64(64), (96, 1), [32, 2], 2048]
        ),
    }


@pytest.mark.parametrize("kind", KINDS)
def test_each_table_has_the_same_columns_with_the_same_values(tables, kind):
    table = tables[kind]
    assert tuple(table.columns.drop("name", errors="ignore")[: len(COLUMNS)]) == COLUMNS
    assert list(table.block) == [64, 96, (32, 2), 2048]
    assert list(table.threads) == [64, 96, 64, 2048]
    assert list(table.verdict) == ["clean", "clean", "clean", "failed"]
    assert list(table.correct) == ([None] * 4 if kind == "compare" else [True, False, True, False])
    assert list(table.error[:3]) == ["", "", ""]
    assert table.error[3].endswith("must be from 1 to 1024, not 2048")


@pytest.mark.parametrize(("left", "right"), list(itertools.permutations(KINDS, 2)))
@pytest.mark.parametrize("how", ["inner", "left", "outer"])
def test_any_two_tables_join_on_block(tables, left, right, how):
    joined = tables[left].merge(tables[right], on="block", how=how)
    assert len(joined) == 4
    assert list(joined.threads_x) == list(joined.threads_y)


def test_sizes_and_shapes_sort_and_group_together(tables):
    table = tables["sweep"]
    assert list(table.sort_values("block").block) == [64, 96, 2048, (32, 2)]
    assert list(table.groupby("block").threads.sum()) == [64, 96, 2048, 64]
    assert list(table.threads[table.block == (32, 2)]) == [64]
    own = pd.DataFrame({"block": [(32, 2), 96], "note": ["square", "odd"]})
    assert list(table.merge(own, on="block").note) == ["odd", "square"]


def test_a_table_of_sizes_joins_one_of_shapes(tables):
    sizes = tables["sweep"].iloc[:2]
    shapes = tables["verify"].iloc[2:3]
    assert sizes.merge(shapes, on="block").empty


DRAWINGS = {
    "shape_map": lambda given: charts.shape_map(given, "title"),
    "cost": lambda given: charts.cost(given, "sum"),
    "times": lambda given: answers.times(given, "sum"),
}


@pytest.mark.parametrize("draw", DRAWINGS)
@pytest.mark.parametrize("kind", [*KINDS, "all"])
def test_every_chart_takes_any_table(tables, draw, kind):
    figure, drawn = DRAWINGS[draw](tables if kind == "all" else tables[kind])
    assert list(drawn.block) == [64, 96, (32, 2), 2048] * (3 if kind == "all" else 1)
    labels = [label.get_text() for label in figure.axes[-1].get_xticklabels()]
    assert labels == ["64", "96", "2048", "32x2"]


@pytest.mark.parametrize("kind", KINDS)
def test_lines_and_the_page_take_any_table(tables, kind, capsys):
    figure, _ = charts.lines(tables[kind], "block", "name", {"threads": "threads"}, "title")
    assert list(figure.axes[0].lines[0].get_ydata()) == [64, 96, 2048, 64]
    page.affected(tables[kind], tables[kind])
    assert "1 of 4 block shapes affected: 2048" in capsys.readouterr().out


def test_a_chart_says_so_if_the_table_lacks_what_it_draws(tables):
    assert "no shape has a count" in charts.cost(tables["verify"], "sum")[0].get_suptitle()
    assert "no shape is clean, right and" in answers.times(tables["sweep"], "sum")[0].get_suptitle()


def test_a_block_that_is_no_shape_is_kept_as_a_label():
    settings = [None, "wide", {"num_warps": 4}, 32]
    table = redlab.compare({"host": lambda x, block: x.sum()}, np.ones(1), blocks=settings)
    assert list(table.block) == [None, "wide", "{'num_warps': 4}", 32]
    assert list(table.threads.isna()) == [True, True, True, False]
    figure, _ = charts.shape_map(table, "title")
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()][:2] == ["32", "None"]


@pytest.mark.parametrize(
    ("given", "label"),
    [
        ((1, 1, 1), 1),
        ((8, 1, 4), (8, 1, 4)),
        (np.array([32, 3, 1]), (32, 3)),
        ((1, 2, 3, 4), (1, 2, 3, 4)),
        (64.5, 64.5),
    ],
)
def test_a_label_is_the_shortest_spelling(given, label):
    assert block_label(given) == label


def test_shapes_are_ordered_by_dimensions_and_then_by_size():
    blocks = ["tuned", (2, 2, 2), (32, 3), 128, (8, 2, 1), (128, 1, 1), 32]
    assert in_shape_order(blocks) == [32, 128, (8, 2), (32, 3), (2, 2, 2), "tuned"]

import pytest

from redlab.compilers.brackets import IN_MLIR_TYPES, items_of, up_to


@pytest.mark.parametrize(
    ("text", "wanted"),
    [("f(a(1), b[2]) + (c)", "a(1), b[2]"), ("f(p->n < 3) + c", "p->n < 3"), ("f(a(1)", "a(1)")],
)
def test_text_ends_at_the_first_mark_outside_brackets(text, wanted):
    assert up_to(text, 2, ")") == wanted


def test_angle_brackets_nest_only_in_mlir_where_an_arrow_closes_none():
    memref = "%a: memref<4xf32, affine_map<(i) -> (i)>, 3> {x, y}"
    assert items_of(f"{memref}, %b: i1", IN_MLIR_TYPES) == [memref, "%b: i1"]
    assert items_of("a < b, c(1, 2) > d") == ["a < b", "c(1, 2) > d"]

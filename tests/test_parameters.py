import pytest

from redlab import RedlabError
from redlab.parameters import parse_integer, parse_name, parse_shapes


@pytest.mark.parametrize(
    ("typed", "shapes"),
    [
        (96, [(96, 1, 1)]),
        ("96", [(96, 1, 1)]),
        *(
            (form, [(32, 3, 1)])
            for form in ("32x3", "32 X 3", "32, 3", "[32, 3]", "(32, 3)", [32, 3], [[32, 3]])
        ),
        *(
            (form, [(1, 1, 1), (2, 1, 1), (3, 1, 1)])
            for form in ("1-3", "1..3", "range(1, 4)", range(1, 4), "1 2 3")
        ),
        *((form, [(32, 1, 1), (64, 1, 1)]) for form in ("32-64:32", "32, 64", [32, 64], "32; 64")),
        *(
            (form, [(96, 1, 1), (32, 3, 1)])
            for form in ("96, 32x3", [96, "32, 3"], "[96, [32, 3]]", "96; 32, 3")
        ),
    ],
)
def test_shapes(typed, shapes):
    assert parse_shapes(typed) == shapes


@pytest.mark.parametrize(
    "typed", ["", "x", "32x", 0, 2048, "64x64", "5-1", "1-99999999999", None, 1.5, [], True]
)
def test_bad_shapes(typed):
    with pytest.raises(RedlabError):
        parse_shapes(typed)


def test_names_and_numbers():
    assert [
        parse_name(name, "dtype", ["float32"]) for name in ("Float32", " F32", "np.float32")
    ] == ["float32"] * 3
    assert [parse_integer(n, "size") for n in ("2**10", "2^10", "1_024", 1024.0)] == [1024] * 4

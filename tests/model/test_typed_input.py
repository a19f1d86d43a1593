import pytest
from hypothesis import given
from hypothesis import strategies as st

from redlab import RedlabError
from redlab.model.typed_input import parse_dimensions, parse_integer, parse_name, parse_shapes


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
def test_each_form_gives_its_shapes(typed, shapes):
    assert parse_shapes(typed) == shapes


@pytest.mark.parametrize(
    "typed", ["", "x", "32x", 0, 2048, "64x64", "5-1", "1-99999999999", None, 1.5, [], True]
)
def test_what_holds_no_valid_shape_is_refused(typed):
    with pytest.raises(RedlabError):
        parse_shapes(typed)


def test_names_and_integers_may_be_spelled_loosely():
    assert [
        parse_name(name, "dtype", ["float32"]) for name in ("Float32", " F32", "np.float32")
    ] == ["float32"] * 3
    assert [parse_integer(n, "size") for n in ("2**10", "2^10", "1_024", 1024.0)] == [1024] * 4


@pytest.mark.parametrize(
    "typed", ["1,024", "1 024", "1'024", "1\u202f024", "1_024", "01024", "0x400", "2**10", "1024.0"]
)
def test_one_number_in_many_spellings(typed):
    assert parse_integer(typed, "size") == 1024
    assert parse_dimensions(typed) == (1024,)
    assert parse_shapes(typed) == [(1024, 1, 1)]


@pytest.mark.parametrize(
    ("typed", "shapes"),
    [
        *((form, [(2, 128, 1)]) for form in ("2, 128", "2 ,128", "[2,128]", "(2,128)", "2x128")),
        ("64; 2, 128", [(64, 1, 1), (2, 128, 1)]),
        ("[64, [2,128]]", [(64, 1, 1), (2, 128, 1)]),
        ("64,128,256", [(64, 1, 1), (128, 1, 1), (256, 1, 1)]),
    ],
)
def test_commas_that_can_only_separate_are_accepted(typed, shapes):
    assert parse_shapes(typed) == shapes


def test_an_ambiguous_comma_among_several_shapes_is_refused():
    with pytest.raises(RedlabError, match="2128 for one size, or 2x128"):
        parse_shapes("64; 2,128")


def test_thousands_are_joined_among_other_numbers():
    assert parse_dimensions("1,048,576 x 2") == (1048576, 2)
    assert parse_dimensions("(4,256)") == (4, 256) and parse_integer("4,256", "size") == 4256
    for typed in ("512, 1,024", "512-1,024:512"):
        assert parse_shapes(typed) == [(512, 1, 1), (1024, 1, 1)]


@pytest.mark.parametrize(
    ("typed", "problem"),
    [
        ("2,1,024", "cannot tell where each number"),
        ("1.000", "ambiguous"),
        ("1,536", "write 1536 for one size, or 1x536"),
        ("32:32", "cannot read"),
        pytest.param("9" * 5000, "cannot read", id="5000 digits"),
    ],
)
def test_ambiguous_numbers_are_refused(typed, problem):
    for parse in (parse_dimensions, parse_shapes):
        with pytest.raises(RedlabError, match=problem):
            parse(typed)


@pytest.mark.parametrize("typed", ["2025-01-31", "4*8", "1.5", "2**65", "1__0", "1j", "inf", ""])
def test_what_is_not_one_integer_is_refused(typed):
    with pytest.raises(RedlabError, match="size must be an integer"):
        parse_integer(typed, "size")


@given(
    st.integers(1, 2**40), st.sampled_from(["{}", "0{}", "{:#x}", "{:_}", "{:,}", " +{} ", "{}.0"])
)
def test_an_integer_is_read_back_however_python_formats_it(number, form):
    assert parse_integer(form.format(number), "size") == number

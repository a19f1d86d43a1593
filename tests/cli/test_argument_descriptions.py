"""Arguments as they are described on the command line."""

import numpy as np
import pytest

import redlab
from redlab.inputs.argument_descriptions import DescribedLaunch, make_arguments, split_arguments


def argument(text):
    return make_arguments([text], (2, 1, 1), (32, 1, 1))[0]


@pytest.mark.parametrize(
    ("sizes", "shape"),
    [
        *((form, (1000,)) for form in ("1,000", "1 000", "1_000", "1e3", "10^3", "01000")),
        *(
            (form, (4, 256))
            for form in ("4,warps*256", "4, 256", "4x256", "4 X 256", "4×256", "4x8*threads")
        ),
        ("0x40", (64,)),
        ("16,32", (16, 32)),
        ("2,16,384", (2, 16, 384)),
        ("1024,128", (1024, 128)),
        ("2, 1,024", (2, 1024)),
        ("1,000*blocks", (2000,)),
    ],
)
def test_each_spelling_of_sizes_gives_its_shape(sizes, shape):
    assert argument(f"f32[{sizes}]").shape == shape


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("f32[2,1,024]", "cannot tell where each number"),
        ("f32[4,256]", "write 4256 for one size, or 4x256"),
        ("f32[4 256]", "write 4256 for one size, or 4x256"),
        ("f32[16,384, 2]", "write 16384 for one size, or 16x384"),
        ("{f32[4], i32=16,384}", "write 16384 for one number"),
        ("f32[1.000]", "point in 1.000 is ambiguous"),
        ("f32[2.5]", "a size must be an integer"),
        ("1,000", "comma in '1,000' is ambiguous"),
        ("f32[4]=0,5", "comma in '0,5' is ambiguous"),
        ("((((9**64)**64)**64)**64)**64", "cannot read"),
    ],
)
def test_ambiguous_or_invalid_numbers_are_refused(text, problem):
    with pytest.raises(redlab.RedlabError, match=problem):
        argument(text)


def test_scalars_are_read_and_a_comma_of_thousands_splits_none():
    assert [argument(text) for text in ("064", "i32=0x40", "0.05", "1e-05")] == [64, 64, 0.05, 1e-5]
    assert split_arguments("f32[4],7,1,000") == ["f32[4]", "7", "1,000"]


@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
@pytest.mark.parametrize("order", "CF")
def test_a_saved_array_reaches_a_pointer_in_c_order(order, dtype, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(6).reshape(2, 3).astype(dtype, order=order))
    kernel = redlab.compile_cuda('__global__ void k(int *x) { printf("%d", x[1]++); }')
    launch = DescribedLaunch(kernel, [str(tmp_path / "x.npy")], 1, "16,384")
    assert [launch.check((1, 1, 1)).output for _ in range(2)] == ["1", "1"]


@pytest.mark.parametrize("keep", [0, 3, -1])
def test_a_damaged_array_is_refused(keep, tmp_path):
    file = tmp_path / "x.npy"
    np.save(file, np.arange(6))
    file.write_bytes(file.read_bytes()[:keep])
    with pytest.raises(redlab.RedlabError, match="x.npy"):
        argument(str(file))

"""An undefined value may be stored to global memory only where a declared type has padding."""

import numpy as np
import pytest

import redlab
from tests.support import found

TYPES = """struct Pair { char tag; float value; };
    struct Full { int count; float value; };
    union Either { char small; int large; };"""
HALF_WRITTEN = """__shared__ {0} row[64]; int t = threadIdx.x;
    if (t < 32) row[t] = {{}};
    __syncthreads();"""


def check(source, *args, **options):
    return redlab.check(redlab.compile_cuda(TYPES + source), 1, 64, args, **options)


@pytest.mark.parametrize(
    "name", ["unsigned char", "char", "uchar4", "short", "float", "double", "Full", "Pair"]
)
@pytest.mark.parametrize("place", ["out", "kept"])
def test_a_value_that_was_never_written_is_an_error_wherever_it_goes(name, place):
    source = f"""__device__ {name} kept[64];
        __global__ void k({name} *out) {{ {HALF_WRITTEN.format(name)} {place}[t] = row[63 - t]; }}"""
    assert found(check(source, np.zeros(512, "u1"))) == [("uninitialized", "error")]


@pytest.mark.parametrize(
    ("name", "fill"),
    [("Pair", "row[t].tag = 1; row[t].value = t;"), ("Either", "row[t].small = 1;")],
)
@pytest.mark.parametrize("place", ["out", "kept", "(({} *)bytes)"])
def test_padding_and_the_rest_of_a_union_may_be_copied(name, fill, place):
    source = f"""__device__ {name} kept[64];
        __global__ void k({name} *out, char *bytes) {{
          __shared__ {name} row[64]; int t = threadIdx.x;
          {fill} __syncthreads(); {place.format(name)}[t] = row[63 - t];
        }}"""
    args = np.zeros((2, 512), "u1")
    report = check(source, *args)
    assert not report.findings and set(report.excused) == {"padding"}
    assert check(source, *args, strict=True).kinds == ["uninitialized"]


@pytest.mark.parametrize("place", ["out", "kept"])
def test_a_member_that_was_left_out_is_no_padding(place):
    source = f"""__device__ Pair kept[64];
        __global__ void k(Pair *out) {{
          __shared__ Pair row[64]; int t = threadIdx.x;
          row[t].value = t; __syncthreads(); {place}[t] = row[63 - t];
        }}"""
    assert found(check(source, np.zeros(512, "u1"))) == [("uninitialized", "error")]


def test_one_missing_pixel_in_a_word_is_an_error():
    source = """__global__ void k(unsigned char *image) {
          __shared__ __align__(4) unsigned char row[256]; int t = threadIdx.x;
          for (int i = t; i < 255; i += 64) row[i] = i;
          __syncthreads(); ((unsigned *)image)[t] = ((unsigned *)row)[t];
        }"""
    assert found(check(source, np.zeros(256, "u1"))) == [("uninitialized", "error")]

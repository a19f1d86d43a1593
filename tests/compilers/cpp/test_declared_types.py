"""Findings count elements and name members as the C++ source does."""

import pickle

import ml_dtypes
import numpy as np
import pytest

import redlab
from redlab.compilers.c_language.cpp_declarations import shape_of_array

SOURCE = """
#define COUNT 8
struct Pair { float value; int index; };
struct Base { double weight; };
struct Node : Base { short links[2][3]; union { int i; char c[4]; }; };
union Bits { int words[4]; };
__device__ Pair table[4][3];
namespace { __constant__ Node nodes[2] = {}; }
__device__ Bits bits;
__device__ Node root;
#define KERNEL(name) __global__ void name(int *out, int i)
KERNEL(shared) { __shared__ Pair s[COUNT]; s[i].index = 1; __syncthreads(); *out = s[*out].index; }
KERNEL(scoped) {
  if (i < 0) { __shared__ char4 t[5]; t[-i].x = 1; __syncthreads(); *out = t[*out].x; }
  else { __shared__ Pair t[3]; t[i].value = 1; __syncthreads(); *out = t[*out].value; }
}
KERNEL(global) { table[i][1].value = 1; }
KERNEL(constant) { *out = nodes[i].links[1][2]; }
KERNEL(dynamic) { extern __shared__ Pair d[]; d[i].index = 1; }
KERNEL(carved) { extern __shared__ char raw[]; ((int *)raw)[i] = 1; }
KERNEL(tile) { __shared__ float t2[4][5]; t2[i][2] = 1; __syncthreads(); *out = t2[0][*out]; }
template <int N> __device__ __forceinline__ void helper(int *out, int i) {
  static __shared__ Pair h[2 * N]; h[i].index = 1; __syncthreads(); *out = h[*out].index;
}
extern "C" KERNEL(through_helper) { helper<3>(out, i); }
__shared__ Pair outer[7];
KERNEL(file_scope) { outer[i].index = 1; __syncthreads(); *out = outer[*out].index; }
KERNEL(single) { root.links[1][i] = threadIdx.x; }
KERNEL(whole_union) { bits.words[i] = 1; }
"""


def message(kernel, index):
    report = redlab.check(kernel, 1, 1, (np.zeros(1, np.int32), index), shared_bytes=24)
    return next(f.message for f in report.findings if f.kind == "out-of-bounds")


@pytest.mark.parametrize(
    ("entry", "index", "words"),
    [
        ("shared", 8, "shared s[8].index lies outside its 8 elements"),
        ("shared", -1, "shared s[-1].index lies outside its 8 elements"),
        ("scoped", -5, "t[5].x lies outside its 5 elements"),
        ("scoped", 3, "t[3].value lies outside its 3 elements"),
        ("global", 4, "global table[4, 1].value lies outside its shape (4, 3)"),
        ("constant", 2, "constant nodes[2].links[1][2] lies outside its 2 elements"),
        ("dynamic", 3, "d[3].index lies outside its 3 elements"),
        ("carved", 6, "raw[6] lies outside its 6 elements"),
        ("tile", 4, "t2[4, 2] lies outside its shape (4, 5)"),
        ("through_helper", 6, "h[6].index lies outside its 6 elements"),
        ("file_scope", 7, "outer[7].index lies outside its 7 elements"),
        ("whole_union", 4, "bits[4] lies outside its 4 elements"),
    ],
)
@pytest.mark.parametrize("host", ["", "#include <stdio.h>"], ids=["nvrtc", "nvcc"])
def test_a_finding_names_the_element_as_the_source_declares_it(
    entry, index, words, host, monkeypatch
):
    if not host:
        monkeypatch.setenv("PATH", "")
    kernel = redlab.compile_cuda(host + SOURCE, entry)
    assert words in message(pickle.loads(pickle.dumps(kernel)), index)


def test_loaded_ptx_gets_its_types_from_its_source_or_its_debug_information(tmp_path):
    path = tmp_path / "k.cu"
    path.write_text(f"#include <stdio.h>{SOURCE}")
    optimised, debug = (redlab.compile_cuda(path, "shared", options=o).ptx for o in ("", "-G"))
    assert "s[8] + 4 bytes lies outside its 8 elements" in message(
        redlab.load_ptx(optimised, "shared"), 8
    )
    path.unlink()
    assert "s[8].index lies outside its 8 elements" in message(redlab.load_ptx(debug, "shared"), 8)
    cut_short = debug[: debug.index(".debug_info") + 2000].rpartition("\n")[0] + "\n}\n"
    for text in (optimised, cut_short):
        kernel = redlab.load_ptx(text, "shared")
        kernel.uses_assembler = False
        assert "s[17] lies outside its 16 elements" in message(kernel, 8)


def test_a_struct_that_is_no_array_is_named_without_an_index():
    report = redlab.check(redlab.compile_cuda(SOURCE, "single"), 1, 2, (None, 2))
    assert report.findings[0].message.endswith("global root.links[1][2]")


def test_a_finding_is_still_made_after_the_headers_are_deleted(tmp_path):
    (tmp_path / "all.h").write_text(SOURCE)
    kernel = redlab.compile_cuda('#include "all.h"\n', "shared", options=["-I", tmp_path])
    (tmp_path / "all.h").unlink()
    assert "lies outside" in message(kernel, 8)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("constexpr int N = 4;\n__shared__ __align__(16) P other[2], s[N][33];", (4, 33)),
        ("#ifndef N\n#define N 4\n#endif\n__shared__ P s[N];", None),
        ("#define N 64 / 2\n__shared__ P s[N];", None),
        ("template <int N = 4> __global__ void k() { __shared__ P s[N]; }", None),
        ("__shared__ P s[4]; __shared__ P s[8];", None),
    ],
)
def test_only_certain_shapes_are_read_from_text(text, shape):
    assert shape_of_array(text, "s") == shape


def test_narrow_floats_are_shown_as_numbers():
    source = "__global__ void k(short *out, const short *x) { *out = x[threadIdx.x]; }"
    x = np.array([1.5, 2.5], ml_dtypes.bfloat16)
    report = redlab.check(redlab.compile_cuda(source), 1, 2, (np.zeros_like(x), x))
    assert "lane 0 stores 1.5; lane 1 stores 2.5" in str(report)
    assert redlab.Report.from_json(report.to_json()).findings[0].sites[0].value == 1.5

"""An argument that its parameter would misread is refused, and what can be meant is not."""

import pickle

import ml_dtypes
import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.cli import main
from redlab.compilers.cpp import front_end
from redlab.errors import RedlabError

PRELUDE = """
#include <cuda_bf16.h>
#include <cuda_fp16.h>
typedef unsigned long long size_type;
typedef float real;
template <class T> struct Traits { using type = T; };
enum Flags : unsigned { LAST = 1u << 31 };
struct Point { float x, y, z; };
struct Pair { int key; double value; };
struct Span { const float *data; unsigned length; };
struct Node { Node *next; float *values; };
struct Either { union { int i; float f; }; float *out; };
__global__ void use(Point *p, Pair *q, Span *s) { p->x = q->key + s->length; }
"""
TWICE = """
__global__ void twice(const float *x, float *y, int n) {
  int t = threadIdx.x;
  if (t <= n) y[t] = 2 * x[t];
}"""
PAIR = [("key", "i4"), ("value", "f8")]


def zeros(dtype, shape=4):
    return np.zeros(shape, dtype)


def launch(parameter, value, linkage=""):
    kernel = redlab.compile_cuda(f"{PRELUDE} {linkage} __global__ void k({parameter}) {{}}", "k")
    return redlab.check(kernel, 1, 1, (value,))


def test_a_float64_array_cannot_hide_an_overrun_of_float32_elements():
    kernel = redlab.compile_cuda(TWICE)
    assert redlab.check(kernel, 1, 32, (zeros("f4", 16), zeros("f4", 16), 16)).kinds == [
        "out-of-bounds"
    ]
    y = np.ones(16, "f4")
    with pytest.raises(RedlabError, match=r"x points to float32, not float64; .*\.astype"):
        redlab.check(kernel, 1, 32, (np.ones(16), y, 16))
    assert (y == 1).all()


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
@pytest.mark.parametrize(
    ("parameter", "value", "message"),
    [
        ("const int *__restrict__ a", zeros("i8"), "a points to int32, not int64"),
        ("int a[]", zeros("f4"), "int32, not float32"),
        ("double (*a)[2]", zeros("f4", (2, 2)), "float64, not float32"),
        ("size_type *a", zeros("c8"), "uint64, not complex64"),
        ("real *a", zeros("f8"), "float32, not float64"),
        ("unsigned *a", zeros("i2"), "uint32, not int16"),
        ("bool *a", zeros("i4"), "bool, not int32"),
        ("int *a", zeros("?"), "int32, not bool"),
        ("__nv_bfloat16 *a", zeros("f2"), "bfloat16, not float16"),
        ("float4 *a", zeros("f8"), "structs of float32, not float64"),
        ("__half2 *a", zeros("f4"), "structs of float16, not float32"),
        ("Point *a", zeros("f8", 3), "structs of float32, not float64"),
        ("Pair *a", zeros(PAIR), "values of 16 bytes, not records of 12; .*align=True"),
        ("Pair *a", zeros("i8,f8"), "int32 at byte 0, not the record's int64 f0"),
        ("float *a", zeros(">f4"), "wrong byte order"),
        ("Point *a", zeros([("xyz", ">f4", 3)]), "wrong byte order"),
        ("float *a", zeros("f4", (2, 3)).T, "transposed; .*ascontiguousarray"),
        ("void *a", zeros("f4", (4, 6)).T[::2], "transposed"),
        ("float *a", zeros("f4")[::-1], "reversed"),
        ("float *a", 4, "must be a pointer, not int"),
        ("float *a", [zeros("f4")], r"a\[0\] must be float32, not a pointer"),
        ("double **a", zeros("f8", (2, 2)), "pointers, not float64; pass a list"),
        ("float *const *a", [zeros("f4"), zeros("f8")], r"a\[1\] points to float32"),
        ("int a", 2**31, "a is int32, which 2147483648 does not fit"),
        ("int a", np.uint32(2**31), "does not fit"),
        ("unsigned int a", np.int64(-1), "uint32, which -1 does not fit; .* or 4294967295"),
        ("size_type a", -1, "uint64, which -1"),
        ("signed char a", 128, "int8, which 128"),
        ("bool a", 2, "bool, which 2"),
        pytest.param("double a", 10**400, "float64, which its integer does not fit", id="huge"),
        ("double2 *a", zeros("c8"), "not complex64; .*complex128"),
        ("int a", 2.0, "must be int32, not float"),
        ("short a", np.float16(2), "must be int16, not float16"),
        ("long long a", zeros("f4"), "must be int64, not an array"),
        ("Span a", (zeros("f8"), np.uint32(4)), "a.data points to float32, not float64"),
        ("Span a", (zeros("f4"), np.int32(-4)), "a.length is uint32, which -4"),
        ("Span a", (zeros("f4", (2, 2)).T, np.int32(4)), "a.data .* transposed"),
        ("Span *a", [(zeros("f8"), np.uint32(4))], r"a\[0\].data points to float32"),
        ("Node a", ([(None, zeros("f8"))], None), r"a.next\[0\].values points to float32"),
        ("Either a", (np.int32(0), zeros("f8")), "a.out points to float32"),
        ("Pair a", zeros("f8,f8")[0], "int32 at byte 0, not the record's float64"),
    ],
)
def test_a_value_that_its_parameter_would_misread_is_refused(parameter, value, message, linkage):
    with pytest.raises(RedlabError, match=message):
        launch(parameter, value, linkage)


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
@pytest.mark.parametrize(
    ("parameter", "values"),
    [
        ("void *a", [zeros("f8"), [zeros("f4")], None, 0]),
        ("const unsigned char *a", [zeros("f8")]),
        ("float *a", [zeros("u1"), zeros("c8"), zeros("f4,f4"), zeros("f4", (4, 6))[::2, 1:4]]),
        ("float *a", [zeros("f4", (1, 3)).T, np.broadcast_to(zeros("f4"), (3, 4))]),
        ("unsigned *a", [zeros("i4"), zeros("f2"), zeros("u2")]),
        ("__nv_bfloat16 *a", [zeros(ml_dtypes.bfloat16), zeros("u2")]),
        ("float4 *a", [zeros("f4"), zeros("f2", 8), zeros("c8")]),
        ("uint4 *a", [zeros("f8")]),
        ("__half2 *a", [zeros("f2"), zeros("u4")]),
        ("Point *a", [zeros("f4", (2, 3)), zeros("f4,f4,f4")]),
        ("Pair *a", [zeros(np.dtype(PAIR, align=True)), zeros("i8")]),
        ("float **a", [zeros("u8"), [None, zeros("f4")]]),
        ("long long *a", [[zeros("f4")]]),
        ("size_type a", [zeros("f4"), 2**64 - 1]),
        ("int a", [-(2**31), np.int64(2**31 - 1), True]),
        ("char a", [-1, 200]),
        ("Flags a", [2**31]),
        ("__half a", [1, 0.5]),
    ],
)
def test_a_value_that_its_parameter_can_mean_is_accepted(parameter, values, linkage):
    for value in values:
        assert launch(parameter, value, linkage).verdict == "clean"


@pytest.mark.parametrize("parameter", ["T *a", "typename Traits<T>::type *a"])
def test_a_template_instance_checks_the_type_that_it_was_made_for(parameter):
    source = f"{PRELUDE} template <class T> __global__ void k({parameter}) {{}}"
    kernel = redlab.compile_cuda(source, "k<double>")
    redlab.check(kernel, 1, 1, (zeros("f8"),)).require_clean()
    with pytest.raises(RedlabError, match="a points to float64, not float32"):
        redlab.check(kernel, 1, 1, (zeros("f4"),))


@pytest.mark.parametrize(
    ("start", "options"), [("#define half double\n", ""), ("", "-Dhalf=double")]
)
def test_a_macro_may_change_what_a_type_means(start, options):
    source = TWICE.replace("float", "half")
    kernel = redlab.compile_cuda(f'{start}extern "C" {source}', options=options)
    y = zeros("f8")
    redlab.check(kernel, 1, 4, (np.ones(4), y, 3)).require_clean()
    assert (y == 2).all()


@pytest.mark.parametrize("linkage", ["", 'extern "C"'])
def test_plain_types_take_no_debug_build(linkage, monkeypatch):
    monkeypatch.setattr(front_end, "_types", lambda *_: pytest.fail("it compiled again"))
    kernel = redlab.compile_cuda(f"__device__ int calls; {linkage} {TWICE}")
    args = zeros("f4"), zeros("f4"), -1
    redlab.check(kernel, 1, 4, args, symbols={"calls": 3}).require_clean()


def test_a_type_that_points_to_itself_survives_pickling():
    kernel = redlab.compile_cuda(f"{PRELUDE} __global__ void k(Node a) {{}}", "k")
    redlab.check(kernel, 1, 1, ((None, None),))
    with pytest.raises(RedlabError, match="values points to float32"):
        redlab.check(pickle.loads(pickle.dumps(kernel)), 1, 1, (([(None, zeros("f8"))], None),))


def test_loaded_ptx_is_checked_where_it_says_its_types():
    args = zeros("f8"), zeros("f4"), 3
    in_c = redlab.compile_cuda(f'extern "C" {TWICE}')
    debug = redlab.compile_cuda(f'extern "C" {TWICE}', options="-G")
    for typed in (redlab.compile_cuda(TWICE), debug):
        with pytest.raises(RedlabError, match="arg0 points to float32, not float64"):
            redlab.check(redlab.load_ptx(typed.ptx), 1, 4, args)
    redlab.check(redlab.load_ptx(in_c.ptx), 1, 4, args).require_clean()


def test_an_integer_becomes_a_float_where_ptx_says_only_bits():
    source = "__global__ void k(float a, float *out) { *out = a; }"
    ptx = redlab.compile_cuda(source).ptx.replace(".param .f32 _Z", ".param .b32 _Z")
    assert ".param .b32" in ptx
    out = zeros("f4")
    redlab.check(redlab.load_ptx(ptx), 1, 1, (2, out))
    assert out[0] == 2


@pytest.mark.parametrize(
    ("symbols", "message"),
    [
        ({"count": -1}, "count holds uint32, which -1 does not fit"),
        ({"shift": np.uint32(2**31)}, "shift holds int32, which 2147483648"),
        ({"shift": np.float32(1)}, "shift holds int32, not float32"),
        ({"points": zeros("f8", 3)}, "structs of float32, not float64"),
        ({"rows": [zeros("f8")]}, r"rows\[0\] points to float32, not float64"),
        ({"row": [zeros("f8")]}, r"row\[0\] points to float32, not float64"),
        ({"span": (zeros("i4"), np.uint32(1))}, "span.data points to float32, not int32"),
    ],
)
def test_a_value_that_its_symbol_would_misread_is_refused(symbols, message):
    kernel = redlab.compile_cuda(
        f"""{PRELUDE}
        __device__ unsigned count; __device__ int shift; __device__ float *rows[2], *row;
        __constant__ Point points[2]; __constant__ Span span;
        __global__ void k() {{}}""",
        "k",
    )
    with pytest.raises(RedlabError, match=message):
        redlab.check(kernel, 1, 1, (), symbols=symbols)


def test_sweep_estimate_and_the_command_line_check_types_too(tmp_path, capsys):
    (tmp_path / "k.cu").write_text(TWICE)
    kernel = redlab.compile_cuda(tmp_path / "k.cu")
    args = zeros("f8"), zeros("f4"), 3
    table = redlab.sweep(kernel, [4], lambda grid, block: args)
    assert table.verdict[0] == "failed" and "not float64" in table.error[0]
    with pytest.raises(RedlabError, match="not float64"):
        redlab.estimate(kernel, 1, 4, args)
    assert main(["check", str(tmp_path / "k.cu"), "-a", "f64[n]", "-a", "f32[n]", "-a", "3"]) == 2
    assert "x points to float32, not float64" in capsys.readouterr().err


def test_a_transposed_tensor_is_refused():
    torch = pytest.importorskip("torch")
    with pytest.raises(RedlabError, match=r"transposed; .*\.contiguous\(\)"):
        launch("float *a", torch.zeros(2, 3).t())


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ((zeros("f4"), 2**32), "n is int32, which 4294967296 does not fit"),
        ((zeros("f8"), 1), "float64"),
        ((zeros("f4", (2, 2)), 1), r"float32, 1d?, .?C"),
    ],
)
@pytest.mark.filterwarnings("ignore::numba.cuda.core.errors.NumbaPerformanceWarning")
def test_arguments_must_fit_the_explicit_signature_of_a_numba_kernel(args, message):
    with redlab.checking():

        @cuda.jit("void(float32[::1], int32)")
        def fill(x, n):
            x[0] = n

        with pytest.raises(RedlabError, match=message):
            fill[1, 1](*args)
    with pytest.raises(RedlabError, match=message):
        redlab.check(fill, 1, 1, args)


@pytest.mark.filterwarnings("ignore::numba.cuda.core.errors.NumbaPerformanceWarning")
def test_only_a_whole_numba_program_may_pass_a_bit_pattern():
    x = zeros("i4")
    with redlab.checking():

        @cuda.jit("void(int32[::1], int32)")
        def fill(x, n):
            x[0] = n

        fill[1, 1](x, 0xFFFFFFFF)
    assert x[0] == -1
    with pytest.raises(RedlabError, match="does not fit; .* or -1 for the same low bits"):
        redlab.check(fill, 1, 1, (x, 0xFFFFFFFF))


def test_arguments_must_fit_the_annotations_of_a_triton_kernel():
    triton = pytest.importorskip("triton")

    @triton.jit
    def fill(x: "*fp32", n: "i32"):  # noqa: F722, F821
        pass

    redlab.check(fill, 1, 32, (zeros("f4"), 2**31 - 1)).require_clean()
    with pytest.raises(RedlabError, match="n is int32, which 2147483648 does not fit"):
        redlab.check(fill, 1, 32, (zeros("f4"), 2**31))
    with pytest.raises(RedlabError, match="x points to float32, not float64"):
        redlab.check(fill, 1, 32, (zeros("f8"), 2))

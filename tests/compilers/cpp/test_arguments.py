"""Structs, tables of pointers, symbols and narrow floats."""

import collections
import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import ml_dtypes
import numpy as np
import pytest
from numba import cuda

import redlab
from redlab.cli import main
from redlab.errors import RedlabError

SOURCE = r"""
#include <cuda_bf16.h>
#include <cuda_fp8.h>
#define T threadIdx.x
struct Span { float *data; short length; };
struct Job { char shift; Span in; double scale; float *const *outs; bool is_on; };
__global__ void run(Job job) {
  if (job.is_on && T < job.in.length) job.outs[T % 2][T / 2] = job.in.data[T] * job.scale + job.shift;
}
struct Wide { int first; float4 rest; };
__global__ void wide(Wide w, float *out) { *out = w.first + w.rest.w; }
struct Either { union { int i; float f; }; float *out; };
__global__ void either(Either e) { *e.out = e.f; }
__global__ void spans(Span *list) { list[T].data[list[T].length] += 1; }
__global__ void deep(int ***p) { p[T][0][0] += T + 1; }

__constant__ float weights[4] = {1, 1, 1, 1};
__constant__ Span target;
__device__ float *extras[2];
namespace stats { __device__ int calls = 5; static __device__ int seen[4]; }
namespace other { __device__ int calls; }
__global__ void weigh(float *out) {
  out[T] = weights[T % 4];
  atomicAdd(&stats::calls, 1);
  atomicAdd(&stats::seen[T % 4], 1);
  if (target.data) target.data[T] = target.length;
  if (extras[1] && T == 0) *extras[1] = 9;
}
__global__ void narrow(const __nv_bfloat16 *x, const __nv_fp8_e4m3 *y, __nv_bfloat16 a, __half b,
                       float c, __nv_bfloat16 *out) {
  out[T] = float(x[T]) * float(a) + float(y[T]) * float(b) + c;
}
"""


def kernel(entry):
    return redlab.compile_cuda(SOURCE, entry)


def job(length=4, out_size=2):
    outs = [np.zeros(out_size, np.float32), np.zeros(2, np.float32)]
    return (
        np.int8(-1),
        (np.arange(4, dtype=np.float32), np.int16(length)),
        np.float64(2),
        outs,
        True,
    )


@pytest.mark.parametrize("has_source", [True, False])
def test_a_struct_may_hold_pointers_and_a_table_of_them(has_source):
    run = kernel("run") if has_source else redlab.load_ptx(kernel("run").ptx, "run")
    given = job()
    redlab.check(run, 1, 8, (given,), schedules=3).require_clean()
    assert np.array(given[3]).tolist() == [[-1, 3], [1, 5]]
    (finding,) = redlab.check(run, 1, 8, (job(out_size=1),)).findings
    assert ("job.outs[0][1]" if has_source else "arg0[3][0][1]") in finding.message


def test_findings_name_the_items_of_tables_and_named_tuples():
    report = redlab.check(kernel("deep"), 1, 2, ([[np.zeros(1, np.int32)]],))
    assert "p[1] lies outside its 1 element" in report.findings[0].message
    span = collections.namedtuple("Span", "data length")
    a = np.zeros(2, np.float32)
    b = np.zeros(2, np.float32)
    report = redlab.check(kernel("spans"), 1, 2, ([span(a, np.int16(1)), span(b, np.int16(2))],))
    assert a.tolist() == [0, 1] and "list[1].data[2]" in report.findings[0].message


def test_one_array_twice_in_a_table_is_one_array():
    shared = np.zeros(1, np.int32)
    assert "store-conflict" in redlab.check(kernel("deep"), 1, 2, ([[shared], [shared]],)).kinds


def test_a_struct_may_have_an_aligned_member_or_a_union():
    out = np.zeros(1, np.float32)
    redlab.check(kernel("wide"), 1, 1, ((np.int32(10), tuple(np.float32([1, 2, 3, 4]))), out))
    assert out[0] == 14
    redlab.check(kernel("either"), 1, 1, ((np.float32(2.5), out),))
    assert out[0] == 2.5


LOOP = []
LOOP.append(LOOP)


@pytest.mark.parametrize(
    ("entry", "value", "message"),
    [
        ("run", (1, *job()[1:]), r"job\[0\] is a Python int.*np.int32"),
        ("run", (*job()[:2], np.int64(2), *job()[3:]), "job.scale must be float64, not int64"),
        ("run", job()[:-1], r"6 members \(shift, in.data, .*its tuple has 5"),
        ("run", list(job()), "must be a struct of 48 bytes, not list; pass a tuple"),
        ("either", (np.float32(1),), "struct of 16 bytes, but its tuple makes 4"),
        ("deep", [1, 2], r"table of pointers, but p\[0\] is int"),
        ("deep", LOOP, r"p\[0\]\[0\]\[0\] must be int32, not a pointer"),
        ("spans", LOOP, "nested more than"),
        ("deep", (None,), "must be a pointer, not tuple"),
    ],
)
def test_a_struct_or_table_that_does_not_fit_is_refused(entry, value, message):
    with pytest.raises(RedlabError, match=message):
        redlab.check(kernel(entry), 1, 1, (value,))


def test_symbols_are_set_and_read_back():
    out, copy, extra = (np.zeros(8, np.float32) for _ in range(3))
    calls = np.array([100], np.int32)
    seen = np.zeros(8, np.int32)
    symbols = {"weights": np.float32([2, 3]), "stats::calls": calls, "seen": seen[::2]}
    symbols |= {"target": (copy, np.int16(7)), "extras": [None, extra]}
    redlab.check(kernel("weigh"), 1, 8, (out,), symbols=symbols, schedules=3).require_clean()
    assert out.tolist() == [2, 3, 1, 1] * 2 and seen.tolist() == [2, 0] * 4
    assert (calls[0], copy[7], extra[0]) == (108, 7, 9)


def test_an_empty_symbol_only_reads_and_a_scalar_only_sets():
    out = np.zeros(2, np.float32)
    calls = redlab.empty((), np.int32)
    symbols = {"stats::calls": calls, "weights": np.float32(0.5), "other::calls": -1}
    redlab.check(kernel("weigh"), 1, 2, (out,), symbols=symbols).require_clean()
    assert (calls, out.tolist()) == (7, [0.5, 1])


@pytest.mark.parametrize(
    ("symbols", "message"),
    [
        ({"weigths": 1}, "no __constant__ or __device__ variable 'weigths' .*mean 'weights'"),
        ({"calls": 1}, "several variables.*stats::calls"),
        ({"weights": np.zeros(5, np.float32)}, "has 16 bytes, but its float32 value has 20"),
        ({"weights": np.zeros(2)}, "holds float32, not float64"),
        ({"other::calls": 0.5}, "holds int32, which 0.5 is not"),
        ({"target": 1}, "takes a NumPy array"),
        ({"extras": [None] * 3}, "room for 2 pointers"),
        ({"seen": np.int32(1), "stats::seen": np.int32(2)}, "twice"),
        (["weights"], "must be a dict"),
    ],
)
def test_an_unknown_symbol_or_a_value_that_does_not_fit_is_refused(symbols, message):
    with pytest.raises(RedlabError, match=message):
        redlab.check(kernel("weigh"), 1, 1, (np.zeros(1, np.float32),), symbols=symbols)


@pytest.mark.parametrize("in_a_process", [False, True])
def test_a_sweep_takes_structs_and_starts_each_launch_from_the_given_symbols(in_a_process):
    context = multiprocessing.get_context("spawn")
    calls = np.array([10], np.int32)
    with ProcessPoolExecutor(1, context) as pool:
        executor = pool if in_a_process else None
        table = redlab.sweep(
            kernel("run"),
            [1, 4],
            lambda grid, block: (job(),),
            expected=lambda given: given[3][1][1] == 5,
            executor=executor,
        )
        assert list(table.correct) == [False, True] and set(table.verdict) == {"clean"}
        table = redlab.sweep(
            kernel("weigh"),
            [1, 4, 6],
            lambda grid, block: (redlab.empty(block[0], np.float32),),
            symbols={"weights": np.float32([3] * 4), "stats::calls": calls},
            expected=lambda out: (out == 3).all() and calls[0] == 10 + out.size,
            executor=executor,
        )
        assert table.correct.all()


def test_bfloat16_and_float8_arrive_as_arrays_and_scalars():
    x = np.arange(4).astype(ml_dtypes.bfloat16)
    y = np.ones(4, ml_dtypes.float8_e4m3fn)
    out = np.zeros_like(x)
    one = ml_dtypes.bfloat16(1)
    redlab.check(kernel("narrow"), 1, 4, (x, y, one + one, 0.5, one, out)).require_clean()
    assert out.astype(float).tolist() == [1.5, 3.5, 5.5, 7.5]


def test_pytorch_tensors_serve_as_arrays_also_in_tables_tuples_and_symbols():
    torch = pytest.importorskip("torch")
    x = torch.arange(4, dtype=torch.bfloat16)
    out = torch.zeros(4, dtype=torch.bfloat16)
    y = torch.ones(4).to(torch.float8_e4m3fn)
    redlab.check(kernel("narrow"), 1, 4, (x, y, 2.0, 0.5, 1.0, out), schedules=2).require_clean()
    assert out.tolist() == [1.5, 3.5, 5.5, 7.5]
    rows = torch.zeros(2, 1, dtype=torch.int32)
    calls = torch.zeros(1, dtype=torch.int32)
    redlab.sweep(kernel("deep"), [2], lambda grid, block: ([[row] for row in rows],))
    redlab.check(kernel("weigh"), 1, 3, (torch.zeros(3),), symbols={"stats::calls": calls})
    assert (rows.tolist(), calls.item()) == ([[1], [2]], 3)

    @cuda.jit
    def double(pair):
        pair[1][cuda.grid(1), 0] = 2 * pair[0][cuda.grid(1), 0]

    doubled = torch.zeros_like(rows)
    redlab.check(double, 1, 2, ((rows, doubled),)).require_clean()
    assert doubled.tolist() == [[2], [4]]


@pytest.mark.parametrize(
    ("entry", "words", "status", "shown"),
    [
        ("narrow", ["bf16[n]", "e4m3[n]=ones", "bf16=2", "0.5", "1", "BF16[n]=empty"], 0, "clean"),
        ("narrow", ["bf16[n]=empty", "fp8_e4m3[n]", "2.0", "0.5", "1", "bf16[n]"], 1, "x[0]"),
        ("run", ["{i8=1, {f32[n], i16=n}, f64=2, &{f32[2] f32[1]}, bool=1}"], 1, "outs[1][1]"),
        ("run", ["{i8=1, {null, i16=0}, f64=2, null, bool=1}"], 0, "clean"),
        ("run", ["{i8=1, f32=empty}"], 2, "only an array can be empty"),
        ("weigh", ["f32[n]", "--symbol=target={f32[3],i16=1}"], 1, "target.data[3]"),
        ("weigh", ["f32[n]", "--symbol=weights"], 2, "NAME=VALUE"),
    ],
)
def test_the_command_line_takes_structs_tables_symbols_and_narrow_floats(
    tmp_path_factory, capsys, entry, words, status, shown
):
    path = tmp_path_factory.getbasetemp() / "arguments.cu"
    path.write_text(SOURCE)
    given = [word if word.startswith("--") else f"--arg={word}" for word in words]
    assert main(["check", str(path), "--entry", entry, "--block", "4", *given]) == status
    assert shown in "".join(capsys.readouterr())

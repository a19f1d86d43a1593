"""What libomptarget and its plugin do around a region: maps, constructors and the environment."""

import functools
import pickle

import numpy as np
import pytest

import redlab
from redlab.errors import CompileError, RedlabError

pytestmark = [pytest.mark.usefixtures("openmp_compilers"), pytest.mark.filterwarnings("error")]

compiled = functools.cache(redlab.compile_openmp)

TOTAL = """
void total(int n, float *x, float *s, float *spare, int wants_spare) {
  float each, scale[2];
#pragma omp target teams distribute parallel for private(each) reduction(+ : s[0:1])
  for (int i = 0; i < n; i++) {
    each = x[i] * scale[1];
    s[0] += wants_spare && spare ? spare[i] : each;
  }
}"""
CONSTRUCTED = """
#pragma omp declare target
int order;
struct Base { virtual unsigned bonus() { return 0; } };
struct Table : Base {
  unsigned items[512], *third, *on_heap;
  Table() {
    unsigned x = 1;
    for (int i = 0; i < LENGTH; ++i) items[i] = x *= 3;
    third = items + 2;
    on_heap = (unsigned *)__builtin_malloc(4);
    *on_heap = ++order;
  }
  unsigned bonus() override { return 7; }
};
Table table;
Table early __attribute__((init_priority(200)));
#pragma omp end declare target

void look_up(unsigned *out) {
#pragma omp target teams distribute parallel for map(from: out[0:4])
  for (int i = 0; i < 4; ++i) {
    unsigned seen[] = {*table.third, ((Base *)&table)->bonus(), *table.on_heap, (unsigned)order};
    out[i] = seen[i];
  }
}
"""


def total_arguments():
    ones = {name: np.ones(size, "f4") for name, size in (("x", 100), ("scale", 2), ("spare", 100))}
    return {"n": 100, "s": np.zeros(1, "f4"), "wants_spare": 0, **ones}


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("name", ["n", "x", "scale", "wants_spare"])
def test_the_use_of_a_variable_that_is_left_out_is_a_finding(name, level):
    args = total_arguments()
    del args[name]
    report = redlab.check(compiled(TOTAL, options=level), 2, 32, args)
    assert "uninitialized" in report.kinds and f"{name}[" in str(report)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_a_variable_that_this_launch_does_not_use_may_be_left_out(level):
    args = total_arguments()
    del args["spare"]
    redlab.check(compiled(TOTAL, options=level), 2, 32, args).require_clean()
    assert args["s"][0] == 100


def test_a_sweep_finds_what_is_left_out():
    kernel = pickle.loads(pickle.dumps(compiled(TOTAL, options="-O2")))
    args = {name: value for name, value in total_arguments().items() if name != "n"}
    assert "uninitialized" in redlab.sweep(kernel, [32], lambda *_: args).kinds[0]


def test_each_clause_gets_a_value_of_its_own():
    kernel = compiled("""
        #include <omp.h>
        void f(int *owner, int chunk, int threads) {
        #pragma omp target teams distribute parallel for num_threads(threads) \\
            schedule(static, chunk + 1)
          for (int i = 0; i < 8; i++) owner[i] = omp_get_thread_num();
        }""")
    assert set(kernel.parameter_names) == {"owner", "threads", "chunk + 1"}
    args = {"owner": np.zeros(8, "i4"), "threads": 32}
    redlab.check(kernel, 1, 64, args | {"chunk": 2}).require_clean()
    assert args["owner"].tolist() == [0, 0, 0, 1, 1, 1, 2, 2]
    assert "uninitialized" in redlab.check(kernel, 1, 64, args).kinds


@pytest.fixture(scope="module")
def constructed(tmp_path_factory):
    path = tmp_path_factory.mktemp("constructors") / "table.cpp"
    path.write_text(CONSTRUCTED)
    return path


@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_constructors_run_first_and_by_priority(constructed, level):
    kernel = compiled(constructed, options=f"{level} -DLENGTH=512")
    for _ in range(2):
        out = np.zeros(4, "u4")
        redlab.check(kernel, 2, 32, (out,), schedules=2).require_clean()
        assert out.tolist() == [27, 7, 2, 2]


def test_symbols_sweeps_and_estimates_come_after_the_constructors(constructed):
    kernel = compiled(constructed, options="-O2 -DLENGTH=512")
    table = redlab.sweep(
        kernel,
        [1, 32],
        lambda *_: (np.zeros(4, "u4"),),
        symbols={"order": 40},
        expected=lambda out: out.tolist() == [27, 7, 2, 40],
    )
    assert table.correct.all()
    # Without the constructors the kernel would follow null pointers, and `estimate` would raise.
    assert redlab.estimate(kernel, 1, 32, (np.zeros(4, "u4"),)).sampled_blocks == 1


def test_a_fault_in_a_constructor_is_a_finding(constructed):
    kernel = compiled(constructed, options="-O0 -DLENGTH=600")
    report = redlab.check(kernel, 1, 32, (np.zeros(4, "u4"),))
    assert report.kinds == ["out-of-bounds"] and "items[i] = x" in str(report)
    with pytest.raises(RedlabError, match="a constructor fails"):
        redlab.estimate(kernel, 1, 32, (np.zeros(4, "u4"),))


@pytest.mark.parametrize(("gpu", "warps"), [("h100", 132 * 64), ("a100", 108 * 64)])
def test_the_openmp_api_describes_the_chosen_gpu(gpu, warps):
    kernel = compiled("""
        #include <omp.h>
        void f(double *out) {
        #pragma omp target
          {
            double start = omp_get_wtime();
            out[0] = omp_get_num_devices();
            out[1] = omp_get_device_num();
            out[2] = omp_get_initial_device();
            out[3] = omp_get_num_procs();
            out[4] = omp_get_wtick();
            out[5] = omp_get_wtime() - start;
          }
        }""")
    out = np.zeros(6)
    redlab.check(kernel, 1, 1, (out,), gpu=gpu).require_clean()
    assert out[:5].tolist() == [1, 0, -1, warps, 1e-9] and 0 < out[5] < 1e-3


def test_a_construct_that_the_runtime_lacks_is_named():
    source = """
        void count(int total) {
        #pragma omp target parallel reduction(task, + : total)
        #pragma omp task in_reduction(+ : total)
          total += 1;
        }"""
    with pytest.raises(CompileError, match="does not support task reductions") as raised:
        redlab.compile_openmp(source)
    assert "version" not in str(raised.value)


def doubling(clauses, elsewhere=""):
    return compiled(f"""
        #define ROWS 4
        void f(int n, float *x, float *y) {{
          {elsewhere}
        #pragma omp target parallel for \\
            {clauses}
          for (int i = 0; i < ROWS * n; i++) y[i] += 2 * x[i];
        }}""")


@pytest.mark.parametrize(
    ("clauses", "kinds", "result"),
    [
        ("map(to: x[:ROWS * n]) map(y[0:ROWS * n])", [], 3),
        ("map(always, to: x[:ROWS * n], y[:ROWS * n])", [], 1),
        ("map(to: x[:0]) map(alloc: y[:ROWS * n])", [], 3),
        ("map(to: x[:ROWS * n]) map(from: y[:ROWS * n])", ["uninitialized"], None),
        ("map(to: x[0:n]) map(y[:ROWS * n])", ["out-of-bounds"], None),
        ("map(to: x[1:ROWS * n - 1]) map(y[:ROWS * n])", ["out-of-bounds"], None),
    ],
)
def test_a_map_clause_limits_the_direction_and_the_section(clauses, kinds, result):
    args = {"n": 2, "x": np.ones(8, "f4"), "y": np.ones(8, "f4")}
    assert list(redlab.sweep(doubling(clauses), [32], lambda *_: args).kinds[0]) == kinds
    args["y"][:] = 1
    assert redlab.check(doubling(clauses), 1, 32, args).kinds == kinds
    assert result is None or (args["y"] == result).all()


def test_a_map_changes_nothing_for_memory_that_is_on_the_device_already():
    clauses = "map(to: x[:ROWS * n]) map(from: y[:ROWS * n])"
    x, y = np.ones((2, 8), "f4")
    redlab.check(doubling(clauses), 1, 32, {"n": 2, "x": x, "y": x}).require_clean()
    kernel = doubling(clauses, "#pragma omp target enter data map(to: y[:ROWS * n])")
    redlab.check(kernel, 1, 32, {"n": 2, "x": x, "y": y}).require_clean()
    assert (y == 7).all()


@pytest.mark.parametrize("name", ["Düse 流/region.c", "流.c", "a\\b.c", 'a"b.c'])
def test_a_section_counts_whatever_its_file_is_called(name, tmp_path):
    path = tmp_path / name
    path.parent.mkdir(exist_ok=True)
    path.write_text("""void f(float *x) {
        #pragma omp target map(x[0:2])
        x[2] = 1;
    }""")
    report = redlab.check(redlab.compile_openmp(path), 1, 32, {"x": np.ones(8, "f4")})
    assert report.kinds == ["out-of-bounds"] and report.findings[0].sites[0].source == "x[2] = 1;"


def test_a_fortran_map_clause_limits_the_direction_and_the_section():
    kernel = compiled("""
        subroutine f(x, sums, first, last)
          integer :: x(8), first, last, i
          integer, allocatable :: sums(:)
          !$omp target parallel do MAP(to: x(first:last)) &
          !$omp& map(from: sums)
          do i = 3, 6
            if (x(i) < 0) sums(i) = sums(i) + 1
            if (x(i) >= 0) sums(i) = x(i)
          end do
        end subroutine""")
    args = {"x": np.arange(8, dtype="i4"), "sums": np.zeros(8, "i4"), "first": 3, "last": 6}
    redlab.check(kernel, 1, 32, args).require_clean()
    assert args["sums"][2:6].tolist() == [2, 3, 4, 5]
    assert redlab.check(kernel, 1, 32, args | {"last": 5}).kinds == ["out-of-bounds"]
    assert redlab.check(kernel, 1, 32, args | {"x": -args["x"]}).kinds == ["uninitialized"]


IN_C = """
typedef struct { float *data; unsigned length; } Span;
#pragma omp declare target
unsigned limit; float weights[4];
#pragma omp end declare target
void f(Span span, float **rows, double grid[][3], unsigned count, _Bool is_on, double *out) {
#pragma omp target
  *out = *span.data + **rows + grid[1][0] + count + is_on + limit + weights[0];
}"""
IN_FORTRAN = """
module tables
  real :: table(2, 3)
  !$omp declare target(table)
contains
  subroutine f(a, out)
    real :: a(2, 3), out(2)
    !$omp target
    out(1) = a(1, 2)
    out(2) = table(1, 2)
    !$omp end target
  end subroutine
end module"""


@pytest.mark.parametrize(
    ("source", "args", "symbols", "message"),
    [
        (IN_C, {"span": (np.ones(1), np.uint32(1))}, {}, "data points to float32, not float64"),
        (IN_C, {"rows": [np.ones(1)]}, {}, r"rows\[0\] points to float32, not float64"),
        (IN_C, {"grid": np.ones((3, 2)).T}, {}, "transposed"),
        (IN_C, {"grid": np.ones((3, 2))}, {}, r"cannot take an array of the shape \(3, 2\)"),
        (IN_C, {"count": -1}, {}, "count holds uint32, which -1 does not fit"),
        (IN_C, {"is_on": 2}, {}, "is_on holds bool, which 2 does not fit"),
        (IN_C, {}, {"limit": -1}, "limit holds uint32, which -1 does not fit"),
        (IN_C, {}, {"weights": np.ones(2)}, "weights holds float32, not float64"),
        (IN_FORTRAN, {"a": np.ones((2, 3), "f4")}, {}, "np.asfortranarray"),
        (IN_FORTRAN, {"a": np.ones((2, 3), "f4").T}, {}, r"the shape \(3, 2\)"),
    ],
    ids=lambda value: "" if isinstance(value, str) and "\n" in value else None,
)
def test_a_value_that_would_be_misread_is_refused(source, args, symbols, message):
    with pytest.raises(RedlabError, match=message):
        redlab.check(compiled(source), 1, 1, args, symbols=symbols)


@pytest.mark.parametrize("order", "CF")
def test_a_fortran_symbol_keeps_its_indices(order):
    a = np.arange(6, dtype="f4").reshape(2, 3)
    args = {"a": np.asfortranarray(a), "out": np.zeros(2, "f4")}
    table = a.copy(order)
    redlab.check(compiled(IN_FORTRAN), 1, 1, args, symbols={"table": table}).require_clean()
    assert args["out"].tolist() == [1, 1] and (table == a).all()


def test_an_allocatable_has_the_lower_bounds_of_its_allocate_statement():
    kernel = compiled("""
        subroutine f(n, first, shifted)
          integer, parameter :: halo = 2
          integer :: n, first, i, shifted(0:)
          integer, allocatable :: u(:), v(:, :)
          allocate(u(1 - halo:n), &  ! with a halo
                   v(2, first:n))
          !$omp target parallel do
          do i = -1, 2
            u(i) = v(2, i) + shifted(0)
          end do
        end subroutine""")
    v = np.arange(8, dtype="i4").reshape(2, 4, order="F")
    args = {"u": np.zeros(4, "i4"), "v": v, "shifted": np.int32([10, 20])}
    redlab.check(kernel, 1, 32, args | {"first": -1}).require_clean()
    assert args["u"].tolist() == [11, 13, 15, 17]
    with pytest.raises(RedlabError, match="v is allocated with the lower bound first, whose value"):
        redlab.check(kernel, 1, 32, args)


BOUND_IN_C = """
#pragma omp declare target
int length, calls;
#pragma omp end declare target
void f(int *x) {
#pragma omp target update to(length)
#pragma omp target parallel for
  for (int i = calls; i < length; i++) x[i] = 1;
}"""
BOUND_IN_FORTRAN = """
module sizes
  integer :: length
  integer :: calls = 0
  !$omp declare target(length, calls)
contains
  subroutine f(x)
    integer :: x(4), i
    !$omp target parallel do
    do i = calls + 1, length
      x(i) = 1
    end do
  end subroutine
end module"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("source", [BOUND_IN_C, BOUND_IN_FORTRAN], ids=["c", "fortran"])
def test_a_device_variable_that_the_host_sets_cannot_be_left_out(source, level):
    kernel = compiled(source, options=level)
    x = np.zeros(4, "i4")
    with pytest.raises(RedlabError, match="f uses length, which only the host sets"):
        redlab.check(kernel, 1, 32, (x,))
    redlab.check(kernel, 1, 32, (x,), symbols={"length": 3}).require_clean()
    assert x.tolist() == [1, 1, 1, 0]

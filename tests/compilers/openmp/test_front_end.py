"""From a user's Fortran or C to a verdict, with the real compilers and the real runtime."""

import pickle
import shutil

import numpy as np
import pytest

import redlab
from redlab.cli import main
from redlab.compilers.openmp import linking
from redlab.errors import CompileError, EntryError, LaunchError, RedlabError

pytestmark = [pytest.mark.usefixtures("openmp_compilers"), pytest.mark.filterwarnings("error")]

DOT = """\
#include <omp.h>
#include <stdio.h>
#include "scale.h"
float dot(const float *x, int n, float alpha) {
  float s = 0;
#pragma omp target teams distribute parallel for reduction(+ : s) map(to : x[:n])
  for (int i = 0; i < n; i++) s += SCALE * alpha * x[i + SHIFT];
  return s;
}
int main(void) { printf("%d", omp_get_num_devices()); }
"""
PROGRAM = """\
program Demo
  use omp_lib
  integer :: i, n, x(100), s
  real(8), allocatable :: y(:, :)
  !$omp target teams distribute parallel do map(tofrom: s) reduction(+: s)
  do i = 1, n
    s = s + x(i)
  end do
  !$omp target teams distribute parallel do num_teams(3) thread_limit(64)
  do i = 1, size(y, 2)
    y(2, i) = exp(y(1, i)) + erf(0d0 * i)
  end do
  print *, s
contains
  subroutine racy(bins)
    integer :: bins(4), k
    !$omp target parallel do
    do k = 1, 64
      bins(1) = bins(1) + k
    end do
  end subroutine
end program
"""
BOUNDS = """\
module shapes
  real :: table(4)
  !$omp declare target(table)
  type pair
    integer :: a
    real :: b
  end type
  integer :: width
contains
  subroutine weigh(a, lo, hi, s, p, w)
    integer :: lo, hi, i, j, t
    real :: a(lo:hi, 0:1), s, w(width, 2)
    type(pair) :: p
    !$omp target teams distribute parallel do collapse(2) map(tofrom: s, p%a) &
    !$omp   reduction(+: s) private(t)
    do j = 0, 1
      do i = 1, 4
        t = p%a
        s = s + a(i, j) * table(i) + t + w(i, 2)
      end do
    end do
  end subroutine
end module
"""


def saved(folder, name, text, encoding="utf-8"):
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_bytes(text.encode(encoding))
    return folder / name


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("my project")
    saved(folder, "include/scale.h", "#define SCALE 2\n")
    saved(folder, "dot.c", DOT)
    saved(folder, "demo.F90", PROGRAM)
    return folder


@pytest.fixture(scope="module")
def compiled(folder):
    kernels = {}

    def compile_once(entry):
        if entry not in kernels:
            file = "dot.c" if entry == "dot" else "demo.F90"
            options = [f"-I{folder / 'include'}", "-DSHIFT=0"]
            kernels[entry] = redlab.compile_openmp(folder / file, entry, options=options)
        return kernels[entry]

    return compile_once


def test_c_takes_its_variables_in_order_by_kind_or_by_name(compiled):
    kernel = compiled("dot")
    x = np.arange(200, dtype="f4")
    assert kernel.parameter_names == ("n", "s", "alpha", "x")
    for make in (
        lambda s: (200, s, 0.5, x),
        lambda s: (s, x, np.int64(200), np.float64(0.5)),
        lambda s: {"x": x, "alpha": 0.5, "s": s, "n": 200},
    ):
        s = np.ones(1, "f4")
        assert redlab.check(kernel, 5, 48, make(s), schedules=2).verdict == "clean"
        assert s[0] == 1 + x.sum()


def test_a_finding_has_the_users_line_and_names(compiled, folder):
    report = redlab.check(compiled("dot"), 2, 32, (101, np.zeros(1, "f4"), 1, np.ones(100, "f4")))
    (finding,) = report.findings
    assert finding.kind == "out-of-bounds" and "x[100]" in finding.message
    assert (finding.sites[0].file, finding.sites[0].line) == (str(folder / "dot.c"), 7)
    (race, *_) = redlab.check(compiled("RACY"), 1, 64, (np.zeros(4, "i4"),)).findings
    assert "bins[0]" in race.message and race.sites[0].source == "bins(1) = bins(1) + k"


def test_a_finding_in_a_helper_is_at_the_directive(compiled):
    report = redlab.check(compiled("dot"), 2, 32, (9, redlab.empty(1, "f4"), 1, np.ones(9, "f4")))
    assert report.kinds == ["uninitialized"]
    assert {site.line for site in report.findings[0].sites} == {6}


def test_a_pickled_kernel_can_be_swept_up_to_its_thread_limit(compiled):
    table = redlab.sweep(
        pickle.loads(pickle.dumps(compiled("main:5"))),
        [1, 33, 128, 129],
        lambda grid, block: (np.zeros(1, "i4"), np.arange(100, dtype="i4"), 100),
        grid=40,
        expected=lambda s, x, n: s[0] == 4950,
    )
    assert list(table.verdict) == ["clean"] * 3 + ["failed"] and table.correct[:3].all()
    assert "thread_limit(129)" in table.error[3]


def test_a_fortran_bound_that_is_left_out_was_never_written(compiled):
    report = redlab.check(compiled("main:5"), 2, 32, (np.zeros(1, "i4"), np.ones(100, "i4")))
    assert "uninitialized" in report.kinds and "n[0]" in str(report)


def test_the_kernels_own_parameters_may_be_given(compiled):
    """flang passes s twice, and the loop's variable."""
    kernel = compiled("main:5")
    s = np.zeros(1, "i4")
    x = np.ones(100, "i4")
    values = {"s": s, "x": x, "i": 0, "n": 60}
    args = [values[v.name] for v in kernel.variables if v.name in values]
    assert len(args) == 5
    assert redlab.check(kernel, 2, 32, args).verdict == "clean" and s[0] == 60


def test_an_allocatable_gets_a_descriptor_and_mathematics_comes_from_libdevice(compiled):
    y = np.asfortranarray(np.linspace(0, 1, 10).reshape(2, 5))
    assert redlab.check(compiled("demo: 9"), 3, 64, (y,)).verdict == "clean"
    assert np.allclose(y[1], np.exp(y[0]))


def test_fortran_takes_array_bounds_derived_types_and_module_variables():
    kernel = redlab.compile_openmp(BOUNDS)
    assert set(kernel.parameter_names) == {"s", "a", "p", "w", "lo", "hi"}
    s = np.zeros(1, "f4")
    table = np.arange(4, dtype="f4")
    a, w = (np.arange(10, dtype="f4").reshape(5, 2, order="F") for _ in "aw")
    args = {"S": s, "a": a, "p": (np.int32(2), np.float32(0)), "w": w, "lo": 0, "hi": 4}
    assert redlab.check(kernel, 2, 32, args, symbols={"table": table}).verdict == "clean"
    assert s[0] == (a[1:].T @ table).sum() + 8 * 2 + 2 * w[:4, 1].sum()
    with pytest.raises(RedlabError, match="w has rank 2, and its extents come from its array"):
        redlab.check(kernel, 2, 32, args | {"w": w.ravel()})


def test_a_variable_length_array_in_c_gets_its_extents_from_the_argument():
    kernel = redlab.compile_openmp("""
        void f(int n, int m, double a[n][m][3]) {
          double b[m];
        #pragma omp target parallel for map(a[:n])
          for (int i = 0; i < 2; i++) b[i] = a[i][1][2];
        }""")
    a = np.arange(30.0).reshape(2, 5, 3)
    b = np.zeros(5)
    assert redlab.check(kernel, 1, 32, {"a": a, "b": b}).verdict == "clean"
    assert list(b[:2]) == list(a[:, 1, 2])


def test_generic_mode_gets_a_warp_for_its_main_thread():
    kernel = redlab.compile_openmp(
        """
        #include <omp.h>
        void f(int *seen) {
        #pragma omp target teams map(seen[:2])
          { seen[0] = 1;
        #pragma omp parallel
            if (omp_get_thread_num() == 0) seen[1] = omp_get_num_threads(); }
        }""",
        options="-O0",
    )
    for threads, launched, workers in ((32, 64, 32), (128, 128, 96)):
        report = redlab.check(kernel, 1, threads, (seen := np.zeros(2, "i4"),))
        assert (report.verdict, report.block[0], seen[1]) == ("clean", launched, workers)


def test_optimised_generic_mode_runs_its_parallel_region():
    """OpenMPOpt writes a loop for the workers, which calls functions that nothing else does."""
    kernel = redlab.compile_openmp("""
        void f(void) {
          float _Complex s;
        #pragma omp target teams distribute reduction(* : s)
          for (int row = 0; row < 1; row++)
        #pragma omp parallel for reduction(* : s)
            for (int i = 0; i < 5; i++) s *= 2;
        }""")
    report = redlab.check(kernel, 1, 32, (s := np.ones(1, "c8"),))
    assert (kernel.extra_threads, report.verdict, s[0]) == (32, "clean", 32)


def test_array_assignment_runs_and_other_calls_of_flangs_runtime_are_incomplete():
    kernel = redlab.compile_openmp(
        """
        subroutine f(a, b, c, x)
          integer :: a(:, :), b(:, :)
          logical :: c
          real :: x(2)
          !$omp target map(a, b)
          a = b
          if (c) x(1) = mod(x(1), x(2))
          !$omp end target
        end subroutine""",
        options="-O0",
    )
    a = np.zeros((2, 3), "i4", order="F")
    b = np.arange(6, dtype="i4").reshape(2, 3, order="F")
    args = {"a": a, "b": b, "c": False, "x": np.ones(2, "f4")}
    assert redlab.check(kernel, 1, 1, args).verdict == "clean" and (a == b).all()
    report = redlab.check(kernel, 1, 1, args | {"c": True})
    assert report.verdict == "incomplete" and "_FortranAMod" in str(report)


@pytest.mark.parametrize(
    ("entry", "grid", "block", "args", "message"),
    [
        ("dot", 1, (8, 4), {}, "one dimension each"),
        ("demo: 9", 4, 32, {}, "at most 3 teams, not 4"),
        ("RACY", 2, 32, {}, "at most 1 team, not 2"),
        ("dot", 1, 32, {"alpah": 1}, r"no mapped variable 'alpah' \(did you mean 'alpha'"),
        ("dot", 1, 32, {"x": np.ones(4)}, "x holds float32, not float64"),
        ("dot", 1, 32, {"x": np.ones(8, "f4")[::2]}, "must be contiguous"),
        ("dot", 1, 32, {"x": 1}, "takes an array, not int"),
        ("dot", 1, 32, {"n": np.ones(1, "i4")}, "takes a number, not ndarray"),
        ("dot", 1, 32, {"n": 0.5}, "n holds int32, which 0.5 is not"),
        ("dot", 1, 32, {"n": 2**32}, "n holds int32, which 4294967296 does not fit"),
        ("dot", 1, 32, (np.ones(1, "f4"),) * 3, "no variable is left for argument 3, an array"),
        ("demo: 9", 1, 32, (np.ones(4),), "y has rank 2"),
        ("demo: 9", 1, 32, (np.ones((2, 3)),), "np.asfortranarray"),
    ],
)
def test_a_launch_that_does_not_fit_the_region_is_refused(
    compiled, entry, grid, block, args, message
):
    with pytest.raises(RedlabError if args else LaunchError, match=message):
        redlab.check(compiled(entry), grid, block, args)


def test_an_entry_must_name_exactly_one_region(folder, tmp_path):
    with pytest.raises(EntryError, match="several target regions; .*: main:5, main:9, racy$"):
        redlab.compile_openmp(folder / "demo.F90")
    with pytest.raises(EntryError, match="no target region named '6'"):
        redlab.compile_openmp(folder / "demo.F90", 6)
    with pytest.raises(EntryError, match="has no OpenMP target region"):
        redlab.compile_openmp(saved(tmp_path, "plain.c", "int main(void) { return 0; }"))


@pytest.mark.parametrize(
    ("name", "text", "shown"),
    [
        ("a.c", "int x;\nint y = N;\n", r"a\.c:2:9: error: use of undeclared[^$]*-D NAME"),
        ("a.c", '#include "gone.h"\n', r"a\.c:1:10: fatal[^$]*with -I"),
        ("a.f90", "program p\n  x = = 1\nend\n", r"a\.f90:2:5: error"),
        ("a.f90", "program p\n  use gone\nend\n", r"a\.f90:2:[^$]*compile the module gone"),
    ],
)
def test_a_compile_error_names_the_users_file_and_line(tmp_path, name, text, shown):
    with pytest.raises(CompileError, match=shown) as raised:
        redlab.compile_openmp(saved(tmp_path, name, text))
    assert "input." not in str(raised.value)


def test_fixed_form_in_utf16_with_crlf_leaves_no_module_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = ["      MODULE M", "      CONTAINS", "      SUBROUTINE FILL(X)", "      REAL X(8)"]
    lines += ["C     Größe", "C$OMP TARGET PARALLEL DO", "      DO 10 I = 1, 9", "      X(I) = I"]
    lines += ["   10 CONTINUE", "      END SUBROUTINE", "      END MODULE"]
    kernel = redlab.compile_openmp(
        saved(tmp_path, 'Öld "1".FOR', "\r\n".join(lines), "utf-16").name
    )
    (finding,) = redlab.check(kernel, 1, 32, (np.zeros(8, "f4"),)).findings
    assert (finding.sites[0].line, finding.sites[0].source) == (8, "X(I) = I")
    assert [path.name for path in tmp_path.iterdir()] == ['Öld "1".FOR']


def test_redlab_check_takes_c_cpp_and_fortran_files(folder, tmp_path, capsys):
    def check(*words):
        return main(["check", *map(str, words)]), *capsys.readouterr()

    dot = (folder / "dot.c", "-I", folder / "include", "--grid", 3, "-a", 50, "-a", "f32[1]=0")
    assert check(*dot, "-DSHIFT=0", "-a", 1, "-a", "f32[50]")[0] == 0
    status, out, _ = check(*dot, "-D", "SHIFT=1", "-a", 1, "-a", "f32[50]")
    assert status == 1 and "dot.c:7" in out
    status, out, _ = check(*dot, "-DSHIFT=0", "-a", "f32[50]")
    assert status == 1 and "alpha[0]" in out
    assert check(folder / "demo.F90", "--entry", 9, "-a", "f64[2,3]")[0] == 0
    cpp = "namespace ns { void f(int *x) {\n#pragma omp target map(x[:1])\n*x = 1; } }"
    assert check(saved(tmp_path, "k.cpp", cpp), "-a", "i32[1]")[1].startswith("clean: ns::f ")


def test_linking_is_cached_by_content_and_needs_no_tools(folder, tmp_path, monkeypatch):
    project = shutil.copytree(folder, tmp_path / "project")
    links = []
    run = linking.run
    monkeypatch.setattr(linking, "_TOOLS", ("no-such-tool",))
    monkeypatch.setattr(linking, "run", lambda *args: links.append(args) or run(*args))

    def total():
        kernel = redlab.compile_openmp(project / "dot.c", options=f"-I{project}/include -DSHIFT=0")
        report = redlab.check(kernel, 3, 40, (9, s := np.zeros(1, "f4"), 1, np.ones(9, "f4")))
        return report.verdict, s[0], len(links)

    assert [total(), total()] == [("clean", 18, 1)] * 2
    assert "llvmlite_linker" in links[0][0][2]
    (project / "include/scale.h").write_text("#define SCALE 3\n")
    assert total() == ("clean", 27, 2)

"""`--run`, with which a cell holds a whole program."""

import pytest

from tests.shells import hide_llvm, open_notebook

CUDA = """
#include <cstdio>
__global__ void last(int *out) {
  *out = threadIdx.x;
}
int main(int, char **arguments) {
  int *x;
  cudaMallocManaged(&x, 4);
  last<<<1, atoi(arguments[1])>>>(x);
  cudaDeviceSynchronize();
  printf("%s <b>\\033\\n", arguments[2]);
}"""
FORTRAN = """
program p
  integer :: x(4)
  !$omp target map(from: x)
  x(1) = x(2) + 1
  !$omp end target
end program"""
MLIR = """
func.func @main() {
  %one = arith.constant 1 : index
  gpu.launch blocks(%i, %j, %k) in (%a = %one, %b = %one, %c = %one)
             threads(%x, %y, %z) in (%d = %one, %e = %one, %f = %one) {
    gpu.printf "hello\\n"
    gpu.terminator
  }
  return
}"""


@pytest.fixture
def notebook():
    with open_notebook() as opened:
        opened.run("%load_ext redlab")
        yield opened


def test_a_cell_runs_its_program_and_places_findings_in_itself(notebook):
    ran = notebook.run(f"%%cuda result --run --args=\"2 'two words'\"{CUDA}")
    result = notebook.names["result"]
    assert (result.verdict, result.output) == ("error", "two words <b>\x1b\n")
    assert result.findings[0].lines == [(ran.name, 4), (ran.name, 9)]
    assert "two words <b>\\x1b" in ran.text
    assert f"{ran.name}, line 9   last<<<1, atoi(arguments[1])>>>(x);" in ran.text
    assert "global out[0]" in ran.text and "last&lt;&lt;&lt;" in result._repr_html_()
    with pytest.raises(AssertionError, match="store-conflict"):
        result.require_clean()


def test_a_cell_that_fails_to_build_unbinds_its_run(notebook):
    notebook.run(f'%%cuda result --run --args="1 x"{CUDA}')
    notebook.names["result"].require_clean()
    ran = notebook.attempt("%%cuda result --run\nint main() {\n  oops;\n}")
    assert f"{ran.name}, line 3" in str(ran.error)
    assert "result" not in notebook.names


def test_without_the_option_a_program_gives_its_kernels_and_a_hint(notebook):
    assert "add --run" in notebook.run(f"%%cuda{CUDA}").text
    assert notebook.names["last"].name == "last"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("--args=1", "so add --run"),
        ("--run --entry last", "takes no --entry"),
        ('--run --args="\'"', "cannot read --args"),
    ],
)
def test_options_that_do_not_fit_are_refused(notebook, line, words):
    assert words in str(notebook.attempt(f"%%cuda {line}{CUDA}").error)


def test_an_openmp_cell_runs(notebook, offloading):
    ran = notebook.run(f"%%openmp result --run{FORTRAN}")
    finding = notebook.names["result"].findings[0]
    assert (finding.kind, finding.variable) == ("uninitialized", "x")
    assert set(finding.lines) == {(ran.name, 4), (ran.name, 5)}


def test_an_mlir_cell_runs(notebook, mlir_opt):
    text = notebook.run(f"%%mlir --run{MLIR}").text
    assert "hello" in text and "clean: 1 launch checked" in text


def test_an_optional_program_is_left_out_without_its_compiler(notebook, monkeypatch, tmp_path):
    hide_llvm(monkeypatch, tmp_path)
    assert "flang was not found" in notebook.run(f"%%openmp result --run --optional{FORTRAN}").text
    assert notebook.names["result"] is None

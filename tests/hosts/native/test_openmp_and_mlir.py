"""Whole programs through LLVM's libomptarget, and through mlir-runner."""

import pytest

from redlab._support.source_text import SourceText
from redlab.compilers.mlir.front_end import mlir_version
from redlab.compilers.openmp.toolchain import Compiler
from redlab.compilers.programs.mlir_programs import find_runner
from redlab.compilers.programs.openmp_programs import offload_library
from redlab.errors import CompileError, RedlabError
from redlab.hosts.native.program_runs import run_program
from redlab.model.options import DEFAULT_OPTIONS, parse_options
from tests.hosts.native.scenarios import PROGRAMS, each_scenario, require_as_marked


def run(file, *compiler_options, **options):
    return run_program(str(PROGRAMS / file), parse_options(options), (), compiler_options)


def run_text(text, suffix, *compiler_options):
    return run_program(
        SourceText("text", text, suffix=suffix), DEFAULT_OPTIONS, (), compiler_options
    )


@each_scenario("openmp/maps.c")
def test_map_clauses_are_executed_and_checked(name, offloading):
    require_as_marked("openmp/maps.c", name)


@pytest.mark.parametrize("gpu", ["h100", "t4"])
def test_a_fortran_program_uses_a_module_from_another_file(gpu, offloading):
    ran = run("openmp/areas.f90", str(PROGRAMS / "openmp/shapes.f90"), gpu=gpu)
    ran.require_clean()
    assert ran.output.split() == ["90.0", "1"]
    assert [report.kernel for report in ran.reports] == ["main:10"]


def test_a_missing_module_is_named(offloading):
    with pytest.raises(CompileError, match="compile the module shapes"):
        run("openmp/areas.f90")


def test_a_program_without_regions_is_not_clean(offloading):
    ran = run_text('#include <stdio.h>\nint main(void) { puts("hello"); }', ".c")
    assert (ran.verdict, ran.output) == ("incomplete", "hello\n")


def test_unified_shared_memory_is_named_and_is_no_stray_access(offloading):
    ran = run_text(
        "#pragma omp requires unified_shared_memory\n"
        "int main(void) {\nint x[1];\n#pragma omp target\nx[0] = 0;\nreturn x[0];\n}",
        ".c",
    )
    (finding,) = ran.findings
    assert (ran.verdict, finding.kind) == ("incomplete", "unsupported")
    assert "unified_shared_memory" in ran._repr_html_()


def test_a_file_without_main_is_sent_to_check(offloading):
    with pytest.raises(CompileError, match="redlab check"):
        run_text("void f(int *x) {\n#pragma omp target\n*x = 1;\n}", ".c")


def test_a_compiler_without_libomptarget_says_what_to_install(tmp_path):
    with pytest.raises(CompileError, match="liboffload-23-dev"):
        offload_library(Compiler("clang", tmp_path / "bin" / "clang", "23.1.0"))


def test_an_mlir_program_prints_what_mlir_runner_would(mlir_opt):
    ran = run("mlir/copies.mlir")
    ran.require_clean()
    assert ran.output == "thread 0\n( 1, 2, 4, 8 )\n"


@pytest.mark.parametrize("gpu", ["h100", "rtx5090"])
def test_an_mlir_program_makes_a_tensor_map(gpu, mlir_opt):
    ran = run("mlir/tensor_map.mlir", gpu=gpu)
    ran.require_clean()
    assert ran.output.split() == ["5", "0"]


def test_an_mlir_programs_streams_race_at_its_own_lines(mlir_opt):
    ran = run("mlir/streams.mlir")
    (race,) = ran.findings
    assert (race.kind, ran.output) == ("race", "7\n")
    assert [line for _, line in race.lines] == [7, 17, 7, 18]


def test_tasks_show_the_stream_that_mlir_22_takes_for_an_event(mlir_opt):
    """LLVM PR 190717 fixes this."""
    if not mlir_version(mlir_opt).startswith("LLVM 22."):
        pytest.skip("this is about MLIR 22")
    race, *refusals = run("mlir/tasks.mlir").findings
    assert "a memset and the launch" in race.message
    assert all("is no event" in each.message for each in refusals) and refusals


def test_the_users_passes_run_first(mlir_opt):
    text = (PROGRAMS / "mlir/copies.mlir").read_text().replace("math.powf", "arith.minimumf")
    with pytest.raises(CompileError, match="no-such-pass"):
        run_text(text, ".mlir", "--no-such-pass")
    assert "( 0, 1, 2, 2 )" in run_text(text, ".mlir", "--arith-expand").output


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("func.func @other() { return }", (), "has no @main"),
        ("func.func @main() -> f64 {}", (), "must return nothing"),
        ("func.func @main() { return }", ("-DN=1",), "takes no -I, -D"),
        ("func.func @main() {\n  nonsense\n}", (), "text:2:3: error"),
    ],
)
def test_bad_mlir_is_refused(text, options, words, mlir_opt):
    with pytest.raises(RedlabError, match=words):
        run_text(text, ".mlir", *options)


def test_a_missing_runner_says_what_to_install(tmp_path):
    with pytest.raises(CompileError, match="no mlir-runner beside"):
        find_runner(str(tmp_path / "mlir-opt"))

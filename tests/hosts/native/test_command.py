"""`redlab run` and `redlab-nvcc`, as users call them on sources, projects and executables."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from redlab.cli import main
from redlab.compilers.cpp.nvcc import find_nvcc
from redlab.compilers.programs import toolkit
from redlab.compilers.programs.nvcc_wrapper import nvcc_command
from redlab.errors import CompileError
from redlab.findings import Report

REDLAB_NVCC = str(Path(sys.executable).with_name("redlab-nvcc"))

SUM = """// Adds up its input. Grüße
#include <cstdio>
#include <unistd.h>
#include "sizes.h"
__global__ void add(int *total, int value) {
  *total += value;
}
int main(int count, char **arguments) {
  int *total, value;
  cudaMallocManaged(&total, sizeof *total);
  *total = START;
  while (scanf("%d", &value) == 1) add<<<1, atoi(arguments[1])>>>(total, value);
  cudaDeviceSynchronize();
  printf("%d %s\\n", *total * FACTOR, arguments[count - 1]);
  fflush(stdout);
  if (count == 4) pause();
  return count == 3 ? atoi(arguments[2]) : 0;
}
"""
MAIN = """#include <cstdio>
__device__ int seven();
extern __device__ int base;
void other(int *x);
static __global__ void same_name(int *x) { x[0] = seven() + base; printf("first\\n"); }
int main() {
  int *x;
  cudaMallocManaged(&x, 8);
  same_name<<<1, 1>>>(x);
  other(x);
  cudaDeviceSynchronize();
  printf("%d %d\\n", x[0], x[1]);
}
"""
OTHER = """#include <cstdio>
__device__ int base = 10;
__device__ int seven() { return 7; }
static __global__ void same_name(int *x) { x[1] = base; printf("second\\n"); }
void other(int *x) { same_name<<<1, 1>>>(x); }
"""
TINY = "__global__ void k() {}\nint main() { k<<<1, 1>>>(); }\n"


def redlab_run(*words, given="", **options):
    command = [sys.executable, "-m", "redlab", "run", *map(str, words)]
    return subprocess.run(command, input=given, capture_output=True, text=True, **options)


def in_process(capfd, *words):
    status = main(["run", *map(str, words)])
    return status, *capfd.readouterr()


@pytest.fixture(scope="module")
def summing(tmp_path_factory):
    """The options and the path of a source that is saved as Windows does, under an awkward name."""
    folder = tmp_path_factory.mktemp("a $(folder) é,")
    (folder / "my headers").mkdir()
    (folder / "my headers" / "sizes.h").write_text("#define START 100\n")
    source = folder / "su m`false`.cu"
    source.write_bytes(SUM.replace("\n", "\r\n").encode("utf-16"))
    return "-I", folder / "my headers", "-D", "FACTOR=(1, 2)", source


def test_a_program_keeps_its_arguments_input_and_output(summing):
    done = redlab_run(*summing, "1", "--json", given="1 2 3")
    assert (done.returncode, done.stdout) == (0, "212 --json\n"), done.stderr
    assert done.stderr == "redlab: 3 launches checked: 3 clean\n"


def test_a_finding_names_both_lines_in_every_form(summing, tmp_path):
    files = [tmp_path / name for name in ("run.json", "run.html", "baseline.json")]
    done = redlab_run("--json", files[0], "--html", files[1], *summing, "64", given="1")
    assert done.returncode == 1
    assert "su m`false`.cu:6   *total += value;" in done.stderr
    (report,) = Report.list_from_json(files[0].read_text())
    assert [site.line for site in report.findings[0].sites][-1] == 12
    assert report.resources["registers"] > 0
    assert "launched here" in files[1].read_text()
    redlab_run("--baseline", files[2], "--update-baseline", *summing, "64", given="1")
    assert "*total += value;" in json.dumps(json.loads(files[2].read_text()))
    assert redlab_run("--baseline", files[2], *summing, "64", given="1 2").returncode == 0


def test_a_program_that_fails_by_itself_is_incomplete(summing):
    done = redlab_run(*summing, "1", "5", given="1")
    assert done.returncode == 3
    assert done.stderr.endswith("1 clean; the program stopped early: it exited with 5\n")


def test_an_edited_header_builds_the_program_again(summing):
    header = summing[1] / "sizes.h"
    header.write_text("#define START 200\n")
    os.utime(header, (1, 1))
    try:
        assert redlab_run(*summing, "1", given="1").stdout == "402 1\n"
    finally:
        header.write_text("#define START 100\n")


def test_an_interrupted_run_shows_its_findings(summing, request):
    # A shell starts a background job with SIGINT ignored, which a child would inherit.
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, previous))
    command = [sys.executable, "-m", "redlab", "run", *map(str, summing), "64", "0", "0"]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, text=True, start_new_session=True, **pipes) as process:
        process.stdin.write("1 end")
        process.stdin.flush()
        assert process.stdout.readline()
        os.killpg(process.pid, signal.SIGINT)
        _, errors = process.communicate()
    assert process.returncode == 130
    assert "error[race]" in errors and errors.endswith("; interrupted\n")


@pytest.fixture
def project(tmp_path):
    (tmp_path / "main.cu").write_text(MAIN)
    (tmp_path / "other.cu").write_text(OTHER)
    return tmp_path


def test_a_make_project_with_separate_compilation_runs(project, capfd, monkeypatch):
    (project / "Makefile").write_text(
        "FLAGS = -gencode arch=compute_80,code=sm_80 -gencode=arch=compute_100,code=sm_100\n"
        "program: main.o other.o\n\t$(NVCC) $(FLAGS) -cudart static $^ -o $@\n"
        "%.o: %.cu\n\t$(NVCC) $(FLAGS) -dc $< -o $@\n"
        "twice:\n\t@./program && ./program\n"
    )
    subprocess.run(["make", f"NVCC={REDLAB_NVCC}"], cwd=project, check=True, capture_output=True)
    monkeypatch.chdir(project)
    assert in_process(capfd, "./program")[:2] == (0, "first\nsecond\n17 10\n")
    status, _, errors = in_process(capfd, "make", "twice")
    assert (status, errors) == (0, "redlab: 4 launches checked: 4 clean\n")
    status, _, errors = in_process(capfd, "-DN=1", "./program")
    assert status == 2 and "is built already" in errors


def test_other_sources_are_options(project, capfd):
    options = f"--compiler-option={project / 'other.cu'}", "--compiler-option=-rdc=true"
    assert in_process(capfd, *options, project / "main.cu")[:2] == (0, "first\nsecond\n17 10\n")


@pytest.mark.skipif(not shutil.which("cmake"), reason="CMake is not installed")
def test_a_cmake_project_runs(project, capfd):
    (project / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(p LANGUAGES CXX CUDA)\n"
        "find_package(CUDAToolkit REQUIRED)\nadd_executable(program main.cu other.cu)\n"
        "set_target_properties(program PROPERTIES CUDA_SEPARABLE_COMPILATION ON"
        ' CUDA_ARCHITECTURES "75;90-real" CUDA_RUNTIME_LIBRARY Static)\n'
        "target_link_libraries(program CUDA::cuda_driver CUDA::cublas)\n"
    )
    for words in (["-B", "out", f"-DCMAKE_CUDA_COMPILER={REDLAB_NVCC}"], ["--build", "out"]):
        subprocess.run(["cmake", *words], cwd=project, check=True, capture_output=True)
    assert in_process(capfd, project / "out" / "program")[:2] == (0, "first\nsecond\n17 10\n")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ([], "has CUDA's runtime linked in statically"),
        (["-cudart=shared", "-gencode=arch=compute_90,code=sm_90"], "only machine code"),
    ],
)
def test_an_executable_that_cannot_be_checked_says_how_to_build_it(options, words, tmp_path, capfd):
    (tmp_path / "tiny.cu").write_text(TINY)
    shared = ["-L", toolkit.require_toolkit().libraries] if options else []
    subprocess.run([find_nvcc(), *options, *shared, "tiny.cu"], cwd=tmp_path, check=True)
    status, _, errors = in_process(capfd, tmp_path / "a.out")
    assert status == 2 and words in errors and "redlab-nvcc" in errors
    # Behind a script, it is found out only as it runs.
    script = tmp_path / "start"
    script.write_text(f"#!/bin/sh\n'{tmp_path}/a.out'\n")
    script.chmod(0o700)
    status, _, errors = in_process(capfd, script)
    assert status == 3 and words in errors and "redlab-nvcc" in errors


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("absent.cu", None, "no such file"),
        ("bad.cu", "int main() {\n  oops;\n}", "bad.cu(2): error"),
        ("kernel.cu", "__global__ void k() {}", "redlab check"),
        ("header.cu", '#include "nowhere.h"', "with -I"),
        ("library.cu", "#include <cupti_nowhere.h>", "is part of CUDA; run: pip install"),
        ("kernel.ptx", ".version 8.0", "is no whole program"),
        ("damaged", "\x7fELF nonsense", "is a damaged executable"),
        ("not_executable", "#!/bin/sh\n", "cannot start"),
    ],
)
def test_bad_input_is_refused(name, content, words, tmp_path, capfd):
    if content is not None:
        (tmp_path / name).write_text(content)
    status, _, errors = in_process(capfd, tmp_path / name)
    assert status == 2 and words in errors


def test_a_python_script_takes_no_options_for_a_compiler(tmp_path, capfd):
    (tmp_path / "script.py").write_text("")
    status, _, errors = in_process(capfd, "-DN=1", tmp_path / "script.py")
    assert status == 2 and "is a Python script" in errors


@pytest.mark.parametrize(
    ("given", "target"),
    [
        ("", "compute_90"),
        ("-arch native", "compute_90"),
        ("-arch=sm_90a -dlto", "compute_90a"),
        (
            "--generate-code arch=compute_75,code=[compute_75,sm_75] -gencode=arch=compute_86,code=lto_86",
            "compute_86",
        ),
        (
            "-gencode arch=compute_120,code=sm_120 --gpu-architecture=compute_100 -code sm_100",
            "compute_100",
        ),
        ("-cubin -arch=sm_80", "sm_80"),
    ],
)
def test_one_target_takes_the_place_of_a_builds_own(given, target):
    words = [*given.split(), "-Xptxas", "-arch", "x.cu"]
    command = nvcc_command(toolkit.require_toolkit(), words, 90)
    wanted = f"-gencode=arch={target},code={target}" if target[-1] == "a" else f"-arch={target}"
    assert [word for word in command if "_" in word and word.startswith("-")] == [wanted]
    assert command[-3:] == ["-Xptxas", "-arch", "x.cu"] and "-dlto" not in command


def test_wgmma_picks_its_own_target_and_is_refused_on_an_older_gpu(tmp_path, capfd):
    source = tmp_path / "fence.cu"
    source.write_text("""__global__ void k() { asm volatile("wgmma.fence.sync.aligned;"); }
        int main() { k<<<1, 128>>>(); }""")
    assert in_process(capfd, str(source))[0] == 0
    status, _, errors = in_process(capfd, "--gpu", "rtx4090", str(source))
    assert status == 1 and "not supported on .target 'sm_89'" in errors


def test_the_wrapper_refuses_an_unknown_gpu():
    done = subprocess.run([REDLAB_NVCC], env=os.environ | {"REDLAB_GPU": "v1"}, capture_output=True)
    assert done.returncode == 2 and b"unknown gpu" in done.stderr


def test_other_machines_are_told_what_they_can_do(monkeypatch):
    monkeypatch.setattr(toolkit.platform, "machine", lambda: "aarch64")
    with pytest.raises(CompileError, match="only on x86-64 Linux"):
        toolkit.require_toolkit()

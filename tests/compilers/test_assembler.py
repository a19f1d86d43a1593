"""PTX that the assembler rejects is refused with its message, and no other PTX is."""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import redlab
from redlab._support.bundle import COMPILER_OUTPUT
from redlab._support.source_text import SourceText, read_source
from redlab.compilers.nvidia import assembler, binary_tools
from redlab.errors import CompileError, PtxError
from tests.support import PROLOGUE, found, kernel_text, run

BODY_LINE = PROLOGUE.count("\n") + 1
STORE = "st.global.u32 [%at], 1;"
MISTYPED = "add.u32 %r1, %rd1, 1;"
COMMITTED = [*sorted(COMPILER_OUTPUT.rglob("*.ptx")), *Path(__file__).parents[1].glob("data/*.ptx")]


def check(body, version="8.5", target="sm_90", outside=""):
    text = kernel_text(body, outside).replace("8.5", version, 1).replace("sm_90", target, 1)
    return redlab.check(redlab.load_ptx(text), 1, 32, (np.zeros(32, np.int32), 0))


@pytest.mark.parametrize(
    "line",
    [
        "shfl.sync.down.b64 %rd2, %rd1, 1, 31, -1;",
        "redux.sync.add.u64 %rd2, %rd1, -1;",
        "redux.sync.add.f32 %r1, %r0, -1;",
        "atom.global.min.f32 %r1, [%at], %r0;",
        "atom.global.add.u8 %h0, [%at], 1;",
        "ld.global.u32 %h0, [%at];",
        "mov.u32 %r1, 1.5;",
        "fma.f32 %r1, %r0, %r0, %r0;",
        "frobnicate.u32 %r1;",
        MISTYPED,
    ],
)
def test_invalid_instructions_are_refused_before_any_store(line):
    a = np.zeros(32, np.int32)
    with pytest.raises(PtxError, match=f"line {BODY_LINE}: the assembler refuses it: ") as refusal:
        run(f"{STORE} {line}", a=a, assemble=True)
    assert line in str(refusal.value) and not a.any()


@pytest.mark.parametrize(
    ("body", "version", "target", "problem"),
    [
        ("elect.sync %r1|%p1, -1;", "8.5", "sm_80", "requires .target sm_90"),
        ("", "7.0", "sm_90", "does not support .target sm_90"),
        ("", "8.5", "sm_999", "Unsupported .target"),
        ("", "7.9", "sm_80", "Unsupported .version"),
        (MISTYPED, "8.8", "sm_100a", "Arguments mismatch"),
        (MISTYPED, "6.0", "sm_35", "Arguments mismatch"),
    ],
)
def test_the_header_decides_what_is_valid(body, version, target, problem):
    with pytest.raises(PtxError, match=problem):
        check(body, version, target)


@pytest.mark.parametrize(
    ("version", "target"),
    [
        ("8.5", "sm_90a"),
        ("8.8", "sm_100a"),
        ("8.8", "sm_120f"),
        ("6.0", "sm_35"),
        ("99.0", "sm_90"),
    ],
)
def test_any_target_is_assembled_and_measured(version, target):
    report = check(STORE, version, target)
    assert report.verdict == "clean" and report.resources["registers"] > 0


@pytest.mark.parametrize(
    ("version", "target", "outside"),
    [
        ("99.0", "sm_999", ""),
        ("8.8", "sm_101a", ""),
        ("2.3", "sm_20", ""),
        ("8.5", "sm_90", ".func (.reg .u32 x, .reg .u32 y) two_results() { ret; }"),
        ("8.5", "sm_90", ".func takes_a_predicate(.reg .pred p) { ret; }"),
        ("8.5", "sm_90", '.file 1 "café.py" \xa0 /* é */\n# 3 "a.cu"'),
    ],
)
def test_ptx_that_the_assembler_cannot_judge_runs(version, target, outside):
    check(STORE, version, target, outside).require_clean()


def test_an_instruction_newer_than_the_assembler_is_unsupported():
    assert found(check("frobnicate.u32 %r1;", "99.0")) == [("unsupported", "warning")]


@pytest.mark.parametrize("linkage", [".extern", ""])
def test_a_call_to_a_function_with_no_body_is_unsupported(linkage):
    report = check("call f;", outside=f"{linkage} .func f();")
    assert (report.verdict, found(report)) == ("incomplete", [("unsupported", "warning")])


def test_a_missing_header_is_named():
    with pytest.raises(PtxError, match="begin with .version"):
        redlab.check(redlab.load_ptx(".entry k() { ret; }"), 1, 1, ())


def test_another_kernel_that_cannot_load_spoils_the_module():
    other = ".entry other() { .shared .b8 t[50000]; st.volatile.shared.u8 [t], 1; }"
    kernel = redlab.load_ptx(kernel_text("", other), "k")
    with pytest.raises(PtxError, match="'other' uses too much shared data"):
        redlab.check(kernel, 1, 1, (0, 0))


@pytest.mark.parametrize("path", COMMITTED, ids=lambda path: path.name)
def test_committed_ptx_is_valid(path):
    assert assembler.require_valid((read_source(path, ""),))


def test_an_error_in_a_linked_module_names_that_module():
    caller = SourceText("caller.ptx", kernel_text("call f;", ".extern .func f();"))
    header = ".version 8.5\n.target sm_90\n.address_size 64\n"
    good = SourceText("callee.ptx", header + ".visible .func f() { ret; }")
    bad = SourceText("callee.ptx", header + ".visible .func f() { frobnicate; }")
    assert assembler.assemble((caller, good)).figures["k"]["registers"] > 0
    assert assembler.assemble((caller, bad)).refusal.startswith("callee.ptx, line 4: ")


def test_long_ptx_is_assembled_in_full_only_when_registers_matter(monkeypatch):
    targets = []
    ptxas = assembler._ptxas
    monkeypatch.setattr(assembler, "_ptxas", lambda *a: targets.append(a[1]) or ptxas(*a))
    padding = "// a comment\n" * (assembler.MAX_EAGER_CHARACTERS // 10)
    with pytest.raises(PtxError, match=f"line {BODY_LINE}: .*Arguments mismatch"):
        check(MISTYPED + padding)
    kernel = redlab.load_ptx(kernel_text(STORE + padding))
    for block, count in [(32, 2), (256, 2), (1024, 3), (512, 3)]:
        redlab.check(kernel, 1, block, (np.zeros(1024, np.int32), 0)).require_clean()
        assert len(targets) == count
    assert targets == ["compute_90", "compute_90", "sm_90"]


@pytest.mark.parametrize(
    ("script", "error", "problem"),
    [
        ("#!/bin/sh\nkill -KILL $$", PtxError, r"the assembler crashes .*status -9"),
        ("#!/bin/sh\nexit 3", PtxError, r"the assembler crashes .*status 3"),
        ("not a program", CompileError, "cannot run .*ptxas"),
    ],
)
def test_an_assembler_that_fails_vouches_for_nothing(script, error, problem, tmp_path, monkeypatch):
    (tmp_path / "ptxas").write_text(script)
    (tmp_path / "ptxas").chmod(0o755)
    monkeypatch.setattr(binary_tools, "find_tool", lambda name: str(tmp_path / name))
    with pytest.raises(error, match=problem):
        check(f"{STORE} // {tmp_path}")


def test_doctor_says_how_to_install_a_missing_assembler(monkeypatch):
    assert re.match(r"version \d+\.\d+.* at .*ptxas", binary_tools.describe())
    monkeypatch.setattr("cuda.pathfinder.find_nvidia_binary_utility", lambda name: None)
    with pytest.raises(CompileError, match="pip install 'nvidia-cuda-nvcc"):
        binary_tools.describe()
    assert not binary_tools.are_installed.__wrapped__()


def test_sweeps_on_other_processes_assemble_there():
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        table = redlab.sweep(
            redlab.load_ptx(kernel_text(f"{MISTYPED} // swept")),
            [32, 64, 96],
            lambda grid, block: (0, 0),
            executor=pool,
        )
    assert set(table.verdict) == {"failed"} and table.error.str.contains("mismatch").all()


def test_a_kernel_with_calls_has_the_registers_of_an_ordinary_build(tmp_path):
    """Assembled for separate linking, it would have more, and large blocks could be refused."""
    kernel = redlab.compile_cuda("__global__ void k(double *x) { x[0] = sin(x[0]) / x[1]; }")
    (tmp_path / "k.ptx").write_text(kernel.ptx)
    log = binary_tools.run_tool("ptxas", "-v", "-arch=sm_90", "k.ptx", folder=str(tmp_path))
    resources = redlab.check(kernel, 1, 1, (np.ones(2),)).resources
    assert f"Used {resources['registers']} registers" in log

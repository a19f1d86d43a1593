"""PTX that the assembler rejects is refused with its message, and no other PTX is."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import redlab
from redlab._support.bundle import COMPILER_OUTPUT
from redlab._support.source_text import read_source
from redlab.compilers.nvidia import assembler, assembler_process
from redlab.errors import PtxError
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
def test_what_nvjitlink_cannot_judge_runs(version, target, outside):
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


def test_long_ptx_is_assembled_in_full_only_when_registers_matter(monkeypatch):
    requests = []
    link = assembler_process.link
    monkeypatch.setattr(assembler_process, "link", lambda *a: requests.append(a[1]) or link(*a))
    padding = "// a comment\n" * (assembler.MAX_EAGER_CHARACTERS // 10)
    with pytest.raises(PtxError, match=f"line {BODY_LINE}: .*Arguments mismatch"):
        check(MISTYPED + padding)
    kernel = redlab.load_ptx(kernel_text(STORE + padding))
    for block, count in [(32, 2), (256, 2), (1024, 3), (512, 3)]:
        redlab.check(kernel, 1, block, (np.zeros(1024, np.int32), 0)).require_clean()
        assert len(requests) == count
    assert ["-Xptxas=-arch=compute_90" in options for options in requests] == [True, True, False]


def test_a_crash_of_the_assembler_is_a_refusal(monkeypatch):
    ask = assembler_process._Child.ask

    def die(child, request):
        child._process.kill()
        child._process.wait()
        return ask(child, request)

    assert assembler_process.is_installed()
    with monkeypatch.context() as patch, pytest.raises(PtxError, match="the assembler crashes"):
        patch.setattr(assembler_process._Child, "ask", die)
        check("mov.u32 %r1, 1001;")
    assert check("mov.u32 %r1, 1002;").resources


def test_an_idle_child_that_died_is_replaced():
    check("mov.u32 %r1, 1003;")
    for children in assembler_process._idle.values():
        for child in children:
            child._process.kill()
            child._process.wait()
    assert check("mov.u32 %r1, 1004;").resources


def test_sweeps_on_other_processes_assemble_there():
    check(STORE)  # so that the workers inherit a child, which they must leave alone
    with ProcessPoolExecutor(2, multiprocessing.get_context("fork")) as pool:
        table = redlab.sweep(
            redlab.load_ptx(kernel_text(f"{MISTYPED} // swept")),
            [32, 64, 96],
            lambda grid, block: (0, 0),
            executor=pool,
        )
    assert set(table.verdict) == {"failed"} and table.error.str.contains("mismatch").all()

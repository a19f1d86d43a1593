import re

import pytest

from redlab.compilers.builds import find_build
from redlab.compilers.openmp import device_runtime
from redlab.errors import CompileError
from redlab.studies.new_bugs import catalogue, in_mlir, in_openmp, sections
from redlab.studies.new_bugs.bug import FOLDER
from redlab.studies.new_bugs.rocdl import with_nvidia_intrinsics
from redlab.views import page

STORED = [bug for bug in catalogue.BUGS if bug.stored_as]


def by_name(value):
    return getattr(value, "name", "")


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(page, "_show", lambda html, text, about=None: texts.append(text))
    monkeypatch.setattr(sections, "display", lambda outcome: None)
    return texts


@pytest.mark.parametrize("bug", STORED, ids=by_name)
def test_the_stored_output_shows_the_bug(bug):
    assert bug.reproduce().has_bug
    assert catalogue.stored_version(bug).split()[1] in catalogue.versions_with(bug, catalogue.HAS)


@pytest.mark.parametrize(
    ("bug", "pattern", "mended"),
    [
        (in_mlir.LOOP_RACE, r"st\.global", r"bar.sync 0; \g<0>"),
        (in_mlir.OPENACC_LOOP_RACE, r"ld\.shared\.b32\s+%r\d+, \[__wg\w+\];", r"\g<0> bar.sync 0;"),
        (in_mlir.INITIAL_VALUE, r"st\.global\.b32\s+\S+, (%r\d+);", r"add.s32 \1, \1, 1000; \g<0>"),
        (in_mlir.DROPPED_ACQUIRE, r"\batom\.", "atom.acquire."),
        (in_mlir.CLUSTER_STRIDE, r"(?s).+", "error: cluster size 8 with stride 8 is too wide"),
        (in_openmp.HALF_SUM, r"store i32", "store i16"),
        (in_openmp.MISALIGNED_RECORD, r"ptr align 8", "ptr align 1"),
        (in_openmp.MISALIGNED_SHUFFLE, r"(load i64, ptr \S+ align) 8", r"\1 4"),
        (in_openmp.SMALL_BUFFER, r"i32 8, i32 1024", "i32 16, i32 1024"),
        (in_openmp.BOOL_ARRAY, r"(cmpxchg ptr \S+) i1", r"\1 i8"),
    ],
    ids=by_name,
)
def test_mended_output_does_not_show_the_bug(bug, pattern, mended):
    assert not bug.judge(re.sub(pattern, mended, bug.stored_path.read_text())).has_bug


@pytest.mark.parametrize(
    "bug", [bug for bug in STORED if bug is not in_openmp.BOOL_ARRAY], ids=by_name
)
def test_an_unrelated_refusal_does_not_clear_a_compiler(bug):
    with pytest.raises(CompileError):
        bug.judge("error: no such pass\n")


def test_an_unrelated_wrong_answer_does_not_clear_a_compiler():
    ptx = in_mlir.DROPPED_ACQUIRE.stored_path.read_text().replace("atom.", "atom.acquire.")
    with pytest.raises(CompileError, match="fails in another way"):
        in_mlir.DROPPED_ACQUIRE.judge(ptx.replace("42", "41"))


def test_an_unknown_amd_intrinsic_is_refused():
    with pytest.raises(CompileError, match=r"no stand-in for rocdl\.readlane"):
        with_nvidia_intrinsics("%1 = rocdl.readlane %0, %0 : i32")


def test_a_live_build_gives_the_recorded_answers(mlir_opt):
    build = find_build(mlir_opt)
    recorded = catalogue.survey()
    if build.version not in recorded["loop_race"]["versions"]:
        pytest.skip("no answers are recorded for this version")
    for bug in (bug for bug in catalogue.BUGS if bug.path.suffix == ".mlir"):
        assert (
            catalogue.answer_for(bug, build)[0] == recorded[bug.name]["versions"][build.version][0]
        )


def test_without_the_runtime_the_page_claims_less(shown, monkeypatch, tmp_path):
    monkeypatch.setattr(device_runtime, "has_runtime", lambda: False)
    reporter = sections.Reporter(tmp_path)
    reporter.show(in_openmp.HALF_SUM)
    reporter.show(in_openmp.NESTED_PARALLEL)
    assert reporter.reproduced == [in_openmp.HALF_SUM]
    (claim,) = [text for text in shown if text.startswith("✓")]
    assert "alloca half" in claim and any("redlab fetch" in text for text in shown)


def test_a_reproducer_is_its_input_and_comments(shown, tmp_path):
    bug = in_mlir.INITIAL_VALUE
    (tmp_path / bug.file).write_text("mine")
    sections.Reporter(tmp_path).show(bug)
    assert (tmp_path / bug.file).read_text() == "mine"
    report = (tmp_path / "initial_value-2.mlir").read_text().removeprefix(bug.path.read_text())
    assert all(line.startswith("//") for line in report.strip().splitlines())
    assert "22.1.8" in report and "167 where NumPy gives 1167" in report


def test_nothing_stored_holds_the_runtime():
    for path in (FOLDER / "output").iterdir():
        assert not re.search(r"^define [^\n]*@__kmpc_|_ZN4ompx", path.read_text(), re.MULTILINE)


def test_a_build_without_opt_is_not_cleared_of_a_bug_in_it(openmp_compilers, tmp_path):
    clang = tmp_path / "clang"
    clang.write_text(f'#!/bin/sh\nexec {openmp_compilers[1].path} "$@"\n')
    clang.chmod(0o755)
    answer, seen = catalogue.answer_for(in_openmp.NESTED_PARALLEL, find_build(tmp_path))
    assert answer == catalogue.UNTESTED and "opt" in seen

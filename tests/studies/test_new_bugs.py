import dataclasses
import functools
import re
from urllib.parse import unquote

import nbformat
import pytest

from redlab.batch.selection import bundled_notebooks
from redlab.compilers.builds import find_build
from redlab.compilers.openmp import device_runtime
from redlab.errors import CompileError, RedlabError
from redlab.studies.new_bugs import (
    catalogue,
    further_runs,
    in_mlir,
    in_openmp,
    mlir_checks,
    openmp_checks,
    reproduction,
    sections,
)
from redlab.studies.new_bugs.bug import FOLDER, read_output
from redlab.studies.new_bugs.bug_pictures import picture_of
from redlab.studies.new_bugs.reproduction import Reproduction, reproduce, reproduce_bugs
from redlab.studies.new_bugs.rocdl import with_nvidia_intrinsics
from redlab.views import page

STORED = [bug for bug in catalogue.BUGS if bug.stored_as]

LINKED = [bug for bug in catalogue.BUGS if not bug.stored_as]


def by_name(value):
    return getattr(value, "name", "")


@pytest.fixture
def shown(monkeypatch):
    texts = []
    monkeypatch.setattr(page, "_show", lambda html, text, about=None: texts.append(text))
    monkeypatch.setattr(sections, "_show", lambda html, text, about=None: texts.append(html))
    monkeypatch.setattr(page, "chart", lambda drawn, name: texts.append(drawn[0].get_suptitle()))
    return texts


@pytest.fixture
def no_runtime(monkeypatch):
    monkeypatch.setattr(device_runtime, "has_runtime", lambda: False)


@functools.cache
def reproduced(bug):
    return reproduce(bug)


def links_in(htmls):
    return re.findall(r'href="([^"]*)"', "".join(htmls))


@pytest.mark.parametrize("bug", STORED, ids=by_name)
def test_the_stored_output_shows_the_bug(bug):
    assert reproduced(bug).is_reproduced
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


@pytest.mark.parametrize("bug", STORED, ids=by_name)
def test_the_workaround_is_clean_and_right(bug):
    found = reproduced(bug)
    if found.workaround_run is None:
        pytest.skip(found.missing)
    assert found.is_worked_around
    # Every all-reduce of two warps has a warning, which PR 221532's guard removes.
    is_loop = bug in (in_mlir.LOOP_RACE, in_mlir.OPENACC_LOOP_RACE)
    assert len(found.workaround_run.report.findings) == is_loop
    assert all(claim.holds for claim in found.claims)


def test_a_workaround_that_fails_is_not_confirmed(shown):
    bug = in_mlir.INITIAL_VALUE
    # This run is clean, but expects another sum.
    wrong = dataclasses.replace(bug.workaround, run=mlir_checks.run_parallel)
    found = reproduce(dataclasses.replace(bug, workaround=wrong))
    sections.show_bug_table({bug.name: found})
    sections.show_bug(found)
    assert found.is_reproduced
    assert not found.claims[0].holds
    assert "none: the workaround fails" in shown[0]
    assert "refuted by a run" in shown[-1]


def test_the_boolean_array_s_workaround_needs_more_than_its_directive(openmp_compilers):
    bug = in_openmp.BOOL_ARRAY
    text = bug.workaround_path.read_text().replace("int *all", "_Bool *all")
    with pytest.raises(CompileError, match="Invalid record"):
        bug.workaround.compile(find_build(openmp_compilers[1].bin_folder), text)


def test_the_fence_and_upstream_s_fix_hold_in_the_reverse_order_too():
    bug = in_mlir.DROPPED_ACQUIRE
    for path in (bug.stored_workaround_path, catalogue.FIXED_ACQUIRE):
        sighting = bug.judge(path.read_text())
        assert sighting.outcome.holds
        assert sighting.outcome.report.schedules == 2


def test_the_acquire_s_kernel_as_mlir_has_the_bug_too(mlir_opt):
    build = find_build(mlir_opt)
    if build.version != catalogue.stored_version(in_mlir.DROPPED_ACQUIRE):
        pytest.skip("this version may have the fix")
    assert mlir_checks.judge_acquire(build.to_ptx(mlir_checks.ACQUIRE_AS_MLIR.read_text())).has_bug


@pytest.mark.parametrize(
    ("bug", "title", "labels"),
    [
        (in_mlir.LOOP_RACE, "reads 170, not 325", {"325", "170", "reads that sum"}),
        (in_mlir.CLUSTER_STRIDE, "20, into 40", {"10", "20", "40", "xor 32: adds itself"}),
        (in_mlir.ROWS_MIXED, "both get 325", {"row 1 sums to 158", "out[1] = 325"}),
        (in_mlir.BLOCKS_NOT_COMBINED, "167, but the last store leaves 2", {"block 31\nstores 2"}),
        (in_openmp.MISALIGNED_RECORD, "3 of the teams' 9 stores", {"team 2", "7", "11", "14"}),
        (in_openmp.SMALL_BUFFER, "Team 512 writes past", {"1023", "written: 16 bytes a team"}),
    ],
    ids=by_name,
)
def test_a_picture_shows_the_run_s_values(bug, title, labels):
    if reproduced(bug).missing:
        pytest.skip(reproduced(bug).missing)
    figure, _ = picture_of(reproduced(bug))
    assert title in figure.get_suptitle().replace("\n", " ")
    assert labels <= {text.get_text() for text in figure.axes[0].texts}


def test_sizes_that_all_agree_get_a_sentence_and_no_strip(shown):
    swept = further_runs.sweep_rocdl([(32, 1, 1), (8, 8, 1)])
    sections.show_bug(dataclasses.replace(reproduced(in_mlir.ROCDL), swept=swept))
    assert "The sum is wrong at 0 of 2 block sizes." in shown


def test_the_table_links_to_the_heading_over_each_bug(shown):
    (path,) = [path for path in bundled_notebooks() if path.stem == "10_new_bugs"]
    text = "\n".join(cell.source for cell in nbformat.read(path, as_version=4).cells)
    found = re.findall(r'^### (.*)\nshow_bug\(bugs\["(\w+)"\]\)', text, re.MULTILINE)
    assert found == [(bug.title, bug.name) for bug in catalogue.BUGS]
    sections.show_bug_table({bug.name: Reproduction(bug) for bug in catalogue.BUGS})
    assert links_in(shown) == ["#" + title.replace(" ", "-") for title, _ in found]
    # Anything else would be spelt differently in an anchor.
    assert all(re.fullmatch(r"[A-Za-z0-9 -]+", title) for title, _ in found)


@pytest.mark.parametrize("bug", catalogue.BUGS, ids=by_name)
def test_a_cause_has_two_sentences_and_a_workaround_changes_the_input(bug):
    assert len(re.findall(r"\.(?: |$)", bug.cause)) == 2
    assert any(line.startswith(("+", "-")) for line in bug.workaround_diff())


def test_the_versions_are_told_by_their_major_numbers():
    assert catalogue.releases_text(in_mlir.DROPPED_ACQUIRE) == "20–22; not 23, 24"
    assert catalogue.releases_text(in_mlir.OPENACC_LOOP_RACE) == "24"


def test_without_the_runtime_the_page_claims_less(shown, no_runtime):
    half = reproduce(in_openmp.HALF_SUM)
    (claim,) = half.claims
    assert "alloca half" in claim.statement
    assert "workaround" not in claim.statement
    assert reproduce(in_openmp.NESTED_PARALLEL).claims == []
    assert picture_of(reproduce(in_openmp.SMALL_BUFFER)) is None
    sections.show_bug(half)
    assert "not confirmed here" in shown[-1]
    assert "redlab fetch" in shown[-1]


@pytest.mark.parametrize("bug", LINKED[:2], ids=by_name)
def test_without_a_compiler_a_linked_bug_is_not_claimed(bug, shown, monkeypatch, tmp_path):
    monkeypatch.setenv(f"REDLAB_{openmp_checks.front_end_for(bug.file).upper()}", str(tmp_path))
    found = reproduce(bug, tmp_path)
    sections.show_bug(found)
    assert not found.is_reproduced
    assert found.claims == []
    assert "not reproduced, because it needs" in shown[-1]
    assert "could not be run" in found.reproducer.read_text()


def test_a_reproducer_is_its_input_and_comments(tmp_path):
    bug = in_mlir.INITIAL_VALUE
    (tmp_path / bug.file).write_text("mine")
    saved = reproduce(bug, tmp_path).reproducer
    assert (tmp_path / bug.file).read_text() == "mine"
    assert saved.name == "initial_value-2.mlir"
    report = saved.read_text().removeprefix(bug.path.read_text())
    assert all(line.startswith("//") for line in report.strip().splitlines())
    for part in ("22.1.8", "167 where NumPy gives 1167", "+    %total = arith.addi"):
        assert part in report


def test_a_reproducer_names_upstream_s_fix():
    report = catalogue.reproducer(in_mlir.DROPPED_ACQUIRE, "", "")
    assert "PR 179553 fixes it, and LLVM 23.0git" in report
    assert "none of our builds" in catalogue.upstream_text(in_openmp.HALF_SUM)


@pytest.mark.parametrize("is_report", [True, False])
@pytest.mark.parametrize("name", ["reproducers", 'a: "b" <i>#?%20', "{}/elsewhere"])
def test_the_link_leads_from_the_page_to_the_file(name, is_report, shown, monkeypatch, tmp_path):
    home = tmp_path / "page"
    home.mkdir()
    if is_report:
        monkeypatch.setenv(page.FOLDER_VARIABLE, str(home))
    else:
        monkeypatch.chdir(home)
    bug = in_mlir.NARROW_TYPE
    sections.show_bug(reproduce(bug, reproduction._folder_for(name.format(tmp_path))))
    (link,) = links_in(shown)
    assert re.fullmatch(r"[\w.%][\w.%/-]*", link)
    assert (home / unquote(link)).read_text().startswith(bug.path.read_text())


def test_with_no_folder_there_is_no_link_but_still_the_input(shown):
    sections.show_bug(reproduced(in_mlir.NARROW_TYPE))
    assert links_in(shown) == []
    assert "memref&lt;32xi16&gt;" in shown[-1]


def test_a_bad_folder_is_refused(tmp_path):
    with pytest.raises(RedlabError, match="reproducers must be a folder's name or None, not 7"):
        reproduce_bugs([(1, 1, 1)], 7)
    (tmp_path / "file").touch()
    with pytest.raises(RedlabError, match="cannot save the reproducers"):
        reproduce_bugs([(1, 1, 1)], tmp_path / "file")


def test_no_compiler_gets_no_section(shown):
    sections.show_your_compiler(None)
    assert shown == []


def test_nothing_stored_holds_the_runtime():
    for path in (FOLDER / "output").rglob("*.*"):
        assert not re.search(r"^define [^\n]*@__kmpc_|_ZN4ompx", read_output(path), re.MULTILINE)


def test_a_build_without_opt_is_not_cleared_of_a_bug_in_it(openmp_compilers, tmp_path):
    clang = tmp_path / "clang"
    clang.write_text(f'#!/bin/sh\nexec {openmp_compilers[1].path} "$@"\n')
    clang.chmod(0o755)
    answer, seen = catalogue.answer_for(in_openmp.NESTED_PARALLEL, find_build(tmp_path))
    assert answer == catalogue.UNTESTED and "opt" in seen

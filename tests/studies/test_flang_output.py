"""The two OpenMP bugs, in the output of real compilers."""

import os
import re
from pathlib import Path

import nbformat
import papermill
import pytest

from redlab._support.bundle import DATA, NOTEBOOKS
from redlab.compilers.builds import find_build
from redlab.studies.byref_descriptor import compiled as byref_descriptor
from redlab.studies.entry_block_alloca import compiled as entry_block_alloca
from redlab.studies.shared import flang_output
from redlab.studies.shared.flang_output import AFTER, BEFORE

PROBES = (byref_descriptor.probe, entry_block_alloca.probe)


def test_no_committed_file_holds_the_runtime():
    defined = re.compile(
        rb"^(define|\.func|\.visible|\.weak).*\b__kmpc_target_init\b|^BC\xc0\xde", re.M
    )
    files = [path for path in DATA.rglob("*") if path.is_file()]
    assert files and not [path for path in files if defined.search(path.read_bytes())]


def test_the_readme_has_the_back_ends_gfx90a_figures(device_runtime):
    table = entry_block_alloca.gfx90a_table()
    assert list(table.combiner_has_dynamic_stack) == [True, False]
    assert list(table.kernel_uses_dynamic_stack) == [True, True]
    sizes = "| {} | {} |".format(*table.kernel_fixed_bytes)
    assert sizes in (flang_output.FOLDER / "README.md").read_text()


def test_the_fixed_histogram_is_right_with_the_most_teams(device_runtime):
    case = flang_output.histogram(flang_output.ir("histograms", AFTER), 3, 1000)
    assert case.grid == flang_output.MAX_TEAMS and case.run(33, 1).holds


def test_with_hoisting_off_only_the_unfixed_combiners_take_stack(device_runtime):
    before, after = (flang_output.ir("one_element", compiler) for compiler in (BEFORE, AFTER))
    assert entry_block_alloca.without_hoisting(after) == after
    case = flang_output.one_element(entry_block_alloca.without_hoisting(before), 2)
    assert case.with_options(stack_bytes=0).run(32).report.kinds == ["stack-overflow"]
    roomy = case.run(32)
    assert roomy.holds and roomy.report.counters["stack_bytes"] == 2 * 48  # two descriptors


def test_both_versions_store_the_address_of_the_shuffles_temporary():
    for compiler in (BEFORE, AFTER):
        block = entry_block_alloca.taking_over(flang_output.ir("one_element", compiler))
        assert re.search(r"(%\d+) = load ptr, .*\n  store ptr \1, ptr", block)


def test_flang_22_has_both_bugs(openmp_compilers):
    flang = openmp_compilers[0]
    if not flang.version.startswith("22."):
        pytest.skip("this flang is not version 22")
    answers = [probe(find_build(flang.bin_folder)) for probe in PROBES]
    assert [has_bug for has_bug, _ in answers] == [True, True]
    assert "runs (uninitialized), with the wrong answer" in answers[0][1]


def test_deleting_the_map_bounds_fixes_neither_bug(mlir_opt):
    build = find_build(Path(mlir_opt).resolve().parent)
    if not build.version.startswith("LLVM 22."):
        pytest.skip("this MLIR is not version 22")
    ir = build.to_llvm_ir((flang_output.FOLDER / "ir" / "one_element.mlir").read_text())
    assert list(byref_descriptor.copied_bytes(ir).values()) == [0, 0, 0]
    assert list(map(len, entry_block_alloca.late_allocas(ir))) == [2, 2]


@pytest.mark.parametrize(
    ("version", "run"), [("0.1.5", "runs (clean), with the right"), ("0.5.0", "does not link")]
)
def test_newer_translators_have_neither_bug(version, run, device_runtime):
    wheel = Path(os.environ.get("REDLAB_WHEELS", "build/wheels"), f"flydsl-{version}")
    if not wheel.is_dir():
        pytest.skip("run `make wheels` first")
    answers = [probe(find_build(wheel)) for probe in PROBES]
    assert [has_bug for has_bug, _ in answers] == [False, False] and run in answers[0][1]


@pytest.mark.parametrize("name", ["04_byref_descriptor", "05_entry_block_alloca"])
def test_without_the_runtime_a_notebook_says_so_and_claims_less(
    name, tmp_path, monkeypatch, engine_cache
):
    cache = tmp_path / "cache"
    cache.mkdir()
    for folder in Path(engine_cache).iterdir():
        if not folder.name.startswith("openmp"):
            (cache / folder.name).symlink_to(folder)
    monkeypatch.setenv("REDLAB_CACHE_DIR", str(cache))
    monkeypatch.delenv("REDLAB_OPENMP_RUNTIME", raising=False)
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    # What lies between is the same with or without the runtime, and slow to compile.
    first = next(
        i for i, cell in enumerate(notebook.cells) if "kernel" in cell.metadata.get("tags", ())
    )
    later = [
        cell
        for cell in notebook.cells[first:]
        if re.search(r"flang\.|%%openmp|whole_program", cell.source) and cell.cell_type == "code"
    ]
    later[-1].source = later[-1].source.replace(", bug_claim, fix_claim", "")
    notebook.cells[first:] = later
    executed = papermill.execute_notebook(
        notebook, tmp_path / "out.ipynb", {"shapes": 32}, progress_bar=False
    )
    outputs = [output for cell in executed.cells for output in cell.get("outputs", ())]
    about = [output.get("metadata", {}).get("redlab", {}) for output in outputs]
    assert {"headline": flang_output.MISSING_RUNTIME} in about
    claims = [claim for item in about for claim in item.get("claims", ())]
    assert all(item["rests_on"] for item in claims)
    assert not any(re.search("runtime|kernel|gfx90a|hoisting", item["claim"]) for item in claims)
    assert {item["shows"] for item in claims} == {"bug", "fix"}
    assert not list(cache.glob("openmp*/*"))

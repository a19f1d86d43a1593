"""The five bugs' notebooks, as they are stored and after a reader's edits."""

import copy
import re

import nbformat
import pandas as pd
import papermill
import pytest

import redlab
from redlab._support.bundle import NOTEBOOKS
from redlab.studies.all_reduce.picture import draw_lanes
from redlab.studies.atomics_by_destination import model as atomics
from redlab.studies.atomics_by_destination.picture import draw_updates
from redlab.studies.byref_descriptor.picture import draw_descriptors
from redlab.studies.entry_block_alloca.picture import draw_frames
from redlab.studies.shared import lesson
from redlab.studies.subgroup_reduce import sentences
from redlab.studies.subgroup_reduce.picture import draw_butterfly
from redlab.views import page

# Small parameters, spelt as people do
LESSONS = {
    "01_all_reduce": {"shapes": [64, "32x3", 160], "dtype": "INT64", "operator": "Max"},
    "02_atomics_by_destination": {
        "shapes": "32, 3",
        "blocks": 3,
        "dtype": "Int32",
        "operator": "min",
    },
    "03_subgroup_reduce": {
        "shapes": [32, 3],
        "dtypes": "int32, float16",
        "operators": ["sum", "xor"],
    },
    "04_byref_descriptor": {"shapes": "1-2", "extents": 4, "dtype": "float64", "operator": "max"},
    "05_entry_block_alloca": {"shapes": 96},
}
# What the title of the picture says of the broken kernel, and of the fixed one
PICTURES = {
    "01_all_reduce": ("lane 1 has only a part", "only lane 0 stores"),
    "02_atomics_by_destination": ("update is lost", "in one step"),
    "03_subgroup_reduce": ("fixed: 5 shuffles give every lane all 32", "broken: 5 shuffles"),
    "04_byref_descriptor": ("7 of its 8 fields unset", "has the old one's shape"),
    "05_entry_block_alloca": ("2 temporaries lie outside", "2 temporaries lie inside"),
}


def with_kernels_swapped(cells):
    """The cells from the broken kernel's on, after an edit that mends it and breaks the fixed one."""
    cells = copy.deepcopy(cells)
    (first,) = [index for index, cell in enumerate(cells) if "def broken(" in cell.source]
    (fixed,) = [cell for cell in cells if "def fixed(" in cell.source]
    broken_source = cells[first].source
    cells[first].source = fixed.source.replace("def fixed(", "def broken(")
    fixed.source = broken_source.replace("def broken(", "def fixed(")
    for cell in cells:
        cell.id += "-edited"
    return cells[first:]


def outputs_of(cells):
    """All but the blanks that progress bars leave."""
    outputs = [output for cell in cells for output in cell.get("outputs", ())]
    return [output for output in outputs if output.get("data") != {"text/plain": ""}]


def about(output):
    return output.get("metadata", {}).get("redlab", {})


def text_of(outputs):
    return " ".join(" ".join(o.get("data", {}).get("text/plain", "") for o in outputs).split())


def models_claims(outputs):
    (claims,) = [about(output)["claims"] for output in outputs if "claims" in about(output)]
    assert all(claim["holds"] and claim["rests_on"] for claim in claims)
    assert {"bug", "fix"} <= {claim["shows"] for claim in claims if claim["via"] != "Numba"}
    return [claim["shows"] for claim in claims if claim["via"] == "Numba"]


@pytest.mark.parametrize("name", LESSONS)
def test_a_lesson_opens_with_its_answer_and_follows_an_edit(name, tmp_path, request):
    if name >= "04":
        request.getfixturevalue("device_runtime")
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", as_version=4)
    title, paragraph = notebook.cells[0].source.split("\n\n")
    assert title.startswith("# ") and len(re.findall(r"\.(?: |$)", paragraph)) == 3
    edited = with_kernels_swapped(notebook.cells)
    notebook.cells += edited
    cells = papermill.execute_notebook(
        notebook, tmp_path / "out.ipynb", LESSONS[name], cwd=tmp_path, progress_bar=False
    ).cells
    as_stored = outputs_of(cells[: -len(edited)])
    after_edit = outputs_of(cells[-len(edited) :])

    assert [about(output).get("table") for output in as_stored[:2]] == ["fault", "shapes"]
    assert set(about(as_stored[2])["sizes"]) == {"before", "after"}
    assert not any("claim" in about(output) for output in as_stored)
    assert models_claims(as_stored) == ["bug", "fix"]
    assert not re.search("The bug is|Your compiler|on a GPU:", text_of(as_stored))

    assert models_claims(after_edit) == []
    assert "The bug is gone" in text_of(after_edit) and "The bug is back" in text_of(after_edit)
    for outputs, finding in zip((as_stored, after_edit), PICTURES[name], strict=True):
        assert finding in text_of([o for o in outputs if about(o).get("table") == "kernels"])


@pytest.fixture
def said(monkeypatch):
    texts = []
    monkeypatch.setattr(page, "display", lambda data, **_: texts.append(data["text/plain"]))
    return texts


def test_a_float_minimum_reads_before_its_atomic_and_loses_no_update(said):
    outcome = atomics.model("fixed", 2, "min", "float32").run_until_wrong(32, 1)
    assert outcome.holds
    figure, accesses = draw_updates({"fixed": outcome.report})
    assert set(accesses.kind) == {"read", "atomic"} and not accesses.is_lost.any()
    page.chart((figure, accesses), "kernels")
    assert "neither block stores over" in said[0]


def run(body, **options):
    kernel = redlab.compile_cuda(source=f"__global__ void k(int *x) {{ {body} }}")
    return redlab.check(kernel, 1, 32, (redlab.empty(32, "int32"),), **options)


def table(*rows):
    return pd.DataFrame(rows, columns=["verdict", "kinds", "correct", "error"])


CLEAN = ("clean", (), True, "")


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        (("clean", (), False, ""), "a wrong answer at 1 of 2 block shapes"),
        (("error", ("deadlock",), True, ""), "deadlock at 1 of 2 block shapes"),
        (("incomplete", (), True, ""), "incomplete at 1 of 2"),
        (("failed", (), False, "too many registers"), "too many registers at 1 of 2"),
    ],
)
def test_an_edit_that_trades_the_bug_for_another_is_not_called_a_cure(row, fault, said):
    report = run("")
    assert not lesson.show_broken(report, table(CLEAN, row), "race", "sum").holds
    assert not lesson.show_fixed(report, table(CLEAN, row), "race", "sum").holds
    assert all(fault in text and "gone" not in text for text in said) and len(said) == 2


def test_shapes_that_hide_the_bug_do_not_make_it_gone(said):
    report = run("x[0] = threadIdx.x;")
    assert lesson.show_broken(report, table(CLEAN), "store-conflict", "sum").holds
    assert not lesson.show_broken(report, table(CLEAN), "race", "sum").holds
    assert "though at none of the shapes" in said[0]
    assert "not right yet: store-conflict in the single launch" in said[1]


def test_only_a_missing_redux_counts_as_the_missing_lowering(said):
    assert not sentences.show_broken(redlab.CompileError("no name 'vlaue'"), None, "sum").holds
    assert "but not for want of a redux.sync" in said[-1]
    by_redux = run("x[threadIdx.x] = __reduce_add_sync(~0u, 1);")
    assert not sentences.show_broken(by_redux, table(CLEAN), "int32 sum").holds
    assert "the bug does not show" in said[-1]


@pytest.mark.parametrize(
    "draw", [draw_lanes, draw_updates, draw_butterfly, draw_descriptors, draw_frames]
)
@pytest.mark.parametrize(
    "body",
    [
        "",
        "x[threadIdx.x + 99] = 1; __syncthreads(); __trap();",
        "__syncthreads(); x[threadIdx.x] = __shfl_down_sync(~0u, x[threadIdx.x], 3);",
    ],
)
def test_a_picture_survives_a_kernel_that_was_edited_beyond_recognition(draw, body, said):
    page.chart(draw({"broken": run(body, trace=True)}), "kernels")
    assert re.match(
        r"broken: (the first warp|no|neither|in this run|one shuffle|thread 0)", said[0]
    )

import re

import nbformat
import papermill
import pytest

from redlab.batch.selection import bundled_notebooks
from redlab.cli import main

SMALL = {
    "06_block_shapes": {
        "shapes": "48; 8x8",
        "size": 3000,
        "estimated_size": "2**16",
        "gpu": "GH200",
        "strategies": "Atomic, tuned",
    },
    "07_check_your_kernel": {"shapes": "1-8", "closer_shapes": 3, "size": 3000},
    "08_campaign": {
        "kernels": 3,
        "mutants_of": "histogram",
        "reproducers": None,
        "other_generators": "SCF",
        "other_kernels": 1,
    },
    "10_new_bugs": {"sizes": "1-3; 96"},
    "11_cluster_row_sum": {"clusters": "1, 3", "shapes": "1; 5x9", "columns": "1,000", "seed": 7},
    "12_fused_norm": {"batches": "5, 132", "width": 33},
}
NORM_HEADLINE = "Of 2 batch sizes, redlab finds the bug at 1, and torch.allclose at none"
OTHERS = [path for path in bundled_notebooks() if not "01" <= path.stem < "06"]


def execute(name, folder, **parameters):
    (path,) = [path for path in bundled_notebooks() if path.stem == name]
    executed = papermill.execute_notebook(
        path, folder / "out.ipynb", parameters, cwd=folder, progress_bar=False
    )
    return [output for cell in executed.cells for output in cell.get("outputs", ())]


@pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)
def test_no_notebook_is_stored_with_outputs(path):
    assert not any(cell.get("outputs") for cell in nbformat.read(path, as_version=4).cells)


# tests/studies/test_lessons.py runs the five bugs' notebooks.
@pytest.mark.parametrize("path", OTHERS, ids=lambda path: path.stem)
def test_each_notebook_runs_and_gives_a_headline(path, tmp_path):
    if path.stem == "12_fused_norm":
        pytest.importorskip("torch")
        pytest.importorskip("triton")
    outputs = execute(path.stem, tmp_path, **SMALL.get(path.stem, {}))
    about = [output.get("metadata", {}).get("redlab", {}) for output in outputs]
    assert any("headline" in item for item in about)
    if path.stem == "12_fused_norm":
        assert {"headline": NORM_HEADLINE} in about
        assert [claim["holds"] for claim in about[-1]["claims"]] == [True, True]
    if path.stem == "07_check_your_kernel":
        # A later cell works this out, and puts it into the page's first output.
        assert about[0]["headline"] == (
            "tree_sum.py has an error (uninitialized) at 4 of 8 block sizes;"
            " strided_sum.py is wrong at 4 of 8 block sizes."
        )


def test_a_misspelt_parameter_is_an_error(tmp_path):
    with pytest.raises(
        papermill.PapermillExecutionError, match=re.escape("'shape' (did you mean 'shapes'?)")
    ):
        execute("05_entry_block_alloca", tmp_path, shape=96)
    cells = nbformat.read(tmp_path / "out.ipynb", as_version=4).cells
    (error,) = [out for cell in cells for out in cell.get("outputs", ()) if "traceback" in out]
    assert error.traceback == [f"RedlabError: {error.evalue}"]


def test_a_notebook_that_lacks_a_package_is_not_run_and_does_not_pass(tmp_path, capsys):
    cell = nbformat.v4.new_code_cell("from redlab.views import page\npage.require('no_such')")
    nbformat.write(nbformat.v4.new_notebook(cells=[cell]), tmp_path / "needy.ipynb")
    assert main(["report", str(tmp_path / "needy.ipynb"), "--out", str(tmp_path / "out")]) == 3
    assert "needy: not run, since it needs no_such" in capsys.readouterr().out
    index = (tmp_path / "out" / "index.html").read_text(encoding="utf-8")
    assert "0 of 1 notebook passed" in index and "Not run" in index and "Failed" not in index

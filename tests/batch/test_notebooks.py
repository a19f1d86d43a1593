import re

import nbformat
import papermill
import pytest

from redlab.batch.selection import bundled_notebooks

SMALL = {
    "01_all_reduce": {"shapes": [64, "32x3", 160], "dtype": "INT64", "operator": "Max"},
    "02_atomics_by_destination": {
        "shapes": "32, 3",
        "blocks": 3,
        "dtype": "float32",
        "operator": "min",
    },
    "03_subgroup_reduce": {
        "shapes": [32, 3],
        "dtypes": "int32, float16",
        "operators": ["sum", "xor"],
    },
    "04_byref_descriptor": {"shapes": "1-2", "extents": 4, "dtype": "float64", "operator": "max"},
    "05_entry_block_alloca": {"shapes": 96},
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
}


def execute(name, folder, **parameters):
    (path,) = [path for path in bundled_notebooks() if path.stem == name]
    executed = papermill.execute_notebook(
        path, folder / "out.ipynb", parameters, cwd=folder, progress_bar=False
    )
    return [output for cell in executed.cells for output in cell.get("outputs", ())]


@pytest.mark.parametrize("path", bundled_notebooks(), ids=lambda path: path.stem)
def test_each_notebook_runs_and_gives_a_headline(path, tmp_path):
    stored = nbformat.read(path, as_version=4)
    assert not any(cell.get("outputs") for cell in stored.cells)
    outputs = execute(path.stem, tmp_path, **SMALL.get(path.stem, {}))
    about = [output.get("metadata", {}).get("redlab", {}) for output in outputs]
    assert any("headline" in item for item in about)
    if "llvm_pull_request" in stored.metadata.get("redlab", {}):
        claims = [claim for item in about for claim in item.get("claims", [item])]
        assert {"bug", "fix"} <= {claim["shows"] for claim in claims if claim.get("holds")}
    if path.stem == "07_check_your_kernel":
        assert {
            "headline": "The smallest launch that fails is grid 1, block 3: uninitialized"
        } in about


def test_a_misspelt_parameter_is_an_error(tmp_path):
    with pytest.raises(
        papermill.PapermillExecutionError, match=re.escape("'shape' (did you mean 'shapes'?)")
    ):
        execute("05_entry_block_alloca", tmp_path, shape=96)
    cells = nbformat.read(tmp_path / "out.ipynb", as_version=4).cells
    (error,) = [out for cell in cells for out in cell.get("outputs", ()) if "traceback" in out]
    assert error.traceback == [f"RedlabError: {error.evalue}"]

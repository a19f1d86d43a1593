import nbformat
import pandas as pd
import pytest

from redlab import RedlabError
from redlab.batch.selection import bundled_notebooks
from redlab.studies.cluster_row_sum import cases, cluster_pictures
from redlab.views import page


@pytest.mark.parametrize("given", ["2; 4", "4, 2", " 2 4 ", "[2, 4]", [4, "2", 2]])
def test_cluster_sizes_are_read_as_people_write_them(given):
    assert cases.parse_clusters(given) == [2, 4]


@pytest.mark.parametrize("given", ["", "2x2", 17])
def test_a_wrong_cluster_size_is_refused(given):
    with pytest.raises(RedlabError, match="clusters"):
        cases.parse_clusters(given)


def test_a_row_length_that_is_no_multiple_of_a_copy_is_refused():
    with pytest.raises(RedlabError, match="multiple of 4"):
        cases.parse_columns(1001)


def test_lines_that_an_edit_has_removed_cannot_be_replaced():
    with pytest.raises(RedlabError, match="no longer has the lines to replace"):
        cases.row_sum(cases.source().replace("no block exits", ""), before_exit="")


@pytest.fixture
def run_notebook(monkeypatch):
    """Run the notebook with edits to its kernel cell. Gives its text, and its pictures' tables."""
    (path,) = [path for path in bundled_notebooks() if path.stem == "11_cluster_row_sum"]
    cells = [cell for cell in nbformat.read(path, as_version=4).cells if cell.cell_type == "code"]
    texts = []
    drawn = {}
    monkeypatch.setattr(page, "display", lambda data, **_: texts.append(data["text/plain"]))
    monkeypatch.setattr(page, "chart", lambda chart, name: drawn.update({name: chart[1]}))

    def run(edits):
        names = {"clusters": 2, "shapes": "1; 64", "rows": 1, "columns": 256, "seed": 1}
        for cell in cells[1:]:
            source = cell.source
            for old, new in edits.items() if "kernel" in cell.metadata.get("tags", ()) else ():
                assert old in source
                source = source.replace(old, new)
            exec(source, names)
        return "\n".join(texts), drawn

    return run


def faults(picture):
    return list(picture.text[picture.kind == "fault"].str.replace("\n", " "))


def test_the_notebook_shows_both_bugs_and_their_fixes(run_notebook):
    text, drawn = run_notebook({})
    assert "1 fail with the late wait, 2 with the early exit, and none" in text
    assert text.count("✓") == 3
    early, late = faults(drawn["broken_order"])
    assert early.endswith("garbage") and late.startswith("reads block 1's sum")
    assert faults(drawn["fixed_order"]) == []
    *_, read, barrier, leaving = drawn["fixed_order"].text
    assert read.startswith("reads") and barrier == "cluster_sync()" and "exit" in leaving
    assert "cost" not in drawn  # one cluster size has nothing to be compared with


def test_a_mended_bug_is_said_to_be_gone(run_notebook):
    wait = "__pipeline_wait_prior(1);"
    edits = {f"__syncthreads(); {wait}": f"{wait} __syncthreads();", '=""': '="cluster_sync();"'}
    text, drawn = run_notebook(edits)
    assert "The bug is gone: late_wait" in text and "The bug is gone: early_exit" in text
    assert text.count("✓") == 1
    assert faults(drawn["broken_order"]) == []


def test_kernels_that_are_broken_in_other_ways_get_no_tick(run_notebook):
    edits = {
        "__syncthreads(); __pipeline_wait_prior(1);": "return;",
        'before_exit=""': 'before_read="__trap();"',
        "row_sum()": 'row_sum(cases.source().replace("atomicAdd(&partial, sum)", "partial += sum"))',
    }
    text, _ = run_notebook(edits)
    assert "✓" not in text and "gone" not in text


def test_cluster_sizes_that_fare_alike_share_a_strip():
    verdicts = ["clean", "error", "error"]
    shape = {"block": [(32, 1, 1)] * 3, "threads": 32, "correct": True, "version": "exit"}
    survey = pd.DataFrame(
        shape | {"cluster": [1, 2, 4], "verdict": verdicts, "kinds": "", "error": ""}
    )
    figure, _ = cluster_pictures.strips(survey, "")
    labels = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert labels == ["exit, cluster 1", "exit, cluster 2, 4"]

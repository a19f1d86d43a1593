import re

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from redlab.cli import main

SHOWS_A_TABLE = """
import pandas as pd
from redlab.views import page
page.table(pd.DataFrame({"name": [label, "=1+1"]}), "names")
page.claim(True, label, shows="bug")
"""


def write_notebook(path, *sources):
    parameters = new_code_cell('label = "default"', metadata={"tags": ["parameters"]})
    cells = [new_markdown_cell(f"# {path.stem}"), parameters, *map(new_code_cell, sources)]
    nbformat.write(new_notebook(cells=cells, metadata={"redlab": {"llvm_pull_request": 1}}), path)
    return str(path)


def test_a_report_with_a_failed_notebook(tmp_path):
    good = write_notebook(tmp_path / "good.ipynb", SHOWS_A_TABLE)
    bad = write_notebook(
        tmp_path / "bad.ipynb", SHOWS_A_TABLE, 'page.claim(False, "it is fixed", shows="fix")'
    )
    out = tmp_path / "out"
    (out / "good").mkdir(parents=True)
    (out / "good" / "names.csv").write_text("mine")
    (tmp_path / "p.yaml").write_text("label: <script>alert(1)</script>")

    for _ in range(2):
        assert main(["report", good, bad, "--out", str(out), "-f", str(tmp_path / "p.yaml")]) == 1
    pages = {path.stem: path.read_text() for path in out.glob("*.html")}
    assert set(pages) == {"index", "good", "bad"}
    assert "1 of 2 notebooks passed" in pages["index"] and "✗ no" in pages["index"]
    assert "This notebook failed" in pages["bad"] and "This notebook failed" not in pages["good"]
    assert not any(re.search(r'<script|<link|src="http', page) for page in pages.values())
    assert (out / "good" / "names.csv").read_text() == "mine"
    assert sorted(path.name for path in (out / "good").iterdir()) == ["names.csv", "names_.csv"]
    assert (out / "bad" / "names.csv").read_text() == "name\n<script>alert(1)</script>\n'=1+1\n"


def test_someone_elses_page_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert main(["report", "tour", "--out", str(tmp_path)]) == 2
    assert (tmp_path / "index.html").read_text() == "mine"
    assert "was not written by redlab" in capsys.readouterr().err

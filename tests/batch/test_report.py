import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import psutil
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from redlab.batch.folder import GENERATOR, OutputFolder
from redlab.batch.pages import index_page, notebook_page, summarise
from redlab.batch.selection import Task
from redlab.cli import main
from redlab.errors import RedlabError

SHOWS_A_TABLE = """
import os
import pandas as pd
from redlab.views import figure_output, page
page.table(pd.DataFrame({"name": [label, "=1+1"]}), "names")
page.claim(True, label, shows="bug")
assert os.environ[figure_output.VARIANTS_VARIABLE]
"""


def write_notebook(path, *sources):
    parameters = new_code_cell('label = "default"', metadata={"tags": ["parameters"]})
    title = new_markdown_cell(f"# {path.stem}\n[A link](good.ipynb)")
    cells = [title, parameters, *map(new_code_cell, sources)]
    nbformat.write(new_notebook(cells=cells, metadata={"redlab": {"llvm_pull_request": 1}}), path)
    return str(path)


def test_a_failed_notebook_fails_the_report_but_every_page_is_written(tmp_path):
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
    assert "1 of 2 notebooks passed" in pages["index"] and "✗ not fixed" in pages["index"]
    assert "This notebook failed" in pages["bad"] and "This notebook failed" not in pages["good"]
    assert 'href="good.html"' in pages["bad"] and "Run with <code>label = " in pages["good"]
    assert not any(re.search(r'<script|<link|src="http', page) for page in pages.values())
    assert (out / "good" / "names.csv").read_text() == "mine"
    assert sorted(path.name for path in (out / "good").iterdir()) == ["names.csv", "names_.csv"]
    assert (out / "bad" / "names.csv").read_text() == "name\n<script>alert(1)</script>\n'=1+1\n"


def test_someone_elses_page_is_not_overwritten(tmp_path, capsys):
    (tmp_path / "index.html").write_text("mine")
    assert main(["report", "tour", "--out", str(tmp_path)]) == 2
    assert (tmp_path / "index.html").read_text() == "mine"
    assert "was not written by redlab" in capsys.readouterr().err


def test_pages_and_tables_are_written_through_links(tmp_path):
    out = tmp_path / "out"
    elsewhere = tmp_path / "elsewhere"
    OutputFolder(out, []).replace_tables("n", {"kept": "old", "dropped": "old"})
    elsewhere.mkdir()
    for name in ("index.html", "n/kept.csv"):
        (out / name).unlink(missing_ok=True)
        (out / name).symlink_to(elsewhere / os.path.basename(name))
    folder = OutputFolder(out, ["index.html"])
    folder.write_page("index.html", GENERATOR)
    folder.replace_tables("n", {"kept": "new"})
    written = {path.name: path.read_text() for path in elsewhere.iterdir()}
    assert written == {"index.html": GENERATOR, "kept.csv": "new"}
    assert [path.name for path in (out / "n").iterdir()] == ["kept.csv"]


def test_files_that_appear_during_a_report_are_kept(tmp_path):
    folder = OutputFolder(tmp_path, ["n.html"])
    tables = {"t": "table"}
    for name in ("n.html", "n"):
        (tmp_path / name).write_text("mine")
    folder.replace_tables("n", tables)
    with pytest.raises(RedlabError, match="was not written by redlab"):
        folder.write_page("n.html", GENERATOR)
    assert list(tables) == ["n_/t.csv"] and (tmp_path / "n.html").read_text() == "mine"


def test_a_missing_attachment_fails_only_its_notebook(tmp_path):
    notebook = new_notebook(cells=[new_markdown_cell("![](attachment:gone.png)")])
    result = summarise(Task(tmp_path / "n.ipynb", notebook, {}, {}), notebook, "", 0)
    assert "missing attachment: gone.png" in notebook_page(result) and result.failure


def result_of(*cells, crash=""):
    """Each cell is its source, and the metadata of what it showed."""

    def output(about):
        return new_output("display_data", {"text/plain": ""}, metadata={"redlab": about})

    notebook = new_notebook(
        cells=[new_code_cell(source, outputs=list(map(output, shown))) for source, *shown in cells],
        metadata={"redlab": {"llvm_pull_request": 1}},
    )
    return summarise(Task(Path("n.ipynb"), notebook, {}, {}), notebook, crash, 0)


def held(shows, **evidence):
    return {"claim": "", "holds": True, "shows": shows, **evidence}


def test_the_index_lists_the_evidence_strongest_first():
    real = [held("bug", rests_on="compiler", via=f"LLVM {n}") for n in (22, 24, 22)]
    result = result_of(("", held("bug", rests_on="model", via=""), *real, held("fix")))
    assert result.evidence_for("bug") == ["unedited compiler (LLVM 22; LLVM 24)", "our model"]
    assert result.evidence_for("fix") == [] and result.status_of("fix") == "yes"
    assert "unedited compiler (LLVM 22; LLVM 24)" in index_page([result])


@pytest.mark.parametrize(
    ("unreached", "status"),
    [('shows="fix"', "not reached"), ("**by_edit", "not reached"), ('shows="bug"', "yes")],
)
def test_a_fix_is_not_confirmed_while_a_claim_about_it_is_unreached(unreached, status):
    first = ('page.claim(a, "", shows="fix")', held("fix"))
    result = result_of(first, (f'page.claim(b, "", {unreached})',), crash="killed")
    assert result.status_of("fix") == status


def test_the_index_draws_the_outcomes_by_size():
    before = [[32, "clean"], [65, "error"], [96, "error"]]
    sizes = {"after": [[32, "clean"], [96, "clean"]], "before": before}
    index = index_page([result_of(("", {"headline": "", "sizes": sizes, "ran": "our model"}))])
    spans = re.findall(r'<rect x="(\d)" width="(\d)".*?<title>(.*?)<', index)
    assert spans == [
        ("0", "1", "32: clean"),
        ("1", "2", "65 to 96: error"),
        ("0", "1", "32: clean"),
        ("2", "1", "96: clean"),
    ]
    assert index.index("<svg") < index.index("What ran: our model") < index.index("<details")


def is_running(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@pytest.mark.parametrize("ending", [signal.SIGHUP, signal.SIGKILL], ids=lambda s: s.name)
def test_no_process_outlives_the_report(ending, tmp_path):
    sleeper = "import subprocess; p = subprocess.Popen(['sleep', '300']); open('on', 'w'); p.wait()"
    command = [
        sys.executable,
        "-m",
        "redlab",
        "report",
        write_notebook(tmp_path / "n.ipynb", sleeper),
    ]
    with subprocess.Popen(
        command, cwd=tmp_path, preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL)
    ) as report:
        wait_until(lambda: (tmp_path / "on").exists() or report.poll() is not None)
        descendants = psutil.Process(report.pid).children(recursive=True)
        report.send_signal(ending)
    assert len(descendants) >= 3
    wait_until(lambda: not any(map(is_running, descendants)))

"""The explorer in JupyterLab, and a report's pages, in a real browser."""

import json
from pathlib import Path

import nbformat
import pandas as pd
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from redlab.batch.pages import index_page, notebook_page, summarise
from redlab.batch.selection import Task
from redlab.hardware import measured
from redlab.views import page
from tests.support import kernel_text

REHEARSAL = Path(__file__).parents[1] / "data" / "stored" / "gpu-rehearsal-1.json"
TEST_GPU = "TEST DATA (made up, no GPU)"

# A stray store in each warp, and a trap in the second
BODY = "st.global.u32 [%at+8192], %t;\nsetp.eq.u32 %p1, %t, 40;\n@%p1 trap;"
EXPLORING = f"""
import numpy as np, redlab
from redlab.views.explorer import Explorer

def launch(block, seed):
    arrays = np.zeros(64, np.int32), np.zeros(64, np.int32)
    return redlab.check(redlab.load_ptx({kernel_text(BODY)!r}), 1, block, arrays, trace=True)

Explorer(launch, block=64)
"""

# A progress bar that stays until the test has seen it
WAITING = """
import os, time
from redlab._support.progress import DELAY, progress_bar

with progress_bar(2, "sweep") as bar:
    time.sleep(DELAY + 0.1)
    bar.update()
    while not os.path.exists("seen"):
        time.sleep(0.1)
"""


def command(tab, name, **arguments):
    script = "call => window.jupyterapp.commands.execute(...call).then(() => null)"
    tab.evaluate(script, [name, arguments])


def wait_for_kernel(tab):
    tab.wait_for_function(
        "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status == 'idle'"
    )


def test_the_explorer_works_in_jupyterlab_and_leaves_a_picture_when_saved(lab, tab, tmp_path):
    cells = [new_code_cell(WAITING), new_code_cell(EXPLORING)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "explore.ipynb")
    tab.goto(lab("explore.ipynb"))
    wait_for_kernel(tab)
    tab.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
    tab.get_by_text("50%|").wait_for()
    (tmp_path / "seen").touch()
    pictures = tab.locator(".jp-OutputArea img:visible")
    text = tab.locator(".jupyter-widgets pre")

    def wait_for(words):
        text.filter(has_text=words).wait_for(state="attached")

    wait_for("error[out-of-bounds]")
    assert pictures.count() == 1
    assert not tab.get_by_text("50%|").count()
    assert not tab.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
    block = tab.get_by_label("Block")
    block.fill("2000")
    block.press("Enter")
    wait_for("2000")
    pictures.wait_for(state="detached")
    block.fill("96")
    block.press("Enter")
    wait_for("error[out-of-bounds]")
    tab.get_by_role("button", name="Go to finding").click()
    wait_for("the instruction trap")

    # The copy that is saved has followed, and shows once the widgets are gone.
    still = tab.locator(".jp-RenderedHTML [class^=redlab-]", has_text="the instruction trap")
    still.wait_for(state="attached")
    command(tab, "docmanager:save")
    (tmp_path / "saved.ipynb").write_bytes((tmp_path / "explore.ipynb").read_bytes())
    command(tab, "docmanager:open", path="saved.ipynb", kernelPreference={"shouldStart": False})
    still.locator("img:visible").wait_for()
    assert not tab.locator(".jupyter-widgets:visible").count()


def sweep(*verdicts):
    return pd.DataFrame({"block": [(32, 1, 1), (96, 1, 1)], "verdict": verdicts, "correct": True})


def test_the_index_and_the_hardware_sections_fit_on_a_phone(tab, tmp_path, monkeypatch):
    table = json.loads(REHEARSAL.read_text()) | {"is_hardware": True, "gpu": TEST_GPU}
    for number, row in enumerate(table["timings"], start=1):
        row.update(microseconds=number, gb_per_s=10 * number)
    path = tmp_path / "test-data.json"
    path.write_text(json.dumps(table))

    cell = new_code_cell()

    def display(data, metadata, raw):
        cell.outputs.append(new_output("display_data", data, metadata=metadata))

    monkeypatch.setattr(page, "display", display)
    page.affected(sweep("clean", "error"), sweep("clean", "clean"), ran="test data")
    measured.show_buggy_kernel(221532, str(path))
    measured.show_timings(str(path))
    cells = [new_markdown_cell("# A made-up bug"), cell]
    about = {"llvm_pull_request": 221532}
    notebook = new_notebook(cells=cells, metadata={"redlab": about})
    result = summarise(Task(Path("bug.ipynb"), notebook, {}, {}), notebook, "", 0)
    (tmp_path / "index.html").write_text(index_page([result]))
    (tmp_path / "bug.html").write_text(notebook_page(result))

    def fits():
        return tab.evaluate("document.documentElement.scrollWidth") <= 390

    tab.set_viewport_size({"width": 390, "height": 800})
    tab.goto((tmp_path / "index.html").as_uri())
    before, after = tab.get_by_role("img").all()
    assert "error" in before.get_attribute("aria-label")
    assert "error" not in after.get_attribute("aria-label")
    assert after.bounding_box()["y"] < 800 and fits()

    tab.get_by_role("link", name="A made-up bug").first.click()
    tab.get_by_role("cell", name="store-conflict").wait_for()
    assert tab.get_by_text(f"Measured on {TEST_GPU}").count() == 2 and fits()
    charts = tab.locator(".zoom img")
    assert charts.count() == 4
    charts.first.click()
    assert charts.first.bounding_box()["width"] >= 1000

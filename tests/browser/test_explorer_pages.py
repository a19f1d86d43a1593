"""The explorer in a real browser: in JupyterLab, in a saved notebook and in exported pages."""

import nbconvert
import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from redlab.cli import main
from redlab.views import packed_runs
from redlab.views.explorer import Explorer
from tests.support import kernel_text, run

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


def title_in(place, words):
    place.locator(".step-title:visible", has_text=words).wait_for()


def press(place, label):
    place.get_by_role("button", name=label, exact=True).click()


def test_the_explorer_works_in_jupyterlab_and_still_steps_when_saved(lab, tab, tmp_path):
    cells = [new_code_cell(WAITING), new_code_cell(EXPLORING)]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})
    nbformat.write(notebook, tmp_path / "explore.ipynb")
    tab.goto(lab("explore.ipynb"))
    wait_for_kernel(tab)
    tab.evaluate("void window.jupyterapp.commands.execute('notebook:run-all-cells')")
    tab.get_by_text("50%|").wait_for()
    (tmp_path / "seen").touch()
    widgets = tab.locator(".jupyter-widgets.widget-vbox")
    copy = tab.locator("[data-opening]")

    title_in(widgets, "Step 1 of 3")
    copy.wait_for(state="attached")
    assert tab.locator(".step-title:visible").count() == 1
    assert not tab.get_by_text("50%|").count()
    assert not tab.locator("[data-mime-type='application/vnd.jupyter.stderr']").count()
    block = tab.get_by_label("Block")
    block.fill("2000")
    block.press("Enter")
    copy.filter(has_text="Not run").wait_for(state="attached")
    assert not tab.locator(".step-title").count()
    block.fill("96")
    block.press("Enter")
    title_in(widgets, "Step 1 of")
    press(widgets, "Go to finding")
    title_in(widgets, "the instruction trap")

    # The copy that is saved has followed, and shows once the widgets are gone.
    copy.filter(has_text="the instruction trap").wait_for(state="attached")
    command(tab, "docmanager:save")
    (tmp_path / "saved.ipynb").write_bytes((tmp_path / "explore.ipynb").read_bytes())
    command(tab, "docmanager:open", path="saved.ipynb", kernelPreference={"shouldStart": False})
    tab.locator("[data-opening]:visible").wait_for()
    title_in(tab, "the instruction trap")
    assert not tab.locator(".jupyter-widgets:visible").count()
    press(tab, "Go to finding")
    title_in(tab, "Step 1 of")


# A stray store, 100 good ones, and a trap whose line would run a script if it were taken for HTML
HOSTILE = "</script><!-- <img src=x onerror=alert(1)> $x$"
LONG = f"""st.global.u32 [%at+8192], %t;
mov.u32 %r1, 0;
AGAIN: st.shared.u32 [tile], %r1;
add.u32 %r1, %r1, 1; setp.lt.u32 %p1, %r1, 100; @%p1 bra AGAIN;
trap; // {HOSTILE}"""


@pytest.fixture
def opened(tab):
    """Opens a file, and afterwards requires that it asked for nothing else and raised no error."""
    seen = []
    tab.on("pageerror", lambda error: seen.append(error))
    tab.on("request", lambda request: request.is_navigation_request() or seen.append(request.url))
    tab.context.set_offline(True)
    yield lambda path: tab.goto(path.as_uri())
    assert seen == []


@pytest.fixture
def checked(tmp_path, monkeypatch):
    monkeypatch.setattr(packed_runs, "MOST_STEPS", 1)
    (tmp_path / "k.ptx").write_text(kernel_text(LONG))
    page = tmp_path / "page.html"
    launch = [str(tmp_path / "k.ptx"), "--block", "1", "-a", "i32[1]", "-a", "i32[1]"]
    assert main(["check", *launch, "--html", str(page)]) == 1
    return page


def test_the_page_of_a_check_steps_on_a_phone_with_no_network(checked, opened, tab):
    tab.set_viewport_size({"width": 390, "height": 1200})
    opened(checked)
    title_in(tab, "Step 1 of 102")
    tab.get_by_role("slider").wait_for()
    tab.keyboard.press("ArrowRight")  # with the focus nowhere
    title_in(tab, "Step 2 of")
    press(tab, "Next")
    title_in(tab, "Step 3 of")
    press(tab, "Next in this warp")
    title_in(tab, "Step 4 of")
    press(tab, "Back")
    title_in(tab, "Step 3 of")
    tab.get_by_role("slider").fill("10")
    title_in(tab, "Step 94 of")
    assert tab.get_by_text("Steps 10 to 93 are left out.").is_visible()
    assert tab.evaluate("document.documentElement.scrollWidth") <= 390
    assert tab.locator(".step-cells td").first.bounding_box()["width"] > 40
    for key, words in (("f", "Step 1 of"), ("f", "trap"), ("Home", "Step 1 of"), ("End", "trap")):
        tab.keyboard.press(key)
        title_in(tab, words)
    assert HOSTILE in tab.locator(".step-source").inner_text() and not tab.locator("img").count()
    tab.get_by_role("link", name="step 1", exact=True).click()
    title_in(tab, "Step 1 of")


def test_without_scripts_a_page_shows_the_first_finding_and_no_controls(checked, browser):
    with browser.new_context(java_script_enabled=False) as context:
        tab = context.new_page()
        tab.goto(checked.as_uri())
        assert "error[out-of-bounds]" in tab.locator(".step-finding").inner_text()
        assert tab.locator("td.marked").is_visible() and not tab.get_by_role("button").count()


def test_each_explorer_of_an_exported_notebook_steps_on_its_own(opened, tab, tmp_path, monkeypatch):
    monkeypatch.setattr(packed_runs, "MOST_STEPS", 1)
    long = run(LONG, 1, trace=True)[0]
    menu = Explorer(
        {HOSTILE: long, "fails": lambda *_: 1 / 0, "short": run(BODY, 64, trace=True)[0]}
    )
    moved = Explorer(long)
    moved.step.value = 50  # one that the copy leaves out
    outputs = [new_output("display_data", each._repr_mimebundle_()) for each in (menu, moved)]
    notebook = new_notebook(cells=[new_code_cell(outputs=[output]) for output in outputs])
    # Its usual template also asks the network for MathJax, which the explorer does not need.
    page, _ = nbconvert.HTMLExporter(template_name="basic").from_notebook_node(notebook)
    (tmp_path / "exported.html").write_text(f'<meta charset="utf-8">{page}')
    opened(tmp_path / "exported.html")
    first, second = tab.get_by_role("group", name="Explorer").all()

    press(first, "Next")
    title_in(first, "Step 2 of 102")
    title_in(second, "Step 50 of 102")
    press(second, "Next")
    title_in(second, "Step 94 of 102")
    press(second, "102")
    title_in(second, "trap")

    choice = first.get_by_role("combobox")
    assert choice.input_value() == HOSTILE
    choice.select_option("fails")
    first.get_by_text("ZeroDivisionError").wait_for()
    assert "Step" not in first.inner_text() and "out-of-bounds" not in first.inner_text()
    choice.select_option("short")
    title_in(first, "Step 1 of 3")

"""A report's pages in a real browser."""

import io
import json
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from nbformat.v4 import new_output
from PIL import Image

from redlab.batch.page_links import Neighbours
from redlab.batch.pages import index_page, notebook_page
from redlab.findings import Finding, Site
from redlab.hardware import measured
from redlab.runtime.shape_table import COLUMNS
from redlab.views import charts, page
from redlab.views.figure_output import VARIANTS_VARIABLE
from tests.batch.made_up import ran, result, showing

REHEARSAL = Path(__file__).parents[1] / "data" / "stored" / "gpu-rehearsal-1.json"
TEST_GPU = "TEST DATA (made up, no GPU)"
PHONE = {"width": 390, "height": 800}
DESK = {"width": 1300, "height": 800}
HIDDEN = {"jupyter": {"source_hidden": True}}

KERNEL = '''@cuda.jit
def total(x, out):
    """A sum."""
    out[0] += x[cuda.threadIdx.x + cuda.blockIdx.x * cuda.blockDim.x]  # a race'''
DIAGNOSIS = "At size 3, the sum of ones is 2, not 3. Element 2 is dropped on its way to the result."
PROSE = "\n\n".join(["A paragraph that takes up room."] * 30)

# The text of each element in view whose contrast is below what WCAG asks
FAINT_TEXTS = """() => {
  const parse = colour => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const over = (top, base) => base.map((value, i) => top[i] * top[3] + value * (1 - top[3]));
  const ground = node =>
    node ? over(parse(getComputedStyle(node).backgroundColor), ground(node.parentElement))
         : [255, 255, 255];
  const light = rgb =>
    rgb.reduce((sum, value, i) => sum + (value / 255) ** 2.2 * [0.2126, 0.7152, 0.0722][i], 0.05);
  return [...document.querySelectorAll("body *")].filter(node => {
    const text = [...node.childNodes].map(child => child.nodeType == 3 ? child.data : "").join("");
    if (!/\\w/.test(text) || !node.checkVisibility()) return false;
    const base = ground(node);
    const ratio = light(over(parse(getComputedStyle(node).color), base)) / light(base);
    return Math.max(ratio, 1 / ratio) < 4.5;
  }).map(node => node.textContent);
}"""


def sweep(*verdicts):
    table = pd.DataFrame({"block": range(32, 193, 32), "verdict": verdicts * 3, "correct": True})
    return table.reindex(columns=COLUMNS)


def show_opening():
    before = sweep("clean", "error")
    after = sweep("clean", "clean")
    page.chart(charts.shape_map({"before": before, "after": after}, "Three sizes race"), "shapes")
    page.affected(before, after, ran="test data")


def show_evidence():
    page.heading("The evidence")
    columns = {name: ["uninitialized"] for name in ("block", "verdict", "kinds", "correct")}
    page.table(pd.DataFrame(columns | {"diagnosis": [DIAGNOSIS]}), "answers")
    page.table(pd.DataFrame({f"counter_{n}": [123456] for n in range(12)}), "counts")
    page.listing(KERNEL, "python")
    page.note("A remark")
    page.evidence(page.Claim(True, DIAGNOSIS, "bug", "compiler", "LLVM 22.1.8"))


def bug_notebook(elsewhere):
    site = Site("total.py", 4, KERNEL.splitlines()[3], note="thread 0 writes 1.0", warp=0)
    finding = Finding(
        "race", "error", "nothing orders two writes of out[0]", (site,), "Use atomics"
    )
    failing = ran("1 / 0", number=7)
    traceback = ["Cell In[2], line 1", "Cell In[4], line 4", "ZeroDivisionError"]
    failing.outputs = [new_output("error", ename="Error", evalue="by zero", traceback=traceback)]
    return result(
        "bug.ipynb",
        "# A made-up bug\nSee [why](other.ipynb#Why-is-it-so?) and [more](absent.ipynb).",
        ran("size = 1", tags=["parameters"]),
        ran("import redlab", number=2, **HIDDEN),
        ran("show_opening()", show_opening, number=3, **HIDDEN),
        f"## The kernel\n![A far picture]({elsewhere}picture.png)",
        ran(KERNEL, number=4),
        showing(finding._repr_html_()),
        showing("<p id=ran></p><script>ran.textContent = 'A script ran'</script>"),
        f"## The fix\n{PROSE}",
        ran("page.table(answers)", show_evidence, number=6),
        failing,
        crash="exit status 1",
        llvm_pull_request=1,
    )


@pytest.fixture(scope="module")
def elsewhere():
    """The address of a socket of the test's own, which stands for another host."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield f"http://127.0.0.1:{server.getsockname()[1]}/"


@pytest.fixture(scope="module")
def report(tmp_path_factory, elsewhere):
    folder = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv(VARIANTS_VARIABLE, "1")
        results = [bug_notebook(elsewhere)]
    results.append(result("other.ipynb", "# Another", PROSE, "## Why is it so?", PROSE))
    neighbours = Neighbours([each.path for each in results], folder)
    for each in results:
        (folder / f"{each.name}.html").write_text(notebook_page(each, neighbours))
    (folder / "index.html").write_text(index_page(results))
    return lambda name: (folder / f"{name}.html").as_uri()


@pytest.fixture(scope="module")
def shared_tab(browser):
    context = browser.new_context()
    yield context.new_page()
    context.close()


@pytest.fixture
def visit(shared_tab, report):
    def opened(name, size, scheme="light"):
        shared_tab.set_viewport_size(size)
        shared_tab.emulate_media(media="screen", color_scheme=scheme)
        shared_tab.goto(report(name))
        return shared_tab

    return opened


def unfold(tab):
    tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")


def fits(tab):
    return tab.evaluate("document.documentElement.scrollWidth") <= tab.viewport_size["width"]


def is_on_screen(locator):
    return 0 <= locator.bounding_box()["y"] < locator.page.viewport_size["height"]


def brightness(locator):
    return np.median(Image.open(io.BytesIO(locator.screenshot())).convert("L"))


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_the_contents_lead_to_each_section_and_leave_the_picture_first(visit, size):
    tab = visit("bug", size)
    opening = tab.get_by_text("See why").bounding_box()
    assert tab.locator("main").bounding_box()["y"] < 55
    assert tab.locator(".chart").bounding_box()["y"] < opening["y"] + opening["height"] + 25
    assert tab.locator("summary", has_text="code").all_inner_texts() == [
        "code",
        "code",
        "Parameters and set-up code",
    ]
    links = tab.get_by_role("navigation").get_by_role("link")
    if size == PHONE:
        assert links.count() == 0
        tab.get_by_text("Contents").click()
    assert links.all_inner_texts() == ["The kernel", "The fix", "The evidence"]
    heading = tab.get_by_role("heading", name="The evidence")
    assert not is_on_screen(heading)
    links.last.click()
    assert is_on_screen(heading) and is_on_screen(links.first) == (size == DESK)


def test_links_lead_to_another_notebooks_heading_and_to_a_cells_line(visit):
    tab = visit("bug", DESK)
    assert tab.get_by_text("more", exact=True).is_visible()
    assert not tab.get_by_role("link", name="more").count()
    tab.get_by_role("link", name="Cell In[4], line 4").last.click()
    assert "# a race" in tab.locator(":target").inner_text() and is_on_screen(
        tab.locator(":target")
    )
    tab.get_by_role("link", name="Cell In[2], line 1").click()
    assert tab.get_by_text("import redlab").is_visible()
    tab.get_by_role("link", name="why").click()
    tab.wait_for_url("**/other.html#*")
    assert is_on_screen(tab.get_by_role("heading", name="Why is it so?"))


def test_a_phone_shows_the_chart_the_diagnosis_and_the_tables_whole(visit):
    tab = visit("bug", PHONE)
    unfold(tab)
    assert fits(tab)
    chart = tab.locator(".chart img")
    assert chart.evaluate("image => image.naturalWidth") == 2 * chart.bounding_box()["width"]
    sentences = tab.get_by_text(DIAGNOSIS).all()
    assert len(sentences) == 2
    for text in (*sentences, tab.get_by_text("nothing orders two writes")):
        box = text.bounding_box()
        assert box["width"] > 300 and box["x"] + box["width"] <= 390
        assert text.evaluate("node => parseFloat(getComputedStyle(node).fontSize)") >= 12
    counts = tab.locator(".redlab-table", has_text="counter_11")
    assert counts.evaluate("node => (node.scrollLeft = 100, node.scrollLeft)") == 100

    tab = visit("index", PHONE)
    before, after = tab.get_by_role("img").all()
    assert "error" in before.get_attribute("aria-label")
    assert "error" not in after.get_attribute("aria-label")
    unfold(tab)
    assert fits(tab)


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize("name", ["bug", "index"])
def test_all_text_stands_out_from_its_ground(visit, name, scheme):
    tab = visit(name, DESK, scheme)
    unfold(tab)
    assert tab.evaluate(FAINT_TEXTS) == []
    tab.add_style_tag(content="h1 { color: var(--jp-layout-color2) }")
    assert tab.evaluate(FAINT_TEXTS) == [tab.locator("h1").inner_text()]


@pytest.mark.parametrize("size", [PHONE, DESK], ids=["phone", "desk"])
def test_a_dark_page_has_dark_charts_and_prints_light(visit, size):
    tab = visit("bug", size, "dark")
    chart = tab.locator(".chart img")
    assert brightness(chart) < 40 and brightness(tab.locator("h1")) < 40
    tab.emulate_media(media="print")
    tab.wait_for_function("document.querySelector('.chart img').currentSrc.includes('image/png')")
    assert brightness(chart) > 215 and brightness(tab.locator("h1")) > 215


def test_without_scripts_a_click_or_a_key_enlarges_a_chart_and_esc_closes_it(browser, report):
    context = browser.new_context(viewport=PHONE, java_script_enabled=False)
    tab = context.new_page()
    tab.goto(report("bug"))
    chart = tab.locator(".chart img")
    below = tab.get_by_role("heading", name="The kernel")
    small = chart.bounding_box()
    place = below.bounding_box()

    def click():
        tab.mouse.click(100, small["y"] + 20)

    def key(name):
        return lambda: tab.keyboard.press(name)

    for enlarge, close in [(click, key("Escape")), (click, click), (key("Enter"), key("Escape"))]:
        enlarge()
        assert chart.bounding_box()["width"] > 1.9 * small["width"]
        assert below.bounding_box() == place
        close()
        assert chart.bounding_box() == small
    context.close()


def test_a_page_runs_its_own_scripts_and_asks_for_nothing_else(visit, shared_tab, elsewhere):
    asked = []
    shared_tab.route(
        f"{elsewhere}**", lambda route: (asked.append(route.request.url), route.abort())
    )
    tab = visit("bug", DESK)
    assert tab.get_by_text("A script ran").is_visible()
    assert tab.get_by_role("link", name="A far picture").is_visible()
    assert tab.evaluate("address => fetch(address).then(() => false, () => true)", elsewhere)
    shared_tab.unroute_all()
    assert asked == []


def test_the_hardware_sections_fit_on_a_phone(shared_tab, tmp_path):
    table = json.loads(REHEARSAL.read_text()) | {"is_hardware": True, "gpu": TEST_GPU}
    for number, row in enumerate(table["timings"], start=1):
        row.update(microseconds=number, gb_per_s=10 * number)
    path = tmp_path / "test-data.json"
    path.write_text(json.dumps(table))
    kernel = ran("", lambda: measured.show_buggy_kernel(221532, str(path)))
    timings = ran("", lambda: measured.show_timings(str(path)))
    (tmp_path / "bug.html").write_text(notebook_page(result("bug.ipynb", kernel, timings)))

    shared_tab.set_viewport_size(PHONE)
    shared_tab.goto((tmp_path / "bug.html").as_uri())
    assert shared_tab.get_by_text("store-conflict").first.is_visible()
    assert shared_tab.get_by_text(f"Measured on {TEST_GPU}").count() == 2 and fits(shared_tab)
    assert shared_tab.locator(".chart img").count() == 4

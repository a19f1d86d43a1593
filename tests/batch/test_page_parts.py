"""What a page and the index make of a notebook's cells."""

from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_output

from redlab.batch.folding import is_folded
from redlab.batch.highlighting import source_html
from redlab.batch.introduction import introduction_of
from redlab.batch.page_contents import contents_of
from redlab.batch.page_images import page_image
from redlab.batch.page_links import Neighbours, resolve_links
from redlab.batch.pages import index_page, notebook_page
from redlab.batch.phone_tables import mark_cards
from redlab.views import page
from tests.batch.made_up import ran, result, showing

HIDDEN = {"jupyter": {"source_hidden": True}}


def parsed(html):
    return BeautifulSoup(html, "html.parser")


@pytest.mark.parametrize(
    ("source", "metadata", "folded"),
    [
        ("page.claim(a, 'b')", {}, True),
        ("import numpy\nfrom a import b", {}, True),
        ("size = 1", {"tags": ["parameters"]}, True),
        ("def f(): redlab.check()", HIDDEN, True),
        ("page.say('redlab.check(a)')  # def f():", {}, True),
        ("page.claim(a, 'b')", {"tags": ["show"], **HIDDEN}, False),
        ("import numpy", {"tags": ["kernel"]}, False),
        ("page.table(redlab.sweep(kernel), 'a')", {}, False),
        ("@cuda.jit\ndef kernel(x):\n    pass\npage.note('a')", {}, False),
        ("%%cuda\npage.turn();", {}, False),
        ("my.page.turn()", {}, False),
        ("page.say(", {}, False),
    ],
)
def test_only_set_up_and_lay_out_are_folded(source, metadata, folded):
    assert is_folded(ran(source, **metadata)) == folded


@pytest.mark.parametrize(
    ("source", "keyword"),
    [
        ("\n\nx = '<b>'\n\nreturn x", "return"),
        ("%%cuda <b>\n\n__global__ void k();", "__global__"),
        ("%%ptx\n// <b>\nld.global.u32 %a, [%b];", "ld"),
        ("%%mlir\n// <b>\n%t = gpu.thread_id x", "gpu.thread_id"),
        ("%%openmp\n!$omp target <b>\nsubroutine k()", "subroutine"),
        ("%%openmp\n#pragma omp target <b>\nwhile (1);", "while"),
    ],
)
def test_a_cell_is_highlighted_in_its_language_and_keeps_its_lines(source, keyword):
    html = parsed(source_html(ran(source, number=7)))
    assert html.get_text().strip() == source.strip() and not html.b
    assert html.select_one("#In-7-line-3 [class^=k]").get_text().strip() == keyword


def test_headings_get_jupyterlabs_anchors_and_no_anchor_repeats():
    body = parsed(
        '<h1>Title</h1><h2>Why <code>x</code>?</h2><h3>Fix</h3><p id="Cost"></p><h2>Cost</h2>'
        '<h3>Fix</h3><h4>Deep</h4><h3 id="own">Fix</h3><details><h2>Folded</h2></details>'
    )
    entries = [(entry.anchor, entry.is_minor) for entry in contents_of(body)]
    assert entries == [
        ("Why-x?", False),
        ("Fix", True),
        ("Cost-2", False),
        ("Fix-2", True),
        ("own", True),
    ]
    assert body.h4["id"] == "Deep"
    assert contents_of(parsed("<h1>Title</h1><h2>One</h2><h2>Two</h2>")) == []


@pytest.mark.parametrize(
    ("given", "leads_to"),
    [
        ("b c.ipynb", "b%20c.html"),
        ("./b%20c.ipynb#A-part", "b%20c.html#A-part"),
        ("../other/d.ipynb", "d.html"),
        ("d.ipynb", "d.html"),
        ("a.ipynb#Here", "#Here"),
        ("#Here", "#Here"),
        ("saved.txt", "saved.txt"),
        ("index.html", "index.html"),
        ("https://example.invalid/e.ipynb", "https://example.invalid/e.ipynb"),
        ("http://[", "http://["),
        ("e.ipynb", None),
        ("old/d.ipynb", None),
        ("#Left-out", None),
        ("../docs/guide.md", None),
    ],
)
def test_a_link_leads_into_the_report_or_becomes_text(given, leads_to, tmp_path):
    (tmp_path / "saved.txt").touch()
    notebooks = [Path("/mine/a.ipynb"), Path("/mine/b c.ipynb"), Path("/other/d.ipynb")]
    body = parsed(f'<h2 id="Here"></h2><a href="{given}">words</a>')
    resolve_links(body, notebooks[0], Neighbours(notebooks, tmp_path))
    assert (body.a and body.a["href"]) == leads_to and body.get_text() == "words"


def test_a_script_passes_through_and_text_stays_text():
    script = "<script>if (a < b && c) say('<h2>Cell In[1], line 1</h2>')</script>"
    headings = ran("page.heading(a)", lambda: [page.heading('<i>"a"</i>') for _ in range(3)])
    html = notebook_page(result("n.ipynb", "# `<i>`", headings, showing(script)))
    assert script in html and not parsed(html).i
    assert [link.text for link in parsed(html).select(".toc a")] == ['<i>"a"</i>'] * 3


def test_a_folded_cell_that_shows_nothing_goes_to_the_end():
    blank = ran("page.say('')", lambda: page.say(""))
    speaking = ran("page.say('a')", lambda: page.say("a"))
    body = parsed(notebook_page(result("n.ipynb", ran("import a"), blank, ran(""), speaking)))
    assert [cell.text.strip() for cell in body.select(".folded .source")] == ["page.say('a')"]
    at_the_end = [cell.text.strip() for cell in body.select("footer .source")]
    assert at_the_end == ["import a", "page.say('')"]


@pytest.mark.parametrize(
    ("row", "is_cards"),
    [
        (["a sentence " * 7, "yes"], True),
        (["a short phrase " * 3, "yes"], False),
        (["a short phrase " * 3, *["uninitialized"] * 3], True),
        (["7 times as long"] * 4, True),
        ([123456] * 12, False),
    ],
)
def test_a_phone_gets_cards_only_where_words_would_be_squeezed(row, is_cards):
    body = parsed(pd.DataFrame([row]).to_html(index=False))
    mark_cards(body)
    assert ("cards" in body.table["class"]) == is_cards


def test_a_broken_picture_leaves_its_description():
    output = new_output("display_data", {"image/png": "bm8=", "text/plain": "a chart"})
    assert page_image(output, "image/png").description == "a chart"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "# A `b`\nLLVM 22.1 [errs](u), e.g. here. `x` too.",
            ("A b", "LLVM 22.1 errs, e.g. here."),
        ),
        ("A\n===\n![](attachment:p.png)\n\nIs it\nright? Yes.", ("A", "Is it right?")),
        ("## Only a section", ("", "")),
    ],
)
def test_the_title_and_the_first_sentence_are_found(text, expected):
    assert introduction_of(result("n.ipynb", text).cells) == expected


def in_view(index):
    """The text of the index while its details are folded."""
    body = parsed(index).body
    for folded in body.select("details > :not(summary)"):
        folded.decompose()
    return " ".join(body.get_text(" ").split())


def test_the_index_gives_each_notebook_one_entry_and_folds_the_rest():
    def show():
        page.your_compiler(SimpleNamespace(version="LLVM 99"), lambda build: (True, "a race"))
        page.headline("First <i>result")
        page.headline("Second result")
        page.table(pd.DataFrame({"a": [1]}), "numbers.csv")

    mine = result("mine.ipynb", "# My study\nIt is about sums. And more.", ran("", show))
    failed = result("bad.ipynb", ran("", lambda: page.headline("Too early")), crash="killed")
    index = index_page([mine, failed])
    seen = in_view(index)
    assert seen.count("My study") == 1 and "It is about sums. First <i>result" in seen
    assert "LLVM 99, has the bug: a race" in seen and "Failed. killed" in seen
    for detail in ("Second result", "Too early", "numbers"):
        assert detail in index and detail not in seen
    assert "And more" not in index


def test_the_index_starts_the_reader_only_on_pages_that_it_has():
    def starts(*results):
        return [link["href"] for link in parsed(index_page(results)).select(".start a")]

    assert starts(result("mine.ipynb")) == []
    bundled = [result("00_tour.ipynb"), result("07_check_your_kernel.ipynb")]
    assert starts(*bundled, result("bug.ipynb", llvm_pull_request=1)) == [
        "00_tour.html",
        "07_check_your_kernel.html",
        "bug.html",
    ]

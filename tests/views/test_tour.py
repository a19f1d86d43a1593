"""The tour stays truthful when its kernels are edited."""

import nbformat
import pytest

from redlab._support.bundle import NOTEBOOKS
from redlab.views import page

STORE = "    tile[t] = x[t]\n"


@pytest.mark.parametrize(
    ("edit", "said"),
    [
        (
            STORE,
            ["✓ The checker reports a race.", "✓ Yet the answer", "✓ The fixed kernel", "cures"],
        ),
        (
            "    tile[t] = x[t + 1]\n",
            ["✓ The checker reports a race, and also out-of-bounds.", "wrong as well", "not clean"],
        ),
        (
            f"{STORE}    cuda.syncthreads()\n",
            ["no race that is an error: its verdict is clean", "differences: 0 of"],
        ),
    ],
    ids=["unedited", "second bug", "mended"],
)
def test_the_tour_says_what_happened(edit, said, monkeypatch):
    shown = []
    names = {}
    monkeypatch.setattr(page, "display", lambda data, **_: shown.append(data["text/plain"]))
    monkeypatch.setattr(
        page, "figure_output", lambda figure: ({"text/plain": figure.get_suptitle()}, {})
    )
    for cell in nbformat.read(NOTEBOOKS / "00_tour.ipynb", as_version=4).cells:
        if cell.cell_type == "code":
            exec(cell.source.replace(STORE, edit).replace("1025, 32", "65, 32"), names)
    text = "\n".join(shown)
    assert [words for words in said if words not in text] == []
    assert ("cures" in text) == (edit == STORE)

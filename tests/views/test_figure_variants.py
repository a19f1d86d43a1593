"""A figure on a phone, and on a dark page."""

import itertools
import threading

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter

from redlab.runtime.shape_table import COLUMNS
from redlab.views import charts, style
from redlab.views.dark_figure import light_and_dark
from redlab.views.figure_output import VARIANTS_KEY, VARIANTS_VARIABLE, figure_output
from redlab.views.narrow_figure import PHONE_PIXELS, fits_a_phone, narrowed

TITLE = "float32 sum: the compiler's own output has an error at one of 1,027 shapes, and none after"


def strips():
    blocks = [*range(1, 1025), (32, 3), (16, 16), (10, 10, 10)]
    before = pd.DataFrame({"block": blocks, "verdict": "clean", "correct": True})
    before.loc[700, ["verdict", "correct"]] = "error", False
    before = before.reindex(columns=COLUMNS)
    return charts.shape_map({"LLVM 22.1.8, before the fix": before, "after": before[:700]}, TITLE)[
        0
    ]


def panels():
    figure, (left, right) = style.new_figure(TITLE, 3, 1, 2, sharey=True)
    left.barh(["a long name of a strategy", "another"], [1e7, 3e7], label="a long label " * 6)
    left.set_xlabel("a long name of an axis, with its unit and a remark or two")
    figure.colorbar(right.imshow(np.eye(2), aspect="auto"), label="share")
    right.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:.6f}"))
    right.text(0, 0, "small", fontsize=6)
    style.legend_below(figure, left.get_legend_handles_labels()[0])
    return figure


def crowded():
    figure, axes = style.new_figure(TITLE, 1)
    axes.set(xlim=(-1, 16), xticks=[], yticks=[])
    for place in range(16):
        axes.text(place, 0.5, "1,000", ha="center", fontsize=8)
    return figure


def drawn_texts(figure, monkeypatch):
    texts = []
    draw = Text.draw

    def record(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text():
            texts.append(text)

    with monkeypatch.context() as patch:
        patch.setattr(Text, "draw", record)
        figure.draw_without_rendering()
    return list(dict.fromkeys(texts))


@pytest.mark.parametrize("draw", [strips, panels, crowded])
def test_on_a_phone_text_is_large_enough_whole_and_apart(draw, monkeypatch):
    wide = draw()
    wide.draw_without_rendering()
    assert not fits_a_phone(wide)
    figure, pixels = narrowed(wide)
    assert (pixels > PHONE_PIXELS) == (draw is crowded)
    texts = drawn_texts(figure, monkeypatch)
    assert min(text.get_fontsize() for text in texts) / 72 * pixels / figure.get_figwidth() >= 9
    boxes = {text: text.get_window_extent().padded(-1) for text in texts}
    inside = figure.bbox.contains
    assert [t for t, box in boxes.items() if not (inside(*box.min) and inside(*box.max))] == []
    assert [
        (a, b) for a, b in itertools.combinations(texts, 2) if boxes[a].overlaps(boxes[b])
    ] == []
    words = [" ".join(text.get_text().split()) for text in texts]
    assert TITLE in words and ("1e7" in words) == (draw is panels)
    assert wide.get_figwidth() == style.WIDTH and wide.texts


def test_a_picture_of_boxes_fits_a_phone_as_it_is():
    figure, axes = style.new_figure("W" * 20 + " WWWW" * 7, 1, width=style.PICTURE_WIDTH)
    axes.text(0, 0, "a box", fontsize=10)
    style.legend_below(figure, [Patch(label=f"a meaning of some length, {n}") for n in range(4)])
    assert fits_a_phone(figure)
    figure.draw_without_rendering()
    for part in (*figure.texts, *figure.legends):
        assert part.get_window_extent().width < figure.bbox.width


def colours_in(image):
    return {tuple(np.round(np.divide(rgb, 255), 2)) for _, rgb in image.getcolors(1 << 20)}


def test_one_failing_shape_of_a_thousand_shows_in_its_colour_on_both_pages():
    figure = strips()
    figure.legends.clear()
    for image in light_and_dark(figure):
        assert {tuple(np.round(to_rgb(c), 2)) for c in (style.RED, style.BLUE)} <= colours_in(image)


def test_on_a_dark_page_text_suits_what_lies_under_it():
    figure, axes = style.new_figure("A title", 1.5, width=3)
    axes.axvspan(0, 0.5, color=style.YELLOW)
    axes.set(xlim=(0, 1), xticks=[], yticks=[])
    texts = [axes.text(x, 0.4, "Text", fontsize=20, weight="bold") for x in (0.1, 0.6)]
    _, dark = light_and_dark(figure)
    greys = np.asarray(dark.convert("L"))[::-1]
    assert greys[0, -1] < 40
    for text, is_on_yellow in zip(texts, (True, False), strict=True):
        left, bottom, right, top = text.get_window_extent().extents.astype(int)
        patch = greys[bottom:top, left:right]
        assert patch.min() < 40 and patch.max() > 200
        assert (np.median(patch) > 128) == is_on_yellow


def test_only_a_report_pays_for_variants_and_an_odd_figure_does_not_fail_it(monkeypatch):
    figure, axes = style.new_figure("A title", 1)
    axes.lock = threading.Lock()  # so that the figure cannot be copied
    monkeypatch.delenv(VARIANTS_VARIABLE, raising=False)
    assert VARIANTS_KEY not in figure_output(figure)[1]
    monkeypatch.setenv(VARIANTS_VARIABLE, "1")
    with pytest.warns(UserWarning, match="a phone will show this chart shrunk"):
        data, metadata = figure_output(figure)
    assert data["image/png"] and list(metadata[VARIANTS_KEY]) == ["dark"]

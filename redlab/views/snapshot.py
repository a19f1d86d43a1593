"""One step of a recorded run, drawn: the warp's lanes, and the block's shared memory."""

import itertools
import math
import textwrap
from typing import Any

from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from redlab.findings import Report
from redlab.findings.render import plural
from redlab.views import style
from redlab.views.pictures import events_of
from redlab.views.step_contents import SYMBOLS, Panel, Step, describe_step

_MOST_ROWS = 8
_MOST_ARRAYS = 3
# Lengths in inches
_MARGIN = 0.05
_CELL_HEIGHT = 0.38
_CHARACTER = 0.64 / 72  # the width of a digit, in inches for each point of its size
_MARKED = "#F08A4B"  # the red of findings, light enough to write on
_KEY = {
    style.SKY: "in this step",
    _MARKED: "named by a finding",
    style.PALE: "written earlier",
    "white": "idle lane, or never written",
}


def first_finding(report: Report) -> int:
    """The step of the gravest finding that the trace holds, or 0."""
    return next((finding.event for finding in report.findings if finding.event is not None), 0)


def draw_step(report: Report, step: int) -> Figure:
    if not events_of(report):
        return draw(Step("The run made no memory access, shuffle or barrier", [], [], [], []))
    return draw(describe_step(report, step))


def draw(step: Step) -> Figure:
    sheet = _Sheet()
    sheet.write(step.title, 11, fontweight="bold")
    for number, line in enumerate(step.lines):
        sheet.write(line, 9, family="monospace", color=style.GREY if number else "black")
    for finding in step.findings:
        sheet.write(finding, 9.5, color="#A84400")
    shown = step.panels[: 1 + _MOST_ARRAYS]
    hidden = step.panels[1 + _MOST_ARRAYS :]
    texts = {text for panel in shown for text in _draw_panel(sheet, panel)}
    remarks = [*step.remarks, *(words for symbol, words in SYMBOLS.items() if symbol in texts)]
    if hidden:
        remarks.append(f"Not drawn: {'; '.join(panel.title for panel in hidden)}")
    sheet.top += 0.08
    for remark in remarks:
        sheet.write(remark, 9, color=style.GREY)
    if shown:
        for number, (colour, label) in enumerate(_KEY.items()):
            sheet.box(_MARGIN + 2 * number, sheet.top + 0.05, 0.25, 0.14, colour)
            sheet.text(_MARGIN + 2 * number + 0.32, sheet.top + 0.06, label, 9)
        sheet.top += 0.25
    return sheet.finish(step.title)


def _draw_panel(sheet: "_Sheet", panel: Panel) -> list[str]:
    """Draw a panel's cells, and return the texts of those that there was room for."""
    width = style.WIDTH - 2 * _MARGIN
    # Cells widen until every value and label fits.
    labels = map(panel.label, {*panel.touched, min(panel.length, 1 << 20) - 1})
    longest = max([*(8 * len(t) for t in panel.texts.values()), *(5.6 * len(t) for t in labels)])
    columns = next((n for n in (16, 8, 4) if longest * _CHARACTER < width / n), 2)
    rows = _rows(panel, columns)
    indices = [i for row in rows for i in range(row * columns, (row + 1) * columns)]
    indices = [index for index in indices if index < panel.length]

    title = panel.title
    if len(indices) < panel.length:
        title += f": {len(indices)} of its {panel.length:,} elements are drawn"
        lost = len({*panel.texts, *panel.touched}.difference(indices))
        title += (
            f". Left out: {plural(lost, 'element')} in use" if lost else ", and no other is written"
        )
    sheet.top += 0.1
    sheet.write(title, 9.5)
    for previous, row in itertools.pairwise([-1, *rows]):
        if row != previous + 1:
            sheet.write("⋮", 8, color=style.GREY)
        for index in range(row * columns, min((row + 1) * columns, panel.length)):
            left = _MARGIN + index % columns * width / columns
            cell = width / columns - 0.025
            sheet.box(left, sheet.top, cell, _CELL_HEIGHT - 0.03, _fill_of(panel, index))
            sheet.text(left + 0.025, sheet.top + 0.03, panel.label(index), 6, color="#333333")
            if index in panel.texts:
                sheet.text(left + cell / 2, sheet.top + 0.18, panel.texts[index], 8, ha="center")
        sheet.top += _CELL_HEIGHT
    return [panel.texts[index] for index in indices if index in panel.texts]


def _fill_of(panel: Panel, index: int) -> str:
    if index in panel.marked:
        return _MARKED
    if index in panel.touched:
        return style.SKY
    return style.PALE if index in panel.texts else "white"


def _rows(panel: Panel, columns: int) -> list[int]:
    """The rows to draw, which for a warp or a small array are all.

    For a large array they are the rows that this step touches, and then the written rows nearby.
    """
    count = math.ceil(panel.length / columns)
    if panel.memory is None or count <= _MOST_ROWS // 2:
        return list(range(count))
    marked, touched, written = (
        sorted({index // columns for index in indices})
        for indices in (panel.marked, panel.touched, panel.texts)
    )
    written.sort(key=lambda row: abs(row - (marked or touched or [0])[0]))
    return sorted(list(dict.fromkeys([*marked, *touched, *written]))[:_MOST_ROWS]) or [0]


class _Sheet:
    """A figure that is filled from the top, in inches, and is as tall as what it holds."""

    def __init__(self) -> None:
        self.top = _MARGIN
        self._figure = Figure()
        self._boxes = list[Rectangle]()
        self._axes = self._figure.add_axes((0, 0, 1, 1))

    def text(self, left: float, top: float, text: str, size: float, **look: Any) -> None:
        self._axes.text(left, top, text, fontsize=size, va="top", parse_math=False, **look)

    def write(self, text: str, size: float, **look: Any) -> None:
        is_prose = not look.keys() & {"family", "fontweight"}  # whose letters are narrower
        characters = int(style.WIDTH / (size * _CHARACTER * (0.9 if is_prose else 1.03)))
        for line in textwrap.wrap(text, characters, subsequent_indent="    "):
            self.text(_MARGIN, self.top, line, size, **look)
            self.top += 1.5 * size / 72

    def box(self, left: float, top: float, width: float, height: float, fill: str) -> None:
        self._boxes.append(Rectangle((left, top), width, height, facecolor=fill, edgecolor="#BBB"))

    def finish(self, title: str) -> Figure:
        self._axes.add_collection(PatchCollection(self._boxes, match_original=True))
        self._axes.set(xlim=(0, style.WIDTH), ylim=(self.top, 0))
        self._axes.set_axis_off()
        self._figure.set_size_inches(style.WIDTH, self.top)
        self._figure.suptitle(title, visible=False)  # for those who cannot see the picture
        return self._figure

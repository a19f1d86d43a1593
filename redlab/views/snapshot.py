"""Draw one step of a recorded run as HTML: the warp's lanes, and the block's shared memory.

This is the only code that draws a step, for JupyterLab and for exported pages alike. A picture
comes in pieces, so that a page can store once what many steps share. The cells are a table, which
can still be read where a viewer strips the style sheet.
"""

import functools
import html
import itertools
import math
from pathlib import Path

from redlab._support.terminal import printable
from redlab.findings.render import escape, plural
from redlab.views.step_contents import SYMBOLS, Panel, Step, memory_text

_ROW = 16  # cells. A narrow page breaks a row into halves, quarters or eighths.
_MOST_ROWS = 8
_MOST_ARRAYS = 3
# In pixels: the widths that a cell may ask for, and those of a character of its value and its label
_CELL_WIDTHS = (42, 54, 80, 108, 160, 320)
_VALUE_CHARACTER = 7.3
_LABEL_CHARACTER = 6.1
_PADDING = 5

_KEY = {
    "touched": "in this step",
    "marked": "named by a finding",
    "written": "written earlier",
    "blank": "idle lane, or never written",
}
# Without the style sheet, these tags still tell the cells apart.
_TAGS = {"marked": "mark", "touched": "b"}


@functools.cache
def style_sheet() -> str:
    """The CSS for everything inside an element of the class `redlab-explorer`."""
    widening = [
        f"@container (min-width:{width * columns}px)"
        f"{{.redlab-explorer .cells-{width}{{--columns:{columns}}}}}"
        for columns in (2, 4, 8, _ROW)
        for width in _CELL_WIDTHS
    ]
    return (Path(__file__).parent / "static" / "explorer.css").read_text() + "".join(widening)


def draw(step: Step, *, with_all_memory: bool = True) -> list[str]:
    """The pieces of a step's picture, which joined are HTML.

    `with_all_memory` adds shared memory as text, if the picture has no room for all that is written.
    """
    pieces = [_line("title", step.title)]
    pieces += [_line("caller" if n else "source", line) for n, line in enumerate(step.lines)]
    pieces += [_line("finding", finding) for finding in step.findings]
    hidden = step.panels[1 + _MOST_ARRAYS :]
    has_more = bool(hidden)
    texts = set[str]()
    for panel in step.panels[: 1 + _MOST_ARRAYS]:
        rows = _rows(panel)
        pieces += _table(panel, rows)
        drawn = [panel.texts[index] for row in rows for index in row if index in panel.texts]
        texts.update(drawn)
        has_more |= len(drawn) < len(panel.texts)

    remarks = [*step.remarks, *(words for symbol, words in SYMBOLS.items() if symbol in texts)]
    if hidden:
        remarks.append(f"Not drawn: {'; '.join(panel.title for panel in hidden)}")
    pieces += [_line("remark", remark) for remark in remarks]
    key = (f'<span><i class="{state}"></i>{words}</span> ' for state, words in _KEY.items())
    pieces.append(f'<div class="step-key">{"".join(key)}</div>')
    if has_more and with_all_memory:
        summary = "<summary>All of shared memory, as text</summary>"
        pieces.append(f"<details>{summary}{preformatted(memory_text(step))}</details>")
    return pieces


def preformatted(text: str) -> str:
    return f"<pre>{html.escape(printable(text))}</pre>"


def _line(role: str, text: str) -> str:
    return f'<div class="step-{role}">{escape(text)}</div>'


def _table(panel: Panel, rows: list[range]) -> list[str]:
    body = []
    needed = 0.0
    for previous, row in itertools.pairwise([range(0), *rows]):
        if row.start != previous.stop:
            body.append('<tr class="gap"><td>⋮</td></tr>')
        cells = [_cell(panel.label(i), panel.texts.get(i, ""), _state(panel, i)) for i in row]
        body.append(f"<tr>{''.join(markup for markup, _ in cells)}</tr>")
        needed = max(needed, *(width for _, width in cells))
    width = next((width for width in _CELL_WIDTHS if needed <= width), _CELL_WIDTHS[-1])
    title = _line("panel", _title(panel, rows))
    return [f'{title}<table class="step-cells cells-{width}">', *body, "</table>"]


def _title(panel: Panel, rows: list[range]) -> str:
    drawn = {index for row in rows for index in row}
    if len(drawn) == panel.length:
        return panel.title
    title = f"{panel.title}: {len(drawn)} of its {panel.length:,} elements are drawn"
    if lost := len((panel.texts.keys() | panel.touched) - drawn):
        return f"{title}. Left out: {plural(lost, 'element')} in use"
    return f"{title}, and no other is written"


@functools.lru_cache(maxsize=1 << 14)
def _cell(label: str, text: str, state: str) -> tuple[str, float]:
    """A cell's HTML, and the width that it needs."""
    tag = _TAGS.get(state, "span")
    value = f"<{tag}>{escape(text)}</{tag}>"
    longest_word = max(map(len, text.split()), default=0)
    width = max(longest_word * _VALUE_CHARACTER, len(label) * _LABEL_CHARACTER) + _PADDING
    return f'<td class="{state}"><small>{escape(label)}</small><br>{value}</td>', width


def _state(panel: Panel, index: int) -> str:
    if index in panel.marked:
        return "marked"
    if index in panel.touched:
        return "touched"
    return "written" if index in panel.texts else "blank"


def _rows(panel: Panel) -> list[range]:
    """The indices of each row to draw, which for a warp or a small array are all.

    For a large array they are the rows that this step touches, and then the written rows nearby.
    """
    count = math.ceil(panel.length / _ROW)
    if panel.memory is None or count <= _MOST_ROWS // 2:
        numbers = list(range(count))
    else:
        marked, touched, written = (
            sorted({index // _ROW for index in indices})
            for indices in (panel.marked, panel.touched, panel.texts)
        )
        centre = (marked or touched or [0])[0]
        written.sort(key=lambda row: abs(row - centre))
        wanted = (row for row in dict.fromkeys([*marked, *touched, *written]) if row < count)
        numbers = sorted(itertools.islice(wanted, _MOST_ROWS)) or [0]
    return [range(row * _ROW, min((row + 1) * _ROW, panel.length)) for row in numbers]

"""Draw where the elements of a matrix went: which are missed, and which reach another result."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import PolyCollection
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from redlab.answers.diagnosis.counting import UNKNOWN
from redlab.answers.diagnosis.drawings import RIGHT
from redlab.answers.diagnosis.wording import capitalised
from redlab.model.arrays import Array
from redlab.runtime.shape_table import Tables, block_text, labelled
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.style import legend_below, new_figure, plain

_LEAKS = 4  # beside the counts, of which 3 stands for any more
_WRONG = 5
_KINDS = {
    0: ("missed", style.RED),
    _LEAKS: ("leaks into another result", style.PURPLE),
    2: ("counts twice", style.YELLOW),
    3: ("counts more often", "#000000"),
    1: ("counts once", style.SKY),
    UNKNOWN: ("not examined", "#AAAAAA"),
    RIGHT: ("right result", style.PALE),
    _WRONG: ("wrong result", style.BLUE),
}
_MOST_SHOWN = (16, 72)  # rows and columns
_NARROW = 12  # columns, of panels that stand side by side
_MOST_PANELS = 6
_MOST_ARROWS = 12
_GAP = 0.6  # between the matrix and its results, in cells


@dataclass(frozen=True)
class MatrixPanel:
    name: str
    block: str
    axis: int
    times: Array  # how often each element counts in its own result
    leaks: list[tuple[int, int, int]]  # a row, a column, and the result that the element reaches

    @property
    def kinds(self) -> Array:
        kinds = self.times.clip(max=3)
        for row, column, _ in self.leaks:
            kinds[row, column] = _LEAKS
        return kinds

    @property
    def has_fault(self) -> bool:
        return bool(self.leaks) or not np.isin(self.times, (1, UNKNOWN, RIGHT)).all()

    def shown(self) -> tuple[Array, Array]:
        """The rows and the columns to draw. Of many, they are those around the faults."""
        is_faulty = ~np.isin(self.kinds, (1, UNKNOWN, RIGHT))
        if not is_faulty.any():
            is_faulty = self.times != RIGHT
        wanted = [np.flatnonzero(is_faulty.any(1)), np.flatnonzero(is_faulty.any(0))]
        lines = 1 - self.axis
        wanted[lines] = np.union1d(wanted[lines], [target for *_, target in self.leaks])
        rows, columns = map(_around, wanted, self.times.shape, _MOST_SHOWN)
        return rows, columns


def _around(wanted: Array, count: int, most: int) -> Array:
    ends = np.concatenate([[0, count - 1], wanted[: most // 2], wanted[-(most // 8) :]]).astype(int)
    near = np.unique(np.add.outer(ends, np.arange(-most, most + 1)).clip(0, count - 1))
    distances = abs(np.subtract.outer(near, ends)).min(1)
    return np.sort(near[np.argsort(distances, kind="stable")[:most]])


def panels_of(tables: Tables) -> Iterator[MatrixPanel]:
    """A panel for each wrong matrix in `verify`'s tables."""
    for name, table in labelled(tables).items():
        for grid in table.attrs.get("grids", ()):
            if grid["row"] not in table.index:
                continue
            axis = grid["axis"]
            shape = grid["shape"] if axis else grid["shape"][::-1]
            times = np.repeat(*np.transpose(grid["runs"])).reshape(shape)
            leaks = [(a, b, to) if axis else (b, a, to) for a, b, to in grid["leaks"]]
            block = block_text(table.block[grid["row"]])
            yield MatrixPanel(name, block, axis, times if axis else times.T, leaks)


def draw_matrices(panels: list[MatrixPanel], subject: str) -> Drawn:
    """Draw the matrices with their results beside them. The table has a row for each cell drawn."""
    panels = [panel for panel in panels if panel.has_fault] or panels
    if len(panels) > _MOST_PANELS:  # the last one of each block shows the pattern
        panels = list({(each.name, each.block): each for each in panels}.values())[:_MOST_PANELS]
    title = _title(panels)
    title = f"{subject}: {title}" if subject else capitalised(title)
    windows = [panel.shown() for panel in panels]
    across = min(len(panels), 3) if all(len(c) <= _NARROW for _, c in windows) else 1
    needed = [0.45 + min(0.22, 7.5 / across / (len(c) + 2)) * (len(r) + 1) for r, c in windows]
    heights = [max(needed[start : start + across]) for start in range(0, len(panels), across)]
    grid: dict[str, Any] = {"squeeze": False, "height_ratios": heights}
    height = 0.6 + sum(heights) + 0.55 * len(heights)
    figure, axes = new_figure(title, height, len(heights), across, **grid)
    for unused in axes.flat[len(panels) :]:
        unused.remove()
    seen = set()
    cells = []
    for panel, (rows, columns), each in zip(panels, windows, axes.flat, strict=False):
        seen |= _draw(each, panel, rows, columns)
        targets = {(row, column): target for row, column, target in panel.leaks}
        shape = "x".join(map(str, panel.times.shape))
        cells += [
            (panel.name, panel.block, shape, r, c, panel.times[r, c], targets.get((r, c)))
            for r in rows
            for c in columns
        ]
    handles = [Patch(color=colour, label=text) for k, (text, colour) in _KINDS.items() if k in seen]
    legend_below(figure, handles, 6)
    names = ["name", "block", "shape", "row", "column", "times", "leaks_into"]
    table = pd.DataFrame(cells, columns=names).astype({"leaks_into": "Int64"})
    return figure, table.assign(times=table.times.clip(lower=UNKNOWN))


def _title(panels: list[MatrixPanel]) -> str:
    noun = "row" if panels[0].axis else "column"
    is_whole = [(panel.times == 0).all(panel.axis).any() for panel in panels if not panel.leaks]
    has_missed = any((panel.times == 0).any() for panel in panels)
    faults = {
        f"{noun}s are missed": any(is_whole),
        f"elements are missed within their {noun}s": has_missed and not any(is_whole),
        "elements count more than once": any((panel.times > 1).any() for panel in panels),
        f"elements leak into another {noun}'s result": any(panel.leaks for panel in panels),
    }
    found = " and ".join(fault for fault, is_seen in faults.items() if is_seen)
    return found or "no element was seen to go astray, so the fault lies in the values"


def _draw(axes: Any, panel: MatrixPanel, rows: Array, columns: Array) -> set[int]:
    """Draw one panel, and return the kinds of cell that it has."""
    kinds = panel.kinds[np.ix_(rows, columns)]
    cells = [(x, y, kind) for (y, x), kind in np.ndenumerate(kinds)]
    lines = rows if panel.axis else columns
    is_wrong = (panel.times != RIGHT).any(panel.axis)
    edge = len(columns if panel.axis else rows) + _GAP
    results = {line: (edge, at) if panel.axis else (at, edge) for at, line in enumerate(lines)}
    cells += [(x, y, _WRONG if is_wrong[line] else RIGHT) for line, (x, y) in results.items()]
    corners = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * 0.45
    squares = [corners + (x, y) for x, y, _ in cells]
    colours = [_KINDS[kind][1] for *_, kind in cells]
    axes.add_collection(PolyCollection(squares, facecolors=colours, linewidths=0))
    # One arrow for each pair of lines is enough to show where a run of elements goes.
    arrows = {
        (row if panel.axis else column, target): (
            columns.searchsorted(column),
            rows.searchsorted(row),
        )
        for row, column, target in panel.leaks
        if row in rows and column in columns and target in results
    }
    for (_, target), start in list(arrows.items())[:_MOST_ARROWS]:
        look = {"arrowstyle": "->", "color": "#000000", "shrinkA": 0, "shrinkB": 0}
        axes.annotate("", results[target], start, arrowprops=look)
    _label(axes.xaxis, columns, "column", None if panel.axis == 0 else edge)
    _label(axes.yaxis, rows, "row", edge if panel.axis == 0 else None)
    for jumps, rule in ((columns, axes.axvline), (rows, axes.axhline)):
        for at in np.flatnonzero(np.diff(jumps) > 1):
            rule(at + 0.5, color="#000000", linestyle=":", linewidth=1.2)
    right = edge if panel.axis else len(columns) - 1
    bottom = len(rows) - 1 if panel.axis else edge
    axes.set(xlim=(-0.5, right + 0.5), ylim=(bottom + 0.5, -0.5), aspect="equal", anchor="NW")
    name = f"{panel.name}, " if panel.name else ""
    is_part = kinds.shape != panel.times.shape
    shape = "{:,} × {:,}".format(*panel.times.shape) + ", in parts" * is_part
    axes.set_title(plain(f"{name}block {panel.block}\nshape {shape}"), loc="left", fontsize=9)
    axes.spines[:].set_visible(False)
    return {kind for *_, kind in cells}


def _label(axis: Any, indices: Array, noun: str, results_at: float | None) -> None:
    """Number an axis with the matrix's own indices, and name the results at its end."""
    places = MaxNLocator(min(len(indices), 12), integer=True).tick_values(0, len(indices) - 1)
    last = (
        len(indices) - 1 - (2 if results_at and len(indices) > _NARROW and noun == "column" else 0)
    )
    ticks = {
        int(at): str(indices[int(at)]) for at in places if at % 1 == 0 and 0 <= at <= max(last, 0)
    }
    labels: dict[float, str] = {**ticks, **({results_at: "result"} if results_at else {})}  # type: ignore[dict-item]
    axis.set_ticks(list(labels), list(labels.values()))
    axis.set_label_text(noun, fontsize=9)

"""Show the answers, the times and the costs of reductions."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.counters import hot_lines
from redlab.findings.render import plural
from redlab.runtime.shape_table import (
    Tables,
    block_text,
    by_name,
    in_shape_order,
    is_sound,
    labelled,
    stacked,
)
from redlab.timing.estimate import time_text
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.matrix_faults_chart import draw_matrices, panels_of
from redlab.views.style import legend_below, new_figure, plain

__all__ = ["strips", "times"]

# By how often an element counts
_COUNTS = {
    0: ("dropped", style.RED),
    1: ("counts once", style.SKY),
    2: ("counts twice", style.YELLOW),
    3: ("counts more often", "#000000"),
    -1: ("not found", style.PALE),
}
_MOST_CELLS = 130  # that are drawn apart
_MOST_FIGURES = 16  # bars that have room for their values
_MOST_LINES = 6
_MOST_PIXELS = 600  # past this, an element is too thin to see


def counted(tables: Tables) -> pd.DataFrame:
    """A row for each run of elements that count alike, in each wrong answer of `verify`'s tables.

    `times` is -1 where it was not found.
    """
    rows = []
    for name, table in labelled(tables).items():
        for strip in table.attrs.get("strips", ()):
            if strip["row"] not in table.index:
                continue
            block = block_text(table.block[strip["row"]])
            size = sum(n for _, n in strip["runs"])
            first = 0
            for times, length in strip["runs"]:
                rows.append((name, block, size, first, first + length - 1, times))
                first += length
    return pd.DataFrame(rows, columns=["name", "block", "size", "first", "last", "times"])


def has_miscount(runs: pd.DataFrame) -> bool:
    """Whether a table from `counted` has an element that is dropped or repeated."""
    return not runs.times.isin([1, -1]).all()


def has_picture(tables: Tables) -> bool:
    """Whether `strips` would show an element that goes astray."""
    return has_miscount(counted(tables)) or any(panel.has_fault for panel in panels_of(tables))


def strips(tables: Tables, subject: str = "") -> Drawn:
    """Draw each failing input, with its elements coloured by how often they counted.

    A vector is a strip. A matrix has its results beside it, and an arrow where an element leaks
    into the result of another row or column.
    """
    if panels := list(panels_of(tables)):
        return draw_matrices(panels, subject)
    runs = counted(tables)
    if runs.empty:
        raise RedlabError("there is no wrong answer to draw in this table from redlab.verify")
    groups = list(runs.groupby(["name", "block", "size"], sort=False))
    # Beside a strip that shows a fault, one of a single colour says nothing.
    groups = [(key, its) for key, its in groups if has_miscount(its)] or groups
    kinds = pd.concat(its.times for _, its in groups).clip(upper=3)
    is_seen = {"dropped": (kinds == 0).any(), "repeated": (kinds >= 2).any()}
    faults = [fault for fault in is_seen if is_seen[fault]]
    title = (
        f"Elements are {' and '.join(faults)} on their way to the result"
        if faults
        else "No element was seen to be dropped or repeated, so the fault lies in the values"
    )
    title = f"{subject}: {title[0].lower()}{title[1:]}" if subject else title
    figure, grid = new_figure(title, 0.9 + 0.62 * len(groups), len(groups), squeeze=False)
    for axes, ((name, block, size), its) in zip(grid[:, 0], groups, strict=True):
        # Faults go on top, and at least a hair wide, so that one element of thousands shows.
        for run in sorted(its.itertuples(), key=lambda run: run.times not in (1, -1)):
            colour = _COUNTS[min(run.times, 3)][1]
            edge = 0 if run.times in (1, -1) or size <= _MOST_PIXELS else 1
            axes.axvspan(run.first - 0.5, run.last + 0.5, color=colour, linewidth=edge)
        if size <= _MOST_CELLS:
            axes.vlines(np.arange(size - 1) + 0.5, 0, 1, color="white", linewidth=1.2)
        label = f"{name + ', ' if name else ''}block {block}\n{plural(size, 'element')}"
        axes.set(xlim=(-0.5, size - 0.5), ylim=(0, 1), yticks=[])
        axes.set_ylabel(plain(label), rotation=0, ha="right", va="center", fontsize=9)
        axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
        axes.spines[:].set_visible(False)
    axes.set_xlabel("index of the element")
    seen = [Patch(color=c, label=text) for code, (text, c) in _COUNTS.items() if code in set(kinds)]
    legend_below(figure, seen, 5)
    return figure, runs


def times(table: Tables, subject: str) -> Drawn:
    """Draw a bar for the estimated time at each block. One that is wrong or not clean has no time.

    It takes any tables of block shapes. Of those that users make, `compare`'s have estimates.
    """
    every = stacked(by_name(table))
    if "estimated_seconds" not in every:
        every["estimated_seconds"] = np.nan
    every["estimated_seconds"] = every.estimated_seconds.astype(float).where(is_sound(every))
    blocks = in_shape_order(every.block)
    seconds = every.estimated_seconds.dropna()
    title = f"{subject}: no shape is clean, right and estimated"
    if len(seconds):
        low, high = map(time_text, seconds.agg(["min", "max"]))
        title = f"{subject}: an estimated {low}" + (f" to {high}" if high != low else "")
    figure, axes = new_figure(title, 3.2)
    groups = every.groupby("name", sort=False)
    width = 0.8 / len(groups)
    handles = []
    for index, (name, rows) in enumerate(groups):
        colour = style.SERIES[index % 7]
        places = (
            np.array([blocks.index(block) for block in rows.block]) + (index + 0.5) * width - 0.4
        )
        micros = rows.estimated_seconds.to_numpy() * 1e6
        is_timed = ~np.isnan(micros)
        bars = axes.bar(places[is_timed], micros[is_timed], 0.92 * width, color=colour)
        if len(every) <= _MOST_FIGURES:
            axes.bar_label(bars, fmt=lambda value: f"{float(f'{value:.3g}'):,g}", fontsize=9)
        for place, row in zip(places[~is_timed], rows[~is_timed].itertuples(), strict=True):
            axes.text(place, 0, f" {_why_untimed(row)}", rotation=90, ha="center", va="bottom")
        handles.append(Patch(color=colour, label=plain(name or subject)))
    labels = [plain(block_text(block)) for block in blocks]
    axes.set_xticks(range(len(labels)), labels, rotation=90 if len(labels) > 16 else 0)
    axes.set(xlabel="block shape (threads)", ylabel="estimated time (µs), not measured")
    axes.set(
        xlim=(-0.6, len(blocks) - 0.4), ylim=(0, 1.12e6 * seconds.max() if len(seconds) else 1)
    )
    if len(groups) > 1:
        legend_below(figure, handles)
    return figure, every


def _why_untimed(row: Any) -> str:
    if row.verdict in ("error", "incomplete"):
        return "not clean"
    if row.verdict == "clean" and pd.notna(row.correct) and not row.correct:
        return "wrong"
    return "no estimate"


def gpu_text(name: str) -> str:
    """A GPU as a sentence names it: "H100 PCIe" for "h100-pcie"."""
    return name.upper().replace("-PCIE", " PCIe").replace("RTX", "RTX ")


def hottest_lines(reports: Sequence[Report]) -> pd.DataFrame:
    """The source lines of these launches that issue the most warp instructions, for a page."""
    lines = hot_lines([report.counters for report in reports]).head(_MOST_LINES)
    places = [f"{Path(f).name}:{n}" for f, n in zip(lines.file, lines.line, strict=True)]
    shown = pd.DataFrame({"line": places, "source": lines.source})
    shown["share of instructions"] = lines.share.map("{:.0%}".format)
    shown["lanes in use"] = lines.lane_utilisation.map("{:.0%}".format)
    for counter in ("global_sectors", "bank_conflicts", "barriers", "shuffles", "atomics"):
        if lines[counter].any():
            shown[counter.replace("_", " ")] = lines[counter].map("{:,}".format)
    return shown

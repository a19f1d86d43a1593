"""Pictures of the answers and the times in tables of block shapes."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from redlab.errors import RedlabError
from redlab.findings.render import plural
from redlab.runtime.shape_table import (
    Tables,
    block_text,
    by_name,
    in_shape_order,
    is_sound,
    stacked,
)
from redlab.timing.estimate import time_text
from redlab.views import style
from redlab.views.charts import Drawn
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
_MOST_PIXELS = 600  # past this, an element is too thin to see


def counted(tables: Tables) -> pd.DataFrame:
    """A row for each run of elements that count alike, in each wrong answer of `verify`'s tables.

    `times` is -1 where it was not found.
    """
    named = {"": tables} if isinstance(tables, pd.DataFrame) else tables
    rows = []
    for name, table in named.items():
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


def strips(tables: Tables, subject: str = "") -> Drawn:
    """Draw each failing input as a strip, with its elements coloured by how often they counted."""
    runs = counted(tables)
    if runs.empty:
        raise RedlabError("there is no wrong answer to draw in this table from redlab.verify")
    groups = runs.groupby(["name", "block", "size"], sort=False)
    kinds = runs.times.clip(upper=3)
    is_seen = {"dropped": (kinds == 0).any(), "repeated": (kinds >= 2).any()}
    faults = [fault for fault in is_seen if is_seen[fault]]
    title = (
        f"Elements are {' and '.join(faults)} on their way to the result"
        if faults
        else "No element was seen to be dropped or repeated, so the fault lies in the values"
    )
    title = f"{subject}: {title[0].lower()}{title[1:]}" if subject else title
    figure, panels = new_figure(title, 0.9 + 0.62 * len(groups), len(groups), squeeze=False)
    for axes, ((name, block, size), its) in zip(panels[:, 0], groups, strict=True):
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
    """Draw the estimated time at each block. A cross marks a row that is wrong or not clean.

    It takes any tables of block shapes. Of those that users make, `compare`'s have estimates.
    """
    every = stacked(by_name(table))
    if "estimated_seconds" not in every:
        every["estimated_seconds"] = np.nan
    blocks = in_shape_order(every.block)
    labels = [block_text(block) for block in blocks]
    timed = every.dropna(subset="estimated_seconds")
    sound = timed[is_sound(timed)]
    title = f"{subject}: no shape is clean, right and estimated"
    if len(sound):
        low, high = (time_text(t) for t in sound.estimated_seconds.agg(["min", "max"]))
        title = f"{subject}: an estimated {low}" + (f" to {high}" if high != low else "")
    figure, axes = new_figure(title, 3.4)
    handles = []
    for index, (name, rows) in enumerate(timed.groupby("name", sort=False)):
        colour = style.SERIES[index % 7]
        rows = rows.assign(place=[blocks.index(block) for block in rows.block]).sort_values("place")
        micros = rows.estimated_seconds * 1e6
        passes = is_sound(rows)
        look = {
            "color": colour,
            "marker": style.MARKERS[index % 7],
            "label": plain(name or subject),
        }
        handles += axes.plot(rows.place[passes], micros[passes], **look)
        axes.plot(rows.place[~passes], micros[~passes], "x", color=colour, markersize=9, mew=2)
    if len(sound) < len(timed):
        cross: dict[str, Any] = {"marker": "x", "linestyle": "none", "color": style.GREY, "mew": 2}
        handles.append(Line2D([], [], label="wrong, or not clean", **cross))
    axes.set_xticks(range(len(labels)), map(plain, labels), rotation=90 if len(labels) > 16 else 0)
    axes.set(xlabel="block", ylabel="estimated time (µs), not measured")
    axes.set_ylim(0, 1.1e6 * timed.estimated_seconds.max() if len(timed) else 1)
    axes.grid(alpha=0.25)
    if handles:
        legend_below(figure, handles)
    return figure, every

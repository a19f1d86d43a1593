"""Charts of tables. Each returns its figure and the table behind it.

`shape_map`, `cost` and `lines` take any table of block shapes (see `runtime/shape_table.py`).
"""

import itertools
import math
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator, NullFormatter

from redlab.model.launch import Dim3
from redlab.runtime.shape_table import (
    COLUMNS,
    Tables,
    block_label,
    block_text,
    by_name,
    in_shape_order,
    stacked,
)
from redlab.views import style
from redlab.views.style import legend_below, new_figure, plain

__all__ = ["all_hold", "bars", "cost", "cost_change", "lines", "matrices", "shape_map"]

Drawn = tuple[Figure, pd.DataFrame]

OUTCOMES = {
    "clean": style.BLUE,
    "error, right answer": style.YELLOW,
    "error": style.ORANGE,
    "error, wrong answer": style.RED,
    "clean, wrong answer": "#000000",
    "incomplete": style.PURPLE,
    "refused": "#999999",
    "did not run": style.PALE,
    "unchecked": "#EFE8D5",
}
_MOST_LABELS = 36
_FEW_SHAPES = 4  # which get a short strip
_STRIP_HEIGHT = 0.3  # inches


def outcome_of(verdict: str, correct: bool | None) -> str:
    """One of `OUTCOMES`, from a row's verdict and whether its answer was right."""
    if verdict not in ("clean", "error"):
        return verdict if verdict in OUTCOMES else "did not run"
    if pd.isna(correct) or (verdict == "clean" and correct):
        return verdict
    return f"{verdict}, {'right' if correct else 'wrong'} answer"


def _outcomes(table: pd.DataFrame) -> list[str]:
    return [outcome_of(*pair) for pair in zip(table.verdict, table.correct, strict=True)]


def outcomes_by_size(table: pd.DataFrame) -> list[tuple[int, str]]:
    """The outcome at each 1-D block."""
    rows = zip(map(block_label, table.block), _outcomes(table), strict=True)
    return [(block, outcome) for block, outcome in rows if isinstance(block, int)]


def all_hold(table: pd.DataFrame) -> bool:
    """Whether a table of block shapes has rows, and each is clean and has the right answer."""
    return bool(len(table) and ((table.verdict == "clean") & table.correct).all())


def as_sizes(shapes: Sequence[Dim3]) -> list[Dim3]:
    """The 1-D blocks with as many threads as these, in order of size."""
    return sorted({(math.prod(shape), 1, 1) for shape in shapes})


def _label_shapes(axes: Any, shapes: Sequence[Hashable], share_of_width: float = 1) -> float:
    """Label the x axis with shapes. Returns the extra height that the labels take, in inches."""
    ticks: Sequence[int] = range(len(shapes))
    if len(shapes) > _MOST_LABELS:
        every = 1 << (len(shapes) // 16).bit_length()
        ticks = [0, *range(every - 1, len(shapes), every)]
    labels = [plain(block_text(shapes[tick])) for tick in ticks]
    is_crowded = (max(map(len, labels)) + 1) * len(labels) > 95 * share_of_width
    axes.set_xticks(ticks, labels, rotation=90 if is_crowded else 0)
    return 0.08 * max(max(map(len, labels)) - 2, 0) if is_crowded else 0


def _shape_groups(blocks: Iterable[Hashable]) -> tuple[list[list[Hashable]], list[int]]:
    """The shapes of each panel, and its width.

    A few shapes of more dimensions would vanish beside hundreds of sizes, so they get their own.
    """
    shapes = in_shape_order(blocks)
    flat: list[Hashable] = [shape for shape in shapes if isinstance(shape, int)]
    others = [shape for shape in shapes if not isinstance(shape, int)]
    is_split = len(shapes) > _MOST_LABELS and flat and others
    groups = [flat, others] if is_split else [shapes]
    return groups, [min(len(group), _MOST_LABELS) + 1 for group in groups]


def shape_map(sweeps: Tables, title: str) -> Drawn:
    """Draw a strip for each table of block shapes, with a cell for each shape.

    A cell's colour gives the verdict at that shape, and whether the answer was right. A shape that
    a table lacks is left blank. Returns the figure and its table, which `page.chart` takes.

    Args:
        sweeps: Tables from `redlab.sweep`, `redlab.verify` or `redlab.compare` by the label of
            their strip, as in `{"before": before, "after": after}`, or one such table.
        title: What the strips show, in a sentence.
    """
    named = by_name(sweeps)
    names = list(named)
    table = stacked(named)
    table["outcome"] = _outcomes(table)
    groups, ratios = _shape_groups(table.block)
    is_short = sum(map(len, groups)) <= _FEW_SHAPES
    figure, panels = new_figure(
        title,
        0.88 + _STRIP_HEIGHT * len(names),
        1,
        len(groups),
        width=style.PICTURE_WIDTH if is_short else style.WIDTH,
        sharey=True,
        squeeze=False,
        width_ratios=ratios,
    )
    outcomes = {(row.name, row.block): row.outcome for row in table.itertuples()}
    upright = 0.0
    for axes, group, ratio in zip(panels[0], groups, ratios, strict=True):
        for row, name in enumerate(names):
            _strip(axes, row, [outcomes.get((name, shape)) for shape in group])
        axes.set_yticks(range(len(names)), map(plain, names))
        axes.set_xlim(-0.5, max(len(group), 1) - 0.5)
        axes.set_ylim(len(names) - 0.5, -0.5)
        is_flat = all(isinstance(shape, int) for shape in group)
        axes.set_xlabel("threads in a block" if is_flat else "block shape (threads)")
        axes.spines[:].set_visible(False)
        axes.tick_params(axis="y", length=0, labelsize=10)
        axes.tick_params(axis="x", length=3 if len(group) > _MOST_LABELS else 0)
        upright = max(upright, _label_shapes(axes, group, ratio / sum(ratios)))
    figure.set_figheight(figure.get_figheight() + upright)
    seen = [
        Patch(color=colour, label=name)
        for name, colour in OUTCOMES.items()
        if name in set(table.outcome)
    ]
    legend_below(figure, seen, len(OUTCOMES))
    return figure, table[["name", *COLUMNS, "outcome"]]


def _strip(axes: Any, row: int, outcomes: Sequence[str | None]) -> None:
    """Draw one row of cells. A few are drawn apart, and many as runs of one colour."""
    are_apart = len(outcomes) <= _MOST_LABELS
    runs = []
    start = 0
    for outcome, group in itertools.groupby(outcomes):
        length = len(list(group))
        if outcome and are_apart:
            runs += [(place, 1, OUTCOMES[outcome]) for place in range(start, start + length)]
        elif outcome:
            runs.append((start, length, OUTCOMES[outcome]))
        start += length
    # Short runs go on top and get an outline, so that one shape of a thousand shows.
    runs.sort(key=lambda run: -run[1])
    colours = [colour for _, _, colour in runs]
    axes.broken_barh(
        [(first - 0.5, length) for first, length, _ in runs],
        (row - 0.43, 0.86),
        facecolors=colours,
        edgecolors="white" if are_apart else colours,
        linewidth=1,
    )


def cost(
    sweeps: Tables,
    subject: str,
    counters: Sequence[str] = ("warp_instructions",),
    *,
    finding: str = "",
) -> Drawn:
    """Draw counts across block shapes, in a panel for each counter. Counts are not times.

    Returns the figure and its table, which `page.chart` takes.

    Args:
        sweeps: Tables of block shapes by name, or one such table. Of several, the first is taken
            to be before a fix and the last after it. A row without counts has no point.
        subject: How the title begins.
        counters: The columns to draw.
        finding: How the title ends. By default it says how the first counter changes.
    """
    named = by_name(sweeps)
    names = list(named)
    table = stacked(named).reindex(columns=["name", "block", "threads", "verdict", *counters])
    groups, ratios = _shape_groups(table.block)
    counts = {}
    legends = {}
    for name in names:
        rows = table[table["name"] == name]
        remark = "" if rows[counters[0]].notna().any() else " (no counts)"
        legends[name] = plain(f"{name or subject}{remark}")
        for counter in counters:
            counts[name, counter] = _counts_by_block(rows, counter)
    unit = counters[0].replace("_", " ")
    if len(names) == 1:
        finding = finding or _range_text(table[counters[0]], unit)
    else:
        before = counts[names[0], counters[0]]
        after = counts[names[-1], counters[0]]
        finding = finding or _change_text(before, after, unit)
    figure, grid = new_figure(
        f"{subject}: {finding}",
        1.3 + 1.6 * len(counters),
        len(counters),
        len(groups),
        sharex="col",
        sharey="row",
        squeeze=False,
        width_ratios=ratios,
    )
    for panels, counter in zip(grid, counters, strict=True):
        for axes, group in zip(panels, groups, strict=True):
            for index, label in enumerate(names):
                values = [counts[label, counter].get(shape, np.nan) for shape in group]
                look = _series_look(index, is_dense=len(group) > _MOST_LABELS)
                axes.plot(values, label=legends[label], **look)
            axes.grid(alpha=0.25)
        highest = max(table[counter].astype(float).fillna(0).max(), 1)
        panels[0].set(ylim=(-0.06 * highest, 1.1 * highest))
        panels[0].set_ylabel(f"{counter.replace('_', ' ')}\n(count a launch)", fontsize=9)
        panels[0].yaxis.set_major_locator(MaxNLocator(4, integer=True))
    for axes, group, ratio in zip(grid[-1], groups, ratios, strict=True):
        axes.set_xlabel("block shape (threads)")
        _label_shapes(axes, group, ratio / sum(ratios))
    legend_below(figure, grid[0, 0].get_legend_handles_labels()[0])
    return figure, table


def cost_change(before: pd.DataFrame, after: pd.DataFrame, subject: str) -> Drawn:
    """Draw by what share a fix changes the warp instructions that ran, at each block shape.

    Counts are not times. Returns the figure and its table, which `page.chart` takes.

    Args:
        before: The table of block shapes before the fix.
        after: That after the fix. A shape that lacks a count in either gets no bar.
        subject: How the title begins.
    """
    old = _counts_by_block(before, "warp_instructions")
    new = _counts_by_block(after, "warp_instructions")
    table = pd.DataFrame({"block": list(old), "before": list(old.values())})
    table["after"] = [new.get(block, np.nan) for block in old]
    table["percent"] = 100 * (table.after / table.before - 1)
    percents = dict(zip(table.block, table.percent, strict=True))
    groups, ratios = _shape_groups(table.block)
    title = f"{subject}: {_change_text(old, new, 'warp instructions')}"
    figure, panels = new_figure(
        title, 2.2, 1, len(groups), sharey=True, squeeze=False, width_ratios=ratios
    )
    for axes, group, ratio in zip(panels[0], groups, ratios, strict=True):
        values = [percents[shape] for shape in group]
        if len(group) > _MOST_LABELS:
            axes.fill_between(range(len(group)), values, step="mid", color=style.BLUE, linewidth=0)
        else:
            axes.bar(range(len(group)), values, 0.7, color=style.BLUE)
        axes.axhline(0, color=style.GREY, linewidth=1)
        axes.set_xlabel("block shape (threads)")
        _label_shapes(axes, group, ratio / sum(ratios))
    panels[0, 0].set_ylabel("change in warp\ninstructions (%)", fontsize=9)
    return figure, table


def _counts_by_block(sweep: pd.DataFrame, counter: str) -> dict[Hashable, float]:
    return dict(zip(map(block_label, sweep.block), sweep[counter].astype(float), strict=True))


def _series_look(index: int, is_dense: bool) -> dict[str, Any]:
    """The style of one series. They often coincide, so the first is wide, to show from below."""
    colour = style.SERIES[index % 7]
    if is_dense:
        return {"color": colour, "linewidth": 1.4 if index else 4}
    marker = {"marker": style.MARKERS[index % 7], "markersize": 5 if index else 10}
    return {"color": colour, "linestyle": "none", **marker}


def _range_text(counts: pd.Series, unit: str) -> str:
    if counts.isna().all():
        return f"no shape has a count of {unit}"
    extent = " to ".join(dict.fromkeys(f"{count:,.0f}" for count in (counts.min(), counts.max())))
    return f"{extent} {unit} a launch"


def _change_text(before: Mapping[Any, float], after: Mapping[Any, float], unit: str) -> str:
    changes = [after.get(shape, np.nan) - count for shape, count in before.items()]
    changes = [change for change in changes if not math.isnan(change)]
    if not changes:
        return "no shape has counts both before and after the fix"
    if not any(changes):
        return f"the fix leaves the number of {unit} as it was"
    extent = " to ".join(
        dict.fromkeys(f"{c:+,.0f}" if c else "0" for c in (min(changes), max(changes)))
    )
    return f"the fix changes a launch's {unit} by {extent}"


def bars(table: pd.DataFrame, label: str, series: Sequence[str], unit: str, title: str) -> Drawn:
    """Draw a group of horizontal bars for each row of a table, each with its value at its end.

    A missing value gets a dash and no bar. Returns the figure and the table, which `page.chart`
    takes.

    Args:
        table: Any table.
        label: The column that names the rows.
        series: The columns that get a bar.
        unit: The label of the axis of values.
        title: What the bars show, in a sentence.
    """
    figure, axes = new_figure(title, 0.9 + len(table) * (0.1 + 0.17 * len(series)))
    height = 0.8 / len(series)
    for index, name in enumerate(series):
        values = table[name].astype(float)
        places = np.arange(len(table)) + (index + 0.5) * height - 0.4
        drawn = axes.barh(places, values.fillna(0), height, color=style.SERIES[index], label=name)
        texts = ["–" if math.isnan(v) else f"{v:,.0f}" if v >= 100 else f"{v:.3g}" for v in values]
        axes.bar_label(drawn, texts, padding=3, fontsize=8)
    axes.set_yticks(range(len(table)), [plain(text) for text in table[label]])
    axes.set(xlabel=unit, ylim=(len(table) - 0.5, -0.5))
    axes.margins(x=0.1)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.10g}"))
    if len(series) > 1:
        legend_below(figure, axes.get_legend_handles_labels()[0])
    return figure, table


def lines(table: pd.DataFrame, x: str, series: str, panels: Mapping[str, str], title: str) -> Drawn:
    """Draw a line for each group of a table's rows, in a panel for each measure.

    Values that span a wide range get a logarithmic axis. Returns the figure and the table, which
    `page.chart` takes.

    Args:
        table: Any table, such as one from `redlab.sweep`.
        x: The column along the bottom: "block" for block shapes, or one of sizes, which get a
            logarithmic axis.
        series: The column whose values name the lines.
        panels: The columns to draw, each with the label of its axis.
        title: What the lines show, in a sentence.
    """
    figure, grid = new_figure(
        title, 1.2 + 2.3 * len(panels), len(panels), sharex=True, squeeze=False
    )
    shapes = in_shape_order(table.block) if x == "block" else []
    for axes, (column, unit) in zip(grid[:, 0], panels.items(), strict=True):
        groups = table.groupby(series, sort=False) if series in table else [(series, table)]
        for index, (name, rows) in enumerate(groups):
            places = [shapes.index(block_label(b)) for b in rows.block] if shapes else list(rows[x])
            points = sorted(zip(places, rows[column].astype(float), strict=True))
            look = {
                "color": style.SERIES[index % 7],
                "marker": style.MARKERS[index % 7],
                "label": name,
            }
            axes.plot(
                *zip(*points, strict=True), markersize=5, linewidth=1, fillstyle="none", **look
            )
        values = table[column].dropna().astype(float)
        if values.min() > 0 and values.max() > 20 * values.min():
            axes.set_yscale("log")
            axes.yaxis.set_minor_formatter(NullFormatter())
        elif values.max() > 1000 * max(values.min(), 1):
            axes.set_yscale("symlog", linthresh=1)
        if axes.get_yscale() != "log":
            axes.set_ylim(
                bottom=-0.04 * values.max()
                if axes.get_yscale() == "linear" and values.max()
                else -0.3
            )
        axes.set_ylabel(unit, fontsize=9)
        axes.grid(alpha=0.25)
    if shapes:
        _label_shapes(axes, shapes)
    else:
        axes.set_xscale("log", base=2)
    axes.set_xlabel("block shape (threads)" if shapes else x)
    legend_below(figure, axes.get_legend_handles_labels()[0])
    return figure, table


def matrices(
    table: pd.DataFrame,
    rows: str,
    columns: str,
    panels: Sequence[str],
    colours: Mapping[str, str],
    title: str,
) -> Drawn:
    """Draw grids of coloured cells side by side, with a cell for each row of a table.

    Returns the figure and the table, which `page.chart` takes.

    Args:
        table: Any table.
        rows: The column whose values label a grid's rows.
        columns: The column whose values label a grid's columns.
        panels: The columns that each get a grid.
        colours: The colour of each value in those columns.
        title: What the grids show, in a sentence.
    """
    down, across = (list(dict.fromkeys(table[name])) for name in (rows, columns))
    figure, grid = new_figure(
        title, 1.5 + 0.27 * len(down), 1, len(panels), sharey=True, squeeze=False
    )
    palette = ListedColormap(list(colours.values()))
    for axes, panel in zip(grid[0], panels, strict=True):
        cells = np.full((len(down), len(across)), np.nan)
        for row, column, value in zip(table[rows], table[columns], table[panel], strict=True):
            cells[down.index(row), across.index(column)] = list(colours).index(value)
        axes.pcolormesh(
            cells, cmap=palette, vmin=0, vmax=len(colours) - 1, edgecolors="white", linewidth=2
        )
        axes.set_xticks(np.arange(len(across)) + 0.5, across)
        axes.set_yticks(np.arange(len(down)) + 0.5, down)
        axes.set(ylim=(len(down), 0), xlabel=columns)
        axes.set_title(panel, fontsize=10)
        axes.spines[:].set_visible(False)
    grid[0, 0].set_ylabel(rows)
    legend_below(figure, [Patch(color=colour, label=name) for name, colour in colours.items()])
    return figure, table

"""Charts of the tables of `bandwidths.py`. Each says on its face that it is an estimate."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter

from redlab.model.launch import parse_block
from redlab.runtime.shape_table import block_text, in_shape_order, is_sound, shape_table, threads_of
from redlab.studies.block_shapes.bandwidths import CUB, Problem
from redlab.timing import TIE
from redlab.timing.estimate import LIMITS
from redlab.views import style
from redlab.views.answers import gpu_text
from redlab.views.charts import Drawn
from redlab.views.style import legend_below, new_figure

__all__ = ["by_shape", "by_size", "steps", "tile_map"]

_ALIKE = 0.1  # lines that are this close at every size are drawn as one
_MOST_ROWS = 24  # that have room for figures
_SPEED = "estimated_gb_per_s"
_UNIT = "estimated bandwidth (GB/s)"
_MATTERS = 0.3  # a limit gets a column if alone it takes this share of some strategy's time


def by_shape(timed: pd.DataFrame, ties: pd.DataFrame, problem: Problem) -> Drawn:
    """A cell for each strategy and shape that has a time. Those in `ties` are boxed."""
    names = list(dict.fromkeys(timed["name"]))
    shapes = sorted(in_shape_order(timed.block), key=lambda block: threads_of(block) or 0)
    speeds = timed.groupby("name", sort=False)[_SPEED]
    spreads = speeds.max() / speeds.min()
    best = timed.loc[timed[_SPEED].idxmax()]
    share = best[_SPEED] / problem.peak
    title = f"Estimated GB/s of the {problem}: {best['name']} reaches {share:.0%} of memory's peak"
    if spreads.max() > 1 + TIE:
        title += f", and the shape changes the speed of {spreads.idxmax()} {spreads.max():.3g}-fold"
    figure, axes = new_figure(title, 1 + 0.22 * min(max(len(shapes), 4), _MOST_ROWS))
    cells = np.full((len(shapes), len(names)), np.nan)
    for index, row in timed.iterrows():
        x = names.index(row["name"])
        y = shapes.index(row.block)
        cells[y, x] = row[_SPEED]
        if len(shapes) <= _MOST_ROWS:
            _cell(axes, x, y, _figure(row[_SPEED]), is_marked=index in ties.index)
    top = max(problem.peak, timed[_SPEED].max())
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1.9 * top, aspect="auto")
    rows = range(0, len(shapes), math.ceil(len(shapes) / _MOST_ROWS))
    axes.set_yticks(rows, [block_text(shapes[row]) for row in rows])
    axes.set_xticks(range(len(names)), [name.replace(" ", "\n") for name in names])
    axes.xaxis.tick_top()
    axes.set_ylabel("block shape (threads)")
    if len(shapes) <= _MOST_ROWS:
        axes.set_xlabel("Boxed: the shapes that tie for a strategy's fastest")
    else:
        figure.colorbar(image, label=_UNIT).ax.set_ylim(0, top)
    axes.spines[:].set_visible(False)
    axes.tick_params(length=0)
    return figure, timed


def by_size(table: pd.DataFrame, problem: Problem) -> Drawn:
    """Draw the table from `Problem.by_size`. Strategies of nearly one speed share a line."""
    speeds = table.pivot_table(_SPEED, "elements", "name", sort=False).sort_index()
    alike: dict[str, list[str]] = {}
    # These would lie on the axis.
    slow = [
        name for name in speeds.columns.drop(CUB) if speeds[name].max() < speeds.max().max() / 100
    ]
    for name in speeds.columns.drop([CUB, *slow]):
        close = (first for first in alike if np.allclose(speeds[name], speeds[first], rtol=_ALIKE))
        alike.setdefault(next(close, name), []).append(name)
    fastest = table.loc[table.groupby("elements")[_SPEED].idxmax()]
    launched = fastest.elements[fastest.limited_by == "launch"]
    title = f"Estimated {problem.dtype} {problem.op} on the {gpu_text(problem.gpu)}, by size"
    if len(launched):
        title += f": up to {launched.max():,} elements, the launch itself limits the fastest"
    for name in slow:
        title += f". Too slow to draw: {name}, at up to {_figure(speeds[name].max())} GB/s"
    figure, axes = new_figure(title, 4)
    for index, (first, names) in enumerate(alike.items()):
        look: dict[str, Any] = {"color": style.SERIES[index], "marker": style.MARKERS[index]}
        axes.plot(speeds[first], label=" and ".join(names), markersize=4, **look)
    axes.plot(speeds[CUB], ":+", color=style.GREY, label=CUB)
    label = f"memory's peak, {problem.peak:,.0f} GB/s"
    axes.axhline(problem.peak, color="black", linestyle="--", linewidth=1, label=label)
    axes.set_xscale("log", base=2)
    axes.set(xlabel="elements", ylabel=_UNIT)
    axes.set_ylim(0, 1.06 * max(problem.peak, table[_SPEED].max()))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    axes.grid(alpha=0.25)
    legend_below(figure, axes.get_legend_handles_labels()[0], 3)
    return figure, table


def steps(by_shape: pd.DataFrame, problem: Problem) -> Drawn:
    """Draw `Problem.by_shape`'s bandwidths, beside the time that each limit would take alone.

    All are at one block: that with the best geometric mean.
    """
    block = np.log(by_shape[_SPEED]).groupby(by_shape.block, sort=False).mean().idxmax()
    best = by_shape[by_shape.block.isin([block])]
    table = pd.concat([best, shape_table([problem.cub()])], ignore_index=True)
    shares = table[list(LIMITS)].div(table.estimated_seconds, axis=0)
    causes = [c for c in LIMITS if shares[c].max() >= _MATTERS or c in set(table.limited_by)]
    first = best.iloc[0]
    last = best.iloc[-1]
    title = f"Estimated {problem}, at block {block_text(block)}:"
    title += f" {first['name']} is limited by {first.limited_by}"
    title += f", and {last['name']} by {last.limited_by}" if len(best) > 1 else ""
    figure, (bars, grid) = new_figure(
        title, 1.7 + 0.36 * len(table), 1, 2, sharey=True, width_ratios=(3, max(len(causes), 3))
    )
    places = np.arange(len(table))
    colours = [style.GREY if name == CUB else style.BLUE for name in table["name"]]
    bars.barh(places, table[_SPEED], 0.7, color=colours)
    for place, speed in enumerate(table[_SPEED]):
        side, colour = ("right", "white") if speed > problem.peak / 2 else ("left", "black")
        bars.text(speed, place, f" {_figure(speed)} ", ha=side, va="center", color=colour, size=8.5)
    bars.axvline(problem.peak, color="black", linestyle="--", linewidth=1)
    bars.set(xlabel=f"{_UNIT};\ndashed: memory's peak")
    bars.set_xlim(0, 1.05 * max(problem.peak, table[_SPEED].max()))
    bars.set_yticks(places, table["name"])

    grid.imshow(shares[causes], cmap="Oranges", vmin=0, vmax=1.7, aspect="auto")
    for place, row in table.iterrows():
        for column, cause in enumerate(causes):
            _cell(grid, column, place, _figure(1e6 * row[cause]), is_marked=cause == row.limited_by)
    grid.set_xticks(range(len(causes)), [cause.replace(" ", "\n") for cause in causes], fontsize=8)
    grid.set_xlabel("µs that each would take alone. Boxed: the largest")
    grid.spines[:].set_visible(False)
    grid.tick_params(length=0)
    return figure, table


def tile_map(table: pd.DataFrame, problem: Problem) -> Drawn:
    """Draw the table from `Problem.by_tile`. The shapes that tie for fastest are boxed."""
    table = table[is_sound(table)]
    least = table.estimated_seconds.min()
    ties = list(table.block[table.estimated_seconds <= (1 + TIE) * least])
    worst = table.loc[table[_SPEED].idxmin()]
    fastest = f"{len(ties)} shapes tie for fastest"
    title = (
        f"Estimated {problem}, as a matrix in tiles:"
        f" {fastest if len(ties) > 1 else f'{block_text(ties[0])} is fastest'}, and"
        f" {block_text(worst.block)} takes {worst.estimated_seconds / least:.3g} times as long"
    )
    figure, axes = new_figure(title, 4.4)
    sides = sorted({side for block in table.block for side in parse_block(block)[:2]})
    cells = np.full((len(sides), len(sides)), np.nan)
    for block, speed in zip(table.block, table[_SPEED], strict=True):
        x, y = map(sides.index, parse_block(block)[:2])
        cells[y, x] = speed
        _cell(axes, x, y, _figure(speed), is_marked=block in ties)
    top = max(problem.peak, table[_SPEED].max())
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1.9 * top, aspect="auto", origin="lower")
    figure.colorbar(image, label=_UNIT).ax.set_ylim(0, top)
    axes.set_xticks(range(len(sides)), sides)
    axes.set_yticks(range(len(sides)), sides)
    axes.set_xlabel("block's x (threads along a row). Boxed: those that tie for fastest")
    axes.set_ylabel("block's y (threads down a column)")
    return figure, table


def _cell(axes: Any, x: int, y: int, text: str, *, is_marked: bool) -> None:
    weight = "bold" if is_marked else "normal"
    axes.text(x, y, text, ha="center", va="center", fontsize=8.5, fontweight=weight)
    if is_marked:
        axes.add_patch(Rectangle((x - 0.46, y - 0.43), 0.92, 0.86, fill=False, linewidth=1.2))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.05 else "–"

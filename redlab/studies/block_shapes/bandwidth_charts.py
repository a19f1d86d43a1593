"""Charts of the tables of `bandwidths.py`. Each says on its face that it is an estimate."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import FuncFormatter

from redlab.model.launch import parse_block
from redlab.runtime.shape_table import block_text, shape_table
from redlab.studies.block_shapes.bandwidths import CUB, Problem
from redlab.timing import CAVEAT
from redlab.timing.estimate import LIMITS
from redlab.timing.recommending import TIE, recommend
from redlab.views import charts, style
from redlab.views.charts import Drawn
from redlab.views.style import legend_below, new_figure

_SPEED = "estimated_gb_per_s"
_UNIT = "estimated bandwidth (GB/s)"
_MATTERS = 0.3  # a limit gets a column if alone it takes this share of some strategy's time


def by_shape(table: pd.DataFrame, problem: Problem) -> Drawn:
    speeds = table.groupby("name", sort=False)[_SPEED]
    spreads = speeds.max() / speeds.min()
    best = table.loc[table[_SPEED].idxmax()]
    title = (
        f"Estimated {problem}: {best['name']} reaches {best[_SPEED] / problem.peak:.0%} of the peak"
    )
    if spreads.max() > 1 + TIE:
        title += f", and the shape changes the speed of {spreads.idxmax()} {spreads.max():.3g}-fold"
    figure, _ = charts.lines(table, "block", "name", {_SPEED: _UNIT}, title)
    cub = problem.cub().details[_SPEED]
    figure.axes[0].axhline(cub, color=style.GREY, linestyle=":", label=f"{CUB}, {cub:,.0f} GB/s")
    return _finish_lines(figure, table, problem), table


def by_size(table: pd.DataFrame, problem: Problem) -> Drawn:
    launched = table[table.limited_by == "launch"].groupby("name").elements.max()
    title = f"Estimated {problem.dtype} {problem.op} on the {problem.gpu}, by size"
    if len(launched):
        title += f": up to {launched.max():,} elements the launch itself limits the fastest"
    if table[_SPEED].max() > problem.peak:
        title += ". Data that stays in L2 can pass the peak of memory"
    figure, _ = charts.lines(table, "elements", "name", {_SPEED: _UNIT}, title)
    figure.axes[0].lines[-1].set(color=style.GREY, linestyle=":", marker="+")  # CUB's
    return _finish_lines(figure, table, problem), table


def _finish_lines(figure: Figure, table: pd.DataFrame, problem: Problem) -> Figure:
    (axes,) = figure.axes
    label = f"memory's peak, {problem.peak:,.0f} GB/s"
    axes.axhline(problem.peak, color="black", linestyle="--", linewidth=1, label=label)
    axes.set(yscale="linear", ylim=(0, 1.06 * max(problem.peak, table[_SPEED].max())))
    axes.yaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.0f}"))
    figure.legends.clear()
    legend_below(figure, axes.get_legend_handles_labels()[0], 5)
    figure.set_figheight(figure.get_figheight() + 1.4)
    return _with_caveat(figure)


def steps(by_shape: pd.DataFrame, problem: Problem) -> Drawn:
    """Each strategy's bandwidth, beside the time that each limit would take alone.

    All are at one block: that with the best geometric mean.
    """
    block = np.log(by_shape[_SPEED]).groupby(by_shape.block, sort=False).mean().idxmax()
    best = by_shape[by_shape.block.isin([block])]
    table = pd.concat([best, shape_table([problem.cub()])], ignore_index=True)
    shares = table[list(LIMITS)].div(table.estimated_seconds, axis=0)
    causes = [c for c in LIMITS if shares[c].max() >= _MATTERS or c in set(table.limited_by)]
    first = best.iloc[0]
    last = best.iloc[-1]
    title = f"Estimated {problem}, at block {block_text(block)}: {first['name']} is limited by {first.limited_by}"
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
    return _with_caveat(figure), table


def tile_map(table: pd.DataFrame, problem: Problem) -> Drawn:
    """The bandwidth at each 2-D block. The recommended one and its ties are boxed."""
    advice = recommend(table)
    worst = table.loc[table[_SPEED].idxmin()]
    assert advice, "no block is clean and right"
    fastest = f"{len(advice.ties) + 1} shapes tie for fastest"
    title = (
        f"Estimated {problem}, as a matrix in tiles:"
        f" {fastest if advice.ties else f'{block_text(advice.block)} is fastest'}, and"
        f" {block_text(worst.block)} takes {worst.estimated_seconds / advice.seconds:.3g} times as long"
    )
    figure, axes = new_figure(title, 5)
    sides = sorted({side for block in table.block for side in parse_block(block)[:2]})
    cells = np.full((len(sides), len(sides)), np.nan)
    for block, speed in zip(table.block, table[_SPEED], strict=True):
        x, y = map(sides.index, parse_block(block)[:2])
        cells[y, x] = speed
        _cell(axes, x, y, _figure(speed), is_marked=block in (advice.block, *advice.ties))
    top = max(problem.peak, table[_SPEED].max())
    image = axes.imshow(cells, cmap="Blues", vmin=0, vmax=1.9 * top, aspect="auto", origin="lower")
    figure.colorbar(image, label=_UNIT).ax.set_ylim(0, top)
    axes.set_xticks(range(len(sides)), sides)
    axes.set_yticks(range(len(sides)), sides)
    axes.set_xlabel("block's x (threads along a row). Boxed: those that tie for fastest")
    axes.set_ylabel("block's y (threads down a column)")
    return _with_caveat(figure), table


def _cell(axes: Any, x: int, y: int, text: str, *, is_marked: bool) -> None:
    weight = "bold" if is_marked else "normal"
    axes.text(x, y, text, ha="center", va="center", fontsize=8.5, fontweight=weight)
    if is_marked:
        axes.add_patch(Rectangle((x - 0.46, y - 0.43), 0.92, 0.86, fill=False, linewidth=1.2))


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 10 else f"{value:.1f}" if value >= 0.05 else "–"


def _with_caveat(figure: Figure) -> Figure:
    """Put the model's caveat in a strip of its own, between the title and the axes."""
    text = "\n".join(textwrap.wrap(CAVEAT, 175))
    figure.axes[0].set_title(" ", fontsize=7.5)  # makes room
    title = figure.texts[0]
    place: dict[str, Any] = {
        "xy": (0, 0),
        "xycoords": title,
        "xytext": (0, -3),
        "textcoords": "offset points",
    }
    figure.axes[0].annotate(text, va="top", fontsize=7.5, color=style.GREY, **place).set_in_layout(
        False
    )
    return figure

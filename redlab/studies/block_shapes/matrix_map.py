"""The map of which kernel and block to use for a matrix's rows and columns."""

from typing import Any

import pandas as pd
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, Rectangle

from redlab.kernels.classic_lines import KERNELS
from redlab.runtime.shape_table import block_text
from redlab.studies.block_shapes.bandwidths import Problem
from redlab.timing.estimate import time_text
from redlab.views import style
from redlab.views.answers import gpu_text
from redlab.views.charts import Drawn

__all__ = ["draw"]

_COLOURS = dict(
    zip(
        KERNELS,
        (style.YELLOW, style.GREEN, style.SKY, style.ORANGE, style.BLUE, style.RED),
        strict=True,
    )
)
_TINT = 0.45
_HEADINGS = {1: "Each row to one value (axis=1)", 0: "Each column to one value (axis=0)"}


def draw(timed: pd.DataFrame, best: pd.DataFrame, problem: Problem) -> Drawn:
    """A cell for each matrix, with its row of `best`. Both are from `line_sweep.by_matrix`."""
    slowest = timed.groupby(["axis", "rows", "columns"]).estimated_seconds.max()
    best = best.join(slowest.rename("slowest_seconds"), on=["axis", "rows", "columns"])
    loss = (best.slowest_seconds / best.estimated_seconds).max()
    title = (
        f"The fastest kernel and block for a matrix's {problem.dtype} {problem.op} on the"
        f" {gpu_text(problem.gpu)}, by estimate: a poor choice takes up to"
        f" {float(f'{loss:.2g}'):,g} times as long"
    )
    figure, panels = style.new_figure(title, 5, 1, 2, sharey=True)
    sides = sorted({*best["rows"], *best["columns"]})
    for axes, (axis, heading) in zip(panels, _HEADINGS.items(), strict=True):
        for row in best[best.axis == axis].to_dict("records"):
            _choice(axes, sides.index(row["columns"]), sides.index(row["rows"]), row)
        places = range(len(sides))
        axes.set_xticks(places, [f"{side:,}" for side in sides], fontsize=8.5)
        axes.set_yticks(places, [f"{side:,}" for side in sides], fontsize=8.5)
        axes.set(xlim=(-0.5, len(sides) - 0.5), ylim=(len(sides) - 0.5, -0.5), xlabel="columns")
        axes.set_title(heading, fontsize=10)
        axes.spines[:].set_visible(False)
        axes.tick_params(length=0)
    panels[0].set_ylabel("rows")
    chosen = [name for name in KERNELS if name in set(best["name"])]
    style.legend_below(figure, [Patch(color=_tint(name), label=name) for name in chosen], 6)
    return figure, best


def _choice(axes: Any, x: int, y: int, row: dict[str, Any]) -> None:
    colour = _tint(row["name"])
    axes.add_patch(Rectangle((x - 0.48, y - 0.48), 0.96, 0.96, facecolor=colour))
    details = f"{block_text(row['block'])}\n{time_text(row['estimated_seconds'])}"
    axes.text(x, y - 0.1, row["name"], ha="center", va="bottom", fontsize=8.5, fontweight="bold")
    axes.text(x, y - 0.06, details, ha="center", va="top", fontsize=8.5)


def _tint(name: str) -> tuple[float, float, float, float]:
    return to_rgba(_COLOURS[name], _TINT)

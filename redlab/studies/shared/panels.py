"""Pictures of boxes, with a panel for each recorded run."""

import textwrap
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd
from matplotlib.patches import Patch, Rectangle

from redlab.views import style
from redlab.views.charts import Drawn

FONT_SIZE = 10
FAULT = "#F4A582"  # a tint of red, on which black text can be read
GOOD = "#A6D6F2"
PLAIN = "#E8E8E8"

_LINE_LENGTH = 58  # of a panel's title, in characters
_LINE_HEIGHT = 0.2  # in inches


@dataclass(frozen=True)
class RunPanel:
    """What one run shows. A run with nothing to draw has only its finding."""

    finding: str  # a sentence without its subject's name, its capital or its stop
    draw: Callable[[Any], None] | None = None  # onto axes from 0 to 1 across, and in inches down
    height: float = 0.01  # in inches
    rows: list[dict[str, Any]] = field(default_factory=list)  # the table behind the picture
    key: dict[str, str] = field(default_factory=dict)  # the meaning of each colour


def draw_panels(panels: Mapping[str, RunPanel]) -> Drawn:
    """Draw panels one above the other, each under its name and its finding."""
    titles = [f"{name}: {panel.finding}" for name, panel in panels.items()]
    wrapped = [textwrap.wrap(style.plain(title), _LINE_LENGTH) for title in titles]
    heights = [panel.height for panel in panels.values()]
    key = {colour: meaning for panel in panels.values() for colour, meaning in panel.key.items()}
    margins = sum(_LINE_HEIGHT * len(lines) + 0.15 for lines in wrapped[1:]) + 0.2 + 0.3 * bool(key)
    figure, grid = style.new_figure(
        titles[0],
        sum(heights) + margins,
        len(panels),
        width=style.PICTURE_WIDTH,
        squeeze=False,
        height_ratios=heights,
    )
    for index, (axes, panel) in enumerate(zip(grid[:, 0], panels.values(), strict=True)):
        axes.set(xlim=(0, 1), ylim=(panel.height, 0))
        axes.set_axis_off()
        if index:
            axes.set_title("\n".join(wrapped[index]), loc="left", fontsize=11.5, fontweight="bold")
        if panel.draw:
            panel.draw(axes)
    if key:
        style.legend_below(figure, [Patch(color=c, label=meaning) for c, meaning in key.items()])
    rows = [{"name": name, **row} for name, panel in panels.items() for row in panel.rows]
    return figure, pd.DataFrame(rows)


def label(axes: Any, x: float, y: float, text: str, **look: Any) -> None:
    """Write text that is centred on a point, unless `look` says otherwise."""
    defaults = {"ha": "center", "va": "center", "fontsize": FONT_SIZE, "in_layout": False}
    axes.text(x, y, style.plain(text), **defaults | look)


def box(
    axes: Any, x: float, y: float, width: float, height: float, text: str, colour: str, **look: Any
) -> None:
    """Draw a box around a centre, with text in it. `look` goes to the text."""
    corner = (x - width / 2, y - height / 2)
    axes.add_patch(Rectangle(corner, width, height, facecolor=colour, edgecolor="white", lw=1.5))
    label(axes, x, y, text, color="black", **look)


def arrow(
    axes: Any, start: tuple[float, float], end: tuple[float, float], colour: str = style.GREY
) -> None:
    look = {"arrowstyle": "-|>", "color": colour, "linewidth": 1.3, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", end, start, arrowprops=look)

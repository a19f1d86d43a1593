"""One look for all figures. The colours are Okabe and Ito's, which survive colour blindness."""

import io
import textwrap
from typing import Any

from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from pygments import token
from pygments.style import Style

from redlab.views.wrapping import LEGEND_SPACING, legend_columns, width_of, wrapped

BLUE = "#0072B2"
SKY = "#56B4E9"
GREEN = "#009E73"
YELLOW = "#F0E442"
ORANGE = "#E69F00"
RED = "#D55E00"
PURPLE = "#CC79A7"
GREY = "#666666"
PALE = "#DDDDDD"
SERIES = (BLUE, ORANGE, GREEN, PURPLE, SKY, RED, "#000000")
MARKERS = "osD^vPX"

WIDTH = 9.5  # inches
PICTURE_WIDTH = 5.4  # of a picture of boxes, which is drawn narrow enough for a phone
DPI = 144

# HTML takes its colours from JupyterLab's theme, which may be dark. A report's pages set the same
# variables.
QUIET_TEXT = f"var(--jp-content-font-color2,{GREY})"


class CodeStyle(Style):
    """The style of listings. A diff's lines are tinted, and keep the colour of the text around them."""

    styles = {
        token.Keyword: "bold var(--jp-mirror-editor-keyword-color,#007000)",
        token.String: "var(--jp-mirror-editor-string-color,#BA2121)",
        token.Comment: f"italic {QUIET_TEXT}",
        token.Name.Function: "bold",
        # Pygments takes a translucent colour only inside var().
        token.Generic.Inserted: f"bg:var(--redlab-inserted,{GREEN}38)",
        token.Generic.Deleted: f"bg:var(--redlab-deleted,{RED}38)",
    }


def plain(text: object) -> str:
    """Escape dollar signs, between which Matplotlib would read text as mathematics."""
    return str(text).replace("$", r"\$")


def new_figure(
    title: str, height: float, rows: int = 1, columns: int = 1, *, width: float = WIDTH, **grid: Any
) -> Any:
    """A figure and its axes. The title should state the finding that the figure shows."""
    lines = textwrap.wrap(plain(title), round(100 * width / WIDTH))
    font = FontProperties(size=11.5, weight="bold")
    if width_of("\n".join(lines), font) > 0.99 * width:  # it has many wide letters
        lines = wrapped(" ".join(lines), font, 0.99 * width).split("\n")
    figure = Figure(figsize=(width, height + 0.22 * len(lines)), layout="constrained")
    figure.suptitle("\n".join(lines), x=0.005, ha="left", fontsize=11.5, fontweight="bold")
    axes = figure.subplots(rows, columns, **grid)
    for each in figure.axes:
        each.spines[["top", "right"]].set_visible(False)
        each.tick_params(labelsize=_label_size(figure))
    return figure, axes


def legend_below(figure: Figure, handles: list[Any], columns: int = 4) -> None:
    """Put a legend under the axes, in at most so many columns."""
    font = FontProperties(size=_label_size(figure))
    labels = [str(handle.get_label()) for handle in handles]
    fitting = legend_columns(labels, font, figure.get_figwidth())
    figure.legend(
        handles=handles,
        loc="outside lower center",
        ncols=min(columns, fitting),
        frameon=False,
        prop=font,
        **LEGEND_SPACING,
    )


def _label_size(figure: Figure) -> float:
    """A picture of boxes is shrunk to fit a phone, where 9 points would come out too small."""
    return 10 if figure.get_figwidth() <= PICTURE_WIDTH else 9


def png_of(figure: Figure) -> bytes:
    content = io.BytesIO()
    figure.savefig(content, format="png", dpi=DPI)
    return content.getvalue()

"""Break a figure's text into lines, and its legend into columns, that fit a given width."""

import functools
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text

# In ems
LEGEND_SPACING: dict[str, Any] = {"handlelength": 1.4, "handletextpad": 0.5, "columnspacing": 1.1}

# A line may end after a space, and within a name after one of these marks.
_PIECES = re.compile(r"[^ _/]*[ _/]+|[^ _/]+")


@functools.cache
def _advance(character: str, font_file: str) -> float:
    """A character's width at a size of one point."""
    font = font_manager.get_font(font_file)
    font.set_size(100, 72)
    return font.load_char(ord(character)).linearHoriAdvance / 65536 / 100


def width_of(text: str, font: FontProperties) -> float:
    """The width of the longest line in inches, without the cost of laying it out."""
    file = font_manager.findfont(font)
    widths = (sum(_advance(character, file) for character in line) for line in text.split("\n"))
    return 1.02 * max(widths) * font.get_size_in_points() / 72  # hinting widens it a little


def wrapped(text: str, font: FontProperties, inches: float) -> str:
    """Text with more line breaks, where it is too wide. Text that may be mathematics is kept."""
    if width_of(text, font) <= inches or re.search(r"(?<!\\)\$.*\$", text):
        return text
    lines = []
    for paragraph in text.split("\n"):
        line = ""
        for piece in _PIECES.findall(paragraph):
            if line.strip() and width_of((line + piece).rstrip(), font) > inches:
                lines.append(line.rstrip())
                line = ""
            line += piece
        lines.append(line.rstrip())
    return "\n".join(lines)


def wrap(label: Text, inches: float) -> None:
    """Break the lines of a label that are too wide."""
    label.set_text(wrapped(label.get_text(), label.get_fontproperties(), inches))


def legend_columns(labels: Sequence[str], font: FontProperties, width: float) -> int:
    """The most columns in which a legend fits."""
    spacing = sum(LEGEND_SPACING.values()) * font.get_size_in_points() / 72
    widths = [width_of(label, font) + spacing for label in labels]
    for count in range(len(labels), 1, -1):
        if sum(column.max() for column in np.array_split(widths, count)) <= width:
            return count
    return 1

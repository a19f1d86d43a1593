"""The pieces that findings and reports are shown with, as text and as HTML."""

import html
import itertools
import os
from collections.abc import Iterable, Sequence

from redlab._support.notebook import cell_place, is_cell
from redlab._support.terminal import printable_line

_COLOURS = {"error": "#D55E00", "warning": "#E69F00", "incomplete": "#E69F00", "clean": "#009E73"}
_MONO = "font-family:var(--jp-code-font-family,monospace);font-size:13px;line-height:1.45"


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def shape_text(shape: tuple[int, ...]) -> str:
    """A shape without its trailing ones, as in "32x3" for (32, 3, 1)."""
    while len(shape) > 1 and shape[-1] == 1:
        shape = shape[:-1]
    return "x".join(map(str, shape))


def place_text(file: str, line: int) -> str:
    """A place in the source, as in "sum.py:41", or the notebook cell that a kernel is in."""
    return cell_place(file, line) if is_cell(file) else f"{os.path.basename(file)}:{line}"


def runs_of(numbers: Iterable[int]) -> list[str]:
    """Ascending numbers as ranges, as in ["0", "2-4"] for 0, 2, 3, 4."""
    parts: list[str] = []
    for _, pairs in itertools.groupby(enumerate(numbers), key=lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        parts += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    return parts


def shapes_text(shapes: Sequence[tuple[int, ...]], most: int = 12) -> str:
    parts = runs_of(sorted(shape[0] for shape in shapes if shape[1:] == (1, 1)))
    parts += [shape_text(shape) for shape in shapes if shape[1:] != (1, 1)]
    return ", ".join(parts[:most]) + (", ..." if len(parts) > most else "")


def escape(text: str) -> str:
    return html.escape(printable_line(text))


def box(state: str, content: str) -> str:
    """Wrap HTML in a box that is marked with the colour of a severity or a verdict."""
    colour = _COLOURS[state]
    style = f"border-left:4px solid {colour};padding:4px 10px;margin:6px 0;overflow-wrap:anywhere"
    # The classes keep MathJax from reading a source line's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style};{_MONO}">{content}</div>'

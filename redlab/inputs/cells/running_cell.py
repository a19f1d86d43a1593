"""The cell that is running, as its editor shows it.

IPython hands a magic less than that. It drops leading blank lines, removes indentation, and cuts
whatever looks like a Python prompt, such as the `>>>` of a launch that is wrapped onto a new line.
"""

import itertools
import os
import re
import sys
import traceback
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redlab._support.notebook import UNNUMBERED_CELL, cell_name
from redlab._support.source_text import SourceText

# `redlab report` names a notebook's file in the first, and Jupyter's server in the second.
NOTEBOOK_VARIABLE = "REDLAB_NOTEBOOK"
NOTEBOOK_VARIABLES = (NOTEBOOK_VARIABLE, "JPY_SESSION_NAME")

_PROMPT = r"(?:>>>|\.\.\.:?|In \[\d+\]:) *"


@dataclass(frozen=True)
class MagicCell:
    magic: str
    source: SourceText  # blank down to the magic's line, so that every line keeps its number
    identity: str | None  # the same for each run of the cell, if the front end tells cells apart


class CellWatcher:
    """Keeps the text of each cell before IPython changes it."""

    def __init__(self, shell: Any, magics: Iterable[str]) -> None:
        self._header = re.compile(rf"\s*(%%(?:{'|'.join(magics)}))(?:[ \t](.*))?\s*")
        # A magic such as %%capture runs the rest of its cell as another, outside the history.
        self._numbered: Any = None
        self._latest: Any = None
        shell.events.register("pre_run_cell", self._note)
        shell.input_transformers_cleanup.insert(0, self._with_plain_header)

    def _with_plain_header(self, lines: list[str]) -> list[str]:
        """See that IPython calls the magic, which it would not for an indented line or no body."""
        start = next((number for number, line in enumerate(lines) if line.strip()), 0)
        if not (lines and (header := self._header.fullmatch(lines[start]))):
            return lines
        return [f"{header[1]} {header[2] or ''}\n", *(lines[start + 1 :] or ["\n"])]

    def _note(self, request: Any) -> None:
        self._latest = request
        if request.store_history:
            self._numbered = request

    def cell(self, magic: str, body: str) -> MagicCell:
        """The cell from which IPython has taken this body for this magic."""
        for request in filter(None, (self._numbered, self._latest)):
            if text := _as_written(request.raw_cell, magic, body):
                return MagicCell(magic, SourceText(_running_name(), text), request.cell_id)
        # Python code has called the magic, so these lines are those of no cell.
        return MagicCell(magic, SourceText(UNNUMBERED_CELL, f"\n{body}"), None)


def _as_written(raw_cell: str, magic: str, body: str) -> str | None:
    """The cell with its magic's line and all above it blanked, or None if `body` is another's."""
    raw_cell = raw_cell.replace("\r\n", "\n") + "\n"
    header = re.search(rf"^[ \t]*({_PROMPT})?%%{magic}\b.*\n", raw_cell, re.MULTILINE)
    if header is None:
        return None
    written = raw_cell[header.end() :]
    pairs = itertools.zip_longest(written.splitlines(), body.splitlines(), fillvalue="")
    if not all(line.rstrip().endswith(rest.strip()) for line, rest in pairs):
        return None
    is_pasted_session = bool(header[1])  # then its prompts really are prompts
    return "\n" * raw_cell.count("\n", 0, header.end()) + (body if is_pasted_session else written)


def _running_name() -> str:
    """The name of the outermost cell on the stack, which is the one that the user ran."""
    frames = [frame for frame, _ in traceback.walk_stack(sys._getframe())]
    names = (cell_name(frame.f_code.co_filename) for frame in reversed(frames))
    return next(filter(None, names), UNNUMBERED_CELL)


def notebook_folder(shell: Any) -> Path:
    """The folder of the notebook's file if that is known, and else the one that IPython started in."""
    start = Path(shell.starting_dir)
    files = (start / os.environ.get(variable, "") for variable in NOTEBOOK_VARIABLES)
    return next((file.parent for file in files if os.path.isfile(file)), start)

"""Give device code the lines of the Python file that holds its source as a string."""

import difflib
import linecache
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path
from types import FrameType

from redlab._support.user_modules import is_users
from redlab.compilers.programs.images import Code

_FILE = re.compile(r'(?m)^\s*\.file\s+(\d+)\s+"([^"\n]*)"')
_PLACE = re.compile(r"(\.loc\s+|inlined_at\s+)(\d+)\s+(\d+)")
_INLINE_SOURCE = "cuda.cu"  # as PyTorch's `load_inline` names it
_TELLING_LINES = 3  # the longest, of which a file must have one to be worth comparing
_MOST_LINES = 20_000


def with_python_lines(code: Code) -> Code:
    files = _FILE.findall(code.ptx)
    for number, file in files:
        lines = [line.strip() for line in _source_of(file, code).split("\n")]
        if len(lines) <= _MOST_LINES and (found := _find(lines)):
            unused = max(int(each) for each, _ in files) + 1
            return code._replace(ptx=_moved(code.ptx, number, unused, *found))
    return code


def _source_of(file: str, code: Code) -> str:
    name = os.path.basename(file)
    if code.source:
        return code.source if name == os.path.basename(code.source_name) else ""
    if name == _INLINE_SOURCE and os.path.isfile(file):
        return Path(file).read_text("utf-8", "replace")
    return ""


def _find(lines: list[str]) -> tuple[str, dict[int, int]] | None:
    """The file that has most of these lines, and the number of each one there."""
    written = [line for line in lines if line]
    telling = sorted(written, key=len)[-_TELLING_LINES:]
    best = None
    least = len(written) / 2
    for file in dict.fromkeys(_python_files() if written else ()):
        text = "".join(linecache.getlines(file))
        if any(line in text for line in telling):
            numbers = _matching(lines, [line.strip() for line in text.split("\n")])
            if (count := sum(bool(lines[number - 1]) for number in numbers)) > least:
                best = file, numbers
                least = count
    return best


def _matching(source: list[str], file: list[str]) -> dict[int, int]:
    """Lines that differ, as through a format's fields, match by their place between equal ones."""
    changes = difflib.SequenceMatcher(None, source, file, autojunk=False).get_opcodes()
    return {
        start + step + 1: there + step + 1
        for _, start, end, there, there_end in changes
        if end - start == there_end - there
        for step in range(end - start)
    }


def _python_files() -> Iterator[str]:
    """The user's files and cells, those that are running first."""
    frame: FrameType | None = sys._getframe()
    files = []
    while frame:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    files += [vars(module).get("__file__") for module in list(sys.modules.values()) if module]
    files += reversed(list(linecache.cache))
    for file in files:
        is_python = isinstance(file, str) and file.endswith(".py") and not set(file) & set('"\\\n')
        if is_python and is_users(Path(file)):
            yield file


def _moved(ptx: str, old: str, new: int, file: str, numbers: dict[int, int]) -> str:
    def move(place: re.Match[str]) -> str:
        line = numbers.get(int(place[3])) if place[2] == old else None
        return f"{place[1]}{new} {line}" if line else place[0]

    return f'{_PLACE.sub(move, ptx)}\n.file {new} "{file}"\n'

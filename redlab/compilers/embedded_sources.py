"""Give device code the lines of the user's Python file from which its source was copied."""

import difflib
import functools
import linecache
import re
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from redlab._support.user_modules import is_users

_FILE = re.compile(r'(?m)^\s*\.file\s+(\d+)\s+"([^"\n]*)"')
_PLACE = re.compile(r"(\.loc\s+|inlined_at\s+)(\d+)\s+(\d+)")
_SYNTAX = re.compile(r"""^.*?[(=]\s*[rRfF]{0,2}(?:\"{3}|'{3})|(?:\"{3}|'{3}).*|[{}\\]""")
_GENERATED = re.compile(r"/\w{2}/c\w{51}\.py$")  # by Inductor, whose other files repeat a kernel
_TELLING_LINES = 8  # the longest, of which a file must have one to be worth comparing
_LEAST_LIKENESS = 0.6
_MOST_LINES = 20_000


def with_python_lines(ptx: str, source_of: Callable[[str], str]) -> str:
    """`source_of` gives the text of a file that the PTX names, if it may be a copy, or else ""."""
    files = _FILE.findall(ptx)
    for number, file in files:
        lines = [_plain(line) for line in source_of(file).split("\n")]
        if len(lines) <= _MOST_LINES and (found := _find(lines)):
            unused = max(int(each) for each, _ in files) + 1
            return _moved(ptx, number, unused, *found)
    return ptx


def _plain(line: str) -> str:
    """A line without what a string's syntax changes in it: its indentation, braces and escapes."""
    return _SYNTAX.sub("", line).strip()


@functools.lru_cache(maxsize=1024)
def _lines_of(text: str) -> list[str]:
    return list(map(_plain, text.split("\n")))


def _find(lines: list[str]) -> tuple[str, dict[int, int]] | None:
    """The file that has most of these lines, and the number of each one there."""
    # PyTorch puts some includes first.
    written = [line for line in lines if line and not line.startswith("#include")]
    telling = sorted(written, key=len)[-_TELLING_LINES:]
    best = None
    least = len(written) / 2
    for file in dict.fromkeys(_python_files() if written else ()):
        theirs = _lines_of("".join(linecache.getlines(file)))
        if not set(theirs).isdisjoint(telling):
            numbers = _matching(lines, theirs)
            if (count := sum(bool(lines[number - 1]) for number in numbers)) > least:
                best = file, numbers
                least = count
    return best


def _matching(source: list[str], file: list[str]) -> dict[int, int]:
    """Beside equal lines, those match too that are only alike, as where a format has a field."""
    matcher = difflib.SequenceMatcher(lambda line: not line, source, file, autojunk=False)
    blocks = matcher.get_matching_blocks()[:-1]
    places = {start + step: there + step for start, there, size in blocks for step in range(size)}
    for start, there, size in blocks:
        for step, distance in ((-1, -1), (1, size)):
            while (
                start + distance in range(len(source))
                and there + distance in range(len(file))
                and start + distance not in places
                and _are_alike(source[start + distance], file[there + distance])
            ):
                places[start + distance] = there + distance
                distance += step
    return {ours + 1: theirs + 1 for ours, theirs in places.items()}


def _are_alike(one: str, other: str) -> bool:
    return difflib.SequenceMatcher(None, one, other).ratio() >= _LEAST_LIKENESS


def _python_files() -> Iterator[str]:
    """The user's files and cells, those that are running first."""
    frame: FrameType | None = sys._getframe()
    files: list[Any] = []
    while frame:
        files.append(frame.f_code.co_filename)
        frame = frame.f_back
    files += [getattr(each, "__dict__", {}).get("__file__") for each in list(sys.modules.values())]
    files += reversed(list(linecache.cache))
    for file in files:
        is_python = isinstance(file, str) and file.endswith(".py") and not set(file) & set('"\\\n')
        if is_python and is_users(Path(file)) and not _GENERATED.search(file):
            yield file


def _moved(ptx: str, old: str, new: int, file: str, numbers: dict[int, int]) -> str:
    def move(place: re.Match[str]) -> str:
        line = numbers.get(int(place[3])) if place[2] == old else None
        return f"{place[1]}{new} {line}" if line else place[0]

    return f'{_PLACE.sub(move, ptx)}\n.file {new} "{file}"\n'

"""Follow `.file` and `.loc` directives, which tie instructions to source lines."""

import codecs
import os

from redlab.ptx.constants import parse_integer
from redlab.ptx.syntax import PtxLocation
from redlab.ptx.tokens import Tokens

_MAX_INLINE_DEPTH = 100

Place = tuple[int, ...]  # file number, line and column
Mark = tuple[int, int, int | None]  # file number, line, and the mark it was inlined at


class LineTable:
    """The `.loc` directives of a module, each of which is called a mark.

    A mark is known by its number until the module ends, because its `.file` may follow the code.
    """

    def __init__(self) -> None:
        self.current: int | None = None
        self._files: dict[int, str] = {}
        self._marks: list[Mark] = []
        self._latest: dict[Place, int] = {}

    def parse_file(self, tokens: Tokens) -> None:
        line = tokens.line
        number = parse_integer(tokens)
        parts = []
        while tokens.peek().startswith('"'):
            parts.append(unescape_name(tokens.take()[1:-1]))
        if not parts:
            raise tokens.expected("a file name in quotes")
        self._files[number] = parts[-1] if parts[-1].startswith("/") else "/".join(parts)
        if tokens.line == line and tokens.peek() == ",":
            tokens.skip_line()

    def parse_loc(self, tokens: Tokens) -> None:
        place = _place(tokens)
        caller = None
        while tokens.accept(","):
            if tokens.name() == "inlined_at":
                caller = self.mark_of(_place(tokens))
            else:
                tokens.take()
                if tokens.accept("+"):
                    parse_integer(tokens)
        self.move_to(place, caller)

    def mark_of(self, place: Place) -> int:
        """The mark that `inlined_at` means by a place."""
        mark = self._latest.get(place)
        return self._add(place, None) if mark is None else mark

    def move_to(self, place: Place, caller: int | None) -> None:
        mark = self._add(place, caller)
        if place[1]:  # line 0 marks code that the compiler made up: keep the last real line
            self.current = mark

    def locations(self) -> list[PtxLocation | None]:
        """The location of each mark."""
        resolved: list[PtxLocation | None] = []
        depths: list[int] = []
        for file, line, caller in self._marks:
            if caller is not None and depths[caller] >= _MAX_INLINE_DEPTH:
                caller = None
            outer = None if caller is None else resolved[caller]
            known = file in self._files and line > 0
            resolved.append(PtxLocation(self._files[file], line, outer) if known else outer)
            depths.append(0 if caller is None else depths[caller] + 1)
        return resolved

    def _add(self, place: Place, caller: int | None) -> int:
        self._marks.append((place[0], place[1], caller))
        self._latest[place] = len(self._marks) - 1
        return self._latest[place]


def _place(tokens: Tokens) -> Place:
    return tuple(parse_integer(tokens) for _ in range(3))


def file_directive_text(path: str) -> str:
    """A path as it stands between the quotes of a `.file`."""
    return "".join(chr(byte) if _is_plain(byte) else f"\\{byte:03o}" for byte in os.fsencode(path))


def _is_plain(byte: int) -> bool:
    """Whether a byte is printable ASCII that needs no escape between quotes."""
    return ord(" ") <= byte <= ord("~") and byte not in b'"\\'


def unescape_name(text: str) -> str:
    """The path in a `.file` directive, where compilers write non-ASCII bytes as octal escapes."""
    try:
        return codecs.decode(text.encode(), "unicode_escape").encode("latin-1").decode()
    except (UnicodeError, DeprecationWarning):
        return text

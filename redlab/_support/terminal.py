"""Keep users' text from steering a terminal."""

import io
import re
from typing import TextIO

# Control characters but tab and newline; line separators and the marks that reorder text; and the
# surrogates that stand for a file name's undecodable bytes
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    r"""Spell out control characters, as in `\x1b`, but keep tabs and newlines."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text)


def printable_line(text: str) -> str:
    """Spell out control characters and newlines, for text that must stay on one line."""
    return printable(text).replace("\n", r"\n")


def without_colours(text: str) -> str:
    """Drop the colour codes from another program's message, which `printable` would spell out."""
    return re.sub(r"\x1b\[[\d;]*m", "", text)


class PrintableStream(io.TextIOBase):
    """A wrapper of a text stream that spells out the control characters written to it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> int:
        self._stream.write(printable(text))
        return len(text)

    def flush(self) -> None:
        self._stream.flush()

    def close(self) -> None:
        """Leave the wrapped stream open, since it belongs to the caller."""

    def fileno(self) -> int:
        return self._stream.fileno()

    @property
    def buffer(self) -> object:
        return self._stream.buffer

"""Read source text, however an editor saved it."""

import codecs
import os
from dataclasses import dataclass
from pathlib import Path

from redlab.errors import RedlabError

MAX_SOURCE_BYTES = 32 << 20

PathOrText = str | os.PathLike[str]

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


@dataclass(frozen=True)
class Source:
    name: str
    text: str
    path: Path | None = None


def read_source(path_or_text: PathOrText, name_of_text: str) -> Source:
    """Take a string with a newline or a brace as text, and anything else as a path."""
    if isinstance(path_or_text, str) and any(mark in path_or_text for mark in "\n{}"):
        _require_size(len(path_or_text), name_of_text)
        return Source(name_of_text, _tidy(path_or_text))
    if not isinstance(path_or_text, str | os.PathLike):
        raise RedlabError(f"expected a path or source text, not {type(path_or_text).__name__}")
    path = Path(path_or_text)
    return Source(str(path), read_text(path), path)


def read_text(path: Path) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
    except FileNotFoundError:
        raise RedlabError(f"no such file: {path}") from None
    except (OSError, ValueError) as error:
        raise RedlabError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    _require_size(len(content), str(path))
    text = _tidy(_decode(content))
    if "\0" in text:
        raise RedlabError(f"{path} is a binary file, not source text")
    return text


def _require_size(size: int, name: str) -> None:
    if size > MAX_SOURCE_BYTES:
        raise RedlabError(f"{name} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB")


def _decode(content: bytes) -> str:
    for mark, encoding in _MARKS:
        if content.startswith(mark):
            return content.decode(encoding, errors="ignore")
    # Source code is mostly ASCII, so unmarked UTF-16 has a zero in every second byte.
    head = content[:256].rstrip(b"\0")
    for start, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head[start::2].count(0) > len(head) // 3 and 0 not in head[1 - start :: 2]:
            return content.decode(encoding, errors="ignore")
    try:
        return content.decode("utf-8")
    except UnicodeDecodeError:
        return content.removeprefix(codecs.BOM_UTF8).decode("latin-1")


def _tidy(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    body = text.rstrip("\0\x1a\n")
    return body + "\n" if body != text else text

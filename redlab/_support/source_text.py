"""Read source text, however an editor saved it."""

import contextlib
import importlib.util
import os
from dataclasses import dataclass, replace
from pathlib import Path

from redlab.errors import RedlabError

MAX_SOURCE_BYTES = 32 << 20

# Among all code pages, a few accents in a comment are too little evidence to choose by.
_ENCODINGS = (
    "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be cp1252 latin-1"
).split()
_PADDING = "\0\x1a\n"  # what compilers and old editors leave at the end of a file


@dataclass(frozen=True)
class SourceText:
    name: str
    text: str
    path: Path | None = None
    suffix: str = ""  # for text with no file, the suffix of its language, where that is known


PathOrText = str | os.PathLike[str] | SourceText


def read_source(path_or_text: PathOrText, name_of_text: str) -> SourceText:
    """Take a string with a newline or a brace as text, and anything else as a path.

    Text that already has a name, as a notebook's cell does, keeps it.
    """
    if isinstance(path_or_text, SourceText):
        _require_size(len(path_or_text.text), path_or_text.name)
        return replace(path_or_text, text=_tidy(path_or_text.text))
    if isinstance(path_or_text, str) and any(mark in path_or_text for mark in "\n{}"):
        _require_size(len(path_or_text), name_of_text)
        return SourceText(name_of_text, _tidy(path_or_text))
    if not isinstance(path_or_text, str | os.PathLike):
        raise RedlabError(f"expected a path or source text, not {type(path_or_text).__name__}")
    path = Path(path_or_text)
    return SourceText(str(path), read_text(path), path)


def read_text(path: Path, *, is_python: bool = False) -> str:
    """Return a file's text, with plain newlines and no byte order mark."""
    content = _read_bytes(path)
    if (is_python or path.suffix == ".py") and b"\0" not in content:
        # Python's own rule honours a coding line. What Python would refuse is read like any file.
        with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
            return _tidy(importlib.util.decode_source(content))
    import chardet  # only now: `make gpu` reads nothing but Python, on hosts that may lack it

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=MAX_SOURCE_BYTES)
    if found["encoding"] is None:
        raise RedlabError(f"{path} is a binary file, not source text")
    return _tidy(content.decode(found["encoding"], "replace"))


def _read_bytes(path: Path) -> bytes:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
    except FileNotFoundError:
        raise RedlabError(f"no such file: {path}") from None
    except (OSError, ValueError) as error:
        raise RedlabError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    _require_size(len(content), str(path))
    return content


def _require_size(size: int, name: str) -> None:
    if size > MAX_SOURCE_BYTES:
        raise RedlabError(f"{name} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB")


def _tidy(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    body = text.rstrip(_PADDING)
    return body + "\n" if body != text else text

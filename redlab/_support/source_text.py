"""Read source text, however an editor saved it."""

import codecs
import contextlib
import io
import math
import os
import tokenize
from dataclasses import dataclass
from pathlib import Path

from redlab.errors import RedlabError

MAX_SOURCE_BYTES = 32 << 20

PathOrText = str | os.PathLike[str]

# Among all code pages, a few accents in a comment are too little evidence to choose by.
_ENCODINGS = [
    "utf_16",
    "utf_16_le",
    "utf_16_be",
    "utf_32",
    "utf_32_le",
    "utf_32_be",
    "cp1252",
    "latin_1",
]
_PADDING = "\0\x1a\n"  # what old tools leave at the end of a file


@dataclass(frozen=True)
class SourceText:
    name: str
    text: str
    path: Path | None = None


def read_source(path_or_text: PathOrText, name_of_text: str) -> SourceText:
    """Take a string with a newline or a brace as text, and anything else as a path."""
    if isinstance(path_or_text, str) and any(mark in path_or_text for mark in "\n{}"):
        _require_size(len(path_or_text), name_of_text)
        return SourceText(name_of_text, _tidy(path_or_text))
    if not isinstance(path_or_text, str | os.PathLike):
        raise RedlabError(f"expected a path or source text, not {type(path_or_text).__name__}")
    path = Path(path_or_text)
    return SourceText(str(path), read_text(path), path)


def read_text(path: Path, *, is_python: bool = False) -> str:
    try:
        with path.expanduser().open("rb") as file:
            content = file.read(MAX_SOURCE_BYTES + 1)
    except FileNotFoundError:
        raise RedlabError(f"no such file: {path}") from None
    except (OSError, ValueError) as error:
        raise RedlabError(f"cannot read {path}: {getattr(error, 'strerror', error)}") from None
    _require_size(len(content), str(path))
    text = _decode(content, is_python or path.suffix == ".py")
    if text is None or "\0" in text.rstrip(_PADDING):
        raise RedlabError(f"{path} is a binary file, not source text")
    return _tidy(text)


def _require_size(size: int, name: str) -> None:
    if size > MAX_SOURCE_BYTES:
        raise RedlabError(f"{name} is larger than the limit of {MAX_SOURCE_BYTES >> 20} MiB")


def _decode(content: bytes, is_python: bool) -> str | None:
    """UTF-8, or what a Python file's coding line says, needs no guess and no further package."""
    with contextlib.suppress(SyntaxError, UnicodeError, LookupError):
        lines = io.BytesIO(content).readline
        text = content.decode(tokenize.detect_encoding(lines)[0] if is_python else "utf-8")
        if "\0" not in text.rstrip(_PADDING):
            return text
    import charset_normalizer

    # A second editor may have added bytes that do not fit the first one's encoding.
    content = content.removeprefix(codecs.BOM_UTF8)
    content = content.removesuffix(b"\x1a") if len(content) % 2 else content
    # Source code looks like noise beside prose, so no amount of that rules an encoding out.
    guess = charset_normalizer.from_bytes(
        content, cp_isolation=_ENCODINGS, threshold=math.inf
    ).best()
    return None if guess is None else str(guess)


def _tidy(text: str) -> str:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    body = text.rstrip(_PADDING)
    return body + "\n" if body != text else text

"""Write files: never half of one, and never over someone else's."""

import contextlib
import json
import os
import re
import shutil
import sys
import uuid
from collections.abc import Callable
from pathlib import Path

from redlab.errors import RedlabError


def write_whole(path: Path, content: str | bytes) -> None:
    """Write a file so that no reader sees half of it.

    A link stays a link, and a pipe or a device is written to and not replaced.
    """
    data = content.encode(errors="replace") if isinstance(content, str) else content
    if (descriptor := _descriptor_named(path)) is not None:
        # Opening it anew would cut short a file that the shell has redirected it to.
        for stream in (sys.stdout, sys.stderr):
            with contextlib.suppress(ValueError):  # a script may have closed it
                stream.flush()
        with open(descriptor, "wb", closefd=False) as file:
            file.write(data)
    elif is_stream(path):
        path.write_bytes(data)
    else:
        _replace(Path(os.path.realpath(path)), data)


def write_beside(wanted: Path, text: str) -> Path:
    """Write to `wanted`, or to a numbered name beside it if it holds other text. Return the path."""
    path = wanted
    number = 1
    while path.exists() and path.read_text(errors="replace") != text:
        number += 1
        path = wanted.with_stem(f"{wanted.stem}-{number}")
    write_whole(path, text)
    return path


def is_stream(path: Path) -> bool:
    """Whether this is a pipe, a device or an open descriptor, which can be written but not read back."""
    is_special = path.exists() and not path.is_file() and not path.is_dir()
    return is_special or _descriptor_named(path) is not None


def require_replaceable(
    path: Path, *formats: str, format_of: Callable[[Path], object] | None = None
) -> None:
    """Refuse a path that cannot be written, or that holds anything but one of these formats.

    `format_of` tells a file's format. By default that is the `format` field of its JSON.
    """
    if (descriptor := _descriptor_named(path)) is not None and not path.exists():
        raise RedlabError(f"cannot write {path}: descriptor {descriptor} is not open")
    if is_stream(path):
        return
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise RedlabError(f"{path} is a folder, not a file")
    if target.is_symlink():
        raise RedlabError(f"{path} is a link that leads back to itself")
    has_content = target.exists() and target.stat().st_size > 0
    if has_content and (format_of or _format_of)(target) not in formats:
        raise RedlabError(
            f"{path} exists and is no {formats[0]} file; redlab replaces only its own"
        )
    nearest = next(place for place in (target, *target.parents) if place.exists())
    if nearest != target and not nearest.is_dir():
        raise RedlabError(f"cannot write {path}: {nearest} is not a folder")
    if not os.access(nearest, os.W_OK):
        raise RedlabError(f"cannot write {path}: {nearest} is read-only")


def _format_of(path: Path) -> object:
    """Return the `format` field of a JSON file, or None for any other file."""
    try:
        with path.open("rb") as file:
            # Another kind of file may be huge, and is not worth reading to its end.
            head = file.read(64)
            stored = json.loads(head + file.read()) if b"{" in head else None
    except (ValueError, RecursionError):
        return None
    return stored.get("format") if isinstance(stored, dict) else None


def _descriptor_named(path: Path) -> int | None:
    """Return the file descriptor that a path or link names: 1 for /dev/stdout, 63 for /dev/fd/63."""
    name = os.path.abspath(path)
    seen = set()
    while name not in seen:
        seen.add(name)
        if match := re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name):
            return int(match[1])
        if os.path.islink(name):
            name = os.path.normpath(os.path.join(os.path.dirname(name), os.readlink(name)))
    return None


def _replace(path: Path, data: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.is_file():
        has_hard_links = path.stat().st_nlink > 1
        if has_hard_links or not os.access(path.parent, os.W_OK):
            path.write_bytes(data)  # a new file would break the links, or cannot be made
            return
    draft = path.with_name(f".{uuid.uuid4().hex}.part")
    try:
        draft.write_bytes(data)
        if path.exists():
            shutil.copymode(path, draft)
        os.replace(draft, path)
    finally:
        draft.unlink(missing_ok=True)

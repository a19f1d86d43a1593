"""Find a folder for what redlab has compiled or fetched."""

import os
import stat
import tempfile
from collections.abc import Iterator
from pathlib import Path

_WRITING_BY_OTHERS = stat.S_IWGRP | stat.S_IWOTH
_ANY_ACCESS_BY_OTHERS = stat.S_IRWXG | stat.S_IRWXO


def writable_cache_folder(name: str) -> Path | None:
    """Return the folder of this name under the first root where only this user can write to it.

    The cache holds code, so nothing that another user may have put there must be loaded.
    """
    for root in _roots():
        folder = root / name
        try:
            root.mkdir(mode=stat.S_IRWXU, parents=True, exist_ok=True)
            folder.mkdir(mode=stat.S_IRWXU, exist_ok=True)
            if _is_private(folder) and os.access(folder, os.W_OK):
                return folder
        except OSError:
            continue
    return None


def _roots() -> Iterator[Path]:
    if chosen := os.environ.get("REDLAB_CACHE_DIR"):
        yield Path(chosen).expanduser().absolute()
    import platformdirs  # only now: `make gpu` sets the variable, and its host may lack this

    yield platformdirs.user_cache_path("redlab")
    yield _temporary_root()


def _temporary_root() -> Path:
    user = os.getuid() if hasattr(os, "getuid") else 0
    return Path(tempfile.gettempdir(), f"redlab-{user}")


def _is_private(folder: Path) -> bool:
    if not hasattr(os, "getuid"):  # Windows has no permission bits
        return True
    if _is_ours_and_denies(folder.parent, _ANY_ACCESS_BY_OTHERS):
        return True
    # Anyone may have made the temporary root, and could then swap the folders in it.
    return folder.parent != _temporary_root() and _is_ours_and_denies(folder, _WRITING_BY_OTHERS)


def _is_ours_and_denies(folder: Path, permissions: int) -> bool:
    status = folder.stat()
    return status.st_uid == os.getuid() and not status.st_mode & permissions

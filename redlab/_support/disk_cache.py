"""The one cache of what was slow to compile: the engine, CUDA C++ and linked OpenMP regions.

The diskcache package stores the entries, and evicts the least recently used. A cache that is
damaged, full or missing costs only time: its entries read as absent.
"""

import contextlib
import functools
import hashlib
import shutil
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redlab._support.cache_folders import writable_cache_folder

MAX_BYTES = 512 << 20

_PATIENCE_SECONDS = 60  # with an index that others hold, as diskcache has
_CHECKSUM_BYTES = hashlib.sha256().digest_size
# SQLite's default journal and mapping need shared memory, which a home folder on NFS lacks.
_SQLITE_SETTINGS = {
    "sqlite_journal_mode": "truncate",
    "sqlite_mmap_size": 0,
    "sqlite_synchronous": 0,
}


class _Unusable(Exception):
    """The cache cannot be read or written now."""


def folder() -> Path | None:
    return writable_cache_folder("compiled")


def key_of(*parts: object) -> str:
    """Return a key that differs whenever the parts' representations differ."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def read(key: str) -> bytes | None:
    """Return the entry, or None if there is no intact one."""
    try:
        with _opened() as cache:
            stored = cache.get(key, b"")
            content = stored[_CHECKSUM_BYTES:]
            return content if stored[:_CHECKSUM_BYTES] == _checksum(key, content) else None
    except _Unusable:
        return None


def write(key: str, content: bytes) -> None:
    try:
        with _opened() as cache:
            cache.set(key, _checksum(key, content) + content)
    except _Unusable as reason:
        _say_once(f"redlab: what was compiled could not be cached: {reason}")


@contextlib.contextmanager
def locked(key: str) -> Iterator[None]:
    """Keep other processes waiting while this one makes the entry. A lock ends with its process."""
    import filelock  # only now, since a hit takes no lock

    with contextlib.ExitStack() as stack:
        if locks := writable_cache_folder("locks"):
            with contextlib.suppress(OSError):  # then each process compiles for itself
                # Nothing removes these files, so keys share 256 of them.
                stack.enter_context(filelock.FileLock(locks / key[:2]))
        yield


def _checksum(key: str, content: bytes) -> bytes:
    """The checksum covers the key too, so that another entry's intact file does not pass."""
    return hashlib.sha256(key.encode() + content).digest()


@contextlib.contextmanager
def _opened() -> Iterator[Any]:
    """Open the cache for one operation, so that no thread or forked worker shares a connection."""
    if (path := folder()) is None:
        raise _Unusable("no folder is both writable and private; set REDLAB_CACHE_DIR")
    try:
        import diskcache  # only now: `make gpu` installs nothing, and does without a cache
    except ImportError as error:
        raise _Unusable(error) from None
    try:
        with _open_when_free(diskcache.Cache, path) as cache:
            yield cache
    except Exception as error:
        if isinstance(error, OSError | diskcache.Timeout) or _is_busy(error):
            raise _Unusable(f"{path}: {error}") from None
        # A damaged index fails in many ways, and would do so for ever.
        shutil.rmtree(path, ignore_errors=True)
        raise _Unusable(f"{path} has been emptied after an error: {error}") from None


def _open_when_free(cache_type: Any, path: Path) -> Any:
    """diskcache waits for other workers at each step of opening but the last."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    settings = {"size_limit": MAX_BYTES, "eviction_policy": "least-recently-used"}
    while True:
        try:
            return cache_type(path, **settings, **_SQLITE_SETTINGS)
        except Exception as error:
            if not _is_busy(error) or time.monotonic() >= deadline:
                raise


def _is_busy(error: Exception) -> bool:
    return getattr(error, "sqlite_errorname", "").startswith("SQLITE_BUSY")


@functools.cache
def _say_once(message: str) -> None:
    print(message, file=sys.stderr)

"""Compile the engine once, and load it from a cache afterwards."""

import contextlib
import functools
import hashlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from redlab.errors import RedlabError

_PACKAGE = Path(__file__).parent
_COMPILED_SOURCES = ("codes.py", "state.py", "native/*.py", "instructions/*.py", "engine/*.py")


def cache_folder() -> Path:
    """Named after the engine's sources, because Numba's own cache misses edits to a callee."""
    digest = hashlib.sha256(os.fsencode(_PACKAGE))  # one install must not wait on another's lock
    for pattern in _COMPILED_SOURCES:
        for path in sorted(_PACKAGE.glob(pattern)):
            digest.update(path.read_bytes())
    user = os.getuid() if hasattr(os, "getuid") else 0
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    roots = [os.environ.get("REDLAB_CACHE_DIR"), os.path.join(user_cache, "redlab")]
    roots.append(os.path.join(tempfile.gettempdir(), f"redlab-{user}"))
    for root in filter(None, roots):
        folder = Path(root) / f"engine-{digest.hexdigest()[:16]}"
        try:
            Path(root).mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(exist_ok=True)
        except OSError:
            continue
        # The cache holds machine code, so one that another user planted in /tmp must not load.
        is_trusted = root != roots[-1] or Path(root).stat().st_uid == user
        if is_trusted and os.access(folder, os.W_OK):
            return folder
    raise RedlabError("no folder to cache the engine in is writable: set REDLAB_CACHE_DIR")


@contextlib.contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """Processes that start together wait for one of them to compile."""
    with (folder / "lock").open("a") as file:
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield


@functools.cache
def load_engine() -> Callable[[int, int], None]:
    from numba.core import config, registry, types

    from redlab.lockstep.engine.entry import drive
    from redlab.lockstep.native.jit import OPTIONS

    folder = cache_folder()
    engine = registry.CPUDispatcher(drive, targetoptions=dict(OPTIONS))
    users_folder, config.CACHE_DIR = config.CACHE_DIR, str(folder)
    try:
        engine.enable_caching()
    finally:
        config.CACHE_DIR = users_folder

    load = engine._cache.load_overload

    def load_or_announce(*args: object) -> object:
        cached = load(*args)
        if cached is None:
            print(
                "redlab: compiling the engine, once (under a minute)", file=sys.stderr, flush=True
            )
        return cached

    engine._cache.load_overload = load_or_announce
    with _alone_in(folder):
        return engine.compile((types.int64, types.int64))

"""Compile the engine once, and load it from a cache afterwards.

Numba's own cache will not do: it misses edits to a callee, and runs whatever bytes it finds.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import filelock

from redlab._support.cache_folders import writable_cache_folder
from redlab._support.files import write_whole
from redlab.errors import RedlabError
from redlab.lockstep import engine
from redlab.lockstep.engine.dialect import IS_DEBUG

_ENGINE = Path(engine.__file__).parent
_INSTALL = hashlib.sha256(os.fsencode(_ENGINE)).hexdigest()[:8]
_FOLDER_NAME = re.compile(r"engine-([0-9a-f]{8}-)?[0-9a-f]{16}")
_MAX_IDLE_SECONDS = 30 * 24 * 3600
_KEPT_PER_INSTALL = 4  # so that switching between branches does not compile each time


def compiled_files() -> list[Path]:
    return sorted(_ENGINE.rglob("*.py"))


def _sources_digest() -> str:
    contents = [(str(file.relative_to(_ENGINE)), file.read_bytes()) for file in compiled_files()]
    return hashlib.sha256(repr((IS_DEBUG, contents)).encode()).hexdigest()[:16]


_DIGEST_AT_IMPORT = _sources_digest()


def cache_folder() -> Path:
    """Named after this install, so that none waits on another's lock, and the engine's sources."""
    if folder := writable_cache_folder(f"engine-{_INSTALL}-{_sources_digest()}"):
        return folder
    raise RedlabError("no folder to cache the engine in is writable: set REDLAB_CACHE_DIR")


def is_cached() -> bool:
    return _read_intact(_engine_file(cache_folder())) is not None


@functools.cache
def load_engine() -> Callable[[int, int], None]:
    from redlab.lockstep.engine.entry import drive

    return compile_cached(drive)


def compile_cached(entry: Callable[[int, int], None]) -> Callable[[int, int], None]:
    from numba.core import compiler, registry, serialize, types

    from redlab.lockstep.engine.dialect.jit import OPTIONS

    dispatcher = registry.CPUDispatcher(entry, targetoptions=dict(OPTIONS))

    def compile_anew() -> Any:
        print("redlab: compiling the engine, once (about a minute)", file=sys.stderr, flush=True)
        dispatcher.compile((types.int64, types.int64))
        return dispatcher.overloads[types.int64, types.int64]

    folder = cache_folder()
    if not folder.name.endswith(_DIGEST_AT_IMPORT):
        # The sources changed under this process, so no cache key describes what it imported.
        return compile_anew().entry_point
    file = _engine_file(folder)
    with _lock(folder):  # processes that start together wait for one of them to compile
        with contextlib.suppress(OSError):
            os.utime(folder)
        if (stored := _read_intact(file)) is not None:
            dispatcher.targetctx.refresh()
            result = compiler.CompileResult._rebuild(dispatcher.targetctx, *pickle.loads(stored))
        else:
            result = compile_anew()
            _write_with_checksum(file, serialize.dumps(result._reduce()))
    _prune(folder)
    return result.entry_point


def _lock(folder: Path, timeout: float = -1) -> filelock.BaseFileLock:
    return filelock.FileLock(folder / "lock", timeout=timeout)


def _engine_file(folder: Path) -> Path:
    """One for each compiler and processor, since machines may share a home folder."""
    import llvmlite
    import numba
    from numba.core.registry import cpu_target

    processor = cpu_target.target_context.codegen().magic_tuple()
    key = (sys.version, numba.__version__, llvmlite.__version__, processor)
    return folder / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:16]}.nbc"


def _checksum(file: Path, content: bytes) -> bytes:
    """It covers the names too, so another engine's intact file does not pass."""
    return hashlib.sha256(f"{file.parent.name}/{file.name}".encode() + content).digest()


def _read_intact(file: Path) -> bytes | None:
    try:
        stored = file.read_bytes()
    except OSError:
        return None
    size = hashlib.sha256().digest_size
    checksum = stored[:size]
    content = stored[size:]
    return content if checksum == _checksum(file, content) else None


def _write_with_checksum(file: Path, content: bytes) -> None:
    try:
        write_whole(file, _checksum(file, content) + content)
    except OSError as error:
        print(f"redlab: the engine could not be cached: {error}", file=sys.stderr)


def _prune(current: Path) -> None:
    """Remove the engines that nobody has loaded for a month, and this install's oldest.

    A process needs its folder only while it holds the lock. After that the code is in memory.
    """
    last_used = {}
    for folder in current.parent.glob("engine-*"):
        if _FOLDER_NAME.fullmatch(folder.name) and folder.is_dir() and not folder.is_symlink():
            with contextlib.suppress(OSError):
                last_used[folder] = folder.stat().st_mtime
    own = [folder for folder in last_used if folder.name.startswith(f"engine-{_INSTALL}-")]
    superseded = sorted(own, key=last_used.__getitem__, reverse=True)[_KEPT_PER_INSTALL:]
    idle = [folder for folder, used in last_used.items() if time.time() - used > _MAX_IDLE_SECONDS]
    for folder in {*superseded, *idle} - {current}:
        # Timeout is an OSError: the folder is in use, or another process is removing it.
        with contextlib.suppress(OSError), _lock(folder, timeout=0):
            shutil.rmtree(folder)

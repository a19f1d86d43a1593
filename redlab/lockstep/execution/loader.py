"""Compile the engine to an object file once, and load that from the cache afterwards."""

import hashlib
import sys
from pathlib import Path
from typing import Any

import llvmlite

from redlab._support import disk_cache
from redlab._support.garbage import collector_paused
from redlab._support.once import once
from redlab.errors import RedlabError
from redlab.lockstep import engine
from redlab.lockstep.engine.dialect import IS_DEBUG
from redlab.lockstep.engine.dialect.native import NativeFunction, processor

_ENGINE = Path(engine.__file__).parent


def compiled_files() -> list[Path]:
    return sorted(_ENGINE.rglob("*.py"))


def _sources_digest() -> str:
    digest = hashlib.sha256()
    for file in compiled_files():
        digest.update(file.name.encode() + b"\0" + file.read_bytes() + b"\0")
    return digest.hexdigest()


_DIGEST_AT_IMPORT = _sources_digest()


def cache_folder() -> Path:
    if folder := disk_cache.folder():
        return folder
    raise RedlabError(
        "no cache folder is both writable and private, so every process compiles the engine;"
        " set REDLAB_CACHE_DIR"
    )


def is_cached() -> bool:
    return disk_cache.read(_engine_key()) is not None


@once
def load_engine() -> NativeFunction:
    from redlab.lockstep.engine.entry import drive

    return load_cached(drive)


def load_cached(entry: Any) -> NativeFunction:
    key = _engine_key()
    if (code := disk_cache.read(key)) is None:
        with disk_cache.locked(key):  # processes that start together wait for one to compile
            if (code := disk_cache.read(key)) is None:
                code = _compile(entry)
                disk_cache.write(key, code)
    return NativeFunction(code, entry.signature)


def _compile(entry: Any) -> bytes:
    from redlab._support.progress import showing_steps
    from redlab.lockstep.engine.dialect.compiler.objects import STEPS, object_code

    _require_same_sources()
    with showing_steps("compiling the engine, once", STEPS) as begin, collector_paused():
        code = object_code(entry, begin)
    _require_same_sources()
    return code


def _require_same_sources() -> None:
    """The compiler reads the files again, and they must agree with the structs that were imported."""
    if _sources_digest() != _DIGEST_AT_IMPORT:
        raise RedlabError("redlab has been changed since this process imported it; start it again")


def _engine_key() -> str:
    """The key covers the compiler and the processor, since machines may share a home folder."""
    compilers = (sys.version, llvmlite.__version__, IS_DEBUG)
    return disk_cache.key_of("engine", _DIGEST_AT_IMPORT, compilers, processor())

"""Compile the engine once, and load it from the cache afterwards.

Numba's own cache will not do: it misses edits to a callee, and runs whatever bytes it finds.
"""

import functools
import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from redlab._support import disk_cache
from redlab.errors import RedlabError
from redlab.lockstep import engine
from redlab.lockstep.engine.dialect import IS_DEBUG

_ENGINE = Path(engine.__file__).parent


def compiled_files() -> list[Path]:
    return sorted(_ENGINE.rglob("*.py"))


def _sources_digest() -> str:
    contents = [(str(file.relative_to(_ENGINE)), file.read_bytes()) for file in compiled_files()]
    return disk_cache.key_of(IS_DEBUG, contents)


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


@functools.cache
def load_engine() -> Callable[[int, int], None]:
    from redlab.lockstep.engine.entry import drive

    return compile_cached(drive)


def compile_cached(entry: Callable[[int, int], None]) -> Callable[[int, int], None]:
    from numba.core import compiler, registry, serialize, types
    from numba.core.compiler_lock import global_compiler_lock

    from redlab.lockstep.engine.dialect.jit import OPTIONS

    dispatcher = registry.CPUDispatcher(entry, targetoptions=dict(OPTIONS))

    def compile_anew() -> Any:
        print("redlab: compiling the engine, once (about a minute)", file=sys.stderr, flush=True)
        dispatcher.compile((types.int64, types.int64))
        return dispatcher.overloads[types.int64, types.int64]

    if _sources_digest() != _DIGEST_AT_IMPORT:
        # The sources changed under this process, so no key describes what it imported.
        return compile_anew().entry_point
    key = _engine_key()
    if (stored := disk_cache.read(key)) is None:
        with disk_cache.locked(key):  # processes that start together wait for one to compile
            if (stored := disk_cache.read(key)) is None:
                result = compile_anew()
                disk_cache.write(key, serialize.dumps(result._reduce()))
                return result.entry_point
    context = dispatcher.targetctx
    with global_compiler_lock:  # a sweep's threads get here together, and share Numba's registries
        context.refresh()
        return compiler.CompileResult._rebuild(context, *pickle.loads(stored)).entry_point


def _engine_key() -> str:
    """The key covers the compilers and the processor, since machines may share a home folder."""
    import llvmlite
    import numba
    from numba.core.registry import cpu_target

    processor = cpu_target.target_context.codegen().magic_tuple()
    compilers = (sys.version, numba.__version__, llvmlite.__version__, int(numba.config.OPT))
    return disk_cache.key_of("engine", _DIGEST_AT_IMPORT, compilers, processor)

"""Keep compiled PTX, by the content of everything that went into it.

An entry's key covers the source, the user's headers, the options and the compilers. The entry
also holds a digest of each file that nvcc read, system headers too, and counts only while all agree.
"""

import hashlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path

from redlab._support import disk_cache
from redlab.compilers.cpp.includes import find_includes
from redlab.compilers.cpp.request import Compiled, Request

_FORMAT = 2  # raise it when the same request comes to compile differently


def cached(
    request: Request, toolchain: object, compile_: Callable[[Request], Compiled]
) -> Compiled:
    includes = find_includes(request)
    key = disk_cache.key_of("cuda", _FORMAT, request, includes, toolchain)
    if stored := disk_cache.read(key):
        entry = json.loads(stored)
        if all(_digest(file) == digest for file, digest in entry["files"].items()):
            return Compiled(entry["ptx"], entry["symbol"])

    start = time.time()
    compiled = compile_(request)
    files = {file: _digest(file) for file in compiled.files or ()}
    knows_inputs = includes.is_complete or compiled.files is not None
    # Nobody knows which version the compiler saw of a file that changed while it ran.
    has_changed = any(_has_changed_since(start, file) for file in (*files, *includes.texts))
    if knows_inputs and not has_changed:
        entry = {"ptx": compiled.ptx, "symbol": compiled.symbol, "files": files}
        disk_cache.write(key, json.dumps(entry).encode())
    return compiled


def _digest(file: str) -> str | None:
    try:
        return hashlib.sha256(Path(file).read_bytes()).hexdigest()
    except OSError:
        return None


def _has_changed_since(start: float, file: str) -> bool:
    try:
        return start <= os.stat(file).st_mtime <= time.time()
    except OSError:
        return True

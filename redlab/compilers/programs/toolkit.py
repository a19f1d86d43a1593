"""A folder in redlab's cache with the layout of a CUDA toolkit, made of links to NVIDIA's wheels.

The wheels lack what build systems look for, such as `lib64/libcudart.so` and a stub of the driver.
The folder also holds the stand-in libraries.
"""

import functools
import os
import platform
import shutil
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from redlab._support import disk_cache
from redlab._support.cache_folders import writable_cache_folder
from redlab.compilers.cpp.nvcc import find_nvcc, host_compiler_program, toolkit_requirement
from redlab.compilers.programs import stand_ins
from redlab.errors import CompileError


class Toolkit(NamedTuple):
    root: Path

    @property
    def nvcc(self) -> Path:
        return self.root / "bin" / "nvcc"

    @property
    def include(self) -> Path:
        return self.root / "include"

    @property
    def libraries(self) -> Path:
        """NVIDIA's own, to link against."""
        return self.root / "lib64"

    @property
    def stand_ins(self) -> Path:
        return self.root / "stand-ins"


def require_toolkit() -> Toolkit:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        raise CompileError(
            "whole native programs run only on x86-64 Linux; here, check their kernels with"
            " `redlab check`"
        )
    cache = writable_cache_folder("toolkits")
    if cache is None:
        raise CompileError(
            "there is no folder to build stand-in libraries in; set REDLAB_CACHE_DIR"
        )
    toolkit = _toolkit_for(Path(find_nvcc()).resolve(), cache)
    if not toolkit.root.exists():
        with disk_cache.locked(toolkit.root.name):
            if not toolkit.root.exists():
                _make(Path(find_nvcc()).resolve().parent.parent, toolkit.root)
    return toolkit


@functools.cache
def _toolkit_for(nvcc: Path, cache: Path) -> Toolkit:
    """Its name changes with all that goes into it, such as a header that pip adds later."""
    source = nvcc.parent.parent
    own = [Path(__file__), Path(stand_ins.__file__), *sorted(stand_ins.SUPPORT.rglob("*.*"))]
    listing = [sorted(os.listdir(folder)) for folder in _parts_of(source)]
    key = disk_cache.key_of(str(nvcc), nvcc.stat().st_size, listing, [p.read_bytes() for p in own])
    return Toolkit(cache / key[:16])


def _parts_of(source: Path) -> tuple[Path, Path, Path]:
    """A real toolkit's folders of programs, of headers and of libraries."""
    libraries = (
        source / "lib64" if (source / "lib64" / stand_ins.RUNTIME).exists() else source / "lib"
    )
    if not ((libraries / stand_ins.RUNTIME).exists() and (source / "include" / "cuda.h").exists()):
        raise CompileError(
            f"{source} lacks CUDA 13's runtime or its headers;"
            f" run: pip install {toolkit_requirement('cudart')}"
        )
    return source / "bin", source / "include", libraries


def _make(source: Path, root: Path) -> None:
    programs, include, libraries = _parts_of(source)
    with tempfile.TemporaryDirectory(dir=root.parent) as folder:
        draft = Toolkit(Path(folder, "toolkit"))
        _link_each(programs, draft.nvcc.parent)
        _link_each(include, draft.include)
        draft.stand_ins.mkdir()
        (draft.libraries / "stubs").mkdir(parents=True)
        (draft.root / "lib").symlink_to("lib64")
        (draft.root / "nvvm").symlink_to(source / "nvvm")
        for library in libraries.glob("lib*"):
            (draft.libraries / library.name).symlink_to(library)
        for library in libraries.glob("lib*.so.*"):
            name = draft.libraries / f"{library.name.partition('.')[0]}.so"
            if not name.exists():
                name.symlink_to(library.name)
        # A build that asks for the static runtime gets the shared one, which a linker prefers.
        (draft.libraries / "libcudart_static.so").symlink_to(stand_ins.RUNTIME)
        archive = draft.libraries / "libcudart_static.a"
        archive.unlink(missing_ok=True)
        archive.write_text("!<arch>\n")  # empty, for nvlink
        for header in ("cublas_v2.h", "cublasLt.h"):
            if not (draft.include / header).exists():
                shutil.copyfile(stand_ins.SUPPORT / header, draft.include / header)
        stand_ins.build_stand_ins(
            host_compiler_program(),
            draft.include,
            libraries / stand_ins.RUNTIME,
            draft.stand_ins,
            draft.libraries / "stubs",
        )
        draft.root.rename(root)


def _link_each(source: Path, target: Path) -> None:
    target.mkdir(parents=True)
    for path in source.iterdir():
        (target / path.name).symlink_to(path)

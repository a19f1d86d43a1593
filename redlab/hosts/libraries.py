"""Patch each optional compiler while a block is open, from when the program has imported it."""

import contextlib
import functools
import importlib
import pkgutil
from collections.abc import Iterator
from typing import Any, NamedTuple

from redlab._support.imports import after_import
from redlab._support.patching import SharedPatches
from redlab.errors import CompileError


class _Library(NamedTuple):
    module: str  # what a program imports
    ours: str  # the module here with its `patches`
    kernel_class: str


_LIBRARIES = (
    _Library("triton", "triton.patches", "triton.runtime.jit:KernelInterface"),
    _Library("numba_cuda_mlir.cuda", "numba_mlir", "numba_cuda_mlir.descriptor:MLIRDispatcher"),
)


@contextlib.contextmanager
def optional_libraries() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for library in _LIBRARIES:
            undo.enter_context(
                after_import(library.module, functools.partial(_patch, library, undo))
            )
        yield


def _patch(library: _Library, undo: contextlib.ExitStack) -> None:
    try:
        undo.enter_context(importlib.import_module(f"redlab.hosts.{library.ours}").patches())
    except (ImportError, AttributeError) as error:
        # PyTorch may have imported a release that we do not know. Only a launch needs to fail.
        undo.enter_context(_refusal(library, str(error))())


@functools.cache
def _refusal(library: _Library, reason: str) -> SharedPatches:
    def refuse(*args: Any) -> None:
        package = library.module.partition(".")[0]
        raise CompileError(
            f"redlab cannot use this release of {package} ({reason});"
            f" install redlab's `{package.replace('_', '-')}` extra"
        )

    def replacements() -> list[tuple[Any, str, Any]]:
        try:
            return [(pkgutil.resolve_name(library.kernel_class), "__getitem__", refuse)]
        except (ImportError, AttributeError):  # a stub, or a namesake
            return []

    return SharedPatches(replacements)

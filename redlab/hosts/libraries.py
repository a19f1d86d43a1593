"""Patch each optional compiler while a block is open, from when the program has imported it."""

import contextlib
import functools
import importlib
import pkgutil
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import wrapt

from redlab._support.patching import SharedPatches
from redlab.errors import CompileError


class _Library(NamedTuple):
    module: str  # what a program imports
    patches_module: str  # the module under redlab.hosts that has its `patches`
    kernel_class: str


_LIBRARIES = (
    _Library("triton", "triton.patches", "triton.runtime.jit:KernelInterface"),
    _Library("numba_cuda_mlir.cuda", "numba_mlir", "numba_cuda_mlir.descriptor:MLIRDispatcher"),
)


_open_blocks: list[contextlib.ExitStack] = []  # each undoes the patches of one block


@contextlib.contextmanager
def optional_libraries() -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        _open_blocks.append(undo)
        try:
            for library in _LIBRARIES:
                if sys.modules.get(library.module) is not None:
                    _patch(library, undo)
            yield
        finally:
            _open_blocks.remove(undo)


def _patch_for_open_blocks(library: _Library, module: object) -> None:
    for undo in list(_open_blocks):
        _patch(library, undo)


def _patch(library: _Library, undo: contextlib.ExitStack) -> None:
    try:
        ours = importlib.import_module(f"redlab.hosts.{library.patches_module}")
        undo.enter_context(ours.patches())
    except (ImportError, AttributeError) as error:
        # PyTorch may have imported a release that we do not know. Only a launch needs to fail.
        undo.enter_context(_refusal(library, str(error))())


@functools.cache
def _refusal(library: _Library, reason: str) -> SharedPatches:
    """Return patches that make every launch of the library's kernels raise an error."""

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


for _library in _LIBRARIES:
    wrapt.register_post_import_hook(
        functools.partial(_patch_for_open_blocks, _library), _library.module
    )

"""Patch each optional library while a block is open, from when the program has imported it."""

import contextlib
import functools
import importlib
import pkgutil
import re
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import wrapt

from redlab._support.patching import SharedPatches
from redlab.errors import CompileError, RedlabError
from redlab.findings.finding import Finding
from redlab.hosts import reporting


class _Library(NamedTuple):
    module: str  # what a program imports
    patches_module: str  # the module under redlab.hosts that has its `patches`
    # If redlab cannot use the library, these raise an error. Each is on the way to the GPU.
    gates: tuple[str, ...] = ()
    probe: str = ""  # the function that says whether there is a GPU

    @property
    def package(self) -> str:
        return self.module.partition(".")[0]

    @property
    def has_arrays(self) -> bool:
        """Whether it has device arrays of its own, and not only kernels."""
        return self.package in RELEASES


# Those whose private names have been tested
RELEASES = {"torch": ("2.12", "2.13", "2.14", "2.15", "2.16"), "cupy": ("14.2",)}
_LIBRARIES = (
    _Library("triton", "triton.patches", ("triton.runtime.jit:KernelInterface.__getitem__",)),
    _Library(
        "numba_cuda_mlir.cuda",
        "numba_mlir",
        ("numba_cuda_mlir.descriptor:MLIRDispatcher.__getitem__",),
    ),
    _Library("torch", "torch.patches", ("torch:cuda._lazy_init",), "torch:cuda.is_available"),
    _Library("torch._dynamo", "torch.dynamo"),
    _Library("torch._inductor.compile_fx", "torch.inductor"),
    _Library(
        "torch.utils.cpp_extension",
        "torch.cpp_extensions",
        ("torch.utils.cpp_extension:_join_cuda_home",),
    ),
    _Library(
        "cupy",
        "cupy.patches",
        (
            "cupy.cuda.runtime:getDeviceCount",
            "cupy.cuda.runtime:CUDARuntimeError.__init__",
            "cupy.cuda.compiler:_compile_module_with_cache",
        ),
        "cupy:cuda.is_available",
    ),
)
_NO_GPU_HELP = "what needs the GPU has been skipped, or has raised an error"


class _Block(NamedTuple):
    undo: contextlib.ExitStack
    is_private: bool


_open_blocks: list[_Block] = []


class NoGpuError(RuntimeError):
    """A library cannot have the emulated GPU. A finding says so too, so the run is incomplete."""


@contextlib.contextmanager
def optional_libraries(*, is_private: bool = False) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        block = _Block(undo, is_private)
        _open_blocks.append(block)
        try:
            for library in _LIBRARIES:
                if sys.modules.get(library.module) is not None:
                    _patch(library, block)
            yield
        finally:
            _open_blocks.remove(block)


def _patch_for_open_blocks(library: _Library, module: object) -> None:
    for block in list(_open_blocks):
        _patch(library, block)


def _patch(library: _Library, block: _Block) -> None:
    if library.has_arrays and block.is_private:  # their patches would reach other threads
        return
    try:
        if library.has_arrays:
            _require_release(library.package)
        ours = importlib.import_module(f"redlab.hosts.{library.patches_module}")
        block.undo.enter_context(ours.patches())
    except (ImportError, AttributeError, RedlabError) as error:
        # A program may import a release that we do not know, and never take it to the GPU.
        block.undo.enter_context(_refusal(library, str(error))())


def _require_release(package: str) -> None:
    version = str(sys.modules[package].__version__)
    if ".".join(version.split(".")[:2]) not in RELEASES[package]:
        known = ", ".join(RELEASES[package])
        raise RedlabError(f"this is its release {version}; install one of {known}")


@functools.cache
def _refusal(library: _Library, reason: str) -> SharedPatches:
    """Return patches under which each use of the GPU through the library fails."""
    package = library.package
    help = f"install redlab's `{package.replace('_', '-')}` extra"

    def refuse_kernel(*args: Any) -> None:
        raise CompileError(f"redlab cannot use this release of {package} ({reason}); {help}")

    message = f"redlab cannot give {package} a GPU: {reason}"

    def report() -> None:
        reporting.report_omission(Finding("unsupported", "warning", message, (), _NO_GPU_HELP))

    def refuse_device(*args: Any, **keywords: Any) -> None:
        report()
        raise NoGpuError(message)

    def deny_device() -> bool:
        # The libraries ask each other as they are imported, whatever the program wants.
        caller = sys._getframe(1).f_globals.get("__name__", "").partition(".")[0]
        if caller not in (package, "triton", "redlab"):
            report()
        return False

    def replacements() -> list[tuple[Any, str, Any]]:
        functions: dict[str, Callable[..., Any]]
        functions = dict.fromkeys(
            library.gates, refuse_device if library.has_arrays else refuse_kernel
        )
        if library.probe:
            functions[library.probe] = deny_device
        try:
            return [(*_owner_and_name(path), function) for path, function in functions.items()]
        except (ImportError, AttributeError):  # a stub, or a namesake
            return []

    return SharedPatches(replacements)


def _owner_and_name(path: str) -> tuple[Any, str]:
    owner, name = re.split(r"[.:](?=\w+$)", path)
    return pkgutil.resolve_name(owner), name


for _library in _LIBRARIES:
    wrapt.register_post_import_hook(
        functools.partial(_patch_for_open_blocks, _library), _library.module
    )

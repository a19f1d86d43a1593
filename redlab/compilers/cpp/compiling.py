"""Choose between NVRTC and nvcc."""

import functools
import os
from collections.abc import Callable
from importlib import metadata

from redlab.compilers.cpp import nvcc, nvrtc
from redlab.compilers.cpp.cache import cached
from redlab.compilers.cpp.diagnostics import failure_text, needs_nvcc
from redlab.compilers.cpp.includes import with_specific_target
from redlab.compilers.cpp.request import Compiled, CppRefusal, Request
from redlab.compilers.nvidia.packages import header_folders
from redlab.errors import CompileError
from redlab.ptx.locations import file_directive_text

_PACKAGES = ("cuda-cccl", "cuda-crt", "cuda-nvcc", "cuda-nvrtc", "cuda-runtime", "nvvm")


def compile_to_ptx(request: Request) -> Compiled:
    return cached(with_specific_target(request), _toolchain(request), _compile)


def _compile(request: Request) -> Compiled:
    try:
        compiled = nvrtc.compile_to_ptx(request)
    except CppRefusal as refusal:
        compiled = _compile_whole_file(request, str(refusal))
    # Both compilers make the name of source text into a path.
    name = request.source.name
    path = os.path.join(request.folder, request.source.name)
    ptx = compiled.ptx.replace(f'"{file_directive_text(path)}"', f'"{file_directive_text(name)}"')
    return Compiled(ptx, compiled.symbol, compiled.files)


def _compile_whole_file(request: Request, nvrtc_log: str) -> Compiled:
    try:
        return nvcc.compile_to_ptx(request)
    except CppRefusal as refusal:
        log = str(refusal)
        if "Unknown option" in log and "unrecognized option" not in nvrtc_log:
            log = f"{nvrtc_log}\nnvcc was tried too:\n{log}"  # the option is NVRTC's own
        raise CompileError(failure_text(request, log)) from None
    except CompileError as missing:
        start = (
            "this takes nvcc" if needs_nvcc(nvrtc_log) else "nvcc, which takes more, was not tried"
        )
        advice = f"NVRTC compiles device code only, and {start}: {missing}"
        raise CompileError(failure_text(request, nvrtc_log, advice)) from None


def _toolchain(request: Request) -> object:
    """All that tells one installation of the compilers from another."""
    return (
        _libraries(),
        _program(nvcc.find_nvcc),
        _program(lambda: nvcc.find_host_compiler(request.flags.host_compiler)),
        [os.environ.get(name) for name in nvcc.ENVIRONMENT],
    )


@functools.cache
def _libraries() -> object:
    versions = [
        distribution.version
        for package in _PACKAGES
        for distribution in metadata.distributions(name=f"nvidia-{package}")
    ]
    return nvrtc.version(), versions, header_folders()


def _program(find: Callable[[], str]) -> object:
    try:
        path = os.path.realpath(find())
    except CompileError:
        return None
    status = os.stat(path)
    return path, status.st_size, status.st_mtime_ns

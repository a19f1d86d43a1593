"""What is installed here, and what to do about the rest."""

import contextlib
import platform
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata

from redlab._support.version import VERSION
from redlab.compilers.cpp import nvcc, nvrtc
from redlab.compilers.mlir import front_end as mlir
from redlab.compilers.nvidia import binary_tools, packages
from redlab.compilers.openmp import device_runtime, toolchain
from redlab.compilers.programs.mlir_programs import find_runner
from redlab.compilers.programs.openmp_programs import offload_library
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import RedlabError
from redlab.runtime.detection import has_gpu

_PACKAGES = ("numpy", "numba", "numba-cuda", "nvidia-nvvm", "pandas", "matplotlib", "papermill")
_EXTRAS = ("triton", "numba-cuda-mlir", "torch", "cupy-cuda13x")


@dataclass(frozen=True)
class Part:
    name: str
    purpose: str
    is_found: bool
    detail: str


def versions() -> dict[str, str]:
    found = {"redlab": VERSION, "Python": platform.python_version()}
    for package in (*_PACKAGES, *_EXTRAS):
        with contextlib.suppress(metadata.PackageNotFoundError):
            found[package] = metadata.version(package)
    with contextlib.suppress(RedlabError):
        found["mlir-opt"] = mlir.mlir_version(mlir.find_mlir_opt())
    return found


def examine() -> list[Part]:
    probes: list[tuple[str, str, Callable[[], str]]] = [
        ("engine", "every check", _engine),
        ("NVVM", "Numba kernels", _nvvm),
        ("NVRTC", "CUDA C++ device code", lambda: f"version {nvrtc.version()}"),
        ("nvcc", "whole CUDA C++ files", _nvcc),
        ("host C++", "nvcc's preprocessing", nvcc.find_host_compiler),
        ("ptxas", "register counts", binary_tools.describe),
        (
            "mlir-opt",
            "MLIR",
            lambda: f"{mlir.mlir_version(tool := mlir.find_mlir_opt())} at {tool}",
        ),
        ("flang", "OpenMP in Fortran", lambda: _openmp_compiler("flang")),
        ("clang", "OpenMP in C and C++", lambda: _openmp_compiler("clang")),
        ("OpenMP", "target regions, and two notebooks", _openmp_runtime),
        ("stand-ins", "whole programs: CUDA C++, and the two below", _stand_ins),
        ("offload", "whole OpenMP programs", _offload),
        ("runner", "whole MLIR programs", lambda: str(find_runner(mlir.find_mlir_opt())[0])),
        ("GPU", "timings and fast reductions", _gpu),
    ]
    parts = []
    for name, purpose, probe in probes:
        try:
            parts.append(Part(name, purpose, True, probe()))
        except RedlabError as error:
            parts.append(Part(name, purpose, False, str(error)))
    return parts


def _engine() -> str:
    from redlab.lockstep.execution.loader import cache_folder, is_cached

    folder = cache_folder()
    return (
        f"cached in {folder}" if is_cached() else f"the first check will compile it into {folder}"
    )


def _nvvm() -> str:
    with packages.needing("NVVM"):
        from numba.cuda.cudadrv import nvvm

        if not nvvm.is_available():
            raise ImportError("its library was not found")
        return f"with numba-cuda {metadata.version('numba-cuda')}"


def _nvcc() -> str:
    program = nvcc.find_nvcc()
    return f"version {nvcc.try_out(program)} at {program}"


def _openmp_compiler(name: str) -> str:
    compiler = toolchain.find_compiler(name)
    own = device_runtime.own_runtime(compiler.bin_folder)
    runtime = f", with its own device runtime {own}" if own else ""
    if not (compiler.has_runtime or device_runtime.named_runtime()):
        runtime = f", with no device runtime; redlab's is for LLVM {device_runtime.LLVM_VERSION}"
    return f"version {compiler.version} at {compiler.path}{runtime}"


def _openmp_runtime() -> str:
    if named := device_runtime.named_runtime():
        return f"the device runtime {named}"
    if pinned := device_runtime.pinned_runtime():
        return f"LLVM {device_runtime.LLVM_VERSION}'s device runtime, at {pinned}"
    raise RedlabError(f"LLVM's device runtime has not been fetched; {device_runtime.ADVICE}")


def _stand_ins() -> str:
    toolkit = require_toolkit()
    binary_tools.find_tool("cuobjdump")
    return f"built in {toolkit.root}"


def _offload() -> str:
    found = []
    problem = None
    for name in ("clang", "flang"):
        try:
            found.append(f"{name} has {offload_library(toolchain.find_compiler(name))}")
        except RedlabError as error:
            problem = error
    if problem and not found:
        raise problem
    return ", and ".join(found)


def _gpu() -> str:
    with packages.needing("numba-cuda"):
        from numba import cuda

        if has_gpu():
            return str(cuda.get_current_device().name)
    raise RedlabError("checking needs none; for `make gpu`, use a machine with an NVIDIA driver")

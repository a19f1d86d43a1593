"""The folder that PyTorch takes for CUDA's toolkit when it builds an extension for the checker."""

import shlex
import sys
import tempfile
from pathlib import Path

from redlab._support import disk_cache
from redlab.compilers.programs.stand_ins import PYTHON_RUNTIME
from redlab.compilers.programs.toolkit import Toolkit, require_toolkit
from redlab.hosts.torch.backend import SUPPORT, torch_cache
from redlab.model.gpus import Gpu

OWN_HEADERS = "pytorch"  # the subfolder whose headers must be found before PyTorch's

_HEADER = SUPPORT / "extensions" / "redlab_c10_cuda.h"
_REPLACED_HEADERS = {
    "c10/cuda": "CUDACachingAllocator CUDAEvent CUDAException CUDAFunctions CUDAGuard CUDAStream",
    "ATen/cuda": "CUDAContext CUDAContextLight CUDAEvent Exceptions",
}


def require_cuda_home(gpu: Gpu) -> Path:
    toolkit = require_toolkit()
    parts = str(toolkit.root), sys.executable, _HEADER.read_bytes(), Path(__file__).read_bytes()
    home = torch_cache() / f"cuda-{gpu.name}-{disk_cache.key_of(*parts)[:12]}"
    with disk_cache.locked(disk_cache.key_of(str(home))):
        if not home.exists():
            with tempfile.TemporaryDirectory(dir=home.parent) as folder:
                draft = Path(folder, "home")
                _write_compiler(draft / "bin" / "nvcc", gpu)
                _write_headers(draft / OWN_HEADERS)
                _write_libraries(draft / "lib64", toolkit)
                (draft / "include").symlink_to(toolkit.include)
                draft.rename(home)
    return home


def _write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def _write_compiler(path: Path, gpu: Gpu) -> None:
    command = shlex.join([sys.executable, "-m", "redlab.compilers.programs.nvcc_wrapper"])
    _write(path, f'#!/bin/sh\nREDLAB_GPU={gpu.name} exec {command} "$@"\n')
    path.chmod(0o700)


def _write_headers(folder: Path) -> None:
    _write(folder / _HEADER.name, _HEADER.read_text("utf-8"))
    _write(folder / "c10/cuda/impl/cuda_cmake_macros.h", "")  # the CPU build lacks it
    for subfolder, names in _REPLACED_HEADERS.items():
        for name in names.split():
            _write(folder / subfolder / f"{name}.h", f"#include <{_HEADER.name}>\n")


def _write_libraries(folder: Path, toolkit: Toolkit) -> None:
    for name in ("c10_cuda", "torch_cuda"):
        _write(folder / f"lib{name}.a", "!<arch>\n")  # empty, since the header has all that we give
    for name in ("cublas", "cublasLt"):
        (folder / f"lib{name}.so").symlink_to(toolkit.stand_ins / f"lib{name}.so")
    for name in ("cuda", "cudart", "cudart_static"):
        (folder / f"lib{name}.so").symlink_to(toolkit.stand_ins / PYTHON_RUNTIME)
    for name in ("libnvrtc.so", "libcudadevrt.a"):
        (folder / name).symlink_to(toolkit.libraries / name)

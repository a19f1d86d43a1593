"""Find NVIDIA's compilers, which come as Python packages."""

import contextlib
import importlib
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redlab.errors import CompileError
from redlab.model.gpus import DEFAULT_GPU

TARGET = DEFAULT_GPU.compute_capability
INSTALL_ADVICE = (
    "install numba-cuda[cu13]. NVIDIA ships it for Linux and Windows; elsewhere, check PTX files"
)


@contextlib.contextmanager
def needing(what: str) -> Iterator[None]:
    try:
        yield
    except (ImportError, RuntimeError, OSError) as error:
        raise CompileError(f"{what} is not available ({error}): {INSTALL_ADVICE}") from error


def binding(name: str) -> Any:
    """cuda.bindings.nvrtc or .nvjitlink, with its library loaded."""
    with needing({"nvrtc": "NVRTC", "nvjitlink": "nvJitLink"}[name]):
        module = importlib.import_module(f"cuda.bindings.{name}")
        (module.nvrtcVersion if name == "nvrtc" else module.version)()
    return module


def package_folders(*names: str) -> tuple[str, ...]:
    specs = (importlib.util.find_spec(name) for name in names)
    return tuple(
        f"{folder}/" for spec in specs if spec for folder in spec.submodule_search_locations or ()
    )


def header_folders() -> list[Path]:
    """The CUDA runtime's headers, and CCCL's (CUB, libcu++)."""
    with needing("the CUDA headers"):
        from cuda.pathfinder import find_nvidia_header_directory

        return [
            Path(found)
            for name in ("cudart", "cccl")
            if (found := find_nvidia_header_directory(name))
        ]

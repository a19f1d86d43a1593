"""Find NVIDIA's compilers, which come as Python packages."""

import contextlib
import importlib.util
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from redlab.errors import CompileError

INSTALL_ADVICE = (
    "install numba-cuda[cu13]. NVIDIA ships it for Linux and Windows; elsewhere, check PTX files"
)


@contextlib.contextmanager
def needing(what: str) -> Iterator[None]:
    """Turn a failure to load one of NVIDIA's packages into a CompileError with advice."""
    try:
        yield
    except (ImportError, RuntimeError, OSError) as error:
        raise CompileError(f"{what} is not available ({error}): {INSTALL_ADVICE}") from error


def nvrtc_binding() -> Any:
    """Return NVRTC's Python binding, with its library loaded."""
    with needing("NVRTC"):
        from cuda.bindings import nvrtc

        nvrtc.nvrtcVersion()
    return nvrtc


def package_folders(*names: str) -> tuple[str, ...]:
    """Return the folders of those packages that are installed, without importing them."""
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

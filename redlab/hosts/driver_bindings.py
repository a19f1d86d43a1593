"""Give cuda.bindings the driver's stand-in, when a program first calls the driver inside a session.

It binds to a driver once. So a real one is displaced only in a process that exists to be checked.
"""

import ctypes.util
import sys
from types import FrameType
from typing import Any

_HAVE_OWN_PATCHES = ("numba", "numba_cuda", "numba_cuda_mlir", "redlab")

_is_process_ours = False


def displace_real_driver() -> None:
    global _is_process_ours
    _is_process_ours = True


def may_displace_driver() -> bool:
    """Whether the stand-in may take the driver's place for good."""
    return _is_process_ours or ctypes.util.find_library("cuda") is None


def binding_replacements() -> list[tuple[Any, str, Any]]:
    bindings = sys.modules.get("cuda.bindings._internal.driver")  # which numba-cuda has imported
    has_loader = sys.platform == "linux" and hasattr(bindings, "load_nvidia_dynamic_lib")
    return [(bindings, "load_nvidia_dynamic_lib", _load)] if has_loader else []


def _load(name: str) -> object:
    from cuda.pathfinder import DynamicLibNotFoundError, load_nvidia_dynamic_lib

    if (
        _is_called_by_numba()
    ):  # which only asks whether there is a driver, and needs no compiler here
        return load_nvidia_dynamic_lib(name)
    if not _is_process_ours:
        try:
            return load_nvidia_dynamic_lib(name)
        except DynamicLibNotFoundError:
            pass
    from redlab.hosts.native.own_process import as_loaded_library

    return as_loaded_library()


def _is_called_by_numba() -> bool:
    frame: FrameType | None = sys._getframe(2)
    while frame and _package_of(frame) in ("cuda", "functools", "importlib"):
        frame = frame.f_back
    return frame is not None and _package_of(frame) in _HAVE_OWN_PATCHES


def _package_of(frame: FrameType) -> str:
    return frame.f_globals.get("__name__", "").partition(".")[0]

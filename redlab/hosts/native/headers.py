"""The names and layouts that NVIDIA's own headers and runtime give, so that none is copied here."""

import ctypes
import functools
import re
from typing import Any

from redlab.compilers.programs.stand_ins import RUNTIME, driver_names
from redlab.compilers.programs.toolkit import require_toolkit

_FIELD_TYPES: dict[str, Any] = {
    "char": ctypes.c_char,
    "int": ctypes.c_int,
    "size_t": ctypes.c_size_t,
    "cudaUUID_t": ctypes.c_char * 16,
}


@functools.cache
def _header(name: str) -> str:
    return (require_toolkit().include / name).read_text("latin-1")


@functools.cache
def enumerators(prefix: str) -> dict[int, str]:
    """The driver's constants that start with `prefix`, without it. A number has its first name."""
    pairs = re.findall(rf"\n\s+{prefix}(\w+)\s*=\s*(\d+)", _header("cuda.h"))
    return {int(number): name for name, number in reversed(pairs)}


@functools.cache
def is_driver_function(name: str) -> bool:
    return name in _driver_names()


@functools.cache
def _driver_names() -> set[str]:
    return driver_names(require_toolkit().include)


@functools.cache
def toolkit_version() -> int:
    match = re.search(r"#define CUDA_VERSION\s+(\d+)", _header("cuda.h"))
    assert match
    return int(match[1])


@functools.cache
def device_properties() -> type[ctypes.Structure]:
    """The layout of `cudaDeviceProp`."""
    body = _header("driver_types.h").partition(" cudaDeviceProp\n{")[2].partition("};")[0]
    fields = []
    for kind, name, length in re.findall(
        r"(?m)^\s*(?:unsigned\s+)?(\w+)\s+(\w+)(?:\[(\d+)\])?;", body
    ):
        fields.append((name, _FIELD_TYPES[kind] * int(length) if length else _FIELD_TYPES[kind]))
    return type("DeviceProperties", (ctypes.Structure,), {"_fields_": fields})


def runtime_error_name(status: int) -> str:
    return _ask_runtime("cudaGetErrorName", status)


def error_string(status: int) -> str:
    return _ask_runtime("cudaGetErrorString", status)


def driver_error_name(status: int) -> str | None:
    name = enumerators("CUDA_ERROR_").get(status)
    return "CUDA_SUCCESS" if status == 0 else name and f"CUDA_ERROR_{name}"


@functools.cache
def _ask_runtime(function: str, status: int) -> str:
    """The real runtime names its errors even where there is no driver."""
    call = ctypes.CDLL(str(require_toolkit().libraries / RUNTIME))[function]
    call.restype = ctypes.c_char_p
    return call(status).decode()

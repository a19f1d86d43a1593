"""Shorten a compiler's diagnostics, and say what to do about the usual ones."""

import os
import re

from redlab.compilers.cpp.nvcc import toolkit_requirement
from redlab.compilers.cpp.request import Request

_MAX_LINES = 40
_LEVELS_SEARCHED = 5  # for a missing header: the source's folder, and the four above it

_MISSING_HEADER = re.compile(
    r"""fatal error: (?:'(.+)' file not found|(.+): No such file)|cannot open source file "(.+)\""""
)
# What NVRTC says of code that only nvcc takes
_NEEDS_NVCC = re.compile(r"JIT mode|NVRTC|cannot open source file|unrecognized option")

# The extras of the cuda-toolkit package, by how the names of their headers start
_TOOLKIT_PARTS = {
    "cublas": "cublas",
    "cufft": "cufft",
    "curand": "curand",
    "cusolver": "cusolver",
    "cusparse": "cusparse",
    "cupti": "cupti",
    "cuda_profiler_api.h": "profiler",
    "cudaProfiler.h": "profiler",
    "nvtx3/": "nvtx",
    "nvml.h": "nvml",
    "crt/": "crt",
}
_OTHER_HOMES = {
    ("torch/", "ATen/", "c10/"): "PyTorch (torch.utils.cpp_extension.include_paths() lists them)",
    ("helper_",): "NVIDIA's samples, in their Common folder",
    ("cutlass/", "cute/"): "CUTLASS, in its include folder",
}


def needs_nvcc(nvrtc_log: str) -> bool:
    return bool(_NEEDS_NVCC.search(nvrtc_log))


def failure_text(request: Request, log: str, advice: str = "") -> str:
    if request.source.path is None:
        log = log.replace(os.path.join(request.folder, request.source.name), request.source.name)
    lines = log.split("\n")
    if len(lines) > _MAX_LINES:
        lines[_MAX_LINES:] = [f"... and {len(lines) - _MAX_LINES:,} more lines"]
    advice = advice or _advice(request, log)
    ending = [f"help: {advice}"] if advice else []
    return "\n".join([f"{request.source.name} does not compile:", *lines, *ending])


def _advice(request: Request, log: str) -> str:
    if missing := _MISSING_HEADER.search(log):
        return _header_advice(request, next(filter(None, missing.groups())))
    if re.search(r"unsupported (GNU|clang) version", log):
        return "name an older host compiler in NVCC_CCBIN, or pass -allow-unsupported-compiler"
    if re.search(r"error: #error|#error directive", log):
        return "if the project's build defines macros, pass them with -D NAME=VALUE"
    if re.search(r'identifier "[A-Z][A-Z0-9_]+" is undefined', log):
        return "if the project's build defines that name, pass it with -D NAME=VALUE"
    if request.source.name.endswith((".cuh", ".h", ".hpp")) and "is undefined" in log:
        return "if this header relies on others coming first, pass each with -include FILE"
    return ""


def _header_advice(request: Request, header: str) -> str:
    for start, part in _TOOLKIT_PARTS.items():
        if header.startswith(start):
            return f"{header} is part of CUDA; run: pip install {toolkit_requirement(part)}"
    if folder := _folder_nearby(request, header):
        return f"{header} is in {folder}; pass that folder with -I"
    advice = f"pass the folder that holds {header} with -I"
    for starts, home in _OTHER_HOMES.items():
        if header.startswith(starts):
            advice += f"; it comes with {home}"
    if absent := [folder for folder in request.flags.folders if not os.path.isdir(folder)]:
        advice += f"; there is no folder {absent[0]}"
    return advice


def _folder_nearby(request: Request, header: str) -> str | None:
    """Look where projects keep their headers, in the source's folder and the four above it."""
    above = request.folder
    for _ in range(_LEVELS_SEARCHED):
        for usual in ("", "include", "src", "common", "Common"):
            folder = os.path.join(above, usual).rstrip(os.sep)
            if folder and os.path.isfile(os.path.join(folder, header)):
                return folder
        above = os.path.dirname(above)
    return None

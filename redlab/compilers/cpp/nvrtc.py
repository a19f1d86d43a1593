"""NVRTC, which starts quickly and needs no host compiler, but takes device code only."""

import os
import re

from redlab.compilers.cpp.request import Compiled, CppRefusal, Request
from redlab.compilers.nvidia.packages import header_folders, nvrtc_binding


def version() -> str:
    return "{1}.{2}".format(*nvrtc_binding().nvrtcVersion())


def compile_to_ptx(request: Request) -> Compiled:
    nvrtc = nvrtc_binding()
    source = request.source
    flags = request.flags
    folders = [*header_folders(), *([request.folder] if source.path else []), *flags.folders]
    options = [
        *request.code_options,
        *(f"-I{folder}" for folder in folders),
        *flags.macros,
        *(f"--pre-include={file}" for file in flags.forced_includes),
    ]
    text = source.text
    if request.describes_types:
        text = _without_shared(text)
        options = [*options, "-default-device"]
    encoded = [os.fsencode(option) for option in options]
    path = os.path.join(request.folder, source.name)
    name = source.name if os.path.abspath(source.name) == path else path
    _, program = nvrtc.nvrtcCreateProgram(text.encode(), os.fsencode(name), 0, [], [])
    instance = request.instance and request.instance.encode()
    try:
        if instance:
            nvrtc.nvrtcAddNameExpression(program, instance)
        (status,) = nvrtc.nvrtcCompileProgram(program, len(encoded), encoded)
        has_failed = status != nvrtc.nvrtcResult.NVRTC_SUCCESS
        part = "ProgramLog" if has_failed else "PTX"
        buffer = b" " * getattr(nvrtc, f"nvrtcGet{part}Size")(program)[1]
        getattr(nvrtc, f"nvrtcGet{part}")(program, buffer)
        output = buffer.rstrip(b"\0").decode(errors="replace")
        if has_failed:
            raise CppRefusal(output.strip() or status.name)
        symbol = nvrtc.nvrtcGetLoweredName(program, instance)[1].decode() if instance else None
        return Compiled(output, symbol)
    finally:
        nvrtc.nvrtcDestroyProgram(program)


def _without_shared(text: str) -> str:
    """Turn shared variables into plain ones, so that a debug build describes their types.

    NVRTC describes a function's plain variables, but not its static or shared ones.
    """
    text = re.sub(r"\bstatic\s+__shared__\b|\b__shared__\s+static\b", "", text)
    # NVRTC does describe dynamic shared memory, so that stays shared.
    dynamic = r"\bextern\b[^;{}]*?\b__shared__\b|\b__shared__\s+extern\b"
    text = re.sub(dynamic, lambda m: m[0].replace("__shared__", "__attribute__((shared))"), text)
    return f"#undef __shared__\n#define __shared__\n{text}"

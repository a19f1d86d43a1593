"""Lower an MLIR program with the user's mlir-opt, for the mlir-runner beside it."""

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from redlab._support.source_text import SourceText
from redlab.compilers.cpp.request import Flags
from redlab.compilers.mlir import front_end as mlir
from redlab.compilers.programs.executables import Executable
from redlab.compilers.programs.stand_ins import MLIR_RUNTIME
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import CompileError, RedlabError
from redlab.ptx.locations import file_directive_text

_UTILITIES = ("libmlir_runner_utils.so", "libmlir_c_runner_utils.so", "libmlir_async_runtime.so")
_RESULT_TYPES = ("i32", "i64", "f32")
# These are the passes of --gpu-lower-to-nvvm-pipeline. They are listed, since others go among them.
_FIRST = """
    convert-nvgpu-to-nvvm gpu-kernel-outlining convert-linalg-to-loops convert-vector-to-scf
    expand-strided-metadata lower-affine convert-nvvm-to-llvm
"""
_KERNELS = """
    gpu.module(convert-scf-to-cf,convert-gpu-to-nvvm{has-redux=1},canonicalize,cse)
    gpu.module(reconcile-unrealized-casts)
"""
_HOST = (
    "convert-scf-to-cf convert-func-to-llvm convert-arith-to-llvm convert-index-to-llvm gpu-to-llvm"
)
_HOST_WITH_TASKS = """
    gpu-to-llvm async-to-async-runtime async-runtime-ref-counting convert-async-to-llvm
    convert-scf-to-cf convert-to-llvm
"""
_LAST = """
    convert-math-to-llvm canonicalize cse reconcile-unrealized-casts
    ensure-debug-info-scope-on-llvm-func gpu-module-to-binary{format=isa}
"""
# MLIR lowers these only in their asynchronous form, which a pass can give them.
_SYNCHRONOUS = re.compile(r"gpu\.(?:memcpy|memset|dealloc|alloc)\b(?!\s+(?:async|host_shared))")


def find_runner(mlir_opt: str) -> tuple[Path, list[Path]]:
    """mlir-runner, and the libraries with which programs print."""
    folder = Path(mlir_opt).resolve().parent
    runner = shutil.which(folder / "mlir-runner") or shutil.which(folder / "mlir-cpu-runner")
    if runner is None:
        raise CompileError(f"there is no mlir-runner beside {mlir_opt}: {mlir.INSTALL_ADVICE}")
    found = (min(folder.parent.glob(f"lib*/{name}*"), default=None) for name in _UTILITIES)
    return Path(runner), [path for path in found if path]


def build_mlir(source: SourceText, flags: Flags, architecture: int, folder: Path) -> Executable:
    """The options are passes of mlir-opt, which run first."""
    if flags.folders or flags.macros or flags.forced_includes:
        raise RedlabError(
            "an MLIR program takes no -I, -D or --include; give passes with --compiler-option"
        )
    main = re.search(r"func(?:\.func)? (?:public )?@main\(\)\s*(?:->\s*\(?(\w+))?", source.text)
    if main is None:
        raise RedlabError(
            f"{source.name} has no @main(); check a kernel by itself with `redlab check`"
        )
    if main[1] not in (None, *_RESULT_TYPES):
        raise RedlabError(f"@main must return nothing, or one of {', '.join(_RESULT_TYPES)}")
    tool = mlir.find_mlir_opt()
    runner, utilities = find_runner(tool)
    lowered = folder / "lowered.mlir"
    lowered.write_text(_lower(source, flags.others, architecture, tool), "utf-8")
    libraries = [require_toolkit().stand_ins / MLIR_RUNTIME, *utilities]
    options = [f"--shared-libs={library}" for library in libraries]
    # Without a level it runs no passes at all, and the async dialect's coroutines need some.
    arguments = [str(lowered), "-O0", f"--entry-point-result={main[1] or 'void'}", *options]
    return Executable(runner, "mlir-runner", arguments)


def _lower(source: SourceText, passes: Sequence[str], architecture: int, tool: str) -> str:
    text = source.text
    is_specific = architecture >= 90 and re.search(r"sm_90a|wgmma|nvgpu\.warpgroup|setmaxreg", text)
    version = 87 if architecture > 90 else 80  # of PTX, which must know the target
    target = f"chip=sm_{architecture}{'a' if is_specific else ''} features=+ptx{version}"
    if libdevice := mlir.find_libdevice():
        target += f" l={libdevice}"
    try:
        if passes:
            outlining = ["gpu-kernel-outlining"] if mlir.needs_kernels(passes) else []
            for step in filter(None, (outlining, passes)):
                text = mlir.run_pipeline(SourceText(source.name, text), step, tool)
        if "gpu.binary" not in text:
            text = mlir.run_pipeline(SourceText(source.name, text), _pipeline(text, target), tool)
    except CompileError as error:
        raise CompileError(mlir.quoting_source(str(error), source)) from None
    # mlir-opt has read the text from its input, so the lines that it keeps name no file.
    in_ptx = _quoted(file_directive_text(source.name))
    return text.replace("\\22<stdin>\\22", f"\\22{in_ptx}\\22").replace(
        "<stdin>", _quoted(source.name)
    )


def _pipeline(text: str, target: str) -> str:
    has_tasks = "async.execute" in text
    steps = _FIRST.split()
    if has_tasks or _SYNCHRONOUS.search(text):
        steps.append("func.func(gpu-async-region)")
    if "#nvvm.target" not in text:
        steps.append(f"nvvm-attach-target{{{target}}}")
    steps += f"{_KERNELS} {_HOST_WITH_TASKS if has_tasks else _HOST} {_LAST}".split()
    return ",".join(steps)


def _quoted(text: str) -> str:
    """As the inside of a string in MLIR."""
    return "".join(f"\\{byte:02X}" for byte in os.fsencode(text))

"""Build an OpenMP offload program against LLVM's real libomptarget.

The compiler's driver would leave only machine code for the GPU. So the host's half is compiled as
usual, and the device's is linked here, where its PTX can be kept.
"""

import os
import re
from collections.abc import Callable, Sequence
from pathlib import Path

from redlab._support import disk_cache
from redlab._support.source_text import SourceText
from redlab.compilers.cpp.nvcc import find_host_compiler
from redlab.compilers.cpp.request import Flags
from redlab.compilers.nvidia.assembler import write_cubin
from redlab.compilers.openmp import linking, toolchain
from redlab.compilers.openmp.device_runtime import require_runtime
from redlab.compilers.openmp.programs import Failure, run
from redlab.compilers.openmp.suffixes import CPP_SUFFIXES
from redlab.compilers.openmp.toolchain import NVIDIA, Compiler
from redlab.compilers.programs import images
from redlab.compilers.programs.sources import folder_of, split_options
from redlab.compilers.programs.stand_ins import SUPPORT
from redlab.compilers.target import retargeted
from redlab.errors import CompileError
from redlab.ptx.locations import file_directive_text

IrEdit = Callable[[str], str]

_OFFLOAD = ("-fopenmp", f"--offload-arch={NVIDIA[1]}", "-nogpulib")
_LINKING = ("-l", "-L", "-Wl,", "/")
# What the host looks up by name: kernels, their environments, and `declare target` variables
_DEFINED = re.compile(
    r'^(?:define [^@\n]*\bptx_kernel [^@\n]*@("[^"]+"|[\w$.]+)\('
    r'|@("[^"]+"|[\w$.]+) = (?!private|internal|external|appending))',
    re.MULTILINE,
)


def offload_library(compiler: Compiler) -> Path:
    """The libomptarget of the compiler's own LLVM."""
    prefix = compiler.bin_folder.parent
    found = (
        path
        for pattern in ("lib*", "lib*/*")
        for path in sorted(prefix.glob(f"{pattern}/libomptarget.so"))
    )
    if library := next(found, None):
        return library
    major = compiler.version.partition(".")[0]
    raise CompileError(
        f"{compiler} has no libomptarget in {prefix}; install it"
        f" (Debian and Ubuntu: apt install liboffload-{major}-dev libomp-{major}-dev)"
    )


def build_openmp(
    source: SourceText, flags: Flags, architecture: int, target: Path, edit_ir: IrEdit | None = None
) -> list[Path]:
    """Write the executable to `target`, and return the folders of the libraries that it needs.

    Other sources among the options are compiled first, in order, as Fortran's modules need.
    """
    folder = target.parent
    others, options = split_options(flags)
    sources = [*others, source]
    compilers = [toolchain.find_compiler(toolchain.compiler_name(each)) for each in sources]
    linker = next((each for each in compilers if each.name == "flang"), compilers[-1])
    libraries = offload_library(linker).parent
    level = toolchain.level_of(flags)
    compiling = [f"-O{level}", *(word for word in options if not word.startswith(_LINKING))]
    objects = []
    modules = []
    for number, (each, compiler) in enumerate(zip(sources, compilers, strict=True)):
        objects.append(f"host{number}.o")
        modules.append(_compile(compiler, each, flags, compiling, folder, objects[-1]))
    if any("ptx_kernel" in module for module in modules):
        ptx = _device_code(linker, list(map(edit_ir or str, modules)), level, sources)
        objects.append(_image_object(retargeted(ptx, architecture), architecture, folder))
    is_cpp = any(toolchain.suffix_of(each) in CPP_SUFFIXES for each in sources)
    command = [str(linker.path), *objects, *(word for word in options if word.startswith(_LINKING))]
    command += [f"-L{libraries}", "-lomptarget", "-lomp", "-lm", *["-lstdc++"] * is_cpp]
    try:
        run([*command, "-o", target.name], folder)
    except Failure as failure:
        advice = "\nhelp: check a region by itself with `redlab check`" * ("`main'" in str(failure))
        raise CompileError(f"{source.name} does not link:\n{failure}{advice}") from None
    return [libraries]


def _compile(
    compiler: Compiler,
    source: SourceText,
    flags: Flags,
    options: Sequence[str],
    folder: Path,
    output: str,
) -> str:
    """Write the host's object, and return the device's LLVM IR."""
    copy = toolchain.write_copy(compiler, source, folder)
    own = [f"-I{each}" for each in (folder_of(source), *flags.folders)]
    own += [*flags.macros, *(word for file in flags.forced_includes for word in ("-include", file))]
    own += ["-cpp"] if compiler.name == "flang" else ["--cuda-feature=+ptx78"]
    command = [str(compiler.path), *_OFFLOAD, "-gline-tables-only", *own, *options, copy.name]
    # binutils takes a line for one of the wrong file in LLVM's DWARF 5.
    host_only = ["-gdwarf-4", "-gline-tables-only"]
    host_only += ["-fno-optimize-sibling-calls"] if compiler.name == "clang" else []
    try:
        run([*command, *host_only, "--offload-host-only", "-c", "-o", output], folder)
        return run([*command, "--offload-device-only", "-S", "-emit-llvm", "-o", "-"], folder)
    except Failure as failure:
        raise CompileError(toolchain.failure_text(compiler, source, copy, str(failure))) from None


def _device_code(
    compiler: Compiler, modules: Sequence[str], level: int, sources: Sequence[SourceText]
) -> str:
    kept = {
        name.strip('"') for module in modules for pair in _DEFINED.findall(module) for name in pair
    }
    tools = compiler.bin_folder if linking.has_tools(compiler.bin_folder) else None
    runtime = require_runtime(compiler.bin_folder)
    name = os.path.basename(sources[-1].name)
    ptx = linking.link_modules(modules, name, sorted(kept - {""}), runtime, level, tools)
    return _with_directive_lines(ptx, sources)


def _image_object(ptx: str, architecture: int, folder: Path) -> str:
    """Make an object that gives libomptarget the device's code when the program starts.

    It wants a real cubin, but reads only symbols and their values, so the functions there are empty.
    """
    mark = (
        f".visible .global .b8 redlab_{disk_cache.key_of(ptx)};\n"  # sets it apart from all others
    )
    hollow = re.sub(r"(?ms)^\{$.*?^\}$", "{\nret;\n}", ptx)
    write_cubin(hollow + mark, f"sm_{architecture}", folder / "device.cubin")
    image = (folder / "device.cubin").read_bytes()
    size = images.binary_size(lambda count: image[:count])
    images.remember(image[:size], images.Code(ptx))
    run(
        [find_host_compiler(), "-c", "-fPIC", SUPPORT / "offload_image.cpp", "-o", "image.o"],
        folder,
    )
    return "image.o"


def _with_directive_lines(ptx: str, sources: Sequence[SourceText]) -> str:
    """Start each kernel at its directive's line, since the runtime's code that comes first has none."""
    ptx = re.sub(r'\\"(?=.*"$)', r"\\042", ptx, flags=re.MULTILINE)  # ptxas knows no escaped quote
    for source in sources:  # flang is told a name without quotes
        told = file_directive_text(toolchain.quotable(source.name))
        ptx = ptx.replace(f'"{told}"', f'"{file_directive_text(source.name)}"')

    def with_line(kernel: re.Match[str]) -> str:
        file = re.search(r"\.loc\s+(\d+)\s+" + kernel["line"] + r"\b", kernel["body"])
        start = f"\t.loc\t{file[1]} {kernel['line']} 0\n" if file else ""
        return kernel["head"] + start + kernel["body"]

    kernels = r"(?P<head>\.entry \w+_l(?P<line>\d+)(?:_\d+)?\((?s:.*?)^\{\n)(?P<body>(?s:.*?)^\})"
    return re.sub(kernels, with_line, ptx, flags=re.MULTILINE)

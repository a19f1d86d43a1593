"""Compile a cell's text in each language, so that whatever goes wrong is placed in the cell."""

import dataclasses
import re
import sys
from collections.abc import Callable, Sequence

from redlab._support.source_text import SourceText
from redlab.compilers.c_language.cpp_declarations import kernels_in
from redlab.compilers.cpp.front_end import compile_cuda
from redlab.compilers.entries import AmbiguousEntryError
from redlab.compilers.kernel import Kernel
from redlab.compilers.loaded import load_ptx, parameters_of
from redlab.compilers.mlir.front_end import compile_mlir, find_mlir_opt
from redlab.compilers.mlir.mlir_text import without_locations
from redlab.compilers.nvidia.assembler import require_valid
from redlab.compilers.openmp import device_runtime, toolchain
from redlab.compilers.openmp.front_end import compile_openmp
from redlab.compilers.openmp.region_kernel import OpenMPKernel
from redlab.compilers.programs.openmp_programs import offload_library
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import CompileError, PtxError, RedlabError
from redlab.findings.context import ArrayName
from redlab.ptx.syntax import PtxInstruction

SUFFIXES = {"c": ".c", "c++": ".cpp", "fortran": ".f90", "fortran-fixed": ".f"}

# Compiles the kernel that an entry names, or the only one
Compile = Callable[[str | None], Kernel]

_CPP_ONLY = re.compile(
    r"""\b(?:template\s*<|namespace\s|class\s|extern\s*"C"|static_cast\b)|\w::\w|#\s*include\s*<\w+>"""
)
_PTX_LOCATION = re.compile(r"\.loc(?:[ \t]+\d+){3}(?:[ \t]*,[^\n;]*)?")

# The least that each compiler must be able to compile
_TRIAL_MLIR = "gpu.module @trial {\n gpu.func @trial() kernel {\n gpu.return\n }\n}"
_TRIAL_REGIONS = {
    "clang": "void trial(int *x) {\n#pragma omp target parallel\n  *x = 1;\n}",
    "flang": "subroutine trial(x)\n!$omp target parallel\nx = 1\n!$omp end target parallel\nend",
}


def compile_entries(compile_: Compile, entries: Sequence[str]) -> dict[str, Kernel]:
    """The kernels that `entries` name, or with none all of the cell's, each under its entry."""
    if not entries:
        try:
            kernel = compile_(None)
        except AmbiguousEntryError as several:
            entries = several.choices
        else:
            return {kernel.name: kernel}
    return {entry: compile_(entry) for entry in entries}


def argument_names(kernel: Kernel) -> Sequence[str]:
    """What a launch passes, by the names that findings use."""
    if kernel.parameter_names or isinstance(kernel, OpenMPKernel):
        return kernel.parameter_names
    return [f"arg{position}" for position in range(len(parameters_of(kernel)))]


def unused_templates(source: SourceText, kernels: Sequence[Kernel]) -> list[str]:
    """The template kernels in CUDA C++ of which none of `kernels` is an instance."""
    names = {kernel.name.rpartition("::")[2] for kernel in kernels}
    declared = kernels_in(source.text)
    return [str(each) for each in declared if each.template_parameters and each.name not in names]


def cuda_kernel(
    source: SourceText, entry: str | None, options: Sequence[str], gpu: str | None
) -> Kernel:
    kernel = compile_cuda(source, entry, options=options, gpu=gpu)
    if re.search(r"\b_*asm_*\b", source.text):  # the compiler does not read inline PTX
        try:
            require_valid(kernel.sources)
        except PtxError as error:
            raise PtxError(_at_source_lines(str(error), kernel)) from None
    return kernel


def _at_source_lines(refusal: str, kernel: Kernel) -> str:
    """Place the assembler's messages at the lines that the PTX was compiled from."""
    for function in kernel.module.functions.values():
        for statement in function.body:
            if isinstance(statement, PtxInstruction) and (origin := statement.location):
                in_ptx = f"{statement.position.file}, line {statement.position.line}:"
                refusal = refusal.replace(in_ptx, f"{origin.file}, line {origin.line}:")
    return refusal


def ptx_kernel(source: SourceText, entry: str | None) -> Kernel:
    # Pasted PTX may name the lines of a source that the reader does not have.
    kernel = load_ptx(dataclasses.replace(source, text=_PTX_LOCATION.sub("", source.text)), entry)
    require_valid(kernel.sources)  # now, so that the error is under this cell and not a launch's
    names = tuple(parameter.name for parameter in parameters_of(kernel))
    if not any(re.search(r"_param_\d+$", name) for name in names):  # as compilers number them
        kernel.parameter_names = names
        kernel.context.arrays |= {name: ArrayName(name) for name in names}
    return kernel


def mlir_kernel(
    source: SourceText, entry: str | None, pipeline: str | Sequence[str], mlir_opt: str | None
) -> Kernel:
    # A pasted dump, like pasted PTX, may name another file's lines.
    own = dataclasses.replace(source, text=without_locations(source.text))
    return compile_mlir(own, entry, pipeline=pipeline, mlir_opt=mlir_opt)


def openmp_kernel(
    source: SourceText,
    entry: str | None,
    language: str | None,
    options: Sequence[str],
    compiler: str | None,
) -> Kernel:
    def compile_as(chosen: str) -> Kernel:
        typed = dataclasses.replace(source, suffix=SUFFIXES[chosen])
        return compile_openmp(typed, entry, options=options, compiler=compiler)

    likely = language or language_of(source.text)
    try:
        return compile_as(likely)
    except CompileError as error:
        if language or likely not in ("c", "c++"):
            raise
        # Only a compiler can tell the two apart for certain.
        try:
            return compile_as("c++" if likely == "c" else "c")
        except CompileError as other:
            # The compiler gets further in the language that the text is written in.
            raise max(error, other, key=_first_line_named) from None


def _first_line_named(error: CompileError) -> int:
    place = re.search(r":(\d+):\d+: (?:fatal )?error", str(error))
    return int(place[1]) if place else sys.maxsize


def language_of(text: str) -> str:
    """The likeliest of `SUFFIXES` for a text with OpenMP directives."""
    if re.search(r"^[c*]\$omp", text, re.IGNORECASE | re.MULTILINE):
        return "fortran-fixed"
    if re.search(r"^\s*(?:!\$omp|end\s+(?:subroutine|program))\b", text, re.I | re.MULTILINE):
        return "fortran"
    return "c++" if _CPP_ONLY.search(text) else "c"


def why_no_mlir(mlir_opt: str | None) -> str:
    """What keeps this machine from compiling any MLIR, or "" if nothing does."""
    return _why_not(
        lambda: find_mlir_opt(mlir_opt), lambda: compile_mlir(_TRIAL_MLIR, mlir_opt=mlir_opt)
    )


def why_no_openmp(language: str, compiler: str | None, *, runs: bool = False) -> str:
    """What keeps this machine from compiling any OpenMP in this language, or "" if nothing does."""
    return _why_not(
        lambda: require_openmp_tools(language, compiler, runs=runs),
        lambda: compile_openmp(_TRIAL_REGIONS[_compiler_of(language)], compiler=compiler),
    )


def require_openmp_tools(language: str, compiler: str | None, *, runs: bool = False) -> None:
    """Raise unless the compiler and the device runtime are here. Nothing is downloaded.

    A cell that `runs` as a whole program needs libomptarget too.
    """
    found = toolchain.find_compiler(_compiler_of(language), compiler)
    if runs:
        require_toolkit()
        offload_library(found)
    if not (device_runtime.has_runtime() or device_runtime.own_runtime(found.bin_folder)):
        raise CompileError(f"LLVM's OpenMP device runtime is missing: {device_runtime.ADVICE}")


def _compiler_of(language: str) -> str:
    return "flang" if language.startswith("fortran") else "clang"


def _why_not(find_tools: Callable[[], object], compile_trial: Callable[[], object]) -> str:
    try:
        find_tools()
    except RedlabError as missing:
        return str(missing)
    try:
        compile_trial()
    except RedlabError as failure:
        return f"the compiler fails on a trivial kernel: {' '.join(str(failure).split()):.200}"
    return ""


def in_cell_terms(message: str, name: str) -> str:
    """A compiler's message with its places written as findings do: "Cell In[3], line 5"."""
    cell = re.escape(name)
    # mlir-opt adds the whole operation in its generic form, which may be the entire kernel.
    dump = rf"\n[^\n]*: note: see current operation:.*?(?=\n{cell}:|\Z)"
    message = re.sub(dump, "", message, flags=re.DOTALL)
    message = message.replace("with mlir_opt= or", "with --mlir-opt or")
    message = message.replace("with compiler= or", "with --compiler or")
    message = message.replace(
        "in the entry's name:", "with --entry, as in --entry sum<float, 256>:"
    )
    place = rf"{cell}(?:\((\d+)\)|:(\d+)(?::\d+)?)"
    return re.sub(place, lambda match: f"{name}, line {match[1] or match[2]}", message)

"""`compile_openmp`, and `link_openmp` for IR that a front end has already made."""

import copy
import functools
import os
import re
from collections.abc import Sequence
from pathlib import Path

from redlab._support.source_text import PathOrText, SourceText, read_source
from redlab.compilers.cpp.request import Flags, parse_flags
from redlab.compilers.entries import entry_as_text
from redlab.compilers.kernel import fields_of, make_kernel
from redlab.compilers.openmp import regions, toolchain
from redlab.compilers.openmp.clauses import Map, c_directive, fortran_directive, maps_of
from redlab.compilers.openmp.debug_types import global_types
from redlab.compilers.openmp.device_runtime import require_runtime, version_of
from redlab.compilers.openmp.host_variables import set_by_host
from redlab.compilers.openmp.linking import has_tools, link
from redlab.compilers.openmp.lower_bounds import lower_bounds_in
from redlab.compilers.openmp.ptx_edits import is_loaded, with_constructors
from redlab.compilers.openmp.region_kernel import OpenMPKernel
from redlab.compilers.openmp.regions import TargetRegion
from redlab.compilers.openmp.toolchain import suffix_of
from redlab.compilers.openmp.variables import MappedVariable, variables_of
from redlab.model.gpus import WARP_LANES
from redlab.ptx.locations import file_directive_text

_GENERIC_MODE = 1


def compile_openmp(
    path: PathOrText,
    entry: str | None = None,
    *,
    options: Sequence[str] | str = (),
    compiler: str | os.PathLike[str] | None = None,
) -> OpenMPKernel:
    """Compile an OpenMP `target` region in Fortran, C or C++, with LLVM's device runtime.

    Launch it with teams as the grid, a team's threads as the block, and the mapped variables as
    the arguments.

    Args:
        path: The source file, whose suffix gives its language.
        entry: The region, if there are several: the name of the function around it, the line of
            its directive, or both, as in "main:12".
        options: Flags for flang or clang, as in ["-Iinclude", "-DN=16", "-O0"]. The default level
            is -O2.
        compiler: The path of the compiler, or of its build of LLVM.
    """
    source = _read(path)
    flags = parse_flags(options)
    found = toolchain.find_compiler(toolchain.compiler_name(source), compiler)
    ir = regions.without_file_ids(toolchain.emit_ir(found, source, flags))
    region = regions.choose_region(ir, entry_as_text(entry, "function"), source.name, source.text)
    described, mlir = toolchain.describe(found, source, flags)
    lines = source.text.split("\n")
    variables = variables_of(regions.without_file_ids(described), region, lines, mlir)
    tools = found.bin_folder if has_tools(found.bin_folder) else None
    runtime = require_runtime(found.bin_folder)
    ptx = link(ir, region, runtime, toolchain.level_of(flags), tools)
    kernel = _kernel(ptx, runtime, ir, variables, region, source)
    kernel.maps = _maps(found, source, flags, region)
    if kernel.is_fortran:
        bounds = lower_bounds_in(source.text, region.line)
        allocated = (variable.name for variable in variables if variable.is_allocated)
        kernel.lower_bounds = {name: bounds[name] for name in allocated if name in bounds}
    types = global_types(described, kernel.is_fortran)
    kernel.context.describe_types = functools.partial(copy.copy, types)
    kernel.required_symbols = set_by_host(kernel, ir, source.text)
    return kernel


def link_openmp(
    ir: PathOrText,
    entry: str | None = None,
    *,
    source: PathOrText | None = None,
    level: int = 2,
    tools: Path | None = None,
) -> OpenMPKernel:
    """Like `compile_openmp`, from a front end's LLVM IR. It needs no LLVM installed.

    `source` is what the IR was made from, for findings to quote. `level` is that of optimisation.
    `tools` is a folder with llvm-link, opt and llc, to be used in place of llvmlite.
    """
    given = read_source(ir, "region.ll")
    text = regions.without_file_ids(given.text)
    original = _read(source) if source else SourceText(given.name, "")
    region = regions.choose_region(
        text, entry_as_text(entry, "function"), given.name, original.text
    )
    runtime = require_runtime(tools)
    ptx = link(text, region, runtime, level, tools)
    variables = variables_of(text, region, original.text.split("\n"))
    return _kernel(ptx, runtime, text, variables, region, original)


def _read(path: PathOrText) -> SourceText:
    source = read_source(path, "")
    if source.path is None:
        return source if source.name else SourceText(f"region{suffix_of(source)}", source.text)
    return SourceText(os.path.abspath(source.path.expanduser()), source.text, source.path)


def _maps(
    compiler: toolchain.Compiler, source: SourceText, flags: Flags, region: TargetRegion
) -> dict[str, Map]:
    if compiler.name == "flang":
        return maps_of(fortran_directive(source.text.split("\n"), region.line), source.text)
    text = toolchain.preprocess(compiler, source, flags)
    directive = c_directive(text, source.name, region.line)
    # omp.h declares routines that map memory, whether or not anything calls them.
    pragmas = re.findall(r"^\s*#pragma omp .*", text, re.M)
    return maps_of(directive, "\n".join([*pragmas, source.text]))


def _kernel(
    ptx: str,
    runtime: Path,
    ir: str,
    variables: tuple[MappedVariable, ...],
    region: TargetRegion,
    source: SourceText,
) -> OpenMPKernel:
    if source.text:
        ptx = _with_user_lines(ptx, region, source)
    symbol = re.findall(r"\.entry (__omp_offloading[\w$]+)", ptx)[0]
    ptx = with_constructors(ptx, symbol)
    linked = SourceText(f"{source.name}.ptx", ptx)
    plain = make_kernel([linked], symbol, [source], _system_folders(ptx))
    plain.is_portable = True
    kernel = OpenMPKernel(
        **fields_of(plain),
        variables=variables,
        loaded=frozenset(p for p in range(len(variables)) if is_loaded(ptx, symbol, p)),
        configuration=regions.configuration_of(ir, region),
        runtime_version=version_of(runtime, regions.front_end_version(ir)),
    )
    kernel.name = region.name
    kernel.is_fortran = regions.is_fortran(ir)
    kernel.parameter_names = tuple(variable.name for variable in kernel.mapped)
    if _execution_mode(ptx, symbol) == _GENERIC_MODE:
        kernel.extra_threads = WARP_LANES
    return kernel


def _execution_mode(ptx: str, symbol: str) -> int:
    """Read the third byte of the kernel environment, which optimisation may have changed."""
    (first_word,) = re.findall(rf"{re.escape(symbol)}_kernel_environment\[\d+\] = \{{(\d+)", ptx)
    return int(first_word).to_bytes(8, "little")[2]


def _system_folders(ptx: str) -> tuple[str, ...]:
    """The folders of the compiler's headers. Code from them is shown at the line that calls it."""
    return ("/usr/include/", *re.findall(r'\.file\s+\d+\s+"(.*/lib/clang/)', ptx))


def _with_user_lines(ptx: str, region: TargetRegion, source: SourceText) -> str:
    """Give the region's directive as the line of the runtime and of helpers, which have none."""
    name = file_directive_text(source.name)
    ptx = re.sub(r'\\"(?=.*"$)', r"\\042", ptx, flags=re.M)  # ptxas knows no escaped quote
    base = re.escape(file_directive_text(toolchain.quotable(os.path.basename(source.name))))
    # The IR may name the file by a relative path, or by the path that it had elsewhere.
    files = re.findall(rf'\.file\s+\d+\s+("(?:[^"]*/)?{base}")', ptx)
    if len(set(files)) == 1:
        ptx = ptx.replace(files[0], f'"{name}"')
    number = 1 + len(re.findall(r"^\s*\.file\s", ptx, re.M))
    ptx = re.sub(r"^\{$", f"{{\n\t.loc\t{number} {region.line} 0", ptx, flags=re.M)
    return f'{ptx}\t.file\t{number} "{name}"\n'

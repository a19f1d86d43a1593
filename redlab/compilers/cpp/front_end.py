"""`compile_cuda`."""

import dataclasses
import functools
import os
import re
import threading
from collections.abc import Sequence

from redlab._support.source_text import PathOrText, SourceText, read_source
from redlab.compilers.c_language.cpp_declarations import Declaration, is_redefined, kernels_in
from redlab.compilers.cpp.compiling import compile_to_ptx
from redlab.compilers.cpp.includes import find_includes
from redlab.compilers.cpp.request import Request, parse_flags
from redlab.compilers.kernel import Kernel, make_kernel, types_from
from redlab.errors import CompileError, EntryError, RedlabError
from redlab.model.declared_types import DeclaredTypes
from redlab.model.gpus import DEFAULT_GPU
from redlab.model.options import parse_gpu
from redlab.ptx.names import parse_signature

# How nvcc and NVRTC place an error in the expression that names a template instance
_ERROR_IN_ENTRY = re.compile(r"^(?:\(entry\)|__nv_name_map)\(\d+\): error: (.*)", re.MULTILINE)

_describing = threading.Lock()  # the threads of a sweep would all compile the same thing


def compile_cuda(
    source: PathOrText,
    entry: str | None = None,
    *,
    options: Sequence[str] | str = (),
    gpu: str | None = None,
) -> Kernel:
    """Compile CUDA C++: device code alone, or a project's whole file with its host code.

    Args:
        source: A path, or the text itself (a string with a newline or a brace).
        entry: A `__global__` function, or an instance of a template such as "sum<float, 256>". It
            may be left out if there is only one.
        options: Flags for the compiler, as in ["-Iinclude", "-DTILE=16"].
        gpu: The first GPU to compile for. A launch on another one compiles again.
    """
    given = read_source(source, "kernel.cu")
    folder = os.getcwd()
    if given.path:
        path = os.path.abspath(given.path.expanduser())
        given = SourceText(path, given.text, given.path)
        folder = os.path.dirname(path)
    if not (entry is None or isinstance(entry, str)):
        raise RedlabError(f"entry must be a kernel's name, not {entry!r:.60}")
    architecture = parse_gpu(gpu or DEFAULT_GPU).architecture
    return _kernel_for(Request(given, folder, parse_flags(options), architecture), entry)


def _kernel_for(request: Request, entry: str | None) -> Kernel:
    if not (entry and "<" in entry):
        return _build(request, entry)
    try:
        return _build(dataclasses.replace(request, instance=_instance(request, entry)), entry)
    except CompileError as error:
        if not (reason := _ERROR_IN_ENTRY.search(str(error))):
            raise
        # The name is no valid C++ at the end of the file, but may be that of a compiled kernel.
        try:
            return _build(request, entry)
        except EntryError as unknown:
            raise CompileError(f"cannot instantiate {entry}: {reason[1]}\n{unknown}") from None


def _build(request: Request, entry: str | None) -> Kernel:
    compiled = compile_to_ptx(request)
    source = request.source
    try:
        sources = [SourceText(f"{source.name}.ptx", compiled.ptx)]
        kernel = make_kernel(sources, compiled.symbol or entry, [source])
    except EntryError as error:
        error.args = (f"{error}{_templates_text(request)}",)
        raise
    is_mangled = kernel.entry.startswith("_Z")
    if kernel.declaration and not is_mangled and _redefines_types(request, kernel.declaration):
        kernel.declaration = None
    kernel.max_registers = request.flags.max_registers
    kernel.context.describe_types = functools.partial(_types, request, kernel.sources, kernel.entry)
    if not request.flags.names_target:
        kernel.architecture = request.architecture
        kernel.compile_for = functools.partial(_retarget, request, entry)
    return kernel


def _redefines_types(request: Request, declaration: Declaration) -> bool:
    """Whether an option such as -Dfloat=double, or a header, changes what the declaration says."""
    macros = [f"#define {macro[2:]}" for macro in request.flags.macros]
    text = "\n".join([*macros, *find_includes(request).texts.values()])
    return is_redefined(" ".join(declaration.parameter_types), text)


def _retarget(request: Request, entry: str | None, architecture: int) -> Kernel:
    return _build(dataclasses.replace(request, architecture=architecture), entry)


def _templates(request: Request) -> list[Declaration]:
    texts = (request.source.text, *find_includes(request).texts.values())
    return [found for text in texts for found in kernels_in(text) if found.template_parameters]


def _templates_text(request: Request) -> str:
    templates = dict.fromkeys(map(str, _templates(request)))
    start = "\nTo instantiate a template, give its arguments in the entry's name:"
    return "\n  ".join([start, *templates]) if templates else ""


def _instance(request: Request, entry: str) -> str:
    """The C++ expression for a kernel's name, which may lack namespaces or have parameters."""
    signature = parse_signature(entry)
    name = signature.name
    stem = signature.name.partition("<")[0].strip()
    known = {f"{found.namespace}{found.name}" for found in _templates(request)}
    meant = [full for full in known if full.endswith(f"::{stem}")]
    if stem not in known and len(meant) == 1:
        name = meant[0].removesuffix(stem) + name
    if signature.parameters is None:
        return name
    return f"static_cast<void (*)({', '.join(signature.parameters)})>({name})"


def _types(request: Request, sources: tuple[SourceText, ...], entry: str) -> DeclaredTypes:
    """The source's types, from a debug build of it, since optimised PTX has none."""
    with _describing:
        try:
            debug_build = compile_to_ptx(dataclasses.replace(request, describes_types=True))
        except CompileError:
            return DeclaredTypes()  # say, on a worker that lacks the headers
        return types_from(debug_build.ptx, sources, entry)

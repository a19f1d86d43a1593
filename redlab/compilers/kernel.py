"""A compiled kernel, whichever compiler made it."""

from __future__ import annotations

import functools
import linecache
import os
import re
import uuid
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np

from redlab import ptx
from redlab._support.source_text import SourceText, read_text
from redlab.compilers.c_language.c_types import parse_type
from redlab.compilers.c_language.cpp_declarations import Declaration, is_redefined, kernels_in
from redlab.compilers.c_language.library_calls import attribute_library_calls
from redlab.compilers.c_language.library_headers import is_library_header
from redlab.compilers.entries import choose_entry
from redlab.compilers.nvidia.assembler import MAX_EAGER_CHARACTERS, check_syntax
from redlab.compilers.target import PORTABLE_TARGET, retargeted
from redlab.errors import PtxError, RedlabError
from redlab.findings.context import ArrayName, SourceContext
from redlab.model.declared_types import DeclaredTypes
from redlab.model.gpus import Gpu
from redlab.ptx.debug_info import read_types
from redlab.ptx.names import readable_name, signature_of
from redlab.ptx.syntax import Module, PtxFunction, PtxInstruction, Variable

# A constant of a module that has global constructors. While it is set, its kernel runs only those.
CONSTRUCTOR_SWITCH = "__redlab_runs_constructors"

# An exception's class, its arguments, and where it is raised: function, file and line.
Raise = tuple[type[BaseException] | None, tuple[object, ...] | None, tuple[str, str, int] | None]


@dataclass(eq=False, repr=False)
class Kernel:
    """A compiled kernel, as the loaders return it. Pass it to `check`, `sweep` or `estimate`.

    It pickles, so it can go to other processes. Fields that are not listed here are private.

    Attributes:
        name: The kernel's name, as its source writes it.
        entry: Its symbol in the PTX.
    """

    name: str
    entry: str
    sources: tuple[SourceText, ...]  # the PTX of each module
    context: SourceContext
    parameter_names: tuple[str, ...] = ()
    declaration: Declaration | None = None  # in C++ source
    exceptions: dict[int, Raise] = field(default_factory=dict)  # Numba's, by error code
    error_variable: str = ""  # where the error code is left, if not where numba-cuda leaves it
    identity: uuid.UUID = field(default_factory=uuid.uuid4)  # the same in a pickled copy
    may_opt_in: bool = True  # whether its host can ask for more than the default shared memory
    min_shared_bytes: int = 0  # the dynamic shared memory that its compiler's own launcher asks for
    extra_threads: int = 0  # what that launcher adds to a block, within the launch bounds
    is_cooperative: bool = False  # whether that launcher asks for a cooperative launch
    max_registers: int | None = None  # a thread's, where an option of its compiler limits them
    required_symbols: tuple[str, ...] = ()  # the variables that its host sets before a launch
    is_fortran: bool = False  # whether the first axis of its arrays is the fastest
    uses_assembler: bool = True  # if False, it is checked as on a machine with no assembler
    # Where the source can be compiled again: the architecture of this PTX, and how to get another.
    architecture: int | None = None
    compile_for: Callable[[int], Kernel] | None = None
    is_portable: bool = False  # whether its target is one that redlab chose, for any GPU
    loaded_module: Module | None = None  # if a device has loaded it
    _other_builds: dict[int, Kernel] = field(default_factory=dict)

    def for_gpu(self, gpu: Gpu) -> Kernel:
        build = self.compile_for
        if self.is_portable and gpu.architecture < PORTABLE_TARGET:
            build = self._with_older_target
        if build is None or self.architecture == gpu.architecture:
            return self
        if gpu.architecture not in self._other_builds:
            self._other_builds[gpu.architecture] = build(gpu.architecture)
        return self._other_builds[gpu.architecture]

    def _with_older_target(self, architecture: int) -> Kernel:
        sources = (replace(each, text=retargeted(each.text, architecture)) for each in self.sources)
        own = {"architecture": architecture, "identity": uuid.uuid4(), "_other_builds": {}}
        return replace(self, sources=tuple(sources), **own)  # type: ignore[arg-type]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Kernel) and self.identity == other.identity

    def __hash__(self) -> int:
        return hash(self.identity)

    @property
    def ptx(self) -> str:
        """The PTX text that the checker runs."""
        return "\n".join(source.text for source in self.sources)

    @property
    def module(self) -> Module:
        return self.loaded_module or parse_all(self.sources)

    @functools.cached_property
    def target(self) -> tuple[int, str]:
        """The number and the suffix of its PTX's target: 90 and "a" for sm_90a."""
        found = re.search(r"(\d{1,4})([af]?)", self.module.target)
        return (int(found[1]), found[2]) if found else (0, "")

    @functools.cached_property
    def spelled_types(self) -> dict[int, np.dtype]:
        """The types of the parameters that are known without a debug build, by position."""
        return _spelled_types(self.module.functions[self.entry], self)

    def __repr__(self) -> str:
        return f"<redlab kernel {self.name}>"


@functools.lru_cache(maxsize=16)
def parse_all(sources: tuple[SourceText, ...]) -> ptx.Module:
    return parse_anew(sources)


def parse_anew(sources: tuple[SourceText, ...]) -> ptx.Module:
    """A module that its caller may change, since nothing else has it."""
    module = ptx.link([_parse(source) for source in sources])
    attribute_library_calls(module)
    return module


def _parse(source: SourceText) -> ptx.Module:
    try:
        return ptx.parse(source.text, source.name)
    except PtxError as error:
        if len(source.text) > MAX_EAGER_CHARACTERS:
            raise
        assembly = check_syntax((source,))
        ours = "The assembler accepts this PTX, so the limit is redlab's own."
        remark = ours if assembly.is_valid else assembly.refusal
        raise PtxError(f"{error}\n{remark}".rstrip()) from None


def make_kernel(
    sources: Sequence[SourceText],
    entry: str | None,
    inputs: Sequence[SourceText] = (),
    libraries: tuple[str, ...] = (),
) -> Kernel:
    """Make a kernel from PTX. `inputs` are what its compiler read; other sources are read now."""
    module = parse_all(tuple(sources))
    symbol = choose_entry(module.entries, entry, (*inputs, *sources)[0].name)
    context = context_of(module, sources, inputs, libraries)
    return with_declaration(Kernel(readable_name(symbol), symbol, tuple(sources), context))


def context_of(
    module: Module,
    sources: Sequence[SourceText],
    inputs: Sequence[SourceText] = (),
    libraries: tuple[str, ...] = (),
) -> SourceContext:
    """The text of the files that a module was compiled from."""
    texts = {source.name: source.text.split("\n") for source in (*sources, *inputs)}
    named = _files_named(module) - texts.keys()
    libraries += tuple(sorted(filter(is_library_header, named)))
    for file in named:
        if file.endswith(".py") or not file.startswith(libraries):
            texts[file] = _lines_of(file) or _lines_beside(sources[0], file)
    return SourceContext(texts, {}, libraries)


def with_declaration(kernel: Kernel) -> Kernel:
    """Fill in what the kernel's C++ source says of its parameters."""
    entry = kernel.module.functions[kernel.entry]
    declaration = _declaration_of(entry, kernel)
    names = declaration.parameters if declaration else ()
    kernel.parameter_names = tuple(name or f"arg{position}" for position, name in enumerate(names))
    kernel.declaration = declaration
    for parameter, name in zip(entry.parameters, kernel.parameter_names, strict=False):
        kernel.context.arrays[parameter.name] = ArrayName(name)
    return kernel


def fields_of(kernel: Kernel) -> dict[str, Any]:
    """A kernel's fields, from which a front end makes its own kind of kernel."""
    return {each.name: getattr(kernel, each.name) for each in fields(Kernel)}


def types_from(debug_ptx: str, sources: tuple[SourceText, ...], entry: str) -> DeclaredTypes:
    return read_types(debug_ptx, parse_all(sources), entry)


def _spelled_types(entry: PtxFunction, kernel: Kernel) -> dict[int, np.dtype]:
    """The parameters' types from a mangled name, or for `extern "C"` from the declaration."""
    spellings = signature_of(kernel.entry).parameters
    if spellings is None and (declaration := kernel.declaration):
        text = "\n".join(line for lines in kernel.context.texts.values() for line in lines)
        spellings = tuple("" if is_redefined(s, text) else s for s in declaration.parameter_types)
    if spellings is None or len(spellings) != len(entry.parameters):
        return {}
    types = {}
    for position, parameter in enumerate(entry.parameters):
        dtype = parse_type(spellings[position])
        if (
            dtype is not None
            and isinstance(parameter, Variable)
            and dtype.itemsize == parameter.size
        ):
            types[position] = dtype
    return types


def _declaration_of(entry: PtxFunction, kernel: Kernel) -> Declaration | None:
    """Read a kernel's declaration from its C++ source, if that is at hand and plain enough."""
    name = kernel.name.rpartition("::")[2]
    count = len(entry.parameters)
    candidates = [
        (file, declaration)
        for file, lines in kernel.context.texts.items()
        if not file.endswith((".py", ".ptx"))
        for declaration in kernels_in("\n".join(lines))
        if declaration.name == name and len(declaration.parameters) == count
    ]
    if len(candidates) > 1:  # overloads: take the one that the entry's first line belongs to
        first = next((s.location for s in entry.body if isinstance(s, PtxInstruction)), None)
        while first and first.caller:
            first = first.caller
        above = [c for c in candidates if first and c[0] == first.file and c[1].line <= first.line]
        candidates = above[-1:]
    return candidates[0][1] if candidates else None


def _files_named(module: ptx.Module) -> set[str]:
    files = set()
    for function in module.functions.values():
        for statement in function.body:
            location = statement.location if isinstance(statement, PtxInstruction) else None
            while location:
                files.add(location.file)
                location = location.caller
    return files


def _lines_of(file: str) -> list[str]:
    if os.path.isfile(file):
        try:
            return read_text(Path(file)).split("\n")
        except RedlabError:
            return []
    # A notebook cell is not on disk, and a compiler may have made its name into a path.
    names = (name for name in (file, os.path.basename(file)) if name in linecache.cache)
    return linecache.getlines(next(names, ""))


def _lines_beside(ptx_source: SourceText, file: str) -> list[str]:
    """Read a source file that lies beside PTX from another machine, which names it by its path
    there.
    """
    if ptx_source.path is None:
        return []
    parts = PureWindowsPath(file).parts[1:] or (file,)  # it splits at both kinds of slash
    paths = (ptx_source.path.parent.joinpath(*parts[start:]) for start in range(len(parts)))
    return next((_lines_of(str(path)) for path in paths if os.path.isfile(path)), [])

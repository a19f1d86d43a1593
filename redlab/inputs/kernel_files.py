"""Load a kernel from a user's file, whatever its language."""

import builtins
import contextlib
import importlib.machinery
import io
import linecache
import os
import re
import sys
import types
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import redlab
from redlab._support.error_places import cause_of, places_of
from redlab._support.patching import replaced
from redlab._support.source_text import read_text
from redlab._support.user_modules import fresh_imports
from redlab.compilers.front_ends import python_function
from redlab.compilers.openmp.suffixes import CPP_SUFFIXES, FORTRAN_SUFFIXES
from redlab.errors import RedlabError

_CUDA_SUFFIXES = (".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".cxx")


def load_kernel(
    path: Path,
    entry: str | None = None,
    pipeline: str | None = None,
    *,
    options: Sequence[str] = (),
    gpu: str | None = None,
) -> Any:
    """Load a kernel from a Python, CUDA C++, OpenMP, PTX or MLIR file. `options` go to its compiler."""
    suffix = path.suffix.lower()
    if suffix not in (".py", ".ptx", ".mlir", ".c", *_CUDA_SUFFIXES, *FORTRAN_SUFFIXES):
        read_text(path)  # a missing or binary file has a better message
        raise RedlabError(
            f"cannot tell the language of {path}: it must end in .py, .cu, .cuh, .c, .f90, .ptx or"
            " .mlir"
        )
    if pipeline and suffix != ".mlir":
        raise RedlabError(f"a pass pipeline is for .mlir files, not for {path}")
    if _is_openmp(path):
        return redlab.compile_openmp(path, entry, options=options)
    if suffix in _CUDA_SUFFIXES:
        return redlab.compile_cuda(path, entry, options=options, gpu=gpu)
    if options:
        raise RedlabError(
            f"compiler options such as {options[0]} are for C++, C and Fortran, not for {path}"
        )
    if suffix == ".mlir":
        return redlab.compile_mlir(path, entry, pipeline=pipeline or None)
    if suffix == ".py":
        return kernel_among(run_python(path), path, entry)
    return redlab.load_ptx(path, entry)


def _is_openmp(path: Path) -> bool:
    """Whether a file is for OpenMP's compilers. For C++, only the text tells that from CUDA."""
    suffix = path.suffix.lower()
    if suffix not in CPP_SUFFIXES:
        return suffix in (".c", *FORTRAN_SUFFIXES)
    text = read_text(path)
    return "__global__" not in text and bool(re.search(r"#\s*pragma\s+omp\s+target\b", text))


def compile_python(path: Path) -> types.CodeType:
    text = read_text(path, is_python=True)
    file = os.path.abspath(path)
    # Findings and tracebacks quote from here, also where Python could not decode the file.
    linecache.cache[file] = (0, None, io.StringIO(text).readlines(), file)
    try:
        return compile(text, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        place = f"{path}, line {error.lineno}" if error.lineno else path  # none for a null byte
        raise RedlabError(f"{place}: {error.msg}") from None


@contextlib.contextmanager
def module_for(path: Path, name: str) -> Iterator[dict[str, Any]]:
    """Yield the namespace for a Python file to run in, as a script beside its own imports."""
    module = types.ModuleType(name)
    file = os.path.abspath(path)
    loader = importlib.machinery.SourceFileLoader(name, file)
    vars(module).update(__file__=file, __cached__=None, __loader__=loader, __builtins__=builtins)
    previous = sys.modules.get(name)
    sys.modules[name] = module
    try:
        with beside(path):
            yield vars(module)
    finally:
        if previous is not None:
            sys.modules[name] = previous


def beside(path: Path) -> contextlib.AbstractContextManager[None]:
    """Inside this block, imports look in the file's folder first."""
    return replaced(sys, "path", [str(path.expanduser().resolve().parent), *sys.path])


def run_python(path: Path) -> dict[str, Any]:
    """Run a file and return the names that it defines. The user's own modules are imported anew."""
    path = path.expanduser()
    code = compile_python(path)
    # Kernels with explicit signatures compile as they are defined.
    with redlab.checking(), fresh_imports(path), module_for(path, "redlab_user_kernels") as names:
        try:
            exec(code, names)
        except (Exception, SystemExit) as error:
            raise RedlabError(_failure_text(path, error)) from None
    return names


def _failure_text(path: Path, error: BaseException) -> str:
    """Say where running a file failed, and from which of its lines another file was reached."""
    own = os.path.abspath(path)
    places = places_of(error) or [(own, 1)]
    file, line = places[-1]
    what = f"{type(error).__name__}: {cause_of(error)}"
    if os.path.abspath(file) == own:
        return f"{path}, line {line}: {what}"
    return f"{file}, line {line}: {what} (reached from {path}, line {places[0][1]})"


def kernel_among(names: dict[str, Any], path: Path, entry: str | None) -> Any:
    """Return the kernel named `entry`, or else the only one, preferring those defined in the file."""
    functions = {name: python_function(value) for name, value in names.items()}
    kernels = {name: names[name] for name, function in functions.items() if function}
    defined_here = [name for name, f in functions.items() if f and f.__globals__ is names]
    candidates = defined_here or list(kernels)
    if entry is None and len(candidates) == 1:
        return kernels[candidates[0]]
    if entry in kernels:
        return kernels[entry]
    if not kernels:
        raise RedlabError(f"{path} defines no @cuda.jit kernel, and no @triton.jit one")
    problem = "several kernels" if entry is None else f"no kernel named {entry!r}"
    raise RedlabError(f"{path} has {problem}; choose one of: {', '.join(kernels)}")

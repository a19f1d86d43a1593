"""A @cuda.jit function to a kernel, as its launch would compile it."""

import inspect
import os
import re
import warnings
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from cuda.bindings.nvjitlink import nvJitLinkError
from cuda.bindings.nvvm import nvvmError
from numba.cuda import dispatcher as dispatchers
from numba.cuda.cudadrv import nvvm
from numba.cuda.cudadrv.driver import _Linker

from redlab._support.error_places import placing_compile_errors
from redlab._support.source_text import SourceText
from redlab._support.terminal import without_colours
from redlab.compilers.c_language.c_values import named_array
from redlab.compilers.kernel import Kernel, make_kernel
from redlab.compilers.loaded import require_count
from redlab.compilers.numba_cuda.arguments import flatten
from redlab.compilers.numba_cuda.callbacks import set_up
from redlab.compilers.numba_cuda.driverless import SHARED_ARRAYS, compiling_for, with_lines
from redlab.compilers.nvidia.packages import INSTALL_ADVICE, package_folders
from redlab.errors import CompileError, RedlabError
from redlab.model.gpus import DEFAULT_GPU, Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument
from redlab.model.tensors import with_arrays

PASSES_STRIDES = True

# A dispatcher's overloads by types and architecture, and an overload's kernels by architecture
_by_dispatcher: weakref.WeakKeyDictionary[Any, dict[Any, Any]] = weakref.WeakKeyDictionary()
_by_overload: weakref.WeakKeyDictionary[Any, dict[int, Kernel]] = weakref.WeakKeyDictionary()


def python_function(dispatcher: Any) -> Any:
    return None if dispatcher.targetoptions.get("device") else dispatcher.py_func


def bind(
    dispatcher: Any, args: Sequence[Any], shape: Shape, gpu: Gpu
) -> tuple[Kernel, list[Argument]]:
    """Compile for these arguments, once. The dispatcher's own overloads are left alone."""
    name = dispatcher.py_func.__name__
    names = parameter_names(dispatcher.py_func)
    if dispatcher.targetoptions.get("device"):
        raise RedlabError(f"{name} is a device function, not a kernel")
    require_count(name, len(names), len(args))
    args = [with_arrays(value, f"argument {n}") for n, value in zip(names, args, strict=True)]
    types = tuple(_type_of(dispatcher, n, value) for n, value in zip(names, args, strict=True))
    if not dispatcher._can_compile:
        types = _declared_types(dispatcher, types)
    arguments = flatten(names, types, args, dispatcher.extensions or ())
    overloads = _by_dispatcher.setdefault(dispatcher, {})
    key = types, gpu.architecture
    if key not in overloads:
        overloads[key] = _compile(dispatcher, types, gpu)
    return loaded_kernel(overloads[key], gpu), arguments


def loaded_kernel(overload: Any, gpu: Gpu) -> Kernel:
    """The overload's kernel, ready to launch."""
    kernel = kernel_of(overload, gpu)
    set_up(overload, kernel)
    return kernel


def parameter_names(function: Any) -> list[str]:
    code = function.__code__
    names = list(code.co_varnames[: code.co_argcount])
    if code.co_flags & inspect.CO_VARARGS:
        names.append(code.co_varnames[code.co_argcount + code.co_kwonlyargcount])
    return names


def kernel_of(overload: Any, gpu: Gpu = DEFAULT_GPU) -> Kernel:
    """The kernel of one of a dispatcher's compiled overloads."""
    kernels = _by_overload.setdefault(overload, {})
    if gpu.architecture not in kernels:
        kernels[gpu.architecture] = _make_kernel(overload, gpu)
    return kernels[gpu.architecture]


def _make_kernel(overload: Any, gpu: Gpu) -> Kernel:
    with compiling_for(gpu):
        try:
            texts = _linked_ptx(with_lines(overload.library), gpu.compute_capability)
        except (nvvmError, nvJitLinkError):
            # The lines are our addition, and must not stop a kernel that a GPU would run.
            texts = _linked_ptx(overload.library, gpu.compute_capability)
    name = overload.py_func.__name__
    sources = [SourceText(f"{name}.ptx" + "'" * i, text) for i, text in enumerate(texts)]
    libraries = package_folders("numba", "numba_cuda", "nvidia")
    kernel = make_kernel(sources, overload.entry_name, libraries=libraries)
    kernel.name = name
    kernel.context.arrays = _shared_arrays(kernel)
    kernel.max_registers = overload.library._max_registers
    kernel.may_opt_in = False  # numba-cuda never does
    if overload.debug:
        code = overload.py_func.__code__
        kernel.exceptions = {0: (None, None, (name, code.co_filename, code.co_firstlineno))}
        kernel.exceptions |= overload.call_helper.exceptions
    return kernel


def _shared_arrays(kernel: Kernel) -> dict[str, Any]:
    symbols = re.findall(r"_cudapy_smem_\d+", kernel.ptx)
    return {symbol: SHARED_ARRAYS[symbol] for symbol in symbols if symbol in SHARED_ARRAYS}


def _type_of(dispatcher: Any, name: str, value: Any) -> Any:
    is_numpys = hasattr(value, "__array_interface__") and hasattr(value, "setflags")
    if is_numpys and value.ndim:
        named_array(name, value)  # refuses what a GPU cannot hold
    try:
        return dispatcher.typeof_pyval(value)
    except Exception as error:
        kind = type(value).__name__
        raise RedlabError(
            f"argument {name} ({kind}) cannot be passed to a kernel: {error}"
        ) from None


def _declared_types(dispatcher: Any, types: tuple[Any, ...]) -> tuple[Any, ...]:
    signatures = dispatcher.nopython_signatures
    chosen = dispatcher.typingctx.resolve_overload(dispatcher.py_func, signatures, types, {})
    if chosen is None:
        declared = " or ".join(str(signature.args) for signature in signatures)
        raise RedlabError(f"{dispatcher.py_func.__name__} takes arguments {declared}, not {types}")
    return tuple(chosen.args)


@placing_compile_errors()
def _compile(dispatcher: Any, types: tuple[Any, ...], gpu: Gpu) -> Any:
    """Compile an overload for these types, as far as its PTX."""
    if not nvvm.is_available():
        raise CompileError(f"NVVM is not available: {INSTALL_ADVICE}")
    with compiling_for(gpu):
        try:
            overload = dispatchers._Kernel(dispatcher.py_func, types, **dispatcher.targetoptions)
            kernel_of(overload, gpu)
            return overload
        except RedlabError:
            raise
        except Exception as error:  # whatever Numba's passes and a user's extensions raise
            reason = without_colours(str(error))
            raise CompileError(
                f"{dispatcher.py_func.__name__} does not compile: {reason}"
            ) from None


def _linked_ptx(library: Any, target: tuple[int, int]) -> list[str]:
    """The PTX closest to what would run: after link-time optimisation, where a launch uses it."""
    others = _Linker(cc=target, lto=False)
    for file in library._linking_files:
        suffix = Path(file if isinstance(file, str | os.PathLike) else file.name).suffix
        if suffix == ".ptx" or (suffix == ".cu" and not library._lto):
            others.add_file_guess_ext(file)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Not adding .* not optimizable at link time")
        texts = [library.get_lto_ptx(target)] if library._lto else library.get_asm_strs(target)
    linked = [bytes(code.code).decode(errors="replace") for code in others._object_codes]
    return [text.rstrip("\0") for text in (*texts, *linked)]

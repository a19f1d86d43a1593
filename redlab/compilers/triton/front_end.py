"""A @triton.jit function to a kernel, specialised as its launch would be.

Triton's code depends on its arguments: on their types, on which are multiples of 16, and on which
equal 1. So Triton's own `run` does the binding and compiling here, and is stopped before the launch.
"""

import copy
import hashlib
import linecache
import re
import weakref
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from triton.runtime.jit import JITFunction

from redlab._support.source_text import SourceText
from redlab.compilers.embedded_sources import with_python_lines
from redlab.compilers.kernel import Kernel, make_kernel
from redlab.compilers.nvidia.packages import package_folders
from redlab.compilers.target import targeting
from redlab.compilers.triton import refusals
from redlab.compilers.triton.arguments import Binder, leaves, parameters
from redlab.compilers.triton.driver import DEVICE, driverless, require_resources
from redlab.errors import LaunchError, RedlabError
from redlab.model.gpus import WARP_LANES, Gpu
from redlab.model.launch import Shape
from redlab.model.launch_arguments import Argument
from redlab.model.tensors import as_array

PASSES_STRIDES = False

_run = JITFunction.run  # Triton's own, which `hosts/triton/patches.py` replaces
_twins: weakref.WeakKeyDictionary[Any, dict[Any, Any]] = weakref.WeakKeyDictionary()
_kernels: weakref.WeakKeyDictionary[Any, Kernel] = weakref.WeakKeyDictionary()


def python_function(kernel: Any) -> Callable[..., Any] | None:
    while hasattr(kernel, "fn"):  # through @triton.autotune and @triton.heuristics
        kernel = kernel.fn
    return kernel


def bind(kernel: Any, args: Sequence[Any], shape: Shape, gpu: Gpu) -> tuple[Kernel, list[Argument]]:
    """Compile as a launch of this shape would, and turn the arguments into PTX parameters.

    The block gives `num_warps`, and the cluster `num_ctas`. `args` has the constexpr arguments too.
    """
    if type(kernel).__name__ == "InterpretedFunction":
        raise RedlabError(refusals.INTERPRETER_IS_ON)
    if not isinstance(kernel, JITFunction):
        raise RedlabError(
            "a kernel with @triton.autotune or @triton.heuristics chooses its own arguments;"
            " launch it inside checking(), or pass its .fn and give them all"
        )
    warps, odd_threads = divmod(shape.block[0], WARP_LANES)
    if odd_threads or not _is_power_of_two(warps) or shape.block[1:] != (1, 1):
        raise LaunchError(
            f"a Triton block is 32 * num_warps threads, with num_warps a power of 2, not {shape.block}"
        )
    ctas = shape.cluster_blocks
    if not _is_power_of_two(ctas) or shape.cluster not in (None, (ctas, 1, 1)):
        raise LaunchError(f"a Triton cluster is num_ctas blocks, a power of 2, not {shape.cluster}")
    for name, value in leaves("", tuple(args)):
        as_array(value, f"argument {name}")  # which refuses a CUDA tensor
    compiled, bound = specialise(kernel, args, {"num_warps": warps, "num_ctas": ctas}, gpu)
    require_resources(compiled, gpu)
    return kernel_of(compiled), parameters(compiled, list(bound.values()), shape.blocks)


def _is_power_of_two(count: int) -> bool:
    return count.bit_count() == 1


def specialise(
    function: Any, args: Sequence[Any], keywords: Mapping[str, Any], gpu: Gpu
) -> tuple[Any, dict[str, Any]]:
    """Triton's CompiledKernel for this launch, and the launch's arguments by name."""
    with driverless(), targeting(gpu), refusals.explained(function):
        twin = _twin_of(function, gpu)
        compiled = _run(twin, *args, grid=None, warmup=True, **keywords)
        return compiled, twin.device_caches[DEVICE][-1].by_name(*args, **keywords)


def _twin_of(function: Any, gpu: Gpu) -> Any:
    """A copy of a function with caches of its own, so that the original still works on a real GPU."""
    twins = _twins.setdefault(function, {})
    key = function.cache_key, gpu.architecture
    if key not in twins:
        twin = copy.copy(function)
        # Triton's disk cache ignores a kernel's file, and would give the lines of a copy elsewhere.
        file = function.fn.__code__.co_filename
        twin.hash = hashlib.sha256(f"{function.cache_key} {file!r}".encode()).hexdigest()
        *caches, binder = twin.create_binder()
        twin.device_caches = {DEVICE: (*caches, Binder(function.fn, function.params, binder))}
        twins[key] = twin
    return twins[key]


def kernel_of(compiled: Any) -> Kernel:
    if compiled not in _kernels:
        if "ptx" not in compiled.asm:
            raise RedlabError(
                f"Triton kept no PTX for {compiled.name}; unset TRITON_STORE_BINARY_ONLY"
            )
        ptx = _with_users_lines(_with_true_lines(compiled.asm["ptx"]), compiled)
        source = SourceText(f"{compiled.name}.ptx", ptx)
        kernel = make_kernel([source], compiled.name, libraries=package_folders("triton"))
        kernel.context.picks_by_gpu = True
        kernel.min_shared_bytes = compiled.metadata.shared
        kernel.is_cooperative = compiled.metadata.launch_cooperative_grid
        _kernels[compiled] = kernel
    return _kernels[compiled]


def _with_users_lines(ptx: str, compiled: Any) -> str:
    """Inductor copies a user's kernel to the end of a file of its own."""
    function = python_function(getattr(compiled.src, "fn", None))
    if function is None or not function.__module__.startswith("torch._inductor"):
        return ptx
    copy = function.__code__.co_filename
    text = "".join(linecache.getlines(copy))
    start = max(text.find("\ndef "), 0)
    only_kernel = "\n" * text.count("\n", 0, start) + text[start:]
    return with_python_lines(ptx, lambda file: only_kernel if file == copy else "")


def _with_true_lines(ptx: str) -> str:
    """Drop the `.loc` lines inside inline assembly.

    LLVM counts them onwards from the Python line that the assembly stands for, so they name other
    lines.
    """

    def without_locations(assembly: re.Match[str]) -> str:
        return re.sub(r"(?m)^[ \t]*\.loc\b.*", "", assembly[0])

    return re.sub(r"(?s)// begin inline asm.*?// end inline asm", without_locations, ptx)

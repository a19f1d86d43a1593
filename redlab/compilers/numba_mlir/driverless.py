"""Let numba-cuda-mlir compile with no driver, and with the lines and names of its source."""

import contextlib
import contextvars
import weakref
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import numba_cuda_mlir.cuda  # noqa: F401  (its other modules must be imported through this one)
from cuda.core import _program
from cuda.core._utils.version import binding_version
from numba_cuda_mlir.descriptor import MLIRDispatcher
from numba_cuda_mlir.numba_cuda.cudadrv import devices
from numba_cuda_mlir.numba_cuda.np.numpy_support import as_dtype

from redlab._support.patching import SharedPatches, replaced
from redlab.compilers.numba_cuda.driverless import variable_name
from redlab.compilers.target import target_gpu, targeting
from redlab.findings.context import ArrayName
from redlab.model.gpus import Gpu

# PTX calls a shared array static_shared_memory_7. This has the name that its source gave it.
SHARED_ARRAYS: dict[str, ArrayName] = {}

_is_ours = contextvars.ContextVar("is_our_compilation", default=False)
_twins: weakref.WeakKeyDictionary[Any, dict[int, Any]] = weakref.WeakKeyDictionary()


def twin_of(dispatcher: Any, gpu: Gpu) -> Any:
    """A second dispatcher of the function, with line information and for this GPU.

    The user's own dispatcher is left alone.
    """
    twins = _twins.setdefault(dispatcher, {})
    if gpu.architecture not in twins:
        options = dispatcher.targetoptions | {"chip": None, "shared_memory_carveout": None}
        options["lineinfo"] = not options.get("debug")  # which has lines already
        twins[gpu.architecture] = MLIRDispatcher(dispatcher.py_func, targetoptions=options)
    twins[gpu.architecture].extensions = dispatcher.extensions
    return twins[gpu.architecture]


@contextlib.contextmanager
def compiling_for(gpu: Gpu) -> Iterator[None]:
    outer = _is_ours.set(True)
    try:
        with targeting(gpu), driverless(), _naming_shared_arrays():
            yield
    finally:
        _is_ours.reset(outer)


def _replacements() -> list[tuple[Any, str, Any]]:
    get_context = devices.get_context
    compile_callee = MLIRDispatcher._compile_as_device_callee

    def context(*args: Any) -> Any:
        if not _is_ours.get():
            return get_context(*args)
        device = SimpleNamespace(compute_capability=target_gpu().compute_capability)
        return SimpleNamespace(device=device)

    def compile_with_lines(callee: Any, signature: Any, abi_name: str | None = None) -> Any:
        # Only the code that is linked in has a name. Typing needs the callee's own overloads.
        if abi_name and _is_ours.get():
            callee = twin_of(callee, target_gpu())
        return compile_callee(callee, signature, abi_name)

    def is_compiling(dispatcher: Any) -> bool:
        """Whether a dispatcher or a twin of it is compiling, which is how recursion is recognised."""
        twins = _twins.get(dispatcher, {}).values()
        return any(each._is_compiling for each in (dispatcher, *twins))

    return [
        (MLIRDispatcher, "is_compiling", property(is_compiling)),
        (devices, "get_context", context),
        # Compiling linked CUDA C++ to PTX asks the driver for its version, only to warn.
        (_program, "driver_version", binding_version),
        (MLIRDispatcher, "_compile_as_device_callee", compile_with_lines),
    ]


driverless = SharedPatches(_replacements)


@contextlib.contextmanager
def _naming_shared_arrays() -> Iterator[None]:
    from numba_cuda_mlir.lowering import cuda as lowering  # importing it asks for the device
    from numba_cuda_mlir.numba_cuda.core.compiler_lock import global_compiler_lock

    def note_array(lower: Any, target: Any, shape: Any, *args: Any) -> None:
        name = variable_name(lower.func_ir, target)
        kind = lower.get_numba_type(target.name)
        symbol = f"static_shared_memory_{lowering.shmem_id}"
        SHARED_ARRAYS[symbol] = ArrayName(name, _dtype_name(kind.dtype), tuple(shape))
        make_array(lower, target, shape, *args)

    with global_compiler_lock:
        make_array = lowering.cuda_static_shared_memory
        with replaced(lowering, "cuda_static_shared_memory", note_array):
            yield


def _dtype_name(kind: Any) -> str | None:
    try:
        return str(as_dtype(kind).str)
    except Exception:  # vector and extension types have none, and the error for that varies
        return None

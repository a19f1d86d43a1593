"""Put the emulated GPU in CuPy's way. All of CuPy's private names that redlab uses are here."""

import contextlib
import ctypes
import gc
import hashlib
import types
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import cupy
from cupy.cuda import compiler
from cupy_backends.cuda import _softlink, libs
from cupy_backends.cuda.api import runtime

from redlab._support.once import once
from redlab._support.patching import SharedPatches
from redlab.compilers.programs import images
from redlab.compilers.programs.stand_ins import DRIVER, PYTHON_RUNTIME
from redlab.compilers.programs.toolkit import require_toolkit
from redlab.errors import RedlabError
from redlab.hosts import driver_bindings
from redlab.hosts.caching_allocator import CachingAllocator
from redlab.hosts.cupy import numpy_libraries
from redlab.hosts.cupy.kernel_cache import CupyKernelCache
from redlab.hosts.native import detours
from redlab.hosts.native.own_process import load_stand_in, own_context
from redlab.hosts.native.refused_calls import lack
from redlab.model.gpus import Gpu
from redlab.runtime import sessions

_CUDA_MAJOR = 13


def _out_of_memory(size: int, total: int) -> Exception:
    return cupy.cuda.memory.OutOfMemoryError(size, _ALLOCATOR.used_bytes, total)


_ALLOCATOR = CachingAllocator(_out_of_memory)
_KERNEL_CACHE = CupyKernelCache()
_compiled_for: list[Gpu] = []


@once
def _bind_to_stand_in() -> None:
    """CuPy has CUDA's runtime linked in, and looks the driver's functions up once. So this lasts."""
    if not driver_bindings.may_displace_driver():
        raise RedlabError(
            "this machine has a real driver, which CuPy could not get back afterwards;"
            " use `redlab run` or `pytest --redlab`"
        )
    stand_in = load_stand_in(PYTHON_RUNTIME)
    functions = detours.functions_of(runtime.__file__, "PyInit_runtime")
    if runtime._getLocalRuntimeVersion() // 1000 != _CUDA_MAJOR or "cudaMalloc" not in functions:
        raise RedlabError(f"it knows only the wheel cupy-cuda{_CUDA_MAJOR}x")
    for name, address in functions.items():
        if name.startswith("cuda") and hasattr(stand_in, name):
            detours.detour(own_context().process, address, stand_in[name])

    def load(name: str, *args: Any, **keywords: Any) -> ctypes.CDLL:
        return stand_in if name == DRIVER else ctypes.CDLL(name, *args, **keywords)

    _softlink.ctypes = types.SimpleNamespace(**vars(ctypes) | {"CDLL": load})


class _Owner:
    """An array's memory is freed when this goes."""


def _allocate(size: int) -> Any:
    _forget_kernels_of_other_gpus()  # here, since the session opens after the patches
    owner = _Owner()
    address = 0
    if size:
        queue = own_context().queue(cupy.cuda.get_current_stream().ptr)
        address = _ALLOCATOR.allocate(size, queue).address
        weakref.finalize(owner, _ALLOCATOR.free, address).atexit = False
    return cupy.cuda.MemoryPointer(cupy.cuda.UnownedMemory(address, size, owner, 0), 0)


@contextlib.contextmanager
def _with_our_settings() -> Iterator[None]:
    core = cupy._core
    with contextlib.ExitStack() as undo:
        # Its pool would hide an array's bounds, and that new memory was never written.
        undo.callback(cupy.cuda.set_allocator, cupy.cuda.get_allocator())
        cupy.cuda.set_allocator(_allocate)
        # Its CUB is there only as machine code. Without it, CuPy compiles reductions of its own.
        for kind in ("routine", "reduction", "elementwise"):
            choose = getattr(core, f"set_{kind}_accelerators")
            undo.callback(choose, getattr(core, f"get_{kind}_accelerators")())
            choose([])
        undo.callback(_ALLOCATOR.forget_early_frees)
        yield


def _forget_kernels_of_other_gpus() -> None:
    if _compiled_for and _compiled_for != [sessions.current_gpu()]:
        cupy.clear_memo()
        for each in gc.get_objects():
            if issubclass(type(each), cupy.ufunc):
                each._kernel_memo.clear()
            elif issubclass(type(each), cupy.ElementwiseKernel):
                each._elementwise_kernel_memo.clear()
    _compiled_for[:] = [sessions.current_gpu()]


def _keeping_source(compile: Callable[..., Any], has_mapping: bool) -> Callable[..., Any]:
    """Make a compiler of CuPy's give PTX with lines, and note the source that those are of."""

    def run(source: str, options: Any, arch: Any, name: str, *args: Any, **keywords: Any) -> Any:
        if source:  # else CuPy is only asking for the compiler's version
            name = f"cupy_{hashlib.sha256(source.encode()).hexdigest()[:8]}.cu"
        if "code_type" in keywords:
            keywords |= {"code_type": "ptx", "separate_compilation": False}
        result = compile(source, (*options, "-lineinfo"), arch, name, *args, **keywords)
        ptx = (result[0] if has_mapping else result).rstrip(b"\0")
        _KERNEL_CACHE.latest = None
        if b"\0" not in ptx:  # else it is for link-time optimization
            _KERNEL_CACHE.latest = images.Code(ptx.decode(errors="replace"), None, name, source)
            images.remember(ptx, _KERNEL_CACHE.latest)
        return result

    return run


def _replacements() -> list[tuple[Any, str, Any]]:
    nvrtc = _keeping_source(compiler._compile_using_nvrtc_no_warning, has_mapping=True)
    nvcc = _keeping_source(compiler.compile_using_nvcc, has_mapping=False)
    return [
        (compiler, "_use_ptx", True),
        (compiler, "_get_arch", lambda: str(sessions.current_gpu().architecture)),
        (compiler, "_compile_using_nvrtc_no_warning", nvrtc),
        (compiler, "compile_using_nvcc", nvcc),
        (compiler, "_kernel_cache_backend", _KERNEL_CACHE),
        (cupy._environment, "_nvcc_path", str(require_toolkit().nvcc)),
        (cupy.cuda, "_available", True),
        (cupy.random._generator, "_random_states", {}),
        (cupy.random, "default_rng", lambda seed=None: lack("cupy.random.default_rng")),
        *((cupy.cuda.thrust, name, sort) for name, sort in numpy_libraries.THRUST.items()),
        *((libs, name, library) for name, library in numpy_libraries.LIBRARIES.items()),
    ]


_emulation = SharedPatches(_replacements, around=_with_our_settings)


def patches() -> contextlib.AbstractContextManager[None]:
    _bind_to_stand_in()
    return _emulation()

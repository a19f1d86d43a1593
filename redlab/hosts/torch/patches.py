"""Put the emulated GPU in PyTorch's way, and take it out again.

PyTorch's private names are replaced here, and in dynamo.py, inductor.py and cpp_extensions.py. Those
under `torch._C` are chosen where possible, so that a function which was imported from `torch.cuda`
before a block, or during one, does the right thing at all times.
"""

import atexit
import contextlib
import functools
import types
import warnings
import weakref
from collections.abc import Callable, Iterator
from typing import Any

import torch

from redlab._support.patching import SharedPatches
from redlab.hosts import host_addresses
from redlab.hosts.native.real_runtime import refusing_real_launches
from redlab.hosts.native.refused_calls import lack
from redlab.hosts.torch import cuda_graphs, device_queries, torch_streams
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.cpu_tensors import set_patterns
from redlab.hosts.torch.cuda_calls import ALLOCATOR
from redlab.hosts.torch.kernel_table import VIEWS, cuda_kernels
from redlab.hosts.torch.legacy_types import legacy_types
from redlab.hosts.torch.recurrent_cells import CELLS
from redlab.hosts.torch.services import SERVICES
from redlab.hosts.torch.tensor_operands import array_on_device
from redlab.hosts.torch.torch_streams import CUDA_DEVICE_TYPE
from redlab.model import tensors
from redlab.runtime import sessions

Patch = tuple[Any, str, Any]

_CUDA_VERSION = "13.0"
# They change nothing that can be seen here.
_IGNORED = """
    _cuda_init _cuda_emptyCache _host_emptyCache _cuda_sleep _cuda_ipc_collect _cuda_setMemoryFraction
    _cuda_resetAccumulatedMemoryStats _cuda_set_sync_debug_mode _cuda_clearCublasWorkspaces
    _cuda_cudaCachingAllocator_set_allocator_settings _accelerator_emptyCache
    _accelerator_resetAccumulatedStats
"""
_LACKING = {
    "_cuda_getCurrentBlasHandle": "cuBLAS",
    "_cuda_memorySnapshot": "PyTorch's memory snapshots",
    "_cuda_changeCurrentAllocator": "other allocators for PyTorch",
    "_cuda_jiterator_compile_and_launch_kernel": "PyTorch's jiterator",
}
_seeded: weakref.WeakSet[Callable[[], None]] = weakref.WeakSet()


@functools.cache
def prepared_backend() -> Any:
    """Raises a RedlabError if it cannot be built."""
    backend = load_backend()
    backend.set_services(SERVICES)
    atexit.register(backend.set_services, None)
    set_patterns(backend)
    # Autograd counts the GPUs at its first run, for good, and must not count ours.
    with torch.inference_mode(False), torch.enable_grad():
        torch.zeros((), device="cpu", requires_grad=True).backward()
    return backend


@functools.cache
def _kernels() -> dict[str, Any]:
    prefix = "aten::"
    names = [
        n.removeprefix(prefix)
        for n in torch._C._dispatch_get_all_op_names()
        if n.startswith(prefix)
    ]
    return cuda_kernels(
        names,
        lambda name, key: torch._C._dispatch_has_kernel_for_dispatch_key(prefix + name, key),
        lambda name, key: torch._C._dispatch_has_computed_kernel_for_dispatch_key(
            prefix + name, key
        ),
    )


@contextlib.contextmanager
def _in_cudas_place() -> Iterator[None]:
    backend = prepared_backend()
    has_real_gpu = backend.has_real_gpu()
    backend.open(_kernels(), VIEWS)
    cells = torch._C._dispatch_library("IMPL", "aten", "")
    try:
        with warnings.catch_warnings(action="ignore"):  # that a kernel is replaced
            for name, cell in CELLS.items():
                cells.impl(name, "AutogradCUDA", cell, False)
        with refusing_real_launches():
            yield
    finally:
        cells.reset()
        ALLOCATOR.forget_early_frees()
        # Tensors that outlive the block still work, unless a real GPU needs its place back.
        backend.close(bool(ALLOCATOR.blocks) and not has_real_gpu)


def _exchange_device(index: int) -> int:
    if index > 0:
        raise torch.AcceleratorError("CUDA error: invalid device ordinal (the checker has one GPU)")
    return 0 if index == 0 else -1


def _device_replacements() -> list[Patch]:
    backend = load_backend()
    cuda = torch.cuda
    calls: dict[str, Callable[..., Any]] = {
        "_cuda_getDeviceCount": lambda: 1,
        "_cuda_getDevice": lambda: 0,
        "_cuda_setDevice": _exchange_device,
        "_cuda_getArchFlags": lambda: f"sm_{sessions.current_gpu().architecture}",
        "_cuda_hasPrimaryContext": lambda index: True,
        "_cuda_canDeviceAccessPeer": lambda index, peer: False,
        "_cuda_getAllocatorBackend": lambda: "native",
        "_cuda_cudaCachingAllocator_is_enabled": lambda: True,
        "_cuda_get_sync_debug_mode": lambda: 0,
        "_cuda_synchronize": torch_streams.wait_for_device,
        "_cuda_getCurrentRawStream": lambda index: backend.current_stream(),
        "_cuda_getCurrentStream": lambda index: (backend.current_stream(), 0, CUDA_DEVICE_TYPE),
        "_cuda_getDefaultStream": lambda index: (0, 0, CUDA_DEVICE_TYPE),
        "_cuda_getStreamFromExternal": lambda handle, index: (handle, 0, CUDA_DEVICE_TYPE),
        "_cuda_setStream": lambda stream_id, **device: backend.set_current_stream(stream_id),
        "_cuda_memoryStats": device_queries.memory_statistics,
        "_cuda_resetPeakMemoryStats": device_queries.reset_peak,
        "_accelerator_isAllocatorInitialized": lambda: True,
        "_accelerator_getDeviceStats": device_queries.memory_statistics,
        "_accelerator_getMemoryInfo": device_queries.free_and_total_bytes,
        "_accelerator_resetPeakStats": device_queries.reset_peak,
        **dict.fromkeys(_IGNORED.split(), _succeed),
        **{name: functools.partial(_lack, feature) for name, feature in _LACKING.items()},
    }
    runtime = types.SimpleNamespace(
        cudaError=types.SimpleNamespace(success=0),
        cudaMemGetInfo=device_queries.free_and_total_bytes,
        cudaProfilerStart=lambda: 0,
        cudaProfilerStop=lambda: 0,
    )
    ranges = (
        "rangePushA rangePop rangeStartA rangeEnd markA deviceRangeStart deviceRangeEnd".split()
    )
    return [
        *((torch._C, name, function) for name, function in calls.items()),
        (torch.version, "cuda", torch.version.cuda or _CUDA_VERSION),
        (torch.backends.cudnn.m, "is_acceptable", lambda tensor: False),
        (torch.backends.cudnn.m, "version", lambda: None),
        (cuda, "_initialized", True),
        (cuda, "_cached_device_count", 1),
        (cuda, "_exchange_device", _exchange_device),
        (cuda, "_maybe_exchange_device", lambda index: _exchange_device(index)),  # Dynamo wants two
        (cuda, "_get_device_properties", device_queries.properties),
        (cuda, "_cudart", runtime),
        (cuda, "default_generators", (backend.default_generator(),)),
        (cuda.nvtx, "_nvtx", types.SimpleNamespace(**dict.fromkeys(ranges, lambda *args: 0))),
    ]


def _succeed(*args: Any, **keywords: Any) -> None:
    pass


def _lack(feature: str, *args: Any, **keywords: Any) -> None:
    lack(feature)


def _stream_replacements() -> list[Patch]:
    cuda = torch.cuda
    classes = {
        "Stream": torch_streams.TorchStream,
        "ExternalStream": torch_streams.TorchExternalStream,
        "Event": torch_streams.TorchEvent,
    }
    return [
        *((home, *pair) for home in (cuda, cuda.streams) for pair in classes.items()),
        *((home, "CUDAGraph", cuda_graphs.TorchGraph) for home in (cuda, cuda.graphs)),
        (cuda.graph, "default_capture_stream", None),
        (cuda.graphs, "_graph_pool_handle", cuda_graphs.new_pool_handle),
        (cuda.graphs, "_cuda_isCurrentStreamCapturing", _is_capturing),
    ]


def _is_capturing() -> bool:
    return torch_streams.is_capturing(load_backend().current_stream())


def _tensor_replacements() -> list[Patch]:
    run_backward = torch.autograd._engine_run_backward
    storage_base = torch._C.StorageBase

    def run_in_this_thread(*args: Any, **keywords: Any) -> Any:
        """So findings can name the line that called `backward`."""
        with torch.autograd.set_multithreading_enabled(False):
            return run_backward(*args, **keywords)

    def new_storage(kind: type, *args: Any, device: Any = None, **keywords: Any) -> Any:
        if device is None or torch.device(device).type != "cuda":
            return storage_base.__new__(kind, *args, device=device, **keywords)
        content = args[0] if args else 0
        make = torch.empty if isinstance(content, int) else torch.tensor
        return make(content, dtype=torch.uint8, device=device).untyped_storage()

    def resize_storage(storage: Any, size: int) -> Any:
        if storage.device.type != "cuda":
            return storage_base.resize_(storage, size)
        load_backend().reallocate(storage, size)
        return storage

    return [
        (torch.autograd, "_engine_run_backward", run_in_this_thread),
        (torch.UntypedStorage, "__new__", staticmethod(new_storage)),
        (torch.UntypedStorage, "resize_", resize_storage),
        (torch.Tensor, "data_ptr", _data_ptr),
        (tensors, "array_on_device", array_on_device),
    ]


def _data_ptr(tensor: Any) -> int:
    """Note whose address the program has, since it may put that in a table for a kernel."""
    address = torch._C.TensorBase.data_ptr(tensor)
    if address and type(tensor) in (torch.Tensor, torch.nn.Parameter):
        storage = tensor.untyped_storage()
        if tensor.is_cuda:
            ALLOCATOR.note_address_known(storage.data_ptr())
        elif tensor.is_cpu:
            host_addresses.note_known(storage)
    return address


def _cpu_build_replacements() -> list[Patch]:
    set_default_type = torch._C._set_default_tensor_type

    def set_default_unless_cuda(kind: Any) -> None:
        if getattr(kind, "is_cuda", False) is True:
            lack("set_default_tensor_type on PyTorch's CPU build; use set_default_device")
        set_default_type(kind)

    return [
        (torch.backends.cuda, "is_built", lambda: True),
        # Inductor imports these two if CUDA is built.
        (torch._C, "_cuda_CUDAAllocator_AllocatorState", object),
        (torch._C, "_set_cached_tensors_enabled", _succeed),
        (torch._C, "_set_default_tensor_type", set_default_unless_cuda),
        *((torch.cuda, name, kind) for name, kind in legacy_types().items()),
    ]


def _replacements() -> list[Patch]:
    return [
        *_device_replacements(),
        *_stream_replacements(),
        *_tensor_replacements(),
        *(() if torch._C._has_cuda else _cpu_build_replacements()),
    ]


_emulation = SharedPatches(_replacements, around=_in_cudas_place)


@contextlib.contextmanager
def patches() -> Iterator[None]:
    prepared_backend()
    with _emulation():
        _take_earlier_seed()
        yield


def _take_earlier_seed() -> None:
    """Without a GPU, `manual_seed` leaves a call for when there is one."""
    for call, _ in filter(None, torch.cuda._lazy_seed_tracker.get_calls()):
        if call not in _seeded:
            _seeded.add(call)
            call()

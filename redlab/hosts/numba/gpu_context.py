"""The GPU that Numba sees: its attributes, its context, and the driver's remaining calls."""

import contextlib
import functools
from typing import Any

from numba.cuda.cudadrv import devices, driver

from redlab.compilers.numba_cuda.callbacks import tear_down_all
from redlab.errors import RedlabError
from redlab.hosts.attributes import attributes_of
from redlab.hosts.emulated import DEVICE
from redlab.hosts.numba import stream_calls
from redlab.hosts.numba.memory_manager import MemoryManager
from redlab.model.gpus import Gpu
from redlab.runtime import sessions


def _nothing(*args: Any) -> None:
    pass


def _refuse(owner: Any, name: str) -> Any:
    """Stand in for each call that we lack, since a real driver knows nothing of our memory."""
    if not name.startswith("cu"):
        raise AttributeError(name)

    def call(*args: Any) -> None:
        raise RedlabError(f"the checker's GPU does not support the driver's call {name}")

    return call


class _Device(driver.Device):
    def __init__(self, gpu: Gpu) -> None:
        self.gpu = gpu
        self._attributes = attributes_of(gpu)
        self.id = 0
        self.name = "redlab lock-step checker"
        self.compute_capability = gpu.compute_capability
        self.uuid = "GPU-00000000-0000-0000-0000-000000000000"
        self.primary_context = _Context(self)

    def __getattr__(self, name: str) -> int:
        if not hasattr(driver.binding.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}"):
            raise AttributeError(f"a device has no attribute {name}")
        if name not in self._attributes:
            raise RedlabError(f"redlab does not know the attribute {name} of the {self.gpu.name}")
        return self._attributes[name]

    def reset(self) -> None:
        self.primary_context.reset()

    release_primary_context = _nothing


class _Context(driver.Context):
    def __init__(self, device: _Device) -> None:
        self.device = device
        self.handle = driver.binding.CUcontext(1)
        self.memory_manager = MemoryManager(context=self)
        self.deallocations = driver._PendingDeallocs(device.gpu.memory_bytes)
        self.allocations: dict[Any, Any] = {}
        self.modules: dict[Any, Any] = {}
        self.extras: dict[str, Any] = {}

    push = _nothing
    pop = _nothing
    create_stream = staticmethod(stream_calls.create_stream)
    create_event = staticmethod(stream_calls.create_event)

    def reset(self) -> None:
        tear_down_all()
        DEVICE.reset()
        self.extras.clear()  # what libraries keep here refers to memory that now goes
        self.memory_manager.reset()

    def can_access_peer(self, peer_device: Any) -> bool:
        return False

    def create_module_image(self, *args: Any, **callbacks: Any) -> None:
        raise RedlabError(
            "the checker's GPU loads no modules; use redlab.load_ptx and redlab.check"
        )

    def get_active_blocks_per_multiprocessor(
        self, func: Any, blocksize: int, memsize: int, flags: Any = None
    ) -> int:
        return func.active_blocks(blocksize, memsize)

    def get_max_potential_block_size(
        self, func: Any, b2d_func: Any, memsize: int, blocksizelimit: int, flags: Any = None
    ) -> tuple[int, int]:
        return func.potential_block_size(b2d_func, memsize, blocksizelimit)


@functools.cache
def _managed_device(gpu: Gpu) -> Any:
    return devices._DeviceContextManager(_Device(gpu))


def _current() -> Any:
    return _managed_device(sessions.current_gpu())


def _get_device(number: int | None = 0) -> _Device:
    return [_current()._device][number or 0]


def _get_attribute(code: Any, device: Any) -> int:
    name = driver.binding.CUdevice_attribute(code).name
    return getattr(_get_device(int(device)), name.removeprefix("CU_DEVICE_ATTRIBUTE_"))


def device_replacements() -> list[tuple[Any, str, Any]]:
    calls: dict[str, Any] = {
        "cuCtxGetCurrent": lambda: _get_device().primary_context.handle,
        "cuCtxGetDevice": lambda: 0,
        "cuMemGetInfo": lambda: _get_device().primary_context.get_memory_info(),
        "cuProfilerStart": _nothing,
        "cuProfilerStop": _nothing,
        "cuDriverGetVersion": lambda: driver.binding.CUDA_VERSION,
        "cuDeviceGetAttribute": _get_attribute,
        "cuDeviceGetCount": lambda: 1,
        "get_device": _get_device,
    }
    runtime = devices._runtime
    return [
        *((driver.driver, name, function) for name, function in calls.items()),
        (driver.Driver, "__getattr__", _refuse),
        (runtime, "ensure_context", contextlib.nullcontext),
        (runtime, "get_or_create_context", lambda number: _get_device(number).primary_context),
        (runtime, "reset", lambda: _get_device().reset()),
        (devices._DeviceList, "lst", property(lambda _: [_current()])),
        (devices._DeviceList, "current", property(lambda _: _current())),
    ]

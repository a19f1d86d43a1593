"""Numba's memory manager, and the driver's calls that copy and fill."""

import contextlib
import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba.cuda.cudadrv import driver

from redlab.errors import RedlabError
from redlab.hosts.emulated import DEVICE
from redlab.hosts.numba import copies
from redlab.hosts.numba.stream_calls import stream_of
from redlab.hosts.numba.watched_arrays import next_dtype
from redlab.model.arrays import Array
from redlab.model.global_memory import Allocation, host_bytes
from redlab.model.unwritten import BYTE
from redlab.runtime.boxes import Waiting

_Pointer = driver.binding.CUdeviceptr


class MemoryManager(driver.HostOnlyCUDAMemoryManager):
    """Allocates from the emulated device. Memory is freed when dropped, except in `defer_cleanup`.

    Numba's own manager frees through the driver, which may no longer be ours by then.
    """

    interface_version = 1

    def __init__(self, context: Any) -> None:
        super().__init__(context=context)
        self._held_back: list[Allocation] = []

    def initialize(self) -> None:
        pass

    def reset(self) -> None:
        while self.allocations:  # the last reference to each, so this frees it
            self.allocations.popitem()

    def get_memory_info(self) -> Any:
        total = self.context.device.gpu.memory_bytes
        return driver.MemoryInfo(free=total - DEVICE.memory.used_bytes, total=total)

    def memalloc(self, size: int) -> Any:
        if size > self.get_memory_info().free:
            code = driver.binding.CUresult.CUDA_ERROR_OUT_OF_MEMORY
            raise driver.CudaAPIError(code, f"the GPU has no room for {size:,} bytes")
        allocation = DEVICE.allocate(size)
        return self._own(driver.AutoFreePointer, _Pointer(allocation.address), allocation)

    def memallocmanaged(self, size: int, attach_global: bool) -> Any:
        allocation = DEVICE.allocate_on_host(
            size, next_dtype.get(), is_mapped=True, is_managed=True
        )
        return self._own(driver.ManagedMemory, _Pointer(allocation.address), allocation)

    def memhostalloc(
        self, size: int, mapped: bool = False, portable: bool = False, wc: bool = False
    ) -> Any:
        allocation = DEVICE.allocate_on_host(size, next_dtype.get(), is_mapped=mapped)
        return self._pinned(allocation, None, mapped)

    def mempin(self, owner: Any, pointer: int, size: int, mapped: bool = False) -> Any:
        return self._pinned(DEVICE.pin(host_bytes(pointer, size), is_mapped=mapped), owner, mapped)

    def get_ipc_handle(self, memory: Any) -> Any:
        raise RedlabError("the checker's GPU belongs to one process, so it gives no IPC handles")

    @contextlib.contextmanager
    def defer_cleanup(self) -> Iterator[None]:
        try:
            with self.deallocations.disable():
                yield
        finally:
            while self._held_back and not self.deallocations.is_disabled:
                DEVICE.free(self._held_back.pop())

    def _pinned(self, allocation: Allocation, owner: Any, is_mapped: bool) -> Any:
        if is_mapped:
            return self._own(driver.MappedMemory, allocation.address, allocation, owner)
        finalizer = self._finalizer(allocation, owner)
        return driver.PinnedMemory(
            self.context, allocation.address, allocation.size, owner, finalizer
        )

    def _own(self, kind: Any, pointer: Any, allocation: Allocation, owner: Any = None) -> Any:
        memory = kind(
            self.context, pointer, allocation.size, owner, self._finalizer(allocation, owner)
        )
        self.allocations[id(allocation)] = memory
        owned = memory.own()
        owned._depends_ = [allocation]  # a NumPy array over it may outlive a reset of the context
        return owned

    def _finalizer(self, allocation: Allocation, owner: Any) -> Callable[[], None]:
        def finalize() -> None:
            self.allocations.pop(id(allocation), None)
            if owner is not None:  # the program's own array, which this closure keeps alive
                DEVICE.unpin(allocation)
            elif self.deallocations.is_disabled:
                self._held_back.append(allocation)
            else:
                DEVICE.free(allocation)

        return finalize


def device_view(pointer: int, shape: Any, strides: Any, dtype: np.dtype) -> Array:
    """A NumPy array over the bytes of a device array."""
    if math.prod(shape) == 0:
        return np.empty(shape, dtype)
    allocation, offset = DEVICE.memory.locate(pointer, dtype.itemsize)
    try:
        return np.ndarray(shape, dtype, allocation.data, offset, strides)
    except (TypeError, ValueError):
        raise RedlabError(f"a device array of shape {shape} reaches past its allocation") from None


def _call(work: Callable[..., None], **more: Any) -> Callable[..., None]:
    """A driver's call that takes a target, a source or a value, a size, and maybe a stream."""

    def call(target: Any, source: Any, size: int, stream: Any = 0) -> None:
        if size:
            work(int(target), int(source), size, stream_of(stream), **more)

    return call


def _device_to_host(dst: Any, src: Any, size: int, stream: Any = 0) -> None:
    """Numba's copy to the host. Unlike the driver's call it knows the array's type and gaps."""
    source = driver.device_pointer(src)
    like = None
    if getattr(src, "alloc_size", None) == size:
        like = device_view(source, src.shape, src.strides, src.dtype)
    dtype = getattr(dst, "dtype", BYTE) if like is None else like.dtype
    waiting = Waiting.ASYNCHRONOUS if stream else Waiting.BLOCKING
    copy = _call(copies.copy_to_host, waiting=waiting, like=like, dtype=dtype)
    copy(driver.host_pointer(dst), source, size, stream)


def _address_range(pointer: Any) -> tuple[int, int]:
    allocation, _ = DEVICE.memory.locate(int(pointer), 1)
    return allocation.address, allocation.size


def _device_pointer(attribute: Any, pointer: Any) -> Any:
    if attribute != driver.binding.CUpointer_attribute.CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        raise RedlabError(f"the checker's GPU does not know a pointer's {attribute!r}")
    DEVICE.memory.locate(int(pointer), 1)
    return _Pointer(int(pointer))


def memory_replacements() -> list[tuple[Any, str, Any]]:
    calls = {
        "cuMemcpyHtoD": _call(copies.copy_to_device, waiting=Waiting.BLOCKING),
        "cuMemcpyDtoH": _call(copies.copy_to_host, waiting=Waiting.BLOCKING),
        "cuMemcpyDtoD": _call(copies.copy_on_device),
        "cuMemsetD8": _call(copies.fill, waiting=Waiting.BLOCKING),
        "cuMemcpyHtoDAsync": _call(copies.copy_to_device),
        "cuMemcpyDtoHAsync": _call(copies.copy_to_host),
        "cuMemcpyDtoDAsync": _call(copies.copy_on_device),
        "cuMemsetD8Async": _call(copies.fill),
        "cuMemGetAddressRange": _address_range,
        "cuMemHostGetDevicePointer": lambda pointer, flags: _Pointer(int(pointer)),
        "cuPointerGetAttribute": _device_pointer,
    }
    return [
        *((driver.driver, name, function) for name, function in calls.items()),
        (driver, "device_to_host", _device_to_host),
    ]

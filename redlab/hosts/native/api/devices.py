"""The one device: what it is, its limits, and the errors of its runtime."""

import functools

from redlab.hosts.attributes import attributes_of
from redlab.hosts.native import headers, queues, stream_work
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context, Limits
from redlab.hosts.native.handles import CudaEvent, Queue
from redlab.hosts.native.status_codes import CallRefusal, Status, require
from redlab.model.gpus import Gpu
from redlab.model.options import MAX_STACK_BYTES
from redlab.runtime import sessions

_STACK, _PRINTF_BUFFER, _HEAP = range(3)
_LIMITS = range(7)  # the others tune caches and launches from the device
_UUID = b"redlab's own GPU"
# The fields of cudaDeviceProp whose attributes have other names
_FIELDS = {
    "major": "COMPUTE_CAPABILITY_MAJOR",
    "minor": "COMPUTE_CAPABILITY_MINOR",
    "sharedMemPerBlock": "MAX_SHARED_MEMORY_PER_BLOCK",
    "sharedMemPerBlockOptin": "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
    "sharedMemPerMultiprocessor": "MAX_SHARED_MEMORY_PER_MULTIPROCESSOR",
    "reservedSharedMemPerBlock": "RESERVED_SHARED_MEMORY_PER_BLOCK",
    "regsPerBlock": "MAX_REGISTERS_PER_BLOCK",
    "regsPerMultiprocessor": "MAX_REGISTERS_PER_MULTIPROCESSOR",
    "memPitch": "MAX_PITCH",
    "totalConstMem": "TOTAL_CONSTANT_MEMORY",
    "memoryBusWidth": "GLOBAL_MEMORY_BUS_WIDTH",
    "persistingL2CacheMaxSize": "MAX_PERSISTING_L2_CACHE_SIZE",
    "accessPolicyMaxWindowSize": "MAX_ACCESS_POLICY_WINDOW_SIZE",
}


@functools.cache
def _attributes(gpu: Gpu) -> dict[str, int]:
    """Whatever is left out is 0, which says that the feature is absent, as textures are."""
    return attributes_of(gpu) | {
        "MEMORY_POOLS_SUPPORTED": 1,
        "HOST_MEMORY_POOLS_SUPPORTED": 1,
        "VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED": 1,
        "MAX_PERSISTING_L2_CACHE_SIZE": gpu.l2_bytes * 5 // 8,
        "MAX_ACCESS_POLICY_WINDOW_SIZE": 128 << 20,
        "HOST_NUMA_ID": -1,
    }


def require_device(number: int) -> None:
    require(number == 0, f"there is no device {number}; the checker has one", Status.INVALID_DEVICE)


@serves("cudaGetDeviceCount cuDeviceGetCount")
def count_devices(context: Context, count: int) -> None:
    context.process.put("i", count, 1)


@serves("cudaGetDevice cudaChooseDevice cuDeviceGetByPCIBusId cudaDeviceGetByPCIBusId")
def current_device(context: Context, device: int) -> None:
    context.process.put("i", device, 0)


@serves("cuDeviceGet")
def device_by_number(context: Context, device: int, number: Int) -> None:
    require_device(number)
    context.process.put("i", device, 0)


@serves("cudaSetDevice cudaInitDevice")
def choose_device(context: Context, number: Int) -> None:
    require_device(number)


@serves("cudaRuntimeGetVersion *DriverGetVersion", always=True)
def version(context: Context, target: int) -> None:
    context.process.put("i", target, headers.toolkit_version())


@serves("*DeviceGetAttribute")
def device_attribute(context: Context, target: int, attribute: Int, device: Int) -> None:
    require_device(device)
    name = headers.enumerators("CU_DEVICE_ATTRIBUTE_").get(attribute)  # the runtime's numbers too
    if name is None:
        raise CallRefusal(Status.INVALID_VALUE)
    context.process.put("i", target, _attributes(sessions.current_gpu()).get(name, 0))


@serves("cudaGetDeviceProperties")
def device_properties(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.write(target, _properties(sessions.current_gpu()))


@functools.cache
def _properties(gpu: Gpu) -> bytes:
    attributes = _attributes(gpu)
    by_letters = {name.replace("_", ""): value for name, value in attributes.items()}
    kind = headers.device_properties()
    properties = kind(name=_name(gpu), uuid=_UUID, totalGlobalMem=gpu.memory_bytes)
    for name, *_ in kind._fields_:
        if value := attributes[_FIELDS[name]] if name in _FIELDS else by_letters.get(name.upper()):
            setattr(properties, name, value)
    properties.maxThreadsDim[:] = gpu.max_block
    properties.maxGridSize[:] = gpu.max_grid
    return bytes(properties)


def _name(gpu: Gpu) -> bytes:
    return f"redlab {gpu.name}".encode()


@serves("cuDeviceGetName")
def device_name(context: Context, target: int, room: Int, device: Int) -> None:
    require_device(device)
    require(room > 0, "the name has no room")
    context.process.write(target, _name(sessions.current_gpu())[: room - 1] + b"\0")


@serves("*DeviceGetPCIBusId")
def bus_id(context: Context, target: int, room: Int, device: Int) -> None:
    require_device(device)
    require(room > 0, "the id has no room")
    context.process.write(target, b"0000:01:00.0"[: room - 1] + b"\0")


@serves("cuDeviceGetUuid")
def device_uuid(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.write(target, _UUID)


@serves("cuDeviceComputeCapability")
def compute_capability(context: Context, major: int, minor: int, device: Int) -> None:
    require_device(device)
    for target, number in zip(
        (major, minor), sessions.current_gpu().compute_capability, strict=True
    ):
        context.process.put("i", target, number)


@serves("cuDeviceTotalMem")
def total_memory(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.put("Q", target, sessions.current_gpu().memory_bytes)


@serves("*DeviceCanAccessPeer")
def can_access_peer(context: Context, target: int, device: Int, peer: Int) -> None:
    require_device(device)
    require_device(peer)
    context.process.put("i", target, 0)


@serves("cudaDeviceSetLimit cuCtxSetLimit")
def set_limit(context: Context, limit: Int, value: int) -> None:
    require(limit in _LIMITS, f"there is no limit {limit}", Status.UNSUPPORTED_LIMIT)
    require(limit != _STACK or value <= MAX_STACK_BYTES, "a thread's stack has at most 512 KiB")
    context.limits.by_number[limit] = value
    if limit == _HEAP:
        context.memory.heap_limit = value


@serves("cudaDeviceGetLimit cuCtxGetLimit")
def get_limit(context: Context, target: int, limit: Int) -> None:
    require(limit in _LIMITS, f"there is no limit {limit}", Status.UNSUPPORTED_LIMIT)
    options = sessions.options_for(sessions.require_receivers())
    defaults = {_STACK: options.stack_bytes, _PRINTF_BUFFER: 1 << 20, _HEAP: options.gpu.heap_bytes}
    context.process.put("Q", target, (defaults | context.limits.by_number).get(limit, 0))


@serves("cudaSetDeviceFlags cuCtxSetFlags")
def set_flags(context: Context, flags: UInt) -> None:
    context.limits.flags = flags


@serves("cudaGetDeviceFlags cuCtxGetFlags")
def get_flags(context: Context, target: int) -> None:
    context.process.put("I", target, context.limits.flags)


@serves(
    "cudaDeviceSetCacheConfig cuCtxSetCacheConfig cudaDeviceSetSharedMemConfig cuCtxSetSharedMemConfig"
    " *CtxResetPersistingL2Cache *ProfilerStart *ProfilerStop *DeviceGraphMemTrim"
    " cuPointerSetAttribute"
)
def take_hint(context: Context) -> None:
    """These change nothing but speed, or what a profiler records."""


@serves("cudaDeviceGetCacheConfig cuCtxGetCacheConfig cudaDeviceGetSharedMemConfig")
def no_preference(context: Context, target: int) -> None:
    context.process.put("i", target, 0)


@serves("cudaDeviceSynchronize cuCtxSynchronize", needs_context=True)
def synchronize(context: Context) -> None:
    queues.wait_for_device(context)


@serves("cudaDeviceReset cuDevicePrimaryCtxReset", always=True)
def reset(context: Context) -> None:
    context.failure = 0
    context.is_failure_seen = False
    context.hung = None
    context.thread.last_error = 0
    context.captures.clear()
    queues.wait_for_device(context)
    for allocation in context.memory.allocations:
        if not allocation.is_variable:
            stream_work.free(context, allocation)
    for module in context.registry.modules:
        module.loaded.reset()
    for thing in (*context.kept(Queue), *context.kept(CudaEvent)):
        context.drop(thing)
    context.limits = Limits()
    context.memory.heap_limit = None


@serves("cudaPeekAtLastError", always=True)
def peek_at_error(context: Context) -> int:
    for refused in context.thread.unseen:
        refused.is_loss = False
    context.thread.unseen.clear()
    return context.failure if context.is_failure_seen else context.thread.last_error


@serves("cudaGetLastError", always=True)
def take_error(context: Context) -> int:
    status = peek_at_error(context)
    context.thread.last_error = 0
    return status


@serves("cudaGetErrorName", always=True)
def error_name(context: Context, status: Int) -> int:
    return context.process.lasting(headers.runtime_error_name(status).encode())


@serves("cudaGetErrorString", always=True)
def error_string(context: Context, status: Int) -> int:
    return context.process.lasting(headers.error_string(status).encode())


@serves("cuGetErrorName", always=True)
def driver_error_name(context: Context, status: Int, target: int) -> int:
    return _put_error_text(context, target, headers.driver_error_name(status))


@serves("cuGetErrorString", always=True)
def driver_error_string(context: Context, status: Int, target: int) -> int:
    return _put_error_text(
        context, target, headers.driver_error_name(status) and headers.error_string(status)
    )


def _put_error_text(context: Context, target: int, text: str | None) -> int:
    context.process.put("Q", target, context.process.lasting(text.encode()) if text else 0)
    return Status.SUCCESS if text else Status.INVALID_VALUE

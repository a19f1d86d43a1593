"""The functions that MLIR's gpu dialect is lowered to. Each stands for the driver's call of the same kind."""

import math

from redlab.hosts.native import launches, queues
from redlab.hosts.native.api import allocation, launch_calls, memcpy, module_calls, stream_calls
from redlab.hosts.native.api.devices import choose_device
from redlab.hosts.native.call_table import UInt, serves, unsigned
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import CudaEvent, Queue
from redlab.hosts.native.registry import CodeModule
from redlab.hosts.native.status_codes import CallRefusal, Status, require

_EITHER_WAY = 4  # a cudaMemcpyKind

serves("mgpuModuleUnload", always=True)(module_calls.unload)
serves("mgpuStreamDestroy")(stream_calls.destroy)
serves("mgpuStreamSynchronize")(stream_calls.synchronize)
serves("mgpuEventDestroy")(stream_calls.destroy_event)
serves("mgpuEventSynchronize")(stream_calls.await_event)
serves("mgpuEventRecord")(stream_calls.record)
serves("mgpuMemFree")(allocation.free)
serves("mgpuMemHostUnregister")(allocation.unregister)
serves("mgpuSetDefaultDevice")(choose_device)


@serves("mgpuModuleLoad mgpuModuleLoadJIT", is_work=True)
def load(context: Context, image: int) -> int:
    return context.keep(context.registry.load(context.registry.code_at(image))).handle


@serves("mgpuModuleGetFunction", is_work=True)
def get_function(context: Context, module: CodeModule, name: int) -> int:
    entry = context.process.string(name)
    if (function := module.function(entry)) is None:
        raise CallRefusal(Status.NOT_FOUND, f"the module has no kernel {entry}")
    return context.keep(function).handle


@serves("mgpuLaunchKernel", is_work=True)
def launch(context: Context, handle: int, *words: int) -> None:
    _launch(context, handle, words, None)


@serves("mgpuLaunchClusterKernel", is_work=True)
def launch_in_clusters(
    context: Context, handle: int, x: UInt, y: UInt, z: UInt, *words: int
) -> None:
    _launch(context, handle, words, (x, y, z))


def _launch(context: Context, handle: int, words: tuple[int, ...], cluster: object) -> None:
    gx, gy, gz, bx, by, bz, shared_bytes = map(unsigned, words[:7])
    if shared_bytes:  # MLIR's runtime opts in to as much as a launch asks for
        function = launches.function_at(context, handle)
        function.settings[launches.MAX_DYNAMIC_SHARED] = shared_bytes
    launch_calls.start(
        context, handle, (gx, gy, gz), (bx, by, bz), shared_bytes, *words[7:10], cluster=cluster
    )


@serves("mgpuStreamCreate")
def create_stream(context: Context) -> int:
    return context.keep(context.new_queue(is_blocking=False)).handle


@serves("mgpuStreamWaitEvent")
def wait_for_event(context: Context, queue: Queue, event: CudaEvent) -> None:
    stream_calls.wait_for_event(context, queue, event, 0)


@serves("mgpuEventCreate")
def create_event(context: Context) -> int:
    return context.keep(CudaEvent(has_timing=False)).handle


@serves("mgpuMemAlloc")
def allocate(context: Context, size: int, stream: int, is_shared: int) -> int:
    if is_shared & 1:
        return allocation.new_shared(context, size, is_managed=True)
    return allocation.new_on_device(context, size)


@serves("mgpuMemcpy", is_work=True)
def copy(context: Context, target: int, source: int, size: int, queue: Queue) -> None:
    queues.submit(context, queue, memcpy.copy(context, target, source, size, _EITHER_WAY))


@serves("mgpuMemset32", is_work=True)
def fill_words(context: Context, address: int, value: UInt, count: int, queue: Queue) -> None:
    queues.submit(context, queue, memcpy.filling(address, value, 4, count))


@serves("mgpuMemset16", is_work=True)
def fill_halves(context: Context, address: int, value: UInt, count: int, queue: Queue) -> None:
    queues.submit(context, queue, memcpy.filling(address, value, 2, count))


@serves("mgpuMemHostRegister")
def register(context: Context, address: int, size: int) -> None:
    # Programs free registered memory without unregistering it, and then get the same address again.
    while stale := context.memory.pinned_within(address, size):
        require(not stale.owns_pages, "the memory is pinned already", Status.ALREADY_REGISTERED)
        allocation.unregister(context, stale.address)
    allocation.register(context, address, size)


def _memref(context: Context, rank: int, descriptor: int, element_bytes: int) -> tuple[int, int]:
    """The address and the size of a dense memref's elements."""
    _, data, offset, *sizes = context.process.words(descriptor, 3 + rank)
    return data + offset * element_bytes, math.prod(sizes) * element_bytes


@serves("mgpuMemHostRegisterMemRef")
def register_memref(context: Context, rank: int, descriptor: int, element_bytes: int) -> None:
    register(context, *_memref(context, rank, descriptor, element_bytes))


@serves("mgpuMemHostUnregisterMemRef")
def unregister_memref(context: Context, rank: int, descriptor: int, element_bytes: int) -> None:
    allocation.unregister(context, _memref(context, rank, descriptor, element_bytes)[0])

"""Device, pinned, managed and registered memory."""

from redlab.hosts.native import program_pointers, queues, stream_work
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Queue
from redlab.hosts.native.status_codes import CallRefusal, Status, require
from redlab.ir.layout import round_up
from redlab.model.global_memory import Allocation
from redlab.runtime import sessions

_PITCH_UNIT = 512
_UNREGISTERED, _HOST, _DEVICE, _MANAGED = range(4)  # of cudaMemoryType


def free_bytes(context: Context) -> int:
    return max(sessions.current_gpu().memory_bytes - context.memory.used_bytes, 0)


def require_room(context: Context, size: int) -> None:
    require(
        size <= free_bytes(context), f"the GPU has no room for {size:,} bytes", Status.OUT_OF_MEMORY
    )


def new_on_device(context: Context, size: int) -> int:
    queues.require_safe_in_capture(context)
    require_room(context, size)
    if size == 0:
        return 0
    allocation = program_pointers.name_after_line(context.device.allocate(size))
    if context.thread.mapped_at == allocation.made_at and context.thread.mapped.get(size):
        allocation.origin = context.thread.mapped[size].pop()
    return allocation.address


def new_shared(context: Context, size: int, is_managed: bool) -> int:
    queues.require_safe_in_capture(context)
    most = sessions.current_gpu().memory_bytes
    require(size <= most, f"there is no room for {size:,} bytes", Status.OUT_OF_MEMORY)
    if size == 0:
        return 0
    return program_pointers.name_after_line(
        context.process.allocate_shared(size, is_managed)
    ).address


@serves("cudaMalloc cuMemAlloc", needs_context=True)
def allocate(context: Context, target: int, size: int) -> None:
    require(size or not context.thread.is_driver_call, "its size is 0")
    context.process.put("Q", target, 0)
    context.process.put("Q", target, new_on_device(context, size))


@serves("cudaMallocPitch cuMemAllocPitch", needs_context=True)
def allocate_pitched(context: Context, target: int, pitch: int, width: int, height: int) -> None:
    row = round_up(width, _PITCH_UNIT)
    context.process.put("Q", target, new_on_device(context, row * height))
    context.process.put("Q", pitch, row)


@serves("cudaMalloc3D")
def allocate_volume(
    context: Context,
    target: int,
    _1: int,
    _2: int,
    _3: int,
    _4: int,
    _5: int,
    width: int,
    height: int,
    depth: int,
) -> None:
    """The extent is a struct, so it is passed on the stack, after five unused registers."""
    row = round_up(width, _PITCH_UNIT)
    context.process.put(
        "4Q", target, new_on_device(context, row * height * depth), row, width, height
    )


@serves("cudaMallocHost cudaHostAlloc cuMemAllocHost cuMemHostAlloc", needs_context=True)
def allocate_pinned(context: Context, target: int, size: int) -> None:
    context.process.put("Q", target, new_shared(context, size, is_managed=False))


@serves("cudaMallocManaged cuMemAllocManaged", needs_context=True)
def allocate_managed(context: Context, target: int, size: int) -> None:
    context.process.put("Q", target, new_shared(context, size, is_managed=True))


@serves("cudaFree cuMemFree")
def free(context: Context, address: int) -> None:
    _free(context, address, is_pinned=False)


@serves("cudaFreeHost cuMemFreeHost")
def free_pinned(context: Context, address: int) -> None:
    _free(context, address, is_pinned=True)


def _free(context: Context, address: int, is_pinned: bool) -> None:
    if address == 0:
        return
    queues.require_safe_in_capture(context)
    allocation = program_pointers.allocation_to_free(context, address, is_pinned)
    if allocation in context.pools:  # freeing memory from a pool waits for nothing
        context.device.host_frees(allocation)
    else:
        queues.wait_for(context, context.device.position(None))
    stream_work.free(context, allocation)


@serves("cudaHostRegister cuMemHostRegister", needs_context=True)
def register(context: Context, address: int, size: int) -> None:
    queues.require_safe_in_capture(context)
    require(address and size, "the pointer or the size is 0")
    is_taken = context.memory.pinned_within(address, size)
    require(not is_taken, "the memory is pinned already", Status.ALREADY_REGISTERED)
    for end in (address, address + size - 1):
        context.process.read(end, 1)
    allocation = context.process.register(address, size)
    program_pointers.name_after_line(allocation)


@serves("cudaHostUnregister cuMemHostUnregister")
def unregister(context: Context, address: int) -> None:
    allocation = context.memory.pinned(address, 1)
    if allocation is None or allocation.address != address or allocation.owns_pages:
        raise CallRefusal(Status.NOT_REGISTERED, f"{address:#x} has not been registered")
    queues.wait_for(context, context.device.position(None))
    context.device.unpin(allocation)


@serves("cudaHostGetDevicePointer cuMemHostGetDevicePointer")
def device_pointer(context: Context, target: int, address: int) -> None:
    require(context.memory.pinned(address, 1), f"{address:#x} is not pinned")
    context.process.put("Q", target, address)


@serves("cudaHostGetFlags cuMemHostGetFlags")
def pinned_flags(context: Context, target: int, address: int) -> None:
    require(context.memory.pinned(address, 1), f"{address:#x} is not pinned")
    context.process.put("I", target, 2)  # mapped, as all pinned memory is


@serves("*MemGetInfo")
def memory_info(context: Context, free: int, total: int) -> None:
    context.process.put_if_wanted("Q", free, free_bytes(context))
    context.process.put_if_wanted("Q", total, sessions.current_gpu().memory_bytes)


@serves("*MemAdvise")
def advise(context: Context, address: int, size: int) -> None:
    _require_managed(context, address, size)


@serves("*MemPrefetchAsync")
def prefetch(
    context: Context, address: int, size: int, location: int, flags: UInt, queue: Queue
) -> None:
    _require_managed(context, address, size)


@serves("*StreamAttachMemAsync")
def attach(context: Context, queue: Queue, address: int, size: int) -> None:
    _require_managed(context, address, size)


def _require_managed(context: Context, address: int, size: int) -> None:
    allocation = context.memory.pinned(address, size)
    require(
        allocation and allocation.is_managed,
        f"{size:,} bytes at {address:#x} are not managed memory",
    )


def _holder_of(context: Context, address: int) -> Allocation | None:
    view = context.memory.near(address)
    return view.allocation if view and 0 <= address - view.address < view.size else None


def _type_of(allocation: Allocation | None) -> int:
    if allocation is None:
        return _UNREGISTERED
    if allocation.is_managed:
        return _MANAGED
    return _HOST if allocation.is_on_host else _DEVICE


@serves("cudaPointerGetAttributes")
def describe_pointer(context: Context, target: int, address: int) -> None:
    kind = _type_of(_holder_of(context, address))
    device = -2 if kind == _UNREGISTERED else 0
    on_device = 0 if kind == _UNREGISTERED else address
    context.process.put("iiQQ", target, kind, device, on_device, 0 if kind == _DEVICE else address)


def _pointer_attribute(context: Context, number: int, address: int) -> tuple[str, int]:
    """The layout and the value of a CUpointer_attribute. Of an unknown pointer it is 0."""
    allocation = _holder_of(context, address)
    start, size = (allocation.address, allocation.size) if allocation else (0, 0)
    kind = _type_of(allocation)
    attributes = {
        1: ("Q", context.primary.handle),
        2: ("I", min(kind, _DEVICE)),
        3: ("Q", address),
        4: ("Q", address if kind != _DEVICE else 0),
        7: ("Q", start),
        8: ("I", kind == _MANAGED),
        9: ("i", 0),
        11: ("Q", start),
        12: ("Q", size),
        13: ("I", 1),
    }
    if number not in attributes:
        raise CallRefusal(
            Status.NOT_SUPPORTED, f"the checker does not know a pointer's attribute {number}"
        )
    layout, value = attributes[number]
    return layout, value if allocation else 0


@serves("cuPointerGetAttribute")
def pointer_attribute(context: Context, target: int, number: Int, address: int) -> None:
    if _holder_of(context, address) is None:  # which is how libraries tell the host's pointers
        raise CallRefusal(Status.INVALID_VALUE)
    layout, value = _pointer_attribute(context, number, address)
    context.process.put(layout, target, value)


@serves("cuPointerGetAttributes")
def pointer_attributes(
    context: Context, count: UInt, numbers: int, targets: int, address: int
) -> None:
    process = context.process
    for number, target in zip(
        process.get(f"{count}i", numbers), process.words(targets, count), strict=True
    ):
        layout, value = _pointer_attribute(context, number, address)
        process.put(layout, target, value)


@serves("cuMemGetAddressRange")
def address_range(context: Context, start: int, size: int, address: int) -> None:
    if (allocation := _holder_of(context, address)) is None:
        raise CallRefusal(Status.NOT_FOUND)
    context.process.put_if_wanted("Q", start, allocation.address)
    context.process.put_if_wanted("Q", size, allocation.size)

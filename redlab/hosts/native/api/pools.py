"""Memory that is allocated and freed in a stream's order. No address is used twice, unlike a real pool's."""

from redlab.hosts.native import program_pointers, queues
from redlab.hosts.native.api.allocation import new_shared, require_room
from redlab.hosts.native.api.devices import require_device
from redlab.hosts.native.call_table import Int, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import MemoryPool, Queue
from redlab.hosts.native.status_codes import Lack, require
from redlab.hosts.native.stream_work import AllocateWork, FreeWork
from redlab.runtime.host_findings import calling_line

# Of cudaMemPoolAttr. Those below the threshold are flags, which are set by default.
_THRESHOLD, _RESERVED, _MOST_RESERVED, _USED, _MOST_USED = range(4, 9)
_ON_DEVICE = 1  # a cudaMemLocationType
_MANAGED = 2  # a cudaMemAllocationType


def new_in_order(context: Context, size: int, pool: MemoryPool) -> AllocateWork:
    require_room(context, size)
    allocation = context.memory.new_allocation(size, calling_line())
    return AllocateWork(program_pointers.name_after_line(allocation), pool)


@serves("cudaMallocFromPoolAsync cuMemAllocFromPoolAsync")
def allocate_from(context: Context, target: int, size: int, pool: MemoryPool, queue: Queue) -> None:
    context.process.put("Q", target, 0)
    if size and pool.is_on_host:
        if queue.capture:
            raise Lack("the checker's graphs allocate only device memory")
        allocation = context.memory.pinned(new_shared(context, size, pool.is_managed), size)
        assert allocation
        context.pools[allocation] = pool
        pool.count(size)
        context.process.put("Q", target, allocation.address)
    elif size:
        work = new_in_order(context, size, context.graph_pool if queue.capture else pool)
        queues.submit(context, queue, work)
        context.process.put("Q", target, work.allocation.address)


@serves("cudaMallocAsync cuMemAllocAsync")
def allocate(context: Context, target: int, size: int, queue: Queue) -> None:
    allocate_from(context, target, size, context.pool, queue)


@serves("cudaFreeAsync cuMemFreeAsync")
def free(context: Context, address: int, queue: Queue) -> None:
    if address:
        queues.submit(context, queue, FreeWork(address))


@serves("*DeviceGetDefaultMemPool")
def default_pool(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.put("Q", target, context.default_pool.handle)


@serves("*DeviceGetMemPool")
def current_pool(context: Context, target: int, device: Int) -> None:
    require_device(device)
    context.process.put("Q", target, context.pool.handle)


@serves("*MemGetMemPool *MemGetDefaultMemPool")
def pool_at(context: Context, target: int, location: int, kind: Int) -> None:
    """The pool that the driver has for a kind of memory."""
    like = _new_pool(kind, *context.process.get("ii", location))
    kinds = like.is_on_host, like.is_managed
    alike = (
        each for each in context.kept(MemoryPool) if (each.is_on_host, each.is_managed) == kinds
    )
    like.is_default = True
    context.hand_out(target, next((each for each in alike if each.is_default), like))


@serves("*DeviceSetMemPool")
def choose_pool(context: Context, device: Int, pool: MemoryPool) -> None:
    require_device(device)
    context.pool = pool


@serves("*MemPoolCreate")
def create(context: Context, target: int, properties: int) -> None:
    context.hand_out(target, _new_pool(*context.process.get("i4xii", properties)))


def _new_pool(kind: int, place: int, device: int) -> MemoryPool:
    if place == _ON_DEVICE:
        require_device(device)
    return MemoryPool(
        is_on_host=kind == _MANAGED or place != _ON_DEVICE, is_managed=kind == _MANAGED
    )


@serves("*MemPoolDestroy")
def destroy(context: Context, pool: MemoryPool) -> None:
    require(not pool.is_default, "a default pool cannot be destroyed")
    context.drop(pool)
    if context.pool is pool:
        context.pool = context.default_pool


@serves("*MemPoolTrimTo *MemPoolSetAccess")
def tune(context: Context, pool: MemoryPool) -> None:
    """No pool keeps memory back, and the one device can reach them all."""


@serves("*MemPoolGetAccess")
def access(context: Context, target: int, pool: MemoryPool) -> None:
    context.process.put("i", target, 3)  # reads and writes


@serves("*MemPoolSetAttribute")
def set_attribute(context: Context, pool: MemoryPool, number: Int, value: int) -> None:
    if number in (_MOST_RESERVED, _MOST_USED):
        pool.most_used = pool.used
    else:
        (pool.settings[number],) = context.process.get("i" if number < _THRESHOLD else "Q", value)


@serves("*MemPoolGetAttribute")
def get_attribute(context: Context, pool: MemoryPool, number: Int, target: int) -> None:
    if number > _MOST_USED:
        raise Lack(f"the checker does not know a pool's attribute {number}")
    if number < _THRESHOLD:
        context.process.put("i", target, pool.settings.get(number, 1))
        return
    sizes = {_RESERVED: pool.used, _USED: pool.used, _THRESHOLD: pool.settings.get(number, 0)}
    context.process.put("Q", target, sizes.get(number, pool.most_used))


@serves("*DeviceGetGraphMemAttribute")
def graph_memory(context: Context, device: Int, number: Int, target: int) -> None:
    require_device(device)
    is_peak = number % 2
    context.process.put(
        "Q", target, context.graph_pool.most_used if is_peak else context.graph_pool.used
    )


@serves("*DeviceSetGraphMemAttribute")
def reset_graph_peak(context: Context, device: Int) -> None:
    require_device(device)
    context.graph_pool.most_used = context.graph_pool.used

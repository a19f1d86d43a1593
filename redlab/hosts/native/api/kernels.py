"""A kernel's attributes, and its occupancy."""

import math

from redlab.hosts.native import launches
from redlab.hosts.native.api.launch_calls import read_configuration
from redlab.hosts.native.call_table import Int, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import CudaFunction
from redlab.hosts.native.launches import MAX_DYNAMIC_SHARED, NON_PORTABLE_CLUSTERS, function_at
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status, require
from redlab.model.gpus import WARP_LANES
from redlab.model.occupancy import best_block_size, blocks_per_multiprocessor, max_warps
from redlab.runtime import sessions
from redlab.runtime.launching import prepare
from redlab.runtime.raw_launches import parameter_places

_CARVEOUT = 9
_REQUIRED_CLUSTER = range(11, 14)
_SETTABLE = (MAX_DYNAMIC_SHARED, _CARVEOUT, NON_PORTABLE_CLUSTERS, 15)


def _static_shared(function: CudaFunction) -> int:
    return prepare(function.kernel, sessions.current_gpu())[0].static_shared_bytes


def _most_threads(function: CudaFunction) -> int:
    gpu = sessions.current_gpu()
    entry = function.kernel.module.functions[function.kernel.entry]
    bound = math.prod(entry.max_block or entry.required_block or [gpu.max_block_threads])
    return min(
        bound, WARP_LANES * max_warps(launches.figures_of(function).get("registers", 0), gpu)
    )


def _attributes(function: CudaFunction) -> list[int]:
    """In the order of CUfunction_attribute."""
    module = function.kernel.module
    entry = module.functions[function.kernel.entry]
    figures = launches.figures_of(function)
    return [
        _most_threads(function),
        _static_shared(function),
        0,  # constant bytes, which belong to the module
        figures.get("frame_bytes", 0),
        figures.get("registers", 0),
        function.kernel.target[0],
        sessions.current_gpu().architecture,
        0,
        launches.most_dynamic_shared(function),
        function.settings.get(_CARVEOUT, -1),
        entry.has_explicit_cluster,
        *(entry.required_cluster or (0, 0, 0)),
        function.settings.get(NON_PORTABLE_CLUSTERS, 0),
        function.settings.get(15, 0),
    ]


@serves("cudaFuncGetAttributes")
def attributes(context: Context, target: int, handle: int) -> None:
    threads, shared, constant, local, *rest, non_portable, policy = _attributes(
        function_at(context, handle)
    )
    context.process.put(
        "3Q13i64x", target, shared, constant, local, threads, *rest, policy, non_portable
    )


@serves("cuFuncGetAttribute cuKernelGetAttribute")
def attribute(context: Context, target: int, number: Int, handle: int) -> None:
    function = function_at(context, handle)
    values = _attributes(function)
    if not 0 <= number < len(values):
        raise CallRefusal(Status.INVALID_VALUE)
    context.process.put("i", target, values[number])


@serves("*FuncSetAttribute cudaKernelSetAttributeForDevice")
def set_attribute(context: Context, handle: int, number: Int, value: Int) -> None:
    function = function_at(context, handle)
    if number in _REQUIRED_CLUSTER:
        raise Lack("the checker takes a cluster's size only from the kernel or from the launch")
    require(number in _SETTABLE, f"a kernel has no attribute {number} that can be set")
    if number == MAX_DYNAMIC_SHARED:
        most = sessions.current_gpu().max_shared_bytes - _static_shared(function)
        require(
            0 <= value <= most,
            f"this kernel can have at most {most:,} bytes of dynamic shared memory",
        )
    function.settings[number] = value


@serves("cuKernelSetAttribute")
def set_library_attribute(context: Context, number: Int, value: Int, handle: int) -> None:
    set_attribute(context, handle, number, value)


@serves("*FuncSetCacheConfig *FuncSetSharedMemConfig cuKernelSetCacheConfig cuFuncLoad")
def take_hint(context: Context, handle: int) -> None:
    function_at(context, handle)


@serves("*FuncGetName cuKernelGetName")
def name_of(context: Context, target: int, handle: int) -> None:
    context.process.put(
        "Q", target, context.process.lasting(function_at(context, handle).kernel.entry.encode())
    )


@serves("*FuncGetParamInfo cuKernelGetParamInfo")
def parameter(context: Context, handle: int, index: int, offset: int, size: int) -> None:
    places = parameter_places(function_at(context, handle).kernel)
    if index >= len(places):  # which is how callers count them
        raise CallRefusal(Status.INVALID_VALUE)
    context.process.put_if_wanted("Q", offset, places[index][0])
    context.process.put_if_wanted("Q", size, places[index][1])


@serves("*FuncGetParamCount cuKernelGetParamCount")
def count_parameters(context: Context, handle: int, target: int) -> None:
    context.process.put("Q", target, len(parameter_places(function_at(context, handle).kernel)))


@serves("cuFuncGetModule cuKernelGetLibrary")
def module_of(context: Context, target: int, function: CudaFunction) -> None:
    context.process.put("Q", target, function.module)


@serves("__cudaGetKernel", always=True)
def kernel_of_stub(context: Context, target: int, address: int) -> None:
    context.process.put(
        "Q", target, address
    )  # so that its module is loaded by the launch, at its line


@serves("cudaGetKernel cudaGetFuncBySymbol cuKernelGetFunction")
def kernel_of(context: Context, target: int, handle: int) -> None:
    context.process.put("Q", target, function_at(context, handle).handle)


def _blocks_that_fit(function: CudaFunction, threads: int, dynamic_bytes: int) -> int:
    if threads > _most_threads(function) or dynamic_bytes > launches.most_dynamic_shared(function):
        return 0
    figures = launches.figures_of(function)
    carveout = function.settings.get(_CARVEOUT, -1)
    return blocks_per_multiprocessor(
        figures.get("registers", 0),
        threads,
        _static_shared(function) + dynamic_bytes,
        sessions.current_gpu(),
        barriers=figures.get("barriers", 0),
        carveout=100 if carveout < 0 else carveout,
    )


@serves(
    "*OccupancyMaxActiveBlocksPerMultiprocessor *OccupancyMaxActiveBlocksPerMultiprocessorWithFlags"
)
def occupancy(context: Context, target: int, handle: int, threads: Int, dynamic_bytes: int) -> None:
    require(threads > 0, "a block must have threads")
    context.process.put(
        "i", target, _blocks_that_fit(function_at(context, handle), threads, dynamic_bytes)
    )


@serves("cuOccupancyMaxPotentialBlockSize cuOccupancyMaxPotentialBlockSizeWithFlags")
def best_block(
    context: Context,
    blocks: int,
    threads: int,
    handle: int,
    sizing: int,
    dynamic_bytes: int,
    limit: Int,
) -> None:
    if sizing:
        raise Lack("the checker cannot call a function that gives a block's shared memory")
    function = function_at(context, handle)
    most = min(limit or _most_threads(function), _most_threads(function))
    best = best_block_size(most, lambda size: _blocks_that_fit(function, size, dynamic_bytes))
    each = _blocks_that_fit(function, best, dynamic_bytes) if best else 0
    context.process.put("i", blocks, each * sessions.current_gpu().multiprocessors)
    context.process.put("i", threads, best)


@serves("*OccupancyAvailableDynamicSMemPerBlock")
def available_shared(context: Context, target: int, handle: int, blocks: Int, threads: Int) -> None:
    function = function_at(context, handle)
    require(blocks > 0 and threads > 0, "it needs blocks and threads")
    sizes = range(launches.most_dynamic_shared(function), 0, -sessions.current_gpu().shared_unit)
    fitting = (size for size in sizes if _blocks_that_fit(function, threads, size) >= blocks)
    context.process.put("Q", target, next(fitting, 0))


@serves("*OccupancyMaxActiveClusters")
def active_clusters(context: Context, target: int, handle: int, configuration: int) -> None:
    function = function_at(context, handle)
    _, block, shared_bytes, _, options = read_configuration(context, configuration)
    entry = function.kernel.module.functions[function.kernel.entry]
    size = math.prod(options.get("cluster") or entry.required_cluster or ())
    blocks = _blocks_that_fit(function, math.prod(block), shared_bytes)
    context.process.put("i", target, blocks * sessions.current_gpu().multiprocessors // size)


@serves("*OccupancyMaxPotentialClusterSize")
def largest_cluster(context: Context, target: int, handle: int) -> None:
    is_allowed = function_at(context, handle).settings.get(NON_PORTABLE_CLUSTERS)
    most = sessions.current_gpu().max_cluster_blocks
    context.process.put(
        "i", target, most if is_allowed else min(most, launches.PORTABLE_CLUSTER_BLOCKS)
    )

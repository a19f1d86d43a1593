"""Adding nodes to a graph, and changing their parameters there or in an executable graph."""

import inspect
import struct
from collections.abc import Callable
from typing import Any

from redlab.hosts.native import launches
from redlab.hosts.native.api import memcpy
from redlab.hosts.native.api.capture import nodes_at
from redlab.hosts.native.api.graph_calls import keep_clone, note_edge_kinds
from redlab.hosts.native.api.launch_calls import with_attributes
from redlab.hosts.native.api.pools import new_in_order
from redlab.hosts.native.call_table import Int, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.graph_runs import ChildWork, GraphExec
from redlab.hosts.native.handles import CudaEvent, Graph, Node
from redlab.hosts.native.status_codes import CallRefusal, Lack, Status, require
from redlab.hosts.native.stream_work import (
    FreeWork,
    HostWork,
    KernelWork,
    RecordWork,
    StreamWork,
    WaitWork,
)
from redlab.runtime.host_findings import calling_line

Builder = Callable[..., StreamWork]

_KERNEL = "Q7I4xQQ"  # cudaKernelNodeParams, with which the driver's struct starts too
_ALLOCATION_SIZE = 104  # its offset in cudaMemAllocNodeParams. The address follows it
_UNION = 16  # its offset in cudaGraphNodeParams


def _add(
    context: Context, target: int, graph: Graph, tails: int, count: int, work: StreamWork
) -> Node:
    dependencies = nodes_at(context, tails, count)
    require(all(each.graph is graph for each in dependencies), "a dependency is of another graph")
    node = context.hand_out(target, Node(work, calling_line(), graph, dependencies))
    graph.nodes.append(node)
    return node


def _change(node: Node, work: StreamWork) -> None:
    require(work.NODE_TYPE == node.work.NODE_TYPE, "the node is of another type")
    node.work = work
    node.line = calling_line()


def node_kind(adding: str, changing: str = "") -> Callable[[Builder], Builder]:
    """Serve the calls that add a node, and that set its parameters, from a function that builds its work."""

    def register(build: Builder) -> Builder:
        def add(
            context: Context, target: int, graph: Graph, tails: int, count: int, *own: int
        ) -> None:
            _add(context, target, graph, tails, count, build(context, *own))

        def change(context: Context, node: Node, *own: int) -> None:
            _change(node, build(context, *own))

        def change_executable(
            context: Context, executable: GraphExec, node: Node, *own: int
        ) -> None:
            _change(executable.twin_of(node), build(context, *own))

        own = list(inspect.signature(build).parameters.values())[1:]
        names = (adding, changing, changing.replace("Graph", "GraphExec", 1))
        functions: list[Callable[..., None]] = [add, change, change_executable]
        for function, name in zip(functions, names, strict=True):
            signature = inspect.signature(function)
            fixed = list(signature.parameters.values())[:-1]
            renamed = [each.replace(name=f"own_{each.name}") for each in own]
            function.__signature__ = signature.replace(parameters=[*fixed, *renamed])  # type: ignore[attr-defined]
            serves(name, is_work=True)(function)
        return build

    return register


@node_kind("*GraphAddKernelNode", "*GraphKernelNodeSetParams")
def kernel(context: Context, parameters: int) -> StreamWork:
    handle, *sizes, shared_bytes, pointers, extra = context.process.get(_KERNEL, parameters)
    if not handle:  # the driver's struct may name a library's kernel instead
        (handle,) = context.process.get("Q", parameters + struct.calcsize(_KERNEL))
    function = launches.function_at(context, handle)
    arguments = launches.read_parameters(context, function, pointers, extra)
    grid, block = tuple(sizes[:3]), tuple(sizes[3:])
    return KernelWork(
        function, launches.make_launch(context, function, grid, block, shared_bytes, arguments)
    )


@node_kind("*GraphAddMemcpyNode", "*GraphMemcpyNodeSetParams")
def copy(context: Context, parameters: int) -> StreamWork:
    read = memcpy.driver_copy_volume if context.thread.is_driver_call else memcpy.copy_volume
    return read(context, parameters)


node_kind("cudaGraphAddMemcpyNode1D", "cudaGraphMemcpyNodeSetParams1D")(memcpy.copy)
node_kind("cudaGraphAddMemcpyNodeToSymbol", "cudaGraphMemcpyNodeSetParamsToSymbol")(
    memcpy.copy_to_symbol
)
node_kind("cudaGraphAddMemcpyNodeFromSymbol", "cudaGraphMemcpyNodeSetParamsFromSymbol")(
    memcpy.copy_from_symbol
)


@node_kind("*GraphAddMemsetNode", "*GraphMemsetNodeSetParams")
def fill(context: Context, parameters: int) -> StreamWork:
    address, pitch, value, size, count, height = context.process.get("QQIIQQ", parameters)
    return memcpy.filling(address, value, size, count, pitch, height)


@node_kind("*GraphAddHostNode", "*GraphHostNodeSetParams")
def host(context: Context, parameters: int) -> StreamWork:
    function, data = context.process.words(parameters, 2)
    require(function, "its function is null")
    return HostWork(function, (data,))


@node_kind("*GraphAddChildGraphNode", "*GraphChildGraphNodeSetParams")
def child(context: Context, graph: Graph) -> StreamWork:
    return ChildWork(keep_clone(context, graph))


@node_kind("*GraphAddEmptyNode")
def empty(context: Context) -> StreamWork:
    return StreamWork()


@node_kind("*GraphAddEventRecordNode", "*GraphEventRecordNodeSetEvent")
def record(context: Context, event: CudaEvent) -> StreamWork:
    return RecordWork(event)


@node_kind("*GraphAddEventWaitNode", "*GraphEventWaitNodeSetEvent")
def wait(context: Context, event: CudaEvent) -> StreamWork:
    return WaitWork(event)


@node_kind("*GraphAddMemAllocNode")
def allocate(context: Context, parameters: int) -> StreamWork:
    (size,) = context.process.get("Q", parameters + _ALLOCATION_SIZE)
    work = new_in_order(context, size, context.graph_pool)
    context.process.put("Q", parameters + _ALLOCATION_SIZE + 8, work.allocation.address)
    return work


@node_kind("*GraphAddMemFreeNode")
def free(context: Context, address: int) -> StreamWork:
    return FreeWork(address)


def _any_work(context: Context, parameters: int) -> StreamWork:
    """The work that a cudaGraphNodeParams describes."""
    (kind,) = context.process.get("i", parameters)
    own = parameters + _UNION
    (first,) = context.process.get("Q", own)
    builders: dict[int, Callable[[], StreamWork]] = {
        0: lambda: kernel(context, own),
        1: lambda: copy(context, own + 16),
        2: lambda: fill(context, own),
        3: lambda: host(context, own),
        4: lambda: child(context, context.find(Graph, first)),
        5: StreamWork,
        6: lambda: WaitWork(context.find(CudaEvent, first)),
        7: lambda: RecordWork(context.find(CudaEvent, first)),
        10: lambda: allocate(context, own),
        11: lambda: FreeWork(first),
    }
    if kind not in builders:
        raise Lack(f"the checker lacks graph nodes of type {kind}, such as conditional ones")
    return builders[kind]()


node_kind("", "*GraphNodeSetParams")(_any_work)


@serves("*GraphAddNode", is_work=True)
def add_any(
    context: Context, target: int, graph: Graph, tails: int, edges: int, count: int, parameters: int
) -> None:
    node = _add(context, target, graph, tails, count, _any_work(context, parameters))
    note_edge_kinds(context, [node] * count, edges)


def _kernel_work(node: Node) -> KernelWork:
    if not isinstance(node.work, KernelWork):
        raise CallRefusal(Status.INVALID_VALUE, "the node is no kernel's")
    return node.work


@serves("*GraphKernelNodeGetParams")
def kernel_parameters(context: Context, node: Node, target: int) -> None:
    process = context.process
    work = _kernel_work(node)
    shape = work.launch.shape
    addresses = (process.lasting(content) for content in work.launch.parameters)
    pointers = process.lasting(b"".join(address.to_bytes(8, "little") for address in addresses))
    handle = (
        context.registry.host_address(work.function) if not context.thread.is_driver_call else 0
    )
    sizes = *shape.grid, *shape.block, shape.shared_bytes
    process.put(_KERNEL, target, handle or work.function.handle, *sizes, pointers, 0)


@serves("*GraphKernelNodeSetAttribute")
def set_kernel_attribute(context: Context, node: Node, number: Int, value: int) -> None:
    work = _kernel_work(node)
    launch = work.launch
    shape = launch.shape
    given: dict[str, Any] = {
        "cluster": shape.cluster,
        "is_cooperative": shape.is_cooperative,
        "starts_early": launch.starts_early,
    }
    options = given | with_attributes(context, [(number, value)])
    remade = launches.make_launch(
        context,
        work.function,
        shape.grid,
        shape.block,
        shape.shared_bytes,
        launch.parameters,
        **options,
    )
    node.work = KernelWork(work.function, remade)


@serves("*GraphChildGraphNodeGetGraph")
def child_graph(context: Context, node: Node, target: int) -> None:
    if not isinstance(node.work, ChildWork):
        raise CallRefusal(Status.INVALID_VALUE, "the node is no child graph")
    context.hand_out(target, node.work.graph)

"""Graphs and their edges, and instantiating, updating and launching them."""

from collections.abc import Sequence
from dataclasses import replace

from redlab.hosts.native import queues
from redlab.hosts.native.api.capture import nodes_at
from redlab.hosts.native.api.user_objects import release_all
from redlab.hosts.native.call_table import UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.graph_runs import ChildWork, GraphExec, GraphWork, clone, in_order
from redlab.hosts.native.handles import Graph, Handled, Node, Queue
from redlab.hosts.native.status_codes import CallRefusal, Status, require
from redlab.hosts.native.stream_work import KernelWork

_UPDATED, _TOPOLOGY_CHANGED, _TYPE_CHANGED = 0, 2, 3  # of cudaGraphExecUpdateResult


def keep_clone(context: Context, graph: Graph) -> Graph:
    copy = context.keep(clone(graph))
    for node in copy.nodes:
        context.keep(node)
    return copy


def note_edge_kinds(context: Context, ends: Sequence[Node], edges: int) -> None:
    """A programmatic edge lets the kernel that it leads to start early."""
    for index, node in enumerate(ends if edges else ()):
        (is_programmatic,) = context.process.get("2xB", edges + 8 * index)
        if is_programmatic and isinstance(node.work, KernelWork):
            node.work = replace(node.work, launch=node.work.launch._replace(starts_early=True))


@serves("*GraphCreate")
def create(context: Context, target: int) -> None:
    context.hand_out(target, Graph())


@serves("*GraphClone")
def clone_graph(context: Context, target: int, graph: Graph) -> None:
    context.process.put("Q", target, keep_clone(context, graph).handle)


@serves("*GraphNodeFindInClone")
def find_in_clone(context: Context, target: int, original: Node, graph: Graph) -> None:
    twins = [node for node in graph.nodes if node.original is original]
    require(twins, "the graph is no clone of the node's")
    context.process.put("Q", target, twins[0].handle)


@serves("*GraphDestroy")
def destroy(context: Context, graph: Graph) -> None:
    for thing in (graph, *graph.nodes):
        context.drop(thing)
    release_all(context, graph)


@serves("*GraphDestroyNode")
def destroy_node(context: Context, node: Node) -> None:
    context.drop(node)
    node.graph.nodes.remove(node)
    for other in node.graph.nodes:
        other.dependencies = [each for each in other.dependencies if each is not node]


def _put_list(context: Context, count: int, *columns: tuple[int, Sequence[Handled | None]]) -> None:
    """Fill the caller's arrays as far as they have room, or without arrays say how long they must be."""
    process = context.process
    length = len(columns[0][1])
    if not columns[0][0]:
        process.put("Q", count, length)
        return
    (room,) = process.get("Q", count)
    for target, things in columns:
        handles = [thing.handle if thing else 0 for thing in things[:room]]
        process.put_if_wanted(f"{room}Q", target, *handles, *[0] * (room - len(handles)))
    process.put("Q", count, min(room, length))


@serves("*GraphGetNodes")
def nodes_of(context: Context, graph: Graph, target: int, count: int) -> None:
    _put_list(context, count, (target, graph.nodes))


@serves("*GraphGetRootNodes")
def roots_of(context: Context, graph: Graph, target: int, count: int) -> None:
    _put_list(context, count, (target, [node for node in graph.nodes if not node.dependencies]))


@serves("*GraphGetEdges")
def edges_of(
    context: Context, graph: Graph, starts: int, ends: int, edges: int, count: int
) -> None:
    firsts = [each for node in graph.nodes for each in node.dependencies]
    seconds = [node for node in graph.nodes for _ in node.dependencies]
    _put_list(context, count, (starts, firsts), (ends, seconds), (edges, []))


@serves("*GraphNodeGetDependencies")
def dependencies_of(context: Context, node: Node, target: int, edges: int, count: int) -> None:
    _put_list(context, count, (target, node.dependencies), (edges, []))


@serves("*GraphNodeGetDependentNodes")
def dependents_of(context: Context, node: Node, target: int, edges: int, count: int) -> None:
    dependents = [other for other in node.graph.nodes if node in other.dependencies]
    _put_list(context, count, (target, dependents), (edges, []))


@serves("*GraphNodeGetType")
def type_of(context: Context, node: Node, target: int) -> None:
    context.process.put("i", target, node.work.NODE_TYPE)


@serves("*GraphNodeGetContainingGraph")
def graph_of(context: Context, node: Node, target: int) -> None:
    context.process.put("Q", target, node.graph.handle)


@serves("*GraphDebugDotPrint")
def draw(context: Context, graph: Graph, name: int) -> None:
    lines = []
    for node in graph.nodes:
        is_kernel = isinstance(node.work, KernelWork)
        label = node.work.function.kernel.entry if is_kernel else type(node.work).__name__  # type: ignore[attr-defined]
        lines.append(f'  n{node.handle} [label="{label}"];\n')
        lines += [f"  n{each.handle} -> n{node.handle};\n" for each in node.dependencies]
    path = context.process.path_at(name)
    try:
        path.write_text(f"digraph dot {{\n{''.join(lines)}}}\n")
    except OSError as error:
        raise CallRefusal(
            Status.INVALID_VALUE, f"cannot write {path.name}: {error.strerror}"
        ) from None


@serves("*GraphAddDependencies", is_work=True)
def add_edges(
    context: Context, graph: Graph, starts: int, ends: int, edges: int, count: int
) -> None:
    seconds = nodes_at(context, ends, count)
    for first, second in zip(nodes_at(context, starts, count), seconds, strict=True):
        require(first.graph is graph is second.graph, "a node is of another graph")
        require(first not in second.dependencies, "the edge exists already")
        second.dependencies = [*second.dependencies, first]
    note_edge_kinds(context, seconds, edges)


@serves("*GraphRemoveDependencies")
def remove_edges(
    context: Context, graph: Graph, starts: int, ends: int, _edges: int, count: int
) -> None:
    for first, second in zip(
        nodes_at(context, starts, count), nodes_at(context, ends, count), strict=True
    ):
        require(first in second.dependencies, "there is no such edge")
        second.dependencies = [each for each in second.dependencies if each is not first]


@serves("*GraphInstantiate *GraphInstantiateWithFlags", is_work=True)
def instantiate(context: Context, target: int, graph: Graph, flags: int) -> None:
    copy = clone(graph)
    context.hand_out(target, GraphExec(copy, flags, in_order(copy)))


@serves("*GraphInstantiateWithParams", is_work=True)
def instantiate_with(context: Context, target: int, graph: Graph, parameters: int) -> None:
    instantiate(context, target, graph, *context.process.get("Q", parameters))
    context.process.put("Qi", parameters + 16, 0, 0)  # no node is at fault


@serves("*GraphExecGetFlags")
def flags_of(context: Context, executable: GraphExec, target: int) -> None:
    context.process.put("Q", target, executable.flags)


@serves("*GraphExecDestroy")
def destroy_executable(context: Context, executable: GraphExec) -> None:
    context.drop(executable)
    release_all(context, executable.graph)


@serves("*GraphExecUpdate")
def update(context: Context, executable: GraphExec, graph: Graph, result: int) -> None:
    old = executable.graph.nodes
    new = graph.nodes
    outcome = _UPDATED
    if _shape_of(old) != _shape_of(new):
        outcome = _TOPOLOGY_CHANGED
    elif [node.work.NODE_TYPE for node in old] != [node.work.NODE_TYPE for node in new]:
        outcome = _TYPE_CHANGED
    context.process.put("iQQ", result, outcome, 0, 0)
    if outcome != _UPDATED:  # programs try, and instantiate again if it fails
        raise CallRefusal(Status.GRAPH_UPDATE_FAILURE)
    copy = clone(graph)
    release_all(context, executable.graph)
    executable.graph.objects = copy.objects
    for node, other in zip(old, copy.nodes, strict=True):
        node.work = other.work
        node.line = other.line


def _shape_of(nodes: Sequence[Node]) -> list[list[int]]:
    places = {node: place for place, node in enumerate(nodes)}
    return [sorted(places[each] for each in node.dependencies) for node in nodes]


@serves("*GraphNodeSetEnabled")
def enable(context: Context, executable: GraphExec, node: Node, is_enabled: UInt) -> None:
    executable.twin_of(node).is_enabled = bool(is_enabled)


@serves("*GraphNodeGetEnabled")
def is_enabled(context: Context, executable: GraphExec, node: Node, target: int) -> None:
    context.process.put("I", target, executable.twin_of(node).is_enabled)


@serves("*GraphUpload")
def upload(context: Context, executable: GraphExec, queue: Queue) -> None:
    """This only saves time at the first launch."""


@serves("*GraphLaunch", is_work=True)
def launch(context: Context, executable: GraphExec, queue: Queue) -> None:
    work = ChildWork(clone(executable.graph)) if queue.capture else GraphWork(executable)
    queues.submit(context, queue, work)

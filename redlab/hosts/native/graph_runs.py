"""Run a graph: each chain of its nodes as a stream, so that only its edges order them."""

import graphlib
import heapq
from dataclasses import dataclass, field

from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Graph, Handled, Node
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.hosts.native.stream_work import AllocateWork, StreamWork, free
from redlab.runtime.boxes import Waiting
from redlab.runtime.host_findings import CALLER
from redlab.runtime.work_clocks import Clock, Stream


def clone(graph: Graph) -> Graph:
    copy = Graph(objects=graph.objects.copy(), pool=graph.pool)
    for thing, count in graph.objects.items():
        thing.references += count
    twins = {node: Node(node.work, node.line, copy, [], original=node) for node in graph.nodes}
    for node, twin in twins.items():
        twin.dependencies = [twins[each] for each in node.dependencies]
        if isinstance(node.work, ChildWork):
            twin.work = ChildWork(clone(node.work.graph))
    copy.nodes = list(twins.values())
    return copy


def in_order(graph: Graph) -> list[Node]:
    """The nodes in the order in which they were added, as far as the edges allow."""
    places = {node: place for place, node in enumerate(graph.nodes)}
    sorter = graphlib.TopologicalSorter(
        {places[node]: [places[each] for each in node.dependencies] for node in graph.nodes}
    )
    try:
        sorter.prepare()
    except graphlib.CycleError:
        raise CallRefusal(Status.INVALID_VALUE, "the graph has a cycle") from None
    ready: list[int] = []
    ordered = []
    while sorter.is_active():
        for place in sorter.get_ready():
            heapq.heappush(ready, place)
        ordered.append(graph.nodes[ready[0]])
        sorter.done(heapq.heappop(ready))
    return ordered


def run_graph(context: Context, nodes: list[Node], stream: Stream, owner: object) -> None:
    """Run nodes that are `in_order`. The first chain runs in `stream`, which then waits for the rest."""
    device = context.device
    start = device.record_event(stream)
    done: dict[Node, Clock] = {}
    chains: dict[Node, Stream] = {}  # by the last node of each so far
    caller = CALLER.line
    context.thread.waiting = Waiting.NEVER
    try:
        for node in nodes:
            before = next((each for each in node.dependencies if each in chains), None)
            if before:
                chain = chains.pop(before)
            elif done:
                chain = Stream("a branch of the graph", (owner, len(chains)), is_blocking=False)
                device.wait_for_event(chain, start)
            else:
                chain = stream
            chains[node] = chain
            for other in node.dependencies:
                if other is not before:
                    device.wait_for_event(chain, done[other])
            if node.is_enabled and not context.failure:
                CALLER.line = node.line
                context.callbacks.clear_way(chain)
                assert isinstance(node.work, StreamWork)
                node.work.run(context, chain)
            done[node] = device.position(chain)
    finally:
        CALLER.line = caller
    for last in chains:
        device.wait_for_event(stream, done[last])
    device.record_event(stream)  # no launch overlaps with a graph's last


@dataclass(frozen=True)
class ChildWork(StreamWork):
    NODE_TYPE = 4

    graph: Graph

    def run(self, context: Context, stream: Stream) -> None:
        run_graph(context, in_order(self.graph), stream, self.graph)


@dataclass(eq=False)
class GraphExec(Handled):
    NOUN = "executable graph"

    graph: Graph  # a clone, so that later changes to the original do not show
    flags: int
    nodes: list[Node] = field(default_factory=list)
    last_run: Clock = field(default_factory=Clock)

    def twin_of(self, original: Node) -> Node:
        for node in self.graph.nodes:
            if node.original is original:
                return node
        raise CallRefusal(
            Status.INVALID_VALUE, "the node is not of the graph that was instantiated"
        )


_FREES_ON_LAUNCH = 1


@dataclass(frozen=True)
class GraphWork(StreamWork):
    executable: GraphExec

    def run(self, context: Context, stream: Stream) -> None:
        executable = self.executable
        context.device.wait_for_event(stream, executable.last_run)  # it never overlaps with itself
        if executable.flags & _FREES_ON_LAUNCH:
            for node in executable.nodes:
                if isinstance(node.work, AllocateWork) and node.work.allocation in context.pools:
                    free(context, node.work.allocation)
        run_graph(context, executable.nodes, stream, executable)
        executable.last_run = context.device.position(stream)

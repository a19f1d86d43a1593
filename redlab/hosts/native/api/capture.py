"""Capturing a stream's work as a graph."""

import threading

from redlab.hosts.native import queues
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Capture, Graph, Node, Queue
from redlab.hosts.native.status_codes import CallRefusal, Status, require
from redlab.runtime.host_findings import calling_line

_NONE, _ACTIVE, _INVALIDATED = range(3)  # of cudaStreamCaptureStatus


def nodes_at(context: Context, address: int, count: int) -> list[Node]:
    return [context.find(Node, handle) for handle in context.process.words(address, count)]


@serves("*StreamBeginCapture")
def begin(context: Context, queue: Queue, mode: Int) -> None:
    begin_in_graph(context, queue, context.keep(Graph()), 0, 0, 0, mode)


@serves("*StreamBeginCaptureToGraph")
def begin_in_graph(
    context: Context, queue: Queue, graph: Graph, tails: int, _edges: int, count: int, mode: Int
) -> None:
    require(
        queue is not context.legacy,
        "the default stream cannot be captured",
        Status.CAPTURE_UNSUPPORTED,
    )
    require(queue.capture is None, "the stream is being captured already", Status.ILLEGAL_STATE)
    queue.tails = nodes_at(context, tails, count)
    queue.capture = Capture(graph, queue, mode, threading.get_ident(), calling_line(), [queue])
    context.captures.append(queue.capture)
    context.has_graphs = True


@serves("*StreamEndCapture", is_work=True)
def end(context: Context, queue: Queue, target: int) -> None:
    capture = queue.capture
    if capture is None:
        raise CallRefusal(Status.ILLEGAL_STATE, "the stream is not being captured")
    require(
        capture.origin is queue, "the capture began in another stream", Status.CAPTURE_UNMATCHED
    )
    joined = _ancestors(queue.tails)
    is_joined = all(joined.issuperset(each.tails) for each in capture.queues)
    context.captures.remove(capture)
    for each in capture.queues:
        each.capture = None
    context.process.put_if_wanted("Q", target, 0)
    require(
        not capture.is_invalid, "an earlier call has broken the capture", Status.CAPTURE_INVALIDATED
    )
    require(
        is_joined,
        "a stream that joined the capture has work that nothing waits for",
        Status.CAPTURE_UNJOINED,
    )
    context.process.put_if_wanted("Q", target, capture.graph.handle)


def _ancestors(nodes: list[Node]) -> set[Node]:
    found = set(nodes)
    pending = list(nodes)
    while pending:
        new = set(pending.pop().dependencies) - found
        found |= new
        pending += new
    return found


@serves("*StreamIsCapturing")
def is_capturing(context: Context, queue: Queue, target: int) -> None:
    status = (
        _NONE if queue.capture is None else _INVALIDATED if queue.capture.is_invalid else _ACTIVE
    )
    context.process.put("i", target, status)


@serves("*StreamGetCaptureInfo")
def describe(
    context: Context,
    queue: Queue,
    status: int,
    number: int,
    graph: int,
    tails: int,
    edges: int,
    count: int,
) -> None:
    process = context.process
    is_capturing(context, queue, status)
    if queue.capture is None:
        return
    for target in (number, graph):
        process.put_if_wanted("Q", target, queue.capture.graph.handle)
    if tails:
        handles = b"".join(node.handle.to_bytes(8, "little") for node in queue.tails)
        process.put("Q", tails, process.lasting(handles))
    if edges:
        process.put("Q", edges, process.lasting(bytes(8 * len(queue.tails))))
    process.put_if_wanted("Q", count, len(queue.tails))


@serves("*StreamUpdateCaptureDependencies")
def set_tails(
    context: Context, queue: Queue, tails: int, _edges: int, count: int, replaces: UInt
) -> None:
    require(queue.capture, "the stream is not being captured", Status.ILLEGAL_STATE)
    queue.tails = list(
        dict.fromkeys([*([] if replaces else queue.tails), *nodes_at(context, tails, count)])
    )


@serves("*ThreadExchangeStreamCaptureMode")
def exchange_mode(context: Context, mode: int) -> None:
    (new,) = context.process.get("i", mode)
    require(queues.GLOBAL_CAPTURE <= new <= queues.RELAXED_CAPTURE, f"{new} is no mode of capture")
    context.process.put("i", mode, context.thread.capture_mode)
    context.thread.capture_mode = new

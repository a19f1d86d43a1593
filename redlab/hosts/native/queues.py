"""Give work to a stream, which runs it or captures it, and make the host wait for work.

The rules of capture are those of "Creating a Graph Using Stream Capture", in CUDA's programming guide.
"""

import threading

from redlab.findings.render import place_text
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import Capture, Graph, Node, Queue
from redlab.hosts.native.launches import note_dropped_launch
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.hosts.native.stream_work import KernelWork, StreamWork
from redlab.runtime.boxes import Waiting
from redlab.runtime.host_findings import calling_line
from redlab.runtime.work_clocks import Clock

GLOBAL_CAPTURE, THREAD_CAPTURE, RELAXED_CAPTURE = range(3)


def submit(
    context: Context, queue: Queue, work: StreamWork, waiting: Waiting = Waiting.ASYNCHRONOUS
) -> None:
    if capture := queue.capture:
        require_valid(capture)
        node = Node(work, calling_line(), capture.graph, queue.tails)
        if context.lookup(Graph, capture.graph.handle):  # else no program can ask for its nodes
            context.keep(node)
        capture.graph.nodes.append(node)
        queue.tails = [node]
        return
    require_outside_capture(context, queue)
    if not context.failure:  # else the device has stopped, and a call that waits finds that out
        context.callbacks.clear_way(queue.stream)
        context.thread.waiting = waiting
        work.run(context, queue.stream)
    elif isinstance(work, KernelWork):
        note_dropped_launch(context, work.launch, queue.stream)
    if waiting is Waiting.BLOCKING:
        after_waiting(context)


def wait_for_stream(context: Context, queue: Queue) -> None:
    require_outside_capture(context, queue)
    wait_for(context, context.device.record_event(queue.stream))


def wait_for_device(context: Context) -> None:
    for capture in context.captures:
        break_capture(capture, "it waits for a stream that is being captured")
    wait_for(context, context.device.position(None))


def wait_for(context: Context, work: Clock) -> None:
    context.callbacks.wait_for(work)
    context.device.synchronize_event(work)
    after_waiting(context)


def after_waiting(context: Context) -> None:
    """Show what kernels have printed, and whether one has crashed."""
    context.flush_output()
    if context.failure:
        context.is_failure_seen = True
        raise CallRefusal(context.failure)


def require_valid(capture: Capture) -> None:
    if capture.is_invalid:
        raise CallRefusal(Status.CAPTURE_INVALIDATED)  # the call that broke it has the finding


def require_outside_capture(context: Context, queue: Queue) -> None:
    if queue.capture:
        break_capture(queue.capture, "its stream is being captured")
    if queue is context.legacy:
        for capture in context.captures:
            if any(each.stream.is_blocking for each in capture.queues):
                reason = "the default stream would wait for a stream that is being captured"
                break_capture(capture, reason, Status.CAPTURE_IMPLICIT)


def require_safe_in_capture(context: Context) -> None:
    """Refuse a call that a graph could not repeat, such as an allocation, as the capture's mode says."""
    mode = context.thread.capture_mode
    for capture in context.captures:
        is_own = capture.thread == threading.get_ident() and capture.mode != RELAXED_CAPTURE
        is_global = capture.mode == GLOBAL_CAPTURE == mode
        if mode != RELAXED_CAPTURE and (is_own or is_global):
            break_capture(capture, "it is not allowed while a stream is being captured")


def break_capture(capture: Capture, reason: str, status: int = Status.CAPTURE_UNSUPPORTED) -> None:
    capture.is_invalid = True
    place = place_text(capture.began_at.file, capture.began_at.number)
    raise CallRefusal(status, f"{reason}, since {place}")

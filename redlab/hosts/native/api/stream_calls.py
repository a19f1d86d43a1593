"""Streams, events and callbacks."""

import math

from redlab.hosts.native import queues
from redlab.hosts.native.call_table import Int, UInt, serves
from redlab.hosts.native.cuda_context import Context
from redlab.hosts.native.handles import CudaEvent, Queue
from redlab.hosts.native.status_codes import CallRefusal, Status, require
from redlab.hosts.native.stream_work import HostWork, RecordWork, WaitWork
from redlab.runtime.work_clocks import Clock

NON_BLOCKING = 1
_WITHOUT_TIMING = 2
_EXTERNAL = 1  # a flag by which a captured record or wait becomes a node of its own
_HIGHEST_PRIORITY = -5


@serves("cudaStreamCreate")
def create_blocking(context: Context, target: int) -> None:
    create(context, target, 0)


@serves("cudaStreamCreateWithFlags cuStreamCreate", needs_context=True)
def create(context: Context, target: int, flags: UInt) -> None:
    create_with_priority(context, target, flags, 0)


@serves("*StreamCreateWithPriority", needs_context=True)
def create_with_priority(context: Context, target: int, flags: UInt, priority: Int) -> None:
    require(flags <= NON_BLOCKING, f"{flags} is no flag of a stream")
    queue = context.hand_out(target, context.new_queue(is_blocking=not flags))
    queue.priority = min(max(priority, _HIGHEST_PRIORITY), 0)


@serves("*StreamDestroy")
def destroy(context: Context, handle: int) -> None:
    context.drop(context.find(Queue, handle))


@serves("cudaDeviceGetStreamPriorityRange cuCtxGetStreamPriorityRange")
def priority_range(context: Context, least: int, greatest: int) -> None:
    context.process.put_if_wanted("i", least, 0)
    context.process.put_if_wanted("i", greatest, _HIGHEST_PRIORITY)


@serves("*StreamGetPriority")
def priority_of(context: Context, queue: Queue, target: int) -> None:
    context.process.put("i", target, queue.priority)


@serves("*StreamGetFlags")
def flags_of(context: Context, queue: Queue, target: int) -> None:
    context.process.put("I", target, 0 if queue.stream.is_blocking else NON_BLOCKING)


@serves("*StreamGetId")
def id_of(context: Context, queue: Queue, target: int) -> None:
    context.process.put("Q", target, queue.handle)


@serves("*StreamGetDevice")
def device_of(context: Context, queue: Queue, target: int) -> None:
    context.process.put("i", target, 0)


@serves("cuStreamGetCtx")
def context_of(context: Context, queue: Queue, target: int) -> None:
    context.process.put("Q", target, (context.thread.contexts or [context.primary])[-1].handle)


@serves("*StreamSetAttribute *StreamCopyAttributes")
def take_hint(context: Context, queue: Queue) -> None:
    """A stream's attributes change nothing but speed."""


@serves("*StreamSynchronize")
def synchronize(context: Context, queue: Queue) -> None:
    queues.wait_for_stream(context, queue)


@serves("*StreamQuery")
def query(context: Context, queue: Queue) -> None:
    queues.require_outside_capture(context, queue)
    _ask_about(context, queue, context.device.position(queue.stream))


def _ask_about(context: Context, asked: Queue | CudaEvent, work: Clock) -> None:
    """The first answer is "not ready", as a GPU's may be, so a program that ignores it has a race."""
    is_first = asked.asked_about != work and not context.device.is_awaited(work)
    asked.asked_about = work
    if is_first or not context.callbacks.are_done(work):
        raise CallRefusal(Status.NOT_READY)
    queues.wait_for(context, work)


@serves("*LaunchHostFunc", is_work=True)
def call_function(context: Context, queue: Queue, function: int, data: int) -> None:
    require(function, "its function is null")
    queues.submit(context, queue, HostWork(function, (data,)))


@serves("*StreamAddCallback", is_work=True)
def add_callback(context: Context, handle: int, function: int, data: int) -> None:
    require(function, "its function is null")
    queue = context.queue(handle)
    queues.require_outside_capture(context, queue)
    context.callbacks.clear_way(queue.stream)
    HostWork(function, (handle, context.failure, data)).run(context, queue.stream)


@serves("cudaEventCreate")
def create_timed_event(context: Context, target: int) -> None:
    create_event(context, target, 0)


@serves("cudaEventCreateWithFlags cuEventCreate", needs_context=True)
def create_event(context: Context, target: int, flags: UInt) -> None:
    context.hand_out(target, CudaEvent(has_timing=not flags & _WITHOUT_TIMING))


@serves("*EventDestroy")
def destroy_event(context: Context, event: CudaEvent) -> None:
    context.drop(event)


@serves("*EventRecord")
def record(context: Context, event: CudaEvent, queue: Queue) -> None:
    record_with_flags(context, event, queue, 0)


@serves("*EventRecordWithFlags")
def record_with_flags(context: Context, event: CudaEvent, queue: Queue, flags: UInt) -> None:
    if queue.capture is None:
        queues.require_outside_capture(context, queue)
        RecordWork(event).run(context, queue.stream)
    elif flags & _EXTERNAL:
        queues.submit(context, queue, RecordWork(event))
    else:
        queues.require_valid(queue.capture)
        event.capture = queue.capture
        event.tails = list(queue.tails)


@serves("*StreamWaitEvent")
def wait_for_event(context: Context, queue: Queue, event: CudaEvent, flags: UInt) -> None:
    capture = event.capture if event.capture in context.captures else None
    if queue.capture and flags & _EXTERNAL:
        queues.submit(context, queue, WaitWork(event))
    elif capture:
        queues.require_valid(capture)
        if queue is context.legacy:
            queues.break_capture(
                capture, "the default stream cannot join a capture", Status.CAPTURE_IMPLICIT
            )
        if queue.capture is None:
            queue.capture = capture
            queue.tails = []
            capture.queues.append(queue)
        if queue.capture is not capture:
            queues.break_capture(queue.capture, "it would merge two captures", Status.CAPTURE_MERGE)
        queue.tails = list(dict.fromkeys([*queue.tails, *event.tails]))
    elif queue.capture is None:
        queues.require_outside_capture(context, queue)
        WaitWork(event).run(context, queue.stream)
    elif event.recorded and not context.device.is_awaited(event.recorded):
        reason = "a stream that is being captured cannot wait for work outside the capture"
        queues.break_capture(queue.capture, reason, Status.CAPTURE_ISOLATION)


def _work_of(context: Context, event: CudaEvent) -> Clock:
    if event.capture in context.captures:
        assert event.capture
        queues.break_capture(event.capture, "its event is being captured", Status.CAPTURED_EVENT)
    return event.recorded or Clock()


@serves("*EventSynchronize")
def await_event(context: Context, event: CudaEvent) -> None:
    queues.wait_for(context, _work_of(context, event))


@serves("*EventQuery")
def query_event(context: Context, event: CudaEvent) -> None:
    _ask_about(context, event, _work_of(context, event))


@serves("*EventElapsedTime")
def elapsed_time(context: Context, target: int, start: CudaEvent, end: CudaEvent) -> None:
    are_timed = all(event.has_timing and event.recorded for event in (start, end))
    require(
        are_timed,
        "both events must have been recorded, and made with timing",
        Status.INVALID_HANDLE,
    )
    if not all(context.device.is_awaited(_work_of(context, event)) for event in (start, end)):
        raise CallRefusal(Status.NOT_READY, "the host has not waited for its events")
    context.process.put("f", target, math.nan)  # the checker's time is no GPU's

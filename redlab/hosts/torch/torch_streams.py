"""PyTorch's streams and events, which are those of the stand-in for CUDA's runtime."""

import contextlib
import ctypes
import math
from collections.abc import Callable, Iterator
from typing import Any

import torch

from redlab.hosts.emulated import DEVICE
from redlab.hosts.native import queues
from redlab.hosts.native.api import stream_calls
from redlab.hosts.native.handles import CudaEvent, Queue
from redlab.hosts.native.own_process import own_context
from redlab.hosts.native.refused_calls import lack
from redlab.hosts.native.status_codes import CallRefusal, Status
from redlab.hosts.torch.backend import load_backend
from redlab.hosts.torch.cuda_calls import ALLOCATOR, cuda_call

CUDA_DEVICE_TYPE = 1  # c10::DeviceType::CUDA


def current_queue() -> Queue:
    return queue_of(load_backend().current_stream())


def queue_of(handle: int) -> Queue:
    return own_context().legacy if handle == 0 else _other_queue(handle)


@cuda_call
def _other_queue(handle: int) -> Queue:
    return own_context().queue(handle)


def _event(handle: int) -> CudaEvent:
    return own_context().find(CudaEvent, handle)


@contextlib.contextmanager
def _host_waiting() -> Iterator[None]:
    ALLOCATOR.forget_ordered_frees()
    yield
    ALLOCATOR.warn_of_outlived_frees()


@cuda_call
def new_stream(priority: int) -> int:
    queue = own_context().keep(own_context().new_queue(is_blocking=False))
    queue.priority = priority
    return queue.handle


@cuda_call
def new_event(has_timing: bool) -> int:
    return own_context().keep(CudaEvent(has_timing)).handle


def drop_event(handle: int) -> None:
    if event := own_context().lookup(CudaEvent, handle):
        own_context().drop(event)


@cuda_call
def record_event(event: int, stream: int) -> None:
    stream_calls.record(own_context(), _event(event), queue_of(stream))


@cuda_call
def make_stream_wait(stream: int, event: int) -> None:
    stream_calls.wait_for_event(own_context(), queue_of(stream), _event(event), 0)


@cuda_call
def wait_for_stream(stream: int) -> None:
    with _host_waiting():
        queues.wait_for_stream(own_context(), queue_of(stream))


@cuda_call
def wait_for_event(event: int) -> None:
    with _host_waiting():
        stream_calls.await_event(own_context(), _event(event))


@cuda_call
def wait_for_device() -> None:
    with _host_waiting():
        queues.wait_for_device(own_context())


@cuda_call
def is_stream_done(stream: int) -> bool:
    return _is_ready(lambda: stream_calls.query(own_context(), queue_of(stream)))


@cuda_call
def is_event_done(event: int) -> bool:
    return _is_ready(lambda: stream_calls.query_event(own_context(), _event(event)))


def is_capturing(stream: int) -> bool:
    return queue_of(stream).capture is not None


def _is_ready(query: Callable[[], None]) -> bool:
    try:
        query()
    except CallRefusal as refusal:
        if refusal.status != Status.NOT_READY:
            raise
        return False
    return True


class TorchStream(torch.Stream):
    """Takes the place of `torch.cuda.Stream`. Its base class calls the functions above."""

    def __new__(cls, device: Any = None, priority: int = 0, **identity: int) -> Any:
        if identity:
            return super().__new__(cls, **identity)
        index = torch.cuda._get_device_index(device, optional=True)
        return super().__new__(cls, torch.device("cuda", index), priority=priority)

    @property
    def cuda_stream(self) -> int:
        return self.stream_id

    @property
    def priority(self) -> int:
        return queue_of(self.stream_id).priority

    @staticmethod
    def priority_range() -> tuple[int, int]:
        return 0, -3

    @property
    def _as_parameter_(self) -> ctypes.c_void_p:
        return ctypes.c_void_p(self.stream_id)

    def wait_event(self, event: Any) -> None:
        event.wait(self)

    def wait_stream(self, stream: Any) -> None:
        self.wait_event(stream.record_event())

    def record_event(self, event: Any = None) -> Any:
        event = TorchEvent() if event is None else event
        event.record(self)
        return event

    def __cuda_stream__(self) -> tuple[int, int]:
        return 0, self.stream_id

    def __repr__(self) -> str:
        return f"<torch.cuda.Stream device={self.device} cuda_stream={self.stream_id:#x}>"


class TorchExternalStream(TorchStream):
    def __new__(cls, stream_ptr: int, device: Any = None) -> Any:
        return super().__new__(
            cls, stream_id=stream_ptr, device_index=0, device_type=CUDA_DEVICE_TYPE
        )


class TorchEvent(torch.Event):
    """Takes the place of `torch.cuda.Event`."""

    def __new__(
        cls,
        enable_timing: bool = False,
        blocking: bool = False,
        interprocess: bool = False,
        external: bool = False,
    ) -> Any:
        if external:
            lack("PyTorch's external events")
        return super().__new__(cls, torch.device("cuda"), enable_timing=enable_timing)

    @property
    def cuda_event(self) -> int:
        return self.event_id

    @cuda_call
    def elapsed_time(self, end_event: Any) -> float:
        if not (self.event_id and end_event.event_id):
            raise ValueError("Both events must be recorded before calculating elapsed time.")
        events = _event(self.event_id), _event(end_event.event_id)
        if not all(event.has_timing for event in events):
            raise ValueError("Both events must be created with argument 'enable_timing=True'.")
        if not all(event.recorded and DEVICE.is_awaited(event.recorded) for event in events):
            raise RuntimeError("Both events must be completed before calculating elapsed time.")
        return math.nan  # the checker's time is no GPU's

    def ipc_handle(self) -> None:
        lack("events that processes share")

"""The driver's calls for streams and events."""

import asyncio
import itertools
import math
import os
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from numba.cuda.cudadrv import driver

from redlab.hosts.emulated import DEVICE
from redlab.runtime.work_clocks import LEGACY, Clock, Stream

_DEFAULT_HANDLE = 0
_LEGACY_HANDLE = 1
_PER_THREAD_HANDLE = 2
_PER_THREAD_SWITCH = "CUDA_PYTHON_CUDA_PER_THREAD_DEFAULT_STREAM"


@dataclass
class _Event:
    has_timing: bool
    recorded: Clock | None = None


_handles = itertools.count(16)  # of new streams and events, clear of the three above
_events: dict[int, _Event] = {}


def stream_of(given: Any) -> Stream:
    """Our stream for a handle, or for a stream of Numba or of cuda.core."""
    handle = int(getattr(given, "handle", given) or 0)
    if handle == _DEFAULT_HANDLE:
        is_per_thread = os.environ.get(_PER_THREAD_SWITCH, "0") not in ("", "0")
        handle = _PER_THREAD_HANDLE if is_per_thread else _LEGACY_HANDLE
    if handle == _PER_THREAD_HANDLE:
        thread = threading.current_thread()
        return Stream(f"the default stream of {thread.name}", thread)
    if handle == _LEGACY_HANDLE:
        return LEGACY
    return DEVICE.streams_by_handle.get(handle) or Stream(f"stream {handle}")


def create_stream() -> Any:
    return driver.Stream(driver.binding.CUstream(next(_handles)))


def create_event(timing: bool = True) -> Any:
    handle = next(_handles)
    _events[handle] = _Event(timing)
    return driver.Event(driver.binding.CUevent(handle), finalizer=lambda: _events.pop(handle))


def _record(event: Any, stream: Any) -> None:
    _events[int(event)].recorded = DEVICE.record_event(stream_of(stream))


def _work_before(event: Any) -> Clock:
    """The work that an event stands for, which is none if it was never recorded."""
    return _events[int(event)].recorded or Clock()


def _await_event(event: Any) -> None:
    DEVICE.synchronize_event(_work_before(event))


def _elapsed_time(*handles: int) -> float:
    if not all(_events[h].has_timing and _events[h].recorded for h in handles):
        reason = "both events must have been recorded, and made with timing"
        raise driver.CudaAPIError(driver.binding.CUresult.CUDA_ERROR_INVALID_HANDLE, reason)
    return math.nan  # the checker's time is no GPU's


def _add_callback(stream: Any, callback: Callable[..., object], arg: Any = None) -> None:
    try:
        DEVICE.call_back(stream_of(stream), lambda: callback(stream, 0, arg))
    except Exception as error:  # on a GPU it runs in the driver's thread, so Numba only warns
        warnings.warn(f"Exception in stream callback: {error}", stacklevel=2)


def _async_done(stream: Any) -> asyncio.Future[Any]:
    loop = asyncio.get_running_loop()
    work = DEVICE.record_event(stream_of(stream))
    future = loop.create_future()

    def finish() -> None:
        if not future.done():
            DEVICE.synchronize_event(work)
            future.set_result(stream)

    loop.call_soon(finish)
    return future


def stream_replacements() -> list[tuple[Any, str, Any]]:
    calls: dict[str, Callable[..., object]] = {
        "cuCtxSynchronize": DEVICE.synchronize,
        "cuStreamSynchronize": lambda stream: DEVICE.synchronize(stream_of(stream)),
        "cuStreamWaitEvent": lambda stream, event, flags: DEVICE.wait_for_event(
            stream_of(stream), _work_before(event)
        ),
        "cuEventRecord": _record,
        "cuEventSynchronize": _await_event,
        "cuEventQuery": _await_event,  # it answers that the work is done, and so it must be
        "cuEventElapsedTime": _elapsed_time,
    }
    return [
        *((driver.driver, name, function) for name, function in calls.items()),
        (driver.Stream, "add_callback", _add_callback),
        (driver.Stream, "async_done", _async_done),
    ]

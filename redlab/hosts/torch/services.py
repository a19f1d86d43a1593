"""What PyTorch's C++ asks of the emulated GPU, by the names that support/cuda_device.h uses."""

import sys
import types

import numpy as np

from redlab.hosts.emulated import DEVICE
from redlab.hosts.torch import torch_streams
from redlab.hosts.torch.cuda_calls import ALLOCATOR
from redlab.runtime.boxes import Box, BoxExtent, Waiting


def allocate(size: int, stream: int) -> int:
    allocation = ALLOCATOR.allocate(size, torch_streams.queue_of(stream))
    # `make_graphed_callables` warms up on empty gradients, and drops the results.
    caller = sys._getframe().f_back
    if caller and caller.f_globals.get("__name__") == "torch.cuda.graphs":
        allocation.defined = None
    return allocation.address


def record_stream(address: int, stream: int) -> None:
    ALLOCATOR.record_stream(address, torch_streams.queue_of(stream).stream)


def copy_bytes(target: int, source: int, size: int) -> None:
    boxes = [Box(*DEVICE.memory.locate(end, size), BoxExtent(size)) for end in (target, source)]
    DEVICE.copy(boxes[0], boxes[1], torch_streams.current_queue().stream, Waiting.NEVER)


def allocate_pinned(size: int) -> int:
    return DEVICE.allocate_on_host(size, np.dtype(np.float32), is_mapped=True).address


def free_pinned(address: int) -> None:
    """PyTorch keeps pinned memory until the copies that use it have ended, so this races with none."""
    if allocation := DEVICE.memory.pinned(address, 1):
        DEVICE.free(allocation)


def is_pinned(address: int) -> bool:
    return DEVICE.memory.pinned(address, 1) is not None


SERVICES = types.SimpleNamespace(
    free=ALLOCATOR.free,
    **{
        function.__name__: function
        for function in (
            allocate,
            record_stream,
            copy_bytes,
            allocate_pinned,
            free_pinned,
            is_pinned,
            torch_streams.new_stream,
            torch_streams.new_event,
            torch_streams.drop_event,
            torch_streams.record_event,
            torch_streams.make_stream_wait,
            torch_streams.wait_for_stream,
            torch_streams.wait_for_event,
            torch_streams.wait_for_device,
            torch_streams.is_stream_done,
            torch_streams.is_event_done,
            torch_streams.is_capturing,
        )
    },
)

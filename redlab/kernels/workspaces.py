"""Scratch memory that is kept between launches, apart for each stream.

Launches in one stream run one after another, so they may share scratch memory without waiting.
A host thread has a workspace to itself while it uses it, and other threads get other ones.
"""

import threading
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.cudadrv.driver import _to_core_stream, driver

from redlab.kernels import tuning
from redlab.kernels.device_arrays import PER_THREAD_STREAM, KernelArray

MAX_STREAMS = 64  # for which workspaces are kept
SMALL_RESULT_BYTES = 4096

_POOLS = "redlab workspaces"


class Workspace:
    """What launches in one stream need. Use it in a `with` block, which hands it back.

    partials, tickets: the scratch arrays of the kernels in `grid`.
    arguments: those two, ready for a launch.
    small_result: room for a result on its way to the host.
    """

    def __init__(self, context: Any, handle: int, pool: list["Workspace"]) -> None:
        self._pool = pool
        self.stream = cuda.external_stream(handle)
        self.launch_stream = _to_core_stream(self.stream)
        self.multiprocessors: int = context.device.MULTIPROCESSOR_COUNT
        most_blocks = tuning.device_blocks(self.multiprocessors, 1)
        self.tickets = cuda.to_device(np.zeros(most_blocks, np.uint32), stream=self.stream)
        self._allocate_partials(1, 1)
        self.small_result = context.memalloc(SMALL_RESULT_BYTES)
        self._event = cuda.event(timing=False)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, error_type: type | None, *_: object) -> None:
        if error_type is None:  # a launch that failed may have left tickets that are not 0
            self._pool.append(self)

    def reserve(self, words: int, slots: int) -> None:
        """Make `partials` at least this large."""
        old_words, old_slots = self.partials.shape
        if words > old_words or slots > old_slots:
            self.stream.synchronize()  # an earlier launch may still be using the old array
            self._allocate_partials(max(words, old_words), max(slots, old_slots))

    def _allocate_partials(self, words: int, slots: int) -> None:
        self.partials = cuda.device_array((words, slots), np.uint32)
        self.arguments = KernelArray.of(self.partials), KernelArray.of(self.tickets)

    def order(self, earlier: int, later: int) -> None:
        """Make the stream `later` wait for what `earlier` holds now. The host does not wait."""
        if earlier != later:
            event = int(self._event.handle)
            driver.cuEventRecord(event, earlier)
            driver.cuStreamWaitEvent(later, event, 0)


def workspace_for(handle: int) -> Workspace:
    """An idle workspace of this stream in the current context, or a new one."""
    context = cuda.current_context()
    pools = context.extras.setdefault(_POOLS, {})
    # One handle stands for the per-thread default streams of all threads.
    key = threading.current_thread() if handle == PER_THREAD_STREAM else handle
    if key not in pools and len(pools) >= MAX_STREAMS:
        # Nobody tells us when a stream is destroyed, so start afresh once all are done.
        discard_all()
        return workspace_for(handle)
    pool = pools.setdefault(key, [])
    try:
        return pool.pop()
    except IndexError:
        return Workspace(context, handle, pool)


def discard_all() -> None:
    """Free the current context's workspaces, once no launch uses them."""
    context = cuda.current_context()
    pools = context.extras.pop(_POOLS, {})
    context.synchronize()
    for pool in list(pools.values()):
        pool.clear()  # a workspace and its pool refer to each other

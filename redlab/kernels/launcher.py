"""The host's side of the tuned kernels: launch one in the right stream.

The streams follow version 3 of the CUDA Array Interface. Work on an array is either queued in the
array's own stream, or placed between two events: it waits for what that stream held, and the
stream then waits for it.
"""

import contextlib
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.core.errors import NumbaPerformanceWarning
from numba.cuda.cudadrv import driver

from redlab.kernels.device_arrays import LEGACY_STREAM, DeviceView, KernelArray
from redlab.kernels.plans import Block, plan_for
from redlab.kernels.workspaces import SMALL_RESULT_BYTES, Workspace, workspace_for


def launch(kernel: Any, blocks: Any, block: Any, *args: Any) -> None:
    """Launch any Numba kernel on the default stream, without the warning about small grids."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaPerformanceWarning)
        kernel[blocks, block](*args)


@contextlib.contextmanager
def workspace(words: int, slots: int) -> Iterator[tuple[Any, Any]]:
    """Room for partial results, and tickets at 0, for launches on the default stream."""
    with workspace_for(LEGACY_STREAM) as space:
        space.reserve(words, slots)
        yield space.partials, space.tickets


def reduce_into(out: Any, x: DeviceView, op: str, axes: Sequence[int], block: Block) -> None:
    """Reduce `axes` of x into a C-contiguous device array or view, in that array's stream.

    Neither may be empty. The host does not wait for the result.
    """
    target = out if isinstance(out, DeviceView) else DeviceView.of(out)
    with workspace_for(target.stream) as space:
        space.order(x.stream, target.stream)
        _enqueue(space, target.pointer, x, op, axes, block)
        space.order(target.stream, x.stream)


def reduce_to_host(
    out: np.ndarray, x: DeviceView, op: str, axes: Sequence[int], block: Block
) -> None:
    """Reduce `axes` of x into a NumPy array. It works in the stream of x, and waits for it."""
    with workspace_for(x.stream) as space:
        memory = space.small_result
        if out.nbytes > SMALL_RESULT_BYTES:
            memory = cuda.current_context().memalloc(out.nbytes)
        pointer = int(memory.device_pointer)
        _enqueue(space, pointer, x, op, axes, block)
        driver.driver.cuMemcpyDtoHAsync(driver.host_pointer(out), pointer, out.nbytes, x.stream)
        space.stream.synchronize()


def copy_to_device(array: np.ndarray) -> DeviceView:
    return DeviceView.of(cuda.to_device(array))


def copy_into(out: DeviceView, values: np.ndarray) -> None:
    """Fill a C-contiguous device array from a 1-D NumPy array, in the device array's stream."""
    if values.size:
        target = KernelArray(out.pointer, out.shape, out.strides, out.dtype)
        driver.host_to_device(target, values, values.nbytes, cuda.external_stream(out.stream))


def _enqueue(
    space: Workspace, out: int, x: DeviceView, op: str, axes: Sequence[int], block: Block
) -> None:
    """Launch in the workspace's stream. `out` is the address of the results."""
    layout = (x.shape, x.strides)
    is_aligned = x.pointer % x.dtype.itemsize == 0
    threads = math.prod(block)
    plan = plan_for(op, x.dtype, layout, is_aligned, tuple(axes), threads, space.multiprocessors)
    args = [KernelArray(x.pointer + plan.offset, *plan.x), KernelArray(out, *plan.out)]
    if plan.partials:
        space.reserve(*plan.partials)
        args += space.arguments
    # The plan knows the arguments' types, so the dispatcher need not work them out again.
    plan.kernel.launch((*args, *plan.scalars), plan.grid, block, space.launch_stream, 0)

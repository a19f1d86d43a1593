"""Time an everyday kernel compiled for the CPU by PoCL, with no checks. No checker can beat that."""

import functools
import os
import time

import numpy as np

from tests.benchmarks.everyday import SOURCE, Workload

ADVICE = "PoCL is not installed (Debian: pocl-opencl-icd; then pip install pyopencl)"


@functools.cache
def _queue():
    """A queue on one thread of PoCL, or None."""
    os.environ["POCL_MAX_PTHREAD_COUNT"] = os.environ["POCL_CPU_MAX_CU_COUNT"] = "1"
    try:
        import pyopencl as cl
    except ImportError:
        return None
    try:
        platforms = [each for each in cl.get_platforms() if "Portable" in each.name]
    except cl.Error:
        return None
    return cl.CommandQueue(cl.Context(platforms[0].get_devices()[:1])) if platforms else None


def is_installed() -> bool:
    return _queue() is not None


@functools.cache
def _kernel(entry: str):
    import pyopencl as cl

    return cl.Kernel(cl.Program(_queue().context, SOURCE.read_text()).build(["-w"]), entry)


def seconds(workload: Workload, threads: int) -> float:
    """The time of one launch, after another that compiles it."""
    import pyopencl as cl

    queue = _queue()
    x, expected = workload.arrays(threads)
    grid, block = workload.shape(threads)
    for _ in range(2):
        out = np.zeros_like(expected)
        flags = cl.mem_flags.COPY_HOST_PTR
        buffers = [cl.Buffer(queue.context, flags, hostbuf=array) for array in (x, out)]
        started = time.perf_counter()
        _kernel(workload.entry)(queue, tuple(np.multiply(grid, block)), block, *buffers).wait()
        spent = time.perf_counter() - started
    cl.enqueue_copy(queue, out, buffers[1])
    np.testing.assert_array_equal(out, expected)
    return spent

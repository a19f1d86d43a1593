"""Time reductions with device events, beside CuPy (CUB), PyTorch, Numba's own and a plain copy."""

import functools
import importlib
import itertools
import math
import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numba import cuda

import redlab
from redlab.hardware.gpu_table import FLOAT32_BYTES
from redlab.kernels import classic
from redlab.kernels.launcher import launch

Call = Callable[[], object]

_ROTATED_BYTES = 256 << 20  # several times any L2 cache
_MOST_BUFFERS = 64
_BLOCKS = ((32,), (64,), (96,), (128,), (256,), (512,), (1024,), (16, 16), (8, 8, 4))
_HEAD_START_NAPS = 20  # each of 100 microseconds

_numba_sum = cuda.reduce(lambda a, b: a + b)


@cuda.jit
def _nap(naps: int) -> None:
    for _ in range(naps):
        cuda.nanosleep(np.uint32(100_000))


@cuda.jit
def _fill(x: Any) -> None:
    for index in range(cuda.grid(1), x.size, cuda.gridsize(1)):
        x[index] = index % 7 - 3


def median_microseconds(calls: Sequence[Call], repeats: int) -> float | None:
    """The median device time of `repeats` calls. None in the checker, whose events tell no time.

    A nap on the device goes first. The host queues the call meanwhile, so that the events
    enclose device time and not Python's.

    Every call is made once before any is timed. So the cache holds what these calls leave in it,
    whichever implementation has used the same buffers before.
    """
    rotation = itertools.cycle(calls)
    for _ in range(max(len(calls), min(repeats, 3))):
        next(rotation)()
    times = []
    for _ in range(repeats):
        start = cuda.event()
        end = cuda.event()
        call = next(rotation)
        launch(_nap, 1, 1, _HEAD_START_NAPS)
        start.record()
        call()
        end.record()
        end.synchronize()
        times.append(1000 * start.elapsed_time(end))
    return None if any(map(math.isnan, times)) else statistics.median(times)


def _peer(name: str, is_hardware: bool) -> Any:
    """A library to compare with, or None if it is missing or this is a rehearsal."""
    try:
        return importlib.import_module(name) if is_hardware else None
    except ImportError:
        return None


def _contenders(
    shape: tuple[int, ...], axis: int | None, is_hardware: bool
) -> dict[str, Callable[[Any], Call]]:
    """For each implementation, how to make the call that reduces one buffer."""
    out = cuda.device_array(1 if axis is None else shape[1 - axis], np.float32)
    copy = cuda.device_array(shape, np.float32)
    makers: dict[str, Callable[[Any], Call]] = {
        "redlab": lambda x: lambda: redlab.reduce(x, "sum", axis, out=out),
        "device copy": lambda x: lambda: copy.copy_to_device(x),
    }
    if axis is None:
        makers["numba.cuda.reduce"] = lambda x: lambda: _numba_sum(x, res=out)
    if cupy := _peer("cupy", is_hardware):
        makers["CuPy (CUB)"] = lambda x: functools.partial(cupy.asarray(x).sum, axis=axis)
    if (torch := _peer("torch", is_hardware)) and torch.cuda.is_available():
        makers["torch.sum"] = lambda x: functools.partial(
            torch.as_tensor(x, device="cuda").sum, dim=axis
        )
    return makers


def timings(largest_power: int, repeats: int, is_hardware: bool) -> Iterator[dict[str, Any]]:
    """A row for each timed float32 sum: by size, along rows and columns, and across block shapes.

    The largest input has 2 ** `largest_power` elements.
    """
    pool = cuda.device_array(2 << largest_power, np.float32)
    launch(_fill, min(pool.size // 256, 1024), 256, pool)

    def measure(
        study: str, name: str, shape: tuple[int, ...], make: Callable[[Any], Call], **about: Any
    ) -> dict[str, Any]:
        size = math.prod(shape)
        count = min(
            max(_ROTATED_BYTES // (FLOAT32_BYTES * size), 2), _MOST_BUFFERS, pool.size // size
        )
        buffers = (pool[i * size : (i + 1) * size].reshape(shape) for i in range(count))
        time = median_microseconds([make(buffer) for buffer in buffers], repeats)
        moved = FLOAT32_BYTES * size * (2 if name == "device copy" else 1)
        row = {"study": study, "implementation": name, "elements": size, "shape": shape, **about}
        row["buffers"] = count
        return row | {"microseconds": time, "gb_per_s": time and moved / time / 1000}

    for power in range(10, largest_power + 1, 2):
        for name, make in _contenders((1 << power,), None, is_hardware).items():
            yield measure("size", name, (1 << power,), make)

    size = 1 << min(largest_power, 26)
    for length in (n for n in (16, 256, 8192, 1 << 20) if n < size):
        for study, shape, axis in (
            ("rows", (size // length, length), 1),
            ("columns", (length, size // length), 0),
        ):
            for name, make in _contenders(shape, axis, is_hardware).items():
                yield measure(study, name, shape, make, length=length)

    for strategy in classic.STRATEGIES:
        for given in _BLOCKS if is_hardware else _BLOCKS[-2:]:
            block = (*given, 1, 1)[:3]
            # One atomic for each element would take a tenth of a second at the full size.
            vector = (size // 16 if strategy == "atomic" else size,)
            yield measure("block", strategy, vector, _strategy_maker(strategy, block), block=block)


def _strategy_maker(strategy: str, block: Any) -> Callable[[Any], Call]:
    return lambda x: classic.prepare(strategy, x, "sum", block)[0]

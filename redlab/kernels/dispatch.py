"""The host's side of the tuned kernels: describe a device array to one of them, and launch it."""

import contextlib
import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.core.errors import NumbaPerformanceWarning

from redlab.kernels import grid, tuning
from redlab.kernels.reductions import reduction_for, storage_type

Layout = tuple[tuple[int, ...], tuple[int, ...]]  # shape, byte strides
Block = tuple[int, int, int]

_WORKSPACE = "redlab workspace"


@dataclass(frozen=True)
class DeviceView:
    """Anything with `__cuda_array_interface__`, described without a copy."""

    pointer: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype
    owner: object

    @classmethod
    def of(cls, array: Any) -> "DeviceView":
        interface = array.__cuda_array_interface__
        shape, dtype = tuple(interface["shape"]), np.dtype(interface["typestr"])
        packed = [dtype.itemsize * math.prod(shape[axis + 1 :]) for axis in range(len(shape))]
        # Numba calls a broadcast array contiguous, so its own strides are the ones to trust.
        strides = (
            array.strides if hasattr(array, "gpu_data") else interface.get("strides") or packed
        )
        if interface.get("stream") not in (None, 0, 1):
            cuda.external_stream(interface["stream"]).synchronize()
        return cls(interface["data"][0], shape, tuple(strides), dtype, array)

    def as_array(self, offset: int, count: int, dtype: np.dtype) -> Any:
        data = (self.pointer + offset, False)
        interface = {"shape": (count,), "typestr": dtype.str, "data": data, "version": 3}
        return cuda.from_cuda_array_interface(interface, owner=self.owner)


def launch(kernel: Any, blocks: Any, block: Any, *args: Any) -> None:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaPerformanceWarning)  # small input, small grid
        kernel[blocks, block](*args)


@contextlib.contextmanager
def workspace(words: int, slots: int) -> Iterator[tuple[Any, Any]]:
    """Room for partial results, and tickets at 0. It is reused unless a launch fails."""
    extras = cuda.current_context().extras
    partials, tickets = extras.pop(_WORKSPACE, None) or (None, None)
    if tickets is None:
        most = tuning.device_blocks(cuda.get_current_device().MULTIPROCESSOR_COUNT, 1)
        tickets = cuda.to_device(np.zeros(most, np.uint32))
    if partials is None or partials.shape[0] < words or partials.shape[1] < slots:
        partials = cuda.device_array(
            np.maximum((words, slots), getattr(partials, "shape", 1)).tolist(), np.uint32
        )
    yield partials, tickets
    extras[_WORKSPACE] = partials, tickets


def reduce_into(out: Any, x: DeviceView, op: str, axes: Sequence[int], block: Block) -> None:
    """Reduce `axes` of x into a C-contiguous device array. Neither may be empty."""
    reduction, size = reduction_for(op, x.dtype), x.dtype.itemsize
    kept = [(x.shape[a], x.strides[a]) for a in range(len(x.shape)) if a not in axes]
    reduced, first = [(x.shape[a], x.strides[a]) for a in sorted(axes)], 0
    if not op.startswith("arg"):  # the order of the elements is free, so follow memory
        first = sum(min(stride, 0) * (count - 1) for count, stride in reduced)
        reduced = sorted(((count, abs(stride)) for count, stride in reduced), key=lambda d: -d[1])
    rows, items = _merged(kept), _merged(reduced)
    row_count, length = math.prod(rows[0]), math.prod(items[0])

    reaches = [stride * (count - 1) for count, stride in zip(x.shape, x.strides, strict=True)]
    low = sum(min(reach, 0) for reach in reaches)
    memory = x.as_array(low, sum(map(abs, reaches)) + size, np.dtype(np.uint8))
    is_aligned = all(part % size == 0 for part in (x.pointer, *rows[1], *items[1]))
    is_contiguous = items[1] == (size,) and length * size >= 64
    loads = math.ceil(length * size / 16) if is_aligned and is_contiguous else length
    side_by_side = row_count > 1 and abs(rows[1][-1]) < abs(items[1][-1]) and not is_contiguous
    multiprocessors = cuda.get_current_device().MULTIPROCESSOR_COUNT
    choice = tuning.choose(row_count, loads, side_by_side, math.prod(block), multiprocessors)

    results = DeviceView.of(out).as_array(0, row_count, storage_type(reduction.result))
    problem = (memory, first - low, rows, items, length, results)
    if choice.kernel == "short rows":
        kernel = grid.short_rows_kernel(reduction, is_aligned, is_contiguous)
        launch(kernel, choice.grid, block, *problem, choice.width)
        return
    shares = choice.grid[1]
    with workspace(reduction.words, row_count * shares if shares > 1 else 1) as scratch:
        if choice.kernel == "columns":
            kernel = grid.columns_kernel(reduction, is_aligned)
            launch(kernel, choice.grid, block, *problem, *scratch, choice.width)
        else:
            kernel = grid.long_rows_kernel(reduction, is_aligned, is_contiguous)
            launch(kernel, choice.grid, block, *problem, *scratch)


def _merged(dimensions: Sequence[tuple[int, int]]) -> Layout:
    """The fewest (count, stride) dimensions that visit the same places in the same order."""
    merged: list[tuple[int, int]] = []
    for count, stride in dimensions:
        if merged and merged[-1][1] == count * stride and count > 1:
            merged[-1] = (merged[-1][0] * count, stride)
        elif count > 1:
            merged.append((count, stride))
    counts, strides = zip(*(merged or [(1, 0)]), strict=True)
    return counts, strides

"""Turn a problem's shape and strides into a launch of one of the tuned kernels."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numba.cuda import types
from numba.cuda.core.compiler_lock import global_compiler_lock
from numba.cuda.np.numpy_support import from_dtype

from redlab.kernels import grid, tuning
from redlab.kernels.folds import VECTOR_BYTES
from redlab.kernels.reductions import Reduction, reduction_for, storage_type

Layout = tuple[tuple[int, ...], tuple[int, ...]]  # shape, byte strides
Block = tuple[int, int, int]


@dataclass(frozen=True)
class Plan:
    """All of a launch that does not depend on where the arrays are."""

    kernel: Any  # compiled for these arguments
    grid: tuple[int, int, int]
    offset: int  # from the input's pointer to the element that the kernel takes first
    x: tuple[tuple[int, ...], tuple[int, ...], np.dtype]  # shape, strides and type for the kernel
    out: tuple[tuple[int, ...], tuple[int, ...], np.dtype]
    partials: tuple[int, int] | None  # the least shape; None if the kernel takes no scratch
    scalars: tuple[int, ...]  # the kernel's last arguments


@functools.lru_cache(maxsize=1024)
def plan_for(
    op: str,
    dtype: np.dtype,
    layout: Layout,
    is_pointer_aligned: bool,
    axes: tuple[int, ...],
    threads: int,
    multiprocessors: int,
) -> Plan:
    """The launch that reduces a non-empty input in blocks of `threads`. It may compile a kernel."""
    reduction = reduction_for(op, dtype)
    itemsize = dtype.itemsize
    offset, rows, items = _rows_and_items(layout, axes, is_ordered=op.startswith("arg"))
    row_shape, row_strides = rows
    item_shape, item_strides = items
    row_count = math.prod(row_shape)
    length = math.prod(item_shape)
    strides = row_strides + item_strides

    is_aligned = is_pointer_aligned and all(stride % itemsize == 0 for stride in strides)
    is_contiguous = item_strides == (itemsize,) and length * itemsize >= tuning.LEAST_VECTOR_ROW
    is_vectorised = is_aligned and is_contiguous
    are_rows_closer = abs(row_strides[-1]) < abs(item_strides[-1])
    side_by_side = row_count > 1 and are_rows_closer and not is_contiguous
    loads = math.ceil(length * itemsize / VECTOR_BYTES) if is_vectorised else length
    choice = tuning.choose(
        row_count, loads, side_by_side, threads, multiprocessors, reduction.words
    )

    ranks = len(row_shape), len(item_shape)
    shares = choice.grid[1]
    result = storage_type(reduction.result)
    slots = row_count * shares if shares > 1 else 1
    return Plan(
        kernel=compiled_kernel(choice, reduction, is_aligned, is_vectorised, *ranks),
        grid=(*choice.grid, 1),
        offset=offset,
        x=(row_shape + item_shape, strides, storage_type(dtype)),
        out=((row_count,), (result.itemsize,), result),
        partials=None if choice.kernel == "short rows" else (reduction.words, slots),
        scalars=() if choice.kernel == "long rows" else (choice.width,),
    )


def compiled_kernel(
    choice: tuning.Choice,
    reduction: Reduction,
    is_aligned: bool,
    is_contiguous: bool,
    row_axes: int = 1,
    item_axes: int = 1,
) -> Any:
    """The chosen kernel, for an input of `row_axes + item_axes` axes."""
    x = types.Array(reduction.element, row_axes + item_axes, "A")
    out = from_dtype(storage_type(reduction.result))[::1]
    scratch = (types.uint32[:, ::1], types.uint32[::1])
    with global_compiler_lock:  # so that threads share one copy of each kernel
        if choice.kernel == "short rows":
            kernel = grid.short_rows_kernel(
                reduction, is_aligned, is_contiguous, row_axes, choice.bounds
            )
            return kernel.compile((x, out, types.int64))
        if choice.kernel == "columns":
            kernel = grid.columns_kernel(reduction, is_aligned, row_axes, choice.bounds)
            return kernel.compile((x, out, *scratch, types.int64))
        kernel = grid.long_rows_kernel(
            reduction, is_aligned, is_contiguous, row_axes, choice.bounds
        )
        return kernel.compile((x, out, *scratch))


def _rows_and_items(
    layout: Layout, axes: Sequence[int], is_ordered: bool
) -> tuple[int, Layout, Layout]:
    """The offset of the first element to take, the layout of the rows, and that within a row.

    Unless a row's elements must be taken in order, they are taken as they lie in memory.
    """
    dimensions = list(zip(*layout, strict=True))
    kept = [dimension for axis, dimension in enumerate(dimensions) if axis not in axes]
    reduced = [dimensions[axis] for axis in sorted(axes)]
    if is_ordered:
        return 0, _merged(kept), _merged(reduced)
    lowest = sum(stride * (count - 1) for count, stride in reduced if stride < 0)
    forwards = [(count, abs(stride)) for count, stride in reduced]
    forwards.sort(key=lambda dimension: dimension[1], reverse=True)
    return lowest, _merged(kept), _merged(forwards)


def _merged(dimensions: Sequence[tuple[int, int]]) -> Layout:
    """The fewest (count, stride) dimensions that visit the same places in the same order."""
    merged: list[tuple[int, int]] = []
    for count, stride in dimensions:
        if count == 1:
            continue
        if merged and merged[-1][1] == count * stride:
            merged[-1] = (merged[-1][0] * count, stride)
        else:
            merged.append((int(count), int(stride)))
    counts, strides = zip(*(merged or [(1, 0)]), strict=True)
    return counts, strides

"""Which kernel and block should reduce a matrix's rows or its columns, by the matrix's shape."""

import functools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numba import cuda

from redlab.findings import Report
from redlab.hosts.checking import checking
from redlab.kernels import classic_lines
from redlab.kernels.classic_lines import KERNELS, LAYOUTS, LineLayout
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs
from redlab.measure import modelled
from redlab.model.gpus import GPUS, WARP_LANES, Gpu
from redlab.runtime.shape_table import row_of, shape_table
from redlab.studies.block_shapes.bandwidths import Problem
from redlab.timing.estimate import combined

__all__ = ["by_matrix", "kernels"]

_SIDES = 5  # along each axis of the map
_SHORTEST_POWER = 3
_USUAL_ITEMS = 64  # that a thread may take in any case
_EMPTIEST = 4  # a launch is tried if it fills one such part of the GPU, or of its own threads

# Lines and their length. No block divides these, and the second is long enough to be split.
_CHECKED = (37, 45), (2, 2100)


def kernels() -> pd.DataFrame:
    """What each kernel for rows and columns does."""
    return pd.DataFrame({"kernel": list(KERNELS), "what it does": list(KERNELS.values())})


def by_matrix(problem: Problem) -> pd.DataFrame:
    """A row for each `axis`, matrix of `rows` and `columns`, kernel and block that is worth a try.

    The matrices have at most the problem's size. The verdicts come from small ones.
    """
    gpu = GPUS[problem.gpu]
    rows = []
    for axis in 1, 0:
        checked = {layout: _check(layout, axis, problem) for layout in LAYOUTS}
        for shape in _matrix_shapes(problem.size):
            for layout in _worth_trying(shape[1 - axis], shape[axis], gpu):
                make = functools.partial(_launcher, layout, problem.op, axis)
                seconds, limit = combined(modelled.of_call(make, shape, problem.dtype, gpu))
                details = {
                    "axis": axis,
                    "rows": shape[0],
                    "columns": shape[1],
                    "estimated_seconds": seconds,
                    "limited_by": limit,
                }
                reports, correct = checked[layout]
                rows.append(
                    row_of(
                        layout.block, reports, correct=correct, name=layout.name, details=details
                    )
                )
    return shape_table(rows)


def _matrix_shapes(size: int) -> list[tuple[int, int]]:
    """Sides that are powers of two, evenly spread, from the smallest matrix to those of `size`."""
    room = int(math.log2(size)) - 2 * _SHORTEST_POWER
    step = max(room // (_SIDES - 1), 1)
    sides = [1 << (_SHORTEST_POWER + step * index) for index in range(_SIDES)]
    return [(rows, columns) for rows in sides for columns in sides if rows * columns <= size]


def _worth_trying(lines: int, length: int, gpu: Gpu) -> Iterator[LineLayout]:
    """Leave out the layouts that idle most of the GPU, or most of the threads that share a line.

    They cannot win, and the former take the checker long.
    """
    fair_items = lines * length / (gpu.multiprocessors * gpu.max_resident_warps * WARP_LANES)
    for layout in LAYOUTS:
        shares = layout.grid(lines, length, gpu.multiprocessors)[1]
        items = length / (shares * layout.line_threads)
        is_repeat = layout.is_split and shares == 1
        if 1 / _EMPTIEST <= items <= max(_USUAL_ITEMS, _EMPTIEST * fair_items) and not is_repeat:
            yield layout


def _launcher(layout: LineLayout, op: str, axis: int, matrix: Any) -> Any:
    return classic_lines.prepare_lines(layout, matrix, op, axis)[0]


def _check(layout: LineLayout, axis: int, problem: Problem) -> tuple[list[Report], bool]:
    reference = NUMPY_REDUCTIONS[problem.op]
    is_correct = True
    with checking(gpu=problem.gpu) as reports:
        for sides in _CHECKED:
            shape = sides if axis else sides[::-1]
            for matrix in telling_inputs(shape, problem.dtype, problem.op, axis):
                on_device = cuda.to_device(matrix)
                start, out = classic_lines.prepare_lines(layout, on_device, problem.op, axis)
                start()
                is_correct &= np.array_equal(out.copy_to_host(), reference(matrix, axis=axis))
    return reports, is_correct

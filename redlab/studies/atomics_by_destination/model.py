"""LLVM PR 235099: the input and the launch of our Numba model."""

import functools
import math
from typing import Any

import numpy as np

from redlab.model.launch import Dimensions, parse_block
from redlab.studies.shared.case import Case, whole_numbers
from redlab.studies.shared.notebook_kernels import run_kernel_cells
from redlab.studies.shared.reducers import reducer

__all__ = ["rows_for_blocks"]


def rows_for_blocks(grid: Dimensions, block: Dimensions, operator: str, dtype: str) -> np.ndarray:
    """A row of whole numbers for each block, with one for each thread."""
    blocks = int(np.prod(grid))
    x = whole_numbers((blocks, math.prod(parse_block(block))), dtype)
    # Blocks differ in their extremes too, so that a lost update shows for min and max.
    # A sum needs no such help, and with many blocks would overflow or round.
    if operator != "sum":
        x += 10 * np.arange(blocks, dtype=dtype)[:, None]
    return x


@functools.cache
def model(name: str, blocks: int, operator: str = "sum", dtype: str = "int32") -> Case:
    """A launch of the notebook's kernel "broken" or "fixed"."""
    cells = run_kernel_cells("02_atomics_by_destination", operator=operator, dtype=dtype)

    def answers(x: np.ndarray, total: np.ndarray) -> tuple[Any, Any]:
        return total, reducer(operator, dtype).numpy(x)

    return Case(cells[name], cells["arguments"], answers, blocks)

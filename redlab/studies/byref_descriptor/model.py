"""LLVM PR 178934: the input and the launch of our Numba model."""

import functools
import math
from collections.abc import Sequence

import numpy as np

from redlab.errors import RedlabError
from redlab.studies.shared import openmp_model
from redlab.studies.shared.case import EXTREMES, Case, whole_numbers
from redlab.studies.shared.notebook_kernels import run_kernel_cells

__all__ = ["loop_values", "require_extents"]

_ITERATIONS = 200


def require_extents(extents: Sequence[int]) -> None:
    """Raise RedlabError unless the model can reduce an array of these extents."""
    has_valid_rank = 1 <= len(extents) <= 3
    has_valid_size = 1 <= math.prod(extents) <= openmp_model.MAX_ELEMENTS
    if not (has_valid_rank and has_valid_size):
        raise RedlabError(
            f"an array has rank 1 to 3 and 1 to {openmp_model.MAX_ELEMENTS} elements, not {extents}"
        )


def loop_values(extents: Sequence[int], operator: str, dtype: str) -> np.ndarray:
    """What a loop reduces into an array: a row for each iteration, and a column for each element."""
    x = whole_numbers((_ITERATIONS, math.prod(extents)), dtype, 99)
    x[1] = EXTREMES.get(operator, x[1])  # an extreme that only a shuffle brings to lane 0
    return x


@functools.cache
def model(name: str, operator: str = "sum", dtype: str = "int32") -> Case:
    """A launch of three teams, whose helpers call the notebook's function "broken" or "fixed"."""
    extents = (3, 2)
    cells = run_kernel_cells("04_byref_descriptor", operator=operator, dtype=dtype, extents=extents)
    kernel = openmp_model.teams_reduction(operator, dtype, describe=cells[name])
    return openmp_model.case(kernel, cells["x"], extents, operator, teams=3)

"""LLVM PR 178934: a helper's new descriptor got its base pointer, and nothing else."""

import math
from collections.abc import Sequence

from numba import cuda
from numba.cuda.types import int64

from redlab.bugs import openmp
from redlab.bugs.case import Case, whole_numbers
from redlab.bugs.openmp import BASE, HELPERS, describe
from redlab.errors import RedlabError
from redlab.kernels.intrinsics import pointer

ITERATIONS = 200


@cuda.jit(device=True)
def describe_base_only(descriptor: int, data: int, like: int) -> None:
    pointer(descriptor, int64)[BASE] = data


def model(
    broken: str | None,
    extents: Sequence[int] = (3, 2),
    op: str = "sum",
    dtype: str = "int32",
    teams: int = 3,
) -> Case:
    """`broken` is the one of HELPERS that has the bug, or None for the fix."""
    if not (1 <= len(extents) <= 3 and 1 <= math.prod(extents) <= openmp.MAX_ELEMENTS):
        raise RedlabError(
            f"an array has rank 1 to 3 and 1 to {openmp.MAX_ELEMENTS} elements, not {extents}"
        )
    describers = tuple(describe_base_only if helper == broken else describe for helper in HELPERS)
    x = whole_numbers((ITERATIONS, math.prod(extents)), dtype, 99)
    x[1] = {"min": 0, "max": 100}.get(op, x[1])  # an extreme that only a shuffle brings to lane 0
    kernel = openmp.kernel(describers, openmp.combine_arrays, op, dtype)
    return openmp.case(kernel, x, extents, op, teams)

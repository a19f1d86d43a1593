"""LLVM PR 209098: the building blocks of our Numba model, and its butterfly over clusters."""

import functools
import math
from typing import Any

import numpy as np
from numba import cuda

from redlab.kernels.intrinsics import redux
from redlab.kernels.reductions import COMBINERS
from redlab.kernels.warp import FULL_MASK, WARP_SIZE, shuffle_xor, thread_rank
from redlab.model.launch import Dim3
from redlab.studies.shared.case import Case
from redlab.studies.subgroup_reduce.forms import SubgroupReduce, cluster_results, lane_values

__all__ = ["redux_for", "swap"]


@functools.cache
def redux_for(operator: str) -> Any:
    """A device function that reduces one value of each lane with the instruction `redux.sync`.

    All 32 lanes call it, and all get the result. It compiles only where that instruction exists.
    """
    name = "add" if operator == "sum" else operator

    @cuda.jit(device=True)
    def redux_sync(value: Any) -> Any:
        return redux(name, FULL_MASK, value)

    return redux_sync


@cuda.jit(device=True)
def swap(value: Any, distance: int) -> Any:
    """The value of the lane whose number differs in the bit `distance`. All 32 lanes call it."""
    return shuffle_xor(value, distance, WARP_SIZE)[0]


@cuda.jit(device=True)
def scalar_butterfly(value: Any, op: Any, size: int, stride: int) -> Any:
    """Reduce a number over each cluster. All 32 lanes call, and get their cluster's result."""
    offset = stride
    while offset < size * stride:
        value = op(value, swap(value, offset))
        offset *= 2
    return value


def clustered(request: SubgroupReduce) -> Case:
    """A launch of the butterfly for a request of scalars, in blocks of whole warps."""
    op = COMBINERS[request.op]
    size, stride = request.size_and_stride

    @cuda.jit
    def reduce_clusters(x: Any, out: Any) -> None:
        out[thread_rank()] = scalar_butterfly(x[thread_rank()], op, size, stride)

    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = lane_values((math.prod(block),), request.op, request.dtype)
        return x, np.zeros_like(x)

    def answers(x: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
        return out, cluster_results(x, request.op, size, stride)

    return Case(reduce_clusters, arguments, answers)

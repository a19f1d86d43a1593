"""LLVM PR 221532: the building blocks of our Numba model of `gpu.all_reduce`."""

import functools
import math
from typing import Any

import numpy as np
from numba import cuda

from redlab.kernels.warp import WARP_SIZE, block_size, shuffle_xor, thread_rank, warp_lanes
from redlab.model.launch import Dim3, Dimensions, parse_block
from redlab.studies.shared.case import EXTREMES, Case, whole_numbers
from redlab.studies.shared.notebook_kernels import run_kernel_cells
from redlab.studies.shared.powers_of_two import is_power_of_two, warps_in
from redlab.studies.shared.reducers import reducer

__all__ = ["butterfly", "gather_warps", "revealing_input"]


@cuda.jit(device=True)
def butterfly(value: Any, op: Any, lanes: int) -> Any:
    """Reduce over a warp's first `lanes` lanes, which all call. Only lane 0 is sure to get the whole."""
    for step in range(5):
        other, is_valid = shuffle_xor(value, 1 << step, lanes)
        if is_valid:
            value = op(value, other)
    return value


@cuda.jit(device=True)
def gather_warps(value: Any, op: Any, partials: Any) -> int:
    """Leave each warp's result in its slot of `partials`, and return the number of warps.

    Every thread of the block calls it. It ends with a barrier.
    """
    value = butterfly(value, op, warp_lanes())
    if cuda.laneid == 0:
        partials[thread_rank() // WARP_SIZE] = value
    cuda.syncthreads()
    return (block_size() + WARP_SIZE - 1) // WARP_SIZE


def revealing_input(block: Dimensions, operator: str, dtype: str) -> np.ndarray:
    """A whole number for each thread of a block. Their result changes if the last warp is left out."""
    x = whole_numbers(math.prod(parse_block(block)), dtype)
    x[-1] = EXTREMES.get(operator, x[-1])
    return x


@functools.cache
def kernel(name: str, operator: str, dtype: str, instance: int = 0) -> Any:
    """The notebook's kernel "broken" or "fixed". Each instance has a shared array of its own."""
    return run_kernel_cells("01_all_reduce", operator=operator, dtype=dtype)[name]


@functools.cache
def _in_a_loop(all_reduce: Any) -> Any:
    @cuda.jit
    def all_reduce_rows(x: Any, out: Any) -> None:
        for row in range(x.shape[0]):
            all_reduce(x[row], out[row])

    return all_reduce_rows


def model(name: str, operator: str = "sum", dtype: str = "float32", rounds: int = 1) -> Case:
    """A launch that runs the kernel "broken" or "fixed" `rounds` times, on the input plus the round."""
    reference = reducer(operator, dtype).numpy

    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = revealing_input(block, operator, dtype)
        if rounds > 1:
            x = x + np.arange(rounds, dtype=dtype)[:, None]
        return x, np.zeros_like(x)

    def answers(x: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
        return out, reference(x, axis=-1, keepdims=True)

    all_reduce = kernel(name, operator, dtype)
    return Case(_in_a_loop(all_reduce) if rounds > 1 else all_reduce, arguments, answers)


def is_affected(block: Dimensions) -> bool:
    """Whether the PR says that a block has the bug: its number of warps is no power of two."""
    return not is_power_of_two(warps_in(math.prod(parse_block(block))))

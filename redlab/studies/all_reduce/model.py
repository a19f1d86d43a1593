"""LLVM PR 221532: our Numba model of how MLIR lowers `gpu.all_reduce`."""

import functools
import math
from typing import Any

import numpy as np
from numba import cuda
from numba.cuda.np.numpy_support import from_dtype

from redlab.kernels.intrinsics import cast_like
from redlab.kernels.reductions import COMBINERS, NUMPY_REDUCTIONS
from redlab.kernels.warp import WARP_SIZE, block_size, shuffle_xor, thread_rank, warp_lanes
from redlab.model.launch import Dim3, Dimensions, parse_block
from redlab.studies.shared.case import EXTREMES, Case, whole_numbers
from redlab.studies.shared.powers_of_two import is_power_of_two, warps_in


@cuda.jit(device=True)
def butterfly(value: Any, op: Any, lanes: int) -> Any:
    """Reduce over the first `lanes` lanes, which all call. Only lane 0 is sure to get the whole."""
    for step in range(5):
        other, is_valid = shuffle_xor(value, 1 << step, lanes)
        if is_valid:
            value = op(value, other)
    return value


@cuda.jit(device=True)
def gather_warps(value: Any, op: Any, partials: Any) -> int:
    """Phase one: leave each warp's result in its slot. Returns the number of warps."""
    value = butterfly(value, op, warp_lanes())
    if cuda.laneid == 0:
        partials[thread_rank() // WARP_SIZE] = value
    cuda.syncthreads()
    return (block_size() + WARP_SIZE - 1) // WARP_SIZE


@cuda.jit(device=True)
def buggy(value: Any, op: Any, partials: Any) -> Any:
    warps = gather_warps(value, op, partials)
    if thread_rank() < warps:
        total = butterfly(partials[thread_rank()], op, warps)
        partials[0] = total
    cuda.syncthreads()
    return partials[0]


@cuda.jit(device=True)
def fixed(value: Any, op: Any, partials: Any) -> Any:
    warps = gather_warps(value, op, partials)
    if thread_rank() < warps:
        total = butterfly(partials[thread_rank()], op, warps)
        if cuda.laneid == 0:
            partials[0] = total
    cuda.syncthreads()
    return partials[0]


@cuda.jit(device=True)
def loop_safe(value: Any, op: Any, partials: Any) -> Any:
    result = fixed(value, op, partials)
    cuda.syncthreads()  # nobody may refill slot 0 until all have read it
    return result


LOWERINGS = {"buggy": buggy, "fixed": fixed, "loop-safe": loop_safe}


@functools.cache
def kernel(lowering: str, op: str, dtype: str) -> Any:
    all_reduce = LOWERINGS[lowering]
    combine = COMBINERS[op]
    element = from_dtype(np.dtype(dtype))

    @cuda.jit
    def all_reduce_rounds(x: Any, out: Any) -> None:
        partials = cuda.shared.array(32, element)
        rank = thread_rank()
        for turn in range(out.shape[0]):
            out[turn, rank] = all_reduce(cast_like(x[rank] + turn, x[rank]), combine, partials)

    return all_reduce_rounds


def is_affected(block: Dimensions) -> bool:
    """Whether the PR says that a block has the bug: its number of warps is no power of two."""
    return not is_power_of_two(warps_in(math.prod(parse_block(block))))


def conflicts_as_predicted(sweep: Any) -> bool:
    """Whether a sweep's table has a store conflict at just the shapes that the PR names."""
    rows = zip(sweep.block, sweep.kinds, strict=True)
    return all(("store-conflict" in kinds) == is_affected(block) for block, kinds in rows)


def revealing_input(threads: int, op: str, dtype: str) -> np.ndarray:
    """An input whose result changes if the last warp is left out."""
    x = whole_numbers(threads, dtype)
    x[-1] = EXTREMES.get(op, x[-1])
    return x


def model(lowering: str, op: str = "sum", dtype: str = "float32", rounds: int = 1) -> Case:
    """A kernel that runs one of LOWERINGS `rounds` times, each on the input plus the round."""

    def arguments(grid: Dim3, block: Dim3) -> tuple[Any, ...]:
        x = revealing_input(math.prod(block), op, dtype)
        return x, np.zeros((rounds, x.size), dtype)

    def answers(x: np.ndarray, out: np.ndarray) -> tuple[Any, Any]:
        return out, [[NUMPY_REDUCTIONS[op](x + turn)] for turn in range(rounds)]

    return Case(kernel(lowering, op, dtype), arguments, answers)

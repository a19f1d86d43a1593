"""Reductions in plain Numba CUDA, in layers: operators, warp, block, grid.

They need sm_75 or later. The device functions take any associative operator, which is itself a
device function of two values. The operator need not be commutative, since values are combined in
the order of their threads.
"""

from redlab.kernels.block import block_all_reduce, block_reduce
from redlab.kernels.operators import add, bit_and, bit_or, bit_xor, maximum, minimum, multiply
from redlab.kernels.warp import (
    block_size,
    cluster_reduce,
    thread_rank,
    warp_all_reduce,
    warp_lanes,
    warp_reduce,
)

__all__ = [
    "add",
    "bit_and",
    "bit_or",
    "bit_xor",
    "block_all_reduce",
    "block_reduce",
    "block_size",
    "cluster_reduce",
    "maximum",
    "minimum",
    "multiply",
    "thread_rank",
    "warp_all_reduce",
    "warp_lanes",
    "warp_reduce",
]

"""Ten everyday kernels: how each is launched, on what, and what it must give.

Their one source text serves redlab and Oclgrind. Inputs are small whole numbers, so that every
order of summation gives the same answer.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import redlab
from redlab.compilers.kernel import Kernel
from redlab.model.arrays import Array

SOURCE = Path(__file__).with_name("everyday.cl")
BLOCK = 256
WIDTH = 256  # the threads in a row of a 2-D launch, whose blocks are 16 by 16
LEAST_THREADS = 16 * WIDTH


@dataclass(frozen=True)
class Workload:
    entry: str
    input_size: Callable[[int], int]  # from the number of threads
    answer: Callable[[Array, int], Array]
    dtype: str = "float32"
    is_flat: bool = True
    weight: int = 1  # how many times fewer threads it is given

    def kernel(self) -> Kernel:
        return redlab.compile_cuda(SOURCE.read_text(), self.entry)

    def shape(self, threads: int) -> tuple[tuple[int, int], tuple[int, int]]:
        """The grid and the block for this many threads."""
        if self.is_flat:
            return (threads // BLOCK, 1), (BLOCK, 1)
        return (WIDTH // 16, threads // WIDTH // 16), (16, 16)

    def arrays(self, threads: int) -> tuple[Array, Array]:
        """An input, and the output that is right for it."""
        x = np.random.default_rng(0).integers(0, 64, self.input_size(threads), np.uint8)
        typed = x.astype(self.dtype)
        return typed, np.ascontiguousarray(self.answer(typed, threads)).ravel()


def _scattered_reads(x: Array, threads: int) -> Array:
    state = np.arange(threads, dtype=np.uint32)
    sums = np.zeros(threads, np.float32)
    for _ in range(8):
        state = state * np.uint32(1664525) + np.uint32(1013904223)
        sums += x[state >> 20]
    return sums


def _stencil(x: Array, threads: int) -> Array:
    x = x.reshape(-1, WIDTH + 2)
    return x[1:-1, :-2] + x[1:-1, 2:] + x[:-2, 1:-1] + x[2:, 1:-1] - 4 * x[1:-1, 1:-1]


def _matmul(x: Array, threads: int) -> Array:
    a, b = np.split(x, [threads // WIDTH * 64])
    return a.reshape(-1, 64) @ b.reshape(64, WIDTH)


def _hash(x: Array, threads: int) -> Array:
    for _ in range(4):
        x = (x ^ (x >> 15)) * np.uint32(0x2C1B3C6D) + np.arange(threads, dtype=np.uint32)
    return x.astype(np.float32)


def _block_sums(x: Array, threads: int) -> Array:
    return x.reshape(-1, BLOCK).sum(axis=1, dtype=np.float32)


WORKLOADS = {
    "shared-memory tree sum": Workload("tree_sum", int, _block_sums),
    "each thread sums a row of 16": Workload(
        "row_sums", lambda n: 16 * n, lambda x, n: x.reshape(n, 16).sum(axis=1), weight=4
    ),
    "eight scattered reads of one vector": Workload(
        "scattered_reads", lambda n: 4096, _scattered_reads
    ),
    "five-point stencil": Workload(
        "stencil", lambda n: (n // WIDTH + 2) * (WIDTH + 2), _stencil, is_flat=False
    ),
    "16 x 16 tiled matmul": Workload(
        "matmul", lambda n: (n // WIDTH + WIDTH) * 64, _matmul, is_flat=False, weight=8
    ),
    "histogram with shared atomics": Workload(
        "histogram", int, lambda x, n: np.bincount(x, minlength=64).astype(np.int32), "int32"
    ),
    "integer hash, converted to float": Workload("hash", int, _hash, "uint32"),
    "shuffle max": Workload("shuffle_max", int, lambda x, n: x.reshape(-1, 32).max(axis=1)),
    "float16 sum": Workload("float16_sum", int, _block_sums, "float16"),
    "transpose": Workload("transpose", int, lambda x, n: x.reshape(-1, WIDTH).T, is_flat=False),
}

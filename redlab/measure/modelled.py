"""Estimate the time of redlab's own reductions, at sizes that would take too long to check."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any, cast

import numpy as np
from numba import cuda

import redlab
from redlab._support.bundle import DATA
from redlab._support.patching import replaced
from redlab.hosts.checking import emulating
from redlab.hosts.emulated import DEVICE
from redlab.hosts.numba import launches
from redlab.kernels import classic, workspaces
from redlab.model.global_memory import zeroed
from redlab.model.gpus import Gpu
from redlab.model.launch import Dim3
from redlab.model.options import Options, parse_gpu
from redlab.timing.estimate import Estimate, combined, time_text
from redlab.timing.estimating import estimate_launch

CUB_TILE = 4096
_CUB_THREADS = 256
_CUB_BLOCKS_EACH = 8


@contextlib.contextmanager
def estimating(gpu: str | Gpu) -> Iterator[list[Estimate]]:
    """In this block Numba's launches are estimated, and not run. Device arrays cost no memory."""
    options = Options(gpu=parse_gpu(gpu), max_steps=2**62)
    estimates = []

    def estimate_only(kernel: Any, shape: Any, arguments: Any, transfer: Any) -> None:
        with DEVICE.launching(kernel, arguments, transfer.stream) as attachment:
            estimates.append(estimate_launch(kernel, shape, arguments, options, attachment))

    with (
        emulating(options, is_private=True),
        replaced(launches, "launch_transferred", estimate_only),
    ):
        workspaces.discard_all()  # they are sized for one GPU
        try:
            yield estimates
        finally:
            workspaces.discard_all()


def of_call(
    make: Callable[[Any], Callable[[], object]], shape: Any, dtype: str, gpu: str | Gpu
) -> list[Estimate]:
    """Estimate each launch of a call. `make` takes a device array, and returns the call to make."""
    with estimating(gpu) as estimates:
        make(cuda.device_array(shape, dtype))()
    return estimates


def of_strategy(
    strategy: str, size: int, dtype: str, op: str, block: Dim3, gpu: str | Gpu
) -> list[Estimate]:
    return of_call(lambda x: classic.prepare(strategy, x, op, block)[0], size, dtype, gpu)


def of_reduce(
    shape: Sequence[int],
    dtype: str,
    op: str,
    axis: int | None,
    gpu: str | Gpu,
) -> list[Estimate]:
    return of_call(lambda x: lambda: redlab.reduce(x, op, axis), tuple(shape), dtype, gpu)


@functools.cache
def _cub_sum() -> Any:
    return redlab.compile_cuda(DATA / "timing" / "cub_sum.cu")


def of_cub(size_bytes: int, gpu: str | Gpu) -> list[Estimate]:
    """Estimate a float32 sum of at least a tile, in two launches as CUB makes them."""

    def launch(count: int, blocks: int) -> Estimate:
        args = zeroed(4 * count).view(np.float32), np.int32(count), np.zeros(blocks, np.float32)
        # Users name a GPU, but `make gpu` passes one with altered limits.
        return redlab.estimate(_cub_sum(), blocks, _CUB_THREADS, args, gpu=cast(str, gpu))

    tiles = math.ceil(size_bytes / 4 / CUB_TILE)
    blocks = min(tiles, _CUB_BLOCKS_EACH * parse_gpu(gpu).multiprocessors)
    return [launch(tiles * CUB_TILE, blocks), *([launch(CUB_TILE, 1)] if blocks > 1 else [])]


def main() -> None:
    """Print the table of docs/reference/measurements.md."""
    size = 1 << 26
    gpu = "h100"

    def row(problem: str, moved: int, estimates: list[Estimate]) -> None:
        seconds, limit = combined(estimates)
        figures = time_text(seconds), f"{4 * moved / seconds / 1e9:,.0f}", limit
        print(f"| {problem} | {' | '.join(figures)} | {estimates[0].occupancy:.0%} |")

    print("| float32 sum | Estimated time | GB/s | Limited by | Occupancy |\n" + "|---" * 5 + "|")
    for power in 20, 28:
        row(f"2^{power} values", 1 << power, of_reduce([1 << power], "float32", "sum", None, gpu))
        row("the same with CUB's shape", 1 << power, of_cub(4 << power, gpu))
    for name, axis, lengths in ("rows", 1, (2, 8, 100, 2100)), ("columns", 0, (2, 7, 512, 2**20)):
        for length in lengths:
            shape = (size // length, length) if axis else (length, size // length)
            estimates = of_reduce(shape, "float32", "sum", axis, gpu)
            row(f"2^26 values in {name} of {length:,}", size + size // length, estimates)


if __name__ == "__main__":
    main()

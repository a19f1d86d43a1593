"""The shape and the schedule of a launch, checked against a GPU's limits and the checker's own."""

import math
import operator
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from redlab.errors import LaunchError, RedlabError
from redlab.model.gpus import GPUS, WARP_LANES

Dim3 = tuple[int, int, int]
Dimensions = int | Sequence[int]  # a grid, a block or a cluster as users write it

# What no GPU allows is refused as the shape is parsed, and the rest once the GPU is known.
MAX_BLOCK = max(gpu.max_block for gpu in GPUS.values())
MAX_BLOCK_THREADS = max(gpu.max_block_threads for gpu in GPUS.values())
MAX_GRID = max(gpu.max_grid for gpu in GPUS.values())
MAX_CLUSTER_BLOCKS = max(gpu.max_cluster_blocks for gpu in GPUS.values())
MAX_SHARED_BYTES = max(gpu.max_shared_bytes for gpu in GPUS.values())

MAX_THREADS = 2**32  # the checker's own limit


@dataclass(frozen=True)
class Schedule:
    seed: int | None = None  # of a hostile schedule
    is_reversed: bool = False  # the friendly schedule, with the last block, warp and lane first
    is_extra: bool = False  # it leaves the arguments as it found them
    may_be_repeated: bool = False  # so it must be possible to undo, even if it finds nothing

    def __str__(self) -> str:
        if self.seed is not None:
            return f"hostile schedule {self.seed}"
        return "reverse schedule" if self.is_reversed else "friendly schedule"


@dataclass(frozen=True)
class Shape:
    grid: Dim3
    block: Dim3
    shared_bytes: int
    resident_blocks: int | None = None  # how many fit on the GPU at once, where that is known
    cluster: Dim3 | None = None  # in blocks, if the launch is in clusters
    is_cooperative: bool | None = None  # None where the launcher gives the kernel what it needs
    entry_registers: int = 0  # of a thread as it starts, where setmaxnreg can change them

    @property
    def cluster_blocks(self) -> int:
        return math.prod(self.cluster or ())

    @property
    def blocks(self) -> int:
        return math.prod(self.grid)

    @property
    def block_threads(self) -> int:
        return math.prod(self.block)

    @property
    def block_warps(self) -> int:
        return math.ceil(self.block_threads / WARP_LANES)


def launch_shape(
    grid: object, block: object, shared_bytes: object, cluster: object = None
) -> Shape:
    shape = Shape(
        _dimensions(grid, "grid", MAX_GRID),
        parse_block(block),
        whole_number(shared_bytes, "shared_bytes", 0, MAX_SHARED_BYTES),
        cluster=None
        if cluster is None
        else _dimensions(cluster, "cluster", (MAX_CLUSTER_BLOCKS,) * 3),
    )
    threads = shape.blocks * shape.block_threads
    if threads > MAX_THREADS:
        raise RedlabError(
            f"a grid of {shape.blocks:,} blocks has {threads:,} threads;"
            f" the checker's limit is {MAX_THREADS:,}"
        )
    return shape


def parse_block(block: object) -> Dim3:
    dimensions = _dimensions(block, "block", MAX_BLOCK)
    if math.prod(dimensions) > MAX_BLOCK_THREADS:
        raise LaunchError(
            f"block {dimensions} has {math.prod(dimensions):,} threads;"
            f" the limit is {MAX_BLOCK_THREADS}"
        )
    return dimensions


def whole_number(value: Any, name: str, lowest: int, highest: int) -> int:
    try:
        number = operator.index(value)
    except TypeError:
        number = None
    if number is None or isinstance(value, bool):
        raise RedlabError(f"{name} must be an integer, not {value!r:.60}")
    if not lowest <= number <= highest:
        raise RedlabError(f"{name} must be from {lowest} to {highest}, not {number}")
    return number


def _dimensions(value: object, name: str, limits: Dim3) -> Dim3:
    if not isinstance(value, tuple | list):
        return whole_number(value, name, 1, limits[0]), 1, 1
    if not 1 <= len(value) <= 3:
        raise RedlabError(f"{name} must have one to three dimensions, not {len(value)}")
    x, y, z = (
        whole_number(size, f"{name}.{axis}", 1, limit)
        for size, axis, limit in zip((*value, 1, 1), "xyz", limits, strict=False)
    )
    return x, y, z

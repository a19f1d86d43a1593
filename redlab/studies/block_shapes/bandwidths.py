"""Tables of the strategies' estimated bandwidth: by block shape, by size, and over a matrix."""

import functools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numba import cuda

from redlab.findings import Report
from redlab.hosts.checking import checking
from redlab.kernels import classic
from redlab.kernels.reductions import NUMPY_REDUCTIONS
from redlab.kernels.samples import telling_inputs
from redlab.measure import modelled
from redlab.model.gpus import DEFAULT_GPU, WARP_LANES
from redlab.model.launch import Dim3, Dimensions, parse_block
from redlab.model.options import parse_gpu
from redlab.model.typed_input import parse_integer, parse_name, parse_names
from redlab.runtime.shape_table import (
    UNCHECKED,
    ShapeRow,
    row_of,
    shape_table,
)
from redlab.timing.estimate import LIMITS, Estimate, combined
from redlab.timing.speeds import SPEEDS
from redlab.views.answers import gpu_text

__all__ = ["Problem", "parse_problem", "parse_strategies"]

CUB = "CUB's shape"

_SIDES = [1 << power for power in range(11)]
_CHECKED_MATRIX = (75, 41)  # no block's tile divides it


@dataclass(frozen=True)
class Problem:
    """A reduction whose time is estimated. Its methods make tables of block shapes.

    Attributes:
        size: The input's length, at least 4,096.
        dtype: The type of its elements.
        op: "sum", "min" or "max".
        gpu: The GPU of the estimates.
    """

    size: int
    dtype: str
    op: str
    gpu: str

    @property
    def peak(self) -> float:
        """The GB/s that memory can deliver."""
        return SPEEDS[self.gpu].memory_gb_per_s

    def __str__(self) -> str:
        mebibytes = self.size * np.dtype(self.dtype).itemsize / 2**20
        return f"{self.dtype} {self.op} of {mebibytes:,.4g} MiB on the {gpu_text(self.gpu)}"

    def by_shape(self, strategies: Sequence[str], shapes: Sequence[Dim3]) -> pd.DataFrame:
        """Each strategy's `estimated_seconds` and `estimated_gb_per_s` at each shape, unchecked."""
        rows = [self._strategy(name, block, self.size) for name in strategies for block in shapes]
        return shape_table(rows)

    def by_size(self, blocks: Mapping[str, Dimensions]) -> pd.DataFrame:
        """Each strategy at its own block, and CUB's shape, from a few thousand elements up."""
        sizes = [size for power in range(14, -1, -2) if (size := self.size >> power) >= 4096]
        rows = [self._strategy(name, blocks[name], size) for name in blocks for size in sizes]
        return shape_table([*rows, *map(self.cub, sizes)])

    def cub(self, size: int | None = None) -> ShapeRow:
        """The row of a kernel of CUB's shape that sums as many bytes of float32."""
        size = size or self.size
        estimates = modelled.of_cub(size * np.dtype(self.dtype).itemsize, self.gpu)
        return self._row(CUB, estimates[0].block, size, estimates)

    def by_tile(self) -> pd.DataFrame:
        """A square matrix that is reduced in tiles, at 2-D blocks. Each is also checked, small."""
        side = min(math.isqrt(self.size), DEFAULT_GPU.max_grid[1])
        blocks = [(x, y, 1) for x in _SIDES for y in _SIDES if WARP_LANES <= x * y <= _SIDES[-1]]
        rows = []
        for block in blocks:
            make = functools.partial(self._tiles, block)
            estimates = modelled.of_call(make, (side, side), self.dtype, self.gpu)
            details = self._estimated_columns(side**2, estimates)
            reports, is_correct = self._check_tiles(block)
            rows.append(row_of(block, reports, correct=is_correct, name="tiles", details=details))
        return shape_table(rows)

    def _tiles(self, block: Dim3, matrix: Any) -> Any:
        return classic.prepare_tiles(matrix, self.op, block)[0]

    def _check_tiles(self, block: Dim3) -> tuple[list[Report], bool]:
        reference = NUMPY_REDUCTIONS[self.op]
        is_correct = True
        with checking(gpu=self.gpu) as reports:
            for matrix in telling_inputs(_CHECKED_MATRIX, self.dtype, self.op):
                start, out = classic.prepare_tiles(cuda.to_device(matrix), self.op, block)
                start()
                is_correct &= bool(reference(out.copy_to_host()) == reference(matrix))
        return reports, is_correct

    def _strategy(self, name: str, block: Dimensions, size: int) -> ShapeRow:
        estimates = modelled.of_strategy(
            name, size, self.dtype, self.op, parse_block(block), self.gpu
        )
        return self._row(name, block, size, estimates)

    def _row(self, name: str, block: Dimensions, size: int, estimates: list[Estimate]) -> ShapeRow:
        return ShapeRow(
            block, UNCHECKED, name=name, details=self._estimated_columns(size, estimates)
        )

    def _estimated_columns(self, size: int, estimates: list[Estimate]) -> dict[str, Any]:
        """A row's estimates. Under each limit's name are the seconds that it would take alone."""
        seconds, limit = combined(estimates)
        return {
            "elements": size,
            "estimated_seconds": seconds,
            "estimated_gb_per_s": size * np.dtype(self.dtype).itemsize / seconds / 1e9,
            "limited_by": limit,
            **{cause: sum(each.limits.get(cause, 0) for each in estimates) for cause in LIMITS},
        }


def parse_problem(size: Any, dtype: Any, operator: Any, gpu: Any) -> Problem:
    """Read notebook 06's `estimated_size`, `dtype`, `operator` and `gpu`, as people type them."""
    return Problem(
        parse_integer(size, "estimated_size", 4096, 2**29),
        parse_name(dtype, "dtype", classic.DTYPES),
        parse_name(operator, "operator", classic.OPERATORS),
        parse_gpu(gpu).name,
    )


def parse_strategies(names: Any) -> list[str]:
    """Read "all", or some names of strategies, as in "atomic, tuned"."""
    return parse_names(names, "strategy", classic.STRATEGIES)

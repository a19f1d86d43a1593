"""The shapes of a matrix at which reductions along an axis break."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from redlab.answers.operators.matrices import MatrixShape
from redlab.answers.search.sizes import FIRST_SIZE, Tiling, numbers_in, size_order
from redlab.model.gpus import WARP_LANES
from redlab.model.launch import MAX_GRID, Shape

# As (lines, length), which is all that this module deals in. The later ones are for a function
# that takes only whole tiles, or only short lines.
FIRST_SHAPES = ((3, FIRST_SIZE), (64, 1024), (128, 128), (32, 32))

_COUNTS = (1, 2, 3, 4, 5, 7, 8, 9, 15, 16, 17, 63, 64, 65, 127, 129, 257, 1025, 2051)
_MANY_LINES = 1024
_FEW_LINES = (2, 3, 5)
_SHORT_LINES = (3, 8, 2, 5)
_USUAL = ((1, 1), (1, 2), (2, 2), (1, 33), (1, 1025), (33, 1), (1025, 1), (7, 7), (100, 100))
_ROUND = ((4, 16), (16, 4), (16, 16), (64, 64), (128, 256), (256, 128), (16, 1024), (1024, 16))
_MOST_ELEMENTS = 1 << 17  # of a shape that is large in both directions
_LONGEST = (1 << 18) + 1
_WIDEST_EDGE = 2048


@dataclass(frozen=True)
class MatrixDivision:
    """How a host function divides a matrix among blocks."""

    axis: int
    along: Tiling  # of one line
    edges: tuple[int, ...] = (WARP_LANES,)  # what a block may take in either direction
    longest: int = _LONGEST  # the length for which the grid is still one that a GPU takes
    shares_blocks: bool = True  # whether a block may take several lines

    @staticmethod
    def observe(axis: int, lines: int, length: int, launch: Shape, block: Any) -> "MatrixDivision":
        threads = launch.block_threads
        is_by_line = launch.blocks % lines == 0
        blocks = launch.blocks // lines if is_by_line else launch.blocks
        edges = {WARP_LANES, threads, launch.block_warps, *launch.block, *numbers_in(block)}
        longest = min(_LONGEST, MAX_GRID[1] * length // max(launch.grid[1:]))
        along = Tiling.observe(length, blocks, threads, block)
        usable = sorted(edge for edge in edges if 1 < edge <= _WIDEST_EDGE)
        return MatrixDivision(axis, along, tuple(usable), longest, lines not in launch.grid)

    @property
    def threads(self) -> int:
        return self.along.threads

    @property
    def tile(self) -> int:
        return self.along.tile

    def positions(self, shape: MatrixShape) -> Sequence[int]:
        return self.along.positions(shape[self.axis])

    def sizes(self) -> list[MatrixShape]:
        around = {edge + step for edge in self.edges for step in (-1, 0, 1)}
        around |= {2 * edge + 1 for edge in self.edges}
        lengths = sorted(n for n in {*self.along.sizes(), *around} if n <= self.longest)
        vectors = {4 * self.threads + 3, 4 * self.threads + 4}  # of four neighbouring columns
        across = {*around, *(vectors if self.axis == 0 else ())}
        # Where each line has blocks of its own, a block has no edge among the lines.
        counts = sorted({*_COUNTS, *(n for n in across if self.shares_blocks or n < _MANY_LINES)})
        pairs = {*_USUAL, *_ROUND, *FIRST_SHAPES}
        pairs |= {(lines, n) for n, lines in zip(lengths, itertools.cycle(_FEW_LINES))}
        pairs |= set(zip(counts, itertools.cycle(_SHORT_LINES)))
        # A corner tile is partly filled in both directions.
        for first, second in itertools.product(self.edges, repeat=2):
            corners = ((first, second), (first + 1, second + 1), (2 * first - 1, 2 * second + 3))
            pairs |= {(lines, n) for lines, n in corners if lines * n <= _MOST_ELEMENTS}
        return sorted((pair if self.axis else pair[::-1] for pair in pairs), key=size_order)

"""The lengths, and the positions within them, at which reductions break."""

import math
import numbers
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from redlab.answers.host_functions import listed
from redlab.answers.operators.operator import Size, random_for
from redlab.errors import RedlabError
from redlab.model.gpus import WARP_LANES
from redlab.model.typed_input import parse_integer

FIRST_SIZE = 4099  # tried first, to see how the function launches
ROUND_SIZE = 15 << 10  # and then this, for a function that takes only whole blocks
MAX_SIZE = 1 << 26

_SHORT = (1, 2, 3, 4, 5, 7, 8, 9, 17, 31, 32, 33, 63, 64, 65, 1000, 1025)
_MAX_TILE = 1 << 14
_MAX_DEFAULT_SIZE = (1 << 20) + 1
_MOST_SHUFFLED = 1 << 21


@dataclass(frozen=True)
class Tiling:
    """How a host function divides its input among blocks."""

    threads: int  # of a block
    tile: int  # the elements that a block takes, or `threads` if the grid does not grow
    has_many_blocks: bool

    @staticmethod
    def observe(n: int, blocks: int, threads: int, block: Any) -> "Tiling":
        """Work the tiling out from a launch of this many blocks and threads on n elements."""
        # For Triton, the user's block is often the tile.
        fitting = (t for t in _candidates(threads, block) if math.ceil(n / t) == blocks)
        tile = next(fitting, None) if blocks > 1 else None
        return Tiling(threads, tile or threads, blocks > 1)

    @property
    def edges(self) -> list[int]:
        return sorted({WARP_LANES, self.threads, 2 * self.threads, self.tile, 2 * self.tile})

    def sizes(self) -> list[int]:
        sizes = {*_SHORT, FIRST_SIZE, 2 * FIRST_SIZE + 1, 4096}
        sizes |= {edge + step for edge in self.edges for step in (-1, 0, 1)}
        sizes |= {width * self.threads + 3 for width in (4, 8)}  # a vector's tail
        if self.has_many_blocks:
            sizes.add(5 * self.tile)
            # More partial results than a warp has lanes, or than a block has threads or elements
            sizes |= {count * self.tile + 1 for count in (WARP_LANES, self.threads, self.tile)}
        return sorted(size for size in sizes if 0 < size <= _MAX_DEFAULT_SIZE)

    def positions(self, n: int) -> Sequence[int]:
        """Every index below n, the likeliest to be lost first."""
        edges = [edge + step for edge in self.edges for step in (-1, 0)]
        last_whole = [(n - 1) // edge * edge + step for edge in self.edges for step in (0, -1)]
        likely = [n - 1, 0, n // 2, n - 2, 1, 2, 3, *edges, *last_whole]
        first = np.array([at for at in dict.fromkeys(likely) if 0 <= at < n])
        rest = np.delete(np.arange(n), first)
        # Shuffling millions would take longer than the launch. The last are the likelier to be lost.
        rest = random_for(n).permutation(rest) if n <= _MOST_SHUFFLED else rest[::-1]
        return np.concatenate([first, rest])  # type: ignore[return-value]


def numbers_in(block: Any) -> list[int]:
    """The numbers in a user's block that may be the sizes of tiles."""
    if isinstance(block, Mapping):
        block = list(block.values())
    parts = block if isinstance(block, tuple | list) else [block]
    given = (int(part) for part in parts if isinstance(part, numbers.Integral))
    return [number for number in given if 0 < number <= _MAX_TILE]


def elements_of(size: Size) -> int:
    return math.prod(size) if isinstance(size, tuple) else size


def size_order(size: Size) -> tuple[int, Size]:
    return elements_of(size), size


def size_text(size: Size) -> str:
    return "x".join(map(str, size)) if isinstance(size, tuple) else str(size)


def parse_sizes(sizes: Any, is_matrix: bool) -> list[Size] | None:
    """A user's lengths or shapes, from the smallest."""
    if sizes is None:
        return None
    given = listed(sizes, "sizes", "[(3, 33), (64, 1000)]" if is_matrix else "[1, 33, 1000]")
    return sorted({_parse_size(size, is_matrix) for size in given}, key=size_order)


def _parse_size(size: Any, is_matrix: bool) -> Size:
    if isinstance(size, np.ndarray):
        size = size.tolist()
    if not is_matrix:
        if isinstance(size, tuple | list):
            raise RedlabError(f"a size must be a length, unless axis= is given; it is {size!r:.60}")
        return parse_integer(size, "a size", 1, MAX_SIZE)
    if not isinstance(size, tuple | list) or len(size) != 2:
        raise RedlabError(
            "with an axis, sizes must be a list of shapes, as in [(3, 33), (64, 1000)];"
            f" it holds {size!r:.60}"
        )
    shape = tuple(parse_integer(extent, "a shape's extent", 1, MAX_SIZE) for extent in size)
    if math.prod(shape) > MAX_SIZE:
        raise RedlabError(f"shape {size_text(shape)} passes the limit of {MAX_SIZE:,} elements")
    return shape


def _candidates(threads: int, block: Any) -> Iterator[int]:
    given = numbers_in(block)
    multiples = [threads << shift for shift in range(8)]
    return (tile for tile in (*multiples, *given, threads * 3) if 0 < tile <= _MAX_TILE)

"""Which kernel fits a problem, and with what grid.

These numbers were chosen with `redlab.estimate`, and have not been measured. docs/internals/reduce.md has
the estimates behind them.
"""

import math
from dataclasses import dataclass

from redlab.kernels.folds import LOADS_IN_FLIGHT
from redlab.kernels.warp import WARP_SIZE
from redlab.model.gpus import DEFAULT_GPU
from redlab.model.occupancy import warps_of

Bounds = tuple[int, int]  # a block's most threads, and how many such blocks must fit together

DEFAULT_BLOCK = (256, 1, 1)

SHORT_ROW_LOADS = 512  # up to here a warp finishes a row in four rounds of loads
LEAST_VECTOR_ROW = 64  # bytes; a shorter row would be mostly head and tail
MAX_SHARES = DEFAULT_GPU.max_grid[1]

# Launch bounds, named by the occupancy that they ensure. They leave a thread 64, 40 and 32 registers.
_HALF = (1024, 1)
_THREE_QUARTERS = (768, 2)
_FULL = (1024, 2)


@dataclass(frozen=True)
class Choice:
    kernel: str  # "long rows", "short rows" or "columns"
    bounds: Bounds
    grid: tuple[int, int]
    width: int = 0  # the lanes that share a short row, or the columns of a tile


def bounds_for(kernel: str, words: int, threads: int) -> Bounds:
    """A kernel's launch bounds, for an accumulator of this many words.

    Tighter bounds would make ptxas spill registers, or hold loads back.
    """
    if kernel == "long rows":
        return _FULL if words == 1 else _HALF
    return _THREE_QUARTERS if words <= 2 and threads <= _THREE_QUARTERS[0] else _HALF


def device_blocks(multiprocessors: int, threads: int, bounds: Bounds = _HALF) -> int:
    """How many blocks of this size the device runs at once, if shared memory is no limit."""
    each = warps_of(math.prod(bounds)) // warps_of(threads)
    return multiprocessors * min(each, DEFAULT_GPU.max_resident_blocks)


def choose(
    rows: int, loads: int, side_by_side: bool, threads: int, multiprocessors: int, words: int = 1
) -> Choice:
    """The kernel and grid for blocks of `threads`.

    rows: how many results there are.
    loads: how many load instructions one row takes.
    side_by_side: whether neighbouring rows lie closer in memory than a row's own elements.
    words: the size of an accumulator.
    """
    is_short = loads <= SHORT_ROW_LOADS and rows > 1
    if side_by_side:
        kernel = "columns"
    else:
        kernel = "short rows" if is_short else "long rows"
    bounds = bounds_for(kernel, words, threads)
    blocks = device_blocks(multiprocessors, threads, bounds)

    def shares(room: int, readers: int) -> int:
        """How many blocks should share each row or tile: at most `room`.

        Within a block, `readers` threads share a row.
        """
        useful = math.ceil(loads / (readers * LOADS_IN_FLIGHT))
        # Past this, another share costs the last block more time than it saves the others.
        balanced = math.isqrt(loads // 2)
        return max(min(room, useful, balanced, MAX_SHARES), 1)

    if side_by_side:
        # Narrow tiles leave the last block less to combine. Wide ones need no combining at all.
        is_plenty = rows >= blocks * threads or loads <= LOADS_IN_FLIGHT
        width = min(threads if is_plenty else WARP_SIZE, threads, rows)
        tiles = math.ceil(rows / width)
        grid = min(tiles, blocks), shares(blocks // tiles, threads // width)
        return Choice(kernel, bounds, grid, width)
    if is_short:
        team = min(_next_power_of_two(math.ceil(loads / LOADS_IN_FLIGHT)), WARP_SIZE)
        batches = math.ceil(rows / math.ceil(threads / team))
        return Choice(kernel, bounds, (min(batches, blocks), 1), team)
    # With 16-byte loads half of the threads keep memory busy. More would only add to the combining.
    room = device_blocks(multiprocessors, threads) // rows
    return Choice(kernel, bounds, (min(rows, blocks), shares(room, threads)))


def _next_power_of_two(number: int) -> int:
    return 1 << (number - 1).bit_length()

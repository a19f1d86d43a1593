"""Which kernel fits a problem, and with what grid. These numbers are reasoned, not yet measured."""

import math
from dataclasses import dataclass

from redlab.kernels.grid import LOADS_IN_FLIGHT

DEFAULT_BLOCK = (256, 1, 1)

# At 64 registers a thread this many fit at once, so every kernel here runs as one wave.
THREADS_PER_MULTIPROCESSOR = 1024
BLOCKS_PER_MULTIPROCESSOR = 32
SHORT_ROW_LOADS = 512  # up to here a warp finishes a row in four rounds of loads
MAX_SHARES = 65535  # the limit of a grid's y


@dataclass(frozen=True)
class Choice:
    kernel: str  # "long rows", "short rows" or "columns"
    grid: tuple[int, int]
    width: int = 0  # lanes a short row, or columns a tile


def device_blocks(multiprocessors: int, threads: int) -> int:
    each = THREADS_PER_MULTIPROCESSOR // (32 * math.ceil(threads / 32))
    return multiprocessors * min(each, BLOCKS_PER_MULTIPROCESSOR)


def choose(rows: int, loads: int, side_by_side: bool, threads: int, multiprocessors: int) -> Choice:
    """`loads` is how many a row takes. `side_by_side` rows are closer than a row's own elements."""
    blocks = device_blocks(multiprocessors, threads)

    def shares(groups: int, readers: int) -> int:
        useful = math.ceil(loads / (readers * LOADS_IN_FLIGHT))
        return max(min(blocks // groups, useful, MAX_SHARES), 1)

    if side_by_side:
        # Narrow tiles leave the last block less to combine. Wide ones need no combining at all.
        is_plenty = rows >= blocks * threads or loads <= LOADS_IN_FLIGHT
        width = min(threads if is_plenty else 32, threads, rows)
        tiles = math.ceil(rows / width)
        return Choice("columns", (min(tiles, blocks), shares(tiles, threads // width)), width)
    if loads <= SHORT_ROW_LOADS and rows > 1:
        team = min(1 << (math.ceil(loads / LOADS_IN_FLIGHT) - 1).bit_length(), 32)
        batches = math.ceil(rows / math.ceil(threads / team))
        return Choice("short rows", (min(batches, blocks), 1), team)
    return Choice("long rows", (min(rows, blocks), shares(rows, threads)))

"""A *cell* is one integer that stands for all earlier accesses to a unit of memory. 0 is none.

It describes the latest group of accesses that cannot race with each other: some reads, some
atomics, or one write. All older ones are ordered before some member of that group. From the top:

    moment | warp within its block | lane | ATOMIC | reach | spread

- The moment (see coarse_time.py) and the thread are those of the group's latest member.
- The *spread* is the narrowest level that holds all members: a thread, a warp, a block or the grid.
- The *reach* is the level within which others may join the group, because the older accesses are
  ordered before all of that level. A write is a read that reaches only its own thread.
"""

from redlab.lockstep.engine.dialect.jit import inlined
from redlab.lockstep.engine.dialect.structs import Struct

THREAD, WARP, BLOCK, GRID = range(4)
SPREAD = 3
REACH_SHIFT = 2
REACH = 3 << REACH_SHIFT
ATOMIC = 16
LANE_SHIFT = 5
WARP_SHIFT = 10
MOMENT_SHIFT = 15
CONFLICT = -1

_STATE = ATOMIC | REACH | SPREAD
_MOMENT = -(1 << MOMENT_SHIFT)
_THREAD = ~(_MOMENT | _STATE)


class Viewpoint(Struct):
    """How an access sees earlier cells. The bounds are cells too, so they compare directly."""

    live_from: int  # a lower cell counts as none
    block_start: int  # the cells of its own block lie from here
    block_epoch: int  # those from before the block's last barrier lie below this
    block_end: int
    least_reach: int  # in its place in a cell. A non-coherent read must follow no write at all


@inlined
def is_plain(cell: int, own: int, live_from: int) -> bool:
    """Whether a cell is dead, or holds only what this thread has done since its last barrier."""
    return (cell < live_from) | (((cell ^ own) & ~REACH) | (own & SPREAD) == 0)


@inlined
def plainly_updated(cell: int, own: int, live_from: int) -> int:
    return own if cell < live_from else min(cell, own)


@inlined
def _spread_with(view: Viewpoint, cell: int, own: int) -> int:
    """The narrowest level that holds a cell's group and the thread of `own`."""
    apart = (cell ^ own) & _THREAD
    distance = int(apart != 0) + int(apart >= 1 << WARP_SHIFT)
    is_own_block = (view.block_start <= cell) & (cell < view.block_end)
    return max(distance if is_own_block else GRID, cell & SPREAD)


@inlined
def _ordered_level(view: Viewpoint, cell: int, own: int, spread: int) -> int:
    """The widest level, around the thread of `own`, that a whole group is ordered before, or -1."""
    ordered = THREAD if spread == THREAD else -1
    ordered = WARP if (spread <= WARP) & (cell < own & _MOMENT) else ordered
    return BLOCK if (spread <= BLOCK) & (cell < view.block_epoch) else ordered


@inlined
def is_ordered(view: Viewpoint, cell: int, own: int) -> bool:
    """Whether all accesses of a cell are ordered before that of `own`."""
    if cell < view.live_from:
        return True
    return (
        cell & SPREAD != GRID
        and _ordered_level(view, cell, own, _spread_with(view, cell, own)) >= 0
    )


@inlined
def updated(view: Viewpoint, cell: int, own: int) -> int:
    """A cell with one more access, or CONFLICT. `own` is the cell of that access alone."""
    if cell < view.live_from:
        return own
    if cell & _STATE == (own | GRID) & _STATE and own & REACH == REACH:
        return cell  # any block may join the group, and several have
    spread = _spread_with(view, cell, own)
    ordered = _ordered_level(view, cell, own, spread)
    reach = THREAD if (cell ^ own) & ATOMIC else (cell & REACH) >> REACH_SHIFT
    is_after = ordered >= own & SPREAD
    reach = min(max(reach, ordered) if is_after else reach, (own & REACH) >> REACH_SHIFT)
    spread = own & SPREAD if is_after else max(spread, own & SPREAD)
    if not (is_after | (spread <= reach)) or reach << REACH_SHIFT < view.least_reach:
        return CONFLICT
    # The backlog may bring an access that is older than the cell.
    latest = max(cell, own) & ~_STATE
    return latest | (own & ATOMIC) | (reach << REACH_SHIFT) | spread

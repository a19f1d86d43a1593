"""How the addresses of a warp's lanes lie relative to each other.

A kernel has few such patterns, and repeats them at other places. So each is studied once, and
found again with one comparison.
"""

from redlab.lockstep.engine.codes import ALL_LANES, WARP_LANES
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    blend,
    equal_to,
    follows_by,
    gaps_to_equal,
    is_shifted_by,
    signed_greatest,
    signed_least,
    union,
)
from redlab.lockstep.engine.dialect.primitives import shift_right
from redlab.lockstep.engine.dialect.structs import Ptr
from redlab.lockstep.engine.machine.state import PATTERNS, Pattern, Worker

FARTHEST = 1 << 30  # bytes from one lane to another; beyond this, 32 bits cannot tell them apart
GROUP_LANES = 8
_GROUP_STARTS = 0x01010101  # the first lane of each group of eight
_MULTIPLIER = 0x2545F4914F6CDD1D


@compiled
def _study(pattern: Pattern, deltas: Ptr[int], lanes: int, width: int) -> None:
    pattern.lanes = lanes
    pattern.width = width
    pattern.serial += 1
    blend(pattern.deltas, deltas, ALL_LANES)
    pattern.low = signed_least(deltas)
    pattern.high = signed_greatest(deltas)
    pattern.bits = union(deltas)
    pairs = lanes & (lanes << 1)  # the lanes whose lower neighbour takes part too
    followers = lanes & (lanes - 1)  # all but the lowest
    adjacent = follows_by(deltas, width) & pairs
    alike = follows_by(deltas, 0) & pairs
    pattern.step = width if adjacent == followers else 0 if alike == followers else -1
    pattern.group_step = -1
    if lanes == ALL_LANES and adjacent | _GROUP_STARTS == ALL_LANES:
        pattern.group_step = width
    elif lanes == ALL_LANES and alike | _GROUP_STARTS == ALL_LANES:
        pattern.group_step = 0
    pattern.run_starts = lanes & ~adjacent
    gaps_to_equal(pattern.gaps, deltas, lanes)
    pattern.repeats = lanes & ~equal_to(pattern.gaps, 0)


@inlined
def pattern_of(worker: Worker, deltas: Ptr[int], lanes: int, width: int) -> Pattern:
    """The pattern of these `deltas`: each lane's distance from the lowest, or 0 if it is absent."""
    sample = deltas[1] + (deltas[WARP_LANES // 2] << 16) + (deltas[WARP_LANES - 1] << 32)
    digest = shift_right((sample + lanes + (width << 48)) * _MULTIPLIER, 48)
    pattern = worker.patterns[digest % PATTERNS]
    is_known = pattern.lanes == lanes and pattern.width == width
    if not (is_known and is_shifted_by(pattern.deltas, deltas, 0)):
        _study(pattern, deltas, lanes, width)
    return pattern

"""Count what a warp's access would cost: global sectors, and passes over the shared banks."""

from redlab.lockstep.codes import ALL_LANES, GLOBAL, SHARED, UPDATES
from redlab.lockstep.engine.addressing import as_buffer
from redlab.lockstep.native.jit import compiled, inlined
from redlab.lockstep.native.lanes import each, fill
from redlab.lockstep.native.primitives import count_ones, trailing_zeros
from redlab.lockstep.state import Machine


@compiled
def _sort_distinct(m: Machine, lanes: int, space: int) -> int:
    """Put the distinct positions touched in one space in scratch.first, and return their number."""
    scratch, ordered, count = m.scratch, m.scratch.first, 0
    for lane in each(lanes):
        if as_buffer(scratch.buffers[lane]).space != space:
            continue
        position = scratch.offsets[lane] + (scratch.buffers[lane] << 36 if space == GLOBAL else 0)
        index = count
        while index and ordered[index - 1] > position:
            index -= 1
        if index == 0 or ordered[index - 1] != position:
            for later in range(count, index, -1):
                ordered[later] = ordered[later - 1]
            ordered[index] = position
            count += 1
    return count


@compiled
def _count_irregular(m: Machine, pc: int, lanes: int) -> int:
    """Returns how many lanes repeat another's address."""
    tally, scratch, width = m.tallies[pc], m.scratch, m.code[pc].size * m.code[pc].count
    ordered = scratch.first
    in_global = _sort_distinct(m, lanes, GLOBAL)
    for index in range(in_global):
        tally.sectors += int(index == 0 or ordered[index] >> 5 != ordered[index - 1] >> 5)
    tally.least_sectors += (in_global * width + 31) >> 5

    in_shared = _sort_distinct(m, lanes, SHARED)
    banks, words, passes = scratch.second, 0, 0
    fill(banks, 0, ALL_LANES)
    for index in range(in_shared):
        first = ordered[index] >> 2
        if index == 0 or first != ordered[index - 1] >> 2:
            for word in range(first, first + max(width >> 2, 1)):
                banks[word & 31] += 1
                words, passes = words + 1, max(passes, banks[word & 31])
    tally.bank_conflicts += passes - ((words + 31) >> 5)

    return count_ones(lanes) - in_global - in_shared


@inlined
def count_traffic(m: Machine, pc: int, lanes: int) -> bool:
    """Returns whether two lanes may have the same address."""
    ins, tally, scratch = m.code[pc], m.tallies[pc], m.scratch
    if scratch.step < 0:
        repeats = _count_irregular(m, pc, lanes)
    else:
        repeats, lowest = 0 if scratch.step else count_ones(lanes) - 1, trailing_zeros(lanes)
        if as_buffer(scratch.buffers[lowest]).space == GLOBAL:
            size = (count_ones(lanes) - repeats) * ins.size * ins.count
            tally.sectors += ((scratch.offsets[lowest] & 31) + size + 31) >> 5
            tally.least_sectors += (size + 31) >> 5
    if ins.access & UPDATES:
        tally.atomic_conflicts += repeats
    return repeats > 0

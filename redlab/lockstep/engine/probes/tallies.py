"""Count what each instruction did, and what its accesses would cost: sectors, and bank conflicts."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine.codes import ALL_LANES, GLOBAL, SHARED, UPDATES, WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import allocate_sparse
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import (
    add_and_mask,
    each,
    equal_to,
    fill,
    gaps_to_equal,
    lowest_lane,
)
from redlab.lockstep.engine.dialect.primitives import (
    address,
    as_integers,
    count_ones,
    is_aligned,
    lowest_bits,
    pointer_to,
)
from redlab.lockstep.engine.dialect.structs import U8, Counted, Inline, Ptr, Struct, size_of
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.state import (
    Access,
    Block,
    Launch,
    Pattern,
    Row,
    Warp,
    WordRow,
    Worker,
)
from redlab.lockstep.engine.machine.synchronization.barriers import waiting_pc

SECTOR_BYTES = 32
BANKS = 32
BANK_BYTES = 4


class Tally(Struct):
    """What one instruction did, over the launch.

    The three counts after `issued` hold only how far they fall short of whole warps, which is
    mostly nothing. execution/probe_results.py completes them.
    """

    issued: int
    executed: int  # with at least one lane passing its guard
    lanes: int
    active_lanes: int  # those that passed the guard
    sectors: int
    least_sectors: int
    bank_conflicts: int
    atomic_conflicts: int
    arrivals: int  # of whole warps at a barrier
    # Runs of arithmetic that begin here, less those that have just ended, and their lanes
    more_runs: int
    more_run_lanes: int


class PatternCosts(Struct):
    """A pattern's costs, by where in a sector its lowest lane goes.

    Each entry is 1 more than the cost, or 0 if that is not known yet.
    """

    serial: int
    sectors: Annotated[Ptr[U8], Inline(SECTOR_BYTES)]
    bank_conflicts: Annotated[Ptr[U8], Inline(SECTOR_BYTES)]


class Tallies(Struct):
    """The tables of tallies: one for all warps, or for an estimate one for each warp of each group."""

    tables: Annotated[Ptr[Tally], Counted("count")]
    count: int
    groups: int  # into which blocks are dealt in turn, or 0
    positions: Row  # of the access at hand
    gaps: WordRow
    bank_words: Row  # how many words it needs from each bank


class WarpTallies(Struct):
    by_pc: Ptr[Tally]


_tallies = attach(Launch, Tallies)
_warp_tallies = attach(Warp, WarpTallies)
_costs = attach(Pattern, PatternCosts)
_TALLY_BYTES = size_of(Tally)
_as_tally = pointer_to(Tally)


@handles(events.launch_starts)
@compiled
def start_counting(worker: Worker) -> None:
    tallies = _tallies(worker.launch)
    tallies.count = max(tallies.groups * worker.launch.block_warps, 1) * worker.program.code_count
    tallies.tables = _as_tally(allocate_sparse(worker.launch.heap, tallies.count * _TALLY_BYTES))


@inlined
def group_of(launch: Launch, block: Block) -> int:
    return block.number % _tallies(launch).groups


@handles(events.block_starts)
@compiled
def choose_tables(worker: Worker, block: Block) -> None:
    tallies = _tallies(worker.launch)
    for index in range(block.warp_count):
        table = group_of(worker.launch, block) * block.warp_count + index if tallies.groups else 0
        _warp_tallies(block.warps[index]).by_pc = tallies.tables + table * worker.program.code_count


@handles(events.issued)
@inlined
def count_instruction(worker: Worker, warp: Warp, pc: int, lanes: int, active: int) -> None:
    tally = _warp_tallies(warp).by_pc[pc]
    tally.issued += 1
    if active != ALL_LANES:
        tally.executed -= int(active == 0)
        tally.lanes -= WARP_LANES - count_ones(lanes)
        tally.active_lanes -= WARP_LANES - count_ones(active)


@handles(events.computed)
@inlined
def count_run(worker: Worker, warp: Warp, pc: int, end: int, lanes: int) -> None:
    first = _warp_tallies(warp).by_pc[pc]
    after = _warp_tallies(warp).by_pc[end]
    first.more_runs += 1
    after.more_runs -= 1
    if lanes != ALL_LANES:
        first.more_run_lanes -= WARP_LANES - count_ones(lanes)
        after.more_run_lanes += WARP_LANES - count_ones(lanes)


@handles(events.warp_arrives)
@inlined
def count_arrival(worker: Worker, warp: Warp, number: int) -> None:
    _warp_tallies(warp).by_pc[waiting_pc(warp)].arrivals += 1


@handles(events.cluster_arrives)
@inlined
def count_cluster_arrival(worker: Worker, warp: Warp, pc: int, lanes: int) -> None:
    _warp_tallies(warp).by_pc[pc].arrivals += 1


@inlined
def ceil_div(value: int, unit: int) -> int:
    return (value + unit - 1) // unit


@compiled
def _first_of_each(values: Ptr[int], lanes: int) -> int:
    """The lanes whose value no lower one has."""
    firsts = 0
    for lane in each(lanes):
        equal_below = equal_to(values, values[lane]) & lanes & lowest_bits(lane)
        firsts |= int(equal_below == 0) << lane
    return firsts


@compiled
def _bank_conflicts(tallies: Tallies, lanes: int, width: int) -> int:
    """The bank conflicts of lanes that begin at different words, which `tallies.positions` has."""
    banks = tallies.bank_words
    words = 0
    passes = 0
    fill(banks, 0, ALL_LANES)
    for lane in each(lanes):
        first = tallies.positions[lane] // BANK_BYTES
        for word in range(first, first + ceil_div(width, BANK_BYTES)):
            banks[word % BANKS] += 1
            words += 1
            passes = max(passes, banks[word % BANKS])
    return passes - ceil_div(words, BANKS)


@compiled
def _count_by_lane(tallies: Tallies, tally: Tally, access: Access) -> int:
    """Count the cost of any access, and return how many lanes repeat another's address."""
    positions = tallies.positions
    width = access.form.size * access.form.count
    repeats = count_ones(access.lanes)
    for space in (GLOBAL, SHARED):
        lanes = 0
        for lane in each(access.lanes):
            lanes |= int(buffer_of(access, lane).space == space) << lane
            apart = access.buffers[lane] << 36 if space == GLOBAL else 0  # for different buffers
            positions[lane] = access.offsets[lane] + apart
        distinct = _first_of_each(positions, lanes)
        repeats -= count_ones(distinct)
        add_and_mask(positions, positions, 0, -(SECTOR_BYTES if space == GLOBAL else BANK_BYTES))
        if space == GLOBAL:
            tally.sectors += count_ones(_first_of_each(positions, distinct))
            tally.least_sectors += ceil_div(count_ones(distinct) * width, SECTOR_BYTES)
        else:
            tally.bank_conflicts += _bank_conflicts(
                tallies, _first_of_each(positions, distinct), width
            )
    return repeats


@compiled
def _cost_of(tallies: Tallies, pattern: Pattern, phase: int, space: int) -> int:
    """A pattern's cost at `phase` bytes into a sector: sectors if global, else bank conflicts."""
    lanes = pattern.lanes & ~pattern.repeats
    unit = SECTOR_BYTES if space == GLOBAL else BANK_BYTES
    add_and_mask(tallies.positions, pattern.deltas, phase, -unit)
    if not is_aligned(pattern.bits, unit):
        gaps_to_equal(tallies.gaps, tallies.positions, lanes)
        lanes &= equal_to(tallies.gaps, 0)
    return count_ones(lanes) if space == GLOBAL else _bank_conflicts(tallies, lanes, pattern.width)


@inlined
def _count_pattern(tallies: Tallies, tally: Tally, access: Access) -> int:
    """Count the cost of a simple access, and return how many lanes repeat another's address.

    Moving a pattern by whole sectors changes nothing, so most costs are known already.
    """
    pattern = access.pattern
    space = buffer_of(access, 0).space
    if space not in (GLOBAL, SHARED):
        return count_ones(access.lanes)
    costs = _costs(pattern)
    phase = (access.start - pattern.low) % SECTOR_BYTES
    if costs.serial != pattern.serial:
        costs.serial = pattern.serial
        fill(costs.sectors, 0, ALL_LANES)
        fill(costs.bank_conflicts, 0, ALL_LANES)
    known = costs.sectors if space == GLOBAL else costs.bank_conflicts
    if known[phase] == 0:
        known[phase] = 1 + _cost_of(tallies, pattern, phase, space)
    if space == GLOBAL:
        distinct = count_ones(pattern.lanes & ~pattern.repeats)
        tally.sectors += known[phase] - 1
        tally.least_sectors += ceil_div(distinct * pattern.width, SECTOR_BYTES)
    else:
        tally.bank_conflicts += known[phase] - 1
    return count_ones(pattern.repeats)


@handles(events.accessed)
@inlined
def count_traffic(worker: Worker, access: Access) -> None:
    tallies = _tallies(worker.launch)
    form = access.form
    tally = _warp_tallies(access.warp).by_pc[access.pc]
    lowest = lowest_lane(access.lanes)
    if access.step < 0 and access.is_simple and access.lanes == access.pattern.lanes:
        repeats = _count_pattern(tallies, tally, access)
    elif access.step < 0:
        repeats = _count_by_lane(tallies, tally, access)
    else:
        repeats = 0 if access.step else count_ones(access.lanes) - 1
        if buffer_of(access, lowest).space == GLOBAL:
            size = (count_ones(access.lanes) - repeats) * form.size * form.count
            tally.sectors += ceil_div(access.offsets[lowest] % SECTOR_BYTES + size, SECTOR_BYTES)
            tally.least_sectors += ceil_div(size, SECTOR_BYTES)
    if form.flags & UPDATES:
        tally.atomic_conflicts += repeats


@handles(events.helper_ends)
@compiled
def add_tallies(worker: Worker, helper: Worker) -> None:
    totals = as_integers(address(_tallies(worker.launch).tables))
    theirs = as_integers(address(_tallies(helper.launch).tables))
    for index in range(_tallies(worker.launch).count * _TALLY_BYTES // 8):
        totals[index] += theirs[index]

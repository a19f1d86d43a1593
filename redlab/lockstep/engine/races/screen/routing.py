"""Send each access to the screen, or leave it to the exact detector."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import (
    address,
    has_bit,
    is_aligned,
    is_null,
    lowest_bits,
)
from redlab.lockstep.engine.dialect.structs import Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.device_state import Buffer
from redlab.lockstep.engine.machine.helping import is_helper, note_logged, require_one_core
from redlab.lockstep.engine.machine.state import Access, Launch, Warp, Worker
from redlab.lockstep.engine.races.classes import class_of, width_of
from redlab.lockstep.engine.races.detector import LINE_BYTES, Detector, detector_of, warp_order
from redlab.lockstep.engine.races.screen.access_summaries import (
    FIRST_IN_QUEUE,
    AccessSummary,
    as_summary,
    begin_summary,
    enqueue,
    queued_at,
    size_in_queue,
)
from redlab.lockstep.engine.races.screen.backlog import chunks_of, postpone
from redlab.lockstep.engine.races.screen.cell_pages import NEAR_BYTES, is_untouched, screen
from redlab.lockstep.engine.races.screen.cells import GRID
from redlab.lockstep.engine.races.screen.counts import count_atomics
from redlab.lockstep.engine.races.screen.exact_lines import (
    EXACT,
    GIVES_ORDER,
    adopt,
    flag_lines,
    is_exact,
    keeps_clocks,
    lines_of,
    suspect,
)
from redlab.lockstep.engine.races.screen.swap_loops import (
    count_seed_races,
    counts_seeds,
    screened_class,
)
from redlab.lockstep.engine.races.shadow.histories import global_horizon, horizon_of
from redlab.lockstep.engine.races.shadow.lines import is_tracked, note_untracked


class Routing(Struct):
    at_once: Annotated[AccessSummary, Inline()]  # of an access that does not wait
    log: Annotated[Pool, Inline()]  # what a helper leaves to the main launch


_routing = attach(Launch, Routing)


_WITH_ATOMICS = codes.UPDATES | codes.JOINS_ATOMICS


@inlined
def _screen_global(races: Detector, summary: AccessSummary) -> None:
    lines = lines_of(races.launch, summary.buffer)
    if not lines.is_screened:  # a store would take the cache line from the other cores
        lines.is_screened = 1
    screen(races, summary)


@compiled
def _count(races: Detector, warp: Warp, summary: AccessSummary) -> None:
    horizon = horizon_of(races, warp_order(warp), summary.buffer)
    if count_atomics(races, summary, horizon) and counts_seeds(races):
        count_seed_races(races, warp, summary)


@inlined
def _is_logged(launch: Launch, buffer: Buffer, kind: int) -> bool:
    """Whether an access to global memory is left to the main launch.

    A helper screens the rest itself, unless cores would keep taking the same cells from each other.
    """
    return (
        is_helper(launch) and (kind & _WITH_ATOMICS or lines_of(launch, buffer).is_scattered) != 0
    )


@inlined
def _begin(
    races: Detector, warp: Warp, buffer: Buffer, pc: int, kind: int, step: int, start: int, end: int
) -> AccessSummary:
    """Begin the summary of an access to the bytes from `start` up to `end`, where it is to wait."""
    launch = races.launch
    summary = as_summary(0)
    if buffer.space == codes.SHARED:
        summary = postpone(races, warp.block, kind, pc, step, chunks_of(launch, start, end))
    elif _is_logged(launch, buffer, kind):
        summary = enqueue(launch.heap, _routing(launch).log, step)
    if is_null(summary):
        summary = _routing(launch).at_once
    begin_summary(summary, warp, buffer, pc, kind)
    summary.step = step
    summary.start = start
    summary.end = end
    return summary


@inlined
def _send(races: Detector, warp: Warp, summary: AccessSummary) -> None:
    """Screen a summary that is complete, unless it is to wait."""
    launch = races.launch
    is_global = summary.buffer.space == codes.GLOBAL
    if is_global and summary.kind & codes.JOINS_ATOMICS:
        require_one_core(launch)
    if is_global and _is_logged(launch, summary.buffer, summary.kind):
        # An atomic is carried out later, which is right only if its word has nothing but such.
        summary.cell |= GRID if summary.kind & codes.UPDATES else 0
        note_logged(launch, size_in_queue(summary))
        return
    if summary.kind & _WITH_ATOMICS:
        _count(races, warp, summary)
    if is_global:
        _screen_global(races, summary)
    elif address(summary) == address(_routing(launch).at_once):
        screen(races, summary)


@inlined
def _set_offsets(summary: AccessSummary, offsets: Ptr[int]) -> None:
    start = summary.start
    narrowed = summary.offsets
    for lane in range(WARP_LANES):
        narrowed[lane] = offsets[lane] - start


@inlined
def _is_regular(access: Access) -> bool:
    """Whether one summary can hold all lanes of an access."""
    return access.is_simple != 0 and is_aligned(access.pattern.bits, width_of(access.form))


@compiled
def _send_simple(races: Detector, access: Access, lanes: int) -> None:
    form = access.form
    step = access.step if lanes == access.lanes else -1
    buffer = buffer_of(access, 0)
    summary = _begin(
        races,
        access.warp,
        buffer,
        access.pc,
        screened_class(races, form),
        step,
        access.start,
        access.end,
    )
    summary.lanes = lanes
    summary.failed = access.failed
    summary.width = width_of(form)
    if step < 0:
        repeats = access.pattern.repeats
        summary.has_groups = access.group_step > 0 and lanes == codes.ALL_LANES and not repeats
        _set_offsets(summary, access.offsets)
        is_far = access.end - access.start > NEAR_BYTES
        if is_far and access.pattern.low < 0 and not races.launch.is_shared:
            lines_of(races.launch, buffer).is_scattered = 1
    _send(races, access.warp, summary)


@compiled
def _send_lane(races: Detector, access: Access, lane: int, skip: int, width: int) -> None:
    start = access.offsets[lane] + skip
    buffer = buffer_of(access, lane)
    kind = (
        screened_class(races, access.form)
        if width == width_of(access.form)
        else class_of(access.form)
    )
    summary = _begin(races, access.warp, buffer, access.pc, kind, width, start, start + width)
    summary.lanes = 1 << lane
    summary.failed = access.failed
    summary.width = width
    _send(races, access.warp, summary)


@compiled
def _send_by_lane(races: Detector, access: Access, lanes: int) -> None:
    form = access.form
    for lane in each(lanes):
        if has_bit(access.widened, lane) or form.used == lowest_bits(width_of(form)):
            _send_lane(races, access, lane, 0, width_of(form))
            continue
        for skip in range(0, width_of(form), form.size):
            if has_bit(form.used, skip):
                _send_lane(races, access, lane, skip, form.size)


@inlined
def _may_take_order(races: Detector, access: Access) -> bool:
    order = access.form.order
    is_used = order & (codes.DECIDES | codes.ACQUIRES) != 0
    return order & codes.READS != 0 and (is_used or races.kernel.has_releases != 0)


@compiled
def _note_order(launch: Launch, access: Access, lanes: int) -> None:
    """Flag the lines from which these lanes' strong read may take order."""
    width = width_of(access.form)
    keeps = keeps_clocks(launch)
    if access.is_simple and access.start // LINE_BYTES == (access.end - 1) // LINE_BYTES:
        lanes = 1 << lowest_lane(lanes)
    for lane in each(lanes):
        buffer = buffer_of(access, lane)
        if keeps:
            suspect(launch, buffer, access.offsets[lane], width)
            continue
        if not is_helper(launch):
            flag_lines(launch, buffer, access.offsets[lane], width, GIVES_ORDER)


@compiled
def _adopt_fresh(launch: Launch, access: Access, lanes: int) -> None:
    """Make these lanes' lines exact at once, where the screen has seen nothing. That spares a run."""
    width = width_of(access.form)
    for lane in each(lanes):
        buffer = buffer_of(access, lane)
        offset = access.offsets[lane]
        if buffer.space != codes.GLOBAL or not is_tracked(buffer):
            continue
        is_fresh = is_untouched(buffer, offset) and is_untouched(buffer, offset + width - 1)
        if is_fresh and adopt(launch, buffer):
            flag_lines(launch, buffer, offset, width, EXACT)


@compiled
def _route_by_lane(races: Detector, access: Access) -> bool:
    launch = races.launch
    flags = access.form.flags
    # Lanes that store to one address are sure to be suspects, and a signal among exact ones likely.
    is_signal = flags & codes.STRONG and (
        not flags & codes.UPDATES or _may_take_order(races, access)
    )
    if is_signal and lines_of(launch, buffer_of(access, lowest_lane(access.lanes))).has_exact:
        _adopt_fresh(launch, access, access.lanes)
    elif not flags & codes.UPDATES:
        _adopt_fresh(launch, access, access.overwritten)
    has_exact = False
    screened = 0
    for lane in each(access.lanes):
        buffer = buffer_of(access, lane)
        if not is_tracked(buffer):
            note_untracked(launch, access, lane)
            if not is_tracked(buffer):
                continue
        lines = lines_of(launch, buffer)
        starts_exact = is_exact(lines, access.offsets[lane])
        ends_exact = is_exact(lines, access.offsets[lane] + width_of(access.form) - 1)
        has_exact |= starts_exact | ends_exact
        screened |= int(not (starts_exact & ends_exact)) << lane
    if screened and _may_take_order(races, access):
        _note_order(launch, access, screened)
    if screened and _is_regular(access):
        _send_simple(races, access, screened)
    else:
        _send_by_lane(races, access, screened)
    return has_exact


@inlined
def route(races: Detector, access: Access) -> bool:
    """Screen an access where it is not exact. Returns whether it is exact anywhere."""
    launch = races.launch
    is_crowded = access.overwritten != 0 and not access.form.flags & codes.UPDATES
    if is_crowded or not _is_regular(access):
        return _route_by_lane(races, access)
    buffer = buffer_of(access, 0)
    if not is_tracked(buffer):
        note_untracked(launch, access, 0)
        if not is_tracked(buffer):
            return False
    lines = lines_of(launch, buffer)
    if lines.has_exact:
        return lines.whole & EXACT != 0 or _route_by_lane(races, access)
    if _may_take_order(races, access):
        _note_order(launch, access, access.lanes)
    _send_simple(races, access, access.lanes)
    return False


@compiled
def route_copy(races: Detector, end: CopyEnd, lanes: int, warp: Warp) -> int:
    """Screen the shared end of a `cp.async` as a store by these lanes. Returns the exact lanes."""
    lines = lines_of(races.launch, end.buffer)
    exact = 0
    low = end.buffer.size
    high = 0
    for lane in each(lanes):
        exact |= int(is_exact(lines, end.offsets[lane])) << lane
        low = min(low, end.offsets[lane])
        high = max(high, end.offsets[lane] + end.size)
    if lanes != exact:
        summary = _begin(races, warp, end.buffer, end.pc, codes.WRITES, -1, low, high)
        summary.lanes = lanes & ~exact
        summary.width = end.size
        _set_offsets(summary, end.offsets)
        _send(races, warp, summary)
    return exact


@handles(events.helper_reports)
@compiled
def screen_log(worker: Worker, helper: Worker) -> None:
    races = detector_of(worker.launch)
    log = _routing(helper.launch).log
    place = FIRST_IN_QUEUE
    while place < log.count:
        summary = queued_at(log, place)
        if summary.kind & codes.UPDATES:
            count_atomics(races, summary, global_horizon(races))
        _screen_global(races, summary)
        place += size_in_queue(summary)
    log.count = min(log.count, FIRST_IN_QUEUE)

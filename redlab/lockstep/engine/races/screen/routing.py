"""Send each access to the screen, or leave it to the exact detector."""

from __future__ import annotations

from typing import Annotated

from redlab.lockstep.engine import codes
from redlab.lockstep.engine.codes import WARP_LANES
from redlab.lockstep.engine.dialect.extensions import attach, handles
from redlab.lockstep.engine.dialect.heap import Pool
from redlab.lockstep.engine.dialect.jit import compiled, inlined
from redlab.lockstep.engine.dialect.lanes import each, lowest_lane
from redlab.lockstep.engine.dialect.primitives import has_bit, lowest_bits
from redlab.lockstep.engine.dialect.structs import Inline, Ptr, Struct
from redlab.lockstep.engine.machine import events
from redlab.lockstep.engine.machine.async_state import CopyEnd
from redlab.lockstep.engine.machine.buffers import buffer_of
from redlab.lockstep.engine.machine.helping import is_helper, note_logged, require_one_core
from redlab.lockstep.engine.machine.state import Access, Launch, Warp, Worker
from redlab.lockstep.engine.races.classes import class_of, width_of
from redlab.lockstep.engine.races.detector import Detector, detector_of, warp_order
from redlab.lockstep.engine.races.screen.backlog import postpone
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
from redlab.lockstep.engine.races.screen.pages import is_untouched, screen
from redlab.lockstep.engine.races.screen.summaries import (
    FIRST_IN_QUEUE,
    AccessSummary,
    begin_summary,
    enqueue,
    queued_at,
    size_in_queue,
)
from redlab.lockstep.engine.races.shadow.histories import global_horizon
from redlab.lockstep.engine.races.shadow.lines import is_tracked, note_untracked


class Routing(Struct):
    summary: Annotated[AccessSummary, Inline()]  # of the access at hand
    log: Annotated[Pool, Inline()]  # a helper's accesses to global memory


_routing = attach(Launch, Routing)


@inlined
def _screen_global(races: Detector, summary: AccessSummary) -> None:
    lines_of(races.launch, summary.buffer).is_screened = 1
    if summary.kind & codes.UPDATES:
        count_atomics(races, summary, global_horizon(races))
    screen(races, summary)


@compiled
def _send(races: Detector, warp: Warp, end: int) -> None:
    """Screen the summary at hand, now or later. Its bytes end at this offset."""
    launch = races.launch
    summary = _routing(launch).summary
    is_atomic = summary.kind & codes.UPDATES != 0
    if summary.buffer.space == codes.SHARED:
        if is_atomic:
            count_atomics(races, summary, warp_order(warp).block.horizon)
        if not postpone(races, warp.block, summary, end):
            screen(races, summary)
    elif is_helper(launch):
        # It is carried out later, which is right only if its word has nothing but such atomics.
        summary.cell |= GRID if is_atomic else 0
        enqueue(launch.heap, _routing(launch).log, summary)
        note_logged(launch, size_in_queue(summary))
    else:
        _screen_global(races, summary)


@inlined
def _set_offsets(summary: AccessSummary, offsets: Ptr[int]) -> None:
    start = summary.start
    narrowed = summary.offsets
    for lane in range(WARP_LANES):
        narrowed[lane] = offsets[lane] - start


@inlined
def _send_simple(races: Detector, access: Access, lanes: int) -> None:
    summary = _routing(races.launch).summary
    begin_summary(summary, access.warp, buffer_of(access, 0), access.pc, class_of(access.form))
    summary.lanes = lanes
    summary.failed = access.failed
    summary.width = width_of(access.form)
    summary.start = access.start
    summary.step = access.step if lanes == access.lanes else -1
    if summary.step < 0:
        _set_offsets(summary, access.offsets)
    _send(races, access.warp, access.end)


@compiled
def _send_lane(races: Detector, access: Access, lane: int, skip: int, width: int) -> None:
    summary = _routing(races.launch).summary
    begin_summary(summary, access.warp, buffer_of(access, lane), access.pc, class_of(access.form))
    summary.lanes = 1 << lane
    summary.failed = access.failed
    summary.width = width
    summary.start = access.offsets[lane] + skip
    summary.step = width
    _send(races, access.warp, summary.start + width)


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
    for lane in each(1 << lowest_lane(lanes) if access.step == 0 else lanes):
        buffer = buffer_of(access, lane)
        if keeps:
            suspect(launch, buffer, access.offsets[lane], width)
            continue
        if buffer.space == codes.GLOBAL:
            require_one_core(launch)
        if buffer.space == codes.SHARED or not is_helper(launch):
            flag_lines(launch, buffer, access.offsets[lane], width, GIVES_ORDER)


@compiled
def _adopt_crowded(launch: Launch, access: Access) -> None:
    """Lanes that store to one address always need the exact detector. Spare them a second run."""
    width = width_of(access.form)
    for lane in each(access.overwritten):
        buffer = buffer_of(access, lane)
        offset = access.offsets[lane]
        is_fresh = is_untouched(buffer, offset) and is_untouched(buffer, offset + width - 1)
        if buffer.space == codes.GLOBAL and is_fresh and adopt(launch, buffer):
            flag_lines(launch, buffer, offset, width, EXACT)


@compiled
def _route_by_lane(races: Detector, access: Access) -> bool:
    launch = races.launch
    flags = access.form.flags
    if access.overwritten and not flags & codes.UPDATES:
        _adopt_crowded(launch, access)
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
    if screened and access.is_simple:
        _send_simple(races, access, screened)
    else:
        _send_by_lane(races, access, screened)
    return has_exact


@inlined
def route(races: Detector, access: Access) -> bool:
    """Screen an access where it is not exact. Returns whether it is exact anywhere."""
    launch = races.launch
    is_crowded = access.overwritten != 0 and not access.form.flags & codes.UPDATES
    if not access.is_simple or is_crowded:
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
    summary = _routing(races.launch).summary
    lines = lines_of(races.launch, end.buffer)
    exact = 0
    low = end.buffer.size
    high = 0
    for lane in each(lanes):
        exact |= int(is_exact(lines, end.offsets[lane])) << lane
        low = min(low, end.offsets[lane])
        high = max(high, end.offsets[lane] + end.size)
    if lanes != exact:
        begin_summary(summary, warp, end.buffer, end.pc, codes.WRITES)
        summary.lanes = lanes & ~exact
        summary.width = end.size
        summary.start = low
        summary.step = -1
        _set_offsets(summary, end.offsets)
        _send(races, warp, high)
    return exact


@handles(events.helper_reports)
@compiled
def screen_log(worker: Worker, helper: Worker) -> None:
    log = _routing(helper.launch).log
    place = FIRST_IN_QUEUE
    while place < log.count:
        _screen_global(detector_of(worker.launch), queued_at(log, place))
        place += size_in_queue(queued_at(log, place))
    log.count = min(log.count, FIRST_IN_QUEUE)

"""Tie each finding to the events and lanes that it is about.

A fault knows only how many events came before it. If its instruction is not among those that are
recorded, as a branch or a trap is not, the trace gets an event for it there.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from redlab.findings import Finding
from redlab.findings.trace import BULK_COPY, Event, Mark, Trace
from redlab.lockstep.engine import codes
from redlab.lockstep.engine.checks.definedness import UNDEFINED_USE
from redlab.lockstep.engine.machine.memory.addressing import OUT_OF_BOUNDS, READ_ONLY
from redlab.lockstep.engine.machine.state import Fault
from redlab.lockstep.engine.races.search import RACE
from redlab.lockstep.execution.probe_results import recorded_events
from redlab.lockstep.explain.explainers import explain
from redlab.lockstep.explain.run_view import RunView, lanes_of
from redlab.lockstep.explain.trace_events import EventReader


@dataclass(frozen=True)
class _Spot:
    """Some lanes of an event. Recorded event n has the order (n, _RECORDED), after added ones."""

    order: tuple[int, int]
    lanes: Sequence[int]


_RECORDED = 1 << 62


def read_trace(view: RunView, findings: list[Finding]) -> tuple[Trace, list[Finding]]:
    """A run's trace, and a copy of the findings in which each names its `event`."""
    recorded, dropped = view.run.result_of(recorded_events)
    reader = EventReader(view)
    read = [reader.event(number, record) for number, record in enumerate(recorded.tolist())]
    events = {(number, _RECORDED): event for number, event in enumerate(read)}
    search = _Search(view, recorded, read)
    spots: dict[int, list[_Spot]] = {}
    late = 0
    for serial, (index, fault) in enumerate(_faults_of(view, findings)):
        is_late = bool(dropped) and not 0 <= fault.event < len(read)
        before = len(read) if is_late else fault.event
        own = None if is_late else search.own(fault)
        if own is None:
            own = _Spot((before, serial), lanes_of(fault.lanes))
            warp = fault.thread // codes.WARP_LANES
            events[own.order] = reader.bare_event(fault.pc, warp, fault.lanes)
            late += is_late
        other = None if is_late else search.other(fault, before)
        spots[index] = [own] if other is None else [own, other]
        if fault.cause == UNDEFINED_USE:  # its finding opens with where the value came from
            spots[index].reverse()

    numbers = {order: number for number, order in enumerate(sorted(events))}
    findings = list(findings)
    marks = []
    for index, found in sorted(spots.items()):
        finding = replace(findings[index], event=numbers[found[0].order])
        findings[index] = finding
        for spot in found:
            event = events[spot.order]
            note = _note(finding, event, is_last=spot.order == max(s.order for s in found))
            marks.append(Mark(numbers[spot.order], tuple(spot.lanes), finding, note))
    return Trace(tuple(map(events.__getitem__, numbers)), dropped, tuple(marks), late), findings


def _note(finding: Finding, event: Event, is_last: bool) -> str:
    """The finding's note for an event's line. Of two on one line, the later event gets the last."""
    sites = [site for site in finding.sites if (site.file, site.line) == (event.file, event.line)]
    notes = [site.note for site in sites if not site.note.startswith("also: ")] or [""]
    return notes[-1] if is_last else notes[0]


def _faults_of(view: RunView, findings: list[Finding]) -> Iterator[tuple[int, Fault]]:
    """The fault that gave each finding its words, in the order of the run."""
    pending = dict(enumerate(findings))
    for fault in view.run.faults:
        if not pending:
            return
        words = explain(view, fault)
        for index, finding in list(pending.items()):
            pairs = zip(words.sites, finding.sites, strict=False)
            if words.message == finding.message and all(a == b for a, b in pairs):
                del pending[index]
                yield index, fault


class _Search:
    def __init__(self, view: RunView, recorded: Any, events: list[Event]) -> None:
        self._view = view
        self._events = events
        self._pcs = recorded["pc"]
        self._warps = recorded["warp"]

    def own(self, fault: Fault) -> _Spot | None:
        """The recorded event in which a fault happened, if there is one.

        A check reports just before its event is recorded, and the machine itself just after.
        """
        warp = fault.thread // codes.WARP_LANES
        is_use = fault.cause == UNDEFINED_USE
        for number in [fault.event] if is_use else [fault.event, fault.event - 1]:
            if not 0 <= number < len(self._events):
                continue
            if (self._pcs[number], self._warps[number]) != (fault.pc, warp):
                continue
            event = self._events[number]
            lanes = [lane for lane in lanes_of(fault.lanes) if lane in event.lanes]
            if is_use and fault.use == codes.USED_IN_STORE:
                pairs = zip(event.lanes, event.values, strict=True)
                lanes = [lane for lane, value in pairs if value is None]
            elif event.via == BULK_COPY:
                lanes = self._lanes_at(event, fault.address) if fault.cause == RACE else []
            elif fault.cause in (OUT_OF_BOUNDS, READ_ONLY):
                lanes = sorted(event.outside)
            if lanes:
                return _Spot((number, _RECORDED), lanes)
        return None

    def other(self, fault: Fault, before: int) -> _Spot | None:
        """The other access of a race, or the load or shuffle that made an undefined value."""
        if fault.cause not in (RACE, UNDEFINED_USE):
            return None
        thread = fault.other_thread if fault.cause == RACE else fault.thread
        warp, lane = divmod(thread, codes.WARP_LANES)
        # The two accesses of a race may be lanes of one event.
        end = before + (fault.cause == RACE)
        fallback = None
        for number in np.flatnonzero(self._pcs[:end] == fault.other_pc)[::-1].tolist():
            event = self._events[number]
            is_own_warp = self._warps[number] == warp
            if fault.cause == RACE:
                lanes = self._lanes_at(event, fault.address) if is_own_warp else []
            else:
                lanes = self._born_in(event, fault)
            if lanes and is_own_warp and (lane in lanes or event.via == BULK_COPY):
                own = lanes if event.via == BULK_COPY else [lane]
                return _Spot((number, _RECORDED), own)
            # An undefined value may have come through another thread of the block.
            is_near = fault.cause == UNDEFINED_USE and event.block == self._view.block_of(warp)
            if lanes and is_near and fallback is None:
                fallback = _Spot((number, _RECORDED), lanes)
        return fallback

    def _lanes_at(self, event: Event, address: int) -> list[int]:
        address = self._view.without_rank(address)
        return [
            lane
            for lane, memory, offset in zip(
                event.lanes, event.memories, event.offsets, strict=False
            )
            if memory and 0 <= address - memory.start - offset < event.width
        ]

    def _born_in(self, event: Event, fault: Fault) -> list[int]:
        position = (fault.origin >> codes.POSITION_SHIFT) & codes.POSITION_MASK
        undefined = [n for n, value in zip(event.lanes, event.values, strict=True) if value is None]
        if event.kind == "shuffle":
            sources = dict(zip(event.lanes, event.places, strict=True))
            return [lane for lane in undefined if sources[lane] == position]
        if position == codes.POSITION_MASK:  # too far into its array to be kept
            return undefined
        lanes = self._lanes_at(event, self._view.run.memory.areas[fault.region].start + position)
        is_vector = event.width > event.value_bytes
        return [lane for lane in lanes if is_vector or lane in undefined]

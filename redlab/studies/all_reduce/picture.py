"""The second phase of an all-reduce, lane by lane."""

from collections.abc import Mapping, Sequence
from typing import Any

from redlab.findings import Report
from redlab.findings.trace import Event
from redlab.studies.shared.panels import (
    FAULT,
    GOOD,
    PLAIN,
    RunPanel,
    arrow,
    box,
    draw_panels,
    label,
)
from redlab.studies.shared.recorded_steps import events_of
from redlab.studies.shared.shuffles import gathered, shuffle_steps
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.digits import number_text

__all__ = ["draw_lanes"]

_MOST_LANES = 4
_LEFT = 0.19  # the room for the rows' labels
_ROW = 0.58  # inches from one row to the next
_BOX = 0.3


def draw_lanes(reports: Mapping[str, Report]) -> Drawn:
    """Draw whose results each lane of the first warp gathers, and which lanes store.

    Args:
        reports: Traced runs of an all-reduce, by their names.
    """
    return draw_panels({name: _panel(report) for name, report in reports.items()})


def _second_phase(report: Report) -> list[Event]:
    """What the first warp does from its first barrier to its next."""
    events = [event for event in events_of(report) if event.warp == 0]
    barriers = [index for index, event in enumerate(events) if event.kind == "barrier"]
    if not barriers:
        return []
    start, end, *_ = *barriers, len(events)
    return events[start + 1 : end]


def _panel(report: Report) -> RunPanel:
    phase = _second_phase(report)
    steps = shuffle_steps(phase)
    if not steps:
        return RunPanel(
            "the first warp shuffles nothing between two barriers, so no lanes are drawn"
        )
    held = gathered(steps)
    everything = set().union(*held[-1].values())
    stored = _stored_values(phase[phase.index(steps[-1]) :])
    short = [lane for lane in stored if held[-1].get(lane) != everything]
    if not stored:
        finding = "no lane stores a result to shared memory"
    elif short:
        finding = f"{_lanes(stored)} to one slot, but lane {short[0]} has only a part of the total"
    else:
        finding = f"{_lanes(stored)} to the slot, with the whole total"
    rows = [
        {"step": step, "lane": lane, "has_warps": _listed(warps), "stores": stored.get(lane)}
        for step, state in enumerate(held)
        for lane, warps in state.items()
    ]
    key = {PLAIN: "a part", GOOD: "the whole total"} | ({FAULT: "a part, stored"} if short else {})
    height = 0.45 + _ROW * len(held) + 0.45
    return RunPanel(finding, lambda axes: _draw(axes, steps, held, stored), height, rows, key)


def _stored_values(events: Sequence[Event]) -> dict[int, str]:
    """What each lane stores in the first store to shared memory."""
    for event in events:
        if event.kind == "write" and event.space == "shared":
            pairs = zip(event.lanes, event.values, strict=True)
            return {lane: number_text(value, event.value_bytes) for lane, value in pairs}
    return {}


def _lanes(stored: Mapping[int, str]) -> str:
    return f"{len(stored)} lanes store" if len(stored) > 1 else f"only lane {min(stored)} stores"


def _listed(warps: set[int]) -> str:
    if len(warps) > _MOST_LANES:
        return f"{len(warps)} slots"
    return f"warp{'s' * (len(warps) > 1)} {', '.join(map(str, sorted(warps)))}"


def _draw(
    axes: Any, steps: Sequence[Event], held: list[dict[int, set[int]]], stored: Mapping[int, str]
) -> None:
    lanes = sorted(held[0])[:_MOST_LANES]
    width = (1 - _LEFT) / len(lanes)
    column = {lane: _LEFT + width * (index + 0.5) for index, lane in enumerate(lanes)}
    everything = set().union(*held[-1].values())
    for lane in lanes:
        label(axes, column[lane], 0.12, f"lane {lane}", fontweight="bold")
    for row, state in enumerate(held):
        y = 0.42 + _ROW * row
        label(axes, 0, y, f"after\nshuffle {row}" if row else "loads the\nresult of", ha="left")
        for lane in lanes:
            is_stored = row == len(steps) and lane in stored
            colour = GOOD if state[lane] == everything else FAULT if is_stored else PLAIN
            box(axes, column[lane], y, 0.88 * width, _BOX, _listed(state[lane]), colour)
        if row:
            step = steps[row - 1]
            for lane, source in zip(step.lanes, step.places, strict=True):
                if lane in column and source in column:
                    start = (column[source], y - _ROW + _BOX / 2)
                    look = style.BLUE if source != lane else style.PALE
                    arrow(axes, start, (column[lane], y - _BOX / 2), look)
    bottom = y + _ROW + 0.15
    label(axes, 0, bottom, "stores to", ha="left")
    box(axes, (1 + _LEFT) / 2, bottom, 1 - _LEFT - 0.12 * width, _BOX, "the total's slot", PLAIN)
    for lane in stored.keys() & column.keys():
        colour = style.BLUE if held[-1][lane] == everything else style.RED
        arrow(axes, (column[lane], y + _BOX / 2), (column[lane], bottom - _BOX / 2), colour)
        label(axes, column[lane] + 0.015, (y + bottom) / 2, stored[lane], ha="left", color=colour)

"""Two blocks that update one total."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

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
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.digits import number_text

__all__ = ["draw_updates"]

_MOST_STEPS = 8
_ROW = 0.4  # inches
_BOX = 0.3
_VERBS = {"read": "reads", "write": "stores", "atomic": "atomic with"}


class _Access(NamedTuple):
    block: int
    kind: str
    value: str
    is_lost: bool = False  # whether another block stores over it without having read it


def draw_updates(reports: Mapping[str, Report]) -> Drawn:
    """Draw how the first two blocks update a total in global memory, with time running down.

    Args:
        reports: Traced runs, by their names.
    """
    return draw_panels({name: _panel(report) for name, report in reports.items()})


def _accesses_to_total(report: Report) -> list[Event]:
    """The first two blocks' accesses to the global variable that is changed first."""
    events = [e for e in events_of(report) if e.space == "global" and e.block[0] < 2]
    total = next((event.variable for event in events if event.kind != "read"), None)
    return [event for event in events if event.variable == total][:_MOST_STEPS]


def _is_lost(index: int, events: Sequence[Event]) -> bool:
    """Whether the next access is another block's store, which rests on an earlier read."""
    update, *later = events[index:]
    if update.kind == "read":
        return False
    for event in later:
        if event.block != update.block:
            has_read = any(e.block == event.block and e.kind == "read" for e in events[:index])
            return event.kind == "write" and has_read
    return False


def _panel(report: Report) -> RunPanel:
    events = _accesses_to_total(report)
    if not events:
        return RunPanel("neither block changes global memory, so no update is drawn")
    accesses = [
        _Access(
            event.block[0],
            event.kind,
            number_text(event.values[0], event.value_bytes),
            _is_lost(index, events),
        )
        for index, event in enumerate(events)
    ]
    key = {}
    if lost := [access.block for access in accesses if access.is_lost]:
        finding = f"both blocks read the old total, and block {lost[0]}'s update is lost"
        key = {FAULT: "overwritten before the other block has read it"}
    elif all(access.kind == "atomic" for access in accesses):
        finding = "each block reads and updates the total in one step"
    else:
        finding = "in this run, neither block stores over an update that it has not read"
    rows = [access._asdict() for access in accesses]
    height = 0.35 + _ROW * len(accesses)
    return RunPanel(finding, lambda axes: _draw(axes, accesses), height, rows, key)


def _draw(axes: Any, accesses: Sequence[_Access]) -> None:
    columns = {0: 0.24, 1: 0.84}
    middle = 0.54
    bottom = 0.3 + _ROW * len(accesses)
    for block, x in columns.items():
        label(axes, x, 0.12, f"block {block}", fontweight="bold")
    label(axes, middle, 0.12, "the total", fontweight="bold")
    axes.plot([middle, middle], [0.28, bottom], color=style.GREY, linewidth=3)
    label(axes, 0.035, 0.12, "time")
    arrow(axes, (0.035, 0.28), (0.035, bottom))
    for row, access in enumerate(accesses):
        x = columns[access.block]
        y = 0.3 + _ROW * (row + 0.5)
        colour = FAULT if access.is_lost else PLAIN if access.kind == "read" else GOOD
        box(axes, x, y, 0.3, _BOX, f"{_VERBS[access.kind]} {access.value}", colour)
        side = 1 if x < middle else -1
        at_block = (x + 0.15 * side, y)
        at_total = (middle - 0.008 * side, y)
        if access.kind != "read":
            arrow(axes, at_block, at_total)
        if access.kind != "write":
            arrow(axes, at_total, at_block)

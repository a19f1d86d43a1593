"""A butterfly over a whole warp, and the table of the forms that compile."""

from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from redlab.findings import Report
from redlab.findings.trace import Event
from redlab.model.gpus import WARP_LANES
from redlab.studies.shared.panels import FAULT, GOOD, PLAIN, RunPanel, box, draw_panels, label
from redlab.studies.shared.recorded_steps import events_of
from redlab.studies.shared.shuffles import gathered, shuffle_steps
from redlab.studies.subgroup_reduce.forms import REFUSED
from redlab.views import style
from redlab.views.charts import Drawn

__all__ = ["draw_butterfly"]

_MOST_STEPS = 8
_LEFT = 0.17  # the room for the rows' labels
_RIGHT = 0.86  # where the room for the counts begins
_ROW = 0.42  # inches
_BOX = 0.15
_CELL = 0.23  # the height of a row of the table
_LOWERINGS = {"redux": "redux", "shuffles": "shuffle"}


def draw_butterfly(reports: Mapping[str, Report]) -> Drawn:
    """Draw the first warp's shuffles, and the way by which each input reaches lane 0.

    Args:
        reports: Traced runs, by their names.
    """
    return draw_panels({name: _panel(report) for name, report in reports.items()})


def _panel(report: Report) -> RunPanel:
    events = [event for event in events_of(report) if event.warp == 0]
    steps = shuffle_steps(events)[:_MOST_STEPS]
    if not steps:
        has_redux = any(event.kind == "redux" for event in events)
        return RunPanel("one redux.sync reduces the warp" if has_redux else "no lane shuffles")
    held = gathered(steps)
    least = [min(map(len, state.values())) for state in held]
    share = "all" if least[-1] == WARP_LANES else f"only {least[-1]} of the"
    shuffles = f"{len(steps)} shuffles give" if len(steps) > 1 else "one shuffle gives"
    return RunPanel(
        f"{shuffles} every lane {share} {WARP_LANES} inputs",
        lambda axes: _draw(axes, steps, least),
        0.45 + _ROW * len(steps) + _BOX,
        [{"shuffles": count, "inputs_a_lane": inputs} for count, inputs in enumerate(least)],
        {GOOD: "on the way to lane 0", PLAIN: "other lanes, which do the same"},
    )


def _draw(axes: Any, steps: Sequence[Event], least: Sequence[int]) -> None:
    width = (_RIGHT - _LEFT) / WARP_LANES
    columns = [_LEFT + width * (lane + 0.5) for lane in range(WARP_LANES)]
    label(axes, 0, 0.15, "lane", ha="left", fontweight="bold")
    label(axes, 0.94, 0.15, "inputs", fontweight="bold")
    for lane in (0, 8, 16, 24, 31):
        label(axes, columns[lane], 0.15, str(lane))
    needed = {0}  # the lanes of this row whose values go into lane 0's result
    for row in reversed(range(len(steps) + 1)):
        y = 0.4 + _ROW * row
        label(axes, 0, y, f"shuffle {row}" if row else "load", ha="left")
        label(axes, 0.94, y, str(least[row]))
        for lane, x in enumerate(columns):
            box(axes, x, y, width, _BOX, "", GOOD if lane in needed else PLAIN)
        if row:
            sources = dict(zip(steps[row - 1].lanes, steps[row - 1].places, strict=True))
            ways = {(start, lane) for lane in needed for start in (lane, sources.get(lane, lane))}
            for start, lane in ways:
                heights = [y - _ROW + _BOX / 2, y - _BOX / 2]
                axes.plot([columns[start], columns[lane]], heights, color=style.BLUE, linewidth=1)
            needed = {start for start, _ in ways}


def draw_support(support: pd.DataFrame, compiler: str) -> Drawn:
    """Draw the lowering that each pair of a type and an operator was seen to take."""
    taken = (support.before != REFUSED).sum()
    lowered = (support.after != REFUSED).sum()
    finding = f"{taken} of {len(support)} forms compile before the fix, and {lowered} after it"
    key = {GOOD: "always compiled", FAULT: "refused until the fix", PLAIN: "still refused"}
    height = _CELL * (support.dtype.nunique() + 1)
    rows = support.to_dict("records")
    return draw_panels(
        {compiler: RunPanel(finding, lambda axes: _cells(axes, support), height, rows, key)}
    )


def _cells(axes: Any, support: pd.DataFrame) -> None:
    operators = list(dict.fromkeys(support.operator))
    dtypes = list(dict.fromkeys(support.dtype))
    width = (1 - _LEFT) / len(operators)
    for form in support.itertuples():
        x = _LEFT + width * (operators.index(form.operator) + 0.5)
        y = _CELL * (dtypes.index(form.dtype) + 1.5)
        colour = PLAIN if form.after == REFUSED else FAULT if form.before == REFUSED else GOOD
        box(axes, x, y, width, _CELL, _LOWERINGS.get(form.after, ""), colour)
    for index, operator in enumerate(operators):
        label(axes, _LEFT + width * (index + 0.5), _CELL / 2, operator, fontweight="bold")
    for index, dtype in enumerate(dtypes):
        label(axes, 0, _CELL * (index + 1.5), dtype, ha="left", fontweight="bold")

"""A thread's static frame as a box, with the combiner's temporaries inside it or outside."""

from collections.abc import Mapping
from typing import Any

from matplotlib.patches import Rectangle

from redlab.findings import Report
from redlab.studies.shared import openmp_model
from redlab.studies.shared.descriptors import address_in, bytes_written, first_exchange, read_bytes
from redlab.studies.shared.panels import FAULT, GOOD, PLAIN, RunPanel, box, draw_panels, label
from redlab.views import style
from redlab.views.charts import Drawn

__all__ = ["draw_frames"]

_MOST_TEMPORARIES = 2  # that are drawn on each side
_EDGE = 0.66  # where the frame ends
_SLOT = 0.29  # the width of a descriptor's box


def draw_frames(reports: Mapping[str, Report]) -> Drawn:
    """Draw where thread 0's first call of the combiner keeps its copies of the two descriptors.

    Args:
        reports: Traced runs of `teams_reduction` with stack to spare, by their names.
    """
    size = openmp_model.WORDS * openmp_model.WORD_BYTES
    return draw_panels({name: frame_panel(report, size) for name, report in reports.items()})


def _temporaries(report: Report, size: int) -> list[str] | None:
    """The variable, "frame" or "the stack", of each copy that the first combiner makes."""
    exchange = first_exchange(report)
    if exchange is None:
        return None
    # The combiner has made its copies by the time that it stores its first result.
    end = exchange.next_access("write", range(exchange.own_array, exchange.own_array + 1))
    memory = bytes_written(exchange.events[:end])
    originals = (exchange.own_descriptor, exchange.new_descriptor)
    contents = [read_bytes(memory, address, size) for address in originals]
    later = exchange.events[exchange.described + 1 : end]
    written = {address_in(event): event.variable for event in later if event.kind == "write"}
    return [
        variable
        for address, variable in written.items()
        if address not in originals and read_bytes(memory, address, size) in contents
    ]


def frame_panel(report: Report, size: int) -> RunPanel:
    """`size` is that of a descriptor, in bytes."""
    temporaries = _temporaries(report, size)
    if temporaries is None:
        return RunPanel("thread 0 never gets as far as the combiner")
    inside = temporaries.count("frame")
    outside = len(temporaries) - inside
    frame_bytes = int(report.counters["static_local_bytes"])
    stack_bytes = int(report.counters["stack_bytes"])
    if outside:
        finding = f"{_counted(outside)} outside the memory that the launch reserves"
    elif stack_bytes:
        finding = f"the combiner takes {stack_bytes:,} bytes outside the static frame"
    elif inside:
        finding = f"{_counted(inside)} inside the static frame"
    else:
        finding = "the combiner makes no temporaries"
    row = {"frame_bytes": frame_bytes, "stack_bytes": stack_bytes}
    row |= {"temporaries_inside": inside, "temporaries_outside": outside}
    return RunPanel(
        finding,
        lambda axes: _draw(axes, size, inside, outside, frame_bytes, stack_bytes),
        1.95,
        [row],
    )


def _counted(count: int) -> str:
    return "one temporary lies" if count == 1 else f"the combiner's {count} temporaries lie"


def _draw(
    axes: Any, size: int, inside: int, outside: int, frame_bytes: int, stack_bytes: int
) -> None:
    edge: dict[str, Any] = {
        "fill": False,
        "edgecolor": style.GREY,
        "linewidth": 2,
        "clip_on": False,
    }
    axes.add_patch(Rectangle((0.003, 0.55), _EDGE, 1.35, **edge))
    outside_left = _EDGE + 0.015
    edge |= {"linestyle": "--", "linewidth": 1}
    axes.add_patch(Rectangle((outside_left, 0.55), 1 - outside_left, 1.35, **edge))
    beyond = (1 + outside_left) / 2
    label(axes, _EDGE / 2, 0.15, "static frame", fontweight="bold")
    label(axes, _EDGE / 2, 0.37, f"{frame_bytes:,} bytes a thread, reserved")
    label(axes, beyond, 0.15, "dynamic stack", fontweight="bold")
    label(axes, beyond, 0.37, f"{stack_bytes:,} bytes, not reserved" if stack_bytes else "not used")
    for row, whose in enumerate(("own", "received")):
        y = 0.92 + 0.61 * row
        box(axes, 0.175, y, _SLOT, 0.52, f"descriptor of\n{whose} array", PLAIN)
        text = f"temporary copy,\n{size} bytes"
        if row < min(outside, _MOST_TEMPORARIES):
            box(axes, beyond, y, _SLOT, 0.52, text, FAULT)
        if row >= _MOST_TEMPORARIES - inside:
            box(axes, 0.49, y, _SLOT, 0.52, text, GOOD)

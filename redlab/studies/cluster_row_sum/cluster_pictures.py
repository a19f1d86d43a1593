"""Pictures of the row sum: the order of a recorded run's steps, and the strips of a survey."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
from matplotlib.patches import FancyBboxPatch

from redlab.findings import Report
from redlab.findings.trace import Event
from redlab.studies.shared.recorded_steps import events_of
from redlab.views import charts, style
from redlab.views.charts import Drawn
from redlab.views.digits import number_text
from redlab.views.shared_contents import elements

__all__ = ["orders", "strips"]

_FILLS = {"plain": "#CFE6F5", "barrier": style.PALE, "fault": style.RED}
_LATE_WAIT = "Late wait"
_EARLY_EXIT = "Early exit"
_CLEAN = "Clean"
_TITLES: dict[tuple[str, ...], str] = {
    (_LATE_WAIT, _EARLY_EXIT): "One read comes too early, and one too late",
    (_LATE_WAIT, _CLEAN): "A read comes before its copy has landed",
    (_CLEAN, _EARLY_EXIT): "A read comes after its block may have exited",
    (_CLEAN, _CLEAN): "Barriers keep both reads in their place",
}


@dataclass(frozen=True)
class _Box:
    step: float  # the index of its event in the trace
    actor: int | None  # a warp or a block, or None for a barrier of both
    text: str
    kind: str = "plain"


def orders(two_warps: Report, two_blocks: Report) -> Drawn:
    """Draw the order in which two warps share an element of a tile, and two blocks a partial sum.

    Both reports come from `cases.record`. A step at fault is red. Returns the figure and its table,
    which `page.chart` takes.
    """
    tile = _tile_boxes(events_of(two_warps))
    partial = _partial_boxes(events_of(two_blocks))
    panels = [
        ("warp", tile, _caption(two_warps, tile, _LATE_WAIT)),
        ("block", partial, _caption(two_blocks, partial, _EARLY_EXIT)),
    ]
    rows = max(len(tile), len(partial), 1)
    title = _TITLES.get(tuple(caption for _, _, caption in panels), "The steps around two reads")
    figure, grid = style.new_figure(title, 0.9 + 0.48 * rows, 1, 2, width=style.PICTURE_WIDTH)
    figure.get_layout_engine().set(wspace=0.08)
    figure.supxlabel("Two recorded runs. Time goes down.", fontsize=10, color=style.GREY)
    table = []
    for axes, (actor, boxes, caption) in zip(grid, panels, strict=True):
        axes.set_title(caption, fontsize=10.5)
        axes.set(xlim=(-0.55, 1.55), ylim=(rows - 0.45, -0.9))
        axes.set_axis_off()
        for column in (0, 1):
            axes.text(column, -0.68, f"{actor} {column}", ha="center", va="center", fontsize=10)
            axes.vlines(column, -0.5, len(boxes) - 0.5, color=style.GREY, linewidth=0.8, zorder=0)
        for row, box in enumerate(sorted(boxes, key=lambda box: box.step)):
            _draw(axes, row, box)
            table.append({"picture": f"two {actor}s", **asdict(box)})
    return figure, pd.DataFrame(table)


def _caption(report: Report, boxes: Sequence[_Box], fault: str) -> str:
    if report.verdict == "clean":
        return _CLEAN
    if any(box.kind == "fault" for box in boxes):
        return fault
    return f"{report.verdict}: {report.kinds[0]}" if report.kinds else report.verdict


def _draw(axes: Any, row: int, box: _Box) -> None:
    centre = 0.5 if box.actor is None else box.actor
    width = 2 if box.actor is None else 1.02
    height = 0.5 if box.actor is None else 0.82
    corner = (centre - width / 2, row - height / 2)
    look: dict[str, Any] = {"facecolor": _FILLS[box.kind], "edgecolor": "none"}
    axes.add_patch(FancyBboxPatch(corner, width, height, "round,pad=0.02", clip_on=False, **look))
    colour = "white" if box.kind == "fault" else "black"
    axes.text(centre, row, box.text, ha="center", va="center", fontsize=10, color=colour)


def _accesses(event: Event) -> Iterator[tuple[int, Any]]:
    """Each element that an event covers, with its value if the trace has it."""
    for memory, offset, value in zip(event.memories, event.offsets, event.values, strict=False):
        for position, index in enumerate(elements(memory, offset, event.width) if memory else ()):
            yield index, None if position else value


def _barriers(
    events: Sequence[Event], actor_of: Callable[[Event], int], is_counted: Callable[[Event], bool]
) -> list[list[int]]:
    """For each barrier that both actors reach, the steps at which they do."""
    reached: Counter[int] = Counter()
    steps: dict[int, list[int]] = {}
    for step, event in enumerate(events):
        if event.kind == "barrier" and is_counted(event):
            reached[actor_of(event)] += 1
            steps.setdefault(reached[actor_of(event)], []).append(step)
    return [pair for pair in steps.values() if len(pair) == 2]


def _tile_boxes(events: Sequence[Event]) -> list[_Box]:
    """Follow an element that one warp copies and the other reads, too early if any is."""
    tiles = [(step, event) for step, event in enumerate(events) if event.variable == "tiles"]
    landings: dict[int, tuple[int, int, Any]] = {}
    for step, event in tiles:
        for index, value in _accesses(event) if event.kind == "write" else ():
            landings.setdefault(index, (step, event.warp, value))
    reads = [
        (step, event.warp, index, value)
        for step, event in tiles
        if event.kind == "read"
        for index, value in _accesses(event)
        if index in landings and landings[index][1] != event.warp
    ]
    if not reads:
        return []
    early = [read for read in reads if read[0] < landings[read[2]][0]]
    step, reader, index, value = (early or reads)[0]
    landed, copier, copied = landings[index]
    gets = "garbage" if value is None else number_text(value, 4)
    lands = "" if copied is None else f": {number_text(copied, 4)}"
    # The trace has a block's barrier where each warp arrives, so it opens at the later step.
    opened = [max(pair) for pair in _barriers(events, lambda e: e.warp, lambda e: True)]
    return [
        _Box(step, reader, f"reads tile[{index}]:\n{gets}", "fault" if early else "plain"),
        _Box(landed, copier, f"copy lands in\ntile[{index}]{lands}"),
        *[_Box(at, None, "__syncthreads()", "barrier") for at in opened if at < step][-1:],
    ]


def _partial_boxes(events: Sequence[Event]) -> list[_Box]:
    """Follow block 1's partial sum, which block 0 reads."""
    reads = [
        step
        for step, event in enumerate(events)
        if (event.kind, event.variable, event.ranks[:1]) == ("read", "partial", (1,))
    ]
    own = [step for step, event in enumerate(events) if event.block[0] == 1]
    if not reads or not own:
        return []
    read = reads[0]
    value = number_text(events[read].values[0], 4)
    added = [s for s in own if (events[s].kind, events[s].variable) == ("atomic", "partial")]
    # The trace has a cluster's barrier where each warp leaves, so it opens at the earlier step.
    pairs = _barriers(events, lambda e: e.block[0], lambda e: "cluster" in e.instruction)
    is_late = read > own[-1]
    return [
        *[_Box(step, 1, "adds up its\npartial sum") for step in added[-1:]],
        *[_Box(min(pair), None, "cluster_sync()", "barrier") for pair in pairs[:3]],
        _Box(read, 0, f"reads block 1's\nsum: {value}", "fault" if is_late else "plain"),
        _Box(own[-1] + 0.5, 1, "is done, and\nmay exit"),
    ]


def strips(survey: pd.DataFrame, title: str) -> Drawn:
    """Draw a strip of block shapes for each version. Cluster sizes that fare alike share one.

    `survey` has the rows of `redlab.sweep`, and the columns `version` and `cluster`. Returns the
    figure and the survey, which `page.chart` takes.
    """
    named = {}
    for version, launches in survey.groupby("version", sort=False):
        alike: dict[tuple[str, ...], list[int]] = {}
        for size, rows in launches.groupby("cluster"):
            outcomes = tuple(map(charts.outcome_of, rows.verdict, rows.correct))
            alike.setdefault(outcomes, []).append(size)
        for sizes in alike.values():
            name = f"{version}, cluster {', '.join(map(str, sizes))}"
            named[name] = launches[launches.cluster == sizes[0]]
    figure, _ = charts.shape_map(named, title)
    return figure, survey

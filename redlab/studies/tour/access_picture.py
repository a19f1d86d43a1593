"""A few elements of an array as boxes, with the threads that write them and those that read them."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle

from redlab.findings import Finding, Report
from redlab.findings.trace import ACCESS_KINDS
from redlab.model.gpus import WARP_LANES
from redlab.studies.shared.recorded_steps import events_of
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.digits import number_text

_COLUMNS = 5
# The rows, from the top
_WRITERS = 0.0
_BOXES = 1.25
_READERS = 2.7
_HALF_BOX = 0.3
_MOST_DIGITS = 8  # that fit in a box
_VERBS = {"read": "reads", "write": "writes", "atomic": "updates"}


@dataclass(frozen=True)
class _Access:
    step: int  # its event's place in the run
    kind: str
    block: tuple[int, ...]
    thread: int
    index: int
    value: str
    is_racing: bool  # whether it is one of the two that the finding names

    @property
    def actor(self) -> tuple[tuple[int, ...], int]:
        return self.block, self.thread


def first_race(report: Report) -> Finding | None:
    """The first race that is an error, or failing that the first conflict between lanes' stores."""
    errors = [finding for finding in report.findings if finding.severity == "error"]
    races = (
        finding for kind in ("race", "store-conflict") for finding in errors if finding.kind == kind
    )
    return next(races, None)


def picture_of_accesses(report: Report) -> Drawn | None:
    """Draw the elements around the first race, or else the first ones in shared memory, if any."""
    events = events_of(report)
    race = first_race(report)
    shared = (event.variable for event in events if event.space == "shared")
    variable = race.variable if race else next(shared, "")
    accesses = list(_accesses(report, variable, race))
    if not accesses:
        return None
    racing = [access for access in accesses if access.is_racing]
    indices = sorted({access.index for access in accesses})
    middle = indices.index(racing[0].index) if racing else 0
    start = max(0, min(middle - _COLUMNS // 2, len(indices) - _COLUMNS))
    indices = indices[start : start + _COLUMNS]
    near = [access for access in accesses if access.index in indices]
    writes = _of_few_threads([access for access in near if access.kind != "read"], indices)
    reads = _of_few_threads([access for access in near if access.kind == "read"], indices)
    has_barrier = _is_barrier_between(report, writes, reads)

    title = _title(report, variable, racing, has_barrier)
    figure, axes = style.new_figure(title, 2.7, width=style.PICTURE_WIDTH)
    axes.set(xlim=(-1.35, _COLUMNS - 0.5), ylim=(_READERS + 0.3, _WRITERS - 0.3))
    axes.set_axis_off()
    _draw_boxes(axes, variable, indices, near)
    _draw_threads(axes, indices, writes, _WRITERS, "writes")
    _draw_threads(axes, indices, reads, _READERS, "reads")
    if all(access.thread in indices for access in (*writes, *reads)):
        _draw_warp_edges(axes, indices)
    if has_barrier:
        _draw_barrier(axes, len(indices))
    if racing:
        key = {"the race that the finding names": style.RED, "other accesses": style.GREY}
        handles = [Line2D([], [], color=c, linewidth=2, label=text) for text, c in key.items()]
        style.legend_below(figure, handles)
    return figure, pd.DataFrame(map(asdict, [*writes, *reads])).sort_values(["step", "thread"])


def _accesses(report: Report, variable: str, race: Finding | None) -> Iterator[_Access]:
    marks = report.trace.marks if report.trace else ()
    marked = {(mark.event, lane) for mark in marks if mark.finding == race for lane in mark.lanes}
    for step, event in enumerate(events_of(report)):
        if event.kind not in ACCESS_KINDS or event.variable != variable:
            continue
        for lane, index, value in zip(event.lanes, event.places, event.values, strict=False):
            if lane not in event.outside:
                thread = event.warp * WARP_LANES + lane
                text = number_text(value, event.value_bytes)
                is_racing = (step, lane) in marked
                yield _Access(step, event.kind, event.block, thread, index, text, is_racing)


def _of_few_threads(accesses: Sequence[_Access], indices: list[int]) -> list[_Access]:
    """The accesses of as many threads as fit: first those that race, then the busiest."""
    counts = collections.Counter(access.actor for access in accesses)
    racing = {access.actor for access in accesses if access.is_racing}
    in_line = {actor for actor in counts if actor[1] in indices}
    if racing <= in_line and len(counts) / 2 < len(in_line) <= len(indices):
        # Each can then stand by the element of its own number, which is the easiest to follow.
        return [access for access in accesses if access.actor in in_line]
    ranked = sorted(counts, key=lambda actor: (actor not in racing, -counts[actor], actor))
    kept = set(ranked[:_COLUMNS])
    return [access for access in accesses if access.actor in kept]


def _is_barrier_between(report: Report, writes: list[_Access], reads: list[_Access]) -> bool:
    """Whether every thread in the picture passed a barrier after the writes and before the reads."""
    if not (writes and reads) or any(access.is_racing for access in (*writes, *reads)):
        return False
    between = events_of(report)[writes[-1].step : reads[0].step]
    arrived = {
        (event.block, event.warp * WARP_LANES + lane)
        for event in between
        if event.kind == "barrier"
        for lane in event.lanes
    }
    return all(access.actor in arrived for access in (*writes, *reads))


def _title(report: Report, variable: str, racing: list[_Access], has_barrier: bool) -> str:
    if len(racing) > 1:
        first = racing[0]
        second = next((each for each in racing if each.actor != first.actor), racing[1])
        one, other = (
            f"{access.thread}" + f" of block {access.block[0]}" * (first.block != second.block)
            for access in (first, second)
        )
        return (
            f"Thread {one} {_VERBS[first.kind]} {variable}[{first.index}], and thread {other}"
            f" {_VERBS[second.kind]} it. Nothing says which comes first"
        )
    if has_barrier:
        return f"A barrier puts these writes of {variable} before the reads"
    return f"Who writes and reads {variable} in {report.kernel}"


def _draw_boxes(axes: Any, variable: str, indices: list[int], accesses: list[_Access]) -> None:
    for column, index in enumerate(indices):
        own = [access for access in accesses if access.index == index]
        is_raced = any(access.is_racing for access in own)
        box = Rectangle(
            (column - 0.47, _BOXES - _HALF_BOX),
            0.94,
            2 * _HALF_BOX,
            facecolor="#FBE3D2" if is_raced else "#E3F1FB",
            edgecolor=style.RED if is_raced else style.BLUE,
            linewidth=2 if is_raced else 1,
        )
        axes.add_patch(box)
        label = style.plain(f"{_shortened(variable, 5)}[{index}]")
        _text(axes, column, _BOXES - 0.13, label, color=style.GREY)
        _text(axes, column, _BOXES + 0.14, _last_value(own), weight="bold")
    _text(axes, -0.95, _BOXES, "memory", color=style.GREY)


def _last_value(accesses: list[_Access]) -> str:
    """What an element was last seen to hold, or "?" where the trace does not tell."""
    last = [access for access in accesses if access.step == accesses[-1].step]
    # Of an atomic the trace has only the operand, and of lanes' stores it does not say which won.
    if last[0].kind == "atomic" or len({access.value for access in last}) > 1:
        return "?"
    value = last[0].value
    return value if len(value) <= _MOST_DIGITS else f"{float(value):.2g}"


def _shortened(name: str, most: int) -> str:
    return name if len(name) <= most else f"{name[: most - 1]}…"


def _draw_threads(
    axes: Any, indices: list[int], accesses: list[_Access], row: float, label: str
) -> None:
    """Draw a row of threads, with an arrow for each element that one writes or reads."""
    _text(axes, -0.95, row, label if accesses else "", color=style.GREY)
    actors = sorted({access.actor for access in accesses})
    columns = _columns_of(actors, indices)
    has_blocks = len({block for block, _ in actors}) > 1
    for actor, column in columns.items():
        block, thread = actor
        own = [access for access in accesses if access.actor == actor]
        is_racing = any(access.is_racing for access in own)
        look = {
            "boxstyle": "round,pad=0.3",
            "facecolor": "white",
            "edgecolor": style.RED if is_racing else style.GREY,
            "linewidth": 2 if is_racing else 1,
        }
        name = f"block {block[0]}\n" * has_blocks + f"thread {thread}"
        _text(
            axes,
            column,
            row,
            name if thread < 100 else name.replace("thread ", "thread\n"),
            bbox=look,
        )
        for index, is_raced in {(access.index, access.is_racing) for access in own}:
            _draw_arrow(axes, column, row, indices.index(index), is_raced)


def _columns_of(actors: list[Any], indices: list[int]) -> dict[Any, float]:
    """Put each thread in line with the element of its number if all can be, and else side by side."""
    threads = [thread for _, thread in actors]
    if len(set(threads)) == len(threads) and set(threads) <= set(indices):
        return {actor: indices.index(actor[1]) for actor in actors}
    first = max(0, len(indices) - len(actors)) / 2
    return {actor: first + position for position, actor in enumerate(actors)}


def _draw_arrow(axes: Any, column: float, row: float, box: int, is_racing: bool) -> None:
    side = 1 if row == _READERS else -1
    at_thread = (column, row - side * 0.2)
    at_box = (box, _BOXES + side * _HALF_BOX)
    start, end = (at_box, at_thread) if row == _READERS else (at_thread, at_box)
    look = {
        "arrowstyle": "-|>",
        "color": style.RED if is_racing else style.GREY,
        "linewidth": 2.5 if is_racing else 1,
    }
    axes.annotate("", end, start, arrowprops=look, zorder=3 if is_racing else 2)


def _draw_warp_edges(axes: Any, threads: list[int]) -> None:
    """Mark where one warp ends and the next begins, among columns that have a thread each."""
    for edge, (left, right) in enumerate(itertools.pairwise(t // WARP_LANES for t in threads)):
        if left != right:
            axes.axvline(edge + 0.5, color=style.GREY, linestyle=":", linewidth=1, zorder=0)
            _text(
                axes, edge + 0.5, _WRITERS - 0.45, f"warp {left}    warp {right}", color=style.GREY
            )
            axes.set_ylim(top=_WRITERS - 0.6)


def _draw_barrier(axes: Any, columns: int) -> None:
    row = _BOXES + _HALF_BOX + 0.35
    axes.plot([-0.47, columns - 0.53], [row, row], color=style.GREEN, linewidth=7, alpha=0.6)
    _text(axes, -0.95, row, "barrier", color=style.GREEN, weight="bold")


def _text(axes: Any, x: float, y: float, text: str, **look: Any) -> None:
    axes.text(x, y, text, ha="center", va="center", fontsize=10, zorder=4, **look)

"""Pictures of the bugs that one explains, each drawn from a recorded run."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.patches import Rectangle

from redlab.findings.trace import Event
from redlab.model.gpus import WARP_LANES
from redlab.studies.new_bugs import in_mlir, in_openmp, mlir_checks, openmp_checks
from redlab.studies.new_bugs.reproduction import Reproduction
from redlab.studies.shared.case import CaseOutcome
from redlab.studies.shared.recorded_steps import events_of
from redlab.views import style
from redlab.views.charts import Drawn

_FONT = 10
_WRONG = style.RED
_RIGHT = style.SKY


def picture_of(found: Reproduction) -> Drawn | None:
    """A bug's picture, if it has one and its kernel was run."""
    draw = _PICTURES.get(found.bug.name)
    outcome = found.sightings[-1].outcome if found.sightings else None
    return draw(outcome) if draw and outcome else None


def _canvas(title: str, height: float, across: tuple[float, float], rows: int) -> Any:
    """A figure whose rows are numbered from the top, and are one unit high."""
    figure, axes = style.new_figure(title, height, width=style.PICTURE_WIDTH)
    axes.set(xlim=across, ylim=(rows - 0.5, -0.5))
    axes.axis("off")
    return figure, axes


def _text(axes: Any, x: float, row: float, text: str, align: str = "center", **look: Any) -> None:
    axes.text(x, row, text, ha=align, va="center", fontsize=_FONT, **look)


def _box(
    axes: Any, left: float, width: float, row: float, text: str, fill: str, height: float = 0.8
) -> None:
    corner = (left, row - height / 2)
    axes.add_patch(Rectangle(corner, width, height, facecolor=fill, edgecolor="white"))
    _text(axes, left + width / 2, row, text)


def _arrow(
    axes: Any, start: tuple[float, float], end: tuple[float, float], colour: str = style.GREY
) -> None:
    look = {"arrowstyle": "->", "color": colour, "shrinkA": 1, "shrinkB": 1}
    axes.annotate("", end, start, arrowprops=look)


def _table(events: Iterable[Event]) -> pd.DataFrame:
    rows = [
        (event.kind, event.block[0], event.warp, lane, event.variable, place, value, event.width)
        for event in events
        for lane, place, value in zip(event.lanes, event.places, event.values, strict=False)
    ]
    columns = ["kind", "block", "warp", "lane", "variable", "place", "value", "bytes"]
    return pd.DataFrame(rows, columns=columns)


def _accesses(outcome: CaseOutcome, kind: str, space: str) -> list[Event]:
    return [e for e in events_of(outcome.report) if (e.kind, e.space) == (kind, space)]


def slot_zero(outcome: CaseOutcome) -> Drawn:
    """The accesses to slot 0, from the first round's total to the read that misses it."""
    total = int(outcome.wanted[0, 0])
    events = [
        event
        for event in events_of(outcome.report)
        if event.space == "shared" and event.places[0] == 0
    ]
    start = next(n for n, e in enumerate(events) if (e.kind, e.values[0]) == ("write", total))
    end = next(n for n, e in enumerate(events) if n > start and e.warp == 1)
    shown = events[start : end + 1]
    late = shown[-1].values[0]
    title = f"Warp 1 comes too late, and reads {late}, not {total}"
    figure, axes = _canvas(title, 0.3 * (len(shown) + 2), (0, 10), len(shown) + 2)
    for x, name in ((1.9, "warp 0"), (5, "slot 0"), (8.1, "warp 1")):
        _text(axes, x, 0, name, fontweight="bold")

    # The all-reduce's last barrier follows the write of the total.
    axes.plot([0, 4.3, float("nan"), 5.7, 10], [2] * 5, color=style.GREY, linestyle="--")
    _text(axes, 5, 2, "barrier", color=style.GREY)
    for step, event in enumerate(shown):
        row = step + 2 if step else 1
        is_total = event.values[0] == total
        fill = _RIGHT if is_total else _WRONG if event.kind == "read" else style.ORANGE
        _box(axes, 4.4, 1.2, row, str(event.values[0]), fill)
        what = "the total" if is_total else "its next sum" if event.kind == "write" else "that sum"
        side = 1 if event.warp else -1
        _text(axes, 5 + 1.6 * side, row, f"{event.kind}s {what}", "left" if side > 0 else "right")
        ends = [(5 + 1.5 * side, row), (5 + 0.65 * side, row)]
        source, target = ends if event.kind == "write" else ends[::-1]
        _arrow(axes, source, target)
    return figure, _table(shown)


def cluster(outcome: CaseOutcome) -> Drawn:
    """What the lanes of the first cluster hold after each shuffle."""
    lanes = range(0, WARP_LANES, mlir_checks.CLUSTER_STRIDE)
    (load,) = _accesses(outcome, "read", "global")
    (store,) = _accesses(outcome, "write", "global")
    shuffles = [event for event in events_of(outcome.report) if event.kind == "shuffle"]
    wanted = outcome.wanted[0, 0]
    title = f"The last shuffle turns the sum, {wanted}, into {store.values[0]}"
    figure, axes = _canvas(title, 0.42 * (len(shuffles) + 2), (-2.6, 3.5), len(shuffles) + 2)
    for column, lane in enumerate(lanes):
        _text(axes, column, 0.25, f"lane {lane}", fontweight="bold")
        _box(axes, column - 0.3, 0.6, 1, str(load.values[lane]), style.PALE, 0.5)
    _text(axes, -2.6, 1, "its item", "left")

    held = np.array(load.values)
    for step, shuffle in enumerate(shuffles):
        row = step + 2
        is_idle = shuffle.places == shuffle.lanes
        offset = mlir_checks.CLUSTER_STRIDE << step
        _text(axes, -2.6, row, f"xor {offset}: adds {'itself' if is_idle else 'a partner'}", "left")
        held = held + np.array(shuffle.values)  # which are what each lane received
        for column, lane in enumerate(lanes):
            fill = _WRONG if is_idle else _RIGHT if held[lane] == wanted else style.PALE
            _box(axes, column - 0.3, 0.6, row, str(held[lane]), fill, 0.5)
            source = (lanes.index(shuffle.places[lane]), row - 0.75)
            _arrow(axes, source, (column, row - 0.25), _WRONG if is_idle else style.GREY)
    return figure, _table([load, *shuffles, store])


def mixed_rows(outcome: CaseOutcome) -> Drawn:
    """Each row's sum, the block's one total, and what is stored for each row."""
    *sums, total = _accesses(outcome, "write", "shared")
    stores = _accesses(outcome, "write", "global")
    title = f"Each row should get its own sum, but both get {total.values[0]}"
    figure, axes = _canvas(title, 1.2, (0, 10), len(sums) + 1)
    for x, name in ((1.4, "one block"), (5, "gpu.all_reduce"), (8.6, "stored")):
        _text(axes, x, 0, name, fontweight="bold")
    middle = (len(sums) + 1) / 2
    _box(axes, 4.3, 1.4, middle, str(total.values[0]), style.ORANGE)
    for event in sums:  # a row has as many items as a warp has lanes
        row = event.warp + 1
        _box(axes, 0, 2.8, row, f"row {event.warp} sums to {event.values[0]}", _RIGHT)
        _arrow(axes, (2.8, row), (4.3, middle))
    for event in stores:
        row = event.places[0] + 1
        _box(axes, 7.2, 2.8, row, f"out[{event.places[0]}] = {event.values[0]}", _WRONG)
        _arrow(axes, (5.7, middle), (7.2, row))
    return figure, _table([*sums, total, *stores])


def lone_blocks(outcome: CaseOutcome) -> Drawn:
    """The first and last blocks' stores, which all go to one place."""
    stores = _accesses(outcome, "write", "global")
    title = f"The sum is {outcome.wanted[0]}, but the last store leaves {outcome.got[0]}"
    figure, axes = _canvas(title, 1.15, (-0.5, 4.5), 2)
    for column, event in zip((0, 1, 3, 4), (*stores[:2], *stores[-2:]), strict=True):
        text = f"block {event.block[0]}\nstores {event.values[0]}"
        is_last = event is stores[-1]
        _box(axes, column - 0.45, 0.9, -0.1, text, style.ORANGE if is_last else style.PALE)
        _arrow(axes, (column, 0.3), (2 + (column - 2) / 4, 0.95))
    _text(axes, 2, -0.1, "…")
    _box(axes, 1.3, 1.4, 1.2, f"out[0] = {outcome.got[0]}", _WRONG, 0.5)
    return figure, _table(stores)


def _record_writes(outcome: CaseOutcome) -> dict[int, list[Event]]:
    """Each team's writes to the teams' buffer."""
    writes: dict[int, list[Event]] = {}
    for event in _accesses(outcome, "write", "global"):
        if event.variable == openmp_checks.BUFFER:
            writes.setdefault(event.block[0], []).append(event)
    return writes


def misaligned_records(_: CaseOutcome) -> Drawn:
    """The pieces in which three teams write their records."""
    # Smaller teams write the same records, and are far quicker to trace.
    writes = _record_writes(openmp_checks.launch_record(threads=16, trace=True))
    events = [event for team in writes.values() for event in team]
    end = max(event.offsets[0] + event.width for event in events)
    misaligned = [event for event in events if event.offsets[0] % event.width]
    title = f"{len(misaligned)} of the teams' {len(events)} stores are misaligned"
    figure, axes = _canvas(title, 1.15, (-5.4, end + 0.2), 3)
    for row, label in enumerate(("record of", "stores (bytes)", "at offset")):
        _text(axes, -5.4, row, label, "left")
    for team, pieces in writes.items():
        first = min(event.offsets[0] for event in pieces)
        _box(axes, first, sum(event.width for event in pieces), 0, f"team {team}", style.PALE)
    for event in events:
        is_wrong = event in misaligned
        _box(
            axes, event.offsets[0], event.width, 1, str(event.width), _WRONG if is_wrong else _RIGHT
        )
        if event.width > 1:
            _text(axes, event.offsets[0], 2, str(event.offsets[0]), "left")
    return figure, _table(events)


def small_buffer(outcome: CaseOutcome) -> Drawn | None:
    """The room that the buffer has for each record, over the room that the teams take."""
    overrun = openmp_checks.overrun_in(outcome)
    if overrun is None or overrun.sites[0].block is None:
        return None
    last = overrun.sites[0].block[0]
    # No trace has room for all the teams, so the records' size comes from a run of two.
    writes = _record_writes(openmp_checks.launch_small_buffer(2, trace=True))
    first, second = (min(event.offsets[0] for event in writes[team]) for team in (0, 1))
    step = second - first
    buffer = writes[0][0].memories[0]
    assert buffer is not None
    records = openmp_checks.BUFFER_RECORDS
    room = buffer.size // records
    per_team = step // room

    title = f"Team {last} writes past the buffer's {buffer.size:,} bytes"
    figure, axes = _canvas(title, 1.45, (0, 5.5), 4)
    _text(axes, 0, 0.1, f"allocated: {records:,} records of {room} bytes", "left")
    _text(axes, 0, 2.1, f"written: {step} bytes a team", "left")
    for left, team in ((0, 0), (1, 1), (3.4, last - 1), (4.4, last)):
        is_outside = team * step >= buffer.size
        _box(axes, left, 1, 3, f"team {team}", _WRONG if is_outside else _RIGHT)
        for part in range(0 if is_outside else per_team):
            number = str(team * per_team + part)
            _box(axes, left + part / per_team, 1 / per_team, 1, number, style.PALE)
    for row in (1, 3):
        _text(axes, 2.7, row, "…")
    axes.plot([4.4, 4.4], [0.3, 3.5], color=style.GREY, linestyle="--")
    _text(axes, 4.5, 1, "the end", "left")
    return figure, _table(event for team in writes.values() for event in team)


_PICTURES: dict[str, Callable[[CaseOutcome], Drawn | None]] = {
    in_mlir.LOOP_RACE.name: slot_zero,
    in_mlir.CLUSTER_STRIDE.name: cluster,
    in_mlir.ROWS_MIXED.name: mixed_rows,
    in_mlir.BLOCKS_NOT_COMBINED.name: lone_blocks,
    in_openmp.MISALIGNED_RECORD.name: misaligned_records,
    in_openmp.SMALL_BUFFER.name: small_buffer,
}

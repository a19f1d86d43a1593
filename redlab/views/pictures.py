"""Pictures of a recorded run. Each returns its figure and the table behind it."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from redlab.errors import RedlabError
from redlab.findings import Report
from redlab.findings.trace import FINDING, MBARRIER, Event
from redlab.model.gpus import WARP_LANES
from redlab.views import style
from redlab.views.charts import Drawn
from redlab.views.shared_contents import elements
from redlab.views.style import legend_below, new_figure, number_text, plain

__all__ = ["timeline"]

_MARKS: dict[str, dict[str, Any]] = {
    "read": {"color": style.BLUE, "marker": "o"},
    "write": {"color": style.ORANGE, "marker": "s"},
    "atomic": {"color": style.GREEN, "marker": "D"},
    "read of never-written memory": {"color": style.RED, "marker": "X"},
    "out of bounds": {"color": style.RED, "marker": "P"},
    "mbarrier operation": {"color": style.PURPLE, "marker": "^"},
    "barrier": {"color": style.GREY, "marker": "|"},
}


def events_of(report: Report) -> tuple[Event, ...]:
    if report.trace is None:
        raise RedlabError("this report has no recorded run; pass trace=True")
    return report.trace.events


def _table(events: Sequence[Event]) -> pd.DataFrame:
    rows = [
        {**vars(event), "step": step, "lane": lane, "value": value, "place": place}
        for step, event in enumerate(events)
        for lane, value, place in zip(
            event.lanes, event.values, event.places or [None] * WARP_LANES, strict=False
        )
    ]
    return pd.DataFrame(rows)[
        ["step", "kind", "block", "warp", "lane", "variable", "place", "value", "line"]
    ]


def last_butterfly(report: Report) -> list[Event]:
    """The first warp's last run of shuffles, with the load before it and the store after it."""
    events = [event for event in events_of(report) if event.warp == 0 and event.kind != FINDING]
    end = max(index for index, event in enumerate(events) if event.kind == "shuffle")
    start = end
    while events[start - 1].kind == "shuffle":
        start -= 1
    store = next(event for event in events[end:] if event.kind == "write")
    load = next(event for event in reversed(events[:start]) if event.kind == "read")
    # A 64-bit value takes two shuffles a step, and a step with no partner at all moves nothing.
    steps = {
        event.places: event for event in events[start : end + 1] if event.places != event.lanes
    }
    return [load, *steps.values(), store]


def butterfly(events: Sequence[Event], title: str) -> Drawn:
    """Draw which lanes' inputs each lane has gathered after each shuffle."""
    load, *shuffles, store = events
    lanes = load.lanes
    is_wide = len(load.lanes) > 8
    figure, axes = new_figure(title, 1.3 + 0.72 * len(events))
    held = {lane: {lane} for lane in lanes}
    whole = len(_gathered(held, shuffles)[lanes[0]])

    def boxes(row: int, texts: dict[int, str]) -> None:
        for lane, text in texts.items():
            fill = style.SKY if len(held[lane]) == whole else style.PALE
            stores_a_part = row == len(events) - 1 and len(held[lane]) < whole
            if stores_a_part:
                fill = style.RED
            look = {"boxstyle": "round,pad=0.3", "facecolor": fill, "edgecolor": "none"}
            axes.text(
                lane, row, text, ha="center", va="center", fontsize=7 if is_wide else 10, bbox=look
            )

    boxes(0, _texts(load))
    for row, shuffle in enumerate(shuffles, start=1):
        for lane, source in zip(shuffle.lanes, shuffle.places, strict=True):
            axes.plot([lane, lane], [row - 1, row], color=style.PALE, zorder=0)
            if source != lane:
                axes.plot([source, lane], [row - 0.85, row - 0.15], color=style.BLUE, linewidth=1)
        held = _gathered(held, [shuffle])
        sets = {lane: "has " + ", ".join(map(str, sorted(held[lane]))) for lane in lanes}
        boxes(row, {lane: str(len(held[lane])) for lane in lanes} if is_wide else sets)
    boxes(len(events) - 1, _texts(store))

    offsets = [max(a ^ b for a, b in zip(s.lanes, s.places, strict=True)) for s in shuffles]
    steps = [f"xor {offset}" + (": inputs held" if is_wide else "") for offset in offsets]
    labels = [f"load {load.variable}", *steps, f"store {store.variable}"]
    axes.set_yticks(range(len(events)), [plain(label) for label in labels])
    axes.set(
        xticks=lanes, xlabel="lane", xlim=(-0.6, lanes[-1] + 0.6), ylim=(len(events) - 0.6, -0.4)
    )
    key = {
        style.PALE: "a part",
        style.SKY: "the whole",
        style.RED: "stores only a part",
    }
    if all(len(held[lane]) == whole for lane in store.lanes):
        del key[style.RED]
    legend_below(figure, [Patch(color=colour, label=label) for colour, label in key.items()])
    return figure, _table(events)


def _texts(event: Event) -> dict[int, str]:
    pairs = zip(event.lanes, event.values, strict=True)
    return {lane: number_text(value, event.value_bytes) for lane, value in pairs}


def _gathered(held: dict[int, set[int]], shuffles: Sequence[Event]) -> dict[int, set[int]]:
    for shuffle in shuffles:
        pairs = zip(shuffle.lanes, shuffle.places, strict=True)
        held = held | {lane: held[lane] | held.get(source, set()) for lane, source in pairs}
    return held


def _mark_of(event: Event, position: int = 0) -> str:
    """The kind of mark for one lane of an event, which is given by its position in `event.lanes`."""
    if event.via == MBARRIER:
        return "mbarrier operation"
    if event.lanes[position] in event.outside:
        return "out of bounds"
    is_undefined = event.kind == "read" and event.values[position] is None
    return "read of never-written memory" if is_undefined else event.kind


def _position_at(event: Event, variable: str, index: int) -> int | None:
    """The position in `event.lanes` of the first lane whose access covers an element."""
    for position, (memory, offset) in enumerate(zip(event.memories, event.offsets, strict=True)):
        if memory and memory.name == variable and index in elements(memory, offset, event.width):
            return position
    return None


def _legend(figure: Any, kinds: set[str]) -> None:
    legend_below(
        figure,
        [Line2D([], [], linestyle="", label=k, **look) for k, look in _MARKS.items() if k in kinds],
    )


def timeline(
    report: Report, variable: str, index: int, title: str, *, barriers: bool = False, most: int = 40
) -> Drawn:
    """Draw who touches one element, in the order of the run, and with what value."""
    events = [
        event
        for event in events_of(report)
        if _position_at(event, variable, index) is not None
        or (barriers and event.kind == "barrier")
    ][:most]
    actors = sorted({(event.block, event.warp) for event in events})
    figure, axes = new_figure(title, 1.3 + 0.45 * len(actors))
    kinds = set()
    for step, event in enumerate(events):
        row = actors.index((event.block, event.warp))
        position = _position_at(event, variable, index) or 0
        kind = _mark_of(event, position)
        kinds.add(kind)
        axes.plot(
            step, row, markersize=14 if kind == "barrier" else 8, markeredgewidth=2, **_MARKS[kind]
        )
        # The trace has only the first value of a vector.
        if kind != "out of bounds" and event.has_values and event.places[position] == index:
            axes.annotate(
                number_text(event.values[position], event.value_bytes),
                (step, row),
                (0, 8),
                textcoords="offset points",
                ha="center",
                fontsize=8,
            )
    axes.set_yticks(
        range(len(actors)), [f"block {block[0]}, warp {warp}" for block, warp in actors]
    )
    axes.set(ylim=(len(actors) - 0.5, -0.8), xticks=[])
    axes.set_xlabel(plain(f"accesses to {variable}[{index}], in the order that they ran"))
    axes.grid(axis="y", alpha=0.3)
    _legend(figure, kinds)
    return figure, _table(events)


def _word_of(event: Event) -> tuple[str, int]:
    """The variable that an event's first lane accesses, and the offset of the 8-byte word."""
    offset = event.places[0] * event.itemsize
    return event.variable, offset - offset % 8


def local_memory(
    report: Report, title: str, names: Mapping[tuple[str, int], str] | None = None
) -> Drawn:
    """Draw the first thread's accesses to its local memory.

    The picture is around its first read of unwritten bytes, or its first use of the dynamic stack.
    `names` labels and shades words, by variable and offset.
    """
    names = names or {}
    events = [
        event
        for event in events_of(report)
        if event.variable in ("frame", "the stack")
        and (event.block, event.warp, event.lanes[0]) == ((0, 0, 0), 0, 0)
    ]
    is_notable = [e.variable != "frame" or _mark_of(e) != e.kind for e in events]
    first = is_notable.index(True) if any(is_notable) else 0
    # Keep as many accesses as fit in the picture.
    if events[first].variable == "the stack":
        events = events[max(first - 1, 0) : first + 44]  # those that follow its first use
    else:
        events = events[: first + 12][-120:]  # those that lead to the read
    # Only the words that are touched get a row, since a frame is mostly unused arrays.
    words = sorted(set(map(_word_of, events)) | names.keys())
    figure, axes = new_figure(title, 1.3 + 0.125 * len(words))
    kinds = set()
    for step, event in enumerate(events):
        kind = _mark_of(event)
        kinds.add(kind)
        row = words.index(_word_of(event))
        axes.plot(step, row, markersize=5 if kind == event.kind else 9, **_MARKS[kind])
    labels = [plain(names.get(word, f"{word[0]} + {word[1]}")) for word in words]
    axes.set_yticks(range(len(words)), labels, fontsize=7)
    for row in map(words.index, names):
        axes.axhspan(row - 0.5, row + 0.5, color=style.SKY, alpha=0.25, linewidth=0, zorder=0)
    axes.set(ylim=(len(words) - 0.3, -0.7), ylabel="local memory (byte offset)")
    axes.set_xlabel("thread 0's local accesses, in the order that they ran")
    axes.grid(axis="y", alpha=0.2)
    _legend(figure, kinds)
    return figure, _table([dataclasses.replace(e, lanes=e.lanes[:1]) for e in events])

"""What there is to show of one step of a recorded run, in words and cells."""

import functools
import math
import os
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from redlab._support.terminal import printable_line
from redlab.findings.render import place_text, plural
from redlab.findings.trace import (
    BULK_COPY,
    COPY,
    FINDING,
    MATRIX,
    MBARRIER,
    Event,
    Mark,
    Memory,
    Trace,
)
from redlab.model.gpus import WARP_LANES
from redlab.views.digits import number_text
from redlab.views.shared_contents import (
    UNDEFINED,
    UNRECORDED,
    BlockArray,
    SharedContents,
    elements,
    shared_accesses,
)

OUTSIDE = "out of bounds"
SYMBOLS = {
    UNDEFINED: "? is undefined, or in dispute",
    UNRECORDED: "… is written, but its value is not recorded",
    OUTSIDE: "A lane that is out of bounds reads or writes nothing",
}
# Our own device functions, which are no more the user's than Numba's are
_LIBRARY = os.path.join(os.path.dirname(os.path.dirname(__file__)), "kernels", "")


@dataclass(frozen=True)
class Panel:
    """Numbered cells: the lanes of a warp, or the elements of an array."""

    title: str
    length: int
    texts: dict[int, str]  # of the lanes that take part, or the elements that have been written
    touched: set[int]
    marked: set[int]
    labels: dict[int, str]  # where a cell's number does not say enough
    memory: Memory | None = None

    def label(self, index: int) -> str:
        if self.memory is None:
            return self.labels.get(index, str(index))
        name = _name_at(self.memory.element, self.memory.start + index * self.memory.itemsize)
        return name.removeprefix(self.memory.name)


@functools.lru_cache(maxsize=1 << 14)  # most steps name the elements that their neighbours do
def _name_at(element: Callable[[int], str], address: int) -> str:
    return element(address)


@dataclass(frozen=True)
class Step:
    title: str
    lines: list[str]  # of source
    findings: list[str]
    panels: list[Panel]
    remarks: list[str]


class RecordedSteps:
    """The steps of a trace, counted from 0."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self._shared = SharedContents(trace.events)
        # The steps that have a finding, in the order of the findings
        self.stops = list(dict.fromkeys(mark.event for mark in trace.marks))
        self.opening = self.stops[0] if self.stops else 0
        self.next_in_warp: dict[int, int] = {}
        latest: dict[object, int] = {}
        for step, event in enumerate(trace.events):
            if (event.block, event.warp) in latest:
                self.next_in_warp[latest[event.block, event.warp]] = step
            latest[event.block, event.warp] = step

    def __len__(self) -> int:
        return len(self.trace.events)

    def is_late(self, step: int) -> bool:
        """Whether it only stands for a finding that came after the recording was full."""
        return step >= len(self) - self.trace.late

    def marks_at(self, step: int) -> list[Mark]:
        return [mark for mark in self.trace.marks if mark.event == step]

    def describe(self, step: int) -> Step:
        event = self.trace.events[step]
        marks = self.marks_at(step)
        marked = {lane for mark in marks for lane in mark.lanes}
        who = f"block {event.block}, warp {event.warp}"
        title = f"Step {step + 1} of {len(self)}: {_action(event)} by {who}"
        findings = [printable_line(_finding_line(mark)) for mark in marks]
        panels = [_lanes(event, marked)]
        remarks = []
        if self.is_late(step):
            remarks.append("This came after the last recorded step, so shared memory is not known.")
        else:
            panels += _arrays(event, self._shared.after(step), marked)
        lines = [*map(printable_line, _source_lines(event, bool(marks)))]
        return Step(title, lines, findings, panels, remarks)


def _finding_line(mark: Mark) -> str:
    finding = mark.finding
    here = f". Here: {mark.note}" if mark.note else ""
    return f"{finding.severity}[{finding.kind}]: {finding.message}{here}"


def _action(event: Event) -> str:
    if event.kind == FINDING:
        return f"the instruction {event.instruction}"
    if event.via == MBARRIER:
        return f"{event.instruction} on {event.variable}"
    names = ", ".join(dict.fromkeys(f"{m.space} {m.name}" for m in event.memories if m))
    how = {COPY: " for an asynchronous copy", BULK_COPY: " for a bulk copy"}.get(event.via, "")
    how = f" for {event.instruction.partition('.')[0]}" if event.via == MATRIX else how
    return printable_line(f"{event.kind} of {names}{how}" if names else event.kind)


def _source_lines(event: Event, is_marked: bool) -> list[str]:
    """The user's innermost line and its callers. A finding's own line is always among them."""
    chain = [(event.file, event.line, event.source), *event.callers]
    users = [line for line in chain if not line[0].startswith(_LIBRARY)] or chain
    first, *callers = (f"{place_text(file, line)}   {text}" for file, line, text in users)
    lines = [first, *(f"called from {caller}" for caller in callers)]
    if is_marked and users[0] != chain[0]:
        lines.insert(1, f"which runs {place_text(event.file, event.line)}   {event.source}")
    return lines


def _lanes(event: Event, marked: set[int]) -> Panel:
    def text(lane: int, value: Any) -> str:
        if lane in event.outside:
            return OUTSIDE
        if not event.has_values:
            return "wait" if event.kind.endswith("barrier") else "here"
        more = ", …" if event.width > event.value_bytes else ""
        return number_text(value, event.value_bytes) + more

    labels = {}
    if event.kind == "shuffle":
        labels = {n: f"{n} ← {source}" for n, source in zip(event.lanes, event.places, strict=True)}
    has_one_array = len(set(event.memories)) == 1
    ranks = event.ranks or (None,) * len(event.lanes)
    for lane, memory, offset, rank in zip(
        event.lanes, event.memories, event.offsets, ranks, strict=False
    ):
        if memory:
            name = _name_at(memory.element, memory.start + offset)
            name = name.removeprefix(memory.name) if has_one_array else name
            labels[lane] = f"{lane}: {name}" + ("" if rank is None else f" of rank {rank}")
    texts = dict(zip(event.lanes, map(text, event.lanes, event.values), strict=True))
    return Panel(_lanes_title(event), WARP_LANES, texts, set(event.lanes), marked, labels)


def _lanes_title(event: Event) -> str:
    if event.via == BULK_COPY:
        title = f"pieces of the copy, of {event.width} bytes each (they are not lanes)"
    else:
        title = f"lanes of warp {event.warp}"
    if not event.has_values:
        return title
    if not event.memories:
        return f"{title}: what each receives"
    what = {"read": "what each reads", "write": "what each writes", "atomic": "each one's operand"}
    title += f": {what[event.kind]}"
    if any(memory and memory.itemsize != event.value_bytes for memory in event.memories):
        title += f", taken as a word of {plural(event.value_bytes, 'byte')}"
    elif event.instruction.startswith(("ldmatrix", "stmatrix")) and event.value_bytes == 4:
        title += ", as the bits of a word"
    if event.width > event.value_bytes:
        title += f" (the first of {event.width // event.value_bytes} values)"
    return title + (", now that the copy lands" if event.via in (COPY, BULK_COPY) else "")


def _arrays(
    event: Event, contents: dict[BlockArray, dict[int, str]], marked_lanes: set[int]
) -> list[Panel]:
    panels = []
    for (block, memory), texts in contents.items():
        touched = set[int]()
        marked = set[int]()
        for lane, (owner, other), offset, _ in shared_accesses(event):
            if (owner, other.start) == (block, memory.start):
                covered = elements(memory, offset, event.width)
                touched.update(covered)
                if lane in marked_lanes:
                    marked.update(covered)
        whose = "" if block == event.block else f" of another block, {block}"
        length = math.ceil(memory.size / memory.itemsize)
        title = printable_line(f"shared {memory.name}{whose}")
        panels.append(Panel(title, length, texts, touched, marked, {}, memory))
    return panels


def memory_text(step: Step) -> str:
    """All of a step's shared memory as text, with the elements that a picture has no room for."""
    parts = []
    for panel in step.panels[1:]:
        cells = (f"{panel.label(index)} = {text}" for index, text in sorted(panel.texts.items()))
        parts.append(f"{panel.title}\n{';  '.join(cells) or 'never written'}")
    return "\n\n".join(parts)

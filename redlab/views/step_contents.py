"""What there is to show of one step of a recorded run, in words and cells."""

import math
import os
from dataclasses import dataclass
from typing import Any

from redlab._support.terminal import printable_line
from redlab.findings import Report
from redlab.findings.render import place_text, plural
from redlab.findings.trace import BULK_COPY, COPY, FINDING, MATRIX, MBARRIER, Event, Mark, Memory
from redlab.model.gpus import WARP_LANES
from redlab.views.pictures import events_of
from redlab.views.shared_contents import UNRECORDED, elements, shared_accesses, shared_contents
from redlab.views.style import number_text

OUTSIDE = "out of bounds"
SYMBOLS = {
    "?": "? is undefined, or in dispute",
    "…": "… is written, but its value is not recorded",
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
        name = self.memory.element(self.memory.start + index * self.memory.itemsize)
        return name.removeprefix(self.memory.name)


@dataclass(frozen=True)
class Step:
    title: str
    lines: list[str]  # of source
    findings: list[str]
    panels: list[Panel]
    remarks: list[str]


def marks_at(report: Report, step: int) -> list[Mark]:
    return [mark for mark in report.trace.marks if mark.event == step] if report.trace else []


def describe_step(report: Report, step: int) -> Step:
    events = events_of(report)
    marks = marks_at(report, step)
    event = events[step]
    marked = {lane for mark in marks for lane in mark.lanes}
    title = f"Step {step + 1} of {len(events)}: {_action(event)} by block {event.block}, warp {event.warp}"
    findings = [
        f"{m.finding.severity}[{m.finding.kind}]: {m.finding.message}. Here: {m.note}"
        for m in marks
    ]
    panels = [_lanes(event, marked)]
    remarks = []
    is_late = report.trace and step >= len(events) - report.trace.late
    if is_late:
        remarks.append("This came after the last recorded step, so shared memory is not known.")
    else:
        panels += _arrays(events[: step + 1], marked)
    lines = _source_lines(event, bool(marks))
    return Step(
        title, [*map(printable_line, lines)], [*map(printable_line, findings)], panels, remarks
    )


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
            name = memory.element(memory.start + offset)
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


def _arrays(events: tuple[Event, ...], marked_lanes: set[int]) -> list[Panel]:
    event = events[-1]
    panels = []
    for (block, memory), cells in shared_contents(events).items():
        touched = set[int]()
        marked = set[int]()
        for lane, (owner, other), offset, _ in shared_accesses(event):
            if (owner, other.start) == (block, memory.start):
                covered = elements(memory, offset, event.width)
                touched.update(covered)
                if lane in marked_lanes:
                    marked.update(covered)
        texts = {index: _cell_text(content, memory) for index, content in cells.items()}
        whose = "" if block == event.block else f" of another block, {block}"
        length = math.ceil(memory.size / memory.itemsize)
        title = printable_line(f"shared {memory.name}{whose}")
        panels.append(Panel(title, length, texts, touched, marked, {}, memory))
    return panels


def _cell_text(content: Any, memory: Memory) -> str:
    if content is UNRECORDED:
        return "…"
    return "mbarrier" if content == MBARRIER else number_text(content, memory.itemsize)


def step_text(step: Step) -> str:
    """A whole step as text, including the cells for which the picture has no room."""
    lines = [step.title, *step.lines, *step.findings, *step.remarks]
    for panel in step.panels:
        cells = (f"{panel.label(index)} = {text}" for index, text in sorted(panel.texts.items()))
        lines += ["", panel.title, ";  ".join(cells) or "never written"]
    return "\n".join(lines)

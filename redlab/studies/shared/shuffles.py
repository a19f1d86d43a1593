"""Follow values through a warp's recorded shuffles."""

from collections.abc import Sequence

from redlab.findings.trace import Event


def shuffle_steps(events: Sequence[Event]) -> list[Event]:
    """The shuffles that move something. The two halves of a 64-bit value count as one."""
    steps: list[Event] = []
    for event in events:
        moves = event.kind == "shuffle" and event.places != event.lanes
        if moves and not (steps and steps[-1].places == event.places):
            steps.append(event)
    return steps


def gathered(steps: Sequence[Event]) -> list[dict[int, set[int]]]:
    """Whose inputs have reached each lane: at the start, and after each step."""
    held = [{lane: {lane} for step in steps for lane in step.lanes}]
    for step in steps:
        before = held[-1]
        pairs = zip(step.lanes, step.places, strict=True)
        received = {lane: before[lane] | before.get(source, set()) for lane, source in pairs}
        held.append(before | received)
    return held

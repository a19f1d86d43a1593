"""Draw a run's steps ahead of time, and pack as many of them as a page has room for."""

import base64
import heapq
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from redlab.findings.render import plural, runs_of
from redlab.views import snapshot
from redlab.views.step_contents import RecordedSteps

MOST_STEPS = 2000  # of one run
_MENU_STEPS = 6000  # that the runs of one menu share
_BYTES_A_STEP = 250  # on average, once packed
_NEIGHBOURS = 8  # on each side of a finding's step: of the whole run, and of that step's warp


@dataclass(frozen=True)
class PackedRun:
    """One entry of an exported explorer's menu."""

    name: str
    about: str  # HTML, for below the picture
    data: str  # for static/explorer.js: JSON, deflated, in base64


def share_of_steps(runs: int) -> int:
    """How many steps each of a menu's runs may keep."""
    return min(MOST_STEPS, _MENU_STEPS // runs)


def pack_message(name: str, about: str) -> PackedRun:
    """An entry that has no steps, such as a launch that failed."""
    return PackedRun(name, about, _packed({"about": about, "pieces": [], "steps": [], "stops": []}))


def pack_run(name: str, steps: RecordedSteps, about: str, most_steps: int) -> PackedRun:
    """Pack each finding's steps and their neighbours, and then the nearest of the others."""
    needed = _needed(steps)
    others = _nearest(steps, needed, most_steps - len(needed))
    pictures = {
        step: snapshot.draw(steps.describe(step), with_all_memory=step in steps.stops)
        for step in sorted([*needed, *others])
    }
    while True:
        kept = sorted([*needed, *others])
        whole = _omissions(steps, kept) + about
        data = _packed({"about": whole, **_tables(steps, {step: pictures[step] for step in kept})})
        if len(data) <= most_steps * _BYTES_A_STEP or not others:
            return PackedRun(name, whole, data)
        others = others[: len(others) * 2 // 3]


def _needed(steps: RecordedSteps) -> set[int]:
    needed = set[int]()
    previous_in_warp = {later: step for step, later in steps.next_in_warp.items()}
    for stop in steps.stops or [steps.opening]:
        needed.update(range(max(stop - _NEIGHBOURS, 0), min(stop + _NEIGHBOURS + 1, len(steps))))
        for links in (steps.next_in_warp, previous_in_warp):
            step = stop
            for _ in range(_NEIGHBOURS if steps else 0):
                step = links.get(step, step)
                needed.add(step)
    return needed


def _nearest(steps: RecordedSteps, taken: set[int], count: int) -> list[int]:
    """The steps that lie nearest to a finding or to the start of the run, the nearest first."""
    # What comes before a finding that came after the recording was full does not lead up to it.
    centres = [0, *(stop for stop in steps.stops if not steps.is_late(stop))]
    free = (step for step in range(len(steps)) if step not in taken)
    return heapq.nsmallest(count, free, key=lambda step: min(abs(step - c) for c in centres))


def _tables(steps: RecordedSteps, pictures: dict[int, list[str]]) -> dict[str, object]:
    """Each piece once, and each step as the numbers of its pieces. Steps count from 1 here."""
    numbers: dict[str, int] = {}
    rows = [
        {
            "number": step + 1,
            "pieces": [numbers.setdefault(piece, len(numbers)) for piece in pieces],
            "nextInWarp": steps.next_in_warp[step] + 1 if step in steps.next_in_warp else None,
        }
        for step, pieces in pictures.items()
    ]
    return {"pieces": list(numbers), "steps": rows, "stops": [stop + 1 for stop in steps.stops]}


def _packed(content: dict[str, object]) -> str:
    text = json.dumps(content, separators=(",", ":"))
    return base64.b64encode(zlib.compress(text.encode())).decode()


def _omissions(steps: RecordedSteps, kept: Sequence[int]) -> str:
    if len(kept) == len(steps):
        return ""
    ranges = runs_of(step + 1 for step in kept)
    listed = ", ".join(ranges[:8]) + ", ..." * (len(ranges) > 8)
    around = ", with those around each finding" if steps.stops else ""
    return (
        f'<div class="step-remark">To stay small, this page leaves out'
        f" {plural(len(steps) - len(kept), 'step')}. It keeps {len(kept):,}{around}: {listed}.</div>"
    )

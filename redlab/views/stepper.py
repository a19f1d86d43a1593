"""The explorer as HTML that needs no kernel, no server and no network."""

import functools
from collections.abc import Sequence
from pathlib import Path

from redlab.findings import Finding, Report
from redlab.findings.causes import cause_key
from redlab.findings.render import escape, plural
from redlab.findings.report import summary_html
from redlab.findings.trace import Trace
from redlab.views import snapshot
from redlab.views.packed_runs import PackedRun

# The last two keep MathJax from reading a source line's dollar signs as mathematics.
CLASSES = "redlab-explorer tex2jax_ignore mathjax_ignore"
# In a notebook that is not trusted, JupyterLab drops this attribute unless it has a value.
_HIDDEN = 'hidden="hidden"'

# The label of each button, with the name and the key that static/explorer.js knows it by
_MOVES = {
    "Back": ("back", "←"),
    "Next": ("next", "→"),
    "Next in this warp": ("warp", "W"),
    "Go to finding": ("finding", "F"),
}


def stepper_html(
    runs: Sequence[PackedRun],
    shown: PackedRun,
    step: int,
    picture: str,
    *,
    element_id: str = "",
    remark: str = "",
) -> str:
    """An explorer with a menu of `runs`, which opens at this `step` of the one that is `shown`.

    `picture` is that step's, and is all that a browser without scripts shows.
    """
    options = "".join(
        f'<option data-run="{run.data}"{" selected" * (run is shown)}>{escape(run.name)}</option>'
        for run in runs
    )
    menu = f'<select aria-label="Run" autocomplete="off"{" hidden" * (len(runs) == 1)}>'
    buttons = "".join(
        f'<button data-move="{move}">{label}<kbd aria-hidden="true">{key}</kbd></button>'
        for label, (move, key) in _MOVES.items()
    )
    name = f"<b>{escape(shown.name)}.</b> " if len(runs) > 1 else ""
    still = "Stepping needs scripts, which are off here." if picture else ""
    identity = f' id="{escape(element_id)}"' if element_id else ""
    footer = f'<div class="step-remark">{escape(remark)}</div>' if remark else ""
    return (
        f"<style>{snapshot.style_sheet()}</style>"
        f'<div class="{CLASSES}"{identity} data-opening="{step + 1}" role="group" aria-label="Explorer">'
        f'<div class="step-remark" data-part="still">{name}{still}</div>'
        f'<div class="step-controls" data-part="controls" {_HIDDEN}>{menu}{options}</select>'
        f'{buttons}<input type="range" min="1" aria-label="Step"></div>'
        f'<div class="step-remark" data-part="gap" {_HIDDEN}></div>'
        f'<div data-part="picture">{picture}</div>'
        f'<div class="step-about" data-part="about">{shown.about}</div>'
        f"{footer}</div><script>{_script()}</script>"
    )


@functools.cache
def _script() -> str:
    return (Path(__file__).parent / "static" / "explorer.js").read_text()


def steps_of(finding: Finding, trace: Trace) -> list[int]:
    """The steps at which a trace shows a finding's cause."""
    cause = cause_key(finding)
    return sorted({mark.event for mark in trace.marks if cause_key(mark.finding) == cause})


def limits_html(trace: Trace) -> str:
    """Say so if a trace has no steps, or not all of them."""
    if trace.dropped:
        words = f"The recording is full, and lacks {plural(trace.dropped, 'later step')}."
        return f'<div class="step-remark">{words}</div>'
    return "" if trace.events else "<p>The run made no memory access, shuffle or barrier.</p>"


def findings_html(report: Report, trace: Trace) -> str:
    """A report's verdict, and its findings with the steps that show each."""
    parts = [limits_html(trace), summary_html(report)]
    for finding in report.findings:
        steps = [f'<span data-step="{n + 1}">{n + 1}</span>' for n in steps_of(finding, trace)]
        place = f"At step{'s' * (len(steps) > 1)} {' and '.join(steps)}"
        if not steps:
            schedule = f" ({finding.schedule})" if finding.schedule else ""
            place = escape(f"Not in the recorded run{schedule}")
        parts.append(f"<div>{place}:</div>{finding._repr_html_()}")
    return "".join(parts)

"""The further bugs on a notebook's page: their table, and a section for each."""

import os
import re
from collections.abc import Iterable, Mapping
from html import escape
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython.display import display

from redlab.compilers.builds import Build
from redlab.studies.new_bugs import catalogue
from redlab.studies.new_bugs.bug import Bug
from redlab.studies.new_bugs.bug_pictures import picture_of
from redlab.studies.new_bugs.reproduction import Reproduction
from redlab.views import charts, page, style
from redlab.views.tables import csv_metadata

__all__ = ["show_bug", "show_bug_table", "show_your_compiler"]

_VERBATIM = 'class="tex2jax_ignore mathjax_ignore"'
_CELL = 'style="text-align:left"'
_TINTS = {"+": f"{style.GREEN}38", "-": f"{style.RED}38"}


def show_bug_table(bugs: Mapping[str, Reproduction]) -> None:
    """Show a row for each bug, linked to the notebook's heading of the bug's title.

    `redlab report` saves each version's answer for each bug as the CSV file `versions`.
    """
    head = _row(("Bug", "In", "Versions", "Confidence", "Remedy"), "th")
    rows = "".join(_row(_cells_of(found)) for found in bugs.values())
    table = f"<table><thead>{head}</thead><tbody>{rows}</tbody></table>"
    text = "\n".join(f"{found.bug.title}: {_remedy_of(found)}" for found in bugs.values())
    about = csv_metadata(catalogue.versions_table(), "versions")
    _show(f'<div style="overflow-x:auto">{table}</div>', text, about)


def show_bug(found: Reproduction) -> None:
    """Show a bug's cause, its picture if it has one, its workaround, and folded details."""
    bug = found.bug
    link = f' <a href="{href_of(found.reproducer)}">Reproducer</a>' if found.reproducer else ""
    _show(f"<p>{_prose(bug.cause)}{link}</p>", bug.cause)
    if drawn := picture_of(found):
        page.chart(drawn, bug.name)
    if found.swept is not None:
        _show_sizes(found.swept)
    lines = _remedy_lines(found)
    paragraphs = "".join(f"<p><b>{label}:</b> {_prose(line)}</p>" for label, line in lines.items())
    text = "\n".join(f"{label}: {line}" for label, line in lines.items())
    _show(paragraphs + _details(found), text)


def show_your_compiler(build: Build | None) -> None:
    """Compile each bug's input with a build, and show which bugs it has. None shows nothing."""
    if build is None:
        return
    page.heading("Your compiler")
    answers = catalogue.answers_table(build)
    counts = answers.answer.value_counts()
    page.headline(
        f"The compiler given, {build.version}, has {counts.get(catalogue.HAS, 0)} of the bugs;"
        f" {counts.get(catalogue.UNTESTED, 0)} could not be tested"
    )
    page.table(answers, "your_compiler")


def anchor_of(bug: Bug) -> str:
    """The link to a bug's heading, as JupyterLab spells it."""
    return "#" + bug.title.replace(" ", "-")


def href_of(path: Path) -> str:
    """A link from the page to a file. Only a relative one works in JupyterLab and in a report."""
    return quote(Path(os.path.relpath(path, page.output_folder())).as_posix())


def _cells_of(found: Reproduction) -> tuple[str, ...]:
    bug = found.bug
    link = f'<a href="{anchor_of(bug)}">{escape(bug.title)}</a>'
    return link, bug.part, catalogue.releases_text(bug), bug.confidence, _remedy_of(found)


def _row(cells: Iterable[str], tag: str = "td") -> str:
    return "<tr>" + "".join(f"<{tag} {_CELL}>{cell}</{tag}>" for cell in cells) + "</tr>"


def _remedy_of(found: Reproduction) -> str:
    if found.workaround_run is None:
        remedy = "workaround, not run here"
    else:
        remedy = "workaround" if found.is_worked_around else "none: the workaround fails"
    return remedy + (f"; fixed by PR {found.bug.fixed_by}" if found.bug.fixed_by else "")


def _remedy_lines(found: Reproduction) -> dict[str, str]:
    """Labelled sentences on the workaround, on what could not be run, and on upstream's fix."""
    bug = found.bug
    if found.workaround_run is None:
        label = "Workaround, not confirmed here"
    else:
        label = f"Workaround, {'confirmed' if found.is_worked_around else 'refuted'} by a run"
    lines = {label: bug.workaround.advice}
    if found.missing:
        what = "No OpenMP kernel was run" if found.sightings else "The bug was not reproduced"
        lines["On this machine"] = f"{what}, because {found.missing}."
    if bug.fixed_by:
        lines["Upstream"] = catalogue.upstream_text(bug)
    return lines


def _show_sizes(swept: pd.DataFrame) -> None:
    wrong = (~swept.correct.astype(bool)).sum()
    finding = f"The sum is wrong at {wrong} of {len(swept)} block sizes"
    if 0 < wrong < len(swept):
        page.chart(charts.shape_map({"ROCDL": swept}, finding), "rocdl_sizes")
    else:  # a strip of one colour would say no more
        page.say(f"{finding}.")


def _details(found: Reproduction) -> str:
    bug = found.bug
    parts = [f"<p><b>The input</b></p><pre>{escape(bug.path.read_text())}</pre>"]
    if bug.runtime_input:
        program = bug.path.with_name(bug.runtime_input).read_text()
        parts.append(f"<p><b>An OpenMP program that meets it</b></p><pre>{escape(program)}</pre>")
    if found.sightings:
        parts.append("<p><b>What it gives</b></p>")
    for sighting in found.sightings:
        outcome = sighting.outcome
        parts.append(outcome._repr_html_() if outcome else f"<pre>{escape(sighting.seen)}</pre>")
    diff = "".join(map(_diff_line, bug.workaround_diff()))
    parts.append(f"<p><b>The workaround</b></p><pre>{diff}</pre>")
    facts = (f"<b>{label}:</b> {_prose(fact)}" for label, fact in catalogue.facts(bug).items())
    parts.append(f"<p>{'<br>'.join(facts)}</p>")
    look = f'style="color:{style.QUIET_TEXT};cursor:pointer"'
    summary = f"<summary {look}>The input, its diagnosis, and the workaround as a diff</summary>"
    return f"<details>{summary}{''.join(parts)}</details>"


def _diff_line(line: str) -> str:
    tint = _TINTS.get(line[:1], "none")
    return f'<span style="background:{tint}">{escape(line)}</span>\n'


def _prose(text: str) -> str:
    """HTML for a text in which backticks mark code."""
    return re.sub(r"`([^`]*)`", r"<code>\1</code>", escape(text))


def _show(html: str, text: str, about: dict[str, Any] | None = None) -> None:
    data = {"text/html": f"<div {_VERBATIM}>{html}</div>", "text/plain": text}
    display(data, metadata={page.METADATA_KEY: about} if about else {}, raw=True)

"""The page of `redlab check --html` and `redlab run --html`. It loads no Jupyter or Matplotlib."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import jinja2
from markupsafe import Markup

from redlab._support.terminal import printable
from redlab._support.version import VERSION
from redlab.batch.folder import GENERATOR
from redlab.findings import Finding, Report
from redlab.findings.causes import Causes, cause_key
from redlab.findings.render import box, escape
from redlab.findings.report import launch_text, summary, summary_html
from redlab.findings.trace import Trace
from redlab.runtime.recording import MOST_LAUNCHES, Recorder
from redlab.views import snapshot
from redlab.views.packed_runs import PackedRun, pack_run, share_of_steps
from redlab.views.step_contents import RecordedSteps
from redlab.views.stepper import limits_html, stepper_html, steps_of

_MOST_ROWS = 200  # of the table of launches


@dataclass(frozen=True)
class Ending:
    """How a command ended."""

    verdict: str  # "clean", "error", or why it is neither
    words: Sequence[str]  # what it told the terminal


@dataclass(frozen=True)
class _Section:
    """A launch that can be stepped through."""

    number: int  # among the launches, from 1
    report: Report
    summary: Markup
    explorer: Markup
    failure: str


@dataclass(frozen=True)
class _Link:
    """Where an explorer shows a cause."""

    launch: int
    run: int  # its place in that explorer's menu
    steps: list[int]


def launch_page(
    subject: str, command: str, ending: Ending, reports: Sequence[Report], recorder: Recorder
) -> str:
    """The verdict, each cause once, and an explorer for each launch that was recorded."""
    launches = [report for report in reports if report.is_launch]
    links: dict[Hashable, _Link] = {}
    sections = [
        _section(number, report, recorder, links)
        for number, report in enumerate(launches, start=1)
        if report._recording
    ]
    sections.sort(key=lambda section: (not section.report.kinds, not section.report.findings))
    accepted = Causes(replace(report, findings=report.ignored) for report in reports)
    rows = _rows(launches)
    colour = ending.verdict if ending.verdict in ("clean", "error") else "incomplete"
    words = "".join(f"<div>{escape(line)}</div>" for w in ending.words for line in w.splitlines())
    page = _template().render(
        subject=subject,
        command=command,
        verdict=ending.verdict,
        last_words=Markup(box(colour, words)),
        causes=[
            (cause, Markup(cause.finding._repr_html_()), links.get(cause_key(cause.finding)))
            for cause in Causes(reports)
        ],
        accepted=[Markup(cause.finding._repr_html_()) for cause in accepted],
        why_no_step=_why_no_step,
        is_summed_up=len(launches) == 1 and summary(launches[0]) in ending.words,
        launch_count=len(launches),
        rows=rows[:_MOST_ROWS],
        unlisted=sum(count for _, count, _, _ in rows[_MOST_ROWS:]),
        sections=sections,
        most=MOST_LAUNCHES,
        version=VERSION,
    )
    return printable(page)


def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).parent / "templates")
    environment = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True)
    environment.globals["generator"] = Markup(GENERATOR)
    return environment.get_template("launches.html")


def _section(
    number: int, report: Report, recorder: Recorder, links: dict[Hashable, _Link]
) -> _Section:
    """Draw one launch, and add to `links` the causes that it is the first to show."""
    recording = recorder.read(report)
    runs: list[PackedRun] = []
    opening = 0
    picture = ""
    for name, whole in recording.traces.items():
        trace = _marked_for(report, whole)
        steps = RecordedSteps(trace)
        for finding in report.findings:
            if found := steps_of(finding, trace):
                link = _Link(number, len(runs), [step + 1 for step in found])
                links.setdefault(cause_key(finding), link)
        if steps and not runs:
            opening = steps.opening
            picture = "".join(snapshot.draw(steps.describe(opening)))
        share = share_of_steps(len(recording.traces))
        runs.append(pack_run(name, steps, limits_html(trace), share))
    explorer = ""
    if runs:
        explorer = stepper_html(runs, runs[0], opening, picture, element_id=f"steps-{number}")
    verdict = Markup(summary_html(report))
    return _Section(number, report, verdict, Markup(explorer), recording.failure)


def _marked_for(report: Report, trace: Trace) -> Trace:
    """A trace without the marks of findings that a baseline has accepted since."""
    causes = set(map(cause_key, report.findings))
    return replace(trace, marks=tuple(m for m in trace.marks if cause_key(m.finding) in causes))


def _why_no_step(finding: Finding) -> str:
    if finding.is_about_host:
        return "It lies in the order of the host's calls, so no step of one launch shows it."
    return "No step on this page shows it."


def _rows(launches: Sequence[Report]) -> list[tuple[int, int, str, str]]:
    """The first number, count, description and outcome of each set of launches that are alike."""
    counts = Counter[tuple[str, str]]()
    firsts: dict[tuple[str, str], int] = {}
    for number, report in enumerate(launches, start=1):
        kinds = ", ".join(dict.fromkeys(finding.kind for finding in report.findings))
        key = launch_text(report), f"{report.verdict} ({kinds})" if kinds else report.verdict
        counts[key] += 1
        firsts.setdefault(key, number)
    rows = [(number, counts[key], *key) for key, number in firsts.items()]
    return sorted(rows, key=lambda row: row[3] == "clean")

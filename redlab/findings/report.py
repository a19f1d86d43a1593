"""The outcome of one checked launch, with its text, HTML and JSON."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from redlab._support.terminal import printable_line
from redlab.errors import RedlabError
from redlab.findings.counters import ADDITIVE, NAMES, Counters
from redlab.findings.finding import Finding, finding_html
from redlab.findings.render import box, escape, plural, shape_text
from redlab.findings.storage import (
    FORMAT,
    RUN_FORMAT,
    RUN_VERSION,
    VERSION,
    dump,
    finding_as_dict,
    finding_from_dict,
    require_format,
)
from redlab.findings.trace import Trace
from redlab.model.launch import Dim3

Resources = Mapping[str, float]

_NO_THREADS = (0, 0, 0)


@dataclass(eq=False, repr=False)
class Report:
    """What the checker found in one launch. Print it, or display it in a notebook.

    Attributes:
        kernel: The kernel's name.
        grid: The launch's blocks.
        block: The threads of each block.
        seed: The seed of a hostile schedule, or None for the friendly one.
        findings: The errors and warnings, one for each cause.
        ignored: The findings that `ignore` or a baseline accepted. They leave the verdict as it is.
        is_complete: Whether every thread ran to its end.
        counters: What the launch did, in counts.
        output: What the kernel printed.
        trace: The recorded run, if `trace=True` was given.
        excused: How often each exemption applied, by name.
        schedules: How many schedules were tried.
        cluster: The blocks of each cluster, or None if the launch had no clusters.
        hidden: Findings that are left out as likely consequences of the others, or for lack of
            room. A baseline still judges them, so that a known finding hides no new one.
    """

    kernel: str
    grid: Dim3
    block: Dim3
    seed: int | None
    findings: list[Finding]
    ignored: list[Finding]
    is_complete: bool
    counters: Counters
    output: str = ""
    trace: Trace | None = None
    _resources: Callable[[], Resources | None] | Resources | None = field(default=None)
    excused: dict[str, int] = field(default_factory=dict)
    schedules: int = 1
    cluster: Dim3 | None = None
    hidden: list[Finding] = field(default_factory=list)
    _recording: str = ""  # under `--html`, its name in `runtime/recording.py`

    @property
    def verdict(self) -> str:
        """One of "error", "incomplete" and "clean". Warnings alone leave a report clean."""
        if self.kinds:
            return "error"
        return "clean" if self.is_complete else "incomplete"

    @property
    def is_launch(self) -> bool:
        """False for a report that only holds findings about host code."""
        return self.grid != _NO_THREADS

    @property
    def kinds(self) -> list[str]:
        """The kinds of the errors, sorted."""
        return sorted({finding.kind for finding in self.findings if finding.severity == "error"})

    @property
    def resources(self) -> Resources | None:
        """Registers, spills and occupancy on the launch's GPU, or None if the assembler cannot say.

        The first use assembles the kernel.
        """
        if callable(self._resources):
            self._resources = self._resources()
        return self._resources

    def require_clean(self) -> None:
        """Raise an AssertionError that shows the findings, unless the verdict is "clean"."""
        __tracebackhide__ = True
        if self.verdict != "clean":
            raise AssertionError(str(self))

    def to_json(self) -> str:
        """All but the trace, in the format `redlab-report`."""
        return dump(_as_dict(self))

    @staticmethod
    def from_json(text: str | bytes) -> Report:
        """Read what `to_json` or `redlab check --json` wrote, in any release."""
        reports = Report.list_from_json(text)
        if len(reports) != 1:
            raise RedlabError(f"this holds {len(reports)} reports; use Report.list_from_json")
        return reports[0]

    @staticmethod
    def list_from_json(text: str | bytes) -> list[Report]:
        """Read what `redlab run --json` wrote, in any release."""
        try:
            stored = json.loads(text)
            if not (isinstance(stored, dict) and stored.get("format") == RUN_FORMAT):
                return [_from_dict(stored)]
            require_format(stored, RUN_FORMAT, RUN_VERSION)
            return list(map(_from_dict, stored["reports"]))
        except (ValueError, KeyError, TypeError) as error:
            raise RedlabError(f"this is not a whole redlab report: {error!r}") from None

    def __repr__(self) -> str:
        return "\n\n".join([*map(str, self.findings), summary(self)])

    def _repr_html_(self) -> str:
        return "".join(map(finding_html, self.findings)) + summary_html(self)


def summary_html(report: Report) -> str:
    verdict, _, rest = summary(report).partition(":")
    return box(verdict, f"<b>{verdict}</b>:{escape(rest)}")


def summary(report: Report) -> str:
    severities = [finding.severity for finding in report.findings]
    parts = [plural(severities.count(s), s) for s in ("error", "warning") if s in severities]
    parts += [f"{len(report.ignored)} ignored"] if report.ignored else []
    parts += [] if report.is_complete else ["the run was cut short"]
    return f"{report.verdict}: {launch_text(report)}: {', '.join(parts) or 'no findings'}"


def launch_text(report: Report) -> str:
    kernel = printable_line(report.kernel)
    if not report.is_launch:
        return kernel
    schedule = "friendly schedule" if report.seed is None else f"hostile schedule {report.seed}"
    if report.schedules > 1:
        schedule += f" and {plural(report.schedules - 1, 'other')}"
    return f"{kernel} ({shapes_of(report)}, {schedule})"


def shapes_of(report: Report) -> str:
    cluster = f"cluster {shape_text(report.cluster)}, " if report.cluster else ""
    return f"grid {shape_text(report.grid)}, {cluster}block {shape_text(report.block)}"


def host_report() -> Report:
    """An empty report, to hold findings about host code that no launch came before."""
    counters = Counters(dict.fromkeys(NAMES, 0), [], [])
    return Report("host code", _NO_THREADS, _NO_THREADS, None, [], [], True, counters)


def dump_run(reports: Iterable[Report]) -> str:
    return dump(
        {"format": RUN_FORMAT, "version": RUN_VERSION, "reports": list(map(_as_dict, reports))}
    )


def _as_dict(report: Report) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "kernel": report.kernel,
        "grid": report.grid,
        "block": report.block,
        **({"cluster": report.cluster} if report.cluster else {}),
        "seed": report.seed,
        "verdict": report.verdict,
        "is_complete": report.is_complete,
        "findings": [finding_as_dict(finding) for finding in report.findings],
        "ignored": [finding_as_dict(finding) for finding in report.ignored],
        **({"hidden": list(map(finding_as_dict, report.hidden))} if report.hidden else {}),
        **({"excused": report.excused} if report.excused else {}),
        **({"schedules": report.schedules} if report.schedules > 1 else {}),
        "counters": dict(report.counters),
        "lines": report.counters.rows(),
        "resources": report.resources and dict(report.resources),
        "output": report.output,
    }


def _from_dict(stored: Any) -> Report:
    require_format(stored, FORMAT, VERSION)
    lines = [(row["file"], row["line"], row["source"]) for row in stored["lines"]]
    counts = [[row[name] for name in ADDITIVE] for row in stored["lines"]]
    return Report(
        stored["kernel"],
        tuple(stored["grid"]),
        tuple(stored["block"]),
        stored["seed"],
        [finding_from_dict(item) for item in stored["findings"]],
        [finding_from_dict(item) for item in stored["ignored"]],
        stored["is_complete"],
        Counters(stored["counters"], lines, counts),
        stored["output"],
        _resources=stored["resources"],
        excused=stored.get("excused", {}),
        schedules=stored.get("schedules", 1),
        cluster=stored.get("cluster") and tuple(stored["cluster"]),
        hidden=[finding_from_dict(item) for item in stored.get("hidden", ())],
    )

"""Tell when two findings have one cause, and list each cause once for a whole run."""

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field, replace

from redlab._support.terminal import printable_line
from redlab.findings.finding import BACKGROUND, Finding, Site
from redlab.findings.render import plural
from redlab.findings.report import Report, launch_text
from redlab.model.kinds import KINDS

_MOST_SITES = 8
_MOST_NAMES = 3


def _line(site: Site) -> tuple[str, int]:
    return site.file, site.line


def culprit(finding: Finding) -> Site:
    """The site that stands for a finding's cause, whichever other lines take part."""
    sites = [site for site in finding.sites if site.access != BACKGROUND]
    if finding.kind == "race" and not finding.is_about_host:
        return min([site for site in sites if site.access != "read"] or sites, key=_line)
    if finding.kind == "barrier-divergence":
        # Its last site is an exit, or another barrier.
        return min(sites, key=_line) if sites[-1].access == "barrier" else sites[-1]
    return sites[0] if sites else Site("", 0)


def cause_key(finding: Finding) -> Hashable:
    # In host code one line can serve many streams, so only the same lines make the same cause.
    place = frozenset(finding.lines) if finding.is_about_host else _line(culprit(finding))
    return finding.kind, finding.severity, finding.variable, place


def combine(first: Finding, other: Finding, most_sites: int = _MOST_SITES) -> Finding:
    """Two findings of one cause as one, with the lines that only the other shows."""
    shown = set(first.lines)
    more = [_as_further(site) for site in other.sites if _line(site) not in shown]
    return replace(first, sites=(*first.sites, *more)[:most_sites], count=first.count + other.count)


def _as_further(site: Site) -> Site:
    note = site.note.removeprefix("also: ").removeprefix("(1) ").removeprefix("(2) ")
    return replace(site, note=f"also: {note}")


def left_out(findings: Iterable[Finding], shown: Iterable[Finding]) -> list[Finding]:
    """The findings with a cause or a line that none of the shown findings has, each once."""
    lines_by_cause = {cause_key(finding): set(finding.lines) for finding in shown}
    missing: dict[Hashable, Finding] = {}
    for finding in findings:
        if not lines_by_cause.get(cause_key(finding), set()).issuperset(finding.lines):
            missing.setdefault((cause_key(finding), frozenset(finding.lines)), finding)
    return list(missing.values())


def in_report_order(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (f.severity != "error", KINDS.index(f.kind)))


@dataclass
class SeenCause:
    finding: Finding
    first_launch: str
    launches: int = 0
    tests: dict[str, None] = field(default_factory=dict)  # an ordered set

    @property
    def seen(self) -> str:
        """In which launches it showed, or nothing for a finding about host code."""
        launches = f"{self.launches:,} launches, first in " if self.launches > 1 else ""
        return "" if self.finding.is_about_host else f"seen in {launches}{self.first_launch}"

    def __str__(self) -> str:
        notes = [self.seen] if self.seen else []
        if self.tests:
            names = [*self.tests][:_MOST_NAMES] + ["..."] * (len(self.tests) > _MOST_NAMES)
            notes.append(f"by {plural(len(self.tests), 'test')}: {', '.join(names)}")
        return "\n".join([str(self.finding), *(f"  {printable_line(note)}" for note in notes)])


class Causes:
    """The findings of many launches, merged."""

    def __init__(self, reports: Iterable[Report] = ()) -> None:
        self._causes: dict[Hashable, SeenCause] = {}
        for report in reports:
            for finding in report.findings:
                self.add(finding, launch_text(report))

    def add(self, finding: Finding, launch: str, test: str = "") -> None:
        cause = self._causes.setdefault(cause_key(finding), SeenCause(finding, launch))
        if cause.launches:
            cause.finding = combine(cause.finding, finding)
        cause.launches += 1
        if test:
            cause.tests[test] = None

    def __len__(self) -> int:
        return len(self._causes)

    def __iter__(self) -> Iterator[SeenCause]:
        findings = in_report_order(cause.finding for cause in self._causes.values())
        return (self._causes[cause_key(finding)] for finding in findings)

    def __str__(self) -> str:
        return "\n\n".join(map(str, self))

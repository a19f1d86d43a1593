"""A baseline: the findings that a project knows of, so that only new ones fail a run.

It holds no line numbers and no folders. A line is known by its file's name and its text, so code
may move. Every released version of this format must keep loading.
"""

import json
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from redlab._support.files import require_replaceable, write_whole
from redlab._support.source_text import read_text
from redlab.errors import RedlabError
from redlab.findings.causes import culprit, in_report_order
from redlab.findings.finding import Finding, Site
from redlab.findings.render import plural
from redlab.findings.report import Report
from redlab.findings.storage import dump, require_format

FORMAT = "redlab-baseline"
VERSION = 2


class _Key(NamedTuple):
    kernel: str
    kind: str
    severity: str
    variable: str
    line: str  # the culprit's


@dataclass
class _Entry:
    lines: set[str] = field(default_factory=set)  # all that take part
    copies: int = 0  # how many lines with the culprit's text have this finding


def _spelled(site: Site) -> str:
    return f"{PurePath(site.file).name}: {site.source}"


def _key(kernel: str, finding: Finding) -> _Key:
    # A finding about host code sits in the report of whichever launch came before it.
    kernel, variable = ("", "") if finding.is_about_host else (kernel, finding.variable)
    return _Key(kernel, finding.kind, finding.severity, variable, _spelled(culprit(finding)))


class Baseline:
    def __init__(self) -> None:
        self._version = VERSION
        self._entries: dict[_Key, _Entry] = {}
        self._met: dict[_Key, set[tuple[str, int]]] = defaultdict(set)  # the culprits in this run

    def __len__(self) -> int:
        return len(self._entries)

    def summary(self) -> str:
        seen = sum(bool(self._met[key]) for key in self._entries)
        return f"the baseline knows {plural(len(self), 'finding')}, of which this run had {seen:,}"

    def add(self, kernel: str, finding: Finding) -> None:
        key = _key(kernel, finding)
        site = culprit(finding)
        entry = self._entries.setdefault(key, _Entry())
        entry.lines.update(map(_spelled, finding.sites))
        self._met[key].add((site.file, site.line))
        entry.copies = len(self._met[key])

    def apply(self, report: Report) -> Report:
        """The report, with the findings that are known moved to `ignored`.

        If those were all its errors, the new findings that they hid take their place.
        """
        known: list[Finding] = []
        new: list[Finding] = []
        for finding in report.findings:
            (known if self._accepts(report.kernel, finding) else new).append(finding)
        if not known:
            return report
        hidden = [f for f in report.hidden if not self._accepts_hidden(report.kernel, f)]
        if not any(finding.severity == "error" for finding in new):
            new = in_report_order(new + hidden)
            hidden = []
        return replace(report, findings=new, ignored=report.ignored + known, hidden=hidden)

    def _accepts_hidden(self, kernel: str, finding: Finding) -> bool:
        if self._accepts(kernel, finding):
            return True
        # Version 1 lists no hidden findings. One on the lines of a known error is taken for its echo.
        lines = set(map(_spelled, finding.sites))
        return self._version == 1 and any(
            key.kernel == kernel and key.severity == "error" and lines <= entry.lines
            for key, entry in self._entries.items()
        )

    def _accepts(self, kernel: str, finding: Finding) -> bool:
        key = _key(kernel, finding)
        site = culprit(finding)
        entry = self._entries.get(key)
        if entry is None or not entry.lines.issuperset(map(_spelled, finding.sites)):
            return False
        if len(self._met[key]) < entry.copies:
            self._met[key].add((site.file, site.line))
        return (site.file, site.line) in self._met[key]

    @classmethod
    def of(cls, reports: Iterable[Report]) -> "Baseline":
        baseline = cls()
        for report in reports:
            for finding in (*report.findings, *report.hidden):
                baseline.add(report.kernel, finding)
        return baseline

    @classmethod
    def read(cls, path: Path) -> "Baseline":
        if not path.exists():
            raise RedlabError(
                f"there is no baseline {path}; make one with the flag that updates it"
            )
        baseline = cls()
        try:
            stored = json.loads(read_text(path))
            require_format(stored, FORMAT, VERSION)
            baseline._version = stored["version"]
            baseline._entries = dict(map(_parse_entry, stored["findings"]))
        except RedlabError as error:
            raise RedlabError(f"{path}: {error}") from None
        except (ValueError, KeyError, TypeError) as error:
            raise RedlabError(f"{path} is not a whole baseline: {error!r}") from None
        return baseline

    def write(self, path: Path) -> None:
        """Write the baseline in sorted order, so that the same findings always give the same file."""
        findings = [
            {**key._asdict(), "copies": entry.copies, "lines": sorted(entry.lines)}
            for key, entry in sorted(self._entries.items())
        ]
        require_replaceable(path, FORMAT)
        write_whole(path, dump({"format": FORMAT, "version": VERSION, "findings": findings}) + "\n")


def _parse_entry(item: Any) -> tuple[_Key, _Entry]:
    key = _Key(*(item[name] for name in _Key._fields))
    return key, _Entry(set(item["lines"]), int(item["copies"]))


class BaselineFile:
    """The baseline that a command was given, either to judge a run by or to write anew.

    It is made before the run, so that a bad path costs no time.
    """

    def __init__(self, path: Path | str | None, is_update: bool) -> None:
        if is_update and not path:
            raise RedlabError("to update a baseline, also name its file")
        self.is_update = is_update
        self.known = Baseline()
        self.path = Path(path).expanduser().absolute() if path else None
        if self.path and is_update:
            require_replaceable(self.path, FORMAT)
        elif self.path:
            self.known = Baseline.read(self.path)

    def update(self, found: Baseline, is_whole_run: bool) -> str:
        """Write a run's findings to the file, and return what to tell the user."""
        assert self.path
        if not is_whole_run:
            return f"{self.path} is left as it was, since the run did not get to its end"
        found.write(self.path)
        self.known = found
        return f"wrote {self.path}, with {plural(len(found), 'known finding')}"

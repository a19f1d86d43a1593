"""The orders in which a launch's threads can be run, and one report out of several runs."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import replace

from redlab.findings import Finding, Report
from redlab.findings.causes import cause_key, in_report_order, left_out
from redlab.model.launch import Schedule
from redlab.model.options import Options


def extra_schedules(options: Options, given: Schedule, depends_on_order: bool) -> list[Schedule]:
    """The schedules to run after the given one. The reverse one differs most, so it is first."""
    reverse = Schedule(is_reversed=True, is_extra=True)
    if options.schedules is None:
        return [reverse] if depends_on_order and not given.is_reversed else []
    seeds = itertools.chain([None], itertools.count(1))
    rest = (Schedule(seed, is_extra=True) for seed in seeds if seed != options.seed)
    return list(itertools.islice(itertools.chain([reverse], rest), options.schedules - 1))


def merge_into(report: Report, others: Sequence[tuple[Schedule, Report]]) -> None:
    """Add what only the other runs found, and say under which schedule."""
    for schedule, other in others:
        report.findings = _with_new(report.findings, other.findings, schedule)
        found = (_under(schedule, finding) for finding in (*other.findings, *other.hidden))
        report.hidden = left_out([*report.hidden, *found], report.findings)
        report.ignored = _with_new(report.ignored, other.ignored, schedule)
        report.is_complete &= other.is_complete
        report.excused = other.excused | report.excused
        report.schedules += 1


def uncover_races(report: Report, run: Callable[[set[tuple[str, int]]], Report]) -> None:
    """Add to `hidden` the races that those found so far stood in for.

    The detector keeps few accesses to each word. `run` keeps the given lines apart from the rest.
    """
    lines: set[tuple[str, int]] = set()
    while new := _racing_lines(report) - lines:
        lines |= new
        other = run(lines)
        report.hidden = left_out([*report.hidden, *other.findings, *other.hidden], report.findings)


def _racing_lines(report: Report) -> set[tuple[str, int]]:
    races = (f for f in (*report.findings, *report.hidden) if f.kind in ("race", "store-conflict"))
    return {line for finding in races for line in finding.lines}


def _with_new(known: list[Finding], found: list[Finding], schedule: Schedule) -> list[Finding]:
    causes = set(map(cause_key, known))
    new = (_under(schedule, finding) for finding in found if cause_key(finding) not in causes)
    return in_report_order([*known, *new])


def _under(schedule: Schedule, finding: Finding) -> Finding:
    return replace(finding, schedule=str(schedule), event=None)

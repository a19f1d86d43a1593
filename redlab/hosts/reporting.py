"""Give each session its reports: of launches, of host code, and from child processes."""

import contextlib
import functools
from dataclasses import replace
from typing import Protocol

from redlab.findings import Finding, Report
from redlab.findings.causes import cause_key, combine, in_report_order
from redlab.findings.report import host_report
from redlab.model.ignoring import Rule
from redlab.model.options import Options
from redlab.runtime.children.family import FAMILY
from redlab.runtime.children.mailbox import is_lost
from redlab.runtime.children.waiting import is_helper, wait_while_busy
from redlab.runtime.recording import recording_into
from redlab.runtime.sessions import Session, options_for, own_sessions, receivers, require_receivers


def _rules_of(session: Session, innermost: Options) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(innermost.ignore + session.options.ignore))


class CheckedLaunch(Protocol):
    def __call__(self, options: Options, /, *, on_copies: bool) -> Report:
        """Launch a kernel. With `on_copies` the launch must change nothing."""


def report_launch(run: CheckedLaunch) -> Report:
    """Make a launch, and give each session that covers this thread its report.

    An outer session adds its own `ignore` to the innermost one's. Rules must apply before findings
    are merged, or an accepted finding takes others with it. So each further set of rules costs a
    further run, on copies.
    """
    sessions = require_receivers()
    options = options_for(sessions)
    rules = [_rules_of(session, options) for session in sessions]
    folders = {
        ignore: session.options.trace_folder
        for session, ignore in zip(sessions, rules, strict=True)
        if session.options.trace_folder
    }

    def run_with(ignore: tuple[Rule, ...], *, on_copies: bool) -> Report:
        with recording_into(folders.get(ignore, "")):
            return run(replace(options, ignore=ignore), on_copies=on_copies)

    with contextlib.ExitStack() as running:
        for session in sessions:
            if session.parent:
                running.enter_context(session.parent.launching(session.key))
        reports = {
            ignore: run_with(ignore, on_copies=True)
            for ignore in dict.fromkeys(rules)
            if ignore != rules[-1]
        }
        reports[rules[-1]] = run_with(rules[-1], on_copies=False)
        for session, ignore in zip(sessions, rules, strict=True):
            _deliver(reports[ignore], session)
    return reports[rules[-1]]


def report_finding(finding: Finding) -> None:
    """Give a finding about host code to each session that covers this thread."""
    sessions = receivers()
    if not sessions:
        return
    options = options_for(sessions)
    if options.strict and finding.kind == "race":
        finding = replace(finding, severity="error")
    for session in sessions:
        report = host_report()
        is_ignored = any(rule.accepts(finding) for rule in _rules_of(session, options))
        (report.ignored if is_ignored else report.findings).append(finding)
        _deliver(report, session)


def report_omission(finding: Finding) -> None:
    """Tell each session of a call that was not carried out, which leaves the run incomplete."""
    for session in receivers():
        known = (each for report in session.reports if is_lost(report) for each in report.findings)
        if all(cause_key(each) != cause_key(finding) for each in known):
            _deliver(replace(host_report(), findings=[finding], is_complete=False), session)


def _deliver(report: Report, session: Session) -> None:
    """Add a report to a session's.

    Findings about host code join the latest report, so that there is one report a launch.
    """
    if session.parent:
        session.parent.send(session.key, report)
    if report.is_launch or is_lost(report) or not session.reports:
        session.reports.append(report)
        return
    # Blocks share reports, so change a copy.
    latest = session.reports[-1]
    session.reports[-1] = replace(
        latest,
        findings=functools.reduce(_with, report.findings, latest.findings),
        ignored=functools.reduce(_with, report.ignored, latest.ignored),
    )


def _with(findings: list[Finding], new: Finding) -> list[Finding]:
    for index, old in enumerate(findings):
        if cause_key(old) == cause_key(new):
            return [*findings[:index], combine(old, new), *findings[index + 1 :]]
    return in_report_order([*findings, new])


def collect_from_children() -> None:
    if mailbox := FAMILY.own:
        with mailbox.lock:
            for key, report in mailbox.collect():
                for session in own_sessions():
                    if key in (None, session.key):
                        _deliver(report, session)


def finish_children(session: Session, *, waits: bool) -> None:
    """As a session ends, wait for the launches that children have begun, and count those that stall."""
    mailbox = FAMILY.own
    if mailbox is None or session not in own_sessions():
        return
    if waits:
        wait_while_busy(lambda: mailbox.launching_pids(session.key))
    lost = mailbox.give_up_on(session.key)
    collect_from_children()
    for report in lost:
        _deliver(report, session)


def end_run(*, waits: bool) -> None:
    """Take the last reports of children. One that nobody has waited for may yet launch."""
    if mailbox := FAMILY.own:
        if waits:
            wait_while_busy(lambda: [pid for pid in mailbox.started_pids() if not is_helper(pid)])
        for session in own_sessions():
            finish_children(session, waits=waits)

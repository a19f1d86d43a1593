"""Give each block its reports: of launches, of host code, and from child processes."""

import contextlib
import functools
from dataclasses import replace
from typing import Protocol

from redlab.findings import Finding, Report
from redlab.findings.causes import cause_key, combine, in_report_order
from redlab.findings.report import host_report
from redlab.hosts.blocks import CheckingBlock, options_for, own_blocks, receivers, require_receivers
from redlab.hosts.children.family import FAMILY
from redlab.hosts.children.mailbox import is_lost
from redlab.hosts.children.waiting import is_helper, wait_while_busy
from redlab.model.ignoring import Rule
from redlab.model.launch import Options


def _rules_of(block: CheckingBlock, innermost: Options) -> tuple[Rule, ...]:
    return tuple(dict.fromkeys(innermost.ignore + block.options.ignore))


class CheckedLaunch(Protocol):
    def __call__(self, options: Options, /, *, on_copies: bool) -> Report:
        """Launch a kernel. With `on_copies` the launch must change nothing."""


def report_launch(run: CheckedLaunch) -> Report:
    """Make a launch, and give each block that covers this thread its report.

    An outer block adds its own `ignore` to the innermost one's. Rules must apply before findings
    are merged, or an accepted finding takes others with it. So each further set of rules costs a
    further run, on copies.
    """
    blocks = require_receivers()
    options = options_for(blocks)
    rules = [_rules_of(block, options) for block in blocks]
    with contextlib.ExitStack() as running:
        for block in blocks:
            if block.parent:
                running.enter_context(block.parent.launching(block.key))
        reports = {
            ignore: run(replace(options, ignore=ignore), on_copies=True)
            for ignore in dict.fromkeys(rules)
            if ignore != rules[-1]
        }
        reports[rules[-1]] = run(options, on_copies=False)
        for block, ignore in zip(blocks, rules, strict=True):
            _deliver(reports[ignore], block)
    return reports[rules[-1]]


def report_finding(finding: Finding) -> None:
    """Of one about host code."""
    blocks = receivers()
    if not blocks:
        return
    options = options_for(blocks)
    if options.strict and finding.kind == "race":
        finding = replace(finding, severity="error")
    for block in blocks:
        report = host_report()
        is_ignored = any(rule.accepts(finding) for rule in _rules_of(block, options))
        (report.ignored if is_ignored else report.findings).append(finding)
        _deliver(report, block)


def _deliver(report: Report, block: CheckingBlock) -> None:
    """Findings about host code join the block's latest report, so that there is one a launch."""
    if block.parent:
        block.parent.send(block.key, report)
    if report.is_launch or is_lost(report) or not block.reports:
        block.reports.append(report)
        return
    # Blocks share reports, so change a copy.
    latest = block.reports[-1]
    block.reports[-1] = replace(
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
                for block in own_blocks():
                    if key in (None, block.key):
                        _deliver(report, block)


def finish_children(block: CheckingBlock, *, waits: bool) -> None:
    """As a block ends, wait for the launches that children have begun, and count those that stall."""
    mailbox = FAMILY.own
    if mailbox is None or block not in own_blocks():
        return
    if waits:
        wait_while_busy(lambda: mailbox.launching_pids(block.key))
    lost = mailbox.give_up_on(block.key)
    collect_from_children()
    for report in lost:
        _deliver(report, block)


def end_run(*, waits: bool) -> None:
    """Take the last reports of children. One that nobody has waited for may yet launch."""
    if mailbox := FAMILY.own:
        if waits:
            wait_while_busy(lambda: [pid for pid in mailbox.started_pids() if not is_helper(pid)])
        for block in own_blocks():
            finish_children(block, waits=waits)

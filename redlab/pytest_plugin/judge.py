"""Under `pytest --redlab`: fail the tests that have findings, and the run that checked too little."""

import os
import sys
import threading
from collections.abc import Generator, Sequence
from dataclasses import replace
from typing import Any

import pytest

from redlab.cli.scripts import awaited_threads
from redlab.findings import Report
from redlab.findings.baseline import Baseline, BaselineFile
from redlab.findings.causes import Causes
from redlab.hosts import reporting
from redlab.hosts.emulated import DEVICE
from redlab.pytest_plugin.failures import FindingsError, expects_findings, fail_call
from redlab.pytest_plugin.tally import NOTHING_CHECKED, RunTally, entry_of
from redlab.runtime import sessions
from redlab.runtime.children.family import FAMILY
from redlab.runtime.children.waiting import wait_while_busy
from redlab.runtime.watching import Watcher

_SECTION = "redlab findings"
# The tally's entries travel under this name: on a test's outcome, or in an xdist worker's output.
_CARRIED = "redlab_entries"


class LaunchCounter(Watcher):
    """Counts every launch, including those of `check` and `sweep`, which the test itself judges."""

    count = 0

    def ends(self, report: Report, on_copies: bool) -> None:
        self.count += 1


class Judge:
    def __init__(self, reports: list[Report], baseline: BaselineFile, *, fails_tests: bool) -> None:
        self.counter = LaunchCounter()
        self._reports = reports
        self._baseline = baseline
        self._fails_tests = fails_tests
        self._first_process = os.getpid()
        self._process = os.getpid()
        self._older_threads = set(threading.enumerate())
        self._tally = RunTally()
        self._outside_tests: list[str] = []  # the tally's entries that no outcome carries
        # Of the present phase of a test. Fixtures of a wider scope are shared with other tests.
        self._own: list[Report] = []
        self._shared: list[Report] = []
        self._runs_tests = False
        self._is_whole_run = True
        self._closing_words: list[str] = []

    # Tests

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_setup(self) -> Generator[None, None, None]:
        if self._process != os.getpid():  # as under pytest-forked, which sends the outcomes home
            self._process = os.getpid()
            sessions.take_over_from_parent(keeps_sessions=True)
        return (yield)

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(self, fixturedef: pytest.FixtureDef[Any]) -> Generator[None, Any, Any]:
        self._own += self._take()
        try:
            return (yield)
        finally:
            self._charge_fixture(fixturedef)

    def pytest_fixture_post_finalizer(self, fixturedef: pytest.FixtureDef[Any]) -> None:
        self._charge_fixture(fixturedef)

    @pytest.hookimpl(specname="pytest_runtest_makereport")
    def pytest_runtest_makereport_of_call(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> None:
        """Fail a phase that has findings before its outcome is made, so that `xfail` sees that."""
        self._own += self._take()
        reports = self._own + self._shared
        is_expected = self._fails_tests and expects_findings(item) and _has_fault(self._own)
        if is_expected or self._fails(reports):
            fail_call(item, call, _text_of(reports))

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        outcome = yield
        if self._fails(self._shared) and not outcome.failed:  # one test's mark excuses no others
            vars(outcome).pop("wasxfail", None)
            outcome.outcome = "failed"
        is_expected = hasattr(outcome, "wasxfail") and expects_findings(item)
        expected = self._own if is_expected else []
        reports = self._take_charged()
        if entry := self._entry(reports, outcome.nodeid, expected):
            setattr(outcome, _CARRIED, entry)
        is_shown = call.excinfo is not None and call.excinfo.errisinstance(FindingsError)
        if not is_shown and (causes := Causes(reports)):
            outcome.sections.append((_SECTION, str(causes)))
        return outcome

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if entry := getattr(report, _CARRIED, None):
            self._tally.add(entry)
        if report.when not in ("setup", "call", "teardown"):
            self._tally.note_loss(f"the process that ran {report.nodeid} crashed")

    # Launches outside tests

    @pytest.hookimpl(wrapper=True)
    def pytest_make_collect_report(
        self,
    ) -> Generator[None, pytest.CollectReport, pytest.CollectReport]:
        outcome = yield
        reports = self._settle(outcome.nodeid)
        if outcome.failed:
            self._is_whole_run = False
        elif self._fails(reports):
            outcome.outcome = "failed"
            outcome.longrepr = _text_of(reports)
        return outcome

    def pytest_runtest_logstart(self) -> None:
        self._settle()

    # The run

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        if _is_worker(session):
            sessions.take_over_from_parent(keeps_sessions=False)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Generator[None, object, object]:
        options = ("collectonly", "setuponly", "setupplan")
        self._runs_tests = not any(session.config.getoption(name, False) for name in options)
        return (yield)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        self._is_whole_run &= not report.failed

    def pytest_keyboard_interrupt(self) -> None:
        """Note that the run was cut short, by Ctrl-C or by `pytest.exit` with any status."""
        self._is_whole_run = False

    def pytest_internalerror(self) -> None:
        self._tally.note_loss("pytest had an internal error")

    @pytest.hookimpl(optionalhook=True)
    def pytest_testnodedown(self, node: Any, error: object) -> None:
        entries = getattr(node, "workeroutput", {}).get(_CARRIED)
        if entries is None:
            self._tally.note_loss(f"worker {node.gateway.id} crashed")
        elif not error:  # after an interrupt xdist reports the worker twice
            for entry in entries:
                self._tally.add(entry)

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> Generator[None, None, None]:
        """Judge the run, after the last fixtures are torn down and before xdist and the terminal
        report.
        """
        yield
        waits = session.exitstatus != pytest.ExitCode.INTERRUPTED
        if waits:
            wait_while_busy(lambda: [os.getpid()] if awaited_threads(self._older_threads) else [])
        reporting.end_run(waits=waits)
        DEVICE.finish()
        self._settle()
        if _is_worker(session):
            session.config.workeroutput[_CARRIED] = self._outside_tests  # type: ignore[attr-defined]
            return
        if self._baseline.is_update:
            found = Baseline.of(self._tally.reports)
            self._closing_words.append(self._baseline.update(found, self._has_seen_all(session)))
        problems = self._problems()
        if session.exitstatus == pytest.ExitCode.OK:
            if self._tally.has_failure:
                problems.append("the run fails, since a launch was not clean")
            if problems and self._fails_tests:
                session.exitstatus = pytest.ExitCode.TESTS_FAILED
        self._closing_words += problems

    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> None:
        if parts := list(filter(None, (str(self._tally.causes), *self._closing_words))):
            terminalreporter.section(_SECTION)
            terminalreporter.line("\n\n".join(parts))

    def status_at_sudden_exit(self, status: int) -> int:
        """The status for a call of `os._exit`, which ends a process with no further hooks.

        A forked child's status is its own.
        """
        if os.getpid() != self._first_process:
            FAMILY.publish({})
            return status
        reporting.end_run(waits=True)
        self._settle()
        FAMILY.publish({})
        problems = self._problems()
        if status or not self._fails_tests or not (problems or self._tally.has_failure):
            return status
        print(self._tally.causes, *problems, sep="\n", file=sys.__stderr__, flush=True)
        return pytest.ExitCode.TESTS_FAILED

    def _problems(self) -> list[str]:
        problems = [f"the run is incomplete: {reason}" for reason in self._tally.losses]
        if self._runs_tests and not self._tally.has_launch:
            problems.append(NOTHING_CHECKED)
        return problems

    def _has_seen_all(self, session: pytest.Session) -> bool:
        has_ended = session.exitstatus in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED)
        has_stopped = session.shouldfail or session.shouldstop or not self._is_whole_run
        return has_ended and self._runs_tests and not (has_stopped or self._problems())

    # Reports

    def _take(self) -> list[Report]:
        """Take the new reports, without the findings that the baseline knows."""
        reporting.collect_from_children()
        reports = list(map(self._baseline.known.apply, self._reports))
        del self._reports[: len(reports)]  # a thread may have added one since
        return reports

    def _charge_fixture(self, fixture: pytest.FixtureDef[Any]) -> None:
        (self._own if fixture.scope == "function" else self._shared).extend(self._take())

    def _take_charged(self) -> list[Report]:
        reports = self._own + self._shared
        self._own = []
        self._shared = []
        return reports

    def _settle(self, place: str = "") -> list[Report]:
        """Count the launches that belong to no test."""
        reports = self._take_charged() + self._take()
        if entry := self._entry(reports, place):
            self._tally.add(entry)
            self._outside_tests.append(entry)
        return reports

    def _entry(
        self, reports: Sequence[Report], place: str, expected: Sequence[Report] = ()
    ) -> str | None:
        has_launch = self.counter.count > 0 or any(report.is_launch for report in reports)
        self.counter.count = 0
        if not (reports or has_launch):
            return None
        excused = set(expected)
        others = [report for report in reports if report not in excused]
        return entry_of(
            others, expected, place, has_launch=has_launch, is_failure=self._fails(others)
        )

    def _fails(self, reports: Sequence[Report]) -> bool:
        if self._baseline.is_update:
            reports = [replace(report, findings=[]) for report in reports]
        return self._fails_tests and _has_fault(reports)


def _has_fault(reports: Sequence[Report]) -> bool:
    return any(report.verdict != "clean" for report in reports)


def _is_worker(session: pytest.Session) -> bool:
    return hasattr(session.config, "workerinput")


def _text_of(reports: Sequence[Report]) -> str:
    return str(Causes(reports)) or "a launch was cut short"
